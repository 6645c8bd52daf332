-- Swaps its child's success and failure.

local children, guard = require("children"), require("guard")

local SWAPPED = { success = "failure", failure = "success" }

return children.decorator({ is_stateless = true, gate = guard.holds }, function(_, status)
  return SWAPPED[status] or status
end)
