meta = {
  help = "Stores a new list with the items of two.",
  params = {
    { name = "input" },
    { name = "input2" },
    { name = "output", type = "key" },
  },
}

function enter()
  local both = params.input and params.input2 and {} or nil
  for _, list in ipairs(both and { params.input, params.input2 } or {}) do
    for _, item in ipairs(list) do both[#both + 1] = item end
  end
  if params.output then bb[params.output] = both end
  return both ~= nil
end
