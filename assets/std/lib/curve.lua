---A score from a curve: straight lines through points, and level beyond the first and the last.
---@param value number
---@param ... number Each point's value and score, in the order of their values.
---@return number
return function(value, ...)
  local left, low = ...
  for index = 3, select("#", ...), 2 do
    if value <= left then break end
    local right, high = select(index, ...)
    if value < right then return low + (high - low) * (value - left) / (right - left) end
    left, low = right, high
  end
  return low
end
