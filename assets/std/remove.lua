meta = {
  title = "Remove an agent", group = "The world",
  help = "Take an agent out of the world.",
  label = "Remove",
  params = {
    { name = "target", type = "agent", help = "Whom; with none, this agent" },
  },
}

function enter()
  local who = require("std/lib/agent_of")(params.target or agent)
  if who then who:remove() end
end
