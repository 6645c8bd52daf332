-- Which brains belong to which agent, by the agents' names; and the kit, which goes by those names.

local order, tell = require("order"), require("trace").tell

local NAMELESS = "an agent has no name; give one to each brain that is spawned"

---@class Roster
---@field library Library
---@field names table<any, string> Each agent's.
---@field agents table<string, any>
---@field added table<any, true> Those that the game has added, who stay without any brain.
---@field brains table<any, table<Brain, true>> By agent.
---@field flaws table<any, string> Why no save can tell this agent from others.
---@field numbered integer How many agents have been given a number, for want of a name of their own.
---@field kit Kit|false It is loaded when it is first needed.
local Roster = {}
Roster.__index = Roster

---@param mode "k"|"v"
---@return table
local function weak(mode) return setmetatable({}, { __mode = mode }) end

---@param value any
---@return boolean
local function is_object(value) return type(value) == "table" or type(value) == "userdata" end

---@param name string
---@return boolean # Whether his brains have been told that he has died or left.
function Roster:is_gone(name)
  for brain in pairs(self.brains[self.agents[name] or false] or {}) do
    if brain.fate then return true end
  end
  return false
end

---@param name string
---@return boolean # Whether a living agent with a brain has this name.
function Roster:is_taken(name)
  for brain in pairs(self.brains[self.agents[name] or false] or {}) do
    if brain.root ~= "stopped" then return not self:is_gone(name) end
  end
  return false
end

---@param object any
---@return table?
local function metatable_of(object)
  local class = (debug and debug.getmetatable or getmetatable)(object)
  return type(class) == "table" and class or nil
end

---@return Kit
function Roster:load_kit()
  if self.kit then return self.kit end
  local library = self.library
  self.kit = require("kit/init")({
    names = self.names, agents = self.agents, metatable_of = metatable_of,
    caller = function() return library:ticket(), library.brain and library.brain.agent end,
    is_gone = function(_, name) return self:is_gone(name) end,
    has_event = function(name)
      for at = 1, library.events.count, 3 do
        if library.events[at] == name then return true end
      end
      return false
    end,
    shared = library.shared,
    has_dialogue = function() return library.bundle.dialogue ~= nil end,
    dialogue = function() return library.bundle.dialogue end,
    texts = function() return library.bundle.texts or {} end,
    translation = function(language, id) return library.bundle.texts.languages[language][id] end,
    off_budget = function(work) work() end,
    send = function(name, event, data, ticket)
      for brain in pairs(self.brains[self.agents[name] or false] or {}) do brain:send(event, data, ticket) end
    end,
    tell = function(change)
      if library.on_change then tell(library, library.on_change, change) end
    end,
  })
  return self.kit --[[@as Kit]]
end

---Calls a method of the kit, if that has been loaded.
---@param method string
function Roster:tell_kit(method, ...)
  if self.kit then self.kit[method](self.kit, ...) end
end

---Gives the agent the kit's methods. The kit is loaded only for a bundle that may use it.
---@param agent any
function Roster:adopt(agent)
  local groups = self.library.bundle.kit
  if not groups or next(groups) then self:load_kit():adopt(agent, groups) end
end

---An agent is kept under the first name that he was given, or else his own `name`. One who has none, or that of another
---living agent, gets a number. His items are then his own, but no save could find him again.
---@param agent any
---@param name string?
function Roster:enrol(agent, name)
  if not is_object(agent) or self.names[agent] then return end
  order.enlist(agent)
  name = name or type(agent) == "table" and rawget(agent, "name") or nil
  if type(name) ~= "string" then
    name, self.flaws[agent] = "", NAMELESS
  elseif self:is_taken(name) then
    self.flaws[agent] = 'two agents are called "' .. name .. '"; give each a name of its own'
  end
  if self.flaws[agent] then
    self.numbered = self.numbered + 1
    name = name .. " (" .. self.numbered .. ")"
  end
  self.added[self.agents[name] or false] = nil
  self.names[agent], self.agents[name] = name, agent
  self:adopt(agent)
end

---@param brain Brain
function Roster:add_brain(brain)
  if not is_object(brain.agent) then return end
  self.brains[brain.agent] = self.brains[brain.agent] or weak("k")
  self.brains[brain.agent][brain] = true
end

---@param agent any
function Roster:remove(agent)
  local name = self.names[agent or false]
  if not name then return end
  -- A newcomer may have taken the name since.
  if self.agents[name] == agent then
    self:tell_kit("forget", name)
    self.agents[name] = nil
  end
  self.names[agent], self.added[agent], self.brains[agent] = nil, nil, nil
end

---@param brain Brain
---@return string? # The name that a save keeps it under; nil if its agent has been replaced or removed.
---@return string? # Why no save can.
function Roster:name_of(brain)
  if not is_object(brain.agent) then return brain.name or "", not brain.name and NAMELESS or nil end
  local name = self.names[brain.agent]
  if name and self.agents[name] == brain.agent then return name, self.flaws[brain.agent] end
  return nil
end

---@param library Library
---@return Roster
return function(library)
  local roster = { library = library, added = {}, numbered = 0, kit = false }
  roster.names, roster.agents, roster.brains, roster.flaws = weak("k"), weak("v"), weak("k"), weak("k")
  return setmetatable(roster, Roster)
end
