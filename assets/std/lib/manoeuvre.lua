-- The hooks of an action that moves its agent about a target, and so picks its move anew several times a second.

local sketch = require("std/lib/sketch")

-- Seconds from one pick to the next.
local INTERVAL = 0.2

---Returns `enter`, `update`, `trigger` and `exit`. The action ends well once `params.seconds` have passed, and fails
---once its target is gone. While another node has the body it waits.
---@param node Node
---@param params { target: Target?, seconds: number? } The node's parameters.
---@param pick fun(gap: number): string? Starts a move, or returns how the action ends. `gap` is the target's distance.
---@return function, function, function, function
return function(node, params, pick)
  local waiting, due = false, 0

  local function update()
    if params.seconds and node.elapsed >= params.seconds then return SUCCESS end
    if waiting and agent.moving or node.elapsed < due - 1e-9 then return end
    waiting, due = false, node.elapsed + INTERVAL
    local gap = params.target and agent:distance_to(params.target) or math.huge
    if gap == math.huge then return FAILURE end
    return pick(gap)
  end

  local function enter()
    waiting, due = false, 0
    return update()
  end

  ---@param event string
  ---@param data { reason: string? }?
  local function trigger(event, data)
    if event == "ParamChanged" then due = 0 end
    if event ~= "MoveFail" then return end
    if not (data and data.reason == "replaced") then return FAILURE end
    waiting = true
  end

  local function exit()
    agent:stop()
    sketch("manoeuvre")
  end

  return enter, update, trigger, exit
end
