//! Those who talk or use a thing stay put, nobody is cornered for ever, and no walk succeeds behind a wall.

use std::sync::Arc;

use pleach::chance::Random;
use pleach::nav::motion::{Aim, MoveTo};
use pleach::nav::{
    BodySpec, Cell, Clock, Grid, MoveEvent, MoveFailure, Navigation, Target, centre,
};

use super::throng::{Throng, Walker, tick};
use super::*;

fn talker(at: [f64; 2]) -> Value {
    json!({ "name": "ann", "at": at, "does": ["talk_to", { "npc": "bob", "lines": vec!["Well."; 60] }] })
}

/// Sets out after a second, when the others have taken their places.
fn passer(name: &str, count: u32, from: [f64; 2], to: [f64; 2]) -> Value {
    let lua = format!(
        "function update()
  if self.elapsed >= 1 and not agent.moving then agent:move_to({{ x = {}, y = {} }}) end
end
function trigger(event)
  if event == 'MoveFinish' then return SUCCESS elseif event == 'MoveFail' then return FAILURE end
end",
        to[0], to[1]
    );
    json!({ "name": name, "count": count, "at": from, "lua": lua })
}

fn both_clocks() -> [Value; 2] {
    [json!({}), json!({ "turns": {} })]
}

#[test]
fn a_stream_of_walkers_goes_round_those_who_talk_or_sit() {
    let bench = json!({ "bench": { "at": [10.5, 2.5], "on": true } });
    let sitter = json!({ "name": "cy", "at": [10.5, 2.5], "does": ["use", { "thing": "bench" }] });
    for clock in both_clocks() {
        let agents = json!([
            talker([7.5, 1.5]),
            { "name": "bob", "at": [7.5, 2.5] },
            sitter,
            passer("east", 6, [1.5, 2.5], [17.5, 2.5]),
            passer("west", 6, [17.5, 2.5], [1.5, 2.5]),
        ]);
        let scene = json!({ "map": { "rows": vec![".".repeat(19); 5] }, "things": bench });
        let mut yard = Yard::new(agents, with(scene, clock.clone()));
        let ticks = if clock == json!({}) { 400 } else { 50 };
        let places = yard.watch(ticks, |bodies| [0, 1, 2].map(|index| bodies[index].at.to_array()));
        assert!(places.iter().all(|now| *now == [[7.5, 1.5], [7.5, 2.5], [10.5, 2.5]]), "{clock}");
        assert_eq!(yard.run(0).texts("exit", "status"), ["success"; 12], "{clock}");
    }
}

#[test]
fn a_walker_takes_another_door_when_two_talk_in_his_and_is_blocked_if_there_is_none() {
    for (last_row, status) in [("...........", "success"), (".....#.....", "failure")] {
        let rows = ["...........", ".....#.....", ".....#.....", ".....#.....", last_row];
        let bob = json!({ "name": "bob", "at": [6.5, 0.5] });
        let agents = json!([passer("cy", 1, [0.5, 0.5], [10.5, 0.5]), talker([5.5, 0.5]), bob]);
        let mut yard = Yard::walled(&rows, agents);
        assert_eq!(yard.ending(800).unwrap().1, status);
        assert_eq!([yard.at(1), yard.at(2)], [Point::new(5.5, 0.5), Point::new(6.5, 0.5)]);
    }
}

#[test]
fn one_who_sits_in_the_only_way_lets_a_walker_by_and_sits_down_again() {
    let sitter = json!({ "name": "cy", "at": [3.5, 1.5], "does": ["use", { "thing": "stool" }] });
    let mut yard = Yard::new(
        json!([passer("a", 1, [0.5, 1.5], [8.5, 1.5]), sitter]),
        json!({
            "map": { "rows": ["...#.....", ".........", "...#....."] },
            "things": { "stool": { "at": [3.5, 1.5], "on": true } },
        }),
    );
    yard.succeeds(400);
    assert_eq!(yard.at(1), Point::new(3.5, 1.5));
}

#[test]
fn walkers_arrive_among_scattered_talkers_who_are_never_moved() {
    for seed in 0..40 {
        let mut dice = fastrand::Rng::with_seed(seed);
        let grid = Arc::new(Grid::from_rows(&vec![".".repeat(16); 9], &[]));
        let mut nav = Navigation::new(grid, Arc::default(), Clock::default());
        let mut add =
            |at: Point| nav.spawn([("a".into(), at, BodySpec::default(), Random::new(0))])[0];
        // The first and the last row stay free, so there is always a way round.
        let mut spot = || Point::new(5.0 + 6.0 * dice.f64(), 2.0 + 5.0 * dice.f64());
        let talkers = Vec::from_iter((0..2 + seed % 12).map(|_| add(spot())));
        let ends = [Point::new(1.5, 4.5), Point::new(14.5, 4.5)];
        let walkers = Vec::from_iter((0..1 + seed as usize % 7).map(|index| add(ends[index % 2])));
        let places = Vec::from_iter(talkers.iter().map(|id| nav[*id].at));
        for id in &talkers {
            nav[*id].held = true;
        }
        for (index, id) in walkers.iter().enumerate() {
            let aim = Aim { target: Target::Point(ends[1 - index % 2]), near: None };
            nav.begin_move(*id, None, Box::new(MoveTo::new(aim)));
        }
        while nav.notices.len() < walkers.len() {
            tick(&mut nav);
            assert!(talkers.iter().map(|id| nav[*id].at).eq(places.iter().copied()), "seed {seed}");
            assert!(nav.clock.tick < 1000, "seed {seed}");
        }
        assert!(nav.notices.iter().all(|one| one.event == MoveEvent::MoveFinish), "seed {seed}");
    }
}

#[test]
fn a_move_with_no_path_fails_as_blocked_when_it_gets_nowhere() {
    let flights = ["flee", "evade", "back_away"].map(|name| (name, [5.5, 1.5]));
    let chases = ["seek", "arrive", "chase", "intercept"].map(|name| (name, [3.5, 3.5]));
    for clock in both_clocks() {
        for (name, wolf) in flights.into_iter().chain(chases) {
            let sheep =
                json!({ "name": "a", "at": [3.5, 1.5], "does": [name, { "target": "wolf" }] });
            let rows = ["########", "#.......", "########", "........"];
            let scene = with(json!({ "map": { "rows": rows } }), clock.clone());
            let mut yard = Yard::new(json!([sheep, { "name": "wolf", "at": wolf }]), scene);
            let trace = yard.run(if clock == json!({}) { 800 } else { 40 });
            assert_eq!(trace.texts("exit", "status"), ["failure"], "{name} {clock}");
            assert!(trace.all("event").iter().any(|event| event["data"]["reason"] == "blocked"));
        }
    }
}

#[test]
fn a_flight_goes_on_while_the_threat_keeps_up_and_so_does_the_chase() {
    let mut yard = Yard::open(json!([
        { "name": "sheep", "at": [3, 0], "does": ["flee", { "target": "wolf" }] },
        { "name": "wolf", "at": [0, 0], "does": ["seek", { "target": "sheep" }] },
    ]));
    assert_eq!(yard.run(1500).all("exit").len(), 0);
    assert!(yard.at(1).x > 200.0);
}

#[test]
fn no_move_ends_well_across_a_wall_in_turns_or_in_long_ticks() {
    let rows = ["..#..", "..#..", "..#..", "....."];
    let ended = |leaf: Value, scene: Value| {
        let agents = json!([{ "name": "a", "at": [1.5, 0.5], "does": leaf }]);
        let mut yard = Yard::new(agents, with(json!({ "map": { "rows": rows } }), scene));
        (yard.ending(60).unwrap().1, yard.at(0).x > 2.0)
    };
    let near = json!({ "target": [3.5, 0.5], "near": 2 });
    assert_eq!(ended(json!(["move_to", near]), json!({ "turns": {} })), ("success".into(), true));
    assert_eq!(ended(json!(["seek", near]), json!({ "turns": {} })), ("failure".into(), false));
    let arrive = json!(["arrive", { "target": [3.5, 0.5] }]);
    assert_eq!(ended(arrive, json!({ "tick": 1 })), ("failure".into(), false));
}

/// A yard 12 cells square, and beyond a wall with a door a room of this side. Returns where the
/// walks that succeeded did so, and how many were blocked.
fn enter_room(side: i32, depth: i32, count: usize, turn_based: bool) -> (Vec<Point>, usize) {
    let row = |y: i32| {
        let floor = if (y - 8).abs() <= side / 2 { "." } else { "#" };
        format!(
            "{}{}{}",
            ".".repeat(12),
            if y == 8 { "." } else { "#" },
            floor.repeat(side as usize)
        )
    };
    let to = centre(Cell::new(13 + depth, 8));
    let walkers = vec![Walker { from: Point::new(4.5, 8.5), to, speed: 3.0, radius: 0.4 }; count];
    let clock = Clock { turn_based, step: if turn_based { 1.0 } else { 0.1 }, ..Clock::default() };
    let mut nav = Throng { rows: (0..17).map(row).collect(), clock, walkers }.start();
    let mut arrivals = Vec::new();
    let mut blocked = 0;
    while arrivals.len() + blocked < count {
        tick(&mut nav);
        assert!(nav.clock.tick < 10_000);
        for notice in std::mem::take(&mut nav.notices) {
            match notice.event {
                MoveEvent::MoveFinish => arrivals.push(nav[notice.body].at),
                MoveEvent::MoveFail(MoveFailure::Blocked) => blocked += 1,
                other => panic!("{other:?}"),
            }
        }
    }
    (arrivals, blocked)
}

#[test]
fn a_crowd_arrives_inside_the_room_and_those_whom_it_cannot_hold_are_blocked() {
    for turn_based in [false, true] {
        for (side, depth, count, fits) in [(15, 1, 40, true), (15, 6, 60, true), (3, 1, 20, false)]
        {
            let (arrivals, blocked) = enter_room(side, depth, count, turn_based);
            assert!(arrivals.iter().all(|at| at.x >= 13.0), "{side} {depth}: {arrivals:?}");
            assert_eq!(blocked == 0, fits, "{side} {depth} {turn_based}");
            assert!(arrivals.len() >= 9);
        }
    }
}

#[test]
fn a_wide_walker_does_not_swerve_for_one_who_stands_beyond_its_corner() {
    assert_eq!(Throng::random(712).run(500, |_| ()).map(|_| ()), Ok(()));
}

#[test]
fn a_stumbler_who_is_walled_off_from_his_goal_gives_up() {
    let stumbler =
        json!({ "name": "a", "at": [0.5, 0.5], "does": ["stumble_to", { "target": [6.5, 1.5] }] });
    let mut yard = Yard::walled(&["....#...", "....#...", "....#..."], json!([stumbler]));
    assert_eq!(yard.ending(700).unwrap().1, "failure");
}
