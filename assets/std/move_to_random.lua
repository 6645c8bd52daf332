meta = {
  title = "Move to a random point", group = "Moving",
  help = "Walk to a random point that can be reached. Fails if it finds none.",
  label = "Move to a random point",
  words = { "patrol", "roam" },
  incidental = "place",
  params = {
    { name = "around", type = "target", help = "The middle of the area; with none, where the agent stands" },
    { name = "range", type = "number", default = 4, min = 0, help = "Cells from that middle" },
  },
}

local point_of, random_point = require("std/lib/point_of"), require("std/lib/random_point")

local function begin()
  local middle = not self.memory.point and point_of(params.around or agent)
  if middle then self.memory.point = random_point(middle, params.range) end
  if not self.memory.point then return false end
  agent:move_to(self.memory.point)
end

---@param event string
local function listen(event)
  if event == "ParamChanged" then self.memory.point = nil end
end

enter, update, trigger, exit = require("std/lib/move")(self, params, begin, listen)
