//! How edits to a variant's tree become its overrides.

use std::sync::Arc;

use pleach::tree::{Edit, Kind, Node, ResolvedVariant, Spot, Tree, Value, Variant, json};
use proptest::collection::vec;
use proptest::prelude::*;
use serde_json::json;

use super::variants::{ARCHER, BASE, variant};
use crate::support::*;

/// It goes through the file's text, so that nothing counts which a save would lose.
fn over_base(variant: &Variant) -> ResolvedVariant {
    let variant = Variant::from_json(json::parse(&variant.write()).unwrap()).unwrap();
    ResolvedVariant::new(variant.into(), Tree::read(BASE).unwrap().into()).unwrap()
}

fn overriding(overrides: serde_json::Value) -> ResolvedVariant {
    over_base(&Variant::from_json(variant("base", json!({ "overrides": overrides }))).unwrap())
}

fn after(resolved: &ResolvedVariant, edits: Vec<Edit>) -> ResolvedVariant {
    over_base(&resolved.edited(edits, &Default::default()).unwrap().variant)
}

fn set(resolved: &ResolvedVariant, id: &str, change: impl FnOnce(&mut Node)) -> ResolvedVariant {
    let mut node = resolved.tree.node(id).unwrap().clone();
    change(&mut node);
    after(resolved, vec![Edit::Set { node: node.into() }])
}

fn new_node(id: &str, kind: Kind) -> Node {
    Node { id: id.to_owned(), kind, ..Node::default() }
}

fn under(parent: &str, index: usize) -> Spot {
    Spot::Child { parent: parent.to_owned(), index }
}

#[test]
fn a_changed_field_is_the_only_override_and_goes_when_it_is_changed_back() {
    let pitch = |pitch: i32| {
        move |node: &mut Node| drop(node.params.insert("pitch".into(), Value::plain(pitch)))
    };
    let changed = set(&overriding(json!({})), "windup", pitch(2));
    assert_eq!(json!(changed.variant.overrides), json!({ "windup": { "params": { "pitch": 2 } } }));
    assert_eq!(*set(&changed, "windup", pitch(1)).variant, Variant::of("base"));

    let tuned = set(&changed, "top", |node| Arc::make_mut(&mut node.services[0]).every = None);
    assert_eq!(json!(tuned.variant.overrides["look"]), json!({ "every": null }));
    let path = ["overrides", "windup", "params", "pitch"];
    assert_eq!(tuned.overridden_value(&path), Some(json!(1)));
    let reverted = tuned.variant.without(&path.map(str::to_owned));
    assert_eq!(json!(reverted.overrides), json!({ "look": { "every": null } }));
}

#[test]
fn an_edit_leaves_other_overrides_as_they_were_written() {
    let written = json!({
        "gone": { "name": "Orphan" },
        "windup": { "params": { "pitch": 1 }, "recheck": false },
        "hit": { "kind": "action", "script": "say" },
    });
    let edited = set(&overriding(written.clone()), "windup", |node| node.name = "Aim".into());
    let edited = set(&edited, "hit", |node| node.required = true);
    let mut expected = written;
    expected["windup"]["name"] = "Aim".into();
    expected["hit"]["required"] = true.into();
    assert_eq!(json!(edited.variant.overrides), expected);
}

#[test]
fn a_wrapper_replaces_only_the_branch_that_it_wraps() {
    let edits = vec![
        Edit::Add { nodes: vec![new_node("new", Kind::Invert)], to: under("top", 2) },
        Edit::Move { id: "hit".into(), to: under("new", 0) },
    ];
    let wrapped = after(&overriding(json!({})), edits);
    assert_eq!(Vec::from_iter(wrapped.variant.overrides.keys()), ["hit"]);
    assert_eq!(wrapped.tree.node("hit").unwrap().kind, Kind::Invert);
    assert_eq!(wrapped.tree.node("new").unwrap().script, "say");
}

#[test]
fn a_new_child_replaces_its_parent_until_it_is_removed() {
    let tuned = overriding(json!({ "swing": { "name": "Slash" } }));
    let add = Edit::Add { nodes: vec![new_node("new", Kind::Action)], to: under("attack", 1) };
    let grown = after(&tuned, vec![add]);
    assert_eq!(Vec::from_iter(grown.variant.overrides.keys()), ["attack"]);
    assert!(!grown.variant.overrides["attack"].contains_key("weight"));
    assert_eq!(after(&grown, vec![Edit::Remove { ids: ["new".into()].into() }]), tuned);
    assert!(
        tuned
            .edited(vec![Edit::Remove { ids: ["top".into()].into() }], &Default::default())
            .is_err()
    );
}

/// One of the editor's gestures, picked by `sort`, on the nodes that `a` and `b` pick.
fn gesture(tree: &Tree, fresh: String, (sort, a, b): (u8, usize, usize)) -> Vec<Edit> {
    let nodes = Vec::from_iter(tree.nodes());
    let mut node = nodes[a % nodes.len()].clone();
    let id = node.id.clone();
    let spot = under(&nodes[b % nodes.len()].id, a % 3);
    let kind = Kind::ALL[b % Kind::ALL.len()];
    let number = (b % 4 > 0).then(|| Value::plain(b % 4));
    let Tree { note, mut loops, mut blackboard, mut args, .. } = tree.clone();
    match sort {
        0 => return vec![Edit::Add { nodes: vec![new_node(&fresh, kind)], to: spot }],
        1 => return vec![Edit::Move { id, to: spot }],
        2 => return vec![Edit::Move { id, to: Spot::Draft([0, 9]) }],
        3 => return vec![Edit::Remove { ids: [id].into() }],
        4 => {
            let to = tree.spot(&id).unwrap();
            return vec![
                Edit::Move { id: id.clone(), to: Spot::Draft([0, 0]) },
                Edit::Add { nodes: vec![new_node(&fresh, Kind::Sequence)], to },
                Edit::Move { id, to: under(&fresh, 0) },
            ];
        }
        5 => {
            let add = Edit::Add { nodes: vec![new_node(&id, kind)], to: tree.spot(&id).unwrap() };
            return vec![Edit::Remove { ids: [id].into() }, add];
        }
        6 => {
            loops ^= a % 2 == 0;
            args.entry("damage".into()).or_default().default = json!(number);
            if blackboard.remove("rage").is_none() {
                blackboard.insert("rage".into(), Default::default());
            }
            return vec![Edit::SetHeader { note, loops, blackboard, args }];
        }
        7 => node.kind = kind,
        8 => node.weight = number,
        9 => node.params = number.map(|number| ("pitch".to_owned(), number)).into_iter().collect(),
        10 => node.uninterruptible ^= true,
        11 => node.when = ["", "bb.rage >= 0", "false"][b % 3].to_owned(),
        12 => node.services.push(new_node(&fresh, Kind::Action).into()),
        13 => _ = node.services.pop(),
        _ => {
            for service in &mut node.services {
                Arc::make_mut(service).every = (b % 3 > 0).then(|| (b % 3).into());
            }
        }
    }
    vec![Edit::Set { node: node.into() }]
}

#[test]
fn a_variant_comes_to_the_tree_that_was_edited() {
    let steps = vec((0..15u8, 0..1000usize, 0..1000usize), 1..12);
    let property = |(is_fresh, steps): (bool, Vec<_>)| {
        let archer = Variant::from_json(json::parse(ARCHER).unwrap()).unwrap();
        let mut resolved = over_base(&if is_fresh { Variant::of("base") } else { archer });
        for (index, step) in steps.into_iter().enumerate() {
            let edits = gesture(&resolved.tree, format!("n{index}"), step);
            let wanted =
                resolved.tree.edited(edits.clone()).ok().filter(|tree| tree.root.is_some());
            let edited = resolved.edited(edits, &Default::default());
            prop_assert_eq!(edited.is_ok(), wanted.is_some());
            let (Ok(edited), Some(mut wanted)) = (edited, wanted) else { continue };
            let new_id = |id: &String| edited.new_ids.get(id).unwrap_or(id).clone();
            wanted.change_nodes(|node| Some(Node { id: new_id(&node.id), ..node.clone() }));
            let layout = Arc::make_mut(&mut wanted.layout);
            layout.offsets =
                layout.offsets.iter().map(|(id, offset)| (new_id(id), *offset)).collect();
            resolved = over_base(&edited.variant);
            prop_assert_eq!(&*resolved.variant, &edited.variant);
            prop_assert_eq!(resolved.tree.write(), wanted.write());
            prop_assert!(resolved.orphans.is_empty() && resolved.clashes.is_empty());
        }
        Ok(())
    };
    seeded(300).run(&(any::<bool>(), steps), property).unwrap();
}
