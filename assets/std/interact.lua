meta = {
  title = "Interact", group = "Talking and acting",
  help = "Walk up to an agent or a thing, and interact with it as the player would.",
  label = "Interact with {target}",
  params = { { name = "target", type = "target", required = true, help = "An agent or a thing" } },
}

local follow
enter, update, follow, exit = require("std/lib/move")(self, params, function()
  if params.target == nil then return false end
  agent:move_to(params.target, { near = 1 })
end)

---@param event string
---@param data any
function trigger(event, data)
  local status = follow(event, data)
  if status == SUCCESS then return agent:interact(params.target) end
  return status
end
