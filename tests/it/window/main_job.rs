use serde_json::json;

use super::*;
use crate::support::{action, repository};

#[test]
fn the_repository_opens_on_the_commuter_beside_his_town() {
    let mut window = Window::open(repository());
    window.sees("Node Tom's day").sees("Agent tom").sees("Day 1 08:00").sees("tick 0");
    assert!(window.card("Tom's day").right() < window.rect("Agent tom").left());
    window.click("Play or pause").sees("Node Move to office, running");
}

#[test]
fn a_designer_draws_a_tree_writes_lua_watches_it_run_and_exports() {
    let folder = Folder::new();
    pleach::project::create(folder.root(), pleach::project::Contents::Starter).unwrap();
    let mut window = Window::open(folder.root());

    // 1. A new tree, from the palette and by dropping a wire.
    window.press(CTRL, Key::N).enter("守卫").sees("Node Sequence");
    window.add("Weighted selector").add("Parallel");
    window.add("Wait");
    window.click("Node Weighted selector").add("Priority selector").add("Condition");
    window.fill_lua("When", "world.tick > 0");
    window.drag(window.card("Sequence").right_center(), window.empty_spot()).enter("action");
    window.key(Key::F2).enter("Greet");
    assert_eq!(
        window.saved(&folder, "守卫"),
        "sequence(weighted(parallel(std/wait) priority(condition)) Greet)"
    );

    window.drag(
        window.card("Greet").center(),
        window.card("Weighted").center() - Vec2::new(0.0, 70.0),
    );
    window.drag(window.card("Priority").right_center(), window.card("Wait").center());
    window.click("Node Parallel").key(Key::Delete);
    let drawn = "sequence(Greet weighted(priority(std/wait condition)))";
    assert_eq!(window.saved(&folder, "守卫"), drawn);
    window.press(CTRL, Key::Z).press(CTRL, Key::Z);
    assert_eq!(
        window.saved(&folder, "守卫"),
        "sequence(Greet weighted(parallel(std/wait) priority(condition)))"
    );
    window.press(CTRL | Modifiers::SHIFT, Key::Z).click("Redo");
    assert_eq!(window.saved(&folder, "守卫"), drawn);

    // 2. A new script, an existing one, parameters and a weight.
    window
        .click("Node Greet")
        .sees("this action needs a \"script\"")
        .click("Make a new script")
        .enter("greet");
    let source = "meta = { params = { { name = 'word', type = 'string' } } }
function enter() bb.said = params.word print('says ' .. params.word) end
function trigger(event) return bb.none.x end";
    window.click("Lua source").press(CTRL, Key::A).event(Event::Paste(source.to_owned()));
    window.click("Node Greet").fill("word", "hello");
    window.click("Node Priority").fill("Weight", "4");
    window.click("Node Wait").click("Pick a script").click("pour").press(CTRL, Key::S);
    assert_eq!(folder.read("lua/greet.lua"), source);
    let root = &serde_json::from_str::<Value>(&folder.read("trees/守卫.json")).unwrap()["root"];
    let priority = &root["children"][1]["children"][0];
    assert_eq!(
        (&root["children"][0]["params"], &priority["weight"]),
        (&json!({ "word": "hello" }), &json!(4))
    );
    assert_eq!(
        (&priority["children"][0]["script"], &priority["children"][1]["when"]),
        (&json!("pour"), &json!("world.tick > 0"))
    );

    // 3. Play, pause, step and speed; an agent's path and blackboard; the log.
    window
        .click("Try it on pip")
        .sees("says hello")
        .click("Play or pause")
        .click("Start again")
        .sees("tick 0");
    window.click("Step one tick").key(Key::F6).sees("tick 2").key(Key::F8).sees("2×");
    window
        .click("Agent pip")
        .sees("Node Greet, running")
        .sees("Node Sequence, running")
        .sees("said");
    assert!(window.texts().contains(&"hello".to_owned()));
    window.fill("Event", "Boo").click("Send the event").key(Key::F6).sees("hears Boo");
    window.click("Close greet").click(&format!(
        "{} greet:3: attempt to index a nil value",
        egui_phosphor::regular::WARNING_OCTAGON
    ));
    window.write("function trigger() print('mended') end");
    window.press(CTRL, Key::S);
    assert!(
        folder.read("lua/greet.lua").ends_with("word) end\nfunction trigger() print('mended') end"),
        "the error's line was not selected"
    );

    // 4. The preview takes up what is saved here, and in another editor.
    window.sees("Reloaded lua/greet.lua");
    folder.script("greet", "function enter() print('from outside') end");
    window
        .sees("from outside")
        .key(Key::F5)
        .until("the print", |window| window.texts().contains(&"from outside".to_owned()));
    folder.tree("守卫", action("n", "std/say", json!({ "text": "new" })));
    window.sees("Reloaded trees/守卫.json").sees("Node Say “new”, success");

    // 5. Another project, and its export.
    let other = Folder::with_root(action("n", "std/wait", json!({ "seconds": 9 })));
    window.press(CTRL, Key::O).enter(other.root().to_str().unwrap()).sees("Node Wait 9 s");
    window.click("Export…").click("Write the files").sees("Wrote ");
    assert_eq!(
        pleach::Bundle::from_json(&other.read("export/bundle.json"))
            .unwrap()
            .tree_names()
            .collect::<Vec<_>>(),
        ["t"]
    );
}

#[test]
fn a_stuck_script_ends_the_run_and_leaves_the_editor_working() {
    let folder = Folder::with_root(action("n", "s", json!({})));
    folder.script("s", &format!("function enter() {} end", crate::support::SLOW_CALL));
    let mut window = Window::open(folder.root());
    window.key(Key::F5).sees("script \"s\" was stuck");
    folder.script("s", "function enter() print('free again') end");
    window.sees("free again");
}
