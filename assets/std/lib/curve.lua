---A score from a curve: straight lines through points, and level beyond the first and the last.
---@param value number
---@param left number The first point's value.
---@param low number Its score.
---@param right number? The next point's value, which is greater.
---@param high number? Its score.
---@param ... number The value and the score of each further point.
---@return number
local function curve(value, left, low, right, high, ...)
  if not right or value <= left then return low end
  if value < right then return low + (high - low) * (value - left) / (right - left) end
  return curve(value, right, high, ...)
end

return curve
