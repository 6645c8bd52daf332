-- Runs a compiled conversation up to its next line, options or command.
-- Its place is plain data, which names steps by their marks. So a save holds it, and it outlasts a patch.

local evaluate, functions = require("kit/yarn/evaluate"), require("kit/yarn/functions")
local saliency = require("kit/yarn/saliency")

local MOST_STEPS, DEEPEST_DETOUR = 10000, 100

---@class Program A bundle's `dialogue`.
---@field nodes table<string, YarnNode> By key.
---@field titles table<string, string[]> The keys of the nodes that have each title.
---@field variables table<string, { default: any, is_tunable: boolean? }>? Those that are declared.
---@field letters table<string, string>? The small letter for each capital in speakers' names that ASCII lacks.

---@class YarnNode
---@field title string
---@field file string
---@field line integer
---@field language string
---@field when Guard[]?
---@field complexity integer?
---@field counts_title boolean?
---@field counts_key boolean?
---@field topic Speech?
---@field steps table[]? Each says in `do` which of STEPS it is.

---@alias Guard { line: integer, text: string, once: string?, test: Term? }

---@class Speech
---@field line integer
---@field id string
---@field shadows string?
---@field speaker string?
---@field text string
---@field values [string, Term][]?
---@field tags string[]?

---@class YarnMemory
---@field once table<string, true>
---@field visits table<string, integer>
---@field seen table<string, integer> How often each member of a group has been picked.
---@field defaults table<string, string> Those that a patch may retune, as they were last declared.

---@class Frame
---@field node string
---@field mark string? The step at which it waits.
---@field at integer? The number of the next step. It is not saved.

---@alias Place Frame[] The node that runs is the last, and the others wait for its end.

---One of its fields is set. With none, the conversation has ended.
---@class Output
---@field line Saying?
---@field options Saying[]?
---@field command { text: string, file: string, line: integer, call: table?, values: table? }?

local NONE = {}
---For each node, the number of the step that has each mark.
local marks = setmetatable({}, { __mode = "k" })

local run = {}

---@param context YarnContext
---@param node YarnNode
---@param guard Guard?
---@return boolean
local function holds(context, node, guard)
  if not guard then return true end
  context.file, context.line = node.file, guard.line
  local outer = context.reads
  context.reads = context.explain and {}
  local is_spent = guard.once ~= nil and context.memory.once[guard.once] ~= nil
  local is_true = not is_spent and (guard.test == nil or evaluate(context, guard.test)) and true or false
  if context.explain and guard.text ~= "" then
    local reads = context.reads[1] and context.reads or nil
    context.explain({
      file = node.file, line = guard.line, test = guard.text, holds = is_true, is_spent = is_spent, reads = reads,
    })
  end
  context.reads = outer
  return is_true
end

---@param context YarnContext
---@param guard Guard?
local function spend(context, guard)
  if guard and guard.once then context.memory.once[guard.once] = true end
end

---@param context YarnContext
---@param node YarnNode
---@return boolean
local function can_run(context, node)
  for _, guard in ipairs(node.when or NONE) do
    if not holds(context, node, guard) then return false end
  end
  return true
end

---@param context YarnContext
---@param title string
---@return Candidate[]
function run.candidates(context, title)
  local candidates = {}
  for _, key in ipairs(context.program.titles[title] or NONE) do
    local node = context.program.nodes[key]
    if can_run(context, node) then candidates[#candidates + 1] = { id = key, complexity = node.complexity } end
  end
  return candidates
end

---@param context YarnContext
---@param place Place
---@param key string
local function enter(context, place, key)
  if #place >= DEEPEST_DETOUR then error("this is past the limit of " .. DEEPEST_DETOUR .. " nested detours", 0) end
  for _, guard in ipairs(context.program.nodes[key].when or NONE) do spend(context, guard) end
  place[#place + 1] = { node = key, at = 1 }
end

---Nothing is entered if no node of a group can run.
---@param context YarnContext
---@param place Place
---@param title any
local function enter_title(context, place, title)
  local keys = context.program.titles[title or false]
  if not keys then error('there is no node "' .. functions.text(title) .. '"', 0) end
  local picked = saliency.pick(context, run.candidates(context, title), not keys[2])
  if picked then enter(context, place, picked.id) end
end

---@param context YarnContext
---@param place Place
local function leave(context, place)
  local key, visits = table.remove(place).node, context.memory.visits
  local node = context.program.nodes[key]
  if node.counts_title then visits[node.title] = (visits[node.title] or 0) + 1 end
  if node.counts_key then visits[key] = (visits[key] or 0) + 1 end
end

---@param context YarnContext
---@param node YarnNode
---@param speech Speech
---@param known table<string, string>? Values that have been shown already, and stay as they are.
---@return Saying
local function saying_of(context, node, speech, known)
  context.file, context.line = node.file, speech.line
  local values = speech.values and {}
  for _, value in ipairs(speech.values or NONE) do
    values[value[1]] = known and known[value[1]] or functions.text(evaluate(context, value[2]))
  end
  return {
    id = speech.id, shadows = speech.shadows, name = speech.speaker, text = speech.text, values = values,
    tags = speech.tags, language = node.language, file = node.file, line = speech.line,
  }
end

---@param context YarnContext
---@param node YarnNode
---@param step table
---@return Saying[]
local function options_of(context, node, step)
  local options = {}
  for _, key in ipairs(step.topics or NONE) do
    local topic = context.program.nodes[key]
    if can_run(context, topic) then options[#options + 1] = saying_of(context, topic, topic.topic) end
  end
  for _, option in ipairs(step.options or NONE) do
    local is_closed = not holds(context, node, option.guard) or nil
    options[#options + 1] = saying_of(context, node, option.speech)
    options[#options].is_closed = is_closed
  end
  return options
end

---Each may move the frame on, and gives an output if the conversation is to wait.
---@type table<string, fun(context: YarnContext, place: Place, step: table, node: YarnNode): Output?>
local STEPS = {}

function STEPS.line(context, place, step, node)
  place[#place].mark = step.speech.id
  return { line = saying_of(context, node, step.speech) }
end

function STEPS.options(context, place, step, node)
  local frame, options = place[#place], options_of(context, node, step)
  frame.mark, frame.at = step.mark, step.after
  return options[1] and { options = options }
end

function STEPS.group(context, place, step, node)
  local open = {}
  for _, candidate in ipairs(step.candidates) do
    if holds(context, node, candidate.guard) then open[#open + 1] = candidate end
  end
  local picked = saliency.pick(context, open, not step.candidates[2])
  spend(context, picked and picked.guard)
  place[#place].at = picked and picked.to or step.after
end

function STEPS.test(context, place, step, node)
  if holds(context, node, step.guard) then spend(context, step.guard) else place[#place].at = step.otherwise end
end

function STEPS.go(_, place, step) place[#place].at = step.to end

function STEPS.set(context, _, step) context.shared[step.variable] = evaluate(context, step.value) end

function STEPS.call(context, _, step) evaluate(context, step.value) end

function STEPS.command(context, place, step, node)
  place[#place].mark = step.mark
  local command = { file = node.file, line = step.line, call = step.call, text = step.written }
  if step.call and context.runs_commands then
    command.values = {}
    for _, value in ipairs(step.call.values or NONE) do command.values[value[1]] = evaluate(context, value[2]) end
  else
    command.call, command.text = nil, evaluate(context, step.text)
  end
  return { command = command }
end

function STEPS.jump(context, place, step)
  local title = evaluate(context, step.title)
  while place[1] do leave(context, place) end
  enter_title(context, place, title)
end

function STEPS.detour(context, place, step)
  place[#place].mark = step.mark
  enter_title(context, place, evaluate(context, step.title))
end

STEPS["return"] = function(context, place) leave(context, place) end

function STEPS.stop(context, place)
  while place[1] do leave(context, place) end
end

function STEPS.fail(_, _, step) error(step.message, 0) end

---@param context YarnContext
---@param place Place
---@return Output
local function advance(context, place)
  while context.steps < MOST_STEPS do
    context.steps = context.steps + 1
    local frame = place[#place]
    if not frame then return {} end
    local node = context.program.nodes[frame.node]
    local step = (node.steps or NONE)[frame.at]
    if step then
      frame.at, context.file, context.line = frame.at + 1, node.file, step.line
      if context.explain and step["do"] ~= "go" then context.explain({ file = node.file, line = step.line }) end
      local output = STEPS[step["do"]](context, place, step, node)
      if output then return output end
    else
      leave(context, place)
    end
  end
  error("the conversation has taken " .. MOST_STEPS .. " steps with no line; does it jump in a circle?", 0)
end

---@param node YarnNode
---@return table<string, integer>
local function marks_of(node)
  local found = {}
  for index, step in ipairs(node.steps or NONE) do
    found[step.mark or step.speech and step.speech.id or false] = index
    for _, option in ipairs(step.options or NONE) do found[option.speech.id] = index end
  end
  return found
end

---Finds each frame's step by its mark, and has the frame go on after that.
---@param context YarnContext
---@param place Place
---@return table? step, YarnNode? node # Those of the last frame. Nil if a patch has taken any of the steps away.
local function locate(context, place)
  local step, node
  for _, frame in ipairs(place) do
    node = context.program.nodes[frame.node]
    if not node then return nil end
    if not marks[node] then context.off_budget(function() marks[node] = marks_of(node) end) end
    local index = marks[node][frame.mark or ""]
    if not index then return nil end
    step = node.steps[index]
    frame.at = step.after or index + 1
  end
  return step, node
end

---@param context YarnContext
---@param place Place An empty one.
---@param title string
---@return Output
function run.begin(context, place, title)
  enter_title(context, place, title)
  return advance(context, place)
end

---@param context YarnContext
---@param place Place
---@param answer string? The id of the option that was picked. With none, it goes on below the options.
---@return Output? # Nil if its place is gone.
function run.go_on(context, place, answer)
  local step = locate(context, place)
  if not step then return nil end
  if not answer then return advance(context, place) end
  for _, option in ipairs(step.options or NONE) do
    if option.speech.id == answer then
      spend(context, option.guard)
      place[#place].at = option.to
      return advance(context, place)
    end
  end
  for _, key in ipairs(step.topics or NONE) do
    if context.program.nodes[key].topic.id == answer then
      enter(context, place, key)
      return advance(context, place)
    end
  end
  return nil
end

---The line or the options at which it waits, as the program has them now.
---@param context YarnContext
---@param place Place
---@param known table<string, string>? The values that the line was shown with.
---@return Output? # Nil if its place is gone.
function run.present(context, place, known)
  local step, node = locate(context, place)
  if not (step and node) then return nil end
  if step.speech then return { line = saying_of(context, node, step.speech, known) } end
  return { options = step["do"] == "options" and options_of(context, node, step) or nil }
end

return run
