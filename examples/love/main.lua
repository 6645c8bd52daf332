-- A small game on the starter host. One level has the commuter, the elder's quest and the smithy. The other is the
-- hamlet, whose people talk in Yarn, in English or French. From the repository's root:
--
--   cargo run -- export --lua --starter lua --host-check --out examples/love \
--     --scene commuter --scene quest --scene smithy --scene hamlet
--   love examples/love
--
-- An export never overwrites `host.lua`, so delete one that an older Pleach has written.
--
-- With `--hamlet` it begins in the hamlet. With `--check` it runs the host check, then plays both levels at speed,
-- saving and loading on the way, and exits with 0 only if all is well.
--
-- With `--link` or `--link=PORT` it attaches to an editor that listens, and `--speed=10` hurries the days.

local game, view = require("game"), require("view")
local hamlet, smithy = require("hamlet"), require("smithy")

local flags, spare, saved = {}, 0, nil

local function link_to_editor()
  if game.link then game.link:close() end
  game.link = game.town.library:link({ socket = require("socket"), port = tonumber(flags.link) })
end

function love.load(arguments)
  io.stdout:setvbuf("line")
  love.graphics.setNewFont(14)
  for _, argument in ipairs(arguments) do
    for name, value in argument:gmatch("%-%-(%a+)=?(.*)") do flags[name] = value end
  end
  assert(hamlet.is_exported() or not flags.hamlet, "export again with --scene hamlet")
  game.on_start = flags.link and link_to_editor
  game.start(flags.hamlet and hamlet or smithy)
end

function love.update(dt)
  if game.link then game.link:update(dt) end
  spare = spare + (flags.check and 1 or math.min(dt, 0.25) * (tonumber(flags.speed) or 1))
  while spare >= game.STEP do
    spare = spare - game.STEP
    if flags.check then require("check")() end
    game.step()
  end
end

function love.mousepressed(x, y)
  if game.town.box:is_open() then return game.town.box:click(x, y) end
  local spot = view.spot_at(x, y)
  if spot then game.approach(spot) end
end

local function write_recent()
  love.filesystem.write("recent.jsonl", "")
  game.town.library:write_recent(function(line) love.filesystem.append("recent.jsonl", line .. "\n") end)
  print("Wrote " .. love.filesystem.getSaveDirectory() .. "/recent.jsonl")
end

function love.keypressed(key)
  if tonumber(key) then game.town.box:pick(tonumber(key)) end
  if key == "return" then game.town.box:read_on() end
  if key == "space" then game.hero:send("LevelUp") end
  if key == "f" then game.next_language() end
  if key == "tab" and hamlet.is_exported() then game.start(game.level == smithy and hamlet or smithy) end
  if key == "r" then write_recent() end
  if key == "s" then saved = { level = game.level, text = game.save() } end
  if key == "l" and saved then game.start(saved.level, saved.text) end
end

function love.draw() view.draw(hamlet.is_exported()) end

-- LÖVE's own handler shows the error and waits, which would hang a check.
function love.errorhandler(message)
  print(debug.traceback(tostring(message), 2))
  os.exit(1)
end
