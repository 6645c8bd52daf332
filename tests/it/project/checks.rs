//! Each problem that `check` finds, and the sound case beside it that it must leave alone.

use pleach::project::{Project, check};
use serde_json::{Value, json};

use crate::support::*;

/// The one problem that this root has, with `source` as script `s`.
#[track_caller]
fn the_problem(root: Value, source: &str) -> String {
    let mut problems = Folder::with_root(root).script("s", source).problems();
    assert_eq!(problems.len(), 1, "{problems:#?}");
    problems.remove(0)
}

#[track_caller]
fn assert_sound(root: Value, source: &str) {
    assert_eq!(Folder::with_root(root).script("s", source).problems(), [""; 0]);
}

fn runs_s() -> Value {
    action("n", "s", json!({}))
}

fn wait() -> Value {
    json!({ "kind": "action", "script": "std/wait" })
}

#[test]
fn the_samples_and_the_built_in_scripts_have_no_problems() {
    assert_eq!(check(&Project::open(repository()).unwrap()).problems, []);
}

#[test]
fn lua_errors_have_their_line() {
    assert!(
        the_problem(runs_s(), "\n\nif then").starts_with("Error: lua/s.lua:3: unexpected symbol")
    );
    assert!(
        the_problem(runs_s(), "\nlocal x = nil + 1")
            .starts_with("Error: lua/s.lua:2: when the script is loaded")
    );
    assert!(
        the_problem(runs_s(), "\nmeta = { params = { 'x' } }")
            .starts_with("Error: lua/s.lua:2: in meta")
    );
    assert!(
        the_problem(runs_s(), "function enter() require('std/wiat') end")
            .contains("did you mean \"std/wait\"?")
    );
    assert!(
        the_problem(with(wait(), json!({ "when": "1 +" })), "")
            .contains("when is not a Lua expression")
    );
    assert_sound(runs_s(), "local far = agent.speed > 2 and #agent.name\nfunction enter() end");
}

#[test]
fn missing_scripts_trees_and_places_are_named_with_a_suggestion() {
    assert!(
        the_problem(action("n", "move_to", json!({})), "")
            .ends_with("no script \"move_to\"; did you mean \"std/move_to\"?")
    );
    assert!(
        the_problem(json!({ "kind": "subtree", "tree": "T" }), "")
            .contains("no tree \"T\"; letter case matters; did you mean \"t\"?")
    );
    let folder = Folder::with_root(with(
        action("n", "std/move_to", json!({ "target": "ofice" })),
        json!({ "name": "Go" }),
    ));
    folder.scene(json!({ "places": { "office": [1, 1] } }));
    assert_eq!(
        folder.problems(),
        [
            "Error: trees/t.json:5, node \"Go\": scene \"s\" has no place or agent \"ofice\"; did you mean \"office\"?"
        ]
    );
}

#[test]
fn cycles_and_wrong_shapes_are_errors_but_not_in_drafts() {
    assert!(the_problem(json!({ "kind": "subtree", "tree": "t" }), "").contains("cycle: t -> t"));
    assert!(
        the_problem(parent("invert", [wait(), wait()]), "")
            .contains("exactly one child, but this one has 2")
    );
    assert!(
        the_problem(with(wait(), json!({ "children": [wait()] })), "").contains("take no children")
    );
    assert!(the_problem(parent("selector", [wait()]), "").contains("needs a \"mode\""));
    let folder = Folder::new();
    folder.json(
        "trees/t.json",
        &with(tree_file(wait()), json!({ "drafts": [{ "kind": "invert" }] })),
    );
    assert_eq!(folder.problems(), [""; 0]);
}

#[test]
fn unknown_and_mistyped_parameters_and_arguments_are_errors() {
    let chase =
        with(action("n", "std/move_to", json!({ "targte": "a" })), json!({ "name": "Chase" }));
    assert_eq!(
        the_problem(chase, ""),
        "Error: trees/t.json:5, node \"Chase\": unknown parameter \"targte\"; did you mean \"target\"?"
    );
    assert!(
        the_problem(action("n", "std/wait", json!({ "seconds": "3" })), "")
            .ends_with("must be a number, not \"3\"")
    );
    assert!(
        the_problem(action("n", "std/wander", json!({ "pace": 2 })), "")
            .ends_with("at most 1, not 2")
    );
    assert!(
        the_problem(action("n", "std/wait_until", json!({})), "")
            .ends_with("\"hour\" needs a value")
    );

    let folder = Folder::with_root(
        json!({ "kind": "subtree", "tree": "u", "args": { "sped": 1, "name": 2 } }),
    );
    folder.json(
        "trees/u.json",
        &with(tree_file(wait()), json!({ "args": { "speed": {}, "name": { "type": "string" } } })),
    );
    assert_one(
        &folder.problems(),
        &["Error", "unknown argument \"sped\"; did you mean \"speed\"?"],
    );
    assert_one(&folder.problems(), &["Error", "argument \"name\" must be text, not 2"]);
}

#[test]
fn hooks_that_will_not_be_called_draw_warnings() {
    for typed in ["udpate", "Update", "on_update", "OnUpdate"] {
        let problem = the_problem(runs_s(), &format!("\nfunction {typed}() end"));
        assert!(
            problem.starts_with("Warning: lua/s.lua:2:")
                && problem.ends_with("did you mean \"update\"?"),
            "{problem}"
        );
    }
    assert_sound(runs_s(), "function center() end function update() center() end");
    assert!(
        the_problem(runs_s(), "local function update() end").contains("remove the word \"local\"")
    );
    let composite = with(parent("sequence", [wait()]), json!({ "script": "s" }));
    assert!(
        the_problem(composite, "function update() end")
            .contains("update, which is never called on sequence nodes")
    );
    assert!(
        the_problem(runs_s(), "function detect() return true end").contains("skipped, not failed")
    );
}

#[test]
fn an_interrupt_that_can_never_fire_draws_a_warning() {
    let selector = |mode, high| {
        with(parent("selector", [high, wait()]), json!({ "mode": mode, "interrupt": true }))
    };
    let guarded = with(wait(), json!({ "when": "heard('E')" }));
    for root in [
        selector("priority", wait()),
        selector("priority", parent("sequence", [guarded.clone()])),
        selector("weighted", guarded.clone()),
    ] {
        assert!(the_problem(root, "").contains("interrupt can never fire"));
    }
    assert_sound(selector("priority", parent("parallel", [guarded])), "");
}

#[test]
fn a_looping_tree_that_notifies_the_server_draws_a_warning() {
    let pay = action("pay", "std/notify_server", json!({ "message": "Done" }));
    let problems = |root: Value| {
        let folder = Folder::with_root(wait());
        folder.json("trees/t.json", &with(tree_file(root), json!({ "loop": true })));
        folder
            .json(
                "trees/u.json",
                &with(tree_file(parent("sequence", [pay.clone()])), json!({ "loop": true })),
            )
            .problems()
    };
    let uses = json!({ "id": "use", "kind": "subtree", "tree": "u" });
    assert_one(
        &problems(parent("sequence", [uses.clone()])),
        &["Warning: trees/t.json:8, node \"use\"", "paid twice"],
    );
    assert_eq!(problems(with(parent("limit", [uses]), json!({ "times": 1 }))), [""; 0]);
}

#[test]
fn a_key_that_is_only_ever_read_draws_a_warning() {
    let problem = the_problem(runs_s(), "function enter() bb.gold = 1\nprint(bb.glod) end");
    assert_eq!(
        problem,
        "Warning: lua/s.lua:2: blackboard key \"glod\" is read, but never declared or written; did you mean \"gold\"?"
    );
    let reader = with(wait(), json!({ "when": "bb.seen" }));
    assert!(the_problem(reader.clone(), "").contains("\"seen\" is read"));
    assert_sound(
        parent(
            "sequence",
            [action("n", "std/set", json!({ "key": "seen", "value": true })), reader],
        ),
        "",
    );
}

#[test]
fn unknown_fields_draw_warnings() {
    assert!(
        the_problem(with(wait(), json!({ "wieght": 2 })), "")
            .ends_with("is kept but not used; did you mean \"weight\"?")
    );
    assert!(
        the_problem(with(wait(), json!({ "resume": true })), "")
            .contains("no effect on action nodes")
    );
}

#[test]
fn a_bad_scene_is_explained_with_its_line() {
    let agent = |fields: Value| json!({ "agents": [with(json!({ "name": "a" }), fields)] });
    for (fields, wanted) in [
        (
            with(agent(json!({ "at": [1.5, 0.5] })), json!({ "map": { "rows": [".#"] } })),
            "agent \"a\" stands in a wall",
        ),
        (
            with(agent(json!({ "at": [5, 0.5] })), json!({ "map": { "rows": [".#"] } })),
            "outside the map",
        ),
        (agent(json!({ "at": "hoem" })), "there is no place \"hoem\""),
        (
            json!({ "map": { "rows": ["..", "."] } }),
            "row 2 of the map has 1 cells, but the first has 2",
        ),
        (
            agent(json!({ "speed": "fast" })),
            "\"speed\": expected a number, but found the text \"fast\"",
        ),
        (agent(json!({ "speed": -1 })), "\"speed\" must be from 0"),
        (agent(json!({ "trees": ["tt"] })), "no tree \"tt\""),
        (agent(json!({ "count": 4_000_000_000u32 })), "past the limit of 100000"),
        (json!({ "agents": [{ "name": "a" }, { "name": "a" }] }), "two agents are named \"a\""),
        (json!({ "tick": 0 }), "\"tick\" must be from"),
        (json!({ "clock": { "start": "8 am" } }), "not a time of day"),
        (json!({ "events": [{ "tick": 1, "to": "b", "event": "E" }] }), "there is no agent \"b\""),
        (json!({ "events": [{ "event": "E" }] }), "needs exactly one of"),
    ] {
        let problems = Folder::with_root(wait()).scene(fields).problems();
        assert_one(&problems, &["Error: assets/scenes/s.json:", wanted]);
        assert!(problems.len() == 1 && !problems[0].contains("s.json: "), "{problems:?}");
    }
}

#[test]
fn faults_behind_a_require_a_comment_or_a_default_are_found() {
    let guarded = with(action("n", "s", json!({})), json!({ "when": "require('gone').ok" }));
    let folder = Folder::with_root(guarded);
    let source = "meta = { params = { { name = 'to', type = 'place', default = 'nowhere' } } }
        -- udpate walks on
        function udpate() require('m') end";
    let problems = folder.script("s", source).script("m", "\nreturn nil + 1").problems();
    assert_one(&problems, &["no module \"gone\""]);
    assert_one(&problems, &["has no place \"nowhere\""]);
    assert_one(&problems, &["lua/s.lua:3", "did you mean \"update\""]);
    assert_one(&problems, &["lua/m.lua:2", "when the script is loaded"]);
}

#[test]
fn a_misspelt_event_and_a_name_that_means_nothing_are_found() {
    let guarded = with(
        action("n", "std/wait", json!({})),
        json!({ "when": "heard('noise') or Noise or gold > #{ x = 1 } or heard('Own')" }),
    );
    let problems = Folder::with_root(guarded)
        .scene(json!({ "events": [{ "tick": 1, "event": "Noise" }] }))
        .problems();
    assert_one(
        &problems,
        &["sends the event \"noise\"; letter case matters; did you mean \"Noise\""],
    );
    assert_one(&problems, &["write heard(\"Noise\")"]);
    assert_one(&problems, &["gold is always nil; write bb.gold"]);
    assert_eq!(problems.len(), 3);
}

#[test]
fn services_lists_and_live_values_are_checked() {
    let served = |service: Value| with(wait(), json!({ "services": [service] }));
    let each = |fields: Value| with(parent("repeat", [wait()]), fields);
    let update = "meta = { params = {} } function update() end";
    for (root, source, words) in [
        (served(json!({ "script": "s", "params": { "x": 1 } })), update, "unknown parameter \"x\""),
        (
            served(json!({ "script": "s", "every": -1 })),
            update,
            "\"every\" must be 0 seconds or more",
        ),
        (served(json!({ "script": "nowhere" })), "", "there is no script \"nowhere\""),
        (served(json!({ "script": "s", "every": 1 })), "function enter() end", "has no update"),
        (runs_s(), "meta = { service = true } function update() end", "is a service"),
        (each(json!({ "each": [1] })), "", "needs \"as\""),
        (each(json!({ "each": 3, "as": "k" })), "", "must be a list"),
        (each(json!({ "each": [1], "as": "k", "times": 2 })), "", "keep one"),
        (each(json!({ "times": { "expr": "2", "live": true } })), "", "only a script's parameter"),
    ] {
        let problem = the_problem(root, source);
        assert!(problem.contains(words), "{problem}");
    }
    assert_sound(served(json!({ "script": "s", "every": 0.5 })), update);
}

#[test]
fn an_older_trees_own_fields_get_no_new_meaning() {
    let root =
        json!({ "kind": "sequence", "shuffle": true, "services": "mail", "children": [wait()] });
    let old = with(tree_file(root), json!({ "version": 2, "extends": "notes" }));
    let tree = pleach::tree::Tree::from_json(old).unwrap();
    let root = tree.root.as_ref().unwrap();
    assert!(!root.shuffle && root.services.is_empty());
    assert_eq!(
        (&root.unknown["old_services"], &tree.unknown["old_extends"]),
        (&json!("mail"), &json!("notes"))
    );
}
