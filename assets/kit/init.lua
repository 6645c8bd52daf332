-- The kit: items, journals, claims, tokens and conversations. All runtimes run this one copy of their rules.

local Errands, Things = require("kit/errands"), require("kit/things")
local texts, tokens = require("kit/texts"), require("kit/tokens")

local function claims() return require("kit/claims") end
local function conversations() return require("kit/conversations") end
local function talks() return require("kit/talk") end

---@alias AgentRef any An agent, or its name.
---@alias Point { x: number, y: number }

---@class KitHost What a runtime gives the kit.
---@field names table<any, string> The name of each agent that the library knows.
---@field agents table<string, any>
---@field caller fun(): integer?, any The ticket of the node that is calling, and its agent.
---@field send fun(agent: string, event: string, data: table, ticket: integer?)
---@field tell fun(change: table) Passes a change on to the game.
---@field is_gone fun(self: KitHost, agent: string): boolean Whether his brains have been told that he has died or left.
---@field metatable_of fun(object: any): table?
---@field off_budget fun(work: function) Runs the kit's own work, at no cost to the calling script.
---@field has_event fun(name: string): boolean Whether the calling brain has been sent such an event for this tick.
---@field shared table
---@field has_dialogue fun(): boolean
---@field dialogue fun(): Program?
---@field texts fun(): TextTables
---@field translation fun(language: string, id: string): string?
---@field position_of (fun(agent: string): number?, number?)? The rest are the preview's, which has the bodies itself.
---@field talker_named (fun(who: any): string)? It raises an error for a stranger.
---@field agent_of (fun(name: string): any)?
---@field everyone (fun(): table<string, any>)? By their names.
---@field seats (fun(thing: string): Point[])?
---@field queue_spot (fun(thing: string, turn: integer): number, number)?
---@field pick (fun(agent: string): integer?)? Answers for an agent whom no person plays.

---@class Kit
---@field host KitHost
---@field state KitState All that a save holds. The other fields are the game's settings, or indexes.
---@field things Things
---@field reader string|false
---@field is_busy boolean An update has something to do.
---@field claims Errands
---@field talks Errands
---@field tokens Errands
---@field pools table<string, integer> How many tokens are held, by their name and whose they are.
---@field talking table<string, Talk> The conversation that each agent is in.
---@field finished Talk[] Those that have ended in the last update, and keep the floor.
---@field stirred table<string, true> The things whose claims the next update looks at.
---@field approached table<string, Thing> The things to whose queues somebody is on his way.
---@field waiting table<string, table> By word: the claims that queue, from `first` to `last`, with gaps.
---@field suspended table<integer, true> The saved runs whose nodes have yet to be entered again.
local Kit = {}
Kit.__index = Kit

---@param methods table<string, function>
local function add_methods(methods)
  for name, method in pairs(methods) do Kit[name] = method end
end

add_methods(texts.methods)
add_methods(tokens.methods)

---A sweep sets up thousands of kits, so these parts are loaded only when a method is missing.
local unloaded = {
  function() return talks().methods end,
  function() return require("kit/items") end,
  function() return require("kit/quests") end,
  function() return claims().methods end,
  function() return conversations().methods end,
}

setmetatable(Kit, {
  __index = function(_, name)
    while unloaded[1] and rawget(Kit, name) == nil do
      -- The caller's budget may end meanwhile, so a part stays in the list until it has been added.
      add_methods(unloaded[1]())
      table.remove(unloaded, 1)
    end
    return rawget(Kit, name)
  end,
})

---@param object any
---@param key string
---@return any
local function index(object, key) return object[key] end

---@param object any
---@param key string
---@return any # Nil if there is no such object, or its class raises an error for the name.
local function field_of(object, key)
  if object == nil then return nil end
  local is_found, value = pcall(index, object, key)
  if is_found then return value end
  return nil
end

---@package
---@param agent AgentRef
---@return string
function Kit:name_of(agent)
  if type(agent) == "string" then return agent end
  local name = self.host.names[agent or false]
  if name then return name end
  name = field_of(agent, "name")
  if type(name) ~= "string" then error("the kit needs an agent's name; add the agent to the library", 0) end
  self.host.agents[name] = self.host.agents[name] or agent
  return name
end

---@package
---@param who any
---@return string
function Kit:talker_named(who) return self.host.talker_named and self.host.talker_named(who) or self:name_of(who) end

---@package
---@param agent string
---@return number? x, number? y
function Kit:position_of(agent)
  if self.host.position_of then return self.host.position_of(agent) end
  local object = self.host.agents[agent]
  local x, y = field_of(object, "x"), field_of(object, "y")
  if type(x) == "number" and type(y) == "number" then return x, y end
  return nil
end

---@package
---@param agent string
---@return boolean
function Kit:is_gone(agent)
  local host = self.host
  return host:is_gone(agent) or not host.position_of and field_of(host.agents[agent], "alive") == false
end

---@package
---@param agent AgentRef
---@return Errand # For the node that is calling.
function Kit:new_errand(agent)
  local ticket, owner = self.host.caller()
  local name = self:name_of(agent)
  return { agent = name, owner = ticket and owner and self:name_of(owner) or name, ticket = ticket or 0 }
end

---@package
---@param errand Errand
---@param event string
---@param data table
function Kit:send(errand, event, data)
  self.host.send(errand.owner, event, data, errand.ticket ~= 0 and errand.ticket or nil)
end

---@package
---@param dt number
function Kit:update(dt)
  if not self.is_busy then return end
  if next(self.stirred) or next(self.approached) then self:update_claims() end
  local are_talks_busy = (self.state.talks[1] or self.finished[1]) and self:update_talks(dt)
  self.is_busy = are_talks_busy or next(self.stirred) ~= nil or next(self.approached) ~= nil
end

---The agent has left: his claims and tokens are let go. His items and his journal stay under his name.
---@param agent AgentRef
function Kit:leave(agent)
  local name = self:name_of(agent)
  self.is_busy = self.is_busy or self.talking[name] ~= nil
  while self.claims.by_agent[name] do claims().drop(self, self.claims.by_agent[name][1] --[[@as Claim]]) end
  while self.tokens.by_agent[name] do tokens.drop(self, self.tokens.by_agent[name][1] --[[@as Token]]) end
end

---As `leave`, and nothing of the agent is kept, so that a newcomer may take his name.
---@param agent AgentRef
function Kit:forget(agent)
  local name = self:name_of(agent)
  self:leave(name)
  while self.talks.by_agent[name] do talks().drop(self, self.talks.by_agent[name][1] --[[@as Talk]]) end
  local joined = self.talking[name]
  if joined then require("kit/floor").finish(self, joined, { npc = joined.npc, broken_off = true }) end
  self.state.items[name], self.state.journals[name] = nil, nil
end

---A run has been saved, and its node is to be entered again. Its conversation waits for that.
---@package
---@param ticket integer
function Kit:suspend_run(ticket)
  if self.talks.by_ticket[ticket] then self.suspended[ticket] = true end
end

---@package
---@param old integer
---@param new integer The run that the saved one has become.
function Kit:resume_run(old, new)
  self.suspended[old] = nil
  -- Its `enter` comes next and takes the token again, unless a patch has taken that script off the node.
  tokens.drop_run(self, old)
  for _, claim in ipairs(self.claims:hand_over(old, new)) do claims().resume(self, claim --[[@as Claim]]) end
  for _, talk in ipairs(self.talks:hand_over(old, new)) do talks().resume(self, talk --[[@as Talk]]) end
end

---A run is gone without an `exit`, and what it has begun goes with it.
---@package
---@param ticket integer
function Kit:drop_run(ticket)
  self.suspended[ticket] = nil
  tokens.drop_run(self, ticket)
  while self.claims.by_ticket[ticket] do claims().drop(self, self.claims.by_ticket[ticket][1] --[[@as Claim]]) end
  while self.talks.by_ticket[ticket] do talks().drop(self, self.talks.by_ticket[ticket][1] --[[@as Talk]]) end
end

---@package
---@param agent any
---@param groups table<string, boolean>?
function Kit:adopt(agent, groups) require("kit/adoption").adopt(self, agent, groups) end

---@package
---@return table? # Nil while it holds nothing, so that a save is the same whether or not the kit has been loaded.
function Kit:save()
  local data = require("kit/state").write(self.state)
  for key, value in pairs(data) do
    if key ~= "claims_made" or value > 0 then return data end
  end
  return nil
end

---Raises an error if the data is damaged, and changes nothing.
---@package
---@param data any What `save` gave, or nil.
---@return KitState
function Kit.read(_, data) return require("kit/state").read(data) end

---@param kit Kit
---@param loaded KitState
local function reset(kit, loaded)
  kit.state, kit.claims, kit.talks = loaded, Errands.new(), Errands.new()
  kit.talking, kit.finished, kit.suspended, kit.is_busy = {}, {}, {}, loaded.talks[1] ~= nil
  if kit.host.has_dialogue() then conversations().declare(kit) end
  tokens.load(kit)
end

---@package
---@param loaded KitState What `read` gave.
function Kit:restore(loaded)
  reset(self, loaded)
  local changes = claims().load(self)
  self.host.tell({ type = "restored" })
  for _, change in ipairs(changes) do self.host.tell(change) end
  talks().load(self)
end

---@param host KitHost
---@return Kit
return function(host)
  local kit = setmetatable({ host = host, things = Things.new(), stirred = {}, approached = {}, waiting = {} }, Kit)
  kit.players, kit.reader, kit.texts = {}, false, false
  texts.load(kit)
  local yarn = { once = {}, visits = {}, seen = {}, defaults = {} }
  reset(kit, { items = {}, journals = {}, claims = {}, claims_made = 0, tokens = {}, talks = {}, yarn = yarn })
  return kit
end
