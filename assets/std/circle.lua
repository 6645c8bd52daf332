meta = {
  title = "Circle", group = "Fighting",
  help = "Walk round a target, and turn back at a wall. Fails if the target is gone.",
  label = "Circle {target} at {radius}",
  words = { "strafe", "orbit", "surround", "flank" },
  incidental = "place",
  params = {
    { name = "target", type = "target", required = true, help = "Whom or what to walk round" },
    { name = "radius", type = "number", default = 3, min = 0.5, help = "Cells from the target" },
    {
      name = "way", type = "string", default = "either", choices = { "either", "clockwise", "anticlockwise" },
      help = "Which way round it sets out",
    },
    { name = "seconds", type = "number", min = 0, help = "End well after this long; with none, it goes on" },
  },
}

local point_of, sketch = require("std/lib/point_of"), require("std/lib/sketch")

local TURNS = { clockwise = 1, anticlockwise = -1 }

---A point on the circle's tangent. Whoever keeps heading for it settles on the circle.
---@param middle Point
---@param gap number The agent's distance from the middle.
---@param radius number
---@param turn integer 1 for clockwise, and -1 for the other way.
---@return Point
local function point_ahead(middle, gap, radius, turn)
  local x, y = 1, 0
  if gap > 0 then x, y = (agent.x - middle.x) / gap, (agent.y - middle.y) / gap end
  local lead = turn * math.max(1, 0.4 * agent.speed)
  return { x = middle.x + x * radius - y * lead, y = middle.y + y * radius + x * lead }
end

enter, update, trigger, exit = require("std/lib/manoeuvre")(self, params, function(gap)
  local middle = point_of(params.target) --[[@as Point]]
  sketch("manoeuvre", { { ring = params.radius, at = params.target } })
  self.memory.turn = self.memory.turn or TURNS[params.way] or 2 * math.random(2) - 3
  for _, turn in ipairs({ self.memory.turn, -self.memory.turn }) do
    local point = point_ahead(middle, gap, params.radius, turn)
    if world:is_clear(agent, point) then
      self.memory.turn = turn
      agent:seek(point)
      return
    end
  end
  -- A wall stands between it and the circle, or the circle runs through a wall.
  if gap > params.radius then agent:move_to(middle, { near = params.radius }) else agent:face(middle) end
end)
