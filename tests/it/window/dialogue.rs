//! The Dialogue pane.

use serde_json::json;

use super::*;

const FILE: &str = "assets/dialogue/mill.yarn";
const MILL: &str = "// By hand.\ntitle: Mill\ncolour: red\n---\n<<declare $gold = 1>>\nMiller: Good day. #line:day\n\
-> Buy <<if $gold >= 3>> #line:buy\n\t<<jump Shop>>\n-> Leave #line:leave // politely\n\tMiller: Bye. #line:bye\n===\n\n\
title: Shop\n---\nMiller: Flour. #line:flour\n===\n";

fn writing(source: &str) -> (Folder, Window) {
    let folder = Folder::with_root(json!(null));
    let agents = json!([
        { "name": "you", "at": [1.5, 1.5], "player": true, "items": { "herb": 1 } },
        { "name": "miller", "at": [2.5, 1.5] },
    ]);
    let scene = json!({ "format": "pleach-scene", "version": 1, "size": [8, 6], "agents": agents });
    folder.json("assets/scenes/s.json", &scene).write(FILE, source);
    let mut window = Window::open(folder.root());
    window.click("mill");
    (folder, window)
}

fn saved(window: &mut Window, folder: &Folder) -> String {
    window.press(CTRL, Key::S);
    folder.read(FILE)
}

/// Puts the cursor at the end of the line that is so far below the node's title.
fn go_below(window: &mut Window, title: &str, lines: usize) {
    window.click(&format!("Go to {title}")).key(Key::End);
    for _ in 0..lines {
        window.key(Key::ArrowDown);
    }
    window.key(Key::End);
}

#[test]
fn ids_are_hidden_and_given_on_save_and_the_rest_of_a_file_stays_as_it_was() {
    let (folder, mut window) = writing(&MILL.replace('\n', "\r\n"));
    assert!(!window.shows("#line:"));
    go_below(&mut window, "Shop", 2);
    window.enter(" Fresh.").write("Miller: New.");
    let text = saved(&mut window, &folder);
    let (_, id) = text.split_once("Miller: New. #line:").unwrap();
    let wanted = MILL.replace(
        "Flour. #line:flour",
        &format!("Flour. Fresh. #line:flour\nMiller: New. #line:{}", &id[..8]),
    );
    assert_eq!(text, wanted.replace('\n', "\r\n"));
    assert!(!window.shows("#line:") && !window.0.state().has_unsaved_edits());

    window.write("!");
    assert_eq!(saved(&mut window, &folder), text.replace("New.", "New.!"));
    window.press(CTRL, Key::Z);
    assert_eq!(saved(&mut window, &folder), text);
    window.click("Show the lines' ids").sees("Good day. #line:day");
}

#[test]
fn a_pasted_line_never_keeps_an_id_that_another_has() {
    let (folder, mut window) = writing(MILL);
    folder.write("assets/dialogue/inn.yarn", "title: Inn\n---\nAle. #line:ale\n===\n");
    window.sees("inn");
    go_below(&mut window, "Mill", 3);
    window.event(Event::Paste("\nMeal. #line:flour\nBeer. #line:ale\nOwn. #line:own".to_owned()));
    assert!(!window.shows("Line "));
    let text = saved(&mut window, &folder);
    assert!(text.contains("Flour. #line:flour") && text.contains("Own. #line:own"), "{text}");
    assert_eq!([text.matches("#line:flour").count(), text.matches("#line:ale").count()], [1, 0]);
    assert_eq!(text.matches("#line:").count(), 8);
}

#[test]
fn yarn_is_completed_and_checked_as_it_is_typed() {
    let (folder, mut window) = writing(MILL);
    go_below(&mut window, "Shop", 2);
    window.key(Key::Enter).write("yo").sees("An agent.").key(Key::Tab).write("I have {$");
    window
        .sees("It is a number, and 1 at first.")
        .key(Key::Tab)
        .sees("On line 16: } is missing at the end");
    window
        .enter("}.")
        .write("<<if carr")
        .key(Key::Tab)
        .write("(\"")
        .key(Key::Tab)
        .enter("\") > 0>>");
    window
        .key(Key::Tab)
        .write("<<giv")
        .sees("give ITEM COUNT TO")
        .key(Key::Tab)
        .write(" ")
        .key(Key::Tab);
    window.write(" t").key(Key::Tab).write("mi").key(Key::Tab).enter(">>");
    window.write("<<jump m").key(Key::Tab).enter(">>").key(Key::Backspace).write("<<endif>>");
    let text = saved(&mut window, &folder);
    let typed = "<<if carries(\"herb\") > 0>>\n    <<give herb to=miller>>\n    <<jump Mill>>\n<<endif>>\n===";
    assert!(text.contains("You: I have {$gold}. #line:") && text.contains(typed), "{text}");
    assert!(!window.shows("On line"));
}

#[test]
fn a_conversation_is_read_through_as_it_is_written() {
    let (_folder, mut window) = writing(MILL);
    window.click("Read Mill").sees("1. Buy (not available)").click("2. Leave").sees("The end.");
    window.click("Take back the last answer");
    assert!(!window.shows("The end."));
    window.click("The variables that a reading begins with").fill("gold", "5");
    window.click("The variables that a reading begins with").click("1. Buy").sees("The end.");
    go_below(&mut window, "Shop", 2);
    window.write(" {$gold} sacks.").sees("Miller: Flour. 5 sacks.");
}

#[test]
fn a_dialogue_is_made_found_in_renamed_followed_on_disk_and_deleted() {
    let (folder, mut window) = writing(MILL);
    window.command("new dialogue").enter("shop").sees("title: Shop2");
    window
        .press(CTRL, Key::F)
        .write("good")
        .sees("1 of 1")
        .click("Replace with")
        .write("Fine")
        .click("All");
    window.press(CTRL, Key::S).command("rename or move").press(CTRL, Key::A).enter("town/store");
    assert!(folder.read("assets/dialogue/town/store.yarn").contains("Fine day. #line:"));
    folder.write("assets/dialogue/town/store.yarn", "title: Store\n---\nShut.\n===\n");
    window.sees("Go to Store").command("delete this file").click("Delete it").sees("Go to Mill");
    assert!(!folder.path("assets/dialogue/town/store.yarn").exists());
}

#[test]
fn an_agent_gets_its_conversation_from_the_inspector() {
    let (folder, mut window) = writing(MILL);
    window.command("edit the scene").click("Agent miller").click("Write the conversation Miller");
    window.sees("title: Miller\n---\nMiller: Good day.");
    assert_eq!(
        window.saved_json(&folder, "assets/scenes/s.json")["agents"][1]["dialogue"],
        "Miller"
    );
    assert!(folder.read("assets/dialogue/miller.yarn").starts_with("title: Miller"));
}
