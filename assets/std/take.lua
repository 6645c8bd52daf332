meta = {
  title = "Take", group = "Items and things",
  help = "Get items, such as a reward of gold. Fails, and takes none, if the giver has too few.",
  label = "Take {count} × {item}",
  rewards = { item = "item", count = "count" },
  params = {
    { name = "item", type = "item", required = true, help = "The kind of item" },
    { name = "count", type = "number", default = 1, min = 0, help = "How many" },
    { name = "from", type = "agent", help = "Who gives them; with none, they come from nowhere" },
  },
}

function enter()
  local giver = require("std/lib/agent_of")(params.from)
  if params.from and not (giver and giver:remove_item(params.item, params.count)) then return FAILURE end
  agent:add_item(params.item, params.count)
end
