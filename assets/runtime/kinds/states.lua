-- A state machine. Its current state is running, resting or waiting.

local children, data, guard = require("children"), require("data"), require("guard")
local me, restraint, trace, walk = require("self_object"), require("restraint"), require("trace"), require("walk")

---@class Way A transition.
---@field place integer?
---@field ends string?
---@field on string?
---@field when Expression?
---@field number integer
---@field is_from_any boolean

---@type Kind
local states = {
  -- `current` is a place, and `since` the time at which that state became the current one. While it waits, `due_in`
  -- is the first walk whose update pass may try it. While it rests, `ending` is its result. `any_count` is how many
  -- transitions from any state come before the first that has been true in this pass.
  state = { "current", "since", "due_in", "ending", "any_count" },
  has_named_parts = true, never_skips_children = true, gate = guard.holds,
}

---Whether the transition is for a state that has ended so.
---@param way Way
---@param ending string|false
---@return boolean
local function fits(way, ending) return ending and (way.on == ending or way.on == "end") end

---The first true one of the current state's transitions. `self.elapsed` counts on while the state rests.
---@param slots Slots
---@param node TreeNode
---@param at integer|false
---@param ending string|false How the state has ended, if it has.
---@param with_watches boolean Those that have only a test count too.
---@return Way?
local function first_own(slots, node, at, ending, with_watches)
  local current, is_running = node[slots[node.current]], slots[node.child] and not slots[node.child].is_due
  local ways = current.next
  for index = 1, #ways do
    local way = ways[index]
    if (with_watches and not way.on) or fits(way, ending) then
      local lingering = not is_running and way.when and way.when.needs.me and me.of(slots, current)
      if lingering then
        -- With its flag set, it cannot be told to finish.
        slots[current.flag] = true
        me.count_from(lingering, slots[node.since])
      end
      local holds = not way.when or restraint.test(slots, current, way.when, at, is_running and slots[current.run])
      if lingering then me.leave(lingering) end
      if holds and restraint.allows_transition(slots, node) then return way end
    end
  end
  return nil
end

---@param slots Slots
---@param node TreeNode
---@param way Way?
---@return Way?
local function take(slots, node, way)
  if not way then return nil end
  if node.is_traced then
    local to = way.place and node[way.place].info
    local event = { what = "transition", from_any = way.is_from_any, number = way.number, to = to }
    trace.explain(node[slots[node.current]], event)
  end
  walk.abort(slots, node.child)
  return way
end

---The first true transition from any state, unless that leads to the current one.
---@param slots Slots
---@param node TreeNode
---@param at integer|false
---@return Way?
local function first_from_any(slots, node, at)
  for index = 1, slots[node.any_count] do
    local way = node.from_any[index]
    local holds = way.when and restraint.test(slots, node, way.when, at, slots[node.run])
    if holds and restraint.allows_leaving_any_state(slots, node) then
      slots[node.any_count] = index - 1
      return way.place ~= slots[node.current] and way or nil
    end
  end
  return nil
end

---@param state TreeNode
---@param ending string
---@return boolean # Whether one of its transitions may still be taken.
local function can_rest(state, ending)
  for _, way in ipairs(state.next) do
    if not way.on or fits(way, ending) then return true end
  end
  return false
end

---Goes from state to state, until one runs, rests or has to wait, or the machine ends.
---@param slots Slots
---@param node TreeNode
---@param at integer|false False too in the pass in which the machine was entered, whose event it must not hear.
---@param way { place: integer?, ends: string? }? Where to go first.
---@param status string? With no way: how the current state has ended.
---@return string
local function run(slots, node, at, way, status)
  local tried = {}
  while true do
    if way then
      if way.ends then return way.ends end
      local place, brain = way.place, slots.brain
      slots[node.current], slots[node.since], slots[node.due_in] = place, brain.clock, false
      slots[node.ending] = false
      if tried[place] then
        slots[node.due_in] = brain.ticks + 1
        if node.is_traced then trace.explain(node[place], { what = "waits" }) end
        return "running"
      end
      tried[place], status = true, children.try_in(slots, node.child, node[place])
      if status == "running" then return status end
    end
    local current = node[slots[node.current]]
    way = take(slots, node, first_from_any(slots, node, at) or first_own(slots, node, at, status, false))
    if not way then
      if not can_rest(current, status) then return status end
      slots[node.ending] = status
      if node.is_traced then trace.explain(current, { what = "rests" }) end
      return "running"
    end
  end
end

---Those that lead to a disabled state are left out.
---@param node TreeNode
---@param word string
---@param transitions table[]?
---@param builder Builder
---@param places table<string, integer>
---@return Way[]
local function read_ways(node, word, transitions, builder, places)
  local ways = {}
  for number, given in ipairs(transitions or {}) do
    local way = { place = places[given.to or false], ends = given["end"], on = given.on, number = number }
    if way.place or way.ends then
      way.is_from_any = word == "from_any"
      way.when = builder:test(node, word .. " " .. number, given.when)
      ways[#ways + 1] = way
    end
  end
  return ways
end

function states.read(node, source, builder)
  local count = 0
  node.places = {}
  for _, state in ipairs(source.children or {}) do
    if not state.disabled then count, node.places[state.id] = count + 1, count + 1 end
  end
  node.from_any = read_ways(node, "from_any", source.from_any, builder, node.places)
end

function states.read_child(state, source, builder, node)
  state.next, state.was = read_ways(state, "next", source.next, builder, node.places), source.was or {}
  for _, way in ipairs(state.next) do state.has_watches = state.has_watches or not way.on end
end

function states.start(slots, node, place)
  slots[node.any_count] = #node.from_any
  return node.count == 0 and "skipped" or run(slots, node, false, { place = place or 1 })
end

function states.advance(slots, node, at)
  slots[node.any_count] = #node.from_any
  local due_in = slots[node.due_in]
  local way = first_from_any(slots, node, at) or first_own(slots, node, at, slots[node.ending], true)
  if way then return run(slots, node, at, take(slots, node, way)) end
  local status = children.visit_in(slots, node.child, at)
  if status then return status == "running" and status or run(slots, node, at, nil, status) end
  local is_due = due_in and not at and slots.brain.ticks >= due_in
  return is_due and run(slots, node, at, { place = slots[node.current] }) or "running"
end

function states.claim(slots, node, at)
  slots[node.any_count] = #node.from_any
  local way = first_from_any(slots, node, at) or first_own(slots, node, at, false, true)
  return way and (node[way.place or 0] or node), way
end

function states.advance_undisturbed(slots, node, at)
  local status = children.visit_in(slots, node.child, at)
  -- A transition that was held off goes before the state's ending.
  if status == "running" or node.library.actor == node then return "running" end
  slots[node.any_count] = #node.from_any
  return run(slots, node, at, nil, status)
end

function states.act(slots, node, _, at, way)
  if not way.is_from_any then slots[node.any_count] = #node.from_any end
  return run(slots, node, at, take(slots, node, way))
end

function states.plan(slots, node, plan, plan_below)
  local running = slots[node.child]
  return not running or node.from_any[1] ~= nil or running.has_watches or plan_below(slots, running, plan)
end

function states.save(slots, node, saved, packer)
  local current = saved.running and node[slots[node.current]]
  if not current then return end
  saved.resume, saved.amount, saved.spent = current.info.id, slots[node.since], slots[node.due_in] and 1
  saved.succeeded, saved.failed = slots[node.ending] == "success" or nil, slots[node.ending] == "failure" or nil
  local memory = not slots[node.child] and current.me and slots[current.me] and rawget(slots[current.me], "memory")
  saved.held = type(memory) == "table" and packer:pack_table(memory, "node " .. current.info.id .. ": memory") or nil
end

function states.restore(slots, node, saved)
  slots[node.since] = saved and (saved.amount or 0) or slots.brain.clock
  slots[node.due_in] = saved and (saved.spent or 0) > 0 and 1 or false
  slots[node.ending] = saved and (saved.succeeded and "success" or saved.failed and "failure") or false
  return true
end

---Whether a node has this id, or has been put round one that has.
---@param node TreeNode
---@param id string
---@return boolean
local function holds_id(node, id)
  for _, child in ipairs(node.kind ~= "subtree" and node or {}) do
    if holds_id(child, id) then return true end
  end
  return node.info.id == id
end

---Goes on from a save that stands in a state which is gone.
---@param slots Slots
---@param node TreeNode
---@param id string
---@return string
local function start_heir(slots, node, id)
  for place, state in ipairs(node) do
    for _, former in ipairs(state.was) do
      if former == id then return states.start(slots, node, place) end
    end
  end
  local words = 'the save stands in state "' .. id .. '", which tree "' .. node.info.tree .. '" no longer has, '
    .. 'so node "' .. node.info.id .. '" fails; list that id in the "was" of the state that takes over'
  trace.tell(node.library, node.library.on_warning, words)
  return "failure"
end

function states.resume(slots, node, saved, restore_child, matches)
  if children.resume_one(slots, node, restore_child) then
    slots[node.current] = slots[node.child].place
    return "running"
  end
  if not saved.resume then return states.start(slots, node) end
  local place
  for _, state in ipairs(node) do place = place or holds_id(state, saved.resume) and state.place end
  if not place then
    matches.gone_states[saved.resume] = true
    return start_heir(slots, node, saved.resume)
  end
  if saved.child then return states.start(slots, node, place) end
  slots[node.current] = place
  local own = me.of(slots, node[place])
  if own then
    me.enter(own, 0, data.unpack(saved.held, node.library.find), true)
    me.leave(own)
  end
  return "running"
end

return states
