//! Fields that are laid over other fields, as in a JSON merge patch that goes at most two levels deep.

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::Fields;
use crate::tree::Json;
use crate::tree::json::{self, Fault};

/// Whether the table in this field goes name by name. Any other field is replaced whole.
pub type GoesByName = fn(&str) -> bool;

pub const ALL_BY_NAME: GoesByName = |_| true;
const NONE_BY_NAME: GoesByName = |_| false;

pub fn fields_of(value: &impl Serialize) -> Fields {
    match serde_json::to_value(value) {
        Ok(Json::Object(fields)) => fields,
        _ => Fields::new(),
    }
}

pub fn apply(target: &mut Fields, patch: &Fields, goes_by_name: GoesByName) {
    for (key, value) in patch {
        match value {
            Json::Null => _ = target.shift_remove(key),
            Json::Object(inner) if goes_by_name(key) => {
                let mut table = table_at(target, key);
                apply(&mut table, inner, NONE_BY_NAME);
                target.insert(key.clone(), table.into());
            }
            _ => _ = target.insert(key.clone(), value.clone()),
        }
    }
}

/// `base` with a patch in which every table goes by name.
pub fn applied<T: Serialize + DeserializeOwned>(base: &T, patch: &Fields) -> Result<T, Fault> {
    let mut fields = fields_of(base);
    apply(&mut fields, patch, ALL_BY_NAME);
    json::from_json(Json::Object(fields))
}

/// Refuses a patch that would not leave a `T`.
pub fn check<T: Default + Serialize + DeserializeOwned>(patch: &Fields) -> Result<(), Fault> {
    applied(&T::default(), patch).map(drop)
}

/// The patch that makes `wanted` of `base`. Whatever `patch` already gets right stays in it as it is, even a
/// value that the base happens to have too.
pub fn updated(patch: &Fields, base: &Fields, wanted: &Fields, goes_by_name: GoesByName) -> Fields {
    let mut present = base.clone();
    apply(&mut present, patch, goes_by_name);
    let mut patch = patch.clone();
    for key in present.keys().chain(wanted.keys().filter(|key| !present.contains_key(*key))) {
        let entry = match wanted.get(key) {
            value if value == present.get(key) => continue,
            Some(Json::Object(table)) if goes_by_name(key) => {
                let inner =
                    updated(&table_at(&patch, key), &table_at(base, key), table, NONE_BY_NAME);
                (!inner.is_empty() || !base.contains_key(key)).then(|| inner.into())
            }
            value if value == base.get(key) => None,
            value => Some(value.cloned().unwrap_or_default()),
        };
        match entry {
            Some(entry) => patch.insert(key.clone(), entry),
            None => patch.shift_remove(key),
        };
    }
    patch
}

pub fn value_at<'a>(fields: &'a Fields, path: &[&str]) -> Option<&'a Json> {
    let (first, rest) = path.split_first()?;
    rest.iter().try_fold(fields.get(*first)?, |value, key| value.get(key))
}

/// Removes the value that `path` leads to, and each table that this leaves empty.
pub fn remove(fields: &mut Fields, path: &[String]) {
    let Some((key, rest)) = path.split_first() else { return fields.clear() };
    let is_left = match fields.get_mut(key) {
        Some(Json::Object(inner)) => {
            remove(inner, rest);
            !inner.is_empty()
        }
        _ => false,
    };
    if !is_left {
        fields.shift_remove(key);
    }
}

/// Puts these keys first, in this order.
pub fn put_first(fields: &mut Fields, keys: impl IntoIterator<Item = impl AsRef<str>>) {
    let first = keys.into_iter().filter_map(|key| fields.shift_remove_entry(key.as_ref()));
    let mut sorted = Fields::from_iter(first);
    sorted.append(fields);
    *fields = sorted;
}

fn table_at(fields: &Fields, key: &str) -> Fields {
    fields.get(key).and_then(Json::as_object).cloned().unwrap_or_default()
}
