-- Tries, inside a game, what its host promises to the exported trees. Two nodes run this script: one asks, and the
-- bystander notes what it overhears. The tree's `args` say what the trees need.

meta = { label = "Check the host", params = { { name = "bystander", type = "boolean", default = false } } }

-- Seconds in which an event that should not come is waited for.
local AFTERMATH = 1
local events = {}

---@param holds any
---@param words string A format for what went wrong.
local function expect(holds, words, ...)
  if not holds then error(words:format(...), 0) end
end

---@param seconds number
---@param is_over (fun(): any)?
local function wait(seconds, is_over)
  local last = self.elapsed + seconds
  while self.elapsed < last and not (is_over and is_over()) do coroutine.yield() end
end

---Waits for the event, which must come once, and to this node alone.
---@param event string
---@return table # Its data.
local function ends_with(event)
  wait(args.patience, function() return events[event] or events.MoveFail end)
  wait(AFTERMATH)
  local own, failed = events[event], events.MoveFail
  events = {}
  expect(own or not failed, "MoveFail came, with the reason %s", tostring(failed and failed[1].reason))
  expect(own, "no %s came in %s seconds", event, tostring(args.patience))
  expect(not bb.overheard[event], "another node heard %s too, so it was sent without its ticket", event)
  expect(#own == 1, "%s came %d times", event, #own)
  return own[1]
end

---@param use string Such as `agent:move_to`.
---@return boolean
local function is_needed(use) return args.needs[use] ~= nil end

---Each has the uses without which it is not made, its words, and its trial, which may return why it was not tried.
---@type { [1]: string, [2]: string, [3]: fun(): string? }[]
local promises = {}
local function promise(...) promises[#promises + 1] = { ... } end

local function promise_members()
  for use, kind in pairs(args.needs) do
    local owner, name = use:match("^(%a+)[.:](.+)$")
    promise(use, "the game has " .. use, function()
      local found = (owner == "world" and world or agent)[name]
      expect(found ~= nil or kind == "optional", "it is missing")
      expect(type(found) == kind or kind == "optional", "it is a %s, and no %s", type(found), kind)
    end)
  end
end

local function promise_moves()
  local start, turn = nil, 0
  ---Another place than the last time. The agent's first spot serves as a second place.
  local function elsewhere()
    turn = turn + 1
    if args.places[2] or turn % 2 == 1 then return args.places[(turn - 1) % #args.places + 1] end
    return start
  end
  local function with_places(trial)
    return function()
      start = start or is_needed("agent.x") and { x = agent.x, y = agent.y }
      if not args.places[start and 1 or 2] then return "it takes two places, which the argument `places` can give" end
      return trial()
    end
  end

  for _, place in ipairs(args.places) do
    promise("agent:move_to", 'move_to("' .. place .. '") ends with one MoveFinish, sent with its ticket', function()
      start, turn = start or is_needed("agent.x") and { x = agent.x, y = agent.y }, turn + 1
      agent:move_to(place)
      ends_with("MoveFinish")
    end)
  end
  for _, walk in ipairs(args.walks) do
    promise("agent:" .. walk, walk .. " ends with one MoveFinish, sent with its ticket", with_places(function()
      -- It may not find its way round walls, so it is given none to find.
      if not start then return "it takes agent.x and agent.y" end
      agent[walk](agent, { x = agent.x, y = agent.y }, { near = 1 })
      ends_with("MoveFinish")
    end))
  end
  promise("agent:move_to agent.moving", "agent.moving is true during a move, and only then", with_places(function()
    agent:move_to(elsewhere())
    local was_moving = agent.moving
    ends_with("MoveFinish")
    expect(was_moving, "it was false just after move_to")
    expect(not agent.moving, "it was still true after MoveFinish")
  end))
  promise("agent:move_to", "move_to with near = 1000 ends where the agent stands", with_places(function()
    if not start then return "it takes agent.x and agent.y" end
    local x, y = agent.x, agent.y
    agent:move_to(elsewhere(), { near = 1000 })
    turn = turn - 1
    ends_with("MoveFinish")
    expect(math.abs(agent.x - x) + math.abs(agent.y - y) < 1, "it walked on")
  end))
  promise("agent:move_to agent:stop", "stop ends the node's own move, with no event", with_places(function()
    agent:move_to(elsewhere())
    agent:stop()
    turn = turn - 1
    expect(not (is_needed("agent.moving") and agent.moving), "agent.moving was still true")
    wait(AFTERMATH)
    expect(not (events.MoveFinish or events.MoveFail), "the node still heard the move end")
  end))
  promise("agent:move_to agent:stop", "stop leaves another node's move alone", with_places(function()
    agent:move_to(elsewhere())
    bb.errand = { "stop" }
    ends_with("MoveFinish")
  end))
  promise("agent:move_to", "a move that another node replaces fails with the reason replaced", with_places(function()
    local place = elsewhere()
    agent:move_to(place)
    bb.errand = { "move_to", place }
    wait(args.patience, function() return bb.overheard.MoveFinish end)
    expect(events.MoveFail, "no MoveFail came")
    expect(events.MoveFail[1].reason == "replaced", "its reason was %s", tostring(events.MoveFail[1].reason))
    expect(not events.MoveFinish, "MoveFinish came to the node whose move was replaced")
  end))
end

local function promise_acts()
  local animation, npc, thing = args.animations[1] or "idle", args.agents[1], args.things[1]
  promise("agent:play", "play ends with one AnimationFinish, sent with its ticket", function()
    agent:play(animation, 0.5)
    ends_with("AnimationFinish")
  end)
  for method, act in pairs({
    play = { "AnimationFinish", function() agent:play(animation, 1) end },
    talk_to = { "DialogFinish", npc and function() agent:talk_to(npc, { "This is a check." }) end },
  }) do
    promise("agent:cancel agent:" .. method, "cancel ends the node's own " .. method .. ", and no other's", function()
      if not (agent.cancel and act[2]) then return "it takes a cancel, and for a dialogue somebody to talk to" end
      act[2]()
      agent:cancel()
      wait(3 * AFTERMATH)
      expect(not events[act[1]], "%s still came", act[1])
      act[2]()
      bb.errand = { "cancel" }
      ends_with(act[1])
    end)
  end
  promise("agent:talk_to", "talk_to with no choices ends with one DialogFinish", function()
    if not npc then return "it takes somebody to talk to, whom the argument `agents` can give" end
    agent:talk_to(npc, { "This is a check.", { who = "me", text = "So it is." } })
    ends_with("DialogFinish")
  end)
  promise("agent:talk_to", "talk_to ends with one DialogFinish, with the choice and its index from 1", function()
    if not npc then return "it takes somebody to talk to, whom the argument `agents` can give" end
    local choices = { "Yes.", "No." }
    agent:talk_to(npc, { "This is a check. Pick any answer." }, choices)
    local data = ends_with("DialogFinish")
    expect(choices[data.index or 0], "its index was %s", tostring(data.index))
    expect(data.choice == choices[data.index], "choice %d was given as %s", data.index, tostring(data.choice))
  end)
  promise("agent:claim agent:release", "claim ends with one Claimed, and release frees the place", function()
    if not thing then return "it takes a thing, which the argument `things` can give" end
    for _ = 1, 2 do
      agent:claim(thing)
      local data = ends_with("Claimed")
      agent:release()
      expect(data.thing and data.x and data.y and data.turn == 0, "it lacked thing, x, y or a turn of 0")
    end
  end)
  promise("agent:claim agent:release", "claim is answered with Queued while another node has the place", function()
    if not thing then return "it takes a thing, which the argument `things` can give" end
    bb.errand = { "claim", thing }
    wait(AFTERMATH)
    agent:claim(thing)
    wait(args.patience, function() return events.Queued or events.Claimed end)
    local answer, overheard = events.Queued or events.Claimed, bb.overheard.Claimed
    agent:release()
    bb.errand = { "release" }
    wait(AFTERMATH)
    expect(not overheard or answer, "neither Queued nor Claimed came")
  end)
  promise("agent:send", "send reaches every node of the agent", function()
    agent:send("HostCheck", { number = 7 })
    wait(AFTERMATH)
    expect(events.HostCheck and bb.overheard.HostCheck, "it did not come")
    expect(events.HostCheck[1].number == 7, "its data was lost")
  end)
end

local function promise_facts()
  local item = args.items[1] or "coin"
  promise("world.hour", "world.hour runs from 0 to 24, and world.day counts on", function()
    local function now() return world.hour + (is_needed("world.day") and world.day * 24 or 0) end
    local before = now()
    wait(args.patience, function() return now() ~= before end)
    expect(world.hour >= 0 and world.hour < 24, "it was %s", tostring(world.hour))
    expect(now() > before or before - now() > 23, "it did not go forward")
  end)
  promise("world:between", "between holds in one of two spans that make a day, also across midnight", function()
    for hour = 1, 22 do
      local short, long = world:between(hour, hour + 1), world:between(hour + 1, hour)
      expect(not short ~= not long, "it was %s for %d to %d, and the other way round", tostring(short), hour, hour + 1)
    end
  end)
  for _, place in ipairs(args.places) do
    promise("world:place", 'world:place knows "' .. place .. '"', function()
      expect(world:place(place) and world:place(place).x, "it gave no point")
    end)
  end
  promise("world:find", "find gives an agent by its name, and nil for a name that nobody has", function()
    expect(world:find("nobody of this name") == nil, "it found nobody of this name")
    expect(not args.agents[1] or world:find(args.agents[1]), "it did not find %s", tostring(args.agents[1]))
  end)
  promise("agent:add_item agent:remove_item", "remove_item takes what add_item gave, and never too much", function()
    local before = is_needed("agent:carries") and agent:carries(item)
    agent:add_item(item, 2)
    expect(not before or agent:carries(item) == before + 2, "carries did not count them")
    local too_many, enough = agent:remove_item(item, 1000000), agent:remove_item(item, 2)
    expect(not too_many, "it gave true for more than were carried")
    expect(enough, "it refused what was carried")
    expect(not before or agent:carries(item) == before, "carries did not go down again")
  end)
  promise("agent:journal agent:quest_status", "quest_status gives what journal has set", function()
    agent:journal("host check", "done", {})
    expect(agent:quest_status("host check") == "done", "it gave %s", tostring(agent:quest_status("host check")))
    expect(agent:quest_status("no such quest") == "waiting", "an unknown quest was not waiting")
  end)
  promise("agent:damage agent.health", "damage takes health, and the agent hears Damaged", function()
    local before = agent.health
    agent:damage(1)
    expect(agent.health == before - 1, "health went from %s to %s", tostring(before), tostring(agent.health))
    wait(AFTERMATH)
    expect(events.Damaged and events.Damaged[1].amount == 1, "no Damaged came with the amount")
  end)
end

local made, trial = 0, nil

---@param entry table One of `promises`.
---@return boolean
local function applies(entry)
  for use in entry[1]:gmatch("%S+") do
    if not is_needed(use) then return false end
  end
  return true
end

function enter()
  if params.bystander then
    bb.overheard, bb.broken, bb.kept, bb.is_checked, bb.errand = {}, {}, 0, nil, nil
    return
  end
  promises, made = {}, 0
  for _, add in ipairs({ promise_members, promise_moves, promise_acts, promise_facts }) do add() end
end

function trigger(event, data)
  if params.bystander then bb.overheard[event] = true end
  events[event] = events[event] or {}
  table.insert(events[event], data or {})
end

function update()
  if params.bystander then
    local errand = bb.errand
    bb.errand = nil
    if errand then pcall(agent[errand[1]], agent, errand[2]) end
    return bb.is_checked
  end
  while not trial do
    made = made + 1
    if not promises[made] then
      print(("Host check: %d promises are kept, and %d are broken."):format(bb.kept, #bb.broken))
      bb.is_checked = true
      return #bb.broken == 0
    end
    trial, events, bb.overheard = applies(promises[made]) and coroutine.create(promises[made][3]), {}, {}
  end
  local is_kept, words = coroutine.resume(trial)
  if coroutine.status(trial) ~= "dead" then return end
  trial = nil
  if is_kept and not words then bb.kept = bb.kept + 1 end
  if is_kept and words then print("Not tried: " .. promises[made][2] .. ": " .. words .. ".") end
  if is_kept then return end
  table.insert(bb.broken, promises[made][2] .. ": " .. tostring(words):match("[^\n]*"))
  print("BROKEN: " .. bb.broken[#bb.broken] .. ".")
end
