meta = {
  title = "Set a shared key", group = "Remembering",
  help = "Put a value on the blackboard that all agents share.",
  label = "Set the world's {key} to {value}",
  params = {
    { name = "key", type = "shared", required = true, help = "The shared key, such as rain" },
    { name = "value", type = "any", help = "Its new value; with none, the key is cleared" },
  },
}

function enter() shared[params.key] = params.value end
