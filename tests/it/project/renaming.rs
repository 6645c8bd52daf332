//! Renaming a key, an argument, a place, an agent, an event or an item in every file.

use pleach::project::renaming::{Renaming, RenamingPlan, Sort};
use pleach::project::{Contents, check, create};
use serde_json::json;

use crate::support::*;

pub fn plan(folder: &Folder, sort: Sort, old: &str, new: &str) -> Result<RenamingPlan, String> {
    let project = folder.project();
    Renaming { sort, old: old.into(), new: new.into(), tree: None }.plan(&project, &check(&project))
}

#[track_caller]
pub fn rename(folder: &Folder, sort: Sort, old: &str, new: &str) -> RenamingPlan {
    let (project, plan) = (folder.project(), plan(folder, sort, old, new).unwrap());
    for (file, content) in &plan.files {
        folder.write(&project.shown_path(file), content.to_text());
    }
    plan
}

#[test]
fn the_templates_pass_their_playtests_with_every_name_changed() {
    for template in ["guard", "shop", "smithy", "boss"] {
        let folder = Folder::new();
        create(folder.root(), Contents::Template(template)).unwrap();
        let (project, mut count) = (folder.project(), 0);
        let checked = check(&project);
        for sort in Sort::ALL {
            for old in sort
                .names(&project, &checked)
                .iter()
                .filter(|name| pleach::api::event(name).is_none())
            {
                // No name of Lua's, and one that needs quoting.
                count += rename(&folder, sort, old, &format!("l'{old}é")).changes.len();
            }
        }
        let tested = folder.pleach(&["test"]);
        assert_eq!((folder.problems(), tested.code), (vec![], 0), "{template}: {}", tested.out);
        assert!(count > 5, "{template}: {count}");
    }
}

#[test]
fn a_key_is_renamed_where_it_is_meant_and_doubtful_places_are_listed() {
    let say = with(
        action("say", "std/say", json!({ "text": "gold: {gold}" })),
        json!({ "when": "bb.gold > shared.gold" }),
    );
    let folder = Folder::with_root(parent(
        "sequence",
        [say, action("add", "std/add", json!({ "key": "gold" }))],
    ));
    folder.scene(json!({ "shared": { "gold": 0 }, "agents": [{ "name": "a", "trees": ["t"], "bb": { "gold": 1 } }] }));
    folder.script("s", "-- bb.gold\nlocal own = bb\nfunction enter() bb['gold'] = bb.gold + bb.golden end\nfunction exit() own.gold = 0 end");
    let plan = rename(&folder, Sort::Key, "gold", "my coins");
    assert_eq!(
        folder.read("lua/s.lua"),
        "-- bb.gold\nlocal own = bb\nfunction enter() bb[\"my coins\"] = bb[\"my coins\"] + bb.golden end\nfunction exit() own.gold = 0 end"
    );
    let tree = folder.read("trees/t.json");
    for part in ["gold: {my coins}", r#"bb[\"my coins\"] > shared.gold"#, r#""key": "my coins""#] {
        assert!(tree.contains(part), "{part} in {tree}");
    }
    assert_eq!(
        (plan.changes.len(), Vec::from_iter(plan.doubts.iter().map(|hit| hit.line))),
        (4, vec![Some(4)])
    );
    assert_eq!(folder.run(1).last("a")["bb"], json!({ "my coins": 2 }));
}

#[test]
fn an_argument_is_renamed_in_its_tree_and_its_callers_alone() {
    let call = |tree: &str| json!({ "kind": "subtree", "tree": tree, "args": { "pace": 2 } });
    let folder = Folder::with_root(parent("sequence", [call("one"), call("other")]));
    let waits = tree_file(action("n", "std/wait", json!({ "seconds": { "expr": "args.pace" } })));
    let waits = with(waits, json!({ "args": { "pace": { "type": "number" } } }));
    let project = folder.json("trees/one.json", &waits).json("trees/other.json", &waits).project();
    let renaming = Renaming {
        sort: Sort::Argument,
        old: "pace".into(),
        new: "delay".into(),
        tree: Some("one".into()),
    };
    let files = renaming.plan(&project, &check(&project)).unwrap().files;
    let counts = files
        .iter()
        .map(|(file, content)| (file.name.as_str(), content.to_text().matches("delay").count()));
    assert_eq!(Vec::from_iter(counts), [("one", 2), ("t", 1)]);
}

#[test]
fn a_renaming_that_would_do_harm_is_refused() {
    let folder = Folder::with_root(action("n", "std/move_to", json!({ "target": "well" })));
    folder.scene(json!({ "places": { "well": [1, 1] } }));
    let refusal = |sort, old, new| plan(&folder, sort, old, new).err().unwrap();
    assert!(refusal(Sort::Place, "well", "a").contains("already in use"));
    assert!(refusal(Sort::Event, "Damaged", "Hurt").contains("the world's own"));
    folder.write("trees/broken.json", "{ well");
    assert!(refusal(Sort::Place, "well", "spring").contains("trees/broken.json may use it"));
}

/// The trace without what a renaming is meant to change.
fn course_of(folder: &Folder, scene: &str, seed: u64) -> Vec<serde_json::Value> {
    let mut records = Trace::of(&folder.project(), scene, seed, 500).0;
    for record in &mut records {
        let kept = ["tick", "type", "tree", "node", "status", "x", "y"];
        record.as_object_mut().unwrap().retain(|field, _| kept.contains(&field.as_str()));
    }
    records
}

#[test]
fn a_scene_plays_the_same_after_any_few_renamings() {
    let mut random = fastrand::Rng::with_seed(5);
    let mut renamed = 0;
    for scene in ["guard", "shop", "smithy", "boss"].repeat(2) {
        let folder = Folder::new();
        create(folder.root(), Contents::Template(scene)).unwrap();
        let seed = random.u64(..1000);
        let before = course_of(&folder, scene, seed);
        let project = folder.project();
        let checked = check(&project);
        let mut names = Vec::new();
        for sort in Sort::ALL {
            names.extend(sort.names(&project, &checked).into_iter().map(|name| (sort, name)));
        }
        random.shuffle(&mut names);
        for (sort, old) in names.into_iter().take(5) {
            let new = format!("{}{old}", random.alphabetic());
            if plan(&folder, sort, &old, &new).is_ok() {
                renamed += rename(&folder, sort, &old, &new).changes.len();
                assert!(course_of(&folder, scene, seed) == before, "{scene}: {old} to {new}");
            }
        }
    }
    assert!(renamed > 40, "{renamed}");
}

#[test]
fn a_tag_is_renamed_with_the_agent_whose_name_it_shares() {
    let find = action("n", "std/find_nearest", json!({ "tag": "wolf", "store": "foe" }));
    let folder = Folder::with_root(find);
    folder.scene(json!({ "agents": [
        { "name": "a", "trees": ["t"], "at": [0.5, 0.5] },
        { "name": "fang", "tags": ["wolf"], "at": [2.5, 0.5] },
        { "name": "wolf", "at": [5.5, 0.5] },
    ] }));
    rename(&folder, Sort::Agent, "wolf", "hound");
    assert_eq!(folder.run(2).last("a")["bb"]["foe"], "fang");
}

#[test]
fn translations_follow_a_renamed_agent_and_a_renamed_variable_of_yarn() {
    let folder = Folder::new();
    folder.scene(json!({ "shared": { "gold": 1 }, "agents": [{ "name": "miller" }] }));
    let sheet = "assets/languages/fr.csv";
    folder.write(sheet, "id,translation\nname:miller,meunier\nline:a,{$gold + $golden} $gold\n");
    rename(&folder, Sort::Agent, "miller", "Baker");
    rename(&folder, Sort::SharedKey, "gold", "purse");
    let text = folder.read(sheet);
    assert!(text.contains(r#""name:baker","meunier""#), "{text}");
    assert!(text.contains("{$purse + $golden} $gold"), "{text}");
}
