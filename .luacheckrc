std = "lua54"
max_line_length = 120

-- What the sandbox gives a script, and what a script may define.
stds.pleach = {
  read_globals = { "agent", "world", "params", "heard", "look_up_text", "SUCCESS", "FAILURE", "RUNNING" },
  globals = { "bb", "shared", "args", "self", "meta", "detect", "enter", "update", "trigger", "exit" },
}
files["lua"] = { std = "+pleach" }
files["assets"] = { std = "+pleach" }
files["hosts/godot"] = { std = "+pleach", globals = { "agent" }, max_line_length = 140 }
files["lua/hosts"] = { globals = { "Agent", "World", "on_event" }, self = false }

-- These show each function's arguments without using them.
files["assets/templates"] = { unused_args = false }
files["assets/api.lua"] = { allow_defined_top = true, unused_args = false, ignore = { "12[12]", "131", "241" } }

-- These run on every version of Lua, and in LÖVE.
files["assets/runtime"] = { std = "max" }
files["assets/kit"] = { std = "min" }
files["examples/love"] = { std = "luajit+love" }
-- Its marks are taken off at export, and not every method uses `self`.
files["assets/hosts/starter.lua"] = { std = "min", self = false, max_line_length = 140 }
files["tests"] = { std = "max" }
files["tests/fixtures"] = { max_line_length = false }
exclude_files = { "examples/love/bundle.lua", "examples/love/pleach.lua", "examples/love/host.lua" }

local playtest = {
  "walk_to", "click", "steer", "stand_in", "hold_answers", "pick",
  "load_scene", "run", "run_days", "run_until", "send", "set", "press", "answer", "save_and_restore", "enters",
  "exits", "hears", "notifies", "prints", "running", "at", "has", "expect", "expect_not", "expect_count",
  "expect_order", "expect_equal", "count", "blackboard", "position", "now", "interact", "shares", "carries", "uses",
  "queues", "says", "journal", "objective", "jump", "set_item", "set_quest", "set_hour", "console", "save_and_load",
  "surprise", "reschedule", "decide", "set_language", "reads", "offered",
}
files["assets/playtest.lua"] = { globals = playtest }
files["**/playtests"] = { read_globals = playtest }
files["assets/templates/playtest.lua"] = { read_globals = playtest, globals = { "who" } }
