//! The deepest project that the limits allow, on the least stack that each part of Pleach gets.

use pleach::{Bundle, Library, Save, Spawn, Status};
use serde_json::{Value, json};

use crate::support::{Folder, action, tree_file, with};

/// Tree `t` is 256 nodes deep with its subtree. Its leaf has the deepest data, and nests calls
/// through Lua's own functions until Lua refuses.
fn deepest() -> Folder {
    let kinds = [
        json!({ "kind": "states" }),
        json!({ "kind": "selector", "mode": "priority", "interrupt": true }),
        json!({ "kind": "parallel" }),
    ];
    let above = |leaf: Value| {
        let kinds = kinds.iter().cycle().take(127);
        kinds.fold(leaf, |child, kind| with(kind.clone(), json!({ "children": [child] })))
    };
    let data = (0..62).fold(json!(1), |inner, _| json!([inner]));
    let folder = Folder::new();
    let source = "local function dive() string.gsub('x', '.', dive) end
        function enter() bb.data = params.data pcall(dive) end
        function update() print('at the bottom') end";
    folder.script("dive", source).scene(json!({}));
    let trees = [
        ("t", json!({ "id": "link", "kind": "subtree", "tree": "u" })),
        ("u", action("leaf", "dive", json!({ "data": data }))),
    ];
    for (name, leaf) in trees {
        folder.write(&format!("trees/{name}.json"), tree_file(above(leaf)).to_string());
    }
    folder
}

fn on_stack<T: Send>(megabytes: usize, work: impl FnOnce() -> T + Send) -> T {
    let thread = std::thread::Builder::new().stack_size(megabytes << 20);
    std::thread::scope(|scope| thread.spawn_scoped(scope, work).unwrap().join().unwrap())
}

#[test]
fn every_command_takes_the_deepest_project() {
    let folder = on_stack(8, deepest);
    folder
        .write("assets/playtests/p.lua", "load_scene('s', 1) run(0.1) save_and_restore() run(0.1)");
    for command in [
        "check",
        "fmt",
        "test",
        "export --lua --scene s --out out",
        "translate fr",
        "diff trees/t.json trees/u.json",
        "merge trees/u.json trees/u.json trees/u.json",
        "prove s --ticks 3",
        "run s --ticks 3 --save run.json",
    ] {
        let output = folder.pleach(&Vec::from_iter(command.split(' ')));
        assert_eq!(output.code, 0, "{command}: {}{}", output.out, output.err);
    }
    assert!(folder.pleach(&["run", "--replay", "run.json"]).out.contains("at the bottom"));
}

/// The main thread of a game on Windows has 1 MB. An unoptimised build needs the 2 MB of Rust's other threads.
#[test]
fn a_game_runs_the_deepest_tree_on_a_small_stack() {
    let folder = on_stack(8, deepest);
    assert_eq!(folder.pleach(&["export", "--out", "out"]).code, 0);
    let status = on_stack(if cfg!(debug_assertions) { 2 } else { 1 }, || {
        let bundle = Bundle::from_json(&folder.read("out/bundle.json")).unwrap();
        let library = Library::load(&bundle).unwrap();
        library.on_message(|_| {});
        library.record(pleach::Brains::all(), |_| {});
        let mut brain = library.spawn("t", Spawn::new()).unwrap();
        brain.tick(0.1).unwrap();
        let save = Save::from_json(&brain.save().unwrap().to_json()).unwrap();
        let mut brain = library.spawn("t", Spawn::new().restore(save)).unwrap();
        brain.tick(0.1).unwrap();
        library.reload(&bundle, [&mut brain]).unwrap();
        (brain.tick(0.1).unwrap(), brain.running().count())
    });
    assert_eq!(status, (Status::Running, 256));
}

/// The window's thread has 8 MB on every system; the threads that it starts have their usual size.
#[test]
#[cfg(feature = "editor")]
fn the_window_edits_and_plays_the_deepest_project() {
    use eframe::egui::{Key, Modifiers};
    on_stack(8, || {
        let folder = deepest();
        let mut window = crate::window::Window::open(folder.root());
        window.key(Key::F6).key(Key::F6).sees("at the bottom");
        window.command("select every").command("disable or").press(Modifiers::COMMAND, Key::S);
        assert!(folder.read("trees/t.json").contains("\"disabled\": true"));
    });
}
