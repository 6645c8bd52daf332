-- One child, in rounds. Its flag says that the last round succeeded.

local children, guard = require("children"), require("guard")

local try_or_leave, visit_in = children.try_or_leave, children.visit_in

---@type Kind
local rounds = {
  -- `round_began` is the walk in which the last round began.
  state = { "times", "rounds_done", "round_began" }, saved_flag = "succeeded", gate = children.any_could_start,
}

---@param slots Slots
---@param node TreeNode
---@param status string
---@return string? # The repeat's own result, if this round was its last.
local function end_round(slots, node, status)
  local done = slots[node.rounds_done]
  if status == "skipped" then return done == 0 and status or slots[node.flag] and "success" or "failure" end
  slots[node.flag], slots[node.rounds_done] = status == "success", done + 1
  return (node.ends == status or done + 1 >= slots[node.times]) and status or nil
end

---A round that ends in the pass in which it began makes the next one wait for the next tick.
---@param slots Slots
---@param node TreeNode
---@return string
local function begin_round(slots, node)
  slots[node.round_began] = slots.brain.ticks
  local status = try_or_leave(slots, node.child, node[1])
  return status ~= "running" and end_round(slots, node, status) or "running"
end

function rounds.read(node, source) node.ends = source["until"] end

function rounds.restore(slots, node, saved)
  slots[node.times] = saved and (saved.amount or 0) or guard.amount(slots, node)
  slots[node.rounds_done], slots[node.round_began] = saved and saved.spent or 0, 0
  return slots[node.times]
end
rounds.prepare = rounds.restore

function rounds.start(slots, node) return slots[node.times] > 0 and begin_round(slots, node) or "skipped" end

function rounds.advance(slots, node, at)
  local status = visit_in(slots, node.child, at)
  if not status then
    return not at and slots.brain.ticks > slots[node.round_began] and begin_round(slots, node) or "running"
  end
  return status == "running" and status or end_round(slots, node, status) or begin_round(slots, node)
end

function rounds.save(slots, node, saved)
  if saved.running then saved.amount, saved.spent = slots[node.times], slots[node.rounds_done] end
end

function rounds.resume(slots, node, saved, restore_child)
  local was_between_rounds = saved.running and not saved.child
  local goes_on = children.resume_one(slots, node, restore_child) or was_between_rounds
  return goes_on and "running" or begin_round(slots, node)
end

return rounds
