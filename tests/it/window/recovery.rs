//! Edits outlive a crash.

use serde_json::json;

use super::canvas::three;
use super::*;
use crate::support::action;

fn kept(folder: &Folder) -> Vec<std::path::PathBuf> {
    let paths = folder
        .path(".recovery")
        .read_dir()
        .into_iter()
        .flatten()
        .map(|entry| entry.unwrap().path());
    paths.filter(|path| path.extension().is_some_and(|ending| ending == "json")).collect()
}

fn restart(folder: &Folder) -> Window {
    Window::of_size(folder.root(), [1600.0, 1000.0])
}

/// An editor that ends, as in a panic, with edits to a tree and a scene.
fn crashed() -> Folder {
    let (folder, mut window) = three();
    window.click("Node A").fill("Name", "Mine").key(Key::F4).click("Handle a 1").fill("Speed", "9");
    folder
}

#[test]
fn the_next_start_offers_the_edits() {
    let folder = crashed();
    restart(&folder).sees("Recover your edits?").click("Ask me next time");
    let mut window = restart(&folder);
    window.sees("trees/t.json").click("Recover them").sees("Node Mine");
    assert!(!folder.read("trees/t.json").contains("Mine"));
    assert_eq!(window.saved(&folder, "t"), "sequence(Mine B C)");
    assert_eq!(window.saved_json(&folder, "assets/scenes/s.json")["agents"][0]["speed"], 9);
    drop(window);
    assert_eq!(kept(&folder).len(), 0);
}

#[test]
fn edits_are_kept_while_the_editor_runs_and_no_second_editor_takes_them() {
    let (folder, mut window) = three();
    window.click("Node A").fill("Name", "Mine");
    window.until("the edits on disk", |_| {
        kept(&folder)
            .iter()
            .any(|path| std::fs::read_to_string(path).is_ok_and(|text| text.contains("Mine")))
    });
    assert!(!restart(&folder).shows("Recover"));
    window.press(CTRL, Key::Q).sees("Save your edits first?").click("Discard them");
    drop(window);
    assert_eq!(kept(&folder).len(), 0);
}

#[test]
fn a_file_that_has_changed_since_the_crash_is_not_overwritten() {
    let folder = crashed();
    folder.tree("t", action("n", "std/say", json!({ "text": "theirs" })));
    let mut window = restart(&folder);
    window.click("Recover them").sees("was changed elsewhere").click("Save mine as a copy");
    assert_eq!(
        (window.saved(&folder, "t"), window.saved(&folder, "t mine 1")),
        ("std/say".into(), "sequence(Mine B C)".into())
    );
}

#[test]
fn recovered_edits_remember_that_the_file_had_changed_before_the_crash() {
    let (folder, mut window) = three();
    window.click("Node A").fill("Name", "Mine");
    folder.tree("t", action("n", "std/say", json!({ "text": "theirs" })));
    window.sees("was changed elsewhere");
    drop(window);
    let mut window = restart(&folder);
    window.click("Recover them").sees("was changed elsewhere");
    assert_eq!(window.saved(&folder, "t"), "std/say");
    assert_eq!(window.click("Keep mine").saved(&folder, "t"), "sequence(Mine B C)");
}

#[test]
fn a_new_empty_project_offers_the_edits_of_another() {
    let (crashed, empty) = (crashed(), Folder::new());
    let (root, recovery) = (empty.root().to_owned(), Some(crashed.path(".recovery")));
    let mut window = Window(
        Harness::builder().build_eframe(move |creation| Editor::new(creation, root, recovery)),
    );
    window
        .sees("Go back to your edits?")
        .click("Open that project")
        .click("Recover them")
        .sees("Mine");
}
