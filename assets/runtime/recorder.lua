-- A game's recording: one stream of lines, of which a file, a bounded buffer and the link each get the
-- brains that they have asked for. A brain comes to `attended_tick` only while somebody may want it.

local new_board, change_to = require("board"), require("twin")
local encode, tell = require("json").encode, require("trace").tell

-- A keyframe comes after so many seconds, or once so many bytes have been written. Where states are
-- large, it waits until they make up no more than a quarter.
local KEYFRAME_SECONDS, KEYFRAME_BYTES = 10, 2 ^ 20
local NEWS = { enter = true, exit = true, heard = true, print = true, error = true, wrote = true }

---@alias Audience { file: any, ring: any, link: any } Who gets a line.
local ALL, LINK = { file = true, ring = true, link = true }, { link = true }

---@alias Agent { number: integer, board: Board } The brains that have one name and one blackboard.

---@class Follower What the recorder remembers of one brain.
---@field agent Agent
---@field frame integer? The last in which it was followed, as `ticks` is its own count then.
---@field ticks integer?
---@field keyframe integer? The last after which it gave its state.
---@field quiet string? The gist of its last line, if nothing happened in that.
---@field stepped integer? The last of the editor's steps that it has taken.

---@class Recorder
---@field library Library
---@field file { write: fun(line: string), names: table<string, true>? }?
---@field ring Ring?
---@field session Session?
---@field header string? The first line of a recording that begins now.
---@field frame integer
---@field is_frame_open boolean? A brain that has not ticked in this frame may still join it.
---@field seconds number
---@field keyframes integer
---@field segment { began: number, bytes: integer, states: integer } Since the last keyframe.
---@field followers table<Brain, Follower>
---@field agents table<table, table<string|false, Agent>> By blackboard and name.
---@field shared Board
---@field is_shared_told boolean?
local Recorder = { LINK = LINK }
Recorder.__index = Recorder

---@return boolean
function Recorder:has_listeners() return (self.file or self.ring or self.session) ~= nil end

---@return boolean
function Recorder:is_paused() return self.session ~= nil and self.session.pace ~= "run" end

---@return string
function Recorder:first_line()
  self.header = self.header
    or '{"format":"pleach-recording","version":1,"bundle":' .. encode(self.library.bundle) .. "}"
  return self.header
end

---A file that cannot be written ends its recording, and the game goes on.
---@param line string
function Recorder:write_to_file(line)
  local ok, fault = pcall(self.file.write, line)
  if ok then return end
  self.file = nil
  tell(self.library, self.library.on_warning, "the recording has stopped: " .. tostring(fault))
end

---@param audience Audience
---@param kind string
---@param text string
function Recorder:write(audience, kind, text)
  local line, segment = '{"' .. kind .. '":' .. text .. "}", self.segment
  segment.bytes, segment.states = segment.bytes + #line, segment.states + (kind == "state" and #line or 0)
  if audience.ring and self.ring then self.ring:add(line) end
  if audience.link and self.session then self.session:post(line) end
  if audience.file and self.file then self:write_to_file(line) end
end

function Recorder:keyframe()
  self.keyframes, self.is_shared_told = self.keyframes + 1, false
  self.segment = { began = self.seconds, bytes = 0, states = 0 }
  if self.ring then self.ring:begin_segment(self.seconds, self:first_line()) end
  self:write(ALL, "keyframe", "true")
end

---Makes every brain ask, in its next tick, whether it is followed or paused.
function Recorder:call_attention()
  for brain in pairs(self.library.brains) do setmetatable(brain, self.library.attended_class) end
end

---Call it when others are to be followed.
function Recorder:start_over()
  self:call_attention()
  if self:has_listeners() then self:keyframe() else self.header, self.is_frame_open = nil, false end
end

---The library has been reloaded.
function Recorder:take_up()
  self.header = nil
  if not self:has_listeners() then return end
  self:write(ALL, "bundle", encode(self.library.bundle))
  self:keyframe()
end

function Recorder:note_shared()
  if self.shared:changes(self.library.shared) or not self.is_shared_told then
    self.is_shared_told = true
    self:write(ALL, "shared", encode(self.shared.values))
  end
end

---A frame's number keeps up with the count of the brain that begins it.
---@param ticks integer
---@param dt number
function Recorder:begin_frame(ticks, dt)
  self:note_shared()
  local segment, most = self.segment, self.ring and self.ring.most_bytes / 4 or math.huge
  most = math.min(math.max(KEYFRAME_BYTES, 4 * segment.states), most)
  if self.seconds - segment.began >= KEYFRAME_SECONDS or segment.bytes >= most then self:keyframe() end
  self.frame, self.is_frame_open, self.seconds = math.max(ticks, self.frame + 1), true, self.seconds + dt
  self:write(ALL, "frame", encode(self.frame))
end

---@param brain Brain
---@return Follower
function Recorder:follower(brain)
  if not self.followers[brain] then
    local named, name = self.agents[brain.bb] or {}, brain.name or false
    named[name] = named[name] or { number = self.library.brains[brain], board = new_board() }
    self.agents[brain.bb], self.followers[brain] = named, { agent = named[name] }
  end
  return self.followers[brain]
end

---@param brain Brain
---@return Audience
function Recorder:audience(brain)
  local function includes(listener) return listener and (not listener.names or listener.names[brain.name or false]) end
  local link = self.session and self.session:watches(self:follower(brain).agent.number)
  return { file = includes(self.file), ring = includes(self.ring), link = link }
end

---@param brain Brain
---@return string # The fields with which its lines begin.
function Recorder:numbers(brain)
  return '{"agent":' .. self:follower(brain).agent.number .. ',"brain":' .. self.library.brains[brain]
end

---@param brain Brain
---@return string
function Recorder:who(brain)
  local name = brain.name ~= nil and ',"name":' .. encode(tostring(brain.name)) or ""
  return self:numbers(brain) .. name .. ',"tree":' .. encode(brain.tree.name)
end

local function position_of(agent) return agent.x + 0, agent.y + 0 end

---@param brain Brain
---@return string # The fields that say how it stands, and where.
local function standing(brain)
  local ok, x, y = pcall(position_of, brain.agent)
  local is_placed = ok and type(x) == "number" and type(y) == "number" and x - x == 0 and y - y == 0
  return ',"status":"' .. brain.status .. (is_placed and '","at":' .. encode({ x, y }) or '"')
end

---@param node NodeInfo
---@return string[] # The ids of the subtree nodes above it, and then its own.
local function path_of(node)
  local path = node.caller and path_of(node.caller) or {}
  path[#path + 1] = node.id
  return path
end

---@param step table It is changed, to name nodes by their paths.
local function name_by_path(step)
  step.node, step.to = step.node and path_of(step.node), step.to and path_of(step.to)
  step.by = step.by and path_of(step.by)
  for _, pair in ipairs(step.weights or step.scores or {}) do pair[1] = path_of(pair[1]) end
  if step.scores and not step.scores[1] then step.scores = nil end
end

---Steps as text that stays the same while only a little time passes.
---@param steps table[]
---@return string
local function gist_of(steps)
  local kept = {}
  for index, step in ipairs(steps) do
    local reads_clock = step.called and step.called.field == "the clock"
    kept[index] = reads_clock and { step.node } or step.seconds and { step.node, math.ceil(step.seconds) } or step
  end
  return encode(kept)
end

---@param brain Brain
---@return string
function Recorder:state(brain)
  local running = {}
  for index, node in ipairs(brain:running()) do running[index] = path_of(node) end
  local nodes = running[1] and ',"running":' .. encode(running) or ""
  local bb = encode(self:follower(brain).agent.board.values)
  return self:who(brain) .. standing(brain) .. nodes .. ',"bb":' .. bb .. "}"
end

---Adds to `steps` whatever has been written to the brain's blackboard since the last look.
---@param brain Brain
---@param steps table[]
---@param node NodeInfo?
---@param hook string?
function Recorder:note_writes(brain, steps, node, hook)
  local board = self:follower(brain).agent.board
  for _, key in ipairs(board:changes(brain.bb) or {}) do
    steps[#steps + 1] = { what = "wrote", key = key, value = board.values[key], node = node, hook = hook }
  end
end

---Takes an event of the tick that is being recorded.
---@param event table
function Recorder:note(event)
  local steps, called = self.library.steps, event.called
  if event.what == "call" then return end
  -- Brains may share the run of a script's top level, so that is no step of theirs.
  if not called or called.part ~= "top_level" then steps[#steps + 1] = event end
  if called and called.part ~= "expression" and called.hook ~= "detect" then
    self:note_writes(self.library.brain, steps, event.node, called.hook)
  end
end

---@param brain Brain It has been stopped.
function Recorder:take_leave(brain)
  if self.followers[brain] then self:write(ALL, "gone", encode(self.library.brains[brain])) end
  self.followers[brain] = nil
end

---@param brain Brain
---@param audience Audience
---@param dt number
---@return string
function Recorder:followed_tick(brain, audience, dt)
  local library, follower, steps = self.library, self:follower(brain), {}
  if not self.is_frame_open or follower.frame == self.frame then self:begin_frame(brain.ticks + 1, dt) end
  self:note_writes(brain, follower.ticks == brain.ticks and steps or {})
  local needs_state = follower.keyframe ~= self.keyframes
  -- A brain that only a breakpoint follows may have to give its state after any tick.
  local state = (needs_state or (self.session and self.session.armed[1] and not audience.link)) and self:state(brain)
  follower.frame, follower.ticks, follower.keyframe = self.frame, brain.ticks + 1, self.keyframes

  library.steps = steps
  local ok, status = pcall(library.stage.tick, brain, dt, true)
  library.steps = false
  self:note_writes(brain, steps)

  local hit, is_quiet = self.session and self.session:hit_in(brain, follower.agent.number, steps), true
  audience.link = audience.link or hit
  if audience.file or audience.ring or audience.link then
    for _, step in ipairs(steps) do
      name_by_path(step)
      is_quiet = is_quiet and not NEWS[step.what]
    end
    local stands = standing(brain)
    local gist = is_quiet and stands .. gist_of(steps) or nil
    if state and (needs_state or hit) then self:write(audience, "state", state) end
    if needs_state or hit or not gist or gist ~= follower.quiet then
      local ending = steps[1] and ',"steps":' .. encode(steps) .. "}" or "}"
      self:write(audience, "tick", self:numbers(brain) .. ',"tick":' .. encode(brain.ticks) .. stands .. ending)
    end
    follower.quiet = gist
    if hit then self:write(LINK, "hit", encode(hit)) end
  end
  if not ok then error(status, 0) end
  return status
end

---@param brain Brain
---@param dt number
---@return string
function Recorder:attended_tick(brain, dt)
  local library, session = self.library, self.session
  -- The usual tick refuses what is wrong with a call.
  if library.brain or not (dt >= 0 and dt < math.huge) or brain.root == "stopped" then
    return library.stage.tick(brain, dt, true)
  end
  if self:is_paused() and not session:lets_step(self:follower(brain)) then return brain.status end
  local audience = self:audience(brain)
  local is_followed = audience.file or audience.ring or audience.link
    or (session and session:may_hit(self:follower(brain).agent.number, brain.tree))
  local is_traced = not not (is_followed or library.options.on_event)
  if brain.tree.root.is_traced ~= is_traced then
    change_to(brain, library:compiled(brain.tree.name, brain.tree.own_params, is_traced))
  end
  if is_followed then return self:followed_tick(brain, audience, dt) end
  if not self:is_paused() then setmetatable(brain, library.class) end
  return library.stage.tick(brain, dt, true)
end

---@param library Library
---@return Recorder
return function(library)
  return setmetatable({
    library = library, frame = 0, seconds = 0, keyframes = 0, segment = { began = 0, bytes = 0, states = 0 },
    followers = setmetatable({}, { __mode = "k" }), agents = setmetatable({}, { __mode = "k" }), shared = new_board(),
  }, Recorder)
end
