//! The commands, as a build script calls them.

use pleach::{Bundle, Library};
use serde_json::json;

use crate::support::*;

fn running(source: &str) -> Folder {
    let folder = Folder::with_root(action("n", "s", json!({})));
    folder.script("s", source);
    folder
}

#[test]
fn a_new_project_checks_runs_and_exports_and_is_never_overwritten() {
    let folder = Folder::new();
    assert_eq!(folder.pleach(&["new", "my game"]).code, 0);
    let on_project = |args: &[&str]| folder.pleach(&[args, &["--project", "my game"]].concat());
    assert_eq!(on_project(&["check"]).out, "No problems.\n");
    assert_eq!(on_project(&["fmt", "--check"]).code, 0);
    let run = on_project(&["run", "garden", "--ticks", "200"]);
    assert!(
        run.code == 0 && run.out.starts_with("Day 1 08:00  pip         Move to well\n"),
        "{}",
        run.out
    );
    assert_eq!(on_project(&["export", "--out", "out/deep"]).code, 0);
    Library::load(&Bundle::from_json(&folder.read("out/deep/bundle.json")).unwrap()).unwrap();

    folder.write("my game/lua/pour.lua", "-- mine");
    assert_eq!(
        (folder.pleach(&["new", "my game"]).code, folder.read("my game/lua/pour.lua").as_str()),
        (1, "-- mine")
    );
}

#[test]
fn exit_codes_tell_warnings_errors_and_wrong_calls_apart() {
    assert_eq!(running("function udpate() end").pleach(&["check"]).code, 0);
    assert_eq!(running("function (").pleach(&["check"]).code, 1);
    assert_eq!(running("function (").pleach(&["run", "s"]).code, 1);
    assert_eq!(
        running("function enter() error('no') end").pleach(&["run", "s", "--ticks", "1"]).code,
        1
    );
    let folder = running("");
    for args in [
        &["run"][..],
        &["run", "s", "--ticks", "1", "--days", "1"],
        &["run", "s", "--days", "nan"],
        &["chekc"],
        &["check", "--project", "none"],
    ] {
        assert_eq!(folder.pleach(args).code, 2, "{args:?}");
    }
}

#[test]
#[cfg(all(target_os = "linux", feature = "editor"))]
fn with_no_display_the_editor_says_so_and_points_to_run() {
    let output = running("").pleach(&[]);
    assert!(
        output.code == 1
            && output.err.contains("needs a display")
            && output.err.contains("pleach run"),
        "{}",
        output.err
    );
}

#[test]
fn the_same_seed_gives_the_same_trace_in_every_process() {
    let source = "function update()
        local t = {} for i = 1, 30 do t['k' .. math.random(99)] = i % 2 end
        local keys = {} for key in pairs(t) do keys[#keys + 1] = key end
        table.sort(keys, function(a, b) return t[a] < t[b] end)
        print(table.concat(keys), {}) bb.t = t agent:move_to({ math.random(9), math.random(9) })
      end";
    let folder = running(source);
    folder.scene(json!({ "agents": [{ "name": "a", "count": 9, "trees": ["t"] }] }));
    let trace = |seed| {
        assert_eq!(
            folder
                .pleach(&["run", "s", "--ticks", "30", "--seed", seed, "--trace", "trace.jsonl"])
                .code,
            0
        );
        folder.read("trace.jsonl")
    };
    let first = trace("5");
    assert!(first == trace("5") && first == trace("5") && first != trace("6"));
    assert_eq!(Trace::parse(&first).texts("final", "agent").len(), 9);
}

#[test]
fn a_script_that_fails_in_every_tick_for_a_thousand_agents_gives_one_line() {
    let folder = running("function enter() error(agent.name) end");
    folder.json(
        "trees/t.json",
        &with(tree_file(action("n", "s", json!({}))), json!({ "loop": true })),
    );
    let output = folder
        .scene(json!({ "agents": [{ "name": "a", "count": 1000, "trees": ["t"] }] }))
        .pleach(&["run", "s", "--ticks", "20"]);
    assert_eq!(
        output.err,
        "error: s:1: a#1 (tree \"t\", node \"n\", agent \"a#1\") [20000 times, from Day 1 08:00]\n"
    );
}

#[test]
fn a_call_that_outlasts_the_watchdog_ends_the_run_with_the_scripts_name() {
    let folder = running(&format!("function update() {SLOW_CALL} end"));
    let output = folder.pleach(&["run", "s", "--trace", "trace.jsonl"]);
    assert!(output.code == 1 && output.err.contains("script \"s\" was stuck"), "{}", output.err);
    assert_eq!(Trace::parse(&folder.read("trace.jsonl")).texts("enter", "node"), ["n"]);
}

#[test]
fn the_timeline_counts_the_repeats_that_it_leaves_out() {
    let round = [
        action("w", "std/wait", json!({ "seconds": 0.05 })),
        action("a", "std/add", json!({ "key": "n" })),
    ];
    let root = with(parent("repeat", [parent("sequence", round)]), json!({ "times": 3 }));
    let out = Folder::with_root(root).pleach(&["run", "s", "--ticks", "20"]).out;
    assert_one(&Vec::from_iter(out.lines()), &["Add 1 to n (2 more times"]);
}

#[test]
fn more_agents_times_nodes_than_the_limit_are_refused_at_the_start_and_when_spawned() {
    let folder = Folder::new();
    for level in 0..4 {
        let below = json!({ "kind": "subtree", "tree": format!("t{}", level + 1) });
        folder.tree(&format!("t{level}"), parent("sequence", vec![below; 10]));
    }
    folder.tree("t4", action("n", "std/wait", json!({})));
    folder.scene(
        json!({ "agents": [{ "name": "a", "trees": ["t0"], "count": 20_000, "solid": false }] }),
    );
    assert_one(
        &folder.problems(),
        &["Error", "assets/scenes/s.json", "past the limit of 10000000"],
    );
    folder.script("s", "function enter() for _ = 1, 500 do world:spawn('b') end end");
    folder.tree("t", action("n", "s", json!({})));
    folder.scene(json!({ "templates": [{ "name": "b", "trees": ["t0"], "solid": false }] }));
    assert_one(
        &[folder.pleach(&["run", "s", "--ticks", "2"]).err],
        &["than the limit of 10000000"],
    );
}

#[test]
fn a_slow_leak_ends_the_run_with_the_scripts_name() {
    let output =
        running("local kept = {} function update() kept[#kept + 1] = ('x'):rep(1000):rep(500) end")
            .pleach(&["run", "s"]);
    assert!(
        output.code == 1 && output.err.contains("256 MB; most was taken by script \"s\""),
        "{}",
        output.err
    );
}

#[test]
fn an_export_holds_what_the_trees_use_and_nothing_for_the_editor() {
    let folder = running("local m = require('lib.m') function enter() end");
    let root = with(
        parent("sequence", [action("n", "s", json!({})), action("w", "std/wait", json!({}))]),
        json!({ "note": "secret" }),
    );
    let editor_only = json!({ "drafts": [action("d", "unused", json!({}))], "layout": { "folded": ["root"] }, "note": "secret" });
    folder
        .json("trees/t.json", &with(tree_file(root), editor_only))
        .script("lib/m", "return '\"]]\\n中'")
        .script("unused", "");
    assert_eq!(folder.pleach(&["export", "--out", "out"]).code, 0);
    let text = folder.read("out/bundle.json");
    let bundle: serde_json::Value = serde_json::from_str(&text).unwrap();
    assert_eq!(
        bundle["scripts"].as_object().unwrap().keys().collect::<Vec<_>>(),
        ["lib/m", "s", "std/wait"]
    );
    assert_eq!(bundle["scripts"]["lib/m"], folder.read("lua/lib/m.lua"));
    assert!(["secret", "drafts", "layout"].iter().all(|word| !text.contains(word)));

    let refused = folder.script("lib/m", "return (").pleach(&["export", "--out", "out"]);
    assert!(
        refused.code == 1
            && refused.err.contains("lua/lib/m.lua:1:")
            && folder.read("out/bundle.json") == text
    );
}

#[test]
fn fmt_makes_files_canonical_and_leaves_a_newer_one_untouched() {
    let newer = r#"{"format":"pleach-tree","version":2,"root":{}}"#;
    let folder = running("");
    assert_eq!(folder.pleach(&["fmt", "--check"]).code, 1);
    assert_eq!(folder.write("trees/newer.json", newer).pleach(&["fmt"]).code, 1);
    assert_eq!(folder.read("trees/newer.json"), newer);
    std::fs::remove_file(folder.path("trees/newer.json")).unwrap();
    assert_eq!(
        (
            folder.pleach(&["fmt", "--check"]).code,
            pleach_in(repository(), &["fmt", "--check"]).code
        ),
        (0, 0)
    );
}

#[test]
fn an_export_for_godot_is_a_resource_that_keeps_its_id_and_replaces_nothing_else() {
    let folder = Folder::with_root(action("n", "std/say", json!({ "text": "a \"b\" \\ é\n" })));
    let export = || folder.pleach(&["export", "--godot", "game"]);
    assert!(export().err.contains("it has no project.godot"));

    folder
        .write("game/project.godot", "")
        .write("game/pleach/bundle.tres", "[gd_resource type=\"Theme\" format=3]\n");
    assert!(export().code != 0 && folder.read("game/pleach/bundle.tres").contains("Theme"));

    let header =
        "[gd_resource type=\"PleachBundle\" format=3 uid=\"uid://b4x\"]\n\n[resource]\njson = ";
    folder.write("game/pleach/bundle.tres", header);
    let written = export();
    assert!(written.err.contains("copy the folder addons") && !written.out.contains("agent:say"));
    // Godot's strings are JSON's, but that a line may break in them.
    let quoted = folder
        .read("game/pleach/bundle.tres")
        .strip_prefix(header)
        .unwrap()
        .trim_end()
        .replace('\n', "\\n");
    folder.pleach(&["export", "--out", "plain"]);
    let [in_godot, plain] =
        [serde_json::from_str(&quoted).unwrap(), folder.read("plain/bundle.json")]
            .map(|text: String| pleach::Bundle::from_json(&text).unwrap());
    assert_eq!(in_godot, plain);
}
