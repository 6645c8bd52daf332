//! Sweeps that vary and measure.

use std::num::NonZero;
use std::sync::Arc;

use pleach::explore::Playthrough;
use pleach::explore::sweep::{Estimate, Report, Sweep, Tuning, Varied};
use pleach::project::renaming::{Renaming, Sort};
use pleach::project::{Content, check};
use pleach::scene::Scene;
use serde_json::{Value, json};

use crate::support::*;

const DEAD: &str = "not world:find('dummy')";

/// In each tick `a` hits `dummy` for `args.damage + bb.bonus + shared.boost`, and for up to `shared.luck` more.
fn fight(more: Value) -> Folder {
    let folder = Folder::new();
    let declarations = json!({
        "args": { "damage": { "type": "number", "default": 10 }, "cry": { "type": "string", "default": "" } },
        "blackboard": { "bonus": { "type": "number", "default": 0 } },
    });
    folder.json("trees/t.json", &with(tree_file(action("hit", "hit", json!({}))), declarations));
    folder.script(
        "hit",
        "function update()
  local dummy = world:find('dummy')
  if not dummy then return true end
  dummy:damage(args.damage + bb.bonus + shared.boost + math.random(0, shared.luck), agent)
end",
    );
    let scene = json!({
        "version": 3,
        "shared": { "boost": 0, "luck": 0 },
        "agents": [{ "name": "a", "trees": ["t"] }, { "name": "dummy", "tags": ["foe"], "at": [3, 0] }],
    });
    folder.scene(with(scene, more));
    folder
}

fn sweep(folder: &Folder, flags: &[&str]) -> Output {
    folder.pleach(&[&["sweep", "s"], flags].concat())
}

#[track_caller]
fn csv(folder: &Folder, flags: &[&str]) -> Vec<String> {
    let output = sweep(folder, &[flags, &["--csv", "runs.csv"]].concat());
    assert_eq!(output.code, 0, "{}{}", output.out, output.err);
    folder.read("runs.csv").lines().map(str::to_owned).collect()
}

#[test]
fn every_combination_runs_on_every_seed_until_the_test_is_true() {
    let flags = [
        ["--seeds", "3..4"],
        ["--vary", "dummy.health=100,1000"],
        ["--vary", "a.args.damage=10,30"],
        ["--measure", "won=world:deaths('foe') == 1"],
        ["--measure", "dealt=world:damage_taken('dummy')"],
        ["--until", "world:deaths() > 0"],
        ["--seconds", "1"],
    ];
    let expected = [
        "seed,dummy.health,a.args.damage,won,dealt,seconds",
        "3,100,10,1,100,0.55",
        "4,100,10,1,100,0.55",
        "3,100,30,1,100,0.25",
        "4,100,30,1,100,0.25",
        "3,1000,10,0,190,1",
        "4,1000,10,0,190,1",
        "3,1000,30,0,570,1",
        "4,1000,30,0,570,1",
    ];
    assert_eq!(csv(&fight(json!({})), flags.as_flattened()), expected);
}

#[test]
fn keys_are_varied_and_flags_are_laid_over_the_scenes_own_measures() {
    let measures = json!({ "z": "world:damage_taken()", "alive": "world:find('dummy')" });
    let folder = fight(json!({ "until": "world.tick == 2", "measures": measures }));
    let vary = ["--seeds", "1..1", "--vary", "a.bb.bonus=-1.5", "--vary", "shared.boost=0,2"];
    assert_eq!(
        csv(&folder, &vary),
        [
            "seed,a.bb.bonus,shared.boost,alive,z,seconds",
            "1,-1.5,0,1,8.5,0.1",
            "1,-1.5,2,1,10.5,0.1"
        ]
    );
    let over =
        ["--seeds", "1..1", "--until", DEAD, "--measure", "n=shared.boost", "--measure", "z=7"];
    assert_eq!(csv(&folder, &over), ["seed,alive,n,z,seconds", "1,0,0,7,0.55"]);
}

#[test]
fn an_until_that_looks_at_the_time_is_not_slept_through_and_a_deadline_does_not_lengthen_a_run() {
    let folder = Folder::with_root(action("rest", "std/wait", json!({ "seconds": 50 })));
    assert_eq!(csv(&folder, &["--seeds", "1..1", "--until", "world.time >= 3"])[1], "1,3");
    folder.scene(json!({ "rules": [{ "agent": "a", "succeeds": "t", "within": 60 }] }));
    let flags = ["--seeds", "1..1", "--seconds", "2", "--measure", "t=world.time"];
    assert_eq!(csv(&folder, &flags)[1], "1,2,2");
}

fn lucky(folder: &Folder, seeds: std::ops::RangeInclusive<u64>, threads: usize) -> Sweep {
    let project = folder.project();
    let tuning =
        Tuning::of(project.scene("s").unwrap(), vec![Varied::new("shared.luck", "5, 0, 20")]);
    let threads = NonZero::new(threads);
    Sweep {
        project,
        scene: "s".into(),
        start: None,
        seeds,
        ticks: 9,
        tuning: Some(tuning),
        threads,
    }
}

#[test]
fn threads_make_no_difference_parts_add_up_and_each_run_replays() {
    let measures =
        json!({ "dealt": "world:damage_taken() / 3", "left": "world:find('dummy').health" });
    let folder = fight(json!({ "until": DEAD, "measures": measures }));
    let report = |seeds, threads| lucky(&folder, seeds, threads).run(&Arc::default()).unwrap();
    let whole = report(1..=12, 1);
    assert_eq!((whole.runs(), whole.errors.len()), (36, 1), "{whole}");
    assert_eq!(report(1..=12, 5), whole);

    let mut parts = Report::read(&report(8..=12, 2).write()).unwrap();
    parts.add(Report::read(&report(1..=7, 3).write()).unwrap()).unwrap();
    assert_eq!(parts, whole);
    assert!(parts.clone().add(report(12..=13, 1)).unwrap_err().contains("seed 12"));
    let other = Sweep { tuning: None, ..lucky(&folder, 20..=20, 1) }.run(&Arc::default()).unwrap();
    assert!(parts.add(other).unwrap_err().contains("what they vary"));

    for outcome in &whole.outcomes {
        let run =
            lucky(&folder, 1..=12, 1).replay(outcome.combination, outcome.seed, outcome.ticks);
        let mut play = Playthrough::replay(&run).unwrap();
        Trace::more(&mut play, outcome.ticks);
        assert_eq!(Some(play.world().agents[1].damage_taken / 3.0), outcome.values[0].as_f64());
    }
}

#[test]
fn a_wrong_what_value_or_measure_is_refused_before_anything_runs() {
    let folder = fight(json!({}));
    let many = format!("={}", Vec::from_iter((1..=40).map(|value| value.to_string())).join(","));
    let [healths, speeds] = ["dummy.health", "a.speed"].map(|what| format!("{what}{many}"));
    let cases: [(&[&str], &str); 20] = [
        (&["--vary", "dumy.health=1"], "no agent \"dumy\"; did you mean \"dummy\"?"),
        (
            &["--vary", "dummy.helth=1"],
            "no field \"helth\" that can be varied; did you mean \"health\"?",
        ),
        (&["--vary", "a.damage=1"], "a.args.NAME"),
        (&["--vary", "a#1.speed=1"], "write \"a\""),
        (&["--vary", "a.args.damge=1"], "no argument \"damge\"; did you mean \"damage\"?"),
        (&["--vary", "a.bb.bonsu=1"], "did you mean \"bonus\"?"),
        (&["--vary", "shared.bost=1"], "did you mean \"boost\"?"),
        (&["--vary", "health=1"], "write AGENT.FIELD"),
        (&["--vary", "a.args.damage=1,much"], "it must be a number, not \"much\""),
        (&["--vary", "dummy.health=lots"], "expected a number"),
        (&["--vary", "dummy.health=5,-1"], "must be from 0.001"),
        (&["--vary", "dummy.health="], "it is given no values"),
        (&["--vary", "dummy.health=5,5.0"], "given twice"),
        (&["--vary", "a.speed=1", "--vary", "a.speed=2"], "named twice"),
        (&["--vary", &healths, "--vary", &speeds], "1600 combinations, past the limit of 1000"),
        (&["--measure", "x=1 +"], "the measure \"x\" is not Lua"),
        (&["--measure", "x=dummy.health"], "reads dummy, which is always nil"),
        (&["--measure", "seconds=1"], "needs another name"),
        (&["--measure", "x=1", "--measure", "x=2"], "two measures are named \"x\""),
        (&["--until", "#world:agents('fooe') == 0"], "did you mean \"foe\"?"),
    ];
    for (flags, words) in cases {
        let output = sweep(&folder, &[&["--seeds", "1..2"], flags].concat());
        assert!(output.code == 2 && output.err.contains(words), "{flags:?}: {}", output.err);
    }
    let output = sweep(&folder, &["--seeds", "1..5000", "--vary", &healths]);
    assert!(output.err.contains("200000 runs, past the limit of 100000"), "{}", output.err);
}

#[test]
fn a_measure_that_fails_or_meddles_is_a_finding_and_leaves_its_cell_empty() {
    let folder = fight(json!({}));
    let measures = [
        "hp=world:find('dummy').health",
        "word='won'",
        "far=1/0",
        "hit=world:find('a'):damage(1)",
        "ok=2",
    ];
    let mut flags = vec!["--seeds", "1..1", "--until", DEAD, "--csv", "runs.csv"];
    flags.extend(measures.iter().flat_map(|measure| ["--measure", measure]));
    let output = sweep(&folder, &flags);
    assert_eq!((output.code, folder.read("runs.csv").lines().nth(1)), (1, Some("1,,,,,2,0.55")));
    for name in ["hp", "word", "far", "hit"] {
        assert!(
            output.out.contains(&format!("the measure \"{name}\" has an error")),
            "{}",
            output.out
        );
    }
}

#[test]
fn text_in_the_csv_stays_text_and_another_file_is_not_replaced() {
    let folder = fight(json!({}));
    let cries = r#"a.args.cry="=1+1","@x","-2","007","a,\"b\"","über""#;
    let flags = ["--seeds", "1..1", "--until", DEAD, "--vary", cries, "--measure", "+cmd=-1"];
    let expected = [
        "\u{feff}seed,a.args.cry,'+cmd,seconds",
        "1,'=1+1,-1,0.55",
        "1,'@x,-1,0.55",
        "1,'-2,-1,0.55",
        "1,'007,-1,0.55",
        r#"1,"a,""b""",-1,0.55"#,
        "1,über,-1,0.55",
    ];
    assert_eq!(csv(&folder, &flags), expected);
    assert_eq!(csv(&folder, &["--seeds", "1..1", "--seconds", "1"]), ["seed,seconds", "1,1"]);
    folder.write("runs.csv", "month,sales\n");
    assert!(
        sweep(&folder, &["--seeds", "1..1", "--csv", "runs.csv"]).err.contains("is there already")
    );
    assert_eq!(folder.read("runs.csv"), "month,sales\n");
}

#[test]
fn a_value_that_a_saved_game_holds_cannot_be_varied_but_the_others_are() {
    let folder = fight(json!({ "measures": { "dealt": "world:damage_taken()" } }));
    folder.script("hit", "function update() bb.bonus = bb.bonus + 1 world:find('dummy'):damage(args.damage + shared.boost) end");
    assert_eq!(folder.pleach(&["run", "s", "--ticks", "3", "--save-game", "g.json"]).code, 0);
    let start = [
        "--seeds",
        "1..1",
        "--load-game",
        "g.json",
        "--until",
        "world:damage_taken() > 0",
        "--vary",
    ];
    assert_eq!(csv(&folder, &[&start[..], &["shared.boost=5"]].concat())[1], "1,5,15,0.05");
    assert_eq!(csv(&folder, &[&start[..], &["a.speed=7"]].concat())[1], "1,7,10,0.05");
    for held in ["a.bb.bonus=50", "a.args.damage=3", "a.facing=90"] {
        let refused = sweep(&folder, &[&start[..], &[held]].concat());
        assert!(refused.err.contains("the saved game holds its value"), "{}", refused.err);
    }
}

#[test]
fn intervals_are_those_of_the_textbooks() {
    let near = |estimate: Option<Estimate>, expected: [f64; 2]| {
        let found = estimate.unwrap().interval.unwrap();
        assert!(
            (found[0] - expected[0]).abs() + (found[1] - expected[1]).abs() < 1e-3,
            "{found:?}"
        );
    };
    near(Estimate::of_rate(&[vec![1.0; 60], vec![0.0; 40]].concat()), [0.5020, 0.6906]);
    near(Estimate::of_rate(&[0.0; 10]), [0.0, 0.2775]);
    near(Estimate::of_mean(&[1.0, 2.0, 3.0, 4.0, 5.0]), [1.0368, 4.9632]);
    near(Estimate::of_mean(&[vec![1.0; 20], vec![-1.0; 20]].concat()), [-0.3239, 0.3239]);
    assert_eq!((Estimate::of_mean(&[4.0]).unwrap().interval, Estimate::of_rate(&[])), (None, None));
}

#[test]
fn a_scenes_own_measures_are_checked_renamed_and_left_out_of_its_export() {
    let measures = json!({ "dealt": "world:damage_taken('dummy') + shared.boost" });
    let folder =
        fight(json!({ "until": DEAD, "measures": measures, "clock": { "in_seconds": true } }));
    assert_eq!(folder.problems(), [""; 0]);
    let project = folder.project();
    let world = project.world_file("s").unwrap();
    assert!(
        ["until", "measures", "in_seconds"].iter().all(|field| !world.contains(field)),
        "{world}"
    );

    let renaming =
        Renaming { sort: Sort::Agent, old: "dummy".into(), new: "post".into(), tree: None };
    let plan = renaming.plan(&project, &check(&project)).unwrap();
    let renamed = plan.files.iter().find_map(|(_, content)| match content {
        Content::Scene(scene) => Some(Vec::from_iter(scene.expressions())),
        _ => None,
    });
    let expected = [r#"not world:find("post")"#, r#"world:damage_taken("post") + shared.boost"#];
    assert_eq!(renamed.unwrap(), expected);

    let problems =
        fight(json!({ "until": "world.time >", "measures": { "n": "shared.bost" } })).problems();
    assert_one(&problems, &["Error", "s.json", "\"until\" is not Lua"]);
    assert_one(&problems, &["\"bost\" is read", "did you mean \"boost\"?"]);
    assert_one(&fight(json!({ "measures": { "n": 3 } })).problems(), &["expected text in quotes"]);
}

#[test]
fn an_older_scenes_own_fields_of_these_names_are_set_aside() {
    let read = |fields| {
        let old = with(json!({ "format": "pleach-scene", "version": 2 }), fields);
        serde_json::from_str::<Value>(&Scene::read(&old.to_string()).unwrap().write()).unwrap()
    };
    let new = |fields| with(json!({ "format": "pleach-scene", "version": 3 }), fields);
    assert_eq!(
        read(
            json!({ "until": "March", "measures": { "hall": "3 m" }, "clock": { "in_seconds": 9 } })
        ),
        new(
            json!({ "old_until": "March", "old_measures": { "hall": "3 m" }, "clock": { "old_in_seconds": 9 } })
        )
    );
    let ours = json!({ "until": DEAD, "measures": { "gold": "shared.gold" } });
    assert_eq!(read(ours.clone()), new(ours));
}

#[test]
fn a_scene_and_reports_of_each_version_open_whole() {
    let scene = include_str!("../../fixtures/v3/scene.json");
    assert_eq!(Scene::read(scene).unwrap().write(), scene);
    let second = Report::read(include_str!("../../fixtures/v2/sweep.json")).unwrap();
    assert_eq!((second.runs(), second.tuning), (3, None));
    let text = include_str!("../../fixtures/v3/sweep.json");
    let third = Report::read(text).unwrap();
    assert_eq!((third.runs(), third.write()), (4, text.to_owned()));
    let damaged = Report::read(&text.replace("\"combination\": 1", "\"combination\": 2"));
    assert!(damaged.unwrap_err().message.contains("do not fit"));
}

#[test]
fn a_scene_that_counts_in_seconds_shows_no_time_of_day() {
    let folder = fight(
        json!({ "clock": { "in_seconds": true }, "rules": [{ "always": "world.tick < 5" }] }),
    );
    let run = folder.pleach(&["run", "s", "--seconds", "1"]);
    assert!(run.out.starts_with("   0.05 s  a") && !run.out.contains("Day"), "{}", run.out);
    assert!(run.err.contains("[0.25 s]"), "{}", run.err);
    let report = sweep(&folder, &["--seeds", "1..1", "--seconds", "2"]).out;
    assert!(report.contains("runs of 2 s") && report.contains("seed 1, at 0.25 s]"), "{report}");
}

#[test]
fn an_argument_that_a_variant_inherits_is_offered_and_varied() {
    let folder =
        fight(json!({ "agents": [{ "name": "a", "trees": ["heavy"] }, { "name": "dummy" }] }));
    let heavy = json!({ "format": "pleach-tree", "version": 3, "extends": "t", "args": { "damage": { "default": 50 } } });
    folder.json("trees/heavy.json", &heavy);
    let project = folder.project();
    let numbers = pleach::explore::sweep::tunables(&project, &project.stage("s").unwrap());
    let own = numbers.iter().filter(|one| one.owner == "a" && one.path.contains('.'));
    let own = Vec::from_iter(own.map(|one| (one.path.as_str(), one.value)));
    assert_eq!(own, [("args.damage", 50.0), ("bb.bonus", 0.0)]);
    let flags = ["--seeds", "1..1", "--until", DEAD, "--vary", "a.args.damage=25,100"];
    assert_eq!(csv(&folder, &flags)[1..], ["1,25,0.25", "1,100,0.1"]);
}
