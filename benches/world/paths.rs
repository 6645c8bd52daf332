//! Every Moving AI scenario in a folder: its length, and its time against `pathfinding`'s A*.

use std::hint::black_box;
use std::path::Path;
use std::time::Instant;

use pleach::nav::path::{Pathfinder, STEPS};
use pleach::nav::{Cell, Grid};
use pleach::project::map::read_moving_ai;

const STRAIGHT: u32 = 10_000;
const DIAGONAL: u32 = 14_142;

pub fn baseline(grid: &Grid, from: Cell, to: Cell) -> f64 {
    let cost = |step: Cell| if step.x != 0 && step.y != 0 { DIAGONAL } else { STRAIGHT };
    let next = |&cell: &Cell| {
        STEPS
            .into_iter()
            .filter(move |step| grid.can_step(cell, *step))
            .map(move |step| (cell + step, cost(step) * u32::from(grid.cost(cell + step))))
    };
    let estimate = |cell: &Cell| {
        let gap = (to - *cell).abs().as_uvec2();
        gap.max_element() * STRAIGHT + gap.min_element() * (DIAGONAL - STRAIGHT)
    };
    let (path, length) =
        pathfinding::prelude::astar(&from, next, estimate, |cell| *cell == to).unwrap();
    black_box(path);
    f64::from(length) / f64::from(STRAIGHT)
}

/// Runs every scenario, checks its length, and returns the seconds that all took.
fn time(scenarios: &[(Cell, Cell, f64)], mut length: impl FnMut(Cell, Cell) -> f64) -> f64 {
    let began = Instant::now();
    for &(from, to, published) in scenarios {
        let found = length(from, to);
        assert!((found - published).abs() <= 0.02, "from {from} to {to}: {found}, not {published}");
    }
    began.elapsed().as_secs_f64()
}

fn scenarios(text: &str) -> Vec<(Cell, Cell, f64)> {
    let scenario = |line: &str| {
        let numbers: Vec<f64> =
            line.split('\t').skip(4).map(|number| number.trim().parse().unwrap()).collect();
        let cell = |at: usize| Cell::new(numbers[at] as i32, numbers[at + 1] as i32);
        (cell(0), cell(2), numbers[4])
    };
    text.lines().filter(|line| line.contains('\t')).map(scenario).collect()
}

pub fn run(folder: &Path, compare: bool) {
    let mut maps: Vec<_> = folder.read_dir().unwrap().map(|entry| entry.unwrap().path()).collect();
    maps.retain(|path| path.extension().is_some_and(|ending| ending == "map"));
    maps.sort();
    assert!(!maps.is_empty(), "{} holds no .map file", folder.display());
    let mut ratios = Vec::new();
    for path in maps {
        let grid = read_moving_ai(&std::fs::read_to_string(&path).unwrap()).unwrap();
        let scenarios =
            scenarios(&std::fs::read_to_string(path.with_extension("map.scen")).unwrap());
        // The first query also pays for the finder's bit grids.
        let mut finder = Pathfinder::default();
        let ours =
            time(&scenarios, |from, to| black_box(finder.find(&grid, from, to).unwrap()).length);
        print!(
            "{:<16} {} cells, {} lengths as published",
            path.file_name().unwrap().display(),
            grid.size(),
            scenarios.len()
        );
        if compare {
            let ratio = time(&scenarios, |from, to| baseline(&grid, from, to)) / ours;
            print!(
                ", {:.1} µs a path, {ratio:.0} times faster than A*",
                ours * 1e6 / scenarios.len() as f64
            );
            ratios.extend((grid.size().min_element() > 150).then_some(ratio));
        }
        println!();
    }
    if !ratios.is_empty() {
        let mean = (ratios.iter().map(|ratio| ratio.ln()).sum::<f64>() / ratios.len() as f64).exp();
        println!("maps over 150 cells a side: {mean:.0} times faster (geometric mean)");
    }
}
