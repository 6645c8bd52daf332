meta = {
  help = "Sets a field of an object.",
  params = {
    { name = "input" },
    { name = "input2" },
    { name = "input3" },
    { name = "field" },
    { name = "value" },
  },
}

function enter()
  if not params.input then return FAILURE end
  local value = params.input3
  if value == nil then value = params.value end
  params.input[params.input2 or params.field] = value
end
