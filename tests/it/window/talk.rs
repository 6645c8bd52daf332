//! Conversations in the preview, and debugging them.

use serde_json::json;

use super::*;
use crate::support::action;

const MILL: &str = "title: Mill
---
<<declare $gold = 1>>
Miller: Good day.
<<set $gold += 1>>
Miller: What will it be?
<<topics Miller>>
-> Flour <<if $gold >= 3>>
-> Leave
    Miller: Bye.
    {dice(0)}
===
title: Rats
for: Miller
topic: Any rats?
when: carries(\"cat\") > 1
---
Miller: Plenty.
===
";

fn village(miller: Value) -> (Folder, Window) {
    let lines = json!({ "npc": "you", "lines": ["First.", "Second."], "choices": ["Yes", "No"] });
    let folder = Folder::with_root(action("talk", "std/talk_to", lines));
    let miller = crate::support::with(json!({ "name": "miller", "at": [2.5, 1.5] }), miller);
    let agents =
        json!([{ "name": "you", "at": [1.5, 1.5], "player": true, "items": { "cat": 1 } }, miller]);
    let scene = json!({ "format": "pleach-scene", "version": 3, "agents": agents });
    folder.json("assets/scenes/s.json", &scene).write("assets/dialogue/mill.yarn", MILL);
    let mut window = Window::open(folder.root());
    window.click("Dialogue pane");
    (folder, window)
}

fn greet(window: &mut Window) -> &mut Window {
    window.key(Key::F5).click("Agent miller").sees("Miller: Good day.")
}

/// The lines in the Dialogue pane that are lit.
fn lit(window: &Window) -> Vec<String> {
    let texts = window.texts();
    texts.iter().filter_map(|text| text.strip_prefix("Running line ")).map(str::to_owned).collect()
}

#[test]
fn yarn_is_read_in_a_box_at_the_readers_pace_and_the_timeline_shows_it_again() {
    let (_folder, mut window) = village(json!({ "dialogue": "Mill" }));
    greet(&mut window).sees("Running line 4").key(Key::F5).ticks(40);
    assert_eq!(lit(&window), ["4"]);
    window
        .settle()
        .click("Go on")
        .sees("Running line 6")
        .key(Key::Space)
        .sees("1. Flour (not available)");
    assert_eq!(lit(&window), ["8", "9"]);
    window.key(Key::Num1).key(Key::Num2).sees("Running line 10").sees("answers “Leave”");
    assert!(!window.shows("DialogTurn") && !window.shows("std/dialogue"));

    window.key(Key::F5);
    for _ in 0..1000 {
        if lit(&window) == ["8", "9"] {
            break;
        }
        window.press(Modifiers::SHIFT, Key::F6);
    }
    assert!(window.shows("2. Leave"));
    window.settle().click("2. Leave").sees("Running line 10");
}

#[test]
fn a_run_that_was_read_by_hand_passes_as_a_playtest() {
    let (folder, mut window) = village(json!({ "dialogue": "Mill" }));
    greet(&mut window).sees("Go on").key(Key::Space).sees("Running line 6").key(Key::F5).ticks(40);
    window.command("make a playtest of this run");
    let path = "assets/playtests/s played 1.lua";
    folder.write(path, folder.read(path) + "expect(reads('you', 'What will it be?'))\nrun(9)\nexpect(reads('you', 'What will'))\n");
    let tested = folder.pleach(&["test"]);
    assert_eq!((folder.problems(), tested.code), (vec![], 0), "{}", tested.out);
}

#[test]
fn a_drawn_dialogue_is_read_and_answered_in_the_same_box() {
    let (_folder, mut window) = village(json!({ "trees": ["t"] }));
    window.click("Overlays and dialogues").click("Let me answer dialogues").key(Key::Escape);
    window.ticks(40).sees(": First.");
    assert!(!window.shows(": Second."));
    window.settle().click("Go on").sees(": Second.").settle().click("2. No").sees("answers “No”");
}

#[test]
fn why_tells_of_greyed_and_missing_options_with_their_values() {
    let (_folder, mut window) = village(json!({ "dialogue": "Mill" }));
    greet(&mut window).sees("Go on").key(Key::Space).sees("Running line 6").key(Key::Space);
    window.sees("2. Leave").settle().click("Why these options?");
    window.sees("“Flour” is greyed out.").sees("• $gold >= 3 does not hold").sees("• $gold is 2");
    window.sees("The topic “Any rats?” is not offered.").sees("• carries(\"cat\") is 1");
}

#[test]
fn lines_steps_and_options_take_breakpoints_and_an_error_shows_on_its_line() {
    let (_folder, mut window) = village(json!({ "dialogue": "Mill" }));
    window.click("mill");
    assert!(!window.texts().contains(&"Pause at line 2".to_owned()));
    window.click("Pause at line 4").click("Pause at line 5").click("Pause at line 9");
    greet(&mut window).sees("Paused: you is at line 4 of mill.yarn.");
    window.settle().click("Go on").sees("Paused: you is at line 5 of mill.yarn.");
    assert_eq!(lit(&window), ["5"]);
    window.settle().click("Go on").sees("2. Leave");
    assert!(!window.shows("Paused: "));
    window.settle().click("2. Leave").sees("Paused: you is at line 9 of mill.yarn.");
    window.key(Key::F5).sees("Running line 10").settle().click("Go on").sees("On line 11: ");
}

#[test]
fn the_inspector_stops_the_clock_and_a_node_is_renamed_from_its_pane() {
    let (folder, mut window) = village(json!({ "dialogue": "Mill" }));
    window
        .click("mill")
        .click("Rename the node at the cursor")
        .press(CTRL, Key::A)
        .enter("Yard")
        .sees("title: Yard");
    window.command("edit the scene").click("Time and turns").click("Stop while the player talks");
    let scene = window.saved_json(&folder, "assets/scenes/s.json");
    assert_eq!(scene["agents"][1]["dialogue"], "Yard");
    assert_eq!(scene["clock"]["stops_for_talk"], true);
}
