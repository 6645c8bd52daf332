-- Plain data: copies of what a bundle holds, and the form in which a save holds a script's values.
-- There, what JSON lacks is a table with one field: `$pairs` for a table with other keys than names
-- or 1 to n, `$number` for infinities and NaN, `$bytes` for a string that is not UTF-8, and `$object` for
-- the id of one of the game's objects.

local order = require("order")

local huge, next, type = math.huge, next, type
local tointeger = math.tointeger

local DEEPEST, MOST_VALUES = 32, 1000000
local NUMBERS = { inf = huge, ["-inf"] = -huge, nan = 0 / 0 }

local data = {}

---A deep copy of a bundle's value, as the preview has it: 3.0 is 3, and JSON's null is nil.
---@param value any
---@param null any What the game's JSON reader gives for null, if that is a table.
---@return any
function data.copy(value, null)
  local kind = type(value)
  if kind == "number" then return tointeger and tointeger(value) or value end
  if kind == "string" or kind == "boolean" then return value end
  if kind ~= "table" or value == null then return nil end
  local result = {}
  for key, item in next, value do result[key] = data.copy(item, null) end
  return result
end

---@generic T
---@param value T Plain data.
---@return T
function data.clone(value)
  if type(value) ~= "table" then return value end
  local result = {}
  for key, item in next, value do result[key] = data.clone(item) end
  return result
end

---A save leaves empty lists out, so a list is made for its first item.
---@param list any[]?
---@param item any
---@return any[]
function data.append(list, item)
  list = list or {}
  list[#list + 1] = item
  return list
end

---@param a any
---@param b any
---@return boolean
function data.same(a, b)
  if type(a) ~= "table" or type(b) ~= "table" then return a == b end
  for key, item in next, a do
    if not data.same(item, b[key]) then return false end
  end
  for key in next, b do
    if a[key] == nil then return false end
  end
  return true
end

---@param hex string
---@return string
function data.from_hex(hex)
  return (hex:gsub("..", function(pair) return string.char(tonumber(pair, 16)) end))
end

---@class Ids How a save names the game's objects.
---@field id_of (fun(object: any): string|number|nil)?
---@field object_of (fun(id: string|number): any)?

---@class Packer
---@field world any Never plain data.
---@field options Ids
---@field left_out table<string, true>
---@field losses integer
---@field open table<table, true>
---@field depth integer
---@field used integer
local Packer = {}
Packer.__index = Packer

---@param world any
---@param options Ids
---@return Packer
function data.packer(world, options)
  local packer = { world = world, options = options, left_out = {}, losses = 0, open = {}, depth = 0, used = 0 }
  return setmetatable(packer, Packer)
end

---@param value any
---@return boolean
function Packer:is_object(value)
  if type(value) ~= "table" then return true end
  return getmetatable(order.views[value] or value) ~= nil or order.agents[value] ~= nil or rawequal(value, self.world)
end

---A plain table may be data that happens to have a name, so its id must lead back to it.
---@param value any
---@return table?
function Packer:reference(value)
  local kind, id_of, object_of = type(value), self.options.id_of, self.options.object_of
  local id = id_of and (kind == "table" or kind == "userdata") and not order.views[value] and id_of(value)
  if not id then return nil end
  if type(id) ~= "string" and type(id) ~= "number" then error("pleach: id_of must give a string or a number", 0) end
  return (self:is_object(value) or object_of and rawequal(object_of(id), value)) and { ["$object"] = id } or nil
end

---@param path string
---@param key any
---@return string
local function path_to(path, key)
  local kind = type(key)
  if kind == "string" then return path .. "." .. key end
  return path .. "[" .. ((kind == "number" or kind == "boolean") and tostring(key) or kind) .. "]"
end

---@param path string
function Packer:lose(path) self.left_out[path], self.losses = true, self.losses + 1 end

---@param value any
---@param path string
---@return any # Nil for what is left out.
function Packer:pack(value, path)
  self.used = self.used + 1
  local kind, reference = type(value), self:reference(value)
  if reference then
    return reference
  elseif kind == "number" and not (value > -huge and value < huge) then
    return { ["$number"] = value ~= value and "nan" or value > 0 and "inf" or "-inf" }
  elseif kind == "nil" or kind == "boolean" or kind == "number" or kind == "string" then
    return value
  elseif kind == "table" then
    local fields = order.views[value] or value
    if not self:is_object(value) and not self.open[fields] and self.depth < DEEPEST and self.used < MOST_VALUES then
      return self:pack_table(fields, path)
    end
  end
  self:lose(path)
  return nil
end

---Its own fields, whatever its metatable.
---@param fields table
---@param path string
---@return table
function Packer:pack_table(fields, path)
  self.open[fields], self.depth = true, self.depth + 1
  local found, is_named, is_list = {}, true, true
  for _, key in ipairs(order.keys(fields)) do
    local here, packed, value = path_to(path, key), nil, nil
    if type(key) == "table" and not self:reference(key) then self:lose(here) else packed = self:pack(key, here) end
    if packed ~= nil then value = self:pack(rawget(fields, key), here) end
    if value ~= nil then
      found[#found + 1] = { packed, value }
      is_named, is_list = is_named and type(key) == "string" and key:sub(1, 1) ~= "$", is_list and key == #found
    end
  end
  self.open[fields], self.depth = nil, self.depth - 1
  if not (is_named or is_list) then return { ["$pairs"] = found } end
  local result = {}
  for _, pair in ipairs(found) do result[pair[1]] = pair[2] end
  return result
end

---@alias Entry { name: string, value: any }

---An entry for each of `inputs` and each other field, unless a part of its value is left out.
---@param fields table
---@param inputs Input[]
---@param path string
---@return Entry[]?
function Packer:pack_entries(fields, inputs, path)
  local names, entries = {}, {}
  for _, input in ipairs(inputs) do names[input.name] = true end
  for key in next, fields do
    if type(key) == "string" then names[key] = true else self:lose(path_to(path, key)) end
  end
  for _, name in ipairs(order.keys(names)) do
    local before = self.losses
    local value = self:pack(rawget(fields, name), path .. "." .. name)
    if self.losses == before then entries[#entries + 1] = { name = name, value = value } end
  end
  return entries[1] and entries
end

---@param packed any
---@param find fun(id: string|number): any Gives nil for an object that is gone.
---@return any value, boolean? is_incomplete
function data.unpack(packed, find)
  if type(packed) ~= "table" then return packed end
  if packed["$number"] then return NUMBERS[packed["$number"]] end
  if packed["$bytes"] then return data.from_hex(packed["$bytes"]) end
  if packed["$object"] then
    local object = find(packed["$object"])
    return object, object == nil
  end
  local result, is_incomplete = {}, false
  for _, field in ipairs(data.fields_of(packed)) do
    is_incomplete = data.unpack_field(result, field[1], field[2], find) or is_incomplete
  end
  return result, is_incomplete
end

---@param packed table
---@return { [1]: any, [2]: any }[] # Each packed key with its packed value.
function data.fields_of(packed)
  if packed["$pairs"] then return packed["$pairs"] end
  local fields = {}
  for key, item in order.pairs(packed) do fields[#fields + 1] = { key, item } end
  return fields
end

---A field whose key is an object that is gone is left out.
---@param fields table
---@param packed_key any
---@param item any
---@param find fun(id: string|number): any
---@return boolean? is_incomplete
function data.unpack_field(fields, packed_key, item, find)
  local key, lacks = data.unpack(packed_key, find)
  if key == nil then return lacks end
  local value, is_incomplete = data.unpack(item, find)
  rawset(fields, key, value)
  return is_incomplete
end

---Raises an error for packed data that `unpack` could not read.
---@param packed any
function data.verify(packed)
  if type(packed) ~= "table" then return end
  local function expect(holds, field)
    if not holds then error('pleach: the save is damaged at "' .. field .. '"', 0) end
  end
  local bytes, fields = packed["$bytes"], packed["$pairs"]
  expect(packed["$number"] == nil or NUMBERS[packed["$number"]], "$number")
  expect(bytes == nil or type(bytes) == "string" and #bytes % 2 == 0 and not bytes:find("%X"), "$bytes")
  expect(fields == nil or type(fields) == "table", "$pairs")
  for _, pair in ipairs(fields or {}) do
    local key = type(pair) == "table" and pair[1]
    expect(type(pair) == "table" and key ~= nil and not (type(key) == "table" and key["$number"] == "nan"), "$pairs")
  end
  for _, item in next, packed do data.verify(item) end
end

return data
