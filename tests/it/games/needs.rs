//! The export's list of what a game must provide is whole.

use super::*;

/// The list's lines, each with single spaces.
#[track_caller]
fn list(folder: &Folder) -> Vec<String> {
    let done = folder.pleach(&["export", "--out", "out"]);
    assert_eq!(done.code, 0, "{}", done.err);
    let line = |line: &str| Vec::from_iter(line.split_whitespace()).join(" ");
    done.out.lines().skip(1).map(line).collect()
}

#[track_caller]
fn assert_lists(folder: &Folder, expected: &[&str]) {
    let lines = list(folder);
    for line in expected {
        assert!(lines.iter().any(|own| own == line), "{line} is not in:\n{}", lines.join("\n"));
    }
}

fn script(source: &str) -> Folder {
    let folder = Folder::with_root(action("n", "s", json!({})));
    folder.script("s", source);
    folder
}

#[test]
fn a_schedule_needs_the_hour_and_the_day() {
    let entry = with(action("n", "std/wait", json!({})), json!({ "hours": ["08:00", "12:00"] }));
    let folder = Folder::new();
    folder.json(
        "trees/t.json",
        &with(tree_file(parent("schedule", [entry])), json!({ "version": 2 })),
    );
    assert_lists(&folder, &["world.day t", "world.hour t"]);
}

#[test]
fn an_event_that_a_tree_passes_on_is_listed_if_it_also_comes_from_outside() {
    let nodes = ["Noise", "Wink"].into_iter().flat_map(|event| {
        [
            action(&format!("hear{event}"), "std/wait_event", json!({ "event": event })),
            action(&format!("tell{event}"), "std/send", json!({ "to": "ann", "event": event })),
        ]
    });
    let folder = Folder::with_root(parent("sequence", nodes));
    folder.scene(json!({ "agents": [{ "name": "ann", "trees": ["t"] }], "events": [{ "tick": 3, "to": "ann", "event": "Noise" }] }));
    assert_lists(&folder, &["Noise whenever it happens in the game; heard in t"]);
    assert!(!list(&folder).join("\n").contains("Wink"));
}

#[test]
fn an_event_is_listed_however_a_script_waits_for_it() {
    let folder = script(
        "local BELL, handlers = 'Bell', { Horn = print }
        function handlers.Drum() end
        function trigger(what) if handlers[what] or BELL == what or heard 'Gong' then return true end end",
    );
    let lines = list(&folder);
    let events = Vec::from_iter(lines[1..].iter().filter_map(|line| line.split(' ').next()));
    assert_eq!(events, ["Bell", "Drum", "Gong", "Horn"]);
}

#[test]
fn names_are_followed_through_options_variables_and_functions() {
    let folder = script(
        "local function visit(place) agent:move_to(place) end
        local STOPS = { 'mill', 'inn' }
        function enter()
          for _, stop in ipairs(STOPS) do visit(stop) end
          agent:play(bb.is_glad and 'cheer' or 'sulk')
          agent:play('swing_' .. bb.hand)
          agent:all_within(5, { tag = 'undead', relation = 'enemy' })
          agent:journal('herbs', 'active')
          print(agent:is('priest'), agent:kills('rat'), world:spawn('wolf', 'den'))
        end",
    );
    assert_lists(
        &folder,
        &[
            "places den, inn, mill",
            "tags priest, rat, undead",
            "relations enemy",
            "quests herbs",
            "animations cheer, sulk, swing_…",
            "templates wolf",
        ],
    );
}

#[test]
fn names_are_followed_through_parameters_arguments_blackboards_and_scenes() {
    let nodes = [
        action("a", "std/find_all", json!({ "range": 5, "tag": "undead", "store": "near" })),
        action("b", "std/play", json!({ "name": { "expr": "args.dance" } })),
        action("c", "std/set", json!({ "key": "goal", "value": "well" })),
        action("d", "std/move_to", json!({ "target": { "expr": "bb.goal or bb.home" } })),
        action("e", "std/say", json!({ "text": "It is {shared.weather}." })),
    ];
    let folder = Folder::new();
    let declared = json!({ "args": { "dance": {} } });
    folder.json("trees/t.json", &with(tree_file(parent("sequence", nodes)), declared));
    let ann = json!({ "name": "ann", "trees": ["t"], "args": { "dance": "jig" }, "bb": { "home": "hut" } });
    folder.scene(json!({ "agents": [ann], "places": { "hut": [1, 1], "well": [2, 2] } }));
    assert_lists(
        &folder,
        &[
            "places hut, well",
            "tags undead",
            "animations jig",
            "shared weather",
            "bb home",
            "args dance of t",
        ],
    );
}

#[test]
fn a_member_is_listed_however_its_owner_is_reached() {
    let folder = script(
        "local Timer = {}
        function Timer:reset() end
        local function greet(who) who:bow(1) end
        function enter()
          bb.foe = agent:nearest('enemy')
          greet(bb.friend) Timer:reset()
          print(bb.foe.rank, agent['mood'], world.weather)
        end",
    );
    let expected = [
        "The game must provide:",
        "agent.mood s",
        "agent.rank s (on other agents too)",
        "agent:bow(1) s (on other agents too)",
        "agent:nearest(options) s",
        "world.weather s",
        "It must know these names:",
        "tags enemy",
    ];
    assert_eq!(list(&folder), expected);
}

#[test]
fn nothing_is_missed_after_any_of_luas_rarer_statements() {
    let rare = [
        "for _ = 1, 2 do break ::on:: end",
        "do ; ;(print)(1) end local a = 1 ;(print)(a)",
        "local a <const>, b <close> = 0x.8p1, nil goto on ::on::",
        "print('`\\z\n  \\u{41}', [==[]]]==], 1 // 2 | ~3, 1e+2, 3 .. 4)",
        "repeat local done = true until done",
    ];
    for statement in rare {
        let folder =
            script(&format!("function enter() {statement} require('aid')() agent:after() end"));
        folder.script("aid", "-- A module.\nreturn function() world:inside() end");
        assert_lists(&folder, &["agent:after() s", "world:inside() aid"]);
    }
}
