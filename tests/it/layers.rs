//! Who may import whom, as `docs/architecture.md` says.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

/// Each file of `src/` as its module's path, with its code apart from comments and unit tests.
fn sources() -> Vec<(Vec<String>, String)> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let files = walkdir::WalkDir::new(&root).into_iter().map(|entry| entry.unwrap().into_path());
    let read = |file: std::path::PathBuf| {
        let within = file.strip_prefix(&root).unwrap().with_extension("");
        let module = within
            .iter()
            .map(|part| part.to_str().unwrap().to_owned())
            .filter(|part| part != "mod");
        let text = std::fs::read_to_string(&file).unwrap();
        let code = text
            .lines()
            .take_while(|line| *line != "#[cfg(test)]")
            .filter(|line| !line.trim().starts_with("//"));
        (module.collect(), code.collect())
    };
    files.filter(|file| file.extension().is_some_and(|end| end == "rs")).map(read).collect()
}

/// Every path that `code` begins with `crate::` or `super::`, from the crate's root. One in braces is
/// followed for one more name.
fn imports(module: &[String], code: &str) -> Vec<Vec<String>> {
    let is_letter = |letter: char| letter.is_alphanumeric() || letter == '_';
    let starts = ["crate::", "super::"].into_iter().flat_map(|lead| code.match_indices(lead));
    let mut found = Vec::new();
    for (at, _) in starts.filter(|(at, _)| !code[..*at].ends_with(':')) {
        let (written, rest) = code[at..]
            .split_at(code[at..].find(|letter| !is_letter(letter) && letter != ':').unwrap());
        let mut path = module.to_vec();
        for part in written.split("::").filter(|part| !part.is_empty()) {
            match part {
                "crate" => path.clear(),
                "super" => drop(path.pop()),
                name => path.push(name.to_owned()),
            }
        }
        let list = rest.strip_prefix('{').map_or("", |list| list.split('}').next().unwrap());
        let names = list.split(',').map(|name| {
            String::from_iter(name.trim().chars().take_while(|letter| is_letter(*letter)))
        });
        found.extend(names.map(|name| [path.clone(), vec![name]].concat()));
    }
    found
}

/// Who imports whom, among the parts that `part_of` sorts modules into.
fn graph(part_of: impl Fn(&[String]) -> Option<String>) -> BTreeMap<String, BTreeSet<String>> {
    let mut graph = BTreeMap::<_, BTreeSet<_>>::new();
    for (module, code) in sources() {
        let Some(own) = part_of(&module) else { continue };
        let others = imports(&module, &code).into_iter().filter_map(|path| part_of(&path));
        graph.entry(own.clone()).or_default().extend(others.filter(|other| *other != own));
    }
    graph
}

/// The parts that stand in a ring or import one.
fn rings(mut graph: BTreeMap<String, BTreeSet<String>>) -> Vec<String> {
    let imports_none = |graph: &BTreeMap<String, BTreeSet<String>>| {
        let found =
            graph.iter().find(|(_, others)| !others.iter().any(|other| graph.contains_key(other)));
        found.map(|(part, _)| part.clone())
    };
    while let Some(lowest) = imports_none(&graph) {
        graph.remove(&lowest);
    }
    graph.into_keys().collect()
}

/// The runtime's layers, lowest first.
const RUNTIME_LAYERS: [&str; 13] = [
    "report",
    "protocol",
    "sandbox",
    "load",
    "save",
    "recording",
    "state",
    "tick",
    "kinds",
    "brain",
    "library",
    "link",
    "tooling",
];

/// Which of the runtime's files imports which, by their paths below `runtime/`. A folder's `mod.rs`
/// counts as importing all that the folder holds, so a name that it re-exports cannot hide a ring.
fn runtime_files(sources: &[(Vec<String>, String)]) -> BTreeMap<String, BTreeSet<String>> {
    let files = BTreeSet::from_iter(sources.iter().map(|(module, _)| module.as_slice()));
    let file_of = |path: &[String]| {
        let file =
            (1..=path.len()).rev().map(|end| &path[..end]).find(|file| files.contains(file))?;
        (file[0] == "runtime").then(|| file[1..].join("/"))
    };
    let mut graph = BTreeMap::<_, BTreeSet<_>>::new();
    for (module, code) in sources {
        let Some(own) = file_of(module) else { continue };
        let others = imports(module, code).into_iter().filter_map(|path| file_of(&path));
        graph.entry(own.clone()).or_default().extend(others.filter(|other| *other != own));
        if let Some(folder) = file_of(&module[..module.len() - 1]) {
            graph.entry(folder).or_default().insert(own);
        }
    }
    graph
}

/// What is wrong with a graph of imports, given its layers from the lowest.
fn layer_faults(files: BTreeMap<String, BTreeSet<String>>, layers: &[&str]) -> Vec<String> {
    let height = |file: &str| layers.iter().position(|layer| file.split('/').next() == Some(layer));
    let mut faults = Vec::new();
    // The file with the empty name is `runtime/mod.rs`, which stands above every layer.
    for (file, others) in files.iter().filter(|(file, _)| !file.is_empty()) {
        let Some(own) = height(file) else {
            faults.push(format!("{file} is in no layer"));
            continue;
        };
        for other in others.iter().filter(|other| height(other).is_none_or(|other| other > own)) {
            faults.push(format!("{file} imports \"{other}\" from above"));
        }
    }
    let ring = rings(files);
    if !ring.is_empty() {
        faults.push(format!("these stand in a ring or import one: {ring:?}"));
    }
    faults
}

#[test]
fn the_runtimes_files_form_no_ring_and_import_only_from_lower_layers() {
    let files = runtime_files(&sources());
    assert!(files["kinds/invert"].contains("kinds/decorator"));
    assert!(files["brain/instance"].contains("tick/passes"));
    assert_eq!(layer_faults(files, &RUNTIME_LAYERS), [""; 0]);
}

#[test]
fn the_check_of_layers_finds_a_ring_a_wrong_order_and_a_stray_file() {
    let faults = |changed: &[(&str, &str)]| {
        let mut files = BTreeMap::from([
            ("runtime", ""),
            ("runtime/low", ""),
            ("runtime/low/a", ""),
            ("runtime/low/b", "use super::a::A;"),
            ("runtime/high", "use crate::runtime::low::b::B;"),
        ]);
        files.extend(changed.iter().copied());
        let source = |(file, code): (&str, &str)| {
            (file.split('/').map(str::to_owned).collect(), code.to_owned())
        };
        layer_faults(
            runtime_files(&Vec::from_iter(files.into_iter().map(source))),
            &["low", "high"],
        )
    };
    assert_eq!(faults(&[]), [""; 0]);
    let ring = r#"these stand in a ring or import one: ["", "high", "low", "low/a", "low/b"]"#;
    assert_eq!(faults(&[("runtime/low/a", "use super::{b, c};")]), [ring]);
    assert_eq!(faults(&[("runtime/low/a", "use super::Reexported;")]), [ring]);
    assert_eq!(
        faults(&[("runtime/low/c", "use crate::runtime::high::High;")]),
        [r#"low/c imports "high" from above"#]
    );
    assert_eq!(faults(&[("runtime/stray", "")]), ["stray is in no layer"]);
}

/// A method needs no import, so one that is added from another file would be a dependency that no check sees.
#[test]
fn the_walk_has_methods_only_in_its_own_file() {
    let adds_methods = |code: &str| code.contains("impl Walk<") || code.contains("> Walk<");
    let files = sources()
        .into_iter()
        .filter(|(module, code)| module.starts_with(&["runtime".to_owned()]) && adds_methods(code));
    assert_eq!(Vec::from_iter(files.map(|(module, _)| module.join("/"))), ["runtime/tick/walk"]);
}

/// The top-level modules, lowest first.
const MODULES: [&str; 20] = [
    "chance", "prefetch", "locale", "tree", "nav", "runtime", "api", "words", "scene", "sim",
    "analysis", "yarn", "project", "explore", "debug", "export", "import", "merge", "editor",
    "cli",
];

#[test]
fn top_level_modules_import_only_from_lower_ones_and_navigation_stands_alone() {
    // A name that begins with a capital is one that `lib.rs` re-exports from the runtime.
    let modules = graph(|path| match path.first()?.as_str() {
        "lib" | "main" => None,
        "trace" | "mlua" => Some("runtime".to_owned()),
        name if name.starts_with(char::is_uppercase) => Some("runtime".to_owned()),
        name => Some(name.to_owned()),
    });
    assert_eq!(Vec::from_iter(&modules["nav"]), ["chance", "prefetch"]);
    assert_eq!(layer_faults(modules, &MODULES), [""; 0]);
}

#[test]
fn the_editor_has_no_ring_and_no_pane_imports_another() {
    let parts = graph(|path| match path {
        [editor, panes, pane, ..]
            if editor == "editor" && panes == "panes" && pane.starts_with(char::is_lowercase) =>
        {
            Some(format!("pane {pane}"))
        }
        [editor, part, ..] if editor == "editor" => Some(part.clone()),
        _ => None,
    });
    let panes = Vec::from_iter(parts.iter().filter(|(part, _)| part.starts_with("pane ")));
    assert!(panes.len() >= 16);
    for (pane, others) in panes {
        assert!(others.contains("studio") || pane == "pane manual", "{pane}");
        let is_above = |other: &&String| {
            other.starts_with("pane ")
                || ["panes", "dialogs", "dispatch", "dock"].contains(&other.as_str())
        };
        assert_eq!(others.iter().find(is_above), None, "{pane}");
    }
    assert_eq!(rings(parts), [""; 0]);
}

#[test]
fn only_the_disk_module_writes_to_a_users_folders() {
    let ways = [
        "fs::write",
        "fs::rename",
        "fs::copy",
        "fs::remove_",
        "File::create",
        "File::options",
        "OpenOptions",
        ".persist",
    ];
    let writes = |code: &String| ways.iter().any(|way| code.contains(way));
    let writers = sources().into_iter().filter(|(_, code)| writes(code));
    // The editor's two keep locks and crash reports in Pleach's own data folder.
    assert_eq!(
        Vec::from_iter(BTreeSet::from_iter(writers.map(|(module, _)| module.join("/")))),
        ["editor/crash", "editor/workspace/recovery", "project/disk", "project/disk/journal"]
    );
}
