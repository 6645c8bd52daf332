meta = {
  help = "Look for a trap nearby, which costs no turn. The better the skill, the likelier it is found.",
  label = "Search for traps",
  params = {},
}

---@return Agent? trap A trap beside him that he has not yet searched for.
local function unsearched()
  return agent:nearest({ tag = "trap", range = 1.5, filter = function(trap) return not trap.bb.searched end })
end

function detect() return unsearched() ~= nil end

function enter()
  local trap = assert(unsearched())
  trap.bb.searched = true
  if math.random(20) <= bb.skill then
    agent:say("A trap! Disarmed.")
    print("found " .. trap.name)
    trap:remove()
  end
end

-- He takes this tick over it, but spends no action point, so no monster moves.
function update() return SUCCESS end
