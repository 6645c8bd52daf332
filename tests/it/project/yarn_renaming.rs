//! Renaming and searching in Yarn.

use pleach::project::renaming::Sort;
use pleach::project::{Contents, check, create};
use pleach::tree::FileId;
use serde_json::json;

use super::renaming::{plan, rename};
use crate::support::*;

const FILE: &str = "assets/dialogue/mill.yarn";
const MILL: &str = r#"// The miller wants $debt herb.
title: Mill
---
<<declare $debt = 1>>
Miller:   A herb for your {$debt} debt, {$debts}? #line:a // $debt
<<topics Miller>>
->  Here. <<if carries( "herb" ) >= $debt and not visited("Mill")>> #line:b
	<<give herb 1 to="miller">>
	<<ring herb>>
	<<run pay 2 sum=3>>
	<<whistle>>
<<jump Mill>>
===
title: Rats
for: miller
topic: Rats? #line:c
when: quest("rats") == "waiting" and bb("debt") == 0
---
<<quest_stage rats "Catch rats">>
<<set_shared debt 0>>
===
"#;

fn mill() -> Folder {
    let folder = Folder::with_root(action("talk", "std/bark", json!({ "node": "Mill" })));
    let args = json!({ "fee": { "type": "number", "default": 0 }, "sum": { "type": "number", "default": 0 } });
    let pay = with(tree_file(action("w", "std/wait", json!({}))), json!({ "args": args }));
    folder.json("trees/pay.json", &pay).script("whistle", "function enter() return SUCCESS end");
    folder.write(FILE, MILL).scene(json!({
        "things": { "sign": { "at": [3.5, 0.5], "dialogue": "Mill" } },
        "agents": [
            { "name": "hero", "at": [0.5, 0.5], "player": true },
            { "name": "miller", "at": [1.5, 0.5], "trees": ["t"], "dialogue": "Mill" },
        ],
    }));
    folder
}

/// Renames in a fresh project, and holds its Yarn to having only these changes.
#[track_caller]
fn assert_renames(sort: Sort, old: &str, new: &str, changes: &[(&str, &str)]) -> Folder {
    let folder = mill();
    rename(&folder, sort, old, new);
    let wanted = changes.iter().fold(MILL.to_owned(), |text, (old, new)| text.replace(old, new));
    assert_eq!(folder.read(FILE), wanted);
    folder
}

#[test]
fn only_the_names_change_in_a_file_of_yarn() {
    let variables = [
        ("declare $debt", "declare $owed"),
        ("{$debt}", "{$owed}"),
        (">= $debt", ">= $owed"),
        ("set_shared debt", "set_shared owed"),
    ];
    assert_renames(Sort::SharedKey, "debt", "owed", &variables);
    assert_renames(Sort::Key, "debt", "owed", &[("bb(\"debt", "bb(\"owed")]);
    let speakers =
        [("Miller", "Old odo"), ("\"miller", "\"old odo"), ("for: miller", "for: old odo")];
    assert_renames(Sort::Agent, "miller", "old odo", &speakers);
    let items = [("\"herb\"", "\"wild leek\""), ("give herb", "give \"wild leek\"")];
    assert_renames(Sort::Item, "herb", "wild leek", &items);
    let quests = [("(\"rats", "(\"mice"), ("quest_stage rats", "quest_stage mice")];
    assert_renames(Sort::Quest, "rats", "mice", &quests);
    assert_renames(Sort::Argument, "sum", "total", &[("sum=", "total=")]);
    assert_renames(Sort::Argument, "fee", "toll", &[("pay 2", "pay toll=2")]);
}

#[test]
fn a_title_is_followed_by_jumps_scenes_and_trees() {
    let changes = [(": Mill\n", ": Yard\n"), ("\"Mill\"", "\"Yard\""), ("jump Mill", "jump Yard")];
    let folder = assert_renames(Sort::Title, "Mill", "Yard", &changes);
    assert_eq!(folder.read("assets/scenes/s.json").matches("\"dialogue\": \"Yard\"").count(), 2);
    assert!(folder.read("trees/t.json").contains("\"node\": \"Yard\""));
}

#[test]
fn a_name_that_yarn_cannot_hold_is_refused_and_a_word_for_the_game_is_only_listed() {
    let folder = mill();
    let refusal = |sort, old, new| plan(&folder, sort, old, new).err().unwrap();
    assert!(refusal(Sort::SharedKey, "debt", "my debt").contains("cannot be written in"));
    assert!(refusal(Sort::Title, "Mill", "The mill").contains("cannot be written in"));
    assert!(refusal(Sort::Agent, "miller", "a#b").contains("cannot be written in"));
    assert!(refusal(Sort::Title, "Mill", "Rats").contains("already in use"));
    assert!(refusal(Sort::SharedKey, "debt", "debts").contains("already in use"));
    let doubts = plan(&folder, Sort::Item, "herb", "leek").unwrap().doubts;
    assert_eq!(Vec::from_iter(doubts.iter().map(|hit| &hit.words)), ["<<ring herb>>"]);
}

#[test]
fn a_line_keeps_an_id_that_was_not_written() {
    let folder = mill();
    folder.write(FILE, MILL.replace(" #line:a", ""));
    let id = || folder.project().dialogue_files().next().unwrap().1.lines[0].id.clone();
    let before = id();
    rename(&folder, Sort::Title, "Mill", "Yard");
    assert_eq!(id(), before);
}

#[test]
fn commands_follow_a_script_or_a_tree_and_are_found_as_its_uses() {
    let folder = mill();
    let mut project = folder.project();
    let lines = |hits: Vec<pleach::project::search::SearchHit>| {
        Vec::from_iter(hits.into_iter().filter_map(|hit| Some((hit.line?, hit.words))))
    };
    assert_eq!(lines(project.users(&FileId::script("whistle"))), [(11, "<<whistle>>".to_owned())]);
    assert_eq!(lines(project.search("rats?")), [(16, "topic: Rats?".to_owned())]);
    project.rename(&FileId::script("whistle"), "sounds/hum").unwrap();
    project.rename(&FileId::tree("pay"), "pay up").unwrap();
    let wanted = MILL.replace("whistle", "sounds/hum").replace("run pay", "run \"pay up\"");
    assert_eq!(folder.read(FILE), wanted);
    assert_eq!(project.users(&FileId::tree("pay up")).len(), 1);
}

#[test]
fn the_hamlet_passes_its_playtests_with_every_name_changed() {
    let folder = Folder::new();
    create(folder.root(), Contents::Template("hamlet")).unwrap();
    let project = folder.project();
    let checked = check(&project);
    for sort in [Sort::SharedKey, Sort::Agent, Sort::Item, Sort::Quest, Sort::Title] {
        let names = sort.names(&project, &checked);
        assert!(!names.is_empty(), "{sort:?}");
        for old in names {
            rename(&folder, sort, &old, &format!("{old}_é"));
        }
    }
    let tested = folder.pleach(&["test"]);
    assert_eq!((folder.problems(), tested.code), (vec![], 0), "{}", tested.out);
}
