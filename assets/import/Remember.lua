meta = {
  help = "Notes a value among this tree's arguments, for the nodes that follow.",
  params = {
    { name = "name", type = "string" },
    { name = "value" },
  },
}

function enter() args[params.name] = params.value end
