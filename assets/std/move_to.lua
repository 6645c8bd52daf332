meta = {
  title = "Move to", group = "Moving",
  help = "Walk to a place or to another agent, round any walls. Fails if there is no way.",
  label = "Move to {target}",
  params = {
    { name = "target", type = "target", required = true, help = "Where to go" },
    { name = "near", type = "number", min = 0, help = "Stop this many cells short" },
    { name = "closest", type = "boolean", default = false, help = "If there is no way, walk as close as it can get" },
  },
}

enter, update, trigger, exit = require("std/lib/move")(self, params, function()
  if params.target == nil then return false end
  agent:move_to(params.target, params)
end)
