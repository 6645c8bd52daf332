-- A parallel that succeeds once so many of its children have.

local children, parallel = require("children"), require("kinds/parallel")

---@type Kind
local some = {
  -- `losses` are the children that have failed or were skipped.
  state = { "successes", "losses" },
  has_marks = true, is_parallel = true, gate = children.any_could_start, plan = parallel.plan,
}

---@param slots Slots
---@param node TreeNode
---@return string|false
local function result(slots, node)
  return slots[node.successes] >= node.need and "success" or node.count - slots[node.losses] < node.need and "failure"
end

---@param slots Slots
---@param node TreeNode
---@param step fun(slots: Slots, slot: integer, with: any): string? How a child stands now, unless it had ended.
---@param at integer|false|nil With none, `step` is given the child instead.
---@return string
local function step_children(slots, node, step, at)
  for place = 1, node.count do
    local status = step(slots, node.marks + place, at == nil and node[place] or at)
    if status and status ~= "running" then
      local count = status == "success" and node.successes or node.losses
      slots[count] = slots[count] + 1
      if result(slots, node) then break end
    end
  end
  return result(slots, node) or "running"
end

function some.read(node, source, builder)
  node.kind, node.need = "some", source.need or builder.refuse(node, 'needs a "need"')
end

function some.start(slots, node)
  slots[node.successes], slots[node.losses] = 0, 0
  return step_children(slots, node, children.try_or_leave)
end

function some.advance(slots, node, at) return step_children(slots, node, children.visit_in, at) end

function some.save(slots, node, saved)
  if saved.running then saved.spent, saved.done = slots[node.successes], children.ended(slots, node) end
end

function some.resume(slots, node, saved, restore_child)
  local done, ended = children.done(saved), 0
  for _, child in ipairs(node) do ended = ended + (children.look_up(done, child) and 1 or 0) end
  slots[node.successes], slots[node.losses] = saved.spent or 0, ended - (saved.spent or 0)
  return step_children(slots, node, children.resume_or_try(saved, restore_child))
end

return some
