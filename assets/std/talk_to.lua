meta = {
  title = "Talk to", group = "Talking and acting",
  help = "Hold a dialogue with another agent, to its end. Fails if it is broken off.",
  label = "Talk to {npc}",
  params = {
    { name = "npc", type = "agent", required = true, help = "Whom to talk to" },
    { name = "lines", type = "lines", help = "What is said: one line, or a list of lines" },
    { name = "choices", type = "lines", help = "Answers to pick from; for answers that lead somewhere, use std/ask" },
    { name = "store", type = "key", help = "The blackboard key that gets the answer" },
  },
}

local lines = require("std/lib/lines")

function enter()
  local scope = self.text_scope
  -- The answer is stored in the words that the tree was written in, whatever language is spoken.
  if params.store then self.memory.answers = lines(params.choices, scope, "choices", true) end
  agent:talk_to(params.npc, lines(params.lines, scope, "lines"), lines(params.choices, scope, "choices"))
end

---@param event string
---@param data { choice: string?, index: integer?, broken_off: boolean? }?
function trigger(event, data)
  if event ~= "DialogFinish" then return end
  if data and data.broken_off then return FAILURE end
  if params.store then
    local answers = type(self.memory.answers) == "table" and self.memory.answers or { self.memory.answers }
    local picked = data and data.index and answers[data.index]
    bb[params.store] = type(picked) == "string" and picked or data and data.choice
  end
  return SUCCESS
end

---A restored dialogue begins again, though its end may have been on its way.
---@param status string
function exit(status)
  if (status == "aborted" or self.restored) and agent.cancel then agent:cancel() end
end
