---Where a target is now, as a new point. Nil for no target, and for the name of an agent who has died or left.
---@param target Target?
---@return Point?
return function(target)
  if type(target) == "string" then
    -- `distance_to` raises an error for a name that the scene never had.
    target = world:place(target) or agent:distance_to(target) < math.huge and world:find(target) or nil
  end
  return target and { x = target.x or target[1], y = target.y or target[2] } or nil
end
