//! Other tools' files. The examples are in `tests/imports/`.

use std::path::{Path, PathBuf};

use pleach::import::{ImportReport, import};
use pleach::tree::{FileKind, Kind, Node, Type};
use serde_json::json;

use crate::support::*;

pub fn example(path: &str) -> PathBuf {
    repository().join("tests/imports").join(path)
}

/// A project that has imported the file, passes `check`, and has a scene in which `a` runs the main tree.
#[track_caller]
pub fn imported(path: &Path) -> (Folder, ImportReport) {
    let folder = Folder::new();
    let report = import(&folder.project(), path).unwrap();
    if let Some(main) = report.files.first().filter(|file| file.kind == FileKind::Tree) {
        folder
            .scene(json!({ "agents": [{ "name": "a", "trees": [main.name], "at": [0.5, 0.5] }] }));
    }
    assert!(
        folder.problems().iter().all(|problem| problem.starts_with("Warning")),
        "{path:?}: {:#?}",
        folder.problems()
    );
    (folder, report)
}

fn node(folder: &Folder, tree: &str, is_wanted: impl Fn(&Node) -> bool) -> Node {
    folder.project().tree(tree).unwrap().nodes().find(|node| is_wanted(node)).unwrap().clone()
}

pub fn xml(version: u8, trees: &str) -> (Folder, ImportReport) {
    let format = if version == 4 { " BTCPP_format='4'" } else { "" };
    imported(&Folder::new().write("x.xml", format!("<root{format}>{trees}</root>")).path("x.xml"))
}

#[test]
fn xml_with_includes_ports_and_scripts_runs_as_it_did() {
    let (folder, report) = imported(&example("btcpp/sentry.xml"));
    assert_eq!(folder.problems(), [""; 0]);
    let trace = folder.run(20);
    assert_eq!(
        (trace.exits("n1")[1], trace.prints()),
        ((7, "success"), vec!["Walk is still to be written"])
    );
    let bb = &trace.last("a")["bb"];
    assert_eq!(
        [&bb["rounds"], &bb["post"], &bb["outcome"]],
        [&json!(3), &json!("north \"gate\""), &json!("all quiet")]
    );

    let checked = pleach::project::check(&folder.project());
    let params = checked
        .meta("sentry/Walk")
        .unwrap()
        .params()
        .iter()
        .map(|param| (param.name.as_str(), param.of.clone(), param.help.as_str()));
    assert_eq!(
        Vec::from_iter(params),
        [("arrived", Type::Key, ""), ("pace", Type::Number, ""), ("to", Type::Any, "Where to go")]
    );
    let shuffle = node(&folder, "sentry", |node| node.name == "Shuffle");
    assert!(
        shuffle.note.contains("its rule is not known")
            && shuffle.params.contains_key("seed")
            && shuffle.children[0].kind == Kind::Condition
    );
    assert_one(&report.notes, &["sentry, node \"Shuffle\"", "its rule is not known"]);
}

#[test]
fn each_xml_control_node_ends_as_it_does_in_behaviortree_cpp() {
    // S and F end at once, and s and f after two ticks. + counts.
    for (body, status, count) in [
        ("<Sequence>+F+</Sequence>", "failure", 1),
        ("<Fallback>Ff+F</Fallback>", "success", 1),
        ("<Parallel>s+</Parallel>", "success", 1),
        ("<Parallel>sF</Parallel>", "failure", 0),
        ("<Parallel success_count='1' failure_count='-1'>Fs</Parallel>", "success", 0),
        ("<Parallel success_count='1'>sF</Parallel>", "failure", 0),
        ("<Repeat num_cycles='3'>+</Repeat>", "success", 3),
        ("<Repeat num_cycles='3'><Sequence>+F</Sequence></Repeat>", "failure", 1),
        (
            "<RetryUntilSuccessful num_attempts='4'><Sequence>+F</Sequence></RetryUntilSuccessful>",
            "failure",
            4,
        ),
        (
            "<KeepRunningUntilFailure><Sequence>+<ScriptCondition code='n!=5'/></Sequence></KeepRunningUntilFailure>",
            "failure",
            5,
        ),
        ("<Timeout msec='50'>s</Timeout>", "failure", 0),
        ("<Timeout msec='0'>s</Timeout>", "success", 0),
        ("<ForceFailure><Delay delay_msec='50'>+</Delay></ForceFailure>", "failure", 1),
        ("<IfThenElse>sF+</IfThenElse>", "failure", 0),
        ("<IfThenElse>fF+</IfThenElse>", "success", 1),
        ("<Switch2 variable='{n}' case_1='1' case_2='0'>+F+</Switch2>", "failure", 0),
        ("<Precondition if='n!=0' else='SUCCESS'>+</Precondition>", "success", 0),
        ("<TryCatch>SF+</TryCatch>", "failure", 1),
        ("<AlwaysFailure _successIf='n==0'/>", "success", 0),
        ("<AlwaysSuccess _failureIf='n==0'/>", "failure", 0),
        ("<AlwaysFailure _onFailure='n=7' _onSuccess='n=8'/>", "failure", 7),
        (
            "<Parallel><ReactiveSequence><ScriptCondition code='n==0'/>s</ReactiveSequence>+</Parallel>",
            "failure",
            1,
        ),
    ] {
        let mut is_in_tag = false;
        let spelt = body.chars().map(|c| {
            is_in_tag = c == '<' || (is_in_tag && c != '>');
            match c {
                _ if is_in_tag || c == '>' => c.to_string(),
                '+' => "<Script code='n+=1'/>".to_owned(),
                'S' => "<AlwaysSuccess/>".to_owned(),
                'F' => "<AlwaysFailure/>".to_owned(),
                's' => "<Sleep msec='100'/>".to_owned(),
                _ => "<Inverter><Sleep msec='100'/></Inverter>".to_owned(),
            }
        });
        let tree = format!(
            "<BehaviorTree ID='T'><Sequence><Script code='n:=0'/>{}</Sequence></BehaviorTree>",
            String::from_iter(spelt)
        );
        let trace = xml(4, &tree).0.run(20);
        assert_eq!(
            (trace.exits("n1")[0].1, &trace.last("a")["bb"]["n"]),
            (status, &json!(count)),
            "{body}"
        );
    }
}

#[test]
fn a_bare_port_of_a_subtree_is_a_key_in_version_3_and_text_in_version_4() {
    let trees = "<BehaviorTree ID='Inner'><SetBlackboard output_key='got' value='{word}'/></BehaviorTree>
        <BehaviorTree ID='Main'><Sequence><SetBlackboard output_key='k' value='hi'/><SubTree ID='Inner' word='k'/></Sequence></BehaviorTree>";
    assert_eq!(
        [3, 4].map(|version| xml(version, trees).0.run(2).last("a")["bb"]["Inner.got"].clone()),
        ["hi", "k"]
    );
}

#[test]
fn what_cannot_be_carried_over_is_reported_and_noted() {
    let (folder, report) = xml(
        4,
        "<BehaviorTree ID='T'><Sequence odd='1' _mood='calm'><Script code='a := b := 2'/><Repeat num_cycles='many'/></Sequence></BehaviorTree>",
    );
    for words in [
        "odd = 1",
        "_mood = \"calm\"",
        "could not be put into Lua: `a := b := 2`",
        "num_cycles = \"many\"",
        "had 0",
    ] {
        assert_one(&report.notes, &[words]);
        node(&folder, "x", |node| node.note.contains(words));
    }
}

#[test]
fn a_behavior3_project_comes_in_bare_or_wrapped_and_so_does_one_tree() {
    let wrapped: serde_json::Value =
        serde_json::from_str(&std::fs::read_to_string(example("behavior3/miner.b3")).unwrap())
            .unwrap();
    let (folder, _) = imported(&example("behavior3/miner.b3"));
    let trace = folder.run(4);
    assert_eq!(trace.prints(), ["Swing is still to be written"; 2]);
    assert_eq!(
        (trace.exits("n2")[0], folder.project().tree("miner").unwrap().drafts.len()),
        ((3, "success"), 1)
    );
    assert!(node(&folder, "miner", |node| node.kind == Kind::Selector).interrupt);
    assert!(folder.read("lua/miner/Swing.lua").contains("{ name = \"tool\", type = \"string\" }"));

    let source = Folder::new();
    let bare = imported(&source.json("miner.json", &wrapped["data"]).path("miner.json")).0;
    assert_eq!(bare.read("trees/miner.json"), folder.read("trees/miner.json"));
    assert_eq!(
        imported(&source.json("dig.json", &wrapped["data"]["trees"][0]).path("dig.json"))
            .0
            .run(2)
            .prints()
            .len(),
        3
    );
}

#[test]
fn behavior3editor_keeps_its_subtrees_variables_and_its_own_kind_of_parallel() {
    let (folder, report) = imported(&example("behavior3editor/wolf.json"));
    assert_eq!(folder.run(9).prints(), ["Sniff is still to be written", "Aooo"]);
    assert!(folder.read("lua/wolf/Sniff.lua").contains("{ name = \"output\", type = \"key\" }"));
    assert_one(&report.notes, &["1 node: its time was in the game's own unit", "was Wait"]);
}

#[test]
fn an_xlua_npc_lives_his_whole_day_on_unchanged_scripts() {
    let (folder, report) = imported(&example("xlua/baker.json"));
    assert_eq!((report.stubs.len(), report.notes.len()), (0, 1));
    assert_eq!(
        folder.read("lua/Sleep.lua"),
        std::fs::read_to_string(example("xlua/Sleep.lua.txt")).unwrap()
    );
    folder.script("unity", "for method, place in pairs({ Run2Bakery = 'bakery', Run2Inn = 'inn', Run2Home = 'home' }) do
  Agent[method] = function(self) print(place) self:move_to(place) end
end
function Agent:GetHour() return world.hour end");
    folder.scene(json!({
        "host": "unity", "clock": { "start": "08:00", "day_seconds": 120 },
        "places": { "home": [0.5, 0.5], "bakery": [6.5, 0.5], "inn": [6.5, 6.5] },
        "agents": [{ "name": "a", "trees": ["baker"], "at": "home" }],
    }));
    let trace = folder.run(2305);
    assert_eq!(trace.prints(), ["bakery", "hummed", "baked", "inn", "home", "woke", "bakery"]);
    assert_eq!(trace.exits("n1"), [(2300, "success")]);
}

#[test]
fn no_file_is_overwritten_and_a_projects_own_xlua_script_is_used() {
    let folder = Folder::new();
    folder
        .write("trees/Baker.json", "mine")
        .write("lua/Hum.lua.txt", "function update() CS.Audio.Play() end")
        .write("lua/sentry/Walk.lua", "-- mine");
    let done = folder.pleach(&["import", example("xlua/baker.json").to_str().unwrap()]);
    assert!(
        done.code == 0 && done.out.contains("trees/baker-2.json") && done.out.contains("uses CS"),
        "{}{}",
        done.out,
        done.err
    );
    let report = import(&folder.project(), &example("btcpp/sentry.xml")).unwrap();
    assert_eq!(report.files[0].name, "sentry-2");
    assert_eq!(
        [folder.read("trees/Baker.json"), folder.read("lua/sentry/Walk.lua")],
        ["mine", "-- mine"]
    );
    assert!(!folder.path("lua/Hum.lua").exists());
}

#[test]
fn names_from_a_file_stay_text_and_stay_inside_the_project() {
    let nasty = "../../x\"]]\n--é";
    let source = Folder::new();
    source.json("n.json", &json!({ "root": { "name": nasty, "args": { nasty: nasty } } }));
    let (folder, report) = imported(&source.path("n.json"));
    assert_eq!(
        (report.stubs[0].name.as_str(), folder.run(1).prints()[0]),
        ("n/______x____--é", format!("{nasty} is still to be written").as_str())
    );
}

#[test]
fn a_bad_file_is_refused_with_its_line_and_nothing_is_written() {
    let deep = format!("<root>{}", "<Inverter>".repeat(100_000));
    for (text, parts) in [
        ("<root>\n<BehaviorTree>\n<A></B>", &["f:3:", "not valid XML"][..]),
        ("<root>\n<BehaviorTree>", &["f:2:", "never closed"]),
        ("<root>\n<include path='gone.xml'/></root>", &["f:2:", "gone.xml"]),
        ("<root><include path='f'/></root>", &["holds no tree"]),
        (
            "<root><BehaviorTree ID='Main'>\n<SubTree ID='Mian'/></BehaviorTree></root>",
            &["f:2:", "\"Mian\""],
        ),
        (&deep, &["limit of 128"]),
        ("{\"root\": \"a\", \"nodes\": {\n\"a\": {\"child\": \"a\"}}}", &["f:2:", "under itself"]),
        (
            "{\"data\": {\"trees\": [{\"root\": \"a\", \"nodes\": {\n\"a\": {\"child\": \"b\"}}}]}}",
            &["f:2:", "no node \"b\""],
        ),
        (
            "{\"root\": {\"name\": \"A\", \"children\": [\n{\"name\": \"B\", \"path\": \"gone.json\"}]}}",
            &["f:2:", "gone.json"],
        ),
        ("{\"type\": 1, \"children\": [\n{\"type\": 9}]}", &["f:2:", "type 9"]),
        ("{\"type\": 0,\n\"scriptName\": \"../x\"}", &["f:2:", "cannot be a script's name"]),
        ("{\"type\": 0,\n\"weight\": \"2\"}", &["f:2:", "expected a number"]),
        ("{\"hello\": 1}", &["none of the formats"]),
    ] {
        let folder = Folder::new();
        let refusal = import(&folder.write("f", text).project(), &folder.path("f")).unwrap_err();
        assert_one(&[refusal], parts);
        assert!(folder.project().is_empty());
    }
}

/// `.ci/run` names a folder of other projects' files, when it has one.
#[test]
fn every_file_of_a_folder_imports_and_passes_check() {
    let folder = std::env::var_os("PLEACH_IMPORTS").map_or(example("btcpp"), PathBuf::from);
    let files = walkdir::WalkDir::new(folder)
        .into_iter()
        .flatten()
        .filter(|entry| entry.file_type().is_file());
    assert!(files.inspect(|file| drop(imported(file.path()))).count() > 0);
}

#[test]
fn an_empty_slot_among_the_children_is_left_out() {
    let behavior3 = json!({ "title": null, "root": "1", "custom_nodes": null, "nodes": {
        "1": { "name": "MemSequence", "children": ["2", null, "", "3"], "child": null },
        "2": { "name": "Look" }, "3": { "name": "Shout" }, "4": null,
    } });
    let editor = json!({ "root": { "name": "Sequence", "children": [
        { "name": "Look", "input": [null, "foe"] }, null, { "name": "Shout" },
    ] } });
    let xlua = json!({ "type": 1, "children": [
        { "type": 0, "name": "Look" }, null, { "type": 1, "name": "Shout", "children": [null] },
    ] });
    for file in [behavior3, editor, xlua] {
        let (folder, _) = imported(&Folder::new().json("n.json", &file).path("n.json"));
        assert_eq!(
            folder.run(3).prints()[..2],
            ["Look is still to be written", "Shout is still to be written"]
        );
    }
}

#[test]
fn a_subtree_is_looked_for_in_the_files_beside() {
    let tree = |id: &str, inside: &str| format!("<BehaviorTree ID='{id}'>{inside}</BehaviorTree>");
    let file = |trees: &[String]| format!("<root BTCPP_format='4'>{}</root>", trees.concat());
    let source = Folder::new();
    source
        .write("main.xml", file(&[tree("Main", "<SubTree ID='Open'/>")]))
        .write(
            "open.xml",
            file(&[tree("Spare", "<SubTree ID='Gone'/>"), tree("Open", "<SubTree ID='Grip'/>")]),
        )
        .write("grip.XML", file(&[tree("Grip", "<Squeeze/>"), tree("Main", "<Other/>")]))
        .write("package.xml", "<package/>")
        .write("broken.xml", "<root");
    let (folder, report) = imported(&source.path("main.xml"));
    assert_eq!(folder.run(1).prints(), ["Squeeze is still to be written"]);
    assert_eq!(report.files.iter().filter(|file| file.kind == FileKind::Tree).count(), 3);

    source.write("old.xml", file(&[tree("Grip", "<Drop/>")]));
    let refusal = import(&Folder::new().project(), &source.path("main.xml")).unwrap_err();
    assert_one(&[refusal], &["old.xml:1:", "\"Grip\" is also in", "grip.XML"]);
}

#[test]
fn a_file_of_a_tool_that_cannot_be_imported_is_refused_by_that_name_as_a_tree_and_as_a_map() {
    for (name, bytes, tool) in [
        ("a.tres", &b"[gd_resource type=\"BehaviorTree\" format=3]\n"[..], "LimboAI"),
        ("a.res", b"RSRC\0\0\xff\xfeBehaviorTree\0root_task\0", "LimboAI"),
        ("a.tscn", b"[gd_scene format=3]\n", "Godot"),
        (
            "a.xml",
            b"<?xml version='1.0'?>\n<!-- -->\n<Behavior Version='5'><Node/></Behavior>",
            "behaviac",
        ),
        (
            "a.xml",
            b"\xef\xbb\xbf<behavior agenttype='A'><node class='Sequence'/></behavior>",
            "behaviac",
        ),
        ("a.bson.bytes", b"\x80\0\0\0", "behaviac"),
        ("a.ldtk", b"{}", "LDtk"),
        ("a.json", br#"{"jsonVersion":"1.5.3","defaultGridSize":16,"levels":[]}"#, "LDtk"),
    ] {
        let (folder, path) = (Folder::new(), format!("assets/maps/{name}"));
        folder.write(&path, bytes).scene(json!({ "agents": [], "map": { "file": name } }));
        let words = format!("a file of {tool}, which Pleach cannot");
        assert_one(&[import(&folder.project(), &folder.path(&path)).unwrap_err()], &[name, &words]);
        assert_one(&folder.problems(), &["Error", name, &words]);
    }
}
