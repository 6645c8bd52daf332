meta = {
  title = "Set its skill", group = "Senses",
  help = "Make the agent easier or harder to beat.",
  label = "React in {reaction} s",
  params = {
    {
      name = "reaction", type = "number", default = 0, min = 0, max = 5,
      help = "Seconds by which it notices things late",
    },
    { name = "aim_error", type = "number", min = 0, max = 180, help = "Degrees by which its aim may be off" },
  },
}

function enter() agent:set_skill(params.reaction, params.aim_error) end
