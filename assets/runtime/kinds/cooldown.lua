-- Is skipped for a while after its child has run. Its flag says that an action was entered below it.

local children, guard, trace = require("children"), require("guard"), require("trace")

local cooldown = children.decorator({ state = { "seconds", "opens_at" }, saved_flag = "acted" })

function cooldown.restore(slots, node, saved)
  slots[node.seconds] = saved and (saved.amount or 0) or guard.amount(slots, node)
  return slots[node.seconds]
end
cooldown.prepare = cooldown.restore

function cooldown.admits(slots, node)
  local clock, opens_at = slots.brain.clock, slots[node.opens_at] or 0
  local is_open = clock + guard.SLACK >= opens_at
  if not is_open and node.is_traced then trace.explain(node, { what = "closed", seconds = opens_at - clock }) end
  return is_open
end

function cooldown.finish(slots, node, status)
  if status == "success" or slots[node.flag] then slots[node.opens_at] = slots.brain.clock + slots[node.seconds] end
end

function cooldown.save(slots, node, saved)
  saved.spent, saved.amount = slots[node.opens_at], saved.running and slots[node.seconds]
end

function cooldown.restore_lasting(slots, node, saved) slots[node.opens_at] = saved.spent or false end

function cooldown.count_saved_run(saved, clock) return clock + (saved.amount or 0) end

return cooldown
