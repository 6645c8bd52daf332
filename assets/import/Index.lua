meta = {
  help = "Stores the item at a place in a list, counted from 0.",
  params = {
    { name = "input" },
    { name = "input2" },
    { name = "index" },
    { name = "output", type = "key" },
  },
}

function enter()
  local index = tonumber(params.input2 or params.index)
  local item = nil
  if params.input and index then item = params.input[index + 1] end
  if params.output then bb[params.output] = item end
  return item ~= nil
end
