//! Getting started: templates, the manual, and a tree's picture.

use serde_json::json;

use super::*;
use crate::support::{action, parent, with};

#[test]
fn each_template_opens_and_can_join_the_others() {
    let folder = Folder::new();
    let mut window = Window::of_size(folder.root(), [1280.0, 720.0]);
    for (template, agent) in [
        ("A guard", "thief"),
        ("A shopkeeper", "keeper"),
        ("A fetch quest", "smith"),
        ("A boss", "king"),
    ] {
        window
            .click(template)
            .sees(&format!("Agent {agent}"))
            .sees("Tree canvas")
            .command("start page");
    }
    assert_eq!((folder.problems(), folder.pleach(&["test"]).code), (vec![], 0));
}

#[test]
fn the_samples_are_one_click_from_an_empty_folder() {
    let folder = Folder::new();
    Window::of_size(folder.root(), [1280.0, 720.0]).click("The samples").sees("Tree canvas");
    assert!(folder.path("assets/scenes/village.json").exists());
}

#[test]
fn the_samples_and_a_node_of_theirs_are_reached_by_keys_alone() {
    let folder = Folder::new();
    let mut window = Window::of_size(folder.root(), [1280.0, 720.0]);
    window.command("with the samples").sees("Node Visit Ann");
    window.press(CTRL, Key::G).enter("visit ann").key(Key::F2).enter("Call on Ann");
    assert!(window.saved(&folder, "commuter").contains("Call on Ann(town/buy_gift"));
}

#[test]
fn the_help_menu_opens_the_manual_whose_links_lead_on() {
    let folder = Folder::new();
    let mut window = Window::open(folder.root());
    window.click("Help").click("Glossary").sees("The keys and values that one agent");
    window.command("manual").click("tutorial").sees("Part 1");
}

#[test]
fn a_tree_is_saved_as_a_picture_in_which_text_stays_text() {
    let say = with(
        action("n", "std/say", json!({ "text": "<b>&</text>" })),
        json!({ "when": "world.hour < 9" }),
    );
    let folder = Folder::with_root(parent("sequence", [say]));
    Window::open(folder.root()).command("as a picture").key(Key::Enter).sees("Saved ");
    let picture = folder.read("pictures/t.svg");
    for part in
        [">Say “&lt;b&gt;&amp;&lt;/text&gt;”</text>", ">if the hour is below 9</text>", "<path "]
    {
        assert!(picture.contains(part), "{part} in {picture}");
    }
}

#[test]
fn a_new_scenes_agent_takes_the_open_tree_only_when_asked_to() {
    let folder = Folder::with_root(action("n", "std/wait", json!({})));
    let mut window = Window::open(folder.root());
    window.command("new scene").enter("bare");
    window.command("new scene").write("lively").click("Its first agent runs t").click("Create");
    let mut trees = |name| {
        window.saved_json(&folder, &format!("assets/scenes/{name}.json"))["agents"][0]["trees"]
            .take()
    };
    assert_eq!([trees("bare"), trees("lively")], [Value::Null, json!(["t"])]);
}
