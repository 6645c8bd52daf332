local text = require("std/lib/text")

---@alias Line string|{ id: string?, who: string?, text: string }

---@param line Line
---@param options table For `std/lib/text`.
---@param keeps_id boolean A game picks a line's voice file by its id. An answer is only its words.
---@return Line # As `agent:talk_to` takes it.
local function spoken(line, options, keeps_id)
  if type(line) ~= "table" then return text(line, options) end
  local copy = {}
  for key, value in pairs(line) do copy[key] = value end
  copy.text = text(line.text, options)
  return (keeps_id or line.who or line.choices or not line.id) and copy or copy.text
end

---A dialogue's lines or its answers, in the game's language and with the blackboard's values put in.
---@param lines Line|Line[]|nil
---@param scope string? The node's `self.text_scope`.
---@param name string? The parameter that holds them.
---@param as_written boolean? Gives the words that the tree was written in.
---@return Line|Line[]|nil
return function(lines, scope, name, as_written)
  local function options(index)
    return { scope = scope, slot = name and name .. "." .. index, as_written = as_written }
  end
  if type(lines) ~= "table" then return text(lines, options(1)) end
  local result = {}
  for index, line in ipairs(lines.text and { lines } or lines) do
    result[index] = spoken(line, options(index), name == "lines")
  end
  return result
end
