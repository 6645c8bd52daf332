-- Stops its child and fails when time is up.

local children, guard, trace = require("children"), require("guard"), require("trace")

local timeout = children.decorator({ state = { "deadline" }, is_restless = true })

function timeout.prepare(slots, node)
  local seconds = guard.amount(slots, node)
  slots[node.deadline] = seconds and seconds + slots.brain.clock
  return seconds
end

function timeout.would_stop(slots, node)
  return slots.brain.clock + guard.SLACK >= slots[node.deadline] and node[1] or nil
end

function timeout.advance(slots, node, at)
  if at or not timeout.would_stop(slots, node) then return children.visit_in(slots, node.child, at) end
  if node.is_traced then trace.explain(node, { what = "timed_out" }) end
  return "failure"
end

function timeout.save(slots, node, saved) saved.amount = saved.running and slots[node.deadline] end

function timeout.restore(slots, node, saved)
  slots[node.deadline] = saved and saved.amount or 0
  return saved or timeout.prepare(slots, node)
end

return timeout
