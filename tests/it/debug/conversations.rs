//! Proofs of scenes whose talk is written in Yarn.

use pleach::explore::proof::{Outcome, Proof, Report};
use pleach::project::check;
use serde_json::{Value, json};

use super::prove;
use crate::support::*;

/// The hero has 5 gold, and the smith's conversation is this. The quest `job` must be possible.
fn smithy(body: &str, more: Value) -> Folder {
    let folder = Folder::new();
    folder.yarn("smith", &yarn_node("Smith", body));
    let agents = json!([
        { "name": "hero", "player": true, "at": [0.5, 0.5], "items": { "gold": 5 } },
        { "name": "smith", "at": [2.5, 0.5], "dialogue": "Smith" },
    ]);
    let rules = json!([{ "agent": "hero", "quest": "job" }]);
    folder.scene(with(json!({ "version": 3, "agents": agents, "rules": rules }), more));
    folder
}

fn assert_proved(folder: &Folder) -> Report {
    let report = prove(folder, 10_000);
    assert_eq!(report.outcome(), Outcome::Proved, "{report}");
    report
}

fn assert_fault(folder: &Folder, told: &[&str]) {
    let report = prove(folder, 10_000);
    assert_one(&Vec::from_iter(report.findings.iter().map(ToString::to_string)), told);
}

#[test]
fn an_option_that_spends_what_the_quest_needs_is_a_dead_end() {
    let body = |price: u32| {
        format!(
            "-> Who are you? <<once>>\n    Smith: The smith.\n\
             -> An ale. <<if carries(\"gold\") >= {price}>>\n    <<give gold {price} smith>>\n\
             -> Mend my sword. <<if carries(\"gold\") >= 5>>\n    <<quest_end job>>\n-> Bye."
        )
    };
    assert_proved(&smithy(&body(6), json!({})));
    assert_fault(
        &smithy(&body(2), json!({})),
        &["goes to smith", "answers “An ale.”", "needs 5 × gold"],
    );
}

#[test]
fn a_reward_without_once_can_be_farmed() {
    let rules = json!({ "rules": [{ "agent": "hero", "no_farming": { "item": "gold" } }] });
    let body = |guard: &str| {
        format!(
            "<<once>>\nSmith: New here?\n-> Yes.\n-> No.\n<<endonce>>\n-> Pay me. {guard}\n    <<take gold 3>>\n-> Bye."
        )
    };
    assert_proved(&smithy(&body("<<once>>"), rules.clone()));
    assert_fault(&smithy(&body(""), rules), &["answers “Pay me.”", "3 more gold"]);
}

#[test]
fn a_hub_with_no_way_out_is_a_fault() {
    let body = |exit: &str| {
        format!("<<quest_end job>>\n-> Weather?\n    Smith: Wet.\n{exit}\n<<jump Smith>>")
    };
    assert_proved(&smithy(&body("-> Bye.\n    <<stop>>"), json!({})));
    assert_fault(&smithy(&body("-> Bye."), json!({})), &["out of the dialogue"]);
}

#[test]
fn a_draw_and_a_group_come_out_every_way() {
    let rules = json!({ "rules": [{ "always": "not shared.cursed" }] });
    for body in [
        "<<if dice(500) == 77>>\n<<set $cursed = true>>\n<<endif>>",
        "<<if random() < 0.0001>>\n<<set $cursed = true>>\n<<endif>>",
        "<<once>>\n=> Smith: One.\n=> Smith: Two.\n=> Smith: Three.\n    <<set $cursed = true>>\n<<endonce>>",
        "<<if visited_count(\"Smith\") == 4>>\n<<set $cursed = true>>\n<<endif>>",
    ] {
        assert_fault(
            &smithy(body, rules.clone()),
            &["goes to smith", "“always not cursed” is broken"],
        );
    }
    assert_proved(&smithy("<<if dice(6) == 7>>\n<<set $cursed = true>>\n<<endif>>", rules));
}

#[test]
fn a_conversation_that_a_tree_begins_acts_on_the_player() {
    let folder = |price: u32| {
        let beggar = json!({ "name": "beggar", "at": [0.5, 2.5], "trees": ["beg"] });
        let hero =
            json!({ "name": "hero", "player": true, "at": [0.5, 0.5], "items": { "gold": 6 } });
        let smith = json!({ "name": "smith", "at": [2.5, 0.5], "dialogue": "Smith" });
        let body = "<<if carries(\"gold\") >= 5>>\n<<quest_end job>>\n<<endif>>";
        let folder = smithy(body, json!({ "agents": [hero, smith, beggar] }));
        folder.tree("beg", action("beg", "std/converse", json!({ "with": "hero", "node": "Beg" })));
        folder.yarn(
            "beggar",
            &yarn_node("Beg", &format!("-> Here.\n    <<give gold {price} beggar>>\n-> No.")),
        );
        folder
    };
    assert_proved(&folder(1));
    assert_fault(&folder(2), &["answers “Here.”", "nothing can finish"]);
}

#[test]
fn a_tree_sees_a_declared_variable_and_what_a_conversation_sets() {
    let folder = |body: &str| {
        let hero = json!({ "name": "hero", "player": true, "at": [0.5, 0.5], "trees": ["t"] });
        let smith = json!({ "name": "smith", "at": [2.5, 0.5], "dialogue": "Smith" });
        let folder =
            smithy(&format!("<<declare $trust = 3>>\n{body}"), json!({ "agents": [hero, smith] }));
        let trusted =
            json!({ "kind": "await", "test": "(shared.trust or 0) >= 3 and world.time > 20" });
        folder.tree(
            "t",
            parent(
                "sequence",
                [trusted, action("end", "std/quest_end", json!({ "quest": "job" }))],
            ),
        );
        folder
    };
    assert_proved(&folder("Smith: Hello."));
    assert_fault(&folder("-> Fool.\n    <<set $trust = 0>>\n-> Bye."), &["answers “Fool.”"]);
}

#[test]
fn an_error_in_a_conversation_is_found_with_its_line() {
    let body = "<<declare $n = 0>>\n<<quest_end job>>\n-> Count.\n    Smith: {1 / $n}\n-> Bye.";
    assert_fault(
        &smithy(body, json!({})),
        &["answers “Count.”", "smith.yarn:6", "division by zero"],
    );
}

#[test]
fn lines_that_no_play_reaches_are_named() {
    let body = "<<declare $rude = false>>\n<<quest_end job>>\n\
        <<if $rude>>\nSmith: You again.\n<<endif>>\n\
        => Smith: Hot.\n=> Smith: Cold.\n=> Smith: Rich! <<if carries(\"gold\") > 5>>\n\
        -> Fool. <<once>>\n    <<set $rude = true>>\n\
        -> A sword. <<if carries(\"gold\") >= 9>>\n    Smith: Here it is.\n-> Bye.";
    let report = assert_proved(&smithy(body, json!({})));
    let lines =
        report.unreached_lines().map(|(node, line)| format!("{line} {}", node.whereabouts()));
    let wanted = [
        "Smith: Rich! smith.yarn, line 10",
        "A sword. smith.yarn, line 13",
        "Smith: Here it is. smith.yarn, line 14",
    ];
    assert_eq!(Vec::from_iter(lines), wanted, "{report}");
    assert!(report.to_string().contains("No play reaches\n  the line “Smith: Rich!”"), "{report}");

    let cut_short = prove(&smithy(body, json!({})), 6);
    assert!(cut_short.has_open_lines && cut_short.unreached.is_empty(), "{cut_short}");
}

#[test]
fn chatter_adds_no_situations_to_the_search_for_a_rule() {
    let situations = |questions: usize| {
        let chatter = (0..questions)
            .map(|number| format!("-> Question {number}? <<once>>\n    Smith: Answer {number}.\n"));
        let body = format!(
            "{}-> Done.\n    <<quest_end job>>\n    <<stop>>\n<<jump Smith>>",
            String::from_iter(chatter)
        );
        let project = smithy(&body, json!({})).project();
        let suggested = project.suggestions(&check(&project), project.scene("s").unwrap());
        let report =
            Proof { suggested, ..Proof::new(project, "s") }.run(&Default::default()).unwrap();
        assert!(report.outcome() == Outcome::Proved && report.unreached.is_empty(), "{report}");
        report.situations
    };
    let growth = situations(16) as f64 / situations(8) as f64;
    assert!(growth < 2.1, "hearing each line costs the same, but the growth is {growth}");
}
