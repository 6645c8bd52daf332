-- Children side by side. Its flag says that one of them has succeeded.

local children = require("children")

local try_or_leave, visit_in = children.try_or_leave, children.visit_in

---@type Kind
local parallel = {
  state = { "failed" }, has_marks = true, is_parallel = true, saved_flag = "succeeded", gate = children.any_could_start,
}

---@param slots Slots
---@param node TreeNode
---@param step fun(slots: Slots, slot: integer, with: any): string? How a child stands now, unless it had ended.
---@param at integer|false|nil With none, `step` is given the child instead.
---@return string
local function step_children(slots, node, step, at)
  local ends, any_running = node.ends, false
  for place = 1, node.count do
    local status = step(slots, node.marks + place, at == nil and node[place] or at)
    if status == "running" then
      any_running = true
    elseif status == "success" and ends == "all" then
      slots[node.flag] = true
    elseif status == "failure" and ends == "any" then
      slots[node.failed] = true
    elseif status == "success" or status == "failure" then
      return status
    end
  end
  return any_running and "running" or slots[node.flag] and "success" or slots[node.failed] and "failure" or "skipped"
end

function parallel.read(node, source) node.ends = source["until"] or "all" end

function parallel.start(slots, node)
  slots[node.failed] = false
  return step_children(slots, node, try_or_leave)
end

function parallel.advance(slots, node, at) return step_children(slots, node, visit_in, at) end

function parallel.plan(slots, node, plan, plan_below)
  for slot = node.first_child, node.last_child do
    if slots[slot] then plan = plan_below(slots, slots[slot], plan) end
  end
  return plan
end

function parallel.save(slots, node, saved)
  if saved.running then saved.failed, saved.done = slots[node.failed] or nil, children.ended(slots, node) end
end

function parallel.resume(slots, node, saved, restore_child)
  slots[node.failed] = saved.failed == true
  return step_children(slots, node, children.resume_or_try(saved, restore_child))
end

return parallel
