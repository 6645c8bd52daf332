-- The standard library as scripts see it: the safe parts, made repeatable and put under the budget.

---@class Native
---@field charge fun(steps: number) Counts work done in C; raises an error once the budget is spent.
---@field charge_search fun(how: string, text: string, pattern: string, number: integer?) As `charge`, for matching.
---@field allocate fun(bytes: number) Raises an error if the call's budget has no room for so much.
---@field sorted_keys fun(t: table): any[]
---@field first_key fun(t: table): any
---@field arm_coroutine fun()
---@field metered fun(compiled: function, globals: table): function The same chunk, made to count its work.
---@field choose fun(count: number?): number A fraction, which is to pick one of `count` things.
---@field print fun(text: string)
---@field heard fun(name: string): any
---@field call_number fun(): integer
---@field kit (fun(): Kit)? A sandbox that only probes scripts has none.
local native = ...

local charge = native.charge
local error, pcall, rawget, rawset, select, type = error, pcall, rawget, rawset, select, type
local getmetatable, setmetatable, raw_pairs, raw_tostring = getmetatable, setmetatable, pairs, tostring
local concat, insert, move, pack, remove, unpack =
  table.concat, table.insert, table.move, table.pack, table.remove, table.unpack
local find, format, gsub, rep, sub = string.find, string.format, string.gsub, string.rep, string.sub
local floor, tointeger = math.floor, math.tointeger
local raw_next = next

---@type table<table, table> The table behind each read-only view.
local views = setmetatable({}, { __mode = "k" })

---@param t table
---@return table
local function copy(t)
  local result = {}
  for key, value in raw_pairs(t) do result[key] = value end
  return result
end

---@param value any
---@param name string The function that wants a table as its first argument.
local function expect_table(value, name)
  if type(value) ~= "table" then
    error(format("bad argument #1 to '%s' (table expected, got %s)", name, type(value)), 0)
  end
end

local lib = {
  _VERSION = _VERSION, assert = assert, error = error, getmetatable = getmetatable, ipairs = ipairs,
  pcall = pcall, rawequal = rawequal, rawget = rawget, rawlen = rawlen, select = select,
  tonumber = tonumber, type = type, heard = native.heard,
  coroutine = copy(coroutine), math = copy(math), string = copy(string), table = copy(table), utf8 = copy(utf8),
  SUCCESS = "success", FAILURE = "failure", RUNNING = "running",
}

function lib.look_up_text(words, value_of, options)
  if not native.kit then return words end
  return native.kit():look_up_text(words, value_of, options)
end

-- Order ------------------------------------------------------------------------------------------

function lib.pairs(t)
  if type(t) ~= "userdata" then expect_table(t, "pairs") end
  local own, state, first = raw_pairs(t)
  if own ~= raw_next then return own, state, first end
  local given = t
  t = views[t] or t
  local keys, index = native.sorted_keys(t), 0
  return function()
    while true do
      index = index + 1
      local key = keys[index]
      if key == nil then return nil end
      local value = rawget(t, key)
      if value ~= nil then return key, value end
    end
  end, given, nil
end

---@type table<table, table> For a table being walked with `next`: the key after each key.
local successors = setmetatable({}, { __mode = "k" })
local LAST = {}

function lib.next(t, key)
  expect_table(t, "next")
  t = views[t] or t
  if key == nil then
    if raw_next(t) == nil then return nil end
    key = native.first_key(t)
    local after = successors[t]
    -- A walk that is still under way may have cleared keys that it needs to go on from.
    if after then after[LAST] = nil end
    return key, rawget(t, key)
  end
  local after = successors[t]
  -- Keys may have been added since an earlier call.
  if not after or after[key] == nil or after[LAST] ~= native.call_number() then
    local held = rawget(t, key)
    if held == nil then rawset(t, key, true) end
    local keys = native.sorted_keys(t)
    rawset(t, key, held)
    after = { [LAST] = native.call_number() }
    for index = 1, #keys do after[keys[index]] = index == #keys and LAST or { keys[index + 1] } end
    successors[t] = after
  end
  while after[key] ~= LAST do
    key = after[key][1]
    local value = rawget(t, key)
    if value ~= nil then return key, value end
  end
  successors[t] = nil
  return nil
end

local function ascending(a, b) return a < b end

-- A merge sort, since Lua's own gives ties a different order in each process.
function lib.table.sort(list, before)
  expect_table(list, "sort")
  before = before or ascending
  local count = #list
  charge(count)
  local from, to, width = move(list, 1, count, 1, {}), {}, 1
  while width < count do
    for start = 1, count, 2 * width do
      local left, right, stop = start, start + width, start + 2 * width - 1
      if stop > count then stop = count end
      local middle = right
      for index = start, stop do
        if left < middle and (right > stop or not before(from[right], from[left])) then
          to[index], left = from[left], left + 1
        else
          to[index], right = from[right], right + 1
        end
      end
    end
    from, to, width = to, from, 2 * width
  end
  move(from, 1, count, 1, list)
end

-- Text without addresses -------------------------------------------------------------------------

local HAS_ADDRESS = { table = true, ["function"] = true, thread = true, userdata = true }
local serials, last_serial = setmetatable({}, { __mode = "k" }), 0

---@param value any
---@return string
local function text_of(value)
  local text = raw_tostring(value)
  if not HAS_ADDRESS[type(value)] then return text end
  local address = format("%p", value)
  if sub(text, -#address) ~= address then return text end
  if not serials[value] then
    last_serial = last_serial + 1
    serials[value] = last_serial
  end
  return sub(text, 1, -#address - 1) .. serials[value]
end
lib.tostring = text_of

function lib.string.format(pattern, ...)
  if type(pattern) == "string" and find(pattern, "p", 1, true) and find(gsub(pattern, "%%%%", ""), "%%[-%d]*p") then
    error("'%p' is not available: an address differs in every run", 0)
  end
  local values = pack(...)
  for index = 1, values.n do
    if HAS_ADDRESS[type(values[index])] then values[index] = text_of(values[index]) end
  end
  return format(pattern, unpack(values, 1, values.n))
end

function lib.print(...)
  local values = pack(...)
  for index = 1, values.n do values[index] = text_of(values[index]) end
  native.print(concat(values, "\t", 1, values.n))
end

-- Chance -----------------------------------------------------------------------------------------

function lib.math.random(low, high)
  if low == nil then return native.choose() end
  if high == nil then low, high = 1, low end
  low, high = tointeger(low), tointeger(high)
  if not (low and high) then error("math.random takes whole numbers", 0) end
  if low > high then error("bad argument to 'random' (interval is empty)", 0) end
  local count = high + 1.0 - low
  return low + floor(native.choose(count) * count)
end

-- The run's seed decides every draw.
function lib.math.randomseed() end

-- Work that happens inside C, where the hook does not count it -----------------------------------

function lib.string.rep(text, count, separator)
  local times = tointeger(count)
  if times and times > 1000 then
    native.allocate(times * (#raw_tostring(text) + #raw_tostring(separator or "") + 0.0))
    charge(times // 16)
  end
  return rep(text, count, separator)
end

-- Shorter strings and lists cost no more than a few instructions do.
local LONG = 256

local IS_TEXT = { string = true, number = true }

---Arguments that Lua will refuse cost nothing.
---@param how string
---@param text any
---@param pattern any
---@param number any
local function charge_search(how, text, pattern, number)
  if IS_TEXT[type(text)] and IS_TEXT[type(pattern)] then
    native.charge_search(how, text, pattern, number and tointeger(number) or nil)
  end
end

function lib.string.find(text, pattern, init, plain)
  local is_plain = plain or type(pattern) == "string" and not find(pattern, "[%^$*+?.(%[%%-]")
  charge_search(is_plain and "plain" or "find", text, pattern, init)
  return find(text, pattern, init, plain)
end

for _, name in ipairs({ "match", "gmatch" }) do
  local search = string[name]
  lib.string[name] = function(text, pattern, init)
    charge_search(name, text, pattern, init)
    return search(text, pattern, init)
  end
end

function lib.string.gsub(text, pattern, replacement, most)
  charge_search("gsub", text, pattern, most)
  return gsub(text, pattern, replacement, most)
end

local length = utf8.len

function lib.utf8.len(text, ...)
  if type(text) == "string" and #text > LONG then charge(#text // 4) end
  return length(text, ...)
end

for name, first_bound in raw_pairs({ concat = 2, unpack = 1 }) do
  local reads_list = lib.table[name]
  lib.table[name] = function(list, ...)
    local bounds = pack(...)
    local first, last = bounds[first_bound], bounds[first_bound + 1]
    local count = (tointeger(last) or type(list) == "table" and #list or 0) + 1.0 - (tointeger(first) or 1)
    if count > LONG then charge(count) end
    return reads_list(list, ...)
  end
end

function lib.table.move(from, first, last, ...)
  if tointeger(first) and tointeger(last) then charge(last + 1.0 - first) end
  return move(from, first, last, ...)
end

---@param list table
---@param position any
local function charge_shift(list, position)
  local count = type(list) == "table" and tointeger(position) and #list + 0.0 - position
  if count and count > 100 then charge(count / 4) end
end

function lib.table.insert(list, ...)
  if select("#", ...) == 2 then charge_shift(list, (...)) end
  return insert(list, ...)
end

function lib.table.remove(list, ...)
  if ... then charge_shift(list, (...)) end
  return remove(list, ...)
end

lib.string.dump = nil

-- Ways round the budget --------------------------------------------------------------------------

-- Lua runs a message handler with hooks off, so this one runs after the stack has unwound.
function lib.xpcall(body, handler, ...)
  local results = pack(pcall(body, ...))
  if results[1] then return unpack(results, 1, results.n) end
  return false, select(2, pcall(handler, results[2]))
end

function lib.setmetatable(t, meta)
  if type(meta) == "table" and rawget(meta, "__gc") ~= nil then
    error("__gc is not available: it would run outside any budget", 0)
  end
  return setmetatable(t, meta)
end

local function pass_on(ok, ...)
  if ok then return ... end
  error((...), 0)
end

-- A coroutine that dies inside the hook would close its variables with hooks off; under pcall
-- they close first.
---@param body function
---@return function
local function budgeted(body)
  if type(body) ~= "function" then error("a coroutine needs a function to run", 0) end
  return function(...)
    native.arm_coroutine()
    return pass_on(pcall(body, ...))
  end
end

local create, wrap, running, isyieldable = coroutine.create, coroutine.wrap, coroutine.running, coroutine.isyieldable
local own, main = setmetatable({}, { __mode = "k" }), create(function() end)
coroutine.close(main)

function lib.coroutine.create(body)
  local thread = create(budgeted(body))
  own[thread] = true
  return thread
end

function lib.coroutine.wrap(body) return wrap(budgeted(body)) end

-- The thread that hooks run on is never handed out: resuming or closing it would break it.
function lib.coroutine.running()
  local thread = running()
  if own[thread] or isyieldable() then return thread, false end
  return main, true
end

-- Read-only views --------------------------------------------------------------------------------

local function refuse_write()
  error("params is for reading only; keep a value in a local or in self.memory", 0)
end

function lib.rawset(t, key, value)
  if views[t] then refuse_write() end
  return rawset(t, key, value)
end

---@param fields table
---@return table
local function view(fields)
  local front = setmetatable({}, { __index = fields, __view = fields, __newindex = refuse_write, __metatable = false })
  views[front] = fields
  return front
end

-- Methods on strings come from a copy that no script can reach.
local string_meta = getmetatable("")
string_meta.__index, string_meta.__metatable = copy(lib.string), false

return lib, copy, view
