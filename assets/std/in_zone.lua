meta = {
  title = "Is in a zone?", group = "Senses",
  help = "Is the agent in a zone?",
  label = "in {zone}",
  params = {
    { name = "zone", type = "place", required = true, help = "A zone of the scene" },
    { name = "who", type = "agent", help = "Ask about this agent instead" },
  },
}

function detect()
  local who = require("std/lib/agent_of")(params.who or agent)
  return who ~= nil and who:in_zone(params.zone)
end
