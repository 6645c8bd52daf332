//! Each way of moving has its defining property, through its `std/` leaf.

use pleach::nav::motion::{Overlay, meeting_point};
use pleach::nav::{Cell, Glimpse, angle_of, cell_of, turn_between};

use super::*;

fn doing(at: [f64; 2], leaf: &str, params: Value) -> Value {
    json!({ "name": "a", "at": at, "does": [leaf, params] })
}

fn cells(track: &[Point]) -> Vec<[i32; 2]> {
    let mut cells: Vec<_> = track.iter().map(|at| cell_of(*at).to_array()).collect();
    cells.dedup();
    cells
}

#[test]
fn the_basic_chase_closes_both_axes_and_the_line_chase_follows_bresenham() {
    let steps = |leaf| {
        let agents = json!([doing([0.5, 0.5], leaf, json!({ "target": [6.5, 2.5] }))]);
        cells(&Yard::new(agents, json!({ "turns": {} })).track(8))
    };
    assert_eq!(steps("chase"), [[1, 1], [2, 2], [3, 2], [4, 2], [5, 2], [6, 2]]);
    assert_eq!(steps("chase_line"), [[1, 0], [2, 1], [3, 1], [4, 1], [5, 2], [6, 2]]);
    assert_eq!(
        pleach::nav::path::line(Cell::ZERO, Cell::new(-1, -3)).collect::<Vec<_>>(),
        [(0, -1), (-1, -2), (-1, -3)].map(Cell::from)
    );

    let mut yard =
        Yard::open(json!([doing([0.5, 0.5], "chase", json!({ "target": [10.5, 3.5] }))]));
    assert!(yard.track(100).iter().any(|at| (at.y - 3.5).abs() < 0.3 && at.x < 4.5));
    let mut blocked = Yard::walled(
        &["..#.."],
        json!([doing([0.5, 0.5], "chase_line", json!({ "target": [4.5, 0.5] }))]),
    );
    assert_eq!(blocked.ending(40).unwrap().1, "failure");
}

#[test]
fn intercepting_catches_a_crossing_prey_sooner_than_seeking() {
    let caught = |leaf| {
        Yard::open(json!([
            doing([8.0, 8.0], leaf, json!({ "target": "b" })),
            driving("b", [0.0, 0.0], 2.5, 0.0)
        ]))
        .succeeds(600)
    };
    assert!(
        caught("intercept") * 10 < caught("seek") * 8,
        "{} against {}",
        caught("intercept"),
        caught("seek")
    );
}

#[test]
fn the_meeting_point_comes_from_range_and_closing_speed_and_survives_equal_velocities() {
    let moving =
        |x: f64, vx: f64, vy: f64| Glimpse { at: Point::new(x, 0.0), velocity: Point::new(vx, vy) };
    assert_eq!(
        meeting_point(moving(0.0, 4.0, 0.0), 4.0, moving(10.0, 0.0, 3.0)),
        Point::new(10.0, 6.0)
    );
    for speed in [0.0, 3.0] {
        assert!(meeting_point(moving(0.0, speed, 0.0), speed, moving(5.0, speed, 0.0)).is_finite());
    }
}

#[test]
fn each_escape_ends_at_a_safe_distance_in_its_own_direction() {
    let escape = |leaf| {
        let mut yard = Yard::open(json!([
            doing([3.0, 0.2], leaf, json!({ "target": "b", "far": 6 })),
            driving("b", [0.0, 0.0], 0.0, 1.0)
        ]));
        let early = yard.watch(8, |bodies| angle_of(bodies[0].velocity).to_degrees())[7];
        let tick = yard.succeeds(200);
        assert!(yard.at(0).distance(Point::new(0.0, tick as f64 * 0.05)) >= 5.9, "{leaf}");
        early
    };
    assert!(
        (escape("back_away").abs() - 45.0).abs() < 25.0
            && escape("flee").abs() < 5.0
            && escape("evade") < -12.0
    );
}

#[test]
fn seek_keeps_its_speed_and_arrive_slows_to_stop_on_the_spot() {
    let last_speed = |leaf| {
        let mut yard = Yard::open(json!([doing([0.0, 0.0], leaf, json!({ "target": [6, 0] }))]));
        let speeds = yard.watch(200, |bodies| (bodies[0].at.x, bodies[0].velocity.length()));
        (speeds.iter().find(|(x, _)| *x > 5.5).unwrap().1, yard.at(0).x)
    };
    let (seek, arrive) = (last_speed("seek"), last_speed("arrive"));
    assert!(
        seek.0 > 2.99 && arrive.0 < 1.0 && (arrive.1 - 6.0).abs() < 1e-9,
        "{seek:?} {arrive:?}"
    );
}

#[test]
fn face_turns_on_the_spot_at_the_turn_rate() {
    let mut yard = Yard::open(json!([with(
        doing([0.0, 0.0], "face", json!({ "target": [0, 5] })),
        json!({ "turn_rate": 90 })
    )]));
    assert_eq!((yard.succeeds(40), yard.at(0)), (22, Point::ZERO));
}

#[test]
fn wander_turns_gently_both_ways_and_keeps_to_its_range() {
    let mut free = Yard::open(json!([doing([0.0, 0.0], "wander", json!({}))]));
    let headings = free.watch(600, |bodies| bodies[0].heading);
    let turns: Vec<f64> = headings.windows(2).map(|pair| turn_between(pair[0], pair[1])).collect();
    assert!(
        turns.iter().all(|turn| turn.abs() < 0.2)
            && turns.iter().any(|turn| *turn > 0.05)
            && turns.iter().any(|turn| *turn < -0.05)
    );

    let track = Yard::open(json!([doing([0.0, 0.0], "wander", json!({ "range": 3 }))])).track(2000);
    assert!(track.iter().all(|at| at.length() < 3.3) && track.iter().any(|at| at.length() > 2.0));
}

#[test]
fn wall_avoidance_keeps_moving_without_touching_a_wall() {
    let mut yard =
        Yard::walled(&["............"; 9], json!([doing([2.5, 4.5], "avoid_walls", json!({}))]));
    let track = yard.track(1200);
    assert!(track.iter().all(|at| yard.play.world().nav.grid.is_clear(*at, *at, 0.32)));
    assert!(track.windows(2).map(|pair| pair[0].distance(pair[1])).sum::<f64>() > 0.8 * 3.0 * 60.0);
}

#[test]
fn a_blend_follows_its_weights_within_the_limits_of_speed_force_and_turn_rate() {
    let source = "function enter() agent:steer({ { 'seek', target = { 1e5, 0 }, weight = 3 }, { 'seek', target = { 0, 1e5 }, weight = 4 } }) end function update() end";
    let mut yard = Yard::open(
        json!([{ "name": "a", "at": [0, 0], "facing": -120, "force": 2, "turn_rate": 100, "lua": source }]),
    );
    let states = yard.watch(120, |bodies| (bodies[0].velocity, bodies[0].heading));
    for pair in states.windows(2) {
        assert!(pair[1].0.length() <= 3.0 + 1e-9 && pair[0].0.distance(pair[1].0) <= 0.1 + 1e-9);
        assert!(turn_between(pair[0].1, pair[1].1).abs() <= 5f64.to_radians() + 1e-9);
    }
    assert!(states[119].0.distance(Point::new(1.8, 2.4)) < 0.01, "{}", states[119].0);

    let mut yard = Yard::open(json!([doing(
        [0.0, 0.0],
        "steer",
        json!({ "seek": [12, 0], "flee": [6, 0.3], "flee_weight": 0.9, "far": 3 })
    )]));
    assert!(
        yard.track(400).iter().all(|at| at.distance(Point::new(6.0, 0.3)) > 1.2)
            && yard.succeeds(0) > 0
    );
}

fn flock(params: Value, more: Value) -> Yard {
    let birds = (0..12).map(|n| json!({ "name": format!("b#{n}"), "at": [n % 4 * 2, n / 4 * 2], "facing": n * 137 % 360, "solid": false, "does": ["flock", params] }));
    Yard::open(birds.chain(more.as_array().unwrap().clone()).collect())
}

/// After ten seconds: how alike the headings are, how far the birds are from their middle, and the closest pair.
fn flown(params: Value) -> (f64, f64, f64) {
    let measure = |birds: &[&Body]| {
        let middle = birds.iter().map(|bird| bird.at).sum::<Point>() / 12.0;
        let gaps = birds
            .iter()
            .flat_map(|a| birds.iter().filter(|b| b.id > a.id).map(|b| a.at.distance(b.at)));
        let order =
            birds.iter().map(|bird| bird.velocity.normalize()).sum::<Point>().length() / 12.0;
        (
            order,
            birds.iter().map(|bird| bird.at.distance(middle)).sum::<f64>() / 12.0,
            gaps.fold(f64::MAX, f64::min),
        )
    };
    flock(params, json!([])).watch(200, measure)[199]
}

#[test]
fn each_flocking_rule_does_its_part_within_radius_and_field_of_view() {
    let rules = |separation, alignment, cohesion| json!({ "radius": 9, "fov": 360, "separation": separation, "alignment": alignment, "cohesion": cohesion });
    let (none, aligned, together, all) = (
        flown(rules(0, 0, 0)),
        flown(rules(0, 1, 0)),
        flown(rules(0, 1, 3)),
        flown(rules(2, 1, 3)),
    );
    assert!(none.0 < 0.3 && aligned.0 > 0.99, "{none:?} {aligned:?}");
    assert!(
        together.1 < aligned.1 / 2.0 && all.2 > 0.5 && all.2 > 3.0 * together.2,
        "{aligned:?} {together:?} {all:?}"
    );
    for blind in [json!({ "radius": 0.1 }), json!({ "fov": 0 })] {
        assert!(flown(with(rules(0, 1, 0), blind)).0 < 0.5);
    }
}

#[test]
fn a_flock_with_a_leader_stays_with_it() {
    let mut yard =
        flock(json!({ "leader": "duck" }), json!([driving("duck", [0.0, -3.0], -1.5, 0.5)]));
    yard.run(600);
    assert!((0..12).all(|index| yard.at(index).distance(yard.at(12)) < 5.0));
}

#[test]
fn a_pattern_plays_once_or_loops_without_drifting() {
    let mut once = Yard::open(json!([doing(
        [0.0, 0.0],
        "pattern",
        json!({ "steps": "step 2, turn 90, wait 1, step 3" })
    )]));
    assert!(once.succeeds(100) > 20 + 33 && once.at(0).distance(Point::new(2.0, 3.0)) < 1e-6);

    let track = Yard::open(json!([doing(
        [0.0, 0.0],
        "pattern",
        json!({ "steps": "step 2, turn -90", "loop": true })
    )]))
    .track(2000);
    assert!(track.iter().filter(|at| at.distance(Point::new(2.0, -2.0)) < 1e-6).count() > 20);
    assert!(track[1900..].iter().any(|at| at.length() < 1e-6));
}

const CUP: [&str; 7] = [
    "...........",
    "...####....",
    "......#....",
    "......#....",
    "......#....",
    "...####....",
    "...........",
];

#[test]
fn stumbling_goes_straight_in_sight_and_by_chance_out_of_it() {
    let mut clear = Yard::walled(
        &CUP,
        json!([doing([0.5, 0.5], "stumble_to", json!({ "target": [9.5, 0.5] }))]),
    );
    assert!(clear.track(100).iter().all(|at| at.y == 0.5) && clear.succeeds(0) < 70);
    assert!(
        Yard::walled(
            &CUP,
            json!([doing([4.5, 3.5], "stumble_to", json!({ "target": [9.5, 3.5] }))])
        )
        .succeeds(20_000)
            > 100
    );
}

#[test]
fn tracing_gets_out_of_a_cup_and_knows_when_there_is_no_way() {
    let mut yard =
        Yard::walled(&CUP, json!([doing([0.5, 3.5], "trace_to", json!({ "target": [9.5, 3.5] }))]));
    assert!(
        cells(&yard.track(300)).contains(&[5, 3]) && yard.succeeds(0) > 0,
        "it meets the wall before it goes round"
    );
    let mut shut_out = Yard::walled(
        &["...#..", "...#..", "...#.."],
        json!([doing([0.5, 1.5], "trace_to", json!({ "target": [5.5, 1.5] }))]),
    );
    assert_eq!(shut_out.ending(400).unwrap().1, "failure");
}

#[test]
fn a_tracker_follows_the_trail_round_walls_and_not_the_short_way() {
    let route = json!([[0.5, 6.5], [8.5, 6.5], [8.5, 0.5]]);
    let quarry = json!({ "name": "b", "at": [0.5, 2.5], "speed": 6, "does": ["follow_route", { "route": route }] });
    let mut yard = Yard::walled(
        &CUP,
        json!([
            with(
                doing([0.5, 0.5], "follow_crumbs", json!({ "target": "b" })),
                json!({ "speed": 2 })
            ),
            quarry
        ]),
    );
    assert!(cells(&yard.track(300)).contains(&[5, 6]) && yard.succeeds(0) > 0);
}

#[test]
fn a_route_is_walked_once_in_a_loop_or_back_and_forth() {
    let passed = |mode| {
        let agents =
            json!([doing([0.0, 0.0], "follow_route", json!({ "route": "r", "mode": mode }))]);
        let trace =
            Yard::new(agents, json!({ "routes": { "r": [[1, 0], [3, 0], [3, 2]] } })).run(200);
        trace
            .all("event")
            .iter()
            .take(6)
            .map(|event| event["data"]["index"].as_u64().unwrap_or(0))
            .collect::<Vec<_>>()
    };
    assert_eq!(
        [passed("once"), passed("loop"), passed("back and forth")],
        [vec![1, 2, 0], vec![1, 2, 3, 1, 2, 3], vec![1, 2, 3, 2, 1, 2]]
    );
}

#[test]
fn waypoint_navigation_takes_the_shortest_chain_of_links() {
    let by = |top: Value| {
        let graph = json!({
            "west": { "at": [1.5, 2.5], "links": ["north", "south"] }, "east": { "at": [8.5, 2.5], "links": top },
            "north": { "at": [1.5, 0.5], "links": ["n2"] }, "n2": { "at": [8.5, 0.5] },
            "south": { "at": [1.5, 6.5], "links": ["s2"] }, "s2": { "at": [8.5, 6.5], "links": ["east"] },
        });
        let agents = json!([doing([0.5, 2.5], "navigate_to", json!({ "target": [9.5, 2.5] }))]);
        let mut yard = Yard::new(agents, json!({ "map": { "rows": CUP }, "waypoints": graph }));
        let way = cells(&yard.track(250));
        yard.succeeds(0);
        (way.contains(&[5, 0]), way.contains(&[5, 6]))
    };
    assert_eq!([by(json!(["n2"])), by(json!([]))], [(true, false), (false, true)]);
}

#[test]
fn every_way_of_moving_draws_its_overlay_only_when_that_is_switched_on() {
    let families = [
        (Overlay::Paths, "move_to"),
        (Overlay::Chases, "chase chase_line intercept back_away flee evade"),
        (Overlay::Steering, "seek arrive face wander avoid_walls steer"),
        (Overlay::Flocking, "flock"),
        (Overlay::Patterns, "pattern"),
        (Overlay::Pathing, "stumble_to trace_to navigate_to follow_crumbs follow_route"),
    ];
    for (overlay, leaf) in families
        .iter()
        .flat_map(|(overlay, leaves)| leaves.split(' ').map(move |leaf| (*overlay, leaf)))
    {
        let params = match leaf {
            "wander" | "avoid_walls" | "steer" | "flock" => json!({}),
            "pattern" => json!({ "steps": "step 5" }),
            "follow_route" => json!({ "route": ["b"] }),
            _ => json!({ "target": "b" }),
        };
        let mut yard = Yard::new(
            json!([doing([0.0, 0.0], leaf, params), { "name": "b", "at": [-5, 1] }]),
            json!({ "waypoints": { "w": { "at": [2, 2] } } }),
        );
        yard.run(1);
        assert!(
            !pleach::debug::Viewer::attach(&yard.play)
                .snapshot(&yard.play, &[overlay].into())
                .shapes
                .is_empty(),
            "{leaf}"
        );
        assert!(
            pleach::debug::Viewer::attach(&yard.play)
                .snapshot(&yard.play, &[Overlay::Zones].into())
                .shapes
                .is_empty(),
            "{leaf}"
        );
    }
}
