meta = {
  title = "Wait", group = "Waiting",
  help = "Do nothing for a while.",
  label = "Wait {seconds} s",
  patient = true,
  params = { { name = "seconds", type = "number", default = 1, min = 0, help = "How long" } },
}

function update()
  if self.elapsed >= params.seconds then return SUCCESS end
  self:skip_updates(update, params.seconds)
end

enter = update
