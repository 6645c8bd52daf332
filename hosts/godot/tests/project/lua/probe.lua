-- Runs the case that `args.case` names. The node succeeds when that returns, and fails at an error.

local cases, events, trial = {}, {}, nil

local function wait(seconds)
  local last = self.elapsed + seconds
  while self.elapsed < last do coroutine.yield() end
end

local function hears(event)
  while not events[event] do
    assert(not events.MoveFail, events.MoveFail and events.MoveFail.reason)
    coroutine.yield()
  end
  local data = events[event]
  events[event] = nil
  return data
end

local function is_near(a, b, gap) return math.abs(a - b) <= (gap or 0.01) end

function cases.idle() wait(1000) end

function cases.values()
  assert(args.count == 5 and math.type(args.count) == "integer" and bb.mood == "cross" and bb.is_brave)
  assert(agent.name == "old miller#2" and agent.kind == "old miller" and agent:is("folk") and not agent:is("wolf"))
  assert(is_near(agent.x, 2) and is_near(agent.y, 3) and is_near(agent.global_position.y, 3))
  assert(agent.coins == 7 and agent.pack.tools[2] == "awl" and agent.route[2].x == 2)
  agent.coins, agent.route = 8, { { x = 4, y = 0 } }
  local back = agent:echo({ list = { 1, 2.5, "é" }, at = { x = 1, y = 2 }, who = agent, tint = agent.modulate })
  assert(back.list[3] == "é" and back.at.y == 2 and back.who == agent and tostring(back.tint) == tostring(agent.modulate))
  assert(agent:sum({ 1, 2, 3 }, "an argument too many") == 6 and is_near(agent:pixels_to("mill"), 96))
  assert(agent:get_parent() == agent:get_parent() and agent:get_parent():get_child_count() > 1)
  local loop = {}
  loop.loop = loop
  assert(not pcall(agent.echo, agent, loop) and not pcall(function() agent.cions = 1 end) and not pcall(agent.sum, agent))
  assert(world:weather() == "fair" and world:between("07:00", 9))
end

function cases.awaits()
  agent:knock()
  assert(hears("Returned").result == "come in" and self.elapsed >= 0.5)
  agent:ring()
  assert(hears("rang").times == 3)
  agent:move_to("mill", { near = 1 })
  hears("MoveFinish")
  assert(is_near(agent.x, 5))
  agent.rang:connect(function(times) if times == 3 then self:succeed() end end)
  agent:ring()
  wait(1000)
end

function cases.freed()
  local other, mill = world:find("victim"), agent:get_parent():get_node("Mill")
  agent:navigate_to(other)
  agent:destroy(other)
  agent:destroy(mill)
  assert(other.alive == false and other.name == "victim" and other:echo(1) == nil and other.coins == nil)
  assert(mill.alive == false and mill.position == nil and agent:echo(mill) == nil and not world:find("victim"))
  assert(agent:distance_to("victim") == math.huge and not agent:can_see(other))
  while not events.MoveFail do coroutine.yield() end
  assert(events.MoveFail.reason == "gone")
end

function cases.self_destructs() agent:remove_from_scene() wait(1000) end

function cases.claims()
  agent:claim("bed")
  assert(hears("Claimed").x == 10)
  assert(world:set_door("gate", true))
end

function cases.mistake() error("on purpose") end

-- A wall stands at x = 6 from y = 0 to 8, and a closed pen round (14, 2). The agent is at (2, 3).
function cases.walks()
  assert(not agent:can_see("barn") and agent:can_see("mill") and not world:is_clear(agent, "barn"))
  agent:move_to("barn", { near = 1 })
  assert(hears("ZoneEnter").zone == "barn yard")
  hears("MoveFinish")
  assert(agent:in_zone("barn yard") and agent:distance_to("barn") <= 1.01 and self.elapsed > 3)
  assert(select(2, world:path("mill", "barn")) > 10 and world:is_open("mill") and not world:is_open({ x = 6, y = 4 }))
  wait(5)
  agent:move_to("pen")
  while not events.MoveFail do coroutine.yield() end
  assert(events.MoveFail.reason == "no path")
  events = {}
  agent:follow_route("round", { passed = 1 })
  hears("MoveFinish")
  assert(events.RoutePoint.passed == 3 and is_near(agent.x, 10, 0.2) and is_near(agent.y, 12, 0.2))
end

function cases.is_cut_off()
  agent:move_to("barn")
  while not (events.MoveFail or events.MoveFinish) do coroutine.yield() end
  assert(events.MoveFail.reason == "no path")
end

function cases.steers()
  local home = { x = 12, y = 11 }
  for _, move in ipairs({ "seek", "chase", "chase_line", "arrive", "intercept", "stumble_to", "trace_to", "navigate_to" }) do
    agent:teleport({ x = 9, y = 11 })
    agent[move](agent, home)
    hears("MoveFinish")
    assert(agent:distance_to(home) < 0.2, move)
  end
  for _, move in ipairs({ "flee", "evade", "back_away" }) do
    agent:teleport({ x = 11, y = 11 })
    agent[move](agent, home, { far = 4 })
    hears("MoveFinish")
    assert(agent.x <= 8, move)
  end
  agent:teleport(home)
  agent:face({ x = 12, y = 0 })
  hears("MoveFinish")
  assert(is_near(agent.heading, 270, 1))
  agent:pattern("step 2, turn 90, wait 0.2, step 1")
  hears("MoveFinish")
  assert(is_near(agent.x, 13, 0.1) and is_near(agent.y, 9, 0.1))
  agent:steer({ { "seek", target = home }, { "wander", weight = 0.3 }, { "separate" } })
  hears("MoveFinish")
  for _, move in ipairs({ "wander", "avoid_walls", "flock" }) do
    agent:teleport(home)
    agent[move](agent)
    wait(1)
    assert(agent.moving and agent:distance_to(home) > 0.8, move)
  end
  agent:stop()
  assert(not agent.moving)
  agent:play("wave")
  assert(agent:get_node("Animations").current_animation == "wave")
  local began = self.elapsed
  assert(hears("AnimationFinish").name == "wave" and is_near(self.elapsed - began, 0.4, 0.05))
end

function cases.fights()
  local wolf = world:spawn("wolf", { x = agent.x + 1, y = agent.y })
  local second = world:spawn("wolf", "barn")
  assert(second.name == "wolf#2" and #world:copies("wolf") == 2 and agent:nearest("wolf") == wolf)
  assert(agent:attack(second, 1) == nil and agent:attack(wolf, 60) and wolf.health == 40 and agent:attack(wolf, 60))
  assert(hears("Killed").name == "wolf" and agent:kills("wolf") == 1 and world:deaths() == 1 and not wolf.alive)
  wolf:remove()
end

function enter() events, trial = {}, coroutine.create(cases[args.case]) end

function trigger(event, data) events[event] = data or {} end

function update()
  local is_well, message = coroutine.resume(trial)
  assert(is_well, message)
  if coroutine.status(trial) == "dead" then return SUCCESS end
end

function exit() shared.exits = (shared.exits or 0) + 1 end
