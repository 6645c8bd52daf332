-- A brain's calls into scripts, the values that they are given, and the tests that decide whether a
-- node may run. Where a script has failed, that has been reported, and these give nil.

local data, me, random, scripts = require("data"), require("self_object"), require("random"), require("scripts")
local trace = require("trace")

local next, pcall, rawget, type = next, pcall, rawget, type

local SLACK = 1e-9
local guard = { SLACK = SLACK }

---@class ScriptError
---@field message string
---@field script string?
---@field line integer?
---@field tree string
---@field node string
---@field agent string?
local ScriptError = {
  __tostring = function(fault)
    local place = fault.script and fault.script .. (fault.line and ":" .. fault.line or "") .. ": " or ""
    local agent = fault.agent and ', agent "' .. tostring(fault.agent) .. '"' or ""
    return place .. fault.message .. ' (tree "' .. fault.tree .. '", node "' .. fault.node .. '"' .. agent .. ")"
  end,
}

---@param slots Slots
---@param node TreeNode
---@param raised any
---@param field string? The expression at fault, if it is not the node's script.
local function report(slots, node, raised, field)
  local library, printed, text = node.library, pcall(tostring, raised)
  local fault = { tree = node.info.tree, node = node.info.id, agent = slots.brain.name }
  text = printed and text or "an error that cannot be printed"
  library.errors = library.errors + 1
  local name, line, rest = text:match("^(.-):(%d+): (.*)")
  while name and (library.scripts[name] or name == "expression") do
    if library.scripts[name] then fault.script, fault.line = name, tonumber(line) end
    text = rest
    name, line, rest = text:match("^(.-):(%d+): (.*)")
  end
  fault.script = fault.script or not field and node.script and node.script.name or nil
  fault.message = field and "in " .. field .. ": " .. text or text
  if library.steps then
    trace.record(library, node, { what = "error", message = fault.message, script = fault.script, line = fault.line })
  end
  trace.tell(library, library.on_error, setmetatable(fault, ScriptError))
end
guard.report = report

---Says whose call the next one is.
---@param slots Slots
---@param node TreeNode
---@param run integer
local function focus(slots, node, run)
  local library = node.library
  library.run = run
  if node.uses_args then library.context.args = slots[node.scope].fields end
end
guard.focus = focus

---@param slots Slots
---@param node TreeNode
---@return table?
local function params_of(slots, node)
  local own = node.own_params and slots[node.own_params]
  return own and own.view or node.view
end

---@param slots Slots
---@param node TreeNode
---@param expression Expression
---@param params table?
---@param run integer? If the node is running.
---@return boolean ok, any value
local function evaluate(slots, node, expression, params, run)
  local library = node.library
  library.run = run or 0
  if node.uses_args then library.context.args = slots[node.scope].fields end
  local ok, value = pcall(expression.call, node.me and me.of(slots, node), params)
  if not ok then report(slots, node, value, expression.field) end
  return ok, value
end

---@param slots Slots
---@param node TreeNode
---@param amount Amount
---@return number?
local function number(slots, node, amount)
  if type(amount) == "number" then return amount end
  if type(amount) == "string" then return report(slots, node, amount, "its fields") end
  local ok, value = evaluate(slots, node, amount, params_of(slots, node))
  if ok and type(value) == "number" and value == value then return value end
  return ok and report(slots, node, "it must be a number, not " .. tostring(value), amount.field) or nil
end

---@param slots Slots
---@param node TreeNode
---@return number? # Its `times` or `seconds`; infinite if it has none.
function guard.amount(slots, node) return number(slots, node, node.amount or math.huge) end

---@class Holder Parameters or arguments. Until a run has had them, a guard's next test reuses their tables.
---@field fields table
---@field view table?
---@field copies table<string, table> By name, since a brain changes its nodes when it is recorded.
---@field is_used boolean

---@param holder Holder
---@param inputs Input[]
local function fill_plain(holder, inputs)
  local fields, copies = holder.fields, holder.copies
  for index = 1, #inputs do
    local input = inputs[index]
    local value = input.plain
    if type(value) == "table" then
      if holder.is_used or not copies[input.name] then copies[input.name] = data.copy(value) end
      value = copies[input.name]
    end
    -- Writing nil where there is none may make Lua rebuild the table.
    if value ~= nil or fields[input.name] ~= nil then fields[input.name] = value end
  end
  holder.is_used = false
end

---Every plain value is set first, so that the expressions can see them.
---@param slots Slots
---@param node TreeNode
---@param holder Holder
---@param inputs Input[]
---@param saved Entry[]? They stand in place of what the tree would give.
---@return true?
local function fill(slots, node, holder, inputs, saved)
  fill_plain(holder, inputs)
  local known = saved and {}
  for index = 1, saved and #saved or 0 do
    local name, value, is_incomplete = saved[index].name, data.unpack(saved[index].value, node.library.find)
    if not is_incomplete then holder.fields[name], known[name] = value, true end
  end
  for index = 1, #inputs do
    local input = inputs[index]
    if input.expression and not (known and known[input.name]) then
      local ok, value = evaluate(slots, node, input.expression, params_of(slots, node))
      if not ok then return nil end
      if value ~= nil then holder.fields[input.name] = value end
    end
  end
  return true
end

---@param slots Slots
---@param node TreeNode
---@param saved Entry[]?
---@return true?
function guard.fill_params(slots, node, saved)
  local slot = node.own_params
  if not slot then return true end
  if not slots[slot] then
    local fields = {}
    slots[slot] = { fields = fields, view = scripts.view(fields), copies = {}, is_used = false }
  end
  return fill(slots, node, slots[slot], node.params, saved)
end

---Makes the `args` of the tree whose root is `root`.
---@param slots Slots
---@param node TreeNode Whose expressions give them.
---@param root TreeNode
---@param inputs Input[]
---@param saved Entry[]?
---@return true?
function guard.fill_args(slots, node, root, inputs, saved)
  local holder = slots[root.scope]
  if not holder then
    holder = { fields = {}, copies = {}, is_used = false }
    slots[root.scope] = holder
  elseif holder.is_used then
    holder.fields = {}
  end
  for key in next, holder.fields do holder.fields[key] = nil end
  return fill(slots, node, holder, inputs, saved)
end

---Makes this brain's copy of the node's script, unless it has one.
---@param slots Slots
---@param node TreeNode
---@return true?
local function copy_script(slots, node)
  if slots[node.copy] then return true end
  focus(slots, node, 0)
  local script, run = node.script, scripts.run
  if node.is_traced then run = trace.calls(node, { part = "top_level", script = script.name }, run) end
  local ok, globals = pcall(run, node.library, script, me.of(slots, node), params_of(slots, node))
  if not ok then return report(slots, node, globals) end
  for _, name in ipairs(script.hooks) do
    slots[node[name]] = type(rawget(globals, name)) == "function" and trace.hook(node, name, globals[name])
  end
  slots[node.copy] = true
  return true
end
guard.copy_script = copy_script

---Evaluates the node's `when`, in which each event is heard only until it has opened that guard.
---@param slots Slots
---@param node TreeNode
---@return boolean ok, any value
local function evaluate_when(slots, node)
  local library = node.library
  library.used_up = library.openings[node] or 0
  local ok, value = evaluate(slots, node, node.when)
  library.used_up = 0
  return ok, value
end

---@param slots Slots
---@param node TreeNode
---@param run integer? If the node is running.
---@return boolean?
local function detect(slots, node, run)
  if not node.copy then return true end
  if not copy_script(slots, node) then return nil end
  if not slots[node.detect] then return true end
  focus(slots, node, run or 0)
  local library = node.library
  if library.openings then library.used_up = library.openings[node] or 0 end
  local ok, value = pcall(slots[node.detect])
  library.used_up = 0
  if not ok then return report(slots, node, value) end
  return value and true or false
end

---`when`, then the node's values, then `detect()`, then its kind's own test.
---@param slots Slots
---@param node TreeNode
---@return boolean?
local function is_open(slots, node)
  if node.when then
    local ok, value
    if node.library.openings then
      ok, value = evaluate_when(slots, node)
    else
      ok, value = evaluate(slots, node, node.when)
    end
    if not ok then return nil end
    if not value then return false end
  end
  if node.is_plain then return true end
  if node.own_params and not guard.fill_params(slots, node) then return nil end
  if node.prepare and not node.prepare(slots, node) then return nil end
  if not node.admits then return detect(slots, node) end
  return detect(slots, node) and node.admits(slots, node)
end
guard.is_open = is_open

---As `is_open`, with an error counted as closed.
---@param slots Slots
---@param node TreeNode
---@return boolean
function guard.holds(slots, node) return is_open(slots, node) == true end

---@param slots Slots
---@param node TreeNode
---@return boolean?
function guard.draw_chance(slots, node)
  local chance = number(slots, node, node.chance)
  if not chance then return nil end
  local drawn = random.choose(slots.brain)
  if node.is_traced then trace.explain(node, { what = "chance", chance = chance, drawn = drawn }) end
  return chance > drawn
end

guard.number = number

---The node's weight or its score.
---@param slots Slots
---@param node TreeNode
---@param is_running boolean? Its parameters then stay fixed.
---@return number?
function guard.weight(slots, node, is_running)
  local weight = node.weight or 1
  local needs_params = type(weight) == "table" and weight.needs.params and not is_running
  if needs_params and not guard.fill_params(slots, node) then return nil end
  return number(slots, node, weight)
end

---The value of one of the node's expressions, while the node is not running.
---@param slots Slots
---@param node TreeNode
---@param expression Expression
---@return boolean? ok, any value
function guard.value(slots, node, expression)
  if expression.needs.params and not guard.fill_params(slots, node) then return nil end
  return evaluate(slots, node, expression, params_of(slots, node))
end

---The value of a live parameter, or of a repeat's list. Where its expression gives nil, it is a copy of the plain one.
---@param slots Slots
---@param node TreeNode
---@param input Input
---@return boolean ok, any value
function guard.input(slots, node, input)
  local ok, value = true, nil
  if input.expression then ok, value = evaluate(slots, node, input.expression, params_of(slots, node)) end
  if ok and value == nil then value = data.copy(input.plain) end
  return ok, value
end

---Evaluates an await's test or a transition's. `heard` knows only the event of the pass meanwhile.
---@param slots Slots
---@param node TreeNode
---@param test Expression
---@param at integer|false
---@param run integer? If the node is running.
---@return boolean?
function guard.test(slots, node, test, at, run)
  local library = node.library
  library.audible = at or 0
  local ok, value = evaluate(slots, node, test, nil, run)
  library.audible = false
  if not ok then return nil end
  return value and true or false
end

---@param slots Slots
---@param node TreeNode
---@return boolean
function guard.leading_conditions_hold(slots, node)
  for index = 1, node.leading do
    if not node[index].gate(slots, node[index]) then return false end
  end
  return true
end

---Whether the tests of a running node with `recheck` are true.
---@param slots Slots
---@param node TreeNode
---@param run integer
---@return boolean
local function recheck_holds(slots, node, run)
  local ok, value = true, true
  if node.when then ok, value = evaluate(slots, node, node.when, nil, run) end
  return ok and value and detect(slots, node, run) and guard.leading_conditions_hold(slots, node) or false
end
guard.recheck_holds = recheck_holds

---Whether a running node with `recheck` may go on.
---@param slots Slots
---@param node TreeNode
---@param run integer
---@param has_failed boolean An event pass has found that it may not.
---@return boolean
function guard.passes_recheck(slots, node, run, has_failed)
  local holds = recheck_holds(slots, node, run) and not has_failed
  if node.is_traced then trace.explain(node, { what = "recheck", holds = holds }) end
  return holds
end

return guard
