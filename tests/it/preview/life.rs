//! Zones, death, spawning, the server, the player, dialogues and turns.

use pleach::explore::Input;
use pleach::nav::BodyId;

use super::*;

fn heard(trace: &Trace) -> Vec<String> {
    let line = |event: &&Value| {
        format!("{} {} {}", event["agent"], event["event"], event["data"]).replace('"', "")
    };
    trace.all("event").iter().map(line).collect()
}

#[test]
fn zones_raise_events_on_entry_and_exit() {
    let zones = json!({ "home": { "at": [0, 0], "radius": 1 }, "pond": { "rect": [3, -1, 2, 2] } });
    let trace =
        Yard::new(json!([driving("a", [0.0, 0.0], 3.0, 0.0)]), json!({ "zones": zones })).run(60);
    assert_eq!(
        heard(&trace),
        [
            "a ZoneEnter {zone:home}",
            "a ZoneExit {zone:home}",
            "a ZoneEnter {zone:pond}",
            "a ZoneExit {zone:pond}"
        ]
    );
}

#[test]
fn the_dead_hear_of_it_and_then_leave_with_their_brains_aborted() {
    let killer = "function update() local b = world:find('b') if b then b:heal(1) b:damage(7, agent) else print(agent:kills('b'), #world:agents()) return true end end";
    let mut yard = Yard::open(
        json!([{ "name": "a", "lua": killer }, { "name": "b", "health": 10, "lua": "function trigger() end" }]),
    );
    let trace = yard.run(9);
    assert_eq!(
        heard(&trace),
        [
            "b Damaged {amount:7,by:a,health:3}",
            "b Damaged {amount:7,by:a,health:0}",
            "b Died {by:a}",
            "a Killed {kind:b,name:b}"
        ]
    );
    assert_eq!((trace.exits("n1"), trace.prints()), (vec![(4, "aborted")], vec!["1\t1"]));
}

#[test]
fn a_spawned_agent_is_there_at_once_and_thinks_from_the_next_tick() {
    let source = "function enter() for _ = 1, 2 do local new = world:spawn('imp', { 5, 5 }) print(new, new.bb.n, new.x == 5) end world:find('imp#1'):remove() end";
    let child =
        json!({ "name": "child", "lua": "function enter() print(agent.name, world.tick) end" });
    let mut yard = Yard::new(
        json!([{ "name": "a", "lua": source }, child]),
        json!({ "templates": [{ "name": "imp", "trees": ["n1"], "bb": { "n": 3 } }] }),
    );
    assert_eq!(yard.run(3).prints(), ["imp#1\t3\ttrue", "imp#2\t3\tfalse", "child\t1", "imp#2\t2"]);
}

#[test]
fn the_server_counts_only_matching_kills_made_after_the_quest_was_accepted() {
    let source = "local order = { 'rat#1', false, 'ewe', 'rat#2', 'rat#3', 'rat#4' }
        function update()
          local victim = table.remove(order, 1)
          if victim then world:find(victim):damage(999, agent) else agent:notify_server('AcceptQuest', { quest = 'q' }) end
        end";
    let agents =
        json!([{ "name": "a", "lua": source }, { "name": "rat", "count": 4 }, { "name": "ewe" }]);
    let mut news = heard(
        &Yard::new(agents, json!({ "quests": { "q": { "kill": "rat", "count": 2 } } })).run(12),
    );
    news.retain(|line| line.contains("Quest"));
    assert_eq!(
        news,
        [
            "a QuestProgress {kills:1,needed:2,quest:q}",
            "a QuestProgress {kills:2,needed:2,quest:q}",
            "a QuestComplete {quest:q}"
        ]
    );
}

#[test]
fn leaves_count_matching_events_and_store_their_data() {
    let event =
        |tick, kind| json!({ "tick": tick, "event": "E", "data": { "kind": kind, "n": tick } });
    let agents = json!([
        { "name": "a", "does": ["count_events", { "event": "E", "match": { "kind": "x" }, "count": 2, "store": "seen" }] },
        { "name": "b", "does": ["store_event", { "event": "E", "match": { "kind": "y" }, "field": "n", "store": "n" }] },
    ]);
    let mut yard =
        Yard::new(agents, json!({ "events": [event(2, "x"), event(3, "y"), event(4, "x")] }));
    assert_eq!(yard.succeeds(6), 4);
    assert_eq!(
        [0, 1].map(|id| yard.play.simulation.blackboard(BodyId(id))),
        [json!({ "seen": 2 }), json!({ "n": 3 })]
    );
}

#[test]
fn a_dialogue_waits_for_the_designer_or_is_answered_by_chance() {
    let talker = |count| json!({ "name": "a", "count": count, "does": ["talk_to", { "npc": "b", "choices": ["x", "y", "z"], "store": "said" }] });
    let mut yard = Yard::open(json!([talker(1), { "name": "b" }]));
    yard.play.input(Input::AskDesigner(true)).unwrap();
    assert_eq!(yard.ending(50), None);
    yard.play.input(Input::Answer { agent: "a".into(), choice: 2 }).unwrap();
    assert_eq!(
        (yard.succeeds(2), yard.play.simulation.blackboard(BodyId(0))),
        (52, json!({ "said": "z" }))
    );

    let answers = heard(
        &Yard::new(json!([talker(20), { "name": "b" }]), json!({ "answers": "random" })).run(100),
    )
    .join("");
    assert!(["choice:x", "choice:y", "choice:z"].iter().all(|choice| answers.contains(choice)));
}

#[test]
fn keys_and_clicks_drive_the_player() {
    let mut yard = Yard::open(json!([{ "name": "a", "at": [0, 0], "player": true }]));
    let mut after = |input| {
        yard.play.input(input).unwrap();
        (heard(&yard.run(60)), yard.at(0))
    };
    let (_, moved) = after(Input::Steer(Point::X));
    assert!(moved.x > 8.0 && after(Input::Steer(Point::ZERO)).1 == moved);
    assert!(after(Input::GoTo(Point::new(7.0, 2.0))).1.distance(Point::new(7.0, 2.0)) < 1e-9);
    assert_eq!(after(Input::Key("E".into())).0, ["a Key {key:E}"]);
}

#[test]
fn steps_apply_at_once_cost_points_and_are_blocked_by_walls_corners_and_others() {
    let source = "function update(dt) print(dt, agent:step(1, 0), agent:step(1, 1), agent:step(0, 1), agent.y, agent:step(0, 1), agent:step(1, 0), agent.points) return true end";
    let agents = json!([{ "name": "a", "at": [0.2, 0.9], "action_points": 2, "lua": source }, { "name": "b", "at": [1.5, 0.5] }]);
    let mut yard = Yard::new(agents, json!({ "turns": {}, "map": { "rows": ["..", ".#", ".."] } }));
    assert_eq!(yard.run(2).prints(), ["1.0\tfalse\tfalse\ttrue\t1.5\ttrue\tfalse\t0"]);
}

#[test]
fn monsters_step_only_after_the_hero_has_spent_a_point() {
    let agents = json!([
        { "name": "imp", "at": [9.5, 3.5], "does": ["move_to", { "target": "hero" }] },
        { "name": "hero", "at": [0.5, 0.5], "player": true, "lua": "function trigger(_, data) if data and data.key == 'R' then agent:spend() else agent:say('free') end end" },
    ]);
    let mut yard = Yard::new(agents, json!({ "turns": { "hero": "hero" } }));
    let mut after = |input| {
        yard.play.input(input).unwrap();
        yard.run(5);
        (yard.at(1).x, yard.at(0).x)
    };
    assert_eq!(
        [
            after(Input::Key("L".into())),
            after(Input::Key("R".into())),
            after(Input::Steer(Point::X))
        ],
        [(0.5, 9.5), (0.5, 8.5), (1.5, 7.5)]
    );
}

#[test]
fn no_way_of_moving_takes_a_bad_number() {
    for call in [
        "seek({ 0/0, 0 })",
        "flee('a', { far = 0/0 })",
        "wander({ pace = 0/0 })",
        "flock({ radius = 1/0 })",
        "drive(0/0, 0)",
        "pattern('step nan')",
        "steer({ { 'seek', target = 'a', weight = 0/0 } })",
        "steer({ { 'steer' } })",
        "follow_route({ { 0, 0/0 } })",
        "teleport({ 1/0, 0 })",
        "damage(0/0)",
        "set_speed(0/0)",
        "set_skill(0/0)",
        "all_within(0/0)",
        "step(0/0, 0)",
    ] {
        let trace = Folder::with_root(action("n", "s", json!({})))
            .script("s", &format!("function enter() agent:{call} end"))
            .run(3);
        assert_one(
            &trace.texts("error", "message"),
            &[&format!("s:1: {}: ", call.split('(').next().unwrap())],
        );
        assert_eq!(trace.position("a"), (0.5, 0.5));
    }
}

#[test]
fn an_agent_who_has_died_or_left_is_no_error_but_a_name_that_never_was_is() {
    for deed in ["damage(1000)", "remove()"] {
        let watcher = format!(
            "local function look()
               print(agent:can_see('b'), agent:distance_to('b'), agent:cells_to('b'), bb.b:in_zone('all'), world:find('b'))
             end
             function enter() bb.b = world:find('b') bb.b:{deed} look() agent:move_to('b') end
             function trigger(event, data) if event == 'MoveFail' then print(data.reason) end end
             function update()
               if self.elapsed < 0.5 then return end
               look()
               print((pcall(agent.can_see, agent, 'c')))
               return true
             end"
        );
        let agents = json!([{ "name": "a", "at": [0.5, 0.5], "lua": watcher }, { "name": "b", "at": [3.5, 0.5] }]);
        let mut yard = Yard::new(agents, json!({ "zones": { "all": { "rect": [0, 0, 9, 9] } } }));
        let gone = "false\tinf\tinf\tfalse\tnil";
        assert_eq!(yard.run(20).prints(), [gone, "gone", gone, "false"], "{deed}");
    }
}

#[test]
fn the_dead_and_the_removed_start_nothing_but_what_their_death_sets_off() {
    let note = |id: &str| action(id, "std/notify_server", json!({ "message": id }));
    let loot = with(note("loot"), json!({ "when": "heard('Died')" }));
    let walk = action("walk", "std/move_to", json!({ "target": [20, 0.5] }));
    let orc = with(
        parent("selector", [loot, walk, note("gloat")]),
        json!({ "mode": "priority", "interrupt": true }),
    );
    let wait = action("wait", "std/wait", json!({ "seconds": 0.2 }));
    let hit = action(
        "hit",
        "std/attack",
        json!({ "target": "orc", "damage": 500, "range": 30, "seconds": 0 }),
    );
    let killer = parent(
        "sequence",
        [note("war"), wait, hit, action("go", "std/remove", json!({})), note("more")],
    );
    let folder = Folder::new();
    for (name, root) in [("orc", orc), ("killer", killer)] {
        folder.json(&format!("trees/{name}.json"), &with(tree_file(root), json!({ "loop": true })));
    }
    folder.scene(json!({ "agents": [{ "name": "a", "trees": ["killer"] }, { "name": "orc", "trees": ["orc"], "at": [3.5, 0.5] }] }));
    assert_eq!(folder.run(20).texts("notify", "message"), ["war", "loot"]);
}

#[test]
fn noon_comes_once_a_day() {
    let round = [
        action("noon", "std/wait_until", json!({ "hour": "12:00" })),
        action("wage", "std/add", json!({ "key": "wages" })),
    ];
    let folder = Folder::with_root(parent("repeat", [parent("sequence", round)]));
    folder.scene(json!({ "clock": { "day_seconds": 24 } }));
    assert_eq!(folder.run(3 * 480).exits("wage"), [80, 560, 1040].map(|tick| (tick, "success")));
}

#[test]
fn nothing_is_given_to_a_dead_agent_who_is_held_on_the_blackboard() {
    let steps = [
        action("find", "std/find_nearest", json!({ "tag": "orc", "store": "foe" })),
        action("kill", "std/attack", json!({ "target": "orc", "damage": 500, "seconds": 0 })),
        action("give", "std/give", json!({ "item": "gold", "to": { "expr": "bb.foe" } })),
    ];
    let folder = Folder::with_root(parent("sequence", steps));
    let giver = json!({ "name": "a", "trees": ["t"], "at": [0.5, 0.5], "items": { "gold": 1 } });
    folder.scene(json!({ "agents": [giver, { "name": "orc", "at": [1.5, 0.5] }] }));
    assert_eq!(folder.run(3).exits("give"), [(1, "failure")]);
}
