-- A test. Its guard is its result, so it is never entered, and has no run to advance or to save.

local guard = require("guard")

---@type Kind
local condition = { is_stateless = true }

function condition.read(node, source) node.negate = source.negate == true end

function condition.gate(slots, node) return guard.is_open(slots, node) == not node.negate end

return condition
