meta = {
  title = "Make a noise", group = "Senses",
  help = "Those in range hear an event that says where the noise was. It carries less far through a wall.",
  label = "Make a noise that carries {range}",
  words = { "hear", "sound", "footsteps", "distract", "stealth" },
  params = {
    { name = "range", type = "number", default = 8, min = 0, help = "Cells that it carries in the open" },
    {
      name = "through_walls", type = "number", default = 0.5, min = 0, max = 1,
      help = "The share of that range at which it is heard behind a wall",
    },
    { name = "at", type = "target", help = "Where it is made, as by a thrown stone; with none, where the agent is" },
    { name = "tag", type = "string", help = "Only those with this tag or name hear it" },
    { name = "event", type = "event", default = "Noise", help = "What they hear; it has x, y and by" },
  },
}

local point_of, sketch = require("std/lib/point_of"), require("std/lib/sketch")

function enter()
  local at = point_of(params.at or agent)
  if not at then return FAILURE end
  local muffled = params.range * params.through_walls
  local x, y = at.x - agent.x, at.y - agent.y
  for _, other in ipairs(agent:all_within(params.range + math.sqrt(x * x + y * y), { tag = params.tag })) do
    local gap = other:distance_to(at)
    if gap <= muffled or gap <= params.range and world:is_clear(at, other) then
      other:send(params.event, { x = at.x, y = at.y, by = agent.name })
    end
  end
  sketch("noise", { { area = params.range, at = at }, { ring = muffled, at = at } }, 0.4)
end
