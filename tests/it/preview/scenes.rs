//! A scene's clock, agents, events and host, and reloading while it runs.

use pleach::api;
use pleach::explore::Playthrough;
use serde_json::{Value, json};

use crate::support::*;

fn scripted(source: &str, scene: Value) -> Folder {
    let folder = Folder::with_root(action("n", "s", json!({})));
    folder.script("s", source).scene(scene);
    folder
}

const LISTEN: &str =
    "function trigger(event) print(agent.name .. ' ' .. event .. ' ' .. world.tick) end";

#[test]
fn only_format_and_version_are_needed() {
    let folder = Folder::new();
    assert_eq!(
        folder.write("assets/scenes/s.json", r#"{"format":"pleach-scene","version":1}"#).run(5),
        Trace::default()
    );
}

#[test]
fn the_clock_counts_from_one_and_spans_may_cross_midnight() {
    let source = "function update() print(world.tick, world.time, world.day, world.hour, world:between(22, 6)) end enter = update";
    let folder =
        scripted(source, json!({ "tick": 1.5, "clock": { "start": "20:00", "day_seconds": 24 } }));
    assert_eq!(
        folder.run(3).prints(),
        ["1\t1.5\t1\t21.5\tfalse", "2\t3.0\t1\t23.0\ttrue", "3\t4.5\t2\t0.5\ttrue"]
    );
}

#[test]
fn what_is_sent_in_a_tick_arrives_in_the_next_even_for_a_later_brain() {
    let source = format!(
        "{LISTEN} function update() if world.tick == 2 and agent.name == 'a#1' then world:find('a#2'):send('Hi') end end"
    );
    let scene = json!({ "agents": [{ "name": "a", "count": 2, "trees": ["t"] }], "events": [{ "tick": 3, "to": "a", "event": "Rain" }] });
    assert_eq!(scripted(&source, scene).run(5).prints(), ["a#1 Rain 3", "a#2 Hi 3", "a#2 Rain 3"]);
}

#[test]
fn events_fall_at_a_time_of_day_repeat_or_fall_at_a_seeded_moment() {
    let ticks = |event: Value, seed| {
        let scene = json!({ "tick": 1, "clock": { "start": "08:00", "day_seconds": 24 }, "events": [with(event, json!({ "event": "E" }))] });
        let trace = Trace::of(&scripted("", scene).project(), "s", seed, 72);
        trace.all("event").iter().map(|record| record["tick"].as_u64().unwrap()).collect::<Vec<_>>()
    };
    assert_eq!(ticks(json!({ "time": "06:00" }), 1), [22]);
    assert_eq!(ticks(json!({ "time": "12:00", "repeat": true }), 1), [4, 28, 52]);
    assert_eq!(ticks(json!({ "tick": 10, "repeat": 30 }), 1), [10, 40, 70]);
    let window = json!({ "between": ["22:00", "04:00"], "repeat": true });
    let runs: Vec<_> = (0..8).map(|seed| ticks(window.clone(), seed)).collect();
    assert!(
        runs.iter()
            .all(|run| run.len() == 3 && run.iter().all(|tick| (14..=20).contains(&(tick % 24)))),
        "{runs:?}"
    );
    assert!(runs.iter().any(|run| *run != runs[0]) && runs[3] == ticks(window, 3));
}

#[test]
fn several_brains_share_one_blackboard() {
    let folder = Folder::with_root(with(
        action("n", "std/set", json!({ "key": "seen", "value": { "expr": "bb.gold" } })),
        json!({ "when": "bb.gold" }),
    ));
    folder.tree("earn", action("n", "std/set", json!({ "key": "gold", "value": 5 })));
    let trace = folder.scene(json!({ "agents": [{ "name": "a", "trees": ["t", "earn"] }, { "name": "b", "trees": ["t"] }] })).run(3);
    assert_eq!(
        (&trace.last("a")["bb"], &trace.last("b")["bb"]),
        (&json!({ "gold": 5, "seen": 5 }), &json!({}))
    );
}

#[test]
fn a_host_adds_and_replaces_methods_and_sees_the_worlds_events() {
    let source = "function enter() self.UserData:Run2Work(function() self:Break() end) agent:say(world:Weather()) end function update() end";
    let host = "local waiting = {}
        function Agent:Run2Work(done) self:move_to('office') waiting[self] = done end
        function Agent:say(text) print(text) end
        function World:Weather() return 'fine' end
        function on_event(agent, event) if event == 'MoveFinish' then waiting[agent]() end end
        function update(dt) if world.tick == 2 then print(dt) end end";
    let trace = scripted(source, json!({ "host": "host", "places": { "office": [2.5, 0.5] } }))
        .script("host", host)
        .run(60);
    assert_eq!(
        (trace.prints(), trace.exits("n")[0].1, trace.position("a")),
        (vec!["fine", "0.05"], "success", (2.5, 0.5))
    );
}

#[test]
fn a_reload_takes_a_tree_that_names_a_place_which_only_another_of_its_scenes_has() {
    let folder = Folder::with_root(action("n", "std/wait", json!({ "seconds": 9 })));
    folder.scene(json!({ "places": { "well": [3.5, 0.5] } }));
    folder.write("assets/scenes/other.json", folder.read("assets/scenes/s.json"));
    let mut play = Playthrough::new(&folder.scene(json!({})).project(), "s", 1).unwrap();
    folder.tree("t", action("n", "std/move_to", json!({ "target": "well" })));
    play.reload(&folder.project()).unwrap();
    let trace = Trace::more(&mut play, 1);
    assert!(trace.texts("note", "text").iter().all(|note| !note.contains("Not reloaded")));
    assert_eq!(play.project().tree("t"), folder.project().tree("t"));
}

#[test]
fn a_reload_keeps_bodies_and_blackboards_and_leaves_out_a_file_with_errors() {
    let version = |word: &str| {
        format!(
            "function enter() bb.n = (bb.n or 0) + 1 print('{word}', bb.n, agent.x > 1) agent:move_to({{ 9, 0 }}) end function update() end"
        )
    };
    let folder = scripted(&version("old"), json!({}));
    let mut play = Playthrough::new(&folder.project(), "s", 1).unwrap();
    Trace::more(&mut play, 20);

    play.reload(&folder.script("s", "function (").project()).unwrap();
    let trace = Trace::more(&mut play, 2);
    assert_one(&trace.texts("note", "text"), &["Not reloaded: lua/s.lua:1:"]);
    assert_eq!(trace.exits("n"), []);

    folder.write("trees/t.json", "{").script("s", &version("new"));
    play.reload(&folder.project()).unwrap();
    play.reload(&folder.tree("t", action("n", "s", json!({}))).project()).unwrap();
    let trace = Trace::more(&mut play, 2);
    assert_eq!((trace.exits("n"), trace.prints()), (vec![(22, "aborted")], vec!["new\t2\ttrue"]));
}

#[test]
fn an_event_storm_ends_the_run_and_names_the_limit() {
    let folder = scripted(
        "function enter() agent:send('E') end function trigger() enter() enter() end",
        json!({}),
    );
    let mut play = Playthrough::new(&folder.project(), "s", 1).unwrap();
    assert!(
        (0..30)
            .find_map(|_| play.step().err())
            .unwrap()
            .to_string()
            .contains("limit of 10000 a tick")
    );
}

#[test]
fn every_described_name_is_bound_and_every_bound_method_is_described() {
    let mut host = "for _, methods in ipairs({ Agent, World }) do for name in pairs(methods) do print(name) end end".to_owned();
    host += " function on_event() end";
    let tests = api::entries()
        .iter()
        // Only a choice has options.
        .filter(|entry| !entry.owner.is_empty() && entry.name != "options")
        .map(|entry| format!("assert({0}.{1} ~= nil, '{0}.{1}')", entry.owner, entry.name));
    let source = format!("function enter() {} end", tests.collect::<Vec<_>>().join("\n"));
    let trace = scripted(&source, json!({ "host": "host" })).script("host", &host).run(1);
    let mut described: Vec<_> = api::entries()
        .iter()
        .filter(|entry| entry.parameters.is_some() && ["agent", "world"].contains(&entry.owner))
        .collect();
    described.sort_by_key(|entry| (entry.owner, entry.name));
    assert_eq!(trace.prints(), described.iter().map(|entry| entry.name).collect::<Vec<_>>());
}

#[test]
fn a_flood_of_prints_is_cut_off_at_a_named_limit() {
    let flood = "function enter() local s = ('x'):rep(10000) for _ = 1, 2000 do print(s) end end";
    let mut yard = super::Yard::open(json!([{ "name": "a", "count": 8, "lua": flood }]));
    yard.play.step().unwrap();
    let records = yard.play.take_records();
    assert!(records.len() < 14_000);
    let errors =
        records.iter().filter(|record| matches!(record.what, pleach::sim::Happening::Error(_)));
    assert_one(
        &errors.filter_map(|record| record.words()).collect::<Vec<_>>(),
        &["limit of 128 MB a tick"],
    );
}
