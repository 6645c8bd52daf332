local text = require("std/lib/text")

---@alias Line string|{ id: string?, who: string?, text: string }

---@param line Line
---@return Line # As `agent:talk_to` takes it.
local function spoken(line)
  if type(line) ~= "table" then return text(line) end
  local copy = {}
  for key, value in pairs(line) do copy[key] = value end
  copy.text, copy.source = text(line.text), nil
  return (line.who or line.choices or not (line.id or line.source)) and copy or copy.text
end

---A dialogue's lines or its answers, with the blackboard's values put in.
---@param lines Line|Line[]|nil
---@return Line|Line[]|nil
return function(lines)
  if type(lines) ~= "table" then return text(lines) end
  local result = {}
  for index, line in ipairs(lines.text and { lines } or lines) do result[index] = spoken(line) end
  return result
end
