meta = {
  title = "Listen", group = "Senses",
  help = "A service: keep where the last noise or call came from, and raise a meter each time.",
  label = "Listen for {event}",
  words = { "hear", "hearing", "noise", "sound", "alert", "ears", "stealth" },
  service = true,
  patient = true,
  params = {
    { name = "event", type = "event", default = "Noise", help = "Noise for a noise, and Alert for a call" },
    { name = "store", type = "key", help = "The key that gets the position" },
    { name = "meter", type = "key", help = "A key that rises each time, such as suspicion" },
    { name = "amount", type = "number", default = 30, help = "By how much" },
    { name = "most", type = "number", default = 100, help = "Hearing never raises it above this" },
  },
}

local sketch = require("std/lib/sketch")

---@param event string
---@param data any
function trigger(event, data)
  if event ~= params.event then return end
  if params.meter then
    local level = bb[params.meter] or 0
    bb[params.meter] = math.max(0, math.min(level + params.amount, math.max(level, params.most)))
  end
  if not (type(data) == "table" and data.x and data.y) then return end
  local at = { x = data.x, y = data.y }
  if params.store then bb[params.store] = at end
  sketch("heard " .. event, { { at = at }, { line = at } }, 1)
end
