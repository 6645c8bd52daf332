-- The parts of the exported starter host that are marked ENGINE: a map with paths, bubbles, answers and a server.

local Town = require("host")
local Person = Town.Agent

Town.rows = {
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
}

local function cell_of(spot) return math.floor(spot.x + 0.5), math.floor(spot.y + 0.5) end

function Town:is_open(target)
  local x, y = cell_of(self:locate(target))
  return x > 0 and (self.rows[y] or ""):sub(x, x) == "."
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
function Person:advance(move, dt)
  local near = move.options.near or move.target.brains and 1 or 0
  move.options = { near = near }
  local cells = move.kind ~= "face" and self.world:path(self, move.target)
  if cells == nil then return false end
  if not cells or #cells <= 2 + near / 2 then return go_straight(self, move, dt) end
  go_straight(self, { target = cells[2], options = {} }, dt)
  return nil
end

function Person:say(text)
  self.bubble = { text = text, fades = self.world.time + 2 }
  print(self.name .. ": " .. text)
end

function Person:offer(choices, answer) self.world.question = { choices = choices, answer = answer } end

function Person:notify_server(message) table.insert(self.world.told, message) end

return Town
