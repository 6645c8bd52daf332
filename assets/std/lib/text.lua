---@param path string
---@return any
local function look_up(path)
  local board, key = path:match("^(%a+)%.(.+)$")
  if board == "shared" then return shared[key] end
  if board == "args" then return args[key] end
  return bb[board == "bb" and key or path]
end

---@param value any
---@return string? # Nil leaves the braces as they are.
local function words(value)
  if type(value) == "number" then return (("%.2f"):format(value):gsub("%.?0+$", "")) end
  if type(value) == "table" or type(value) == "userdata" then return value.name and tostring(value.name) end
  return value ~= nil and tostring(value) or nil
end

---Puts the blackboard's values in place of `{gold}`, `{shared.weather}` and `{args.name}`. Numbers are rounded.
---@param text any
---@return any
return function(text)
  if type(text) ~= "string" then return text end
  return (text:gsub("{([^{}]+)}", function(path) return words(look_up(path)) end))
end
