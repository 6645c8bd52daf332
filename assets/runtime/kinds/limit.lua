-- Lets its child run only so many times. Its flag says that an action was entered below it.

local children, guard, trace = require("children"), require("guard"), require("trace")

local limit = children.decorator({ state = { "times", "runs" }, saved_flag = "acted" })

function limit.restore(slots, node, saved)
  slots[node.times] = saved and (saved.amount or 0) or guard.amount(slots, node)
  return slots[node.times]
end
limit.prepare = limit.restore

function limit.admits(slots, node)
  local is_open = (slots[node.runs] or 0) < slots[node.times]
  if not is_open and node.is_traced then trace.explain(node, { what = "closed" }) end
  return is_open
end

function limit.finish(slots, node, status)
  if status == "success" or slots[node.flag] then slots[node.runs] = (slots[node.runs] or 0) + 1 end
end

function limit.save(slots, node, saved)
  saved.spent, saved.amount = slots[node.runs], saved.running and slots[node.times]
end

function limit.restore_lasting(slots, node, saved) slots[node.runs] = saved.spent or false end

function limit.count_saved_run(saved) return (saved.spent or 0) + 1 end

return limit
