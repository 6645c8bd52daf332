meta = {
  title = "Arrive", group = "Steering",
  help = "Go straight at a target, and slow down to stop there.",
  label = "Arrive at {target}",
  params = {
    { name = "target", type = "target", required = true, help = "Where to go" },
    { name = "near", type = "number", min = 0, help = "Stop this many cells short" },
    { name = "slow", type = "number", default = 2, min = 0, help = "Cells within which it slows down" },
  },
}

enter, update, trigger, exit = require("std/lib/move")(self, params, function()
  if params.target == nil then return false end
  agent:arrive(params.target, params)
end)
