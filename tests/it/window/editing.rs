//! Edits that change much with few gestures.

use serde_json::json;

use super::big_trees::{cooldown, named, wait};
use super::canvas::three;
use super::*;
use crate::support::{action, parent, tree_file, with};

const SCENE: &str = "assets/scenes/s.json";

#[test]
fn one_edit_changes_every_selected_card_and_one_undo_takes_it_back() {
    let (folder, mut window) = three();
    let third = window.card("C").center();
    window.click("Node A").click_at(third, Modifiers::SHIFT);
    window.sees("2 nodes").fill("seconds", "7");
    let seconds = |tree: Value| {
        [0, 1, 2].map(|child| tree["root"]["children"][child]["params"]["seconds"].as_u64())
    };
    assert_eq!(seconds(window.saved_json(&folder, "trees/t.json")), [Some(7), None, Some(7)]);
    assert_eq!(window.saved(&folder, "t"), "sequence(A B C)");
    assert_eq!(seconds(window.press(CTRL, Key::Z).saved_json(&folder, "trees/t.json")), [None; 3]);
}

#[test]
fn a_node_is_taken_out_alone_by_u_and_a_decorator_by_delete_too() {
    let inner = named("Inner", parent("sequence", [wait("A"), wait("B")]));
    let folder = Folder::with_root(parent("sequence", [cooldown(inner), wait("C")]));
    let mut window = Window::open(folder.root());
    window.click("Node Cooldown").key(Key::Delete);
    assert_eq!(window.saved(&folder, "t"), "sequence(Inner(A B) C)");
    window.click("Node Inner").key(Key::U);
    assert_eq!(window.saved(&folder, "t"), "sequence(A B C)");
}

#[test]
fn an_extraction_takes_only_what_it_uses_and_is_undone_or_inlined_whole() {
    let say = named("Cry", action("say", "std/say", json!({ "text": { "expr": "args.cry" } })));
    let retreat =
        with(parent("sequence", [say]), json!({ "name": "Retreat", "when": "args.fear > 1" }));
    let declared = json!({ "args": { "cry": { "default": "Help" }, "fear": { "default": 2 }, "pace": { "default": 3 } } });
    let folder = Folder::with_root(json!(null));
    folder.json("trees/t.json", &with(tree_file(parent("sequence", [retreat])), declared));
    let mut window = Window::open(folder.root());
    window.click("Node Retreat").key(Key::X).enter("part");
    assert_eq!(
        window.saved_json(&folder, "trees/t.json")["root"]["children"][0]["when"],
        "args.fear > 1"
    );
    assert_eq!(
        window.saved_json(&folder, "trees/part.json")["args"],
        json!({ "cry": { "default": "Help" } })
    );

    assert_eq!(window.press(CTRL, Key::Z).saved(&folder, "t"), "sequence(Retreat(Cry))");
    assert!(!folder.path("trees/part.json").exists());
    window.press(CTRL | Modifiers::SHIFT, Key::Z).press(CTRL, Key::S);
    assert!(folder.path("trees/part.json").exists());

    assert_eq!(window.key(Key::I).saved(&folder, "t"), "sequence(Retreat(Cry))");
    let retreat = window.saved_json(&folder, "trees/t.json")["root"]["children"][0].take();
    assert_eq!(retreat["when"], "args.fear > 1");
    assert_eq!(retreat["children"][0]["params"]["text"], json!({ "expr": "args.cry" }));
}

#[test]
fn agents_and_things_are_duplicated_and_pasted_onto_free_cells() {
    let folder = Folder::with_root(wait("A"));
    let agents = json!([{ "name": "wolf", "at": [1.5, 1.5], "trees": ["t"], "speed": 5 }]);
    folder.scene(json!({ "map": { "rows": vec!["........"; 5] }, "agents": agents, "items": { "herb": { "at": [6.5, 3.5] } } }));
    let mut window = Window::open(folder.root());
    window.key(Key::F4).click("Handle wolf 1").press(CTRL, Key::D).click("Handle herb 1");
    let copied = window.copied();
    let scene = window.event(Event::Paste(copied)).saved_json(&folder, SCENE);
    let [first, second] = [0, 1].map(|index| &scene["agents"][index]);
    assert_eq!((&second["speed"], &second["trees"]), (&json!(5), &json!(["t"])));
    assert!(first["name"] != second["name"] && first["at"] != second["at"]);
    assert_eq!(scene["items"].as_object().unwrap().len(), 2);
    assert_eq!(folder.problems(), [""; 0]);
}

#[test]
fn tab_goes_from_field_to_field_and_a_name_is_picked_with_the_arrow_keys() {
    let folder = Folder::with_root(action("n", "std/move_to", json!({})));
    folder.scene(json!({ "agents": [{ "name": "a", "trees": ["t"] }], "places": { "mill": [3, 3], "tavern": [5, 5] } }));
    let mut window = Window::open(folder.root());
    window.key(Key::ArrowRight).key(Key::F2).write("Go").key(Key::Tab).write("tav");
    window.key(Key::ArrowDown).key(Key::Enter).key(Key::Escape);
    let node = window.saved_json(&folder, "trees/t.json")["root"].take();
    assert_eq!((&node["name"], &node["params"]), (&json!("Go"), &json!({ "target": "tavern" })));
}

#[test]
fn dragging_a_number_changes_it_as_one_undo_step() {
    let folder = Folder::with_root(wait("A"));
    let mut window = Window::open(folder.root());
    let field = window.click("Node A").rect("seconds").center();
    window.drag(field, field + Vec2::new(30.0, 0.0));
    assert_eq!(window.saved_json(&folder, "trees/t.json")["root"]["params"]["seconds"], 65);
    assert_eq!(
        window.press(CTRL, Key::Z).saved_json(&folder, "trees/t.json")["root"]["params"]["seconds"],
        60
    );
}

#[test]
fn what_the_window_saves_is_canonical() {
    let folder = Folder::new();
    let talk = action(
        "n",
        "std/talk_to",
        json!({ "lines": [{ "text": "Hello", "speaker": "me", "id": "x" }] }),
    );
    let mut window = Window::open(folder.tree("t", named("A", talk)).root());
    window.click("Node A").fill("Name", "B").press(CTRL, Key::S);
    assert_eq!(folder.pleach(&["fmt", "--check"]).code, 0);
}
