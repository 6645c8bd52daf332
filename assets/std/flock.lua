meta = {
  title = "Flock", group = "Steering",
  help = "Move as a flock, with or without a leader. Set a weight to 0 to leave its rule out.",
  label = "Flock",
  params = {
    { name = "seconds", type = "number", min = 0, help = "End well after this long; with none, it goes on" },
    { name = "leader", type = "target", help = "Whom to follow" },
    { name = "tag", type = "string", help = "Who its mates are; with none, the copies of this agent" },
    { name = "radius", type = "number", default = 3, min = 0.1, max = 100, help = "Cells within which it sees mates" },
    { name = "fov", type = "number", default = 270, min = 0, max = 360, help = "Degrees that it sees" },
    {
      name = "separation", type = "number", default = 1.5, min = 0, max = 100,
      help = "How much it keeps away from mates",
    },
    { name = "alignment", type = "number", default = 1, min = 0, max = 100, help = "How much it goes their way" },
    { name = "cohesion", type = "number", default = 1, min = 0, max = 100, help = "How much it stays with them" },
  },
}

enter, update, trigger, exit = require("std/lib/move")(self, params, function()
  agent:flock(params)
end)
