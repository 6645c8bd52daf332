meta = {
  title = "Meter", group = "Remembering",
  help = "A service: a number, such as alertness or hunger, rises while a test holds and falls while it does not.",
  label = "{key} +{rise}/s if {test}, else −{fall}/s",
  words = { "suspicion", "awareness", "need", "hunger", "rage", "gauge", "stealth" },
  service = true,
  patient = true,
  params = {
    { name = "key", type = "key", required = true, help = "The blackboard key" },
    { name = "test", type = "boolean", required = true, live = true, help = "It rises while this holds" },
    { name = "rise", type = "number", default = 50, min = 0, help = "By how much a second" },
    { name = "fall", type = "number", default = 10, min = 0, help = "By how much a second it falls otherwise, to 0" },
    { name = "most", type = "number", default = 100, min = 0, help = "It is full at this" },
    { name = "show", type = "boolean", default = true, help = "Draw it above the agent in the preview" },
  },
}

local sketch = require("std/lib/sketch")

---@param dt number
function update(dt)
  local level = (bb[params.key] or 0) + dt * (params.test and params.rise or -params.fall)
  level = math.max(0, math.min(level, params.most))
  bb[params.key] = level
  if params.show then sketch(params.key, level > 0 and { { meter = level / params.most } } or nil) end
end

function enter() update(0) end

function exit() sketch(params.key) end
