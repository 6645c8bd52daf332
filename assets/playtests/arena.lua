-- Each kind of enemy fights in its own way. Two attack at once and never three, and only death stops a wind-up.
local ENEMIES = { "archer", "brute#1", "brute#2", "coward" }

load_scene("arena")
local most = 0
for second = 1, 60 do
  for _ = 1, 20 do
    run(0.05)
    local attackers = 0
    for _, enemy in ipairs(ENEMIES) do attackers = attackers + count(running(enemy, "Attack")) end
    most = math.max(most, attackers)
  end
  if second == 5 then save_and_load() end
end
expect_equal(most, 2, "the most who attacked at once")
expect(hears("hero", "Damaged", { by = "archer" }))
expect(hears("brute#1", "Damaged"))
expect_not(enters("brute#1", "Stagger"))

load_scene("arena")
run_until(running("archer", "Play windup"), 10)
send("archer", "Damaged")
run_until(exits("archer", "Strike", "success"), 2)
expect_not(enters("archer", "Stagger"))
send("archer", "Damaged")
run_until(enters("archer", "Stagger"), 0.1)
run_until(running("archer", "Play windup"), 10)
send("archer", "Died")
run_until(exits("archer", "Strike", "aborted"), 0.1)

load_scene("arena")
run(0.5)
send("coward", "Damaged")
run_until(enters("coward", "Play bandage"), 5)
