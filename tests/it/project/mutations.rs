//! Valid files, damaged at random, for every reader. Each must be read or refused in words.

use std::path::Path;

use fastrand::Rng;
use pleach::explore::Playthrough;
use pleach::explore::Run;
use pleach::project::check;
use pleach::tree::{Edit, Side, Tree};
use pleach::{Bundle, Library, Save, Spawn};
use serde_json::{Value, json};

use crate::import::example;
use crate::support::*;

fn pointers(data: &Value, here: String, all: &mut Vec<String>) {
    data.as_array()
        .into_iter()
        .flatten()
        .enumerate()
        .for_each(|(index, item)| pointers(item, format!("{here}/{index}"), all));
    data.as_object()
        .into_iter()
        .flatten()
        .for_each(|(key, part)| pointers(part, format!("{here}/{}", key.replace('/', "~1")), all));
    all.push(here);
}

/// Most of the time JSON stays JSON, so that the damage gets past the parser.
fn mutate(bytes: &[u8], random: &mut Rng) -> Vec<u8> {
    if let Some(mut data) =
        serde_json::from_slice::<Value>(bytes).ok().filter(|_| random.u8(..4) > 0)
    {
        let mut all = Vec::new();
        pointers(&data, String::new(), &mut all);
        let other = data.pointer(&all[random.usize(..all.len())]).unwrap().clone();
        let odd = [
            json!(null),
            json!(-1),
            json!(0),
            json!(0.5),
            json!(1e300),
            json!(u64::MAX),
            json!(""),
            json!("é/.."),
            json!(true),
            json!([]),
            json!({}),
        ];
        *data.pointer_mut(&all[random.usize(..all.len())]).unwrap() =
            if random.bool() { other } else { odd[random.usize(..odd.len())].clone() };
        return data.to_string().into_bytes();
    }
    let (mut bytes, mut spot) = (bytes.to_vec(), || random.usize(..bytes.len()));
    let (at, from, length) = (spot(), spot(), spot() % 12);
    let piece = match random.u8(..4) {
        0 => Vec::new(),
        1 => vec![random.u8(..)],
        2 => ["-1", "99999999999", "é", "\"", "<", "{", "\n", "NaN"][random.usize(..8)].into(),
        _ => bytes[from..(from + 40).min(bytes.len())].to_vec(),
    };
    bytes.splice(at..(at + length * random.usize(..2)).min(bytes.len()), piece);
    bytes
}

/// `read` says whether it took the file. Both answers must occur.
#[track_caller]
fn damage(
    folder: &Folder,
    path: &str,
    good: &[u8],
    cases: u64,
    read: impl Fn(&Path) -> Result<(), String>,
) {
    assert_eq!(read(&folder.write(path, good).path(path)), Ok(()), "{path}");
    let mut taken = 0;
    for seed in 0..cases {
        let bad = mutate(good, &mut Rng::with_seed(seed));
        let outcome = std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| {
            read(&folder.write(path, &bad).path(path))
        }));
        let is_sound =
            |words: &String| !words.is_empty() && !words.contains("Pleach itself failed");
        match outcome {
            Ok(Ok(())) => taken += 1,
            Ok(Err(words)) if is_sound(&words) => {}
            other => panic!("{path}, seed {seed}: {other:?} on\n{}", String::from_utf8_lossy(&bad)),
        }
    }
    assert!(taken > 0 && taken < cases, "{path}: {taken} of {cases} were taken");
    folder.write(path, good);
}

fn bytes(path: &str) -> Vec<u8> {
    std::fs::read(repository().join(path)).unwrap()
}

fn text(path: &Path) -> String {
    String::from_utf8_lossy(&std::fs::read(path).unwrap()).into_owned()
}

fn play(play: Result<Playthrough, pleach::Error>) -> Result<(), String> {
    play.and_then(|mut play| (0..12).try_for_each(|_| play.step()))
        .map_err(|error| error.to_string())
}

#[test]
fn trees_scripts_scenes_and_maps() {
    let folder = Folder::new();
    folder.pleach(&["new", "."]);
    let read = |scene: &'static str| {
        let folder = &folder;
        move |_: &Path| {
            let project = folder.project();
            let error = check(&project).errors().next().map(ToString::to_string);
            play(Playthrough::new(&project, scene, 1)).and(error.map_or(Ok(()), Err))
        }
    };
    for path in ["trees/stroll.json", "lua/pour.lua"] {
        damage(&folder, path, folder.read(path).as_bytes(), 30, read("garden"));
    }

    let stage = |scene: &'static str| {
        let folder = &folder;
        move |_: &Path| play(Playthrough::new(&folder.project(), scene, 1))
    };
    let scene = json!({
        "format": "pleach-scene", "version": 1, "tick": 0.05, "clock": { "start": "08:00", "day_seconds": 9 },
        "map": { "rows": ["....", ".#~.", "...."], "terrain": { "~": 3 } }, "places": { "well": [3.5, 2.5] },
        "zones": { "z": { "rect": [0, 0, 2, 2] }, "c": { "at": "well", "radius": 1 } }, "doors": { "d": { "at": [0.5, 1.5] } },
        "routes": { "r": ["well", [0.5, 0.5]] }, "waypoints": { "a": { "at": [0.5, 0.5], "links": ["b"] }, "b": { "at": [3.5, 0.5] } },
        "agents": [{ "name": "a", "count": 2, "trees": ["walk"], "at": [0.5, 0.5], "speed": 3, "radius": 0.2, "sight": 4 }],
        "events": [{ "tick": 2, "repeat": 0.1, "event": "E" }, { "between": ["08:00", "09:00"], "chance": 0.5, "event": "F" }],
    });
    folder.tree("walk", action("n", "std/move_to", json!({ "target": "well" })));
    damage(&folder, "assets/scenes/s.json", scene.to_string().as_bytes(), 200, stage("s"));

    folder.write("assets/maps/yard.png", bytes("assets/maps/yard.png"));
    for (name, good) in [
        ("yard.tmx", bytes("assets/maps/yard.tmx")),
        ("m.map", b"type octile\nheight 2\nwidth 3\nmap\n..@\n.T.\n".into()),
    ] {
        folder.scene(json!({ "map": { "file": name }, "agents": [] }));
        damage(&folder, &format!("assets/maps/{name}"), &good, 100, stage("s"));
    }
}

#[test]
fn bundles_saves_runs_and_reports() {
    let (folder, fixture) =
        (Folder::new(), |name| bytes(&format!("tests/fixtures/v1/{name}.json")));
    let load = |text: &str| Bundle::from_json(text).and_then(|bundle| Library::load(&bundle));
    damage(&folder, "f", &fixture("bundle"), 100, |path| {
        load(&text(path)).map(drop).map_err(|error| error.to_string())
    });
    let (library, saved) =
        (load(&String::from_utf8(fixture("saved-bundle")).unwrap()).unwrap(), fixture("save"));
    let tree =
        serde_json::from_slice::<Value>(&saved).unwrap()["tree"].as_str().unwrap().to_owned();
    damage(&folder, "f", &saved, 400, |path| {
        let brain = Save::from_json(&text(path))
            .and_then(|save| library.spawn(&tree, Spawn::new().restore(save)));
        brain.and_then(|mut brain| brain.tick(0.05)).map(drop).map_err(|error| error.to_string())
    });
    let project = folder.project();
    damage(&folder, "f", &fixture("run"), 150, |path| {
        play(Playthrough::replay(&Run::open(path, &project)?))
    });
    damage(&folder, "f", &fixture("sweep"), 400, |path| {
        let mut report = pleach::explore::sweep::Report::open(path)?;
        drop(
            report.add(pleach::explore::sweep::Report {
                seeds: vec![[5000, 5001]],
                ..report.clone()
            }),
        );
        (!report.to_string().is_empty()).then_some(()).ok_or(String::new())
    });
}

#[test]
fn the_importers() {
    let source = Folder::new();
    for path in [
        "btcpp/parts/report.xml",
        "behavior3editor/packs/howl.json",
        "btcpp/sentry.xml",
        "behavior3/miner.b3",
        "behavior3editor/wolf.json",
        "xlua/baker.json",
    ] {
        damage(&source, path, &std::fs::read(example(path)).unwrap(), 120, |path| {
            let folder = Folder::new();
            pleach::import::import(&folder.project(), path)?;
            assert!(folder.project().files.values().all(|file| file.content.is_ok()));
            Ok(())
        });
    }
}

#[test]
fn the_sides_of_a_merge_and_its_conflicts() {
    use crate::merge::{after, base};
    let [ours, theirs] =
        ["set a 2; remove left; move e top 0", "set a 3; move b left 0; move e drafts"].map(after);
    let merged = pleach::merge::merge(&base(), &ours, &theirs).unwrap();
    damage(&Folder::new(), "f", merged.write().as_bytes(), 500, |path| {
        let tree = Tree::read(&text(path)).map_err(|fault| fault.message)?;
        pleach::merge::diff(&ours, &tree);
        for (index, side) in (0..3).flat_map(|index| [(index, Side::Ours), (index, Side::Theirs)]) {
            tree.edited([Edit::Settle { index, side }])
                .iter()
                .for_each(|tree| drop(Tree::read(&tree.write()).unwrap()));
        }
        pleach::merge::merge(&base(), &tree, &theirs)
            .map(|tree| drop(Tree::read(&tree.write()).unwrap()))
    });
}
