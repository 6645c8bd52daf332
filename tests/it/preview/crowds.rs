//! Agents get past each other, and never overlap.

use pleach::nav::Clock;

use super::throng::{Throng, Walker};
use super::*;

fn walker(name: &str, count: u32, from: [f64; 2], to: [f64; 2], radius: f64) -> Value {
    json!({ "name": name, "count": count, "at": from, "radius": radius, "does": ["move_to", { "target": to }] })
}

/// Runs until all have arrived, and returns the tick of the last.
#[track_caller]
fn all_arrive(yard: &mut Yard, walkers: usize, ticks: u64) -> u64 {
    let overlap = |bodies: &[&Body]| {
        let pairs = bodies.iter().flat_map(|a| {
            bodies[..a.id.index()]
                .iter()
                .map(move |b| a.spec.radius + b.spec.radius - a.at.distance(b.at))
        });
        pairs.fold(f64::MIN, f64::max)
    };
    let worst = yard.watch(ticks, overlap).into_iter().fold(f64::MIN, f64::max);
    assert!(worst <= 0.05, "two overlapped by {worst}");
    let world = yard.play.world();
    assert!(world.bodies().all(|body| world.nav.grid.is_clear(
        body.at,
        body.at,
        body.spec.radius - 1e-6
    )));
    drop(world);
    let trace = yard.run(0);
    assert_eq!(trace.texts("exit", "status"), vec!["success"; walkers]);
    trace.all("exit").last().unwrap()["tick"].as_u64().unwrap()
}

#[test]
fn two_pass_head_on_with_little_delay() {
    let mut yard = Yard::open(json!([
        walker("a", 1, [0.0, 0.0], [9.0, 0.0], 0.3),
        walker("b", 1, [9.0, 0.0], [0.0, 0.0], 0.3)
    ]));
    assert!(all_arrive(&mut yard, 2, 100) < 75);
}

#[test]
fn crowds_pass_both_ways_through_a_doorway_one_cell_wide() {
    let rows = [
        "......#......",
        "......#......",
        "......#......",
        ".............",
        "......#......",
        "......#......",
        "......#......",
    ];
    for (count, radius) in [(1, 0.3), (1, 0.45), (4, 0.3), (4, 0.45), (10, 0.3)] {
        let mut yard = Yard::walled(
            &rows,
            json!([
                walker("a", count, [1.5, 3.5], [11.5, 3.5], radius),
                walker("b", count, [11.5, 3.5], [1.5, 3.5], radius)
            ]),
        );
        all_arrive(&mut yard, 2 * count as usize, 900);
        assert!(
            (0..2 * count as usize)
                .all(|index| (yard.at(index).x > 6.5) == (index < count as usize)),
            "{count} of radius {radius}"
        );
    }
}

#[test]
fn two_get_past_each_other_in_a_long_corridor() {
    let rows = ["...#######...", ".............", "...#######..."];
    all_arrive(
        &mut Yard::walled(
            &rows,
            json!([
                walker("a", 1, [0.5, 1.5], [12.5, 1.5], 0.3),
                walker("b", 1, [12.5, 1.5], [0.5, 1.5], 0.3)
            ]),
        ),
        2,
        600,
    );
}

#[test]
fn a_crowd_gathers_round_a_shared_goal_and_comes_to_rest() {
    let mut yard = Yard::open(json!([
        walker("a", 15, [0.0, 0.0], [10.0, 3.0], 0.3),
        walker("b", 15, [20.0, 9.0], [10.0, 3.0], 0.3)
    ]));
    all_arrive(&mut yard, 30, 400);
    assert!((0..30).all(|index| yard.at(index).distance(Point::new(10.0, 3.0)) < 3.5));
    let rest = yard.watch(20, |bodies| bodies.iter().map(|body| body.at).collect::<Vec<_>>());
    assert_eq!(rest[0], rest[19]);
}

#[test]
fn someone_idle_in_a_doorway_makes_way() {
    let rows = ["...#...", ".......", "...#..."];
    let mut yard = Yard::walled(
        &rows,
        json!([walker("a", 1, [0.5, 1.5], [6.5, 1.5], 0.3), { "name": "idle", "at": [3.5, 1.5] }]),
    );
    all_arrive(&mut yard, 1, 300);
    assert!(yard.at(0).distance(Point::new(6.5, 1.5)) < 0.1, "{}", yard.at(0));
}

#[test]
fn random_crowds_keep_apart_and_all_arrive() {
    for seed in 0..60 {
        let throng = Throng::random(seed);
        let ticks = throng.run(200_000, |_| ());
        assert!(ticks.is_ok(), "seed {seed}: {ticks:?}\n{}", throng.rows.join("\n"));
    }
}

#[test]
fn everybody_gets_through_a_door_or_a_corridor_at_any_tick_and_in_turns() {
    for (length, counts) in [(1, [12, 12]), (10, [12, 12]), (1, [50, 0])] {
        for (step, turn_based) in [(0.05, false), (1.0, false), (3600.0, false), (1.0, true)] {
            let clock = Clock { step, turn_based, ..Clock::default() };
            let throng = Throng { clock, ..Throng::passage(13, length, counts, 3.0, 0.3) };
            let ticks = throng.run(3000, |_| ());
            assert!(ticks.is_ok(), "{counts:?} through {length} at {clock:?}: {ticks:?}");
        }
    }
}

#[test]
fn two_streams_form_lanes() {
    let walker = |index: u32| {
        let (x, y) = (0.5 + f64::from(index / 8), 0.5 + f64::from(index / 2 % 4));
        let [from, to] = [x, 39.5 - x].map(|x| if index.is_multiple_of(2) { x } else { 40.0 - x });
        Walker { from: Point::new(from, y), to: Point::new(to, y), speed: 3.0, radius: 0.3 }
    };
    let rows = vec![".".repeat(40); 4];
    let throng = Throng { rows, clock: Clock::default(), walkers: (0..48).map(walker).collect() };
    // The longest walk takes 260 ticks with nobody in the way.
    let ticks = throng.run(390, |_| ());
    assert!(ticks.is_ok(), "{ticks:?}");
}

#[test]
fn two_who_cannot_get_past_each_other_are_told_that_they_are_blocked() {
    for scene in [json!({}), json!({ "turns": {} })] {
        let mut yard = Yard::new(
            json!([
                walker("a", 1, [0.5, 0.5], [11.5, 0.5], 0.4),
                walker("b", 1, [11.5, 0.5], [0.5, 0.5], 0.4)
            ]),
            with(scene, json!({ "map": { "rows": ["............"] } })),
        );
        let trace = yard.run(4000);
        assert_eq!(trace.all("exit").len(), 2);
        assert!(trace.all("event").iter().any(|event| event["data"]["reason"] == "blocked"));
    }
}

#[test]
fn near_reaches_into_a_wall_or_a_pen_and_closest_gets_as_close_as_it_can() {
    let rows = [".......###", "...#...#.#", ".......###"];
    for scene in [json!({}), json!({ "turns": {} })] {
        for (params, status, x) in [
            (json!({ "target": [3.5, 1.5], "near": 1.2 }), "success", 2.5),
            (json!({ "target": [8.5, 1.5], "near": 2.1 }), "success", 6.5),
            (json!({ "target": [8.5, 1.5], "near": 1 }), "failure", 0.5),
            (json!({ "target": [8.5, 1.5] }), "failure", 0.5),
            (json!({ "target": [8.5, 1.5], "closest": true }), "success", 6.5),
        ] {
            let mut yard = Yard::new(
                json!([{ "name": "a", "at": [0.5, 1.5], "does": ["move_to", params] }]),
                with(scene.clone(), json!({ "map": { "rows": rows } })),
            );
            assert_eq!(yard.ending(200).unwrap().1, status, "{params}");
            assert!((yard.at(0).x - x).abs() < 0.3, "{params} ended at {}", yard.at(0));
        }
    }
}
