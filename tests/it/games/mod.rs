//! Exports, and the two runtimes that play them.
//!
//! Lua runs in the built-in 5.4, and in each interpreter that `PLEACH_LUAS` names.

mod agreement;
mod csharp_objects;
mod dialects;
mod export;
mod hand_off;
mod hosts;
mod kit;
mod languages;
mod links;
mod locales;
mod lua_runtime;
mod needs;
mod recordings;
mod saves;
mod starter_talk;
mod stories;
mod tick_rules;
mod together;
mod tokens;
mod whole_saves;
mod worlds;
mod yarn;

use std::cell::RefCell;
use std::process::Command;
use std::rc::Rc;

use pleach::{Bundle, Scene, mlua};
use serde_json::{Value, json};

use crate::support::*;

/// The folder's project, exported with its Lua files into `out`.
#[track_caller]
pub fn export(folder: &Folder, more: &[&str]) -> pleach::Bundle {
    let done = folder.pleach(&[&["export", "--lua", "--out", "out"], more].concat());
    assert_eq!(done.code, 0, "{}", done.err);
    pleach::Bundle::from_json(&folder.read("out/bundle.json")).unwrap()
}

fn shipped(project: &std::path::Path, scene: &str) -> (Bundle, Scene) {
    let out = Folder::new();
    let done =
        pleach_in(project, &["export", "--scene", scene, "--out", out.root().to_str().unwrap()]);
    assert_eq!(done.code, 0, "{}", done.err);
    (
        Bundle::from_json(&out.read("bundle.json")).unwrap(),
        Scene::from_json(&out.read(&format!("{scene}.world.json"))).unwrap(),
    )
}

/// Runs `source` in a state of the built-in Lua, where it can require what was exported. Returns its result.
fn in_built_in_lua(lua: &mlua::Lua, folder: &Folder, source: &str) -> String {
    let preload: mlua::Table = lua.load("package.preload").eval().unwrap();
    for name in ["pleach", "bundle"] {
        preload
            .set(
                name,
                lua.load(folder.read(&format!("out/{name}.lua")))
                    .set_name(name)
                    .into_function()
                    .unwrap(),
            )
            .unwrap();
    }
    lua.load(source).set_name("game").eval().unwrap_or_else(|error| panic!("{error}"))
}

/// A state of the built-in Lua that has the `debug` library too.
fn lua_with_debug() -> mlua::Lua {
    // SAFETY: The chunks that it runs are the tests' and the export's, and use `debug` only to make userdata and to look.
    #[expect(unsafe_code)]
    unsafe {
        mlua::Lua::unsafe_new()
    }
}

/// As [`in_built_in_lua`], in every Lua, each with its name.
fn in_every_lua(folder: &Folder, source: &str) -> Vec<(String, String)> {
    folder.write("out/game.lua", source);
    let outside = |program: &str| {
        let done = Command::new(program)
            .args(["-e", "io.write(dofile('game.lua'))"])
            .current_dir(folder.path("out"))
            .output()
            .unwrap();
        assert!(done.status.success(), "{program}: {}", String::from_utf8_lossy(&done.stderr));
        (program.to_owned(), String::from_utf8(done.stdout).unwrap().replace("\r\n", "\n"))
    };
    let programs = std::env::var("PLEACH_LUAS").unwrap_or_default();
    [("built in".to_owned(), in_built_in_lua(&mlua::Lua::new(), folder, source))]
        .into_iter()
        .chain(programs.split_whitespace().map(outside))
        .collect()
}

#[track_caller]
fn assert_in_every_lua(folder: &Folder, source: &str, expected: &str) {
    for (lua, result) in in_every_lua(folder, source) {
        assert_eq!(result, expected, "in {lua}");
    }
}

/// Collects the lines of a recording.
#[derive(Clone, Default)]
pub struct Lines(Rc<RefCell<Vec<String>>>);

impl Lines {
    pub fn writer(&self) -> impl FnMut(&str) + 'static {
        let lines = self.0.clone();
        move |line| lines.borrow_mut().push(line.to_owned())
    }

    pub fn text(&self) -> String {
        self.0.borrow().iter().flat_map(|line| [line, "\n"]).collect()
    }
}

/// A line without what Lua cannot tell apart, and without the words of errors, which each Lua has its own of.
fn comparable(line: &str) -> Value {
    fn plain(value: &Value) -> Value {
        match value {
            Value::Number(number) => json!(number.as_f64()),
            Value::Array(items) if !items.is_empty() => items.iter().map(plain).collect(),
            Value::Array(_) => Value::Null,
            Value::Object(fields) => {
                let has_words = |key: &str| {
                    (value["what"] == "error" && matches!(key, "message" | "line"))
                        || (value["raised"] == true && key == "value")
                };
                let fields = fields
                    .iter()
                    .filter(|(key, _)| !has_words(key))
                    .map(|(key, item)| (key.clone(), plain(item)));
                let mut fields =
                    serde_json::Map::from_iter(fields.filter(|(_, item)| !item.is_null()));
                fields.sort_keys();
                if fields.is_empty() { Value::Null } else { fields.into() }
            }
            other => other.clone(),
        }
    }
    plain(&serde_json::from_str(line).unwrap_or_else(|fault| panic!("{fault}: {line}")))
}

/// Tree `t`: while he has gold, a guard drinks; else he is paid, walks to the gate, and rests.
pub fn guard() -> Folder {
    let named = |id: &str, name: &str, script: &str, params| {
        with(action(id, script, params), json!({ "name": name }))
    };
    let drink = with(
        named("drink", "Drink", "std/wait", json!({ "seconds": 1000 })),
        json!({ "when": "bb.gold >= 5" }),
    );
    let round = [
        named("pay", "Pay", "std/add", json!({ "key": "gold", "amount": 1 })),
        named("walk", "Walk", "std/move_to", json!({ "target": "gate" })),
        named("rest", "Rest", "rest", json!({})),
    ];
    let round = with(parent("sequence", round), json!({ "id": "round" }));
    let root = with(
        parent("selector", [drink, round]),
        json!({ "id": "root", "mode": "priority", "interrupt": true }),
    );
    let folder = Folder::new();
    folder.json(
        "trees/t.json",
        &with(tree_file(root), json!({ "blackboard": { "gold": { "default": 2 } } })),
    );
    folder.script("rest", "function update() bb.rested = 'well' end");
    folder
}

/// The guard's game. Its fault is that no walk ever ends.
pub const GUARD_HOST: &str = "local function person(x)
      return { x = x, y = 1, moving = true, move_to = function() end, stop = function() end }
    end ";

pub fn spawn_guards<const N: usize>(
    library: &pleach::Library,
    names: [&str; N],
) -> [pleach::Brain; N] {
    let person: mlua::Function =
        library.lua().load(format!("{GUARD_HOST} return person")).eval().unwrap();
    names.map(|name| {
        let agent: mlua::Value = person.call(name.len()).unwrap();
        library.spawn("t", pleach::Spawn::new().agent(agent).name(name)).unwrap()
    })
}
