//! What one parameter, piece of Lua or text does with the names in it.

use super::{Deed, NameSort};
use crate::analysis::spellings::Role;
use crate::analysis::{Access, Facts, Key};
use crate::api;
use crate::tree::{Meta, Node, Param, Type, Value, placeholders};

/// The plain text that a node gives a parameter, or else its default.
pub fn text_of<'a>(node: &'a Node, param: &'a Param) -> Option<&'a str> {
    node.params.get(&param.name).map_or(Some(&param.default), Value::as_plain)?.as_str()
}

pub fn writes_journal(facts: &Facts) -> bool {
    facts.calls("journal") || facts.calls("objective")
}

/// What a node's script, of which `facts` tell, does with the name in one of its parameters.
pub fn deeds_of_param(
    node: &Node,
    meta: &Meta,
    facts: &Facts,
    param: &Param,
) -> Vec<(NameSort, Deed)> {
    let key = Key::Param(param.name.clone());
    let mut deeds = Vec::new();
    for (sort, uses, of) in
        [(NameSort::SharedKey, &facts.shared, Type::Shared), (NameSort::Key, &facts.bb, Type::Key)]
    {
        if uses.writes().any(|write| write.key == key) {
            deeds.push((sort, Deed::Sets));
        } else if param.of == of {
            deeds.push((sort, Deed::Tests));
        }
    }
    let status = meta.param("status").and_then(|status| text_of(node, status));
    // Items that are taken from somebody must have come from somewhere else.
    let takes_items = facts.calls("remove_item")
        && meta.only_with.get("remove_item").is_none_or(|param| node.params.contains_key(param));
    let sends = facts.calls.methods.iter().filter_map(|name| api::method(name)).any(|method| {
        method.typed_parameters.iter().any(|parameter| parameter.names == Some(api::SENT))
    });
    deeds.extend(match param.of {
        Type::Quest if !writes_journal(facts) => Some((NameSort::Quest, Deed::Tests)),
        Type::Quest if status.is_none_or(|status| status == "active") => {
            Some((NameSort::Quest, Deed::Begins))
        }
        Type::Quest => Some((NameSort::Quest, Deed::Ends)),
        Type::Item if takes_items => Some((NameSort::Item, Deed::Takes)),
        Type::Item if facts.calls("add_item") => Some((NameSort::Item, Deed::Gives)),
        Type::Item => Some((NameSort::Item, Deed::Tests)),
        Type::Event if sends => Some((NameSort::Event, Deed::Sends)),
        Type::Event => Some((NameSort::Event, Deed::Hears)),
        Type::Agent | Type::Agents => Some((NameSort::Person, Deed::Names)),
        _ => None,
    });
    deeds
}

pub type Found = Vec<(NameSort, String, Deed)>;

pub fn in_lua(facts: &Facts) -> Found {
    let mut found = Found::new();
    let mut add = |sort, name: &str, deed| found.push((sort, name.to_owned(), deed));
    for quest in facts.named("quests") {
        add(NameSort::Quest, quest, if writes_journal(facts) { Deed::Begins } else { Deed::Tests });
    }
    let with_items =
        [("add_item", Deed::Gives), ("remove_item", Deed::Takes), ("carries", Deed::Tests)];
    for item in facts.named("items") {
        for (_, deed) in with_items.iter().filter(|(method, _)| facts.calls(method)) {
            add(NameSort::Item, item, *deed);
        }
    }
    for person in facts.named("agents") {
        add(NameSort::Person, person, Deed::Names);
    }
    for (sort, uses) in [(NameSort::Key, &facts.bb), (NameSort::SharedKey, &facts.shared)] {
        for usage in &uses.0 {
            if let Some(key) = usage.name() {
                add(
                    sort,
                    key,
                    if usage.access == Access::Write { Deed::Sets } else { Deed::Tests },
                );
            }
        }
    }
    for (role, deed) in [(Role::Sent, Deed::Sends), (Role::Heard, Deed::Hears)] {
        for event in facts.spellings.with_role(&role) {
            add(NameSort::Event, &event.name, deed);
        }
    }
    found
}

/// The keys that a text for players shows.
pub fn in_text(text: &str) -> impl Iterator<Item = (NameSort, String, Deed)> {
    placeholders(text).filter_map(|path| match path.split_once('.') {
        Some(("shared", key)) => Some((NameSort::SharedKey, key.to_owned(), Deed::Tests)),
        Some(("bb", key)) => Some((NameSort::Key, key.to_owned(), Deed::Tests)),
        Some(_) => None,
        None => Some((NameSort::Key, path.to_owned(), Deed::Tests)),
    })
}
