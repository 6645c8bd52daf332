meta = {
  title = "Watch for someone", group = "Senses",
  help = "A service: keep whom the agent sees on the blackboard, and where he was last seen.",
  label = "Watch for {tag}, forget in {forget} s",
  words = { "see", "sight", "spot", "target", "perception", "alert", "aggro", "stealth" },
  service = true,
  patient = true,
  params = {
    { name = "tag", type = "string", required = true, help = "A tag, or a name without its number" },
    { name = "store", type = "key", required = true, help = "The key that gets him; it keeps him while he is seen" },
    { name = "last_seen", type = "key", help = "The key that gets his position; it stays when he is forgotten" },
    { name = "forget", type = "number", default = 0, min = 0, help = "Seconds out of sight after which he is let go" },
  },
}

local agent_of, sketch = require("std/lib/agent_of"), require("std/lib/sketch")

---@param dt number
function update(dt)
  local kept = agent_of(bb[params.store])
  local seen = kept and agent:can_see(kept) and kept or agent:nearest({ tag = params.tag, visible = true })
  if seen then
    bb[params.store], self.memory.unseen = seen, 0
    if params.last_seen then bb[params.last_seen] = { x = seen.x, y = seen.y } end
    self.memory.was_seen = true
    sketch(params.store, { { line = seen } })
    return
  end
  self.memory.unseen = kept and (self.memory.unseen or 0) + dt or 0
  if not kept or self.memory.unseen >= params.forget - 1e-9 then bb[params.store] = nil end
  if not self.memory.was_seen then return end
  self.memory.was_seen = false
  local at = params.last_seen and bb[params.last_seen]
  sketch(params.store, at and { { at = at }, { text = "last seen", at = at } } or nil, params.forget + 5)
end

function enter() update(0) end

function exit() sketch(params.store) end
