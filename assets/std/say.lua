meta = {
  title = "Say", group = "Talking and acting",
  help = "Show a speech bubble, and go straight on.",
  label = "Say “{text}”",
  params = { { name = "text", type = "text", required = true, help = "What to say; {gold} stands for that key" } },
}

function enter()
  agent:say(require("std/lib/text")(params.text, { scope = self.text_scope }))
end
