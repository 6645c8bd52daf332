meta = {
  title = "Back away", group = "Fighting",
  help = "Get away the simple way, by widening the gap on each axis.",
  label = "Back away from {target}",
  words = { "retreat" },
  params = {
    { name = "target", type = "target", required = true, help = "The threat" },
    { name = "far", type = "number", default = 8, min = 0, help = "Cells at which it is safe" },
  },
}

enter, update, trigger, exit = require("std/lib/move")(self, params, function()
  if params.target == nil then return false end
  agent:back_away(params.target, params)
end)
