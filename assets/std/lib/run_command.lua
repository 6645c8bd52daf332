-- In the player's tree `std/dialogue`, above the commands: tells the conversation how its command has ended.

meta = { title = "Run the command", on_parent = true, params = {} }

function detect() return agent:has_command() end

---@param status string
function exit(status) agent:end_command(status ~= "failure" and status ~= "aborted") end
