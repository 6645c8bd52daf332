meta = {
  help = "Adds an item to the end of a list.",
  params = {
    { name = "input" },
    { name = "input2" },
  },
}

function enter()
  if not params.input then return FAILURE end
  params.input[#params.input + 1] = params.input2
end
