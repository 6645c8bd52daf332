//! Services, live parameters, lists and scripts for parents, in the window.

use serde_json::json;

use super::*;
use crate::support::{action, parent, with};

fn fight() -> (Folder, Window) {
    let chase = with(
        action("c", "std/wait", json!({ "seconds": { "expr": "1 + 1" } })),
        json!({ "name": "Chase" }),
    );
    let folder = Folder::with_root(parent("sequence", [parent("repeat", [chase])]));
    folder
        .script(
            "sniff",
            "meta = { service = true, words = { 'nose' }, params = { { name = 'reach', type = 'number' } } }
             function update() end",
        )
        .script("turns", "meta = { on_parent = true, words = { 'queue' } } function detect() return true end");
    let mut window = Window::of_size(folder.root(), [1600.0, 1400.0]);
    window.click("The workspace for drawing");
    (folder, window)
}

fn root(window: &mut Window, folder: &Folder) -> Value {
    window.saved_json(folder, "trees/t.json")["root"].take()
}

#[test]
fn services_are_added_tuned_reordered_copied_and_removed() {
    let (folder, mut window) = fight();
    window
        .click("Node Repeat")
        .find("nose")
        .click("Add Sniff")
        .fill("reach", "4")
        .fill("Every", "0.5");
    window.click("Add a service").enter("wait").click("Move service 2 earlier").press(CTRL, Key::D);
    let root_now = root(&mut window, &folder);
    let [one, copy] = [0, 1].map(|index| &root_now["children"][index]["services"]);
    assert_eq!(one[0]["script"], "std/wait");
    assert_eq!(
        one[1],
        json!({ "id": one[1]["id"], "script": "sniff", "params": { "reach": 4 }, "every": 0.5 })
    );
    assert_eq!(copy[1]["every"], 0.5);
    assert_ne!(copy[1]["id"], one[1]["id"]);
    window.click("Remove service 1").find("nose");
    window.drag(window.rect("Add Sniff").center(), window.card("Sequence").center());
    let root_now = root(&mut window, &folder);
    assert_eq!(root_now["children"][1]["services"], json!([copy[1]]));
    assert_eq!(root_now["services"][0]["script"], "sniff");
}

#[test]
fn a_script_for_parents_goes_on_a_parent_and_wraps_a_leaf() {
    let (folder, mut window) = fight();
    window.click("Node Sequence").find("queue").click("Add Turns");
    window.click("Node Chase").click("Add Turns");
    assert_eq!(window.saved(&folder, "t"), "turns(repeat(turns(Chase)))");
}

#[test]
fn shuffle_each_and_live_are_set_in_the_inspector() {
    let (folder, mut window) = fight();
    window.click("Node Sequence").click("Shuffle");
    window.click("Node Repeat").fill("For each", "[1, 2]").fill("As", "spot");
    window.click("Node Chase").click("Keep seconds live");
    let root = root(&mut window, &folder);
    let repeat = &root["children"][0];
    assert_eq!(
        [&root["shuffle"], &repeat["each"], &repeat["as"]],
        [&json!(true), &json!([1, 2]), &json!("spot")]
    );
    assert_eq!(
        repeat["children"][0]["params"]["seconds"],
        json!({ "expr": "1 + 1", "live": true })
    );
}
