//! Shortest paths.

use pleach::nav::path::{Pathfinder, STEPS};
use pleach::nav::{Cell, Grid, cell_of};
use proptest::collection::vec;
use proptest::prelude::*;

use super::*;

/// By another crate's Dijkstra search, in millionths of a cell.
pub fn true_length(grid: &Grid, from: Cell, to: Cell) -> Option<f64> {
    let cost = |cell: Cell, step: Cell| {
        (step.as_dvec2().length() * 1e6).round() as u64 * u64::from(grid.cost(cell + step))
    };
    let next = |&cell: &Cell| {
        STEPS
            .into_iter()
            .filter(move |step| grid.can_step(cell, *step))
            .map(move |step| (cell + step, cost(cell, step)))
    };
    pathfinding::prelude::dijkstra(&from, next, |cell| *cell == to)
        .filter(|_| grid.is_open(from))
        .map(|(_, length)| length as f64 / 1e6)
}

#[test]
fn both_searches_are_exact_on_random_maps() {
    let size =
        prop_oneof![(1usize..20, 1usize..20), (55usize..140, 2usize..7), (2usize..7, 55usize..140)];
    let maps = (size, 0u8..35, any::<bool>()).prop_flat_map(|((width, height), walls, rough)| {
        let cell = (0u8..100).prop_map(move |roll| {
            if roll < walls {
                0
            } else if rough && roll > 70 {
                roll % 9 + 1
            } else {
                1
            }
        });
        (Just(width), vec(cell, width * height), vec((0..width * height, 0..width * height), 6))
    });
    let outcome = seeded(200).run(&maps, |(width, costs, queries)| {
        let (grid, mut finder) = (Grid::new(width, costs), Pathfinder::default());
        for (from, to) in queries {
            let [from, to] =
                [from, to].map(|index| Cell::new((index % width) as i32, (index / width) as i32));
            let (path, wanted) = (finder.find(&grid, from, to), true_length(&grid, from, to));
            prop_assert_eq!(path.is_some(), wanted.is_some());
            if let (Some(path), Some(wanted)) = (path, wanted) {
                prop_assert!(
                    (path.length - wanted).abs() < 1e-3,
                    "{} against {}",
                    path.length,
                    wanted
                );
                prop_assert_eq!((path.cells[0], *path.cells.last().unwrap()), (from, to));
                prop_assert!(
                    path.cells.windows(2).all(|pair| STEPS.contains(&(pair[1] - pair[0]))
                        && grid.can_step(pair[0], pair[1] - pair[0]))
                );
            }
        }
        Ok(())
    });
    outcome.unwrap();
}

#[test]
fn jumps_are_exact_over_patches_of_terrain_while_doors_open_and_shut() {
    for seed in 0..40 {
        let mut dice = fastrand::Rng::with_seed(seed);
        let (width, height) = (dice.i32(40..90), dice.i32(40..70));
        let mut costs = vec![1; (width * height) as usize];
        for _ in 0..9 {
            let (left, top) = (dice.i32(0..width), dice.i32(0..height));
            let (cost, size) = match dice.u8(..4) {
                0 => (dice.u8(2..9), [dice.i32(1..12), dice.i32(1..12)]),
                1 => (0, [width, 1]),
                _ => (0, [1, dice.i32(1..height)]),
            };
            for y in top..height.min(top + size[1]) {
                (left..width.min(left + size[0]))
                    .for_each(|x| costs[(y * width + x) as usize] = cost);
            }
        }
        let walls = Vec::from_iter((0..width * height).filter(|at| costs[*at as usize] == 0));
        let doors = [0; 12].map(|_| walls[dice.usize(..walls.len())]);
        let (mut grid, mut finder) = (Grid::new(width as usize, costs), Pathfinder::default());
        for _ in 0..12 {
            let door = doors[dice.usize(..doors.len())];
            grid.set_door(Cell::new(door % width, door / width), dice.u8(..3));
            let [from, to] = [0; 2].map(|_| Cell::new(dice.i32(0..width), dice.i32(0..height)));
            let found = finder.find(&grid, from, to).map_or(-1.0, |path| path.length);
            let wanted = true_length(&grid, from, to).unwrap_or(-1.0);
            assert!((found - wanted).abs() < 1e-3, "seed {seed}: {found} against {wanted}");
        }
    }
}

#[test]
fn a_search_that_is_kept_to_its_corridor_finds_the_very_same_path() {
    let mut found = 0;
    for seed in 0..300 {
        let mut dice = fastrand::Rng::with_seed(seed);
        let side = dice.i32(2..70);
        let mut costs = vec![dice.u8(1..3); (side * side) as usize];
        // Few patches leave the map to jumps, and many to A*.
        for _ in 0..1 << dice.u8(..9) {
            let corner = Cell::new(dice.i32(0..side), dice.i32(0..side));
            let end = (corner + Cell::new(dice.i32(1..9), dice.i32(1..9))).min(Cell::splat(side));
            let cost = [0, 1, 2, 3, 255][dice.usize(..5)];
            for y in corner.y..end.y {
                costs[(y * side + corner.x) as usize..(y * side + end.x) as usize].fill(cost);
            }
        }
        let is_fenced = dice.bool();
        let sides =
            costs.iter().map(|_| if is_fenced && dice.u8(..) < 3 { dice.u8(1..4) } else { 0 });
        let mut grid = Grid::new(side as usize, costs.clone()).with_fences(sides.collect());
        let mut finders = [0, u64::MAX].map(Pathfinder::with_patience);
        for _ in 0..10 {
            let [from, to, door] = [0; 3].map(|_| Cell::new(dice.i32(0..side), dice.i32(0..side)));
            grid.set_door(door, dice.u8(..3));
            let [kept, free] = finders.each_mut().map(|finder| finder.find(&grid, from, to));
            assert_eq!(kept, free, "seed {seed}");
            found += usize::from(free.is_some());
        }
    }
    assert!(found > 1500, "{found}");
}

#[test]
fn a_walk_goes_round_costly_ground_when_that_is_shorter() {
    let wades = |cost| {
        let map = json!({ "rows": ["...~~~...", "...~~~...", "...~~~...", "........."], "terrain": { "~": cost } });
        let mut yard = Yard::new(
            json!([{ "name": "a", "at": [0.5, 0.5], "does": ["move_to", { "target": [8.5, 0.5] }] }]),
            json!({ "map": map }),
        );
        let wades = yard.track(200).iter().any(|at| cell_of(*at) == Cell::new(4, 0));
        yard.succeeds(0);
        wades
    };
    assert_eq!([wades(1), wades(9)], [true, false]);
}

#[test]
fn a_walk_is_smoothed_into_straight_legs() {
    let mut yard = Yard::walled(
        &["............"; 6],
        json!([{ "name": "a", "at": [0.5, 0.5], "facing": 24, "does": ["move_to", { "target": [11.5, 5.5] }] }]),
    );
    assert!(
        yard.track(100)
            .iter()
            .all(|at| (*at - 0.5).perp_dot(Point::new(11.0, 5.0).normalize()).abs() < 0.01)
    );
}

const ROOMS: [&str; 5] =
    [".....#.....", "...........", ".....#.....", ".....#.....", "..........."];

#[test]
fn a_walk_follows_a_target_that_moves_behind_walls() {
    let quarry = json!({ "name": "b", "at": [7.5, 0.5], "speed": 2, "does": ["follow_route", { "route": [[10.5, 4.5], [2.5, 4.5]] }] });
    let mut yard = Yard::walled(
        &ROOMS,
        json!([{ "name": "a", "at": [0.5, 0.5], "speed": 2.2, "does": ["move_to", { "target": "b" }] }, quarry]),
    );
    yard.succeeds(300);
    assert!(yard.at(0).y > 2.5);
}

#[test]
fn a_walk_plans_again_when_a_door_shuts_and_fails_when_the_last_one_does() {
    let run = |doors: &str| {
        let keeper = format!(
            "function update() if world.tick == 10 then for _, door in ipairs({{ {doors} }}) do assert(world:set_door(door, false)) end end end"
        );
        let agents = json!([{ "name": "a", "at": [0.5, 1.5], "does": ["move_to", { "target": [10.5, 1.5] }] }, { "name": "keeper", "at": [10.5, 4.5], "lua": keeper }]);
        let mut yard = Yard::new(
            agents,
            json!({ "map": { "rows": ROOMS }, "doors": { "top": { "at": [5.5, 1.5] }, "low": { "at": [5.5, 4.5] } } }),
        );
        (yard.track(200).iter().any(|at| cell_of(*at) == Cell::new(5, 4)), yard.ending(0).unwrap())
    };
    assert!(
        matches!((run(""), run("'top'")), ((false, (_, a)), (true, (_, b))) if a == "success" && b == "success")
    );
    assert_eq!(run("'top', 'low'").1, (11, "failure".to_owned()));
}
