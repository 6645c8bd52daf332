//! A variant's file, the tree that it comes to, and how the project's tools treat it.

use pleach::explore::Playthrough;
use pleach::project::extraction::ensure_not_overridden;
use pleach::project::renaming::{Renaming, Sort};
use pleach::project::{Content, check};
use pleach::tree::FileId;
use serde_json::{Value, json};

use crate::support::*;

pub const BASE: &str = include_str!("../../fixtures/v3/variant-base.json");
pub const ARCHER: &str = include_str!("../../fixtures/v3/variant.json");

pub fn variant(base: &str, fields: Value) -> Value {
    with(json!({ "format": "pleach-tree", "version": 3, "extends": base }), fields)
}

/// Agent `a` runs `t`, which is a variant of `base`.
pub fn family() -> Folder {
    let folder = Folder::new();
    folder
        .script("say", "function enter() print(params.text) return true end")
        .script("look", "function update() end")
        .write("trees/base.json", BASE)
        .write("trees/t.json", ARCHER)
        .scene(json!({}));
    folder
}

fn overriding(overrides: Value) -> Folder {
    let folder = family();
    folder.json("trees/t.json", &variant("base", json!({ "overrides": overrides })));
    folder
}

fn node(folder: &Folder, tree: &str, id: &str) -> Value {
    json!(folder.project().tree(tree).unwrap().node(id).unwrap())
}

fn file(folder: &Folder, tree: &str) -> Value {
    serde_json::from_str(&folder.read(&format!("trees/{tree}.json"))).unwrap()
}

#[test]
fn a_variant_runs_as_its_base_would_with_its_changes() {
    let folder = family();
    assert_eq!(folder.problems(), [""; 0]);
    assert_eq!(folder.run(10).prints(), ["aim", "shoot", "5"]);
    assert_eq!(
        node(&folder, "t", "windup"),
        with(action("windup", "say", json!({ "text": "aim" })), json!({ "name": "Wind up" }))
    );
    assert_eq!(
        node(&folder, "t", "top")["services"],
        json!([{ "id": "look", "script": "look", "params": { "range": 9 }, "every": 1 }])
    );
    let project = folder.project();
    let tree = project.tree("t").unwrap();
    assert_eq!(json!(tree.args), json!({ "damage": { "type": "number", "default": 5 } }));
    assert!(!tree.loops);
    assert_eq!(project.content(&FileId::tree("t")).unwrap().to_text(), ARCHER);
}

#[test]
fn a_replacement_keeps_the_id_and_whatever_of_the_role_it_does_not_give() {
    let role = |fields: Value| {
        let folder = overriding(
            json!({ "attack": with(json!({ "id": "other", "kind": "sequence" }), fields) }),
        );
        node(&folder, "t", "attack")
    };
    assert_eq!(role(json!({})), json!({ "id": "attack", "kind": "sequence", "weight": 2 }));
    assert_eq!(role(json!({ "weight": 7 }))["weight"], 7);
    assert_eq!(role(json!({ "weight": null })), json!({ "id": "attack", "kind": "sequence" }));
}

#[test]
fn a_variant_may_extend_a_variant_and_be_a_subtree() {
    let folder = family();
    let own = json!({ "kind": "sequence", "children": [{ "kind": "action", "script": "say", "params": { "text": "x" } }] });
    let elite = json!({
        "loop": true,
        "blackboard": { "rage": { "help": null }, "fear": {} },
        "overrides": { "attack.1": { "params": { "text": "volley" } } },
    });
    folder
        .json("trees/archer.json", &variant("base", json!({ "overrides": { "attack": own } })))
        .json("trees/elite.json", &variant("archer", elite))
        .tree("t", json!({ "kind": "subtree", "tree": "elite", "args": { "damage": 8 } }));
    assert_eq!(folder.problems(), [""; 0]);
    assert_eq!(folder.run(10).prints(), ["wind up", "volley", "8"]);
    let elite = folder.project().tree("elite").unwrap().to_json();
    assert_eq!(
        elite["blackboard"],
        json!({ "fear": {}, "rage": { "type": "number", "default": 0 } })
    );
    assert!(elite.get("loop").is_none());
}

#[test]
fn an_override_without_a_node_is_an_error_and_stays_in_the_file() {
    let folder = overriding(json!({
        "gone": { "recheck": false },
        "swing": { "name": "Slash" },
        "attack": { "kind": "sequence", "children": [action("hit", "say", json!({}))] },
    }));
    let problems = folder.problems();
    assert_one(&problems, &["Error: trees/t.json:6", "\"gone\"", "has no node of that id"]);
    assert_one(
        &problems,
        &["Error: trees/t.json:9", "\"Swing\" stands inside a branch that is replaced"],
    );
    assert_one(&problems, &["Error: trees/t.json", "two nodes have the id \"hit\""]);
    assert_eq!(folder.pleach(&["fmt"]).code, 0);
    assert_eq!(folder.pleach(&["fmt", "--check"]).code, 0);
    assert_eq!(file(&folder, "t")["overrides"]["gone"], json!({ "recheck": false }));
    assert_eq!(file(&folder, "t")["overrides"]["swing"], json!({ "name": "Slash" }));

    folder.json("trees/heir.json", &variant("t", json!({})));
    assert_eq!(folder.problems().len(), problems.len());
    let export = folder.pleach(&["export", "--out", "game", "--tree", "heir"]);
    assert!(export.code == 1 && export.err.contains("trees/t.json"), "{}", export.err);
}

#[test]
fn a_base_that_cannot_be_had_is_an_error() {
    let folder = family();
    for (name, base) in
        [("t", "b"), ("b", "t"), ("c", "t"), ("d", "d"), ("e", "bsae"), ("f", "bad")]
    {
        folder.json(&format!("trees/{name}.json"), &variant(base, json!({})));
    }
    folder.write("trees/bad.json", "{");
    for level in 0..40 {
        let base = if level == 0 { "base".to_owned() } else { format!("v{}", level - 1) };
        folder.json(&format!("trees/v{level}.json"), &variant(&base, json!({})));
    }
    let problems = folder.problems();
    assert_one(&problems, &["Error: trees/t.json:4", "cycle: t → b → t"]);
    assert_one(&problems, &["Error: trees/b.json:4", "cycle: b → t → b"]);
    assert_one(&problems, &["cycle: d → d"]);
    assert_one(&problems, &["trees/e.json", "no tree \"bsae\" to extend; did you mean \"base\"?"]);
    assert_one(&problems, &["trees/f.json", "its base \"bad\" cannot be read"]);
    assert_one(&problems, &["trees/v32.json", "limit of 32"]);
    let run = folder.pleach(&["run", "s", "--ticks", "1"]);
    assert!(run.code == 1 && run.err.contains("cycle"), "{}", run.err);
}

#[test]
fn a_variant_that_cannot_be_read_says_where_and_why() {
    for (fields, words) in [
        (
            json!({ "overrides": { "hit": { "recheck": 3 } } }),
            ":7: \"recheck\": expected true or false",
        ),
        (
            json!({ "overrides": { "hit": { "kind": null } } }),
            ":7: a node's \"kind\" cannot be removed",
        ),
        (json!({ "overrides": { "hit": 3 } }), ":6: \"hit\": expected fields in { }"),
        (json!({ "args": { "damage": 5 } }), ":6: \"damage\": expected a declaration"),
        (json!({ "root": { "kind": "sequence" } }), ":5: a tree has \"root\" or \"extends\""),
    ] {
        let folder = family();
        folder.json("trees/t.json", &variant("base", fields));
        assert_one(&folder.problems(), &["Error: trees/t.json", words]);
    }
}

#[test]
fn a_problem_of_the_base_is_told_once_and_still_stops_its_variants() {
    let folder = family();
    folder
        .write("trees/base.json", BASE.replace("args.damage", "args.damage +"))
        .json(
            "trees/u.json",
            &variant("t", json!({ "overrides": { "windup": { "script": "sya" } } })),
        )
        .json(
            "trees/mended.json",
            &variant("base", json!({ "overrides": { "hit": { "params": null } } })),
        );
    let problems = folder.problems();
    assert_eq!(problems.len(), 2, "{problems:#?}");
    assert_one(&problems, &["trees/base.json", "not a Lua expression"]);
    assert_one(&problems, &["trees/u.json:6", "no script \"sya\""]);
    for command in [&["run", "s", "--ticks", "1"][..], &["export", "--out", "game"]] {
        let output = folder.pleach(command);
        assert_eq!(output.code, 1);
        assert_one(
            &Vec::from_iter(output.err.lines()),
            &["trees/base.json", "not a Lua expression"],
        );
    }
    assert_eq!(folder.pleach(&["export", "--out", "game", "--tree", "mended"]).code, 0);
}

#[test]
fn a_problem_of_a_service_has_its_line() {
    let folder = family();
    folder.write("trees/base.json", BASE.replace("\"script\": \"look\"", "\"script\": \"lok\""));
    assert_one(&folder.problems(), &["trees/base.json:12", "no script \"lok\""]);
}

#[test]
fn an_export_holds_a_variant_written_out_in_full() {
    let folder = family();
    assert_eq!(folder.pleach(&["export", "--out", "game", "--tree", "t"]).code, 0);
    let bundle: Value = serde_json::from_str(&folder.read("game/bundle.json")).unwrap();
    assert!(bundle["trees"].get("base").is_none());
    assert_eq!(bundle["trees"]["t"], folder.project().tree("t").unwrap().stripped().to_json());
    assert_eq!(bundle["trees"]["t"]["root"]["children"][0]["params"], json!({ "text": "aim" }));
}

#[test]
fn a_change_to_the_base_reaches_a_run_a_game_and_a_fingerprint() {
    let folder = family();
    let looping = BASE.replace("\"loop\": false,", "");
    folder.write("trees/base.json", &looping);
    let project = folder.project();
    let game = project.bundle(&project.uses([FileId::tree("t")]));
    let mut play = Playthrough::new(&project, "s", 1).unwrap();
    let fingerprint = play.run.fingerprint();
    let mut last_print_with = |base: String| {
        folder.write("trees/base.json", base);
        play.reload(&folder.project()).unwrap();
        Trace::more(&mut play, 5).prints().last().unwrap().to_string()
    };
    assert_eq!(last_print_with(looping.clone()), "5");
    assert_eq!(last_print_with(looping.replace("args.damage", "args.damage +")), "5");
    assert_eq!(last_print_with(looping.replace("args.damage", "args.damage * 2")), "10");

    let changed = folder.project();
    assert_ne!(play.run.afresh(changed.clone()).fingerprint(), fingerprint);
    let patch = pleach::export::patch(&changed, || check(&changed), &game, &Default::default());
    assert_eq!(Vec::from_iter(patch.unwrap().unwrap().tree_names()), ["t"]);

    play.run.save(&folder.path("run.json")).unwrap();
    std::fs::remove_file(folder.path("trees/base.json")).unwrap();
    let run = pleach::explore::Run::open(&folder.path("run.json"), &folder.project()).unwrap();
    let replayed = Trace::more(&mut Playthrough::replay(&run).unwrap(), 15);
    assert_eq!((replayed.prints()[2], replayed.prints().last()), ("5", Some(&"10")));
}

#[test]
fn renaming_a_file_reaches_extends_and_overrides() {
    let folder = family();
    let mut project = folder.project();
    assert_eq!(project.users(&FileId::tree("base"))[0].words, "a variant of it");
    assert_eq!(project.rename(&FileId::tree("base"), "enemy/base"), Ok(1));
    assert_eq!(project.rename(&FileId::script("say"), "speak"), Ok(2));
    let expected = ARCHER.replace("\"base\"", "\"enemy/base\"").replace("\"say\"", "\"speak\"");
    assert_eq!(folder.read("trees/t.json"), expected);
    assert_eq!(folder.run(10).prints(), ["aim", "shoot", "5"]);
}

#[test]
fn renaming_a_key_an_argument_or_an_agent_reaches_overrides() {
    let folder = family();
    let own = json!({
        "args": { "damage": { "default": 5 } },
        "blackboard": { "rage": { "default": 2 } },
        "overrides": {
            "windup": { "params": { "at": "a" }, "when": "bb.rage < args.damage" },
            "attack": with(parent("repeat", [action("x", "say", json!({ "text": 1 }))]), json!({ "each": ["a"], "as": "rage" })),
        },
    });
    folder.json("trees/t.json", &variant("base", own)).script(
        "say",
        "meta = { params = { { name = 'text' }, { name = 'pitch' }, { name = 'at', type = 'agent' } } }
         function enter() return true end",
    );
    for (sort, old, new) in [
        (Sort::Key, "rage", "fury"),
        (Sort::Argument, "damage", "power"),
        (Sort::Agent, "a", "ada"),
    ] {
        let mut project = folder.project();
        let renaming = Renaming { sort, old: old.into(), new: new.into(), tree: Some("t".into()) };
        for (file, content) in renaming.plan(&project, &check(&project)).unwrap().files {
            project.save(&file, content).unwrap();
        }
    }
    let renamed = json!({
        "args": { "power": { "default": 5 } },
        "blackboard": { "fury": { "default": 2 } },
        "overrides": {
            "windup": { "params": { "at": "ada" }, "when": "bb.fury < args.power" },
            "attack": with(parent("repeat", [action("x", "say", json!({ "text": 1 }))]), json!({ "each": ["ada"], "as": "fury" })),
        },
    });
    assert_eq!(file(&folder, "t"), variant("base", renamed));
    assert_eq!(file(&folder, "base")["args"]["power"]["default"], 3);
    assert_eq!(folder.problems(), [""; 0]);
}

#[test]
fn a_variant_whose_base_is_deleted_keeps_its_tree() {
    let folder = family();
    folder
        .json("trees/u.json", &variant("t", json!({ "overrides": { "hit": { "name": "Hit" } } })));
    let project = folder.project();
    for (name, base) in [("t", "base"), ("u", "t")] {
        let file = FileId::tree(name);
        let freed =
            project.retarget(project.content(&file).unwrap(), &FileId::tree(base), None).unwrap();
        assert_eq!(
            matches!(&freed, Content::Variant(variant) if variant.extends == "base"),
            name == "u"
        );
        let mut after = project.clone();
        after.files.remove(&FileId::tree(base));
        after.set(&file, freed);
        assert_eq!(after.tree(name), project.tree(name));
    }
}

#[test]
fn a_branch_is_not_extracted_from_under_an_override() {
    let project = family().project();
    let refusal = |id| {
        ensure_not_overridden(&project, "base", project.tree("base").unwrap().node(id).unwrap())
    };
    assert!(
        refusal("windup").unwrap_err().contains("the variant \"t\" overrides node \"Wind up\"")
    );
    assert!(refusal("pick").is_err());
    assert_eq!([refusal("attack"), refusal("hit")], [Ok(()), Ok(())]);
}

#[test]
fn a_text_that_a_variant_inherits_is_translated_once() {
    let folder = family();
    folder.script(
        "say",
        "meta = { params = { { name = 'text', type = 'text' }, { name = 'pitch' } } } function enter() return true end",
    );
    folder.json("trees/u.json", &variant("t", json!({})));
    let mut project = folder.project();
    let infos = check(&project).scripts;
    project.update_language(&infos, "de", None).unwrap();
    let missing = project.untranslated(&infos, "de").unwrap();
    let missing = Vec::from_iter(missing.into_iter().map(|text| text.id));
    assert_eq!(missing, ["base:windup:text", "base:swing:text", "t:windup:text", "t:attack:text"]);
}
