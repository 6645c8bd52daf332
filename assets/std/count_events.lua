meta = {
  title = "Count events", group = "Waiting",
  help = "Wait until an event has come so many times.",
  label = "Count {count} × {event}",
  params = {
    { name = "event", type = "event", required = true, help = "The event's name" },
    { name = "match", type = "table", help = "Fields that its data must have, such as {\"kind\": \"wolf\"}" },
    { name = "count", type = "number", default = 1, min = 1, help = "How many" },
    { name = "store", type = "key", help = "A key that shows the count so far" },
  },
}

local matches = require("std/lib/matches")

---@param count integer
local function note(count)
  self.memory.count = count
  if params.store then bb[params.store] = count end
  if count >= params.count then return SUCCESS end
end

function enter() return note(self.memory.count or 0) end

---@param event string
---@param data any
function trigger(event, data)
  if event == params.event and matches(data, params.match) then return note(self.memory.count + 1) end
end
