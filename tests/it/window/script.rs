//! The Lua pane.

use serde_json::json;

use super::*;
use crate::support::{action, tree_file, with};

fn editing(source: &str) -> (Folder, Window) {
    let folder = Folder::with_root(json!(null));
    let declared =
        json!({ "blackboard": { "gold": { "type": "number", "help": "Coins in the purse" } } });
    folder
        .json("trees/t.json", &with(tree_file(action("n", "job", json!({}))), declared))
        .script("job", source);
    let mut window = Window::open(folder.root());
    window.click("job").click("Lua source");
    (folder, window)
}

fn saved(window: &mut Window, folder: &Folder) -> String {
    window.press(CTRL, Key::S);
    folder.read("lua/job.lua")
}

#[test]
fn lua_is_indented_completed_and_checked_as_it_is_typed() {
    let (folder, mut window) = editing("");
    window
        .enter("function enter()")
        .write("agent:mo")
        .sees("Finds a path and walks it")
        .key(Key::Tab)
        .write("(bb.");
    window.sees("Coins in the purse").key(Key::Enter).enter(")").sees("Line 3: 'end' expected");
    window
        .write("world:")
        .key(Key::ArrowDown)
        .key(Key::Enter)
        .write("('")
        .compose("jia", "家")
        .write(" agent:");
    assert!(!window.shows("Finds a path"));
    window.enter("')").write("bb.").key(Key::Escape).enter("gold = 1").write("end");
    assert_eq!(
        saved(&mut window, &folder),
        "function enter()\n  agent:move_to(bb.gold)\n  world:copies('家 agent:')\n  bb.gold = 1\nend"
    );
    assert!(!window.shows("Line "));
}

#[test]
fn pointing_at_a_name_explains_it() {
    let (_folder, mut window) = editing("bb.gold = 1");
    window.0.hover_at(window.rect("Lua source").left_top() + Vec2::new(84.0, 12.0));
    window.sees("number. Coins in the purse");
    window
        .key(Key::F1)
        .click("Search the reference")
        .write("bresenham")
        .sees("agent:chase_line(target, options)");
    assert!(!window.shows("agent:move_to"));
}

#[test]
fn words_are_found_and_replaced_as_one_undo_step() {
    let (folder, mut window) = editing("-- Ёж, ёж и ЁЖ\nprint('ёж')");
    window.press(CTRL, Key::F).write("ёж").sees("1 of 4").key(Key::Enter).sees("2 of 4");
    window.click("Replace with").write("$1%").click("Replace");
    assert_eq!(saved(&mut window, &folder), "-- Ёж, $1% и ЁЖ\nprint('ёж')");
    window.click("All");
    assert_eq!(saved(&mut window, &folder), "-- $1%, $1% и $1%\nprint('$1%')");
    window.press(CTRL, Key::Z).click("Mind the letter case").sees(" of 1");
}

#[test]
fn a_new_script_has_all_five_hooks() {
    let (folder, mut window) = editing("");
    window.command("new script").enter("fresh");
    let info = &pleach::project::check(&folder.project()).scripts["fresh"];
    assert_eq!(
        info.functions.keys().collect::<Vec<_>>(),
        ["detect", "enter", "exit", "trigger", "update"]
    );
}

#[test]
#[cfg(target_os = "linux")]
fn my_editor_is_given_the_saved_file() {
    use std::os::unix::fs::PermissionsExt;
    let (folder, mut window) = editing("");
    folder.write("my editor", "#!/bin/sh\necho ' outside' >> \"$1\"");
    std::fs::set_permissions(folder.path("my editor"), PermissionsExt::from_mode(0o755)).unwrap();
    window
        .write("-- mine")
        .command("choose my editor")
        .enter(folder.path("my editor").to_str().unwrap());
    window.press(CTRL | Modifiers::SHIFT, Key::O).sees("-- mine outside");
}

#[test]
fn a_problem_of_the_check_and_an_error_of_the_run_are_marked_on_their_lines() {
    let (_folder, mut window) =
        editing("function update()\n  local left = agent.helth\n  error('no arrows')\nend");
    window.sees("On line 2: agent has no field \"helth\"");
    assert!(!window.shows("On line 3"));
    window.ticks(2).click("Script pane").sees("On line 3: no arrows");
    window.click("Lua source").write(" ");
    assert!(!window.shows("On line 3"));
}
