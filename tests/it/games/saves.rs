//! Saved games.

use pleach::explore::Playthrough;
use pleach::project::Project;
use pleach::{Library, Save, Spawn, Status};
use serde_json::{Value, json};

use super::*;
use crate::runtime::{Rig, bundle, busy, ok};

fn restored(saved: &Save, root: Value) -> Rig {
    let mut rig = Rig::new(root);
    rig.brain = rig
        .library
        .spawn("t", Spawn::new().restore(Save::from_json(&saved.to_json()).unwrap()))
        .unwrap();
    rig
}

fn steps(children: impl IntoIterator<Item = Value>) -> Value {
    with(parent("sequence", children), json!({ "id": "steps" }))
}

#[test]
fn a_changed_tree_is_matched_by_id_and_the_rest_restarts_with_a_warning() {
    let mut rig = Rig::new(steps([ok("a"), busy("b"), ok("c")]));
    rig.tick();
    let saved = rig.brain.save().unwrap();
    let wrapped = with(parent("timeout", [busy("b")]), json!({ "seconds": 9 }));
    assert_eq!(restored(&saved, steps([ok("new"), ok("a"), wrapped])).tick(), "+b");
    assert_eq!(restored(&saved, parent("invert", [steps([ok("a"), busy("b")])])).tick(), "+b");
    let warning = "the saved node \"b\" has no match in tree \"t\", so that part starts again";
    assert_eq!(
        restored(&saved, steps([ok("a"), busy("other")])).tick(),
        format!("+other {warning}")
    );
}

#[test]
fn a_running_node_keeps_its_params_memory_and_time_but_not_its_variables() {
    let source = "local ticks = 0
        function enter() print(self.restored, params.word, self.memory.n, self.elapsed, ticks) end
        function update() ticks, self.memory.n = ticks + 1, 2.0 return self.elapsed >= 2 or nil end";
    let of = |word: &str| {
        bundle(
            json!({ "t": with(tree_file(action("n", "s", json!({ "word": word }))), json!({ "loop": true })) }),
            json!({ "s": source }),
        )
    };
    let mut rig = Rig::load(&of("old"));
    rig.ticks(2);
    let (saved, mut rig) = (rig.brain.save().unwrap(), Rig::load(&of("new")));
    rig.brain = rig.library.spawn("t", Spawn::new().restore(saved.clone())).unwrap();
    assert_eq!(rig.brain.save().unwrap(), saved);
    assert_eq!(rig.tick(), "true\told\t2.0\t1.0\t0 false\tnew\tnil\t0.0\t1");
}

#[test]
fn plain_data_of_any_shape_is_kept_and_the_rest_is_reported_by_key() {
    let source = "function enter()
          if self.restored then print(bb.odd[5], bb.odd[true], bb.odd['$x'], bb.odd[1.5], bb.far, #bb.bytes, bb.loop.me, bb.call) return end
          bb.odd, bb.far, bb.bytes, bb.call = { [5] = 1, [true] = 2, ['$x'] = 3, [1.5] = 4 }, -math.huge, '\\255\\0', print
          bb.loop = {} bb.loop.me = bb.loop self.memory.list = { 1, setmetatable({}, {}) }
        end function trigger() end";
    let folder = Folder::with_root(action("n", "s", json!({})));
    let mut rig = Rig::load(&export(folder.script("s", source), &[]));
    rig.tick();
    let saved = rig.brain.save().unwrap();
    assert_eq!(
        saved.left_out().collect::<Vec<_>>(),
        ["bb.call", "bb.loop.me", "node n: memory.list[2]"]
    );
    rig.brain = rig.library.spawn("t", Spawn::new().restore(saved.clone())).unwrap();
    let expected = "1\t2\t3\t4\t-inf\t2\tnil\tnil";
    assert_eq!(rig.tick(), expected);
    let given = rig
        .library
        .spawn(
            "t",
            Spawn::new().bb(rig.library.lua().create_table().unwrap()).restore(saved.clone()),
        )
        .unwrap();
    assert!(given.bb().is_empty());

    let game = format!(
        "local said = {{}}
        local library = require('pleach').load(require('bundle'), {{ on_print = function(text) said[#said + 1] = text end }})
        local brain = library:spawn('t') brain:tick(1)
        library:spawn('t', {{ restore = brain:save() }}):tick(1)
        library:spawn('t', {{ restore = {} }}):tick(1)
        return table.concat(said, '|') .. '|' .. table.concat(brain:save().left_out, ', ')",
        pleach::analysis::write::literal(&serde_json::from_str(&saved.to_json()).unwrap())
    );
    assert_in_every_lua(
        &folder,
        &game,
        &format!("{expected}|{expected}|bb.call, bb.loop.me, node n: memory.list[2]"),
    );
}

#[test]
fn a_damaged_or_newer_save_is_refused_by_name() {
    let text = Rig::new(busy("a")).brain.save().unwrap().to_json();
    let refusal =
        |from: &str, to: &str| Save::from_json(&text.replace(from, to)).unwrap_err().to_string();
    assert!(refusal("\"version\":2", "\"version\":3").contains("version 3, newer"));
    assert!(refusal("\"due\"", "3").contains("\"root\""));
    assert!(refusal("\"random\":[", "\"random\":[-").contains("out of range"));
    assert!(refusal("}", "").contains("not valid JSON"));
}

#[test]
fn the_first_released_save_and_its_bundle_still_open() {
    let fixture =
        |name| std::fs::read_to_string(repository().join("tests/fixtures/v1").join(name)).unwrap();
    let library =
        Library::load(&pleach::Bundle::from_json(&fixture("saved-bundle.json")).unwrap()).unwrap();
    library.on_message(|message| panic!("{message:?}"));
    let saved = Save::from_json(&fixture("save.json")).unwrap();
    let mut brain = library.spawn("errand", Spawn::new().restore(saved.clone())).unwrap();
    assert_eq!(
        [0.5, 0.5, 1.0].map(|dt| brain.tick(dt).unwrap()),
        [Status::Running, Status::Running, Status::Success]
    );
    assert_eq!(
        (brain.bb().get::<i64>("steps").unwrap(), brain.bb().get::<i64>("knocks").unwrap()),
        (1, 2)
    );
}

#[test]
fn a_save_and_a_bundle_of_version_2_still_open() {
    let library = Library::load(
        &pleach::Bundle::from_json(include_str!("../../fixtures/v2/bundle.json")).unwrap(),
    )
    .unwrap();
    library.on_message(|message| panic!("{message:?}"));
    let saved = Save::from_json(
        &std::fs::read_to_string(repository().join("tests/fixtures/v2/save.json")).unwrap(),
    )
    .unwrap();
    let mut brain = library.spawn("stages", Spawn::new().restore(saved)).unwrap();
    assert_eq!([0.5, 0.5].map(|dt| brain.tick(dt).unwrap()), [Status::Running, Status::Success]);
    assert_eq!(brain.bb().get::<i64>("steps").unwrap(), 2);
}

#[test]
fn a_tree_and_a_bundle_of_version_3_still_open() {
    let text = include_str!("../../fixtures/v3/tree.json");
    let root = |data: serde_json::Value| data["root"].clone();
    let tree = pleach::tree::Tree::read(text).unwrap();
    assert_eq!(root(tree.to_json()), root(serde_json::from_str(text).unwrap()));
    let bundle = pleach::Bundle::from_json(include_str!("../../fixtures/v3/bundle.json")).unwrap();
    let mut brain = Library::load(&bundle).unwrap().spawn("rounds", Spawn::new()).unwrap();
    assert_eq!([1.0; 5].map(|dt| brain.tick(dt).unwrap())[4], Status::Success);
    assert_eq!(brain.bb().get::<i64>("sum").unwrap(), 10);
}

/// Saves after `pause` ticks, and goes on with fresh scripts, as a new process would.
fn with_a_restore(project: &Project, scene: &str, pause: u64, ticks: u64) -> Trace {
    let mut play = Playthrough::new(project, scene, 1).unwrap();
    let mut trace = Trace::more(&mut play, pause);
    play.simulation.save_and_restore(true).unwrap();
    trace.0.extend(Trace::more(&mut play, ticks - pause).0);
    assert_eq!(trace.texts("error", "message"), [""; 0], "after a save at tick {pause}");
    trace
}

#[test]
fn the_quest_saved_at_any_tick_repeats_no_finished_step() {
    let mut project = Project::open(repository()).unwrap();
    let uses = project.uses([pleach::tree::FileId::scene("quest")]);
    project.files.retain(|file, _| uses.0.contains(file));
    let last = Trace::of(&project, "quest", 1, 400).exits("quest")[0].0;
    for pause in 0..=last + 1 {
        let trace = with_a_restore(&project, "quest", pause, 2 * last);
        assert_eq!(trace.texts("notify", "message"), ["QuestDone"], "after a save at tick {pause}");
        assert!(
            ["walk", "talk", "report"]
                .iter()
                .all(|step| matches!(trace.exits(step)[..], [(_, "success")])),
            "at tick {pause}"
        );
    }
}

#[test]
fn every_std_script_survives_a_restore() {
    let (target, timed) = (json!({ "target": "well" }), json!({ "seconds": 1 }));
    let leaves = json!({
        "arrive": target, "chase": target, "chase_line": target, "intercept": target, "move_to": target, "navigate_to": target,
        "seek": target, "stumble_to": target, "trace_to": target, "face": target, "follow_crumbs": { "target": "b" },
        "back_away": { "target": "b", "far": 3 }, "evade": { "target": "b", "far": 3 }, "flee": { "target": "b", "far": 3 },
        "avoid_walls": timed, "flock": timed, "wander": timed, "wait": timed, "wait_until": { "hour": 8.1 },
        "steer": { "seek": "well" }, "pattern": { "steps": "step 1, turn 90, step 1" },
        "follow_route": { "route": "round" }, "attack": { "target": "b", "damage": 7, "range": 3 }, "heal": { "amount": 1 },
        "play": { "name": "bow" }, "say": { "text": "Hi" }, "talk_to": { "npc": "b", "lines": ["Hm."] },
        "wait_event": { "event": "Bell" }, "count_events": { "event": "Bell", "count": 3 }, "store_event": { "event": "Bell", "store": "k" },
        "notify_server": { "message": "Done" }, "set": { "key": "k", "value": 1 }, "send": { "to": "b", "event": "Hi" },
        "spawn": { "template": "rat" }, "remove": { "target": "b" }, "set_door": { "door": "gate", "open": false },
        "set_skill": { "reaction": 0.1 }, "find_nearest": { "store": "k" }, "find_all": { "store": "k", "range": 5 },
        "can_see": { "target": "b" }, "in_zone": { "zone": "yard" },
        "add": { "key": "n" }, "set_shared": { "key": "k", "value": 1 }, "wait_random": { "least": 1, "most": 2 }, "move_to_random": { "around": "well", "range": 1 },
        "start_animation": { "name": "bow" }, "remember": { "event": "Bell", "key": "k", "once": true }, "ask": { "npc": "b", "lines": ["Hm."] },
        "carries": { "item": "gold" }, "give": { "item": "gold", "to": "b" }, "take": { "item": "gold" }, "pick_up": { "item": "herb" },
        "use": { "thing": "anvil", "seconds": 1 }, "interact": { "target": "b" }, "wait_interact": {},
        "quest_stage": { "quest": "q", "stage": "Go." }, "quest_end": { "quest": "q" }, "objective": { "quest": "q", "text": "Bells", "event": "Bell", "count": 3 },
    });
    let for_fights = json!({
        "call": { "tag": "b" }, "make_noise": {}, "store_position": { "store": "k" }, "find_cover": { "from": "b", "store": "k" },
        "search": { "spots": 2, "range": 1, "pause": 0.3 }, "circle": { "target": "b", "seconds": 1 },
        "keep_distance": { "target": "b", "once": true }, "hold_token": {}, "wait_key": { "key": "Q" },
        "meter": { "key": "k", "test": true }, "watch_for": { "tag": "b", "store": "k" }, "hear": { "event": "Bell", "meter": "k" },
        "bark": { "node": "Hello" }, "converse": { "with": "b", "node": "Hello" },
    });
    let leaves = with(leaves, for_fights);
    let mut rows = vec!["............"; 12];
    rows[3] = ".........#..";
    let scene = json!({
        "map": { "rows": rows }, "places": { "well": [8.5, 8.5] }, "doors": { "gate": { "at": [0.5, 0.5] } },
        "zones": { "yard": { "rect": [0, 0, 9, 9] } }, "routes": { "round": [[5.5, 6.5], [4.5, 6.5], "well"] },
        "waypoints": { "one": { "at": [6.5, 6.5] } }, "templates": [{ "name": "rat" }],
        "agents": [{ "name": "a", "trees": ["t"], "at": [5.5, 5.5], "items": { "gold": 1 } }, { "name": "b", "at": [5.5, 3.5] }],
        "items": { "herb": { "at": [2.5, 9.5] } }, "things": { "anvil": { "at": [3.5, 5.5] } },
        "events": [{ "tick": 5, "repeat": 0.4, "event": "Bell" }, { "tick": 20, "event": "Interact" }, { "tick": 20, "event": "Key", "data": { "key": "Q" } }],
    });
    let begins_anew = ["std/talk_to", "std/ask", "std/pattern", "std/navigate_to"];
    for (name, _) in
        pleach::project::built_in_scripts().filter(|(name, _)| !name.starts_with("std/lib/"))
    {
        let kind = json!({ "kind": if name == "std/ask" { "choice" } else { "action" } });
        let params = &leaves[&name[4..]];
        let root = if ["std/meter", "std/watch_for", "std/hear"].contains(&name.as_str()) {
            let services = json!([{ "id": "service", "script": name, "params": params }]);
            with(action("n", "std/wait", timed.clone()), json!({ "services": services }))
        } else {
            with(action("n", &name, params.clone()), kind)
        };
        let folder = Folder::with_root(root);
        folder.yarn("hello", &yarn_node("Hello", "A: Hello."));
        let project = folder.scene(scene.clone()).project();
        let outcome = |trace: &Trace| {
            let events: Vec<String> = trace
                .texts("event", "event")
                .into_iter()
                .filter(|event| ["Damaged", "RoutePoint"].contains(event))
                .map(str::to_owned)
                .collect();
            (
                trace.exits("n").iter().map(|(_, status)| status.to_string()).collect::<Vec<_>>(),
                trace.all("notify").len(),
                events,
            )
        };
        let usual = Trace::of(&project, "s", 1, 200);
        assert_eq!(outcome(&usual).0, ["success"], "{name}");
        for pause in [1, 9, 16] {
            let trace = with_a_restore(&project, "s", pause, 200);
            assert_eq!(outcome(&trace), outcome(&usual), "{name}, saved at tick {pause}");
            let delay = trace.exits("n")[0].0.abs_diff(usual.exits("n")[0].0);
            assert!(
                delay <= 8 || begins_anew.contains(&name.as_str()),
                "{name} took {delay} more ticks"
            );
        }
    }
}

#[test]
fn the_herb_quest_saved_at_any_tick_is_paid_once() {
    let mut project = Project::open(repository()).unwrap();
    let uses = project.uses([pleach::tree::FileId::scene("smithy")]);
    project.files.retain(|file, _| uses.0.contains(file));
    let mut scene = pleach::scene::Scene::clone(project.scene("smithy").unwrap());
    scene.agents[0].items.insert("herb".into(), 9);
    let meeting = json!({ "tick": 2, "repeat": 1, "to": "hero", "event": "Interact", "data": { "with": "smith" } });
    scene.events = vec![serde_json::from_value(meeting).unwrap()];
    project
        .set(&pleach::tree::FileId::scene("smithy"), pleach::project::Content::Scene(scene.into()));
    let last = Trace::of(&project, "smithy", 1, 400).exits("quest")[0].0;
    for pause in 0..=last + 1 {
        let trace = with_a_restore(&project, "smithy", pause, 2 * last + 40);
        assert_eq!(trace.texts("notify", "message"), ["Reward"], "after a save at tick {pause}");
    }
}
