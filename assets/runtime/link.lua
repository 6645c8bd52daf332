-- The game's end of the live link to the editor.

local data, dialler, json, new_session = require("data"), require("dialler"), require("json"), require("session")
local locale, tick = require("locale"), require("tick")

local VERSION, USUAL_PORT, SHORTEST_TOKEN = 1, 7532, 16
-- Seconds after which a silent editor is taken to be gone, and the orders that one update obeys.
local PATIENCE, MOST_ORDERS = 3, 100
-- A longer frame counts as so many seconds of silence: the game was not listening while it loaded a level.
local LONGEST_FRAME = 1
-- Bytes in a line from someone who has not shown the token yet.
local LONGEST_GREETING = 1024
local PACES = { run = true, pause = true, step = true }

---@class Transport A way to the editor. None of its functions may block.
---@field send fun(line: string) The line has no line break.
---@field receive fun(): string|nil|false The next whole line, nil if there is none, or false if the connection broke.
---@field close fun()? Gives up the connection. A later `receive` makes a new one.

---@class LinkOptions: Transport Either a transport, or `socket`.
---@field socket table? LuaSocket's module.
---@field host string? The editor's IP address; 127.0.0.1 if none is given.
---@field port integer?
---@field token string? As the editor shows it. Any address but loopback needs it.

---@class Link
---@field package library Library
---@field package transport Transport
---@field package token string
---@field package is_greeted boolean?
---@field package silence number Seconds since the editor was last heard.
---@field package since_ping number
---@field package listed integer The brains up to this one have been listed.
---@field package is_closed boolean?
local Link = {}
Link.__index = Link

---@param library Library
---@param is_wanted fun(brain: Brain, number: integer): any
---@return Brain[] # In spawn order.
local function brains_where(library, is_wanted)
  local found = {}
  for brain, number in pairs(library.brains) do
    if is_wanted(brain, number) and brain.root ~= "stopped" then found[#found + 1] = brain end
  end
  table.sort(found, function(a, b) return library.brains[a] < library.brains[b] end)
  return found
end

---@param library Library
---@param agent integer
---@return Brain[]
local function brains_of(library, agent)
  return brains_where(library, function(brain) return library.recorder:follower(brain).agent.number == agent end)
end

---@type table<string, fun(library: Library, given: any)>
local ORDERS = { ping = function() end }

function ORDERS.watch(library, watch)
  local recorder, watched = library.recorder, {}
  for _, agent in ipairs(watch.agents or {}) do watched[agent] = true end
  recorder.session.watched = watch.all == true or watched
  recorder:start_over()
  -- A paused game would otherwise show nothing of them.
  for _, brain in ipairs(brains_where(library, function(brain) return recorder:audience(brain).link end)) do
    recorder:note_writes(brain, {})
    recorder:write(recorder:audience(brain), "state", recorder:state(brain))
  end
end

function ORDERS.breakpoints(library, points) library.recorder.session:arm(points) end

function ORDERS.pace(library, pace)
  library.recorder.session:set_pace(PACES[pace] and pace or error("there is no such pace", 0))
end

function ORDERS.set(library, set)
  local brain, recorder = brains_of(library, set.agent)[1], library.recorder
  if type(set.key) ~= "string" then error("a key must be a string", 0) end
  if not brain then return end
  brain.bb[set.key] = data.copy(set.value)
  recorder:note_writes(brain, {})
  recorder:write(recorder:audience(brain), "set", json.encode({ agent = set.agent, key = set.key, value = set.value }))
end

function ORDERS.send(library, send)
  local value = data.copy(send.data)
  for _, brain in ipairs(brains_of(library, send.agent)) do brain:send(send.event, value) end
end

---@param own table?
---@param other table?
---@return table? # The entries of both. Those of `other` win.
local function merged(own, other)
  for key, value in pairs(own and other or {}) do own[key] = value end
  return own or other
end

---Lays the files over the game's own. Bytecode is never taken.
function ORDERS.reload(library, files)
  local bundle = data.clone(library.bundle)
  bundle.version, bundle.kit, bundle.writes = math.max(bundle.version, files.version), nil, nil
  for _, part in ipairs({ "bytecode", "defaults" }) do
    for name in pairs(bundle[part] and files.scripts or {}) do bundle[part][name] = nil end
  end
  for _, part in ipairs({ "trees", "scripts", "defaults", "labels" }) do
    for name, file in pairs(files[part] or {}) do
      bundle[part] = bundle[part] or {}
      bundle[part][name] = file
    end
  end
  bundle.dialogue = files.dialogue or bundle.dialogue
  local texts = files.texts or {}
  bundle.texts = bundle.texts or files.texts and {}
  for _, part in ipairs(files.texts and { "sources", "scopes", "plurals" } or {}) do
    bundle.texts[part] = merged(bundle.texts[part], texts[part])
  end
  for language, words in pairs(texts.languages or {}) do
    bundle.texts.languages = bundle.texts.languages or {}
    bundle.texts.languages[language] = merged(bundle.texts.languages[language], words)
  end
  library:reload(bundle, { carry_on = true })
end

---@param link Link
local function detach(link)
  local recorder = link.library.recorder
  link.is_greeted = false
  if not recorder.session then return end
  recorder.session = nil
  recorder:start_over()
end

---@param link Link
local function hang_up(link)
  detach(link)
  if link.transport.close then pcall(link.transport.close) end
end

---The game shows the first half of the token, and the editor answers with the second.
---@param link Link
---@param line string
---@return boolean # False if the other side is no editor of the game's.
local function obey(link, line)
  local library, recorder, middle = link.library, link.library.recorder, math.floor(#link.token / 2)
  if #line > LONGEST_GREETING and not recorder.session then return false end
  local ok, order = pcall(json.decode, line)
  local kind, given = next(ok and type(order) == "table" and order or {})
  if kind == "hello" then
    detach(link)
    link.is_greeted = true
    local hello = { version = VERSION, token = link.token:sub(1, middle), brains = library.spawned }
    link.transport.send(json.encode({ hello = hello }))
  elseif kind == "welcome" and link.is_greeted and given == link.token:sub(middle + 1) then
    link.listed, recorder.session = 0, new_session(library)
    recorder.session:post(recorder:first_line())
    recorder:start_over()
  elseif not recorder.session then
    return false
  elseif not ORDERS[kind or false] then
    recorder:write(recorder.LINK, "refused", '"an order could not be read"')
    return true
  else
    local done, fault = pcall(ORDERS[kind], library, given)
    if not done then recorder:write(recorder.LINK, "refused", json.encode(tostring(fault))) end
  end
  link.silence = 0
  return true
end

---Sends what waits, and obeys what has come.
---@param link Link
---@return boolean # False if the connection is to be given up.
local function exchange(link)
  local library, recorder = link.library, link.library.recorder
  for _ = 1, MOST_ORDERS do
    if recorder.session and link.listed < library.spawned then
      for _, brain in ipairs(brains_where(library, function(_, number) return number > link.listed end)) do
        recorder:write(recorder.LINK, "listed", recorder:who(brain) .. "}")
      end
      link.listed = library.spawned
    end
    if recorder.session and recorder.session.unsent > 0 then
      local lines = recorder.session:take_lines()
      if not lines then return false end
      for _, line in ipairs(lines) do link.transport.send(line) end
    end
    local line = link.transport.receive()
    if line == nil then return true end
    if not (line and obey(link, line)) then return false end
  end
  return true
end

---Call it once a frame between ticks, also in a pause. It never waits.
---@param dt number The real seconds that have passed.
function Link:update(dt)
  local recorder = self.library.recorder
  tick.ensure_idle(self.library)
  if self.is_closed then return end
  self.silence, self.since_ping = self.silence + math.min(dt, LONGEST_FRAME), self.since_ping + dt
  if recorder.session then recorder:note_shared() end
  if recorder.session and self.since_ping >= 1 then
    self.since_ping = 0
    recorder:write(recorder.LINK, "ping", "true")
  end
  local ok, is_sound = pcall(exchange, self)
  if not (ok and is_sound) or self.silence > PATIENCE then
    self.silence = 0
    hang_up(self)
  end
end
Link.update = locale.fixed(Link.update)

---@return boolean # Whether an editor is attached.
function Link:is_attached() return not self.is_closed and self.library.recorder.session ~= nil end

---@return boolean # Whether the editor has paused the brains. The game may then pause its world too.
function Link:is_paused() return self.library.recorder:is_paused() end

---Detaches the editor for good.
function Link:close()
  if not self.is_closed then hang_up(self) end
  self.is_closed = true
end

---@param library Library
---@param options LinkOptions
---@return Link
return function(library, options)
  local token, host, transport = options.token or "", options.host or "127.0.0.1", options
  if token ~= "" and (#token < SHORTEST_TOKEN or #token > 200 or token:find("[^!-~]")) then
    error("pleach: a token has " .. SHORTEST_TOKEN .. " to 200 plain letters, digits or signs", 3)
  end
  if options.socket then
    host = host == "localhost" and "127.0.0.1" or host
    if not (host:find("^%d+%.%d+%.%d+%.%d+$") or host:find("^[%x.]*:[%x:.]*:[%x.]*$")) then
      error('pleach: the link needs an IP address, and "' .. host .. '" is none', 3)
    elseif token == "" and not (host:find("^127%.") or host == "::1") then
      error("pleach: " .. host .. " is not loopback, so the link needs a token", 3)
    end
    transport = dialler(options.socket, host, options.port or USUAL_PORT)
  elseif not (options.send and options.receive) then
    error("pleach: a link needs socket, or send and receive", 3)
  end
  local link = { library = library, transport = transport, token = token, silence = 0, since_ping = 0, listed = 0 }
  return setmetatable(link, Link)
end
