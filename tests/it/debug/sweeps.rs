use std::num::NonZero;
use std::ops::RangeInclusive;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use pleach::explore::Playthrough;
use pleach::explore::sweep::{Progress, Report, Sweep};
use pleach::project::Project;
use serde_json::json;

use super::samples;
use crate::support::*;

fn sweep(project: Project, scene: &str, seeds: RangeInclusive<u64>, ticks: u64) -> Sweep {
    Sweep {
        project,
        scene: scene.to_owned(),
        start: None,
        seeds,
        ticks,
        tuning: None,
        threads: None,
    }
}

/// The rows of all its tables about nodes.
fn rows(report: &Report) -> Vec<String> {
    let rows = report.tables().into_iter().flat_map(|table| table.rows);
    rows.map(|row| Vec::from_iter(row.cells.into_iter().map(|cell| cell.text)).join(" | "))
        .collect()
}

/// In one seed of 200, the bell rings before anyone listens for it.
fn flaky_quest() -> Folder {
    let roads = [("high", 3), ("low", 1), ("shut", 0)].map(|(name, weight)| {
        with(
            action(name, "std/wait", json!({ "seconds": 0.1 })),
            json!({ "name": name, "weight": weight }),
        )
    });
    let folder = Folder::with_root(parent(
        "sequence",
        [
            with(parent("selector", roads), json!({ "mode": "weighted", "name": "road" })),
            action("ring", "ring", json!({})),
            action("listen", "std/wait_event", json!({ "event": "Bell" })),
            action("tell", "std/notify_server", json!({ "message": "Done" })),
        ],
    ));
    folder.script(
        "ring",
        "function enter()
  self.early = math.random(200) == 1
  agent:send('Bell')
  if not self.early then return true end
end
function trigger() return true end",
    );
    folder.scene(json!({ "clock": { "day_seconds": 2 } }));
    folder
}

fn swept(folder: &Folder, seeds: RangeInclusive<u64>, threads: usize) -> Report {
    Sweep { threads: NonZero::new(threads), ..sweep(folder.project(), "s", seeds, 40) }
        .run(&Arc::default())
        .unwrap()
}

#[test]
fn a_quest_that_hangs_on_one_seed_in_200_is_found_with_a_seed_that_shows_it() {
    let folder = flaky_quest();
    let report = swept(&folder, 1..=1000, 0);
    let [stuck] = &report.stuck[..] else { panic!("{report}") };
    assert!((1..=12).contains(&stuck.runs) && stuck.words.contains("Bell"), "{report}");
    assert_eq!(stuck.node, Some(("t".into(), "listen".into())));
    let messages = |seed| Trace::of(&folder.project(), "s", seed, 400).all("notify").len();
    assert_eq!((messages(stuck.seed), messages(stuck.seed - 1)), (0, 1));

    let node = |id| report.nodes.iter().find(|node| node.id == id).unwrap();
    assert_eq!(
        (node("tell").runs, node("high").runs + node("low").runs),
        (1000 - stuck.runs, 1000)
    );
    assert!((700..800).contains(&node("high").runs));
    let rows = rows(&report);
    for start in
        ["t | success | 99.", "t | still running | 0.", "high | 7", "shut | 0% | 0 |  | road"]
    {
        assert!(rows.iter().any(|row| row.starts_with(start)), "{start} in {rows:#?}");
    }
    assert!(report.to_string().contains("Never ran\n  Node  Tree\n  shut  t\n"), "{report}");
}

#[test]
fn the_samples_report_nothing() {
    let project = samples();
    for scene in sample_scenes(&project) {
        let clock = Playthrough::new(&project, scene, 1).unwrap().clock();
        let (seeds, ticks) = if ["village", "flock"].contains(&scene) {
            (1..=1, 200)
        } else {
            (1..=2, clock.ticks_in(clock.day_seconds))
        };
        let report = sweep(project.clone(), scene, seeds, ticks).run(&Arc::default()).unwrap();
        assert!(report.is_clean(), "{report}");
    }
}

#[test]
fn threads_make_no_difference_and_reports_of_parts_add_up_to_the_whole() {
    let folder = flaky_quest();
    folder.script("ring", "function enter() assert(math.random(9) > 1, 'cracked') if math.random(9) > 1 then agent:send('Bell') end return true end");
    let whole = swept(&folder, 1..=60, 1);
    assert!(
        whole.errors[0].words.contains("cracked")
            && whole.errors[0].place == "ring:1"
            && whole.stuck.len() == 1,
        "{whole}"
    );
    assert_eq!(swept(&folder, 1..=60, 5), whole);

    for (seeds, file) in [("1..20", "a.json"), ("21..45", "b.json"), ("46..60", "c.json")] {
        folder.pleach(&["sweep", "s", "--seeds", seeds, "--json", file]);
    }
    let added =
        folder.pleach(&["sweep", "--add", "c.json", "a.json", "b.json", "--json", "all.json"]);
    assert_eq!((added.code, Report::open(&folder.path("all.json")).unwrap()), (1, whole));
    assert!(
        folder
            .pleach(&["sweep", "--add", "a.json", "a.json"])
            .err
            .contains("seed 1 would be counted twice")
    );
    folder.script("ring", "function enter() return true end");
    folder.pleach(&["sweep", "s", "--seeds", "61..62", "--json", "d.json"]);
    assert!(
        folder.pleach(&["sweep", "--add", "a.json", "d.json"]).err.contains("different versions")
    );
}

#[test]
fn a_cancelled_sweep_reports_on_the_seeds_that_it_finished() {
    let (progress, folder) = (Arc::<Progress>::default(), flaky_quest());
    let report = std::thread::scope(|scope| {
        let running =
            scope.spawn(|| sweep(folder.project(), "s", 1..=1_000_000, 40).run(&progress));
        while progress.done.load(Relaxed) < 5 && !running.is_finished() {
            std::thread::yield_now();
        }
        progress.cancelled.store(true, Relaxed);
        running.join().unwrap().unwrap()
    });
    assert!(
        (5..1_000_000).contains(&report.runs()) && report.runs() == progress.done.load(Relaxed)
    );
}

#[test]
fn a_report_of_version_1_opens_whole() {
    let path = repository().join("tests/fixtures/v1/sweep.json");

    let report = Report::open(&path).unwrap();
    assert_eq!((report.runs(), report.stuck.len(), report.nodes.len()), (1000, 1, 8));
}

#[test]
fn a_day_that_ends_with_the_last_tick_counts_once() {
    let report = sweep(samples(), "commuter", 1..=2, 2400).run(&Arc::default()).unwrap();
    assert_one(&rows(&report), &["commuter | success | 100% | 2 |"]);
}

#[test]
fn reports_on_different_ground_are_not_added_up() {
    let folder = Folder::with_root(action("rest", "std/wait", json!({ "seconds": 1 })));
    folder.scene(json!({ "map": { "file": "m.map" } }));
    let report = |row: &str, seed| {
        folder.write("assets/maps/m.map", format!("type octile\nheight 1\nwidth 3\nmap\n{row}\n"));
        swept(&folder, seed..=seed, 1)
    };
    let mut all = report("...", 1);
    assert!(all.add(report(".@.", 2)).unwrap_err().contains("its map"));
    assert_eq!(all.add(report("..G", 3)), Ok(()));
}

#[test]
fn whoever_gets_nowhere_is_stuck_and_a_sentry_who_only_turns_is_not() {
    let stuck = |script: &str, params| {
        let folder = Folder::new();
        let looping = with(tree_file(action("go", script, params)), json!({ "loop": true }));
        folder.json("trees/t.json", &looping);
        folder.script("push", "function enter() agent:drive(-1, 0) end function trigger() end");
        folder.scene(json!({
            "map": { "rows": ["..#.."] },
            "clock": { "day_seconds": 80 },
            "agents": [{ "name": "a", "trees": ["t"], "at": [0.5, 0.5] }],
        }));
        let report = sweep(folder.project(), "s", 1..=1, 700).run(&Arc::default()).unwrap();
        Vec::from_iter(report.stuck.into_iter().map(|finding| finding.words))
    };
    assert_one(&stuck("push", json!({})), &["a is stuck in"]);
    assert_one(&stuck("std/flee", json!({ "target": [1.5, 0.5] })), &["a gets nowhere in"]);
    let briefly = json!({ "seek": [4.5, 0.5], "avoid_walls": 0, "seconds": 5 });
    assert_one(&stuck("std/steer", briefly), &["a gets nowhere in"]);
    assert_one(&stuck("std/move_to", json!({ "target": [4.5, 0.5] })), &["a gets nowhere in"]);
    assert_eq!(stuck("std/move_to", json!({ "target": [1.5, 0.5] })), [""; 0]);
    assert_eq!(stuck("std/pattern", json!({ "steps": "turn 90, wait 1", "loop": true })), [""; 0]);
}

#[test]
fn nodes_of_one_name_are_told_apart_and_tables_sort_by_number() {
    let wait = |id: &str, seconds: f64| {
        with(action(id, "std/wait", json!({ "seconds": seconds })), json!({ "name": "Wind up" }))
    };
    let blow = |name: &str, waits: Vec<_>| with(parent("sequence", waits), json!({ "name": name }));
    let blows = [
        blow("Jab", vec![wait("a", 10.0)]),
        blow("Smash", vec![wait("b", 2.0), wait("c", 9.0)]),
        blow("Stab", vec![wait("d", 1.0)]),
    ];
    let folder = Folder::with_root(parent("sequence", blows));
    let report = sweep(folder.project(), "s", 1..=1, 500).run(&Arc::default()).unwrap();
    let mut actions = report.tables().pop().unwrap();
    actions.sort(1, false);
    let names = Vec::from_iter(actions.rows.iter().map(|row| row.cells[0].text.as_str()));
    assert_eq!(names, ["Stab › Wind up", "Wind up (1)", "Wind up (2)", "Jab › Wind up"]);
}

#[test]
fn a_service_is_neither_a_tree_nor_a_node_that_never_ran() {
    let folder = Folder::with_root(json!(null));
    let services = json!({ "services": [{ "id": "count", "script": "count" }] });
    let root = with(action("rest", "std/wait", json!({ "seconds": 0.1 })), services);
    folder.json("trees/t.json", &with(tree_file(root), json!({ "version": 3 })));
    folder.script("count", "function update() end");
    let report = swept(&folder, 1..=1, 1);
    assert_eq!(Vec::from_iter(report.nodes.iter().map(|node| &node.id)), ["rest"]);
    assert_eq!(report.headline(), None);
}
