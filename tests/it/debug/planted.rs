//! Faults that are planted in small quests, each beside a sound twin. A proof must tell them apart.

use pleach::explore::proof::Report;
use serde_json::{Value, json};

use super::prove;
use crate::support::*;

fn leaf(script: &str, params: Value) -> Value {
    json!({ "kind": "action", "script": script, "params": params })
}

fn wait(seconds: f64) -> Value {
    leaf("std/wait", json!({ "seconds": seconds }))
}

fn hear(event: &str) -> Value {
    leaf("std/wait_event", json!({ "event": event }))
}

fn set(key: &str, value: Value) -> Value {
    leaf("std/set", json!({ "key": key, "value": value }))
}

fn pay() -> Value {
    leaf("std/notify_server", json!({ "message": "Reward" }))
}

fn meet() -> Value {
    leaf("std/wait_interact", json!({ "with": "smith" }))
}

fn sequence<const N: usize>(steps: [Value; N]) -> Value {
    parent("sequence", steps)
}

fn first_of<const N: usize>(branches: [Value; N]) -> Value {
    with(parent("parallel", branches), json!({ "until": "first" }))
}

fn ask<const N: usize>(answers: [(&str, Value); N]) -> Value {
    let answers = answers.map(|(words, then)| with(sequence([then]), json!({ "option": words })));
    with(
        parent("choice", answers),
        json!({ "script": "std/ask", "params": { "npc": "smith", "lines": "Well?" } }),
    )
}

fn succeeds() -> Value {
    json!([{ "agent": "hero", "succeeds": "t", "within": 40 }, { "agent": "hero", "notifies": "Reward", "at_most": 1 }])
}

/// The hero runs `root` once, beside a smith. It must succeed, and pay at most once.
fn quest(root: Value, more: Value) -> Folder {
    let folder = Folder::new();
    let agents = json!([{ "name": "hero", "trees": ["t"], "at": [0.5, 0.5], "player": true }, { "name": "smith", "at": [3.5, 0.5] }]);
    folder.tree("t", root).scene(with(json!({ "agents": agents, "rules": succeeds() }), more));
    folder
}

/// The faulty twin's story must hold each of `told`, and replay to the same fault. The sound one has no finding.
#[track_caller]
fn tell_apart(twin: impl Fn(bool) -> Folder, departures: u32, told: &[&str]) -> Report {
    let faulty = twin(false);
    let found = faulty.pleach(&["prove", "s", "--save", "story.json"]);
    assert_eq!((found.code, &*found.err), (1, ""), "{}", found.out);
    let setting = if departures == 0 {
        "own story".to_owned()
    } else {
        format!("With {departures} departure")
    };
    for part in told.iter().chain([&&*setting]) {
        assert!(found.out.contains(part), "no {part} in {}", found.out);
    }
    let replayed = faulty.pleach(&["run", "--replay", "story.json"]);
    let fault = replayed.err.trim_start_matches("error: ").split(" [").next().unwrap();
    assert!(
        replayed.code == 1 && fault.contains("is broken") && found.out.contains(fault),
        "{}",
        replayed.err
    );

    let sound = prove(&twin(true), 400);
    assert!(sound.findings.is_empty() && sound.covered >= Some(departures), "{sound}");
    sound
}

#[test]
fn a_branch_of_one_in_a_million() {
    let twin = |is_sound| {
        let rare = with(
            if is_sound { pay() } else { hear("Never") },
            json!({ "name": "Rare", "weight": 1 }),
        );
        let draw = parent("selector", [with(pay(), json!({ "weight": 999_999 })), rare]);
        quest(with(draw, json!({ "mode": "weighted" })), json!({}))
    };
    let sound = tell_apart(twin, 1, &["leads to “Rare”", "hero is still in “Rare”"]);
    assert!(sound.is_whole && sound.stories == 2 && sound.unreached.is_empty());
}

#[test]
fn an_event_that_comes_before_anyone_listens() {
    let twin = |is_sound| {
        let root = if is_sound {
            parent("parallel", [wait(0.3), hear("Bell")])
        } else {
            sequence([wait(0.3), hear("Bell")])
        };
        quest(
            sequence([root, pay()]),
            json!({ "events": [{ "between": ["08:01", "10:00"], "event": "Bell" }] }),
        )
    };
    tell_apart(twin, 1, &["Bell is to come at Day 1 08:01", "still in “Wait for Bell”"]);
}

#[test]
fn a_misspelt_event_beside_a_busy_sibling() {
    let twin = |is_sound| {
        let busy = parent("repeat", [leaf("std/wander", json!({ "seconds": 3 }))]);
        let root = first_of([hear(if is_sound { "WolfDead" } else { "WolfDaed" }), busy]);
        quest(sequence([root, pay()]), json!({ "events": [{ "tick": 100, "event": "WolfDead" }] }))
    };
    tell_apart(twin, 0, &["hero hears WolfDead", "“Wait for WolfDaed”"]);
}

#[test]
fn a_loop_that_gets_nowhere() {
    let twin = |is_sound| {
        let step = leaf("std/add", json!({ "key": if is_sound { "steps" } else { "other" } }));
        let done = json!({ "kind": "await", "test": "bb.steps >= 3" });
        let root = first_of([done, parent("repeat", [sequence([wait(1.0), step])])]);
        quest(sequence([set("steps", json!(0)), set("other", json!(0)), root, pay()]), json!({}))
    };
    tell_apart(twin, 0, &["still in", "steps is at least 3"]);
}

#[test]
fn a_prerequisite_that_cannot_be_met() {
    let twin = |is_sound| {
        let gather = leaf(
            "std/objective",
            json!({ "quest": "q", "text": "Herbs", "item": "herb", "count": if is_sound { 2 } else { 3 } }),
        );
        quest(
            sequence([gather, meet(), pay()]),
            json!({ "items": { "herb1": { "at": [0.5, 3.5] }, "herb2": { "at": [3.5, 4.5] } } }),
        )
    };
    tell_apart(twin, 0, &["hero picks up 1 × herb (2 times)", "“Objective: Herbs”"]);
}

#[test]
fn a_bed_that_is_never_let_go() {
    let twin = |is_sound| {
        let sleep = leaf("std/use", json!({ "thing": "bed", "seconds": 1 }));
        let agents = json!([{ "name": "hero", "trees": ["t"], "at": [0.5, 0.5] }, { "name": "guest", "trees": ["nap"], "at": [3.5, 0.5] }]);
        let folder = quest(
            sequence([wait(1.0), sleep]),
            json!({ "agents": agents, "things": { "bed": { "at": [3.5, 3.5] } } }),
        );
        let exit = if is_sound {
            "agent:release()"
        } else {
            "if status == 'success' then agent:release() end"
        };
        folder.script("nap", &format!("function enter() agent:claim('bed') end function update() if self.elapsed > 2 then return SUCCESS end end function exit(status) {exit} end"));
        folder.tree(
            "nap",
            first_of([
                leaf("nap", json!({})),
                with(sequence([wait(0.5)]), json!({ "chance": 0.001 })),
            ]),
        );
        folder
    };
    tell_apart(twin, 1, &["for guest, a chance of 0.1% comes up", "still in “Use bed”"]);
}

#[test]
fn a_reward_that_is_repeated_after_a_save_inside_a_fifth_of_a_second() {
    let twin = |is_sound| {
        let folder = quest(
            sequence([wait(3.0), leaf("reward", json!({})), wait(3.0)]),
            json!({ "surprises": [{ "save": true }] }),
        );
        let when = if is_sound { "not self.restored" } else { "true" };
        folder.script("reward", &format!("function enter() if {when} then agent:notify_server('Reward') end end function update() if self.elapsed >= 0.2 then return SUCCESS end end"));
        folder
    };
    tell_apart(
        twin,
        1,
        &[
            "hero tells the server Reward;\n  the game is saved and loaded;\n  hero tells the server Reward;",
            "told 2×",
        ],
    );
}

#[test]
fn progress_that_is_kept_in_a_local_and_lost_on_loading() {
    let twin = |is_sound| {
        let kills = [20, 40, 60].map(|tick| json!({ "tick": tick, "event": "WolfDead" }));
        let folder = quest(
            sequence([leaf("count", json!({})), pay()]),
            json!({ "events": kills, "surprises": [{ "save": true }] }),
        );
        let store = if is_sound { "self.memory" } else { "own" };
        folder.script("count", &format!("local own = {{}}\nfunction trigger(event) if event ~= 'WolfDead' then return end {store}.kills = ({store}.kills or 0) + 1 if {store}.kills == 3 then return SUCCESS end end"));
        folder
    };
    tell_apart(twin, 1, &["hero hears WolfDead", "the game is saved and loaded"]);
}

#[test]
fn abandoning_while_holding_a_quest_item() {
    let twin = |is_sound| {
        let give = leaf("std/give", json!({ "item": "letter", "to": "smith" }));
        let errand =
            sequence([leaf("std/take", json!({ "item": "letter" })), meet(), give.clone()]);
        let quit = sequence([hear("Abandon"), if is_sound { give } else { wait(0.0) }]);
        let rules =
            json!([{ "agent": "hero", "always": "not bb.over or agent:carries(\"letter\") == 0" }]);
        let more = json!({ "rules": rules, "surprises": [{ "to": "hero", "event": "Abandon" }] });
        quest(
            sequence([
                set("over", json!(false)),
                first_of([errand, quit]),
                set("over", json!(true)),
            ]),
            more,
        )
    };
    tell_apart(twin, 1, &["hero hears Abandon;", "hero carries 1 × letter"]);
}

#[test]
fn a_dead_quest_giver() {
    let twin = |is_sound| {
        let gone = json!({ "kind": "await", "test": if is_sound { "not world:find(\"smith\")" } else { "false" } });
        quest(
            sequence([first_of([meet(), gone]), pay()]),
            json!({ "surprises": [{ "remove": "smith" }] }),
        )
    };
    tell_apart(twin, 1, &["smith is gone", "“Wait to meet smith”"]);
}

#[test]
fn a_story_leaves_out_idle_rounds_and_names_cards_by_their_words() {
    let things = json!({ "gate": { "at": [1.5, 0.5] }, "well": { "at": [4.5, 0.5] } });
    let idle = prove(&quest(hear("Never"), json!({ "things": things })), 10);
    assert_eq!(idle.findings[0].story, ["hero goes round: gate, smith, well"]);

    let answer = with(wait(0.1), json!({ "when": "bb.gold > 1" }));
    let broken = prove(&quest(ask([("Yes.", answer)]), json!({ "rules": [] })), 10).to_string();
    assert!(broken.contains("hero's “Wait 0.1 s” has an error: "), "{broken}");

    let swept = quest(ask([("Yes.", pay()), ("No.", pay())]), json!({}))
        .pleach(&["sweep", "s", "--seeds", "1..2"]);
    assert!(swept.out.contains(" “No.” in t"), "{}", swept.out);
}

#[test]
fn one_that_needs_three_particular_answers() {
    let twin = |is_sound| {
        let last = ask([
            ("Keep it", pay()),
            ("Double it", if is_sound { pay() } else { sequence([pay(), pay()]) }),
        ]);
        let second = ask([("Fair enough", pay()), ("Not at all", wait(0.0)), ("Haggle", last)]);
        quest(sequence([meet(), ask([("Thanks", pay()), ("Is that all?", second)])]), json!({}))
    };
    let sound =
        tell_apart(twin, 3, &["answers “Is that all?”", "answers “Haggle”", "answers “Double it”"]);
    assert!(sound.is_whole && sound.stories == 5, "{sound}");
}

#[test]
fn one_that_needs_two_surprises() {
    let twin = |is_sound| {
        let again =
            with(pay(), json!({ "when": if is_sound { "false" } else { "bb.level == 5" } }));
        let root = sequence([
            set("level", json!(1)),
            pay(),
            first_of([wait(2.0), sequence([hear("Return"), again])]),
        ]);
        quest(
            root,
            json!({ "surprises": [{ "to": "hero", "event": "Return" }, { "to": "hero", "set": { "level": 5 } }] }),
        )
    };
    tell_apart(twin, 2, &["hero's level becomes 5", "hero hears Return"]);
}

#[test]
fn items_that_are_picked_before_the_quest_counts_them() {
    let twin = |is_sound| {
        let counted = if is_sound {
            json!({ "item": "herb" })
        } else {
            json!({ "event": "PickedUp", "match": { "item": "herb" } })
        };
        let gather = leaf("std/objective", with(json!({ "quest": "q", "text": "Herbs" }), counted));
        quest(
            sequence([meet(), gather, pay()]),
            json!({ "items": { "herb": { "at": [0.5, 4.5] } } }),
        )
    };
    tell_apart(twin, 1, &["hero picks up 1 × herb;\n  hero goes to smith"]);
}

#[test]
fn a_roll_of_thirteen_and_the_top_of_a_large_range() {
    for (roll, told) in [
        ("math.random(20) == 13", "number 13 of 20"),
        ("math.random(1000000) == 1000000", "number 1000000 of 1000000"),
        ("math.random() > 0.9999999", "at its highest"),
    ] {
        let twin = |is_sound| {
            quest(
                sequence([
                    pay(),
                    with(if is_sound { wait(0.0) } else { pay() }, json!({ "when": roll })),
                ]),
                json!({}),
            )
        };
        tell_apart(twin, 1, &[told]);
    }
}

#[test]
fn a_player_who_may_decline_for_ever_is_no_fault_but_a_question_with_no_way_out_is() {
    for is_player in [true, false] {
        let twin = |is_sound| {
            let offer = ask([("Not now", wait(0.0)), ("Yes", set("accepted", json!(is_sound)))]);
            let root = first_of([
                json!({ "kind": "await", "test": "bb.accepted" }),
                parent("repeat", [offer]),
            ]);
            let agents = json!([{ "name": "hero", "trees": ["t"], "player": is_player }, { "name": "smith", "at": [3.5, 0.5] }]);
            quest(
                sequence([root, pay()]),
                json!({ "agents": agents, "rules": [{ "agent": "hero", "succeeds": "t", "within": 6 }] }),
            )
        };
        let sound = tell_apart(twin, u32::from(!is_player), &["answers “Yes”"]);
        assert!(sound.is_whole && sound.put_off > 0, "{sound}");
    }
}
