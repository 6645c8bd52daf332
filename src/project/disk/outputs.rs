//! The files that are written where the user says, and how each kind is told from his own work.

use std::fs::File;
use std::io::{BufReader, Read};
use std::path::Path;

use serde::Deserialize;

use crate::project::files::real_path;
use crate::project::scan;
use crate::tree::{FileKind, Json};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Output {
    Trace,
    Run,
    Recording,
    Junit,
    Sweep,
    /// A sweep's runs, as CSV.
    Runs,
    Proof,
    Schema,
    Picture,
    Bundle,
    World,
    /// A whole game's save.
    Game,
    /// The exported `bundle.lua` or `pleach.lua`.
    Lua,
    /// A bundle as a resource of Godot's.
    Godot,
    /// Unsaved edits, in the user's data folder.
    Recovery,
}

const TRACE_TYPES: [&str; 9] =
    ["enter", "exit", "event", "print", "error", "notify", "broken", "note", "final"];

/// The fields by which a file's first JSON value shows what it is.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Header {
    format: String,
    /// A trace's records have these two.
    tick: Option<u64>,
    #[serde(rename = "type")]
    kind: Json,
    /// A schema has these.
    properties: Json,
}

/// Empty if the file does not begin with a JSON object of this shape.
fn header(path: &Path) -> Header {
    let read = |file| {
        Header::deserialize(&mut serde_json::Deserializer::from_reader(BufReader::new(file))).ok()
    };
    File::open(path).ok().and_then(read).unwrap_or_default()
}

/// The first lines of a file, without their indentation.
fn first_lines(path: &Path) -> Vec<String> {
    const BYTES: u64 = 1024;
    let mut bytes = Vec::new();
    if File::open(path).and_then(|file| file.take(BYTES).read_to_end(&mut bytes)).is_err() {
        return Vec::new();
    }
    String::from_utf8_lossy(&bytes).lines().take(3).map(|line| line.trim().to_owned()).collect()
}

/// The kind of file that the project in `root` would take this one for. Both are real paths.
fn kind_at(root: &Path, real: &Path) -> Option<FileKind> {
    FileKind::ALL.into_iter().find(|kind| {
        let inner = real.strip_prefix(real_path(&root.join(kind.folder())));
        inner.is_ok_and(|inner| scan::name_of(*kind, &inner.to_string_lossy()).is_some())
    })
}

impl Output {
    fn title(self) -> &'static str {
        match self {
            Self::Trace => "a trace",
            Self::Run => "a run",
            Self::Game => "a saved game",
            Self::Recording => "a recording",
            Self::Junit => "a JUnit report of Pleach's",
            Self::Sweep => "a sweep's report",
            Self::Runs => "a table of a sweep's runs",
            Self::Proof => "a proof's report",
            Self::Schema => "one of Pleach's schemas",
            Self::Picture => "a picture that Pleach has saved",
            Self::Bundle | Self::World | Self::Lua | Self::Godot => "an export",
            Self::Recovery => "a file of unsaved edits",
        }
    }

    /// Whether the file at `path` is one of this kind that Pleach has written.
    pub fn is_at(self, path: &Path) -> bool {
        let has_format = |name: &str| header(path).format == name;
        let has_line = |start: &str, end: &str| {
            first_lines(path).iter().any(|line| line.starts_with(start) && line.ends_with(end))
        };
        path.is_file()
            && match self {
                Self::Game => has_format("pleach-game"),
                Self::Run => has_format("pleach-run"),
                Self::Recording => has_format("pleach-recording"),
                Self::Sweep => has_format("pleach-sweep"),
                Self::Runs => csv::Reader::from_path(path).is_ok_and(|mut table| {
                    table.headers().is_ok_and(|columns| {
                        columns.get(0) == Some("seed")
                            && columns.iter().next_back() == Some("seconds")
                    })
                }),
                Self::Proof => has_format("pleach-proof"),
                Self::Bundle => has_format("pleach-bundle"),
                Self::World => has_format("pleach-world"),
                Self::Recovery => has_format("pleach-recovery"),
                Self::Trace => {
                    let record = header(path);
                    let is_one_line = has_line("{\"tick\":", "");
                    let is_known = TRACE_TYPES.iter().any(|known| record.kind == *known);
                    is_one_line && record.tick.is_some() && is_known
                }
                Self::Schema => {
                    let format = &header(path).properties["format"]["const"];
                    format == "pleach-tree" || format == "pleach-scene"
                }
                Self::Junit => ["playtests", "proof"]
                    .iter()
                    .any(|suite| has_line(&format!("<testsuite name=\"{suite}\" tests="), ">")),
                Self::Picture => has_line("<svg ", " font-family=\"Ubuntu, Arial, sans-serif\">"),
                Self::Godot => has_line("[gd_resource type=\"PleachBundle\"", "]"),
                Self::Lua => has_line("-- Written by `pleach export", "an export overwrites it."),
            }
    }

    /// Why this output must not be written at `real`, as words to follow its path.
    pub(super) fn objection(self, root: &Path, real: &Path) -> Option<String> {
        let length = real.metadata().ok().map(|file| file.len());
        let is_other = length.is_some_and(|length| length > 0) && !self.is_at(real);
        let why = match kind_at(root, real) {
            // A game may keep the exported runtime among its other Lua.
            Some(FileKind::Script) if self == Self::Lua && !is_other => return None,
            Some(FileKind::Start) if self == Self::Game && !is_other => return None,
            Some(kind) if length.is_some() => format!("is a {} of the project", kind.word()),
            Some(kind) => format!("would be taken for a {} of the project", kind.word()),
            None if is_other => format!("is there already, and is not {}", self.title()),
            None => return None,
        };
        Some(format!("{why}; choose another path"))
    }
}
