-- Finds what has changed on a blackboard since the last look.

local encode, plain = require("json").encode, require("trace").plain

local next, rawget, type = next, rawget, type

---@class Board
---@field values table<string, any> Plain copies, as they were at the last look.
---@field texts table<string, string> The JSON of those that were tables.
local Board = {}
Board.__index = Board

---@param bb table
---@return string[]? # The keys that differ, in order.
function Board:changes(bb)
  local values, texts, changed = self.values, self.texts, nil
  local function change(key, value, text)
    changed = changed or {}
    changed[#changed + 1], values[key], texts[key] = key, value, text
  end
  for key in next, values do
    if rawget(bb, key) == nil then change(key) end
  end
  for key, value in next, bb do
    if type(key) == "string" and value ~= values[key] then
      local copy = plain(value)
      local text = type(copy) == "table" and encode(copy) or nil
      if text ~= texts[key] or (not text and copy ~= values[key]) then change(key, copy, text) end
    end
  end
  if changed then table.sort(changed) end
  return changed
end

---@return Board
return function() return setmetatable({ values = {}, texts = {} }, Board) end
