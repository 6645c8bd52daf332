meta = {
  title = "Take", group = "Items and things",
  help = "Get items, such as a reward of gold. Fails, and takes none, if the giver has too few.",
  label = "Take {count} × {item}",
  only_with = { remove_item = "from" },
  params = {
    { name = "item", type = "item", required = true, help = "The kind of item" },
    { name = "count", type = "number", default = 1, min = 0, help = "How many" },
    { name = "from", type = "agent", help = "Who gives them; with none, they come from nowhere" },
  },
}

function enter()
  local giver = require("std/lib/agent_of")(params.from)
  -- One whom the library has never met has none of the kit's methods yet.
  local remove_item = giver and (giver.remove_item or agent.remove_item)
  if params.from and not (giver and remove_item(giver, params.item, params.count)) then return FAILURE end
  agent:add_item(params.item, params.count)
end
