meta = {
  title = "Send an event", group = "Talking and acting",
  help = "Send an event to an agent. Fails if there is none of that name.",
  label = "Send {event} to {to}",
  params = {
    { name = "to", type = "agent", required = true, help = "Who hears it" },
    { name = "event", type = "event", required = true, help = "The event's name" },
    { name = "data", type = "any", help = "What goes with it" },
  },
}

function enter()
  local who = require("std/lib/agent_of")(params.to)
  if not who then return FAILURE end
  who:send(params.event, params.data)
end
