-- A selector that tries its children by score. Its marks say which are spent, and then hold their last scores.
-- Its flag says that one has failed.

local children, guard, spent = require("children"), require("guard"), require("spent")
local trace, walk = require("trace"), require("walk")

---@type Kind
local utility = {
  has_marks = true, marks_each = 2, has_named_parts = true, saved_flag = "failed",
  save = spent.save, restore = spent.restore,
}

---@param slots Slots
---@param node TreeNode
---@return integer? # The slot before the scores; nil if one has failed.
local function evaluate_scores(slots, node)
  local scores, running = node.marks + node.count, slots[node.child]
  for place = 1, node.count do
    local score = guard.weight(slots, node[place], running and running.place == place and not running.is_due)
    if not score then return nil end
    slots[scores + place] = score
  end
  if node.is_traced then
    local all = {}
    for place, child in ipairs(node) do
      all[place] = { child.info, math.max(-1e300, math.min(slots[scores + place], 1e300)) }
    end
    trace.explain(node, { what = "scores", scores = all })
  end
  return scores
end

---Whether the selector goes on to another child after this one stands so. If it does, this one is spent.
---@param slots Slots
---@param node TreeNode
---@param child TreeNode
---@param status string
---@return boolean
local function passes_over(slots, node, child, status)
  if status == "running" or status == "success" then return false end
  slots[node.flag] = slots[node.flag] or status == "failure"
  spent.add(slots, node, child.place, child.gate(slots, child))
  return true
end

---Tries the best child that is not spent, until one runs or succeeds.
---@param slots Slots
---@param node TreeNode
---@return string
local function run_best(slots, node)
  while true do
    local scores, highest, best = evaluate_scores(slots, node), 0, nil
    if not scores then return "failure" end
    for place = 1, node.count do
      if slots[scores + place] > highest and not slots[node.marks + place] then
        highest, best = slots[scores + place], node[place]
      end
    end
    if not best then return slots[node.flag] and "failure" or "skipped" end
    local status = children.try_in(slots, node.child, best)
    if not passes_over(slots, node, best, status) then return status end
  end
end

---@param slots Slots
---@param node TreeNode
---@param scores integer
---@return TreeNode? # The first child that could run, and beats the running one by more than the margin.
local function challenger(slots, node, scores)
  for place, child in ipairs(node) do
    if slots[node.marks + place] then spent.note(slots, node, place, child.gate(slots, child)) end
  end
  local bar = slots[scores + slots[node.child].place] + node.margin
  for place, child in ipairs(node) do
    local score = slots[scores + place]
    if score > bar and score > 0 and not slots[node.marks + place] and child.gate(slots, child) then return child end
  end
  return nil
end

---@param slots Slots
---@param node TreeNode
---@return TreeNode?
local function would_stop(slots, node)
  local noted = slots[node.child]
  local running = node[noted.place]
  local own = guard.weight(slots, running, not noted.is_due)
  -- A score that cannot be worked out fails the selector.
  if not own then return running end
  local bar = math.max(own + node.margin, 0)
  for place, child in ipairs(node) do
    if child ~= running then
      local score = guard.weight(slots, child)
      if not score then return running end
      if score > bar and spent.could_be_freed(slots, node, place) and child.gate(slots, child) then return child end
    end
  end
  return nil
end

function utility.read(node, source)
  node.kind, node.margin = "utility", source.interrupt and (source.margin or 0)
  node.is_restless, node.would_stop = source.interrupt or false, source.interrupt and would_stop or false
end

function utility.read_child(child, source, builder) child.weight = builder:amount(child, "score", source.score) end

function utility.start(slots, node)
  spent.clear(slots, node)
  slots[node.flag] = false
  return run_best(slots, node)
end

function utility.advance(slots, node, at)
  if node.margin and not at then
    local scores = evaluate_scores(slots, node)
    if not scores then return "failure" end
    local better = challenger(slots, node, scores) or node.library.stopped_by[node]
    if better then return utility.act(slots, node, better) end
  end
  return utility.advance_undisturbed(slots, node, at)
end

function utility.act(slots, node, better)
  if node.is_traced then trace.explain(better, { what = "outscores" }) end
  walk.abort(slots, node.child)
  return utility.start(slots, node)
end

function utility.advance_undisturbed(slots, node, at)
  local running = node[slots[node.child].place]
  local status = children.visit_in(slots, node.child, at)
  return passes_over(slots, node, running, status) and run_best(slots, node) or status
end

function utility.gate(slots, node)
  if not guard.is_open(slots, node) then return false end
  for _, child in ipairs(node) do
    if (guard.weight(slots, child) or 0) > 0 and child.gate(slots, child) then return true end
  end
  return false
end

function utility.resume(slots, node, _, restore_child)
  return children.resume_one(slots, node, restore_child) and "running" or run_best(slots, node)
end

return utility
