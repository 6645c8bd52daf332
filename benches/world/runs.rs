//! What recording costs, how soon the past shows, how fast seeds are swept, and how fast situations are searched.

use std::num::NonZero;
use std::sync::Arc;
use std::time::Instant;

use pleach::debug::{RECORDING_LIMIT, Recorder, Recording};
use pleach::explore::Playthrough;
use pleach::explore::proof::Proof;
use pleach::explore::sweep::Sweep;
use pleach::nav::BodyId;
use pleach::project::{Project, check};

use super::median;

/// Plays one day of the village twice, a stretch of each in turn. Gives what the recorded one took
/// over what the plain one did.
fn record_village(project: &Project, seed: u64) -> (f64, Recording) {
    let [mut plain, mut recorded] =
        [0; 2].map(|_| Playthrough::new(project, "village", seed).unwrap());
    let mut recording = Recording::new(recorded.run_so_far(), Vec::new(), RECORDING_LIMIT);
    let recorder = Recorder::start(&recorded, &mut recording);
    let mut without = 0.0;
    let mut with = 0.0;
    for _ in 0..12 {
        without += super::time_ticks(&mut plain, 400) * 400.0;
        let began = Instant::now();
        for _ in 0..400 {
            recorded.step().unwrap();
            let records = recorded.take_records();
            recorder.hear(&recorded, &records, &mut recording);
            recorder.end_tick(&recorded, &mut recording);
        }
        with += began.elapsed().as_secs_f64();
    }
    (with / without, recording)
}

fn sweep_seconds(project: &Project, threads: usize) -> f64 {
    let clock = Playthrough::new(project, "commuter", 1).unwrap().clock();
    let sweep = Sweep {
        start: None,
        tuning: None,
        project: project.clone(),
        scene: "commuter".to_owned(),
        seeds: 1..=1000,
        ticks: clock.ticks_in(clock.day_seconds),
        threads: NonZero::new(threads),
    };
    let began = Instant::now();
    let report = sweep.run(&Arc::default()).unwrap();
    assert!(report.runs() == 1000 && report.is_clean());
    began.elapsed().as_secs_f64()
}

/// Proves a sample with the suggested rules, on one core.
fn prove(project: &Project, scene: &str) {
    let suggested = project.suggestions(&check(project), project.scene(scene).unwrap());
    let proof = Proof { suggested, threads: NonZero::new(1), ..Proof::new(project.clone(), scene) };
    let began = Instant::now();
    let report = proof.run(&Default::default()).unwrap();
    let seconds = began.elapsed().as_secs_f64();
    assert!(report.is_whole && report.findings.is_empty(), "{report}");
    println!(
        "{scene} is proved in {seconds:.1} s: {} situations, {:.0} a second, {} bytes each",
        report.situations,
        report.situations as f64 / seconds,
        report.bytes / report.situations
    );
}

pub fn prove_samples(project: &Project) {
    println!();
    for scene in ["smithy", "shop", "quest", "kill_quest"] {
        prove(project, scene);
    }
}

pub fn run(project: &Project) {
    let (ratios, recordings): (Vec<_>, Vec<_>) =
        (1..=7).map(|seed| record_village(project, seed)).unzip();
    let recording = &recordings[0];
    println!(
        "recording costs {:.0}% more, and {:.1} MB a day",
        (median(ratios) - 1.0) * 100.0,
        recording.bytes() as f64 / 1e6
    );
    let look = |tick: u64| {
        let began = Instant::now();
        let snapshot = recording.snapshot(tick, Some(BodyId(tick as u32 % 50)));
        assert!(snapshot.figures.len() >= 50 && snapshot.watched.is_some());
        began.elapsed().as_secs_f64()
    };
    let slowest = (0..=recording.last_tick()).map(look).fold(0.0, f64::max);
    println!("the slowest of its ticks is brought back in {:.2} ms", slowest * 1e3);

    let rounds: Vec<_> =
        (0..3).map(|_| [1, 2].map(|threads| sweep_seconds(project, threads))).collect();
    println!(
        "\n1,000 seeds of a commuter's day: {:.2} s on two cores, {:.2} times as fast as on one",
        median(rounds.iter().map(|[_, two]| *two).collect()),
        median(rounds.iter().map(|[one, two]| one / two).collect())
    );
    prove_samples(project);
}
