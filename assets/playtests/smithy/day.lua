-- The smith works, has lunch, sits the rain out and goes back to work, and at last goes to bed.
load_scene("smithy")
run_until(uses("smith", "anvil"))
run_until(uses("smith", "table"))
run_until(shares("rain", true))
run_until(uses("smith", "bench"), 10)
run_until(shares("rain", false))
run_until(uses("smith", "anvil"), 10)
run_until(uses("smith", "bed"))
