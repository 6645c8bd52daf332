meta = {
  title = "Begin a quest or a stage", group = "Quests",
  help = "Begin a quest in the journal, or move it on to a new stage.",
  label = "Journal: {stage}",
  params = {
    { name = "quest", type = "quest", required = true, help = "The quest's name" },
    { name = "stage", type = "text", required = true, help = "What the journal says now" },
    { name = "title", type = "text", help = "The quest's title; it stays until another is given" },
  },
}

function enter()
  local text = require("std/lib/text")
  local title = text(params.title, { scope = self.text_scope, slot = "title" })
  local stage = text(params.stage, { scope = self.text_scope, slot = "stage" })
  agent:journal(params.quest, "active", { title = title, stage = stage })
end
