meta = {
  title = "Wait a random time", group = "Waiting",
  help = "Do nothing for a time that is drawn anew for each run.",
  label = "Wait {least} to {most} s",
  incidental = "time",
  patient = true,
  params = {
    { name = "least", type = "number", default = 1, min = 0, help = "The shortest wait, in seconds" },
    { name = "most", type = "number", default = 3, min = 0, help = "The longest" },
  },
}

function update()
  if self.elapsed >= self.memory.seconds then return SUCCESS end
  self:skip_updates(update, self.memory.seconds)
end

function enter()
  self.memory.seconds = self.memory.seconds or params.least + math.random() * (params.most - params.least)
  return update()
end
