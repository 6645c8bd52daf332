meta = { fills_in_texts = true }

---@param path string
---@return any
local function look_up(path)
  local board, key = path:match("^(%a+)%.(.+)$")
  if board == "shared" then return shared[key] end
  if board == "args" then return args[key] end
  return bb[board == "bb" and key or path]
end

---At most two decimals. `%.2f` would write "-0", and rounds a half otherwise in LuaJIT.
---@param number number
---@return string
local function rounded(number)
  if number ~= number then return "nan" end
  local size, pattern = math.abs(number), "%.20g"
  if size % 1 > 0 then size, pattern = math.floor(size * 100 + 0.5) / 100, "%.15g" end
  return (number < 0 and size > 0 and "-" or "") .. pattern:format(size)
end

---@param value any
---@return string? # Nil leaves the braces as they are.
local function words(value)
  if type(value) == "number" then return rounded(value) end
  if type(value) == "table" or type(value) == "userdata" then return value.name and tostring(value.name) end
  return value ~= nil and tostring(value) or nil
end

---@param path string
---@return string?
local function value_of(path) return words(look_up(path)) end

---A text in the game's language, with the blackboard's values in place of `{gold}`, `{shared.weather}` and
---`{args.name}`. Numbers are rounded.
---@param text any
---@param options? { scope: string?, slot: string?, values: table?, as_written: boolean?, unfilled: boolean? }
---@return any
return function(text, options)
  if type(text) ~= "string" then return text end
  return look_up_text(text, value_of, options)
end
