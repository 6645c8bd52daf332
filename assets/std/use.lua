meta = {
  title = "Use a thing", group = "Items and things",
  help = "Claim a place at a thing, queue if all are taken, walk up, and act. It lets go however it ends.",
  label = "Use {thing}",
  incidental = "place",
  patient = true,
  params = {
    { name = "thing", type = "thing", required = true, help = "A thing's name, or a kind for the nearest free one" },
    { name = "animation", type = "string", default = "using", help = "What to play while there" },
    { name = "seconds", type = "number", min = 0, help = "How long; with none, until it is broken off" },
  },
}

local FOR_EVER = 1e9

-- `self.memory` holds the `thing`, the `turn` in its queue, the spot as `x` and `y`, and when the act `began`.
-- While another node has the body, this one waits.
local is_walking, is_waiting = false, false

local function walk()
  is_walking, is_waiting = true, false
  agent:move_to({ x = self.memory.x, y = self.memory.y })
end

---Only the end of its time, and the end of another node's walk, come without an event.
local function rest()
  local began = self.memory.began
  self:skip_updates(update, is_waiting and 0 or began and params.seconds and began + params.seconds - 1e-6 or nil)
end

function enter()
  is_walking, is_waiting = false, false
  agent:claim(self.memory.thing or params.thing, self.memory.turn)
  rest()
end

function update()
  local began = self.memory.began
  if began and params.seconds and self.elapsed - began >= params.seconds - 1e-9 then return SUCCESS end
  if is_waiting and not agent.moving then
    walk()
    rest()
  end
end

---@param event string
---@param data { thing: string, turn: integer, x: number, y: number, reason: string?, name: string? }
function trigger(event, data)
  local memory = self.memory
  if event == "Queued" or event == "Claimed" then
    memory.thing, memory.turn, memory.x, memory.y = data.thing, data.turn, data.x, data.y
    if not is_waiting then walk() end
  elseif event == "MoveFail" and data and data.reason == "replaced" then
    is_walking, is_waiting = false, true
  elseif event == "MoveFail" and memory.turn == 0 then
    return FAILURE
  elseif event == "ParamChanged" and data.name == "thing" then
    if params.thing == nil then return FAILURE end
    exit()
    memory.thing, memory.turn, memory.x, memory.y, memory.began = nil, nil, nil, nil, nil
    enter()
  elseif event == "MoveFinish" and is_walking and not agent.moving then
    is_walking = false
    if memory.turn ~= 0 then return end
    memory.began = memory.began or self.elapsed
    agent:face(memory.thing)
    agent:play(params.animation, math.max(0, memory.began + (params.seconds or FOR_EVER) - self.elapsed))
  end
  rest()
end

function exit()
  agent:release()
  agent:stop()
  if agent.cancel then agent:cancel() end
end
