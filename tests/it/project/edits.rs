//! Edits to trees and scenes, and undo.

use pleach::nav::{Cell, Landmarks, centre};
use pleach::project::{Content, Project};
use pleach::scene::{Scene, SceneEdit, Thing};
use pleach::tree::{Edit, EditError, FileId, History, Node, Preset, Spot, Tree};
use proptest::collection::vec;
use proptest::prelude::*;
use serde_json::json;

use crate::support::*;

fn sample() -> Tree {
    let leaves = ["a", "b", "c"].map(|id| action(id, "s", json!({})));
    let inner = with(parent("invert", [action("d", "s", json!({}))]), json!({ "id": "inner" }));
    Tree::read(
        &tree_file(with(
            parent("sequence", leaves.into_iter().chain([inner])),
            json!({ "id": "top" }),
        ))
        .to_string(),
    )
    .unwrap()
}

fn under(parent: &str, index: usize) -> Spot {
    Spot::Child { parent: parent.into(), index }
}

fn moved(id: &str, to: Spot) -> Result<String, EditError> {
    let tree = sample().edited([Edit::Move { id: id.into(), to }])?;
    Ok(tree.nodes().map(|node| node.id.as_str()).collect::<Vec<_>>().join(" "))
}

#[test]
fn a_move_goes_before_the_child_that_has_that_index() {
    assert_eq!(moved("a", under("top", 2)).unwrap(), "top b a c inner d");
    assert_eq!(moved("inner", under("top", 0)).unwrap(), "top inner d a b c");
    assert_eq!(moved("a", Spot::Draft([0, 0])).unwrap(), "top b c inner d a");
}

#[test]
fn impossible_moves_are_refused() {
    assert_eq!(moved("top", under("inner", 0)), Err(EditError::Cycle));
    assert_eq!(moved("a", under("b", 0)), Err(EditError::Leaf("action".into())));
    assert_eq!(moved("a", under("inner", 0)), Err(EditError::Full("invert".into())));
    assert_eq!(moved("a", Spot::Root), Err(EditError::SecondRoot));
}

#[test]
fn a_small_edit_gives_a_small_diff() {
    let before = sample();
    let renamed = Node { name: "Bee".into(), ..before.node("b").unwrap().clone() };
    let after = before.edited([Edit::Set { node: renamed.into() }]).unwrap().write();
    let kept: Vec<_> = after.lines().filter(|line| !line.contains("Bee")).collect();
    assert_eq!(kept, before.write().lines().collect::<Vec<_>>());
}

#[test]
fn random_edits_can_be_saved_and_are_undone_to_the_same_bytes() {
    let cases =
        vec((0..6, any::<prop::sample::Index>(), any::<prop::sample::Index>(), 0usize..13), 1..30);
    let outcome = seeded(100).run(&cases, |steps| {
        let mut history = History::new(sample());
        let mut texts = vec![history.now().write()];
        for (number, (kind, first, second, index)) in steps.into_iter().enumerate() {
            let nodes: Vec<&Node> = history.now().nodes().collect();
            let Some((node, other)) =
                (!nodes.is_empty()).then(|| (*first.get(&nodes), *second.get(&nodes)))
            else {
                break;
            };
            let (id, to) = (node.id.clone(), under(&other.id, index % 3));
            let edit = match kind {
                0 => Edit::Add {
                    nodes: vec![Node {
                        id: format!("n{number}"),
                        ..Preset::all().nth(index).unwrap().node()
                    }],
                    to,
                },
                1 => Edit::Move { id, to },
                2 => Edit::Move { id, to: Spot::Draft([index as i32, -4]) },
                3 => Edit::Set {
                    node: Node { name: format!("名 {number}"), ..node.clone() }.into(),
                },
                4 => Edit::Disable { ids: [id, other.id.clone()].into(), disabled: index < 6 },
                _ => Edit::Remove { ids: [id].into() },
            };
            if let Ok(tree) = history.now().edited([edit]) {
                prop_assert_eq!(&Tree::read(&tree.write()).unwrap(), &tree);
                texts.push(tree.write());
                history.record(tree, None);
            }
        }
        for text in texts.iter().rev() {
            prop_assert_eq!(&history.now().write(), text);
            history.undo();
        }
        texts.iter().for_each(|_| history.redo());
        prop_assert_eq!(&history.now().write(), texts.last().unwrap());
        Ok(())
    });
    outcome.unwrap();
}

#[test]
fn random_edits_of_a_scene_keep_its_references_and_are_undone_to_the_same_bytes() {
    let cases = vec((0..11, 0..8, 0..8, any::<prop::sample::Index>()), 1..40);
    let outcome = seeded(60).run(&cases, |steps| {
        let mut history = History::new(Scene::default());
        let mut texts = vec![history.now().write()];
        for (number, (kind, x, y, pick)) in steps.into_iter().enumerate() {
            let (scene, cell, map) = (history.now().clone(), Cell::new(x, y), Landmarks::default());
            let handles = scene.handles(&map);
            let (at, handle) = (centre(cell), (!handles.is_empty()).then(|| pick.get(&handles)));
            let edit = match (kind, handle) {
                (0, _) => SceneEdit::Paint { from: Cell::ZERO, to: cell, cost: 1 + x as u8 },
                (1, _) => SceneEdit::AddAgent { at: Some(at), trees: Vec::new() },
                (2, _) => SceneEdit::AddZone(at, centre(Cell::ONE)),
                (3, _) => SceneEdit::AddStop { route: scene.routes.keys().next().cloned(), at },
                (4, _) => {
                    SceneEdit::AddWaypoint { linked: scene.waypoints.keys().last().cloned(), at }
                }
                (5, Some(handle)) if !matches!(handle.thing, Thing::Zone(_)) => {
                    SceneEdit::Drag { handle: handle.clone(), to: at, snaps: true }
                }
                (6 | 7, Some(handle)) => SceneEdit::Remove(handle.thing.clone()),
                (8, Some(handle)) => {
                    SceneEdit::Rename(handle.thing.clone(), format!("名 {number}"))
                }
                _ => SceneEdit::AddPlace(at),
            };
            let (scene, selected) = scene.edited(edit, None, &map).unwrap();
            prop_assert!(selected.is_none_or(|thing| scene.name_of(&thing).is_some()));
            prop_assert_eq!(&Scene::read(&scene.write()).unwrap(), &scene);
            let mut project = Project::default();
            project.set(&FileId::scene("s"), Content::Scene(scene.clone().into()));
            prop_assert_eq!(project.stage("s").unwrap().problems, []);
            texts.push(scene.write());
            history.record(scene, None);
        }
        for text in texts.iter().rev() {
            prop_assert_eq!(&history.now().write(), text);
            history.undo();
        }
        Ok(())
    });
    outcome.unwrap();
}
