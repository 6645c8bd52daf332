-- Claims and conversations belong to the run of the node that began them.
-- This finds them by that run, or by their agent.

local values = require("kit/values")

local NONE = {}

---@class Errand
---@field agent string Whose it is.
---@field owner string The agent whose brain began it, and hears how it goes.
---@field ticket integer The run of that brain's node, or 0 if no node began it.

---@class Errands
---@field by_agent table<string, Errand[]>
---@field by_ticket table<integer, Errand[]>
local Errands = {}
Errands.__index = Errands

---@return Errands
function Errands.new() return setmetatable({ by_agent = {}, by_ticket = {} }, Errands) end

---@param index table<any, Errand[]>
---@param key any
---@param errand Errand
local function add(index, key, errand)
  index[key] = index[key] or {}
  table.insert(index[key], errand)
end

---@param index table<any, Errand[]>
---@param key any
---@param errand Errand
local function remove(index, key, errand)
  values.remove(index[key] or NONE, errand)
  if index[key] and not index[key][1] then index[key] = nil end
end

---@param errand Errand
function Errands:add(errand)
  add(self.by_agent, errand.agent, errand)
  if errand.ticket ~= 0 then add(self.by_ticket, errand.ticket, errand) end
end

---@param errand Errand
function Errands:remove(errand)
  remove(self.by_agent, errand.agent, errand)
  remove(self.by_ticket, errand.ticket, errand)
end

---A run has at most one for each agent.
---@param agent string
---@param ticket integer
---@return Errand?
function Errands:find(agent, ticket)
  for _, errand in ipairs(self.by_agent[agent] or NONE) do
    if errand.ticket == ticket then return errand end
  end
  return nil
end

---Gives what one run has begun to another.
---@param old integer
---@param new integer
---@return Errand[]
function Errands:hand_over(old, new)
  local errands = self.by_ticket[old]
  self.by_ticket[old], self.by_ticket[new] = nil, errands
  for _, errand in ipairs(errands or NONE) do errand.ticket = new end
  return errands or NONE
end

return Errands
