//! The arguments and keys that a bundle's trees declare, as properties for the inspector.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::rc::Rc;

use godot::prelude::*;
use godot::register::info::{PropertyHint, PropertyHintInfo, PropertyInfo, PropertyUsageFlags};
use serde::Deserialize;
use serde_json::Value as Json;

use crate::game::values::variant_of_json;

/// A property's name begins with one of these. An argument's goes on with its tree's name.
pub const ARGUMENTS: &str = "arguments/";
pub const KEYS: &str = "keys/";

#[derive(Clone, Default, Deserialize)]
#[serde(default)]
pub struct Declaration {
    #[serde(rename = "type")]
    of: String,
    default: Json,
    choices: Vec<Json>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct TreeHeader {
    args: BTreeMap<String, Declaration>,
    blackboard: BTreeMap<String, Declaration>,
}

#[derive(Default, Deserialize)]
pub struct Declarations {
    trees: BTreeMap<String, TreeHeader>,
}

thread_local! {
    /// The inspector asks many times a second, and always of the same bundle. This has the hash of its text.
    static LATEST: RefCell<Option<(u32, Rc<Declarations>)>> = const { RefCell::new(None) };
}

impl Declarations {
    pub fn of(bundle: &GString) -> Rc<Self> {
        let hash = bundle.hash_u32();
        LATEST.with_borrow_mut(|latest| {
            latest.take_if(|(known, _)| *known != hash);
            let read =
                || (hash, Rc::new(serde_json::from_str(&bundle.to_string()).unwrap_or_default()));
            latest.get_or_insert_with(read).1.clone()
        })
    }

    /// Those that a game may give to an agent.
    pub fn tree_names(&self) -> impl Iterator<Item = &str> {
        self.trees.keys().map(String::as_str).filter(|name| !name.starts_with("std/"))
    }

    /// By the names of their properties.
    pub fn of_trees(&self, trees: &[String]) -> BTreeMap<String, Declaration> {
        let mut all = BTreeMap::new();
        for (tree, header) in trees.iter().filter_map(|tree| self.trees.get_key_value(tree)) {
            all.extend(
                header
                    .args
                    .iter()
                    .map(|(name, own)| (format!("{ARGUMENTS}{tree}/{name}"), own.clone())),
            );
            all.extend(
                header.blackboard.iter().map(|(key, own)| (format!("{KEYS}{key}"), own.clone())),
            );
        }
        all
    }
}

impl Declaration {
    /// What the inspector shows until it is changed.
    pub fn usual(&self) -> Variant {
        match (&self.default, self.of.as_str()) {
            (Json::Number(number), _) => number.as_f64().unwrap_or_default().to_variant(),
            (Json::Null, "number") => 0.0.to_variant(),
            (Json::Null, "boolean") => false.to_variant(),
            (Json::Null, "table") => VarDictionary::new().to_variant(),
            (Json::Null, _) => "".to_variant(),
            (default, _) => variant_of_json(default),
        }
    }

    /// Whether setting it to this leaves it as the tree has it.
    pub fn is_default(&self, value: &Variant) -> bool {
        *value == self.usual()
            && (!self.default.is_null() || !matches!(self.of.as_str(), "number" | "boolean"))
    }

    /// A value that was never set is not stored with the scene, so that it follows the tree's default.
    pub fn property(&self, name: &str, is_set: bool) -> PropertyInfo {
        let words = self
            .choices
            .iter()
            .map(|choice| choice.as_str().filter(|word| !word.contains([',', ':'])));
        let words = words.collect::<Option<Vec<_>>>().filter(|words| !words.is_empty());
        let list = |words: Vec<&str>| PropertyHintInfo {
            hint: PropertyHint::ENUM,
            hint_string: GString::from(&words.join(",")),
        };
        let usage = if is_set { PropertyUsageFlags::DEFAULT } else { PropertyUsageFlags::EDITOR };
        PropertyInfo {
            hint_info: words.map_or(PropertyHintInfo::none(), list),
            ..property(name, &self.usual(), usage)
        }
    }
}

pub fn property(name: &str, like: &Variant, usage: PropertyUsageFlags) -> PropertyInfo {
    PropertyInfo {
        variant_type: like.get_type(),
        class_name: StringName::default(),
        property_name: name.into(),
        hint_info: PropertyHintInfo::none(),
        usage,
    }
}
