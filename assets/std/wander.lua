meta = {
  title = "Wander", group = "Moving",
  help = "Stroll about.",
  label = "Wander",
  words = { "patrol", "idle", "roam" },
  params = {
    { name = "seconds", type = "number", min = 0, help = "End well after this long; with none, it goes on" },
    { name = "pace", type = "number", default = 0.5, min = 0, max = 1, help = "A share of its top speed" },
    { name = "around", type = "target", help = "Stay near this; with none, near where it starts" },
    { name = "range", type = "number", min = 0.1, help = "Cells that it may stray" },
  },
}

enter, update, trigger, exit = require("std/lib/move")(self, params, function()
  agent:wander(params)
end)
