meta = {
  title = "Walk a pattern", group = "Moving",
  help = "Play a list of steps, turns and pauses.",
  label = "Pattern: {steps}",
  words = { "patrol" },
  params = {
    { name = "steps", type = "string", required = true, help = "Such as: step 3, turn 90, wait 1" },
    { name = "loop", type = "boolean", default = false, help = "Start over at the end" },
    { name = "seconds", type = "number", min = 0, help = "End well after this long; with none, it goes on" },
  },
}

enter, update, trigger, exit = require("std/lib/move")(self, params, function()
  if params.steps == nil then return false end
  agent:pattern(params.steps, params)
end)
