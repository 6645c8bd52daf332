-- JSON, for recordings and the link.

local concat, huge, sort, type = table.concat, math.huge, table.sort, type

-- A tree of the greatest depth has two levels for each of its own, and plain data below.
local DEEPEST = 400
local ESCAPES = { ['"'] = '\\"', ["\\"] = "\\\\", ["\n"] = "\\n" }
local LETTERS = { b = "\b", f = "\f", n = "\n", r = "\r", t = "\t", ['"'] = '"', ["\\"] = "\\", ["/"] = "/" }
local WORDS = { ["true"] = true, ["false"] = false }

local json = {}

local function escape(letter) return ESCAPES[letter] or ("\\u%04x"):format(letter:byte()) end

---Keys are in order, so that equal data gives equal text. An empty table is an object.
---@param value any Plain data.
---@return string
local function encode(value)
  local kind = type(value)
  if kind == "string" then return '"' .. value:gsub('[%z\1-\31"\\]', escape) .. '"' end
  if kind == "number" then
    if math.type and math.type(value) == "integer" then return tostring(value) end
    if not (value > -huge and value < huge) then return value < 0 and "-1e308" or "1e308" end
    local text = ("%.14g"):format(value)
    -- A game may have set a locale with another decimal point.
    return ((tonumber(text) == value and text or ("%.17g"):format(value)):gsub("[^0-9e+-]+", "."))
  end
  if kind ~= "table" then return value == nil and "null" or tostring(value) end
  local parts, last = {}, 0
  for key in next, value do
    if type(key) == "number" then last = math.max(last, key) else parts[#parts + 1] = key end
  end
  for index = 1, last do parts[index] = encode(value[index]) end
  if last > 0 then return "[" .. concat(parts, ",") .. "]" end
  sort(parts)
  for index, key in ipairs(parts) do parts[index] = encode(key) .. ":" .. encode(value[key]) end
  return "{" .. concat(parts, ",") .. "}"
end
json.encode = encode

---@param code integer
---@return string
local function utf8_of(code)
  if code < 0x80 then return string.char(code) end
  local tail, room = "", 0x40
  while code >= room do
    tail, code, room = string.char(0x80 + code % 0x40) .. tail, math.floor(code / 0x40), math.floor(room / 2)
  end
  return string.char(0x100 - 2 * room + code) .. tail
end

local function refuse(at) error("this is not JSON at byte " .. at, 0) end

---@param text string
---@param at integer Just after the opening quote.
---@return string, integer
local function read_string(text, at)
  local parts = {}
  while true do
    local stop = text:find('["\\]', at) or refuse(at)
    parts[#parts + 1] = text:sub(at, stop - 1)
    if text:sub(stop, stop) == '"' then return concat(parts), stop + 1 end
    local high, low = text:match("^u([dD][89abAB]%x%x)\\u(%x%x%x%x)", stop + 1)
    local code = text:match("^u(%x%x%x%x)", stop + 1)
    if high then
      parts[#parts + 1], at = utf8_of((tonumber(high, 16) - 0xD7C0) * 0x400 + tonumber(low, 16) % 0x400), stop + 12
    elseif code then
      parts[#parts + 1], at = utf8_of(tonumber(code, 16)), stop + 6
    else
      parts[#parts + 1], at = LETTERS[text:sub(stop + 1, stop + 1)] or refuse(stop), stop + 2
    end
  end
end

---Lua 5.1 reads only the decimal point of the game's locale.
---@param word string
---@return number?
local function read_number(word)
  return tonumber(word) or tonumber((word:gsub("%.", ("%.1f"):format(0):sub(2, -2))))
end

---@param text string
---@param at integer
---@return string sign, integer after
local function sign_at(text, at) return text:match("^%s*(.?)()", at) end

---@param text string
---@param at integer
---@param depth integer
---@return any, integer
local function read(text, at, depth)
  local sign, after = sign_at(text, at)
  if sign == '"' then return read_string(text, after) end
  if sign ~= "[" and sign ~= "{" then
    local word, stop = text:match("^%s*([%w.+-]*)()", at)
    if word == "null" or WORDS[word] ~= nil then return WORDS[word], stop end
    return word:find("^%-?%d") and read_number(word) or refuse(at), stop
  end
  if depth > DEEPEST then error("it is nested too deeply", 0) end
  local result, closing, key = {}, sign == "[" and "]" or "}", 0
  sign, at = sign_at(text, after)
  while sign ~= closing do
    if closing == "]" then
      key = key + 1
    else
      sign, at = sign_at(text, after)
      key, at = read_string(text, sign == '"' and at or refuse(after))
      sign, after = sign_at(text, at)
      if sign ~= ":" then refuse(at) end
    end
    result[key], after = read(text, after, depth + 1)
    sign, at = sign_at(text, after)
    after = (sign == "," or sign == closing) and at or refuse(after)
  end
  return result, at
end

---Raises an error if the text is not JSON. Null becomes nil.
---@param text string
---@return any
function json.decode(text)
  local value, at = read(text, 1, 0)
  if text:find("%S", at) then refuse(at) end
  return value
end

return json
