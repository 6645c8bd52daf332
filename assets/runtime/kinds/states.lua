-- A state machine. Its current state is running, resting or waiting.

local children, data, guard = require("children"), require("data"), require("guard")
local me, trace, walk = require("self_object"), require("trace"), require("walk")

---@alias Way { place: integer?, ends: string?, on: string?, when: Expression?, number: integer }

---@type Kind
local states = {
  -- `current` is a place, and `since` the time at which that state became the current one. While it waits, `due_in`
  -- is the first walk whose update pass may try it.
  state = { "current", "since", "due_in" },
  version = 2, has_named_parts = true, never_skips_children = true, gate = guard.holds,
}

---The first of these transitions of the current state that fits. `self.elapsed` counts on while the state rests.
---@param slots Slots
---@param node TreeNode
---@param ways Way[]
---@param at integer|false
---@param status string? How the state has ended, if the ways are endings.
---@return Way?
local function first_own(slots, node, ways, at, status)
  local current, is_running = node[slots[node.current]], slots[node.child]
  for index = 1, #ways do
    local way = ways[index]
    if way.on == status or way.on == "end" then
      if not way.when then return way end
      local lingering = not is_running and way.when.needs.me and me.of(slots, current)
      if lingering then
        -- With its flag set, it cannot be told to finish.
        slots[current.flag] = true
        me.count_from(lingering, slots[node.since])
      end
      local holds = guard.test(slots, current, way.when, at, is_running and slots[current.run])
      if lingering then me.leave(lingering) end
      if holds then return way end
    end
  end
  return nil
end

---@param slots Slots
---@param node TreeNode
---@param way Way?
---@param from_any boolean
---@return Way?
local function take(slots, node, way, from_any)
  if not way then return nil end
  if node.is_traced then
    local to = way.place and node[way.place].info
    trace.explain(node[slots[node.current]], { what = "transition", from_any = from_any, number = way.number, to = to })
  end
  walk.abort(slots, node.child)
  return way
end

---@param slots Slots
---@param node TreeNode
---@param at integer|false
---@return Way? # The watch that has been taken.
local function watch(slots, node, at)
  for index = 1, #node.from_any do
    local way = node.from_any[index]
    if way.when and guard.test(slots, node, way.when, at, slots[node.run]) then
      if way.place ~= slots[node.current] then return take(slots, node, way, true) end
      break
    end
  end
  return take(slots, node, first_own(slots, node, node[slots[node.current]].watches, at), false)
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
      if tried[place] then
        slots[node.due_in] = brain.ticks + 1
        if node.is_traced then trace.explain(node[place], { what = "waits" }) end
        return "running"
      end
      tried[place], status = true, children.try_in(slots, node.child, node[place])
      if status == "running" then return status end
    end
    local current = node[slots[node.current]]
    way = take(slots, node, first_own(slots, node, current.endings, at, status), false)
    if not way then
      if not current.watches[1] then return status end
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
---@return Way[] watches, Way[] endings
local function read_ways(node, word, transitions, builder, places)
  local watches, endings = {}, {}
  for number, given in ipairs(transitions or {}) do
    local way = { place = places[given.to or false], ends = given["end"], on = given.on, number = number }
    if way.place or way.ends then
      way.when = builder:test(node, word .. " " .. number, given.when)
      table.insert(way.on and endings or watches, way)
    end
  end
  return watches, endings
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
  state.watches, state.endings = read_ways(state, "next", source.next, builder, node.places)
end

function states.start(slots, node, place)
  return node.count == 0 and "skipped" or run(slots, node, false, { place = place or 1 })
end

function states.advance(slots, node, at)
  local way, due_in = watch(slots, node, at), slots[node.due_in]
  if way then return run(slots, node, at, way) end
  local status = children.visit_in(slots, node.child, at)
  if status then return status == "running" and status or run(slots, node, at, nil, status) end
  local is_due = due_in and not at and slots.brain.ticks >= due_in
  return is_due and run(slots, node, at, { place = slots[node.current] }) or "running"
end

function states.plan(slots, node, plan, plan_below)
  local running = slots[node.child]
  return not running or node.from_any[1] ~= nil or running.watches[1] ~= nil or plan_below(slots, running, plan)
end

function states.save(slots, node, saved, packer)
  local current = saved.running and node[slots[node.current]]
  if not current then return end
  saved.resume, saved.amount, saved.spent = current.info.id, slots[node.since], slots[node.due_in] and 1
  local memory = not slots[node.child] and current.me and slots[current.me] and rawget(slots[current.me], "memory")
  saved.held = type(memory) == "table" and packer:pack_table(memory, "node " .. current.info.id .. ": memory") or nil
end

function states.restore(slots, node, saved)
  slots[node.since] = saved and (saved.amount or 0) or slots.brain.clock
  slots[node.due_in] = saved and (saved.spent or 0) > 0 and 1 or false
  return true
end

function states.resume(slots, node, saved, restore_child)
  if children.resume_one(slots, node, restore_child) then
    slots[node.current] = slots[node.child].place
    return "running"
  end
  local place = children.place_of(node, saved.resume)
  if not place or saved.child then return states.start(slots, node, place) end
  slots[node.current] = place
  local own = me.of(slots, node[place])
  if own then
    me.enter(own, 0, data.unpack(saved.held, node.library.find), true)
    me.leave(own)
  end
  return "running"
end

return states
