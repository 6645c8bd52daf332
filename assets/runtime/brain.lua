-- One agent's run of one tree.

local data, order, random = require("data"), require("order"), require("random")
local restore, saving, tick, walk = require("restore"), require("save"), require("tick"), require("walk")
local locale = require("locale")
local LEVELS, for_lua = require("trace").LEVELS, require("csharp").for_lua

local type = type

local EVENTS_A_TICK, NONE = 10000, {}

---@alias Queue { count: integer, [integer]: any } For each event: its name, its data, and its run or false.

---@class Brain: Stream
---@field slots Slots|false
---@field bb table The agent's blackboard.
---@field status string What the last tick returned.
---@field tick fun(brain: Brain, dt: number): string Delivers the waiting events, then updates what is running.
---@field tree Tree
---@field agent any
---@field world any
---@field name string?
---@field clock number
---@field root string|integer "running", "ended", "stopped", or the tick after which it is tried.
---@field ticks integer
---@field must_walk boolean|number In the next tick, or from this time on its clock.
---@field update function|false If it need not: the one hook that the tick calls.
---@field scope table|false That hook's `args`; false if it looks nothing up in the library's context.
---@field events Queue|false
---@field given table? The arguments that the game gave.
---@field args Input[]? Those and the tree's own.
---@field restoring Save?
---@field fate "dead"|"left"|nil What has become of its agent.
---@field set_off table<integer, boolean> By their numbers, the nodes whose children may start once it is dead.
---@field level integer? How much it tells `on_event`.
local Brain = {}

---Gives the brain a tree whose root is yet to be tried. Its blackboard, clock and events stay.
---@param brain Brain
---@param tree Tree
---@param saved Save? The next tick enters its nodes. Until then the kit holds what they have begun.
local function begin(brain, tree, saved)
  brain.tree, brain.slots, brain.root, brain.status = tree, false, 0, "running"
  brain.update, brain.must_walk = false, true
  if brain.given then
    brain.args = {}
    for index, input in ipairs(tree.args) do brain.args[index] = input end
    for name, value in order.pairs(brain.given) do brain.args[#brain.args + 1] = { name = name, plain = value } end
  end
  local is_unset = {}
  for _, key in ipairs(saved and saved.unset or NONE) do is_unset[key] = true end
  for _, key in ipairs(tree.keys) do
    if brain.bb[key] == nil and not is_unset[key] then brain.bb[key] = data.copy(tree.blackboard[key]) end
  end
  if not saved then return end
  brain.restoring, brain.status = saved, saved.status
  for _, node in ipairs(saved.nodes or NONE) do
    if node.run then tree.root.library.roster:tell_kit("suspend_run", node.run) end
  end
end

---Forgets the brain's nodes and events, and goes on from a save, or with none from the root. The arguments that it has
---been given win over the saved ones.
---@param brain Brain
---@param tree Tree
---@param saved Save?
local function restart(brain, tree, saved)
  for _, entry in ipairs(saved and saved.given or NONE) do
    brain.given = brain.given or {}
    if brain.given[entry.name] == nil then
      brain.given[entry.name] = data.unpack(entry.value, tree.root.library.find)
    end
  end
  brain.events = false
  begin(brain, tree, saved)
  if not saved then return end
  brain.clock, brain.fate, brain.set_off = saved.clock + 0.0, saved.fate, saved.fate and {}
  brain.first, brain.second = math.floor(saved.random[1]), math.floor(saved.random[2])
end

---@class SpawnOptions
---@field agent any What scripts see as `agent`.
---@field world any What scripts see as `world`.
---@field bb table? Brains of one agent are given the same. It wins over a saved one.
---@field seed integer? From 0 to 2^53; it decides every draw.
---@field name string? The agent's name in error reports.
---@field args table? Plain values for the tree's `args`.
---@field restore Save? What `brain:save()` gave.

---@param library Library
---@param tree Tree
---@param options SpawnOptions
---@param saved Save?
---@return Brain
local function new(library, tree, options, saved)
  local seed = options.seed or 0
  if type(seed) ~= "number" or seed % 1 ~= 0 or seed < 0 then error("pleach: a seed is a whole number from 0", 3) end
  -- Room for a few keys from the start keeps a new blackboard beside its brain in memory.
  local bb = options.bb or saved and data.unpack(saved.bb, library.find) or { a = nil, b = nil, c = nil, d = nil }
  -- Sixteen fields: one more would double the room that they take.
  local brain = setmetatable({
    update = false, clock = 0.0, bb = bb, agent = options.agent, world = options.world,
    scope = false, must_walk = true, name = options.name, slots = false, events = false,
    first = 0, second = 0, tree = tree, root = 0, ticks = 0, status = "running",
  }, library.class)
  brain.first, brain.second = random.start(seed)
  for name, value in pairs(options.args or NONE) do
    brain.given = brain.given or {}
    brain.given[name] = value
  end
  restart(brain, tree, saved)
  if saved and not library.brain then tick.leave_stage(library) end
  return brain
end

---Whether the run that a ticket names is one of this brain's, and has not ended.
---@param slots Slots
---@param node TreeNode|false
---@param ticket integer
---@return boolean
local function holds(slots, node, ticket)
  if not node or node.is_due then return false end
  -- A parent that is nothing but its kind's rule has no run of its own.
  if slots[node.run] == ticket and node.try ~= node.start then return true end
  for _, service in ipairs(node.services or {}) do
    if holds(slots, slots[service.slot], ticket) then return true end
  end
  for slot = node.first_child, node.last_child do
    if holds(slots, slots[slot], ticket) then return true end
  end
  return false
end

---Queues an event for every action that is running when the next tick delivers it.
---@param event string
---@param value any Its data.
---@param ticket integer? From `library:ticket()`: it goes to that run alone, and is dropped if that has ended.
function Brain:send(event, value, ticket)
  if type(event) ~= "string" then error("pleach: an event's name must be a string", 2) end
  -- In its own tick, the node that is being entered is not yet among those that run.
  local is_ticking = self.tree.root.library.brain == self
  if ticket and not (is_ticking or self.slots and holds(self.slots, self.slots[self.tree.top], ticket)) then return end
  if type(value) == "userdata" then value = for_lua(value) end
  local events = self.events or { count = 0 }
  local at = events.count
  if at >= 3 * EVENTS_A_TICK then
    -- A pause in the editor must not become an error in the game.
    if self.tree.root.library.recorder:is_paused() then return end
    error("pleach: more events were sent to one brain than the limit of " .. EVENTS_A_TICK .. " a tick", 2)
  end
  events[at + 1], events[at + 2], events[at + 3], events.count = event, value, ticket or false, at + 3
  self.events, self.update, self.must_walk = events, false, true
end

---@param brain Brain
---@param fate "dead"|"left"
local function restrain(brain, fate)
  brain.fate = brain.fate == "left" and "left" or fate
  brain.set_off = brain.set_off or {}
  if brain.slots then brain.slots.is_restrained = true end
end

---Says that its agent has died. From now on it starts only what the event `Died` sets off. A script may be running.
function Brain:die() restrain(self, "dead") end

---Says that its agent has left the world. From now on it starts no node. A script may be running.
function Brain:leave() restrain(self, "left") end

---Plain data, fit for a save file. Its `left_out` lists what was not plain data.
---@return Save
function Brain:save()
  tick.ensure_idle(self.tree.root.library)
  return saving.brain(tick.slots_of(self))
end

---@return NodeInfo[] # The nodes that are running, parents first.
function Brain:running()
  local found, slots = {}, tick.slots_of(self)
  local function add(node)
    if not node or node.is_due then return end
    found[#found + 1] = node.info
    for slot = node.first_child, node.last_child do add(slots[slot]) end
  end
  add(slots[self.tree.top])
  return found
end

---Says how much this brain tells the library's `on_event`.
---@package
---@param level "off"|"steps"|"params"|"calls"|"reasons"
function Brain:trace(level) self.level = LEVELS[level] or error("pleach: there is no such level", 2) end

---Before a reload: what the brain is to go on from afterwards. Its blackboard stays as it is, and so do
---the waiting events of one that starts again.
---@param brain Brain
---@param carries_on boolean?
---@return Save
local function set_aside(brain, carries_on)
  local saved = saving.nodes(tick.slots_of(brain), carries_on and brain.events, brain.tree.root.library.ids_or_names)
  if not carries_on then restore.start_again(saved) end
  return saved
end

---Aborts the running nodes that `tree` lacks, or with no tree all of them, whatever a listener raises.
---@param brain Brain
---@param tree Tree?
local function abort(brain, tree)
  local library, slots = brain.tree.root.library, tick.slots_of(brain)
  library.stage.take(brain)
  if brain.restoring and not tree then restore.drop_runs(library, brain.restoring) end
  if tree then restore.abort_unmatched(slots, tree) else walk.abort(slots, brain.tree.top) end
  if brain.status == "running" then brain.status = "aborted" end
  brain.root, brain.update, brain.must_walk, brain.restoring = "stopped", false, false, nil
  library.brain = false
end

---Aborts whatever runs, for good.
function Brain:stop()
  local library = self.tree.root.library
  tick.ensure_idle(library)
  abort(self)
  library.recorder:take_leave(self)
  tick.leave_stage(library)
end

---A metatable for one library's brains.
---@param tick_of fun(brain: Brain, dt: number): string
---@return table
local function class(tick_of)
  local methods = { tick = tick_of, stop = locale.fixed(Brain.stop) }
  for name, method in pairs(Brain) do methods[name] = methods[name] or method end
  return { __index = methods }
end

return { new = new, begin = begin, restart = restart, set_aside = set_aside, abort = abort, class = class }
