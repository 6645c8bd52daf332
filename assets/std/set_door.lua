meta = {
  title = "Open or shut a door", group = "The world",
  help = "Open or shut a door. Fails if somebody stands in it.",
  label = "Door {door} open: {open}",
  params = {
    { name = "door", type = "place", required = true, help = "A door of the scene" },
    { name = "open", type = "boolean", default = true, help = "False shuts it" },
  },
}

function enter() return world:set_door(params.door, params.open) end
