meta = {
  title = "Attack", group = "Fighting",
  help = "Strike once, then recover. Fails if the target is out of reach; a miss is no failure.",
  label = "Attack {target}",
  words = { "hit", "shoot", "melee" },
  params = {
    { name = "target", type = "agent", required = true, help = "Whom to strike" },
    { name = "damage", type = "number", default = 10, min = 0, help = "Health that a hit takes" },
    { name = "range", type = "number", default = 1.5, min = 0, help = "Cells that it reaches" },
    { name = "seconds", type = "number", default = 0.5, min = 0, help = "How long it takes to recover" },
  },
}

function enter()
  -- The blow was struck before the save.
  if self.restored then return end
  local victim = require("std/lib/agent_of")(params.target)
  if not victim or agent:attack(victim, params.damage, params.range) == nil then return FAILURE end
  if params.seconds == 0 then return SUCCESS end
  agent:play("attack", params.seconds)
end

function update()
  if self.elapsed >= params.seconds then return SUCCESS end
  self:skip_updates(update, params.seconds)
end
