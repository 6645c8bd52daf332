//! Tests and values that are built from lists.

use serde_json::json;

use super::*;
use crate::support::{action, tree_file, with};

/// The one node, which has this guard, is selected.
fn guarded(when: &str) -> (Folder, Window) {
    let folder = Folder::with_root(json!(null));
    let node = with(action("n", "std/wait", json!({})), json!({ "name": "Rest", "when": when }));
    let flag = json!({ "type": "boolean", "default": false });
    let declared = json!({ "blackboard": { "a": flag, "b": flag, "c": flag, "gold": { "default": 3 } }, "args": { "pace": { "default": 1 } } });
    let mut window =
        Window::open(folder.json("trees/t.json", &with(tree_file(node), declared)).root());
    window.click("Node Rest");
    (folder, window)
}

fn saved_root(window: &mut Window, folder: &Folder) -> Value {
    window.saved_json(folder, "trees/t.json")["root"].take()
}

#[test]
fn a_guard_is_built_from_lists_and_told_in_their_words() {
    let (folder, mut window) = guarded("");
    window.click("Add a test to When").enter("gold").enter("10");
    window.click("Add a test to When").click("Sees").enter("a \"b\"");
    window
        .click("More for When 2")
        .click("Not: the opposite")
        .click("Comparison of When 1")
        .click("is above");
    assert_eq!(
        saved_root(&mut window, &folder)["when"],
        r#"bb.gold > 10 and not agent:can_see("a \"b\"")"#
    );
    window
        .key(Key::F6)
        .sees("“gold is above 10 and does not see a \"b\"” was false")
        .sees("gold is above 10: no (gold was 3)");
}

#[test]
fn a_test_that_is_added_keeps_the_precedence_of_what_was_there() {
    let (folder, mut window) = guarded("bb.a or bb.b");
    window.click("More for When").click("And also…").click("c");
    assert_eq!(saved_root(&mut window, &folder)["when"], "(bb.a or bb.b) and bb.c");
    window.click("More for When 1 1").click("Remove this test");
    assert_eq!(saved_root(&mut window, &folder)["when"], "bb.b and bb.c");
}

#[test]
fn lua_that_has_no_rows_stays_as_it_was_typed_and_has_completion() {
    let (folder, mut window) = guarded("bb.gold%2==0 and  bb.a");
    assert!(!window.0.state().has_unsaved_edits());
    window
        .click("bb.gold%2==0")
        .click("When in Lua")
        .press(CTRL, Key::A)
        .write("bb.go")
        .key(Key::Tab)
        .enter(" > 1");
    assert_eq!(saved_root(&mut window, &folder)["when"], "bb.gold > 1");
}

#[test]
fn a_value_is_a_sum_of_arguments_and_keys() {
    let (folder, mut window) = guarded("");
    window
        .click("Work seconds out")
        .click("pace")
        .click("Add a term to Value of seconds")
        .enter("2,5");
    window.click("Sign of Value of seconds, term 2").click("×");
    assert_eq!(
        saved_root(&mut window, &folder)["params"]["seconds"],
        json!({ "expr": "args.pace * 2.5" })
    );
}
