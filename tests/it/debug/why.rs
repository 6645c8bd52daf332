use pleach::debug::{Inquiry, Insight};
use pleach::explore::Playthrough;
use pleach::explore::{Run, TreeUse};
use pleach::nav::BodyId;
use serde_json::{Value, json};

use crate::support::*;

fn leaf(id: &str, fields: Value) -> Value {
    with(with(action(id, "idle", json!({})), json!({ "name": id })), fields)
}

fn folder(root: Value) -> Folder {
    let folder = Folder::with_root(with(root, json!({ "name": "top" })));
    folder.script("idle", "function update() bb.age = world.tick end");
    folder.scene(json!({ "agents": [{ "name": "a", "trees": ["t"], "at": [0.5, 0.5], "bb": { "gold": 3, "age": 0 } }] }));
    folder
}

fn insight(folder: &Folder, ticks: u64) -> Insight {
    Inquiry { run: Run { ticks, ..Run::new(folder.project(), "s", 1) }, agent: BodyId(0) }
        .answer()
        .unwrap()
}

#[track_caller]
fn assert_why(folder: &Folder, ticks: u64, id: &str, parts: &[&str]) {
    let reasons =
        insight(folder, ticks).why(&TreeUse::root("t"), folder.project().tree("t").unwrap(), id);
    let lines: Vec<_> = reasons
        .iter()
        .map(|reason| format!("{}: {} {}", reason.tick, reason.words, reason.grounds.join("; ")))
        .collect();
    assert_one(&lines, parts);
}

fn priority(interrupt: bool, when: &str) -> Folder {
    let children = [
        leaf("urgent", json!({ "when": when })),
        leaf("chore", json!({})),
        leaf("last", json!({})),
    ];
    folder(with(
        parent("selector", children),
        json!({ "mode": "priority", "interrupt": interrupt }),
    ))
}

#[test]
fn a_false_guard_is_named_with_the_values_that_it_read() {
    assert_why(
        &priority(false, "bb.gold > 5"),
        9,
        "urgent",
        &["1: It was skipped", "“gold is above 5” was false: gold was 3"],
    );
    let folder = folder(parent(
        "sequence",
        [
            with(
                parent("sequence", [leaf("inner", json!({}))]),
                json!({ "name": "shop", "script": "rich" }),
            ),
            leaf("rest", json!({})),
        ],
    ));
    folder.script("rich", "function detect() return bb.gold > 9 end");
    assert_why(
        &folder,
        2,
        "inner",
        &["Its parent, “shop”, was not entered", "the test of rich was false: gold was 3"],
    );
}

#[test]
fn an_interrupt_that_does_not_fire_is_explained() {
    assert_why(
        &priority(false, "bb.age > 3"),
        9,
        "urgent",
        &["cannot break in on “chore”", "“interrupt”"],
    );
    assert_why(
        &priority(true, "bb.age > 30"),
        9,
        "urgent",
        &["9: It did not interrupt: it could not run", "age was 8"],
    );
    assert_why(&priority(true, "false"), 9, "last", &["“chore” comes before it"]);
}

#[test]
fn an_aborted_node_names_who_aborted_it() {
    assert_why(
        &priority(true, "bb.age > 3"),
        9,
        "chore",
        &["5: It was broken off", "“urgent” interrupted", "age was 4"],
    );
    let timed =
        folder(with(parent("timeout", [leaf("slow", json!({}))]), json!({ "seconds": 0.2 })));
    assert_why(&timed, 9, "slow", &["It was broken off", "“top”", "time ran out"]);
    let rechecked = folder(parent(
        "sequence",
        [leaf("young", json!({ "when": "bb.age < 3", "recheck": true }))],
    ));
    assert_why(
        &rechecked,
        9,
        "young",
        &["It was broken off", "the recheck of “young” failed", "age was 3"],
    );
}

#[test]
fn a_draw_gives_its_odds_to_the_winner_and_the_loser() {
    let children = [
        leaf("rare", json!({ "weight": 1 })),
        leaf("usual", json!({ "weight": { "expr": "bb.gold * 333" } })),
    ];
    let folder = folder(with(parent("selector", children), json!({ "mode": "weighted" })));
    assert_why(&folder, 2, "rare", &["The draw went to “usual”", "“rare” 0.1%, “usual” 99.9%"]);
    assert_why(&folder, 2, "usual", &["won the draw", "came to 999: gold was 3"]);
}

#[test]
fn a_tick_is_told_step_by_step_and_each_key_has_its_writer() {
    let insight = insight(&priority(true, "bb.age > 3"), 5);
    let beats: Vec<_> = insight
        .beats
        .iter()
        .map(|beat| format!("{}: {} {}", beat.node.label, beat.words, beat.bb["age"]))
        .collect();
    let place = |part: &str| {
        beats
            .iter()
            .position(|beat| beat.contains(part))
            .unwrap_or_else(|| panic!("no {part} in {beats:#?}"))
    };
    assert!(["was true", "chore: was broken off 4", "urgent: entered 4"].map(place).is_sorted());
    let writers = insight
        .writers
        .iter()
        .map(|(key, (reason, _))| format!("{key} {} {}", reason.tick, reason.words));
    assert_eq!(Vec::from_iter(writers), ["age 4 “chore”, in update", "gold 0 its starting value"]);
}

#[test]
fn two_uses_of_one_subtree_have_their_own_results_and_reasons() {
    let call = |id, least| json!({ "id": id, "kind": "subtree", "tree": "buy", "args": { "least": least } });
    let folder = folder(parent("parallel", [call("dear", 9), call("cheap", 1)]));
    let inner = tree_file(leaf("pay", json!({ "when": "bb.gold > args.least" })));
    folder.json("trees/buy.json", &with(inner, json!({ "args": { "least": { "default": 0 } } })));
    let project = folder.project();
    let mut play = Playthrough::new(&project, "s", 1).unwrap();
    let viewer = pleach::debug::Viewer::attach(&play);
    viewer.watch(Some(BodyId(0)), Default::default);
    play.step().unwrap();
    let watched = viewer.snapshot(&play, &Default::default()).watched.unwrap();
    let [dear, cheap] =
        ["dear", "cheap"].map(|id| watched.use_of("buy", &[("t".into(), id.into())]));
    assert_eq!(watched.use_of("buy", &[]), cheap);
    assert_eq!(watched.results.get(&dear.node("pay")), Some(&(pleach::Status::Skipped, 1)));
    assert_eq!(watched.results.get(&cheap.node("pay")), None);
    assert!(
        watched.running.contains(&cheap.node("pay"))
            && !watched.running.contains(&dear.node("pay"))
    );

    let words = |used| {
        let reasons = insight(&folder, 1).why(used, project.tree("buy").unwrap(), "pay");
        Vec::from_iter(reasons.into_iter().map(|reason| reason.words))
    };
    assert_eq!(words(&dear), ["It was skipped."]);
    assert_eq!(words(&cheap), ["It is running.", "It was entered."]);
}

#[test]
fn the_kinds_for_days_and_quests_say_why_a_child_ran_or_did_not() {
    let day = folder(parent(
        "schedule",
        [leaf("lunch", json!({ "hours": [12, 13] })), leaf("work", json!({}))],
    ));
    assert_why(&day, 3, "lunch", &["outside its hours"]);
    let needs = [
        leaf("eat", json!({ "score": 4 })),
        leaf("sleep", json!({ "score": { "expr": "bb.age" } })),
    ];
    let needs =
        folder(with(parent("selector", needs), json!({ "mode": "utility", "interrupt": true })));
    assert_why(&needs, 9, "eat", &["It was broken off", "“sleep” outscored it"]);
    let phases = folder(parent(
        "states",
        [
            leaf("calm", json!({ "next": [{ "to": "angry", "when": "bb.age > 3" }] })),
            leaf("angry", json!({})),
        ],
    ));
    assert_why(&phases, 9, "calm", &["It was broken off", "to “angry”", "age was 4"]);
}

#[test]
fn an_interrupt_that_was_held_off_names_the_node_that_held_it() {
    let children = [
        leaf("urgent", json!({ "when": "world.tick > 2" })),
        leaf("windup", json!({ "uninterruptible": true })),
    ];
    let selector =
        with(parent("selector", children), json!({ "mode": "priority", "interrupt": true }));
    assert_why(
        &folder(selector),
        5,
        "urgent",
        &["5: It would have taken over, but “windup” is uninterruptible."],
    );
}

#[test]
fn every_row_of_a_test_shows_its_value_and_the_one_that_decided_is_marked() {
    let folder = priority(false, "bb.gold > 1 and agent.health < 30 and bb.age == 0");
    let rows = [
        "\ngold is above 1: yes (gold was 3)",
        "\n→ health is below 30: no (health was 100)",
        "\nage is 0: yes",
    ];
    assert_why(&folder, 3, "urgent", &rows);
}

#[test]
fn a_detect_tells_what_it_read_of_the_world() {
    let folder = folder(parent(
        "sequence",
        [leaf("circle", json!({ "script": "near" })), leaf("rest", json!({}))],
    ));
    folder.script("near", "function detect() return agent:distance_to({ x = 4.5, y = 0.5 }) < 2 end function update() end");
    assert_why(&folder, 3, "circle", &["the test of near was false", "agent:distance_to(…) was 4"]);
}

#[test]
fn a_node_that_waits_says_what_for_and_names_the_near_miss() {
    let folder = Folder::with_root(action("n", "std/wait_event", json!({ "event": "Bell" })));
    let agents = json!([{ "name": "a", "trees": ["t"] }, { "name": "b", "trees": ["t"] }]);
    for (event, to, miss) in
        [("Bell", "b", "Bell went to b"), ("Bel", "a", "which is spelt otherwise")]
    {
        folder.scene(
            json!({ "agents": agents, "events": [{ "event": event, "to": to, "tick": 4 }] }),
        );
        assert_why(&folder, 10, "n", &["it waits for Bell", miss]);
    }
}
