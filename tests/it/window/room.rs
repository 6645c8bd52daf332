//! Workspaces, the palette and Files, in a small window.

use serde_json::json;

use super::*;
use crate::support::{action, parent, repository, with};

const SMALL: [f32; 2] = [1280.0, 720.0];

fn cards(window: &Window) -> Vec<Rect> {
    let is_card = |node: &egui_kittest::Node| {
        node.accesskit_node().label().is_some_and(|label| label.starts_with("Node "))
    };
    window.0.query_all(by()).filter(is_card).map(|node| node.rect()).collect()
}

#[test]
fn a_quest_of_25_nodes_is_read_whole_in_a_small_window() {
    let folder = Folder::new();
    let steps = |stage| {
        (0..3).map(move |step| {
            action(&format!("n{stage}{step}"), "std/say", json!({ "text": "Bring me three herbs" }))
        })
    };
    let stages = (0..6).map(|stage| {
        with(
            parent("sequence", steps(stage)),
            json!({ "name": "Bring back", "when": "world.hour >= 10" }),
        )
    });
    let mut window = Window::of_size(folder.tree("t", parent("sequence", stages)).root(), SMALL);
    window.press(CTRL, Key::Num1);
    let (cards, canvas) = (cards(&window), window.rect("Tree canvas"));
    assert_eq!(cards.iter().filter(|card| canvas.contains_rect(**card)).count(), 25);
    // A card of one line is 23.5 high where its letters are 13.5.
    assert!(cards.iter().all(|card| card.height() / 23.5 * 13.5 >= 11.5), "{cards:?}");
    assert!(canvas.area() > 0.48 * SMALL[0] * SMALL[1]);
}

#[test]
fn a_key_gives_a_pane_the_whole_window_and_puts_it_back() {
    let mut window = Window::of_size(repository(), SMALL);
    let before = window.rect("Tree canvas");
    window.0.hover_at(before.center());
    assert!(
        window.settle().key(Key::F12).rect("Tree canvas").width() > 1250.0
            && !window.shows("Agent tom")
    );
    assert_eq!(window.key(Key::F12).rect("Tree canvas"), before);
}

#[test]
fn the_pane_in_front_of_the_tree_stays_in_front_in_another_workspace() {
    let mut window = Window::of_size(repository(), SMALL);
    window.open_file("hamlet/people", "dialogue").press(CTRL, Key::Num1);
    assert!(window.shows("hamlet/people tab") && !window.shows("Tree canvas"));
}

#[test]
fn the_blackboard_stays_in_view_beside_a_selected_node() {
    let folder =
        Folder::with_root(with(action("n", "std/wait", json!({})), json!({ "name": "Rest" })));
    folder.scene(
        json!({ "agents": [{ "name": "a", "trees": ["t"], "bb": { "thirst": 0.123456 } }] }),
    );
    let mut window = Window::of_size(folder.root(), SMALL);
    window.key(Key::F6).click("Node Rest").sees("Add a test to When").sees("thirst");
    assert!(window.texts().contains(&"0.12".to_owned()));
}

#[test]
fn the_palette_finds_nodes_by_what_they_are_for_and_files_fold() {
    let folder = Folder::with_root(action("n", "std/wait", json!({})));
    let mut window =
        Window::open(folder.tree("town/smith", action("n", "std/wait", json!({}))).root());
    for (query, found) in [("give", "Add Give"), ("gold", "Add Take"), ("bubble", "Add Say")] {
        window.click("Find a node").press(CTRL, Key::A).write(query).sees(found);
        assert!(!window.shows("Add Sequence"));
    }
    let shows_file = |window: &Window| window.texts().iter().any(|text| text.ends_with("smith"));
    let was_shown = shows_file(&window);
    assert_ne!(shows_file(window.click("Folder town")), was_shown);
}

#[test]
fn find_looks_in_the_conversation_that_has_taken_the_trees_place() {
    let mut window = Window::of_size(repository(), SMALL);
    window.0.hover_at(window.rect("Tree canvas").center());
    window.settle().event(Event::PointerGone).open_file("hamlet/people", "dialogue");
    window.key(Key::Escape).press(CTRL, Key::F).sees("Replace");
}
