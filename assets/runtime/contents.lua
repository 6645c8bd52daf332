-- Copies and compares values by their contents. An agent, and a table with a metatable, is only ever itself.

local agents = require("order").agents

local contents = {}

---@param value any
---@return boolean
local function is_data(value) return type(value) == "table" and getmetatable(value) == nil and not agents[value] end

---A table that is met twice is copied once, so a cycle is no trouble.
---@param value any
---@return any
function contents.copy(value)
  if not is_data(value) then return value end
  local copies, unfilled = { [value] = {} }, { value }
  while unfilled[1] do
    local original = table.remove(unfilled)
    for key, item in next, original do
      if is_data(item) and not copies[item] then copies[item], unfilled[#unfilled + 1] = {}, item end
      copies[original][key] = is_data(item) and copies[item] or item
    end
  end
  return copies[value]
end

---@param a any
---@param b any
---@return boolean # NaN counts as the same as NaN.
local function are_equal(a, b) return rawequal(a, b) or (a ~= a and b ~= b) end

---@param old any
---@param new any
---@return boolean
function contents.are_same(old, new)
  if not (is_data(old) and is_data(new)) then return are_equal(old, new) end
  local compared, waiting = { [old] = { [new] = true } }, { { old, new } }
  while waiting[1] do
    local pair = table.remove(waiting)
    for key in next, pair[2] do
      if pair[1][key] == nil then return false end
    end
    for key, item in next, pair[1] do
      local other = pair[2][key]
      if is_data(item) and is_data(other) then
        compared[item] = compared[item] or {}
        if not compared[item][other] then compared[item][other], waiting[#waiting + 1] = true, { item, other } end
      elseif not are_equal(item, other) then
        return false
      end
    end
  end
  return true
end

return contents
