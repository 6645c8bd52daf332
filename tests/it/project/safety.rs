//! Nothing that Pleach writes costs anyone their work.

use pleach::project::{Content, Output, OutputFile};
use pleach::tree::FileId;
use serde_json::json;

use crate::support::*;

fn small() -> Folder {
    let folder = Folder::with_root(action("n", "std/wait", json!({})));
    folder.write("assets/playtests/p.lua", "load_scene('s')").write("notes.txt", "mine");
    folder
}

#[test]
fn no_output_replaces_a_projects_file_or_becomes_one() {
    let folder = small();
    for command in [
        "run s --ticks 1 --trace",
        "run s --ticks 1 --save",
        "test --junit",
        "sweep s --seeds 1..1 --ticks 1 --json",
    ] {
        let write = |path| folder.pleach(&Vec::from_iter(command.split(' ').chain([path])));
        for path in
            ["trees/t.json", "lua/../assets/scenes/s.json", "assets/playtests/p.lua", "notes.txt"]
        {
            let before = folder.read(&path.replace("lua/../", ""));
            assert_one(&[write(path).err], &[path, "choose another path"]);
            assert_eq!(folder.read(&path.replace("lua/../", "")), before);
        }
        assert_one(&[write("trees/new.json").err], &["would be taken for a tree"]);
        let own = command.rsplit('-').next().unwrap();
        assert_eq!([write(own).code, write(own).code], [0, 0], "{command}");
    }
    for command in ["export", "schema"] {
        assert_eq!(folder.pleach(&[command, "--out", "trees"]).code, 1);
    }
    let export = || folder.pleach(&["export", "--lua", "--out", "lua"]).code;
    assert_eq!([export(), export()], [0, 0]);
    folder.script("bundle", "-- mine");
    assert_eq!((export(), folder.read("lua/bundle.lua")), (1, "-- mine".into()));
}

#[test]
fn no_output_replaces_a_file_outside_the_project_unless_it_is_of_its_own_kind() {
    let folder = small();
    let outside = Folder::new();
    for name in ["thesis.txt", "bundle.json", "tree.schema.json"] {
        outside.write(name, "mine");
    }
    let thesis = outside.path("thesis.txt");
    let (thesis, out) = (thesis.to_str().unwrap(), outside.root().to_str().unwrap());
    for command in [
        &["run", "s", "--ticks", "1", "--trace", thesis][..],
        &["run", "s", "--ticks", "1", "--save", thesis],
        &["test", "--junit", thesis],
        &["sweep", "s", "--seeds", "1..1", "--ticks", "1", "--json", thesis],
        &["export", "--out", out],
        &["schema", "--out", out],
    ] {
        assert_eq!(folder.pleach(command).code, 1, "{command:?}");
    }
    for entry in outside.root().read_dir().unwrap() {
        assert_eq!(std::fs::read_to_string(entry.unwrap().path()).unwrap(), "mine");
    }
    let log = outside.write("game.log", r#"{"tick":1,"type":"player_spawned"}"#).path("game.log");
    assert_eq!(
        folder.pleach(&["run", "s", "--ticks", "1", "--trace", log.to_str().unwrap()]).code,
        1
    );
    let run = outside.path("a.run");
    let run = run.to_str().unwrap();
    assert_eq!(folder.pleach(&["run", "s", "--ticks", "1", "--save", run]).code, 0);
    assert_eq!(folder.pleach(&["run", "s", "--ticks", "2", "--save", run]).code, 0);
    assert_eq!(folder.pleach(&["run", "s", "--ticks", "1", "--trace", run]).code, 1);
}

#[test]
fn a_save_replaces_only_what_was_read_and_writes_only_what_can_be_read() {
    let (folder, file) = (small(), FileId::script("a"));
    let mut project = folder.project();
    let script = |text: &str| Content::Script(text.into());
    folder.script("a", "-- theirs");
    assert_one(
        &[project.save(&file, script("-- mine")).unwrap_err()],
        &["a.lua was changed elsewhere"],
    );
    project = project.reread().unwrap();
    assert_one(
        &[project.save(&file, script(&"-".repeat(2 << 20))).unwrap_err()],
        &["limit of 1 MB"],
    );
    assert_eq!(folder.read("lua/a.lua"), "-- theirs");
    project.save(&file, script("-- one\r\n")).unwrap();
    project.save(&file, script("-- two")).unwrap();
}

#[test]
fn fmt_keeps_a_deep_tree_within_the_limit() {
    let leaves = vec![json!({ "kind": "action", "script": "std/wait" }); 15_000];
    let root = (0..120).fold(parent("sequence", leaves), |below, _| parent("sequence", [below]));
    let folder = Folder::new();
    folder.write("trees/t.json", tree_file(root).to_string());
    assert_eq!(folder.pleach(&["fmt"]).code, 0);
    assert_eq!(folder.read("trees/t.json").lines().count(), 1);
    assert_eq!(folder.project().tree("t").unwrap().nodes().count(), 15_121);
}

#[test]
fn a_renamed_folder_is_suggested_for_each_of_its_scripts() {
    let folder = Folder::with_root(action("n", "old/deep/work", json!({})));
    assert_one(&folder.script("new/work", "").problems(), &["did you mean \"new/work\"?"]);
}

/// Only Linux can make all of these.
#[cfg(target_os = "linux")]
mod on_linux {
    use std::os::unix::fs::symlink;

    use super::*;

    #[test]
    fn links_inside_the_project_are_followed_and_stay() {
        let (folder, outside) = (Folder::new(), Folder::new());
        folder.json("common/t.json", &tree_file(json!({ "kind": "action", "script": "lib/u" })));
        folder
            .write("common/u.lua", "function enter() end")
            .write("trees/.keep", "")
            .write("lua/.keep", "");
        for (link, target) in
            [("trees/t.json", "../common/t.json"), ("lua/lib", "../common"), ("lua/up", "..")]
        {
            symlink(target, folder.path(link)).unwrap();
        }
        symlink(outside.write("x.lua", "").root(), folder.path("lua/out")).unwrap();
        let problems = folder.problems();
        assert_one(&problems, &["lua/out: this link was not followed", "out of the project"]);
        assert_one(&problems, &["lua/up: this link was not followed"]);
        assert_eq!((problems.len(), folder.pleach(&["fmt"]).code), (2, 0));
        assert!(
            folder.path("trees/t.json").is_symlink()
                && folder.read("common/t.json").contains("\"id\"")
        );
        assert!(
            OutputFile::new(folder.root(), &folder.path("common/t.json"), Output::Bundle).is_err()
        );
    }

    #[test]
    fn nothing_is_written_through_a_link_that_leads_out() {
        let (folder, outside) = (small(), Folder::new());
        symlink(outside.root(), folder.path("export")).unwrap();
        symlink(outside.root(), folder.path("lua")).unwrap();
        symlink(outside.path("new.jsonl"), folder.path("trace.jsonl")).unwrap();
        folder.write("t.xml", "<root><BehaviorTree ID='other'><Do/></BehaviorTree></root>");
        for command in
            ["export --out export", "run s --ticks 1 --trace trace.jsonl", "import t.xml"]
        {
            let done = folder.pleach(&Vec::from_iter(command.split(' ')));
            assert_one(&[done.err], &["is a link that leads out"]);
            assert_eq!(
                (done.code, outside.root().read_dir().unwrap().count()),
                (1, 0),
                "{command}"
            );
        }
    }

    #[test]
    fn output_that_cannot_be_written_is_an_error() {
        let folder = small();
        for command in
            ["check", "run s --ticks 1", "test", "sweep s --seeds 1..1 --ticks 1", "--help"]
        {
            let mut pleach = std::process::Command::new(env!("CARGO_BIN_EXE_pleach"));
            pleach.args(command.split(' ')).current_dir(folder.root());
            let done = pleach.stdout(std::fs::File::create("/dev/full").unwrap()).output().unwrap();
            assert_eq!(done.status.code(), Some(1), "{command}");
        }
    }

    #[test]
    fn names_that_other_systems_cannot_hold_draw_a_warning() {
        let folder = Folder::new();
        for name in [
            "Guard",
            "guard",
            "con",
            "a:b",
            "Town/a",
            "town/b",
            "dot./c",
            "caf\u{e9}",
            "cafe\u{301}",
            "console",
        ] {
            folder.script(name, "");
        }
        let problems = folder.problems();
        for words in [
            "lua/guard.lua and lua/Guard.lua clash",
            "reserves \"con\"",
            "':'",
            "lua/town and lua/Town",
            "\"dot.\"",
        ] {
            assert_one(&problems, &["Warning", words]);
        }
        assert_one(&problems, &["Error", "lua/caf\u{e9}.lua", "has the same name"]);
        assert_eq!(problems.len(), 6);
    }

    #[test]
    fn a_thousand_kinds_of_node_import_with_256_open_files() {
        let leaves = String::from_iter((0..1000).map(|kind| format!("<Do{kind}/>")));
        let folder = Folder::new();
        folder.write(
            "t.xml",
            format!("<root><BehaviorTree><Sequence>{leaves}</Sequence></BehaviorTree></root>"),
        );
        let mut shell = std::process::Command::new("sh");
        shell.args(["-c", "ulimit -n 256 && \"$0\" import t.xml", env!("CARGO_BIN_EXE_pleach")]);
        assert!(shell.current_dir(folder.root()).output().unwrap().status.success());
        assert!(folder.path("lua/t/Do999.lua").exists());
    }
}
