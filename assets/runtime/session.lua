-- What the editor has asked of a game, for as long as it is attached.

local data, scripts, tick = require("data"), require("scripts"), require("tick")

-- Bytes that may wait for the next update.
local MOST_UNSENT = 64 * 2 ^ 20

---@class Point A breakpoint.
---@field on "enter"|"exit"|"event"|"change"|"error"
---@field tree string? That of the node.
---@field name string? The node's id, the event or the key.
---@field test (fun(self: nil, value: any): any)? Its condition.

---@class Session
---@field library Library
---@field watched table<integer, true>|true The agents' numbers, or all.
---@field pace "run"|"pause"|"step"
---@field steps integer How many have been ordered.
---@field armed Point[]
---@field only integer? Other agents pass the breakpoints.
---@field outbox string[]
---@field unsent integer
local Session = {}
Session.__index = Session

---@param line string
function Session:post(line)
  self.unsent = self.unsent + #line
  if self.unsent <= MOST_UNSENT then self.outbox[#self.outbox + 1] = line end
end

---@return string[]? # Nil if some had to be left out.
function Session:take_lines()
  local lines = self.unsent <= MOST_UNSENT and self.outbox or nil
  self.outbox, self.unsent = {}, 0
  return lines
end

---@param agent integer
---@return boolean?
function Session:watches(agent) return self.watched == true or self.watched[agent] end

---@param pace "run"|"pause"|"step"
function Session:set_pace(pace)
  self.pace, self.steps = pace, self.steps + 1
  self.library.recorder:call_attention()
end

---Whether a brain may tick in a pause.
---@param follower Follower
---@return boolean
function Session:lets_step(follower)
  if self.pace ~= "step" or follower.stepped == self.steps then return false end
  follower.stepped = self.steps
  return true
end

---@param library Library
---@param text string
---@return function
local function condition(library, text)
  -- The text is first compiled alone, so that it cannot close the function round it.
  local ok, made = pcall(scripts.expression, library, "breakpoints", "condition", text)
  if not ok then return function() error(made, 0) end end
  text = "(function(value) return (" .. text .. "\n) end)(params)"
  return scripts.expression(library, "breakpoints", "condition", text).call
end

---@param points { list: table[]?, agent: integer? }
function Session:arm(points)
  local armed = {}
  for index, point in ipairs(points.list or {}) do
    local test = (point.condition or ""):find("%S") and condition(self.library, point.condition)
    armed[index] = { on = point.on, tree = tostring(point.tree), name = point.name, test = test }
  end
  self.armed, self.only = armed, points.agent
  self.library.recorder:call_attention()
end

---@param agent integer
---@param tree Tree
---@return boolean
function Session:may_hit(agent, tree)
  for _, point in ipairs((self.only or agent) == agent and self.armed or {}) do
    if (point.on ~= "enter" and point.on ~= "exit") or tree.files["/" .. point.tree] then return true end
  end
  return false
end

---@param point Point
---@param step table
---@return any fits, any value
local function fit(point, step)
  local on, what, node = point.on, step.what, step.node
  if on == "event" then return what == "heard" and step.event == point.name, step.data end
  if on == "change" then return what == "wrote" and step.key == point.name, step.value end
  if on == "error" then return what == "error", step.message end
  local is_meant = what == on or (on == "exit" and what == "pass" and step.status ~= "skipped")
  return is_meant and node.id == point.name and node.tree == point.tree, step.status
end

---Tests the breakpoints against the tick that has just ended. At a hit the game pauses, and the agent is
---watched from then on.
---@param brain Brain
---@param agent integer
---@param steps table[]
---@return table? hit
function Session:hit_in(brain, agent, steps)
  local library = self.library
  for _, step in ipairs((self.only or agent) == agent and steps or {}) do
    for _, point in ipairs(self.armed) do
      local ok, verdict, value = true, fit(point, step)
      if verdict and point.test then
        -- The brain's draws are not used up.
        local first, second = brain.first, brain.second
        library.stage.take(brain)
        ok, verdict = pcall(point.test, nil, data.copy(value))
        brain.first, brain.second = first, second
        tick.leave_stage(library)
      end
      if verdict or not ok then
        self:set_pace("pause")
        if self.watched ~= true then self.watched[agent] = true end
        return { brain = library.brains[brain], step = step, trouble = not ok and tostring(verdict) or nil }
      end
    end
  end
  return nil
end

---@param library Library
---@return Session
return function(library)
  local session = { library = library, watched = {}, pace = "run", steps = 0, armed = {}, outbox = {}, unsent = 0 }
  return setmetatable(session, Session)
end
