use std::collections::BTreeSet;

use pleach::debug::{RECORDING_LIMIT, Recorder, Recording, Snapshot};
use pleach::explore::Playthrough;
use pleach::explore::{Input, Run};
use pleach::nav::{BodyId, Point};
use serde_json::json;

use super::samples;
use crate::support::*;

/// The recording, and what the first agent's watcher saw after each tick.
fn record(run: &Run, earlier: Vec<u32>, limit: usize) -> (Recording, Vec<Snapshot>) {
    let mut play = Playthrough::replay(run).unwrap();
    let mut recording = Recording::new(run.clone(), earlier, limit);
    let recorder = Recorder::start(&play, &mut recording);
    let viewer = pleach::debug::Viewer::attach(&play);
    viewer.watch(Some(BodyId(0)), Default::default);
    let mut seen = vec![viewer.snapshot(&play, &BTreeSet::new())];
    for _ in 0..run.ticks {
        play.step().unwrap();
        let records = play.take_records();
        recorder.hear(&play, &records, &mut recording);
        recorder.end_tick(&play, &mut recording);
        assert!(recording.bytes() <= limit);
        seen.push(viewer.snapshot(&play, &BTreeSet::new()));
    }
    (recording, seen)
}

#[track_caller]
fn assert_alike(recording: &Recording, live: &Snapshot) {
    let past = recording.snapshot(live.clock.tick, Some(BodyId(0)));
    let when = format!("{} at tick {}", recording.run.scene, live.clock.tick);
    assert_eq!((&past.clock, &past.shared), (&live.clock, &live.shared), "{when}");
    assert!(past.grid == live.grid && past.figures.len() == live.figures.len(), "{when}");
    for (a, b) in past.figures.iter().zip(&live.figures) {
        assert!(a.at.distance(b.at) < 1e-3, "{when}: {a:?} and {b:?}");
        assert_eq!(
            (&a.name, &a.bubble, &a.animation, a.health),
            (&b.name, &b.bubble, &b.animation, b.health),
            "{when}"
        );
    }
    let (a, b) = (past.watched.unwrap(), live.watched.as_ref().unwrap());
    assert_eq!(
        (&a.bb, &a.running, &a.trees, a.results.len()),
        (&b.bb, &b.running, &b.trees, b.results.len()),
        "{when}"
    );
    for (node, (status, tick)) in &b.results {
        assert!(a.results[node].0 == *status && a.results[node].1 <= *tick, "{when}: {node:?}");
    }
}

#[test]
fn every_tick_of_every_sample_shows_as_it_was() {
    let project = samples();
    for scene in sample_scenes(&project) {
        let ticks = if ["village", "flock"].contains(&scene) { 150 } else { 900 };
        let run = Run { ticks, ..Run::new(project.clone(), scene, 3) };
        let (recording, seen) = record(&run, Vec::new(), RECORDING_LIMIT);
        seen.iter().for_each(|live| assert_alike(&recording, live));
    }
}

#[test]
fn past_its_limit_a_recording_drops_the_oldest_detail_and_keeps_the_bars() {
    let run = Run { ticks: 2400, ..Run::new(samples(), "commuter", 1) };
    let (whole, _) = record(&run, Vec::new(), RECORDING_LIMIT);
    let (cut, seen) = record(&run, Vec::new(), whole.bytes() * 2 / 3);
    assert_eq!((whole.detail_from, cut.outline_from), (0, 0));
    assert!((1..2400).contains(&cut.detail_from));
    assert!(cut.snapshot(cut.detail_from - 1, None).figures.is_empty());
    seen[cut.detail_from as usize..].iter().for_each(|live| assert_alike(&cut, live));
}

fn counter() -> Folder {
    let folder = Folder::with_root(action("count", "count", json!({})));
    folder.script("count", COUNTER).scene(
        json!({ "agents": [{ "name": "a", "trees": ["t"], "at": [0.5, 0.5], "player": true }] }),
    );
    folder
}

const COUNTER: &str = "function update() bb.n = (bb.n or 0) + 1; bb.luck = math.random(1000) end
function trigger(event, data) print(event, data and (data.word or data.key)) end";

/// A tick, and then five for each kind of input that a designer can give.
fn played(folder: &Folder) -> (Run, Trace) {
    let (mut play, agent) =
        (Playthrough::replay(&Run::new(folder.project(), "s", 9)).unwrap(), || "a".to_owned());
    let mut trace = Trace::more(&mut play, 1);
    for input in [
        Input::Send { agent: agent(), event: "Bell".into(), data: json!({ "word": "\"]]é" }) },
        Input::SetKey { agent: agent(), key: "n".into(), value: json!(100) },
        Input::Key("E".into()),
        Input::Steer(Point::X),
        Input::Console { agent: agent(), lua: "bb.n = bb.n * 2".into() },
        Input::SaveAndRestore,
    ] {
        play.input(input).unwrap();
        trace.0.extend(Trace::more(&mut play, 5).0);
    }
    play.simulation.record_finals();
    trace.0.extend(Trace::more(&mut play, 0).0);
    (play.run_so_far(), trace)
}

#[test]
fn a_saved_run_replays_in_a_folder_that_has_none_of_its_files() {
    let ((run, trace), elsewhere) = (played(&counter()), Folder::new());
    assert_eq!(trace.last("a")["bb"]["n"], 240);
    run.save(&elsewhere.path("a.run.json")).unwrap();
    assert!(elsewhere.read("a.run.json").len() < 2000);
    let replay = elsewhere.pleach(&["run", "--replay", "a.run.json", "--trace", "trace.jsonl"]);
    assert_eq!(replay.code, 0, "{}", replay.err);
    assert_eq!(Trace::parse(&elsewhere.read("trace.jsonl")), trace);
}

#[test]
fn a_replay_with_changed_files_keeps_the_inputs_and_marks_the_first_difference() {
    let folder = counter();
    let (run, _) = played(&folder);
    let (first, _) = record(&run, Vec::new(), RECORDING_LIMIT);
    let again = |source: &str| {
        folder.script("count", source);
        record(&run.with_files(folder.project()), first.digests.clone(), RECORDING_LIMIT)
    };
    assert_eq!(again(&format!("-- A comment.\n{COUNTER}")).0.differs_at, None);
    let (changed, seen) = again(&COUNTER.replace("+ 1;", "+ (world.tick == 27 and 2 or 1);"));
    assert_eq!(changed.differs_at, Some(27));
    assert_eq!(seen[31].watched.as_ref().unwrap().bb["n"], 241);
}

#[test]
fn saving_a_run_replaces_no_other_kind_of_file() {
    let folder = counter();
    let refusal = played(&folder).0.save(&folder.path("lua/count.lua")).unwrap_err();
    assert!(
        refusal.contains("is a script of the project") && folder.read("lua/count.lua") == COUNTER
    );
}

#[test]
fn a_run_of_version_1_replays() {
    let (folder, run) = (Folder::new(), repository().join("tests/fixtures/v1/run.json"));

    assert_eq!(folder.pleach(&["run", "--replay", run.to_str().unwrap(), "--trace", "t"]).code, 0);
    let trace = Trace::parse(&folder.read("t"));
    assert_eq!(
        (trace.prints(), &trace.last("a")["bb"]["n"]),
        (vec!["Bell\t\"]]é", "Key\tE"], &json!(240))
    );
}

#[test]
fn a_damaged_run_is_refused_with_its_line() {
    let (folder, good) = (
        Folder::new(),
        std::fs::read_to_string(repository().join("tests/fixtures/v1/run.json")).unwrap(),
    );
    for (from, to, cause) in [
        ("\"tick\": 6", "\"tick\": 60", "not in the order"),
        ("\"seed\": 9", "\"seed\": \"9\"", "number"),
        ("\"version\": 1", "\"version\": 4", "newer"),
    ] {
        let refusal = folder
            .write("r.json", good.replacen(from, to, 1))
            .pleach(&["run", "--replay", "r.json"]);
        assert!(
            refusal.code != 0 && refusal.err.contains("r.json:") && refusal.err.contains(cause),
            "{}",
            refusal.err
        );
    }
}

#[test]
fn a_replay_says_where_it_departs_from_what_was_recorded() {
    let folder =
        Folder::with_root(action("n", "std/move_to", json!({ "target": { "x": 4.5, "y": 0.5 } })));
    let map = |middle: &str| format!("height 2\nwidth 5\nmap\n..{middle}..\n.....\n");
    folder.write("assets/maps/m.map", map(".")).scene(json!({ "map": { "file": "m.map" } }));
    assert_eq!(folder.pleach(&["run", "s", "--ticks", "60", "--save", "r.json"]).code, 0);
    assert_eq!(folder.pleach(&["run", "--replay", "r.json", "--ticks", "90"]).err, "");
    let replay = folder.write("assets/maps/m.map", map("@")).pleach(&["run", "--replay", "r.json"]);
    assert_one(&[replay.err], &["departs from the recorded run at tick 1 ", "where agents stand"]);
}

#[test]
fn runs_of_versions_2_and_3_replay_as_they_were_recorded() {
    let folder = Folder::new();
    for version in ["v2", "v3"] {
        let run = repository().join("tests/fixtures").join(version).join("run.json");
        let replay = folder.pleach(&["run", "--replay", run.to_str().unwrap()]);
        assert_eq!((replay.code, replay.err.as_str(), replay.out.contains("Bell")), (0, "", true));
    }
    folder.write("r.json", include_str!("../../fixtures/v3/run.json").replacen("Bell", "Horn", 1));
    assert_one(
        &[folder.pleach(&["run", "--replay", "r.json"]).err],
        &["at tick 2 ", "what agents do"],
    );
}

#[test]
fn a_proofs_story_of_version_2_replays_with_its_surprise_and_its_draw() {
    let story = repository().join("tests/fixtures/v2/story.json");
    let replay = Folder::new().pleach(&["run", "--replay", story.to_str().unwrap()]);
    assert_one(&[replay.out], &["hero's cursed becomes true", "a draw goes another way"]);
    assert_one(&[replay.err], &["“hero: t succeeds within 5 s” is broken"]);
}

#[test]
fn a_wrapper_that_changes_no_action_is_no_departure() {
    let wait = action("n", "std/wait", json!({ "seconds": 0.2 }));
    let folder = Folder::with_root(wait.clone());
    assert_eq!(folder.pleach(&["run", "s", "--ticks", "20", "--save", "r.json"]).code, 0);
    let replay_with = |root| {
        let mut run: serde_json::Value = serde_json::from_str(&folder.read("r.json")).unwrap();
        run["files"]["trees"]["t"] = json!(tree_file(root).to_string());
        folder.json("edited.json", &run).pleach(&["run", "--replay", "edited.json"]).err
    };
    assert_eq!(replay_with(with(parent("force", [wait]), json!({ "result": "success" }))), "");
    assert_one(&[replay_with(action("n", "std/wait", json!({})))], &["departs"]);
}
