//! Gestures that reshape a tree, and that move about in one.

use serde_json::json;

use super::canvas::three;
use super::*;
use crate::support::{action, parent, tree_file, with};

fn on_wire_to(window: &Window, title: &str) -> Pos2 {
    window.card(title).left_center() - Vec2::new(14.0, 0.0)
}

#[test]
fn a_card_dropped_on_a_wire_goes_in_there() {
    let (folder, mut window) = three();
    window.find("invert");
    window.drag(window.rect("Add Invert").center(), window.empty_spot());
    assert_eq!(window.saved(&folder, "t"), "sequence(A B C) | invert");
    window.drag(window.card("Invert").center(), on_wire_to(&window, "B"));
    assert_eq!(window.saved(&folder, "t"), "sequence(A invert(B) C)");
    window.find("condition");
    window.drag(window.rect("Add Condition").center(), on_wire_to(&window, "Invert"));
    assert_eq!(window.saved(&folder, "t"), "sequence(A condition invert(B) C)");
    window.press(CTRL, Key::Z).press(CTRL, Key::Z);
    assert_eq!(window.saved(&folder, "t"), "sequence(A B C) | invert");
}

#[test]
fn a_branch_moves_with_its_parent_until_the_tree_is_tidied() {
    let (folder, mut window) = three();
    window.click("Node C").key(Key::W).enter("invert");
    let gaps = |window: &Window| {
        ["Invert", "C"].map(|title| {
            (window.card(title).center().y - window.card("B").top()) / window.card("B").height()
        })
    };
    let before = gaps(&window);
    window.drag(
        window.card("Invert").center(),
        window.card("Invert").center() + Vec2::new(0.0, 90.0),
    );
    let after = gaps(&window);
    let shifts = [0, 1].map(|card| after[card] - before[card]);
    assert!(shifts[0] > 1.0 && (shifts[0] - shifts[1]).abs() < 0.01, "{shifts:?}");
    window.press(CTRL, Key::L);
    assert!((gaps(&window)[1] - before[1]).abs() < 0.01);

    window.command("top down");
    let [a, b, inner, c] = ["A", "B", "Invert", "C"].map(|title| window.card(title));
    assert!(a.right() < b.left() && b.right() < inner.left() && inner.top() < c.top());
    assert_eq!(
        window.saved_json(&folder, "trees/t.json")["layout"],
        json!({ "direction": "top-down" })
    );
}

#[test]
fn a_whole_tree_is_built_from_the_keyboard() {
    let folder = Folder::new();
    let mut window = Window::open(folder.root());
    window
        .sees("Make a starter project here")
        .press(CTRL, Key::N)
        .enter("t")
        .key(Key::K)
        .enter("priority");
    window
        .key(Key::Space)
        .enter("sequence")
        .key(Key::Space)
        .enter("condition")
        .key(Key::Space)
        .enter("say");
    window.key(Key::F2).write("Hail");
    let is_on_text = |window: &Window| {
        window.0.query_all(by()).any(|node| {
            node.is_focused() && node.accesskit_node().label().as_deref() == Some("text")
        })
    };
    assert!((0..12).any(|_| is_on_text(window.key(Key::Tab))));
    window
        .write("Halt!")
        .key(Key::Escape)
        .key(Key::ArrowLeft)
        .press(Modifiers::SHIFT, Key::Space)
        .enter("wander")
        .key(Key::D);
    assert_eq!(window.saved(&folder, "t"), "priority(sequence(condition Hail) std/wander)");
    let children = window.saved_json(&folder, "trees/t.json")["root"]["children"].take();
    assert_eq!(
        (&children[0]["children"][1]["params"]["text"], &children[1]["disabled"]),
        (&json!("Halt!"), &json!(true))
    );
    window.key(Key::ArrowUp).key(Key::H);
    assert!(!window.shows("Node Hail"));
    window.key(Key::H).sees("Node Hail");
}

#[test]
fn a_branch_is_extracted_stepped_into_and_left() {
    let say = action("say", "std/say", json!({ "text": { "expr": "args.word .. bb.n" } }));
    let inner = with(parent("sequence", [say]), json!({ "name": "Speak", "weight": 3 }));
    let declared = json!({ "args": { "word": { "default": "hi" } }, "blackboard": { "n": { "default": 1 }, "other": {} } });
    let folder = Folder::with_root(json!(null));
    folder.json(
        "trees/t.json",
        &with(
            tree_file(with(parent("selector", [inner]), json!({ "mode": "weighted" }))),
            declared,
        ),
    );
    let mut window = Window::open(folder.root());
    window.click("Node Speak").key(Key::X).enter("parts/talk");
    let stand_in = window.saved_json(&folder, "trees/t.json")["root"]["children"][0].take();
    assert_eq!(
        stand_in,
        json!({ "id": "root.1", "kind": "subtree", "name": "Speak", "tree": "parts/talk", "args": { "word": { "expr": "args.word" } }, "weight": 3 })
    );
    assert_eq!(
        window.saved_json(&folder, "trees/parts/talk.json")["blackboard"],
        json!({ "n": { "default": 1 } })
    );
    assert_eq!((folder.problems(), folder.run(2).exits("say")), (vec![], vec![(1, "success")]));

    window
        .key(Key::Enter)
        .sees("Node Say")
        .sees("parts/talk tab")
        .key(Key::Escape)
        .sees("Node Weighted");
    window
        .press(CTRL, Key::PageDown)
        .sees("Node Say")
        .press(CTRL, Key::W)
        .sees("Node Weighted")
        .press(CTRL, Key::Z);
    assert_eq!(window.saved(&folder, "t"), "weighted(Speak(std/say))");
}

#[test]
fn nodes_are_copied_from_one_tree_to_another() {
    let (folder, mut window) = three();
    window.click("Node A");
    window.click_at(window.card("C").center(), Modifiers::SHIFT);
    window.0.event(Event::Copy);
    window.0.step();
    let Some(eframe::egui::OutputCommand::CopyText(text)) =
        window.0.output().platform_output.commands.last().cloned()
    else {
        panic!("nothing was copied")
    };
    window.press(CTRL, Key::N).enter("u").event(Event::Paste(text));
    assert_eq!(window.saved(&folder, "u"), "sequence(A C)");
    window.event(Event::Paste("not nodes".to_owned())).sees("The clipboard holds no nodes");
}

#[test]
fn a_comment_stands_round_its_nodes_and_covers_no_other() {
    let (folder, mut window) = three();
    window.click("Node B").key(Key::C).compose("shouwei", "守卫").write(" Привет").key(Key::Escape);
    let title = window.rect("Comment 守卫 Привет");
    assert!(window.card("A").bottom() < title.top() && title.bottom() <= window.card("B").top());
    let comments = window.saved_json(&folder, "trees/t.json")["layout"]["comments"].take();
    assert_eq!(comments.as_object().unwrap().values().next().unwrap()["nodes"], json!(["B"]));
    window.click("Node A").click("Comment 守卫").key(Key::Delete);
    assert_eq!(window.saved_json(&folder, "trees/t.json")["layout"], Value::Null);
    assert_eq!(window.saved(&folder, "t"), "sequence(A B C)");

    window
        .click_at(window.empty_spot(), Modifiers::NONE)
        .key(Key::C)
        .write("Loose")
        .key(Key::Escape);
    let place = |window: &mut Window| {
        window.saved_json(&folder, "trees/t.json")["layout"]["comments"]
            .as_object()
            .unwrap()
            .values()
            .next()
            .unwrap()["at"][1]
            .as_i64()
            .unwrap()
    };
    let before = place(&mut window);
    window.drag(
        window.rect("Comment Loose").center(),
        window.rect("Comment Loose").center() - Vec2::new(0.0, 50.0),
    );
    assert!(place(&mut window) < before - 30);
}

#[test]
fn the_minimap_leads_to_what_is_out_of_view() {
    let steps = (0..60).map(|number| {
        with(
            action(&format!("n{number}"), "std/wait", json!({})),
            json!({ "name": format!("Step {number}.") }),
        )
    });
    let folder = Folder::with_root(parent("sequence", steps));
    let mut window = Window::open(folder.root());
    assert!(!window.shows("Minimap"));
    window.0.hover_at(window.rect("Tree canvas").center());
    window.event(Event::Zoom(6.0));
    assert!(!window.shows("Node Step 59."));
    window
        .click_at(window.rect("Minimap").right_bottom() - Vec2::splat(6.0), Modifiers::NONE)
        .sees("Node Step 59.");
    window.press(CTRL, Key::Num0);
    assert!(!window.shows("Minimap"));
}

#[test]
fn redo_brings_back_the_selection_that_the_edit_left() {
    let (folder, mut window) = three();
    window
        .click("Node A")
        .press(CTRL, Key::D)
        .click("Node C")
        .press(CTRL, Key::Z)
        .press(CTRL, Key::Y)
        .key(Key::Delete);
    assert_eq!(window.saved(&folder, "t"), "sequence(A B C)");
}

#[test]
fn each_declared_type_gets_its_widget() {
    let folder = Folder::with_root(action("n", "s", json!({})));
    let params = "{ name = 'mood', choices = { 'calm', 'cross' } }, { name = 'zeal', type = 'number', min = 0, max = 10 },
        { name = 'home', type = 'place' }, { name = 'foe', type = 'agent' }, { name = 'cue', type = 'event' },
        { name = 'slot', type = 'key' }, { name = 'lines', type = 'table' }, { name = 'size', type = 'number' }";
    folder.script(
        "s",
        &format!("meta = {{ params = {{ {params} }} }} function enter() bb.loot = 1 end"),
    );
    folder.scene(
        json!({ "places": { "well": [1, 1] }, "agents": [{ "name": "orc", "trees": ["t"] }] }),
    );
    let mut window = Window::open(folder.root());
    window.click("Node S").click("mood").click("cross");
    window.click_at(window.rect("zeal slider").right_center() - Vec2::X, Modifiers::NONE);
    for (param, name) in [("home", "well"), ("foe", "orc"), ("cue", "Damaged"), ("slot", "loot")] {
        window.click(&format!("Pick {param}")).click(name);
    }
    window
        .click("Add an item to lines")
        .fill("lines 1", "Hi, \"you\"")
        .click("Work size out")
        .click("Write it in Lua")
        .enter("2 *")
        .sees("Not Lua yet");
    assert!(!window.fill("size in Lua", "2 * 3").shows("Not Lua yet"));
    let expected = json!({ "cue": "Damaged", "foe": "orc", "home": "well", "lines": ["Hi, \"you\""], "mood": "cross", "size": { "expr": "2 * 3" }, "slot": "loot", "zeal": 10 });
    assert_eq!(window.saved_json(&folder, "trees/t.json")["root"]["params"], expected);
}

#[test]
fn an_idle_window_asks_for_no_frame() {
    let (_folder, mut window) = three();
    window.until("the window rest", |window| {
        window
            .0
            .output()
            .viewport_output
            .values()
            .all(|viewport| viewport.repaint_delay == Duration::MAX)
    });
}
