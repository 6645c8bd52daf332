//! How a project's names hang together, and what the preview shows at a glance.

use serde_json::json;

use super::big_trees::named;
use super::*;
use crate::support::{action, parent, repository, with};

fn two_quests() -> Folder {
    let step = |script: &str, params| action("", script, params);
    let flour = [
        step("std/quest_stage", json!({ "quest": "flour", "stage": "Fetch" })),
        named("Get it", step("std/take", json!({ "item": "sack" }))),
        step("std/give", json!({ "item": "sack" })),
        step("std/take", json!({ "item": "ribbon" })),
        step("std/quest_end", json!({ "quest": "flour" })),
    ];
    let cake = parent(
        "sequence",
        [step("std/quest_stage", json!({ "quest": "cake", "stage": "Bake the sack" }))],
    );
    let folder = Folder::with_root(parent("sequence", flour));
    folder.tree("u", with(cake, json!({ "when": "agent:quest_status('flour') == 'done'" })));
    folder
}

#[test]
fn the_overview_lists_uses_as_links_and_marks_loose_ends() {
    let folder = two_quests();
    let mut window = Window::open(folder.root());
    window
        .press(CTRL, Key::Num5)
        .sees("Uses of ribbon, never spent or tested")
        .sees("Uses of cake, never ended or tested");
    assert!(window.texts().contains(&"Uses of sack".to_owned()));
    assert!(window.rect("Go to flour").right() < window.rect("Go to cake").left());
    window.click("Uses of sack").sees("Gained in").sees("Spent in").click("t: Get it");
    window.sees("Node Get it").key(Key::Delete);
    window.press(CTRL, Key::Num5).sees("Uses of sack, never gained");
}

#[test]
fn a_search_keeps_to_one_sort_of_name() {
    let folder = two_quests();
    let mut window = Window::open(folder.root());
    window.press(CTRL | Modifiers::SHIFT, Key::F).write("sack").sees("Found: 3");
    window.click("What to search for").click("Items").sees("Found: 2");
}

#[test]
fn days_show_places_as_well_as_activities() {
    let go = action("go", "std/move_to", json!({ "target": "tavern" }));
    let lunch =
        with(parent("sequence", [go]), json!({ "name": "Lunch", "hours": ["12:00", "13:00"] }));
    let folder = Folder::with_root(parent("schedule", [lunch]));
    let mut window = Window::open(folder.root());
    window
        .command("everyone's day")
        .sees("a: Lunch 12:00–13:00")
        .click("Places")
        .sees("a: tavern 12:00–13:00");
}

#[test]
fn no_label_covers_another_or_a_fighter_and_blows_are_seen() {
    let mut window = Window::of_size(repository(), [1366.0, 768.0]);
    window.open_file("arena", "scene").key(Key::F5);
    let mut most_labels = 0;
    let mut has_seen_blow = false;
    while !has_seen_blow {
        window.0.step();
        let rects = |lead: &str| {
            let nodes = window.0.query_all(by());
            let found = nodes.filter(|node| {
                node.accesskit_node().label().is_some_and(|label| label.starts_with(lead))
            });
            Vec::from_iter(found.map(|node| node.rect().shrink(0.5)))
        };
        let labels = rects("Label ");
        let mut taken = rects("Agent ");
        for label in &labels {
            assert!(!taken.iter().any(|other| other.intersects(*label)), "{label:?} in {taken:?}");
            taken.push(*label);
        }
        most_labels = most_labels.max(labels.len());
        has_seen_blow = window.shows(" hits ");
        assert!(!window.shows("tick 900"), "no blow was shown");
    }
    assert!(most_labels >= 4);
}
