//! What a script sees.

use super::*;

fn output(body: &str) -> String {
    Rig::of_script(&format!("function enter() {body} end")).tick()
}

#[test]
fn each_node_of_each_brain_keeps_its_own_locals_and_globals() {
    for source in [
        "local n = 0 function enter() n = n + 1 print(n) end",
        "function enter() n = (n or 0) + 1 print(n) end",
        "local t = {} function enter() t[#t + 1] = 0 print(#t) end",
        "function enter() _G.n = (n or 0) + 1 print(n) end",
        "local bb = { n = 0 } function enter() bb.n = bb.n + 1 shared.say(bb.n) end",
        "function enter() params = { n = (params.n or 0) + 1 } shared.say(params.n) end",
    ] {
        let root = parent("sequence", ["a", "b"].map(|id| action(id, "s", json!({}))));
        let scripts = json!({ "s": source, "say": "function enter() shared.say = print end" });
        let trees = json!({ "t": with(tree_file(root), json!({ "loop": true })), "setup": tree_file(action("n", "say", json!({}))) });
        let mut rig = Rig::load(&bundle(trees, scripts));
        rig.library.spawn("setup", Spawn::new()).unwrap().tick(1.0).unwrap();
        assert_eq!(rig.ticks(2), "1 1|2 2", "{source}");
        rig.another(0).tick(1.0).unwrap();
        assert_eq!(rig.printed(), "1 1", "{source}");
    }
}

#[test]
fn a_top_level_runs_once_for_each_copy_with_its_brain_in_view() {
    let mut rig = Rig::scripted(
        action("n", "s", json!({ "n": 2 })),
        json!({ "s": "bb.made = (bb.made or 0) + params.n meta = {}" }),
    );
    let mut other = rig.another(0);
    rig.tick();
    other.tick(1.0).unwrap();
    assert_eq!([&rig.brain, &other].map(|brain| brain.bb().get::<i32>("made").unwrap()), [2, 2]);
}

#[test]
fn assigning_to_a_brains_name_stays_within_that_copy() {
    let scripts = json!({ "greedy": "function enter() bb = { x = 1 } print(bb.x) end", "plain": "function enter() print(bb.x) end" });
    let mut rig = Rig::scripted(
        parent("sequence", [action("a", "greedy", json!({})), action("b", "plain", json!({}))]),
        scripts,
    );
    assert_eq!(rig.set("x", 2).tick(), "1 2");
}

#[test]
fn params_have_their_defaults_and_cannot_be_changed_for_anyone() {
    let source = "meta = { params = { { name = 'a', default = 1 }, { name = 'b', default = 2 }, { name = 'list', default = { 'x' } } } }
        function enter()
          for key, value in pairs(params) do if key ~= 'list' then print(key, value) end end
          print(table.remove(params.list), (pcall(rawset, params, 'a', 5)), select(2, pcall(function() params.a = 5 end)))
        end";
    let tree =
        with(tree_file(action("n", "s", json!({ "b": "${text}" }))), json!({ "loop": true }));
    let printed = Rig::load(&bundle(json!({ "t": tree }), json!({ "s": source }))).ticks(2);
    let (first, second) = printed.split_once('|').unwrap();
    assert!(first.starts_with("a\t1 b\t${text} x\tfalse\tparams is for reading only"), "{first}");
    assert_eq!(first, second);
}

#[test]
fn self_has_a_name_a_clock_and_a_memory_that_is_empty_at_each_entry() {
    let source = "function enter() print(self.name, self.elapsed, self.memory.seen, self.restored, self.UserData) self.memory.seen = 1 end
                  function update() print(self.elapsed, self.memory.seen) return true end";
    let tree = with(
        tree_file(with(action("n", "s", json!({})), json!({ "name": "Look" }))),
        json!({ "loop": true }),
    );
    let mut rig = Rig::load(&bundle(json!({ "t": tree }), json!({ "s": source })));
    rig.brain = rig.library.spawn("t", Spawn::new().agent(mlua::Value::Integer(7))).unwrap();
    assert_eq!(rig.ticks(2), "Look\t0.0\tnil\tfalse\t7|1.0\t1 Look\t0.0\tnil\tfalse\t7");
}

#[test]
fn unset_keys_get_a_deep_copy_of_their_default_and_shared_is_shared() {
    let tree = with(
        tree_file(action("n", "s", json!({}))),
        json!({ "blackboard": { "bag": { "default": [] }, "gold": { "default": 3 } } }),
    );
    let source = "function enter() table.insert(bb.bag, 0) shared.n = (shared.n or 0) + 1 print(#bb.bag, bb.gold, shared.n) end";
    let mut rig = Rig::load(&bundle(json!({ "t": tree }), json!({ "s": source })));
    assert_eq!(rig.tick(), "1\t3\t1");
    let bb = rig.library.lua().create_table_from([("gold", false)]).unwrap();
    rig.brain = rig.library.spawn("t", Spawn::new().bb(bb)).unwrap();
    assert_eq!(rig.tick(), "1\tfalse\t2");
}

#[test]
fn a_module_loads_once_and_sees_the_brain_now_running() {
    let scripts = json!({
        "s": "local who = require('lib.who') function enter() print(who.name(), who == require('lib/who')) end",
        "lib/who": "print('loaded') return { name = function() return bb.name end }",
    });
    let mut rig = Rig::scripted(action("n", "s", json!({})), scripts);
    assert_eq!(rig.set("name", "tom").tick(), "loaded tom\ttrue");
    rig.brain = rig.another(0);
    assert_eq!(rig.set("name", "ann").tick(), "ann\ttrue");
}

#[test]
fn an_error_in_a_module_names_the_module_and_a_circle_of_them_is_explained() {
    for (module, wanted) in
        [("\nerror('no')", "m:2: no"), ("require('m')", "module \"m\" requires itself")]
    {
        let mut rig = Rig::scripted(
            action("n", "s", json!({})),
            json!({ "s": "function enter() require('m') end", "m": module }),
        );
        rig.tick();
        assert_one(&rig.errors(), &[wanted]);
    }
}

#[test]
fn pairs_and_next_visit_integers_then_strings_then_agents_in_spawn_order() {
    let source = "function enter()
        local t = { b = 0, [10] = 0, B = 0, [-1] = 0, ['é'] = 0, [2] = 0, [bb.second] = 0, [bb.first] = 0 }
        local function show(key) return type(key) == 'table' and key.name or key end
        for key in pairs(t) do print(show(key)) end
        for key in next, t do print(show(key)) t[key] = nil end
        print(next(t))
      end";
    let mut rig = Rig::of_script(source);
    for name in ["first", "second"] {
        let agent = rig.library.lua().create_table_from([("name", name)]).unwrap();
        rig.library.spawn("t", Spawn::new().agent(mlua::Value::Table(agent.clone()))).unwrap();
        rig.set(name, agent);
    }
    assert_eq!(rig.tick(), "-1 2 10 B b é first second ".repeat(2) + "nil");
}

#[test]
fn sort_is_stable_and_text_holds_no_address() {
    let sort = "local t = {} for i = 1, 40 do t[i] = i end
        table.sort(t, function(a, b) return a % 3 < b % 3 end) print(table.concat(t, ',', 1, 15))";
    assert_eq!(output(sort), "3,6,9,12,15,18,21,24,27,30,33,36,39,1,4");
    assert_eq!(
        output("local t = {} print(t, tostring(print), ('%s'):format(t))"),
        "table: 2\tfunction: 1\ttable: 2"
    );
}

#[test]
fn each_brain_draws_from_its_own_stream() {
    let mut rig = Rig::of_script(
        "function update() print(math.random(), math.random(6), math.random(-3, 3)) end",
    );
    let alone = rig.ticks(4);
    let mut noisy = rig.another(9);
    rig.brain = rig.another(0);
    let ticks = (0..4).map(|_| noisy.tick(1.0).map(|_| rig.printed()).map(|_| rig.tick()).unwrap());
    assert_eq!(ticks.collect::<Vec<_>>().join("|"), alone);
}

#[test]
fn the_safe_parts_of_the_standard_library_work() {
    let body = "local next_one = coroutine.wrap(function(a) local b = coroutine.yield(a + 1) return b * 2 end)
        print(next_one(1), next_one(5), load('return bb ~= nil')(), select(2, xpcall(error, function(e) return e .. '!' end, 'x')))
        local t = { 1, 2, 3 } table.insert(t, 1, 0) table.remove(t, 2) print(table.concat(t), ('ab'):rep(2, '-'), utf8.len('中文'))";
    assert_eq!(output(body), "2\t10\ttrue\tx! 023\tab-ab\t2");
}

#[test]
fn text_that_is_only_valid_once_wrapped_is_refused() {
    let load = |root: Value, source: &str| {
        Library::load(&bundle(json!({ "t": tree_file(root) }), json!({ "s": source })))
            .err()
            .map(|e| e.to_string())
    };
    assert!(load(ok("a"), "end, function()").unwrap().starts_with("lua/s.lua:1:"));
    for text in ["1) + (2", "true) end, function() return (1", "1, 2", "x = 1"] {
        assert!(
            load(when(ok("a"), text), "").unwrap().contains("when is not a Lua expression"),
            "{text}"
        );
    }
    assert_eq!(load(when(ok("a"), "true -- why not"), "return -- early"), None);
}

#[test]
fn a_word_in_a_comment_or_a_string_does_not_change_how_a_script_runs() {
    // Lua's message tells whether `bb` is looked up among the globals, and a save whether the node has a `self`.
    let outcome = |prose: &str| {
        let mut rig = Rig::of_script(&format!(
            "meta = {{ params = {{ {{ name = 'n', default = 1 }} }} }} \
             function update() print(select(2, pcall(function() bb() end))) end \
             function trigger() return bb.gold + 1 end {prose}"
        ));
        let printed = rig.ticks(2);
        let save = rig.brain.save().unwrap().to_json();
        rig.send("Go").tick();
        (printed, save, rig.errors())
    };
    let plain = outcome("");
    assert!(plain.0.contains("upvalue 'bb'") && !plain.1.contains("elapsed"), "{plain:?}");
    assert!(plain.2[0].contains("the key \"gold\" has no value"), "{plain:?}");
    for word in ["load", "self", "meta", "params", "_G", "_ENV", "bb.silver"] {
        assert_eq!(outcome(&format!("-- {word}")), plain, "{word} in a comment");
        assert_eq!(outcome(&format!("local _ = '{word}'")), plain, "{word} in a string");
    }
    assert!(outcome("local _ = load").0.contains("global 'bb'"));
    assert!(outcome("local _ = self").1.contains("elapsed"));
}
