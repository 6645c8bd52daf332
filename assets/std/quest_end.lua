meta = {
  title = "End a quest", group = "Quests",
  help = "End a quest in the journal.",
  label = "Quest {quest} is {status}",
  params = {
    { name = "quest", type = "quest", required = true, help = "The quest's name" },
    {
      name = "status", type = "string", default = "done", choices = { "done", "failed", "abandoned", "waiting" },
      help = "How it ended",
    },
    { name = "stage", type = "text", help = "What the journal says of it from now on" },
  },
}

function enter()
  local stage = require("std/lib/text")(params.stage, { scope = self.text_scope })
  agent:journal(params.quest, params.status, { stage = stage })
end
