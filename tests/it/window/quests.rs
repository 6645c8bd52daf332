//! The views of days, scores, states and dialogues, and a quest played by hand.

use serde_json::json;

use super::*;
use crate::support::{action, parent, with};

const TREE: &str = "trees/t.json";

fn named(name: &str, node: Value) -> Value {
    with(node, json!({ "id": name, "name": name }))
}

fn leaf(name: &str, fields: Value) -> Value {
    with(named(name, action(name, "std/wait", json!({}))), fields)
}

/// The root, named `top`, is selected.
fn viewing(root: Value) -> (Folder, Window) {
    let folder = Folder::with_root(named("top", root));
    folder.scene(json!({ "agents": [{ "name": "a", "trees": ["t"], "bb": { "hunger": 40 } }, { "name": "b", "at": [2.5, 0.5] }] }));
    let mut window = Window::open(folder.root());
    window.click("Node top");
    (folder, window)
}

#[test]
fn an_entry_is_dragged_and_stretched_and_shows_in_the_table_of_days() {
    let (folder, mut window) =
        viewing(parent("schedule", [leaf("Shop", json!({ "hours": [8, 12] }))]));
    let bar = window.rect("Entry Shop");
    let hour = Vec2::new(bar.width() / 4.0, 0.0);
    window.drag(bar.center(), bar.center() + 2.0 * hour);
    let end = window.rect("Entry Shop").right_center() - Vec2::new(2.0, 0.0);
    window.drag(end, end + 1.5 * hour);
    assert_eq!(
        window.saved_json(&folder, TREE)["root"]["children"][0]["hours"],
        json!(["10:00", "15:30"])
    );
    window.command("everyone's day").sees("a: Shop 10:00–15:30");
}

#[test]
fn a_transition_is_dragged_between_boxes_and_follows_a_copy_of_its_machine() {
    let machine =
        named("top", parent("states", [leaf("Calm", json!({})), leaf("Angry", json!({}))]));
    let folder = Folder::with_root(parent("sequence", [machine]));
    let mut window = Window::open(folder.root());
    window.click("Node top");
    window
        .drag(window.rect("Lead from Calm").center(), window.rect("Box Angry").center())
        .sees("Transition once it succeeds");
    window.click("Node top").press(CTRL, Key::D);
    let machines = &window.saved_json(&folder, TREE)["root"]["children"];
    assert_ne!(machines[1]["children"][1]["id"], "Angry");
    for states in [0, 1].map(|copy| &machines[copy]["children"]) {
        assert_eq!(states[0]["next"], json!([{ "to": states[1]["id"], "on": "success" }]));
    }
}

#[test]
fn a_score_is_drawn_as_a_curve_and_shows_live() {
    let curve =
        json!({ "score": { "expr": "require(\"std/lib/curve\")(bb.hunger or 0, 0, 0, 100, 1)" } });
    let (folder, mut window) =
        viewing(with(parent("selector", [leaf("Eat", curve)]), json!({ "mode": "utility" })));
    let (low, high) = (window.rect("Point 0, 0").center(), window.rect("Point 100, 1").center());
    window.drag(high, Pos2::new(low.lerp(high, 0.5).x, high.y));
    let score = window.saved_json(&folder, TREE)["root"]["children"][0]["score"].to_string();
    assert!(score.contains("0, 0, 50, 1)"), "{score}");
    window.key(Key::F6).click("Agent a").sees("Score of Eat 0.8");
}

#[test]
fn a_dialogue_is_written_like_a_script_and_a_reworded_answer_keeps_its_branch() {
    let answer = with(parent("sequence", [leaf("Go", json!({}))]), json!({ "option": "Yes" }));
    let (folder, mut window) = viewing(with(
        parent("choice", [answer]),
        json!({ "script": "std/ask", "params": { "npc": "b" } }),
    ));
    window.click("Add a line").write("Hello.").key(Key::Enter).write("Will you?");
    window.click("Answer Yes").press(CTRL, Key::A).write("Gladly");
    let root = &window.saved_json(&folder, TREE)["root"];
    let (lines, answer) = (&root["params"]["lines"], &root["children"][0]);
    assert_eq!(
        [&lines[0]["text"], &lines[1]["text"], &answer["option"], &answer["children"][0]["id"]],
        ["Hello.", "Will you?", "Gladly", "Go"]
    );
    assert_ne!(lines[0]["id"], lines[1]["id"]);
}

#[test]
fn detail_shows_the_lines_below_a_decorator_or_a_selector() {
    let talk = |words: &str| action("", "std/talk_to", json!({ "npc": "b", "lines": words }));
    let once = with(parent("limit", [talk("Only once.")]), json!({ "times": 1, "option": "Who?" }));
    let either = json!({ "mode": "priority", "option": "Why?" });
    let either = with(parent("selector", [talk("Because."), talk("Or else.")]), either);
    let hub = json!({ "script": "std/ask", "params": { "npc": "b" } });
    let (_folder, window) = viewing(with(parent("choice", [once, either]), hub));
    for words in ["Only once.", "Because.", "Or else."] {
        assert!(window.texts().contains(&words.to_owned()), "{words}");
    }
}

#[test]
fn a_click_picks_an_item_up_and_the_journal_counts_it() {
    let goal = action(
        "goal",
        "std/objective",
        json!({ "quest": "tea", "text": "Herbs", "item": "herb", "count": 2 }),
    );
    let folder = Folder::with_root(parent(
        "sequence",
        [action("meet", "std/wait_interact", json!({})), goal],
    ));
    folder.scene(json!({
        "map": { "rows": vec!["......"; 4] },
        "items": { "herb": { "at": [4.5, 3.5] } },
        "agents": [{ "name": "a", "trees": ["t"], "at": [3.5, 2.5], "player": true }],
        "events": [{ "tick": 2, "set": { "rain": true } }],
    }));
    let mut window = Window::open(folder.root());
    window
        .key(Key::F5)
        .sees("tea: waiting")
        .sees("It is raining")
        .click("Thing herb")
        .sees("Herbs 1/2");
}

#[test]
fn deleting_a_state_asks_which_takes_over_its_saved_games() {
    let next = |to: &str| json!({ "next": [{ "to": to, "on": "success" }] });
    let states =
        [leaf("Offer", next("Gather")), leaf("Gather", next("Pay")), leaf("Pay", json!({}))];
    let (folder, mut window) = viewing(parent("states", states));
    window.click("Node Gather").key(Key::Delete).sees("Which state takes over from “Gather”?");
    window.click("Go on at “Pay”");
    assert_eq!(window.saved_json(&folder, TREE)["root"]["children"][1]["was"], json!(["Gather"]));
}

#[test]
fn a_last_stage_is_jumped_to_and_kept_as_a_start_and_as_a_playtest() {
    let pay = named("Pay", action("", "std/give", json!({ "item": "herb", "count": 1 })));
    let end = action("end", "std/quest_end", json!({ "quest": "herbs" }));
    let last = named("Last", parent("sequence", [leaf("Bow", json!({})), pay, end]));
    let begin = action("begin", "std/quest_stage", json!({ "quest": "herbs", "stage": "Wait" }));
    let find = action("find", "std/take", json!({ "item": "herb" }));
    let long = action("long", "std/wait", json!({ "seconds": 1000 }));
    let first = named("First", parent("sequence", [begin, long, find]));
    let first = with(first, json!({ "next": [{ "to": "Last", "on": "success" }] }));
    let (folder, mut window) = viewing(parent("states", [first, last]));

    window.right_click("Box Last").click("Jump here").sees("tick 1");
    window.scroll_to("Pick an item to give").click("Pick an item to give").click("herb");
    window.fill("Skip to the hour", "18:30").sees("18:30");
    window
        .command("keep this moment")
        .press(CTRL, Key::A)
        .enter("late")
        .sees("Kept assets/starts/late.json");
    for _ in 0..30 {
        window.command("step one tick");
    }
    window.command("make a playtest");
    let playtest = folder.read("assets/playtests/s played 1.lua");
    for call in [
        "jump(\"a\", \"Last\", \"t\")",
        "set_item(\"a\", \"herb\", 1)",
        "set_hour(",
        "\"herbs\", \"done\"",
    ] {
        assert!(playtest.contains(call), "{playtest}");
    }
    assert_eq!(folder.pleach(&["test"]).code, 0);

    window.click("Begin from a start").click("late").sees("tick 0").sees("18:30");
}
