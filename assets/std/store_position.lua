meta = {
  title = "Store a position", group = "Remembering",
  help = "Put where someone or something is now on the blackboard. Fails, and clears the key, if there is no such one.",
  label = "Store a position as {store}",
  words = { "remember", "location", "point", "home", "post" },
  params = {
    { name = "store", type = "key", required = true, help = "The key that gets the position" },
    { name = "of", type = "target", help = "Whose; with none, this agent's own" },
  },
}

local point_of, sketch = require("std/lib/point_of"), require("std/lib/sketch")

function enter()
  local point = point_of(params.of or agent)
  bb[params.store] = point
  if not point then return FAILURE end
  sketch("position", { { at = point }, { text = params.store, at = point } }, 2)
end
