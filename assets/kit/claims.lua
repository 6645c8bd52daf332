-- Claims on things: who has a place, and who queues for one.

local Things, values = require("kit/things"), require("kit/values")

-- Cells. Whoever has come this near to his spot in a queue has joined it.
local JOINED = 2

---@class Claim: Errand
---@field id integer
---@field word string The name or the kind that was asked for.
---@field thing string
---@field turn integer? Its place in the queue, from 1, or 0 once it has one of the thing's places.
---@field seat integer? Which of the thing's places it has.
---@field x number? Where to stand. It is nil until the claim has been given a turn.
---@field y number?
---@field has_joined boolean?
---@field is_untold boolean? Its owner is to hear its turn again, even if that stays as it is.
---@field slot integer? Its place among those who queue, and would take any thing of its word.

---@class Kit
local Kit = {}

local claims = { methods = Kit }

---@param kit Kit
---@param agent string
---@param point Point
---@return number # 0 for an agent whose place is not known.
local function distance(kit, agent, point)
  local x, y = kit:position_of(agent)
  return x and math.sqrt((x - point.x) * (x - point.x) + (y - point.y) * (y - point.y)) or 0
end

---@param kit Kit
---@param name string A thing whose claims are to be looked at in the next update.
local function stir(kit, name)
  local thing = kit.things.named[name]
  if thing then kit.things:recount(thing) end
  kit.stirred[name], kit.is_busy = true, true
end

---@param kit Kit
---@param claim Claim
local function start_waiting(kit, claim)
  local waiting = kit.waiting[claim.word] or { first = 1, last = 0 }
  waiting.last = waiting.last + 1
  waiting[waiting.last], claim.slot, kit.waiting[claim.word] = claim, waiting.last, waiting
end

---@param kit Kit
---@param claim Claim
local function stop_waiting(kit, claim)
  if claim.slot then kit.waiting[claim.word][claim.slot], claim.slot = nil, nil end
end

---@param kit Kit
---@param claim Claim
---@param thing Thing
local function attach(kit, claim, thing)
  claim.thing, thing.claims[#thing.claims + 1] = thing.name, claim
  kit.state.claims[thing.name] = thing.claims
  stir(kit, thing.name)
end

---@param kit Kit
---@param claim Claim
local function detach(kit, claim)
  local others, was_told = kit.state.claims[claim.thing], claim.x ~= nil
  values.remove(others, claim)
  if not others[1] then kit.state.claims[claim.thing] = nil end
  stop_waiting(kit, claim)
  claim.turn, claim.seat, claim.x, claim.y, claim.has_joined = nil, nil, nil, nil, nil
  stir(kit, claim.thing)
  if was_told then kit.host.tell({ type = "release", agent = claim.agent, claim = claim.id, thing = claim.thing }) end
end

---@param kit Kit
---@param claim Claim
function claims.drop(kit, claim)
  kit.claims:remove(claim)
  detach(kit, claim)
end

---The claim's node has been entered again, and needs to hear where to stand.
---@param kit Kit
---@param claim Claim
function claims.resume(kit, claim)
  claim.is_untold = true
  stir(kit, claim.thing)
end

---Declares a thing that agents use, such as a bed, or moves it.
---@param name string
---@param thing { x: number, y: number, kind: string?, places: integer? } Its usual kind is its name less a number.
---@return Thing
function Kit:put_thing(name, thing)
  name = values.text("put_thing", "the name", name)
  local made = self.things:put(name, thing, self.state.claims[name] or {})
  for _, claim in ipairs(made.claims) do claim.seat, claim.is_untold = nil, true end
  if made.claims[1] or self.waiting[made.kind] then stir(self, name) end
  return made
end

---Those who use it or queue for it go to another of its kind, if that is what they asked for.
---@param name string
function Kit:remove_thing(name)
  self.things:remove(name)
  stir(self, name)
end

---@param kit Kit
---@param agent string
---@param word string
---@return Thing
local function best_thing(kit, agent, word)
  local x, y = kit:position_of(agent)
  return kit.things:best(word, kit.host, x or 0, y or 0)
end

---Claims a place for the calling node. A node that has been restored keeps the claim that it had.
---@param agent AgentRef
---@param word string A thing's name or kind.
---@param turn integer? The turn that the node had, if its claim has been lost.
function Kit:claim(agent, word, turn)
  word = values.text("claim", "a thing's name or kind", word)
  turn = turn ~= nil and values.count("claim", "the turn", turn) or nil
  local claim = self:new_errand(agent) --[[@as Claim]]
  local old = self.claims:find(claim.agent, claim.ticket) --[[@as Claim?]]
  if old and old.is_untold and (word == old.word or word == old.thing) and self.things.by_word[old.word] then return end
  if not self.things.by_word[word] then values.refuse("claim", 'there is no thing "' .. word .. '"') end
  if old then claims.drop(self, old) end
  self.state.claims_made = self.state.claims_made + 1
  claim.id, claim.word, claim.turn = self.state.claims_made, word, turn
  attach(self, claim, best_thing(self, claim.agent, word))
  self.claims:add(claim)
end

---Lets go of what the calling node has claimed.
---@param agent AgentRef
function Kit:release(agent)
  local claim = self.claims:find(self:name_of(agent), self.host.caller() or 0)
  if claim then claims.drop(self, claim --[[@as Claim]]) end
end

---Those who have a place go first, then those who stand in the queue, and last those who are on their way to it.
---@param claim Claim
---@return integer
local function rank_of(claim)
  if claim.turn == 0 then return claim.x and 1 or 2 end
  return (not claim.turn or claim.x and not claim.has_joined) and 4 or 3
end

---@param queue Claim[]
local function sort(queue)
  local places, is_sorted = {}, true
  local function is_before(a, b)
    if rank_of(a) ~= rank_of(b) then return rank_of(a) < rank_of(b) end
    if a.turn ~= b.turn then return (a.turn or math.huge) < (b.turn or math.huge) end
    return places[a] < places[b]
  end
  for index, claim in ipairs(queue) do
    places[claim] = index
    is_sorted = is_sorted and (index == 1 or is_before(queue[index - 1], claim))
  end
  if not is_sorted then table.sort(queue, is_before) end
end

---@param kit Kit
---@param thing Thing
---@param turn integer From 1.
---@return number x, number y
local function spot_in_queue(kit, thing, turn)
  if kit.host.queue_spot then return kit.host.queue_spot(thing.name, turn) end
  return thing.x, thing.y + turn
end

---Gives the claim the nearest of the thing's places that nobody has.
---@param kit Kit
---@param thing Thing
---@param claim Claim
local function take_seat(kit, thing, claim)
  claim.x, claim.y = thing.x, thing.y
  if not kit.host.seats then return end
  thing.seats = thing.seats or kit.host.seats(thing.name)
  if not thing.seats[claim.seat] then
    local is_taken, least = {}, math.huge
    for _, other in ipairs(thing.claims) do is_taken[other.seat or 0] = true end
    for index, seat in ipairs(thing.seats) do
      local gap = is_taken[index] and math.huge or distance(kit, claim.agent, seat)
      if gap < least then claim.seat, least = index, gap end
    end
  end
  local seat = thing.seats[claim.seat] or thing
  claim.x, claim.y = seat.x, seat.y
end

---@param claim Claim
---@return table
local function change_of(claim)
  return {
    type = "claim", agent = claim.agent, claim = claim.id, thing = claim.thing, turn = claim.turn, x = claim.x,
    y = claim.y,
  }
end

---@param kit Kit
---@param thing Thing
---@param claim Claim
---@param turn integer
local function give_turn(kit, thing, claim, turn)
  claim.turn, claim.is_untold = turn, nil
  if turn == 0 then
    stop_waiting(kit, claim)
    take_seat(kit, thing, claim)
  else
    claim.seat, claim.x, claim.y = nil, spot_in_queue(kit, thing, turn)
    if not claim.slot then start_waiting(kit, claim) end
  end
  kit:send(claim, turn == 0 and "Claimed" or "Queued", { thing = thing.name, turn = turn, x = claim.x, y = claim.y })
end

---@param kit Kit
---@param thing Thing
---@return boolean # Whether anyone has reached its queue since the last time.
local function note_arrivals(kit, thing)
  local has_any = false
  for _, claim in ipairs(thing.claims) do
    if not claim.has_joined and claim.turn ~= 0 then
      local x, y = claim.x or thing.x, claim.y or thing.y
      local reach = math.sqrt((x - thing.x) * (x - thing.x) + (y - thing.y) * (y - thing.y)) + JOINED
      if distance(kit, claim.agent, thing) <= reach then claim.has_joined, has_any = true, true end
    end
  end
  return has_any
end

---Gives free places away, and tells everyone whose turn has changed.
---@param kit Kit
---@param thing Thing
---@param changes table[] Receives what the game is to be told.
local function move_queue_up(kit, thing, changes)
  local queue = thing.claims
  kit.approached[thing.name] = nil
  note_arrivals(kit, thing)
  sort(queue)
  for index, claim in ipairs(queue) do
    local turn = math.max(0, index - thing.places)
    if not claim.x or claim.is_untold or claim.turn ~= turn then
      give_turn(kit, thing, claim, turn)
      changes[#changes + 1] = change_of(claim)
    end
    if turn > 0 and not claim.has_joined then kit.approached[thing.name] = thing end
  end
end

---Whoever has queued longest at another thing, and would take this one, moves over while it has a place free.
---@param kit Kit
---@param thing Thing
local function invite(kit, thing)
  for _, word in ipairs(Things.words_of(thing)) do
    local waiting = kit.waiting[word]
    while waiting and waiting.first <= waiting.last and #thing.claims < thing.places do
      local claim = waiting[waiting.first]
      waiting.first = waiting.first + 1
      if claim then
        detach(kit, claim)
        attach(kit, claim, thing)
      end
    end
  end
end

---@param kit Kit
---@param name string A thing that the game no longer has.
local function disperse(kit, name)
  kit.approached[name] = nil
  while kit.state.claims[name] do
    local claim = kit.state.claims[name][1]
    detach(kit, claim)
    if kit.things.by_word[claim.word] then
      attach(kit, claim, best_thing(kit, claim.agent, claim.word))
    else
      kit.claims:remove(claim)
      kit:send(claim, "MoveFail", { reason = "gone" })
    end
  end
end

---Settles the claims that have been made or let go since the last update.
function Kit:update_claims()
  for name, thing in next, self.approached do
    if not self.stirred[name] and note_arrivals(self, thing) then self.stirred[name] = true end
  end
  if not next(self.stirred) then return end
  local things, gone, changes = {}, {}, {}
  for name in pairs(self.stirred) do
    if self.things.named[name] then things[#things + 1] = self.things.named[name] else gone[#gone + 1] = name end
  end
  self.stirred = {}
  table.sort(things, function(a, b) return a.order < b.order end)
  table.sort(gone)
  for _, thing in ipairs(things) do move_queue_up(self, thing, changes) end
  for _, change in ipairs(changes) do self.host.tell(change) end
  for _, thing in ipairs(things) do invite(self, thing) end
  for _, name in ipairs(gone) do disperse(self, name) end
end

---Makes the indexes anew, for a state that has been loaded.
---@param kit Kit
---@return table[] # The changes that show each claim to the game.
function claims.load(kit)
  local all, waiting, changes = {}, {}, {}
  kit.stirred, kit.approached, kit.waiting = {}, {}, {}
  for name, thing in pairs(kit.things.named) do
    thing.claims = kit.state.claims[name] or {}
    kit.things:recount(thing)
  end
  for name, queue in pairs(kit.state.claims) do
    stir(kit, name)
    for _, claim in ipairs(queue) do
      claim.thing, all[#all + 1] = name, claim
    end
  end
  table.sort(all, function(a, b) return a.id < b.id end)
  for _, claim in ipairs(all) do
    kit.claims:add(claim)
    if claim.slot then waiting[#waiting + 1] = claim end
    if claim.x then changes[#changes + 1] = change_of(claim) end
  end
  table.sort(waiting, function(a, b) return a.slot < b.slot or a.slot == b.slot and a.id < b.id end)
  for _, claim in ipairs(waiting) do start_waiting(kit, claim) end
  return changes
end

return claims
