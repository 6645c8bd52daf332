meta = {
  title = "Wait to meet someone", group = "Waiting",
  help = "Wait until this agent interacts with someone or something, or is interacted with.",
  label = "Wait to meet {with}",
  patient = true,
  params = { { name = "with", type = "subject", help = "The other's name or kind; with none, anyone" } },
}

---@param event string
---@param data { by: string, with: string, kind: string }?
function trigger(event, data)
  if event ~= "Interact" then return end
  local other = params.with
  if not other or data and (data.with == other or data.kind == other or data.by == other) then return SUCCESS end
end
