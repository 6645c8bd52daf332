meta = {
  title = "Set a key", group = "Remembering",
  help = "Put a value on the blackboard.",
  label = "Set {key} to {value}",
  params = {
    { name = "key", type = "key", required = true, help = "The blackboard key" },
    { name = "value", type = "any", help = "Its new value; with none, the key is cleared" },
  },
}

function enter() bb[params.key] = params.value end
