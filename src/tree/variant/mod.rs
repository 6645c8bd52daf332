//! A variant: a tree file that names a base, and holds only what differs from it.

mod editing;
mod overrides;
mod parts;
mod patch;
mod resolve;

use std::collections::{BTreeMap, HashSet};
use std::sync::Arc;

pub use resolve::{Origin, ResolvedVariant};
use serde::{Deserialize, Serialize};

use super::document::derive_ids;
use super::json::{self, Fault, PathPart};
use super::{Conflict, Declarations, Json, Layout, Node, Tree, Unknown};

/// Fields by name. Where they are laid over others, null removes one.
pub type Fields = serde_json::Map<String, Json>;

/// The first version of a tree in which `extends` has a meaning.
const FIRST_VERSION: u64 = 3;

/// Exactly what its file holds. [`ResolvedVariant`] has the tree that it comes to.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Variant {
    /// The name of its base.
    pub extends: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub note: String,
    #[serde(rename = "loop", skip_serializing_if = "Option::is_none")]
    pub loops: Option<bool>,
    #[serde(skip_serializing_if = "Fields::is_empty")]
    pub blackboard: Fields,
    #[serde(skip_serializing_if = "Fields::is_empty")]
    pub args: Fields,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub conflicts: Vec<Conflict>,
    #[serde(flatten)]
    pub unknown: Unknown,
    /// By the id of a node or a service of the base.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub overrides: BTreeMap<String, Fields>,
    /// Its own. Those of the base are not shown in it.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub drafts: Vec<Arc<Node>>,
    #[serde(skip_serializing_if = "Fields::is_empty")]
    pub layout: Fields,
}

impl Variant {
    /// A variant that differs from its base in nothing.
    pub fn of(base: &str) -> Self {
        Self { extends: base.to_owned(), ..Self::default() }
    }

    /// Whether the data of a tree file is that of a variant.
    pub fn is_in(file: &Json) -> bool {
        file.get("extends").is_some()
            && file["version"].as_u64().is_some_and(|version| version >= FIRST_VERSION)
    }

    pub fn from_json(file: Json) -> Result<Self, Fault> {
        Tree::FORMAT.open::<Self>(file)?.canonical()
    }

    /// As [`from_json`](Self::from_json), for data that has no `format` and no `version`.
    pub fn from_fields(fields: Json) -> Result<Self, Fault> {
        json::from_json::<Self>(fields)?.canonical()
    }

    pub fn to_fields(&self) -> Json {
        patch::fields_of(self).into()
    }

    /// The canonical text of the file.
    pub fn write(&self) -> String {
        json::write(&Tree::FORMAT.wrap(self))
    }

    /// The variant without the value that `path` leads to in its file, so that the base's shows again.
    pub fn without(&self, path: &[String]) -> Self {
        let mut fields = patch::fields_of(self);
        patch::remove(&mut fields, path);
        Self::from_fields(fields.into()).unwrap_or_else(|_| self.clone())
    }

    /// The branch that takes the place of the base's node, if the variant has one.
    pub fn replacement(&self, id: &str) -> Option<Node> {
        let fields = self.overrides.get(id).filter(|fields| overrides::replaces(fields))?;
        overrides::as_node(id, fields).ok()
    }

    /// The way in the file to the override or the draft that holds a node.
    pub fn path_to(&self, id: &str) -> Option<Vec<PathPart>> {
        let parts = self.parts(None);
        let index = parts.tops().position(|top| with_services(top).any(|node| node.id == id))?;
        Some(match self.overrides.keys().nth(index) {
            Some(id) => vec!["overrides".into(), id.as_str().into()],
            None => vec!["drafts".into(), (index - self.overrides.len()).into()],
        })
    }

    /// Checks every field, puts them in their usual order, and gives each node without an id one from its position.
    fn canonical(mut self) -> Result<Self, Fault> {
        if self.unknown.remove("root").is_some_and(|root| !root.is_null()) {
            let message = "a tree has \"root\" or \"extends\", but not both; remove one";
            return Err(Fault::new(message).at(vec!["root".into()]));
        }
        for (word, declarations) in [("blackboard", &mut self.blackboard), ("args", &mut self.args)]
        {
            patch::check::<Declarations>(declarations).map_err(|fault| fault.within(&[word]))?;
            declarations.sort_keys();
            for fields in declarations.values_mut().filter_map(Json::as_object_mut) {
                patch::put_first(fields, ["type", "default", "help", "choices"]);
            }
        }
        patch::check::<Layout>(&self.layout).map_err(|fault| fault.within(&["layout"]))?;

        self.overrides.values_mut().for_each(overrides::prune);
        self.overrides.retain(|_, fields| !fields.is_empty());
        let mut parts = Tree::default();
        for (id, fields) in &self.overrides {
            let node = overrides::as_node(id, fields);
            parts.drafts.push(node.map_err(|fault| fault.within(&["overrides", id]))?.into());
        }
        parts.drafts.extend(self.drafts.iter().cloned());
        if let Some(excess) = parts.excess() {
            return Err(Fault::new(excess));
        }
        let mut taken = HashSet::from_iter(parts.nodes_and_services().map(|node| node.id.clone()));
        let drafts = (1..).map(|number| format!("draft{number}"));
        for (top, position) in
            parts.drafts.iter_mut().zip(self.overrides.keys().cloned().chain(drafts))
        {
            derive_ids(top, &position, &mut taken);
        }
        Ok(self.with_parts(parts))
    }
}

/// Every node of a branch, each followed by its services.
fn with_services(top: &Node) -> impl Iterator<Item = &Node> {
    top.walk().flat_map(Node::with_services)
}
