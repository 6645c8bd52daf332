-- Gives the game's agents those of the kit's methods that they lack. An agent stays itself: only its class is changed.

---For each of an agent's methods, its group and the kit's own name for it.
local METHODS = {
  carries = { "items", "carries" }, add_item = { "items", "add_item" }, remove_item = { "items", "remove_item" },
  journal = { "quests", "set_quest" }, objective = { "quests", "set_objective" },
  quest_status = { "quests", "quest_status" },
  claim = { "claims", "claim" }, release = { "claims", "release" },
  tokens_held = { "tokens", "tokens_held" }, take_token = { "tokens", "take_token" },
  release_token = { "tokens", "release_token" },
  talk_to = { "talk", "talk_to" }, renew_answers = { "talk", "renew_answers" },
  converse = { "yarn", "converse" }, continue_conversation = { "yarn", "continue_conversation" },
  has_conversation = { "yarn", "has_conversation" }, end_conversation = { "yarn", "cancel" },
  play_conversations = { "yarn", "play_conversations" }, take_command = { "yarn", "take_command" },
  has_command = { "yarn", "has_command" }, end_command = { "yarn", "end_command" },
}

---A game may have several libraries, whose agents are of one class. So these belong to no one kit.
local kits = setmetatable({}, { __mode = "kv" })
local LATEST = "the kit that has adopted an agent last"
---For each `__index` that was made here, the one that it stands in front of, or false.
local behind = setmetatable({}, { __mode = "k" })
---For each agent that has been asked for a method, whether the kit serves each group.
local served = setmetatable({}, { __mode = "k" })
---The `cancel` of each agent that had one as a field of its own.
local own_cancels = setmetatable({}, { __mode = "k" })

local adoption = {}

---@param agent any
---@return Kit
local function kit_of(agent) return kits[agent] or kits[LATEST] end

---@type table<string, function> Those that agents are given.
local functions = {}

---Looks a key up as Lua does in the object's class and in those above it, but skips each `__index` made here.
---@param host KitHost
---@param object any
---@param key any
---@return any
local function look_up(host, object, key)
  local member = nil
  if type(object) == "table" then member = rawget(object, key) end
  if member ~= nil then return member end
  local class = host.metatable_of(object)
  if type(class) ~= "table" then return object[key] end
  local index = rawget(class, "__index")
  if behind[index] ~= nil then index = behind[index] end
  if type(index) == "function" then return index(object, key) end
  -- This is no tail call, so classes that inherit in a ring end in an error.
  return index and look_up(host, index, key) or nil
end

---What the game itself has under this name. Some classes raise an error for a name that they lack.
---@param agent any
---@param name string
---@return any
local function own_member(agent, name)
  local is_found, member = pcall(look_up, kit_of(agent).host, agent, name)
  return is_found and member ~= functions[name] and member or nil
end

---@param agent any
---@param group string
---@return boolean # Whether it has no method of the group.
local function lacks(agent, group)
  for name, method in pairs(METHODS) do
    if method[1] == group and own_member(agent, name) ~= nil then return false end
  end
  return true
end

---@param agent any
---@param group string
---@return boolean
local function is_served(agent, group)
  served[agent] = served[agent] or {}
  if served[agent][group] == nil then served[agent][group] = lacks(agent, group) end
  return served[agent][group]
end

local GROUPS = { cancel = "talk" }

for name, method in pairs(METHODS) do
  GROUPS[name] = method[1]
  functions[name] = function(agent, ...)
    if type(agent) ~= "table" and type(agent) ~= "userdata" then
      error(name .. ": write agent:" .. name .. "(...), with a colon", 0)
    end
    if not is_served(agent, method[1]) then
      local own = own_member(agent, name)
      if own then return own(agent, ...) end
      error("the game has only some of the methods for " .. method[1] .. ": " .. name .. " is missing", 0)
    end
    local kit = kit_of(agent)
    return kit[method[2]](kit, agent, ...)
  end
end

---It ends the node's conversation, which is the kit's, and its animation, which is the game's.
---@param agent any
function functions.cancel(agent)
  if is_served(agent, "talk") then kit_of(agent):cancel(agent) end
  local own = own_cancels[agent] or own_member(agent, "cancel")
  if own then own(agent) end
end

---An `__index` that asks, for each agent, whether the kit serves him.
---@param own any The game's.
---@return function
local function index_for_each(own)
  local ask = type(own) == "function" and own
  return function(object, key)
    local group = GROUPS[key]
    if group and kit_of(object) and is_served(object, group) then return functions[key] end
    if ask then return ask(object, key) end
    if own then return own[key] end
    return nil
  end
end

---An `__index` that costs the game's own methods no call. It suits a class whose agents all lack what this one does.
---@param own table?
---@param agent any
---@return table
local function index_for_all(own, agent)
  local index, lacking = {}, {}
  for name, group in pairs(GROUPS) do
    if lacking[group] == nil then lacking[group] = lacks(agent, group) end
    index[name] = lacking[group] and functions[name] or nil
  end
  return setmetatable(index, { __index = own })
end

---@param agent any
---@return boolean # Whether one of the kit's methods is a field of his own.
local function has_own_method(agent)
  if type(agent) ~= "table" then return false end
  for name in pairs(METHODS) do
    if rawget(agent, name) ~= nil then return true end
  end
  return false
end

---@param class table A metatable.
---@param agent any
local function extend(class, agent)
  local index = rawget(class, "__index")
  local own = index
  if behind[index] ~= nil then
    if type(index) == "function" then return end
    own = behind[index] or nil
  end
  local is_alike = type(own) ~= "function" and not has_own_method(agent)
  index = is_alike and index_for_all(own, agent) or index_for_each(own)
  behind[index] = own or false
  rawset(class, "__index", index)
end

---An agent that has every group which the trees use is left as it is.
---@param kit Kit
---@param agent any
---@param groups table<string, boolean>? Those that the trees use; nil if that is not known.
function adoption.adopt(kit, agent, groups)
  kits[agent], kits[LATEST] = kit, kit
  local needs_any = false
  for group in pairs(groups or { items = true, quests = true, claims = true, tokens = true, talk = true }) do
    needs_any = needs_any or lacks(agent, group)
  end
  if not needs_any then return end
  if type(agent) == "table" and not kit.host.metatable_of(agent) then setmetatable(agent, {}) end
  local class = kit.host.metatable_of(agent)
  if type(class) == "table" then extend(class, agent) end
  local cancel = type(agent) == "table" and rawget(agent, "cancel")
  if cancel and cancel ~= functions.cancel and lacks(agent, "talk") then
    own_cancels[agent], agent.cancel = cancel, functions.cancel
  end
end

return adoption
