meta = {
  help = "Succeeds in the tick after it began.",
  label = "Wait for the next tick",
}

function update() return SUCCESS end
