meta = {
  title = "Hold a token", group = "Fighting",
  help = "On a parent node: only so many agents run such a branch at once. It lets go however the node ends.",
  label = "a token is free ({name}, {places} at once)",
  words = { "attack", "ticket", "slot", "turns", "limit", "semaphore" },
  on_parent = true,
  params = {
    { name = "name", type = "string", default = "attack", help = "Branches with the same name share the places" },
    { name = "places", type = "number", default = 1, min = 0, help = "How many may hold one at once" },
    { name = "of", type = "agent", help = "Whose tokens they are, such as the target's; with none, everyone's" },
  },
}

local sketch = require("std/lib/sketch")

-- A recheck finds the guard open for as long as the node has its own place.
function detect() return self.memory.is_held or agent:tokens_held(params.name, params.of) + 1 <= params.places end

function enter()
  agent:take_token(params.name, params.of)
  self.memory.is_held = true
  sketch("token", { { text = params.name } })
end

function exit()
  agent:release_token()
  self.memory.is_held = nil
  sketch("token")
end
