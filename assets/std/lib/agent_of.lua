---The agent that a parameter means, or nil if there is none by that name, or he has died or left.
---@param who Agent|string|nil
---@return Agent?
return function(who)
  if type(who) == "string" then return world:find(who) end
  if who and who.alive == false then return nil end
  return who
end
