//! A game gets what the preview showed, whatever its clock, its objects and its own faults.

use std::cell::RefCell;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::rc::Rc;

use pleach::explore::Input;
use pleach::explore::Playthrough;
use pleach::{Library, Message, ObjectIds, Reloading, Save, Spawn, Status};
use serde_json::{Value, json};

use super::*;
use crate::runtime::{Rig, bundle, busy, ok};

const LOAD: &str = "local said = {}
    local function say(...) said[#said + 1] = table.concat({ ... }, ' ') end
    local function load(more)
      local options = { on_print = say, on_warning = say, on_error = function(fault) say(fault.message) end }
      for name, value in pairs(more or {}) do options[name] = value end
      return require('pleach').load(require('bundle'), options)
    end\n";

#[track_caller]
fn assert_lua_says(folder: &Folder, game: &str, expected: &str) {
    assert_in_every_lua(folder, &format!("{LOAD}{game}\nreturn table.concat(said, '|')"), expected);
}

fn listened(bundle: &Bundle) -> (Library, Rc<RefCell<Vec<String>>>) {
    let (library, said) = (Library::load(bundle).unwrap(), Rc::<RefCell<Vec<_>>>::default());
    let own = said.clone();
    library.on_message(move |message| {
        own.borrow_mut().push(match message {
            Message::Print(text) | Message::Warning(text) => text.to_owned(),
            other => format!("{other:?}"),
        })
    });
    (library, said)
}

#[test]
fn saves_keep_objects_by_the_ids_that_the_host_gives() {
    struct ByName(mlua::Table);
    impl ObjectIds for ByName {
        fn id_of(&self, object: &mlua::Value) -> Option<String> {
            object.as_table()?.get("name").ok()
        }
        fn object_of(&self, id: &str) -> Option<mlua::Value> {
            self.0.get(id).ok()
        }
    }
    let folder = Folder::with_root(action("n", "s", json!({})));
    folder.script("s", "function update() end function enter()
      if not self.restored then
        bb.foe, bb.gone, bb.hate, bb.item, self.memory.who = world.ann, world.bob, { [world.ann] = 3 }, { name = 'ann' }, world.ann
        return
      end
      print(tostring(bb.foe == world.ann and self.memory.who == world.ann and bb.item ~= world.ann), bb.hate[world.ann], bb.gone)
    end");
    let (people, expected) = (
        "{ ann = { name = 'ann' }, bob = setmetatable({ name = 'bob' }, {}) }",
        "the saved object \"bob\" was not found, so nil stands for it|true\t3\tnil",
    );
    let (library, said) = listened(&export(&folder, &[]));
    let world: mlua::Table = library.lua().load(people).eval().unwrap();
    library.set_object_ids(ByName(world.clone()));
    let spawn = Spawn::new().world(mlua::Value::Table(world.clone()));
    let mut brain = library.spawn("t", spawn.clone()).unwrap();
    brain.tick(1.0).unwrap();
    let text = brain.save().unwrap().to_json();
    world.set("bob", mlua::Nil).unwrap();
    library.spawn("t", spawn.restore(Save::from_json(&text).unwrap())).unwrap().tick(1.0).unwrap();
    assert_eq!(said.borrow().join("|"), expected);

    let from_rust = pleach::analysis::write::literal(&serde_json::from_str(&text).unwrap());
    let game = format!(
        "local world = {people}
        local library = load({{ id_of = function(it) return it.name end, object_of = function(id) return world[id] end }})
        local brain = library:spawn('t', {{ world = world }})
        brain:tick(1)
        local saved = brain:save()
        world.bob = nil
        for _, save in ipairs({{ saved, {from_rust} }}) do library:spawn('t', {{ world = world, restore = save }}):tick(1) end"
    );
    assert_lua_says(&folder, &game, &format!("{expected}|{expected}"));
}

#[test]
fn a_playtests_save_loses_what_a_game_would_and_says_so() {
    let folder = Folder::with_root(action("n", "s", json!({})));
    folder.script("m", "return {}").script(
        "s",
        "local m = require('m') function update() end function enter()
      if self.restored then return print(bb.me == agent, bb.call, m.seen, bb.n) end
      bb.me, bb.call, m.seen, bb.n = agent, print, true, 1
    end",
    );
    for (options, wanted, words) in [
        ("", "true", "bb.me is left out of a save unless the game gives"),
        ("{ ids = false }", "false", "bb.me is left out of a save\n"),
    ] {
        let test = format!(
            "load_scene('s') run(1) save_and_restore({options}) run_until(prints('a', '{wanted}\\tnil\\tnil\\t1'), 1)"
        );
        let done = folder.write("assets/playtests/p.lua", test).pleach(&["test"]);
        assert_one(&[done.out], &["1 passed", "a: bb.call is left out of a save\n", words]);
    }
}

/// Each tree is reloaded after two ticks, with the script `job` changed.
#[test]
fn a_reload_never_pays_twice_and_may_let_nodes_carry_on() {
    let pay = action("pay", "pay", json!({}));
    let job = |id: &str| action(id, "job", json!({}));
    let counted = |kind: &str, children: Vec<Value>| {
        let count = json!({ "id": "count", "times": 1, "seconds": 9 });
        let counter = with(parent(kind, [parent("sequence", children)]), count);
        parent("sequence", [counter, job("last")])
    };
    let source = "function update() end function enter() print(self.restored and 'again' or 'in') end function exit() print('out') end";
    for (root, carries_on, expected) in [
        (
            parent("parallel", [pay.clone(), with(job("off"), json!({ "when": "false" }))]),
            false,
            "paid",
        ),
        (counted("limit", vec![pay.clone()]), false, "paid|in|out|in"),
        (counted("cooldown", vec![pay.clone()]), false, "paid|in|out|in"),
        (counted("limit", vec![pay.clone(), job("wait")]), false, "paid|in|out|in"),
        (parent("sequence", [pay.clone(), job("wait")]), false, "paid|in|out|paid|in"),
        (parent("sequence", [pay.clone(), job("wait")]), true, "paid|in|again"),
    ] {
        let folder = Folder::with_root(root);
        folder.script("pay", "function enter() print('paid') end").script("job", source);
        let (library, said) = listened(&export(&folder, &[]));
        let game = format!(
            "local library = load() local brain = library:spawn('t') brain:tick(1) brain:tick(1)
            local changed = require('bundle')
            for _ = 1, 2 do
              changed.scripts.job = changed.scripts.job .. ' '
              library:reload(changed, {{ carry_on = {carries_on} }})
            end
            brain:tick(1) brain:tick(1)"
        );
        assert_lua_says(&folder, &game, expected);

        let mut play = Playthrough::new(&folder.project(), "s", 1).unwrap();
        play.input(Input::CarryOn(carries_on)).unwrap();
        let (mut brain, mut trace) =
            (library.spawn("t", Spawn::new()).unwrap(), Trace::more(&mut play, 2));
        brain.tick(1.0).and(brain.tick(1.0)).unwrap();
        for spaces in [" ", "  "] {
            let how = if carries_on { Reloading::CarryOn } else { Reloading::StartAgain };
            let changed = export(folder.script("job", &format!("{source}{spaces}")), &[]);
            library.reload_with(&changed, [&mut brain], how).unwrap();
            play.reload(&folder.project()).unwrap();
        }
        brain.tick(1.0).and(brain.tick(1.0)).unwrap();
        trace.0.extend(Trace::more(&mut play, 2).0);
        assert_eq!([said.borrow().join("|"), trace.prints().join("|")], [expected; 2]);
    }
}

#[test]
fn carrying_on_aborts_just_the_nodes_that_are_gone() {
    let of = |second: Value| {
        bundle(json!({ "t": tree_file(parent("parallel", [busy("a"), second])) }), json!({}))
    };
    let mut rig = Rig::load(&of(busy("b")));
    rig.tick();
    rig.library.reload_with(&of(ok("c")), [&mut rig.brain], Reloading::CarryOn).unwrap();
    assert_eq!(rig.printed(), "-b:aborted");
    assert!(rig.tick().starts_with("+a +c -c:success"));

    let folder = Folder::with_root(parent(
        "parallel",
        ["a", "b"].map(|id| with(action(id, "s", json!({})), json!({ "name": id }))),
    ));
    export(folder.script("s", "function update() end function exit() print(self.name) end"), &[]);
    let game = "local library, changed = load(), require('bundle') library:spawn('t'):tick(1)
        changed.trees.t.root.children[2] = nil library:reload(changed, { carry_on = true })";
    assert_lua_says(
        &folder,
        &game.replace(
            "library:spawn('t'):tick(1)",
            "local brain = library:spawn('t') brain:tick(1)",
        ),
        "b",
    );
}

#[test]
fn wait_until_ends_when_the_hosts_own_clock_has_reached_the_hour() {
    let folder = Folder::with_root(action(
        "n",
        "std/wait_until",
        json!({ "hour": { "expr": "world.goal" } }),
    ));
    export(&folder, &[]);
    let game = "local library = load()
        for _, goal in ipairs({ 6, 0, 24, 8.25, 7.1, 23.995 }) do
          local world = { hour = 8, day = 900, goal = goal }
          local brain, passed = library:spawn('t', { world = world }), 0
          repeat
            local before = world.hour
            world.hour = world.hour + 0.05 * 24 / 240
            if world.hour >= 24 then world.hour, world.day = world.hour - 24, world.day + 1 end
            local wraps = world.hour < before
            if wraps and (goal % 24 > before or goal % 24 <= world.hour) or before < goal and goal <= world.hour then passed = passed + 1 end
          until brain:tick(0.05) ~= 'running' or passed > 0
          say(brain.status, passed)
        end";
    assert_lua_says(&folder, game, &["success 1"; 6].join("|"));
}

#[test]
fn the_export_warns_of_each_function_whose_result_differs() {
    let folder = Folder::with_root(action("n", "s", json!({})));
    for (lua, first_same) in [
        ("math.floor(math.atan(1, -1))", 2),
        ("math.floor(math.log(9, 2))", 1),
        ("('a'):rep(2, '-')", 1),
        ("#setmetatable({}, { __len = function() return 3 end })", 2),
        ("('ab'):gmatch('.', 2)()", 3),
        ("('a b'):match('%g+')", 1),
        ("select('#', coroutine.running())", 2),
        ("math.floor(math.atan(math.max(1, 2))) .. ('a'):rep(2) .. math.floor(math.log(9))", 0),
    ] {
        folder.script("s", &format!("function enter() print(tostring({lua})) end"));
        let warns = ["5.1", "luajit", "5.3", "5.4"].map(|version| {
            !folder
                .pleach(&["export", "--lua", "--out", "out", "--lua-version", version])
                .err
                .is_empty()
        });
        assert_eq!(warns, [0, 1, 2, 3].map(|version| version < first_same), "{lua}");
        let results =
            in_every_lua(&folder, &format!("{LOAD}load():spawn('t'):tick(1) return said[1]"));
        for (program, result) in &results {
            let version = ["lua5.1", "luajit", "lua5.3"].iter().position(|known| known == program);
            assert_eq!(*result != results[0].1, warns[version.unwrap_or(3)], "{lua} in {program}");
        }
    }
}

#[test]
fn check_finds_what_would_go_otherwise_than_it_looks() {
    let holed = Folder::with_root(action(
        "n",
        "std/set",
        json!({ "key": "k", "value": { "l": [1, null, 3] } }),
    ));
    assert_one(&holed.problems(), &["Error", "parameter \"value\" holds a list with a null"]);
    let guarded = with(action("n", "std/wait", json!({})), json!({ "when": "world.time > 1" }));
    let problems = |child| Folder::with_root(parent("repeat", [child])).problems();
    assert_one(&problems(guarded.clone()), &["Warning", "ends as soon as its child is skipped"]);
    let steps = [parent("repeat", [guarded.clone()]), action("then", "std/wait", json!({}))];
    assert_eq!(Folder::with_root(parent("sequence", steps)).problems(), [""; 0]);
    assert_eq!(problems(with(guarded, json!({ "required": true }))), [""; 0]);
    holed
        .tree("t", action("n", "s", json!({})))
        .script("s", "function enter() return agent:nearest().alive end");
    assert!(holed.pleach(&["export", "--out", "out"]).out.contains("agent.alive"));
}

#[test]
fn the_lua_runtime_refuses_what_it_does_not_know_at_load() {
    let folder = Folder::with_root(with(parent("sequence", []), json!({ "id": "n" })));
    export(&folder, &[]);
    let game = "local root = require('bundle').trees.t.root
        for _, fields in ipairs({ { 'dance' }, { 'selector', 'mood' }, { 'invert' } }) do
          root.kind, root.mode = fields[1], fields[2]
          say((select(2, pcall(load)):gsub('pleach: node \"n\" in tree \"t\" ', ''):gsub(', which.*', '')))
        end";
    assert_lua_says(
        &folder,
        game,
        "has the kind \"dance\"|has the mode \"mood\"|needs exactly one child",
    );
}

#[test]
fn a_shared_closure_sees_only_the_args_of_the_brain_that_calls_it() {
    let folder = Folder::new();
    folder.script("make", "function update() shared.peek = function() return args.secret end end");
    folder.script("use", "function update() print(shared.peek()) end");
    for (name, script, args) in [
        ("owner", "make", json!({ "secret": { "default": "mine" } })),
        ("bare", "use", json!({})),
        ("other", "use", json!({ "secret": { "default": "its own" } })),
    ] {
        folder.json(
            &format!("trees/{name}.json"),
            &with(tree_file(action("n", script, json!({}))), json!({ "args": args })),
        );
    }
    let (library, said) = listened(&export(&folder, &[]));
    let mut brains =
        ["owner", "bare", "other"].map(|tree| library.spawn(tree, Spawn::new()).unwrap());
    (0..9).for_each(|turn| _ = brains[turn % 3].tick(1.0).unwrap());
    assert_eq!(said.borrow().join("|"), "nil|its own|nil|its own");
    let game = "local library = load() local brains = { library:spawn('owner'), library:spawn('bare'), library:spawn('other') }
        for turn = 0, 8 do brains[turn % 3 + 1]:tick(1) end";
    assert_lua_says(&folder, game, "nil|its own|nil|its own");
}

fn with_host(rig: &mut Rig, call: impl Fn(&mlua::Lua) + 'static) {
    let function = rig.library.lua().create_function(move |lua, ()| {
        call(lua);
        Ok(())
    });
    rig.set("host", function.unwrap());
}

#[test]
fn a_panic_in_the_games_code_goes_on_once_the_tick_is_whole() {
    let source =
        "function enter() print('in') bb.host() end function exit(status) print(status) end";
    let tree = with(tree_file(action("n", "s", json!({}))), json!({ "loop": true }));
    let mut rig = Rig::load(&bundle(json!({ "t": tree }), json!({ "s": source })));
    let panics = |rig: &mut Rig| catch_unwind(AssertUnwindSafe(|| rig.brain.tick(1.0))).is_err();
    with_host(&mut rig, |_| panic!("the game's own"));
    assert_eq!((panics(&mut rig), rig.printed()), (true, "in failure".into()));
    assert_one(&rig.errors(), &["s:1", "panicked"]);
    with_host(&mut rig, |_| {});
    rig.library.on_step(|_| panic!("the listener's own"));
    assert_eq!((panics(&mut rig), rig.printed()), (true, "in success".into()));
    rig.library.on_step(|_| {});
    assert_eq!((rig.tick(), rig.status()), ("in success".into(), Status::Success));
}

#[test]
fn a_game_that_keeps_the_scripts_thread_cannot_break_the_library_with_it() {
    let mut rig = Rig::of_script("function update() bb.host() print('on') end");
    let kept = Rc::<RefCell<Option<mlua::Thread>>>::default();
    let own = kept.clone();
    with_host(&mut rig, move |lua| drop(own.replace(Some(lua.current_thread()))));
    rig.ticks(2);
    let lua = rig.library.lua().clone();
    for meddling in [
        "",
        "coroutine.resume(...)",
        "coroutine.close(...)",
        "for _ = 1, 5 do coroutine.resume(..., 1, 2) end",
    ] {
        let thread = kept.take().unwrap();
        match meddling {
            "" => thread.reset(lua.load("return 1").into_function().unwrap()).unwrap(),
            code => lua.load(code).call(thread).unwrap(),
        }
        assert_eq!(rig.tick(), "on");
    }
}

#[test]
fn skipped_updates_are_left_out_while_events_still_arrive() {
    let folder = Folder::with_root(action("n", "s", json!({})));
    folder.script(
        "s",
        "function update() bb.log = bb.log .. math.floor(self.elapsed) self:skip_updates(update) end
         function enter() bb.log = '' self:skip_updates(update, 3) end
         function trigger() bb.log = bb.log .. '!' self:skip_updates(update, 0) end",
    );
    let library = pleach::Library::load(&export(&folder, &[])).unwrap();
    let mut brain = library.spawn("t", pleach::Spawn::new()).unwrap();
    for tick in 0..9 {
        if tick == 6 {
            brain.send("Bell", mlua::Nil).unwrap();
        }
        brain.tick(1.0).unwrap();
    }
    assert_eq!(brain.bb().get::<String>("log").unwrap(), "3!6");
    let game = "local brain = load():spawn('t')
        for tick = 0, 8 do if tick == 6 then brain:send('Bell') end brain:tick(1) end
        say(brain.bb.log)";
    assert_lua_says(&folder, game, "3!6");
}
