-- BehaviorTree.CPP's rules for values, where they differ from Lua's: 0 is false, true is 1, text
-- beside a number counts as a number, and numbers that are very close are equal.
local values = {}

local WORDS = { [true] = 1, [false] = 0, ["true"] = 1, ["false"] = 0 }
-- The smallest step of a 32-bit float.
local CLOSE = 2 ^ -23

---@param value any
---@return number
function values.number(value)
  return WORDS[value] or tonumber(value) or error("expected a number, but found " .. tostring(value), 2)
end

---@param value any
---@return boolean
function values.truth(value)
  if type(value) == "string" then value = value:lower() end
  return values.number(value) ~= 0
end

---@param a any
---@param b any
---@return boolean
local function are_text(a, b) return type(a) == "string" and type(b) == "string" end

---@param a any
---@param b any
---@return boolean
function values.equal(a, b)
  if are_text(a, b) then return a == b end
  return math.abs(values.number(a) - values.number(b)) <= CLOSE
end

---@param a any
---@param b any
---@return number # Below 0 if `a` comes first, and above 0 if `b` does.
function values.order(a, b)
  if are_text(a, b) then return a < b and -1 or a > b and 1 or 0 end
  return values.number(a) - values.number(b)
end

---@param a any
---@param b any
---@return string|number
function values.add(a, b)
  if are_text(a, b) then return a .. b end
  return values.number(a) + values.number(b)
end

---As a Switch compares: as text, or else as numbers.
---@param value any
---@param case any
---@return boolean
function values.matches(value, case)
  local a, b = WORDS[value] or tonumber(value), WORDS[case] or tonumber(case)
  return value ~= nil and (value == case or a ~= nil and b ~= nil and values.equal(a, b))
end

return values
