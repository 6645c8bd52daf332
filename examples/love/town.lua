-- The game's own world: what scripts see as `world` and `agent`. It knows nothing of Pleach's preview.

local SPEED, DAY_SECONDS, LINE_SECONDS = 3.5, 60, 1.2

---@class Town
---@field people table<string, Person>
---@field hour number
---@field day integer
---@field told string[] What the server has heard.
---@field library Library
local Town = {
  rows = {
    "......................",
    ".#####.......#######..",
    ".#...#.......#.....#..",
    ".#...#..##...#.....#..",
    ".##.##..##...###.###..",
    "......................",
    "......######..........",
    "......................",
    ".###.##.......##.###..",
    ".#....#...#...#....#..",
    ".######...#...######..",
    "..........#...........",
    "......................",
  },
  places = { home = { x = 4, y = 3 }, office = { x = 17, y = 3 }, ["gift shop"] = { x = 4, y = 10 } },
}
Town.__index = Town

---@class Person
---@field name string
---@field x number
---@field y number
---@field color number[]
---@field town Town
---@field brains Brain[]
---@field moving boolean
---@field walk { ticket: integer, cells: table[] }?
---@field waits { ticket: integer, event: string, left: number }[]
---@field bubble { text: string, left: number }?
local Person = {}
Person.__index = Person

---@param library Library
---@return Town
function Town.new(library)
  return setmetatable({ library = library, people = {}, hour = 8, day = 1, told = {} }, Town)
end

---@param name string
---@param x integer
---@param y integer
---@param color number[]
---@return Person
function Town:add(name, x, y, color)
  local person = { name = name, x = x, y = y, color = color, town = self, brains = {}, waits = {}, moving = false }
  self.people[#self.people + 1], self.people[name] = setmetatable(person, Person), person
  return person
end

function Town:between(from, to) return (self.hour - from) % 24 < (to - from) % 24 end

---A breadth-first search.
---@return table[]? # The cells to pass, last first.
function Town:path(from, to)
  local queue, seen = { { x = math.floor(from.x + 0.5), y = math.floor(from.y + 0.5) } }, {}
  for _, cell in ipairs(queue) do
    if math.abs(cell.x - to.x) + math.abs(cell.y - to.y) <= (to.name and 1 or 0) then
      local cells = {}
      while cell do cells[#cells + 1], cell = cell, cell.before end
      return cells
    end
    for _, step in ipairs({ { 1, 0 }, { 0, 1 }, { -1, 0 }, { 0, -1 } }) do
      local x, y = cell.x + step[1], cell.y + step[2]
      if x > 0 and (self.rows[y] or ""):sub(x, x) == "." and not seen[y * 100 + x] then
        queue[#queue + 1], seen[y * 100 + x] = { x = x, y = y, before = cell }, true
      end
    end
  end
  return nil
end

---@param dt number
---@param is_paused boolean? Brains are ticked in a pause too, so that the editor can step them.
function Town:update(dt, is_paused)
  if not is_paused then self.hour = self.hour + dt * 24 / DAY_SECONDS end
  if self.hour >= 24 then self.hour, self.day = self.hour - 24, self.day + 1 end
  for _, person in ipairs(self.people) do
    for _, brain in ipairs(person.brains) do brain:tick(dt) end
    if not is_paused then person:update(dt) end
  end
end

---With a ticket, only the node that it came from hears the event.
function Person:send(event, data, ticket)
  for _, brain in ipairs(self.brains) do brain:send(event, data, ticket) end
end

function Person:move_to(target)
  local town, ticket = self.town, self.town.library:ticket()
  if self.walk and self.walk.ticket ~= ticket then self:send("MoveFail", { reason = "replaced" }, self.walk.ticket) end
  local cells = town:path(self, town.places[target] or town.people[target])
  if not cells then return self:send("MoveFail", { reason = "no path" }, ticket) end
  self.walk, self.moving = { ticket = ticket, cells = cells }, true
end

function Person:stop()
  if self.walk and self.walk.ticket == self.town.library:ticket() then self.walk, self.moving = nil, false end
end

function Person:say(text)
  self.bubble = { text = text, left = 2 }
  print(self.name .. ": " .. text)
end

function Person:play(_, seconds)
  self.waits[#self.waits + 1] = { ticket = self.town.library:ticket(), event = "AnimationFinish", left = seconds }
end

function Person:talk_to(npc, lines)
  self.town.people[npc]:say(lines[#lines].text or lines[#lines])
  local left = #lines * LINE_SECONDS
  self.waits[#self.waits + 1] = { ticket = self.town.library:ticket(), event = "DialogFinish", left = left }
end

function Person:notify_server(message) table.insert(self.town.told, message) end

---@param dt number
function Person:update(dt)
  for index = #self.waits, 1, -1 do
    local wait = self.waits[index]
    wait.left = wait.left - dt
    if wait.left <= 0 then self:send(table.remove(self.waits, index).event, {}, wait.ticket) end
  end
  if self.bubble then self.bubble.left = self.bubble.left - dt end
  if self.bubble and self.bubble.left <= 0 then self.bubble = nil end
  if not self.walk then return end

  local cells = self.walk.cells
  local dx, dy = cells[#cells].x - self.x, cells[#cells].y - self.y
  local share = math.min(1, SPEED * dt / math.max(math.sqrt(dx * dx + dy * dy), 1e-9))
  self.x, self.y = self.x + dx * share, self.y + dy * share
  if share == 1 then cells[#cells] = nil end
  if #cells == 0 then
    self:send("MoveFinish", nil, self.walk.ticket)
    self.walk, self.moving = nil, false
  end
end

return Town
