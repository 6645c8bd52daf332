-- The parts of the exported starter host that are marked ENGINE: paths, routes, bubbles, dialogue and a server.

local Town = require("host")
local Person = Town.Agent

local function cell_of(spot) return math.floor(spot.x + 0.5), math.floor(spot.y + 0.5) end

function Town:is_open(target)
  local x, y = cell_of(self:locate(target))
  return x > 0 and (self.rows[y] or ""):sub(x, x):find("[^#]") ~= nil
end

---A breadth-first search.
function Town:path(from, to)
  local start_x, start_y = cell_of(self:locate(from))
  local goal_x, goal_y = cell_of(self:locate(to))
  local queue, seen = { { x = start_x, y = start_y } }, {}
  for _, cell in ipairs(queue) do
    if cell.x == goal_x and cell.y == goal_y then
      local cells = {}
      while cell do cell = table.insert(cells, 1, cell) or cell.before end
      return cells, #cells - 1
    end
    for _, step in ipairs({ { 1, 0 }, { 0, 1 }, { -1, 0 }, { 0, -1 } }) do
      local next = { x = cell.x + step[1], y = cell.y + step[2], before = cell }
      if self:is_open(next) and not seen[next.y * 100 + next.x] then
        queue[#queue + 1], seen[next.y * 100 + next.x] = next, true
      end
    end
  end
  return nil
end

local go_straight = Person.advance

---Goes from cell to cell, and straight for the last stretch. It stops a cell short of another person.
local function walk(self, move, dt)
  local near = move.options.near or move.target.brains and 1 or 0
  move.options = { near = near }
  local cells = move.kind ~= "face" and self.world:path(self, move.target)
  if cells == nil then return false end
  if not cells or #cells <= 2 + near / 2 then return go_straight(self, move, dt) end
  go_straight(self, { target = cells[2], options = {} }, dt)
  return nil
end

function Person:advance(move, dt)
  local arrived, route = walk(self, move, dt), move.route
  if not (arrived and route) then return arrived end
  move.passed = move.passed + 1
  self:send("RoutePoint", { passed = move.passed }, move.ticket)
  move.target = route[move.passed % #route + 1]
  return move.passed >= #route or nil
end

---Walks a route once, whatever its `mode`.
function Person:follow_route(name, options)
  local route, passed = self.world.routes[name], options and options.passed or 0
  self:begin_move("move_to", route[passed % #route + 1])
  self.move.route, self.move.passed = route, passed
end

function Person:say(text, seconds)
  self.bubble = { text = text, fades = self.world.time + (seconds or 2) }
  print(self.name .. ": " .. text)
end

local show_in_bubble = Person.show_line

---The player reads in the box. What others say to each other stays in bubbles.
function Person:show_line(line, go_on)
  if self ~= self.world.player then return show_in_bubble(self, line, go_on) end
  self.world.box:show_line(line, go_on)
  print((line.name and line.name .. ": " or "") .. line.text)
end

local pick_the_first = Person.show_options

function Person:show_options(options, answer, go_on)
  if self ~= self.world.player then return pick_the_first(self, options, answer, go_on) end
  self.world.box:show_options(options, answer, go_on)
end

function Person:hide_dialogue()
  if self == self.world.player then self.world.box:hide() end
end

---The kit tells the open line and options again next, in the new language.
function Town.on.language(town) town.box:hide() end

function Person:notify_server(message) table.insert(self.world.told, message) end

return Town
