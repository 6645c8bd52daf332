-- Makes C# objects, as XLua presents them, behave for scripts as the preview's agents do. An object stays itself, so
-- scripts can hand it to C#. Its class is changed only for as long as a brain ticks.

local order, reflection = require("order"), require("reflection")

local unpack = table.unpack or unpack
local libraries = setmetatable({}, { __mode = "k" })
---What each class is: "list", "dictionary" or "object".
local shapes = setmetatable({}, { __mode = "k" })
---For each class that derives from UnityEngine.Object, its `Equals`. A destroyed object equals null.
local unity_equals = setmetatable({}, { __mode = "k" })
---While it is true, objects behave as XLua made them.
local is_reflecting = false

local csharp = {}

local function pack(...) return { n = select("#", ...), ... } end

---@return boolean
local function is_ticking()
  if is_reflecting then return false end
  for library in pairs(libraries) do
    if library.brain then return true end
  end
  return false
end

---What a member that scripts call `max_health` may be called in C#: `MaxHealth` or `maxHealth`.
---@param key string
---@return string pascal_case, string camel_case
local function spellings(key)
  local pascal_case = ("_" .. key):gsub("_(.)", string.upper)
  return pascal_case, key:sub(1, 1) .. pascal_case:sub(2)
end

---@generic T
---@param question fun(object: userdata, name: string): T One of `reflection`'s.
---@param object userdata
---@param name string
---@return T? # Nil in a build that has been stripped of reflection.
local function ask(question, object, name)
  is_reflecting = true
  local ok, answer = pcall(question, object, name)
  is_reflecting = false
  return ok and answer or nil
end

---A method that may take fewer arguments than it is given. It sees the keys of `params`, and its exceptions name
---the script's line.
---@param method function
---@param name string
---@param overloads Overload[]?
---@return function
local function lenient(method, name, overloads)
  return function(...)
    local given, first_fault = pack(...), nil
    for index = 2, given.n do given[index] = order.views[given[index]] or given[index] end
    -- XLua has one message for an argument too many and for one of the wrong type. Only the first kind may be left out.
    if overloads and given.n > 0 then
      local taken, misfit = reflection.fit(overloads, given)
      if misfit then error(("bad argument #%d to '%s' (%s)"):format(taken + 1, name, misfit), 2) end
      given.n = taken + 1
    end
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
      -- With no reflection to go by, the method is taken to need its first argument.
      if given[count] ~= nil and (overloads or count == 2) then break end
    end
    error(first_fault, 2)
  end
end

---@param object userdata
---@param class table Its metatable.
---@return boolean
local function is_destroyed(object, class)
  local equals = unity_equals[class]
  return equals ~= nil and equals(object, nil)
end

---@param class table A metatable.
---@param sample userdata One of its objects.
local function adopt(class, sample)
  local index, new_index, methods = class.__index, class.__newindex, {}
  if type(index) ~= "function" then return end
  for _, mark in ipairs({ "GetInstanceID", "GetEntityId" }) do
    -- A class with an indexer of its own may refuse any name.
    if type(select(2, pcall(index, sample, mark))) == "function" then unity_equals[class] = index(sample, "Equals") end
  end

  function class.__index(object, key)
    if not is_ticking() then return index(object, key) end
    if key == "alive" and is_destroyed(object, class) then return false end
    local name, found = key, index(object, key)
    if found == nil and type(key) == "string" then
      local pascal_case, camel_case = spellings(key)
      name, found = pascal_case, index(object, pascal_case)
      if found == nil and camel_case ~= key then name, found = camel_case, index(object, camel_case) end
    end
    if type(found) ~= "function" then return csharp.for_lua(found) end
    methods[found] = methods[found] or lenient(found, name, ask(reflection.overloads, object, name))
    return methods[found]
  end

  if type(new_index) ~= "function" then return end
  local wanted = {}
  function class.__newindex(object, key, value)
    if not is_ticking() or type(key) ~= "string" then return new_index(object, key, value) end
    for _, name in ipairs({ key, spellings(key) }) do
      if wanted[name] == nil then wanted[name] = ask(reflection.field, object, name) or false end
      local misfit = reflection.misfit(value, wanted[name])
      if misfit then error(("cannot set %s (%s)"):format(key, misfit), 2) end
      local ok, fault = pcall(new_index, object, name, order.views[value] or value)
      if ok then return end
      if not tostring(fault):find("cannot set " .. name .. ", no such field", 1, true) then error(fault, 2) end
    end
    error("cannot set " .. key .. ", no such field", 2)
  end
end

---@param object userdata
---@return string
local function shape_of(object)
  local typeof, collections = rawget(_G, "typeof"), rawget(_G, "CS").System.Collections
  if typeof(collections.IList):IsInstanceOfType(object) then return "list" end
  return typeof(collections.IDictionary):IsInstanceOfType(object) and "dictionary" or "object"
end

---Lists, arrays and dictionaries become tables, and destroyed objects nil. Without XLua, every value stays as it is.
---@param value any
---@return any
function csharp.for_lua(value)
  local class = type(value) == "userdata" and rawget(_G, "xlua") and getmetatable(value)
  if type(class) ~= "table" then return value end
  if not shapes[class] then
    shapes[class] = shape_of(value)
    if shapes[class] == "object" then adopt(class, value) end
  end
  if shapes[class] == "object" then return not is_destroyed(value, class) and value or nil end
  local copy = {}
  if shapes[class] == "list" then
    for index = 1, value.Count or value.Length do copy[#copy + 1] = csharp.for_lua(value[index - 1]) end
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
