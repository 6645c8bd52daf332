//! Gestures on a tree.

use serde_json::json;

use super::*;
use crate::support::{action, parent, with};

pub fn three() -> (Folder, Window) {
    let step = |name: &str| with(action(name, "std/wait", json!({})), json!({ "name": name }));
    let folder = Folder::with_root(parent("sequence", ["A", "B", "C"].map(step)));
    let window = Window::open(folder.root());
    (folder, window)
}

#[test]
fn a_wire_pulled_off_leaves_a_draft_that_can_be_wired_back() {
    let (folder, mut window) = three();
    window.drag(window.card("A").left_center(), window.empty_spot());
    assert_eq!(window.saved(&folder, "t"), "sequence(B C) | A");
    window.drag(window.card("A").left_center(), window.card("Sequence").center());
    assert_eq!(window.saved(&folder, "t"), "sequence(B C A)");
}

#[test]
fn a_palette_node_dropped_on_a_wire_goes_between_its_ends() {
    let (folder, mut window) = three();
    window.find("timeout");
    window.drag(
        window.rect("Add Timeout").center(),
        window.card("B").left_center() - Vec2::new(20.0, 0.0),
    );
    assert_eq!(window.saved(&folder, "t"), "sequence(A timeout(B) C)");
}

#[test]
fn a_box_selects_and_the_clipboard_holds_json() {
    let (folder, mut window) = three();
    window.drag(window.card("C").right_bottom() + Vec2::splat(20.0), window.card("B").center());
    let text = window.copied();
    window.event(Event::Cut);
    assert_eq!(serde_json::from_str::<Value>(&text).unwrap()[1]["name"], "C");
    assert_eq!(window.saved(&folder, "t"), "sequence(A)");
    window.event(Event::Paste(text.clone())).event(Event::Paste(text));
    assert_eq!(window.saved(&folder, "t"), "sequence(A B C B C)");
}

#[test]
fn a_tree_can_be_changed_from_the_keyboard_and_undo_restores_the_selection() {
    let (folder, mut window) = three();
    window
        .key(Key::ArrowRight)
        .key(Key::ArrowRight)
        .key(Key::ArrowDown)
        .press(Modifiers::ALT, Key::ArrowUp);
    window.key(Key::W).enter("repeat").press(CTRL, Key::D).key(Key::Space).enter("parallel");
    assert_eq!(window.saved(&folder, "t"), "sequence(repeat(B) repeat(B) parallel A C)");
    window.press(CTRL, Key::Z).press(CTRL, Key::P).enter("delete");
    assert_eq!(window.saved(&folder, "t"), "sequence(repeat(B) B A C)");
}

#[test]
fn a_word_typed_in_the_inspector_is_one_undo_step() {
    let (folder, mut window) = three();
    window.click("Node A").click("Name").write("x").write("y").enter("z").press(CTRL, Key::Z);
    assert_eq!(window.saved(&folder, "t"), "sequence(A B C)");
}

#[test]
fn every_kind_and_field_can_be_set_from_the_palette_and_the_inspector() {
    let (folder, mut window) = three();
    folder.json(
        "trees/inner.json",
        &with(
            crate::support::tree_file(action("n", "std/wait", json!({}))),
            json!({ "args": { "pace": { "type": "number" } } }),
        ),
    );
    window
        .sees("inner")
        .click("Node Sequence")
        .click("Resume")
        .click("Recheck")
        .click("Required")
        .fill("Chance", "0.5");
    window
        .add("Priority selector")
        .click("Interrupt")
        .add("Invert")
        .add("Force")
        .add("Repeat")
        .fill("Times", "3");
    window
        .click("Until")
        .click("a round fails")
        .add("Cooldown")
        .click("Work Seconds out")
        .click("Write it in Lua")
        .enter("2 * world.day");
    window
        .add("Timeout")
        .fill("Seconds", "1,5")
        .add("Limit")
        .add("Subtree")
        .fill("Tree", "inner")
        .fill("pace", "2");
    window
        .click_at(window.empty_spot(), Modifiers::NONE)
        .fill("New key", "gold")
        .fill("Default", "7")
        .click("Loop")
        .press(CTRL, Key::S);

    let mut file: Value = serde_json::from_str(&folder.read("trees/t.json")).unwrap();
    assert_eq!(
        (&file["blackboard"], &file["loop"]),
        (&json!({ "gold": { "default": 7 } }), &Value::Null)
    );
    let (mut node, mut chain) = (file["root"].take(), Vec::new());
    while let Some(fields) = node.as_object_mut() {
        let last =
            fields.remove("children").and_then(|mut children| children.as_array_mut()?.pop());
        fields.remove("id");
        chain.push(std::mem::replace(&mut node, last.unwrap_or_default()));
    }
    let expected = json!([
        { "kind": "sequence", "resume": true, "recheck": true, "required": true, "chance": 0.5 },
        { "kind": "selector", "mode": "priority", "interrupt": true },
        { "kind": "invert" },
        { "kind": "force", "result": "success" },
        { "kind": "repeat", "times": 3, "until": "failure" },
        { "kind": "cooldown", "seconds": { "expr": "2 * world.day" } },
        { "kind": "timeout", "seconds": 1.5 },
        { "kind": "limit", "times": 1 },
        { "kind": "subtree", "tree": "inner", "args": { "pace": 2 } },
    ]);
    assert_eq!(Value::from(chain), expected);
}

#[test]
fn problems_show_while_editing_and_lead_to_their_node() {
    let (folder, mut window) = three();
    window.click("Node B").fill_lua("When", "1 +").click("Node A").click("Problems pane");
    window
        .click("trees/t.json, node \"B\": when is not a Lua expression")
        .key(Key::Delete)
        .sees("No problems.");
    assert_eq!(window.saved(&folder, "t"), "sequence(A C)");
}
