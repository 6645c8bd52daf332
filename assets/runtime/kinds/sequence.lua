-- Children in order, until one fails. Its flag says that one that is no condition has succeeded.

local children, data, guard = require("children"), require("data"), require("guard")
local try_restrained = require("restraint").try

---@type Kind
local sequence = { saved_flag = "succeeded", is_stateless = true, only_leads = true }

local function run_from(slots, node, first, succeeded)
  for place = first or 1, node.count do
    local child = node[place]
    local status, stand_in = (slots.is_restrained and try_restrained or child.try)(slots, child)
    if status == "failure" then return status end
    if status == "running" then
      slots[node.child], slots[node.flag] = stand_in or child, succeeded or false
      return status
    end
    if status == "success" and child.kind ~= "condition" then succeeded = true end
  end
  return (succeeded or (node.count > 0 and node.leading == node.count)) and "success" or "skipped"
end
sequence.start = run_from

---With `resume`, it goes from its leading conditions straight to the child that was aborted.
local function resume_from(slots, node, first, succeeded)
  first = first or 1
  if first <= node.leading + 1 and node.leading < node.count then
    for place = first, node.leading do
      local status = children.try_in(slots, node.child, node[place])
      if status == "failure" or status == "running" then return status end
    end
    first, slots[node.resume_at] = math.max(node.leading + 1, slots[node.resume_at] or 0), false
  end
  return run_from(slots, node, first, succeeded)
end

local function note_aborted(slots, node, status, aborted)
  if aborted and status == "aborted" then slots[node.resume_at] = aborted.place end
end

---@param source table
---@return integer # How many conditions come before its first other child.
function sequence.leading_conditions(source)
  local count = 0
  for _, child in ipairs(source.children or {}) do
    if not child.disabled and child.kind ~= "condition" then break end
    if not child.disabled then count = count + 1 end
  end
  return count
end

function sequence.read(node, source)
  node.leading = sequence.leading_conditions(source)
  if source.resume then node.state, node.start, node.finish = { "resume_at" }, resume_from, note_aborted end
end

function sequence.advance(slots, node, at)
  local child = slots[node.child]
  local status = child.visit(slots, child, at)
  if status == "running" then return status end
  slots[node.child] = false
  if status == "failure" then return status end
  return node.start(slots, node, child.place + 1, status == "success" or slots[node.flag])
end

function sequence.gate(slots, node) return guard.holds(slots, node) and guard.leading_conditions_hold(slots, node) end

function sequence.save(slots, node, saved)
  local aborted = node.resume_at and node[slots[node.resume_at]]
  saved.resume = aborted and aborted.info.id or nil
  for place = 1, saved.running and slots[node.child].place - 1 or 0 do
    saved.done = data.append(saved.done, node[place].info.id)
  end
end

function sequence.restore_lasting(slots, node, saved)
  if node.resume_at then slots[node.resume_at] = children.place_of(node, saved.resume) or false end
end

function sequence.resume(slots, node, saved, restore_child)
  if children.resume_one(slots, node, restore_child) then return "running" end
  return node.start(slots, node, children.next_place(node, saved), slots[node.flag])
end

return sequence
