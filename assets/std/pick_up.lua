meta = {
  title = "Pick up", group = "Items and things",
  help = "Walk to the nearest item of a kind, and pick it up. Fails if none is left.",
  label = "Pick up {item}",
  params = { { name = "item", type = "item", required = true, help = "A kind of item, or one item's name" } },
}

local target

local function head_for_nearest()
  target = agent:nearest_item(params.item)
  if not target then return false end
  agent:move_to(target, { near = 0.6 })
end

local follow
enter, update, follow, exit = require("std/lib/move")(self, params, head_for_nearest)

---@param event string
---@param data any
function trigger(event, data)
  local status = follow(event, data)
  if status ~= SUCCESS or agent:pick_up(target) then return status end
  -- Somebody else was quicker, unless it cannot be reached at all.
  if agent:nearest_item(params.item) == target then return FAILURE end
  return head_for_nearest()
end
