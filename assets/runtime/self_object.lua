-- `self`: the node, as its script sees it.

local bare = require("trace").bare

local floor, huge, rawget, rawset = math.floor, math.huge, rawget, rawset

-- Keys that no script can name.
local SLOTS, NODE, SINCE, SKIPPED, UNTIL = {}, {}, {}, {}, {}

---@class SelfObject
---@field name string
---@field restored boolean
---@field UserData any
---@field options { id: string, value: any }[]?

---Rounded to a nanosecond, so that twenty ticks of 0.05 make exactly 1.
---@param me SelfObject
---@return number
local function elapsed(me)
  local since = me[SINCE]
  return since and floor((me[SLOTS].brain.clock - since) * 1e9 + 0.5) / 1e9 or 0.0
end

---@param me SelfObject
---@param call string
---@return Slots?, TreeNode? # Nothing if the node cannot be told to finish now.
local function undecided(me, call)
  if type(me) ~= "table" or not rawget(me, NODE) then error("write self:" .. call .. ", with a colon", 3) end
  local slots, node = me[SLOTS], me[NODE]
  if me[SINCE] and node.acts and not slots[node.flag] then return slots, node end
end

---@param slots Slots
---@param node TreeNode
---@param status string
local function settle(slots, node, status)
  slots[node.flag], slots.brain.update, slots.brain.must_walk = status, false, true
end

local methods = {}

for name, status in pairs({ succeed = "success", Break = "success", fail = "failure" }) do
  local call = name .. "()"
  methods[name] = function(me)
    local slots, node = undecided(me, call)
    if slots then settle(slots, node, status) end
  end
end

---@param me SelfObject
---@param number integer
function methods.choose(me, number)
  local slots, node = undecided(me, "choose(i)")
  if not slots then return end
  local options = rawget(me, "options")
  local option = type(options) == "table" and number ~= nil and rawget(options, number)
  for place, answer in ipairs(type(option) == "table" and node or {}) do
    if answer.info.id == rawget(option, "id") then
      slots[node.picked] = place
      return settle(slots, node, "success")
    end
  end
  error("self:choose takes the number of one of a choice's self.options", 2)
end

---@param me SelfObject
---@param update function
---@param seconds number?
---@param unit "hours"? A game's clock may jump, so hours are never skipped.
function methods.skip_updates(me, update, seconds, unit)
  if seconds == nil then seconds = huge end
  if type(me) ~= "table" or not rawget(me, NODE) or type(update) ~= "function" or type(seconds) ~= "number" then
    error("write self:skip_updates(update, seconds)", 2)
  end
  local brain = me[SLOTS].brain
  me[SKIPPED], me[UNTIL], brain.update, brain.must_walk = update, unit == "hours" and 0 or seconds, false, true
end

---@param info NodeInfo
---@return string
local function text_scope(info)
  local nodes = {}
  while info do nodes[#nodes + 1], info = info.tree .. ":" .. info.id, info.caller end
  return table.concat(nodes, "\n")
end

local meta = { __tostring = function(me) return me.name end }

function meta.__index(me, key)
  if key == "elapsed" then return elapsed(me) end
  if key == "text_scope" then return text_scope(me[NODE].info) end
  if key == "memory" then return rawset(me, key, {}).memory end
  return methods[key]
end

local M = { elapsed = elapsed }

---The node's `self`, made at first use; nil if none of its Lua names it.
---@param slots Slots
---@param node TreeNode
---@return SelfObject?
function M.of(slots, node)
  local slot = node.me
  if not slot then return nil end
  if not slots[slot] then
    local me = { name = node.info.label, restored = false, UserData = slots.brain.agent }
    me[SLOTS], me[NODE], me[SINCE] = slots, node, false
    slots[slot] = setmetatable(me, meta)
  end
  return slots[slot]
end

---@param me SelfObject
---@param since number
---@param memory table?
---@param restored boolean
function M.enter(me, since, memory, restored)
  me[SINCE], me[SKIPPED], me.memory, me.restored = since, nil, memory, restored
end

---The time on the brain's clock until which the node's `update` is left out, if that is so now.
---@param me SelfObject|false|nil
---@param update function
---@return number|false|nil
function M.skips_until(me, update)
  local skipped = me and rawget(me, SKIPPED)
  return skipped and (skipped == update or skipped == bare[update]) and elapsed(me) < me[UNTIL]
    and me[SINCE] + me[UNTIL]
end

---@param me SelfObject
function M.stop_skipping(me) me[SKIPPED] = nil end

---Makes `elapsed` count from `since`, in a state that is current but not running. `leave` ends that.
---@param me SelfObject
---@param since number
function M.count_from(me, since) me[SINCE] = since end

---@param me SelfObject
function M.leave(me) me[SINCE] = false end

return M
