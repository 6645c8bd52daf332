-- In the player's tree `std/dialogue`: holds the conversation of whatever he interacts with.

meta = { title = "Talk to whoever is met", patient = true, params = {} }

local conversation = require("std/lib/conversation")

function enter()
  agent:play_conversations(bb)
  if self.restored then agent:converse() end
end

---@param event string
---@param data { by: string?, with: string?, kind: string?, dialogue: string? }?
function trigger(event, data)
  if event == "DialogTurn" then conversation.continue() end
  if event ~= "Interact" or not data then return end
  local title = data.dialogue or args.dialogue_of[data.with or false] or args.dialogue_of[data.kind or false]
  if title then agent:converse(data.with, title) end
end

function exit()
  agent:end_conversation()
  agent:play_conversations(nil)
end
