//! Slips that run with no error, and that `check` warns of.

use serde_json::{Value, json};

use crate::support::*;

/// `make(true)` has the slip, and `make(false)` is mended.
#[track_caller]
fn assert_warns(words: &str, make: impl Fn(bool) -> Folder) {
    let problems = make(true).problems();
    assert!(
        problems.len() == 1 && problems[0].starts_with("Warning") && problems[0].contains(words),
        "{problems:#?}"
    );
    assert_eq!(make(false).problems(), [""; 0]);
}

fn wait() -> Value {
    json!({ "kind": "action", "script": "std/wait" })
}

#[test]
fn a_key_that_is_only_ever_added_to() {
    let adders = [
        action("n", "std/add", json!({ "key": "gold" })),
        action("n", "std/set", json!({ "key": "gold", "value": { "expr": "bb.gold + 1" } })),
        action("n", "s", json!({})),
    ];
    for adder in adders {
        assert_warns("\"gold\" is only ever added to", |slips| {
            let (folder, declared) = (
                Folder::with_root(json!(null)),
                if slips { json!({}) } else { json!({ "gold": { "default": 0 } }) },
            );
            folder.json(
                "trees/t.json",
                &with(tree_file(adder.clone()), json!({ "blackboard": declared })),
            );
            (adder["script"] == "s")
                .then(|| folder.script("s", "function enter() bb.gold = bb.gold + 1 end"));
            folder
        });
    }
}

#[test]
fn plain_text_that_looks_like_an_expression() {
    assert_warns("is the plain text \"agent.name\"", |slips| {
        let text = if slips { "agent.name" } else { "Hello, world. Ask the agent: he knows" };
        Folder::with_root(action("n", "std/say", json!({ "text": text })))
    });
}

#[test]
fn a_test_that_was_left_half_filled_in() {
    for (when, words) in [
        ("agent:quest_status(\"\") == \"\"", "“quest … is …” is not filled in"),
        ("agent.moving or agent:can_see(\"\")", "“is moving or sees …” is not filled in"),
    ] {
        assert_warns(words, |slips| {
            let when = if slips { when } else { "agent.name ~= \"\"" };
            Folder::with_root(with(wait(), json!({ "when": when })))
        });
    }
}

#[test]
fn an_unknown_place_that_is_passed_through_arguments() {
    for is_from_the_scene in [false, true] {
        assert_warns("tavren", |slips| {
            let (place, handed) =
                (json!(if slips { "tavren" } else { "tavern" }), json!({ "expr": "args.place" }));
            let call = |tree: &str, place: &Value| json!({ "kind": "subtree", "tree": tree, "args": { "place": place } });
            let (folder, declared) =
                (Folder::new(), json!({ "args": { "place": { "default": "tavern" } } }));
            let roots = [
                ("t", call("visit", if is_from_the_scene { &handed } else { &place })),
                ("visit", call("walk", &handed)),
                ("walk", action("n", "std/move_to", json!({ "target": handed }))),
            ];
            for (name, root) in roots {
                folder
                    .json(&format!("trees/{name}.json"), &with(tree_file(root), declared.clone()));
            }
            folder.scene(json!({ "places": { "tavern": [1, 1] }, "agents": [{ "name": "a", "trees": ["t"], "args": { "place": place } }] }));
            folder
        });
    }
}

#[test]
fn a_condition_under_an_invert_that_a_recheck_or_an_interrupt_cannot_see() {
    let branch = |slips: bool| {
        let condition = json!({ "kind": "condition", "when": "world.hour > 9", "negate": !slips });
        parent("sequence", [if slips { parent("invert", [condition]) } else { condition }, wait()])
    };
    assert_warns("recheck cannot see the condition", |slips| {
        Folder::with_root(with(branch(slips), json!({ "recheck": true })))
    });
    assert_warns("interrupt cannot see the condition", |slips| {
        let alarm = with(branch(slips), json!({ "when": "world.day > 1" }));
        Folder::with_root(with(
            parent("selector", [alarm, wait()]),
            json!({ "mode": "priority", "interrupt": true }),
        ))
    });
}

#[test]
fn the_same_tree_twice_on_one_agent() {
    assert_warns("has the tree \"t\" twice", |slips| {
        let folder = Folder::with_root(wait());
        folder.scene(
            json!({ "agents": [{ "name": "a", "trees": vec!["t"; 1 + usize::from(slips)] }] }),
        );
        folder
    });
}
