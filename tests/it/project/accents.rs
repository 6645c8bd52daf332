//! Names match whether their accents are composed or not.

use serde_json::json;

use crate::support::*;

const FORMS: [&str; 2] = ["caf\u{e9}", "cafe\u{301}"];

#[test]
fn files_places_and_agents_are_found_under_either_form_of_their_names() {
    for (defined, used) in [(FORMS[0], FORMS[1]), (FORMS[1], FORMS[0])] {
        let folder = Folder::new();
        let steps = [
            action("go", "std/move_to", json!({ "target": used })),
            action("greet", "std/send", json!({ "to": format!("{used} owner"), "event": "Hello" })),
            action("own", used, json!({})),
        ];
        folder.tree(defined, parent("sequence", steps));
        folder.script(defined, &format!("function enter() print(require('lib/{used}')) end"));
        folder.script(&format!("lib/{defined}"), "return 'found'");
        let scene = json!({
            "format": "pleach-scene", "version": 2, "places": { defined: [2.5, 0.5] },
            "agents": [{ "name": "a", "trees": [used] }, { "name": format!("{defined} owner"), "at": used, "solid": false }],
            "events": [{ "tick": 1, "to": format!("{used} owner"), "event": "Hello" }],
            "rules": [{ "agent": format!("{used} owner"), "always": "agent.alive" }],
            "waypoints": { defined: { "at": used }, "gate": { "at": [0.5, 0.5], "links": [used] } },
        });
        folder.json(&format!("assets/scenes/{defined}.json"), &scene);
        assert_eq!(folder.problems(), [""; 0]);
        assert_eq!(Trace::of(&folder.project(), used, 1, 60).prints(), ["found"]);
        assert_one(&[folder.pleach(&["run", used, "--ticks", "60"]).out], &["prints: found"]);
        assert_eq!(folder.pleach(&["export", "--out", "out", "--tree", used]).err, "");
    }
}

#[test]
fn scripts_that_compare_a_scenes_names_match_either_form() {
    for (defined, used) in [(FORMS[0], FORMS[1]), (FORMS[1], FORMS[0])] {
        let folder = Folder::new();
        let owner = format!("{used} owner");
        let steps = [
            action("greet", "std/interact", json!({ "target": owner })),
            action("meet", "std/wait_interact", json!({ "with": owner })),
            action("sit", "std/use", json!({ "thing": used, "seconds": 0.1 })),
            action("look", "look", json!({})),
        ];
        folder.tree("t", parent("sequence", steps));
        folder
            .script("look", &format!("function enter() print(agent:nearest('{used}') ~= nil) end"));
        let scene = json!({
            "format": "pleach-scene", "version": 2, "things": { format!("{defined} 1"): { "at": [2.5, 2.5] } },
            "agents": [
                { "name": "a", "trees": ["t"] },
                { "name": format!("{defined} owner"), "at": [1.5, 0.5], "tags": [defined] },
            ],
        });
        folder.json("assets/scenes/s.json", &scene);
        assert_eq!(Trace::of(&folder.project(), "s", 1, 60).prints(), ["true"]);
    }
}
