-- Gives each script its own globals, makes copies of scripts, and loads modules.

---@type Native, table<string, any>, fun(t: table): table
local native, lib, copy = ...

local error, load, next, pcall, rawset, setmetatable, type = error, load, next, pcall, rawset, setmetatable, type
local format, gsub, select = string.format, string.gsub, select

-- The runtime sets these five directly, and every script's own upvalues are joined to them.
local agent, world, bb, shared, args

local loader = {}

function loader.context() return agent, world, bb, shared, args end

loader.no_args = setmetatable({}, {
  __newindex = function() error("this tree has no arguments to write to", 2) end,
  __metatable = false,
})

local CONTEXT = { agent = 1, world = 2, bb = 3, shared = 4, args = 5 }

---@alias Factory fun(globals: table, self: any, params: table?)

---@type table<string, fun(globals: table?): any> Runs each script as a module.
local modules = {}
---@type table<string, any>
local loaded = {}
loader.loaded = loaded
---@type table<string, integer> The call in which a module began to load.
local loading = {}
---@type table<string, table<string, true>> For each module, who has required it.
loader.users = {}

---@param user string
---@param name string
---@return any
local function require_for(user, name)
  if type(name) ~= "string" then error("require takes a module's name", 0) end
  local key = modules[name] and name or gsub(name, "%.", "/")
  if not modules[key] then error(format("there is no module \"%s\" under lua/", name), 0) end
  local users = loader.users[key] or {}
  loader.users[key], users[user] = users, true
  if loaded[key] == nil then
    if loading[key] == native.call_number() then
      error(format("module \"%s\" requires itself, directly or through another", key), 0)
    end
    loading[key] = native.call_number()
    local ok, result = pcall(modules[key])
    loading[key] = nil
    if not ok then error(result, 0) end
    loaded[key] = result == nil or result
  end
  return loaded[key]
end

---The metatable for one script's globals. Library tables are copied at first use, so what a
---script does to `string` or `math` stays with that script.
---@param user string
---@return table
local function library_for(user)
  local base = setmetatable({}, {
    __index = function(base, key)
      if CONTEXT[key] then return (select(CONTEXT[key], loader.context())) end
      local value = lib[key]
      if key == "require" then
        value = function(name) return require_for(user, name) end
      elseif type(value) == "table" then
        value = copy(value)
      end
      if value ~= nil then rawset(base, key, value) end
      return value
    end,
  })
  return { __index = base, __metatable = false }
end

---Fills in the names that a script which handles its own globals looks for among them.
---@param globals table
local function furnish(globals, self, params)
  globals._G, globals.self, globals.params = globals, self, params
  globals.load = function(chunk, _, _, env)
    local compiled, fault = load(chunk, "=expression", "t")
    if not compiled then return nil, fault end
    return native.metered(compiled, env or globals)
  end
end

---@param user string
---@return table
function loader.globals(user) return setmetatable({}, library_for(user)) end

---Registers a script. Returns the function that makes a copy of it, and returns the copy's globals.
---@param name string
---@param factory Factory
---@param open boolean Whether the script handles its own globals.
---@param reads_meta boolean
---@return fun(self: any, params: table?): table
function loader.define(name, factory, open, reads_meta)
  local library = library_for(name)
  local function run(globals, self, params)
    if open then furnish(globals, self, params) end
    return factory(setmetatable(globals, library), self, params)
  end
  modules[name] = function(globals) return run(globals or {}) end
  return function(self, params)
    -- Room for two hooks from the start: growing a table costs more than all the rest.
    local globals = { enter = nil, update = nil }
    run(globals, self, params)
    if not reads_meta then globals.meta = nil end
    return globals
  end
end

---@param name string
function loader.forget(name) modules[name], loaded[name] = nil, nil end

function loader.unload()
  for name in next, loaded do loaded[name] = nil end
end

---Runs a script once with these globals, as a scene's host script is run.
---@param name string
---@param globals table
function loader.run(name, globals) modules[name](globals) end

---A stand-in for a blackboard, which notes what is read from it.
---@param name string
---@param real table
---@param reads table[] Receives a field's name and its value, once for each field.
---@return table
function loader.tap(name, real, reads)
  local noted = {}
  return setmetatable({}, {
    __index = function(_, key)
      local value = real[key]
      if key ~= nil and key == key and not noted[key] and #reads < 20 then
        noted[key] = true
        reads[#reads + 1] = { type(key) == "string" and name .. "." .. key or name .. "[…]", value }
      end
      return value
    end,
    __newindex = real,
    __view = real,
    __len = function() return #real end,
    __pairs = function() return lib.pairs(real) end,
  })
end

---An `__index` for agents or for the world, which notes the fields that are read and what the methods give.
---@param index fun(object: userdata, key: any): any The usual one.
---@param reads table[] As for `tap`.
---@return fun(object: userdata, key: any): any
function loader.tap_index(index, reads)
  local is_in_method = false
  local function spelt(value)
    if value == agent then return "agent" end
    if value == world then return "world" end
    if type(value) == "table" then return "…" end
    local is_named = type(value) == "string" or type(value) == "userdata"
    return format(is_named and "%q" or "%s", lib.tostring(value))
  end
  local function note(name, value)
    for _, read in next, reads do
      if read[1] == name then return end
    end
    if #reads < 20 then reads[#reads + 1] = { name, value } end
  end
  local function leave(name, ...)
    is_in_method = false
    note(name, (...))
    return ...
  end
  return function(object, key)
    local value = index(object, key)
    if is_in_method or type(key) ~= "string" then return value end
    local owner = gsub(spelt(object), '"', "")
    if type(value) ~= "function" then
      note(owner .. "." .. key, value)
      return value
    end
    return function(...)
      local inputs = ""
      for place = 2, select("#", ...) do
        inputs = inputs .. (place > 2 and ", " or "") .. spelt((select(place, ...)))
      end
      is_in_method = true
      return leave(format("%s:%s(%s)", owner, key, inputs), value(...))
    end
  end
end

-- Reading a script's `meta` without a brain --------------------------------------------------------

local anything = {}
do
  local meta = { __metatable = false, __newindex = function() end, __len = function() return 0 end }
  -- Numbered fields are empty, so that a loop over a stand-in ends.
  function meta.__index(_, key) return type(key) ~= "number" and anything or nil end
  for event in string.gmatch("call add sub mul div mod pow unm idiv concat band bor bxor shl shr bnot", "%a+") do
    meta["__" .. event] = function() return anything end
  end
  meta.__lt, meta.__le = function() return false end, function() return false end
  setmetatable(anything, meta)
end

local NEEDS_BRAIN = { agent = true, world = true, bb = true, shared = true, args = true, self = true, params = true }

---Runs a top level with a stand-in for everything that a brain would supply.
---@param name string
---@param factory Factory
---@param globals table Receives what the script defines.
---@param seen table Receives `reads` if the top level reads any name, and `brain` if that is a brain's.
function loader.probe(name, factory, globals, seen)
  agent, world, bb, shared, args = anything, anything, anything, anything, anything
  local own = loader.globals(name)
  furnish(own)
  own._G = globals
  return factory(setmetatable(globals, {
    __index = function(_, key)
      seen.reads = true
      if NEEDS_BRAIN[key] then seen.brain = true end
      return NEEDS_BRAIN[key] and anything or own[key]
    end,
  }))
end

return loader
