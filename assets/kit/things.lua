-- The things that agents use, as the game declares them. They are the game's, and so are not saved.

local values = require("kit/values")

---@class Thing: Point
---@field name string
---@field kind string
---@field places integer
---@field order integer Its place among all that have been declared.
---@field claims Claim[] Those who have a place come first, and then the queue in its order.
---@field wait integer The turn that one more claim would get.
---@field seats Point[]? Where its users stand, if the game has said.

---@class Namesakes The things that have one word as their name or their kind.
---@field things table<string, Thing>
---@field count integer
---@field root Branch? Made when it is first needed.
---@field branches table<Thing, Branch>

---@class Things
---@field named table<string, Thing>
---@field by_word table<string, Namesakes>
---@field declared integer
local Things = {}
Things.__index = Things

---@return Things
function Things.new() return setmetatable({ named = {}, by_word = {}, declared = 0 }, Things) end

---@param thing Thing
---@return string[] # Its name, and its kind if that is another word.
function Things.words_of(thing) return { thing.name, thing.kind ~= thing.name and thing.kind or nil } end

---@param name string
function Things:remove(name)
  local thing = self.named[name]
  if not thing then return end
  self.named[name] = nil
  for _, word in ipairs(Things.words_of(thing)) do
    local namesakes = self.by_word[word]
    namesakes.things[name], namesakes.count = nil, namesakes.count - 1
    namesakes.root, namesakes.branches = nil, {}
    if namesakes.count == 0 then self.by_word[word] = nil end
  end
end

---It takes the place of any other of its name.
---@param name string
---@param given { x: number, y: number, kind: string?, places: integer? }
---@param claims Claim[]
---@return Thing
function Things:put(name, given, claims)
  if type(given) ~= "table" then values.refuse("put_thing", "a thing is a table with x and y") end
  local thing = {
    name = name, kind = values.text_option("put_thing", given, "kind") or name:match("^(.-.)[ #_-]*%d*$") or name,
    x = values.number("put_thing", "x", given.x) + 0.0, y = values.number("put_thing", "y", given.y) + 0.0,
    places = math.max(1, values.count("put_thing", "places", given.places or 1)),
    order = self.declared + 1, claims = claims, wait = 0,
  }
  self:remove(name)
  self.named[name], self.declared = thing, thing.order
  for _, word in ipairs(Things.words_of(thing)) do
    local namesakes = self.by_word[word] or { things = {}, count = 0 }
    namesakes.things[name], namesakes.count = thing, namesakes.count + 1
    namesakes.root, namesakes.branches = nil, {}
    self.by_word[word] = namesakes
  end
  self:recount(thing)
  return thing
end

---Call it when the number of the thing's claims has changed.
---@param thing Thing
function Things:recount(thing)
  local wait = math.max(0, #thing.claims + 1 - thing.places)
  if wait == thing.wait then return end
  thing.wait = wait
  local nearest = require("kit/nearest")
  nearest.refresh(self.by_word[thing.name].branches[thing])
  nearest.refresh(self.by_word[thing.kind].branches[thing])
end

---The nearest thing of this name or kind that has a place free, or else the one with the shortest queue.
---@param word string There must be such a thing.
---@param host KitHost
---@param x number
---@param y number
---@return Thing
function Things:best(word, host, x, y)
  local namesakes, nearest = self.by_word[word], require("kit/nearest")
  if not namesakes.root then
    host.off_budget(function()
      local list = {}
      for _, thing in pairs(namesakes.things) do list[#list + 1] = thing end
      namesakes.root = nearest.build(list, namesakes.branches)
    end)
  end
  return nearest.find(namesakes.root, x, y)
end

return Things
