meta = {
  title = "Move to a random point", group = "Moving",
  help = "Walk to a random point that can be reached. Fails if it finds none.",
  label = "Move to a random point",
  incidental = "place",
  params = {
    { name = "around", type = "target", help = "The middle of the area; with none, where the agent stands" },
    { name = "range", type = "number", default = 4, min = 0, help = "Cells from that middle" },
  },
}

local TRIES = 40

---@return Point?
local function draw_point()
  local middle = params.around or agent
  -- This raises an error for a name that the scene never had.
  if type(middle) == "string" and not world:place(middle) and agent:distance_to(middle) == math.huge then return nil end
  if type(middle) == "string" then middle = world:place(middle) or world:find(middle) end
  for _ = 1, TRIES do
    local x, y = 2 * math.random() - 1, 2 * math.random() - 1
    local point = { x = (middle.x or middle[1]) + x * params.range, y = (middle.y or middle[2]) + y * params.range }
    if x * x + y * y <= 1 and world:is_open(point) then
      -- A point behind a wall may be near as the crow flies, and far to walk.
      local _, length = world:path(middle, point)
      if length and length <= 1.5 * params.range + 2 then return point end
    end
  end
  return nil
end

enter, update, trigger, exit = require("std/lib/move")(self, params, function()
  self.memory.point = self.memory.point or draw_point()
  if not self.memory.point then return false end
  agent:move_to(self.memory.point)
end)
