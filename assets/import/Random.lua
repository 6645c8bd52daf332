meta = {
  help = "Stores a random number between two.",
  params = {
    { name = "input" },
    { name = "input2" },
    { name = "min", type = "number" },
    { name = "max", type = "number" },
    { name = "floor", type = "boolean" },
    { name = "output", type = "key" },
  },
}

function enter()
  local low, high = params.input or params.min, params.input2 or params.max
  local number = low + math.random() * (high - low)
  if params.output then bb[params.output] = params.floor and math.floor(number) or number end
end
