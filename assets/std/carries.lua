meta = {
  title = "Carries?", group = "Items and things",
  help = "A condition: the agent carries at least so many of an item.",
  label = "Carries {count} × {item}",
  params = {
    { name = "item", type = "item", required = true, help = "The kind of item" },
    { name = "count", type = "number", default = 1, min = 0, help = "How many" },
  },
}

function detect() return agent:carries(params.item) >= params.count end
