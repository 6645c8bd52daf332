meta = {
  help = "Prints a message, and a value if one is given.",
  label = "Log {message}",
  params = {
    { name = "message" },
    { name = "input" },
  },
}

function enter()
  if params.input == nil then print(params.message) else print(params.message, params.input) end
end
