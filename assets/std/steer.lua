meta = {
  title = "Steer", group = "Steering",
  help = "Blend several urges by weight. It ends on reaching what it seeks.",
  label = "Steer",
  params = {
    { name = "seek", type = "target", help = "What draws it" },
    { name = "seek_weight", type = "number", default = 1, min = 0, max = 100, help = "How strongly" },
    { name = "flee", type = "target", help = "What repels it" },
    { name = "flee_weight", type = "number", default = 2, min = 0, max = 100, help = "How strongly" },
    { name = "far", type = "number", default = 3, min = 0, help = "Cells within which it is repelled" },
    { name = "wander", type = "number", default = 0, min = 0, max = 100, help = "How much it meanders" },
    {
      name = "separate", type = "number", default = 0, min = 0, max = 100,
      help = "How much it keeps away from its own kind",
    },
    { name = "avoid_walls", type = "number", default = 1, min = 0, max = 100, help = "How much it shuns walls" },
    { name = "seconds", type = "number", min = 0, help = "End well after this long; with none, it goes on" },
  },
}

enter, update, trigger, exit = require("std/lib/move")(self, params, function()
  local parts = {
    { "wander", weight = params.wander, pace = 1 },
    { "separate", weight = params.separate },
    { "avoid_walls", weight = params.avoid_walls },
  }
  if params.flee then
    table.insert(parts, { "flee", target = params.flee, weight = params.flee_weight, far = params.far })
  end
  if params.seek then table.insert(parts, 1, { "seek", target = params.seek, weight = params.seek_weight }) end
  agent:steer(parts)
end)
