meta = {
  help = "Serve, bounce off walls and paddles, and end when a point is scored.",
  label = "Play one point",
  params = {
    { name = "speed", type = "number", default = 11, help = "Cells a second across the court" },
  },
}

local PADDLE_REACH = 1.1
local vx, vy

function enter()
  agent:teleport("serve")
  vx, vy = params.speed * (math.random(2) == 1 and 1 or -1), (math.random() - 0.5) * params.speed
  agent:drive(vx, vy)
end

function update()
  if agent.y < 0.5 then vy = math.abs(vy) end
  if agent.y > world.height - 0.5 then vy = -math.abs(vy) end
  local paddle, other = assert(world:find("follower")), assert(world:find("predictor"))
  if vx > 0 then paddle, other = other, paddle end
  if (agent.x - paddle.x) * vx >= 0 then
    if math.abs(agent.y - paddle.y) > PADDLE_REACH then
      shared.score[other.name] = shared.score[other.name] + 1
      other:say(shared.score.follower .. " : " .. shared.score.predictor)
      print("point to " .. other.name)
      other:send("Scored")
      paddle:send("Scored")
      return SUCCESS
    end
    vx, vy = -vx, (math.random() - 0.5) * 1.6 * params.speed
  end
  agent:drive(vx, vy)
end

function exit() agent:stop() end
