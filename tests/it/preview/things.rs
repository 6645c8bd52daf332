//! Items, things to use, dialogues and shared values, each told as a playtest.

use super::*;

/// Plays `lines` on scene `s`, whose agents all run `root` unless they say otherwise.
#[track_caller]
fn play(root: Value, scene: Value, lines: &str) {
    let folder = Folder::with_root(root);
    folder.scene(scene).write("assets/playtests/p.lua", format!("load_scene('s')\n{lines}"));
    let outcome = pleach::explore::playtest::run(&folder.project(), "p");
    assert!(outcome.failure.is_none(), "{outcome}");
}

fn crowd_at_a_well() -> Value {
    let agent = |(name, y)| json!({ "name": name, "trees": ["t"], "at": [2.5, y] });
    let agents = [("a", 4.5), ("b", 6.5), ("c", 8.5)].map(agent);
    json!({ "things": { "well": { "at": [2.5, 2.5] } }, "agents": agents })
}

fn drink() -> Value {
    action("drink", "std/use", json!({ "thing": "well", "seconds": 3 }))
}

#[test]
fn users_queue_and_take_their_turns_in_order_also_across_a_save() {
    for save in ["", "save_and_restore() run(0.5)"] {
        let lines = format!(
            "run(1.5) {save} expect(uses('a', 'well')) expect(queues('b', 'well')) expect(queues('c', 'well'))
            run_until(uses('b', 'well'), 5) {save} expect(queues('c', 'well')) run(12)
            expect_order(exits('a', 'drink', 'success'), exits('b', 'drink', 'success'), exits('c', 'drink', 'success'))"
        );
        play(drink(), crowd_at_a_well(), &lines);
    }
}

#[test]
fn a_place_is_let_go_when_its_user_is_broken_off_or_leaves() {
    let long = || action("drink", "std/use", json!({ "thing": "well" }));
    let leaving = parent(
        "sequence",
        [
            action("go", "std/wait_event", json!({ "event": "Go" })),
            action("leave", "std/remove", json!({})),
        ],
    );
    play(
        with(long(), json!({ "when": "not bb.full", "recheck": true })),
        crowd_at_a_well(),
        "run(2) set('a', 'full', true) run_until(uses('b', 'well'), 5)",
    );
    play(
        parent("parallel", [long(), leaving]),
        crowd_at_a_well(),
        "run(2) send('a', 'Go') run_until(uses('b', 'well'), 5)",
    );
}

#[test]
fn an_item_is_picked_up_once_and_grows_back() {
    let scene = json!({
        "items": { "herb 1": { "at": [3.5, 0.5], "count": 2, "regrow": 5 } },
        "agents": [{ "name": "a", "trees": ["t"], "at": [0.5, 0.5] }],
    });
    let pick = |id| action(id, "std/pick_up", json!({ "item": "herb" }));
    let again = parent(
        "sequence",
        [
            pick("first"),
            parent("invert", [pick("soon")]),
            action("grow", "std/wait", json!({ "seconds": 5 })),
            pick("later"),
        ],
    );
    play(
        again,
        scene,
        "run(3) expect(carries('a', 'herb', 2)) expect(exits('a', 'soon', 'failure')) run(5) expect(carries('a', 'herb', 4))",
    );
}

#[test]
fn giving_more_than_one_has_fails_and_moves_nothing() {
    let give =
        |id, count| action(id, "std/give", json!({ "item": "gold", "count": count, "to": "b" }));
    let scene = json!({ "agents": [{ "name": "a", "trees": ["t"], "items": { "gold": 5 } }, { "name": "b", "at": [3.5, 0.5] }] });
    play(
        parent("sequence", [give("few", 3), give("many", 3)]),
        scene,
        "run(1) expect(exits('a', 'many', 'failure')) expect(carries('a', 'gold', 2)) expect(carries('b', 'gold', 3))",
    );
}

#[test]
fn those_who_talk_are_held_and_a_second_dialogue_waits_for_the_first() {
    let talk = with(
        action(
            "talk",
            "std/talk_to",
            json!({ "npc": "npc", "lines": ["Hello, {name}.", "Goodbye."] }),
        ),
        json!({ "when": "bb.name" }),
    );
    let root = with(
        parent("selector", [talk, action("walk", "std/move_to", json!({ "target": [30.5, 0.5] }))]),
        json!({ "mode": "priority" }),
    );
    let caller =
        |(name, y)| json!({ "name": name, "trees": ["t"], "at": [0.5, y], "bb": { "name": name } });
    let scene = json!({ "agents": [caller(("a", 1.5)), caller(("b", 2.5)), { "name": "npc", "trees": ["t"], "at": [0.5, 0.5] }] });
    play(
        root,
        scene,
        "run(1) expect(says('npc', 'Hello, a.')) run(2.5) expect(says('npc', 'Hello, b.'))
        expect(at('npc', { 0.5, 0.5 })) run(6) expect_not(at('npc', { 0.5, 0.5 }, 5))",
    );
}

#[test]
fn a_scene_event_sets_a_shared_value() {
    let scene = json!({ "events": [{ "tick": 20, "set": { "rain": true } }] });
    play(
        json!({ "id": "n", "kind": "await", "test": "shared.rain" }),
        scene,
        "run(0.5) expect_not(shares('rain', true)) run(0.5) expect(exits('a', 'n', 'success'))",
    );
}

#[test]
fn the_player_interacts_by_key_with_what_is_at_hand() {
    let scene = json!({ "things": { "lever": { "at": [1.5, 0.5] } }, "agents": [{ "name": "a", "trees": ["t"], "at": [0.5, 0.5], "player": true }] });
    play(
        action("n", "std/wait_interact", json!({ "with": "lever" })),
        scene,
        "run(1) expect(running('a', 'n')) interact() run(1) expect(exits('a', 'n', 'success'))",
    );
}

#[test]
fn the_small_leaves_do_what_their_cards_say() {
    let steps = [
        action("heard", "std/remember", json!({ "event": "Bell", "key": "rung", "once": true })),
        action("add", "std/add", json!({ "key": "n", "amount": 7, "most": 5 })),
        action("wave", "std/start_animation", json!({ "name": "wave", "seconds": 99 })),
        action("pause", "std/wait_random", json!({ "least": 1, "most": 2 })),
        action("stray", "std/move_to_random", json!({ "around": [9.5, 0.5], "range": 2 })),
    ];
    play(parent("sequence", steps), json!({}), "run(1) send('a', 'Bell') run(0.9) expect(has('a', 'rung', true)) expect(has('a', 'n', 5))
        expect(running('a', 'pause')) run(1.3) expect(running('a', 'stray')) run(9) expect(at('a', { 9.5, 0.5 }, 2.1))");
}
