//! A project in a temporary folder, and ways to run it.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;

use pleach::explore::Playthrough;
use pleach::project::{Project, check};
use proptest::test_runner::{Config, RngAlgorithm, TestRng, TestRunner};
use serde_json::{Value, json};

/// A build for Windows that was made on Linux has this path without a drive, so it is completed.
pub fn repository() -> &'static Path {
    static ROOT: LazyLock<PathBuf> =
        LazyLock::new(|| std::path::absolute(env!("CARGO_MANIFEST_DIR")).unwrap());
    &ROOT
}

/// The names of the sample scenes. A loop over them is sure to have something to test.
pub fn sample_scenes(samples: &Project) -> Vec<&str> {
    let names: Vec<_> = samples.names(pleach::tree::FileKind::Scene).collect();
    assert!(names.len() >= 10, "{names:?}");
    names
}

/// Lua whose few steps each take long, so that only the watchdog can end it.
pub const SLOW_CALL: &str =
    "local a, b = ('a'):rep(1000):rep(5000), ('a'):rep(1000):rep(5000) while not (a < b) do end";

/// The same cases in every run.
pub fn seeded(cases: u32) -> TestRunner {
    let config = Config { cases, failure_persistence: None, ..Config::default() };
    TestRunner::new_with_rng(config, TestRng::deterministic_rng(RngAlgorithm::ChaCha))
}

/// `base` with the fields of `more`.
pub fn with(mut base: Value, more: Value) -> Value {
    base.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
    base
}

pub fn tree_file(root: Value) -> Value {
    json!({ "format": "pleach-tree", "version": 3, "loop": false, "root": root })
}

pub fn action(id: &str, script: &str, params: Value) -> Value {
    json!({ "id": id, "kind": "action", "script": script, "params": params })
}

pub fn parent(kind: &str, children: impl IntoIterator<Item = Value>) -> Value {
    json!({ "kind": kind, "children": Vec::from_iter(children) })
}

/// A node of Yarn. Further headers may follow the title, each on its line.
pub fn yarn_node(title: &str, body: &str) -> String {
    format!("title: {title}\n---\n{body}\n===\n")
}

pub struct Folder(tempfile::TempDir);

impl Folder {
    pub fn new() -> Self {
        Self(tempfile::Builder::new().prefix("pleach é ").tempdir().unwrap())
    }

    /// Scene `s`, in which agent `a` runs tree `t` once.
    pub fn with_root(root: Value) -> Self {
        let folder = Self::new();
        folder.tree("t", root).scene(json!({}));
        folder
    }

    pub fn root(&self) -> &Path {
        self.0.path()
    }

    pub fn path(&self, path: &str) -> PathBuf {
        self.root().join(path)
    }

    pub fn write(&self, path: &str, bytes: impl AsRef<[u8]>) -> &Self {
        std::fs::create_dir_all(self.path(path).parent().unwrap()).unwrap();
        std::fs::write(self.path(path), bytes).unwrap();
        self
    }

    pub fn read(&self, path: &str) -> String {
        std::fs::read_to_string(self.path(path)).unwrap()
    }

    pub fn json(&self, path: &str, data: &Value) -> &Self {
        self.write(path, serde_json::to_string_pretty(data).unwrap())
    }

    pub fn tree(&self, name: &str, root: Value) -> &Self {
        self.json(&format!("trees/{name}.json"), &tree_file(root))
    }

    pub fn script(&self, name: &str, source: &str) -> &Self {
        self.write(&format!("lua/{name}.lua"), source)
    }

    pub fn yarn(&self, name: &str, text: &str) -> &Self {
        self.write(&format!("assets/dialogue/{name}.yarn"), text)
    }

    /// Writes scene `s`: agent `a` on tree `t`, unless `fields` say otherwise.
    pub fn scene(&self, fields: Value) -> &Self {
        let base = json!({ "format": "pleach-scene", "version": 1, "agents": [{ "name": "a", "trees": ["t"], "at": [0.5, 0.5] }] });
        self.json("assets/scenes/s.json", &with(base, fields))
    }

    pub fn project(&self) -> Project {
        Project::open(self.root()).unwrap()
    }

    pub fn problems(&self) -> Vec<String> {
        let shown = |problem: &pleach::tree::Problem| format!("{:?}: {problem}", problem.severity);
        check(&self.project()).problems.iter().map(shown).collect()
    }

    pub fn run(&self, ticks: u64) -> Trace {
        Trace::of(&self.project(), "s", 1, ticks)
    }

    pub fn pleach(&self, args: &[&str]) -> Output {
        pleach_in(self.root(), args)
    }
}

pub struct Output {
    pub code: i32,
    pub out: String,
    pub err: String,
}

pub fn pleach_in(folder: &Path, args: &[&str]) -> Output {
    let mut command = Command::new(env!("CARGO_BIN_EXE_pleach"));
    let output = command
        .args(args)
        .current_dir(folder)
        .env_remove("DISPLAY")
        .env_remove("WAYLAND_DISPLAY")
        .output()
        .unwrap();
    let text = |bytes| String::from_utf8(bytes).unwrap();
    Output {
        code: output.status.code().unwrap(),
        out: text(output.stdout),
        err: text(output.stderr),
    }
}

#[derive(Debug, Default, PartialEq)]
pub struct Trace(pub Vec<Value>);

impl Trace {
    pub fn of(project: &Project, scene: &str, seed: u64, ticks: u64) -> Self {
        let mut play = Playthrough::new(project, scene, seed).unwrap();
        let mut trace = Self::more(&mut play, ticks);
        play.simulation.record_finals();
        trace.0.extend(Self::more(&mut play, 0).0);
        trace
    }

    pub fn more(play: &mut Playthrough, ticks: u64) -> Self {
        (0..ticks).for_each(|_| play.step().unwrap());
        Self(play.take_records().iter().map(|record| record.to_json()).collect())
    }

    pub fn parse(lines: &str) -> Self {
        Self(lines.lines().map(|line| serde_json::from_str(line).unwrap()).collect())
    }

    pub fn all(&self, kind: &str) -> Vec<&Value> {
        self.0.iter().filter(|record| record["type"] == kind).collect()
    }

    /// One text field of each record of a type.
    pub fn texts(&self, kind: &str, field: &str) -> Vec<&str> {
        self.all(kind).into_iter().map(|record| record[field].as_str().unwrap()).collect()
    }

    pub fn prints(&self) -> Vec<&str> {
        assert_eq!(self.texts("error", "message"), [""; 0]);
        self.texts("print", "text")
    }

    /// The tick and the status of each exit of a node.
    pub fn exits(&self, node: &str) -> Vec<(u64, &str)> {
        let exits = self.all("exit").into_iter().filter(|record| record["node"] == node);
        exits
            .map(|record| (record["tick"].as_u64().unwrap(), record["status"].as_str().unwrap()))
            .collect()
    }

    pub fn last(&self, agent: &str) -> &Value {
        self.all("final").into_iter().find(|record| record["agent"] == agent).unwrap()
    }

    pub fn position(&self, agent: &str) -> (f64, f64) {
        (self.last(agent)["x"].as_f64().unwrap(), self.last(agent)["y"].as_f64().unwrap())
    }
}

/// Asserts that exactly one line holds all of `parts`.
#[track_caller]
pub fn assert_one(lines: &[impl AsRef<str> + std::fmt::Debug], parts: &[&str]) {
    let matching =
        lines.iter().filter(|line| parts.iter().all(|part| line.as_ref().contains(part)));
    assert_eq!(matching.count(), 1, "wanted one line with {parts:?} in {lines:#?}");
}
