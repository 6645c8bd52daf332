use pleach::explore::playtest::{self, Outcome};
use pleach::tree::FileKind;
use serde_json::json;

use super::samples;
use crate::support::*;

#[test]
fn every_sample_scene_has_a_playtest_and_all_pass() {
    let project = samples();
    for scene in sample_scenes(&project) {
        assert!(
            project.names(FileKind::Playtest).any(|name| name.split('/').next() == Some(scene)),
            "{scene}"
        );
    }
    for name in project.names(FileKind::Playtest) {
        let outcome = playtest::run(&project, name);
        assert!(outcome.failure.is_none() && outcome.ticks > 0, "{outcome}");
    }
}

#[test]
fn a_new_project_has_a_playtest_that_passes() {
    let folder = Folder::new();
    folder.pleach(&["new", "."]);
    let tested = folder.pleach(&["test"]);
    assert!(
        tested.code == 0 && tested.out.contains("ok    garden"),
        "{}{}",
        tested.out,
        tested.err
    );
}

/// Agent `a` waits for `Bell`, and then tells the server.
fn errand() -> Folder {
    let listen = with(
        action("listen", "std/wait_event", json!({ "event": "Bell" })),
        json!({ "name": "Listen" }),
    );
    let folder = Folder::with_root(parent(
        "sequence",
        [listen, action("tell", "std/notify_server", json!({ "message": "Done" }))],
    ));
    folder.scene(json!({ "places": { "well": [9.5, 0.5] } }));
    folder
}

fn play(lines: &str) -> Outcome {
    let folder = errand();
    playtest::run(
        &folder.write("assets/playtests/p.lua", format!("load_scene('s', 4)\n{lines}")).project(),
        "p",
    )
}

const RING: &str = "run(1) send('a', 'Bell') run(1) ";

#[test]
fn each_expectation_passes_when_it_is_so_and_fails_when_it_is_not() {
    for (holds, fails) in [
        ("expect(enters('a', 'tell'))", "expect(hears('a', 'Gong'))"),
        ("expect(exits('a', 'Listen', 'success'))", "expect(exits('a', 'Listen', 'failure'))"),
        ("expect_not(running('a', 'Listen'))", "expect_not(notifies('a', 'Done'))"),
        ("expect_count(notifies('a', 'Done'), 1)", "expect_count(notifies('a', 'Done'), 2)"),
        (
            "expect_order(hears('a', 'Bell'), enters('a', 'tell'))",
            "expect_order(enters('a', 'tell'), hears('a', 'Bell'))",
        ),
        ("expect(at('a', { 0.5, 0.5 }))", "expect(at('a', 'well'))"),
        ("set('a', 'k', 2) expect(has('a', 'k', 2))", "set('a', 'k', 2) expect(has('a', 'k', 3))"),
        ("expect_equal(now().tick, 40)", "expect_equal(blackboard('a'), { k = 1 })"),
        (
            "run_until(function() return now().time > 3 end, 2)",
            "run_until(function() return now().time > 9 end, 2)",
        ),
        (
            "save_and_restore() run(1) expect_count(notifies('a', 'Done'), 1)",
            "expect(position('a') > 5, 'him to have left')",
        ),
    ] {
        let [passed, failed] = [holds, fails].map(|line| play(&format!("{RING}{line}")));
        assert!(passed.failure.is_none(), "{holds}: {passed}");
        assert!(failed.to_string().contains("p.lua:2: expected"), "{fails}: {failed}");
    }
}

#[test]
fn a_failure_says_what_was_expected_and_what_the_agent_was_doing_and_keeps_the_run() {
    let outcome = play("run(1)\nrun_until(notifies('a', 'Done'), 2)");
    assert_one(&[outcome.to_string()], &["assets/playtests/p.lua:3: expected", "Done", "“Listen”"]);
    let run = outcome.failure.unwrap().run.unwrap();
    assert_eq!((run.seed, run.ticks), (4, 60));
}

#[test]
fn a_mistake_in_a_playtest_fails_it_and_is_named() {
    for (lines, cause) in [
        ("expect_not(enters('a', 'Listne'))", "Listen"),
        ("send('bob', 'Bell')", "bob"),
        ("load_scene('nowhere')", "nowhere"),
        ("run('long')", "seconds"),
        ("run(1e12)", "limit"),
        ("while true do end", "budget"),
        ("io.open('x')", "io"),
        ("run(1", "expected"),
    ] {
        assert_one(&[play(lines).to_string()], &["FAIL", "p.lua:2", cause]);
    }
}

#[test]
fn the_command_fails_with_a_report_for_ci_and_a_run_that_replays() {
    let folder = errand();
    folder.write("assets/playtests/good.lua", "load_scene('s') run(1)");
    folder.write("assets/playtests/bad.lua", "load_scene('s') run(1) expect(false, '<a> & \"b\"')");
    assert_eq!(
        [folder.pleach(&["test", "good"]).code, folder.pleach(&["test", "goood"]).code],
        [0, 1]
    );
    assert_eq!(
        folder.pleach(&["test", "--junit", "junit.xml", "--save-failures", "failed"]).code,
        1
    );
    assert_one(
        &[folder.read("junit.xml")],
        &["tests=\"2\"", "failures=\"1\"", "&lt;a&gt; &amp; &quot;b&quot;"],
    );
    assert_eq!(folder.pleach(&["run", "--replay", "failed/bad.run.json"]).code, 0);
}

#[test]
fn a_count_keeps_up_with_the_run_and_begins_anew_with_each_scene() {
    let work = action("work", "std/wait", json!({ "seconds": 1 }));
    let folder = Folder::with_root(parent("repeat", [work]));
    let twice = "for _ = 1, 2 do
        load_scene('s')
        for seconds = 1, 3 do run(1) expect_equal(count(enters('a', 'work')), seconds) end
        expect_equal(count(exits('a', 'work')), 2)
      end";
    let tested = folder.write("assets/playtests/p.lua", twice).pleach(&["test"]);
    assert!(tested.code == 0 && tested.out.contains("1 passed"), "{}", tested.out);
}
