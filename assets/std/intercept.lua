meta = {
  title = "Intercept", group = "Fighting",
  help = "Cut someone off, by heading for where they will be.",
  label = "Intercept {target}",
  params = {
    { name = "target", type = "target", required = true, help = "Whom to cut off" },
    { name = "near", type = "number", min = 0, help = "Stop this many cells short" },
  },
}

enter, update, trigger, exit = require("std/lib/move")(self, params, function()
  if params.target == nil then return false end
  agent:intercept(params.target, params)
end)
