//! Paths over three kinds of terrain, 1,024 cells a side, against `pathfinding`'s A*.

use std::hint::black_box;
use std::time::Instant;

use pleach::nav::path::Pathfinder;
use pleach::nav::{Cell, Grid, Point};

use crate::paths::baseline;

const SIDE: i32 = 1024;
const PATHS: usize = 40;

/// A number from 0 to 1 that depends only on the cell and the layer.
fn speck(cell: Cell, layer: u64) -> f64 {
    let seed =
        (layer << 40 | (cell.y as u64) << 20 | cell.x as u64).wrapping_mul(0x9E37_79B9_7F4A_7C15);
    fastrand::Rng::with_seed(seed).f64()
}

/// Value noise: specks so many cells apart, blended.
fn hills(cell: Cell, apart: i32, layer: u64) -> f64 {
    let corner = cell / apart;
    let Point { x, y } = (cell % apart).as_dvec2() / f64::from(apart);
    let row = |dy| {
        let [left, right] = [0, 1].map(|dx| speck(corner + Cell::new(dx, dy), layer));
        left + (right - left) * x
    };
    row(0) + (row(1) - row(0)) * y
}

/// Rooms of 16 cells with a gap in each wall, and a puddle in every other one.
fn town(cell: Cell) -> u8 {
    match (cell % 16).to_array() {
        [0, along] | [along, 0] => u8::from((7..=8).contains(&along)),
        [3..=6, 3..=5] if speck(cell / 16, 0) < 0.5 => 3,
        _ => 1,
    }
}

/// Lakes, marsh, meadow and woods.
fn country(cell: Cell) -> u8 {
    match 0.8 * hills(cell, 64, 1) + 0.2 * hills(cell, 16, 2) {
        ..0.22 => 0,
        ..0.3 => 5,
        ..0.62 => 1,
        _ => 2,
    }
}

/// The worst case: every cell has a cost of its own.
fn rubble(cell: Cell) -> u8 {
    [0, 1, 1, 1, 1, 1, 2, 2, 3, 5][(speck(cell, 3) * 10.0) as usize]
}

pub fn run() {
    for (name, cost) in [("town", town as fn(Cell) -> u8), ("country", country), ("rubble", rubble)]
    {
        let cells = (0..SIDE).flat_map(|y| (0..SIDE).map(move |x| Cell::new(x, y)));
        let grid = Grid::new(SIDE as usize, cells.map(cost).collect());
        let mut dice = fastrand::Rng::with_seed(1);
        let mut scout = Pathfinder::default();
        let mut any = || Cell::new(dice.i32(0..SIDE), dice.i32(0..SIDE));
        let pairs = std::iter::repeat_with(|| (any(), any()));
        let pairs: Vec<_> = pairs
            .filter(|(from, to)| scout.find(&grid, *from, *to).is_some())
            .take(PATHS)
            .collect();
        let time = |length: &mut dyn FnMut(Cell, Cell) -> f64| {
            let began = Instant::now();
            let total: f64 = pairs.iter().map(|(from, to)| black_box(length(*from, *to))).sum();
            (began.elapsed().as_secs_f64(), total)
        };
        // The first query also pays for the finder's tables.
        let mut finder = Pathfinder::default();
        let (ours, found) = time(&mut |from, to| finder.find(&grid, from, to).unwrap().length);
        let (theirs, shortest) = time(&mut |from, to| baseline(&grid, from, to));
        assert!((found / shortest - 1.0).abs() < 1e-5, "{name}: {found}, not {shortest}");
        println!(
            "{name:<16} {:.2} ms a path, {:.1} times faster than A*",
            ours * 1e3 / PATHS as f64,
            theirs / ours
        );
    }
}
