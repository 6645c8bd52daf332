-- Plays cases as agreement.rs does, and returns each trace, save or event on a line of its own.
local cases, job = ...
local pleach, bundle = require("pleach"), require("bundle")

local function json(value)
  if type(value) == "string" then
    return '"' .. value:gsub('[%c"\\]', function(letter) return ("\\u%04x"):format(letter:byte()) end) .. '"'
  elseif type(value) == "number" then
    return ("%.17g"):format(value)
  elseif type(value) ~= "table" then
    return tostring(value)
  end
  local parts = {}
  if value[1] ~= nil or next(value) == nil then
    for index, item in ipairs(value) do parts[index] = json(item) end
    return "[" .. table.concat(parts, ",") .. "]"
  end
  for key, item in pairs(value) do parts[#parts + 1] = json(key) .. ":" .. json(item) end
  return "{" .. table.concat(parts, ",") .. "}"
end

local trace
local function note(...) trace[#trace + 1] = table.concat({ ... }, " ") end
local function load(on_step, on_event)
  return pleach.load(bundle, {
    on_print = note,
    on_warning = note,
    on_error = function(fault) note("error", fault.node, fault.script or "-", fault.line or 0) end,
    on_step = on_step,
    on_event = on_event,
  })
end
local library, before_tick

local function play(tree, seed, steps, first, last, restore, level)
  local tickets, callbacks, agent, world = {}, {}, {}, {}
  function agent.later() tickets[#tickets + 1] = library:ticket() end
  function agent.keep(_, callback) callbacks[#callbacks + 1] = callback end
  local brain = library:spawn(tree, { agent = agent, world = world, seed = seed, restore = restore, args = { n = 2 } })
  function agent.meet(_, fate) brain[fate](brain) end
  brain:trace(level or "off")
  trace = {}
  for index = first, last do
    if before_tick then before_tick(index) end
    world.hour, world.day, world.fate = steps[index].hour, steps[index].day, steps[index].fate
    if steps[index].dies then
      brain:die()
      brain:send("Died")
    end
    local status, running = brain:tick(steps[index].dt), {}
    for place, node in ipairs(brain:running()) do running[place] = node.id end
    table.sort(running)
    note("tick", status, table.concat(running, ","))
    for _, ticket in ipairs(tickets) do brain:send("Done", nil, ticket) end
    for place = #callbacks, 1, -1 do callbacks[place]() end
    tickets, callbacks = {}, {}
    for count = 1, steps[index].events do brain:send("E", { count = count }) end
  end
  local saved = brain:save()
  brain:stop()
  return table.concat(trace, "|"), saved
end

local lines = {}
if job == "events" then
  library = load(nil, function(event) lines[#lines + 1] = json(event) end)
  for _, case in ipairs(cases) do
    play(case.tree, case.seed, case.steps, 1, #case.steps, nil, "reasons")
    play(case.changed, 0, case.steps, case.pause + 1, #case.steps, case.saved, "reasons")
    play(case.tree, case.seed, case.steps, case.pause + 1, case.pause + 1, nil, "off")
    play(case.tree, case.seed, case.steps, case.pause + 1, case.pause + 2, nil, "calls")
  end
  return table.concat(lines, "\n")
end
if job == "recording" then
  library = load()
  -- While anything listens, the first line is made only once.
  library:keep_recent({ only = {} })
  for _, case in ipairs(cases) do
    local function write(line) lines[#lines + 1] = not line:find('^{"format"') and line or nil end
    function before_tick(index)
      if index == case.pause + 1 then library:record(write) end
      if index == case.pause + 7 then library:record(nil) end
    end
    local played = play(case.tree, case.seed, case.steps, 1, #case.steps)
    lines[#lines + 1] = json(played)
  end
  return table.concat(lines, "\n")
end
-- With nobody to tell of each step, the runtime takes short cuts.
for _, on_step in ipairs({ function(_, step, node, status) note("step", step, node.id, status or "-") end, false }) do
  library = load(on_step)
  for _, case in ipairs(cases) do
    local _, saved = play(case.tree, case.seed, case.steps, 1, case.pause)
    lines[#lines + 1] = play(case.tree, case.seed, case.steps, 1, #case.steps)
    lines[#lines + 1] = json(saved)
    for _, tree in ipairs({ case.tree, case.changed }) do
      lines[#lines + 1] = play(tree, 0, case.steps, case.pause + 1, #case.steps, saved)
      lines[#lines + 1] = play(tree, 0, case.steps, case.pause + 1, #case.steps, case.saved)
    end
  end
end
return table.concat(lines, "\n")
