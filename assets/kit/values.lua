-- Reads what a script or a game passes to the kit. A bad value gets a message that names it.

local LONGEST_TEXT, LONGEST_LIST, LARGEST = 8000, 10000, 1e9

local values = {}

---@param method string
---@param message string
function values.refuse(method, message) error(method .. ": " .. message, 0) end

---A number as every version of Lua writes it alike.
---@param number number
---@return string
local function digits(number) return ("%.14g"):format(number) end

---@param value any
---@return string
local function shown(value)
  if type(value) == "string" then return '"' .. value:sub(1, 60) .. '"' end
  if type(value) == "number" then return value ~= value and "NaN" or digits(value) end
  if value == nil or type(value) == "boolean" then return tostring(value) end
  return "a " .. type(value)
end

---A number counts as a text. A very long text is cut, between two letters.
---@param method string
---@param what string
---@param value any
---@return string
function values.text(method, what, value)
  if type(value) == "number" then return shown(value) end
  if type(value) ~= "string" then values.refuse(method, what .. " must be text, not " .. shown(value)) end
  if #value <= LONGEST_TEXT then return value end
  local last = LONGEST_TEXT
  while last > 0 and math.floor(value:byte(last + 1) / 64) == 2 do last = last - 1 end
  return value:sub(1, last)
end

---@param method string
---@param what string
---@param value any
---@return number
function values.number(method, what, value)
  if type(value) ~= "number" or value - value ~= 0 then
    values.refuse(method, what .. " must be a number, not " .. shown(value))
  end
  return value
end

---A whole number from 0. A fraction is rounded up.
---@param method string
---@param what string
---@param value any
---@return integer
function values.count(method, what, value)
  if values.number(method, what, value) < 0 or value > LARGEST then
    values.refuse(method, what .. " must be from 0 to " .. digits(LARGEST) .. ", not " .. digits(value))
  end
  return math.ceil(value) + 0
end

---Anything but a table counts as a list of one, and nil as an empty one.
---@param method string
---@param value any
---@return any[]
function values.list(method, value)
  if type(value) ~= "table" then return { value } end
  if #value > LONGEST_LIST then values.refuse(method, "a list is past the limit of " .. LONGEST_LIST .. " items") end
  return value
end

---A text among an optional table of options.
---@param method string
---@param options any
---@param key string
---@return string?
function values.text_option(method, options, key)
  if options == nil then return nil end
  if type(options) ~= "table" then
    values.refuse(method, "options go in a table, such as { " .. key .. " = ... }, not " .. shown(options))
  end
  return options[key] ~= nil and values.text(method, key, options[key]) or nil
end

---Removes the first `item` from `list`, if it is there.
---@generic T
---@param list T[]
---@param item T
function values.remove(list, item)
  for index = 1, #list do
    if list[index] == item then
      table.remove(list, index)
      return
    end
  end
end

---A deep copy of plain data.
---@generic T
---@param value T
---@return T
function values.copy(value)
  if type(value) ~= "table" then return value end
  local copy = {}
  for key, item in pairs(value) do copy[key] = values.copy(item) end
  return copy
end

return values
