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

/// Sets aside an older scene's own `until`, `measures`, `in_seconds` and `stops_for_talk`. Those that are plainly
/// Pleach's stay, since people add a field by hand and leave the version as it is.
pub(super) fn to_version_3(data: &mut Json) {
    if data["version"] != 1 && data["version"] != 2 {
        return;
    }
    let looks_at_the_game = |lua: &Json| {
        let starts = ["world.", "world:", "shared.", "shared["];
        lua.as_str().is_some_and(|lua| starts.iter().any(|start| lua.contains(start)))
    };
    if !looks_at_the_game(&data["until"]) {
        set_aside(data, &["until"]);
    }
    let are_measures = data["measures"].as_object().is_some_and(|measures| {
        measures.values().all(Json::is_string) && measures.values().any(looks_at_the_game)
    });
    if !are_measures {
        set_aside(data, &["measures"]);
    }
    for flag in ["in_seconds", "stops_for_talk"] {
        if let Some(clock) = data.get_mut("clock").filter(|clock| !clock[flag].is_boolean()) {
            set_aside(clock, &[flag]);
        }
    }
}

/// Sets aside a `dialogue` of the user's own that could be no node's title.
pub(super) fn dialogue(data: &mut Json) {
    if data["version"] != 1 && data["version"] != 2 {
        return;
    }
    let set_own_aside = |holder: &mut Json| {
        let is_title =
            |text: &str| text.chars().all(|letter| letter.is_alphanumeric() || letter == '_');
        if !holder["dialogue"].as_str().is_some_and(is_title) {
            set_aside(holder, &["dialogue"]);
        }
    };
    for list in ["agents", "templates"] {
        for agent in items_mut(data, list) {
            set_own_aside(agent);
        }
    }
    for list in ["items", "things"] {
        for (_, thing) in data.get_mut(list).and_then(Json::as_object_mut).into_iter().flatten() {
            set_own_aside(thing);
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
