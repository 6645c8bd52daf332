meta = {
  title = "Stumble to", group = "Steering",
  help = "Go straight when the target is in sight, and otherwise step at random.",
  label = "Stumble to {target}",
  params = {
    { name = "target", type = "target", required = true, help = "Where to go" },
    { name = "near", type = "number", min = 0, help = "Stop this many cells short" },
  },
}

enter, update, trigger, exit = require("std/lib/move")(self, params, function()
  if params.target == nil then return false end
  agent:stumble_to(params.target, params)
end)
