meta = {
  title = "Evade", group = "Fighting",
  help = "Run from where a threat will be.",
  label = "Evade {target}",
  params = {
    { name = "target", type = "target", required = true, help = "The threat" },
    { name = "far", type = "number", default = 8, min = 0, help = "Cells at which it is safe" },
  },
}

enter, update, trigger, exit = require("std/lib/move")(self, params, function()
  if params.target == nil then return false end
  agent:evade(params.target, params)
end)
