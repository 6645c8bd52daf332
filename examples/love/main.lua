-- A small game that plays the exported commuter and quest. From the repository's root:
--
--   cargo run -- export --lua --tree commuter --tree quests/elder --tree train --out examples/love
--   love examples/love
--
-- With `--check` it plays two days at speed, saving and loading on the way, and exits with 0 only if
-- the quest was completed exactly once and Tom was paid for his work.
--
-- With `--link` or `--link=PORT` it attaches to an editor that listens, and `--speed=10` hurries the days.
-- R writes the last minute to a recording.

local pleach, Town = require("pleach"), require("town")

local STEP, CELL = 1 / 30, 40
local TREES = { tom = { "commuter" }, hero = { "quests/elder", "train" } }

local town, saved, link, faults
local flags = {}
local spare, steps = 0, 0

---@param game table? What `save` returned.
local function start(game)
  local function on_error(fault)
    faults = (faults or 0) + 1
    print(tostring(fault))
  end
  town = Town.new(pleach.load(require("bundle"), { on_error = on_error }))
  town.library:keep_recent({})
  if link then link:close() end
  link = flags.link and town.library:link({ socket = require("socket"), port = tonumber(flags.link) })
  town:add("tom", 4, 3, { 0.25, 0.5, 0.9 })
  town:add("hero", 2, 13, { 0.9, 0.5, 0.2 })
  town:add("ann", 18, 10, { 0.9, 0.45, 0.6 })
  town:add("elder", 20, 13, { 0.75, 0.75, 0.75 })
  if game then town.hour, town.day, town.told = game.hour, game.day, { unpack(game.told) } end
  for name, trees in pairs(TREES) do
    local person, kept = town.people[name], game and game.people[name]
    local bb = not kept and { level = 4 } or nil
    if kept then person.x, person.y = kept.x, kept.y end
    for index, tree in ipairs(trees) do
      local options = { agent = person, world = town, name = name, bb = bb, seed = 7, restore = kept and kept[index] }
      person.brains[index] = town.library:spawn(tree, options)
      -- An agent's brains share one blackboard.
      bb = person.brains[index].bb
    end
  end
end

---@return table # Plain data, which a real game would write to a file.
local function save()
  local game = { hour = town.hour, day = town.day, told = { unpack(town.told) }, people = {} }
  for name in pairs(TREES) do
    local person = town.people[name]
    game.people[name] = { x = person.x, y = person.y }
    for index, brain in ipairs(person.brains) do game.people[name][index] = brain:save() end
  end
  return game
end

local function check()
  if steps == 30 then town.people.hero:send("LevelUp") end
  if steps == 100 or steps == 220 then start(save()) end
  if town.day < 3 then return end
  local coins = town.people.tom.brains[1].bb.coins
  print(("server: %s; Tom's coins: %d; errors: %d"):format(table.concat(town.told, ", "), coins, faults or 0))
  os.exit(table.concat(town.told) == "QuestDone" and coins > 0 and not faults and 0 or 1)
end

function love.load(arguments)
  io.stdout:setvbuf("line")
  for _, argument in ipairs(arguments) do
    for name, value in argument:gmatch("%-%-(%a+)=?(.*)") do flags[name] = value end
  end
  start()
end

function love.update(dt)
  if link then link:update(dt) end
  spare = spare + (flags.check and 1 or math.min(dt, 0.25) * (tonumber(flags.speed) or 1))
  while spare >= STEP do
    spare, steps = spare - STEP, steps + 1
    town:update(STEP, link and link:is_paused())
    if flags.check then check() end
  end
end

function love.keypressed(key)
  if key == "space" then town.people.hero:send("LevelUp") end
  if key == "r" then
    love.filesystem.write("recent.jsonl", "")
    town.library:write_recent(function(line) love.filesystem.append("recent.jsonl", line .. "\n") end)
    print("Wrote " .. love.filesystem.getSaveDirectory() .. "/recent.jsonl")
  end
  if key == "s" then saved = save() end
  if key == "l" and saved then start(saved) end
end

function love.draw()
  local draw = love.graphics
  for y, row in ipairs(town.rows) do
    for x = 1, #row do
      draw.setColor(row:sub(x, x) == "#" and { 0.7, 0.66, 0.6 } or { 0.42, 0.6, 0.36 })
      draw.rectangle("fill", (x - 1) * CELL, (y - 1) * CELL, CELL, CELL)
    end
  end
  for _, person in ipairs(town.people) do
    local x, y = math.floor((person.x - 0.5) * CELL), math.floor((person.y - 0.5) * CELL)
    draw.setColor(person.color)
    draw.circle("fill", x, y, CELL / 3)
    draw.setColor(1, 1, 1)
    draw.printf(person.bubble and person.bubble.text or person.name, x - 100, y - 30, 200, "center")
  end
  local lines = {
    ("Day %d, %02d:%02d"):format(town.day, math.floor(town.hour), math.floor(town.hour % 1 * 60)),
    "Space: the hero gains a level.   S: save.   L: load.   R: write the last minute.",
    "The server has heard: " .. table.concat(town.told, ", "),
  }
  for _, person in ipairs(town.people) do
    local running = person.brains[1] and person.brains[1]:running() or {}
    lines[#lines + 1] = running[1] and person.name .. ": " .. running[#running].label or nil
  end
  draw.print(table.concat(lines, "\n"), 12, #town.rows * CELL + 12)
end

-- LÖVE's own handler shows the error and waits, which would hang a check.
function love.errorhandler(message)
  print(debug.traceback(tostring(message), 2))
  os.exit(1)
end
