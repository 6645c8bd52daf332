//! A tree that is too big to read whole: following it, its outline, its stacks, and its subtrees in place.

use serde_json::json;

use super::*;
use crate::support::{action, parent, with};

const LAPTOP: [f32; 2] = [1366.0, 768.0];

pub fn named(name: &str, node: Value) -> Value {
    with(node, json!({ "name": name }))
}

pub fn wait(name: &str) -> Value {
    named(name, action("", "std/wait", json!({ "seconds": 60 })))
}

pub fn cooldown(child: Value) -> Value {
    with(parent("cooldown", [child]), json!({ "seconds": 1.5 }))
}

/// 81 nodes, of which only the last branch may run. Its path is seven deep.
fn big() -> Folder {
    let idle = (0..8).map(|branch| {
        let steps = (0..8).map(|step| wait(&format!("Step {branch}.{step}")));
        with(
            parent("sequence", steps),
            json!({ "name": format!("Branch {branch}"), "when": "false" }),
        )
    });
    let deep = ["Swing", "Combo", "Melee", "Attack", "Fight"]
        .into_iter()
        .fold(wait("Wind up"), |inner, name| named(name, parent("sequence", [inner])));
    let root = with(
        parent("selector", idle.chain([deep])),
        json!({ "name": "Enemy", "mode": "priority" }),
    );
    Folder::with_root(root)
}

#[test]
fn the_running_path_of_a_big_tree_is_read_from_root_to_leaf_beside_the_preview() {
    let folder = big();
    let mut window = Window::of_size(folder.root(), LAPTOP);
    window.press(CTRL, Key::Num2).ticks(3).sees("Node Wind up, running").sees("Agent a");
    let canvas = window.rect("Tree canvas");
    for name in ["Enemy", "Fight", "Attack", "Melee", "Combo", "Swing", "Wind up"] {
        let card = window.card(&format!("{name}, running"));
        assert!(canvas.contains_rect(card) && card.height() >= 20.0, "{name}: {card:?}");
    }
    assert!(!window.shows("Node Step"));
    window.key(Key::F).ticks(2);
    assert!(window.shows("Name Branch 0"), "it switched itself on again");
}

#[test]
fn named_branches_keep_their_names_at_a_readable_size_from_afar() {
    let folder = big();
    let mut window = Window::of_size(folder.root(), LAPTOP);
    window.press(CTRL, Key::Num1);
    let names = Vec::from_iter((0..8).map(|branch| window.rect(&format!("Name Branch {branch}"))));
    for (place, name) in names.iter().enumerate() {
        assert!(name.height() >= 10.9, "{name:?}");
        assert!(!names[..place].iter().any(|other| other.shrink(1.0).intersects(*name)));
    }
}

#[test]
fn decorators_stack_on_their_childs_card() {
    let folder =
        Folder::with_root(parent("sequence", [cooldown(parent("invert", [wait("A")])), wait("B")]));
    let window = Window::open(folder.root());
    let [top, middle, foot, plain] = ["Cooldown", "Invert", "A", "B"].map(|name| window.card(name));
    assert!([top, middle, foot].iter().all(|card| card.left() == plain.left()));
    assert!(
        (top.bottom() - middle.top()).abs() < 0.1 && (middle.bottom() - foot.top()).abs() < 0.1
    );
}

#[test]
fn the_outline_shows_status_and_is_edited_from_the_keyboard() {
    let folder = Folder::with_root(parent(
        "sequence",
        [named("First", parent("sequence", [wait("A")])), wait("B")],
    ));
    let mut window = Window::open(folder.root());
    window.key(Key::O).ticks(2).sees("Node A, running");
    let [first, a, b] = ["First", "A", "B"].map(|name| window.card(name));
    assert!(first.left() < a.left() && first.left() == b.left() && a.bottom() <= b.top());
    for _ in 0..4 {
        window.key(Key::ArrowDown);
    }
    window.press(Modifiers::ALT, Key::ArrowRight);
    assert_eq!(window.saved(&folder, "t"), "sequence(First(A B))");
    window.key(Key::ArrowUp).press(Modifiers::ALT, Key::ArrowLeft).key(Key::F2).enter("Out");
    assert_eq!(window.saved(&folder, "t"), "sequence(First(B) Out)");
}

#[test]
fn a_subtree_opens_in_place_and_shows_what_runs_in_it() {
    let folder = Folder::with_root(parent(
        "sequence",
        [json!({ "id": "s", "kind": "subtree", "tree": "u" }), wait("After")],
    ));
    folder.tree("u", named("Inner", parent("sequence", [wait("Within")])));
    let mut window = Window::open(folder.root());
    assert!(!window.shows("Node Within"));
    window.click("Node U").key(Key::H).ticks(2).sees("Node Within, running").sees("Node After");
    assert!(!window.key(Key::H).shows("Node Within"));
}
