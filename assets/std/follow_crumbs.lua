meta = {
  title = "Track someone", group = "Fighting",
  help = "Follow the trail that another agent leaves.",
  label = "Track {target}",
  params = {
    { name = "target", type = "agent", required = true, help = "Whom to follow" },
    { name = "near", type = "number", min = 0, help = "Stop this many cells short" },
  },
}

enter, update, trigger, exit = require("std/lib/move")(self, params, function()
  if params.target == nil then return false end
  agent:follow_crumbs(params.target, params)
end)
