meta = {
  title = "Follow a route", group = "Moving",
  help = "Walk a route: once, in a loop, or back and forth.",
  label = "Follow {route}",
  words = { "patrol", "round", "beat", "guard" },
  incidental = "place",
  params = {
    { name = "route", type = "route", required = true, help = "A route of the scene, or a list of places" },
    {
      name = "mode", type = "string", default = "once", choices = { "once", "loop", "back and forth" },
      help = "What it does at the end",
    },
    { name = "resume", type = "boolean", default = true, help = "After being broken off, go on where it left off" },
    { name = "seconds", type = "number", min = 0, help = "End well after this long; with none, it goes on" },
  },
}

---Points passed, kept from one run of the node to the next.
local passed = 0

local function begin()
  passed = (self.restored or params.resume or self.memory.goes_on) and (self.memory.passed or passed) or 0
  self.memory.passed = passed
  if params.route == nil then return false end
  agent:follow_route(params.route, { mode = params.mode, passed = passed })
end

---@param event string
---@param data { passed: integer, name: string? }
local function listen(event, data)
  if event == "RoutePoint" then passed, self.memory.passed = data.passed, data.passed end
  if event == "MoveFinish" then passed = 0 end
  if event == "ParamChanged" then
    -- A new route is walked from its start, and the same one goes on, with or without `resume`.
    if data.name == "route" then passed, self.memory.passed = 0, 0 end
    self.memory.goes_on = true
  end
end

enter, update, trigger, exit = require("std/lib/move")(self, params, begin, listen)
