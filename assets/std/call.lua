meta = {
  title = "Call for help", group = "Senses",
  help = "Those of a tag who are in range hear an event that says where to come. Walls do not stop it.",
  label = "Call {tag} within {range}",
  words = { "alert", "alarm", "shout", "allies", "backup", "reinforcements" },
  params = {
    { name = "tag", type = "string", required = true, help = "A tag, or a name without its number" },
    { name = "range", type = "number", default = 12, min = 0, help = "Cells" },
    { name = "to", type = "target", help = "Where they are to come; with none, to this agent" },
    { name = "event", type = "event", default = "Alert", help = "What they hear; it has x, y and by" },
  },
}

local point_of, sketch = require("std/lib/point_of"), require("std/lib/sketch")

-- Lines are drawn to the nearest so many.
local MOST_LINES = 20

function enter()
  local to = point_of(params.to) or agent
  local shapes = { { ring = params.range } }
  for _, other in ipairs(agent:all_within(params.range, { tag = params.tag })) do
    other:send(params.event, { x = to.x, y = to.y, by = agent.name })
    if #shapes <= MOST_LINES then shapes[#shapes + 1] = { line = other } end
  end
  sketch("call", shapes, 1)
end
