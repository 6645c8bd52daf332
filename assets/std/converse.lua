meta = {
  title = "Converse", group = "Talking and acting",
  help = "Hold a conversation that is written in Yarn, to its end. Fails if it is broken off.",
  label = "Converse: {node}",
  words = { "dialogue", "talk", "yarn" },
  patient = true,
  params = {
    { name = "with", type = "subject", help = "Whom to talk to" },
    { name = "node", type = "dialogue", required = true, help = "The title of the node that it begins with" },
  },
}

local conversation = require("std/lib/conversation")

---The end of a restored conversation may be on its way, and it must not begin again then.
function enter() agent:converse(params.with, not self.restored and params.node or nil) end

function update()
  if self.restored and not agent:has_conversation() then return FAILURE end
  self:skip_updates(update)
end

---@param event string
---@param data { broken_off: boolean? }?
function trigger(event, data)
  if event == "DialogTurn" then conversation.continue() end
  if event == "DialogFinish" then return data and data.broken_off and FAILURE or SUCCESS end
end

function exit() agent:end_conversation() end
