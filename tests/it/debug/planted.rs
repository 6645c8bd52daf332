//! Faults that are planted in small quests, each beside a sound twin. A proof must tell them apart.

use pleach::explore::proof::{Outcome, Report};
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

/// The faulty twin's report must hold each of `told`, and its story must replay and make a playtest. The sound one is proved.
#[track_caller]
fn tell_apart(twin: impl Fn(bool) -> Folder, told: &[&str]) -> Report {
    let faulty = twin(false);
    let found = prove(&faulty, 10_000);
    for part in told {
        assert!(found.to_string().contains(part), "no {part} in {found}");
    }
    let finding = &found.findings[0];
    let playtest =
        pleach::explore::playtest::from_run(finding.run.as_ref().unwrap(), &faulty.project());
    let played = faulty.write("assets/playtests/p.lua", playtest.unwrap()).pleach(&["test"]);
    let is_judged_in_runs = finding.words.starts_with("the rule");
    assert!(
        if is_judged_in_runs { played.out.contains(&finding.words) } else { played.code == 0 },
        "{}",
        played.out
    );

    let sound = prove(&twin(true), 10_000);
    assert_eq!(sound.outcome(), Outcome::Proved, "{sound}");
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
    let sound = tell_apart(
        twin,
        &["leads to “Rare”", "now nothing can meet the rule", "no further than “Rare”"],
    );
    assert!(sound.unreached.is_empty());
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
    tell_apart(twin, &["Bell comes at Day 1 08:01", "no further than “Wait for Bell”"]);
}

#[test]
fn a_misspelt_event_beside_a_busy_sibling() {
    let twin = |is_sound| {
        let busy = parent("repeat", [leaf("std/wander", json!({ "seconds": 3 }))]);
        let root = first_of([hear(if is_sound { "WolfDead" } else { "WolfDaed" }), busy]);
        quest(sequence([root, pay()]), json!({ "events": [{ "tick": 100, "event": "WolfDead" }] }))
    };
    tell_apart(twin, &["“Wait for WolfDaed”"]);
}

#[test]
fn a_loop_that_gets_nowhere() {
    let twin = |is_sound| {
        let step = leaf("std/add", json!({ "key": if is_sound { "steps" } else { "other" } }));
        let done = json!({ "kind": "await", "test": "bb.steps >= 3" });
        let root = first_of([done, parent("repeat", [sequence([wait(1.0), step])])]);
        quest(sequence([set("steps", json!(0)), set("other", json!(0)), root, pay()]), json!({}))
    };
    tell_apart(twin, &["no further than", "steps is at least 3"]);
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
    tell_apart(twin, &["“Objective: Herbs”"]);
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
    tell_apart(twin, &["for guest, a chance of 0.1% comes up", "still in “Use bed”"]);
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
    tell_apart(twin, &["3 s pass;\n  the game is saved and loaded;\n  the rule", "told 2×"]);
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
    tell_apart(twin, &["the game is saved and loaded;\n  now nothing"]);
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
    tell_apart(twin, &["hero hears Abandon;", "hero carries 1 × letter"]);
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
    tell_apart(twin, &["smith is gone", "“Wait to meet smith”"]);
}

#[test]
fn a_story_names_cards_by_their_words() {
    let answer = with(wait(0.1), json!({ "when": "bb.gold > 1" }));
    let broken = prove(&quest(ask([("Yes.", answer)]), json!({ "rules": [] })), 10).to_string();
    assert!(broken.contains("hero's “Wait 0.1 s” has an error: "), "{broken}");

    let swept = quest(ask([("Yes.", pay()), ("No.", pay())]), json!({}))
        .pleach(&["sweep", "s", "--seeds", "1..2"]);
    assert!(swept.out.contains("No. › Notify server: Reward"), "{}", swept.out);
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
    tell_apart(twin, &["answers “Is that all?”", "answers “Haggle”", "answers “Double it”"]);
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
    tell_apart(twin, &["hero's level becomes 5", "hero hears Return"]);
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
    tell_apart(twin, &["hero picks up herb;\n  now nothing"]);
}

#[test]
fn a_roll_of_thirteen_and_the_top_of_a_fraction() {
    for (roll, told) in [
        ("math.random(20) == 13", "number 13 of 20"),
        ("math.random() > 0.9999999", "a random number is"),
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
        tell_apart(twin, &[told]);
    }
}

#[test]
fn a_player_may_decline_for_ever_but_a_deadline_holds_for_anyone_else() {
    let twin = |is_player| {
        let offer = ask([("Yes", set("accepted", json!(true))), ("Not now", wait(0.0))]);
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
    tell_apart(twin, &["answers “Not now”", "is broken"]);
}

fn stage(words: &str) -> Value {
    leaf("std/quest_stage", json!({ "quest": "bread", "title": "Daily Bread", "stage": words }))
}

fn end(status: &str) -> Value {
    leaf("std/quest_end", json!({ "quest": "bread", "status": status }))
}

/// The hero has 5 gold and a second tree, `other`, which loops. His quest must stay within reach.
fn errand(root: Value, other: Value, more: Value) -> Folder {
    let agents = json!([
        { "name": "hero", "trees": ["t", "other"], "at": [0.5, 0.5], "player": true, "items": { "gold": 5 } },
        { "name": "smith", "at": [3.5, 0.5] },
        { "name": "baker", "at": [0.5, 3.5] },
    ]);
    let rules = json!([{ "agent": "hero", "quest": "bread" }, { "agent": "hero", "no_farming": { "item": "gold" } }]);
    let folder = quest(
        sequence([stage("Begin"), root, end("done")]),
        with(json!({ "agents": agents, "rules": rules }), more),
    );
    folder.json("trees/other.json", &with(tree_file(other), json!({ "loop": true })));
    folder
}

fn at_the_bakers<const N: usize>(answers: [(&str, Value); N]) -> Value {
    let mut choice = ask(answers);
    choice["params"]["npc"] = "baker".into();
    sequence([leaf("std/wait_interact", json!({ "with": "baker" })), choice])
}

fn gold(script: &str, count: u32) -> Value {
    leaf(script, json!({ "item": "gold", "count": count }))
}

#[test]
fn a_lost_quest_is_told_in_just_the_moves_that_lose_it() {
    let twin = |is_sound| {
        let mut offer = ask([("Here is five.", set("paid", json!(true))), ("Later.", wait(0.0))]);
        offer["children"][0]["when"] = "agent:carries('gold') >= 5".into();
        let root = first_of([
            json!({ "kind": "await", "test": "bb.paid" }),
            parent("repeat", [sequence([meet(), offer])]),
        ]);
        let loaf = gold("std/give", if is_sound { 0 } else { 1 });
        errand(
            root,
            at_the_bakers([("Gossip?", set("heard", json!(true))), ("A loaf.", loaf)]),
            json!({}),
        )
    };
    let story = "\n  hero goes to baker;\n  hero answers “A loaf.”;\n  now nothing can finish Daily Bread, which needs 5 × gold.";
    tell_apart(twin, &[&format!("):{story}")]);
    let stages = prove(&twin(false), 1000).verdicts.remove(0).stages;
    assert_eq!(Vec::from_iter(stages.iter().map(|stage| stage.is_dead_end)), [false, true, false]);
}

#[test]
fn a_trade_that_gains_on_each_round() {
    let twin = |is_sound| {
        let buy = sequence([gold("std/give", 3), leaf("std/take", json!({ "item": "loaf" }))]);
        let sell = sequence([
            leaf("std/give", json!({ "item": "loaf" })),
            gold("std/take", if is_sound { 3 } else { 4 }),
        ]);
        errand(meet(), at_the_bakers([("Buy.", buy), ("Sell.", sell)]), json!({}))
    };
    tell_apart(
        twin,
        &["answers “Buy.”", "answers “Sell.”", "more gold, and can do so again and again"],
    );
}

#[test]
fn a_dialogue_with_no_way_out_in_a_tree_that_has_nothing_to_do_with_the_quest() {
    let twin = |is_sound| {
        let mut hub = at_the_bakers([("More.", wait(0.0))]);
        hub["children"][1] = with(
            parent("repeat", [hub["children"][1].clone()]),
            if is_sound { json!({ "times": 2 }) } else { json!({}) },
        );
        errand(meet(), hub, json!({}))
    };
    tell_apart(twin, &["hero goes to baker;\n  now nothing gets hero out of the dialogue"]);
}

#[test]
fn a_race_that_can_be_won_only_by_going_straight_there() {
    let twin = |is_sound| {
        let race = with(
            parent("timeout", [meet()]),
            json!({ "seconds": if is_sound { 1.5 } else { 0.3 } }),
        );
        let again = with(
            parent(
                "repeat",
                [sequence([leaf("std/wait_interact", json!({ "with": "baker" })), race])],
            ),
            json!({ "until": "success" }),
        );
        errand(again, hear("Never"), json!({ "surprises": [{ "save": true, "again": true }] }))
    };
    tell_apart(twin, &["nothing can finish Daily Bread"]);
}

#[test]
fn a_quest_that_is_failed_after_it_was_done_by_a_key_that_is_pressed() {
    let twin = |is_sound| {
        let key = leaf("std/wait_event", json!({ "event": "Key", "match": { "key": "Q" } }));
        let fail = with(
            end("failed"),
            json!({ "when": format!("agent:quest_status('bread') == '{}'", if is_sound { "failed" } else { "done" }) }),
        );
        errand(meet(), sequence([key, fail]), json!({}))
    };
    tell_apart(
        twin,
        &["hero goes to smith;\n  hero presses Q;\n  Daily Bread was done, and is now failed"],
    );
}

#[test]
fn a_service_that_comes_late_a_shuffled_order_and_a_list_are_searched() {
    let spoilt = |is_sound: bool| {
        let spoil = json!({ "script": "spoil", "every": 20, "params": { "does": !is_sound } });
        let waiting = with(meet(), json!({ "services": [spoil] }));
        let check = json!({ "kind": "condition", "when": "not bb.spoilt" });
        let folder = quest(sequence([waiting, check, pay()]), json!({}));
        folder.script("spoil", "function update() bb.spoilt = params.does end");
        folder
    };
    tell_apart(spoilt, &["20 s pass"]);

    let shuffled = |is_sound: bool| {
        let last = with(pay(), json!({ "when": "bb.first", "required": true }));
        let steps =
            with(sequence([set("first", json!(true)), last]), json!({ "shuffle": !is_sound }));
        quest(sequence([meet(), steps]), json!({}))
    };
    tell_apart(shuffled, &["nothing can meet"]);

    let listed = |is_sound| {
        let list = if is_sound { json!([1, 2]) } else { json!([2, 2]) };
        let round = with(pay(), json!({ "when": "bb.item == 2" }));
        quest(with(parent("repeat", [round]), json!({ "each": list, "as": "item" })), json!({}))
    };
    tell_apart(listed, &["Reward was told 2×"]);
}

#[test]
fn a_search_that_must_pass_through_known_situations_comes_to_an_end() {
    let bells = |is_sound: bool| {
        let ring = |bell: &str| {
            let fields = json!({ "event": "Interact", "match": { "kind": "bell" }, "store": "rung", "field": "with" });
            let is_right = json!({ "kind": "condition", "when": format!("bb.rung == '{bell}'") });
            sequence([leaf("std/store_event", fields), is_right])
        };
        let last = if is_sound { "bell 2" } else { "bell 4" };
        let tune = sequence([ring("bell 3"), ring("bell 1"), ring("bell 2"), ring(last)]);
        let things = json!({ "bell 1": { "at": [2.5, 2.5] }, "bell 2": { "at": [4.5, 2.5] }, "bell 3": { "at": [6.5, 2.5] } });
        quest(
            with(parent("repeat", [tune]), json!({ "until": "success" })),
            json!({ "things": things }),
        )
    };
    tell_apart(bells, &["nothing can meet"]);
}

#[test]
fn the_player_may_begin_something_at_the_worst_moment_and_at_the_best() {
    let is_open = json!({ "kind": "condition", "when": "world:between(8, 18)" });
    let patient = json!({ "rules": [{ "agent": "hero", "succeeds": "t", "within": 1000 }] });
    let again = |steps: Value| with(parent("repeat", [steps]), json!({ "until": "success" }));
    let closing = |is_sound: bool| {
        let job = with(wait(10.0), json!({ "when": "world:between(8, 18)", "recheck": !is_sound }));
        quest(sequence([again(sequence([meet(), is_open.clone()])), job]), patient.clone())
    };
    tell_apart(closing, &["s pass;\n  hero goes to smith"]);

    let warm_at_noon = |is_sound: bool| {
        let until = if is_sound { 12.5 } else { 12.0 };
        let is_noon = json!({ "kind": "condition", "when": format!("world.hour > 12 and world.hour < {until}") });
        quest(again(sequence([meet(), wait(9.0), is_noon])), patient.clone())
    };
    tell_apart(warm_at_noon, &["nothing can meet"]);
}

#[test]
fn a_count_that_has_outgrown_every_number_can_come_down_again() {
    let rocks = |can_drop: bool| {
        let on = |name: &str, then: Value| {
            parent("repeat", [sequence([leaf("std/wait_interact", json!({ "with": name })), then])])
        };
        let mine = on("mine", leaf("std/take", json!({ "item": "rock" })));
        let drop =
            on("pit", leaf("std/give", json!({ "item": "rock", "count": u8::from(can_drop) })));
        let is_light = json!({ "kind": "condition", "when": "agent:carries('rock') <= 3" });
        let hand_in =
            with(parent("repeat", [sequence([meet(), is_light])]), json!({ "until": "success" }));
        let things = json!({ "mine": { "at": [1.5, 2.5] }, "pit": { "at": [3.5, 2.5] } });
        quest(first_of([hand_in, mine, drop]), json!({ "things": things }))
    };
    tell_apart(rocks, &["nothing can meet"]);
}

#[test]
fn a_number_without_bounds_is_followed_only_so_far() {
    let endless = json!({ "rules": [{ "agent": "hero", "always": "(bb.n or 1) > 0" }] });
    let count = leaf("std/set", json!({ "key": "n", "value": { "expr": "(bb.n or 1) * 1.01" } }));
    let report = prove(&quest(parent("repeat", [sequence([meet(), count])]), endless), 10_000);
    assert!(
        report.headline().contains("Not proved, since the key \"n\" has more than the 200 values"),
        "{report}"
    );
}

#[test]
fn a_reward_or_a_quest_whose_name_is_handed_on_gets_its_rule() {
    let pay = |item: &str| leaf("std/take", json!({ "item": { "expr": item } }));
    let errand = sequence([
        leaf("std/quest_end", json!({ "quest": { "expr": "args.quest" } })),
        pay("args.item"),
    ]);
    let call =
        json!({ "kind": "subtree", "tree": "errand", "args": { "quest": "wool", "item": "gold" } });
    let loot = with(parent("repeat", [pay("bb.loot")]), json!({ "each": ["gem"], "as": "loot" }));
    let folder = quest(sequence([call, loot, leaf("gift", json!({}))]), json!({ "rules": [] }));
    folder
        .json(
            "trees/errand.json",
            &with(tree_file(errand), json!({ "args": { "quest": {}, "item": {} } })),
        )
        .script("gift", "function enter() require('purse').give('pearl') end")
        .script("purse", "return { give = function(item) agent:add_item(item) end }");
    let project = folder.project();
    let rules =
        project.suggestions(&pleach::project::check(&project), project.scene("s").unwrap()).rules;
    let words = Vec::from_iter(rules.iter().map(|rule| rule.words()));
    let farmed = ["gem", "gold", "pearl"].map(|item| format!("hero: {item} cannot be farmed"));
    assert_eq!(words, [&["hero: wool can always be finished".to_owned()], &farmed[..]].concat());
}
