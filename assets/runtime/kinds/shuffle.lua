-- A sequence that draws the order of its children. A child's mark is 1 while it is untried, and the flag says that
-- one that is no condition has succeeded.

local children, data, sequence = require("children"), require("data"), require("kinds/sequence")

---@type Kind
local shuffle = {
  -- `resume_at` is the place of the child that was running when it was last aborted.
  state = { "resume_at" }, has_marks = true, saved_flag = "succeeded", only_leads = true, gate = sequence.gate,
}

---@param slots Slots
---@param node TreeNode
---@param current integer?
---@param done table<string, true>
local function mark_untried(slots, node, current, done)
  for place, child in ipairs(node) do
    slots[node.marks + place] = place > node.leading and place ~= current and not children.look_up(done, child) and 1
  end
end

---Goes on with the child at `place`, if that is given, and then with draws among the untried.
---@param slots Slots
---@param node TreeNode
---@param place integer|false|nil
---@return string
local function run_from(slots, node, place)
  place = place or children.draw(slots, node)
  while place do
    local status = children.try_in(slots, node.child, node[place])
    if status == "failure" or status == "running" then return status end
    if status == "success" and node[place].kind ~= "condition" then slots[node.flag] = true end
    place = children.draw(slots, node)
  end
  return (slots[node.flag] or (node.count > 0 and node.leading == node.count)) and "success" or "skipped"
end

function shuffle.read(node, source)
  node.leading, node.resumes = sequence.leading_conditions(source), source.resume
end

function shuffle.start(slots, node)
  for place = 1, node.leading do
    local status = children.try_in(slots, node.child, node[place])
    if status == "failure" or status == "running" then return status end
  end
  local aborted = slots[node.resume_at]
  slots[node.resume_at] = false
  if not aborted then mark_untried(slots, node, nil, {}) end
  return run_from(slots, node, aborted)
end

function shuffle.advance(slots, node, at)
  local status = children.visit_in(slots, node.child, at)
  if status == "failure" or status == "running" then return status end
  if status == "success" then slots[node.flag] = true end
  return run_from(slots, node)
end

function shuffle.finish(slots, node, status, aborted)
  if node.resumes and status == "aborted" and aborted and aborted.place > node.leading then
    slots[node.resume_at] = aborted.place
  end
end

function shuffle.save(slots, node, saved)
  local aborted = slots[node.resume_at]
  local current = saved.running and slots[node.child] and slots[node.child].place or aborted
  saved.resume = aborted and node[aborted].info.id or nil
  for place, child in ipairs((saved.running or aborted) and node or {}) do
    if place ~= current and not slots[node.marks + place] then saved.done = data.append(saved.done, child.info.id) end
  end
end

function shuffle.restore_lasting(slots, node, saved)
  local aborted = node.resumes and children.place_of(node, saved.resume)
  if not aborted or aborted <= node.leading then return end
  slots[node.resume_at] = aborted
  mark_untried(slots, node, aborted, children.done(saved))
end

function shuffle.resume(slots, node, saved, restore_child)
  local is_resumed = children.resume_one(slots, node, restore_child)
  local current = is_resumed and slots[node.child].place or children.place_of(node, saved.child)
  mark_untried(slots, node, current, children.done(saved))
  return is_resumed and "running" or run_from(slots, node, current)
end

return shuffle
