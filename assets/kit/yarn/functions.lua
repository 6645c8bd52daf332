-- Yarn's values, and those of its functions that need nothing but their arguments.

local functions = {}

---A whole number becomes an integer where Lua has those. Any other keeps 12 digits, so that 0.1 + 0.2 is 0.3.
---@param number number
---@return number
function functions.tidy(number)
  if number - number ~= 0 then error("this number is too large, or comes from a division by zero", 0) end
  if number % 1 ~= 0 then number = tonumber(("%.12g"):format(number)) --[[@as number]] end
  return number % 1 == 0 and math.abs(number) < 2 ^ 53 and math.floor(number) + 0 or number
end

---As a line shows it.
---@param value any
---@return string
function functions.text(value)
  if type(value) == "number" then
    if value == 0 then return "0" end
    return ((value % 1 == 0 or math.abs(value) >= 1e6) and "%.15g" or "%.7g"):format(value)
  end
  if type(value) == "boolean" then return value and "True" or "False" end
  if type(value) == "table" or type(value) == "userdata" then return tostring(value.name or "") end
  return type(value) == "string" and value or ""
end

---@param number number
---@return number
local function whole_part(number) return number < 0 and math.ceil(number) or math.floor(number) end

---A half goes to the even neighbour, as in Yarn Spinner.
---@param number number
---@return number
local function round(number)
  local above = math.floor(number + 0.5)
  return above - number == 0.5 and above % 2 == 1 and above - 1 or above
end

---@param number number
---@param places integer
---@return string
local function fixed(number, places)
  places = math.min(places, 12)
  local size = math.floor(math.abs(number) * 10 ^ places + 0.5)
  return (number < 0 and size > 0 and "-" or "") .. ("%." .. places .. "f"):format(size / 10 ^ places)
end

---@param value any
---@param form string Such as `F2`, `N0`, `D3`, `P0` or `0.00`.
---@return string
local function formatted(value, form)
  if type(value) ~= "number" or form == "" then return functions.text(value) end
  local letter, digits = form:upper():match("^([FNDP])(%d?%d?)$")
  local before, after = form:match("^(0+)%.?(0*)$")
  if not (letter or before) then error('format() does not know "' .. form .. '"', 0) end
  local places = after and #after or letter == "D" and 0 or tonumber(digits) or 2
  local sign, whole, rest = fixed(letter == "P" and value * 100 or value, places):match("^(-?)(%d+)(.*)$")
  whole = ("0"):rep((before and #before or letter == "D" and tonumber(digits) or 0) - #whole) .. whole
  if letter == "N" then whole = whole:reverse():gsub("%d%d%d", "%0,"):reverse():gsub("^,", "") end
  return sign .. whole .. rest .. (letter == "P" and "%" or "")
end

---Each takes numbers.
---@type table<string, fun(...: number): any>
functions.of_numbers = {
  min = math.min, max = math.max, floor = math.floor, ceil = math.ceil, round = round, int = whole_part,
  round_places = function(number, places) return round(number * 10 ^ places) / 10 ^ places end,
  inc = function(number) return math.floor(number) + 1 end,
  dec = function(number) return math.ceil(number) - 1 end,
  decimal = function(number) return number - whole_part(number) end,
  format_invariant = functions.text,
}

---@type table<string, fun(...: any): any>
functions.of_values = {
  string = functions.text,
  number = function(value)
    if type(value) == "boolean" then return value and 1 or 0 end
    local is_decimal = type(value) == "number" or functions.text(value):find("^[%s%d.eE+-]+$")
    return is_decimal and tonumber(value) or error('"' .. functions.text(value) .. '" is not a number', 0)
  end,
  bool = function(value)
    local word = type(value) == "string" and value:lower()
    if word and word ~= "true" and word ~= "false" then error('"' .. value .. '" is neither true nor false', 0) end
    return not (not value or value == 0 or word == "false")
  end,
  format = function(pattern, value)
    return (functions.text(pattern):gsub("{0:?([^{}]*)}", function(form) return formatted(value, form) end))
  end,
}

return functions
