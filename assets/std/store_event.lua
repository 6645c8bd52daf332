meta = {
  title = "Store an event's data", group = "Remembering",
  help = "Wait for an event, and put its data on the blackboard.",
  label = "Store {event} as {store}",
  words = { "hear", "listen" },
  params = {
    { name = "event", type = "event", required = true, help = "The event's name" },
    { name = "match", type = "table", help = "Fields that its data must have, such as {\"kind\": \"wolf\"}" },
    { name = "store", type = "key", required = true, help = "The key that gets the data" },
    { name = "field", type = "string", help = "Store only this field, such as: choice" },
  },
}

local matches = require("std/lib/matches")

---@param event string
---@param data any
function trigger(event, data)
  if event ~= params.event or not matches(data, params.match) then return end
  if params.field and (type(data) == "table" or type(data) == "userdata") then data = data[params.field] end
  bb[params.store] = data
  return SUCCESS
end
