//! Extracting a branch to a subtree, or inlining that again, changes nothing that a tree does.

use std::collections::HashMap;

use pleach::Spawn;
use pleach::project::extraction::extract;
use pleach::project::inlining::inline;
use pleach::tree::{Edit, FileId, Tree};
use proptest::strategy::{Strategy, ValueTree};
use serde_json::{Value, json};

use crate::runtime::invariants::{branch, label, play_trees};
use crate::support::*;

/// Most parents have no script.
fn unscript(node: &mut Value, random: &mut fastrand::Rng) {
    if !matches!(node["kind"].as_str(), Some("action" | "choice")) && random.u8(..5) > 0 {
        node.as_object_mut().unwrap().retain(|field, _| field != "script" && field != "params");
    }
    for child in node.get_mut("children").and_then(Value::as_array_mut).into_iter().flatten() {
        unscript(child, random);
    }
    if node["kind"] == "condition" && node["when"] == "" {
        node["when"] = json!("bb.flag");
    }
}

#[test]
fn a_random_tree_gives_the_same_trace_with_any_of_its_branches_extracted_and_inlined() {
    let folder = Folder::new();
    let project = folder.project();
    let mut inlined = 0;
    let mut runner = seeded(1);
    let mut random = fastrand::Rng::with_seed(3);
    let mut kept = HashMap::<String, usize>::new();
    let mut refused = 0;
    for seed in 0..220 {
        let mut root = branch(false).new_tree(&mut runner).unwrap().current();
        label(&mut root, "t".to_owned(), &mut HashMap::new());
        unscript(&mut root, &mut random);
        let file = with(tree_file(root), json!({ "version": 2, "loop": true }));
        let tree = Tree::read(&file.to_string()).unwrap();
        let events = Vec::from_iter((0..25).map(|_| random.u8(..6)));
        let before = play_trees(json!({ "t": file }), &events, seed);
        for node in tree.live_nodes().take(6) {
            let Ok((part, edits)) = extract(&project, &tree, &node.id, "part") else {
                refused += 1;
                continue;
            };
            let outer = tree.edited(edits).unwrap();
            let trees = json!({ "t": outer.to_json(), "part": part.to_json() });
            assert_eq!(play_trees(trees, &events, seed), before, "{} of {file}", node.id);
            let caller = outer.nodes().find(|node| node.tree == "part").unwrap();
            let with_part =
                (seed % 3 == 0).then(|| folder.write("trees/part.json", part.write()).project());
            if let Some(copy) =
                with_part.and_then(|project| inline(&project, &outer, &caller.id).ok())
            {
                let remove = Edit::Remove { ids: [caller.id.clone()].into() };
                let add =
                    Edit::Add { nodes: vec![copy.branch], to: outer.spot(&caller.id).unwrap() };
                let whole = outer.edited([remove, add]);
                let trees = json!({ "t": whole.unwrap().to_json() });
                assert_eq!(
                    play_trees(trees, &events, seed),
                    before,
                    "{} of {file}, inlined",
                    node.id
                );
                inlined += 1;
            }
            let parent = tree.parent(&node.id).map_or("none", |parent| parent.kind.word());
            *kept.entry(parent.to_owned()).or_default() += usize::from(before.len() > events.len());
        }
    }
    assert!(inlined > 150, "{inlined}");
    assert!(kept["states"] >= 10 && kept["choice"] >= 10, "{kept:?}");
    assert!(refused * 20 < kept.values().sum::<usize>(), "{refused} were refused, of {kept:?}");
}

#[test]
fn an_extraction_that_would_change_the_tree_is_refused_with_its_cause() {
    let wait = action("n", "std/wait", json!({}));
    let cooldown = json!({ "id": "n", "kind": "cooldown", "seconds": 1, "children": [action("m", "std/wait", json!({}))] });
    let watches_memory =
        with(wait, json!({ "next": [{ "end": "success", "when": "self.memory.done" }] }));
    for (root, cause) in [
        (
            parent("sequence", [json!({ "id": "n", "kind": "condition", "when": "true" })]),
            "its conditions",
        ),
        (parent("states", [cooldown]), "switch its Required on"),
        (parent("states", [watches_memory]), "its `self`"),
        (parent("sequence", [action("n", "counts", json!({}))]), "changes `args`"),
    ] {
        let folder = Folder::new();
        folder.json("trees/t.json", &with(tree_file(root), json!({ "version": 2 })));
        let project = folder.script("counts", "function enter() args.n = 1 end").project();
        let refusal = extract(&project, project.tree("t").unwrap(), "n", "part").unwrap_err();
        assert_one(&[refusal], &[cause]);
    }
}

#[test]
fn a_save_goes_on_after_any_node_has_been_extracted() {
    let pay = action("pay", "std/add", json!({ "key": "gold" }));
    let once = json!({ "id": "once", "kind": "limit", "times": 1, "children": [pay] });
    let wait = action("wait", "std/wait", json!({ "seconds": 3 }));
    let bonus = action("bonus", "std/add", json!({ "key": "gold" }));
    let quest = with(parent("sequence", [once, bonus, wait]), json!({ "id": "quest" }));
    let rounds = with(parent("repeat", [quest]), json!({ "times": 2 }));
    let folder = Folder::with_root(rounds);
    let project = folder.project();
    let load = |project: &pleach::project::Project| {
        pleach::Library::load(&project.bundle(&project.uses([FileId::tree("t")]))).unwrap()
    };
    let mut before = load(&project).spawn("t", Spawn::new()).unwrap();
    before.tick(1.0).unwrap();
    let tree = project.tree("t").unwrap();
    for node in tree.live_nodes() {
        let (part, edits) = extract(&project, tree, &node.id, "part").unwrap();
        folder
            .write("trees/t.json", tree.edited(edits).unwrap().write())
            .write("trees/part.json", part.write());
        let mut brain = load(&folder.project())
            .spawn("t", Spawn::new().restore(before.save().unwrap()))
            .unwrap();
        for _ in 0..10 {
            brain.tick(1.0).unwrap();
        }
        assert_eq!(brain.bb().get::<f64>("gold").unwrap(), 3.0, "{}", node.id);
    }
}
