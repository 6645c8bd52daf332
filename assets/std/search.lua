meta = {
  title = "Search", group = "Moving",
  help = "Walk to a few spots near a position, and pause at each. Fails if it can reach none.",
  label = "Search {spots} spots within {range}",
  words = { "investigate", "look", "sweep", "hunt" },
  incidental = "place",
  params = {
    { name = "around", type = "target", help = "The middle of the search; with none, where the agent stands" },
    { name = "spots", type = "number", default = 3, min = 1, max = 20, help = "How many it looks at" },
    { name = "range", type = "number", default = 4, min = 0, help = "Cells from that middle" },
    { name = "pause", type = "number", default = 1, min = 0, help = "Seconds for which it stands at each" },
  },
}

local point_of, random_point = require("std/lib/point_of"), require("std/lib/random_point")
local sketch = require("std/lib/sketch")

-- `self.memory` holds the `middle`, the `spots` that are left, whether it `has_looked` at any, and during a pause
-- when that `ends`.

local function draw_spots()
  local memory = self.memory
  memory.middle, memory.spots, memory.ends = point_of(params.around or agent), {}, nil
  for _ = 1, memory.middle and params.spots or 0 do
    memory.spots[#memory.spots + 1] = random_point(memory.middle, params.range)
  end
end

local function head_for_spot()
  local spots = self.memory.spots
  if not spots[1] then return false end
  local shapes = { { ring = params.range, at = self.memory.middle } }
  for index = 1, math.min(#spots, 20) do shapes[index + 1] = { at = spots[index] } end
  sketch("search", shapes)
  agent:move_to(spots[1])
end

local set_out, walk, follow, stop = require("std/lib/move")(self, {}, head_for_spot)

local function go_on()
  self.memory.ends = nil
  table.remove(self.memory.spots, 1)
  if not self.memory.spots[1] then return self.memory.has_looked == true end
  return set_out()
end

function enter()
  if not self.memory.spots then draw_spots() end
  if not self.memory.ends then return set_out() end
end

function update()
  if not self.memory.ends then return walk() end
  if self.elapsed >= self.memory.ends - 1e-9 then return go_on() end
end

---@param event string
---@param data any
function trigger(event, data)
  if event == "ParamChanged" then
    if data.name == "pause" then return end
    local was_pausing = self.memory.ends
    draw_spots()
    if was_pausing then return set_out() end
  end
  if self.memory.ends then return end
  local status = follow(event, data)
  if status == SUCCESS then
    self.memory.has_looked, self.memory.ends = true, self.elapsed + params.pause
  elseif status == FAILURE then
    return go_on()
  end
end

function exit()
  stop()
  sketch("search")
end
