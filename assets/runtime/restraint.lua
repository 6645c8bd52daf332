-- When a node that is due may not start: below a node that is about to stop its branch, and once the agent is gone.
-- Such a node counts as running, though it is never entered. `slots.is_restrained` says that either may be so.

local guard, trace = require("guard"), require("trace")

local restraint = {}

local function stay() return "running" end

---Takes the place of a node that was due.
---@param node TreeNode
---@return "running", TreeNode
local function stand_in(node)
  local own = { is_due = true, visit = stay, only_leads = false, is_restless = true }
  return "running", setmetatable(own, { __index = node })
end

---Tries a node while the brain is restrained.
---@param slots Slots
---@param node TreeNode
---@return string status, TreeNode? # And what its parent is to note as running, if that is not the node.
function restraint.try(slots, node)
  local brain, library = slots.brain, node.library
  if library.is_held or brain.fate == "left" then return stand_in(node) end
  if node.kind == "condition" or node.kind == "disabled" then return (node.try(slots, node)) end
  if not library.follows_death then
    if not node.gate(slots, node) then
      library.follows_death = false
      if node.tells_steps then trace.step(node, "pass", node.if_closed) end
      return node.if_closed
    end
    if not library.follows_death then return stand_in(node) end
  end
  brain.first_run_after_death = brain.first_run_after_death or library.runs + 1
  return (node.try(slots, node))
end

---Notes whether what this running node does next follows from its agent's death.
---@param slots Slots
---@param node TreeNode
---@param at integer|false
function restraint.trace_cause(slots, node, at)
  local brain, library = slots.brain, node.library
  if brain.fate ~= "dead" then return end
  local is_told = at and node.acts and library.events[at] == "Died"
  library.follows_death = is_told or slots[node.run] >= (brain.first_run_after_death or math.huge)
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
