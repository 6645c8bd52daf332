-- A brain as plain data, in the form that the Rust runtime writes and reads too.
-- Empty lists are left out, since JSON libraries do not agree on how to write one.

local data, me, order = require("data"), require("self_object"), require("order")

local append = data.append

-- JSON has no infinity, and this is as good as one.
local ENDLESS = 1e300

---@class SavedNode
---@field id string
---@field within string[]?
---@field kind string
---@field script string?
---@field spent number? When a cooldown opens again, or a limit's or a repeat's runs so far.
---@field resume string?
---@field running boolean?
---@field run integer? The number by which the kit knows what it has begun. A brain that is saved alone has none.
---@field elapsed number?
---@field params Entry[]?
---@field args Entry[]?
---@field memory table?
---@field verdict string?
---@field amount number? Its `times` or `seconds`; for a timeout, its deadline.
---@field child string?
---@field done string[]?
---@field marks Entry[]?
---@field stretches Entry[]? For each entry of a schedule that has been done, the stretch in which it was.
---@field failures Entry[]? For each entry of a schedule that waits to be tried again, the hour at which it failed.
---@field held table? The options of a choice, the `memory` of a machine's resting state, or a repeat's list.
---@field succeeded boolean?
---@field failed boolean?
---@field acted boolean?

---@class Save
---@field format string
---@field version integer
---@field tree string
---@field clock number
---@field random integer[]
---@field root string
---@field status string
---@field bb table?
---@field unset string[]? The tree's keys that have a default, and have been set to nil since.
---@field args Entry[]?
---@field given Entry[]?
---@field nodes SavedNode[]?
---@field events { event: string, data: any, to: integer? }[]?
---@field left_out string[]? The key of each value that is not plain data, such as "bb.target".

local function finite(number) return number and math.max(-ENDLESS, math.min(number, ENDLESS)) or nil end

---What a run of any kind holds.
---@param slots Slots
---@param node TreeNode
---@param kept SavedNode
---@param packer Packer
local function keep_run(slots, node, kept, packer)
  local path, child = "node " .. kept.id .. ": ", slots[node.child]
  kept.child = child and not child.is_due and child.info.id or nil
  if node.rule.saved_flag then kept[node.rule.saved_flag] = slots[node.flag] or nil end
  if node.own_params then
    local fields = {}
    for name, value in next, slots[node.own_params].fields do fields[name] = value end
    -- A live one is saved as its script last heard of it, though its table may have changed since.
    for name, value in next, node.live and slots[node.live_copies] or {} do fields[name] = value end
    kept.params = packer:pack_entries(fields, node.params, path .. "params")
  elseif node.view then
    kept.params = packer:pack_entries(order.views[node.view], {}, path .. "params")
  end
  if node.me then
    local memory = rawget(slots[node.me], "memory")
    kept.elapsed = me.elapsed(slots[node.me])
    kept.memory = type(memory) == "table" and packer:pack_table(memory, path .. "memory") or nil
  end
end

---@param slots Slots
---@param node TreeNode
---@param save Save
---@param packer Packer
---@param places table<integer, integer> For each run, its place among the saved nodes.
---@param running boolean
local function keep_branch(slots, node, save, packer, places, running)
  local kept = { id = node.info.id, kind = node.kind, script = node.script and node.script.name }
  kept.running = running or nil
  if node.rule.save then node.rule.save(slots, node, kept, packer) end
  kept.spent, kept.amount = finite(kept.spent), finite(kept.amount)
  if running or kept.spent or kept.resume or kept.stretches then
    kept.within, save.nodes = node.within[1] and data.copy(node.within), append(save.nodes, kept)
    if running then
      keep_run(slots, node, kept, packer)
      -- Only a node with Lua of its own can have given out a ticket.
      if node.copy or node.when or not node.is_bare then
        places[slots[node.run]], kept.run = #save.nodes, slots[node.run]
      end
    end
  end
  for _, service in ipairs(node.services or {}) do
    keep_branch(slots, service, save, packer, places, running and slots[service.slot] and true)
  end
  for place, child in ipairs(node) do
    local slot = node.is_parallel and node.marks + place or node.child
    keep_branch(slots, child, save, packer, places, running and slots[slot] == child)
  end
end

local saving = {}

---A key that no script writes is left out while it has its default, so that a patch can retune it.
---@param packer Packer
---@param bb table
---@param trees Tree[] The first of them that has a default for a key has given it.
---@return table
function saving.blackboard(packer, bb, trees)
  local packed, seen = packer:pack_table(bb, "bb"), {}
  local written = (trees[1].root.library.bundle.writes or {}).bb
  for _, tree in ipairs(written and trees or {}) do
    for _, key in ipairs(tree.keys) do
      if not (seen[key] or written[key]) and data.same(packed[key], tree.blackboard[key]) then packed[key] = nil end
      seen[key] = seen[key] or tree.blackboard[key] ~= nil
    end
  end
  return packed
end

---A brain with the numbers of its runs, but for the values of its blackboard.
---@param slots Slots
---@param events Queue|false
---@param ids Ids
---@return Save
function saving.nodes(slots, events, ids)
  local brain = slots.brain
  local packer, places, tree = data.packer(brain.world, ids), {}, brain.tree
  -- Nothing has happened to its nodes since it was restored.
  local save = brain.restoring and data.clone(brain.restoring)
  if not save then
    save = { format = "pleach-save", tree = tree.name, clock = brain.clock, status = brain.status }
    save.random, save.root = { brain.first, brain.second }, type(brain.root) == "number" and "due" or brain.root
    save.given = brain.given and packer:pack_entries(brain.given, {}, "args")
    if brain.root == "running" and tree.uses_args then
      save.args = packer:pack_entries(slots[tree.root.scope].fields, tree.args, "args")
    end
    keep_branch(slots, tree.root, save, packer, places, brain.root == "running")
  end
  save.version, save.fate, save.bb, save.unset = 2, brain.fate, nil, nil
  for _, key in ipairs(tree.keys) do
    if brain.bb[key] == nil and tree.blackboard[key] ~= nil then save.unset = append(save.unset, key) end
  end
  for at = 1, events and events.count or 0, 3 do
    local name, run = events[at], events[at + 2]
    if not run or places[run] then
      local waiting = { event = name, data = packer:pack(events[at + 1], "event " .. name), to = places[run] }
      save.events = append(save.events, waiting)
    end
  end
  for _, key in ipairs(save.left_out or {}) do packer:lose(key) end
  save.left_out = packer.losses > 0 and order.keys(packer.left_out) or nil
  return save
end

---A brain by itself, with its blackboard.
---@param slots Slots
---@return Save
function saving.brain(slots)
  local brain = slots.brain
  local options = brain.tree.root.library.options
  local save, packer = saving.nodes(slots, brain.events, options), data.packer(brain.world, options)
  save.bb = saving.blackboard(packer, brain.bb, { brain.tree })
  for _, node in ipairs(save.nodes or {}) do node.run = nil end
  for _, key in ipairs(save.left_out or {}) do packer:lose(key) end
  save.left_out = packer.losses > 0 and order.keys(packer.left_out) or nil
  return save
end

return saving
