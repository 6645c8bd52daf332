-- What brains did, as the events of the Rust runtime's `trace`, each in the shape of its JSON.
-- Only the traced twin of a tree comes here. While a tick is recorded, `library.steps` gathers its events.

local order = require("order")

local STEPS, PARAMS, CALLS, REASONS = 1, 2, 3, 4
local MOST_READS, MOST_VALUES, DEEPEST = 20, 1000, 32

local trace = { LEVELS = { off = 0, steps = STEPS, params = PARAMS, calls = CALLS, reasons = REASONS } }

---@type table<function, function> The hook behind each that tells of its calls.
trace.bare = setmetatable({}, { __mode = "k" })

---Calls one of the game's listeners. Its own error waits until the tick is over.
---@param library Library
---@param listener function
local function tell(library, listener, ...)
  local ok, fault = pcall(listener, ...)
  if not ok and not library.fault then library.fault = fault end
end
trace.tell = tell

---@param node TreeNode
---@param level integer
---@return boolean # Whether the brain that is being ticked tells that much.
local function tells(node, level) return node.library.steps or (node.library.brain.level or 0) >= level end

---Adds a step to the tick that is being recorded.
---@param library Library
---@param node TreeNode?
---@param step table
function trace.record(library, node, step)
  step.node = node and node.info
  library.steps[#library.steps + 1] = step
end

---@param node TreeNode
---@param event table
local function emit(node, event)
  local library = node.library
  event.node = node.info
  if library.steps then return library.recorder:note(event) end
  event.brain = library.brains[library.brain]
  tell(library, library.options.on_event, event)
end

---@param node TreeNode
---@param what "enter"|"exit"|"pass"
---@param status string?
function trace.step(node, what, status)
  local library = node.library
  local on_step = not node.info.is_service and library.options.on_step
  if on_step then tell(library, on_step, library.brain, what, node.info, status) end
  if node.is_traced and tells(node, STEPS) then emit(node, { what = what, status = status }) end
end

---@param node TreeNode
---@param event table
function trace.explain(node, event)
  if tells(node, REASONS) then emit(node, event) end
end

---A copy that JSON can hold, with words in place of whatever it cannot.
---@param value any
---@param budget { left: integer }
---@param open table<table, true>
---@param depth integer
---@return any
local function copy(value, budget, open, depth)
  local kind = type(value)
  budget.left = budget.left - 1
  if budget.left < 0 or depth > DEEPEST then return "(too large)" end
  if kind == "number" and not (value > -math.huge and value < math.huge) then
    return value ~= value and "NaN" or value > 0 and "inf" or "-inf"
  end
  if kind == "function" or kind == "thread" or kind == "userdata" then return "(" .. kind .. ")" end
  if kind ~= "table" then return value end
  if order.agents[value] then return tostring(rawget(value, "name") or "(agent)") end
  if open[value] then return "(cycle)" end
  local fields, result, is_list = order.views[value] or value, {}, true
  local keys = order.keys(fields)
  if #keys > budget.left then return "(too large)" end
  for index, key in ipairs(keys) do is_list = is_list and key == index end
  open[value] = true
  for _, key in ipairs(keys) do
    local name = copy(type(key) == "table" and "(table)" or key, budget, open, depth)
    result[is_list and key or tostring(name)] = copy(rawget(fields, key), budget, open, depth + 1)
  end
  open[value] = nil
  return result
end

local function plain(value) return copy(value, { left = MOST_VALUES }, {}, 0) end
trace.plain = plain

---@param library Library
---@param event string
---@param value any
function trace.heard(library, event, value)
  trace.record(library, nil, { what = "heard", event = event, data = plain(value) })
end

---Tells what the node's expressions gave to its parameters.
---@param node TreeNode
---@param fields table
function trace.params(node, fields)
  if not tells(node, PARAMS) then return end
  local params = {}
  for _, input in ipairs(node.params) do
    if input.expression then params[input.name] = plain(fields[input.name]) end
  end
  if next(params) then emit(node, { what = "params", params = params }) end
end

---A proxy for a blackboard, which notes in `reads` what is read through it.
---@param name string
---@param real table
---@param reads table[]
---@return table
local function tap(name, real, reads)
  local noted, meta = {}, { __newindex = real, __len = function() return #real end }
  function meta.__index(_, key)
    if key ~= nil and key == key and not noted[key] and #reads < MOST_READS then
      noted[key] = true
      reads[#reads + 1] = { name = name .. (type(key) == "string" and "." .. key or "[…]"), value = real[key] }
    end
    return real[key]
  end
  local proxy = setmetatable({}, meta)
  order.views[proxy] = real
  return proxy
end

---@alias Part "top_level"|"hook"|"expression"
---@alias Called { part: Part, script: string?, hook: string?, field: string?, text: string? }

---One of a node's pieces of Lua, made to tell of its calls.
---@param node TreeNode
---@param called Called
---@param call function
---@return function
function trace.calls(node, called, call)
  local is_test = called.part == "expression" or called.hook == "detect"
  return function(...)
    if not tells(node, CALLS) then return call(...) end
    local library, explains, reads = node.library, tells(node, REASONS), {}
    emit(node, { what = "call", called = called })
    if explains and is_test then
      library.stage.show(tap("bb", library.brain.bb, reads), tap("shared", library.shared, reads))
    end
    local ok, value = pcall(call, ...)
    library.stage.show(library.brain.bb, library.shared)
    local answer = explains and { raised = not ok or nil, reads = reads[1] and reads } or nil
    if answer and ok and called.part ~= "top_level" then answer.value = plain(value) end
    if answer and (called.hook == "trigger" or called.hook == "exit") then answer.argument = ... end
    for _, read in ipairs(reads) do read.value = plain(read.value) end
    emit(node, { what = "return", called = called, answer = answer })
    if not ok then error(value, 0) end
    return value
  end
end

---A script's hook as the node is to call it.
---@param node TreeNode
---@param name string
---@param hook function
---@return function
function trace.hook(node, name, hook)
  hook = trace.bare[hook] or hook
  if not node.is_traced then return hook end
  local telling = trace.calls(node, { part = "hook", script = node.script.name, hook = name }, hook)
  trace.bare[telling] = hook
  return telling
end

return trace
