-- The running game: a level on the starter host, the hero's errand, and saving and loading.

local pleach, Box, Town = require("pleach"), require("box"), require("town")

---@class Level
---@field hint string
---@field build fun(town: HostWorld) Lays it out. Nobody thinks yet.
---@field start fun(town: HostWorld) Starts the brains.

---@class Game
---@field level Level
---@field town HostWorld
---@field hero HostAgent
---@field kit Kit
---@field errand Spot? What the hero is walking up to.
---@field language string? It is a setting, so no save holds it.
---@field link table?
---@field on_start fun()? Called before the brains start.
local game = { STEP = 1 / 30, faults = 0 }

local function on_error(fault)
  game.faults = game.faults + 1
  print(tostring(fault))
end

---A level in which nobody thinks yet.
---@param level Level
function game.build(level)
  local town = Town.new(pleach.load(require("bundle"), { on_error = on_error }), { seed = 7 })
  town.told, town.box = {}, Box.new()
  level.build(town)
  game.level, game.town, game.hero, game.kit, game.errand = level, town, town.named.hero, town.library:kit(), nil
  game.kit:set_language(game.language)
end

---@return string # What a real game would write to a file.
function game.save()
  local save = game.town:save()
  save.host.told = game.town.told
  return pleach.json.encode(save)
end

---@param level Level
---@param text string? What `save` returned.
function game.start(level, text)
  game.build(level)
  local town = game.town
  town.library:keep_recent({})
  if game.on_start then game.on_start() end
  level.start(town)
  town:set_player(game.hero, { is_reader = true })
  if not text then return end
  local save = pleach.json.decode(text)
  town:restore(save)
  town.told = save.host.told
end

---The hero walks up to it, and interacts with it.
---@param target Spot
function game.approach(target)
  game.errand = target
  game.hero:begin_move("move_to", target)
end

function game.step()
  game.town:update(game.STEP, game.link and game.link:is_paused())
  if game.errand and not game.hero.moving then
    game.hero:interact(game.errand)
    game.errand = nil
  end
end

---Goes through the bundle's languages, and then back to the words as they were written.
function game.next_language()
  local languages, place = game.kit:languages(), 0
  for index, language in ipairs(languages) do
    if language == game.language then place = index end
  end
  game.language = languages[place + 1]
  game.kit:set_language(game.language)
end

return game
