-- Conversations: who is in one, which line is being read, and which answer was given.

local values = require("kit/values")

-- Seconds for which a line shows, unless the game says when to go on.
local LINE_SECONDS = 1.5

---@class Talk: Errand
---@field npc string
---@field lines { speaker: string, text: string }[]
---@field options string[]
---@field talkers string[]? Everyone who is held while it lasts. It is nil until it has begun.
---@field shown integer How many of its lines have been shown.
---@field left number Seconds until the present line has been read.
---@field answer integer?
---@field is_resumed boolean? Its node has been entered again since the last update.
---@field is_over boolean? The next update takes it out of the list.

---@class Kit
local Kit = {}

local talks = { methods = Kit }

---@param talk Talk
---@return string[]
local function talkers_of(talk)
  if talk.talkers then return talk.talkers end
  local names, is_listed = {}, {}
  local function add(name)
    if not is_listed[name] then names[#names + 1], is_listed[name] = name, true end
  end
  add(talk.agent)
  add(talk.npc)
  for _, line in ipairs(talk.lines) do add(line.speaker) end
  return names
end

---Whether every line has been shown, and no answer has been given.
---@param talk Talk
---@return boolean
local function is_asking(talk)
  return talk.talkers ~= nil and talk.shown == #talk.lines and talk.options[1] ~= nil and not talk.answer
end

---@param kit Kit
---@param talk Talk
local function hold_talkers(kit, talk)
  for _, name in ipairs(talk.talkers) do kit.talking[name] = talk end
  kit.host.tell({ type = "talk_begin", agent = talk.agent, npc = talk.npc, talkers = values.copy(talk.talkers) })
end

---Tells the game of the present line, and after the last one of the options.
---@param kit Kit
---@param talk Talk
local function show(kit, talk)
  local line = talk.lines[talk.shown]
  if line then kit.host.tell({ type = "line", agent = talk.agent, speaker = line.speaker, text = line.text }) end
  if is_asking(talk) and not talk.is_over then
    kit.host.tell({ type = "options", agent = talk.agent, options = values.copy(talk.options) })
  end
end

---Its node is not told.
---@param kit Kit
---@param talk Talk
function talks.drop(kit, talk)
  if talk.is_over then return end
  talk.is_over = true
  kit.talks:remove(talk)
  if not talk.talkers then return end
  for _, name in ipairs(talk.talkers) do kit.talking[name] = nil end
  kit.host.tell({ type = "talk_end", agent = talk.agent, npc = talk.npc, talkers = values.copy(talk.talkers) })
end

---@param _ Kit
---@param talk Talk
function talks.resume(_, talk) talk.is_resumed = true end

---@param a Talk
---@param b Talk
---@return boolean
local function have_same_talkers(a, b) return table.concat(talkers_of(a), "\n") == table.concat(talkers_of(b), "\n") end

---A restored node goes on at the line where it was, in the words that it has now.
---@param kit Kit
---@param old Talk
---@param new Talk
local function go_on_with(kit, old, new)
  local before, was_asking = old.lines[old.shown], is_asking(old)
  local has_same_options = table.concat(old.options, "\n") == table.concat(new.options, "\n")
  if #old.options ~= #new.options then old.answer = nil end
  old.lines, old.options, old.shown = new.lines, new.options, math.min(old.shown, #new.lines)
  old.is_resumed = nil
  local now = old.lines[old.shown]
  local has_same_line = (before and before.text) == (now and now.text)
  if not has_same_line or is_asking(old) and not (was_asking and has_same_options) then show(kit, old) end
end

---Begins a conversation for the calling node, once none of those who talk is in another.
---@param agent AgentRef
---@param npc AgentRef
---@param lines string|(string|{ who: string?, text: string, choices: string[]? })[]
---@param options string[]?
function Kit:talk_to(agent, npc, lines, options)
  local talk = self:new_errand(agent) --[[@as Talk]]
  talk.npc, talk.lines, talk.options, talk.shown, talk.left = self:talker_named(npc), {}, {}, 0, 0
  for index, given in ipairs(values.list("talk_to", lines)) do
    local line = type(given) == "table" and given or { text = given }
    local speaker = line.who == nil and talk.npc or line.who == "me" and talk.agent or self:talker_named(line.who)
    talk.lines[index] = { speaker = speaker, text = values.text("talk_to", "a line", line.text) }
    options = line.choices or options
  end
  for index, option in ipairs(values.list("talk_to", options)) do
    talk.options[index] = values.text("talk_to", "a choice", option)
  end
  local old = self.talks:find(talk.agent, talk.ticket) --[[@as Talk?]]
  if old and old.is_resumed and have_same_talkers(old, talk) then return go_on_with(self, old, talk) end
  if old then talks.drop(self, old) end
  table.insert(self.state.talks, talk)
  self.talks:add(talk)
  self.is_busy = true
end

---Ends the calling node's conversation, and tells it nothing.
---@param agent AgentRef
function Kit:cancel(agent)
  local talk = self.talks:find(self:name_of(agent), self.host.caller() or 0)
  if talk then talks.drop(self, talk --[[@as Talk]]) end
end

---Whether the agent is in a conversation. His body should stand still meanwhile.
---@param agent AgentRef
---@return boolean
function Kit:is_talking(agent) return self.talking[self:name_of(agent)] ~= nil end

---@package
---@param agent AgentRef
---@return string? owner, integer? ticket Of the node that has begun the conversation which the agent is in.
function Kit:talk_owner(agent)
  local talk = self.talking[self:name_of(agent)] or {}
  return talk.owner, talk.ticket
end

---Picks an option, counted from 1, in the conversation that the agent is in.
---@param agent AgentRef
---@param index integer
---@return boolean # False if no such option is on offer.
function Kit:answer(agent, index)
  local talk = self.talking[self:name_of(agent)]
  if not (talk and is_asking(talk) and talk.options[index]) then return false end
  talk.answer = math.floor(index)
  if talk.agent == self.reader or talk.npc == self.reader then talk.left = 0 end
  return true
end

---The lines of this agent's conversations wait for `go_on`. With nil, all lines go by in their own time.
---@param agent AgentRef?
function Kit:wait_for_reader(agent) self.reader = agent and self:name_of(agent) end

---The present line of the conversation that the agent is in has been read.
---@param agent AgentRef
function Kit:go_on(agent)
  local talk = self.talking[self:name_of(agent)]
  if talk then talk.left = 0 end
end

---@param kit Kit
---@param talk Talk
---@param data table
local function finish(kit, talk, data)
  talks.drop(kit, talk)
  kit:send(talk, "DialogFinish", data)
end

---@param kit Kit
---@param talk Talk
---@param dt number
local function advance(kit, talk, dt)
  local talkers, is_free = talkers_of(talk), true
  for index = 1, #talkers do
    if kit:is_gone(talkers[index]) then return finish(kit, talk, { npc = talk.npc, broken_off = true }) end
    is_free = is_free and not kit.talking[talkers[index]]
  end
  if not talk.talkers then
    if not is_free then return end
    talk.talkers = talkers
    hold_talkers(kit, talk)
    if not talk.lines[1] then show(kit, talk) end
  elseif talk.agent ~= kit.reader and talk.npc ~= kit.reader then
    talk.left = math.max(0, talk.left - dt)
  end
  if talk.left > 1e-9 or talk.is_over then return end
  if talk.shown < #talk.lines then
    talk.shown, talk.left = talk.shown + 1, LINE_SECONDS
    return show(kit, talk)
  end
  if not talk.options[1] then return finish(kit, talk, { npc = talk.npc }) end
  local index = talk.answer or kit.host.pick and kit.host.pick(talk.agent)
  if not index then return end
  kit.host.tell({ type = "answer", agent = talk.agent, index = index, text = talk.options[index] })
  finish(kit, talk, { npc = talk.npc, choice = talk.options[index], index = index })
end

---Moves each conversation on by so many seconds.
---@param dt number
function Kit:update_talks(dt)
  local all, kept = self.state.talks, 0
  for index = 1, #all do
    local talk = all[index]
    talk.is_resumed = nil
    if not (talk.is_over or self.suspended[talk.ticket]) then advance(self, talk, dt) end
  end
  for index = 1, #all do
    local talk = all[index]
    all[index] = nil
    if not talk.is_over then all[kept + 1], kept = talk, kept + 1 end
  end
  self.is_busy = all[1] ~= nil or next(self.stirred) ~= nil or next(self.approached) ~= nil
end

---Makes the indexes anew for a state that has been loaded, and shows the game each conversation as it stands.
---@param kit Kit
function talks.load(kit)
  for _, talk in ipairs(kit.state.talks) do kit.talks:add(talk) end
  for _, talk in ipairs(kit.state.talks) do
    if talk.talkers then
      hold_talkers(kit, talk)
      show(kit, talk)
    end
  end
end

return talks
