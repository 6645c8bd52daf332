use std::path::PathBuf;

use super::{Failure, warn};
use crate::merge::{Version, merge};
use crate::project::{Content, supervise, write_text};
use crate::tree::FileId;

#[derive(clap::Args)]
pub struct Merge {
    /// The common ancestor, or an empty file if there is none
    base: PathBuf,
    /// Our version, which the result replaces
    ours: PathBuf,
    /// Their version
    theirs: PathBuf,
}

impl Merge {
    pub(super) fn run(self) -> Result<(), Failure> {
        let base = Version::open(&self.base)?.tree;
        let (ours, theirs) = (Version::open(&self.ours)?, Version::open(&self.theirs)?);
        for (path, side, other) in [(&self.ours, &ours, &theirs), (&self.theirs, &theirs, &ours)] {
            if other.tree != base && other.tree != side.tree && !side.can_be_matched_to(&base) {
                return Err(Failure::Errors(format!(
                    "{}: its nodes have changed places and have no ids, so they cannot be matched, and nothing was merged. \
                     `pleach fmt` writes ids; run it before such a file is committed",
                    path.display()
                )));
            }
        }
        let merged = supervise(move || merge(&base, &ours.tree, &theirs.tree))??;
        let text = merged.write().into();
        Content::ensure_readable(&FileId::tree(""), &self.ours, &text)?;
        write_text(&self.ours, &text)?;
        for conflict in &merged.conflicts {
            let node = conflict.node().and_then(|id| merged.node(id));
            warn(format_args!(
                "conflict: {}: {}",
                node.map_or("the tree".to_owned(), |node| node.mention()),
                conflict.words(&merged)
            ));
        }
        match merged.conflicts.len() {
            0 => Ok(()),
            _ => Err(Failure::Errors(
                "both sides are kept in the file; open the tree in the editor to choose".to_owned(),
            )),
        }
    }
}
