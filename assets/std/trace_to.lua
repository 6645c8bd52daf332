meta = {
  title = "Feel the way to", group = "Steering",
  help = "Feel the way round obstacles until the target is in sight.",
  label = "Trace a way to {target}",
  params = {
    { name = "target", type = "target", required = true, help = "Where to go" },
    { name = "near", type = "number", min = 0, help = "Stop this many cells short" },
  },
}

enter, update, trigger, exit = require("std/lib/move")(self, params, function()
  if params.target == nil then return false end
  agent:trace_to(params.target, params)
end)
