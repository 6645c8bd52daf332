-- Succeeds as soon as its test is true.

local guard, restraint = require("guard"), require("restraint")

---@type Kind
local await = { is_activity = true, is_restless = true, gate = guard.holds }

function await.read(node, source, builder)
  node.test = builder:test(node, "test", source.test) or builder.refuse(node, "needs a test")
end

function await.advance(slots, node, at)
  local holds = restraint.test(slots, node, node.test, at, slots[node.run])
  return holds and "success" or holds == nil and "failure" or "running"
end

function await.start(slots, node) return await.advance(slots, node, false) end

function await.resume() return "running" end

return await
