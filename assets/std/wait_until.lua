meta = {
  title = "Wait until an hour", group = "Waiting",
  help = "Wait until the clock next reaches an hour, today or tomorrow.",
  label = "Wait until {hour} h",
  incidental = "time",
  patient = true,
  params = { { name = "hour", type = "time", required = true, help = "Half past six is 18:30, or 18.5" } },
}

---A clock time is rounded down to nine places, so that any clock has reached it at that very minute.
---@param time number|string
---@return number
local function hour_of(time)
  if type(time) ~= "string" or tonumber(time) then return time % 24 end
  local hours, minutes = time:match("^%s*(%d+):(%d+)%s*$")
  if not hours then error('"' .. time .. '" is not a time of day such as "08:30"') end
  return math.floor((hours * 60 + minutes) * 1e9 / 60) / 1e9 % 24
end

---The hour that this run waits for, and the day on which it comes.
local hour, day

-- Hours are compared as they are, with no slack and no sum that could round. So when this ends,
-- world:between sees the hour as reached too, whatever clock the game has.
function update()
  if (world.day - day) * 24 + world.hour >= hour then return SUCCESS end
end

function enter()
  hour = hour_of(params.hour)
  -- In hours from a midnight long ago. An hour that the clock shows already next comes tomorrow.
  self.memory.due = self.memory.due or (world.day + math.floor((world.hour - hour) / 24) + 1) * 24 + hour
  day = math.floor((self.memory.due - hour) / 24 + 0.5)
  self:skip_updates(update, (day - world.day) * 24 + hour - world.hour, "hours")
  return update()
end
