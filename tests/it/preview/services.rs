//! The services that fights are made of, and moves whose parameters are live.

use pleach::nav::motion::OverlayShape;

use super::tactics::sketched;
use super::*;

fn live(lua: &str) -> Value {
    json!({ "expr": lua, "live": true })
}

/// A node that waits, with one `std/` service.
fn serving(script: &str, params: Value) -> Value {
    let services =
        json!([{ "id": "service", "script": format!("std/{script}"), "params": params }]);
    with(action("wait", "std/wait", json!({ "seconds": 999 })), json!({ "services": services }))
}

/// A scene whose first agent, `a`, runs this root from (0.5, 0.5).
struct Post {
    play: Playthrough,
    folder: Folder,
}

impl Post {
    fn new(root: Value, others: Value, scene: Value) -> Self {
        let folder = Folder::new();
        let tree = json!({ "format": "pleach-tree", "version": 3, "loop": false, "root": root });
        let mut agents = vec![json!({ "name": "a", "trees": ["t"], "at": [0.5, 0.5] })];
        agents.extend(others.as_array().unwrap().clone());
        folder.json("trees/t.json", &tree).scene(with(scene, json!({ "agents": agents })));
        Self { play: Playthrough::new(&folder.project(), "s", 1).unwrap(), folder }
    }

    fn alone(root: Value) -> Self {
        Self::new(root, json!([]), json!({}))
    }

    fn run(&mut self, ticks: u64) -> Trace {
        let trace = Trace::more(&mut self.play, ticks);
        assert_eq!(trace.texts("error", "message"), [""; 0]);
        trace
    }

    fn set(&mut self, key: &str, value: Value) -> &mut Self {
        self.play.simulation.set_key(Some(BodyId(0)), key, &value).unwrap();
        self
    }

    fn put(&mut self, body: u32, x: f64, y: f64) -> &mut Self {
        let mut world = self.play.simulation.state.env.world.borrow_mut();
        world.nav.teleport(BodyId(body), Point::new(x, y));
        drop(world);
        self
    }

    fn key(&self, key: &str) -> Value {
        self.play.simulation.blackboard(BodyId(0))[key].clone()
    }

    /// The key's number after so many more ticks, to a thousandth.
    fn level(&mut self, ticks: u64, key: &str) -> f64 {
        self.run(ticks);
        (self.key(key).as_f64().unwrap() * 1000.0).round() / 1000.0
    }

    fn at(&self) -> Point {
        self.play.world()[BodyId(0)].at
    }
}

#[test]
fn a_meter_rises_while_its_test_holds_and_falls_otherwise_within_its_bounds() {
    let params = json!({ "key": "m", "test": live("bb.seen"), "rise": 20, "fall": 10, "most": 50 });
    let mut post = Post::alone(serving("meter", params));
    assert_eq!(post.level(20, "m"), 0.0);
    assert_eq!(post.set("seen", json!(true)).level(20, "m"), 20.0);
    assert!(
        matches!(sketched(&post.play)[..], [OverlayShape::Meter { share, .. }] if (share - 0.4).abs() < 1e-6)
    );
    assert_eq!(post.level(100, "m"), 50.0);
    assert_eq!(post.set("seen", Value::Null).level(20, "m"), 40.0);
    assert_eq!(post.level(100, "m"), 0.0);
    assert_eq!(sketched(&post.play), []);
}

#[test]
fn the_check_warns_of_a_meters_test_that_is_not_live_and_of_a_token_on_an_action() {
    let meter =
        |test| Post::alone(serving("meter", json!({ "key": "m", "test": test }))).folder.problems();
    assert_one(&meter(json!({ "expr": "agent.moving" })), &["\"test\" is worked out only once"]);
    assert_eq!(meter(live("agent.moving")), [""; 0]);
    let token = Folder::with_root(action("n", "std/hold_token", json!({})));
    assert_one(&token.problems(), &["is meant for a parent node"]);
}

#[test]
fn a_watcher_stays_with_whom_it_sees_and_keeps_where_it_last_saw_him() {
    let params = json!({ "tag": "thief", "store": "target", "last_seen": "spot", "forget": 1 });
    let thieves = json!([{ "name": "thief", "count": 2, "at": [30, 30] }, { "name": "cook", "at": [1.5, 1.5] }]);
    let mut post = Post::new(serving("watch_for", params), thieves, json!({}));
    post.run(2);
    assert_eq!(post.key("target"), Value::Null);

    post.put(2, 6.5, 0.5).run(1);
    post.put(1, 3.5, 0.5).put(2, 5.5, 2.5).run(1);
    assert_eq!(
        (post.key("target"), post.key("spot")),
        (json!("thief#2"), json!({ "x": 5.5, "y": 2.5 }))
    );

    post.put(2, 30.0, 30.0).run(1);
    assert_eq!(post.key("target"), "thief#1");
    post.put(1, 40.0, 40.0).run(19);
    assert_eq!(post.key("target"), "thief#1");
    assert!(sketched(&post.play).contains(&OverlayShape::Mark(Point::new(3.5, 0.5))));
    post.run(1);
    assert_eq!(
        (post.key("target"), post.key("spot")),
        (Value::Null, json!({ "x": 3.5, "y": 0.5 }))
    );
}

#[test]
fn a_watcher_lets_go_of_the_dead_at_once() {
    let params = json!({ "tag": "thief", "store": "target", "forget": 99 });
    let mut post = Post::new(
        serving("watch_for", params),
        json!([{ "name": "thief", "at": [3, 3] }]),
        json!({}),
    );
    post.run(1);
    assert_eq!(post.key("target"), "thief");
    post.play.simulation.state.env.world.borrow_mut().damage(BodyId(1), 999.0, None);
    post.run(1);
    assert_eq!(post.key("target"), Value::Null);
}

#[test]
fn a_listener_keeps_where_a_noise_was_and_raises_its_meter_up_to_its_bound() {
    let params = json!({ "store": "spot", "meter": "m", "amount": 30, "most": 70 });
    let events = json!([
        { "tick": 2, "event": "Noise", "data": { "x": 4.5, "y": 5.5 } },
        { "tick": 4, "event": "Alert", "data": { "x": 1, "y": 1 } },
        { "tick": 6, "event": "Noise", "repeat": 0.1 },
    ]);
    let mut post = Post::new(serving("hear", params), json!([]), json!({ "events": events }));
    assert_eq!(post.level(5, "m"), 30.0);
    assert_eq!(post.level(20, "m"), 70.0);
    assert_eq!(post.set("m", json!(95)).level(20, "m"), 95.0);
    assert_eq!(post.key("spot"), json!({ "x": 4.5, "y": 5.5 }));
}

#[test]
fn every_move_heads_for_the_new_value_of_a_live_target() {
    let aimed = "move_to seek arrive chase chase_line intercept stumble_to trace_to";
    let others = [
        ("move_to_random", json!({ "around": live("bb.goal"), "range": 0.5 })),
        ("search", json!({ "around": live("bb.goal"), "range": 0.5, "pause": 0 })),
        ("follow_route", json!({ "route": live("{ bb.goal }") })),
        (
            "keep_distance",
            json!({ "target": live("bb.goal"), "least": 0, "most": 1, "once": true }),
        ),
        ("circle", json!({ "target": live("bb.goal"), "radius": 0.5, "seconds": 9 })),
    ];
    let aimed = aimed.split(' ').map(|script| (script, json!({ "target": live("bb.goal") })));
    for (script, params) in aimed.chain(others) {
        let mut post = Post::alone(action("go", &format!("std/{script}"), params));
        post.set("goal", json!({ "x": 40.5, "y": 0.5 })).run(20);
        assert!(post.at().x > 2.0, "{script}: {}", post.at());
        let trace = post.set("goal", json!({ "x": 0.5, "y": 8.5 })).run(200);
        assert_eq!(trace.exits("go")[0].1, "success", "{script}");
        assert!(post.at().distance(Point::new(0.5, 8.5)) <= 1.0, "{script}: {}", post.at());
    }
}

#[test]
fn a_walk_whose_target_changes_in_every_tick_loses_no_speed_and_fails_once_it_has_none() {
    let target = live("not bb.is_lost and { x = 50, y = world.time } or nil");
    let mut post = Post::alone(action("go", "std/move_to", json!({ "target": target })));
    post.run(100);
    assert!(post.at().x > 14.5, "{}", post.at());
    assert_eq!(post.set("is_lost", json!(true)).run(1).exits("go")[0].1, "failure");
}

#[test]
fn a_live_time_ends_a_move_without_starting_it_again() {
    let params =
        json!({ "steps": "step 2, turn 90, step 50", "seconds": live("bb.seconds or 99") });
    let mut post = Post::alone(action("go", "std/pattern", params));
    post.run(30);
    assert_eq!(post.set("seconds", json!(3)).run(60).exits("go"), [(61, "success")]);
    assert!((post.at().x - 2.5).abs() < 0.1, "{}", post.at());
}

#[test]
fn one_who_uses_a_thing_goes_over_to_the_new_value_of_a_live_one() {
    let things = json!({ "bed": { "at": [3.5, 0.5] }, "well": { "at": [0.5, 9.5] } });
    let root = action("use", "std/use", json!({ "thing": live("bb.thing or 'bed'") }));
    let mut post = Post::new(root, json!([]), json!({ "things": things }));
    post.run(60);
    post.set("thing", json!("well")).run(120);
    assert!(post.at().distance(Point::new(0.5, 9.5)) < 1.6, "{}", post.at());
    assert_eq!(post.play.world().agents[0].claims.len(), 1);
}
