//! Brings an older scene up to date.

use crate::tree::Json;
use crate::tree::migrate::{items_mut, set_aside};

/// A rule or a surprise with a slip in it is to be reported, and not set aside.
fn has_rule_or_surprise(scene: &Json) -> bool {
    let words = ["always", "eventually", "succeeds", "notifies", "event", "set", "remove", "save"];
    let lists = ["rules", "surprises"].into_iter().filter_map(|list| scene[list].as_array());
    lists.flatten().any(|entry| words.iter().any(|word| entry.get(word).is_some()))
}

/// Sets aside the fields of a user's own that have since been given a meaning in a rule or a surprise.
pub(super) fn rules(data: &mut Json) {
    for rule in items_mut(data, "rules") {
        if ["always", "eventually", "succeeds", "notifies"]
            .iter()
            .any(|word| rule.get(word).is_some())
        {
            set_aside(rule, &["quest", "optional", "no_farming"]);
        }
    }
    for surprise in items_mut(data, "surprises") {
        if surprise.get("again").is_some_and(|again| !again.is_boolean()) {
            set_aside(surprise, &["again"]);
        }
    }
}

/// For a scene that could not be read as it is.
pub(super) fn scene(mut data: Json) -> Json {
    if data["version"] != 1 || has_rule_or_surprise(&data) {
        return data;
    }
    for list in ["agents", "templates"] {
        for agent in items_mut(&mut data, list) {
            set_aside(agent, &["items", "stand_in"]);
        }
    }
    for event in items_mut(&mut data, "events") {
        set_aside(event, &["set"]);
    }
    set_aside(&mut data, &["items", "things", "rules", "surprises"]);
    data
}
