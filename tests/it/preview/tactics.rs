//! The actions that fights are made of: noises, calls, searches, circling, distance and cover.

use pleach::nav::motion::{Overlay, OverlayShape};

use super::*;

fn doing(at: [f64; 2], leaf: &str, params: Value) -> Value {
    json!({ "name": "a", "at": at, "does": [leaf, params] })
}

/// Those who have heard the event, in order.
fn hearers<'a>(trace: &'a Trace, event: &str) -> Vec<&'a str> {
    let heard = trace.all("event").into_iter().filter(|line| line["event"] == event);
    heard.map(|line| line["agent"].as_str().unwrap()).collect()
}

pub fn sketched(play: &Playthrough) -> Vec<OverlayShape> {
    let snapshot = pleach::debug::Viewer::attach(play).snapshot(play, &[Overlay::Tactics].into());
    snapshot.shapes.into_iter().map(|(_, shape)| shape).collect()
}

fn key(yard: &Yard, key: &str) -> Value {
    yard.play.simulation.blackboard(BodyId(0))[key].clone()
}

const WALL_AT_TWO: [&str; 3] = ["..#.........", "............", "............"];

#[test]
fn a_noise_carries_its_range_in_the_open_and_less_through_a_wall() {
    let agents = |params| {
        json!([
            doing([3.5, 0.5], "make_noise", params),
            { "name": "near behind", "at": [1.5, 0.5] },
            { "name": "far behind", "at": [0.5, 0.5] },
            { "name": "open", "at": [8.5, 0.5], "tags": ["guard"] },
            { "name": "too far", "at": [9.5, 0.5] },
        ])
    };
    let heard = |params| Yard::walled(&WALL_AT_TWO, agents(params)).run(2);
    let trace = heard(json!({ "range": 5 }));
    assert_eq!(hearers(&trace, "Noise"), ["near behind", "open"]);
    assert_eq!(trace.all("event")[0]["data"], json!({ "x": 3.5, "y": 0.5, "by": "a" }));
    assert_eq!(hearers(&heard(json!({ "range": 5, "through_walls": 0 })), "Noise"), ["open"]);
    assert_eq!(hearers(&heard(json!({ "range": 5, "tag": "guard" })), "Noise"), ["open"]);
    let thrown = heard(json!({ "range": 2, "at": [11.5, 0.5], "event": "Clatter" }));
    assert_eq!(hearers(&thrown, "Clatter"), ["too far"]);
}

#[test]
fn a_call_reaches_those_of_its_tag_in_range_through_walls_and_says_where_to_come() {
    let trace = Yard::walled(
        &WALL_AT_TWO,
        json!([
            doing([3.5, 0.5], "call", json!({ "tag": "guard", "range": 4, "to": "thief" })),
            { "name": "behind", "at": [0.5, 0.5], "tags": ["guard"] },
            { "name": "thief", "at": [5.5, 1.5] },
            { "name": "too far", "at": [9.5, 0.5], "tags": ["guard"] },
        ]),
    )
    .run(2);
    assert_eq!(hearers(&trace, "Alert"), ["behind"]);
    assert_eq!(trace.all("event")[0]["data"], json!({ "x": 5.5, "y": 1.5, "by": "a" }));
}

#[test]
fn send_reaches_all_the_living_copies_of_an_agent_or_one_by_its_number() {
    let sent = |to: &str| {
        let mut yard = Yard::open(json!([
            { "name": "killer", "at": [9, 9], "lua": "function enter() world:find('wolf#2'):damage(999) end" },
            doing([0.0, 0.0], "send", json!({ "to": to, "event": "Howl" })),
            { "name": "wolf", "count": 3, "at": [5, 5] },
            { "name": "dog", "at": [2, 2], "tags": ["wolf"] },
        ]));
        let trace = yard.run(2);
        (hearers(&trace, "Howl").join(" "), trace.exits("n1")[0].1.to_owned())
    };
    assert_eq!(sent("wolf"), ("wolf#1 wolf#3".into(), "success".into()));
    assert_eq!(sent("wolf#3"), ("wolf#3".into(), "success".into()));
    assert_eq!(sent("wolf#2"), (String::new(), "failure".into()));
}

#[test]
fn a_stored_position_stays_where_its_agent_was() {
    let stored = |params| {
        let agents = json!([
            doing([1.0, 2.0], "store_position", params),
            driving("b", [5.0, 5.0], 2.0, 0.0)
        ]);
        let mut yard = Yard::new(agents, json!({ "places": { "gate": [7, 8] } }));
        yard.run(20);
        let point = key(&yard, "spot");
        [point["x"].as_f64().unwrap(), point["y"].as_f64().unwrap()]
    };
    assert_eq!(stored(json!({ "store": "spot" })), [1.0, 2.0]);
    assert_eq!(stored(json!({ "store": "spot", "of": "b" })), [5.0, 5.0]);
    assert_eq!(stored(json!({ "store": "spot", "of": "gate" })), [7.0, 8.0]);
}

#[test]
fn a_search_pauses_at_each_of_its_spots_near_the_middle_and_then_succeeds() {
    let params = json!({ "around": [20, 0], "spots": 4, "range": 3, "pause": 1 });
    let mut yard = Yard::open(json!([doing([0.0, 0.0], "search", params.clone())]));
    let track = yard.track(600);
    let rests = track.chunk_by(|one, next| one == next).filter(|rest| rest.len() >= 20);
    let rests = Vec::from_iter(rests.map(|rest| rest[0]));
    assert_eq!(rests.len(), 4, "{rests:?}");
    assert!(rests.iter().all(|spot| spot.distance(Point::new(20.0, 0.0)) <= 3.0), "{rests:?}");
    Yard::open(json!([doing([0.0, 0.0], "search", params)])).succeeds(600);
}

#[test]
fn a_search_fails_if_it_can_reach_no_spot() {
    let search = doing([0.5, 0.5], "search", json!({ "around": [5.5, 0.5], "range": 1 }));
    let ending = Yard::walled(&["..#....."], json!([search])).ending(50);
    assert_eq!(ending.unwrap().1, "failure");
}

#[test]
fn circling_settles_on_the_radius_and_goes_the_way_that_it_is_told() {
    for (way, sign) in [("clockwise", 1.0), ("anticlockwise", -1.0)] {
        let circle = doing([8.0, 0.0], "circle", json!({ "target": "b", "radius": 3, "way": way }));
        let track = Yard::open(json!([circle, { "name": "b", "at": [0, 0] }])).track(300);
        let settled = &track[100..];
        assert!(settled.iter().all(|at| (at.length() - 3.0).abs() < 0.35), "{settled:?}");
        let turned: f64 = settled.windows(2).map(|step| step[0].angle_to(step[1])).sum();
        assert!(turned * sign > std::f64::consts::TAU, "{way}: {turned}");
    }
}

#[test]
fn circling_turns_back_at_a_wall_and_fails_once_its_target_is_gone() {
    let circle = doing([6.5, 3.5], "circle", json!({ "target": "b", "radius": 3 }));
    let target = json!({ "name": "b", "at": [6.5, 0.5], "lua": "function update() if world.tick == 400 then agent:remove() end end" });
    let mut yard = Yard::walled(&["............."; 6], json!([circle, target]));
    let track = yard.track(390);
    let crossings = track.windows(2).filter(|step| (step[0].x < 6.5) != (step[1].x < 6.5));
    assert!(crossings.count() >= 4);
    assert_eq!(yard.ending(20).unwrap().1, "failure");
}

#[test]
fn a_distance_is_kept_from_either_side_and_from_one_who_comes_on() {
    let params = json!({ "target": "b", "least": 4, "most": 6 });
    for start in [1.0, 15.0] {
        let keep =
            doing([start, 0.0], "keep_distance", with(params.clone(), json!({ "once": true })));
        let mut yard = Yard::open(json!([keep, { "name": "b", "at": [0, 0] }]));
        yard.succeeds(100);
        assert!((4.0..=6.0).contains(&yard.at(0).length()), "{}", yard.at(0));
    }
    let mut yard = Yard::open(json!([
        doing([5.0, 0.0], "keep_distance", params),
        driving("b", [0.0, 0.0], 1.5, 0.0)
    ]));
    let gaps = yard.watch(300, |bodies| bodies[0].at.distance(bodies[1].at));
    assert!(gaps.iter().all(|gap| (3.3..=6.0).contains(gap)), "{gaps:?}");
}

#[test]
fn one_who_keeps_a_distance_comes_round_a_wall_that_hides_its_target() {
    let keep =
        doing([0.5, 0.5], "keep_distance", json!({ "target": "b", "least": 2, "once": true }));
    let mut yard = Yard::walled(&WALL_AT_TWO, json!([keep, { "name": "b", "at": [5.5, 0.5] }]));
    yard.succeeds(100);
    assert!(yard.play.world().nav.grid.is_clear(yard.at(0), yard.at(1), 0.0));
}

#[test]
fn cover_is_the_hidden_spot_with_the_shortest_walk() {
    // The closed cell at the top is nearer, and cannot be reached.
    let rows = [
        "....#.#.....",
        "....###.....",
        "............",
        "............",
        ".........#..",
        "............",
    ];
    let found = |range: f64| {
        let find = doing(
            [7.5, 2.5],
            "find_cover",
            json!({ "from": "b", "store": "spot", "range": range }),
        );
        let threat = json!({ "name": "b", "at": [5.5, 4.5] });
        let mut yard =
            Yard::walled(&rows, json!([with(find, json!({ "bb": { "spot": 1 } })), threat]));
        let status = yard.ending(1).unwrap().1;
        (status, key(&yard, "spot"))
    };
    assert_eq!(found(8.0), ("success".into(), json!({ "x": 7.5, "y": 0.5 })));
    assert_eq!(found(1.0), ("failure".into(), Value::Null));
}

#[test]
fn the_widest_look_for_cover_stays_within_a_scripts_budget() {
    let mut rows = vec![".".repeat(70); 70];
    rows[36] = "#".repeat(70);
    let find = doing(
        [35.5, 35.5],
        "find_cover",
        json!({ "from": [35.5, 30.5], "store": "spot", "range": 30 }),
    );
    let ending = Yard::new(json!([find]), json!({ "map": { "rows": rows } })).ending(1);
    assert_eq!(ending.unwrap().1, "failure");
}

#[test]
fn each_action_draws_its_overlay_and_leaves_nothing_behind() {
    for (leaf, params) in [
        ("make_noise", json!({})),
        ("call", json!({ "tag": "b" })),
        ("store_position", json!({ "store": "spot" })),
        ("search", json!({ "spots": 1, "range": 1 })),
        ("circle", json!({ "target": "b", "seconds": 1 })),
        ("keep_distance", json!({ "target": "b", "seconds": 1 })),
        ("find_cover", json!({ "from": "b", "store": "spot" })),
    ] {
        let agents = json!([doing([3.5, 1.5], leaf, params), { "name": "b", "at": [8.5, 0.5] }]);
        let mut yard = Yard::walled(&WALL_AT_TWO, agents);
        yard.run(1);
        assert!(!sketched(&yard.play).is_empty(), "{leaf}");
        yard.run(100);
        assert_eq!(sketched(&yard.play), [], "{leaf}");
    }
}

#[test]
fn a_script_that_never_clears_its_sketches_keeps_only_the_newest() {
    let source = "function update() agent:sketch('s' .. world.tick, { { ring = world.tick } }) end";
    let mut yard = Yard::open(json!([{ "name": "a", "at": [0, 0], "lua": source }]));
    yard.run(100);
    let shapes = sketched(&yard.play);
    assert_eq!(shapes.len(), 32);
    assert_eq!(shapes[31], OverlayShape::Ring { at: Point::ZERO, radius: 100.0 });
}
