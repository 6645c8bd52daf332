//! Versions of one tree, matched by node id: what changed between two, and a three-way merge.

mod diff;
mod fields;
mod git;
mod items;
mod node_table;
mod order;
mod three_way;
mod variants;

use std::path::Path;

pub use diff::{ChangeKind, Difference, diff};
pub use git::{last_committed, merge_as_text};
pub use three_way::merge;
pub use variants::{diff_variants, merge_variants};

use crate::project::read_text;
use crate::tree::json::{self, Fault};
use crate::tree::{Json, Tree, Variant, limits};

#[derive(Default, PartialEq)]
pub struct Version {
    /// It is empty for a variant.
    pub tree: Tree,
    pub variant: Option<Variant>,
    /// The file left out some id, so nodes are known only by their positions.
    pub lacks_ids: bool,
}

impl Version {
    /// An empty text is a tree that did not exist.
    pub fn read(text: &str) -> Result<Self, Fault> {
        fn lacks_id(node: &Json) -> bool {
            let children = node["children"].as_array().into_iter().flatten();
            node.is_object()
                && (node["id"].as_str().is_none_or(str::is_empty)
                    || children.into_iter().any(lacks_id))
        }
        if text.trim().is_empty() {
            return Ok(Self::default());
        }
        let data = json::parse(text)?;
        if Variant::is_in(&data) {
            let variant = Variant::from_json(data).map_err(|fault| fault.located_in(text))?;
            return Ok(Self { variant: Some(variant), ..Self::default() });
        }
        let lacks_ids =
            data["drafts"].as_array().into_iter().flatten().chain([&data["root"]]).any(lacks_id);
        let tree = Tree::from_json(data).map_err(|fault| fault.located_in(text))?;
        Ok(Self { tree, variant: None, lacks_ids })
    }

    /// A file that did not exist counts as a variant that gives nothing. None for a whole tree.
    pub fn as_variant(&self) -> Option<Variant> {
        self.variant.clone().or_else(|| (*self == Self::default()).then(Variant::default))
    }

    /// What has changed from this version to `new`.
    pub fn changes_to(&self, new: &Self) -> Vec<Difference> {
        let whole = |words: String| {
            vec![Difference { kind: ChangeKind::Changed, nodes: Vec::new(), words }]
        };
        match (&self.variant, &new.variant, self.as_variant().zip(new.as_variant())) {
            (None, None, _) => diff(&self.tree, &new.tree),
            (_, _, Some((old, new))) => diff_variants(&old, &new),
            (_, Some(new), _) => {
                whole(format!("the tree: it is now a variant of \"{}\"", new.extends))
            }
            (Some(old), ..) => {
                whole(format!("the tree: it is no longer a variant of \"{}\"", old.extends))
            }
        }
    }

    pub fn open(path: &Path) -> Result<Self, String> {
        read_text(path, limits::FILE_BYTES)
            .and_then(|text| Self::read(&text))
            .map_err(|fault| fault.in_file(path))
    }

    /// Whether its nodes can be told from those of `base`. Without ids, none may have changed places.
    pub fn can_be_matched_to(&self, base: &Tree) -> bool {
        fn outline(tree: &Tree) -> impl Iterator<Item = impl PartialEq> {
            tree.nodes().map(|node| (&node.id, node.kind, &node.script, &node.tree))
        }
        !self.lacks_ids || base.nodes().next().is_none() || outline(&self.tree).eq(outline(base))
    }
}
