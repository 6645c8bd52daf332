-- A repeat with one round for each item of a list. Its flag is how the last round ended that was not skipped.

local children, data, guard, order = require("children"), require("data"), require("guard"), require("order")

local MOST_ROUNDS = 100000

---@type Kind
local each = { state = { "list", "items", "rounds_begun" }, gate = guard.holds }

---Rounds follow each other at once, so repeats within repeats could keep one tick going for ever.
---@param slots Slots
---@param node TreeNode
---@return true?
local function count_round(slots, node)
  local rounds, brain, tick = node.library.rounds, node.library.brains[slots.brain], slots.brain.ticks
  rounds.count = (rounds.brain == brain and rounds.tick == tick and rounds.count or 0) + 1
  rounds.brain, rounds.tick = brain, tick
  return rounds.count <= MOST_ROUNDS
    or guard.report(slots, node, "lists made more than " .. MOST_ROUNDS .. " rounds in one tick", "each")
end

---@param slots Slots
---@param node TreeNode
---@param status string
---@return boolean
local function goes_on_after(slots, node, status)
  if status == "success" or status == "failure" then slots[node.flag] = status end
  return status ~= "running" and status ~= node.ends
end

local function write(bb, key, item) bb[key] = item end

function each.read(node, source, builder)
  node.kind, node.ends = "each", source["until"]
  local expression = builder:expression_in(node, "each", source.each)
  node.source = { name = source.as, expression = expression, plain = not expression and source.each or nil }
  if not source.as then builder.refuse(node, 'needs "as"') end
end

function each.prepare(slots, node)
  local ok, value = guard.input(slots, node, node.source)
  if not ok then return nil end
  if value ~= nil and type(value) ~= "table" then
    return guard.report(slots, node, "it must be a list, not a " .. type(value), "each")
  end
  local given, list, items = value and (order.views[value] or value) or {}, {}, 0
  for _ in next, given do
    items = items + 1
    list[items] = rawget(given, items)
    if list[items] == nil then
      return guard.report(slots, node, "it must be a list, not a table with other keys", "each")
    end
  end
  slots[node.list], slots[node.items], slots[node.rounds_begun] = list, items, 0
  return true
end

function each.admits(slots, node) return slots[node.items] > 0 end

function each.start(slots, node)
  while slots[node.rounds_begun] < slots[node.items] do
    if not count_round(slots, node) then return "failure" end
    slots[node.rounds_begun] = slots[node.rounds_begun] + 1
    -- A save may have lost an item.
    local item = slots[node.list][slots[node.rounds_begun]]
    if item ~= nil then
      local ok, fault = pcall(write, slots.brain.bb, node.source.name, item)
      if not ok then return guard.report(slots, node, fault, "each") or "failure" end
      local status = children.try_in(slots, node.child, node[1])
      if not goes_on_after(slots, node, status) then return status end
    end
  end
  return slots[node.flag] or "skipped"
end

function each.advance(slots, node, at)
  local status = children.visit_in(slots, node.child, at)
  return goes_on_after(slots, node, status) and each.start(slots, node) or status
end

function each.save(slots, node, saved, packer)
  if not saved.running then return end
  saved.amount, saved.spent = slots[node.items], slots[node.rounds_begun]
  saved.succeeded, saved.failed = slots[node.flag] == "success" or nil, slots[node.flag] == "failure" or nil
  saved.held = packer:pack_table(slots[node.list], "node " .. saved.id .. ": each")
end

function each.restore(slots, node, saved)
  if not saved then return each.prepare(slots, node) end
  slots[node.list] = data.unpack(saved.held, node.library.find) or {}
  slots[node.items], slots[node.rounds_begun] = saved.amount or 0, saved.spent or 0
  return true
end

function each.resume(slots, node, saved, restore_child)
  slots[node.flag] = saved.succeeded and "success" or saved.failed and "failure" or false
  if children.resume_one(slots, node, restore_child) then return "running" end
  slots[node.rounds_begun] = math.max(slots[node.rounds_begun] - 1, 0)
  return each.start(slots, node)
end

return each
