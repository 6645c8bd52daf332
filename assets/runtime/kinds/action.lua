-- A script that runs until it finishes itself. `walk` calls its hooks, and its flag is the result that it has
-- been told to end with.

local guard = require("guard")

---@type Kind
return { saved_flag = "verdict", acts = true, is_activity = true, is_stateless = true, gate = guard.holds }
