meta = {
  title = "Chase by sight", group = "Fighting",
  help = "Chase along the line of sight. Fails if a wall is on the line.",
  label = "Chase {target} by sight",
  params = {
    { name = "target", type = "target", required = true, help = "Whom to chase" },
    { name = "near", type = "number", min = 0, help = "Stop this many cells short" },
  },
}

enter, update, trigger, exit = require("std/lib/move")(self, params, function()
  if params.target == nil then return false end
  agent:chase_line(params.target, params)
end)
