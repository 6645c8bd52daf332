-- People queue at the well, Mia fits her errand into her work, and at night everyone is in bed.
load_scene("village")
run_until(function()
  for _, name in ipairs({ "ada", "ben", "eva", "max", "zoe" }) do
    if count(queues(name, "well")) > 0 then return true end
  end
end)
run_until(function() return now().day == 2 and now().hour > 1 end)
expect_count(notifies("mia", "QuestDone"), 1)
expect_order(enters("mia", "toil"), enters("mia", "sleep"))
expect(uses("mia", "mia's bed"))
expect(uses("mayor", "mayor's bed"))
