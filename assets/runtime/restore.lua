-- Restores a brain. Nodes are matched by id, so the tree may have changed since the save.

local data, guard, kinds, me = require("data"), require("guard"), require("kinds"), require("self_object")
local order, random, trace, walk = require("order"), require("random"), require("trace"), require("walk")

local restore = {}

local ENTRIES, MARKS = { { name = "string" } }, { { name = "string", value = "number" } }
local STATUS = { running = true, success = true, failure = true, skipped = true, aborted = true }

-- A list holds the shape of its items; a set holds the words that may stand there.
local SHAPE = {
  tree = "string", clock = "number", random = { "number" }, status = STATUS, args = ENTRIES, given = ENTRIES,
  root = { running = true, due = true, ended = true, stopped = true }, left_out = { "string" }, bb = "table",
  fate = "string", unset = { "string" }, events = { { event = "string", to = "number" } },
  nodes = { {
    id = "string", within = { "string" }, kind = "string", script = "string", spent = "number", elapsed = "number",
    amount = "number", params = ENTRIES, args = ENTRIES, marks = MARKS, stretches = MARKS, failures = MARKS,
    held = "table", done = { "string" }, memory = "table", verdict = STATUS, run = "number",
  } },
}
local NEEDED = { tree = true, clock = true, random = true, status = true, root = true, id = true, kind = true }
NEEDED.name, NEEDED.event = true, true

---@param value any
---@param shape any
---@param field string
local function expect(value, shape, field)
  local fits = type(value) == (type(shape) == "string" and shape or "table")
  if type(shape) == "table" and shape.running == true then
    fits = shape[value]
  elseif fits and type(shape) == "table" and shape[1] then
    for _, item in ipairs(value) do expect(item, shape[1], field) end
  elseif fits and type(shape) == "table" then
    for name, inner in pairs(shape) do
      if value[name] ~= nil or NEEDED[name] then expect(value[name], inner, name) end
    end
  end
  if not fits then error('pleach: the save is damaged at "' .. field .. '"', 0) end
end

restore.expect = expect

---Raises an error unless this is a save that can be read.
---@param save any
---@return Save # A copy, which the game cannot change meanwhile.
function restore.read(save)
  if type(save) ~= "table" or save.format ~= "pleach-save" then error("pleach: restore is not a save", 0) end
  if save.version ~= 1 and save.version ~= 2 then
    error("pleach: the save is version " .. tostring(save.version) .. ", and this runtime reads 1 and 2", 0)
  end
  expect(save, SHAPE, "save")
  data.verify(save)
  if not random.is_state(save.random[1], save.random[2]) then error('pleach: the save is damaged at "random"', 0) end
  return data.clone(save)
end

---Has the kit end what the save's nodes had begun, since they are not to be entered again.
---@param library Library
---@param save Save
---@param entered table<SavedNode, integer>? Those that have been.
function restore.drop_runs(library, save, entered)
  for _, kept in ipairs(save.nodes or {}) do
    if kept.run and not (entered and entered[kept]) then library.roster:tell_kit("drop_run", kept.run) end
    kept.run = nil
  end
end

---Looks once more for the objects that restored blackboards name, now that the game has made them all.
---@param library Library
function restore.settle_late_fields(library)
  local fields = library.late_fields
  if not fields[1] then return end
  library.late_fields = {}
  for _, field in ipairs(fields) do data.unpack_field(field[1], field[2], field[3], library.find) end
end

---@param kind string As a save names it.
---@return function? # Its `count_saved_run`, if it counts runs.
local function counter_of(kind) return kinds[kind] and kinds[kind].rule.count_saved_run end

---@param a string[]
---@param b string[]
---@return boolean # Whether one list of subtree nodes is the other with some left out.
local function differ_by_subtrees(a, b)
  if #a > #b then a, b = b, a end
  local found = 0
  for _, id in ipairs(b) do found = found + (a[found + 1] == id and 1 or 0) end
  return found == #a
end

---For each of the tree's nodes, the saved one with the same id, kind and script. It may have been moved into a
---subtree, or out of one. A count of runs outlasts a change of script.
---@param tree Tree
---@param saved SavedNode[]
---@return table<TreeNode, SavedNode>
local function pair_nodes(tree, saved)
  local function name_of(id, kind) return id .. "\0" .. kind end
  local function path_of(within, id, kind) return table.concat(within or {}, "\0") .. "\1" .. name_of(id, kind) end
  local by_path, found, is_taken, unmatched = {}, {}, {}, {}
  for _, kept in ipairs(saved) do by_path[path_of(kept.within, kept.id, kept.kind)] = kept end
  for _, node in ipairs(tree.nodes) do
    found[node] = by_path[path_of(node.within, node.info.id, node.kind)]
    is_taken[found[node] or false] = true
  end
  for _, kept in ipairs(saved) do
    local name = name_of(kept.id, kept.kind)
    if not is_taken[kept] then unmatched[name] = data.append(unmatched[name], kept) end
  end
  for _, node in ipairs(tree.nodes) do
    local kept = found[node]
    for _, namesake in ipairs(unmatched[name_of(node.info.id, node.kind)] or {}) do
      kept = kept or differ_by_subtrees(namesake.within or {}, node.within) and namesake
    end
    local script = node.script and node.script.name or ""
    found[node] = kept and (counter_of(node.kind) or (kept.script or "") == script) and kept or nil
  end
  return found
end

---@class Matches
---@field found table<TreeNode, SavedNode>
---@field wanted table<TreeNode, boolean> It, or a node below it, was running.
---@field runs table<SavedNode, integer> The run that each saved node has become.
---@field gone_states table<string, true> The ids of saved states whose machines have said what became of them.

---@param tree Tree
---@param save Save
---@return Matches
local function match_nodes(tree, save)
  local matches = { found = pair_nodes(tree, save.nodes or {}), wanted = {}, runs = {}, gone_states = {} }
  local function match(node)
    local kept = matches.found[node]
    local wanted = kept and kept.running
    for _, service in ipairs(node.services or {}) do match(service) end
    for _, child in ipairs(node) do wanted = match(child) or wanted end
    matches.wanted[node] = wanted
    return wanted
  end
  match(tree.root)
  return matches
end

---Changes a save as if every running node had been aborted, and the root were about to be tried again.
---@param save Save
function restore.start_again(save)
  local nodes, events = {}, {}
  for _, kept in ipairs(save.nodes or {}) do
    local count = counter_of(kept.kind)
    if count or kept.stretches then nodes[#nodes + 1] = kept end
    if count and kept.running and kept.acted then kept.spent = count(kept, save.clock) end
    kept.running, kept.run = nil, nil
  end
  for _, waiting in ipairs(save.events or {}) do
    if not waiting.to then events[#events + 1] = waiting end
  end
  save.nodes, save.events = nodes[1] and nodes, events[1] and events
  if save.root == "running" or save.root == "due" then save.root, save.status = "due", "running" end
end

---Aborts each running node that `tree` lacks. The brain cannot go on in its old tree afterwards.
---@param slots Slots
---@param tree Tree
function restore.abort_unmatched(slots, tree)
  local own = {}
  for number, node in ipairs(tree.nodes) do
    local script = node.script and node.script.name
    own[number] = { within = node.within, id = node.info.id, kind = node.kind, script = script }
  end
  local found, nodes = pair_nodes(slots.brain.tree, own), slots.brain.tree.nodes
  local function prune(slot)
    local node = slots[slot]
    if not node or not found[nodes[node.number]] then return walk.abort(slots, slot) end
    for _, service in ipairs(not node.is_due and node.services or {}) do prune(service.slot) end
    for below = node.first_child, node.last_child do prune(below) end
  end
  prune(slots.brain.tree.top)
end

---Whether each running node's parameters are still the constants that all brains share.
---@param tree Tree
---@param save Save
---@return boolean
function restore.keeps_params(tree, save)
  for node, kept in pairs(match_nodes(tree, save).found) do
    for _, entry in ipairs(node.view and kept.params or {}) do
      if order.views[node.view][entry.name] ~= entry.value then return false end
    end
  end
  return true
end

---What a guard would have set up, without its tests.
---@param slots Slots
---@param node TreeNode
---@param kept SavedNode?
---@return any # False or nil if a script has failed.
local function prepare(slots, node, kept)
  local saved = kept or {}
  if not guard.fill_params(slots, node, saved.params) then return false end
  if node.rule.restore and not node.rule.restore(slots, node, kept) then return false end
  if node.me then
    local memory = data.unpack(saved.memory, node.library.find)
    me.enter(me.of(slots, node), slots.brain.clock - (saved.elapsed or 0), memory, kept ~= nil)
  end
  return not node.copy or guard.copy_script(slots, node)
end

---A node that was not running is entered too if one below it was: it has been put round that one since.
---@param slots Slots
---@param node TreeNode
---@param matches Matches
---@return TreeNode|false # What its parent notes as running; false if it is not to be entered, or cannot be.
local function resume(slots, node, matches)
  local kept = matches.found[node]
  kept = kept and kept.running and kept or nil
  if not matches.wanted[node] or node.kind == "disabled" or node.kind == "condition" then return false end
  if not prepare(slots, node, kept) then
    if node.me and slots[node.me] then me.leave(slots[node.me]) end
    return false
  end
  kept = kept or {}
  local run = walk.open_frame(slots, node)
  matches.runs[kept] = run
  if kept.run then node.library.roster:tell_kit("resume_run", kept.run, run) end
  slots[node.flag] = kept[node.rule.saved_flag] == true
  local status = walk.call_enter_with_duties(slots, node, run, kept)
  for _, service in ipairs(node.services or {}) do
    -- One that was not running is entered anew.
    local resumed = resume(slots, service, matches)
    slots[service.slot] = resumed and service
    if resumed ~= service and (resumed or not walk.enter_service(slots, service)) then
      status = "failure"
      break
    end
  end
  local function restore_child(child) return resume(slots, child, matches) end
  status = status or node.rule.resume(slots, node, kept, restore_child, matches)
  if node.kind ~= "action" or (node.has_duties and status ~= "running") then
    return status == "running" and node or walk.settled(node, status)
  end
  slots[node.flag] = status ~= "running" and status
  return node
end

---Enters every node that was running, parents first.
---@param brain Brain
---@param save Save
function restore.enter(brain, save)
  local tree, library, nodes = brain.tree, brain.tree.root.library, save.nodes or {}
  local slots, matches = brain.slots, match_nodes(tree, save)
  restore.settle_late_fields(library)
  for node, kept in pairs(matches.found) do
    if node.rule.restore_lasting then node.rule.restore_lasting(slots, node, kept) end
  end
  brain.root, brain.set_off = save.root == "due" and 0 or save.root, brain.fate and {}
  if save.root == "running" then
    if tree.uses_args then guard.fill_args(slots, tree.root, tree.root, brain.args or tree.args, save.args) end
    slots[tree.top] = resume(slots, tree.root, matches)
    if not slots[tree.top] then brain.root = 0 end
  end
  restore.drop_runs(library, save, matches.runs)

  -- The saved events go before any that were sent since.
  local events, later = { count = 0 }, brain.events or { count = 0 }
  local function queue(name, value, run)
    local at = events.count
    events[at + 1], events[at + 2], events[at + 3], events.count = name, value, run, at + 3
  end
  for _, waiting in ipairs(save.events or {}) do
    local run = waiting.to and matches.runs[nodes[waiting.to] or false]
    if run or not waiting.to then queue(waiting.event, data.unpack(waiting.data, library.find), run or false) end
  end
  for at = 1, later.count, 3 do queue(later[at], later[at + 1], later[at + 2]) end
  brain.events = events

  local function warn(words) trace.tell(library, library.on_warning, words) end
  if save.tree ~= tree.name then
    warn('a save of tree "' .. save.tree .. '" is restored on tree "' .. tree.name .. '"')
  end
  -- The nodes below a state follow it in the save.
  local is_in_gone_state = false
  for _, kept in ipairs(nodes) do
    local is_lost = kept.running and not matches.runs[kept]
    if kept.running then is_in_gone_state = is_lost and (is_in_gone_state or matches.gone_states[kept.id]) end
    if is_lost and not is_in_gone_state then
      warn('the saved node "' .. kept.id .. '" has no match in tree "' .. tree.name .. '", so that part starts again')
    end
  end
end

return restore
