-- While an uninterruptible node runs, the nodes above it are only asked whether they would stop their branches.
-- Those that would are *claimants* for the length of the pass. Once none runs below one of them, the walk is held
-- until it is back at the highest such claimant, which then acts.

local guard, live, trace = require("guard"), require("live"), require("trace")

local commitment = {}

---@param slots Slots
---@param node TreeNode
---@return TreeNode? # The first uninterruptible node that runs below this one.
local function committed(slots, node)
  for slot = node.first_child, node.last_child do
    local child = slots[slot]
    if child and not child.is_due then
      if child.is_committed and slots[child.is_committed] then return child end
      local below = child.has_commitments and committed(slots, child)
      if below then return below end
    end
  end
  return nil
end

---@param library Library
---@return boolean
local function brings_death(library)
  for at = 1, library.events.count, 3 do
    if library.events[at] == "Died" then return true end
  end
  return false
end

---Says whether the walk is held, apart from any `actor`.
---@param slots Slots
---@param library Library
---@param is_held boolean
local function hold(slots, library, is_held)
  library.is_held = is_held or library.actor ~= false
  slots.is_restrained = library.is_held or slots.brain.fate ~= nil
end
commitment.hold = hold

---An uninterruptible node has just ended.
---@param slots Slots
---@param node TreeNode
function commitment.finish(slots, node)
  local library = node.library
  slots[node.is_committed] = false
  for _, claimant in ipairs(library.claimants) do
    if not committed(slots, claimant) then
      library.actor = claimant
      return hold(slots, library, true)
    end
  end
end

---Takes a pass to a node below which an uninterruptible one runs.
---@param slots Slots
---@param node TreeNode
---@param at integer|false
---@param is_old boolean It was entered before this tick.
---@return string? # "aborted" if its recheck has acted; nil if nothing is held off, so that the pass goes as usual.
function commitment.visit(slots, node, at, is_old)
  local library = node.library
  local by = not (is_old and library.stopped_by[node]) and committed(slots, node)
  if not by or brings_death(library) then return nil end
  local errors, claim, way = library.errors, nil, nil
  local is_rechecked = node.recheck and is_old and not guard.recheck_holds(slots, node, slots[node.run])
  if is_rechecked then
    claim = node
  elseif node.rule.claim then
    claim, way = node.rule.claim(slots, node, at)
  elseif is_old and node.would_stop and node.rule.act then
    claim = node.would_stop(slots, node)
  end
  -- An error is never held off.
  local is_own_doing = claim and not way and (claim == node or claim.number == slots[node.child].number)
  if is_own_doing and library.errors ~= errors then return nil end

  local was_held = library.is_held
  if at and is_old and node.kind == "timeout" and node.would_stop(slots, node) then hold(slots, library, true) end
  if claim then
    if node.is_traced then trace.explain(claim, { what = "held_off", by = by.info }) end
    library.claimants[#library.claimants + 1] = node
  end
  local status = live.refresh(slots, node, at) or (node.rule.advance_undisturbed or node.advance)(slots, node, at)
  if claim then library.claimants[#library.claimants] = nil end
  local acts = library.actor == node
  if acts then library.actor = false end
  hold(slots, library, was_held)
  if not acts then return status end
  if not is_rechecked then return node.rule.act(slots, node, claim, at, way) end
  if node.is_traced then trace.explain(node, { what = "recheck", holds = false }) end
  return status == "running" and "aborted" or "failure"
end

return commitment
