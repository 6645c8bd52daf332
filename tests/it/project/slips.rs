//! Slips that run with no error, and that `check` warns of.

use serde_json::{Value, json};

use crate::support::*;

/// `make(true)` has the slip, and `make(false)` is mended.
#[track_caller]
fn assert_warns(words: &str, make: impl Fn(bool) -> Folder) {
    let problems = make(true).problems();
    assert!(
        problems.len() == 1 && problems[0].starts_with("Warning") && problems[0].contains(words),
        "{problems:#?}"
    );
    assert_eq!(make(false).problems(), [""; 0]);
}

fn wait() -> Value {
    json!({ "kind": "action", "script": "std/wait" })
}

#[test]
fn a_key_that_is_only_ever_added_to() {
    let adders = [
        action("n", "std/add", json!({ "key": "gold" })),
        action("n", "std/set", json!({ "key": "gold", "value": { "expr": "bb.gold + 1" } })),
        action("n", "s", json!({})),
    ];
    for adder in adders {
        assert_warns("\"gold\" is only ever added to", |slips| {
            let (folder, declared) = (
                Folder::with_root(json!(null)),
                if slips { json!({}) } else { json!({ "gold": { "default": 0 } }) },
            );
            folder.json(
                "trees/t.json",
                &with(tree_file(adder.clone()), json!({ "blackboard": declared })),
            );
            (adder["script"] == "s")
                .then(|| folder.script("s", "function enter() bb.gold = bb.gold + 1 end"));
            folder
        });
    }
}

#[test]
fn plain_text_that_looks_like_an_expression() {
    assert_warns("is the plain text \"agent.name\"", |slips| {
        let text = if slips { "agent.name" } else { "Hello, world. Ask the agent: he knows" };
        Folder::with_root(action("n", "std/say", json!({ "text": text })))
    });
}

#[test]
fn a_test_that_was_left_half_filled_in() {
    for (when, words) in [
        ("agent:quest_status(\"\") == \"\"", "“quest … is …” is not filled in"),
        ("agent.moving or agent:can_see(\"\")", "“is moving or sees …” is not filled in"),
    ] {
        assert_warns(words, |slips| {
            let when = if slips { when } else { "agent.name ~= \"\"" };
            Folder::with_root(with(wait(), json!({ "when": when })))
        });
    }
}

#[test]
fn an_unknown_place_that_is_passed_through_arguments() {
    for is_from_the_scene in [false, true] {
        assert_warns("tavren", |slips| {
            let (place, handed) =
                (json!(if slips { "tavren" } else { "tavern" }), json!({ "expr": "args.place" }));
            let call = |tree: &str, place: &Value| json!({ "kind": "subtree", "tree": tree, "args": { "place": place } });
            let (folder, declared) =
                (Folder::new(), json!({ "args": { "place": { "default": "tavern" } } }));
            let roots = [
                ("t", call("visit", if is_from_the_scene { &handed } else { &place })),
                ("visit", call("walk", &handed)),
                ("walk", action("n", "std/move_to", json!({ "target": handed }))),
            ];
            for (name, root) in roots {
                folder
                    .json(&format!("trees/{name}.json"), &with(tree_file(root), declared.clone()));
            }
            folder.scene(json!({ "places": { "tavern": [1, 1] }, "agents": [{ "name": "a", "trees": ["t"], "args": { "place": place } }] }));
            folder
        });
    }
}

#[test]
fn a_condition_under_an_invert_that_a_recheck_or_an_interrupt_cannot_see() {
    let branch = |slips: bool| {
        let condition = json!({ "kind": "condition", "when": "world.hour > 9", "negate": !slips });
        parent("sequence", [if slips { parent("invert", [condition]) } else { condition }, wait()])
    };
    assert_warns("recheck cannot see the condition", |slips| {
        Folder::with_root(with(branch(slips), json!({ "recheck": true })))
    });
    assert_warns("interrupt cannot see the condition", |slips| {
        let alarm = with(branch(slips), json!({ "when": "world.day > 1" }));
        Folder::with_root(with(
            parent("selector", [alarm, wait()]),
            json!({ "mode": "priority", "interrupt": true }),
        ))
    });
}

#[test]
fn the_same_tree_twice_on_one_agent() {
    assert_warns("has the tree \"t\" twice", |slips| {
        let folder = Folder::with_root(wait());
        folder.scene(
            json!({ "agents": [{ "name": "a", "trees": vec!["t"; 1 + usize::from(slips)] }] }),
        );
        folder
    });
}

/// A scene runs the script, which has the parameters `range` and `style`. Its first line of code is line 2.
fn scripted(code: &str) -> Folder {
    let folder = Folder::new();
    let declared = json!({ "args": { "damage": { "default": 1 } } });
    let listener = with(wait(), json!({ "when": "heard('Alarm')" }));
    let root = parent("parallel", [action("n", "s", json!({})), listener]);
    folder.json("trees/t.json", &with(tree_file(root), declared));
    let meta = "meta = { params = { { name = 'range' }, { name = 'style', choices = { 'jab', 'smash' } } } }";
    folder.script("s", &format!("{meta}\n{code}"));
    folder.script("studio", "function Agent:Run2Work() end function World:is_night() end");
    let events = ["Alarm", "Wave1"].map(|event| json!({ "tick": 1, "event": event }));
    folder.scene(json!({ "host": "studio", "events": events }));
    folder
}

#[test]
fn a_name_that_a_script_misspells_is_found_with_its_line_and_the_nearest_match() {
    let in_a_hook = [
        ("return params.@", "rnage", "range"),
        ("local p = params return p['@']", "rang", "range"),
        ("return params.style == '@'", "smahs", "smash"),
        ("return args.@", "damge", "damage"),
        ("agent:@('x')", "mvoe_to", "move_to"),
        ("agent:@('x')", "moveTo", "move_to"),
        ("agent:@('x')", "Say", "say"),
        ("world:@('x')", "fnd", "find"),
        ("self:@()", "suceed", "succeed"),
        ("local foe = world:find('a') foe:@(1)", "damge", "damage"),
        ("for _, ally in ipairs(world:agents()) do ally:@(1) end", "haal", "heal"),
        ("agent:@()", "Run2Wrok", "Run2Work"),
        ("return agent.@", "helth", "health"),
        ("return world.@", "hours", "hour"),
        ("return self.@", "elasped", "elapsed"),
        ("return @", "SUCESS", "SUCCESS"),
        ("return @.range", "parmas", "params"),
        ("agent:send('@')", "Alram", "Alarm"),
        ("return heard('@')", "Alarmed", "Alarm"),
        ("return event == '@'", "AnimationFinished", "AnimationFinish"),
        ("return '@' ~= event", "MoveFailure", "MoveFail"),
        ("return event == '@'", "damaged", "Damaged"),
    ];
    let in_a_hook = in_a_hook
        .map(|(code, wrong, right)| (format!("function trigger(event) {code} end"), wrong, right));
    let whole = [
        ("function trigger(e) return e == '@' end", "MoveFinsh", "MoveFinish"),
        ("local on = { @ = print } function trigger(e) return on[e] end", "Deid", "Died"),
        ("local on = {} function on.@() end function trigger(e) on[e]() end", "Kiled", "Killed"),
        (
            "local DONE = '@' function trigger(e) return e == DONE end",
            "DialogueFinish",
            "DialogFinish",
        ),
    ];
    let whole = whole.map(|(code, wrong, right)| (code.to_owned(), wrong, right));
    for (code, wrong, right) in in_a_hook.into_iter().chain(whole) {
        let problems = scripted(&code.replace('@', wrong)).problems();
        assert_one(
            &problems,
            &["Warning: lua/s.lua:2", wrong, &format!("did you mean \"{right}\"?")],
        );
        assert_eq!((problems.len(), scripted(&code.replace('@', right)).problems()), (1, vec![]));
    }
}

#[test]
fn a_name_in_the_wrong_place_is_found() {
    for (code, words) in [
        ("self.params.range", "self.params is always nil; write params"),
        ("params.cost", "params.cost is always nil, since meta.params does not list it"),
        ("agent:find('a')", "did you mean world:find?"),
    ] {
        assert_one(&scripted(&format!("function enter() return {code} end")).problems(), &[words]);
    }
}

#[test]
fn slips_in_meta_and_in_parameters_that_it_does_not_list() {
    for (source, wrong, right) in [
        ("meta = { @ = 'Hit' }", "lable", "label"),
        ("meta = { params = { { name = 'range', @ = 1 } } }", "defualt", "default"),
        ("meta = { label = 'Hit {@}', params = { { name = 'range' } } }", "rnage", "range"),
        ("function enter() return params.@ end", "rnage", "range"),
    ] {
        assert_warns(&format!("did you mean \"{right}\"?"), |slips| {
            let folder = Folder::with_root(action("n", "s", json!({ "range": 1 })));
            folder.script("s", &source.replace('@', if slips { wrong } else { right }));
            folder
        });
    }
}

#[test]
fn slips_in_expressions_and_in_the_events_of_nodes() {
    for (node, wrong, right) in [
        (with(wait(), json!({ "when": "agent:@('a')" })), "can_se", "can_see"),
        (with(wait(), json!({ "when": "agent.@ > 1" })), "healht", "health"),
        (action("n", "std/wait_event", json!({ "event": "@" })), "ZoneEntered", "ZoneEnter"),
    ] {
        assert_warns(&format!("did you mean \"{right}\"?"), |slips| {
            let node = node.to_string().replace('@', if slips { wrong } else { right });
            Folder::with_root(serde_json::from_str(&node).unwrap())
        });
    }
}

#[test]
fn a_games_own_methods_fields_and_events_raise_no_alarm() {
    for code in [
        "agent:Run2Work() world:is_night()",
        "agent:walk_to('x') agent:get_speed() agent:cast_spell() agent:PlayAnim('x')",
        "return agent.mana, agent.vz, world.weather, CS.UnityEngine, Time, Math",
        "if agent.slay then agent:slay() end",
        "self.elapse = 1 agent.healthy = true return self.elapse, agent.healthy",
        "local timer = { stp = function() end } timer:stp() return ('x'):rep(2)",
        "local function f(params, agent) return params.size, agent.helth end return f",
        "return event == 'PlayerSpotted' or event == 'Wave2' or event == 'AlarmOff'",
        "agent:send('Alarms') return event == 'Alarms'",
        "for _, name in ipairs({ 'Alarms' }) do agent:send(name) end return event == 'Alarms'",
    ] {
        let problems = scripted(&format!("function trigger(event) {code} end")).problems();
        assert_eq!(problems, [""; 0], "{code}");
    }
    let folder = Folder::new();
    folder.tree("t", action("n", "s", json!({})));
    folder.script("s", "function enter() agent:MoveTo(1) agent:can_use() agent:find('x') end");
    assert_eq!(folder.problems(), [""; 0]);
}

#[test]
fn the_built_in_scripts_misspell_nothing() {
    let folder = Folder::with_root(wait());
    let project = folder.project();
    for name in project.names(pleach::tree::FileKind::Script) {
        folder.script(name, project.script(name).unwrap());
    }
    assert!(folder.path("lua/std/wait.lua").exists());
    let problems = folder.problems();
    let slips = problems
        .iter()
        .filter(|words| words.contains("did you mean") || words.contains("always nil"));
    assert_eq!(Vec::from_iter(slips), [""; 0]);
}

#[test]
fn an_arguments_choices_bind_its_default_its_subtree_nodes_its_scenes_and_its_tests() {
    let problems = |[default, called, cast, tested]: [&str; 4]| {
        let folder = Folder::new();
        let role = json!({ "type": "string", "default": default, "choices": ["archer", "brute"] });
        let root = with(wait(), json!({ "when": format!("args.role == '{tested}'") }));
        let enemy = with(tree_file(root), json!({ "version": 3, "args": { "role": role } }));
        folder.json("trees/enemy.json", &enemy);
        folder.tree("t", json!({ "kind": "subtree", "tree": "enemy", "args": { "role": called } }));
        folder.scene(
            json!({ "agents": [{ "name": "a", "trees": ["enemy"], "args": { "role": cast } }] }),
        );
        folder.problems()
    };
    assert_eq!(problems(["archer"; 4]), [""; 0]);
    let places = [
        "Error: trees/enemy.json",
        "Error: trees/t.json",
        "Error: assets/scenes/s.json",
        "Warning: trees/enemy.json",
    ];
    for (index, place) in places.into_iter().enumerate() {
        let mut values = ["archer"; 4];
        values[index] = "brtue";
        let found = problems(values);
        assert_one(&found, &[place, "one of \"archer\", \"brute\"", "did you mean \"brute\"?"]);
        assert_eq!(found.len(), 1, "{found:?}");
    }
}
