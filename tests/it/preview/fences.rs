//! A wall on the edge between two cells takes neither, and nothing gets through it.

use std::sync::Arc;

use pleach::chance::Random;
use pleach::nav::motion::{Aim, Drive, MoveTo};
use pleach::nav::path::Pathfinder;
use pleach::nav::*;

use super::maps::with_map;
use super::paths::true_length;
use super::throng::tick;
use super::*;

/// Straight fences of some length, and a few walls. With few fences, paths are found by jumping.
fn fenced(dice: &mut fastrand::Rng, side: i32, fences: usize) -> Grid {
    let count = (side * side) as usize;
    let costs = (0..count).map(|_| u8::from(dice.u8(..20) > 0)).collect();
    let mut sides = vec![0; count];
    for _ in 0..fences {
        let axis = dice.usize(..2);
        let start = Cell::new(dice.i32(1..side), dice.i32(1..side));
        let cells = (0..dice.i32(1..12)).map(|along| start + Cell::AXES[1 - axis] * along);
        for cell in cells.filter(|cell| cell.max_element() < side) {
            sides[(cell.y * side + cell.x) as usize] |= 1 << axis;
        }
    }
    Grid::new(side as usize, costs).with_fences(sides)
}

fn open_cell(dice: &mut fastrand::Rng, grid: &Grid) -> Cell {
    let side = grid.size().x;
    let mut cells = std::iter::repeat_with(|| Cell::new(dice.i32(0..side), dice.i32(0..side)));
    cells.find(|cell| grid.is_open(*cell)).unwrap()
}

#[test]
fn paths_among_fences_are_the_shortest() {
    for seed in 0..40 {
        let mut dice = fastrand::Rng::with_seed(seed);
        let grid = if seed % 2 == 0 { fenced(&mut dice, 36, 5) } else { fenced(&mut dice, 12, 14) };
        let mut finder = Pathfinder::default();
        for _ in 0..10 {
            let [from, to] = [0; 2].map(|_| open_cell(&mut dice, &grid));
            let found = finder.find(&grid, from, to).map_or(-1.0, |path| path.length);
            let wanted = true_length(&grid, from, to).unwrap_or(-1.0);
            assert!((found - wanted).abs() < 1e-3, "seed {seed}: {found} against {wanted}");
        }
    }
}

#[test]
fn walkers_arrive_among_fences_and_nobody_crosses_one() {
    for seed in 0..40 {
        let mut dice = fastrand::Rng::with_seed(seed);
        let grid = Arc::new(fenced(&mut dice, 12, 7));
        let mut nav = Navigation::new(grid.clone(), Arc::default(), Clock::default());
        let radius = [0.05, 0.3, 0.49][seed as usize % 3];
        let [from, to] = [0; 2].map(|_| open_cell(&mut dice, &grid));
        let spec = BodySpec { radius, solid: false, ..BodySpec::default() };
        let ids =
            nav.spawn([0; 2].map(|_| ("a".into(), centre(from), spec.clone(), Random::new(0))));
        let aim = Aim { target: Target::Point(centre(to)), near: None };
        nav.begin_move(ids[0], None, Box::new(MoveTo::new(aim)));
        for now in 0..400 {
            if now % 20 == 0 {
                nav.begin_move(
                    ids[1],
                    None,
                    Box::new(Drive::new(direction(7.0 * dice.f64()) * 3.0)),
                );
            }
            let before = [nav[ids[0]].at, nav[ids[1]].at];
            tick(&mut nav);
            for (body, before) in nav.bodies().zip(before) {
                assert!(grid.is_clear(body.at, body.at, radius - 1e-6), "seed {seed}: {}", body.at);
                let step = cell_of(body.at) - cell_of(before);
                assert!(
                    step.x * step.y != 0 || grid.can_step(cell_of(before), step),
                    "seed {seed}"
                );
            }
        }
        let has_way = true_length(&grid, from, to).is_some();
        let wanted =
            if has_way { MoveEvent::MoveFinish } else { MoveEvent::MoveFail(MoveFailure::NoPath) };
        assert_eq!(nav.notices[0].event, wanted, "seed {seed}");
    }
}

#[test]
fn a_line_on_the_edges_of_tiles_is_a_fence() {
    let map =
        "<map width='4' height='3' tilewidth='16' tileheight='16'><objectgroup name='collision'>
        <object x='16' y='0'><polyline points='0,0 0,32 32,33 32,0'/></object></objectgroup></map>";
    let folder = with_map("m.tmx", map, json!({}));
    assert_eq!(folder.problems(), [""; 0]);
    let grid = folder.project().stage("s").unwrap().grid;
    assert!((0..3).all(|y| grid.row(y) == [1; 4]));
    assert_eq!(true_length(&grid, Cell::new(0, 0), Cell::new(3, 0)), Some(7.0));
    assert_eq!(true_length(&grid, Cell::new(0, 0), Cell::new(1, 0)), None);
    assert!(!grid.is_clear(Point::new(0.5, 2.5), Point::new(1.5, 1.5), 0.0));
    assert_eq!(grid.reach(Point::new(0.5, 0.5), Point::X, 9.0), 0.5);
}
