-- Conversations over time: when each begins, when a line has been read, and which answer was given.

local floor, sayings, values = require("kit/floor"), require("kit/sayings"), require("kit/values")

local NONE = {}

---@class Kit
local Kit = {}

local talks = { methods = Kit, drop = floor.drop }

---@param _ Kit
---@param talk Talk
function talks.resume(_, talk) talk.is_resumed = true end

---@param kit Kit
---@param given any
---@return Saying[]
local function options_from(kit, given)
  local options = {}
  for index, option in ipairs(values.list("talk_to", given)) do
    options[index] = sayings.drawn(kit, "a choice", option)
  end
  return options
end

---A restored node goes on at the line where it was, in the words that it has now.
---@param kit Kit
---@param old Talk
---@param new Talk
local function go_on_with(kit, old, new)
  local line, options = sayings.fingerprint({ old.lines[old.shown] }), sayings.fingerprint(old.options)
  local was_asking = floor.is_asking(old)
  if #old.options ~= #new.options then old.answer = nil end
  old.lines, old.options, old.shown = new.lines, new.options, math.min(old.shown, #new.lines)
  old.is_resumed, kit.is_busy = nil, true
  local has_same_line = line == sayings.fingerprint({ old.lines[old.shown] })
  if not has_same_line then floor.show_line(kit, old) end
  if not (has_same_line and was_asking and options == sayings.fingerprint(old.options)) then
    floor.show_options(kit, old)
  end
end

---Begins a conversation for the calling node, once none of those who talk is in another.
---@param agent AgentRef
---@param npc AgentRef
---@param lines string|(string|{ id: string?, who: string?, text: string, choices: string[]? })[]
---@param options string[]?
function Kit:talk_to(agent, npc, lines, options)
  local talk = self:new_errand(agent) --[[@as Talk]]
  talk.npc, talk.lines, talk.shown, talk.left = self:talker_named(npc), {}, 0, 0
  talk.members = { talk.agent, talk.npc ~= talk.agent and talk.npc or nil }
  local is_member = { [talk.agent] = true, [talk.npc] = true }
  for index, given in ipairs(values.list("talk_to", lines)) do
    local line = type(given) == "table" and given or { text = given }
    local speaker = line.who == nil and talk.npc or line.who == "me" and talk.agent or self:talker_named(line.who)
    if not is_member[speaker] then talk.members[#talk.members + 1], is_member[speaker] = speaker, true end
    talk.lines[index] = sayings.drawn(self, "a line", line)
    talk.lines[index].speaker, options = speaker, line.choices or options
  end
  talk.options = options_from(self, options)
  local old = self.talks:find(talk.agent, talk.ticket) --[[@as Talk?]]
  local has_same_members = old and table.concat(old.members, "\n") == table.concat(talk.members, "\n")
  if old and has_same_members and old.is_resumed and not old.yarn then return go_on_with(self, old, talk) end
  if old then floor.drop(self, old) end
  floor.queue(self, talk)
end

---With no options, the calling node will hear `DialogTurn` if time has passed when its options are about to be shown.
---It then gives them anew.
---@param agent AgentRef
---@param options string[]?
function Kit:renew_answers(agent, options)
  local talk = self.talks:find(self:name_of(agent), self.host.caller() or 0) --[[@as Talk?]]
  if not talk or talk.yarn then return end
  talk.is_live = true
  if options and talk.is_due then
    talk.options, talk.is_due = options_from(self, options), nil
    floor.show_options(self, talk)
  end
end

---Ends the calling node's conversation, and tells it nothing.
---@param agent AgentRef
function Kit:cancel(agent)
  local talk = self.talks:find(self:name_of(agent), self.host.caller() or 0)
  if talk then floor.drop(self, talk --[[@as Talk]]) end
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

---@param kit Kit
---@param talk Talk
---@return boolean
local function waits_for_reader(kit, talk) return kit.talking[kit.reader] == talk end

---Picks an option, counted from 1, in the conversation that the agent is in.
---@param agent AgentRef
---@param index integer
---@return boolean # False if no such option is on offer, or it is not available.
function Kit:answer(agent, index)
  local talk = self.talking[self:name_of(agent)]
  local option = talk and floor.is_asking(talk) and talk.options[index]
  if not option or option.is_closed then return false end
  talk.answer, self.is_busy = math.floor(index), true
  if waits_for_reader(self, talk) then talk.left = 0 end
  return true
end

---The lines of this agent's conversations wait for `go_on`. With nil, all lines go by in their own time.
---@param agent AgentRef?
function Kit:wait_for_reader(agent) self.reader, self.is_busy = agent and self:name_of(agent) or false, true end

---The present line of the conversation that the agent is in has been read.
---@param agent AgentRef
function Kit:go_on(agent)
  local talk = self.talking[self:name_of(agent)]
  if talk then talk.left, self.is_busy = 0, true end
end

---@param kit Kit
---@param talk Talk
---@param data table
local function finish(kit, talk, data)
  floor.finish(kit, talk, data)
  if talk.ticket ~= 0 then talk.is_finished, talk.has_floor, talk.is_over = true, true, nil end
end

---Whether another conversation has one of its members, or keeps him. A command may talk inside its own conversation.
---@param kit Kit
---@param talk Talk
---@param keepers table<string, Talk>
---@return boolean
local function is_kept_waiting(kit, talk, keepers)
  for _, name in ipairs(talk.members) do
    local keeper = not talk.has_floor and keepers[name]
    local command = keeper and keeper.yarn and keeper.yarn.command
    local is_inside = command and keeper.yarn.player == talk.owner and not talk.reach
    if kit.talking[name] or keeper and not is_inside then return true end
  end
  return false
end

---@param kit Kit
---@param talk Talk
local function offer(kit, talk)
  if talk.shown < #talk.lines then return end
  if talk.is_live and talk.is_stale then floor.give_turn(kit, talk) else floor.show_options(kit, talk) end
end

---@param talk Talk
---@return boolean
local function has_open_option(talk)
  for _, option in ipairs(talk.options) do
    if not option.is_closed then return true end
  end
  return false
end

---Whether the conversation that the agent is in waits for an answer.
---@param agent AgentRef
---@return boolean
function Kit:is_asked(agent)
  local talk = self.talking[self:name_of(agent)]
  return talk ~= nil and floor.is_asking(talk) and has_open_option(talk)
end

---Does what comes once the present line has been read.
---@param kit Kit
---@param talk Talk
local function move_on(kit, talk)
  if talk.shown < #talk.lines then
    talk.shown, talk.left = talk.shown + 1, floor.LINE_SECONDS
    floor.show_line(kit, talk)
    return offer(kit, talk)
  end
  if not has_open_option(talk) then
    if talk.yarn then return floor.give_turn(kit, talk) end
    return finish(kit, talk, { npc = talk.npc })
  end
  talk.answer = talk.answer or not waits_for_reader(kit, talk) and kit.host.pick and kit.host.pick(talk.agent) or nil
  if not talk.answer then return end
  local change = sayings.told(kit, talk.options[talk.answer])
  change.type, change.agent, change.index = "answer", talk.agent, talk.answer
  change.speaker = change.speaker or talk.yarn and kit.talking[talk.yarn.player or false] == talk and talk.yarn.player
    or talk.agent
  kit.host.tell(change)
  if talk.yarn then return floor.give_turn(kit, talk) end
  finish(kit, talk, { npc = talk.npc, choice = talk.options[talk.answer].text, index = talk.answer })
end

---@param kit Kit
---@param talk Talk
---@param dt number
---@param keepers table<string, Talk> For each agent, the conversation that keeps him without holding him.
local function advance(kit, talk, dt, keepers)
  local members = talk.members
  for index = 1, #members do
    if kit:is_gone(members[index]) then return floor.finish(kit, talk, { npc = talk.npc, broken_off = true }) end
  end
  local yarn = talk.yarn
  if yarn and yarn.cause then
    return floor.finish(kit, talk, { npc = talk.npc, broken_off = true, cause = yarn.cause })
  end
  if yarn and yarn.has_ended then return finish(kit, talk, { npc = talk.npc }) end
  if yarn and yarn.command then return require("kit/conversations").follow_command(kit, talk) end
  if yarn and yarn.needs_turn and talk.is_held then
    yarn.needs_turn = nil
    kit:send(talk, "DialogTurn", {})
  end
  if not talk.is_held then
    if talk.is_stale and talk.reach and (floor.distance(kit, talk) or 0) > talk.reach then
      return floor.finish(kit, talk, { broken_off = true, cause = "the two have parted before it began" })
    end
    if is_kept_waiting(kit, talk, keepers) then return end
    floor.hold(kit, talk)
    if not talk.lines[1] then offer(kit, talk) end
  elseif talk.is_due then
    -- A Yarn conversation cannot go on without its node. A drawn one keeps the options that it has.
    if yarn then return end
    talk.is_due, talk.left = nil, waits_for_reader(kit, talk) and talk.left or math.max(0, talk.left - dt)
    floor.show_options(kit, talk)
  elseif not waits_for_reader(kit, talk) then
    talk.left = talk.left > dt and talk.left - dt or 0
  end
  if talk.left <= 1e-9 and not (talk.is_over or talk.is_due) then move_on(kit, talk) end
end

---Whether nothing can happen in a reader's conversation until he goes on or answers.
---@param talk Talk
---@return boolean
local function is_asleep(talk)
  if talk.is_due or talk.yarn and talk.yarn.command then return false end
  return talk.left > 1e-9 or floor.is_asking(talk) and has_open_option(talk)
end

---@param keepers table<string, Talk> It may be NONE.
---@param talk Talk One that has the floor.
---@return table<string, Talk>
local function with_keeper(keepers, talk)
  if keepers == NONE then keepers = {} end
  for _, name in ipairs(talk.members) do keepers[name] = talk end
  return keepers
end

---Moves each conversation on by so many seconds.
---@param dt number
---@return boolean # Whether the next update has something to do for one.
function Kit:update_talks(dt)
  local all, kept, keepers, is_busy = self.state.talks, 0, NONE, false
  for index = 1, #all do
    local talk = all[index]
    if talk.is_finished then talk.is_over = true end
    if talk.has_floor and not talk.is_over then keepers = with_keeper(keepers, talk) end
  end
  for index = 1, #all do
    local talk = all[index]
    talk.is_resumed = nil
    if not (talk.is_over or self.suspended[talk.ticket]) then advance(self, talk, dt, keepers) end
    talk.is_stale = true
    if talk.has_floor and not talk.is_over then keepers = with_keeper(keepers, talk) end
  end
  if self.finished[1] then self.finished = {} end
  for index = 1, #all do
    local talk = all[index]
    all[index] = nil
    if not talk.is_over then
      all[kept + 1], kept = talk, kept + 1
      if talk.is_finished then table.insert(self.finished, talk) end
      is_busy = is_busy or talk ~= self.talking[self.reader] or not is_asleep(talk)
    end
  end
  return is_busy
end

---Shows the game each conversation as it stands.
---@package
function Kit:retell_talks()
  for _, talk in ipairs(self.state.talks) do
    if talk.is_held then
      floor.show_line(self, talk)
      floor.show_options(self, talk)
    end
  end
end

---Makes the indexes anew for a state that has been loaded.
---@param kit Kit
function talks.load(kit)
  for _, talk in ipairs(kit.state.talks) do
    if talk.is_finished then table.insert(kit.finished, talk) else kit.talks:add(talk) end
  end
  for _, talk in ipairs(kit.state.talks) do
    if talk.is_held then floor.hold(kit, talk) end
  end
  kit:retell_talks()
end

return talks
