-- The second level, whose people talk in Yarn. It is read from the scene that the export has written.

local pleach = require("pleach")

local FILE = "hamlet.world.json"

---@type Level
local hamlet = { hint = "Click someone, the notice or an item." }

---@return boolean
function hamlet.is_exported() return love.filesystem.getInfo(FILE) ~= nil end

local function read_scene() return pleach.json.decode(love.filesystem.read(FILE)).scene end

---The middle of the first cell is 0.5 in a scene, and 1 here.
local function spot_of(at) return { x = at[1] + 0.5, y = at[2] + 0.5 } end

---@param text string? Such as `#d9a441`.
local function color_of(text)
  if not text then return { 0.9, 0.5, 0.2 } end
  local color = {}
  for digits in text:gmatch("%x%x") do color[#color + 1] = tonumber(digits, 16) / 255 end
  return color
end

function hamlet.build(town)
  local scene = read_scene()
  town.rows, town.routes = scene.map.rows, {}
  for name, at in pairs(scene.places) do town.places[name] = spot_of(at) end
  for name, points in pairs(scene.routes) do
    town.routes[name] = {}
    for index, at in ipairs(points) do town.routes[name][index] = spot_of(at) end
  end
  for name, thing in pairs(scene.things) do
    local spot = spot_of(thing.at)
    town:put_thing(name, spot.x, spot.y, thing.places)
  end
  for name, item in pairs(scene.items) do
    local spot = spot_of(item.at)
    town:put_item(name, spot.x, spot.y, item.count)
  end
  for _, role in ipairs(scene.agents) do
    local spot = spot_of(role.at)
    local agent = town:add(role.name, spot.x, spot.y)
    agent.color, agent.speed = color_of(role.color), role.speed or agent.speed
  end
end

function hamlet.start(town)
  for _, role in ipairs(read_scene().agents) do
    for _, tree in ipairs(role.trees) do town.named[role.name]:think(tree) end
  end
end

return hamlet
