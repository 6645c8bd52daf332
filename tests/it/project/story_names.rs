//! Misspelt names that would kill a quest with no error, and locals that a save would lose.

use serde_json::{Value, json};

use crate::support::*;

/// A quest that names each thing twice. The slip takes the place of the second naming of one.
fn quest(slip: Option<(&str, &str)>) -> Folder {
    let name = |sort: &str, right: &'static str| {
        slip.filter(|slip| slip.0 == sort).map_or(right, |slip| slip.1).to_owned()
    };
    let test = format!(
        "agent:quest_status('{}') == '{}'",
        name("tested", "bread"),
        name("status", "active")
    );
    let lines = json!([{ "who": name("speaker", "miller"), "text": "Here." }]);
    let steps: [Value; 8] = [
        action("begin", "std/quest_stage", json!({ "quest": "bread", "stage": "Fetch flour" })),
        action("get", "std/take", json!({ "item": "flour" })),
        action("mark", "std/set_shared", json!({ "key": "mill_open", "value": true })),
        action("meet", "std/wait_interact", json!({ "with": name("person", "miller") })),
        with(
            action("talk", "std/talk_to", json!({ "npc": "miller", "lines": lines })),
            json!({ "when": test }),
        ),
        action("give", "std/give", json!({ "item": name("item", "flour") })),
        json!({ "kind": "await", "id": "open", "test": format!("shared.{}", name("shared", "mill_open")) }),
        action("end", "std/quest_end", json!({ "quest": name("ended", "bread") })),
    ];
    let folder = Folder::with_root(parent("sequence", steps));
    folder.scene(json!({ "agents": [{ "name": "a", "trees": ["t"], "player": true }, { "name": "miller" }] }));
    folder
}

#[test]
fn each_misspelt_name_is_found_with_its_nearest_match() {
    assert_eq!(quest(None).problems(), [""; 0]);
    for (sort, wrong, right) in [
        ("tested", "braed", "bread"),
        ("ended", "Bread", "bread"),
        ("status", "actve", "active"),
        ("item", "flower", "flour"),
        ("speaker", "miler", "miller"),
        ("person", "millar", "miller"),
        ("shared", "mill_opened", "mill_open"),
    ] {
        let problems = quest(Some((sort, wrong))).problems();
        let names_it = |problem: &String| {
            problem.contains(&format!("\"{wrong}\""))
                && problem.contains(&format!("mean \"{right}\""))
        };
        assert!(problems.iter().any(names_it), "{sort}: {problems:#?}");
    }
}

#[test]
fn a_test_of_the_players_quest_in_anothers_empty_journal_is_found() {
    let folder = quest(None);
    let problems = |whose: &str, trees: Value| {
        let test = format!("{whose}:quest_status('bread') == 'active'");
        folder.tree("greet", with(action("n", "std/wait", json!({})), json!({ "when": test })));
        let player = json!({ "name": "a", "trees": ["t"], "player": true });
        folder.scene(json!({ "agents": [player, { "name": "miller", "trees": trees }] })).problems()
    };
    let advice = "world:find(\"a\"):quest_status(\"bread\")";
    assert_one(&problems("agent", json!(["greet"])), &["Warning", "greet", advice]);
    assert_eq!(problems("world:find('a')", json!(["greet"])), [""; 0]);
    assert_eq!(problems("agent", json!(["greet", "t"])), [""; 0]);

    let agents = json!([{ "name": "miller", "trees": ["greet"] }]);
    let scene = json!({ "format": "pleach-scene", "version": 3, "agents": agents });
    folder.json("assets/scenes/alone.json", &scene);
    assert_eq!(problems("agent", json!([])), [""; 0]);
}

#[test]
fn a_local_that_a_save_would_lose_is_found() {
    let problems = |source: &str| {
        Folder::with_root(action("n", "s", json!({}))).script("s", source).problems()
    };
    let update = "function update() count = count + 1 return count > 3 or nil end";
    assert_one(
        &problems(&format!("local count = 0 {update}")),
        &["Warning", "loses the local \"count\""],
    );
    for sound in [
        format!("local count {update} function enter() count = 0 end"),
        format!("local count local function reset() count = 0 end {update} function enter() reset() end"),
        "local LIMIT = 3 function update() local count = self.elapsed count = count + 1 return count > LIMIT or nil end".to_owned(),
    ] {
        assert_eq!(problems(&sound), [""; 0], "{sound}");
    }
}
