//! Renaming, deleting and finding across a project.

use serde_json::json;

use super::*;
use crate::support::{action, parent, with};

/// Tree `t` uses tree `inner` and script `job`, which requires `lib/aid`.
fn linked() -> (Folder, Window) {
    let guarded = with(
        action("n", "job", json!({})),
        json!({ "name": "Work", "when": "require('lib.aid').ok" }),
    );
    let folder = Folder::with_root(parent(
        "sequence",
        [guarded, json!({ "kind": "subtree", "tree": "inner" })],
    ));
    folder.tree("inner", action("m", "job", json!({})));
    folder.script("job", "-- require 'lib/aid'\nlocal aid = require 'lib/aid'\nfunction enter() print('Привет', aid.ok) end");
    folder.write("lua/lib/aid.lua.txt", "return { ok = true }");
    let window = Window::open(folder.root());
    (folder, window)
}

fn rename(window: &mut Window, old: &str, new: &str) {
    window.right_click(old).click("Rename or move this file…").enter(new);
}

#[test]
fn renamed_files_take_their_references_along() {
    let (folder, mut window) = linked();
    window.click("Node Work").fill("Name", "Unsaved").click("Folder lib");
    for (old, new) in [
        ("lib/aid", "工具/l'aide"),
        ("job", "jobs/Job"),
        ("inner", "parts/внутри"),
        ("t •", "main"),
        ("s", "town"),
    ] {
        rename(&mut window, old, new);
    }
    assert_eq!(folder.problems(), [""; 0]);
    assert!(
        folder
            .read("lua/jobs/Job.lua")
            .starts_with("-- require 'lib/aid'\nlocal aid = require \"工具/l'aide\"\n")
    );
    assert!(
        folder.path("lua/工具/l'aide.lua.txt").exists() && !folder.path("trees/t.json").exists()
    );
    assert!(folder.pleach(&["run", "town", "--ticks", "1"]).out.contains("Привет\ttrue"));
    assert!(!folder.read("trees/main.json").contains("Unsaved"));

    window.click("Node Unsaved").press(CTRL, Key::Z);
    assert_eq!(window.saved(&folder, "main"), "sequence(Work subtree)");
    assert_eq!(folder.problems(), [""; 0]);
}

#[test]
fn a_rename_that_cannot_be_finished_changes_nothing() {
    let (folder, mut window) = linked();
    let (before, path) = (folder.read("trees/inner.json"), folder.path("trees/t.json"));
    let mut permissions = path.metadata().unwrap().permissions();
    permissions.set_readonly(true);
    std::fs::set_permissions(&path, permissions).unwrap();
    rename(&mut window, "job", "other");
    window.sees("read-only");
    assert_eq!(
        (folder.read("trees/inner.json"), folder.path("lua/job.lua").exists()),
        (before, true)
    );

    window
        .click("Cancel")
        .click("Node Work")
        .fill("Name", "Kept")
        .press(CTRL, Key::S)
        .sees("read-only")
        .sees("Node Kept");
}

#[test]
fn a_deleted_file_gives_way_to_another_and_can_be_brought_back() {
    let (folder, mut window) = linked();
    window
        .right_click("t")
        .click("Delete this file…")
        .sees("Places that use it: 1.")
        .click("Use instead")
        .click("inner")
        .click("Delete it");
    assert!(!folder.path("trees/t.json").exists());
    assert_eq!(
        window.saved_json(&folder, "assets/scenes/s.json")["agents"][0]["trees"],
        json!(["inner"])
    );
    window.command("bring back").sees("Node Work");
    assert_eq!(
        window.saved_json(&folder, "assets/scenes/s.json")["agents"][0]["trees"],
        json!(["t"])
    );

    window.right_click("job").click("Delete this file…").click("Delete it");
    assert_eq!(window.saved(&folder, "inner"), "action");
    assert!(folder.read(".pleach/deleted/1/lua/job.lua").contains("Привет"));
}

#[test]
fn words_and_uses_are_found_and_lead_to_their_place() {
    let (folder, mut window) = linked();
    window
        .right_click("job")
        .click("Find this file's uses")
        .sees("Uses of job: 2")
        .click("Job")
        .key(Key::F2)
        .enter("Found");
    assert_eq!(window.saved(&folder, "inner"), "Found");
    window
        .press(CTRL | Modifiers::SHIFT, Key::F)
        .write("привет")
        .sees("Found: 1")
        .click("3: function enter()")
        .write("-- gone")
        .press(CTRL, Key::S);
    assert!(folder.read("lua/job.lua").ends_with("aid'\n-- gone"));
    window.sees("Found: 0");
}

#[test]
fn an_empty_folder_offers_a_starter_and_the_recent_projects() {
    let (empty, (folder, mut window)) = (Folder::new(), linked());
    window
        .press(CTRL, Key::O)
        .enter(empty.root().to_str().unwrap())
        .click(folder.root().to_str().unwrap())
        .sees("Node Work");
    window.press(CTRL, Key::O).enter(empty.root().to_str().unwrap());
    window.click("Make a starter project here").sees("Agent pip");
}

#[test]
fn a_name_is_changed_in_every_file_with_a_list_first_and_one_undo() {
    let folder = Folder::with_root(action("n", "std/wait_event", json!({ "event": "Bell" })));
    folder
        .script("ring", "function enter() agent:send('Bell') end")
        .scene(json!({ "events": [{ "tick": 1, "event": "Bell" }] }));
    folder.write("assets/playtests/p.lua", "load_scene('s', 1)\nsend('a', 'Bell')");
    let paths = ["trees/t.json", "assets/scenes/s.json", "lua/ring.lua", "assets/playtests/p.lua"];
    let having = |name: &str| paths.map(|path| folder.read(path).contains(name));
    let mut window = Window::open(folder.root());
    window
        .press(Modifiers::SHIFT, Key::F2)
        .click("What")
        .click("event")
        .write("Bell")
        .click("Its new name")
        .write("Gong");
    window.sees("WILL CHANGE: 4").sees("lua/ring.lua:1").key(Key::Enter).press(CTRL, Key::S);
    assert_eq!((having("Gong"), having("Bell")), ([true; 4], [false; 4]));
    window.press(CTRL, Key::Z).press(CTRL, Key::S);
    assert_eq!((having("Gong"), having("Bell")), ([false; 4], [true; 4]));
}
