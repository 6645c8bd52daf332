meta = {
  title = "Seek", group = "Steering",
  help = "Go straight at a target at full speed.",
  label = "Seek {target}",
  params = {
    { name = "target", type = "target", required = true, help = "Where to go" },
    { name = "near", type = "number", min = 0, help = "Stop this many cells short" },
  },
}

enter, update, trigger, exit = require("std/lib/move")(self, params, function()
  if params.target == nil then return false end
  agent:seek(params.target, params)
end)
