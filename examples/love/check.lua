-- What `--check` does: it runs the host check, and then plays each level through the dialogue box, as a person would.

local game, hamlet, smithy = require("game"), require("hamlet"), require("smithy")

---Lets a step of the game go by. The window is drawn now and then.
local function wait() coroutine.yield() end

local function save_and_load() game.start(game.level, game.save()) end

local function take_first_answer()
  if not game.town.box:pick(1) then game.town.box:read_on() end
end

local function check_host()
  game.build(smithy)
  game.town:set_player(game.hero, { is_reader = true })
  local brain = game.hero:think("host_check")
  while brain.status == "running" do
    take_first_answer()
    wait()
  end
  assert(brain.status == "success", "the host check has failed")
end

---Two days, in which each quest is rewarded exactly once, and Tom and the smith work.
local function check_smithy()
  game.start(smithy)
  local steps = 0
  while game.town.day < 3 do
    wait()
    steps = steps + 1
    take_first_answer()
    if steps == 30 then game.hero:send("LevelUp") end
    if steps == 100 or steps == 220 or steps % 450 == 0 then save_and_load() end
    local town, is_gathering = game.town, game.hero:quest_status("herbs") == "active"
    if steps % 150 == 0 and town.told[1] and not game.errand then
      game.approach(is_gathering and select(2, next(town.items)) or town.named.smith)
    end
  end
  local named, told = game.town.named, table.concat(game.town.told, ", ")
  local coins, shoes = named.tom.bb.coins, named.smith.bb.horseshoes
  print(("server: %s; Tom's coins: %d; horseshoes: %d"):format(told, coins, shoes))
  assert(told == "QuestDone, Reward" and game.hero:carries("gold") == 10, "a quest was not rewarded exactly once")
  assert(coins > 0 and shoes > 0, "Tom or the smith has not worked")
end

---Every line and option must be in the game's language.
local function check_words()
  local box = game.town.box
  for _, line in pairs({ line = box.line, unpack(box.options) }) do
    assert((line.text == line.source) == (game.language == nil), "in the wrong language: " .. line.text)
  end
end

---Reads on for up to a minute, until that holds.
---@param holds fun(): any
---@param what string
local function read_until(holds, what)
  for _ = 1, 60 / game.STEP do
    check_words()
    if holds() then return end
    game.town.box:read_on()
    wait()
  end
  error("waited in vain for " .. what)
end

---@param name string
local function visit(name)
  read_until(function() return not game.hero.is_talking end, "the end of the conversation")
  game.approach(game.town:locate(name))
  read_until(function() return not game.errand end, name)
end

---@param source string An option's words as they were written.
---@return integer
local function option(source)
  read_until(function() return game.town.box:is_asking() end, source)
  for index, offered in ipairs(game.town.box.options) do
    if offered.source == source then return index end
  end
  error("not offered: " .. source)
end

local function pick(...)
  for _, source in ipairs({ ... }) do
    local index = option(source)
    assert(game.town.box:pick(index), "greyed out: " .. source)
  end
end

---Both quests. The language is changed, and the game is saved and loaded, while options are on show.
local function check_hamlet()
  game.start(hamlet)
  visit("baker")
  local loaf = option("A loaf, please. (5 gold)")
  assert(not game.town.box:pick(loaf), "a loaf was sold to a hero with no gold")
  pick("Do you need a hand?", "I will get your flour.", "Goodbye.")
  visit("gold")
  visit("miller")
  pick("Marta needs flour.")
  option("Here is five gold.")
  game.next_language()
  save_and_load()
  pick("Here is five gold.")
  for _, name in ipairs({ "honey", "berries 1", "berries 2", "baker" }) do visit(name) end
  pick("About that flour.", "About that cake.", "They are all yours.", "Goodbye.")
  local cake = game.kit:journal(game.hero)[2]
  print(("hamlet: %s (%s). %s"):format(cake.title, cake.status, cake.stage))
  assert(cake.status == "done" and game.hero:carries("cake") == 1, "the hero has no cake")
end

---Call it before each step of the game. It raises an error for whatever is wrong, and quits at the end.
return coroutine.wrap(function()
  check_host()
  check_smithy()
  -- The first play ends in the other language, and the second begins in it.
  for _ = 1, hamlet.is_exported() and 2 or 0 do check_hamlet() end
  assert(game.faults == 0, "a script has failed")
  os.exit(0)
end)
