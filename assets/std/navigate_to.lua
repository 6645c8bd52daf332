meta = {
  title = "Go by waypoints", group = "Moving",
  help = "Go by the scene's waypoints.",
  label = "Navigate to {target}",
  words = { "patrol" },
  params = {
    { name = "target", type = "target", required = true, help = "Where to go" },
    { name = "near", type = "number", min = 0, help = "Stop this many cells short" },
  },
}

enter, update, trigger, exit = require("std/lib/move")(self, params, function()
  if params.target == nil then return false end
  agent:navigate_to(params.target, params)
end)
