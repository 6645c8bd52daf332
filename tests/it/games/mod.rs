//! Exports, and the two runtimes that play them.
//!
//! Lua runs in the built-in 5.4, and in each interpreter that `PLEACH_LUAS` names.

mod agreement;
mod export;
mod hosts;
mod lua_runtime;
mod saves;

use std::process::Command;

use pleach::mlua;

use crate::support::*;

/// The folder's project, exported with its Lua files into `out`.
#[track_caller]
fn export(folder: &Folder, more: &[&str]) -> pleach::Bundle {
    let done = folder.pleach(&[&["export", "--lua", "--out", "out"], more].concat());
    assert_eq!(done.code, 0, "{}", done.err);
    pleach::Bundle::from_json(&folder.read("out/bundle.json")).unwrap()
}

/// Runs `source` in the built-in Lua, where it can require what was exported. Returns its result.
fn in_built_in_lua(folder: &Folder, source: &str) -> String {
    let lua = mlua::Lua::new();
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
    [("built in".to_owned(), in_built_in_lua(folder, source))]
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
