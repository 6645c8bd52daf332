-- A loaded bundle, from which brains are spawned.

local brains, compile, data, order = require("brain"), require("compile"), require("data"), require("order")
local random, restore, scripts, tick = require("random"), require("restore"), require("scripts"), require("tick")
local new_link, new_recorder, new_ring = require("link"), require("recorder"), require("recent")
local csharp, locale, tell = require("csharp"), require("locale"), require("trace").tell
local game, new_roster = require("game"), require("roster")

---@class LoadOptions
---@field on_error fun(fault: ScriptError)? A script failed; `tostring(fault)` says where. Else it is printed.
---@field on_print fun(text: string)? A script called `print`.
---@field on_warning fun(text: string)? A save did not fit its tree.
---@field on_change fun(change: table)? Something has changed in the kit.
---@field on_step fun(brain: Brain, step: "enter"|"exit"|"pass", node: NodeInfo, status: string?)?
---@field package on_event fun(event: table)? The events of each brain that has been given a level with `trace`.
---@field id_of (fun(object: any): string|number|nil)? The id under which a save keeps one of the game's objects.
---@field object_of (fun(id: string|number): any)? The object with that id, or nil if it is gone.
---@field globals table? More names for scripts to see, such as `{ CS = CS }`.
---@field bytecode boolean? Allows a bundle of bytecode, which Lua does not check.
---@field null any What the game's JSON reader gives for null, if that is a table.

---@class Library: Stream
---@field shared table The blackboard that all agents share.
---@field options LoadOptions
---@field bundle table
---@field scripts table<string, Script>
---@field trees table<string, Tree> By name, after a letter for each way in which it may be compiled.
---@field loaded table<string, any> Modules.
---@field loading table<string, true>
---@field users table<string, table<string, true>> For each module, who has required it.
---@field brains table<Brain, integer> Each with its place in spawn order.
---@field spawned integer
---@field context table
---@field inherits table
---@field stage Stage
---@field is_joined boolean All its Lua has the stage's upvalues, and so none looks them up in `context`.
---@field class table
---@field attended_class table That of brains which may be followed or paused.
---@field recorder Recorder
---@field steps table[]|false Those of this tick so far, if it is being recorded.
---@field brain Brain|false The one that is being ticked.
---@field run integer|false The run whose script is being called, or 0. False while that is a brain's `update`.
---@field runs integer How many nodes have been entered.
---@field last_old_run integer Later runs were entered in this tick.
---@field dt number
---@field events Queue This tick's.
---@field audible integer|false While `heard` knows only one of them, its index; 0 while it knows none.
---@field openings table<TreeNode, integer>|false In a tick with events: how often each node's guard has opened.
---@field spare_openings table<TreeNode, integer> The table for `openings`, which is empty between ticks.
---@field used_up integer While a guard is tested: that number. `heard` needs more events of a name than that.
---@field stopped_by table<TreeNode, TreeNode|true> Why this tick's update pass is to stop a node's branch.
---@field is_held boolean A pass is below such a node, or below the `actor`.
---@field claimants TreeNode[] In a pass: the nodes that an uninterruptible one keeps from stopping their branches.
---@field actor TreeNode|false The one of those that is to act once the pass is back at it.
---@field errors integer How many errors of scripts and expressions have been reported.
---@field rounds { brain: integer?, tick: integer?, count: integer? } Those made for the items of lists in one tick.
---@field has_heard_death boolean `heard` has answered yes for `Died` since the walk last cleared this.
---@field spare Queue
---@field fault any
---@field roster Roster
---@field unclaimed table<string, SavedAgent> What a restored game holds for brains that have yet to be spawned.
---@field has_unclaimed_runs boolean The kit still holds the claims and conversations of those brains.
---@field late_fields table[] Of restored blackboards, those that name an object which was not there yet.
---@field ids_or_names Ids The game's own ids; and for an agent who has none, his name.
---@field look_up fun(id: string|number): any The object with that id or name, or nil.
---@field find fun(id: string|number): any As `look_up`, with a warning for an object that is gone.
---@field on_change fun(change: table)?
---@field on_error function
---@field on_print function
---@field on_warning function
local Library = {}
Library.__index = Library

---@package
---@param name string
---@param own_params boolean
---@param is_traced boolean
---@return Tree
function Library:compiled(name, own_params, is_traced)
  local key = (own_params and "o" or "-") .. (is_traced and "t" or "-") .. tostring(name)
  self.trees[key] = self.trees[key] or compile(self, name, own_params, is_traced)
  return self.trees[key]
end

---@package
---@param name string
---@param saved Save? Its nodes keep their parameters, even if the tree now has others.
---@return Tree? # Nil if the bundle has no such tree.
function Library:compiled_for(name, saved)
  if not (self.bundle.trees or {})[name] then return nil end
  local is_traced = self.options.on_event ~= nil
  local usual = self:compiled(name, false, is_traced)
  return saved and not restore.keeps_params(usual, saved) and self:compiled(name, true, is_traced) or usual
end

---Starts a brain on the tree of this name. Its root is tried in its first tick. If a game has been restored that
---holds such a brain for this agent, it goes on from there.
---@param tree string
---@param options SpawnOptions?
---@return Brain
function Library:spawn(tree, options)
  options = options or {}
  csharp.welcome(self, options)
  local saved = options.restore and restore.read(options.restore)
  for _, node in ipairs(saved and saved.nodes or {}) do node.run = nil end
  local compiled = self:compiled_for(tree, saved) or self:compiled(tree, false, false)
  self.roster:enrol(options.agent, options.name)
  local brain = brains.new(self, compiled, options, saved)
  self.spawned = self.spawned + 1
  self.brains[brain] = self.spawned
  self.roster:add_brain(brain)
  if not saved then game.claim_saved_brain(self, brain) end
  return self.recorder:has_listeners() and setmetatable(brain, self.attended_class) or brain
end

---Makes an agent known by a name, before he has a brain or though he never gets one. Scripts can then hand him items,
---and saves keep references to him. The library holds him until `remove`.
---@param agent table|userdata
---@param name string
function Library:add(agent, name)
  if type(agent) ~= "table" and type(agent) ~= "userdata" then error("pleach: an agent is a table or a userdata", 2) end
  csharp.for_lua(agent)
  self.roster:enrol(agent, name)
  self.roster.added[agent] = true
end

---Lets go of an agent who has left the game for good, with his items, journal, claims and conversations.
---Stop his brains first.
---@param agent any
function Library:remove(agent) self.roster:remove(agent) end

---The game's way to items, journals, things and conversations.
---@return Kit
function Library:kit() return self.roster:load_kit() end

---Whether an attached editor has paused the game.
---@return boolean
function Library:is_paused() return self.recorder:is_paused() end

---Ticks these brains in turn. It is quicker than a loop of the game's own.
---@param list Brain[]
---@param dt number
function Library:tick_all(list, dt)
  tick.ensure_idle(self)
  if not (dt >= 0 and dt < math.huge) then error("pleach: a tick's dt must be 0 seconds or more", 2) end
  self.stage.tick_all(list, dt)
end

---Call it once a frame, after the brains have ticked. It gives places away and moves conversations on.
---It does nothing while an attached editor has paused the game.
---@param dt number
function Library:update(dt)
  tick.ensure_idle(self)
  if not (dt >= 0 and dt < math.huge) then error("pleach: a tick's dt must be 0 seconds or more", 2) end
  if self.recorder:is_paused() then return end
  if self.has_unclaimed_runs then game.finish_restoring(self) end
  self.roster:tell_kit("update", dt)
  tick.leave_stage(self)
end

---Every brain under its agent's name, `shared` and the kit, as plain data. Each agent needs a name of his own.
---@return GameSave
function Library:save()
  tick.ensure_idle(self)
  return game.save(self)
end

---Goes on from a saved game. Running nodes are aborted, and each brain takes up what the save holds for its agent and
---its tree, or else starts at its root. A brain that is spawned later takes up its part then. A save that is refused
---raises an error, and changes nothing.
---@param save GameSave|string What `save` gave, or its JSON.
---@return GameSave # The save as a table.
function Library:restore(save)
  tick.ensure_idle(self)
  save = game.restore(self, save)
  tick.leave_stage(self)
  return save
end

---@param only string|string[]|nil
---@return table<string, true>?
local function set_of(only)
  local names = only and {}
  for _, name in ipairs(type(only) == "string" and { only } or only or {}) do names[name] = true end
  return names
end

---Records from now on, in place of any earlier recording. The editor and `pleach show` open a file of the lines.
---@param write fun(line: string)? Gets each line, without a line break. Nil stops the recording.
---@param options { only: string[]? }? The names of the brains to record, if not all.
function Library:record(write, options)
  local recorder = self.recorder
  if write and type(write) ~= "function" then error("pleach: record takes a function that writes a line", 2) end
  if recorder.file then recorder:note_shared() end
  recorder.file = write and { write = write, names = set_of(options and options.only) } or nil
  if write then recorder:write_to_file(recorder:first_line()) end
  recorder:start_over()
end

---From now on keeps the last stretch of a recording in memory: by default a minute, in at most 16 MB.
---@param options { seconds: number?, bytes: integer?, only: string[]? }? Nil stops it.
function Library:keep_recent(options)
  self.recorder.ring = options and new_ring(set_of(options.only), options.seconds, options.bytes) or nil
  self.recorder:start_over()
end

---Gives `write` each line of what `keep_recent` has kept, as a whole recording.
---@param write fun(line: string)
function Library:write_recent(write)
  local ring = self.recorder.ring or {}
  self.recorder:note_shared()
  write(ring[1] and ring[1].header or self.recorder:first_line())
  for _, segment in ipairs(ring) do
    for _, line in ipairs(segment) do write(line) end
  end
end

---Lets the editor watch and pause the brains, and RUN ITS OWN CODE IN THE GAME. Leave it out of what you ship.
---A library has one link at a time.
---@param options LinkOptions
---@return Link
function Library:link(options) return (new_link(self, options or {})) end

---Inside a call from a node's script: that run of that node, for `brain:send`. Elsewhere nil.
---@return integer?
function Library:ticket()
  local brain = self.brain
  if not brain then return nil end
  return self.run or brain.slots[brain.slots[brain.tree.planned].run]
end

---The scripts, and the trees after a slash, that would run differently.
---@param library Library
---@param bundle table
---@return table<string, true>
local function changes(library, bundle)
  local changed = {}
  local function change(name)
    if changed[name] then return end
    changed[name] = true
    for user in pairs(library.users[name] or {}) do change(user) end
  end
  for part, lead in pairs({ scripts = "", bytecode = "", trees = "/" }) do
    local old, new = library.bundle[part] or {}, bundle[part] or {}
    for _, names in ipairs({ old, new }) do
      for name in pairs(names) do
        if not data.same(old[name], new[name]) then change(lead .. name) end
      end
    end
  end
  return changed
end

---@param tree Tree
---@param changed table<string, true>
---@return boolean
local function is_affected(tree, changed)
  for file in pairs(tree.files) do
    if changed[file] then return true end
  end
  return false
end

---Takes up a changed bundle between ticks. Brains that use a changed file are aborted under the old
---code, and start again at the root. One that has ended stays ended, and limits and cooldowns hold.
---A bundle that does not compile raises an error, and changes nothing.
---@param bundle table
---@param options { carry_on: boolean? }? With `carry_on`, running nodes go on as after a restore instead.
function Library:reload(bundle, options)
  local carries_on = options and options.carry_on
  tick.ensure_idle(self)
  if type(bundle) ~= "table" or bundle.format ~= "pleach-bundle" then error("pleach: this is not a bundle", 2) end
  if bundle.version ~= 1 and bundle.version ~= 2 and bundle.version ~= 3 then
    error("pleach: the bundle is version " .. tostring(bundle.version) .. ", and this runtime reads 1 to 3", 2)
  end
  bundle = data.copy(bundle, self.options.null)
  local changed, defined = changes(self, bundle), {}
  for name, source in order.pairs(bundle.scripts or {}) do
    defined[name] = not changed[name] and self.scripts[name] or scripts.define(self, name, source)
  end
  for name, hex in order.pairs(bundle.bytecode or {}) do
    defined[name] = not changed[name] and self.scripts[name] or scripts.define(self, name, nil, hex)
  end
  -- Compiled once for nothing, so that an error comes before any brain is stopped.
  local trial, affected = setmetatable({ bundle = bundle, scripts = defined }, { __index = self }), {}
  for name in order.pairs(bundle.trees or {}) do
    if changed["/" .. name] then compile(trial, name, false, false) end
  end
  self.is_joined = trial.is_joined
  for brain in pairs(self.brains) do
    if brain.update then brain.update, brain.must_walk = false, true end
    if brain.root ~= "stopped" and is_affected(brain.tree, changed) then affected[#affected + 1] = brain end
  end
  table.sort(affected, function(a, b) return self.brains[a] < self.brains[b] end)

  local saves = {}
  for index, brain in ipairs(affected) do saves[index] = brains.set_aside(brain, carries_on) end
  for _, brain in ipairs(affected) do
    if carries_on then brain.events = false else brains.abort(brain) end
  end
  for name in pairs(changed) do self.loaded[name] = nil end
  local has_new_texts = not data.same(self.bundle.texts, bundle.texts)
  local has_new_dialogue = not data.same(self.bundle.dialogue, bundle.dialogue)
  self.bundle, self.scripts, self.trees = bundle, defined, {}
  if has_new_texts then self.roster:tell_kit("reload_texts") end
  if has_new_dialogue then self.roster:tell_kit("reload_dialogue") end
  for index, brain in ipairs(affected) do
    local tree = self:compiled_for(brain.tree.name, saves[index])
    brains.abort(brain, tree)
    if tree then brains.begin(brain, tree, saves[index]) end
  end
  for agent in pairs(self.roster.names) do self.roster:adopt(agent) end
  self.recorder:take_up()
  tick.leave_stage(self)
end

for _, name in ipairs({ "spawn", "reload", "tick_all", "update", "save", "restore" }) do
  Library[name] = locale.fixed(Library[name])
end

---`json.encode` and `json.decode` turn a save into text and back.
local pleach = { json = require("json") }

---Compiles a bundle's scripts. It raises an error if one cannot be loaded by this version of Lua.
---@param bundle table What `bundle.lua` returns, or `bundle.json` decoded.
---@param options LoadOptions?
---@return Library
function pleach.load(bundle, options)
  options = options or {}
  local library = setmetatable({
    options = options, shared = {}, bundle = {}, scripts = {}, loaded = {}, loading = {}, users = {},
    brains = setmetatable({}, { __mode = "k" }), spawned = 0, brain = false, fault = false, is_joined = true,
    run = false, runs = 0, last_old_run = 0, dt = 0, audible = false, events = tick.NO_EVENTS, spare = { count = 0 },
    openings = false, spare_openings = {}, used_up = 0, stopped_by = {}, is_held = false,
    claimants = {}, actor = false, errors = 0, rounds = {},
    has_heard_death = false, unclaimed = {}, has_unclaimed_runs = false, late_fields = {},
    on_change = options.on_change,
    on_error = options.on_error or function(fault) print(tostring(fault)) end,
    on_warning = options.on_warning or function(text) print("warning: " .. text) end,
    on_print = options.on_print or print,
  }, Library)
  library.roster = new_roster(library)
  function library.look_up(id)
    local object
    if options.object_of then tell(library, function() object = options.object_of(id) end) end
    if object == nil then return library.roster.agents[id] end
    return object
  end
  library.ids_or_names = {
    id_of = function(object) return options.id_of and options.id_of(object) or library.roster.names[object] end,
    object_of = library.look_up,
  }
  function library.find(id)
    local object = library.look_up(id)
    if object == nil then
      tell(library, library.on_warning, 'the saved object "' .. tostring(id) .. '" was not found, so nil stands for it')
    end
    return object
  end
  library.first, library.second = random.start(0)
  library.context = scripts.context(library)
  library.inherits = { __index = library.context, __metatable = false }
  library.stage = tick.stage(library)
  library.recorder, library.steps = new_recorder(library), false
  library.class = brains.class(library.stage.tick)
  local function attended_tick(brain, dt) return library.recorder:attended_tick(brain, dt) end
  library.attended_class = brains.class(locale.fixed(attended_tick))
  library:reload(bundle)
  return library
end

return pleach
