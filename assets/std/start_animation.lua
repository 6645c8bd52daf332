meta = {
  title = "Start an animation", group = "Talking and acting",
  help = "Start an animation, and go straight on.",
  label = "Start playing {name}",
  params = {
    { name = "name", type = "string", required = true, help = "The animation" },
    { name = "seconds", type = "number", default = 1, min = 0, help = "How long it takes" },
  },
}

function enter() agent:play(params.name, params.seconds) end
