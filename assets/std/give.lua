meta = {
  title = "Give", group = "Items and things",
  help = "Hand items over, or pay gold. Fails, and gives none, if the agent has too few.",
  label = "Give {count} × {item}",
  params = {
    { name = "item", type = "item", required = true, help = "The kind of item" },
    { name = "count", type = "number", default = 1, min = 0, help = "How many" },
    { name = "to", type = "agent", help = "Who gets them; with none, they are used up" },
  },
}

function enter()
  local receiver = require("std/lib/agent_of")(params.to)
  if params.to and not receiver or not agent:remove_item(params.item, params.count) then return FAILURE end
  -- One whom the library has never met has none of the kit's methods yet.
  if receiver then (receiver.add_item or agent.add_item)(receiver, params.item, params.count) end
end
