-- Each agent's journal of quests.

local texts, values = require("kit/texts"), require("kit/values")

local MOST_ENTRIES = 1000
local STATUSES = { waiting = true, active = true, done = true, failed = true, abandoned = true }

---@class Objective
---@field text string As it was written, like a title and a stage. `journal` gives them in the present language.
---@field remembered Remembered?
---@field id string? What it is known by, if that is not its text.
---@field have integer
---@field need integer

---@class JournalEntry
---@field quest string
---@field status "waiting"|"active"|"done"|"failed"|"abandoned"
---@field title string Empty until a stage gives one.
---@field title_text Remembered?
---@field stage string
---@field stage_text Remembered?
---@field objectives Objective[] In the order in which they were added.

---@class Kit
local Kit = {}

---@param kit Kit
---@param agent string
---@param quest string
---@return JournalEntry?
local function find_entry(kit, agent, quest)
  for _, entry in ipairs(kit.state.journals[agent] or {}) do
    if entry.quest == quest then return entry end
  end
  return nil
end

---@param kit Kit
---@param method string
---@param agent string
---@param quest string
---@return JournalEntry
local function add_entry(kit, method, agent, quest)
  local journal = kit.state.journals[agent] or {}
  if #journal >= MOST_ENTRIES then
    values.refuse(method, "the agent is past the limit of " .. MOST_ENTRIES .. " quests")
  end
  journal[#journal + 1] = { quest = quest, status = "waiting", title = "", stage = "", objectives = {} }
  kit.state.journals[agent] = journal
  return journal[#journal]
end

---@param kit Kit
---@param agent string
---@param entry JournalEntry
local function tell_quest(kit, agent, entry)
  kit.host.tell({
    type = "quest", agent = agent, quest = entry.quest, status = entry.status,
    title = texts.show(kit, entry.title, entry.title_text), stage = texts.show(kit, entry.stage, entry.stage_text),
  })
end

---A new status or stage clears the quest's objectives.
---@param agent AgentRef
---@param quest string
---@param status string
---@param options { title: string?, stage: string? }?
function Kit:set_quest(agent, quest, status, options)
  agent = self:name_of(agent)
  quest = values.text("journal", "the quest", quest)
  status = values.text("journal", "the status", status)
  if not STATUSES[status] then
    values.refuse("journal", 'the status is one of waiting, active, done, failed, abandoned, not "' .. status .. '"')
  end
  local title = values.text_option("journal", options, "title")
  local stage = values.text_option("journal", options, "stage") or ""
  local title_text, stage_text
  if title then title_text, title = texts.remember(self, title) end
  stage_text, stage = texts.remember(self, stage)
  local known = find_entry(self, agent, quest)
  local entry = known or add_entry(self, "journal", agent, quest)
  local has_moved = entry.status ~= status or entry.stage ~= stage
  if known and not has_moved and (title or entry.title) == entry.title then return end
  entry.status, entry.stage, entry.title = status, stage, title or entry.title
  entry.stage_text = stage_text
  if title then entry.title_text = title_text end
  if has_moved then entry.objectives = {} end
  tell_quest(self, agent, entry)
end

---Adds an objective, or changes its count. The quest becomes active.
---@param agent AgentRef
---@param quest string
---@param text string
---@param have number
---@param need number
---@param options { id: string?, resume: boolean? }? With `resume`, one that has not been reached keeps its count.
---@return integer # Its count now.
function Kit:set_objective(agent, quest, text, have, need, options)
  agent = self:name_of(agent)
  quest = values.text("objective", "the quest", quest)
  text = values.text("objective", "the objective", text)
  need = values.count("objective", "the count needed", need)
  have = math.max(0, values.number("objective", "the count so far", have))
  local remembered
  remembered, text = texts.remember(self, text)
  local id = values.text_option("objective", options, "id") or text
  local entry = find_entry(self, agent, quest) or add_entry(self, "objective", agent, quest)
  local place = 1
  while entry.objectives[place] and (entry.objectives[place].id or entry.objectives[place].text) ~= id do
    place = place + 1
  end
  if place > MOST_ENTRIES then
    values.refuse("objective", "the agent is past the limit of " .. MOST_ENTRIES .. " objectives in one quest")
  end
  local old = entry.objectives[place]
  if old and options and options.resume and old.have < old.need then have = math.max(have, old.have) end
  have = math.floor(math.min(have, need))
  entry.objectives[place] = {
    text = text, remembered = remembered, id = id ~= text and id or nil, have = have, need = need,
  }
  if entry.status ~= "active" then
    entry.status = "active"
    tell_quest(self, agent, entry)
  end
  if not (old and old.text == text and old.have == have and old.need == need) then
    local shown = texts.show(self, text, remembered)
    self.host.tell({ type = "objective", agent = agent, quest = quest, text = shown, have = have, need = need })
  end
  return have
end

---@param agent AgentRef
---@param quest string
---@return string # "waiting" for one that is not in the journal.
function Kit:quest_status(agent, quest)
  local entry = find_entry(self, self:name_of(agent), values.text("quest_status", "the quest", quest))
  return entry and entry.status or "waiting"
end

---@package
---@param agent AgentRef
---@param quest string
---@return string # In the words that it was written in.
function Kit:quest_stage(agent, quest)
  local entry = find_entry(self, self:name_of(agent), values.text("stage", "the quest", quest))
  return entry and entry.stage or ""
end

---A copy of the agent's quests in the present language, in the order in which they entered the journal.
---@param agent AgentRef
---@return JournalEntry[]
function Kit:journal(agent)
  local journal = values.copy(self.state.journals[self:name_of(agent)] or {})
  for _, entry in ipairs(journal) do
    entry.title, entry.title_text = texts.show(self, entry.title, entry.title_text), nil
    entry.stage, entry.stage_text = texts.show(self, entry.stage, entry.stage_text), nil
    for _, objective in ipairs(entry.objectives) do
      local shown = texts.show(self, objective.text, objective.remembered)
      objective.id = objective.id or shown ~= objective.text and objective.text or nil
      objective.text, objective.remembered = shown, nil
    end
  end
  return journal
end

return Kit
