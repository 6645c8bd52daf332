//! Making and editing variants.

use serde_json::json;

use super::canvas::three;
use super::*;
use crate::support::{action, with};

/// The window shows `v`, a new variant of `t`.
fn with_variant() -> (Folder, Window) {
    let (folder, mut window) = three();
    window.command("New variant").enter("v").sees("A variant of t");
    (folder, window)
}

fn overrides(window: &mut Window, folder: &Folder) -> Value {
    window.saved_json(folder, "trees/v.json")["overrides"].take()
}

#[test]
fn an_edited_field_is_marked_and_can_be_reverted_and_undone() {
    let (folder, mut window) = with_variant();
    window.click("Node B").fill("seconds", "3").click("Uninterruptible").sees("Node B, overridden");
    let both = json!({ "B": { "params": { "seconds": 3 }, "uninterruptible": true } });
    assert_eq!(overrides(&mut window, &folder), both);
    window.click("Revert parameter \"seconds\"");
    assert_eq!(overrides(&mut window, &folder), json!({ "B": { "uninterruptible": true } }));
    window.click("Revert to the base");
    assert_eq!(overrides(&mut window, &folder), Value::Null);
    window.press(CTRL, Key::Z).press(CTRL, Key::Z);
    assert_eq!(overrides(&mut window, &folder), both);
}

#[test]
fn a_branch_is_replaced_wrapped_or_switched_off_by_itself() {
    let (folder, mut window) = with_variant();
    window.click("Node A").key(Key::R).enter("parallel");
    window.click("Node B").key(Key::W).enter("invert").sees("Replaces the base's “B”");
    window.click("Node C").key(Key::Delete);
    let overrides = overrides(&mut window, &folder);
    assert_eq!(overrides.as_object().unwrap().len(), 3);
    assert_eq!(overrides["A"], json!({ "kind": "parallel" }));
    assert_eq!(overrides["B"]["children"][0]["name"], "B");
    assert_eq!(overrides["C"], json!({ "disabled": true }));
}

#[test]
fn an_unsaved_change_to_the_base_shows_and_deleting_an_overridden_node_is_told() {
    let (folder, mut window) = with_variant();
    window.click("Node B").fill("seconds", "3").click("Open the base");
    window.click("Node A").fill("Name", "First").click("Node B").key(Key::Delete);
    window.sees("v overrides “B”").click("v tab").sees("Node First").sees("Lost override 1 of 1");
    assert_eq!(overrides(&mut window, &folder), json!({ "B": { "params": { "seconds": 3 } } }));
    window.click("Remove the override");
    assert_eq!(overrides(&mut window, &folder), Value::Null);
}

#[test]
fn an_override_stays_with_its_node_when_the_variant_above_wraps_that() {
    let (folder, mut window) = with_variant();
    window.command("New variant").enter("w").click("Node B").fill("seconds", "3");
    window.click("v tab").click("Node B").key(Key::W).enter("invert").press(CTRL, Key::S);
    let project = folder.project();
    let tree = project.tree("w").unwrap();
    assert_eq!(tree.parent("B").unwrap().kind.word(), "invert");
    assert_eq!(json!(tree.node("B").unwrap().params), json!({ "seconds": 3 }));
}

#[test]
fn deleting_a_base_writes_its_variants_out_until_it_is_brought_back() {
    let (folder, mut window) = with_variant();
    window.click("Node B").fill("seconds", "3").press(CTRL, Key::S).click("t tab");
    window.command("Delete this file").sees("Its variants keep all").click("Delete it");
    let whole = window.saved_json(&folder, "trees/v.json");
    let tuned = with(action("B", "std/wait", json!({ "seconds": 3 })), json!({ "name": "B" }));
    assert_eq!(whole["root"]["children"][1], tuned);
    window.command("Bring back");
    assert_eq!(window.saved_json(&folder, "trees/v.json")["extends"], "t");
}
