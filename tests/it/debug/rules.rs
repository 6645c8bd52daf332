//! Rules in runs, playtests and sweeps, and the stand-in who plays the player.

use pleach::explore::Playthrough;
use pleach::explore::{Input, Run};
use pleach::project::check;
use pleach::project::suggestions::Suggestions;
use serde_json::{Value, json};

use super::samples;
use crate::support::*;

/// Two copies of `a` add 1 to `n` in each second, and tell the server so.
fn counting(rules: Value) -> Folder {
    let steps = [
        action("w", "std/wait", json!({})),
        action("n", "std/add", json!({ "key": "n" })),
        action("tell", "std/notify_server", json!({ "message": "Done" })),
    ];
    let folder = Folder::with_root(parent("repeat", [parent("sequence", steps)]));
    folder.scene(json!({ "agents": [{ "name": "a", "count": 2, "trees": ["t"], "bb": { "n": 0, "list": [1] } }], "rules": rules }));
    folder
}

fn breaks(rule: Value) -> Vec<(u64, String)> {
    let trace = counting(json!([rule])).run(100);
    let broken = trace.all("broken").into_iter();
    broken
        .map(|line| {
            (
                line["tick"].as_u64().unwrap(),
                format!("{} {}", line["agent"], line["message"].as_str().unwrap()),
            )
        })
        .collect()
}

#[test]
fn a_rule_breaks_once_for_each_copy_at_the_end_of_its_tick() {
    let ticks = |rule| Vec::from_iter(breaks(rule).into_iter().map(|(tick, _)| tick));
    let first = counting(json!([])).run(100).exits("n")[0].0;
    assert_eq!(ticks(json!({ "agent": "a", "always": "bb.n < 1" })), [first; 2]);
    assert_eq!(ticks(json!({ "agent": "a#2", "notifies": "Done", "at_most": 0 })), [first]);
    assert_eq!(ticks(json!({ "notifies": "Done" })), [first]);
    assert_eq!(ticks(json!({ "agent": "a", "eventually": "bb.n == 9", "within": 2 })), [40; 2]);
    assert_eq!(ticks(json!({ "agent": "a", "eventually": "bb.n == 1", "within": 2 })), [0; 0]);
    assert_eq!(ticks(json!({ "agent": "a#1", "succeeds": "t", "within": 3 })), [60]);
    assert_eq!(ticks(json!({ "agent": "a", "succeeds": "t" })), [0; 0]);
    assert_eq!(
        breaks(json!({ "agent": "a#1", "always": "bb.n < 1" }))[0].1,
        "\"a#1\" the rule “a#1: always n is below 1” is broken: n is 1"
    );
}

#[test]
fn a_rule_changes_nothing_and_its_error_breaks_it() {
    let without = counting(json!([])).run(100);
    for (lua, words) in [
        ("math.random() < 2", None),
        ("bb.none > 1", Some("attempt to compare")),
        ("agent:remove() or true", Some("may only look")),
        ("(function() bb.n = 7 return true end)()", Some("may only look")),
        ("table.insert(bb.list, 2) or true", Some("may only look")),
    ] {
        let mut trace = counting(json!([{ "agent": "a#1", "always": lua }])).run(100);
        let broken = Vec::from_iter(trace.0.extract_if(.., |line| line["type"] == "broken"));
        assert_eq!(trace, without, "{lua}");
        assert_eq!(
            broken
                .iter()
                .filter(|line| line["message"].as_str().unwrap().contains(words.unwrap()))
                .count(),
            usize::from(words.is_some()),
            "{broken:?}"
        );
    }
}

#[test]
fn every_command_judges_rules_and_only_a_sweep_plays_on_to_the_deadline() {
    let folder = counting(
        json!([{ "name": "Nine in time", "agent": "a", "eventually": "bb.n == 9", "within": 2 }]),
    );
    folder.write("assets/playtests/p.lua", "load_scene('s') run(3)");
    assert_eq!(folder.pleach(&["run", "s", "--ticks", "39"]).code, 0);
    for args in [
        &["run", "s", "--ticks", "40"][..],
        &["test"],
        &["sweep", "s", "--seeds", "1..2", "--ticks", "1"],
        &["prove", "s"],
    ] {
        let output = folder.pleach(args);
        assert!(
            output.code == 1 && (output.out + &output.err).contains("“Nine in time” is broken"),
            "{args:?}"
        );
    }
}

#[test]
fn rules_and_surprises_that_make_no_sense_are_named() {
    let folder = counting(json!([]));
    for (fields, words) in [
        (
            json!({ "rules": [{ "always": "true", "eventually": "true" }] }),
            "rule 1 needs exactly one of",
        ),
        (
            json!({ "rules": [{ "agent": "b", "always": "true" }] }),
            "rule 1: there is no agent \"b\"",
        ),
        (json!({ "rules": [{ "always": "1 +" }] }), "rule 1 is not Lua"),
        (json!({ "rules": [{ "always": "true", "within": 3 }] }), "goes only with"),
        (json!({ "rules": [{ "succeeds": "u" }] }), "there is no tree \"u\""),
        (json!({ "rules": [{ "notifies": "Dome" }] }), "cannot break"),
        (json!({ "rules": [{ "succeeds": "t", "within": "soon" }] }), "soon"),
        (json!({ "rules": ["a note of the game's own"] }), "is kept but not used"),
        (
            json!({ "surprises": [{ "save": true, "remove": "a" }] }),
            "surprise 1 needs exactly one of",
        ),
        (json!({ "surprises": [{ "remove": "" }] }), "surprise 1 needs an agent"),
        (json!({ "surprises": [{ "remove": "b" }] }), "surprise 1: there is no agent"),
    ] {
        assert_one(&folder.scene(fields).problems(), &["scenes/s.json", words]);
    }
}

#[test]
fn the_obvious_rules_and_surprises_are_suggested() {
    let project = samples();
    let (checked, scene) = (check(&project), project.scene("smithy").unwrap());
    let bare =
        pleach::scene::Scene { rules: Vec::new(), surprises: Vec::new(), ..(**scene).clone() };
    let Suggestions { rules, surprises } = project.suggestions(&checked, &bare);
    let words = Vec::from_iter(
        rules.iter().map(|rule| rule.words()).chain(surprises.iter().map(|one| one.words())),
    );
    let wanted = [
        "hero: herbs can always be finished",
        "hero: gold cannot be farmed",
        "the game is saved and loaded",
        "hero hears Abandon",
    ];
    assert_eq!(words, wanted);
    assert!(surprises.iter().all(|surprise| surprise.again));
    let full = pleach::scene::Scene { rules, surprises, ..bare };
    assert_eq!(project.suggestions(&checked, &full), Suggestions::default());
}

#[test]
fn the_stand_in_does_the_quest_unless_a_tree_is_named_to_play_him() {
    let told = pleach_in(repository(), &["run", "smithy", "--ticks", "1200"]).out;
    assert_one(&Vec::from_iter(told.lines()), &["tells the server Reward"]);

    let folder = Folder::with_root(action("n", "std/wait_interact", json!({})));
    folder.tree("me", action("go", "std/interact", json!({ "target": "far" })));
    let agents = |stand_in| json!([{ "name": "a", "trees": ["t"], "player": true, "stand_in": stand_in }, { "name": "near", "at": [3, 0] }, { "name": "far", "at": [0, 9] }]);
    for (stand_in, met) in [("", "interacts with near"), ("me", "interacts with far")] {
        let told = folder
            .scene(json!({ "agents": agents(stand_in) }))
            .pleach(&["run", "s", "--ticks", "100"])
            .out;
        assert!(
            told.lines().find(|line| line.contains("interacts")).unwrap().contains(met),
            "{told}"
        );
    }
    assert_eq!(folder.run(100).position("a"), (0.5, 0.5));
}

#[test]
fn a_playtest_walks_the_player_and_takes_seeds() {
    let folder = Folder::with_root(with(
        action("n", "std/say", json!({ "text": "Hi" })),
        json!({ "chance": 0.5 }),
    ));
    folder.scene(json!({ "places": { "well": [4.5, 0.5] }, "agents": [{ "name": "a", "trees": ["t"], "player": true }] }));
    folder.write("assets/playtests/walk.lua", "load_scene('s') walk_to('well') expect(at('a', 'well')) walk_to({ 1, 3 }) expect(at('a', { 1, 3 }))");
    folder.write(
        "assets/playtests/luck.lua",
        "load_scene('s', 7) run(0.05) expect(enters('a', 'n'))",
    );
    let failing = (1..=20)
        .filter(|seed| Trace::of(&folder.project(), "s", *seed, 1).exits("n").is_empty())
        .count();
    let output = folder.pleach(&["test", "--seeds", "1..20"]);
    let lines = Vec::from_iter(output.out.lines());
    assert_one(&lines, &[&format!("FAIL  luck, with {failing} of 20 seeds")]);
    assert_one(&lines, &["ok    walk", "with 20 of 20 seeds"]);
}

#[test]
fn a_run_played_by_hand_becomes_a_playtest_that_passes_until_the_quest_changes() {
    let folder = Folder::new();
    pleach::project::create(folder.root(), pleach::project::Contents::Template("smithy")).unwrap();
    let mut play = Playthrough::replay(&Run::new(folder.project(), "smithy", 3)).unwrap();
    let answer = Input::Answer { agent: "hero".into(), choice: 0 };
    for (input, ticks) in [
        (Input::AskDesigner(true), 7),
        (Input::Interact("smith".into()), 190),
        (answer, 3),
        (Input::Interact("herb 1".into()), 123),
    ] {
        play.input(input).unwrap();
        Trace::more(&mut play, ticks);
    }
    let source =
        pleach::explore::playtest::from_run(&play.run_so_far(), &folder.project()).unwrap();
    for line in [
        "run(0.35)\nclick(\"smith\")",
        "expect(journal(\"hero\", \"herbs\", \"active\"))",
        "expect(carries(\"hero\", \"herb\", 1))",
    ] {
        assert!(source.contains(line), "{source}");
    }
    assert_eq!(folder.write("assets/playtests/hand.lua", source).pleach(&["test", "hand"]).code, 0);
    folder.write(
        "trees/smithy/herbs.json",
        folder.read("trees/smithy/herbs.json").replace("\"bb.accepted\"", "\"false\""),
    );
    assert_eq!(folder.pleach(&["test", "hand"]).code, 1);
}

#[test]
fn a_sweep_rounds_nothing_away_and_heads_its_report_with_unfinished_trees() {
    let folder = Folder::with_root(with(
        action("n", "std/wait_interact", json!({})),
        json!({ "name": "Offer" }),
    ));
    let slow = parent(
        "sequence",
        [
            action("hi", "std/say", json!({ "text": "Hi" })),
            action("w", "std/wait", json!({ "seconds": 99 })),
        ],
    );
    folder.tree("slow", slow).json(
        "trees/luck.json",
        &with(tree_file(action("n", "luck", json!({}))), json!({ "loop": true })),
    );
    folder.script(
        "luck",
        "function enter() if world.tick == 5 and agent.name == 'c#1' then return FAILURE end end",
    );
    folder.scene(json!({ "agents": [{ "name": "a", "trees": ["t"] }, { "name": "b", "trees": ["slow"] }, { "name": "c", "count": 100, "trees": ["luck"] }] }));
    let report = folder.pleach(&["sweep", "s", "--seeds", "4..5", "--ticks", "100"]).out;
    let headline = "Found: slow never ended, though it does not loop, in 2 of 2 runs; t never got going, in 2 of 2 runs.";
    assert_eq!(report.lines().nth(1), Some(headline), "{report}");
    let rows = Vec::from_iter(
        report.lines().map(|line| Vec::from_iter(line.split_whitespace()).join(" ")),
    );
    assert_one(&rows, &["luck failure 0.01% 2 0 s 0 s 0 s 4"]);
    assert_one(&rows, &["luck success 99.99%"]);
}

#[test]
fn a_quest_whose_guard_never_opens_is_said_to_be_waiting() {
    let quest = with(action("n", "std/wait", json!({})), json!({ "when": "false" }));
    let folder = Folder::with_root(quest);
    folder.scene(json!({ "rules": [{ "agent": "a", "succeeds": "t", "within": 1 }] }));
    let run = folder.pleach(&["run", "s", "--ticks", "40"]);
    assert!((run.out + &run.err).contains("t is still waiting to begin"));
}

#[test]
fn a_module_that_only_a_rule_requires_is_there_for_it_and_is_not_exported() {
    let folder = Folder::with_root(action("n", "std/add", json!({ "key": "gold", "amount": 1 })));
    folder.script("limits", "return { gold = 0 }");
    folder.scene(json!({ "version": 2, "rules": [{ "always": "(bb.gold or 0) <= require('limits').gold" }] }));
    assert!(folder.problems().iter().all(|problem| !problem.contains("limits")));
    let run = folder.pleach(&["run", "s", "--ticks", "3"]);
    assert!(run.err.contains("is broken") && !run.err.contains("no module"), "{}", run.err);
    assert_eq!(folder.pleach(&["export", "--scene", "s", "--out", "out"]).code, 0);
    assert!(!folder.read("out/bundle.json").contains("limits"));
}
