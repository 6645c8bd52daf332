-- A brain's random stream: L'Ecuyer's combined generator (CACM 31(6), 1988).
-- No value passes 2^53, so every version of Lua draws the same numbers as the Rust runtime.

local floor, fmod = math.floor, math.fmod

local FIRST, SECOND = 2147483563, 2147483399
local SPAN = FIRST - 1
-- The largest prime below 2^26.
local HALF = 67108859

---@class Stream
---@field first integer
---@field second integer

local random = {}

---Squaring the halves into each other makes neighbouring seeds unrelated.
---@param seed integer From 0 to 2^53.
---@return integer first, integer second
function random.start(seed)
  local low = fmod(seed, HALF)
  local rest = floor((seed - low) / HALF)
  local high = fmod(rest, HALF)
  local top = floor((rest - high) / HALF)
  for round = 1, 8 do low, high = fmod(high + low * low + 7368787 * round + top, HALF), low end
  return floor(1 + (low * 32 + high % 32) % (FIRST - 1)), floor(1 + (high * 32 + low % 32) % (SECOND - 1))
end

---@param first any
---@param second any
---@return boolean
function random.is_state(first, second)
  return type(first) == "number" and type(second) == "number" and first % 1 == 0 and second % 1 == 0
    and first >= 1 and first < FIRST and second >= 1 and second < SECOND
end

---@param stream Stream
---@return number # From 0 up to, but not including, 1.
function random.choose(stream)
  local first, second = stream.first * 40014 % FIRST, stream.second * 40692 % SECOND
  stream.first, stream.second = first, second
  return (first + SPAN - second) % SPAN / SPAN
end

return random
