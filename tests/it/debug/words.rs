//! What the log, the timeline and `pleach run` say of a run.

use serde_json::json;

use crate::support::*;

#[test]
fn a_step_is_told_with_its_part_of_the_day_and_the_values_that_it_came_to() {
    let lunch = json!({ "kind": "subtree", "name": "Lunch", "tree": "visit", "args": { "place": "tavern" } });
    let folder = Folder::with_root(parent("schedule", [lunch]));
    let steps = [
        action("go", "std/move_to", json!({ "target": { "expr": "args.place" } })),
        action("eat", "std/wait", json!({ "seconds": { "expr": "10 / 3" } })),
    ];
    folder.json(
        "trees/visit.json",
        &with(tree_file(parent("sequence", steps)), json!({ "args": { "place": {} } })),
    );
    let told = folder
        .scene(json!({ "places": { "tavern": [2, 2] } }))
        .pleach(&["run", "s", "--ticks", "40"])
        .out;
    let lines = Vec::from_iter(told.lines());
    assert_one(&lines, &["Lunch: move to tavern"]);
    assert_one(&lines, &["Lunch: wait 3.33 s"]);
    assert!(!told.contains("args") && !told.contains("MoveFinish"), "{told}");
}

#[test]
fn an_error_about_a_missing_value_names_the_key() {
    for (node, words) in [
        (json!({ "kind": "condition", "when": "bb.gold > 3" }), "the key \"gold\" has no value"),
        (
            json!({ "kind": "condition", "when": "3 <= shared['the hour']" }),
            "the shared key \"the hour\" has no value",
        ),
        (action("n", "s", json!({})), "the key \"age\" has no value"),
        (
            action("n", "far", json!({ "way": { "expr": "bb.home" } })),
            "the key \"home\" has no value",
        ),
    ] {
        let trace = Folder::with_root(node)
            .script("s", "function enter()\n  return bb.age < 3\nend")
            .script("far", "meta = { params = { { name = 'way' } } }\nfunction enter()\n  return params.way > 3\nend")
            .run(1);
        assert_one(&trace.texts("error", "message"), &[words]);
    }
}
