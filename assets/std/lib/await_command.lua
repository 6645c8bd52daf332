-- In the player's tree `std/dialogue`: waits until a conversation has a command for him, and puts it in `args.command`.

meta = { title = "Wait for a command", patient = true, params = {} }

function trigger()
  local command = agent:take_command()
  if not command then return end
  args.command = command
  return SUCCESS
end

enter = trigger
