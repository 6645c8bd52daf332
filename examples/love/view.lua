-- Draws the game, and tells what is under the mouse.

local game = require("game")

local CELL = 40
local GROUND = { ["."] = { 0.42, 0.6, 0.36 }, ["#"] = { 0.7, 0.66, 0.6 } }
local WATER = { 0.35, 0.52, 0.66 }
local KEYS = "1 to 9: answer.   Enter: read on.   F: language.   S: save.   L: load.   R: write the last minute."

local view = {}

local function pixel_of(spot) return math.floor((spot.x - 0.5) * CELL), math.floor((spot.y - 0.5) * CELL) end

---@return Spot? # An agent, or else an item, or else a thing. It is never the hero.
function view.spot_at(x, y)
  for _, all in ipairs({ game.town.everyone, game.town.items, game.town.things }) do
    for _, one in pairs(all) do
      local own_x, own_y = pixel_of(one)
      if one ~= game.hero and math.abs(own_x - x) + math.abs(own_y - y) < 0.8 * CELL then return one end
    end
  end
  return nil
end

---@return table<string, Spot> # Those on which nobody stands.
local function uncovered(all)
  local found = {}
  for name, one in pairs(all) do
    found[name] = one
    for _, agent in ipairs(game.town.everyone) do
      if agent:distance_to(one) < 0.3 then found[name] = nil end
    end
  end
  return found
end

local function draw_spots(all, color, radius)
  for _, one in pairs(all) do
    local x, y = pixel_of(one)
    love.graphics.setColor(one.color or color)
    love.graphics.circle("fill", x, y, radius)
    love.graphics.setColor(1, 1, 1)
    local words = one.bubble and one.bubble.fades > game.town.time and one.bubble.text or game.kit:shown_name(one.name)
    local width = love.graphics.getFont():getWidth(words)
    local left = math.min(x - math.floor(width / 2), love.graphics.getWidth() - width)
    love.graphics.print(words, math.max(0, left), y - radius - 18)
  end
end

---@return string[]
local function hero_lines()
  local items, lines = {}, {}
  for index, entry in ipairs(game.kit:items(game.hero)) do
    items[index] = game.kit:shown_name(entry.item) .. " × " .. entry.count
  end
  lines[1] = table.concat(items, ",  ")
  for _, quest in ipairs(game.kit:journal(game.hero)) do
    lines[#lines + 1] = ("%s (%s). %s"):format(quest.title, quest.status, quest.stage)
  end
  return lines
end

---@param has_other_level boolean
function view.draw(has_other_level)
  local town = game.town
  for y, row in ipairs(town.rows) do
    for x = 1, #row do
      love.graphics.setColor(GROUND[row:sub(x, x)] or WATER)
      love.graphics.rectangle("fill", (x - 1) * CELL, (y - 1) * CELL, CELL, CELL)
    end
  end
  draw_spots(uncovered(town.things), { 0.3, 0.3, 0.3 }, 8)
  draw_spots(town.items, { 0.8, 1, 0.5 }, 5)
  draw_spots(town.everyone, nil, 13)
  love.graphics.print(table.concat({
    ("Day %d, %02d:%02d"):format(town.day, math.floor(town.hour), math.floor(town.hour % 1 * 60)),
    game.level.hint .. (has_other_level and "   Tab: the other level." or ""),
    KEYS,
    town.told[1] and "The server has heard: " .. table.concat(town.told, ", ") or "",
    table.concat(hero_lines(), "\n"),
  }, "\n"), 12, #town.rows * CELL + 10)
  town.box:draw()
end

return view
