meta = {
  title = "Tell the server", group = "Quests",
  help = "Tell the game's server something, such as that a quest is done.",
  label = "Notify server: {message}",
  params = {
    { name = "message", type = "string", required = true, help = "What happened" },
    { name = "data", type = "any", help = "Anything that the server needs to know" },
  },
}

function enter() agent:notify_server(params.message, params.data) end
