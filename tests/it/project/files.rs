//! Reading and saving trees, scenes and scripts.

use pleach::scene::Scene;
use pleach::tree::Tree;
use pleach::{Bundle, Library, Spawn, Status};
use serde_json::json;

use crate::support::*;

const TREE: &str = r#"{
  "format": "pleach-tree",
  "version": 1,
  "root": { "kind": "sequence", "children": [
    { "kind": "action", "script": "std/wait", "params": { "seconds": 3, "a": 1 } }
  ] }
}"#;

fn refusal(text: &str) -> (Option<u32>, String) {
    let fault = Tree::read(text).unwrap_err();
    (fault.line, fault.message)
}

#[test]
fn a_file_as_people_save_it_is_the_same_document() {
    let clean = Tree::read(TREE).unwrap().write();
    let reordered = TREE
        .replace("\"seconds\": 3, \"a\": 1", "\"a\": 1, \"seconds\": 3.0")
        .replace("\"version\": 1", "\"version\": 1.0");
    for text in [format!("\u{feff}{TREE}"), TREE.replace('\n', "\r\n"), reordered, clean.clone()] {
        assert_eq!(Tree::read(&text).unwrap().write(), clean);
    }
}

#[test]
fn what_is_ambiguous_is_refused_with_its_line_and_cause() {
    for (from, to, line, cause) in [
        ("\"a\": 1 }", "\"a\": 1, }", 5, "trailing comma"),
        ("\"root\"", "// the root\n\"root\"", 4, "no comments"),
        ("\"a\": 1", "\"seconds\": 1", 5, "\"seconds\" is given twice"),
        ("\"kind\": \"action\"", "\"kind\": \"acton\"", 5, "did you mean \"action\"?"),
        ("\"kind\": \"action\", ", "", 5, "\"kind\" is missing"),
        (
            "\"script\"",
            "\"recheck\": \"yes\", \"script\"",
            5,
            "\"recheck\": expected true or false, but found the text \"yes\"",
        ),
        ("\"kind\"", "\"id\": \"x\", \"kind\"", 5, "two nodes have the id \"x\""),
        ("\"version\": 1", "\"version\": \"1\"", 3, "must be a number such as 1"),
        ("\"version\": 1", "\"version\": 4", 3, "newer"),
        ("pleach-tree", "pleach-scene", 2, "not \"pleach-tree\""),
        ("3,", "{ \"expr\": 3 },", 5, "an expression is Lua in quotes"),
    ] {
        let (found, message) = refusal(&TREE.replace(from, to));
        assert!(found == Some(line) && message.contains(cause), "{to}: line {found:?}: {message}");
    }
}

#[test]
fn a_missing_id_derives_from_the_position_and_is_saved() {
    let saved = Tree::read(TREE).unwrap().write();
    assert!(saved.contains("\"id\": \"root\"") && saved.contains("\"id\": \"root.1\""), "{saved}");
    let clash =
        Tree::read(&TREE.replace("\"kind\": \"action\"", "\"id\": \"root\", \"kind\": \"action\""))
            .unwrap();
    assert_eq!(clash.nodes().map(|node| node.id.as_str()).collect::<Vec<_>>(), ["root_", "root"]);
}

#[test]
fn unknown_fields_and_drafts_survive_a_save() {
    let file = json!({
        "format": "pleach-tree", "version": 3, "owner": { "team": "quests" },
        "blackboard": { "gold": { "type": "coins", "unit": "g" } },
        "root": { "id": "a", "kind": "sequence", "tint": [1, 2.5, null], "name": "\"]]\n中" },
        "drafts": [{ "id": "b", "kind": "selector" }],
        "layout": { "zoom": 2 },
    });
    let saved: serde_json::Value =
        serde_json::from_str(&Tree::read(&file.to_string()).unwrap().write()).unwrap();
    assert_eq!(saved, file);

    let file = json!({ "format": "pleach-scene", "version": 3, "x": 1, "map": { "y": 2 }, "clock": { "z": 3 }, "agents": [{ "name": "a", "w": 4 }] });
    assert_eq!(
        serde_json::from_str::<serde_json::Value>(&Scene::read(&file.to_string()).unwrap().write())
            .unwrap(),
        file
    );
}

#[test]
fn trees_past_a_limit_are_refused_by_name_and_those_at_it_are_read() {
    let nested = |depth: usize| {
        let root = r#"{"kind":"invert","children":["#.repeat(depth - 1)
            + r#"{"kind":"sequence"}"#
            + &"]}".repeat(depth - 1);
        format!(r#"{{"format":"pleach-tree","version":1,"root":{root}}}"#)
    };
    let deepest = Tree::read(&nested(128)).unwrap();
    assert_eq!(Tree::read(&deepest.write()).unwrap(), deepest);
    assert!(refusal(&nested(129)).1.contains("limit of 128"));
    assert!(refusal(&nested(100_000)).1.contains("the limit is 128"));
    let wide = tree_file(parent("sequence", vec![json!({ "kind": "sequence" }); 50_000]));
    assert!(refusal(&wide.to_string()).1.contains("limit of 50000"));
}

#[test]
fn scripts_are_found_under_unicode_names_and_unity_endings_and_a_projects_own_wins() {
    let steps =
        ["任务/守 卫", "unity", "plain", "std/say"].map(|script| action(script, script, json!({})));
    let folder = Folder::with_root(parent("sequence", steps));
    for (path, word) in
        [("任务/守 卫.lua", 1), ("unity.lua.txt", 2), ("plain.txt", 3), ("std/say.lua", 4)]
    {
        folder.write(
            &format!("lua/{path}"),
            format!("\u{feff}function enter()\r\n  print({word})\r\nend\r\n"),
        );
    }
    assert_eq!(folder.run(1).prints(), ["1", "2", "3", "4"]);
}

#[test]
fn files_that_cannot_be_read_are_named_with_the_cause() {
    let folder = Folder::with_root(action("n", "../outside", json!({})));
    folder
        .write("outside.lua", "")
        .write("lua/latin.lua", b"\n-- caf\xe9")
        .write("lua/huge.lua", " ".repeat(1 << 20) + " ");
    folder.script("twice", "").write("lua/twice.lua.txt", "").write("trees/empty.json", "");
    let problems = folder.problems();
    assert_one(&problems, &["no script \"../outside\""]);
    assert_one(&problems, &["lua/latin.lua:2:", "not UTF-8"]);
    assert_one(&problems, &["lua/huge.lua", "limit of 1 MB"]);
    assert_one(&problems, &["lua/twice.lua.txt", "lua/twice.lua has the same name"]);
    assert_one(&problems, &["trees/empty.json", "empty"]);
}

#[test]
fn files_of_format_version_1_still_open_whole_and_run() {
    let (tree, scene) =
        (include_str!("../../fixtures/v1/tree.json"), include_str!("../../fixtures/v1/scene.json"));
    let data = |text: &str| serde_json::from_str::<serde_json::Value>(text).unwrap();
    let upgraded = |text: &str| with(data(text), json!({ "version": 3 }));
    assert_eq!(data(&Tree::read(tree).unwrap().write()), upgraded(tree));
    assert_eq!(data(&Scene::read(scene).unwrap().write()), upgraded(scene));

    let library =
        Library::load(&Bundle::from_json(include_str!("../../fixtures/v1/bundle.json")).unwrap())
            .unwrap();
    let mut brain = library.spawn("every kind", Spawn::new()).unwrap();
    assert_eq!((0..50).map(|_| brain.tick(0.5).unwrap()).last(), Some(Status::Success));
    assert_eq!(brain.bb().get::<i32>("gold").unwrap(), 7);
}

#[test]
fn a_tree_and_a_scene_of_version_2_still_open_whole() {
    let (tree, scene) =
        (include_str!("../../fixtures/v2/tree.json"), include_str!("../../fixtures/v2/scene.json"));
    let upgraded = |text: &str| text.replacen("\"version\": 2", "\"version\": 3", 1);
    assert_eq!(
        (Tree::read(tree).unwrap().write(), Scene::read(scene).unwrap().write()),
        (upgraded(tree), upgraded(scene))
    );
}

#[test]
fn a_project_saved_on_windows_runs_as_a_clean_one_does() {
    let [clean, saved] = [false, true].map(|is_windows| {
        let folder = Folder::with_root(action("n", "où est/ça", json!({ "n": 3 })));
        folder.script(
            "où est/ça",
            "function enter()\n  print([[a\nb]], params.n, bb.k)\n  error('here')\nend",
        );
        folder.scene(
            json!({ "agents": [{ "name": "a", "count": 2, "trees": ["t"], "bb": { "k": 3 } }] }),
        );
        for path in ["trees/t.json", "assets/scenes/s.json", "lua/où est/ça.lua"]
            .into_iter()
            .filter(|_| is_windows)
        {
            let text = folder
                .read(path)
                .replace(": 3", ": 3.0")
                .replace(": 2", ": 2.0")
                .replace('\n', "\r\n");
            folder.write(path, format!("\u{feff}{text}"));
        }
        folder.run(2)
    });
    assert_eq!((clean.all("print").len(), &clean), (2, &saved));
}

#[test]
fn a_name_in_the_wrong_case_a_number_in_quotes_and_utf_16_are_named() {
    let folder = Folder::with_root(parent(
        "sequence",
        [action("a", "std/Wait", json!({})), action("b", "std/wait", json!({ "seconds": "3" }))],
    ));
    folder.scene(json!({ "agents": [{ "name": "a", "trees": ["T"] }] }));
    folder.write(
        "assets/scenes/fast.json",
        "{\"format\": \"pleach-scene\", \"version\": 1,\n\"tick\": \"0.1\"}",
    );
    folder.write(
        "trees/wide.json",
        Vec::from_iter("\u{feff}{}".encode_utf16().flat_map(u16::to_le_bytes)),
    );
    let problems = folder.problems();
    assert_one(&problems, &["trees/t.json:8,", "\"std/Wait\"", "letter case", "\"std/wait\""]);
    assert_one(&problems, &["trees/t.json:", "must be a number, not \"3\""]);
    assert_one(&problems, &["assets/scenes/s.json:", "\"T\"", "letter case"]);
    assert_one(&problems, &["fast.json:2:", "expected a number, but found the text \"0.1\""]);
    assert_one(&problems, &["wide.json:1:", "not UTF-8"]);
}
