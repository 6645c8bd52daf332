meta = {
  title = "Wait for a key", group = "Waiting",
  help = "In a tree of the player's agent: wait until he presses a key.",
  label = "Wait for the key {key}",
  words = { "player", "press", "input", "button" },
  patient = true,
  params = { { name = "key", type = "string", required = true, help = "Its name, such as Q or Enter" } },
}

---@param event string
---@param data { key: string? }?
function trigger(event, data)
  if event == "Key" and data and tostring(data.key):lower() == params.key:lower() then return SUCCESS end
end
