//! The kinds for quests and days: their checks, their file versions, and transitions through edits and merges.

use pleach::analysis::curve::Curve;
use pleach::merge::{diff, merge};
use pleach::scene::Scene;
use pleach::tree::{Edit, Node, Tree};
use serde_json::{Value, json};

use crate::support::*;

fn leaf(id: &str, fields: Value) -> Value {
    with(with(action(id, "std/wait", json!({})), json!({ "name": id })), fields)
}

#[track_caller]
fn assert_warns(faulty: Value, mended: Value, parts: &[&str]) {
    let problems = Folder::with_root(faulty).problems();
    assert_one(&problems, parts);
    assert_eq!((problems.len(), Folder::with_root(mended).problems()), (1, vec![]), "{problems:?}");
}

#[test]
fn a_state_that_nothing_leads_to_is_found() {
    let machine = |second_on| {
        let next = json!([{ "to": "b", "on": "success" }, { "to": "c", "on": second_on }]);
        parent(
            "states",
            [leaf("a", json!({ "next": next })), leaf("b", json!({})), leaf("c", json!({}))],
        )
    };
    assert_warns(machine("success"), machine("failure"), &["\"c\"", "leads to this state"]);
}

#[test]
fn lunch_below_a_shop_that_covers_its_hours_is_found() {
    let (shop, lunch) = (
        leaf("shop", json!({ "hours": [8, 18] })),
        leaf("lunch", json!({ "hours": ["12:00", "13:00"] })),
    );
    assert_warns(
        parent("schedule", [shop.clone(), lunch.clone()]),
        parent("schedule", [lunch, shop]),
        &["\"lunch\"", "“shop” is listed above"],
    );
}

#[test]
fn shelter_that_outlasts_the_rain_is_found() {
    let day = |recheck| {
        parent(
            "schedule",
            [
                leaf("shelter", json!({ "when": "world.rain", "recheck": recheck })),
                leaf("work", json!({})),
            ],
        )
    };
    assert_warns(day(false), day(true), &["\"shelter\"", "“world.rain”", "recheck"]);
}

#[test]
fn an_instant_entry_that_restarts_the_one_below_is_found() {
    let day = |once| {
        let greet = with(
            action("greet", "std/say", json!({ "text": "Morning" })),
            json!({ "hours": [8, 9], "once": once }),
        );
        parent("schedule", [greet, leaf("work", json!({}))])
    };
    assert_warns(day(false), day(true), &["\"greet\"", "starts “work” again"]);
}

#[test]
fn what_the_new_kinds_cannot_run_is_an_error() {
    let one = |kind, fields| parent(kind, [leaf("a", fields)]);
    for (root, cause) in [
        (one("schedule", json!({ "hours": [8, "08:00"] })), "hours"),
        (one("schedule", json!({ "hours": [8, "8 pm"] })), "time of day"),
        (one("schedule", json!({ "days": [0] })), "1 to 7"),
        (one("states", json!({ "next": [{ "to": "b", "on": "end" }] })), "\"b\""),
        (one("states", json!({ "next": [{ "to": "a" }] })), "when"),
        (
            with(one("states", json!({})), json!({ "from_any": [{ "to": "a", "on": "end" }] })),
            "from any state",
        ),
        (with(one("parallel", json!({})), json!({ "until": "some", "need": 2 })), "need"),
        (json!({ "kind": "await" }), "test"),
    ] {
        assert_one(&Folder::with_root(root).problems(), &["Error: trees/t.json", cause]);
    }
}

#[test]
fn a_file_is_written_at_the_newest_version_which_alone_is_no_fault_of_form() {
    let folder = Folder::with_root(leaf("a", json!({})));
    assert_eq!(folder.pleach(&["fmt"]).code, 0);
    let newest = folder.read("trees/t.json");
    assert!(newest.contains("\"version\": 3"));
    folder.write("trees/t.json", newest.replace("\"version\": 3", "\"version\": 1"));
    assert_eq!(folder.pleach(&["fmt", "--check"]).code, 0);
    assert_eq!(folder.pleach(&["fmt"]).code, 0);
    assert_eq!(folder.read("trees/t.json"), newest);
}

#[test]
fn a_file_of_version_1_keeps_its_own_data_under_names_that_are_now_taken() {
    let tree = tree_file(leaf("a", json!({ "next": "ask Ann", "days": 3 })));
    let tree = with(tree, json!({ "version": 1 }));
    let scene = json!({ "format": "pleach-scene", "version": 1, "items": ["sword"] });
    let data = |text: String| serde_json::from_str::<Value>(&text).unwrap();
    assert_eq!(data(Tree::read(&tree.to_string()).unwrap().write())["root"]["old_next"], "ask Ann");
    assert_eq!(data(Scene::read(&scene.to_string()).unwrap().write())["old_items"], scene["items"]);
}

/// States `a`, `b` and `c`, of which `a` leads to the other two.
fn machine() -> Tree {
    let next = json!([{ "to": "b", "on": "success" }, { "to": "c", "on": "failure" }]);
    Tree::from_json(tree_file(parent(
        "states",
        [leaf("a", json!({ "next": next })), leaf("b", json!({})), leaf("c", json!({}))],
    )))
    .unwrap()
}

fn targets(tree: &Tree) -> Vec<&str> {
    tree.node("a").unwrap().next.iter().map(|way| way.to.as_str()).collect()
}

#[test]
fn transitions_go_with_a_removed_state_also_when_the_other_side_of_a_merge_removed_it() {
    let base = machine();
    let without_b = base.edited([Edit::Remove { ids: ["b".to_owned()].into() }]).unwrap();
    assert_eq!(targets(&without_b), ["c"]);
    let renamed = Node { name: "Offer".into(), ..base.node("a").unwrap().clone() };
    let merged =
        merge(&base, &base.edited([Edit::Set { node: renamed.into() }]).unwrap(), &without_b)
            .unwrap();
    assert_eq!(
        (targets(&merged), merged.node("a").unwrap().name.as_str(), merged.conflicts.len()),
        (vec!["c"], "Offer", 0)
    );
}

#[test]
fn transitions_that_two_sides_add_to_one_state_are_both_kept_and_a_diff_names_their_states() {
    let base = machine();
    let adding = |to: &str, when: &str| {
        let mut node = base.node("a").unwrap().clone();
        node.next.push(serde_json::from_value(json!({ "to": to, "when": when })).unwrap());
        base.edited([Edit::Set { node: node.into() }]).unwrap()
    };
    let merged = merge(&base, &adding("c", "bb.hurt"), &adding("b", "bb.bored")).unwrap();
    assert_eq!((targets(&merged), merged.conflicts.len()), (vec!["b", "c", "c", "b"], 0));
    let changes =
        Vec::from_iter(diff(&base, &adding("c", "bb.hurt")).iter().map(ToString::to_string));
    assert_one(&changes, &["“c”", "hurt"]);
}

#[test]
fn a_curve_goes_to_lua_and_back_and_scores_along_its_lines() {
    let curve =
        Curve { key: "thirst".into(), points: vec![[-10.0, 0.0], [10.0, 1.0], [20.5, 0.25]] };
    assert_eq!(Curve::from_lua(&curve.to_lua()), Some(curve.clone()));
    assert_eq!(pleach::project::words::test_words(&curve.to_lua()), "by thirst");
    assert_eq!(Curve::from_lua(&format!("2 * {}", curve.to_lua())), None);
    let folder = Folder::with_root(action("n", "s", json!({})));
    folder.script("s", &format!("function enter() for _, value in ipairs {{ -99, 5, 99 }} do bb.thirst = value print({}) end end", curve.to_lua()));
    assert_eq!(folder.run(1).prints(), ["0", "0.75", "0.25"]);
}
