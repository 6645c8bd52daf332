-- A brain's random stream: L'Ecuyer's combined generator (CACM 31(6), 1988).
-- No value passes 2^53, nor 2^31 where integers have 32 bits, so every Lua draws the same numbers as the Rust runtime.

local floor, fmod = math.floor, math.fmod

local FIRST, SECOND = 2147483563, 2147483399
local SPAN = FIRST - 1
-- The largest prime below 2^26.
local HALF = 67108859

---@class Stream
---@field first integer
---@field second integer

local random = {}

local HAS_SHORT_INTEGERS = math.maxinteger == 2147483647

---`a * b % modulus` by doubling and adding, so that no sum overflows.
---@param a integer Below the modulus.
---@param b integer Below 2^26.
---@param modulus integer
---@return integer
local function short_product(a, b, modulus)
  local product, bit = 0, 33554432
  while bit > 0 do
    product = (product - (modulus - product)) % modulus
    if b >= bit then product, b = (product - (modulus - a)) % modulus, b - bit end
    bit = floor(bit / 2)
  end
  return product
end

---Squaring the halves into each other makes neighbouring seeds unrelated.
---@param seed integer From 0 to 2^53.
---@return integer first, integer second
function random.start(seed)
  local low = floor(fmod(seed, HALF))
  -- The quotients are whole, but a float of 32 bits may fall just short of one.
  local rest = floor((seed - low) / HALF + 0.5)
  local high = fmod(rest, HALF)
  local top = floor((rest - high) / HALF + 0.5)
  for round = 1, 8 do
    local square = HAS_SHORT_INTEGERS and short_product(low, low, HALF) or low * low
    low, high = fmod(high + square + 7368787 * round + top, HALF), low
  end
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
  return (first - second) % SPAN / SPAN
end

if HAS_SHORT_INTEGERS then
  ---@param stream Stream
  ---@return number
  function random.choose(stream)
    stream.first = short_product(floor(stream.first), 40014, FIRST)
    stream.second = short_product(floor(stream.second), 40692, SECOND)
    local fraction = (stream.first - stream.second) % SPAN / SPAN
    -- A float of 32 bits rounds the highest fractions up to 1.
    return fraction < 1 and fraction or 1 - 2 ^ -24
  end
end

return random
