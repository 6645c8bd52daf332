meta = {
  title = "Ask, with answers", group = "Talking and acting",
  help = "On a dialogue choice: say the lines, offer each child that can run as an answer, and run the one picked.",
  label = "Dialogue with {npc}",
  offers_answers = true,
  params = {
    { name = "npc", type = "agent", required = true, help = "Whom to talk to" },
    { name = "lines", type = "lines", help = "What is said before the answers" },
  },
}

local lines, text = require("std/lib/lines"), require("std/lib/text")

---@return string[]
local function answers()
  local list = {}
  for index, option in ipairs(self.options or {}) do
    list[index] = text(option.value or option.id, { scope = self.text_scope, slot = "option." .. option.id })
  end
  return list
end

---A game that holds dialogues itself lacks the method, and its class may raise an error for the name.
---@return boolean
local function can_renew() return select(2, pcall(function() return agent.renew_answers ~= nil end)) == true end

function enter()
  if self.restored and not self.options then return end
  agent:talk_to(params.npc, lines(params.lines, self.text_scope, "lines"), answers())
  if can_renew() then agent:renew_answers() end
end

---@param event string
---@param data { index: integer?, broken_off: boolean? }?
function trigger(event, data)
  if event == "DialogTurn" then agent:renew_answers(answers()) end
  if event ~= "DialogFinish" then return end
  -- A restored dialogue begins again, though its end may have been on its way.
  if self.restored and agent.cancel then agent:cancel() end
  if data and data.broken_off then return FAILURE end
  if not (self.options and self.options[1]) then return SUCCESS end
  self:choose(data and data.index)
end

---@param status string
function exit(status)
  if status == "aborted" and agent.cancel then agent:cancel() end
end
