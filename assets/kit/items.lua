-- What each agent carries.

local values = require("kit/values")

local MOST_KINDS = 1000
-- Every version of Lua, and JSON, holds a whole number up to this exactly.
local MOST_OF_A_KIND = 9e15

---@class Kit
local Kit = {}

---@param kit Kit
---@param method string
---@param agent string
---@param item string
---@param change integer
local function change_count(kit, method, agent, item, change)
  local bag = kit.state.items[agent] or {}
  local count = (bag[item] or 0) + change
  if change == 0 then return end
  if count > MOST_OF_A_KIND then values.refuse(method, "the agent would carry more than can be counted") end
  if not bag[item] then
    local kinds = 0
    for _ in pairs(bag) do kinds = kinds + 1 end
    if kinds >= MOST_KINDS then
      values.refuse(method, "the agent is past the limit of " .. MOST_KINDS .. " kinds of item")
    end
  end
  bag[item] = count > 0 and count or nil
  kit.state.items[agent] = next(bag) and bag or nil
  kit.host.tell({ type = "item", agent = agent, item = item, count = count, change = change })
end

---@param agent AgentRef
---@param item string
---@return integer
function Kit:carries(agent, item)
  local bag = self.state.items[self:name_of(agent)]
  item = values.text("carries", "the item", item)
  return bag and bag[item] or 0
end

---@param agent AgentRef
---@param item string
---@param count number? 1 unless told.
---@return true
function Kit:add_item(agent, item, count)
  item = values.text("add_item", "the item", item)
  count = values.count("add_item", "the count", count == nil and 1 or count)
  change_count(self, "add_item", self:name_of(agent), item, count)
  return true
end

---@param agent AgentRef
---@param item string
---@param count number? 1 unless told.
---@return boolean # False, and none is taken, if the agent has too few.
function Kit:remove_item(agent, item, count)
  item = values.text("remove_item", "the item", item)
  count = values.count("remove_item", "the count", count == nil and 1 or count)
  if self:carries(agent, item) < count then return false end
  change_count(self, "remove_item", self:name_of(agent), item, -count)
  return true
end

---What the agent carries, in the order of the items' names.
---@param agent AgentRef
---@return { item: string, count: integer }[]
function Kit:items(agent)
  local list = {}
  for item, count in pairs(self.state.items[self:name_of(agent)] or {}) do
    list[#list + 1] = { item = item, count = count }
  end
  table.sort(list, function(a, b) return a.item < b.item end)
  return list
end

return Kit
