meta = {
  title = "Objective", group = "Quests",
  help = "Show an objective in the journal, and wait until its count is reached. It counts an item, an event or a key.",
  label = "Objective: {text}",
  params = {
    { name = "quest", type = "quest", required = true, help = "The quest's name" },
    { name = "text", type = "text", required = true, help = "What the journal says" },
    { name = "count", type = "number", default = 1, min = 1, help = "How many are needed" },
    { name = "item", type = "item", help = "Count what the agent carries of this" },
    { name = "event", type = "event", help = "Or count how often this event comes" },
    { name = "match", type = "table", help = "Fields that the event's data must have" },
    { name = "key", type = "string", help = "Or take the count from this blackboard key" },
  },
}

local matches, text = require("std/lib/matches"), require("std/lib/text")

---Its `{keys}` keep the values that they had when the node was entered.
---@return string
local function words() return text(params.text, { scope = self.text_scope, values = self.memory.values }) end

---@return string # The same in every language.
local function id() return text(params.text, { scope = self.text_scope, as_written = true, unfilled = true }) end

function update()
  local have = params.item and agent:carries(params.item) or params.key and bb[params.key] or self.memory.heard or 0
  if have == true then have = 1 end
  -- A restored node does not show its count again, which would make a quest that has ended meanwhile active.
  if have ~= self.memory.shown then
    agent:objective(params.quest, words(), have, params.count, { id = id() })
  end
  self.memory.shown = have
  if have >= params.count then return SUCCESS end
end

function enter()
  if not (params.item or params.event or params.key) then error("an objective needs an item, an event or a key") end
  self.memory.values = self.memory.values or {}
  if not (params.item or params.key or self.memory.heard) then
    -- An objective that was broken off goes on from the count that the journal has kept.
    local options = { id = id(), resume = true }
    self.memory.heard = tonumber((agent:objective(params.quest, words(), 0, params.count, options))) or 0
    self.memory.shown = self.memory.heard
  end
  return update()
end

---@param event string
---@param data any
function trigger(event, data)
  if event ~= params.event or not matches(data, params.match) then return end
  self.memory.heard = (self.memory.heard or 0) + 1
  return update()
end
