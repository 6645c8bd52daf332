//! Files keep the fields that Pleach does not know, so an older file may hold data of its own under
//! a name that has since been given a meaning. Such a field is kept under the name `old_NAME`.

use super::{Field, Json};

/// Renames those of the fields that `owner` has.
pub fn set_aside(owner: &mut Json, names: &[&str]) {
    let Some(fields) = owner.as_object_mut() else { return };
    for name in names {
        if let Some(value) = fields.shift_remove(*name) {
            let mut new = format!("old_{name}");
            while fields.contains_key(&new) {
                new.insert_str(0, "old_");
            }
            fields.insert(new, value);
        }
    }
}

/// The items of the list `owner[name]`, if there is one.
pub fn items_mut<'a>(
    owner: &'a mut Json,
    name: &str,
) -> impl Iterator<Item = &'a mut Json> + use<'a> {
    owner.get_mut(name).and_then(Json::as_array_mut).into_iter().flatten()
}

fn visit_nodes(tree: &mut Json, mut visit: impl FnMut(&mut Json)) {
    let mut waiting = Vec::new();
    for (name, value) in tree.as_object_mut().into_iter().flatten() {
        match (name.as_str(), value) {
            ("root", root) => waiting.push(root),
            ("drafts", Json::Array(drafts)) => waiting.extend(drafts),
            _ => {}
        }
    }
    while let Some(node) = waiting.pop() {
        visit(node);
        waiting.extend(items_mut(node, "children"));
    }
}

/// Whether the node is of a kind, or in a mode, that version 1 did not have.
fn is_of_version_2(node: &Json) -> bool {
    ["await", "schedule", "states", "choice"].iter().any(|kind| node["kind"] == *kind)
        || node["mode"] == "utility"
        || node["until"] == "some"
}

/// Before version 3, a value with both `expr` and `live` was plain data.
fn keep_as_data(value: &mut Json) {
    let is_alike = value.as_object().is_some_and(|fields| {
        fields.len() == 2 && fields.contains_key("expr") && fields.contains_key("live")
    });
    if is_alike {
        set_aside(value, &["live"]);
    }
}

/// Sets aside an older tree's own fields under the names that version 3 has taken.
pub(super) fn to_version_3(tree: &mut Json) {
    if !matches!(tree["version"].as_u64(), Some(1 | 2)) {
        return;
    }
    set_aside(tree, &["extends", "overrides"]);
    for field in ["args", "blackboard"] {
        let declarations = tree.get_mut(field).and_then(Json::as_object_mut);
        for declaration in declarations.into_iter().flat_map(|all| all.values_mut()) {
            set_aside(declaration, &["choices"]);
        }
    }
    visit_nodes(tree, |node| {
        set_aside(node, &["uninterruptible", "services", "shuffle", "each", "as"]);
        for (name, value) in node.as_object_mut().into_iter().flatten() {
            match (name.as_str(), value) {
                ("params" | "args", Json::Object(values)) => {
                    values.values_mut().for_each(keep_as_data)
                }
                ("option", value) => keep_as_data(value),
                _ => {}
            }
        }
    });
}

/// For a tree that could not be read as it is.
pub(super) fn tree(mut data: Json, version: u64) -> Json {
    let mut is_version_1 = version == 1;
    visit_nodes(&mut data, |node| is_version_1 &= !is_of_version_2(node));
    visit_nodes(&mut data, |node| {
        if !node["was"].as_array().is_some_and(|ids| ids.iter().all(Json::is_string)) {
            set_aside(node, &["was"]);
        }
        if is_version_1 {
            set_aside(node, &Field::OF_VERSION_2.map(Field::word));
        }
    });
    data
}
