---Draws over the preview, as `agent:sketch` does. A game need not have that method.
---@param name string
---@param shapes SketchShape[]?
---@param seconds number?
return function(name, shapes, seconds)
  if agent.sketch then agent:sketch(name, shapes, seconds) end
end
