//! One override, and the node that it makes of the base's.

use std::sync::Arc;

use super::{Fields, patch};
use crate::tree::json::{self, Fault};
use crate::tree::{Field, Json, Node, service};

/// The fields of a node that go name by name.
const INPUTS: [&str; 2] = ["params", "args"];

fn is_input(field: &str) -> bool {
    INPUTS.contains(&field)
}

/// Takes out the fields that say nothing.
pub fn prune(fields: &mut Fields) {
    let is_empty = |value: &Json| value.as_object().is_some_and(Fields::is_empty);
    fields.retain(|key, value| key != "id" && !(is_input(key) && is_empty(value)));
}

/// Whether it takes the place of the node and its branch.
pub fn replaces(fields: &Fields) -> bool {
    fields.contains_key("kind")
}

/// Whether the node's `children`, or its `services`, are the override's and not the base's.
pub fn gives(fields: &Fields, list: &str) -> bool {
    replaces(fields) || fields.contains_key(list)
}

/// A node that has just the fields which the override gives. Without a kind, it is an action.
pub fn as_node(id: &str, fields: &Fields) -> Result<Node, Fault> {
    let mut fields = fields.clone();
    if fields.get("kind").is_some_and(Json::is_null) {
        let message = "a node's \"kind\" cannot be removed; leave it out to keep the base's";
        return Err(Fault::new(message).at(vec!["kind".into()]));
    }
    fields.retain(|_, value| !value.is_null());
    fields.insert("id".to_owned(), id.into());
    fields.entry("kind").or_insert("action".into());
    let every = fields.get("every").and_then(Json::as_number).cloned();
    fields.retain(|key, _| key != "every" || every.is_none());
    Ok(Node { every, ..json::from_json(Json::Object(fields))? })
}

/// A node by itself leaves out the field that only a service has.
fn fields_of(node: &Node) -> Fields {
    let mut fields = patch::fields_of(node);
    fields.extend(node.every.clone().map(|every| ("every".to_owned(), every.into())));
    fields
}

/// The service with each field that no service has among its unknown ones.
pub fn as_service(node: &Arc<Node>) -> Arc<Node> {
    let mut fields = fields_of(node);
    fields.retain(|key, value| key != "kind" || *value != "action");
    let services = service::deserialize(Json::Array(vec![fields.into()]));
    services.ok().and_then(|mut services| services.pop()).unwrap_or_else(|| node.clone())
}

/// The override with the values that `node` has for its fields, in a node's order. This undoes [`as_node`].
pub fn with_values_of(fields: &Fields, node: &Node) -> Fields {
    let values = fields_of(node);
    let mut fields = fields.clone();
    for (key, value) in &mut fields {
        match values.get(key) {
            Some(new) => value.clone_from(new),
            None if value.as_str().is_some_and(|text| !text.is_empty()) => *value = Json::Null,
            // A node leaves out false, and whatever is empty.
            None => {}
        }
    }
    patch::put_first(&mut fields, values.keys());
    fields
}

/// The node without its children, with a table for each of its inputs.
pub fn own_fields(node: &Node) -> Fields {
    let mut fields = fields_of(&Node { children: Vec::new(), ..node.clone() });
    for input in INPUTS {
        fields.entry(input).or_insert(Fields::new().into());
    }
    fields
}

/// What the override makes of the base's node. Overrides further down play no part.
pub fn apply(fields: &Fields, base: &Node) -> Node {
    let mut merged = own_fields(base);
    if replaces(fields) {
        merged.retain(|key, _| Field::ROLE.iter().any(|field| field.word() == key));
        merged.extend(fields.clone());
    } else {
        patch::apply(&mut merged, fields, is_input);
    }
    // Each field was checked as the variant was read.
    let mut node = as_node(&base.id, &merged).unwrap_or_else(|_| base.clone());
    if !gives(fields, "children") {
        node.children.clone_from(&base.children);
    }
    node
}

/// The override that gives the base's node the fields of `wanted`, and is otherwise like `old`.
pub fn updated(old: &Fields, base: &Node, wanted: &Node) -> Fields {
    // A node leaves out false and whatever is empty, so these remove a field as null does.
    let present = own_fields(&apply(old, base));
    let removes = |key: &String| !present.contains_key(key);
    let mut fields = old.clone();
    for (_, value) in fields.iter_mut().filter(|(key, _)| removes(key)) {
        *value = Json::Null;
    }
    fields = patch::updated(&fields, &own_fields(base), &own_fields(wanted), is_input);
    for (key, value) in fields.iter_mut().filter(|(key, value)| value.is_null() && removes(key)) {
        *value = old.get(key).cloned().unwrap_or_default();
    }
    fields
}

/// The override that puts `wanted` in the place of the base's node. A part of its role is left to the base where
/// the two agree, unless `old` gave it.
pub fn replacement(old: &Fields, base: &Node, wanted: &Node) -> Fields {
    let inherited = own_fields(base);
    let mut fields = fields_of(wanted);
    for key in Field::ROLE.map(Field::word) {
        if fields.get(key) == inherited.get(key) && !old.contains_key(key) {
            fields.shift_remove(key);
        } else {
            fields.entry(key).or_insert(Json::Null);
        }
    }
    fields
}
