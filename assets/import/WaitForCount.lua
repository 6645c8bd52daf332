meta = {
  help = "Does nothing for so many ticks.",
  label = "Wait {tick} ticks",
  params = {
    { name = "tick", type = "number" },
    { name = "input" },
  },
}

function update()
  self.memory.ticks = (self.memory.ticks or 0) + 1
  if self.memory.ticks >= (params.input or params.tick or 1) then return SUCCESS end
end
