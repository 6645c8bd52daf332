-- The hero gives up in the middle of the last dialogue. He is not paid, and can take the quest up again.
load_scene("smithy")
interact("smith")
answer("hero", "I will find them.")
for _ = 1, 3 do interact("herb") end
interact("smith")
run_until(says("hero", "Here are your herbs."), 2)
send("hero", "Abandon")
run(10)
expect(journal("hero", "herbs", "abandoned"))
expect_not(carries("hero", "gold"))
interact("smith")
answer("hero", "I will find them.")
run_until(journal("hero", "herbs", "Bring the herbs to the smith."), 2)
