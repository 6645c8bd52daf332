//! The files that are built into the program: the `std/` scripts, the Lua runtime, and new projects.

use std::path::Path;
use std::sync::Arc;

use include_dir::{Dir, include_dir};

use super::{Batch, Replaces, schema};
use crate::api;

static STD: Dir = include_dir!("$CARGO_MANIFEST_DIR/assets/std");
static RUNTIME: Dir = include_dir!("$CARGO_MANIFEST_DIR/assets/runtime");
static IMPORT: Dir = include_dir!("$CARGO_MANIFEST_DIR/assets/import");
static STARTER: [(&str, Dir); 1] = [("", include_dir!("$CARGO_MANIFEST_DIR/assets/starter"))];
static SAMPLES: [(&str, Dir); 7] = [
    ("trees", include_dir!("$CARGO_MANIFEST_DIR/trees")),
    ("lua", include_dir!("$CARGO_MANIFEST_DIR/lua")),
    ("assets/scenes", include_dir!("$CARGO_MANIFEST_DIR/assets/scenes")),
    ("assets/dialogue", include_dir!("$CARGO_MANIFEST_DIR/assets/dialogue")),
    ("assets/playtests", include_dir!("$CARGO_MANIFEST_DIR/assets/playtests")),
    ("assets/languages", include_dir!("$CARGO_MANIFEST_DIR/assets/languages")),
    ("assets/maps", include_dir!("$CARGO_MANIFEST_DIR/assets/maps")),
];

/// What a new project holds.
#[derive(Clone, Copy)]
pub enum Contents {
    Starter,
    Samples,
    /// The sample of this name alone. It may join a project that has other files.
    Template(&'static str),
}

/// Every file below `folder`, by its path from the top of what was embedded.
fn files(folder: &'static Dir) -> Vec<(String, &'static [u8])> {
    let own = folder
        .files()
        .map(|file| (file.path().to_string_lossy().replace('\\', "/"), file.contents()));
    let mut all: Vec<_> = own.chain(folder.dirs().flat_map(files)).collect();
    all.sort();
    all
}

fn modules(folder: &'static Dir) -> impl Iterator<Item = (String, String)> {
    files(folder).into_iter().map(|(path, bytes)| {
        (
            path.trim_end_matches(".lua").to_owned(),
            String::from_utf8_lossy(bytes).replace("\r\n", "\n"),
        )
    })
}

pub fn built_in_scripts() -> impl Iterator<Item = (String, Arc<str>)> {
    modules(&STD).map(|(name, text)| (format!("std/{name}"), text.into()))
}

pub fn runtime_modules() -> impl Iterator<Item = (String, String)> {
    modules(&RUNTIME)
}

/// A script that imports put into a project, in place of one of the other tool's own nodes.
pub fn import_script(name: &str) -> Option<String> {
    let source = IMPORT.get_file(format!("{name}.lua"))?.contents_utf8()?;
    Some(source.replace("\r\n", "\n"))
}

/// Writes a working project into `folder`. If any of its files is there already, writes none.
pub fn create(folder: &Path, contents: Contents) -> Result<(), String> {
    let parts: &'static [(&str, Dir)] = match contents {
        Contents::Starter => &STARTER,
        Contents::Samples | Contents::Template(_) => &SAMPLES,
    };
    let is_wanted = move |(path, _): &(String, &[u8])| match contents {
        Contents::Template(name) => path.split(['/', '.']).next() == Some(name),
        _ => true,
    };
    let own = parts.iter().flat_map(|(place, part)| {
        files(part)
            .into_iter()
            .filter(is_wanted)
            .map(move |(path, bytes)| (folder.join(place).join(path), bytes))
    });
    let mut made = Vec::from(schema::schemas(&folder.join("types")));
    // A game's folder may have settings of its own.
    let settings = Some(folder.join(".vscode").join("settings.json")).filter(|path| !path.exists());
    made.extend(settings.map(|path| (path, schema::editor_settings())));
    made.push((folder.join("types/pleach.lua"), api::STUB.to_owned()));
    made.push((folder.join("types/playtest.lua"), playtest_stub()));
    made.retain(|(path, _)| !(matches!(contents, Contents::Template(_)) && path.exists()));
    let all: Vec<_> =
        own.chain(made.iter().map(|(path, text)| (path.clone(), text.as_bytes()))).collect();
    if let Some((path, _)) = all.iter().find(|(path, _)| path.exists()) {
        return Err(format!(
            "{} is there already; choose a new or an empty folder",
            path.display()
        ));
    }
    let mut batch = Batch::new(folder);
    for (path, bytes) in all {
        batch.write(&path, bytes, Replaces::Nothing)?;
    }
    batch.commit("the making of the project")
}

/// The playtests' prelude without its functions' bodies, for LuaLS.
fn playtest_stub() -> String {
    let lines = api::PLAYTEST_PRELUDE.lines().skip_while(|line| !line.starts_with("---@class"));
    let mut stub = "---@meta\n-- What a Pleach playtest can use.\n".to_owned();
    let mut notes = String::new();
    for line in lines {
        if line.starts_with("---") {
            notes.extend([line, "\n"]);
            continue;
        }
        if line.starts_with("function ")
            && let Some((heading, _)) = line.split_once(')')
        {
            stub.extend(["\n", &notes, heading, ") end\n"]);
        } else if line.is_empty() && !notes.is_empty() {
            stub.extend(["\n", &notes]);
        }
        notes.clear();
    }
    stub
}
