-- The kit's state as a save holds it.
-- A save leaves empty tables out, since JSON libraries do not agree on how to write one.

---@class KitState Plain data. Agents and things go by their names.
---@field items table<string, table<string, integer>> By agent and item. No count is 0.
---@field journals table<string, JournalEntry[]>
---@field claims table<string, Claim[]> By thing.
---@field claims_made integer
---@field tokens table<string, Token[]> By the agent who holds them.
---@field talks Talk[] In the order in which they were asked for.
---@field yarn YarnMemory

local SAYING, TEXT = require("kit/sayings").SHAPE, require("kit/texts").SHAPE

-- A shape is a word of CHECKS, a table of fields, or a `list` or a `map` of one shape.
-- A word that ends in "?" may be nil.
local SHAPE = {
  items = { map = { map = "count" } },
  journals = { map = { list = {
    quest = "text", status = "status", title = "text", stage = "text", title_text = TEXT, stage_text = TEXT,
    objectives = { list = { text = "text", remembered = TEXT, id = "text?", have = "count", need = "count" } },
  } } },
  claims = { map = { list = {
    agent = "text", owner = "text", ticket = "count", id = "count", word = "text", turn = "count?", seat = "count?",
    x = "number?", y = "number?", has_joined = "flag?", is_untold = "flag?", slot = "count?",
  } } },
  claims_made = "count",
  tokens = { map = { list = { agent = "text", owner = "text", ticket = "count", name = "text", of = "text?" } } },
  talks = { list = {
    agent = "text", owner = "text", ticket = "count", npc = "text", members = { list = "text" }, is_held = "flag?",
    has_floor = "flag?", reach = "number?", lines = { list = SAYING }, options = { list = SAYING }, shown = "count",
    left = "number", answer = "count?", is_live = "flag?", is_stale = "flag?", is_due = "flag?", is_finished = "flag?",
    spoken = { list = "text" },
    yarn = {
      title = "text", place = { list = { node = "text", mark = "text?" } }, has_begun = "flag?", has_ended = "flag?",
      player = "text?", joiner = "text?", cause = "text?", is_optional = true,
      command = {
        node = "text", text = "text", file = "text", line = "count", values = { map = "text" },
        frees_talkers = "flag?", is_taken = "flag?", is_optional = true,
      },
    },
  } },
  yarn = { once = { map = "flag" }, visits = { map = "count" }, seen = { map = "count" }, defaults = { map = "text" } },
}

local STATUSES = { waiting = true, active = true, done = true, failed = true, abandoned = true }

---Each gives the value as the kit keeps it, or nil if it does not fit.
---@type table<string, fun(value: any): any>
local CHECKS = {
  text = function(value) return type(value) == "string" and value or nil end,
  status = function(value) return STATUSES[value] and value end,
  flag = function(value) return value == true or nil end,
  number = function(value) return type(value) == "number" and value - value == 0 and value + 0.0 or nil end,
  count = function(value)
    return type(value) == "number" and value >= 0 and value <= 2 ^ 53 and value % 1 == 0 and math.floor(value) or nil
  end,
}

---@param path string
local function damaged(path) error('it is damaged at "' .. path .. '"', 0) end

---@param value any
---@param shape any
---@param path string
---@return any
local function read(value, shape, path)
  if type(shape) == "string" then
    if value == nil and shape:sub(-1) == "?" then return nil end
    return CHECKS[shape:match("%a+")](value == nil and {} or value) or damaged(path)
  end
  if value == nil and shape.is_optional then return nil end
  if value == nil then value = {} end
  if type(value) ~= "table" then damaged(path) end
  local result = {}
  if shape.list or shape.map then
    local count = 0
    for key, item in pairs(value) do
      if shape.map and type(key) ~= "string" then damaged(path) end
      count, result[key] = count + 1, read(item, shape.list or shape.map, path .. "." .. tostring(key))
    end
    for index = 1, shape.list and count or 0 do
      if result[index] == nil then damaged(path) end
    end
  else
    for key, inner in pairs(shape) do
      if key ~= "is_optional" then result[key] = read(value[key], inner, path .. "." .. key) end
    end
  end
  return result
end

---@param value any
---@param shape any
---@return any
local function write(value, shape)
  if type(value) ~= "table" then return value end
  local result = {}
  if shape.list then
    for _, item in ipairs(value) do
      if not (type(item) == "table" and item.is_over) then result[#result + 1] = write(item, shape.list) end
    end
  else
    for key, item in pairs(value) do
      local inner = shape.map or shape[key]
      if inner then result[key] = write(item, inner) end
    end
  end
  return next(result) ~= nil and result or nil
end

local state = {}

---Raises an error that says where the data is damaged.
---@param data any What `write` gave. Nil gives the state of a new game.
---@return KitState
function state.read(data)
  local result = read(data or { claims_made = 0 }, SHAPE, "kit")
  for name, queue in pairs(result.claims) do
    for _, claim in ipairs(queue) do
      if (claim.x or claim.y or claim.slot) and not (claim.x and claim.y and claim.turn) then
        damaged("kit.claims." .. name)
      end
    end
    if not queue[1] then result.claims[name] = nil end
  end
  for _, talk in ipairs(result.talks) do
    if talk.shown > #talk.lines or talk.answer and not talk.options[talk.answer] then damaged("kit.talks") end
  end
  return result
end

---@param kept KitState
---@return table
function state.write(kept) return write(kept, SHAPE) end

return state
