meta = {
  title = "Wait for an event", group = "Waiting",
  help = "Wait until an event comes.",
  label = "Wait for {event}",
  words = { "hear", "listen" },
  params = {
    { name = "event", type = "event", required = true, help = "The event's name" },
    { name = "match", type = "table", help = "Fields that its data must have, such as {\"kind\": \"wolf\"}" },
  },
}

local matches = require("std/lib/matches")

---@param event string
---@param data any
function trigger(event, data)
  if event == params.event and matches(data, params.match) then return SUCCESS end
end
