-- Conversations in Yarn. The node that holds one runs its steps, so its draws and its errors are that node's.
-- Its commands are run by the player's brain of the tree `std/dialogue`.

local floor, sayings, values = require("kit/floor"), require("kit/sayings"), require("kit/values")

-- The interpreter is loaded only for a bundle that has dialogue.
local functions, run, saliency

-- A bark's bubble stays for at least so many seconds, and for longer if that is needed to read it.
local BARK_SECONDS, LETTERS_A_SECOND = 2.5, 15

---@class PendingCommand
---@field node string The id of the node of `std/dialogue` that runs it.
---@field text string
---@field file string
---@field line integer
---@field values table<string, string>? Each begins with the first letter of its type.
---@field frees_talkers boolean?
---@field is_taken boolean?

---@class Conversation
---@field title string
---@field place Place
---@field has_begun boolean?
---@field has_ended boolean?
---@field player string?
---@field command PendingCommand?
---@field joiner string? The speaker of its next line, who is still in another conversation.
---@field cause string? Why it is to be broken off.
---@field is_outdated boolean? What is on show may not be what the program has now.
---@field needs_turn boolean? The next update sends its node `DialogTurn`, since none can be sent while a brain ticks.
---@field has_waited boolean? It has let one turn go by, for the player's brain to be restored.

---What a conversation needs of the script that holds it.
---@class ScriptContext
---@field world any
---@field bb table
---@field random fun(low: integer?, high: integer?): number
---@field functions fun(): table<string, function>

---@class Player
---@field agent any
---@field bb table
---@field order integer
---@field ticket integer? The run that waits for a command.

---@class Kit
---@field players table<string, Player> Those who run the tree `std/dialogue`.
---@field players_added integer?
---@field program Program?
---@field context YarnContext? That of the last conversation which has run on. A proof reads where a draw is made.
---@field saliency string?
---@field explains boolean?
---@field only_tells_commands boolean?
local Kit = {}

local conversations = { methods = Kit }

---@param value any
---@return string
local function packed(value)
  if type(value) == "number" then return ("n%.17g"):format(value) end
  return (type(value) == "boolean" and "b" or "s") .. functions.text(value)
end

---@param text string
---@return any
local function unpacked(text)
  local kind, rest = text:sub(1, 1), text:sub(2)
  if kind == "n" then return tonumber(rest) or 0 end
  if kind == "b" then return rest == "True" end
  return rest
end

---@param kit Kit
---@return Program
local function program_of(kit)
  if not kit.program then
    local given = {}
    kit.host.off_budget(function() given = kit.host.dialogue() or given end)
    if given.nodes then
      functions, run, saliency = require("kit/yarn/functions"), require("kit/yarn/run"), require("kit/yarn/saliency")
    end
    kit.program = {
      nodes = given.nodes or {}, titles = given.titles or {}, variables = given.variables, letters = given.letters,
    }
  end
  return kit.program
end

---Gives each declared variable that has no value its default. One that nothing sets follows a patch.
---@param kit Kit
function conversations.declare(kit)
  local shared, old, new = kit.host.shared, kit.state.yarn.defaults, {}
  for name, variable in pairs(program_of(kit).variables or {}) do
    if shared[name] == nil or variable.is_tunable and old[name] == packed(shared[name]) then
      shared[name] = variable.default
    end
    new[name] = variable.is_tunable and packed(variable.default) or nil
  end
  kit.state.yarn.defaults = new
end

---The library has taken up a bundle with other dialogue.
---@package
function Kit:reload_dialogue()
  self.program = nil
  conversations.declare(self)
  for _, talk in ipairs(self.state.talks) do
    if talk.yarn then talk.yarn.is_outdated, talk.yarn.needs_turn, self.is_busy = true, true, true end
  end
end

---How a line or a node of a group is picked.
---@param name "first"|"best"|"best_least_recently_seen"|"random_best_least_recently_seen"
function Kit:set_saliency(name)
  if not require("kit/yarn/saliency").STRATEGIES[name or false] then
    values.refuse("set_saliency", "it takes first, best, best_least_recently_seen or random_best_least_recently_seen")
  end
  self.saliency = name
end

---Whether the game is told of each step and each test of a conversation.
---@package
---@param explains boolean
function Kit:explain(explains) self.explains = explains end

---From now on every command goes to the game, and none is run.
---@package
function Kit:only_tell_commands() self.only_tells_commands = true end

---@param kit Kit
---@param name string
---@return any # Nil if no agent has that name.
local function agent_of(kit, name)
  if kit.host.agent_of then return kit.host.agent_of(name) end
  return kit.host.agents[name]
end

---@param kit Kit
---@param name string
---@return string # In lower case.
local function folded(kit, name)
  return (name:lower():gsub("[\194-\244][\128-\191]*", program_of(kit).letters or {}))
end

---The agent of that name, whatever the letter case. One of the talkers also answers to the name that his copies share.
---@param kit Kit
---@param talk Talk
---@param name string
---@return string?
local function agent_named(kit, talk, name)
  local wanted, found = folded(kit, name), nil
  for _, member in ipairs({ talk.npc, talk.agent }) do
    if folded(kit, member) == wanted or folded(kit, member):gsub("#%d+$", "") == wanted then return member end
  end
  if agent_of(kit, name) then return name end
  if agent_of(kit, wanted) then return wanted end
  kit.host.off_budget(function()
    for other in pairs(kit.host.everyone and kit.host.everyone() or kit.host.agents) do
      if folded(kit, other) == wanted and (not found or other < found) then found = other end
    end
  end)
  return found
end

---One of its members who runs `std/dialogue`, or else the first of all who do.
---@param kit Kit
---@param talk Talk
---@return string?
local function find_player(kit, talk)
  for _, name in ipairs({ talk.agent, talk.npc }) do
    if kit.players[name] then return name end
  end
  local first
  for name, player in pairs(kit.players) do
    if not first or player.order < kit.players[first].order then first = name end
  end
  return first
end

---Calls a function that asks about the game, or one of the project's own.
---@param kit Kit
---@param talk Talk
---@param script ScriptContext
---@param name string
---@return any
local function call(kit, talk, script, name, ...)
  local player = kit.players[talk.yarn.player or false] or { agent = agent_of(kit, talk.agent), bb = script.bb }
  if name == "carries" then return player.agent:carries(...) end
  if name == "quest" then return player.agent:quest_status(...) end
  if name == "stage" then return kit:quest_stage(talk.yarn.player or talk.agent, ...) end
  if name == "bb" then return player.bb[... or false] end
  if name == "hour" then return script.world and script.world.hour or error("hour() needs a world with an hour", 0) end
  local own = script.functions()[name]
  if type(own) ~= "function" then error(name .. "() is not in the table of lua/dialogue/functions.lua", 0) end
  return (own(...))
end

---@param kit Kit
---@param talk Talk
---@param script ScriptContext
---@return YarnContext
local function context_of(kit, talk, script)
  local context = {
    program = program_of(kit), memory = kit.state.yarn, shared = kit.host.shared, random = script.random,
    saliency = kit.saliency or saliency.USUAL, off_budget = kit.host.off_budget,
    runs_commands = not kit.only_tells_commands, steps = 0,
  }
  local asked = {}
  function context.call(...) return call(kit, talk, script, ...) end
  function context.has_content(title)
    if asked[title] then error('whether "' .. title .. '" has any content hangs on itself', 0) end
    asked[title] = true
    local has_any = run.candidates(context, title)[1] ~= nil
    asked[title] = nil
    return has_any
  end
  context.explain = kit.explains and function(step)
    step.type, step.agent = "step", talk.agent
    kit.host.tell(step)
  end or nil
  return context
end

---@param file string?
---@param line integer?
---@return string
local function place_words(file, line) return file and ("assets/dialogue/%s.yarn:%d: "):format(file, line) or "" end

---@param kit Kit
---@param talk Talk
---@param list Saying[]
local function find_speakers(kit, talk, list)
  for _, saying in ipairs(list) do
    local name = sayings.written_name(kit, saying)
    saying.speaker = name and (agent_named(kit, talk, name) or name)
  end
end

---A further speaker joins when he first speaks, once he is free. He is not waited for while his own conversation
---waits for somebody, since two could then wait for each other.
---@param kit Kit
---@param talk Talk
---@param speaker string?
---@return boolean # False if the line must wait.
local function let_join(kit, talk, speaker)
  local other = kit.talking[speaker or false]
  talk.yarn.joiner = nil
  if not (speaker and talk.members[1]) or other == talk or not agent_of(kit, speaker) then return true end
  if other and not (other.yarn and other.yarn.joiner) then
    talk.yarn.joiner, talk.yarn.needs_turn = speaker, true
    return false
  end
  if not (other or kit:is_gone(speaker)) then
    talk.members[#talk.members + 1] = speaker
    floor.hold(kit, talk)
  end
  return true
end

---@param kit Kit
---@param talk Talk
---@return table? # A bark's line.
local function show_line(kit, talk)
  local line = talk.lines[1]
  if not let_join(kit, talk, line.speaker) then return nil end
  talk.shown, talk.left, talk.is_due = 1, floor.LINE_SECONDS, nil
  if talk.members[1] then return floor.show_line(kit, talk) end
  local change = sayings.told(kit, line)
  talk.left = math.max(BARK_SECONDS, select(2, change.source:gsub("[^\128-\191]", "")) / LETTERS_A_SECOND)
  change.type, change.agent, change.seconds = "bark", talk.agent, talk.left
  kit.host.tell(values.copy(change))
  change.agent = line.speaker and agent_of(kit, line.speaker) or agent_of(kit, talk.agent)
  return change
end

---@param kit Kit
---@param talk Talk
---@param options Saying[]
local function show_options(kit, talk, options)
  if not talk.members[1] then error("a bark cannot offer options", 0) end
  find_speakers(kit, talk, options)
  talk.lines, talk.shown, talk.options, talk.left, talk.is_due = {}, 0, options, floor.LINE_SECONDS, nil
  for _, option in ipairs(options) do
    if not option.is_closed then talk.left = 0 end
  end
  floor.show_options(kit, talk)
end

---@param kit Kit
---@param talk Talk
---@param command table
local function queue_command(kit, talk, command)
  if not talk.yarn.player then
    error("<<" .. command.text .. '>> needs a player; spawn the tree "std/dialogue" for him', 0)
  end
  local packed_values = {}
  for name, value in pairs(command.values) do packed_values[name] = packed(value) end
  talk.is_due, talk.yarn.command = nil, {
    node = command.call.node, frees_talkers = command.call.frees_talkers, values = packed_values, text = command.text,
    file = command.file, line = command.line,
  }
  kit.is_busy = true
end

---@param talk Talk
local function lose_place(talk) talk.yarn.cause = "the line at which it stood is gone" end

---@param kit Kit
---@param talk Talk
---@param context YarnContext
---@return table? # A bark's line.
local function step(kit, talk, context)
  local yarn, answer = talk.yarn, talk.options[talk.answer or false]
  if yarn.joiner then return show_line(kit, talk) end
  talk.lines, talk.shown, talk.options, talk.answer, talk.left = {}, 0, {}, nil, 0
  local output
  if yarn.has_begun then
    output = run.go_on(context, yarn.place, answer and answer.id)
  else
    yarn.has_begun = true
    output = run.begin(context, yarn.place, yarn.title)
  end
  while output and output.command and not output.command.call do
    output.command.type, output.command.agent = "command", talk.agent
    kit.host.tell(output.command)
    output = run.go_on(context, yarn.place)
  end
  if not output then return lose_place(talk) end
  if output.command then return queue_command(kit, talk, output.command) end
  if output.options then return show_options(kit, talk, output.options) end
  if not output.line then
    yarn.has_ended, talk.is_due = true, nil
    return nil
  end
  talk.lines = { output.line }
  find_speakers(kit, talk, talk.lines)
  return show_line(kit, talk)
end

---Shows the line or the options anew if a patch has changed them.
---@param kit Kit
---@param talk Talk
---@param context YarnContext
local function refresh(kit, talk, context)
  local line = talk.shown == 1 and talk.lines[1]
  if not (line or floor.is_asking(talk)) then return end
  local output = run.present(context, talk.yarn.place, line and line.values or nil)
  local now = output and (line and { output.line } or not line and output.options)
  if not now or line and not now[1] then return lose_place(talk) end
  find_speakers(kit, talk, now)
  local has_changed = sayings.fingerprint(now) ~= sayings.fingerprint(line and talk.lines or talk.options)
  if line then talk.lines = now else talk.options = now end
  if has_changed and line then floor.show_line(kit, talk) end
  if has_changed and not line then show_options(kit, talk, now) end
end

---Runs the calling node's conversation on, if that is due. The node calls it whenever it hears `DialogTurn`.
---@param agent AgentRef
---@param script ScriptContext
---@return { agent: any, text: string, seconds: number }? # A bark's line, for the node to show.
function Kit:continue_conversation(agent, script)
  local talk = self.talks:find(self:name_of(agent), self.host.caller() or 0) --[[@as Talk?]]
  local yarn = talk and talk.yarn
  if not (talk and yarn) then return nil end
  -- After a restore, the player's brain may not have been entered yet.
  if yarn.player and not self.players[yarn.player] and not self:is_gone(yarn.player) and not yarn.has_waited then
    yarn.has_waited, yarn.needs_turn, self.is_busy = true, true, true
    return nil
  end
  yarn.has_waited, yarn.player = nil, self.players[yarn.player or false] and yarn.player or find_player(self, talk)
  local work = talk.is_due and step or yarn.is_outdated and refresh
  if not work or yarn.cause then return nil end
  if not next(program_of(self).nodes) then return lose_place(talk) end
  local context = context_of(self, talk, script)
  yarn.is_outdated, self.is_busy, self.context = nil, true, context
  local is_done, result = pcall(work, self, talk, context)
  if is_done then return result end
  floor.drop(self, talk)
  if type(result) ~= "string" then error(result, 0) end
  error(place_words(context.file, context.line) .. result, 0)
end

---Begins a conversation in Yarn for the calling node. A node that has been restored keeps the one that it had.
---@param agent AgentRef
---@param other AgentRef|false|nil An agent, or a thing's name. With false it is a bark, which holds nobody.
---@param title string? With none, nothing new begins.
function Kit:converse(agent, other, title)
  local talk = self:new_errand(agent) --[[@as Talk]]
  local old = self.talks:find(talk.agent, talk.ticket) --[[@as Talk?]]
  if old and old.is_resumed and old.yarn then
    old.is_resumed, old.yarn.is_outdated, old.yarn.needs_turn, self.is_busy = nil, true, true, true
    return
  end
  if title == nil or old and (old.is_held or old.has_floor) then return end
  title = values.text("converse", "the node", title)
  if not program_of(self).titles[title] then values.refuse("converse", 'there is no node "' .. title .. '"') end
  talk.npc = other and (type(other) == "string" and other or self:talker_named(other)) or talk.agent
  talk.members = other == false and {} or { talk.agent }
  if talk.npc ~= talk.agent and agent_of(self, talk.npc) then talk.members[2] = talk.npc end
  talk.lines, talk.options, talk.shown, talk.left, talk.yarn = {}, {}, 0, 0, { title = title, place = {} }
  if old then floor.drop(self, old) end
  floor.queue(self, talk)
end

---Whether the calling node has a conversation.
---@param agent AgentRef
---@return boolean
function Kit:has_conversation(agent) return self.talks:find(self:name_of(agent), self.host.caller() or 0) ~= nil end

---Makes the agent a player, whom conversations ask about and run their commands for. With no blackboard, he is none.
---@param agent AgentRef
---@param bb table?
function Kit:play_conversations(agent, bb)
  local name = self:name_of(agent)
  local old = self.players[name] or {}
  self.players_added = (self.players_added or 0) + 1
  self.players[name] = bb and { agent = agent, bb = bb, order = old.order or self.players_added, ticket = old.ticket }
end

---@param kit Kit
---@param agent AgentRef
---@param is_taken boolean?
---@return Talk?
local function talk_with_command(kit, agent, is_taken)
  local name = kit:name_of(agent)
  for _, talk in ipairs(kit.state.talks) do
    local command = not talk.is_over and talk.yarn and talk.yarn.player == name and talk.yarn.command
    if command and command.is_taken == is_taken then return talk end
  end
  return nil
end

---The next command that the player is to run. With none, the calling node hears `DialogTurn` when one comes.
---@param agent AgentRef
---@return { node: string, values: table }?
function Kit:take_command(agent)
  local talk, player = talk_with_command(self, agent, nil), self.players[self:name_of(agent)] or {}
  player.ticket = not talk and self.host.caller() or nil
  if not talk then return nil end
  local command, given = talk.yarn.command --[[@as PendingCommand]], {}
  for name, value in pairs(command.values or {}) do given[name] = unpacked(value) end
  command.is_taken = true
  return { node = command.node, values = given }
end

---Whether a conversation still waits for the command that the player has taken.
---@param agent AgentRef
---@return boolean
function Kit:has_command(agent) return talk_with_command(self, agent, true) ~= nil end

---@param agent AgentRef
---@param is_done boolean Otherwise its conversation is broken off.
function Kit:end_command(agent, is_done)
  local talk = talk_with_command(self, agent, true)
  if not talk then return end
  local command = talk.yarn.command --[[@as PendingCommand]]
  talk.yarn.command, self.is_busy = nil, true
  if is_done then return end
  talk.yarn.cause = place_words(command.file, command.line) .. "<<" .. command.text .. ">> has failed"
end

---Has the player take a conversation's command. The talkers are let go while one that may walk or talk lasts.
---@param kit Kit
---@param talk Talk
function conversations.follow_command(kit, talk)
  local name, command = talk.yarn.player --[[@as string]], talk.yarn.command --[[@as PendingCommand]]
  local player = kit.players[name]
  if not player or kit:is_gone(name) then return floor.finish(kit, talk, { npc = talk.npc, broken_off = true }) end
  if not command.is_taken and player.ticket then
    kit.host.send(name, "DialogTurn", {}, player.ticket)
  elseif command.is_taken and command.frees_talkers and talk.is_held then
    floor.release(kit, talk)
    talk.has_floor = true
  end
end

return conversations
