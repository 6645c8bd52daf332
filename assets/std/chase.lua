meta = {
  title = "Chase", group = "Fighting",
  help = "Chase the simple way, by closing the gap on each axis. Walls stop it.",
  label = "Chase {target}",
  params = {
    { name = "target", type = "target", required = true, help = "Whom to chase" },
    { name = "near", type = "number", min = 0, help = "Stop this many cells short" },
  },
}

enter, update, trigger, exit = require("std/lib/move")(self, params, function()
  if params.target == nil then return false end
  agent:chase(params.target, params)
end)
