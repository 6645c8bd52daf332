-- A starter host, with what the exported trees need. It is yours to change, and no export overwrites it.
-- It has the bodies: where agents and things are, moving, health and showing. Items, the journal, claims, tokens
-- and conversations are the library's kit. Each place marked ENGINE has a plain stand-in for your game's own.
--
--   local world = require("host").new(library)
--   world.places.home = { x = 4, y = 3 }
--   world:add("tom", 1, 1):think("commuter")
--   world:set_player(world:add("hero", 2, 1)) --? agent:talk_to agent:converse
--   world:update(dt)   -- once a frame
--   local saved = world:save()   -- plain data, for world:restore(saved)

---@alias Spot { x: number, y: number, alive: boolean? }

---@class HostAgent: Spot
---@field name string
---@field world HostWorld
---@field alive boolean False once it has died or left.
---@field brains Brain[]
---@field is_spawned boolean It was added after the first update.
---@field is_reader boolean? The lines of its conversations wait until it goes on. --? agent:talk_to agent:converse
local Agent = {}
Agent.__index = Agent

---@class HostWorld
---@field library Library
---@field places table<string, Spot>
---@field everyone HostAgent[] In the order in which they were added.
---@field named table<string, HostAgent> Also those who have died or left, until another takes the name.
---@field player HostAgent? --? agent:talk_to agent:converse
---@field outbox table[]? While the brains tick: the events that have been sent, which all hear in the next update.
---@field chores fun(world: HostWorld, dt: number)[] What happens in each update, after the brains have ticked.
---@field on table<string, fun(world: HostWorld, change: table)> What happens for each type of the kit's changes.
local World = { Agent = Agent, chores = {}, on = {} }
World.__index = World

---@param name string
---@return string # `wolf` for `wolf#2`, and `herb` for `herb 3`.
local function kind_of(name) return (name:gsub("[ #]%d+$", "")) end

--? moves sight agent:distance_to agent:attack agent:interact Interact agent:nearest_item agent:pick_up world:path
---@param a Spot
---@param b Spot
---@return number # Infinity if `b` is an agent who has died or left.
local function distance(a, b)
  if b.alive == false then return math.huge end
  return math.sqrt((a.x - b.x) ^ 2 + (a.y - b.y) ^ 2)
end

---@param library Library
---@param options { hour: number?, day_seconds: number?, seed: integer? }?
---@return HostWorld
function World.new(library, options)
  options = options or {}
  local world = setmetatable({
    library = library, seed = options.seed or 0, everyone = {}, named = {}, places = {}, things = {}, items = {}, taken = {},
    tick = 0, time = 0, day = 1, hour = options.hour or 8, day_seconds = options.day_seconds or 240, timers = {},
    turn_based = false, --? world.turn_based
    width = 0, height = 0, --? world.width world.height
  }, World)
  local listener = library.on_change
  function library.on_change(change)
    if world.on[change.type] then world.on[change.type](world, change) end
    if listener then listener(change) end
  end
  return world
end

---@param name string No living agent may have it.
---@param x number
---@param y number
---@return HostAgent
function World:add(name, x, y)
  assert(not (self.named[name] and self.named[name].alive), "two agents have one name")
  local agent = setmetatable({
    world = self, name = name, kind = kind_of(name), x = x, y = y, brains = {}, alive = true, is_spawned = self.tick > 0,
    speed = 3, moving = false, vx = 0, vy = 0, heading = 0, --? moves agent.speed agent.moving agent.vx agent.vy agent.heading
    tags = {}, --? agent:is agent:kills agent:nearest agent:all_within
    sight = 8, --? sight
    animations = {}, --? agent:play
    health = 100, max_health = 100, --? health agent.health agent.max_health
    killed = {}, --? health
  }, Agent)
  self.library:remove(self.named[name])
  self.library:add(agent, name)
  self.everyone[#self.everyone + 1], self.named[name] = agent, agent
  return agent
end

---Starts one more brain for the agent, with a seed of its own and the blackboard of the others.
---@param tree string
---@param options SpawnOptions?
---@return Brain
function Agent:think(tree, options)
  local seed, words = self.world.seed, self.name .. "/" .. #self.brains
  for index = 1, #words do seed = (seed * 131 + words:byte(index)) % 2147483647 end
  local spawn = { agent = self, world = self.world, name = self.name, seed = seed, bb = self.bb }
  for key, value in pairs(options or {}) do spawn[key] = value end
  local brain = self.world.library:spawn(tree, spawn)
  self.brains[#self.brains + 1], self.bb = brain, brain.bb
  return brain
end

---@param event string
---@param data any
---@param ticket integer? With one, only the node that it came from hears the event.
function Agent:send(event, data, ticket)
  local outbox = self.world.outbox
  for _, brain in ipairs(self.brains) do
    if outbox then outbox[#outbox + 1] = { brain, event, data, ticket } else brain:send(event, data, ticket) end
  end
end

---@param dt number
---@param is_paused boolean? No time passes. Only an attached editor that has paused the game can still step the brains.
function World:update(dt, is_paused)
  if is_paused and not self.library:is_paused() then return end
  if not is_paused then
    local hours = self.hour + dt * 24 / self.day_seconds
    self.tick, self.time, self.day, self.hour = self.tick + 1, self.time + dt, self.day + math.floor(hours / 24), hours % 24
  end
  local outbox = self.outbox or {}
  self.outbox = outbox
  for _, agent in ipairs(self.everyone) do
    for _, brain in ipairs(agent.brains) do brain:tick(dt) end
  end
  self.outbox = nil
  for _, sent in ipairs(outbox) do sent[1]:send(sent[2], sent[3], sent[4]) end
  if is_paused then return end
  for _, chore in ipairs(self.chores) do chore(self, dt) end
  self.library:update(dt)
end

---Calls `act` after so many seconds, with the ticket of the node that is running now.
---@param seconds number
---@param act fun(ticket: integer?)
function World:after(seconds, act)
  self.timers[#self.timers + 1] = { due = self.time + seconds, ticket = self.library:ticket(), act = act }
end

table.insert(World.chores, function(world)
  local timers = world.timers
  world.timers = {}
  for _, timer in ipairs(timers) do
    if timer.due <= world.time + 1e-9 then timer.act(timer.ticket) else table.insert(world.timers, timer) end
  end
end)

---@param target string|table A name, an agent or a point.
---@return Spot
function World:locate(target)
  if type(target) == "table" then return target.x and target or { x = target[1], y = target[2] } end
  local found = self.places[target] or self.named[target] or self.things[target] or self.items[target]
  return found or error('there is no place, agent or thing "' .. tostring(target) .. '"', 0)
end

--? world:find
---@param name string
---@return HostAgent?
function World:find(name)
  local agent = self.named[name]
  return agent and agent.alive and agent or nil
end

--? world:place
---@param name string
---@return Spot?
function World:place(name) return self.places[name] or self.things[name] end

--? world:agents world:copies
---@param kind string?
---@return HostAgent[]
function World:agents(kind)
  local found = {}
  for _, agent in ipairs(self.everyone) do
    if agent.alive and (kind or agent.kind) == agent.kind then found[#found + 1] = agent end
  end
  return found
end

--? world:copies
---@param name string
---@return HostAgent[]
function World:copies(name) return self:agents(name) end

--? world:between
---@param from number|string An hour such as 8.5 or "08:30".
---@param to number|string
---@return boolean
function World:between(from, to)
  local function hour_of(time) return tonumber(time) or time:match("%d+") + time:match(":(%d+)") / 60 end
  from, to = hour_of(from), hour_of(to)
  if from <= to then return from <= self.hour and self.hour < to end
  return from <= self.hour or self.hour < to
end

--? agent:distance_to
---@param target string|table
---@return number
function Agent:distance_to(target) return distance(self, self.world:locate(target)) end

--? agent:cells_to
---@param target string|table
---@return number
function Agent:cells_to(target)
  local floor, spot = math.floor, self.world:locate(target)
  if spot.alive == false then return math.huge end
  return math.max(math.abs(floor(spot.x) - floor(self.x)), math.abs(floor(spot.y) - floor(self.y)))
end

--? agent:teleport
---@param target string|table
function Agent:teleport(target) self.x, self.y = self.world:locate(target).x, self.world:locate(target).y end

--? agent:is agent:kills agent:nearest agent:all_within
---@param word string Its name, its kind, or a key of its `tags`.
---@return boolean
function Agent:is(word) return word == self.name or word == self.kind or self.tags[word] ~= nil end

---Stops its brains, and takes it out of the world.
function Agent:leave()
  local everyone = self.world.everyone
  self.alive = false
  for _, brain in ipairs(self.brains) do brain:stop() end
  self.world.library:kit():leave(self) --? agent:claim agent:take_token
  for index = #everyone, 1, -1 do
    if everyone[index] == self then table.remove(everyone, index) end
  end
end

--? agent:remove
---It leaves once all brains have ticked.
function Agent:remove()
  self.alive = false
  for _, brain in ipairs(self.brains) do brain:leave() end
  self.world:after(0, function() self:leave() end)
end

-- What a save holds of an agent's body. Add your own fields here.
local SAVED_FIELDS = { "x", "y", "heading", "speed", "health", "is_spawned" }

---@param list any[]?
---@return any[]
local function copy_of(list)
  local copy = {}
  for index, item in ipairs(list or {}) do copy[index] = item end
  return copy
end

---The whole game as plain data: the library's save, with the clock and the bodies under `host`.
---@return table
function World:save()
  local save, bodies, gone, taken = self.library:save(), {}, {}, {}
  for _, agent in ipairs(self.everyone) do
    local body = { name = agent.name, alive = agent.alive, killed = copy_of(agent.killed) }
    for _, field in ipairs(SAVED_FIELDS) do body[field] = agent[field] end
    bodies[#bodies + 1] = body
  end
  for name, agent in pairs(self.named) do gone[name] = not agent.alive or nil end
  for name in pairs(self.taken) do taken[name] = true end
  save.host = { tick = self.tick, time = self.time, day = self.day, hour = self.hour, bodies = bodies, gone = gone, taken = taken }
  return save
end

---Goes on from what `save` gave, or from its JSON. Set the world up as for a new game first, or use the running one.
---A save that is refused raises an error, and changes nothing.
---@param save table|string
function World:restore(save)
  save = self.library:restore(save)
  local host = save.host
  if not host then return end
  self.tick, self.time, self.day, self.hour, self.timers = host.tick, host.time, host.day, host.hour, {}
  local bodies, is_present = {}, {}
  for _, body in ipairs(host.bodies or {}) do bodies[body.name] = body end
  for index = #self.everyone, 1, -1 do
    local agent = self.everyone[index]
    is_present[agent.name] = true
    if not bodies[agent.name] and (agent.is_spawned or (host.gone or {})[agent.name]) then agent:leave() end
  end
  for _, body in ipairs(host.bodies or {}) do
    local agent = self.named[body.name]
    if agent and not is_present[body.name] then table.insert(self.everyone, agent) end
    agent = agent or body.is_spawned and self:add(body.name, body.x, body.y)
    if agent then agent:restore(body, not is_present[body.name] and (save.agents or {})[body.name]) end
  end
  for name, item in pairs(self.taken) do self.items[name], self.taken[name] = item, nil end
  for name in pairs(host.taken or {}) do self.items[name], self.taken[name] = nil, self.items[name] end
end

---@param body table What a save holds of its body.
---@param saved SavedAgent|false|nil Its brains, if they are to be spawned again.
function Agent:restore(body, saved)
  for _, field in ipairs(SAVED_FIELDS) do
    if body[field] ~= nil then self[field] = body[field] end
  end
  self.alive, self.move, self.moving, self.animations = body.alive, nil, false, {}
  self.killed = copy_of(body.killed)
  if saved then self.brains = {} end
  for _, brain in ipairs(saved and saved.brains or {}) do
    if self.world.library.bundle.trees[brain.tree] then self:think(brain.tree) end
  end
  if not self.alive then self.world:after(0, function() self:leave() end) end
end

--? world:is_open
---ENGINE: whether an agent can stand there.
---@param target string|table
---@return boolean
function World:is_open(target) return self:locate(target) ~= nil end

--? world:is_clear sight
---ENGINE: whether no wall stands between the two.
---@param from string|table
---@param to string|table
---@return boolean
function World:is_clear(from, to) return self:locate(from) ~= nil and self:locate(to) ~= nil end

--? sight
---ENGINE: here it sees all round.
---@param target string|table
---@return boolean
function Agent:can_see(target)
  return distance(self, self.world:locate(target)) <= self.sight and self.world:is_clear(self, target)
end

--? agent:nearest agent:all_within
---ENGINE: here a `relation` is taken for a tag.
---@param range number
---@param options string|function|table|nil A tag, a filter, or a table with `tag`, `relation`, `visible` and `filter`.
---@return HostAgent[] # Nearest first.
function Agent:all_within(range, options)
  if type(options) ~= "table" then options = { [type(options) == "string" and "tag" or "filter"] = options } end
  local found, order, word = {}, {}, options.tag or options.relation
  for index, other in ipairs(self.world.everyone) do
    local fits = other ~= self and other.alive and distance(self, other) <= range and (not word or other:is(word))
    if fits and (not options.visible or self:can_see(other)) and (not options.filter or options.filter(other)) then
      found[#found + 1], order[other] = other, index
    end
  end
  table.sort(found, function(a, b)
    if distance(self, a) == distance(self, b) then return order[a] < order[b] end
    return distance(self, a) < distance(self, b)
  end)
  return found
end

--? agent:nearest
---@param options string|function|table|nil As for `all_within`, with a `range`.
---@return HostAgent?
function Agent:nearest(options) return self:all_within(type(options) == "table" and options.range or math.huge, options)[1] end

--? world:path
---ENGINE: the points of a way and its length, or nil if there is none.
---@param from string|table
---@param to string|table
---@return Spot[]?, number?
function World:path(from, to)
  from, to = self:locate(from), self:locate(to)
  return { from, to }, distance(from, to)
end

--? moves
---@alias Move { kind: string, target: Spot, options: table, ticket: integer? }
---ENGINE: moves the body on for one frame. Here it goes straight through anything.
---@param move Move
---@param dt number
---@return boolean? arrived True once it has, false if it never can, and nil while it is on its way.
function Agent:advance(move, dt)
  local gap, step = distance(self, move.target), self.speed * dt
  local left, speed = gap - (move.options.near or 0), self.speed
  if move.kind == "flee" then left, speed = (move.options.far or 8) - gap, -speed end --? agent:flee
  if move.kind == "face" or left <= 0 then return true end
  if gap == 0 then return false end --? agent:flee
  self.vx, self.vy = (move.target.x - self.x) / gap * speed, (move.target.y - self.y) / gap * speed
  self.x, self.y = self.x + self.vx * dt * math.min(1, left / step), self.y + self.vy * dt * math.min(1, left / step)
  return left <= step or nil
end

--? moves
---@param event string? What the node that began the move hears.
---@param reason string?
function Agent:end_move(event, reason)
  if event and self.move then self:send(event, event == "MoveFail" and { reason = reason } or nil, self.move.ticket) end
  self.move, self.moving, self.vx, self.vy = nil, false, 0, 0
end

--? moves
---A body has one move at a time, which belongs to the node that began it.
---@param kind string
---@param target string|table
---@param options table?
function Agent:begin_move(kind, target, options)
  local move = { kind = kind, target = self.world:locate(target), options = options or {} }
  move.ticket = self.world.library:ticket()
  if self.move and self.move.ticket ~= move.ticket then self:end_move("MoveFail", "replaced") end
  self.move, self.moving = move, true
  if not self.alive then self:end_move("MoveFail", "died") end
end

--? moves
table.insert(World.chores, function(world, dt)
  for _, agent in ipairs(world.everyone) do
    if agent.move and agent.move.target.alive == false then agent:end_move(agent.move.ticket and "MoveFail", "gone") end
    local arrived = nil
    if agent.move and not agent.is_talking then arrived = agent:advance(agent.move, dt) end
    -- A move that the game began has no ticket, and no node is told of its end.
    if arrived ~= nil then agent:end_move(agent.move.ticket and (arrived and "MoveFinish" or "MoveFail"), "no path") end
  end
end)

--? moves
function Agent:stop()
  if self.move and self.move.ticket == self.world.library:ticket() then self:end_move() end
end

--? agent:flee
---@param threat string|table
---@param options { far: number? }?
function Agent:flee(threat, options) self:begin_move("flee", threat, options) end

--? agent:halt
function Agent:halt() self:end_move("MoveFail", "halted") end

--? agent:set_speed
---@param speed number
function Agent:set_speed(speed) self.speed = speed end

--? agent:say agent:talk_to agent:converse
---ENGINE: shows a speech bubble.
---@param text string
function Agent:say(text) print(self.name .. ": " .. tostring(text)) end

--? agent:notify_server
---ENGINE: tells the server.
---@param message string
function Agent:notify_server(message) print(self.name .. " tells the server " .. message) end

--? agent:play
---ENGINE: plays an animation.
---@param name string
---@param seconds number?
function Agent:play(name, seconds)
  self.animation, self.animations[self.world.library:ticket() or 0] = name, { name = name, left = seconds or 1 }
end

--? agent:play
table.insert(World.chores, function(world, dt)
  for _, agent in ipairs(world.everyone) do
    local ended = {}
    for ticket, animation in pairs(agent.animations) do
      animation.left = animation.left - dt
      ended[#ended + 1] = animation.left <= 1e-9 and ticket or nil
    end
    table.sort(ended)
    for _, ticket in ipairs(ended) do
      agent:send("AnimationFinish", { name = agent.animations[ticket].name }, ticket ~= 0 and ticket or nil)
      agent.animations[ticket] = nil
    end
  end
end)

--? agent:talk_to agent:converse
---Conversations ask about the player, run their commands for him, and begin when he interacts. Call it once.
---@param agent HostAgent
---@param options { is_reader: boolean? }? A reader's lines wait for `go_on`. Any other line shows for 1.5 seconds.
function World:set_player(agent, options)
  self.player, agent.is_reader = agent, options and options.is_reader
  if self.library.bundle.trees["std/dialogue"] then agent:think("std/dialogue") end
  if agent.is_reader then self.library:kit():wait_for_reader(agent) end
end

--? agent:talk_to agent:converse
---@class HostLine A line or an option. It is given again after a restore, and when the language changes.
---@field id string? For its voice file.
---@field speaker string? An agent's name, or only a name.
---@field name string? The speaker's name as a player reads it.
---@field text string
---@field markup { name: string, position: integer, length: integer, properties: table? }[]?
---@field tags string[]?
---@field available boolean Whether an option can be picked.

--? agent:talk_to agent:converse
---ENGINE: shows a line to the player, or else to the agent who holds the conversation. Here it is a bubble,
---and a reader goes on at once.
---@param line HostLine
---@param go_on fun() To be called when the line has been read.
function Agent:show_line(line, go_on)
  local speaker = self.world.named[line.speaker or false] or self
  speaker:say(line.text)
  if self.is_reader then go_on() end
end

--? agent:talk_to agent:converse
---ENGINE: shows options, and greys out those that are not available. Here those are left out.
---@param options HostLine[]
---@param answer fun(index: integer): boolean It gives false for an option that is not available.
---@param go_on fun() To be called if none is available.
function Agent:show_options(options, answer, go_on)
  local choices, indexes = {}, {}
  for index, option in ipairs(options) do
    if option.available then choices[#choices + 1], indexes[#indexes + 1] = option.text, index end
  end
  if choices[1] then self:offer(choices, function(choice) answer(indexes[choice]) end) else go_on() end
end

--? agent:talk_to agent:converse
---ENGINE: lets the player pick an answer. Here it is always the first.
---@param _ string[] The choices.
---@param answer fun(index: integer) To be called once.
function Agent:offer(_, answer) answer(1) end

--? agent:talk_to agent:converse
---ENGINE: hides the line and the options, since his conversation has let him go.
function Agent:hide_dialogue() end

--? agent:converse
---ENGINE: carries out a command of Yarn that is no script, such as `camera wide`.
---@param text string
function World:command(text) print("<<" .. text .. ">>") end
function World.on.command(world, change) world:command(change.text) end

--? agent:talk_to agent:converse
---@param agent HostAgent
---@param holder string? The agent whose node holds the conversation that he is now in. He stands still meanwhile.
local function set_conversation(agent, holder)
  if agent.is_talking and not holder then agent:hide_dialogue() end
  agent.is_talking, agent.talk_holder = holder ~= nil, holder
end
---@param world HostWorld
---@param change { type: string, agent: string, talkers: string[] }
local function hold_talkers(world, change)
  for _, name in ipairs(change.talkers) do
    if world.named[name] then set_conversation(world.named[name], change.type == "talk_begin" and change.agent or nil) end
  end
end
World.on.talk_begin, World.on.talk_end = hold_talkers, hold_talkers
function World.on.restored(world)
  for _, agent in pairs(world.named) do set_conversation(agent, nil) end
end

--? agent:talk_to agent:converse
---@param world HostWorld
---@param holder string
---@return HostAgent # The player if he is in the conversation that this agent holds, and otherwise that agent.
local function audience_of(world, holder)
  return world.player and world.player.talk_holder == holder and world.player or world.named[holder]
end
function World.on.line(world, change)
  audience_of(world, change.agent):show_line(change, function() world.library:kit():go_on(change.agent) end)
end
function World.on.options(world, change)
  local kit = world.library:kit()
  local function answer(index) return kit:answer(change.agent, index) end
  audience_of(world, change.agent):show_options(change.options, answer, function() kit:go_on(change.agent) end)
end
function World.on.answer(world, change)
  local speaker = world.named[change.speaker] or world.named[change.agent]
  speaker:say(change.text)
end

--? agent:play
---Ends the animation of the node that calls.
function Agent:cancel() self.animation, self.animations[self.world.library:ticket() or 0] = nil, nil end

--? bag
---Puts an item on the ground.
---@param name string Such as `herb 3`.
---@param x number
---@param y number
---@param count integer?
function World:put_item(name, x, y, count)
  self.items[name], self.taken[name] = { name = name, kind = kind_of(name), x = x, y = y, count = count or 1 }, nil
end

--? agent:nearest_item agent:pick_up agent:interact Interact
---@param word string A name or a kind.
---@return string?
function Agent:nearest_item(word)
  local best, least = nil, math.huge
  for name, item in pairs(self.world.items) do
    local gap = (name == word or item.kind == word) and distance(self, item)
    if gap and (gap < least or gap == least and name < best) then best, least = name, gap end
  end
  return best
end

--? agent:pick_up agent:interact Interact
---@param word string A name or a kind.
---@return boolean
function Agent:pick_up(word)
  local world = self.world
  local item = world.items[word] or world.items[self:nearest_item(word) or false]
  if not (item and self.alive) or distance(self, item) > 1.6 then return false end
  world.items[item.name], world.taken[item.name] = nil, item
  self:add_item(item.kind, item.count)
  self:send("PickedUp", { item = item.kind, count = item.count, thing = item.name })
  return true
end

--? agent:interact Interact
---Call it too when the player talks to an agent or uses a thing.
---@param target HostAgent|string
---@return boolean
function Agent:interact(target)
  target = self.world:locate(target)
  if not self.alive or self.is_talking or distance(self, target) > 1.6 then return false end
  local data = { by = self.name, with = target.name, kind = target.kind }
  self:send("Interact", data)
  if target.send then target:send("Interact", data) end
  if self.world.items[target.name] then self:pick_up(target.name) end
  return true
end

--? agent:claim agent:converse
---Adds a thing that agents use, such as a bed or a notice. Those for whom it has no place queue.
---@param name string
---@param x number
---@param y number
---@param places integer?
function World:put_thing(name, x, y, places)
  self.things[name] = self.library:kit():put_thing(name, { kind = kind_of(name), x = x, y = y, places = places })
end

--? health
---@param amount number
---@param by HostAgent|string|nil
function Agent:damage(amount, by)
  if not self.alive then return end
  by, self.health = by and self.world:locate(by), math.max(0, self.health - amount)
  self:send("Damaged", { amount = amount, by = by and by.name, health = self.health })
  if self.health > 0 then return end
  self.alive = false
  for _, brain in ipairs(self.brains) do brain:die() end
  self:send("Died", { by = by and by.name })
  self:end_move("MoveFail", "died") --? moves
  -- It stays for one more update, so that its brains can hear of this.
  self.world:after(0, function() self.world:after(0, function() self:leave() end) end)
  if not by then return end
  table.insert(by.killed, self.name)
  by:send("Killed", { name = self.name, kind = self.kind })
end

--? health
---@param amount number
function Agent:heal(amount)
  if self.alive then self.health = math.min(self.max_health, self.health + amount) end
end

--? agent:attack
---@param victim HostAgent|string
---@param damage number
---@param range number?
---@return boolean? # Nil if it is out of range, or either of the two is dead.
function Agent:attack(victim, damage, range)
  victim = self.world:locate(victim)
  if not self.alive or distance(self, victim) > (range or 1.5) then return nil end
  victim:damage(damage, self)
  return true
end

--? agent:kills
---@param word string? A name, a kind or a tag.
---@return integer
function Agent:kills(word)
  local count = 0
  for _, name in ipairs(self.killed) do
    local victim = self.world.named[name]
    if not word or word == kind_of(name) or victim and victim:is(word) then count = count + 1 end
  end
  return count
end

--? more
return World
