-- The king goes through his three phases in order, and a saved game does not send him back.
load_scene("boss")
run_until(enters("king", "Summon"), 60)
run_until(enters("king", "Rage"), 90)
save_and_restore()
run_until(hears("knight", "Killed", { kind = "king" }), 60)
expect_order(exits("king", "Stalk", "aborted"), exits("king", "Summon", "aborted"), enters("king", "Rage"))
expect_count(enters("king", "Stalk"), 1)
