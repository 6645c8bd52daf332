-- What a playtest sees. The reference in the editor and in the docs is made from these comments.

---@type table<string, function>
local native = ...

---@class Sign Something to wait for or to expect.
---@alias Check Sign|fun(): any

-- # Playtests: doing

---Starts the scene afresh, or from one of the project's starts. With no seed, it takes that of the start, or else 1.
---@param scene string @names scenes
---@param seed? integer
---@param start? string @names starts
function load_scene(scene, seed, start) native.load_scene({ scene = scene, seed = seed, start = start }) end

---Runs so many of the scene's seconds. In a turn-based scene a second is a turn.
---@param seconds number
function run(seconds) native.run(native.ticks_in({ seconds = seconds or "nil" })) end

---Runs so many of the scene's days.
---@param days number
function run_days(days) native.run(native.ticks_in({ days = days or "nil" })) end

---Runs until a sign shows or a function returns true, and fails if that takes over `seconds` (a day if left out).
---It looks only at what has happened since the last `run` or `run_until`.
---@param sign Check
---@param seconds? number
function run_until(sign, seconds)
  local ticks = native.ticks_in({ seconds = seconds })
  if type(sign) ~= "function" then return native.run_until(sign, ticks) end
  for _ = 1, ticks do
    if sign() then return end
    native.run(1)
  end
  if not sign() then native.run_out(ticks) end
end

---The agent hears the event in the next tick.
---@param agent string
---@param event string
---@param data? any
function send(agent, event, data) native.give({ send = { agent = agent, event = event, data = data } }) end

---Changes a key of the agent's blackboard.
---@param agent string
---@param key string
---@param value any
function set(agent, key, value) native.give({ set_key = { agent = agent, key = key, value = value } }) end

---Takes one of the agent's machines to a state, given by its name or its id. It starts in the next tick.
---@param agent string
---@param state string
---@param tree? string Where the state stands, if two trees have such a one.
function jump(agent, state, tree) native.give({ jump = { agent = agent, state = state, tree = tree } }) end

---Makes the agent carry just so many of an item.
---@param agent string
---@param item string
---@param count integer
function set_item(agent, item, count) native.give({ set_item = { agent = agent, item = item, count = count } }) end

---Sets a quest in the agent's journal.
---@param agent string
---@param quest string
---@param status string
---@param stage? string
function set_quest(agent, quest, status, stage)
  native.give({ set_quest = { agent = agent, quest = quest, status = status, stage = stage } })
end

---Shows words in this language of `assets/languages` from now on, or with none as they were written.
---What is expected of bubbles, answers and the journal is then in that language.
---@param language? string
function set_language(language) native.set_language(language) end

---Lets time pass at once until the clock next shows this hour, such as `8.5` or `"08:30"`. Nobody moves meanwhile.
---@param hour number|string
function set_hour(hour) native.give({ set_hour = hour }) end

---Runs Lua for the agent, as the console does.
---@param agent string
---@param lua string
function console(agent, lua) native.give({ console = { agent = agent, lua = lua } }) end

---Presses a key for the player's agent.
---@param key string
function press(key) native.give({ key = key }) end

---Runs until the player's agent has walked to a place or to `{ x, y }`. It fails if he cannot get there, or after
---`seconds` (a day if left out).
---@param place string|number[]
---@param seconds? number
function walk_to(place, seconds) native.walk_to(place, native.ticks_in({ seconds = seconds })) end

---Does what a click in the preview does, and goes straight on: the player's agent sets out for `{ x, y }`, or for the
---agent or the thing of that name.
---@param target string|number[]
function click(target) native.give(type(target) == "string" and { interact = target } or { go_to = target }) end

---Holds the arrow keys that point this way, or with `0, 0` lets them go.
---@param x number
---@param y number
function steer(x, y) native.give({ steer = { x, y } }) end

---Lets the stand-in play the player's agent, or with `false` takes it back.
---@param plays? boolean
function stand_in(plays) native.give({ stand_in = plays ~= false }) end

---Makes dialogues wait for `pick`, or with `false` lets them take the scene's usual answer again.
---@param waits? boolean
function hold_answers(waits) native.give({ ask_designer = waits ~= false }) end

---Picks the answer with this number in the dialogue that is waiting for the agent, and goes straight on.
---@param agent string
---@param number integer
function pick(agent, number) native.give({ answer = { agent = agent, choice = number - 1 } }) end

---Runs until the player's agent has walked up to an agent or a thing, and has interacted with it. A kind stands for the
---nearest of that kind, and nothing for whatever is at hand. It fails after `seconds` (a day if left out).
---@param target? string
---@param seconds? number
function interact(target, seconds) native.interact(target or "", native.ticks_in({ seconds = seconds })) end

---Runs until the agent is asked, and picks the choice with these words, this id, or this number among those that are
---available. Other dialogues that come to a choice meanwhile get the scene's usual answer.
---It fails after `seconds` (a day if left out).
---@param agent string
---@param choice string|integer
---@param seconds? number
function answer(agent, choice, seconds)
  native.answer({ agent = agent, choice = choice }, native.ticks_in({ seconds = seconds }))
end

---Saves every brain with its blackboard and restores it, losing what a game would: moves, animations,
---modules' variables, and values that are not plain data. Agents are kept by id, unless `ids` is false.
---@param options { ids: boolean? }?
function save_and_restore(options)
  native.give(options and options.ids == false and "save_and_restore_without_ids" or "save_and_restore")
end

---Lets a surprise happen, written as in a scene: `{ remove = "smith" }`.
---@param fields table
function surprise(fields) native.give({ surprise = fields }) end

---The next turn of one of the scene's events, counted from 1, falls in this tick.
---@param event integer
---@param tick integer
function reschedule(event, tick) native.give({ reschedule = { event = event - 1, tick = tick } }) end

---A draw of the next tick, counted from 1, comes to this fraction. A playtest made from a proof's story uses it.
---@param draw integer
---@param fraction number From 0 up to, but not including, 1.
function decide(draw, fraction) native.decide({ draw = draw, fraction = fraction }) end

---Saves the whole game, and goes on from that save in a new one, as a player who quits and comes back.
function save_and_load() native.save_and_load() end

-- # Playtests: signs

---The agent enters the node, given by the words on its card or by its id.
---@param agent string
---@param node string
---@return Sign
function enters(agent, node) return { is = "enters", agent = agent, node = native.label_of(node) } end

---The node ends: with `"success"`, `"failure"`, `"skipped"` or `"aborted"`, or if that is left out, in any way.
---@param agent string
---@param node string
---@param status? string
---@return Sign
function exits(agent, node, status)
  return { is = "exits", agent = agent, node = native.label_of(node), status = status }
end

---The agent hears the event. Any fields in `data` must match.
---@param agent string
---@param event string
---@param data? any
---@return Sign
function hears(agent, event, data) return { is = "hears", agent = agent, event = event, data = data } end

---The agent tells the server the message. Any fields in `data` must match.
---@param agent string
---@param message string
---@param data? any
---@return Sign
function notifies(agent, message, data) return { is = "notifies", agent = agent, message = message, data = data } end

---One of the agent's scripts prints a line that holds the text.
---@param agent string
---@param text string
---@return Sign
function prints(agent, text) return { is = "prints", agent = agent, text = text } end

---The node is running now.
---@param agent string
---@param node string
---@return Sign
function running(agent, node) return { is = "running", agent = agent, node = native.label_of(node) } end

---The agent is now in a zone, or within `near` cells (1 if left out) of a place, an agent or `{ x, y }`.
---@param agent string
---@param place string|number[]
---@param near? number
---@return Sign
function at(agent, place, near) return { is = "at", agent = agent, place = place, near = near } end

---The agent's blackboard now has this value under the key.
---@param agent string
---@param key string
---@param value any
---@return Sign
function has(agent, key, value) return { is = "has", agent = agent, key = key, value = value } end

---The blackboard that all share now has this value under the key.
---@param key string @names shared
---@param value any
---@return Sign
function shares(key, value) return { is = "shares", key = key, value = value } end

---The agent now carries exactly so many of that kind of item, or with no count, any.
---@param agent string
---@param item string
---@param count? integer
---@return Sign
function carries(agent, item, count) return { is = "carries", agent = agent, item = item, count = count } end

---The agent now has a place at a thing of that name or kind, and has stopped walking.
---@param agent string
---@param thing string
---@return Sign
function uses(agent, thing) return { is = "uses", agent = agent, thing = thing } end

---The agent is now in the queue for a thing of that name or kind.
---@param agent string
---@param thing string
---@return Sign
function queues(agent, thing) return { is = "queues", agent = agent, thing = thing } end

---The agent's speech bubble now holds the text.
---@param agent string
---@param text string
---@return Sign
function says(agent, text) return { is = "says", agent = agent, text = text } end

---The latest line of the conversation that the agent is in holds the text, or has it as its id, whoever speaks it.
---@param agent string
---@param text string
---@return Sign
function reads(agent, text) return { is = "reads", agent = agent, text = text } end

---The conversation that the agent is in now shows such an option, which can be picked, or with `false` is greyed out.
---Call `hold_answers()` first, so that the options wait.
---@param agent string
---@param text string
---@param available? boolean
---@return Sign
function offered(agent, text, available)
  return { is = "offered", agent = agent, text = text, available = available ~= false }
end

---The quest in the agent's journal now has this stage's words, or is `"waiting"`, `"active"`, `"done"`, `"failed"`
---or `"abandoned"`.
---@param agent string
---@param quest string
---@param stage string
---@return Sign
function journal(agent, quest, stage) return { is = "journal", agent = agent, quest = quest, stage = stage } end

---One of the quest's objectives now stands at this count.
---@param agent string
---@param quest string
---@param have integer
---@return Sign
function objective(agent, quest, have) return { is = "objective", agent = agent, quest = quest, have = have } end

-- # Playtests: expecting

---The sign has shown since the scene was loaded, or for one about now, shows now.
---Any other value must be true, and `words` then say what was expected.
---@param sign any
---@param words? string
function expect(sign, words)
  if type(sign) == "table" and sign.is then return native.expect(sign, true) end
  if type(sign) == "function" then sign = sign() end
  if not sign then native.fail("expected " .. tostring(words or "this to be true") .. ", but it is not so") end
end

---The sign has never shown, or for one about now, does not show now.
---@param sign Sign
function expect_not(sign) native.expect(sign, false) end

---The sign has shown exactly so many times.
---@param sign Sign
---@param times integer
function expect_count(sign, times) native.expect_count(sign, { times = times }) end

---The signs have shown in this order, whatever came between them.
---@param ... Sign
function expect_order(...) native.expect_order({ ... }) end

---The two are the same; tables are compared field by field. `words` say what `actual` is.
---@param actual any
---@param expected any
---@param words? string
function expect_equal(actual, expected, words) native.expect_equal(actual, expected, tostring(words or "the value")) end

-- # Playtests: reading

---How many times the sign has shown, or for one about now, for how many agents it shows now.
---@param sign Sign
---@return integer
function count(sign) return native.count(sign) end

---A copy of the agent's blackboard, or with no agent of the one that all share.
---@param agent? string
---@return table
function blackboard(agent) return native.blackboard(agent) end

---The agent's `x` and `y`.
---@param agent string
---@return number, number
function position(agent) return native.position(agent) end

---The scene's `tick`, `time`, `hour` and `day`, as a table.
---@return table
function now() return native.now() end
