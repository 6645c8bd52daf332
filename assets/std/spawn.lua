meta = {
  title = "Spawn", group = "The world",
  help = "Make an agent from one of the scene's templates.",
  label = "Spawn {template}",
  params = {
    { name = "template", type = "string", required = true, help = "Its name in the scene" },
    { name = "at", type = "target", help = "Where; with none, the template's own place" },
  },
}

function enter() world:spawn(params.template, params.at) end
