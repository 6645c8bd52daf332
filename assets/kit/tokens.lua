-- Tokens: how many nodes are doing one thing at once, such as attacking the hero.

local Errands, values = require("kit/errands"), require("kit/values")

---@class Token: Errand
---@field name string
---@field of string? The agent whose tokens they are. With none, they are everyone's.

---@class Kit
local Kit = {}

local tokens = { methods = Kit }

---@param name string
---@param of string?
---@return string # Its key in `kit.pools`.
local function pool_key(name, of) return #name .. ":" .. name .. (of or "") end

---@param kit Kit
---@param token Token
local function add(kit, token)
  local key = pool_key(token.name, token.of)
  kit.tokens:add(token)
  kit.pools[key] = (kit.pools[key] or 0) + 1
end

---@param kit Kit
---@param token Token
function tokens.drop(kit, token)
  local key = pool_key(token.name, token.of)
  kit.tokens:remove(token)
  kit.pools[key] = kit.pools[key] > 1 and kit.pools[key] - 1 or nil
end

---@param kit Kit
---@param ticket integer
function tokens.drop_run(kit, ticket)
  while kit.tokens.by_ticket[ticket] do tokens.drop(kit, kit.tokens.by_ticket[ticket][1] --[[@as Token]]) end
end

---How many tokens of this name are held.
---@param _ AgentRef The agent who asks.
---@param name string
---@param of AgentRef?
---@return integer
function Kit:tokens_held(_, name, of)
  local key = pool_key(values.text("tokens_held", "the token's name", name), of and self:name_of(of) or nil)
  return self.pools[key] or 0
end

---Gives the calling node a token, in place of any that it has.
---@param agent AgentRef
---@param name string
---@param of AgentRef?
function Kit:take_token(agent, name, of)
  local token = self:new_errand(agent) --[[@as Token]]
  token.name, token.of = values.text("take_token", "the token's name", name), of and self:name_of(of) or nil
  self:release_token(agent)
  add(self, token)
end

---@param agent AgentRef
function Kit:release_token(agent)
  local token = self.tokens:find(self:name_of(agent), self.host.caller() or 0)
  if token then tokens.drop(self, token --[[@as Token]]) end
end

---Makes the indexes anew, for a state that has been loaded. The index by agent then serves as the state.
---@param kit Kit
function tokens.load(kit)
  kit.tokens, kit.pools = Errands.new(), {}
  for _, held in pairs(kit.state.tokens) do
    for _, token in ipairs(held) do add(kit, token) end
  end
  kit.state.tokens = kit.tokens.by_agent
end

return tokens
