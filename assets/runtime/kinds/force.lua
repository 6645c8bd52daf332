-- Ends the same way whether its child succeeds or fails.

local children = require("children")

local force = children.decorator({ is_stateless = true }, function(node, status)
  return (status == "success" or status == "failure") and node.result or status
end)

function force.read(node, source) node.result = source.result or "success" end

return force
