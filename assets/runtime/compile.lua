-- A tree with its subtrees in place. All its brains share it, and each keeps its state in numbered
-- slots, which the nodes name.

local data, kinds, order = require("data"), require("kinds"), require("order")
local scripts, trace, walk = require("scripts"), require("trace"), require("walk")
local DISABLED, SOME, UTILITY = require("kinds/disabled"), require("kinds/some"), require("kinds/utility")
local EACH, SERVICE, SHUFFLE = require("kinds/each"), require("kinds/service"), require("kinds/shuffle")

---@alias Input { name: string, plain: any, expression: Expression? }
---@alias Amount number|Expression|string A string is the error to report when it is read.

---@class NodeInfo
---@field tree string
---@field id string
---@field label string
---@field is_action boolean
---@field is_activity boolean
---@field is_service true?
---@field caller NodeInfo?

---@class TreeNode: Kind It has a copy of each of the fields of its kind that ticks read, and the slots of its state.
---@field [integer] TreeNode Its children.
---@field count integer Of children.
---@field place integer Among its siblings.
---@field parent TreeNode?
---@field number integer Among all the nodes of its brain.
---@field is_root boolean? Of its own tree.
---@field kind string With its mode for a selector, and else its file of `kinds/`, but for "shuffle".
---@field info NodeInfo
---@field within string[] The ids of the subtree nodes above it.
---@field library Library
---@field try fun(slots: Slots, node: TreeNode): string
---@field visit fun(slots: Slots, node: TreeNode, at: integer|false): string
---@field rule Kind
---@field frame integer Nodes that can never run at the same time share the next three slots.
---@field child integer The slot of its running child.
---@field run integer The slot of its run.
---@field flag integer The slot of what its kind notes of a run; for an action, the result that it has settled on.
---@field marks integer? The slot before those of its marks.
---@field first_child integer The first of the slots that hold its running children, as `last_child` is the last.
---@field copy integer? The slot that says whether its script has been copied.
---@field detect integer The slot of that hook, as are `enter`, `update`, `trigger` and `exit`.
---@field me integer? The slot of its `self`.
---@field own_params integer? The slot of its parameters, if brains cannot share them.
---@field scope integer The slot of its `args`.
---@field counter TreeNode? The nearest node above it that counts runs, as a cooldown or a limit does.
---@field script Script?
---@field params Input[]
---@field view table? Its parameters, if brains share them.
---@field args Input[]?
---@field when Expression?
---@field amount Amount?
---@field chance Amount?
---@field weight Amount? Its weight or its score.
---@field needs table<string, boolean>
---@field is_plain boolean Its guard is only its `when`.
---@field is_guarded boolean Its guard may be closed, or works values out.
---@field is_bare boolean There is nothing to do when it is entered or ends, but to call `enter`.
---@field uses_args boolean Some node of its brain does.
---@field is_traced boolean Its brains may tell their reasons.
---@field tells_steps boolean That, or an `on_step`.
---@field leading integer A sequence's leading conditions.
---@field recheck boolean
---@field services TreeNode[]?
---@field slot integer? Of a service: the slot that holds it while it runs.
---@field live Input[]? Its live parameters. The slot `live_copies` holds them as they were last worked out.
---@field live_copies integer?
---@field outcome? fun(slots: Slots, node: TreeNode, ok: boolean, reply: any): string How it stands after `trigger`.
---@field is_committed integer? Of an uninterruptible node: the slot that is true while it runs.
---@field has_commitments boolean? Some node below it is uninterruptible.
---@field has_duties boolean It is uninterruptible, or has services or live parameters.
---@field may_stop boolean An update pass may stop its branch.
---@field is_due boolean? It only stands in for a node that could not start.
---@field if_closed string Its result when its guard is closed.
---@field if_idle string Its result when it was entered, and had nothing to do.

---@class Tree
---@field name string
---@field root TreeNode
---@field loops boolean
---@field top integer The slot of the root while it runs.
---@field planned integer The slot of the action whose `update` is the plan.
---@field slots integer
---@field uses_args boolean
---@field args Input[]
---@field blackboard table<string, any>
---@field keys string[] The blackboard's, in order.
---@field files table<string, true> Its scripts, and its trees after a slash.
---@field own_params boolean
---@field nodes TreeNode[]

-- The slot of every hook that a script cannot have. It is always false.
local NO_HOOK = 1
-- These are copied from a kind to each of its nodes. False is quicker to read than nil.
local COPIED = {
  "state", "has_marks", "is_stateless", "only_leads", "is_restless", "acts_on_update", "is_parallel",
  "start", "advance", "gate", "plan", "prepare", "admits", "finish", "acts", "offers", "would_stop",
}

---@param tree string
---@param source table
---@param words string
local function refuse(tree, source, words)
  error('pleach: node "' .. tostring(source.id) .. '" in tree "' .. tree .. '" ' .. words, 0)
end

---@param value any
---@return string?
local function expression_in(value)
  if type(value) ~= "table" then return nil end
  for key in next, value do
    if key ~= "expr" and key ~= "live" then return nil end
  end
  return value.expr
end

---@param declared table<string, { default: any }>?
---@return table<string, { any }>
local function defaults_of(declared)
  local defaults = {}
  for name, declaration in pairs(declared or {}) do defaults[name] = { declaration.default } end
  return defaults
end

---@class Builder
---@field library Library
---@field tree Tree
---@field is_traced boolean
---@field open table<string, true> The trees that are being put in place.
---@field expressions table<string, Expression>
local Builder = {}
Builder.__index = Builder

---@param count integer
---@return integer # The first of so many slots.
function Builder:take(count)
  self.tree.slots = self.tree.slots + count
  return self.tree.slots - count + 1
end

---@param node TreeNode
---@param field string
---@param text string
---@return Expression
function Builder:expression(node, field, text)
  local key = node.info.tree .. "\0" .. field .. "\0" .. text
  local expression = self.expressions[key] or scripts.expression(self.library, node.info.tree, field, text)
  self.expressions[key] = expression
  for need, has in pairs(expression.needs) do node.needs[need] = node.needs[need] or has end
  if not node.is_traced then return expression end
  local call = trace.calls(node, { part = "expression", field = field, text = text }, expression.call)
  return { call = call, field = field, needs = expression.needs }
end

---@param node TreeNode
---@param field string
---@param value any
---@return Expression? # Nil if the value is plain.
function Builder:expression_in(node, field, value)
  return expression_in(value) and self:expression(node, field, value.expr) or nil
end

---@param node TreeNode
---@param field string
---@param text string?
---@return Expression? # Nil if the text is blank.
function Builder:test(node, field, text)
  return text and text:find("%S") and self:expression(node, field, text) or nil
end

---Raises an error about a node that cannot run.
---@param node TreeNode
---@param words string
function Builder.refuse(node, words) refuse(node.info.tree, node.info, words) end

---@param node TreeNode
---@param field string
---@param value any
---@return Amount?
function Builder:amount(node, field, value)
  if expression_in(value) then return self:expression(node, field, value.expr) end
  if value == nil or type(value) == "number" then return value end
  return field .. " must be a number, not " .. tostring(value)
end

---The given values over the declared defaults, in the order of their names.
---@param node TreeNode?
---@param word string
---@param defaults table<string, { any }>
---@param given table<string, any>?
---@return Input[]
function Builder:inputs(node, word, defaults, given)
  given = given or {}
  for name in pairs(given) do defaults[name] = defaults[name] or {} end
  local inputs = {}
  for index, name in ipairs(order.keys(defaults)) do
    local input, value = { name = name, plain = defaults[name][1] }, given[name]
    if expression_in(value) then
      input.expression = self:expression(node, word .. ' "' .. name .. '"', value.expr)
      if value.live then node.live = data.append(node.live, input) end
    elseif value ~= nil then
      input.plain = value
    end
    inputs[index] = input
  end
  return inputs
end

---@param node TreeNode
---@param source table
function Builder:add_script(node, source)
  local defaults = {}
  for _, hook in ipairs(scripts.HOOKS) do node[hook] = NO_HOOK end
  if source.script then
    node.script = self.library.scripts[source.script]
    if not node.script then error('pleach: there is no script "' .. source.script .. '"', 0) end
    node.copy, self.tree.files[source.script] = self:take(1), true
    for _, hook in ipairs(node.script.hooks) do node[hook] = self:take(1) end
    for need, has in pairs(node.script.needs) do node.needs[need] = node.needs[need] or has end
    local declared = (self.library.bundle.defaults or {})[source.script]
    for name, value in pairs(declared or {}) do defaults[name] = { value } end
  end
  node.params = self:inputs(node, "parameter", defaults, source.params)
end

---Once it is known what the node's Lua needs.
---@param node TreeNode
function Builder:add_locals(node)
  local is_own, fields = self.tree.own_params and node.needs.params, {}
  for _, input in ipairs(node.params) do
    -- A script could change a table, so each run gets a copy of its own.
    is_own = is_own or input.expression or (node.needs.params and type(input.plain) == "table")
    fields[input.name] = input.plain
  end
  node.own_params = is_own and self:take(1) or nil
  node.view = not is_own and node.needs.params and scripts.view(fields) or nil
  node.me = node.needs.me and self:take(1) or nil
  local has_values = node.own_params or node.prepare or node.admits
  node.is_plain = not (node.script or node.me or has_values)
  node.is_guarded = node.detect ~= NO_HOOK or node.kind == "disabled"
  if has_values or node.when or node.chance then node.is_guarded = true end
  self.tree.uses_args = self.tree.uses_args or node.needs.args or (node.args and node.args[1] ~= nil) or false
end

---@param name string
---@return table
function Builder:tree_named(name)
  local tree = self.library.bundle.trees[name] or error('pleach: there is no tree "' .. tostring(name) .. '"', 0)
  if self.open[name] then error('pleach: tree "' .. name .. '" is its own subtree', 0) end
  self.tree.files["/" .. name] = true
  for key, declared in pairs(tree.blackboard or {}) do
    if self.tree.blackboard[key] == nil then self.tree.blackboard[key] = declared.default end
  end
  return tree
end

---@class Place Where a node is being put.
---@field tree string
---@field frame integer
---@field scope integer
---@field within string[]
---@field counter TreeNode?
---@field caller NodeInfo?
---@field parent TreeNode?

---@class KindRow A row of the table of kinds, which an export writes as the module `kinds`.
---@field rule Kind
---@field children "none"|"one"|"many"
---@field amount string? The field that holds its number.
---@field choices table<string, table<string, true>> The words that its `mode` and `until` may be.

---Raises an error for a node that this runtime cannot run.
---@param tree string
---@param source table
---@return KindRow
local function row_of(tree, source)
  local row = kinds[source.kind]
  local function unknown(field)
    local word = tostring(source[field])
    refuse(tree, source, "has the " .. field .. ' "' .. word .. '", which this runtime does not know')
  end
  if not row then unknown("kind") end
  if source.disabled then return { rule = DISABLED, children = "none" } end
  for field, words in pairs(row.choices) do
    if (source[field] ~= nil or field == "mode") and not words[source[field]] then unknown(field) end
  end
  if row.children == "one" and #(source.children or {}) ~= 1 then refuse(tree, source, "needs exactly one child") end
  if row.rule.acts and not source.script then refuse(tree, source, "needs a script") end
  local variant = source.kind == "selector" and source.mode == "utility" and UTILITY
    or source.kind == "parallel" and source["until"] == "some" and SOME
    or source.kind == "sequence" and source.shuffle and SHUFFLE
    or source.kind == "repeat" and source.each ~= nil and EACH
  return variant and { rule = variant, children = row.children } or row
end

---@param source table
---@param row KindRow
---@param at Place
---@return TreeNode
function Builder:node(source, row, at)
  local labels, options = (self.library.bundle.labels or {})[at.tree] or {}, self.library.options
  local label = source.name or labels[source.id] or source.id
  local node = {
    kind = source.disabled and "disabled" or source.kind, rule = row.rule, library = self.library, needs = {},
    frame = at.frame, scope = at.scope, within = at.within, counter = at.counter, leading = 0,
    is_traced = self.is_traced, tells_steps = self.is_traced or not not options.on_step,
    info = { tree = at.tree, id = source.id, label = label, is_action = source.kind == "action", caller = at.caller },
  }
  local is_service = row.rule == SERVICE
  local is_activity = not is_service and kinds[source.kind].rule.is_activity
  node.info.is_service = is_service or nil
  source = source.disabled and {} or source
  local parent = not is_service and at.parent and at.parent.rule or {}
  node.info.is_activity = is_activity or parent.has_named_parts or false
  node.recheck, node.if_closed, node.if_idle = source.recheck or false, "skipped", "skipped"
  if source.required or parent.never_skips_children then
    node.if_closed, node.if_idle = "failure", source.required and "failure" or "success"
  end
  for _, field in ipairs(COPIED) do node[field] = row.rule[field] or false end
  if row.rule.read then row.rule.read(node, source, self) end
  if parent.read_child then parent.read_child(node, source, self, at.parent) end
  for _, name in ipairs(node.state or {}) do node[name] = self:take(1) end
  self:add_script(node, source)
  if node.kind == "subtree" then
    node.args = self:inputs(node, "argument", defaults_of(self:tree_named(source.tree).args), source.args)
  end
  node.amount = row.amount and self:amount(node, row.amount, source[row.amount])
  node.when, node.chance = self:test(node, "when", source.when), self:amount(node, "chance", source.chance)
  node.is_committed, node.live_copies = source.uninterruptible and self:take(1), node.live and self:take(1)
  node.has_duties = (node.is_committed or node.live or (source.services or {})[1]) and true or false
  -- Giving a `self` to a node with duties lets all others skip those.
  node.needs.me = node.needs.me or node.has_duties or node.kind == "each"
  self:add_locals(node)
  node.parent, node.number = at.parent, #self.tree.nodes + 1
  self.tree.nodes[node.number] = node
  return node
end

---@param source table
---@param at Place
---@return TreeNode, integer # And the first frame after those that the branch uses.
function Builder:branch(source, at)
  local row = row_of(at.tree, source)
  local node = self:node(source, row, at)
  local kind, children = node.kind, row.children ~= "none" and source.children or {}
  local below = { tree = at.tree, frame = at.frame + 1, scope = at.scope, within = at.within, caller = at.caller }
  below.counter, below.parent = row.rule.count_saved_run and node or at.counter, node
  if kind == "subtree" then
    children, below.tree, below.scope = { self:tree_named(source.tree).root }, source.tree, self:take(1)
    below.within, below.caller = data.copy(at.within), node.info
    below.within[#below.within + 1], self.open[source.tree] = source.id, true
  end
  for _, service in ipairs(kind ~= "disabled" and source.services or {}) do
    if not service.script then refuse(at.tree, service, "needs a script") end
    local beside = { tree = at.tree, frame = below.frame, scope = at.scope, within = at.within, caller = at.caller }
    beside.parent = node
    local built = self:node(service, { rule = SERVICE, children = "none" }, beside)
    built.count, built.slot, below.frame = 0, self:take(1), below.frame + 1
    node.services = data.append(node.services, built)
  end
  local count, after = 0, below.frame
  for _, child in ipairs(children) do
    if not (child.disabled and row.children == "many") then
      local built, ending = self:branch(child, below)
      count, after = count + 1, math.max(after, ending)
      node[count], built.place, built.is_root = built, count, kind == "subtree"
      node.has_commitments = node.has_commitments or built.has_commitments or built.is_committed and true
      if node.is_parallel then below.frame = after end
    end
  end
  if kind == "subtree" then self.open[source.tree] = nil end
  node.count, node.marks = count, node.has_marks and self:take(count * (row.rule.marks_each or 1)) - 1 or nil
  return node, after
end

---Once the whole tree is known.
---@param node TreeNode
---@param frames integer The slot of the first frame.
function Builder:link(node, frames)
  node.child, node.uses_args = frames + 3 * node.frame, self.tree.uses_args
  node.run, node.flag = node.child + 1, node.child + 2
  node.first_child = node.is_parallel and node.marks + 1 or node.child
  node.last_child = node.first_child - 1 + (node.is_parallel and node.count or math.min(node.count, 1))
  if node.recheck or node.services or node.live then node.is_restless, node.only_leads = true, false end
  node.may_stop = node.recheck or node.would_stop ~= false
  local has_own = node.me or node.own_params or node.exit ~= NO_HOOK or (node.uses_args and node.is_root)
    or node.has_commitments
  node.is_bare = node.is_stateless and not (has_own or node.if_idle ~= "skipped" or node.tells_steps)
  walk.link(node)
end

---@param library Library
---@param name string
---@param own_params boolean No two brains are to share a table of parameters.
---@param is_traced boolean It takes no short cuts, and has the same slots as one that does.
---@return Tree
return function(library, name, own_params, is_traced)
  local tree = { name = name, slots = NO_HOOK, uses_args = false, blackboard = {}, files = {}, own_params = own_params }
  local builder = { library = library, tree = tree, is_traced = is_traced, open = {}, expressions = {} }
  builder, tree.nodes = setmetatable(builder, Builder), {}
  local source = builder:tree_named(name)
  builder.open[name], tree.uses_args = true, next(source.args or {}) ~= nil
  local root, frames = builder:branch(source.root, { tree = name, frame = 0, scope = builder:take(1), within = {} })
  tree.root, tree.top, tree.loops, root.is_root = root, builder:take(1), source.loop ~= false, true
  tree.planned = builder:take(1)
  local first = builder:take(3 * frames)
  for _, node in ipairs(tree.nodes) do builder:link(node, first) end
  tree.args, tree.keys = builder:inputs(nil, "argument", defaults_of(source.args)), order.keys(tree.blackboard)
  return tree
end
