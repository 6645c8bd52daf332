//! Walking, and who hears how a move, dialogue or animation ended.

use pleach::explore::Playthrough;
use pleach::nav::{BodyId, cell_of};
use serde_json::{Value, json};

use crate::support::*;

fn walk(id: &str, x: f64, y: f64) -> Value {
    action(id, "std/move_to", json!({ "target": { "x": x, "y": y } }))
}

const MAZE: [&str; 7] =
    [".#.......", ".#.#####.", ".#.#...#.", ".#.#.#.#.", "...#.#...", "####.####", "........."];

#[test]
fn a_walk_goes_round_walls_smoothly_and_ends_on_its_target() {
    for (speed, tick) in [(3.0, 0.05), (12.0, 0.05), (3.0, 0.5), (200.0, 0.05)] {
        let folder = Folder::with_root(walk("go", 0.5, 6.5));
        folder.scene(json!({ "tick": tick, "map": { "rows": MAZE }, "agents": [{ "name": "a", "trees": ["t"], "at": [0.5, 0.5], "speed": speed }] }));
        let mut play = Playthrough::new(&folder.project(), "s", 1).unwrap();
        let (mut walked, mut last) = (0.0, (play.world()[BodyId(0)].at, pleach::nav::Point::ZERO));
        for _ in 0..600 {
            play.step().unwrap();
            let world = play.world();
            let body = &world[BodyId(0)];
            assert!(
                world.nav.grid.is_open(cell_of(body.at))
                    && world.nav.grid.is_clear(body.at, body.at, 0.299),
                "{}",
                body.at
            );
            assert!(world.nav.grid.is_clear(last.0, body.at, 0.0), "cut a corner at {}", body.at);
            assert!(body.at.distance(last.0) <= speed * tick + 1e-9);
            assert!(
                speed != 3.0 || tick != 0.05 || body.velocity.distance(last.1) < 1.7,
                "a jerk at {}",
                body.at
            );
            walked += body.at.distance(last.0);
            last = (body.at, body.velocity);
        }
        assert!(last.0.distance((0.5, 6.5).into()) < 1e-9, "at {speed}, ended at {}", last.0);
        assert!(walked < 34.0 * 1.1, "at {speed}, walked {walked}");
        assert_eq!(Trace::more(&mut play, 0).exits("go")[0].1, "success");
    }
}

#[test]
fn with_no_way_a_walk_fails_at_once() {
    for target in [(2.5, 1.5), (1.5, 0.5), (50.0, 0.5)] {
        let folder = Folder::with_root(walk("go", target.0, target.1));
        let trace = folder.scene(json!({ "map": { "rows": [".#.", "#.."] } })).run(3);
        assert_eq!(trace.exits("go"), [(2, "failure")]);
        assert_eq!(trace.all("event")[0]["data"], json!({ "reason": "no path" }));
    }
}

#[test]
fn a_late_move_finish_never_completes_another_node() {
    let folder = Folder::with_root(parent(
        "sequence",
        [
            action("start", "leave", json!({})),
            action("hear", "std/wait_event", json!({ "event": "MoveFinish" })),
        ],
    ));
    let trace =
        folder.script("leave", "function enter() agent:move_to({ x = 2, y = 0.5 }) end").run(60);
    assert_eq!((trace.position("a"), trace.exits("hear")), ((2.0, 0.5), vec![]));
}

#[test]
fn a_replaced_walk_waits_and_goes_on_when_the_body_is_free() {
    let detour = parent(
        "sequence",
        [action("pause", "std/wait", json!({ "seconds": 0.5 })), walk("detour", 0.5, 3.5)],
    );
    let trace = Folder::with_root(parent("parallel", [walk("main", 6.5, 0.5), detour])).run(200);
    assert_eq!(trace.all("event")[0]["data"], json!({ "reason": "replaced" }));
    let (main, detour) = (trace.exits("main")[0], trace.exits("detour")[0]);
    assert!(main.0 > detour.0 + 20 && (main.1, detour.1) == ("success", "success"));
    assert_eq!(trace.position("a"), (6.5, 0.5));
}

#[test]
fn stop_ends_only_the_nodes_own_move_and_halt_ends_any() {
    for (call, status) in [("stop", "success"), ("halt", "failure")] {
        let folder = Folder::with_root(parent(
            "parallel",
            [walk("go", 3.5, 0.5), action("other", "s", json!({}))],
        ));
        let trace = folder
            .script("s", &format!("function update() agent:{call}() return true end"))
            .run(60);
        assert_eq!(trace.exits("go")[0].1, status);
    }
}

#[test]
fn animations_and_dialogues_end_for_their_own_nodes() {
    let play = |id, seconds| action(id, "std/play", json!({ "name": id, "seconds": seconds }));
    let talk = action(
        "talk",
        "std/talk_to",
        json!({ "npc": "b", "lines": ["Hi.", "Well?"], "choices": ["Yes", "No"], "store": "answer" }),
    );
    let folder = Folder::with_root(parent("parallel", [play("short", 1), play("long", 2), talk]));
    let trace = folder
        .scene(json!({ "agents": [{ "name": "a", "trees": ["t"] }, { "name": "b" }] }))
        .run(80);
    assert_eq!(
        [trace.exits("short"), trace.exits("long"), trace.exits("talk")],
        [[(21, "success")], [(41, "success")], [(62, "success")]]
    );
    assert_eq!(trace.last("a")["bb"], json!({ "answer": "Yes" }));
}

#[test]
fn world_path_is_the_shortest_eight_way_path() {
    let folder = Folder::with_root(action("n", "s", json!({})));
    folder.scene(json!({ "map": { "rows": ["....#.", ".#..#.", "....#."] } }));
    let source = "function enter()
        local points, length = world:path(agent, { x = 3.2, y = 2.9 })
        print(#points, points[1].x, points[#points].y, ('%.4f'):format(length), world:path(agent, { 5, 0 }))
      end";
    assert_eq!(folder.script("s", source).run(1).prints(), ["5\t0.5\t2.5\t4.4142\tnil"]);
}

#[test]
fn bad_values_from_a_script_fail_its_node_with_a_message() {
    for (call, wanted) in [
        ("agent:move_to({ x = 0/0, y = 1 })", "move_to: x must be a number, not NaN"),
        ("agent:move_to({ x = 1e300, y = 1 })", "move_to: x must be from"),
        ("agent:move_to('b')", "move_to: there is no place or agent \"b\""),
        ("agent:move_to()", "not nil"),
        ("agent.move_to('a')", "with a colon"),
        ("agent:play('x', math.huge)", "play: seconds must be a number, not inf"),
        ("agent.x = 3", "agent.x is for reading only"),
        ("while true do world:path({ 0, 0 }, { 50, 50 }) end", "work budget"),
    ] {
        let trace = Folder::with_root(action("n", "s", json!({})))
            .script("s", &format!("\nfunction enter() {call} end"))
            .run(2);
        assert_one(&trace.texts("error", "message"), &["s:2: ", wanted, "agent \"a\""]);
        assert_eq!(trace.exits("n"), [(1, "failure")]);
    }
}
