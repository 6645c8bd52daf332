-- `self`: the node, as its script sees it.

local floor, rawget, rawset = math.floor, rawget, rawset

-- Keys that no script can name.
local SLOTS, NODE, SINCE = {}, {}, {}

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

local meta = { __tostring = function(me) return me.name end }

function meta.__index(me, key)
  if key == "elapsed" then return elapsed(me) end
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
  me[SINCE], me.memory, me.restored = since, memory, restored
end

---Makes `elapsed` count from `since`, in a state that is current but not running. `leave` ends that.
---@param me SelfObject
---@param since number
function M.count_from(me, since) me[SINCE] = since end

---@param me SelfObject
function M.leave(me) me[SINCE] = false end

return M
