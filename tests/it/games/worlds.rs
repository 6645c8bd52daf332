//! The preview's world in a game.

use pleach::{Control, Link, Reloading, Scene, Status, Ticket, World};

use super::*;

#[test]
fn every_sample_scene_gives_the_trace_of_pleach_run() {
    let project = pleach::project::Project::open(repository()).unwrap();
    for name in sample_scenes(&project) {
        let (out, ticks) =
            (Folder::new(), if ["village", "flock"].contains(&name) { 150 } else { 1000 });
        let run = [
            "run",
            name,
            "--seed",
            "5",
            "--ticks",
            &ticks.to_string(),
            "--trace",
            &out.path("trace").to_string_lossy(),
        ]
        .map(String::from);
        pleach_in(repository(), &run.each_ref().map(String::as_str));
        let ((bundle, scene), lines) = (shipped(repository(), name), Lines::default());
        let mut world = World::new(&bundle, &scene, 5).unwrap();
        world.on_message(|_| {});
        world.on_trace(lines.writer());
        world.control(Control::StandIn(true)).unwrap();
        (0..ticks).for_each(|_| world.step().unwrap());

        let trace = out.read("trace");
        let (finals, steps): (Vec<_>, Vec<_>) =
            trace.lines().partition(|line| line.contains(r#""type":"final""#));
        assert!(!steps.is_empty() && lines.text().lines().eq(steps), "{name}");
        let place = |line: &&str| {
            ["x", "y"]
                .map(|key| serde_json::from_str::<Value>(line).unwrap()[key].as_f64().unwrap())
        };
        assert_eq!(
            Vec::from_iter(world.bodies().iter().map(|body| body.at)),
            Vec::from_iter(finals.iter().map(place)),
            "{name}"
        );
    }
}

#[test]
fn a_fence_of_a_tiled_map_is_shipped() {
    let folder = Folder::with_root(action("go", "std/move_to", json!({ "target": [1.5, 0.5] })));
    let map = "<map width='2' height='3' tilewidth='8' tileheight='8'><objectgroup name='walls'>
        <object x='8'><polyline points='0,0 0,16'/></object></objectgroup></map>";
    folder.write("assets/maps/m.tmx", map).scene(json!({ "map": { "file": "m.tmx" } }));
    let (bundle, scene) = shipped(folder.root(), "s");
    let mut world = World::new(&bundle, &scene, 1).unwrap();
    let mut farthest = 0.0;
    for _ in 0..100 {
        world.step().unwrap();
        farthest = world.bodies()[0].at[1].max(farthest);
    }
    assert!(farthest > 2.0 && world.bodies()[0].at == [1.5, 0.5]);
}

/// A player on a grid of the game's own, with a tree of one action.
fn on_grid(source: &str) -> (Folder, World) {
    let folder = Folder::with_root(action("n", "s", json!({})));
    let scene = json!({ "format": "pleach-scene", "version": 2, "places": { "well": [2.5, 0.5] },
        "agents": [{ "name": "me", "player": true, "trees": ["t"], "at": [0.5, 0.5] }], "templates": [{ "name": "rat" }] });
    let scene =
        Scene::from_json(&scene.to_string()).unwrap().with_grid(3, &[1, 0, 1, 1, 1, 1]).unwrap();
    let world = World::new(&export(folder.script("s", source), &[]), &scene, 1).unwrap();
    (folder, world)
}

#[test]
fn the_game_moves_its_player_evenly_round_its_own_walls() {
    let (_, mut world) = on_grid("function update() end");
    world.control(Control::GoTo([2.5, 0.5])).unwrap();
    let way = Vec::from_iter(
        (0..200).map(|_| world.update(1.0 / 60.0).map(|()| world.bodies()[0].at).unwrap()),
    );
    let strides =
        way.windows(2).map(|pair| (pair[1][0] - pair[0][0]).hypot(pair[1][1] - pair[0][1]));
    assert!(
        strides.fold(0.0, f64::max) < 0.07 && way.iter().any(|at| at[1] > 1.0) && way[199][0] > 2.3,
        "{way:?}"
    );
    let rat = world.call(None, "spawn", ("rat", "well")).unwrap();
    assert_eq!(World::agent_of(&rat), Some(world.bodies()[1].id));
    assert_one(&[world.call(None, "spawn", "cat").unwrap_err().to_string()], &["cat"]);
    assert!(world.control(Control::Steer([f64::NAN, 0.0])).is_err() && world.update(-1.0).is_err());
}

#[test]
fn the_game_replaces_any_method_for_good() {
    let source = "function enter() agent:move_to('well') end function trigger(event) bb.heard = event return true end";
    let (folder, mut world) = on_grid(source);
    let (lua, me, taken) = (
        world.library().lua().clone(),
        world.find("me").unwrap(),
        Rc::new(RefCell::new(Vec::new())),
    );
    let tickets = taken.clone();
    let walk = lua
        .create_function(move |lua, ()| {
            tickets.borrow_mut().extend(Ticket::current(lua));
            Ok(())
        })
        .unwrap();
    assert!(world.set_agent_method("move_to", walk).unwrap().is_some());
    // A plain test of the hour would be answered with no call, were it not the game's to answer.
    world.set_world_method("between", lua.create_function(|_, ()| Ok(true)).unwrap()).unwrap();
    folder.tree("t", with(action("n", "s", json!({})), json!({ "when": "world:between(1, 2)" })));
    world.reload(&export(&folder, &[]), Reloading::StartAgain).unwrap();
    world.update(2.0).unwrap();
    world.send(me, "Beamed", mlua::Nil, taken.borrow_mut().pop()).unwrap();
    world.step().unwrap();
    let brain = &world.brains(me)[0];
    assert_eq!(
        (brain.status(), brain.bb().get("heard").ok(), world.bodies()[0].at),
        (Status::Success, Some("Beamed".to_owned()), [0.5, 0.5])
    );
}

#[test]
fn an_editor_pauses_steps_and_reloads_a_world() {
    let (_, mut world) = on_grid("function update() bb.n = world.tick end");
    let (pipe, me) = (links::Pipe::default(), world.find("me").unwrap());
    let mut link = Link::new(world.library(), pipe.clone(), None);
    let reload = |source| {
        json!({ "reload": { "format": "pleach-bundle", "version": 1, "trees": {}, "scripts": { "s": source } } }).to_string()
    };
    let frames = [
        vec![r#"{"hello":1}"#.to_owned(), r#"{"welcome":""}"#.to_owned()],
        vec![r#"{"pace":"pause"}"#.to_owned()],
        vec![r#"{"pace":"step"}"#.to_owned()],
        vec![
            reload("function update() bb.n = -world.tick end"),
            reload("function ("),
            r#"{"pace":"run"}"#.to_owned(),
        ],
    ];
    let seen = frames.map(|orders| {
        pipe.orders.borrow_mut().extend(orders);
        world
            .update_link(&mut link, 0.1)
            .and_then(|()| (0..3).try_for_each(|_| world.step()))
            .unwrap();
        world.brains(me)[0].bb().get::<i64>("n").unwrap()
    });
    world.update_link(&mut link, 0.1).unwrap();
    assert_eq!((seen, pipe.sent.text().matches("{\"refused").count()), ([3, 3, 4, -7], 1));
}

#[test]
fn a_world_of_version_1_opens_and_damage_is_named() {
    let text =
        std::fs::read_to_string(repository().join("tests/fixtures/v1/patrol.world.json")).unwrap();
    let (bundle, _) = shipped(repository(), "patrol");
    let start = |text: &str, bundle: &Bundle| World::new(bundle, &Scene::from_json(text)?, 1);
    let world = start(&format!("\u{feff}{}", text.replace('\n', "\r\n")), &bundle).unwrap();
    assert!(world.call(None, "place", "bowl").unwrap().is_table());
    for (damaged, words) in [
        (text.replace("\"width\": ", "\"width\": 70"), "whole rows"),
        (text.replace("\"costs\": \"", "\"costs\": \"!"), "costs are damaged"),
        (text.replace("\"version\": 1", "\"version\": 9"), "version 9"),
        (text[..text.len() / 2].to_owned(), "ends too soon"),
    ] {
        assert_one(&[start(&damaged, &bundle).err().unwrap().to_string()], &["world:", words]);
    }
    assert_one(
        &[start(&text, &Bundle::default()).err().unwrap().to_string()],
        &["no tree \"patrol/cat\""],
    );
}

#[test]
fn a_world_of_version_2_opens_with_its_briefing() {
    let scene = Scene::from_json(include_str!("../../fixtures/v2/smithy.world.json")).unwrap();
    let (bundle, _) = shipped(repository(), "smithy");
    let mut world = World::new(&bundle, &scene, 1).unwrap();
    world.control(Control::StandIn(true)).unwrap();
    let hero = world.find("hero");
    for _ in 0..20 {
        world.update(4.0).unwrap();
    }
    assert_eq!(world.call(hero, "quest_status", "herbs").unwrap().to_string().unwrap(), "done");
}
