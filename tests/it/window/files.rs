//! Edits are not lost, and files are not overwritten unasked.

use serde_json::json;

use super::*;
use crate::support::{action, with};

fn named(name: &str) -> Value {
    with(action("n", "std/wait", json!({})), json!({ "name": name }))
}

fn edited() -> (Folder, Window) {
    let folder = Folder::with_root(named("Old"));
    let mut window = Window::open(folder.root());
    window.click("Node Old").fill("Name", "Mine");
    (folder, window)
}

#[test]
fn a_file_changed_elsewhere_while_it_has_edits_asks_which_to_keep() {
    for (answer, kept) in [("Keep mine", "Mine"), ("Take theirs", "Theirs")] {
        let (folder, mut window) = edited();
        folder.tree("t", named("Theirs"));
        assert_eq!(window.sees("was changed elsewhere").saved(&folder, "t"), "Theirs");
        assert_eq!(window.click(answer).saved(&folder, "t"), kept);
    }
}

#[test]
fn a_file_that_cannot_be_read_is_explained_and_never_overwritten() {
    let (folder, mut window) = edited();
    folder.write("trees/t.json", "{\n,");
    window
        .sees("trees/t.json:2: not valid JSON")
        .press(CTRL, Key::S)
        .sees("Not saved; your edits are kept")
        .sees("Node Mine");
    assert_eq!(folder.read("trees/t.json"), "{\n,");
}

#[test]
fn leaving_a_project_asks_about_unsaved_edits() {
    let (other, (folder, mut window)) = (Folder::new(), edited());
    let path = other.root().to_str().unwrap();
    window.press(CTRL, Key::O).enter(path).click("Cancel").sees("Node Mine");
    window.press(CTRL, Key::O).enter(path).click("Save").sees("Make a starter project here");
    assert!(folder.read("trees/t.json").contains("Mine"));
}

#[test]
fn a_new_files_name_cannot_leave_the_project_or_replace_another() {
    let (folder, mut window) = edited();
    window
        .press(CTRL, Key::N)
        .enter("../out")
        .sees("no part of a name")
        .enter("T")
        .sees("already a tree of that name");
    assert!(!folder.path("out.json").exists());
}

#[test]
fn a_save_finds_a_change_that_the_watcher_has_not_told_of() {
    let (folder, mut window) = edited();
    // A change through a hard link elsewhere raises no event in the watched folders.
    std::fs::hard_link(folder.path("trees/t.json"), folder.path("trees/../.unseen")).unwrap();
    window.settle();
    folder.json(".unseen", &crate::support::tree_file(named("Theirs")));
    assert_eq!(window.saved(&folder, "t"), "Theirs");
    assert_eq!(window.sees("was changed elsewhere").click("Keep mine").saved(&folder, "t"), "Mine");
}

#[test]
fn watching_outlasts_a_folder_that_is_removed_and_made_again() {
    let folder = Folder::with_root(named("Old"));
    let mut window = Window::open(folder.root());
    std::fs::remove_dir_all(folder.path("trees")).unwrap();
    for name in ["Back", "Later", "Last"] {
        folder.tree("t", named(name));
        window.sees(&format!("Node {name}"));
    }
}

#[test]
fn closing_a_hidden_window_asks_about_edits() {
    use eframe::egui::{RawInput, ViewportCommand, ViewportEvent, ViewportId};
    let (_folder, mut window) = edited();
    let mut input = RawInput::default();
    input.viewports.entry(ViewportId::ROOT).or_default().events.push(ViewportEvent::Close);
    let (ctx, mut frame) = (window.0.ctx.clone(), eframe::Frame::_new_kittest());
    let output =
        ctx.run_logic(&input, |ctx| eframe::App::logic(window.0.state_mut(), ctx, &mut frame));
    let commands = &output.viewport_commands[&ViewportId::ROOT];
    assert!(
        commands.contains(&ViewportCommand::CancelClose)
            && commands.contains(&ViewportCommand::Minimized(false))
    );
    window.sees("Save your edits first?");
}

#[test]
fn a_sheet_that_changed_elsewhere_while_it_had_edits_asks_which_to_keep() {
    let folder = Folder::with_root(action("n", "std/say", json!({ "text": "{gold} coins" })));
    folder.scene(json!({ "agents": [{ "name": "a", "trees": ["t"], "bb": { "gold": 1 } }] }));
    let sheet = |words: &str| {
        format!("id,where,speaker,source,translation\nt:n:text,,,{{gold}} coins,{{gold}} {words}\n")
    };
    let path = "assets/languages/fr.csv";
    let mut window = Window::open(folder.write(path, sheet("sous")).root());
    window.press(Modifiers::SHIFT, Key::F2).write("gold").click("Its new name").write("purse");
    window.sees("WILL CHANGE").key(Key::Enter);
    folder.write(path, sheet("francs"));
    window.press(CTRL, Key::S).sees("Which version do you want to keep?");
    assert_eq!(folder.read(path), sheet("francs"));
    window.click("Keep mine").press(CTRL, Key::S);
    assert!(folder.read(path).contains("{purse} sous"));
}
