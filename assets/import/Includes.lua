meta = {
  help = "Succeeds if a list holds an item.",
  params = {
    { name = "input" },
    { name = "input2" },
  },
}

function enter()
  for _, item in ipairs(params.input or {}) do
    if item == params.input2 then return SUCCESS end
  end
  return FAILURE
end
