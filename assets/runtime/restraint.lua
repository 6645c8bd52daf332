-- When a node that is due may not start: below a node that is about to stop its branch, and once the agent is gone.
-- Such a node counts as running, though it is never entered. `slots.is_restrained` says that either may be so.
--
-- A dead agent's node is *set off* if the event `Died` has opened its guard, or has ended a node or taken a
-- transition below it. The children of such a node start as usual. Any other node is entered only on the way to one
-- whose guard `Died` opens.

local guard, trace = require("guard"), require("trace")

local restraint = {}

local CHOOSERS = { priority = true, weighted = true, utility = true, schedule = true }

local function stay() return "running" end

---Takes the place of a node that was due.
---@param node TreeNode
---@return "running", TreeNode
local function stand_in(node)
  local own = { is_due = true, visit = stay, only_leads = false, is_restless = true }
  return "running", setmetatable(own, { __index = node })
end

---@param node TreeNode
---@return boolean
local function can_start(node) return node.kind ~= "condition" and node.kind ~= "disabled" end

local opening

---Whether `Died` opens the guard of this node, or one on the way down from it.
---@param slots Slots
---@param node TreeNode
---@return boolean
local function is_opened(slots, node)
  local found = can_start(node) and opening(slots, node)
  return found == "own" or found == "below"
end

---Whether the node is one of several alternatives, of which `Died` opens another.
---@param slots Slots
---@param node TreeNode
---@return boolean
local function is_in_the_way(slots, node)
  local parent = node.parent
  for _, other in ipairs(parent and CHOOSERS[parent.kind] and parent or {}) do
    if other.number ~= node.number and is_opened(slots, other) then return true end
  end
  return false
end

---What the event `Died` does to the guards of a branch.
---@param slots Slots
---@param node TreeNode
---@return "closed"|"unrelated"|"below"|"own" # "below" if it opens a guard farther down, and "own" if the node's.
function opening(slots, node)
  local library = node.library
  library.has_heard_death = false
  if not (guard.holds(slots, node) and guard.leading_conditions_hold(slots, node)) then return "closed" end
  if library.has_heard_death then return "own" end
  local first = node.leading + 1
  local last = (node.kind == "sequence" or node.kind == "states") and math.min(first, node.count) or node.count
  for place = first, last do
    if is_opened(slots, node[place]) then return "below" end
  end
  return "unrelated"
end

---Tries a node while the brain is restrained.
---@param slots Slots
---@param node TreeNode
---@return string status, TreeNode? # And what its parent is to note as running, if that is not the node.
function restraint.try(slots, node)
  local brain, parent = slots.brain, node.parent
  if node.library.is_held or brain.fate == "left" then return stand_in(node) end
  if not can_start(node) then return (node.try(slots, node)) end
  local found = parent and brain.set_off[parent.number] and "own" or opening(slots, node)
  if found == "closed" then
    if node.tells_steps then trace.step(node, "pass", node.if_closed) end
    return node.if_closed
  elseif found == "unrelated" then
    if is_in_the_way(slots, node) then return "failure" end
    return stand_in(node)
  end
  brain.set_off[node.number] = found == "own"
  return (node.try(slots, node))
end

---Notes that `Died` has ended this node, or has made one of its tests true. What follows may start, but no further
---round of a repeat or entry of a schedule.
---@param slots Slots
---@param node TreeNode?
local function set_off(slots, node)
  while node do
    if node.kind ~= "repeat" and node.kind ~= "each" and node.kind ~= "schedule" then
      slots.brain.set_off[node.number] = true
    end
    node = node.parent
  end
end

---As `guard.test`, and notes if it is a dead agent's `Died` that makes the test true.
---@param slots Slots
---@param node TreeNode
---@param test Expression
---@param at integer|false
---@param run integer?
---@return boolean?
function restraint.test(slots, node, test, at, run)
  local library = node.library
  library.has_heard_death = false
  local holds = guard.test(slots, node, test, at, run)
  if holds and library.has_heard_death and slots.brain.fate == "dead" then set_off(slots, node) end
  return holds
end

---Whether the machine may take a transition of its current state's, whose test is true.
---@param slots Slots
---@param machine TreeNode
---@return boolean
function restraint.allows_transition(slots, machine)
  local brain = slots.brain
  return brain.fate ~= "dead" or brain.set_off[machine.number] == true
end

---Whether a transition from any state may be taken, whose test has just been true.
---@param slots Slots
---@param machine TreeNode
---@return boolean
function restraint.allows_leaving_any_state(slots, machine)
  return slots.brain.fate ~= "dead" or machine.library.has_heard_death
end

---Takes a pass to a running node while the brain is restrained.
---@param slots Slots
---@param node TreeNode
---@param at integer|false
---@param advance fun(slots: Slots, node: TreeNode, at: integer|false): string
---@return string
function restraint.advance(slots, node, at, advance)
  if slots.brain.fate ~= "dead" then return advance(slots, node, at) end
  local library, child = node.library, slots[node.child]
  library.has_heard_death = at and library.events[at] == "Died"
  local status = advance(slots, node, at)
  if status == "running" then return status end
  if node.kind == "action" and library.has_heard_death then set_off(slots, node) end
  -- The move that fails with the agent must not end the selector before `Died` has interrupted it.
  if at and node.kind ~= "schedule" and CHOOSERS[node.kind] and type(library.stopped_by[node]) == "table" then
    status, slots[node.child] = stand_in(child)
  end
  return status
end

---Asks, in an event pass, whether the update pass is to stop this running node's branch. A yes stands until then.
---`library.stopped_by` notes the cause: true for the node's recheck, or else the child that its kind has named.
---@param slots Slots
---@param node TreeNode
---@return boolean
function restraint.is_to_stop(slots, node)
  local causes = node.library.stopped_by
  local cause = causes[node]
  if node.recheck and cause ~= true and not guard.recheck_holds(slots, node, slots[node.run]) then
    causes[node] = true
  elseif not cause and node.would_stop then
    causes[node] = node.would_stop(slots, node)
  end
  return causes[node] ~= nil
end

return restraint
