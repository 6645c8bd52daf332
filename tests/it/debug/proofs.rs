//! What a proof covers, and what it says of that.

use std::collections::BTreeSet;

use pleach::explore::proof::{Outcome, Proof};
use pleach::project::check;
use proptest::prelude::*;
use serde_json::{Value, json};

use super::{prove, samples};
use crate::support::*;

/// A small tree whose leaves add to `n`.
#[derive(Clone, Debug)]
enum Shape {
    Add(u32),
    Roll(u32),
    Maybe(Box<Shape>),
    All(Vec<Shape>),
    Draw(Vec<Shape>),
    Ask(Vec<Shape>),
}

impl Shape {
    fn node(&self) -> Value {
        let add = |amount: Value| json!({ "kind": "action", "script": "std/add", "params": { "key": "n", "amount": amount } });
        let branches = |shapes: &[Shape], field: fn(u32) -> Value| {
            Vec::from_iter(
                shapes
                    .iter()
                    .zip(0..)
                    .map(|(shape, place)| with(parent("sequence", [shape.node()]), field(place))),
            )
        };
        match self {
            Self::Add(amount) => add(json!(amount)),
            Self::Roll(sides) => add(json!({ "expr": format!("math.random({sides})") })),
            Self::Maybe(shape) => with(
                parent(
                    "selector",
                    [
                        with(parent("sequence", [shape.node()]), json!({ "chance": 0.01 })),
                        add(json!(0)),
                    ],
                ),
                json!({ "mode": "priority" }),
            ),
            Self::All(shapes) => parent("sequence", shapes.iter().map(Self::node)),
            Self::Draw(shapes) => with(
                parent(
                    "selector",
                    branches(shapes, |place| json!({ "weight": 1000u32.pow(place) })),
                ),
                json!({ "mode": "weighted" }),
            ),
            Self::Ask(shapes) => with(
                parent(
                    "choice",
                    branches(shapes, |place| json!({ "option": format!("Answer {place}") })),
                ),
                json!({ "script": "std/ask", "params": { "npc": "a" } }),
            ),
        }
    }

    /// What it adds, once for each way that it can go.
    fn sums(&self) -> Vec<u32> {
        match self {
            Self::Add(amount) => vec![*amount],
            Self::Roll(sides) => (1..=*sides).collect(),
            Self::Maybe(shape) => [shape.sums(), vec![0]].concat(),
            Self::Draw(shapes) | Self::Ask(shapes) => shapes.iter().flat_map(Self::sums).collect(),
            Self::All(shapes) => shapes.iter().fold(vec![0], |sums, shape| {
                sums.iter()
                    .flat_map(|sum| shape.sums().into_iter().map(move |more| sum + more))
                    .collect()
            }),
        }
    }

    /// The sum must never come to `forbidden`.
    fn folder(&self, forbidden: u32) -> Folder {
        let done = json!({ "kind": "action", "script": "std/set", "params": { "key": "done", "value": true } });
        let folder = Folder::with_root(parent("sequence", [self.node(), done]));
        let rule = json!({ "agent": "a", "always": format!("not bb.done or bb.n ~= {forbidden}") });
        folder.scene(json!({ "agents": [{ "name": "a", "trees": ["t"], "bb": { "n": 0 } }], "rules": [rule] }));
        folder
    }
}

#[test]
fn verdicts_on_random_trees_are_those_of_plain_enumeration() {
    let shapes = prop_oneof![(0..4u32).prop_map(Shape::Add), (2..4u32).prop_map(Shape::Roll)]
        .prop_recursive(3, 8, 3, |inner| {
            let some = || prop::collection::vec(inner.clone(), 2..4);
            prop_oneof![
                inner.clone().prop_map(|shape| Shape::Maybe(shape.into())),
                some().prop_map(Shape::All),
                some().prop_map(Shape::Draw),
                some().prop_map(Shape::Ask)
            ]
        });
    let verdicts = std::cell::RefCell::new(BTreeSet::new());
    let cases = (shapes.prop_filter("small", |shape| shape.sums().len() <= 40), 0..7u32);
    let outcome = seeded(60).run(&cases, |(shape, forbidden)| {
        let report = prove(&shape.folder(forbidden), 10_000);
        let wanted =
            if shape.sums().contains(&forbidden) { Outcome::Fault } else { Outcome::Proved };
        prop_assert_eq!(report.outcome(), wanted, "{}", report);
        verdicts.borrow_mut().insert(wanted);
        Ok(())
    });
    outcome.unwrap();
    assert_eq!(verdicts.into_inner().len(), 2, "some cases are sound, and some are not");
}

fn leaf(script: &str, params: Value) -> Value {
    json!({ "kind": "action", "script": format!("std/{script}"), "params": params })
}

/// Quests that share nothing but the gold that they pay. Each is begun, found and handed in.
fn errands(count: usize) -> Folder {
    let folder = Folder::new();
    let names = Vec::from_iter((0..count).map(|number| format!("q{number}")));
    let mut agents =
        vec![json!({ "name": "hero", "trees": names, "player": true, "at": [0.5, 0.5] })];
    let mut items = json!({});
    for (number, name) in names.iter().enumerate() {
        let giver = format!("giver {name}");
        let steps = [
            leaf("wait_interact", json!({ "with": giver })),
            leaf("quest_stage", json!({ "quest": name, "stage": "Find it" })),
            leaf(
                "objective",
                json!({ "quest": name, "text": "It", "item": format!("{name} item") }),
            ),
            leaf("quest_stage", json!({ "quest": name, "stage": "Go back" })),
            leaf("wait_interact", json!({ "with": giver })),
            leaf("take", json!({ "item": "gold" })),
            leaf("quest_end", json!({ "quest": name })),
        ];
        folder.tree(name, parent("sequence", steps));
        agents.push(json!({ "name": giver, "at": [number as f64 + 0.5, 3.5] }));
        items[format!("{name} item")] = json!({ "at": [number as f64 + 0.5, 6.5] });
    }
    folder.scene(json!({ "version": 2, "agents": agents, "items": items }));
    folder
}

fn suggested(folder: &Folder) -> Proof {
    let project = folder.project();
    let suggested = project.suggestions(&check(&project), project.scene("s").unwrap());
    Proof { suggested, ..Proof::new(project, "s") }
}

#[test]
fn quests_that_share_only_an_untested_count_are_proved_apart() {
    let [two, eight] =
        [2, 8].map(|count| suggested(&errands(count)).run(&Default::default()).unwrap());
    assert_eq!(
        (eight.outcome(), eight.situations),
        (Outcome::Proved, two.situations * 4),
        "{eight}"
    );
    let stages = Vec::from_iter(
        eight.verdicts[0]
            .stages
            .iter()
            .map(|stage| (&*stage.words, Vec::from_iter(stage.next.clone()))),
    );
    assert_eq!(stages, [("", vec![1]), ("Find it", vec![2]), ("Go back", vec![3]), ("", vec![])]);
}

#[test]
fn a_search_that_reaches_a_limit_proves_nothing() {
    let folder = Folder::with_root(parent(
        "repeat",
        [parent("sequence", [leaf("add", json!({ "key": "n" })), leaf("wait", json!({}))])],
    ));
    folder.scene(json!({ "agents": [{ "name": "a", "trees": ["t"], "bb": { "n": 0 } }], "rules": [{ "agent": "a", "always": "bb.n * 2 >= 0" }] }));
    let usual = Proof::new(folder.project(), "s");
    for (proof, limit) in [
        (Proof { situations: 50, ..usual.clone() }, "situations"),
        (Proof { bytes: 20_000, ..usual.clone() }, "memory"),
        (Proof { ticks: Some(100), ..usual.clone() }, "time"),
    ] {
        let report = proof.run(&Default::default()).unwrap();
        assert!(
            report.situations <= 100
                && report.headline().contains(&format!("Not proved, since the limit of {limit}")),
            "{report}"
        );
    }
    let progress = std::sync::Arc::new(pleach::explore::sweep::Progress::default());
    progress.cancelled.store(true, std::sync::atomic::Ordering::Relaxed);
    assert!(
        usual.run(&progress).unwrap().headline().contains("Not proved, since it was cancelled")
    );

    let code = |more: &[&str]| {
        folder
            .pleach(&[&["prove", "s", "--stories", "9", "--junit", "out.xml"], more].concat())
            .code
    };
    assert!(code(&[]) == 0 && folder.read("out.xml").contains("<skipped"));
    assert!(code(&["--whole"]) == 1 && folder.read("out.xml").contains("<failure"));
    let unfinished = errands(1).pleach(&["prove", "s", "--suggested", "--stories", "2"]);
    assert!(
        unfinished.code == 1 && unfinished.out.contains("no way was found"),
        "{}",
        unfinished.out
    );
}

#[test]
fn a_number_that_cannot_be_tried_wherever_it_matters_is_not_proved() {
    for (draw, test, outcome) in [
        ("math.random()", "x > 2", Outcome::Proved),
        ("math.random(500)", "x == 501", Outcome::Proved),
        ("math.random(500)", "x == 377", Outcome::Fault),
        ("math.random()", "x > 0.41 and x < 0.411", Outcome::Fault),
        ("math.random()", "math.floor(x * 1e6) == 123457", Outcome::NotProved),
        ("math.random(100000)", "x * 2 == 77778", Outcome::NotProved),
    ] {
        let folder = Folder::with_root(action("n", "s", json!({})));
        folder.script("s", &format!("function enter() local x = {draw} bb.bad = {test} end"));
        folder.scene(json!({ "rules": [{ "agent": "a", "always": "not bb.bad" }] }));
        let report = prove(&folder, 10_000);
        assert_eq!(report.outcome(), outcome, "{draw}, {test}: {report}");
    }
}

#[test]
fn the_report_is_the_same_on_any_threads_and_from_parts() {
    let folder = errands(5);
    let printed =
        |args: &[&str]| folder.pleach(&[&["prove", "s", "--suggested"], args].concat()).out;
    assert_eq!(printed(&["--threads", "1"]), printed(&["--threads", "5"]));
    assert!(printed(&["--part", "1/2", "--json", "a.json"]).contains("only part 1 of 2"));
    printed(&["--part", "2/2", "--json", "b.json"]);
    assert_eq!(folder.pleach(&["prove", "--add", "b.json", "a.json"]).out, printed(&[]));
    assert!(
        folder
            .pleach(&["prove", "--add", "a.json", "a.json"])
            .err
            .contains("part 1 would be counted twice")
    );
    for (version, words) in
        [("v1", "no rule broke in 100 situations"), ("v2", "now nothing can finish")]
    {
        folder.write(
            "old.json",
            std::fs::read(repository().join(format!("tests/fixtures/{version}/proof.json")))
                .unwrap(),
        );
        assert!(folder.pleach(&["prove", "--add", "old.json"]).out.contains(words));
    }
}

#[test]
fn an_event_is_tried_at_both_ends_of_its_window_and_at_a_moment_between() {
    for (bad, when) in
        [("world.tick == 200", "09:00"), ("world.tick == 400", "10:00"), ("bb.brief", "09:57")]
    {
        let wait = |seconds| leaf("wait", json!({ "seconds": seconds }));
        let brief = |value| leaf("set", json!({ "key": "brief", "value": value }));
        let bell = parent(
            "sequence",
            [
                leaf("wait_event", json!({ "event": "Bell" })),
                with(action("n", "oops", json!({})), json!({ "when": bad })),
            ],
        );
        let folder = Folder::with_root(parent(
            "parallel",
            [bell, parent("sequence", [wait(19.45), brief(true), wait(0.1), brief(false)])],
        ));
        folder
            .script("oops", "function enter() error('oops') end")
            .scene(json!({ "events": [{ "between": ["09:00", "10:00"], "event": "Bell" }] }));
        let report = prove(&folder, 1000);
        assert!(
            report.findings.first().is_some_and(|finding| finding.when.ends_with(when)),
            "{bad}: {report}"
        );
    }
}

#[test]
fn a_quest_is_proved_inside_a_village_and_a_thief_is_not_left_out() {
    let never = with(
        action("never", "std/talk_to", json!({ "npc": "thief", "lines": "Rich." })),
        json!({ "when": "agent:carries('gold') > 5" }),
    );
    let folder = Folder::with_root(parent("sequence", [leaf("wait", json!({})), never]));
    let steal =
        with(leaf("take", json!({ "item": "gold", "from": "a" })), json!({ "chance": 1e-6 }));
    folder
        .json(
            "trees/idle.json",
            &with(tree_file(leaf("wait_random", json!({}))), json!({ "loop": true })),
        )
        .tree("steal", parent("sequence", [steal]));
    let scene = |thief: &[&str]| {
        let agents = json!([{ "name": "a", "trees": ["t"], "items": { "gold": 1 } }, { "name": "villager", "count": 30, "trees": ["idle"] }, { "name": "thief", "trees": thief }]);
        let rules = json!([{ "agent": "a", "always": "agent:carries('gold') == 1" }, { "agent": "a", "succeeds": "t" }]);
        prove(folder.scene(json!({ "agents": agents, "rules": rules })), 1000).to_string()
    };
    let report = scene(&[]);
    for part in [
        "Proved.",
        "1 tree that cannot matter",
        "No play reaches\n  “Talk to thief” in t\n  the line “Rich.” in t",
    ] {
        assert!(report.contains(part), "{part} in {report}");
    }
    assert!(scene(&["steal"]).contains("for thief, a chance of 0.0001% comes up"));
    folder
        .tree("idle", action("n", "s", json!({})))
        .script("s", "function enter() error('slip') end");
    assert!(scene(&[]).contains("slip"), "an error in a tree that cannot matter is still found");
}

#[test]
fn the_sample_quests_are_proved() {
    for scene in ["smithy", "quest", "kill_quest", "shop", "hamlet"] {
        let report = Proof::new(samples(), scene).run(&Default::default()).unwrap();
        assert!(report.outcome() == Outcome::Proved && !report.rules.is_empty(), "{report}");
        assert!(report.unreached_lines().next().is_none() && !report.has_open_lines, "{report}");
    }
}
