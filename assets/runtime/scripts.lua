-- What scripts see, and how they are compiled, copied and required.

local data, order, random, trace = require("data"), require("order"), require("random"), require("trace")

local error, floor, setmetatable, type = error, math.floor, setmetatable, type
local unpack = table.unpack or unpack

-- XLua has a `setfenv` of its own on Lua 5.3, so only the version can tell.
local IS_OLD = _VERSION == "Lua 5.1"
local WORDS = "local SUCCESS, FAILURE, RUNNING = 'success', 'failure', 'running'; "
-- With these, a hook that names no other global keeps no table of globals alive, and looks nothing up.
-- A script that assigns to one of them does not compile so, and does without.
local CONSTANTS = _VERSION == "Lua 5.4" and debug and debug.upvaluejoin and debug.getupvalue
  and "local SUCCESS <const> = 'success'; local FAILURE <const> = 'failure'; local RUNNING <const> = 'running'; "
    .. "local agent <const>, world <const>, bb <const>; "
local LONGEST_PRINT = 10000
local STAGED = { agent = 1, world = 2, bb = 3 }

local scripts = { HOOKS = { "detect", "enter", "update", "trigger", "exit" } }

---@param text string
---@param name string
---@param globals table
---@return function?, string?
local function compile(text, name, globals)
  if not IS_OLD then return load(text, name, "t", globals) end
  if text:byte(1) == 27 then return nil, "attempt to load a binary chunk" end
  local chunk, fault = loadstring(text, name)
  return chunk and setfenv(chunk, globals), fault
end

---@param source string
---@param at integer Where a quote, a bracket or a dash stands.
---@return integer? # The end of the string or the comment that begins there, if one does.
local function prose_end(source, at)
  local is_comment, quote = source:find("^%-%-", at), source:match("^[\"']", at)
  local level = source:match("^%[(=*)%[", is_comment and at + 2 or at)
  if level then return select(2, source:find("]" .. level .. "]", at, true)) or #source end
  if is_comment then return source:find("[\r\n]", at) or #source end
  while quote do
    at = source:find("[\\" .. quote .. "]", at + 1)
    if not at or source:sub(at, at) == quote then return at or #source end
    at = at + 1
  end
end

---@param source string
---@return table<string, true> # Its names, apart from those in comments and strings.
local function names_in_code(source)
  local names, at = {}, 1
  while true do
    local start = source:find("[%a_\"'%[%-]", at)
    if not start then return names end
    local name = source:match("^[%w_]+", start)
    if name then names[name] = true end
    at = name and start + #name or (prose_end(source, start) or start) + 1
  end
end

local AS_UPVALUES = "local _G, load, require, self, params, args, " .. table.concat(scripts.HOOKS, ", ") .. "; "

---Which of the names in AS_UPVALUES a function with this body may take from outside. The compiled
---function's upvalues tell that exactly. Without the debug library, a field or a local counts too.
---@param body string
---@return table<string, true>
local function free_names(body)
  local names = names_in_code(body)
  local chunk = debug and debug.getupvalue and not names._ENV
    and compile(AS_UPVALUES .. "return function(...) " .. body .. "\nend", "=names", {})
  if not chunk then return names end
  local made, free = chunk(), {}
  for index = 1, 255 do
    local name = debug.getupvalue(made, index)
    if not name then break end
    free[name] = name ~= "_ENV" or nil
  end
  return free
end

---@alias Needs { open: boolean, me: boolean, params: boolean, args: boolean, require: boolean }

---What a piece of Lua may refer to. What it cannot is never made for it.
---@param names table<string, true>? Nil for bytecode.
---@return Needs
local function needs_of(names)
  local function has(word) return not names or names[word] == true end
  local open = has("_G") or has("_ENV") or has("load")
  local requires = open or has("require")
  local args = requires or has("args")
  return { open = open, me = open or has("self"), params = open or has("params"), args = args, require = requires }
end

---@param fields table
---@return table
local function shallow(fields)
  local result = {}
  for key, value in pairs(fields) do result[key] = value end
  return result
end

local function refuse_write() error("params is for reading only; keep a value in a local or in self.memory", 2) end

---@param fields table
---@return table # A read-only view.
function scripts.view(fields)
  local front = setmetatable({}, { __index = fields, __newindex = refuse_write, __metatable = false })
  order.views[front] = fields
  return front
end

---The names that all of a library's scripts share. A tick sets `agent`, `world`, `bb` and `args` in it.
---@param library Library
---@return table
function scripts.context(library)
  local context = {
    _VERSION = _VERSION, assert = assert, error = error, getmetatable = getmetatable, ipairs = ipairs, pcall = pcall,
    rawequal = rawequal, rawget = rawget, rawlen = rawlen, select = select, setmetatable = setmetatable,
    tonumber = tonumber, tostring = tostring, type = type, xpcall = xpcall, pairs = order.pairs, next = order.next,
    coroutine = shallow(coroutine), math = shallow(math), string = shallow(string), table = shallow(table),
    utf8 = utf8 and shallow(utf8), SUCCESS = "success", FAILURE = "failure", RUNNING = "running",
    shared = library.shared,
  }
  context.table.sort, context.table.unpack, context.string.dump = order.sort, unpack, nil
  context.table.pack = table.pack or function(...) return { n = select("#", ...), ... } end
  context.math.randomseed = function() end
  if IS_OLD then
    function context.xpcall(body, handler, ...)
      local given = context.table.pack(...)
      return xpcall(function() return body(unpack(given, 1, given.n)) end, handler)
    end
    -- The preview's give integers, of which none is -0. Adding 0 turns -0 into 0.
    local ceil, modf = math.ceil, math.modf
    function context.math.ceil(number) return ceil(number) + 0 end
    function context.math.floor(number) return floor(number) + 0 end
    function context.math.modf(number)
      local whole, part = modf(number)
      return whole + 0, part
    end
  end

  function context.rawset(t, key, value)
    -- A view is `params`, whose metatable is locked, or else a traced blackboard.
    if order.views[t] and not getmetatable(t) then refuse_write() end
    rawset(order.views[t] or t, key, value)
    return t
  end

  function context.math.random(low, high)
    if low == nil then return random.choose(library.brain or library) end
    if high == nil then low, high = 1, low end
    if low % 1 ~= 0 or high % 1 ~= 0 then error("math.random takes whole numbers", 2) end
    if low > high then error("bad argument to 'random' (interval is empty)", 2) end
    return floor(low) + floor(random.choose(library.brain or library) * (high + 1.0 - low))
  end

  function context.print(...)
    local words = context.table.pack(...)
    for index = 1, words.n do words[index] = tostring(words[index]) end
    local text = table.concat(words, "\t", 1, words.n)
    if library.steps then trace.record(library, nil, { what = "print", text = text:sub(1, LONGEST_PRINT) }) end
    library.on_print(text)
  end

  function context.heard(name)
    local events, only = library.events, library.audible
    local count, latest = 0, nil
    for at = only or events.count - 2, only and math.max(only, 1) or 1, -3 do
      if events[at] == name and (not events[at + 2] or events[at + 2] == library.run) then
        count, latest = count + 1, latest or at
        if count > library.used_up then
          if name == "Died" then library.has_heard_death = true end
          return events[latest + 1] or true
        end
      end
    end
    return nil
  end

  function context.look_up_text(words, value_of, options)
    return library:kit():look_up_text(words, value_of, options)
  end

  for name, value in pairs(library.options.globals or {}) do context[name] = value end
  return context
end

---Makes the function's `agent`, `world` and `bb` the stage's own, if it was compiled with CONSTANTS.
---@param library Library
---@param made function
---@param has_constants any
---@return function
local function joined(library, made, has_constants)
  if not has_constants then library.is_joined = false end
  -- Its globals may be a fourth.
  for index = 1, has_constants and 4 or 0 do
    local upvalue = debug.getupvalue(made, index)
    if STAGED[upvalue] then debug.upvaluejoin(made, index, library.stage.names, STAGED[upvalue]) end
  end
  return made
end

---@class Script
---@field name string
---@field needs Needs
---@field hooks string[] Those that it may have.
---@field factory fun(globals: table, self: any, params: table?): any
---@field require fun(name: string): any

---Runs a script's top level with globals of its own.
---@param library Library
---@param script Script
---@param me SelfObject?
---@param params table?
---@return table globals, any result
function scripts.run(library, script, me, params)
  local globals, factory = setmetatable({ enter = nil, update = nil }, library.inherits), script.factory
  if script.needs.require then globals.require = script.require end
  if script.needs.open then
    globals._G, globals.self, globals.params = globals, me, params
    function globals.load(text, _, _, env) return compile(text, "=expression", env or globals) end
  end
  -- The functions that it makes take on these globals, and keep them.
  if IS_OLD then setfenv(factory, globals) end
  return globals, factory(globals, me, params)
end

---@param library Library
---@param user string Whom a reload of the module concerns.
---@return fun(name: string): any
local function require_for(library, user)
  return function(name)
    if type(name) ~= "string" then error("require takes a module's name", 2) end
    local key = library.scripts[name] and name or name:gsub("%.", "/")
    local script, loaded, loading = library.scripts[key], library.loaded, library.loading
    if not script then error('there is no module "' .. name .. '" under lua/', 2) end
    library.users[key] = library.users[key] or {}
    library.users[key][user] = true
    if loaded[key] == nil then
      if loading[key] then error('module "' .. key .. '" requires itself, directly or through another', 2) end
      loading[key] = true
      local ok, fault, result = pcall(scripts.run, library, script)
      loading[key] = nil
      if not ok then error(fault, 0) end
      loaded[key] = result == nil or result
    end
    return loaded[key]
  end
end

---Raises an error if it does not compile. The wrapper stands on the first line, so lines stay true.
---@param library Library
---@param name string
---@param source string?
---@param hex string? Its bytecode, if it has no source.
---@return Script
function scripts.define(library, name, source, hex)
  local names = source and free_names(source)
  local needs, chunk, fault = needs_of(names), nil, "bytecode needs Lua 5.4, and the option bytecode = true"
  local has_constants = false
  if source then
    local own = needs.open and "" or "local self, params = __self, __params; "
    local text = "return function(_ENV, __self, __params, ...) " .. own .. "do " .. source .. "\nend end"
    chunk = CONSTANTS and not needs.open and compile(CONSTANTS .. text, "@" .. name, {})
    has_constants = chunk
    if not chunk then chunk, fault = compile(WORDS .. text, "@" .. name, {}) end
  elseif library.options.bytecode and _VERSION == "Lua 5.4" then
    chunk, fault = load(data.from_hex(hex), "@" .. name, "b", {})
  end
  if not chunk then error('pleach: script "' .. name .. '" cannot be loaded: ' .. fault, 0) end
  local factory = joined(library, chunk(), has_constants)
  local script = { name = name, needs = needs, hooks = {}, factory = factory, require = require_for(library, name) }
  for _, hook in ipairs(scripts.HOOKS) do
    if needs.open or names[hook] then script.hooks[#script.hooks + 1] = hook end
  end
  return script
end

---@class Expression
---@field call fun(self: any, params: table?): any
---@field field string As messages name it.
---@field needs Needs

---@param library Library
---@param tree string
---@param field string
---@param text string
---@return Expression
function scripts.expression(library, tree, field, text)
  local needs, globals = needs_of(free_names("return " .. text)), library.context
  if needs.require then globals = setmetatable({ require = require_for(library, "/" .. tree) }, library.inherits) end
  text = "return function(self, params) return (" .. text .. "\n) end"
  local with_constants = CONSTANTS and not needs.open and compile(CONSTANTS .. text, "=expression", globals)
  local chunk, fault = with_constants, nil
  if not chunk then chunk, fault = compile(text, "=expression", globals) end
  if not chunk then error('pleach: a ' .. field .. ' in tree "' .. tree .. '" cannot be loaded: ' .. fault, 0) end
  return { call = joined(library, chunk(), with_constants), field = field, needs = needs }
end

return scripts
