meta = {
  title = "Sees?", group = "Senses",
  help = "Is the target in sight: in range, within the cone, and behind no wall?",
  label = "sees {target}",
  words = { "spot", "vision" },
  params = {
    { name = "target", type = "target", required = true, help = "What to look for" },
  },
}

function detect() return params.target ~= nil and agent:can_see(params.target) end
