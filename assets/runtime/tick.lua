-- A tick: its passes, and the plan by which most ticks need none.

local guard, me, restore, walk = require("guard"), require("self_object"), require("restore"), require("walk")
local locale, restraint, trace = require("locale"), require("restraint"), require("trace")

local huge, pcall, type, unpack = math.huge, pcall, type, table.unpack or unpack

local REPLIES, outcome, current_locale = walk.REPLIES, walk.outcome, locale.current

local NO_EVENTS = { count = 0 }
-- What `args` means between ticks and in a tree that has none, so that a function which one brain made
-- never finds that brain's there when another calls it.
local NO_ARGS = setmetatable({}, {
  __newindex = function() error("this tree has no arguments to write to", 2) end,
  __metatable = false,
})

-- Up to so many slots are given their room at once, so that they take no more than they need.
local MOST_RESERVED = 1000

local M = { NO_EVENTS = NO_EVENTS }

---@class Slots A brain's state, under the numbers that its tree's nodes name.
---@field [integer] any
---@field brain Brain
---@field is_restrained boolean A node that is due may have to be kept from starting.

---Made at first use: most ticks read only the brain itself, and brains that are spawned together then
---lie together in memory.
---@param brain Brain
---@return Slots
local function slots_of(brain)
  if not brain.slots then
    local count = brain.tree.slots
    local reserved = math.min(count, MOST_RESERVED)
    local slots = { brain = brain, is_restrained = brain.fate ~= nil, unpack(NO_EVENTS, 1, reserved) }
    for slot = 1, count do slots[slot] = false end
    brain.slots = slots
  end
  return brain.slots
end
M.slots_of = slots_of

---@param library Library
local function ensure_idle(library)
  if library.brain then error("pleach: a script is running; tick, save, stop and reload only between ticks", 3) end
end
M.ensure_idle = ensure_idle

---Raises the error of one of the game's own listeners, if there was one.
---@param library Library
local function leave_stage(library)
  local fault = library.fault
  library.brain, library.run, library.context.args = false, false, NO_ARGS
  if not fault then return end
  library.fault = false
  error(fault, 0)
end
M.leave_stage = leave_stage

---@param brain Brain
---@param at integer|false
local function pass(brain, at)
  local tree, root, slots = brain.tree, brain.root, brain.slots
  if root == "running" then
    root = slots[tree.top]
    local status = root.visit(slots, root, at)
    if status == "running" then return end
    if not tree.loops and status ~= "skipped" then
      brain.status, brain.root, slots[tree.top] = status, "ended", false
      return
    end
    slots[tree.top] = false
  elseif at or type(root) ~= "number" or brain.ticks <= root then
    return
  end
  root = tree.root
  if root.uses_args then guard.fill_args(slots, root, root, brain.args or tree.args) end
  local status, stand_in = (slots.is_restrained and restraint.try or root.try)(slots, root)
  if stand_in then
    brain.status, brain.root = status, brain.ticks
  elseif status == "running" then
    brain.status, brain.root, slots[tree.top] = status, status, root
  else
    brain.status, brain.root = status, (tree.loops or status == "skipped") and brain.ticks or "ended"
  end
end

---What a tick with no events has to do: nothing (false), nothing until a time on the brain's clock (that time),
---one action's `update` (that action), or a whole walk (true).
---@alias Plan TreeNode|number|boolean

---`plan`, with what this running branch adds to it.
---@param slots Slots
---@param node TreeNode
---@param plan Plan
---@return Plan
local function plan_below(slots, node, plan)
  while node.only_leads do node = slots[node.child] end
  if node.is_restless then
    return true
  elseif node.kind == "action" then
    local update = slots[node.update]
    local wake = update and me.skips_until(slots[node.me], update)
    if slots[node.flag] then return true end
    if not update or wake == huge then return plan end
    if not wake then return plan and true or node end
    -- A little early, so that the walk alone decides in which tick the time has come.
    wake = wake * (1 - 1e-12) - 1e-6
    return not plan and wake or type(plan) ~= "number" or math.min(plan, wake)
  elseif node.plan then
    return node.plan(slots, node, plan, plan_below)
  end
  local child = slots[node.child]
  return not child or plan_below(slots, child, plan)
end

---A pass for each event, then the update pass, then the next tick's plan.
---@param library Library
---@param brain Brain
---@param dt number
---@param events Queue?
---@return string
local function walk_tree(library, brain, dt, events)
  library.dt, library.last_old_run = dt, library.runs
  if events and events.count > 0 then
    -- What scripts send meanwhile goes into the other queue.
    library.events, brain.events, library.openings = events, library.spare, library.spare_openings
    for at = 1, events.count, 3 do
      if library.steps then trace.heard(library, events[at], events[at + 1]) end
      pass(brain, at)
    end
    pass(brain, false)
    for at = 1, events.count do events[at] = false end
    library.events, library.spare, events.count = NO_EVENTS, events, 0
    for node in next, library.openings do library.openings[node] = nil end
    library.openings = false
    if next(library.stopped_by) then library.stopped_by = {} end
  else
    pass(brain, false)
  end
  local tree, slots, waiting = brain.tree, brain.slots, brain.events
  local top = slots[tree.top]
  local plan = waiting and waiting.count > 0 or top and plan_below(slots, top, false) or type(brain.root) == "number"
  if type(plan) == "table" then
    brain.update, brain.must_walk, slots[tree.planned] = slots[plan.update], false, plan
    brain.scope = plan.uses_args and slots[plan.scope].fields or not library.is_joined and NO_ARGS
  else
    brain.update, brain.must_walk = false, plan
  end
  leave_stage(library)
  return brain.status
end

---Makes the whole tick of a brain whose plan is no `update`, unless that needs a walk.
---@param brain Brain
---@param dt number
---@return boolean # Whether it has.
local function rest(brain, dt)
  local due = brain.must_walk
  if due and (due == true or brain.clock + dt >= due) then return false end
  brain.clock, brain.ticks = brain.clock + dt, brain.ticks + 1
  return true
end

---@class Stage Where a library's scripts find the brain that is being ticked.
---@field names fun(): any, any, table Its upvalues are `agent`, `world` and `bb`, for scripts to share.
---@field take fun(brain: Brain)
---@field show fun(bb: table, shared: table) Says what scripts see as the two blackboards.
---@field tick fun(brain: Brain, dt: number, is_in_c_locale: boolean?): string
---@field tick_in_c_locale fun(brain: Brain, dt: number, is_in_c_locale: true): string
---@field tick_all fun(list: Brain[], dt: number)

---@param library Library
---@return Stage
function M.stage(library)
  local context, stage = library.context, {}
  local agent, world, bb

  function stage.names() return agent, world, bb end

  local function take(brain)
    library.brain, agent, world, bb = brain, brain.agent, brain.world, brain.bb
    context.agent, context.world, context.bb, context.args, library.run = agent, world, bb, NO_ARGS, 0
  end
  stage.take = take

  function stage.show(own, shared) bb, context.bb, context.shared = own, own, shared end

  ---@param brain Brain
  ---@param dt number
  ---@return string
  local function walk_from_root(brain, dt)
    take(brain)
    slots_of(brain)
    local saved = brain.restoring
    if saved then
      brain.restoring = nil
      restore.enter(brain, saved)
    end
    brain.clock, brain.ticks = brain.clock + dt, brain.ticks + 1
    return walk_tree(library, brain, dt, brain.events)
  end

  ---Ends a tick whose one `update` has failed, or has said something.
  ---@param brain Brain
  ---@param dt number
  ---@param ok boolean
  ---@param reply any
  ---@return string
  local function take_up(brain, dt, ok, reply)
    local slots = brain.slots
    local action = slots[brain.tree.planned]
    local status = ok and brain.update and REPLIES[reply] or outcome(slots, action, ok, reply)
    if status == "running" then
      leave_stage(library)
      return status
    end
    slots[action.flag], library.run = status, 0
    context.agent, context.world, context.bb = agent, world, bb
    return walk_tree(library, brain, dt, nil)
  end

  function stage.tick(brain, dt, is_in_c_locale)
    local update = brain.update
    if library.brain then ensure_idle(library) end
    if not (dt >= 0 and dt < huge) then error("pleach: a tick's dt must be 0 seconds or more", 2) end
    if not update and rest(brain, dt) then return brain.status end
    if current_locale and current_locale() ~= "C" and not is_in_c_locale then
      return stage.tick_in_c_locale(brain, dt, true)
    end
    if not update then return walk_from_root(brain, dt) end
    -- Only one action has anything to do, unless it finishes. This is most ticks, so it does little else.
    library.brain = brain
    brain.clock = brain.clock + dt
    brain.ticks = brain.ticks + 1
    agent = brain.agent
    world = brain.world
    bb = brain.bb
    local scope = brain.scope
    if scope then context.agent, context.world, context.bb, context.args = agent, world, bb, scope end
    local ok, reply = pcall(update, dt)
    if scope then context.args = NO_ARGS end
    if ok and reply == nil and brain.update then
      library.brain = false
      return "running"
    end
    return take_up(brain, dt, ok, reply)
  end

  stage.tick_in_c_locale = locale.fixed(stage.tick)

  ---The place in its list of the brain whose `update` is being called with no `pcall` of its own.
  ---@type integer|false
  local updating = false

  ---@param list Brain[]
  ---@param first integer
  ---@param dt number
  local function tick_from(list, first, dt)
    local usual = library.class.__index.tick
    for index = first, huge do
      local brain = list[index]
      if not brain then return end
      local update = brain.update
      if update and brain.tick == usual and not brain.scope then
        library.brain = brain
        brain.clock = brain.clock + dt
        brain.ticks = brain.ticks + 1
        agent = brain.agent
        world = brain.world
        bb = brain.bb
        updating = index
        local reply = update(dt)
        updating = false
        if reply == nil and brain.update then library.brain = false else take_up(brain, dt, true, reply) end
      elseif update or brain.tick ~= usual then
        brain:tick(dt)
      elseif not rest(brain, dt) then
        walk_from_root(brain, dt)
      end
    end
  end

  function stage.tick_all(list, dt)
    local ok, fault = pcall(tick_from, list, 1, dt)
    while not ok do
      local failed = updating
      updating = false
      if not failed then error(fault, 0) end
      take_up(library.brain --[[@as Brain]], dt, false, fault)
      ok, fault = pcall(tick_from, list, failed + 1, dt)
    end
  end

  return stage
end

return M
