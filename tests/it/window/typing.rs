//! What is typed goes where it is meant to, and stays there.

use serde_json::json;

use super::canvas::three;
use super::*;
use crate::support::action;

#[test]
fn a_new_item_or_field_has_the_keyboard() {
    let folder = Folder::with_root(action("n", "s", json!({})));
    folder.script("s", "meta = { params = { { name = 'list', type = 'table' }, { name = 'map', type = 'table' } } } function enter() end");
    let mut window = Window::open(folder.root());
    window
        .click("Node S")
        .click("Add an item to list")
        .enter("Accept")
        .click("Add an item to list")
        .enter("Decline");
    window.fill("New field", "mood").enter("calm");
    assert_eq!(
        window.saved_json(&folder, "trees/t.json")["root"]["params"],
        json!({ "list": ["Accept", "Decline"], "map": { "mood": "calm" } })
    );
}

#[test]
fn text_that_is_not_understood_stays_until_it_is_mended_or_given_up() {
    let (folder, mut window) = three();
    assert!(window.click("Node A").fill("seconds", "umpteen").shows("umpteen"));
    assert!(!window.key(Key::Escape).shows("umpteen"));
    window
        .fill("seconds", "2 s")
        .click("seconds")
        .key(Key::End)
        .key(Key::Backspace)
        .key(Key::Enter);
    assert_eq!(
        window.saved_json(&folder, "trees/t.json")["root"]["children"][0]["params"]["seconds"],
        2
    );
}

#[test]
fn keys_meant_for_the_editor_do_not_reach_the_player() {
    let folder = Folder::with_root(action("n", "s", json!({})));
    folder.script(
        "s",
        "function trigger(event, data) print('got ' .. tostring(data and data.key)) end",
    );
    folder.scene(json!({ "agents": [{ "name": "a", "trees": ["t"], "player": true }] }));
    let mut window = Window::open(folder.root());
    window.key(Key::F5).click("Agent a").command("faster").press(CTRL, Key::P).key(Key::Escape);
    window.click("View").key(Key::Escape).fill("Event", "Boo").click("Event").key(Key::Escape);
    window.click("Agent a").key(Key::Q).sees("got Q");
    assert!(!window.shows("got Enter") && !window.shows("got Escape"));
}

#[test]
fn tabs_and_line_numbers_stay_where_they_are() {
    let (folder, mut window) = three();
    window.press(CTRL, Key::N).enter("u");
    let before = window.rect("u tab");
    assert_eq!(window.click("t tab").rect("u tab"), before);

    folder.script("long", &format!("-- {}", "word ".repeat(200)));
    let before = window.sees("long").click("long").rect("Pause at line 1");
    window
        .click_at(before.center() + Vec2::new(90.0, 0.0), Modifiers::NONE)
        .key(Key::End)
        .0
        .run_steps(8);
    assert!(window.rect("Lua source").left() < before.left() - 500.0);
    assert_eq!(window.rect("Pause at line 1"), before);
}

#[test]
fn whatever_the_detail_pane_adds_has_the_keyboard() {
    let ask =
        json!({ "id": "ask", "kind": "choice", "script": "std/ask", "params": { "npc": "a" } });
    let folder = Folder::with_root(crate::support::parent("states", [ask]));
    let mut window = Window::of_size(folder.root(), [1280.0, 720.0]);
    window.press(CTRL, Key::Num1).click("Node States").click("Add a state").enter("Gather");
    window.click("Node Dialogue with a").click("Add an answer").enter("I will.");
    window.click("Add a reply").write("Thanks");
    let states = &window.saved_json(&folder, "trees/t.json")["root"]["children"];
    let answer = &states[0]["children"][0];
    assert_eq!(
        [
            &states[1]["name"],
            &answer["option"],
            &answer["children"][0]["params"]["lines"][0]["text"]
        ],
        ["Gather", "I will.", "Thanks"]
    );
}

#[test]
fn a_click_on_a_tab_opens_the_drawer() {
    let folder = Folder::with_root(action("n", "std/wait", json!({})));
    let mut window = Window::of_size(folder.root(), [1280.0, 720.0]);
    assert!(!window.press(CTRL, Key::Num1).shows("Select a schedule"));
    window.click("Detail pane").sees("Select a schedule");
}

#[test]
fn play_takes_up_the_edit_that_mends_an_error() {
    let folder = Folder::with_root(action("n", "std/say", json!({})));
    let mut window = Window::open(folder.root());
    window.click("Node Say").fill("text", "Mended").key(Key::F5).sees("Node Say “Mended”, success");
}
