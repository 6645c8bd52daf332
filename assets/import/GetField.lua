meta = {
  help = "Stores a field of an object.",
  params = {
    { name = "input" },
    { name = "input2" },
    { name = "field" },
    { name = "output", type = "key" },
  },
}

function enter()
  local value = nil
  if params.input then value = params.input[params.input2 or params.field] end
  if params.output then bb[params.output] = value end
  return value ~= nil
end
