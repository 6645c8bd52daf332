meta = {
  title = "Bark", group = "Talking and acting",
  help = "Speak a node of Yarn in bubbles, to its end. Nobody has to stand still for it.",
  label = "Bark: {node}",
  words = { "say", "shout", "remark", "yarn" },
  params = { { name = "node", type = "dialogue", required = true, help = "The title of the node" } },
}

local conversation = require("std/lib/conversation")

function enter() agent:converse(false, not self.restored and params.node or nil) end

function update()
  if self.restored and not agent:has_conversation() then return FAILURE end
  self:skip_updates(update)
end

---@param event string
---@param data { broken_off: boolean? }?
function trigger(event, data)
  if event == "DialogFinish" then return data and data.broken_off and FAILURE or SUCCESS end
  local line = event == "DialogTurn" and conversation.continue()
  if line then (line.agent.say and line.agent or agent):say(line.text, line.seconds) end
end

function exit() agent:end_conversation() end
