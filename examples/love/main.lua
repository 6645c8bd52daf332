-- A small game on the starter host, with the commuter, the elder's quest and the smithy. From the repository's root:
--
--   cargo run -- export --lua --starter lua --host-check --out examples/love \
--     --scene commuter --scene quest --scene smithy
--   love examples/love
--
-- With `--check` it runs the host check, then plays two days at speed, saving and loading on the way. It exits with 0
-- only if every promise was kept, each quest was rewarded exactly once, and Tom and the smith have worked.
--
-- With `--link` or `--link=PORT` it attaches to an editor that listens, and `--speed=10` hurries the days.

local pleach, Town = require("pleach"), require("town")

local STEP, CELL = 1 / 30, 40
local CAST = {
  { "tom", 4, 3, { 0.25, 0.5, 0.9 }, { "commuter" } },
  { "hero", 2, 13, { 0.9, 0.5, 0.2 }, { "quests/elder", "train", "smithy/herbs" } },
  { "smith", 8, 8, { 0.6, 0.3, 0.2 }, { "smithy/smith" } },
  { "ann", 18, 10, { 0.9, 0.45, 0.6 }, {} },
  { "elder", 20, 13, { 0.75, 0.75, 0.75 }, {} },
}
local THINGS = { anvil = { 8, 9 }, well = { 9, 11 }, bed = { 3, 4 }, bench = { 3, 10 }, table = { 16, 10 } }

local town, hero, errand, saved, link, faults
local flags = {}
local spare, steps = 0, 0

---A town in which nobody thinks yet.
local function build()
  local function on_error(fault)
    faults = (faults or 0) + 1
    print(tostring(fault))
  end
  town = Town.new(pleach.load(require("bundle"), { on_error = on_error }), { day_seconds = 90, seed = 7 })
  town.places = {
    home = { x = 4, y = 3 }, office = { x = 17, y = 3 }, ["gift shop"] = { x = 4, y = 10 }, green = { x = 13, y = 8 },
  }
  town.told = {}
  for name, at in pairs(THINGS) do town:put_thing(name, at[1], at[2]) end
  for number = 1, 3 do town:put_item("herb " .. number, 11 + 2 * number, 12) end
  for _, role in ipairs(CAST) do town:add(role[1], role[2], role[3]).color = role[4] end
  hero, errand = town.named.hero, nil
end

---@return string # What a real game would write to a file.
local function save()
  local game = town:save()
  game.host.told = town.told
  return pleach.json.encode(game)
end

---@param text string? What `save` returned.
local function start(text)
  build()
  town.library:keep_recent({})
  if link then link:close() end
  link = flags.link and town.library:link({ socket = require("socket"), port = tonumber(flags.link) })
  for _, role in ipairs(CAST) do
    for _, tree in ipairs(role[5]) do town.named[role[1]]:think(tree) end
  end
  hero.bb.level = 4
  if not text then return end
  local game = pleach.json.decode(text)
  town:restore(game)
  town.told = game.host.told
end

---The hero walks up to it, and interacts with it.
local function approach(target)
  errand = target
  hero:begin_move("move_to", target)
end

local function answer(index)
  local question = town.question
  if not (question and question.choices[index]) then return end
  town.question = nil
  question.answer(index)
end

local function check_host()
  build()
  local brain = hero:think("host_check")
  while brain.status == "running" do
    town:update(STEP)
    answer(1)
  end
  if brain.status ~= "success" then os.exit(1) end
end

---Plays the hero as a person would.
local function check()
  answer(1)
  if steps == 30 then hero:send("LevelUp") end
  if steps == 100 or steps == 220 or steps % 450 == 0 then start(save()) end
  if steps % 150 == 0 and town.told[1] and not errand then
    approach(hero:quest_status("herbs") == "active" and select(2, next(town.items)) or town.named.smith)
  end
  if town.day < 3 then return end
  local coins, shoes, told = town.named.tom.bb.coins, town.named.smith.bb.horseshoes, table.concat(town.told, ", ")
  print(("server: %s; Tom's coins: %d; horseshoes: %d; errors: %d"):format(told, coins, shoes, faults or 0))
  local is_rewarded = told == "QuestDone, Reward" and hero:carries("gold") == 10
  os.exit(is_rewarded and coins > 0 and shoes > 0 and not faults and 0 or 1)
end

function love.load(arguments)
  io.stdout:setvbuf("line")
  for _, argument in ipairs(arguments) do
    for name, value in argument:gmatch("%-%-(%a+)=?(.*)") do flags[name] = value end
  end
  if flags.check then check_host() end
  start()
end

function love.update(dt)
  if link then link:update(dt) end
  spare = spare + (flags.check and 1 or math.min(dt, 0.25) * (tonumber(flags.speed) or 1))
  while spare >= STEP do
    spare, steps = spare - STEP, steps + 1
    town:update(STEP, link and link:is_paused())
    if errand and not hero.moving then errand = hero:interact(errand) and nil end
    if flags.check then check() end
  end
end

function love.mousepressed(x, y)
  for _, all in ipairs({ town.named, town.items }) do
    for _, one in pairs(all) do
      local gap = math.abs(one.x - 0.5 - x / CELL) + math.abs(one.y - 0.5 - y / CELL)
      if one ~= hero and gap < 0.8 then approach(one) end
    end
  end
end

function love.keypressed(key)
  answer(tonumber(key) or 0)
  if key == "space" then hero:send("LevelUp") end
  if key == "r" then
    love.filesystem.write("recent.jsonl", "")
    town.library:write_recent(function(line) love.filesystem.append("recent.jsonl", line .. "\n") end)
    print("Wrote " .. love.filesystem.getSaveDirectory() .. "/recent.jsonl")
  end
  if key == "s" then saved = save() end
  if key == "l" and saved then start(saved) end
end

local function draw_spots(all, color, radius)
  for _, one in pairs(all) do
    local x, y = math.floor((one.x - 0.5) * CELL), math.floor((one.y - 0.5) * CELL)
    love.graphics.setColor(one.color or color)
    love.graphics.circle("fill", x, y, radius)
    love.graphics.setColor(1, 1, 1)
    local words = one.bubble and one.bubble.fades > town.time and one.bubble.text or one.name
    love.graphics.printf(words, x - 150, y - radius - 16, 300, "center")
  end
end

function love.draw()
  for y, row in ipairs(town.rows) do
    for x = 1, #row do
      love.graphics.setColor(row:sub(x, x) == "#" and { 0.7, 0.66, 0.6 } or { 0.42, 0.6, 0.36 })
      love.graphics.rectangle("fill", (x - 1) * CELL, (y - 1) * CELL, CELL, CELL)
    end
  end
  draw_spots(town.things, { 0.3, 0.3, 0.3 }, 8)
  draw_spots(town.items, { 0.8, 1, 0.5 }, 5)
  draw_spots(town.everyone, nil, 13)
  local quest, choices = town.library:kit():journal(hero)[1], {}
  for index, choice in ipairs(town.question and town.question.choices or {}) do
    choices[index] = index .. ": " .. choice
  end
  love.graphics.print(table.concat({
    ("Day %d, %02d:%02d"):format(town.day, math.floor(town.hour), math.floor(town.hour % 1 * 60)),
    "Click the smith or a herb.   Space: gain a level.   S: save.   L: load.   R: write the last minute.",
    "The server has heard: " .. table.concat(town.told, ", "),
    quest and ("%s (%s). %s"):format(quest.title, quest.status, quest.stage) or "",
    table.concat(choices, "     "),
  }, "\n"), 12, #town.rows * CELL + 12)
end

-- LÖVE's own handler shows the error and waits, which would hang a check.
function love.errorhandler(message)
  print(debug.traceback(tostring(message), 2))
  os.exit(1)
end
