local walk_length = require("std/lib/walk_length")

local TRIES = 40

---A random point within `range` of the middle, and a short walk from it. Nil if none is found.
---@param middle Point
---@param range number
---@return Point?
return function(middle, range)
  for _ = 1, TRIES do
    local x, y = 2 * math.random() - 1, 2 * math.random() - 1
    local point = { x = middle.x + x * range, y = middle.y + y * range }
    if x * x + y * y <= 1 and world:is_open(point) and walk_length(middle, point, range) then return point end
  end
  return nil
end
