meta = {
  help = "Wait until the clock next reaches an hour, today or tomorrow.",
  label = "Wait until {hour} h",
  patient = true,
  params = { { name = "hour", type = "number", required = true, min = 0, max = 24, help = "18.5 is half past six" } },
}

-- Hours are compared as they are, with no slack and no sum that could round. So when this ends,
-- world:between sees the hour as reached too, whatever clock the game has.
function update()
  local day = math.floor((self.memory.due - params.hour % 24) / 24 + 0.5)
  if (world.day - day) * 24 + world.hour >= params.hour % 24 then return SUCCESS end
end

function enter()
  local hour = params.hour % 24
  -- In hours from a midnight long ago.
  self.memory.due = self.memory.due or (world.day + math.ceil((world.hour - hour) / 24)) * 24 + hour
  return update()
end
