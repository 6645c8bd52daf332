-- A tree is compiled either with short cuts or to tell its reasons. The two have the same slots, so a
-- brain can change from one to the other between any two ticks, and none of its scripts notices.

local HOOKS, trace = require("scripts").HOOKS, require("trace")

---A parent that took a short cut has no run of its own, so it is given one.
---@param slots Slots
---@param node TreeNode|false
local function give_runs(slots, node)
  if not node then return end
  if node.try == node.start then
    node.library.runs = node.library.runs + 1
    slots[node.run] = node.library.runs
  end
  for slot = node.first_child, node.last_child do give_runs(slots, slots[slot]) end
end

---@param brain Brain
---@param twin Tree
return function(brain, twin)
  local old, slots = brain.tree, brain.slots
  brain.tree, brain.update, brain.must_walk = twin, false, true
  if not slots then return end
  give_runs(slots, slots[old.top])
  local twins = {}
  for index, node in ipairs(twin.nodes) do
    twins[old.nodes[index]] = node
    for _, name in ipairs(HOOKS) do
      if slots[node[name]] then slots[node[name]] = trace.hook(node, name, slots[node[name]]) end
    end
  end
  for slot = 1, twin.slots do
    local value = slots[slot]
    local settled = type(value) == "table" and getmetatable(value)
    if twins[value] then
      slots[slot] = twins[value]
    elseif settled and twins[settled.__index] then
      settled.__index = twins[settled.__index]
    end
  end
end
