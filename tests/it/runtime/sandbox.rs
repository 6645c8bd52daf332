//! No script can hang the run, take its memory or reach outside.

use pleach::Error;

use super::*;

/// Runs `source` beside an innocent action, and returns its one error.
fn stopped(source: &str) -> String {
    let root = with(
        parent("parallel", [action("n", "s", json!({})), job("innocent", 3, true)]),
        json!({ "until": "any" }),
    );
    let mut rig = Rig::scripted(root, json!({ "s": source }));
    assert_eq!(rig.ticks(4), "+innocent|||-innocent:success", "{source}");
    let mut errors = rig.errors();
    assert_eq!(errors.len(), 1, "{source}: {errors:?}");
    errors.remove(0)
}

#[test]
fn a_bad_argument_names_its_function() {
    let error = stopped("function update() string.gsub('x', '.', true) end");
    assert!(error.contains("bad argument #3 to 'gsub'"), "{error}");
}

#[test]
fn a_hook_that_calls_itself_without_end_is_stopped() {
    for source in [
        "function update() return update() end",
        "local function again() return again() end update = again",
        "local again again = function() return again() end update = again",
        "local t function update(_, n) n = n or 60 return n > 0 and t[n - 1] + t[n - 1] or 1 end \
         t = setmetatable({}, { __index = update })",
    ] {
        assert!(stopped(source).contains("ran past its work budget"), "{source}");
    }
}

#[test]
fn endless_loops_are_stopped_wherever_they_hide() {
    for body in [
        "while true do end",
        "::again:: goto again",
        "local function f() return f() end f()",
        "local function f(n) return n > 0 and f(n - 1) + f(n - 1) or 1 end f(60)",
        "while true do pcall(function() while true do end end) end",
        "xpcall(function() while true do end end, function() while true do end end)",
        "while true do xpcall(error, function() while true do end end) end",
        "while true do coroutine.resume(coroutine.create(function() while true do end end)) end",
        "while true do coroutine.wrap(function() for _ = 1, 5 do end end)() end",
        "local _ = setmetatable({}, { __index = function() while true do end end }).x",
        "print(setmetatable({}, { __tostring = function() while true do end end }))",
        "local _ <close> = setmetatable({}, { __close = function() while true do end end }) while true do end",
        "coroutine.wrap(function() local _ <close> = setmetatable({}, { __close = function() while true do end end }) while true do end end)()",
        "table.sort({ 1, 2 }, function() while true do end end)",
        "string.gsub('a', '.', function() while true do end end)",
        "load('while true do end')()",
        "table.move({}, 1, 1e15, 1)",
        "local s = ('a'):rep(1e6) while true do s:find('b+') end",
        "local s = ('a'):rep(1e6) .. 'b' while true do s:match('b+') end",
        "local s = ('a'):rep(1e6) while true do utf8.len(s) end",
        "local t = {} for i = 1, 1e5 do t[i] = '' end while true do table.concat(t) end",
        "string.rep('', 1e15)",
        "local t = {} while true do table.insert(t, 1, 0) end",
        "table.insert(setmetatable({}, { __len = function() return 1e15 end }), 1, 0)",
    ] {
        let error = stopped(&format!("function update()\n{body}\nend"));
        assert!(
            error.starts_with("s:2: ran past its") && error.contains("switched off"),
            "{body}: {error}"
        );
    }
    assert!(stopped("\n\nwhile true do end").starts_with("s:3: ran past its work budget"));
}

#[test]
fn runaway_recursion_is_stopped() {
    for body in [
        "local function f() return 1 + f() end f()",
        "local function f() return f() end f()",
        "local t = setmetatable({}, {}) getmetatable(t).__index = function(_, k) return t[k] + 1 end return t.x",
        "local function f() coroutine.wrap(f)() end f()",
    ] {
        let error = stopped(&format!("function update()\n{body}\nend"));
        assert!(error.starts_with("s:2: ") && error.contains("switched off"), "{body}: {error}");
    }
}

#[test]
fn memory_bombs_are_stopped() {
    for body in [
        "local s = 'x' while true do s = s .. s end",
        "kept = {} for i = 1, 1e9 do kept[i] = ('x'):rep(1000) .. i end",
        "local s = ('x'):rep(1e10)",
        "local s = ('x'):rep(1e7) s = table.concat({ s, s, s, s, s, s, s, s, s, s, s, s })",
        "local s = ('x'):rep(1e5) s = s:gsub('.', s)",
        "while true do pcall(string.rep, ('x'):rep(1e6), 900) end",
        "coroutine.wrap(function() local s, t = ('x'):rep(1e7), {} for i = 1, 1e9 do t[i] = s .. i end end)()",
    ] {
        let error = stopped(&format!("function update()\n{body}\nend"));
        assert!(error.starts_with("s:2: ran past its memory budget"), "{body}: {error}");
    }
}

#[test]
fn an_endless_expression_is_switched_off_alone() {
    let mut rig =
        Rig::looping(priority([when(ok("a"), "(function() while true do end end)()"), ok("b")]));
    assert_eq!(rig.ticks(2), "+b -b:success|+b -b:success");
    assert_one(&rig.errors(), &["in when: ran past its work budget", "node \"a\""]);
}

#[test]
fn a_spent_script_fails_in_every_brain_and_still_tidies_up() {
    let mut rig = Rig::of_script(
        "function trigger() while true do end end function exit(status) print(status) end",
    );
    let (mut waiting, mut late) = (rig.another(0), rig.another(0));
    rig.tick();
    assert_eq!([waiting.tick(1.0), waiting.tick(1.0)], [Ok(Status::Running), Ok(Status::Running)]);
    assert_eq!(rig.send("E").tick(), "failure");
    assert_eq!([waiting.tick(1.0), late.tick(1.0)], [Ok(Status::Failure), Ok(Status::Failure)]);
    assert_eq!((rig.printed().as_str(), rig.errors().len()), ("failure", 1));
}

#[test]
fn honest_heavy_work_fits_the_budget_of_each_call() {
    let source = "function update() local t = {} for i = 1, 5000 do t[i] = -i end table.sort(t) for _ in pairs(t) do end print(t[1]) end";
    assert_eq!(Rig::of_script(source).ticks(9), "|-5000".repeat(8));
}

#[test]
fn a_slow_leak_ends_the_run_and_names_the_leaker_not_the_busiest_script() {
    let scripts = json!({
        "leak": "local kept = {} function update() kept[#kept + 1] = ('x'):rep(20000) end",
        "churn": "function update() local _ = ('x'):rep(500000) end",
    });
    let mut rig = Rig::scripted(
        parent("parallel", ["churn", "leak"].map(|name| action(name, name, json!({})))),
        scripts,
    );
    rig.library.set_memory_limit(8 << 20);
    let fatal = (0..2000).find_map(|_| rig.brain.tick(1.0).err()).unwrap();
    assert_eq!(fatal, Error::OutOfMemory { script: "script \"leak\"".into(), limit: 8 << 20 });
    assert_eq!(rig.brain.tick(1.0), Err(fatal));
}

#[test]
fn files_processes_debug_and_bytecode_are_out_of_reach() {
    let source = r#"function enter()
        print(io, os, debug, package, dofile, loadfile, collectgarbage, string.dump, ('').dump, getmetatable(''), getmetatable(_ENV))
        print(load('return io')(), (load('\27Lua', 'x', 'b')), (pcall(setmetatable, {}, { __gc = print })))
        for _, name in ipairs({ '../secret', '/etc/passwd', 'io', '..\\s' }) do assert(not pcall(require, name)) end
        assert(not coroutine.resume((coroutine.running())))
      end"#;
    assert_eq!(Rig::of_script(source).tick(), "nil\t".repeat(9) + "false\tfalse nil\tnil\tfalse");
}

#[test]
fn what_one_script_does_to_the_standard_library_stays_with_it() {
    let scripts = json!({
        "vandal": "function enter() math.floor, string.upper, tostring = nil, print, nil _G.table.concat = nil rawset(utf8, 'len', 1) print(math.floor) end",
        "victim": "function enter() print(math.floor(1.5), ('a'):upper(), string.upper('b'), tostring(1), table.concat({ 1 }), utf8.len('a')) end",
    });
    let vandal = when(action("a", "vandal", json!({})), "rawset(math, 'floor', 0)");
    let root = parent(
        "sequence",
        [vandal, when(action("b", "victim", json!({})), "math.floor(1.5) == 1")],
    );
    assert_eq!(Rig::scripted(root, scripts).tick(), "nil 1\tA\tB\t1\t1\t1");
}

#[test]
fn a_games_wrong_calls_are_refused_by_name() {
    let mut rig = Rig::of_script("function enter() print(bb.tick_other()) end");
    assert_eq!(
        rig.library.spawn("none", Spawn::new()).err(),
        Some(Error::UnknownTree("none".into()))
    );
    assert_eq!(rig.brain.tick(f64::NAN), Err(Error::BadTimeStep));
    let other = RefCell::new(rig.another(0));
    let tick_other = rig
        .library
        .lua()
        .create_function(move |_, ()| Ok(other.borrow_mut().tick(1.0) == Err(Error::Busy)));
    assert_eq!(rig.set("tick_other", tick_other.unwrap()).tick(), "true");
    rig.set("tick_other", mlua::Nil);
    assert_eq!(
        (0..20_000).find_map(|_| rig.brain.send("E", 1).err()),
        Some(Error::TooManyEvents(10_000))
    );
}

#[test]
fn a_long_text_can_be_taken_apart_and_a_large_set_drained() {
    let source = "function enter()
        local text, at, words = ('word '):rep(20000), 1, 0
        while text:find('%a+', at) do words, at = words + 1, at + 5 end
        local set = {} for i = 1, 1000 do set['k' .. i] = true end
        while next(set) do set[next(set)] = nil end
        print(words, text:match('(o)(r)', 9), text:match('d w'), text:match('x'), table.unpack({ 1, 2, 3 }, 2))
      end";
    assert_eq!(Rig::of_script(source).tick(), "20000\to\td w\tnil\t2\t3");
}

#[test]
fn next_sees_keys_added_since_and_pairs_gives_nothing_away() {
    let source = "local t = { a = 1, b = 1, d = 1 }
      function enter() print((next(t, 'a'))) t.c = 1 end
      function update()
        local guarded = setmetatable({}, { __metatable = false, __pairs = function() return ipairs({ 7 }) end })
        for _, value in pairs(guarded) do print(value) end
        print((next(t, 'b')), select(2, pairs(params)) == params)
      end";
    assert_eq!(Rig::of_script(source).ticks(2), "b|7 c\ttrue");
}

#[test]
fn meta_is_read_even_below_a_line_that_needs_a_brain() {
    let source = "local most = math.floor(bb.most or 1)\nmeta = {\nparams = { { name = 'n', default = 4 } },\n}\nfunction enter() print(params.n) end";
    assert_eq!(Rig::of_script(source).tick(), "4");
}

#[test]
fn a_search_that_would_take_for_ever_spends_the_work_budget() {
    let text = "('a'):rep(3000)";
    for search in [
        format!("{text}:find('.-.-.-x')"),
        format!("string.match({text}, '(a*)(a*)(a*)x')"),
        format!("for _ in {text}:gmatch('a-a-a-x') do end"),
        format!("{text}:gsub('[ab]*[ab]*x', '')"),
        "('a'):rep(40):find(('a?'):rep(40) .. ('a'):rep(41))".to_owned(),
        format!("{text}:rep(300):find({text}:rep(100) .. 'b', 1, true)"),
    ] {
        // The loop leaves little of the budget, which keeps the test quick.
        let mut rig = Rig::of_script(&format!(
            "function enter() for _ = 1, 4800000 do end local _ = 0; {search} end"
        ));
        rig.tick();
        assert_one(&rig.errors(), &["work budget"]);
    }
    let mut rig = Rig::of_script(&format!(
        "function enter() print(#{text}:rep(100):gsub('a', 'b'), ('a1'):match('%d', -1)) end"
    ));
    assert_eq!(rig.tick(), "300000\t1");
}
