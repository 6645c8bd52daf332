-- Children until one succeeds. Its flag says that one has failed. When it interrupts, a child's mark is 1 if
-- its gate was last seen open. When it is weighted, the mark is the child's weight until it has been tried.

local children, guard = require("children"), require("guard")
local trace, walk = require("trace"), require("walk")
local try_restrained = require("restraint").try

-- Weights are capped, so that the sum of any number of them is still a number.
local HEAVIEST = 1e300

---@type Kind
local selector = { saved_flag = "failed", is_stateless = true, only_leads = true, gate = children.any_could_start }

---Tests and notes a child's gate.
---@param slots Slots
---@param node TreeNode
---@param place integer
---@param may_interrupt boolean
---@return boolean # Whether it interrupts, as it was noted closed and is now open.
local function note_gate(slots, node, place, may_interrupt)
  local slot, child = node.marks + place, node[place]
  local open = child.gate(slots, child)
  local was_open, interrupts = may_interrupt and slots[slot] ~= false, may_interrupt and open and not slots[slot]
  slots[slot] = open and 1
  if node.is_traced then
    trace.explain(child, { what = "gate", open = open, was_open = was_open, interrupts = interrupts })
  end
  return interrupts
end

local function run_from(slots, node, first, failed)
  for place = first or 1, node.count do
    local child = node[place]
    local status, stand_in = (slots.is_restrained and try_restrained or child.try)(slots, child)
    if status == "success" then return status end
    if status == "running" then
      slots[node.child], slots[node.flag] = stand_in or child, failed or false
      return status
    end
    failed = failed or status == "failure"
    if node.interrupt and place < node.count then note_gate(slots, node, place, false) end
  end
  return failed and "failure" or "skipped"
end
selector.start = run_from

---Draws among the untried children until one succeeds or runs.
local function draw_children(slots, node, _, failed)
  while true do
    local place = children.draw(slots, node)
    if not place then return failed and "failure" or "skipped" end
    local status = children.try_in(slots, node.child, node[place])
    if status == "running" then slots[node.flag] = failed or false end
    if status == "running" or status == "success" then return status end
    failed = failed or status == "failure"
  end
end

local function weigh_children(slots, node, _, failed)
  for place = 1, node.count do
    local weight = guard.weight(slots, node[place])
    if not weight then return "failure" end
    slots[node.marks + place] = weight > 0 and math.min(weight, HEAVIEST)
  end
  return draw_children(slots, node, nil, failed)
end

local function plan_with_gates(slots, node, plan, plan_below)
  local child = slots[node.child]
  return child.place > 1 or plan_below(slots, child, plan)
end

local function first_to_interrupt(slots, node)
  for place = 1, slots[node.child].place - 1 do
    if not slots[node.marks + place] and node[place].gate(slots, node[place]) then return node[place] end
  end
  return nil
end

function selector.read(node, source)
  node.kind, node.interrupt, node.go_on = source.mode, source.mode == "priority" and source.interrupt or false, run_from
  if source.mode == "weighted" then
    node.has_marks, node.start, node.go_on = true, weigh_children, draw_children
  elseif node.interrupt then
    node.has_marks, node.acts_on_update, node.only_leads, node.plan = true, true, false, plan_with_gates
    node.would_stop = first_to_interrupt
  end
end

function selector.read_child(child, source, builder, node)
  child.weight = node.kind == "weighted" and builder:amount(child, "weight", source.weight) or nil
end

---Goes on after the running child has ended so.
local function follow(slots, node, child, status)
  slots[node.child] = false
  if status == "success" then return status end
  if node.interrupt and child.place < node.count then note_gate(slots, node, child.place, false) end
  return node.go_on(slots, node, child.place + 1, status == "failure" or slots[node.flag])
end

function selector.advance(slots, node, at)
  local child = slots[node.child]
  if node.interrupt and not at then
    for place = 1, child.place - 1 do
      if note_gate(slots, node, place, true) or node.library.stopped_by[node] == node[place] then
        walk.abort(slots, node.child)
        return run_from(slots, node, place, false)
      end
    end
  end
  local status = child.visit(slots, child, at)
  return status == "running" and status or follow(slots, node, child, status)
end

function selector.advance_undisturbed(slots, node, at)
  local child = slots[node.child]
  local status = child.visit(slots, child, at)
  return status == "running" and status or follow(slots, node, child, status)
end

function selector.act(slots, node, higher)
  note_gate(slots, node, higher.place, true)
  walk.abort(slots, node.child)
  return run_from(slots, node, higher.place, false)
end

function selector.save(slots, node, saved)
  saved.marks = saved.running and node.has_marks and children.save_marks(slots, node, node.marks) or nil
end

function selector.restore(slots, node, saved)
  return not node.has_marks or children.restore_marks(slots, node, node.marks, saved and saved.marks)
end

function selector.resume(slots, node, saved, restore_child)
  if children.resume_one(slots, node, restore_child) then return "running" end
  return node.start(slots, node, children.next_place(node, saved), slots[node.flag])
end

return selector
