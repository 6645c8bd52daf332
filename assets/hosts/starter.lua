-- A starter host, with what the exported trees need. It is yours to change, and no export overwrites it.
-- What needs no engine works as it is. Each place marked ENGINE has a plain stand-in for your game's own.
--
--   local world = require("host").new(library)
--   world.places.home = { x = 4, y = 3 }
--   world:add("tom", 1, 1):think("commuter")
--   world:update(dt)   -- once a frame

---@alias Spot { x: number, y: number, alive: boolean? }

---@class HostAgent: Spot
---@field name string
---@field world HostWorld
---@field alive boolean False once it has died or left.
---@field brains Brain[]
local Agent = {}
Agent.__index = Agent

---@class HostWorld
---@field library Library
---@field places table<string, Spot>
---@field everyone HostAgent[] In the order in which they were added.
---@field named table<string, HostAgent> Also those who have died or left, until another takes the name.
---@field chores fun(world: HostWorld, dt: number)[] What happens in each update, after the brains have ticked.
local World = { Agent = Agent, chores = {} }
World.__index = World

---@param name string
---@return string # `wolf` for `wolf#2`, and `herb` for `herb 3`.
local function kind_of(name) return (name:gsub("[ #]%d+$", "")) end

--? moves agent:distance_to agent:attack agent:claim agent:interact Interact agent:nearest_item agent:pick_up world:path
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
  return setmetatable({
    library = library, seed = options.seed or 0, everyone = {}, named = {}, places = {}, things = {}, items = {},
    tick = 0, time = 0, day = 1, hour = options.hour or 8, day_seconds = options.day_seconds or 240, timers = {},
    turn_based = false, --? world.turn_based
    width = 0, height = 0, --? world.width world.height
  }, World)
end

---@param name string No living agent may have it.
---@param x number
---@param y number
---@return HostAgent
function World:add(name, x, y)
  assert(not (self.named[name] and self.named[name].alive), "two agents have one name")
  local agent = setmetatable({
    world = self, name = name, kind = kind_of(name), x = x, y = y, brains = {}, alive = true,
    speed = 3, moving = false, vx = 0, vy = 0, heading = 0, --? moves agent.speed agent.moving agent.vx agent.vy agent.heading
    tags = {}, --? agent:is
    bag = {}, --? bag
    quests = {}, --? agent:journal agent:objective agent:quest_status
    health = 100, max_health = 100, --? health agent.health agent.max_health
    killed = {}, --? health
  }, Agent)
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
  for _, brain in ipairs(self.brains) do brain:send(event, data, ticket) end
end

---@param dt number
---@param is_paused boolean? Brains are ticked in a pause too, so that an attached editor can step them.
function World:update(dt, is_paused)
  if not is_paused then
    local hours = self.hour + dt * 24 / self.day_seconds
    self.tick, self.time, self.day, self.hour = self.tick + 1, self.time + dt, self.day + math.floor(hours / 24), hours % 24
  end
  for _, agent in ipairs(self.everyone) do
    for _, brain in ipairs(agent.brains) do brain:tick(dt) end
  end
  for _, chore in ipairs(is_paused and {} or self.chores) do chore(self, dt) end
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
    if timer.due <= world.time then timer.act(timer.ticket) else table.insert(world.timers, timer) end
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

--? world:agents
---@param kind string?
---@return HostAgent[]
function World:agents(kind)
  local found = {}
  for _, agent in ipairs(self.everyone) do
    if agent.alive and (kind or agent.kind) == agent.kind then found[#found + 1] = agent end
  end
  return found
end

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

--? agent:is
---@param word string Its name, its kind, or a key of its `tags`.
---@return boolean
function Agent:is(word) return word == self.name or word == self.kind or self.tags[word] ~= nil end

--? agent:remove health
---Stops its brains once all have ticked, and takes it out of the world.
function Agent:remove()
  local world = self.world
  self.alive = false
  for _, brain in ipairs(self.brains) do brain:leave() end
  world:after(0, function()
    for _, brain in ipairs(self.brains) do brain:stop() end
    for index = #world.everyone, 1, -1 do
      if world.everyone[index] == self then table.remove(world.everyone, index) end
    end
  end)
end

--? world:is_open
---ENGINE: whether an agent can stand there.
---@param target string|table
---@return boolean
function World:is_open(target) return self:locate(target) ~= nil end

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
  local left = gap - (move.options.near or 0)
  if move.kind == "face" or left <= 0 then return true end
  self.vx, self.vy = (move.target.x - self.x) / gap * self.speed, (move.target.y - self.y) / gap * self.speed
  self.x, self.y = self.x + self.vx * dt * math.min(1, left / step), self.y + self.vy * dt * math.min(1, left / step)
  return left <= step or nil
end

--? moves
---@param event string? What the node that began the move hears.
---@param reason string?
function Agent:end_move(event, reason)
  if event and self.move then self:send(event, { reason = reason }, self.move.ticket) end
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
end

--? moves
table.insert(World.chores, function(world, dt)
  for _, agent in ipairs(world.everyone) do
    if agent.move and agent.move.target.alive == false then agent:end_move(agent.move.ticket and "MoveFail", "gone") end
    local arrived = agent.move and agent:advance(agent.move, dt)
    -- A move that the game began has no ticket, and no node is told of its end.
    if arrived ~= nil then agent:end_move(agent.move.ticket and (arrived and "MoveFinish" or "MoveFail"), "no path") end
  end
end)

--? moves
function Agent:stop()
  if self.move and self.move.ticket == self.world.library:ticket() then self:end_move() end
end

--? agent:halt
function Agent:halt() self:end_move("MoveFail", "halted") end

--? agent:set_speed
---@param speed number
function Agent:set_speed(speed) self.speed = speed end

--? agent:say agent:talk_to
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
  self.animation = name
  self.world:after(seconds or 1, function(ticket) self:send("AnimationFinish", { name = name }, ticket) end)
end

--? agent:talk_to
---ENGINE: lets the player pick an answer. Here it is always the first.
---@param choices string[]
---@param answer fun(index: integer?) To be called once.
function Agent:offer(choices, answer)
  if choices[1] then self:say(choices[1]) end
  answer(choices[1] and 1)
end

--? agent:talk_to
---ENGINE: holds a dialogue. Here each line is said for a second.
---@param npc HostAgent|string
---@param lines string|(string|{ who: string?, text: string })[]
---@param choices string[]?
function Agent:talk_to(npc, lines, choices)
  local world = self.world
  npc, lines, choices = world:locate(npc), type(lines) == "table" and lines or { lines }, choices or {}
  local function is_on() return self.alive and npc.alive end
  for index, line in ipairs(lines) do
    if type(line) ~= "table" then line = { text = line } end
    local speaker = line.who == "me" and self or world:locate(line.who or npc)
    world:after(index - 1, function() if is_on() then speaker:say(line.text) end end)
  end
  world:after(#lines, function(ticket)
    self:offer(is_on() and choices or {}, function(index)
      local data = { npc = npc.name, index = index, choice = choices[index] }
      self:send("DialogFinish", is_on() and data or { npc = npc.name, broken_off = true }, ticket)
    end)
  end)
end

--? agent:cancel
---Ends the animation and the dialogue of the node that calls.
function Agent:cancel()
  local timers, ticket = self.world.timers, self.world.library:ticket()
  for index = #timers, 1, -1 do
    if timers[index].ticket == ticket then table.remove(timers, index) end
  end
  self.animation = nil
end

--? bag
---@param item string
---@return integer
function Agent:carries(item) return self.bag[item] or 0 end

--? bag
---@param item string
---@param count integer?
function Agent:add_item(item, count) self.bag[item] = self:carries(item) + (count or 1) end

--? agent:remove_item
---@param item string
---@param count integer?
---@return boolean
function Agent:remove_item(item, count)
  local has_enough = self:carries(item) >= (count or 1)
  if has_enough then self:add_item(item, -(count or 1)) end
  return has_enough
end

--? bag
---Puts an item on the ground.
---@param name string Such as `herb 3`.
---@param x number
---@param y number
function World:put_item(name, x, y) self.items[name] = { name = name, kind = kind_of(name), x = x, y = y } end

--? agent:nearest_item agent:claim
---@param agent HostAgent
---@param all table<string, table>
---@param word string A name or a kind.
---@param cost (fun(one: table): number)? Counts before distance.
---@return table?
local function nearest(agent, all, word, cost)
  local best, least = nil, math.huge
  for _, one in pairs(all) do
    local score = (one.name == word or one.kind == word) and distance(agent, one) + (cost and cost(one) or 0) * 1e6
    if score and (score < least or score == least and one.name < best.name) then best, least = one, score end
  end
  return best
end

--? agent:nearest_item
---@param item string
---@return string?
function Agent:nearest_item(item) return (nearest(self, self.world.items, item) or {}).name end

--? agent:pick_up agent:interact Interact
---@param name string
---@return boolean
function Agent:pick_up(name)
  local item = self.world.items[name]
  if not item or distance(self, item) > 1.6 then return false end
  self.world.items[name] = nil
  self:add_item(item.kind)
  self:send("PickedUp", { item = item.kind, count = 1, thing = name })
  return true
end

--? agent:interact Interact
---Call it too when the player talks to an agent or uses a thing.
---@param target HostAgent|string
---@return boolean
function Agent:interact(target)
  target = self.world:locate(target)
  if distance(self, target) > 1.6 then return false end
  local data = { by = self.name, with = target.name, kind = target.kind }
  self:send("Interact", data)
  if target.send then target:send("Interact", data) else self:pick_up(target.name) end
  return true
end

--? agent:claim
---Adds a thing that agents use, such as a bed. Those for whom it has no place queue.
---@param name string
---@param x number
---@param y number
---@param places integer?
function World:put_thing(name, x, y, places)
  self.things[name] = { name = name, kind = kind_of(name), x = x, y = y, places = places or 1, claims = {} }
end

--? agent:claim
---Tells each claimant whose turn has changed.
---@param thing table
local function call_turns(thing)
  for index, claim in ipairs(thing.claims) do
    local turn = math.max(0, index - thing.places)
    local data = { thing = thing.name, turn = turn, x = thing.x, y = thing.y + turn }
    if turn ~= claim.turn then claim.agent:send(turn == 0 and "Claimed" or "Queued", data, claim.ticket) end
    claim.turn = turn
  end
end

--? agent:claim
function Agent:release()
  local ticket = self.world.library:ticket()
  for _, thing in pairs(self.world.things) do
    for index = #thing.claims, 1, -1 do
      if thing.claims[index].ticket == ticket then table.remove(thing.claims, index) end
    end
    call_turns(thing)
  end
end

--? agent:claim
---@param word string A thing's name or kind.
---@param turn integer? Its turn before a restore.
function Agent:claim(word, turn)
  self:release()
  local thing = nearest(self, self.world.things, word, function(one) return math.max(0, #one.claims + 1 - one.places) end)
  if not thing then error('there is no thing "' .. tostring(word) .. '"', 0) end
  local place = #thing.claims + 1
  while turn and place > 1 and (thing.claims[place - 1].former or math.huge) > turn do place = place - 1 end
  table.insert(thing.claims, place, { agent = self, ticket = self.world.library:ticket(), former = turn })
  call_turns(thing)
end

--? agent:journal agent:objective
---@param quest string
---@param status string
---@param options { title: string?, stage: string? }?
function Agent:journal(quest, status, options)
  local old, new = self.quests[quest] or {}, options or {}
  local stage = new.stage or status == old.status and old.stage or nil
  local objectives = status == old.status and stage == old.stage and old.objectives or {}
  self.quests[quest] = { status = status, title = new.title or old.title, stage = stage, objectives = objectives }
end

--? agent:objective
---@param quest string
---@param text string
---@param have integer
---@param need integer
function Agent:objective(quest, text, have, need)
  if not self.quests[quest] then self:journal(quest, "active") end
  self.quests[quest].objectives[text] = { have = have, need = need }
end

--? agent:quest_status
---@param quest string
---@return string
function Agent:quest_status(quest) return self.quests[quest] and self.quests[quest].status or "waiting" end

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
  self.world:after(0, function() self.world:after(0, function() self:remove() end) end)
  if not by then return end
  table.insert(by.killed, self.kind)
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
---@param kind string?
---@return integer
function Agent:kills(kind)
  local count = 0
  for _, killed in ipairs(self.killed) do count = count + ((kind or killed) == killed and 1 or 0) end
  return count
end

--? more
return World
