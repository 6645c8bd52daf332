-- What a kind says of itself, and the steps that kinds with children have in common.
-- A kind decides results; it never calls `enter` or `exit` itself.

local data, guard, restraint = require("data"), require("guard"), require("restraint")
local random, trace = require("random"), require("trace")

---@alias RestoreChild fun(child: TreeNode): TreeNode|false Enters a child that was running when it was saved.

---@class Kind Each file of `kinds/` returns one. It does what the Rust file of the same name does.
---@field read? fun(node: TreeNode, source: table, builder: Builder) Takes its own fields; may override the kind's.
---@field read_child? fun(child: TreeNode, source: table, builder: Builder, node: TreeNode) Takes a child's role.
---@field acts boolean? Its script runs as an action's does.
---@field offers? fun(slots: Slots, node: TreeNode, saved: SavedNode?): boolean Before `enter`: whether it acts now.
---@field is_activity boolean? Timelines show its runs, and with `has_named_parts` those of its children.
---@field has_named_parts boolean?
---@field never_skips_children boolean? A child fails if its guard is closed, and succeeds if it has nothing to do.
---@field state string[]? A brain keeps a slot for each name, as `slots[node.name]`. It starts as false.
---@field has_marks boolean? A brain keeps a slot for each child too, as `slots[node.marks + place]`.
---@field marks_each integer? So many slots for each child, in rows one after the other.
---@field saved_flag string? The name under which a save holds the `flag` of its run.
---@field is_stateless boolean? It notes nothing when it is entered or ends.
---@field only_leads boolean? While it runs, so does one child, and a tick has only that to attend to.
---@field is_restless boolean? Each update pass must reach it.
---@field acts_on_update boolean? An update pass does more there than go on to its children.
---@field is_parallel boolean? Several children may run at once. Each is noted in its mark.
---@field start? fun(slots: Slots, node: TreeNode): string What it does once it has been entered.
---@field advance? fun(slots: Slots, node: TreeNode, at: integer|false): string What it does with a pass.
---@field gate fun(slots: Slots, node: TreeNode): boolean Whether it could get going. It must draw nothing.
---@field plan? fun(slots: Slots, node: TreeNode, plan: Plan, plan_below: function): Plan If it is not its child's.
---@field prepare? fun(slots: Slots, node: TreeNode): any Works out its values, in its guard. Nil if that failed.
---@field admits? fun(slots: Slots, node: TreeNode): boolean The last part of its guard.
---@field would_stop? fun(slots: Slots, node: TreeNode): TreeNode? If an update pass would now stop its branch: the
---child that would take over, or else the one that would be stopped. It must note nothing.
---@field claim? fun(slots: Slots, node: TreeNode, at: integer|false): TreeNode?, Way? In place of `would_stop`, above
---an uninterruptible node.
---@field advance_undisturbed? fun(slots: Slots, node: TreeNode, at: integer|false): string Without what it claims.
---@field act? fun(slots: Slots, node: TreeNode, claim: TreeNode, at: integer|false, way: Way?): string Does that.
---@field finish? fun(slots: Slots, node: TreeNode, status: string, aborted: TreeNode|false) As a run ends.
---@field save? fun(slots: Slots, node: TreeNode, saved: SavedNode, packer: Packer) Whether or not it is running.
---@field restore? fun(slots: Slots, node: TreeNode, saved: SavedNode?): any In place of `prepare`, for a saved run.
---@field restore_lasting? fun(slots: Slots, node: TreeNode, saved: SavedNode) Takes up what outlasts a run.
---@field resume? fun(slots: Slots, node: TreeNode, saved: SavedNode, restore: RestoreChild, matches: Matches): string
---@field count_saved_run? fun(saved: SavedNode, clock: number): number Its `spent`, once the saved run has counted.

local children = {}

---Tries a child, and notes it in `slot` if it is then running.
---@param slots Slots
---@param slot integer
---@param child TreeNode
---@return string
local function try_in(slots, slot, child)
  local status, stand_in = (slots.is_restrained and restraint.try or child.try)(slots, child)
  if status == "running" then slots[slot] = stand_in or child end
  return status
end
children.try_in = try_in

---As `try_in`, but `slot` stays empty for a child that was kept from starting.
---@param slots Slots
---@param slot integer
---@param child TreeNode
---@return string
function children.try_or_leave(slots, slot, child)
  local status = try_in(slots, slot, child)
  if slots[slot] and slots[slot].is_due then slots[slot] = false end
  return status
end

---Takes a pass to the child that `slot` holds.
---@param slots Slots
---@param slot integer
---@param at integer|false
---@return string? # Nil if it holds none.
local function visit_in(slots, slot, at)
  local child = slots[slot]
  if not child then return nil end
  local status = child.visit(slots, child, at)
  if status ~= "running" then slots[slot] = false end
  return status
end
children.visit_in = visit_in

---The usual gate: the node's guard is open, and so is the gate of one of its children.
---@param slots Slots
---@param node TreeNode
---@return boolean
function children.any_could_start(slots, node)
  if not guard.is_open(slots, node) then return false end
  for place = 1, node.count do
    if node[place].gate(slots, node[place]) then return true end
  end
  return false
end

---@param slots Slots
---@param node TreeNode
---@param picked TreeNode
local function explain_draw(slots, node, picked)
  local weights = {}
  for place, child in ipairs(node) do
    if slots[node.marks + place] then weights[#weights + 1] = { child.info, slots[node.marks + place] } end
  end
  trace.explain(picked, { what = "draw", weights = weights })
end

---One draw among the children whose marks hold their weights. The mark of the one that wins is cleared.
---@param slots Slots
---@param node TreeNode
---@return integer? # Its place.
function children.draw(slots, node)
  local marks, total, place = node.marks, 0.0, nil
  for other = 1, node.count do
    if slots[marks + other] then total, place = total + slots[marks + other], other end
  end
  if not place then return nil end
  local mark = random.choose(slots.brain) * total
  for other = 1, place do
    mark = mark - (slots[marks + other] or 0)
    if mark < 0 then
      place = other
      break
    end
  end
  if node.is_traced then explain_draw(slots, node, node[place]) end
  slots[marks + place] = false
  return place
end

---Enters the one child that was running.
---@param slots Slots
---@param node TreeNode
---@param restore_child RestoreChild
---@return boolean # False if there is none.
function children.resume_one(slots, node, restore_child)
  for _, child in ipairs(node) do
    slots[node.child] = restore_child(child)
    if slots[node.child] then return true end
  end
  return false
end

---What `by_id` holds for a node. A save may know it by the id of a node that it has been put round.
---@generic T
---@param by_id table<string, T>
---@param node TreeNode
---@return T?
local function look_up(by_id, node)
  local found = by_id[node.info.id]
  if found ~= nil or node.count ~= 1 or node.kind == "subtree" then return found end
  return look_up(by_id, node[1])
end
children.look_up = look_up

---@param node TreeNode
---@param id string?
---@return integer?
function children.place_of(node, id)
  local sought = { [id or false] = true }
  for place, child in ipairs(node) do
    if look_up(sought, child) then return place end
  end
  return nil
end

---@param saved SavedNode
---@return table<string, true> # The ids of the children that it was done with.
function children.done(saved)
  local done = {}
  for _, id in ipairs(saved.done or {}) do done[id] = true end
  return done
end

---@param slots Slots
---@param node TreeNode A running parallel.
---@return string[]? # The ids of its children that have ended.
function children.ended(slots, node)
  local ids
  for place, child in ipairs(node) do
    if not slots[node.marks + place] then ids = data.append(ids, child.info.id) end
  end
  return ids
end

---The step by which a restored parallel enters a child that was running, or tries one that it was not done with.
---@param saved SavedNode
---@param restore_child RestoreChild
---@return fun(slots: Slots, slot: integer, child: TreeNode): string?
function children.resume_or_try(saved, restore_child)
  local done = children.done(saved)
  return function(slots, slot, child)
    slots[slot] = restore_child(child)
    return slots[slot] and "running" or not look_up(done, child) and children.try_or_leave(slots, slot, child) or nil
  end
end

---Where a node goes on whose running child could not be restored: with that child anew, or after the last
---that it had done.
---@param node TreeNode
---@param saved SavedNode
---@return integer
function children.next_place(node, saved)
  local done, after_done = children.done(saved), 1
  for place, child in ipairs(node) do
    if look_up(done, child) then after_done = place + 1 end
  end
  return children.place_of(node, saved.child) or after_done
end

---@param slots Slots
---@param node TreeNode
---@param before integer The slot before a row of marks.
---@return Entry[]? # One for each child whose mark is set.
function children.save_marks(slots, node, before)
  local entries
  for place, child in ipairs(node) do
    local mark = slots[before + place]
    if mark then entries = data.append(entries, { name = child.info.id, value = mark }) end
  end
  return entries
end

---Gives each child its saved mark, or false.
---@param slots Slots
---@param node TreeNode
---@param before integer
---@param entries Entry[]?
---@return true
function children.restore_marks(slots, node, before, entries)
  local marks = {}
  for _, mark in ipairs(entries or {}) do marks[mark.name] = mark.value ~= 0 and mark.value end
  for place, child in ipairs(node) do slots[before + place] = look_up(marks, child) or false end
  return true
end

---Completes a kind that runs its one child once.
---@param kind table What is particular to it.
---@param change? fun(node: TreeNode, status: string): string Gives its result from its child's.
---@return Kind
function children.decorator(kind, change)
  change = change or function(_, status) return status end
  local usual = { gate = children.any_could_start }
  function usual.start(slots, node) return change(node, try_in(slots, node.child, node[1])) end
  function usual.advance(slots, node, at) return change(node, visit_in(slots, node.child, at)) end
  function usual.resume(slots, node, _, restore_child)
    return children.resume_one(slots, node, restore_child) and "running" or node.start(slots, node)
  end
  for name, value in pairs(usual) do kind[name] = kind[name] or value end
  return kind
end

return children
