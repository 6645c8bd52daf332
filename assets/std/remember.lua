meta = {
  title = "Remember an event", group = "Remembering",
  help = "Listen for an event, and set a key to true when it comes, for a guard to ask later. It goes on listening.",
  label = "Remember {event} as {key}",
  words = { "hear", "listen" },
  patient = true,
  params = {
    { name = "event", type = "event", required = true, help = "The event's name" },
    { name = "match", type = "table", help = "Fields that its data must have, such as {\"kind\": \"wolf\"}" },
    { name = "key", type = "key", required = true, help = "The key that becomes true" },
    { name = "forget", type = "event", help = "An event that makes it false again" },
    { name = "once", type = "boolean", default = false, help = "Succeed as soon as the event has come" },
  },
}

local matches = require("std/lib/matches")

---@param event string
---@param data any
function trigger(event, data)
  if event == params.forget then bb[params.key] = false end
  if event ~= params.event or not matches(data, params.match) then return end
  bb[params.key] = true
  if params.once then return SUCCESS end
end
