meta = {
  title = "Send an event", group = "Talking and acting",
  help = "Send an event, such as an alert, to an agent or to all his copies. Fails if there is none of that name.",
  label = "Send {event} to {to}",
  words = { "signal", "broadcast" },
  params = {
    { name = "to", type = "agents", required = true, help = "Who hears it; wolf stands for wolf#1, wolf#2 and so on" },
    { name = "event", type = "event", required = true, help = "The event's name" },
    { name = "data", type = "any", help = "What goes with it" },
  },
}

function enter()
  local who = require("std/lib/agent_of")(params.to)
  local hearers = { who }
  if not who and type(params.to) == "string" and world.copies then hearers = world:copies(params.to) end
  for _, hearer in ipairs(hearers) do hearer:send(params.event, params.data) end
  return hearers[1] ~= nil
end
