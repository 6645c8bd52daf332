//! What a proof covers, and what it says of that.

use std::collections::BTreeSet;

use pleach::explore::proof::Proof;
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
        let proof = Proof::new(shape.folder(forbidden).project(), "s", 100);
        let (report, sums) = (proof.run(&Default::default()).unwrap(), shape.sums());
        prop_assert_eq!(report.findings.is_empty(), !sums.contains(&forbidden), "{}", report);
        if report.findings.is_empty() {
            prop_assert_eq!((report.is_whole, report.stories), (true, sums.len() as u64));
        }
        verdicts
            .borrow_mut()
            .insert(report.findings.first().map(|finding| finding.departures.min(2)));
        Ok(())
    });
    outcome.unwrap();
    assert_eq!(
        verdicts.into_inner().len(),
        4,
        "some cases are sound, and some need none, one or more departures"
    );
}

fn three_dice() -> Folder {
    Shape::All(vec![Shape::Roll(4); 3]).folder(99)
}

#[test]
fn it_claims_only_what_it_played() {
    let folder = three_dice();
    let headlines = [1, 9, 10, 37, 63, 64].map(|stories| prove(&folder, stories).headline());
    let claims = [
        "1 story, which are not yet all",
        "9 stories, which are not yet all",
        "10 stories, among them all with up to 1 departure.",
        "37 stories, among them all with up to 2 departures.",
        "63 stories, among them all with up to 2 departures.",
        "in all 64 stories.",
    ];
    headlines
        .iter()
        .zip(claims)
        .for_each(|(headline, claim)| assert!(headline.contains(claim), "{headline}"));
}

#[test]
fn the_report_is_the_same_on_any_threads_and_from_parts() {
    let folder = three_dice();
    let printed =
        |args: &[&str]| folder.pleach(&[&["prove", "s", "--ticks", "20"], args].concat()).out;
    assert_eq!(
        printed(&["--stories", "30", "--threads", "1"]),
        printed(&["--stories", "30", "--threads", "5"])
    );
    assert!(printed(&["--part", "1/2", "--json", "a.json"]).contains("only part 1 of 2"));
    printed(&["--part", "2/2", "--json", "b.json"]);
    assert_eq!(folder.pleach(&["prove", "--add", "b.json", "a.json"]).out, printed(&[]));
    assert!(
        folder
            .pleach(&["prove", "--add", "a.json", "a.json"])
            .err
            .contains("part 1 would be counted twice")
    );
    let released = folder.write(
        "old.json",
        std::fs::read(repository().join("tests/fixtures/v1/proof.json")).unwrap(),
    );
    assert!(released.pleach(&["prove", "--add", "old.json"]).out.contains("up to 1 departure"));
}

#[test]
fn an_event_is_tried_at_both_ends_of_its_window_and_at_a_late_moment_as_one_departure() {
    for (bad, when) in
        [("world.tick == 200", "09:00"), ("world.tick == 400", "10:00"), ("bb.brief", "09:57")]
    {
        let wait = |seconds| json!({ "kind": "action", "script": "std/wait", "params": { "seconds": seconds } });
        let brief = |value| json!({ "kind": "action", "script": "std/set", "params": { "key": "brief", "value": value } });
        let bell = parent(
            "sequence",
            [
                action("hear", "std/wait_event", json!({ "event": "Bell" })),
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
        let report = Proof::new(folder.project(), "s", 420).run(&Default::default()).unwrap();
        assert!(
            report.findings[0].departures == 1 && report.findings[0].when.ends_with(when),
            "{report}"
        );
    }
}

#[test]
fn a_quest_is_proved_inside_a_village_and_a_thief_is_not_left_out() {
    let folder = Folder::with_root(parent(
        "sequence",
        [
            action("n", "std/wait", json!({})),
            with(action("never", "std/say", json!({ "text": "Rich" })), json!({ "when": "false" })),
        ],
    ));
    let idle = action("idle", "std/wait_random", json!({}));
    let steal = with(
        action("steal", "std/take", json!({ "item": "gold", "from": "a" })),
        json!({ "chance": 1e-6 }),
    );
    folder
        .json("trees/idle.json", &with(tree_file(idle), json!({ "loop": true })))
        .tree("steal", parent("sequence", [steal]));
    let scene = |thief: &[&str]| {
        let agents = json!([{ "name": "a", "trees": ["t"], "items": { "gold": 1 } }, { "name": "villager", "count": 30, "trees": ["idle"] }, { "name": "thief", "trees": thief }]);
        folder.scene(json!({ "agents": agents, "rules": [{ "agent": "a", "always": "agent:carries('gold') == 1" }] }));
        Proof::new(folder.project(), "s", 100).run(&Default::default()).unwrap().to_string()
    };
    let report = scene(&[]);
    for part in [
        "in its only story",
        "kept to the choices of a,",
        "31 other agents",
        "No story reached\n  “Say “Rich”” in t",
    ] {
        assert!(report.contains(part), "{part} in {report}");
    }
    assert!(scene(&["steal"]).contains("for thief, a chance of 0.0001% comes up"));
}

#[test]
fn the_sample_quests_keep_their_rules() {
    for (scene, stories, covered) in
        [("smithy", 150, 1), ("quest", 60, 1), ("kill_quest", 20, 0), ("shop", 10, 0)]
    {
        let report = Proof { stories, ..Proof::new(samples(), scene, 1200) }
            .run(&Default::default())
            .unwrap();
        assert!(
            report.findings.is_empty()
                && !report.rules.is_empty()
                && report.covered >= Some(covered),
            "{report}"
        );
    }
}
