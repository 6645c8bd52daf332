//! `diff` and `merge` of variants, and of services.

use pleach::tree::{Edit, Side};
use serde_json::{Value, json};

use super::variants::{BASE, family, variant};
use crate::support::*;

fn overriding(overrides: Value) -> Value {
    variant("base", json!({ "overrides": overrides }))
}

/// The folder, whose `trees/t.json` is the merged file, and what the command said.
fn merged([base, ours, theirs]: [Value; 3]) -> (Folder, Output) {
    let folder = family();
    folder.json("old.json", &base).json("trees/t.json", &ours).json("theirs.json", &theirs);
    let output = folder.pleach(&["merge", "old.json", "trees/t.json", "theirs.json"]);
    (folder, output)
}

fn result(folder: &Folder) -> Value {
    serde_json::from_str(&folder.read("trees/t.json")).unwrap()
}

fn differences(old: &Value, new: &Value) -> Vec<String> {
    let folder = Folder::new();
    folder.json("old.json", old).json("new.json", new);
    folder.pleach(&["diff", "old.json", "new.json"]).out.lines().map(str::to_owned).collect()
}

fn branch(first: Value, more: &[&str]) -> Value {
    let others = more.iter().map(|id| action(id, "say", json!({ "text": id })));
    let inner = with(
        parent("sequence", [action("x", "say", first)].into_iter().chain(others)),
        json!({ "id": "inner" }),
    );
    parent("invert", [inner])
}

#[test]
fn changes_to_different_parts_of_a_variant_merge() {
    let (folder, output) = merged([
        overriding(
            json!({ "hit": { "name": "Hit" }, "attack": branch(json!({ "a": 1, "b": 1 }), &[]) }),
        ),
        overriding(
            json!({ "windup": { "params": { "pitch": null } }, "attack": branch(json!({ "a": 2, "b": 1 }), &["y"]) }),
        ),
        overriding(json!({
            "hit": { "name": "Hit", "required": true },
            "windup": { "params": { "text": "aim" } },
            "attack": branch(json!({ "a": 1, "b": 3 }), &["z"]),
        })),
    ]);
    assert_eq!(output.code, 0, "{}", output.err);
    let both = json!({
        "hit": { "required": true },
        "windup": { "params": { "pitch": null, "text": "aim" } },
        "attack": branch(json!({ "a": 2, "b": 3 }), &["y", "z"]),
    });
    assert_eq!(result(&folder), overriding(both));
}

#[test]
fn a_conflict_in_a_variant_can_be_settled_either_way() {
    let pitch = |pitch: Value| json!({ "windup": { "params": { "pitch": pitch } } });
    let inner = |a: i32| json!({ "attack": branch(json!({ "a": a }), &[]) });
    for sides in [
        [json!({}), pitch(json!(2)), pitch(Value::Null)],
        [pitch(json!(2)), pitch(json!(3)), json!({})],
        [json!({}), json!({ "attack": { "weight": 5 } }), inner(1)],
        [inner(1), inner(2), inner(3)],
    ] {
        let (folder, output) = merged(sides.clone().map(overriding));
        assert!(output.code == 1 && output.err.contains("the override of ["), "{}", output.err);
        assert_one(&folder.problems(), &["Error: trees/t.json", "merge conflict"]);
        let project = folder.project();
        for (side, wanted) in [(Side::Ours, &sides[1]), (Side::Theirs, &sides[2])] {
            let settled = project
                .variants
                .get("t")
                .unwrap()
                .edited(vec![Edit::Settle { index: 0, side }], &Default::default());
            let settled = settled.unwrap().variant;
            assert_eq!((&json!(settled.overrides), settled.conflicts.len()), (wanted, 0));
        }
    }
}

#[test]
fn a_file_that_one_side_made_a_variant_keeps_both_sides() {
    let whole: Value = serde_json::from_str(BASE).unwrap();
    let (folder, output) = merged([whole.clone(), whole.clone(), variant("base", json!({}))]);
    assert_eq!((output.code, result(&folder)), (0, variant("base", json!({}))));
    let noted = with(whole.clone(), json!({ "note": "Ours" }));
    let (folder, output) = merged([whole, noted, variant("base", json!({}))]);
    assert_eq!(output.code, 1);
    assert!(
        ["<<<<<<<", "Ours", "extends"]
            .iter()
            .all(|part| folder.read("trees/t.json").contains(part))
    );
}

#[test]
fn a_variants_changes_are_told_by_override() {
    let old = overriding(
        json!({ "windup": { "params": { "pitch": 2 } }, "attack": branch(json!({ "a": 1 }), &[]) }),
    );
    let new = json!({
        "loop": true,
        "overrides": {
            "windup": { "params": { "pitch": 3 } },
            "attack": branch(json!({ "a": 2 }), &[]),
            "hit": { "kind": "subtree", "tree": "shoot" },
        },
    });
    assert_eq!(
        differences(&old, &variant("base", new)),
        [
            "added “Shoot” in place of the base's [hit]",
            "changed the tree: loop is now true",
            "changed “Say 2” [x]: parameter \"a\" from 1 to 2",
            "changed the override of [windup]: parameter \"pitch\" from 2 to 3",
        ]
    );
}

#[test]
fn services_are_compared_and_merged_one_by_one() {
    let tree = |services: Value| {
        let root = json!({ "id": "top", "kind": "sequence", "services": services });
        with(tree_file(root), json!({ "version": 3 }))
    };
    let look = |range: i32, angle: i32| json!({ "id": "s", "script": "look", "params": { "angle": angle, "range": range } });
    let other = |id: &str| json!({ "id": id, "script": "hear", "every": 1 });
    let old = tree(json!([look(4, 90), other("gone")]));
    let ours = tree(json!([look(6, 90), other("mine")]));
    let theirs = tree(json!([look(4, 45), other("gone"), other("yours")]));
    assert_eq!(
        differences(&old, &ours),
        [
            "changed “Sequence” [top]: no longer has the service “Hear” [gone]",
            "changed “Sequence” [top]: in the service “Look” [s], parameter \"range\" from 4 to 6",
            "changed “Sequence” [top]: has a new service “Hear” [mine]",
        ]
    );
    let (folder, output) = merged([old, ours, theirs]);
    assert_eq!(output.code, 0, "{}", output.err);
    assert_eq!(result(&folder), tree(json!([look(6, 45), other("mine"), other("yours")])));
}
