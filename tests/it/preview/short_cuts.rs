//! What makes a scene fast must not change what happens in it.

use pleach::project::Project;
use proptest::prelude::*;
use proptest::sample::select;

use super::*;

/// Plays 5,000 ticks, sleeping where it can, and compares that with stepping. Returns the steps that it took.
#[track_caller]
fn steps_when_sleeping(project: &Project, scene: &str) -> u64 {
    let mut play = Playthrough::new(project, scene, 3).unwrap();
    let mut steps = 0;
    while play.clock().tick < 5000 {
        play.sleep(5000);
        play.step().unwrap();
        steps += 1;
    }
    play.simulation.record_finals();
    assert_eq!(Trace::more(&mut play, 0), Trace::of(project, scene, 3, 5000));
    steps
}

#[test]
fn a_scene_that_sleeps_runs_as_one_that_steps() {
    let project = Project::open(repository()).unwrap();
    let steps = steps_when_sleeping(&project, "commuter");
    assert!(steps <= 3200, "{steps}");
}

#[test]
fn a_sleeping_scene_wakes_for_each_event_and_each_end_of_a_wait() {
    let round = [
        action("rest", "std/wait", json!({ "seconds": 7 })),
        action("listen", "std/wait_event", json!({ "event": "Bell" })),
    ];
    let folder = Folder::with_root(parent("repeat", [parent("sequence", round)]));
    folder.scene(json!({ "events": [{ "tick": 300, "repeat": 25, "event": "Bell" }] }));
    assert_eq!(folder.run(5000).exits("listen").len(), 10);
    let steps = steps_when_sleeping(&folder.project(), "s");
    assert!(steps <= 100, "{steps}");
}

#[test]
fn a_scene_that_has_rules_or_is_never_at_rest_leaves_out_no_tick() {
    let project = Project::open(repository()).unwrap();
    for scene in ["shop", "guard"] {
        assert_eq!(steps_when_sleeping(&project, scene), 5000, "{scene}");
    }
}

#[test]
fn a_wait_that_skips_updates_ends_in_the_same_tick_as_one_that_does_not() {
    let waits = (select(vec![0.01, 0.05, 0.1, 0.3, 1.0]), 0..60, 0..1440, 5..90);
    let compare = |(tick, tenths, minute, day): (f64, i32, i32, i32)| {
        let (seconds, hour) = (f64::from(tenths) / 10.0, f64::from(minute) / 60.0);
        let steps = [
            action("w", "std/wait", json!({ "seconds": seconds })),
            action("u", "std/wait_until", json!({ "hour": hour })),
        ];
        let folder = Folder::with_root(parent("sequence", steps));
        folder.scene(json!({ "tick": tick, "clock": { "day_seconds": day } }));
        let ticks = (f64::from(day + 8) / tick) as u64;
        let skipping = folder.run(ticks);
        for name in ["std/wait", "std/wait_until"] {
            let source = std::fs::read_to_string(repository().join(format!("assets/{name}.lua")));
            folder.script(name, &source.unwrap().replace("self:skip_updates", "-- "));
        }
        prop_assert_eq!(skipping.exits("u").len(), 1);
        prop_assert_eq!(skipping, folder.run(ticks));
        Ok(())
    };
    seeded(12).run(&waits, compare).unwrap();
}

/// Round a test, this sends it to Lua in every tick.
const IN_LUA: [&str; 2] = ["(function() return ", " end)()"];

#[test]
fn plain_tests_agree_with_lua() {
    let operands = "bb.n;bb.half;bb.text;bb.no;bb.list;bb.none;bb.huge;shared.n;2;2.0;-1;.5;nil;\
        agent.health;agent.alive;agent.name;agent.none;bb.list.n;bb.none.n;bb.text.len;\
        true;false;'a';\"2\";9007199254740992;world.hour;world:between('22:00', 8.5);heard('Bell')";
    let operand = select(Vec::from_iter(operands.split(';')));
    let signs = select(vec![" == ", " ~= ", " < ", "<=", " > ", " >= ", " and ", " or "]);
    let clause = (select(vec!["", "", "not "]), operand.clone(), signs, operand)
        .prop_map(|(not, left, sign, right)| [not, left, sign, right].concat());
    let test = (clause.clone(), select(vec![" and ", " or "]), clause, any::<bool>())
        .prop_map(|(left, word, right, both)| if both { left + word + &right } else { left });
    let compare = |tests: Vec<String>| {
        let run = |[open, close]: [&str; 2]| {
            let tried = tests.iter().enumerate().map(|(id, test)| {
                let node = action(&format!("n{id}"), "std/set", json!({ "key": "k", "value": 1 }));
                let node = with(node, json!({ "when": format!("{open}{test}{close}") }));
                parent("repeat", [with(parent("force", [node]), json!({ "result": "success" }))])
            });
            let bb = json!({ "n": 2, "half": 0.5, "text": "a", "no": false, "list": [1], "huge": 9007199254740993u64 });
            let folder = Folder::with_root(parent("parallel", tried));
            folder.scene(json!({
                "shared": { "n": 2.0 }, "events": [{ "tick": 1, "event": "Bell" }],
                "agents": [{ "name": "a", "trees": ["t"], "bb": bb }],
            }));
            folder.run(3)
        };
        prop_assert_eq!(run(["", ""]), run(IN_LUA));
        Ok(())
    };
    seeded(8).run(&prop::collection::vec(test, 150), compare).unwrap();
}

/// A watcher whose foe walks, is hurt, is swapped for another and dies. Returns the trace, and the calls of Lua.
fn watch_a_foe(test: &str) -> (Trace, u64) {
    let folder = Folder::with_root(with(
        parent(
            "selector",
            [
                with(action("alert", "idle", json!({})), json!({ "when": test, "recheck": true })),
                action("calm", "idle", json!({})),
            ],
        ),
        json!({ "mode": "priority", "interrupt": true }),
    ));
    folder.script("idle", "function trigger() end");
    folder.script("weak", "return function(foe) return (foe or math).health < 50 end");
    let events = "function update()
          local a, b, c = world:find('a'), world:find('b'), world:find('c')
          local deeds = {
            [20] = function() a.bb.foe, a.bb.friend = b, agent end,
            [40] = function() b:move_to({ x = 9, y = 2 }) end,
            [90] = function() b:damage(60) end,
            [110] = function() a.bb.foe = c end,
            [120] = function() c.mood = 1 end,
            [130] = function() a:damage(70) end,
            [150] = function() c:damage(100) end,
            [170] = function() a.bb.foe = { alive = true, health = 1, x = 0 } end,
            [180] = function() a.bb.foe.alive = false end,
          }
          if deeds[world.tick] then deeds[world.tick]() end
        end";
    folder.script("events", events);
    folder.tree("events", action("events", "events", json!({})));
    folder.scene(json!({ "agents": [
        { "name": "a", "trees": ["t"] },
        { "name": "b", "at": [2, 2] },
        { "name": "c", "at": [2, 5] },
        { "name": "fate", "at": [2, 8], "trees": ["events"] },
    ] }));
    let mut play = Playthrough::new(&folder.project(), "s", 1).unwrap();
    let trace = Trace::more(&mut play, 200);
    let watcher = play.world().find("a").unwrap();
    (trace, play.simulation.brains(watcher)[0].work_done()[0])
}

#[test]
fn a_test_of_an_agents_fields_is_worked_out_only_when_one_has_changed() {
    let tests = [
        "bb.foe and bb.foe.alive",
        "bb.foe and bb.foe.health < 50",
        "bb.foe and bb.foe.moving",
        "bb.foe and bb.foe.x > 5",
        "agent.health < agent.max_health * 0.5",
        "(bb.foe and bb.foe.health > agent.health - 10)",
    ];
    for test in tests {
        let (quick, few) = watch_a_foe(test);
        let (slow, many) = watch_a_foe(&IN_LUA.join(test));
        assert!(!quick.exits("calm").is_empty(), "{test}");
        assert_eq!(quick, slow, "{test}");
        assert!(few + 100 < many, "{test}: {few} calls, against {many}");
    }
}

#[test]
fn a_test_whose_reads_cannot_be_listed_is_worked_out_in_every_tick() {
    let tests = [
        "bb.foe and bb.foe.mood == 1",
        "bb.foe and (bb.foe or bb.friend).health < 50",
        "bb.foe and not (bb.foe or bb.friend).alive",
        "bb.foe and (bb.foe or math).health < 50",
        "bb.foe and require('weak')(bb.foe)",
    ];
    for test in tests {
        let (trace, _) = watch_a_foe(test);
        assert!(!trace.exits("calm").is_empty(), "{test}");
        assert_eq!(trace, watch_a_foe(&IN_LUA.join(test)).0, "{test}");
    }
}

#[test]
fn doors_on_a_large_map_cost_a_script_nothing() {
    let doors = (0..40).map(|door| (format!("d{door}"), json!({ "at": [door * 9 + 5, 300] })));
    let shuts = "function enter()
          for door = 0, 39 do assert(world:set_door('d' .. door, false)) assert(world:path(agent, { x = 9, y = 9 })) end
        end";
    let scene = json!({
        "map": { "rows": vec![".".repeat(1024); 1024] },
        "doors": Value::Object(doors.collect()),
    });
    assert_eq!(Yard::new(json!([{ "name": "a", "lua": shuts }]), scene).succeeds(2), 1);
}

#[test]
fn a_budget_that_ends_while_a_part_of_the_kit_loads_takes_nothing_from_others() {
    for rounds in (4_998_800..5_000_000).step_by(150) {
        let burns = format!(
            "function enter() agent:tokens_held('t') for _ = 1, {rounds} do end agent:end_conversation() end"
        );
        let talks = "function update() agent:talk_to('c', { 'Hello' }) return SUCCESS end";
        let agents =
            json!([{ "name": "a", "lua": burns }, { "name": "b", "lua": talks }, { "name": "c" }]);
        let trace = Trace::more(&mut Yard::open(agents).play, 2);
        assert_eq!(trace.exits("n1"), [(2, "success")], "{rounds}");
    }
}
