//! Paths, flocks, the village, the kit, recording, sweeps and proofs. `docs/performance.md` describes the method.
//!
//! Give it a folder of Moving AI maps with their `.scen` files to run the paths too. With
//! `lengths` after the folder, it only checks every path's length. With `terrain`, `kit`, `dialogue` or `proofs`, it runs only those.

mod dialogue;
mod kit;
mod paths;
mod runs;
mod terrain;

use std::path::Path;
use std::time::Instant;

use pleach::explore::Playthrough;
use pleach::project::{Content, Project};
use pleach::scene::Scene;
use pleach::tree::{FileId, Tree};
use serde_json::json;

fn median(mut values: Vec<f64>) -> f64 {
    values.sort_by(f64::total_cmp);
    values[values.len() / 2]
}

/// Seconds of the wall clock for a tick, with records taken as `run` takes them.
fn time_ticks(play: &mut Playthrough, ticks: u32) -> f64 {
    let began = Instant::now();
    for _ in 0..ticks {
        play.step().unwrap();
        assert!(
            play.take_records()
                .iter()
                .all(|record| !matches!(record.what, pleach::sim::Happening::Error(_)))
        );
    }
    began.elapsed().as_secs_f64() / f64::from(ticks)
}

/// Solid birds on `std/flock`, one for every four cells of a square map, in a scattered order.
fn flock(project: &Project, birds: usize) -> Playthrough {
    let mut project = project.clone();
    let side = (4.0 * birds as f64).sqrt().round();
    let mut random = fastrand::Rng::with_seed(1);
    let bird = |number| {
        let at = [0; 2].map(|_| 1.0 + random.f64() * (side - 2.0));
        json!({ "name": format!("bird#{number}"), "trees": ["bird"], "at": at, "facing": random.i32(-180..180), "radius": 0.2 })
    };
    let rows = vec![".".repeat(side as usize); side as usize];
    let scene = json!({ "format": "pleach-scene", "version": 1, "map": { "rows": rows }, "agents": (0..birds).map(bird).collect::<Vec<_>>() });
    let tree = json!({ "format": "pleach-tree", "version": 1, "root": { "kind": "action", "script": "std/flock" } });
    project.set(
        &FileId::scene("birds"),
        Content::Scene(Scene::read(&scene.to_string()).unwrap().into()),
    );
    project.set(&FileId::tree("bird"), Content::Tree(Tree::from_json(tree).unwrap().into()));
    let mut play = Playthrough::new(&project, "birds", 1).unwrap();
    time_ticks(&mut play, 5);
    play
}

fn samples() -> Project {
    Project::open(Path::new(env!("CARGO_MANIFEST_DIR"))).unwrap()
}

fn main() {
    let args: Vec<String> = std::env::args().skip(1).filter(|arg| !arg.starts_with("--")).collect();
    match args.as_slice() {
        [folder, only] if only == "lengths" => return paths::run(Path::new(folder), false),
        [only] if only == "terrain" => return terrain::run(),
        [only] if only == "kit" => return kit::run(&samples()),
        [only] if only == "dialogue" => return dialogue::run(&samples()),
        [only] if only == "proofs" => return runs::prove_samples(&samples()),
        [folder] if Path::new(folder).is_dir() => paths::run(Path::new(folder), true),
        _ => println!("Paths are left out: give a folder of Moving AI maps to run them."),
    }

    terrain::run();

    let project = samples();
    let rounds: Vec<[f64; 2]> = (0..7)
        .map(|_| [1000, 10_000].map(|birds| time_ticks(&mut flock(&project, birds), 60)))
        .collect();
    let [small, large] =
        [0, 1].map(|size| median(rounds.iter().map(|round| round[size]).collect()));
    println!("\nflock of  1,000: {:.2} ms a tick", small * 1e3);
    println!("flock of 10,000: {:.2} ms a tick, {:.1} times real time", large * 1e3, 0.05 / large);
    println!(
        "10,000 cost {:.1} times what 1,000 do",
        median(rounds.iter().map(|[small, large]| large / small).collect())
    );

    let day = |seed| time_ticks(&mut Playthrough::new(&project, "village", seed).unwrap(), 4800);
    println!("\nvillage: {:.0} times real time", 0.05 / median((1..=7).map(day).collect()));
    kit::run(&project);
    dialogue::run(&project);
    runs::run(&project);
}
