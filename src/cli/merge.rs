use std::path::PathBuf;
use std::sync::Arc;

use super::{Failure, warn};
use crate::merge::{Version, merge, merge_as_text};
use crate::project::{Content, read_text, supervise, write_text};
use crate::tree::{FileId, Tree, limits};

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
        let paths = [&self.base, &self.ours, &self.theirs].map(PathBuf::as_path);
        let [base, ours, theirs] = match paths.map(Version::open) {
            [Ok(base), Ok(ours), Ok(theirs)] => [base, ours, theirs],
            [_, _, Err(cause)] | [_, Err(cause), _] | [Err(cause), _, _] => {
                return self.leave_as_text(cause, merge_as_text(paths));
            }
        };
        let (merged, text) = match self.merge_trees(base.tree, ours, theirs) {
            Ok(result) => result,
            Err(cause) => return self.leave_as_text(cause, None),
        };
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

    fn merge_trees(
        &self,
        base: Tree,
        ours: Version,
        theirs: Version,
    ) -> Result<(Tree, Arc<str>), String> {
        for (path, side, other) in [(&self.ours, &ours, &theirs), (&self.theirs, &theirs, &ours)] {
            if other.tree != base && other.tree != side.tree && !side.can_be_matched_to(&base) {
                return Err(format!(
                    "{}: its nodes have changed places and have no ids, so they cannot be matched. \
                     `pleach fmt` writes ids; run it before such a file is committed",
                    path.display()
                ));
            }
        }
        let merged = supervise(move || merge(&base, &ours.tree, &theirs.tree))
            .map_err(|error| error.to_string())??;
        let text = merged.write().into();
        Content::ensure_readable(&FileId::tree(""), &self.ours, &text)?;
        Ok((merged, text))
    }

    /// Git takes whatever our file holds for the result, so a merge that fails must show there.
    /// The file gets `by_lines`, or else both sides whole between git's markers.
    fn leave_as_text(&self, cause: String, by_lines: Option<String>) -> Result<(), Failure> {
        let is_tree = |text: &String| text.trim().is_empty() || text.contains(Tree::FORMAT.name);
        let ours = read_text(&self.ours, limits::FILE_BYTES).ok().filter(is_tree);
        let Some(ours) = ours.filter(|_| self.base.is_file() && self.theirs.is_file()) else {
            return Err(Failure::Errors(cause));
        };
        let text = by_lines.unwrap_or_else(|| {
            let theirs = read_text(&self.theirs, limits::FILE_BYTES)
                .unwrap_or_else(|fault| format!("Their side is not shown: {}", fault.message));
            let [ours, theirs] = [&ours, &theirs].map(|text| text.trim_end());
            format!("<<<<<<< ours\n{ours}\n=======\n{theirs}\n>>>>>>> theirs\n")
        });
        write_text(&self.ours, &text)?;
        if Version::read(&text).is_ok() {
            warn(format_args!("warning: {cause}; the file was merged as text"));
            return Ok(());
        }
        Err(Failure::Errors(format!(
            "{cause}\nBoth sides are kept in the file, as text; mend it in a text editor"
        )))
    }
}
