meta = {
  title = "Find the nearest", group = "Senses",
  help = "Put the nearest matching agent on the blackboard. Fails, and clears the key, if there is none.",
  label = "Find nearest as {store}",
  words = { "target" },
  params = {
    { name = "store", type = "key", required = true, help = "The key that gets the agent" },
    { name = "range", type = "number", min = 0, help = "Cells; with none, any distance" },
    { name = "tag", type = "string", help = "A tag, or a name without its number" },
    { name = "relation", type = "string", help = "Such as: enemy" },
    { name = "visible", type = "boolean", default = false, help = "Only those that it can see" },
    { name = "filter", type = "any", help = "An expression such as: function(other) return other.health < 20 end" },
  },
}

function enter()
  bb[params.store] = agent:nearest(params)
  return bb[params.store] ~= nil
end
