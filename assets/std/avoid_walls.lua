meta = {
  title = "Roam, avoiding walls", group = "Steering",
  help = "Go on ahead, turning away from walls.",
  label = "Roam, avoiding walls",
  params = {
    { name = "seconds", type = "number", min = 0, help = "End well after this long; with none, it goes on" },
  },
}

enter, update, trigger, exit = require("std/lib/move")(self, params, function()
  agent:avoid_walls(params)
end)
