meta = {
  title = "Find all nearby", group = "Senses",
  help = "Put a list of the matching agents on the blackboard, nearest first. Fails if it is empty.",
  label = "Find all as {store}",
  params = {
    { name = "store", type = "key", required = true, help = "The key that gets the list" },
    { name = "range", type = "number", default = 8, min = 0, help = "Cells" },
    { name = "tag", type = "string", help = "A tag, or a name without its number" },
    { name = "relation", type = "string", help = "Such as: enemy" },
    { name = "visible", type = "boolean", default = false, help = "Only those that it can see" },
    { name = "filter", type = "any", help = "An expression such as: function(other) return other.health < 20 end" },
  },
}

function enter()
  bb[params.store] = agent:all_within(params.range, params)
  return #bb[params.store] > 0
end
