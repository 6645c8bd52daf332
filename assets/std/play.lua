meta = {
  title = "Play an animation", group = "Talking and acting",
  help = "Play an animation to its end.",
  label = "Play {name}",
  words = { "wind-up", "windup", "telegraph" },
  params = {
    { name = "name", type = "string", required = true, help = "The animation" },
    { name = "seconds", type = "number", default = 1, min = 0, help = "How long it takes" },
  },
}

function enter() agent:play(params.name, math.max(0, params.seconds - self.elapsed)) end

---@param event string
function trigger(event)
  if event == "AnimationFinish" then return SUCCESS end
end

---@param status string
function exit(status)
  if status == "aborted" and agent.cancel then agent:cancel() end
end
