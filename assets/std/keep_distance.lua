meta = {
  title = "Keep a distance", group = "Fighting",
  help = "Back off when the target is too near, and close in when it is too far or behind a wall. Otherwise face it.",
  label = "Keep {least} to {most} from {target}",
  words = { "kite", "range", "spacing", "archer", "follow" },
  incidental = "place",
  params = {
    { name = "target", type = "target", required = true, help = "Whom to keep it from" },
    { name = "least", type = "number", default = 4, min = 0, help = "Cells; any nearer, and it backs off" },
    { name = "most", type = "number", default = 6, min = 0, help = "Cells; any farther, and it closes in" },
    { name = "once", type = "boolean", default = false, help = "Succeed as soon as it is at that distance" },
    { name = "seconds", type = "number", min = 0, help = "End well after this long; with none, it goes on" },
  },
}

local sketch = require("std/lib/sketch")

enter, update, trigger, exit = require("std/lib/manoeuvre")(self, params, function(gap)
  local target, most = params.target, math.max(params.least, params.most)
  local best = (params.least + most) / 2
  sketch("manoeuvre", { { ring = params.least, at = target }, { ring = most, at = target } })
  -- Once it backs off it goes on to the middle of the band, so that it does not dither at the edge.
  self.memory.is_backing_off = gap < (self.memory.is_backing_off and best or params.least)
  if not world:is_clear(agent, target) then
    agent:move_to(target)
  elseif self.memory.is_backing_off then
    agent:flee(target, { far = best })
  elseif gap > most then
    agent:move_to(target, { near = best })
  elseif params.once then
    return SUCCESS
  else
    agent:face(target)
  end
end)
