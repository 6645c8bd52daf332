---How far it is to walk to a point that lies within `range`. A point behind a wall may be near as the crow flies, and
---far to walk.
---@param from Target
---@param to Point
---@param range number
---@return number? # Nil if there is no way, or only a long one.
return function(from, to, range)
  local _, length = world:path(from, to)
  return length and length <= 1.5 * range + 2 and length or nil
end
