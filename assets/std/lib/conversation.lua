-- What the scripts that hold a conversation in Yarn have in common.

local conversation = {}

---@return table<string, function>
local function functions()
  local is_loaded, found = pcall(require, "dialogue/functions")
  if not is_loaded and not tostring(found):find('no module "dialogue/functions"', 1, true) then error(found, 0) end
  return is_loaded and type(found) == "table" and found or {}
end

---@param low integer?
---@param high integer?
---@return number
local function random(low, high) return low and math.random(low, high) or math.random() end

---Call it when the node hears `DialogTurn`.
---@return { agent: Agent, text: string, seconds: number }? # A bark's line.
function conversation.continue()
  return agent:continue_conversation({ world = world, bb = bb, random = random, functions = functions })
end

return conversation
