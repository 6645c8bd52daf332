-- Makes C# objects, as XLua presents them, behave for scripts as the preview's agents do. An object stays itself, so
-- scripts can hand it to C#. Its class is changed only for as long as a brain ticks.

local order = require("order")

local unpack = table.unpack or unpack
local libraries = setmetatable({}, { __mode = "k" })
---What each class is: "list", "dictionary" or "object".
local shapes = setmetatable({}, { __mode = "k" })

local csharp = {}

local function pack(...) return { n = select("#", ...), ... } end

---@return boolean
local function is_ticking()
  for library in pairs(libraries) do
    if library.brain then return true end
  end
  return false
end

---A method that may take fewer arguments than it is given. It sees the keys of `params`, and its exceptions name
---the script's line.
---@param method function
---@return function
local function lenient(method)
  return function(...)
    local given, first_fault = pack(...), nil
    for index = 2, given.n do given[index] = order.views[given[index]] or given[index] end
    for count = given.n, 1, -1 do
      local results = pack(pcall(method, unpack(given, 1, count)))
      if results[1] then
        for index = 2, results.n do results[index] = csharp.for_lua(results[index]) end
        return unpack(results, 2, results.n)
      end
      local fault = tostring(results[2])
      if fault:find("c# exception", 1, true) or not fault:find("invalid arguments to", 1, true) then
        error((fault:match("[^\n]*\n?[^\n]*"):gsub("%s+", " ")), 2)
      end
      first_fault = first_fault or fault
    end
    error(first_fault, 2)
  end
end

---@param class table A metatable.
local function adopt(class)
  local index, methods = class.__index, {}
  if type(index) ~= "function" then return end
  function class.__index(object, key)
    local found = index(object, key)
    if not is_ticking() then return found end
    -- `move_to` may be written `MoveTo`.
    if found == nil and type(key) == "string" then found = index(object, (("_" .. key):gsub("_(.)", string.upper))) end
    if type(found) ~= "function" then return csharp.for_lua(found) end
    methods[found] = methods[found] or lenient(found)
    return methods[found]
  end
end

---@param object userdata
---@return string
local function shape_of(object)
  local typeof, collections = rawget(_G, "typeof"), rawget(_G, "CS").System.Collections
  if typeof(collections.IList):IsInstanceOfType(object) then return "list" end
  return typeof(collections.IDictionary):IsInstanceOfType(object) and "dictionary" or "object"
end

---Lists, arrays and dictionaries become tables. Without XLua, every value stays as it is.
---@param value any
---@return any
function csharp.for_lua(value)
  local class = type(value) == "userdata" and rawget(_G, "xlua") and getmetatable(value)
  if type(class) ~= "table" then return value end
  if not shapes[class] then
    shapes[class] = shape_of(value)
    if shapes[class] == "object" then adopt(class) end
  end
  if shapes[class] == "object" then return value end
  local copy = {}
  if shapes[class] == "list" then
    for index = 1, value.Count or value.Length do copy[index] = csharp.for_lua(value[index - 1]) end
    return copy
  end
  local entries = value:GetEnumerator()
  while entries:MoveNext() do copy[entries.Current.Key] = csharp.for_lua(entries.Current.Value) end
  return copy
end

---@param library Library
---@param options SpawnOptions
function csharp.welcome(library, options)
  libraries[library] = true
  csharp.for_lua(options.agent)
  csharp.for_lua(options.world)
end

return csharp
