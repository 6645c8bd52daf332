meta = {
  title = "Face", group = "Moving",
  help = "Turn to look at something.",
  label = "Face {target}",
  params = {
    { name = "target", type = "target", required = true, help = "What to look at" },
  },
}

enter, update, trigger, exit = require("std/lib/move")(self, params, function()
  if params.target == nil then return false end
  agent:face(params.target, params)
end)
