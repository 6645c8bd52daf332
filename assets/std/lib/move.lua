-- The hooks of an action that moves its agent.

---Returns `enter`, `update`, `trigger` and `exit`. The action ends as its move does, or well once
---`params.seconds` have passed. While another node has the body it waits, and then begins again. It also begins again
---when a live parameter changes.
---@param node Node
---@param params { seconds: number? } The node's parameters.
---@param begin fun(): boolean? Starts the move, or returns false if it cannot.
---@param listen? fun(event: string, data: any) Hears every event first.
---@return function, function, function, function
return function(node, params, begin, listen)
  local waiting, seconds, update = false, nil, nil

  local function start()
    waiting = false
    node:skip_updates(update, seconds or nil)
    if begin() == false then return FAILURE end
  end

  local function enter()
    seconds = params.seconds
    return start()
  end

  function update()
    if seconds and node.elapsed >= seconds then return SUCCESS end
    if waiting and not agent.moving then return start() end
  end

  ---@param event string
  ---@param data { reason: string?, name: string? }?
  local function trigger(event, data)
    if listen then listen(event, data) end
    if event == "MoveFinish" and not waiting then return SUCCESS end
    if event == "MoveFail" then
      if not (data and data.reason == "replaced") then return FAILURE end
      waiting = true
      node:skip_updates(update, 0)
    elseif event == "ParamChanged" then
      seconds = params.seconds
      if waiting then return end
      if not (data and data.name == "seconds") then return start() end
      node:skip_updates(update, seconds)
    end
  end

  return enter, update, trigger, function() agent:stop() end
end
