meta = {
  title = "Flee", group = "Fighting",
  help = "Run straight away from a threat.",
  label = "Flee from {target}",
  words = { "retreat", "escape" },
  params = {
    { name = "target", type = "target", required = true, help = "The threat" },
    { name = "far", type = "number", default = 8, min = 0, help = "Cells at which it is safe" },
  },
}

enter, update, trigger, exit = require("std/lib/move")(self, params, function()
  if params.target == nil then return false end
  agent:flee(params.target, params)
end)
