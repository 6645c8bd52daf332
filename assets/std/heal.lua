meta = {
  title = "Heal", group = "Fighting",
  help = "Get health back.",
  label = "Heal {amount}",
  params = {
    { name = "amount", type = "number", default = 10, min = 0, help = "How much" },
  },
}

function enter() agent:heal(params.amount) end
