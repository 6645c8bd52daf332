meta = {
  title = "Find cover", group = "Fighting",
  help = "Put the nearest spot that a wall hides from someone on the blackboard. Fails, and clears the key, with none.",
  label = "Find cover from {from} within {range}",
  words = { "cover", "hide", "retreat", "sight" },
  params = {
    { name = "from", type = "target", required = true, help = "Who is not to see the spot" },
    { name = "store", type = "key", required = true, help = "The key that gets the spot" },
    { name = "range", type = "number", default = 8, min = 0, max = 30, help = "Cells from the agent" },
    { name = "least", type = "number", default = 2, min = 0, help = "Cells that the spot must be from that one" },
  },
}

local point_of, sketch = require("std/lib/point_of"), require("std/lib/sketch")
local walk_length = require("std/lib/walk_length")

---The middles of the cells on the edge of a square round the agent's cell.
---@param ring integer Cells from the agent's to that edge.
---@return Point[]
local function cells_of(ring)
  local cells, x, y = {}, math.floor(agent.x) + 0.5, math.floor(agent.y) + 0.5
  for dy = -ring, ring do
    for dx = -ring, ring, math.abs(dy) == ring and 1 or 2 * ring do cells[#cells + 1] = { x = x + dx, y = y + dy } end
  end
  return cells
end

---@param spot Point
---@param threat Point
---@return boolean
local function is_hidden(spot, threat)
  local x, y = spot.x - threat.x, spot.y - threat.y
  return x * x + y * y >= params.least * params.least and world:is_open(spot) and not world:is_clear(threat, spot)
end

---@param threat Point
---@return Point? # The one with the shortest walk.
local function nearest_cover(threat)
  local best, shortest = nil, math.huge
  for ring = 0, math.ceil(params.range) do
    if ring >= shortest then break end
    for _, spot in ipairs(cells_of(ring)) do
      local is_cover = agent:distance_to(spot) <= params.range and is_hidden(spot, threat)
      local length = is_cover and walk_length(agent, spot, params.range)
      if length and length < shortest then best, shortest = spot, length end
    end
  end
  return best
end

function enter()
  local threat = point_of(params.from)
  local spot = threat and nearest_cover(threat)
  bb[params.store] = spot
  if not spot then return FAILURE end
  sketch("cover", { { at = spot }, { text = "cover", at = spot }, { at = threat, line = spot } }, 3)
end
