use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::{CliError, warn};
use crate::merge::{Version, merge, merge_as_text, merge_variants};
use crate::project::{Batch, Content, Replaces, read_text, supervise};
use crate::tree::{FileId, Tree, Variant, limits};

#[derive(clap::Args)]
pub struct MergeArgs {
    /// The common ancestor, or an empty file if there is none
    base: PathBuf,
    /// Our version, which the result replaces
    ours: PathBuf,
    /// Their version
    theirs: PathBuf,
}

impl MergeArgs {
    pub(super) fn run(self) -> Result<(), CliError> {
        let before =
            read_text(&self.ours, limits::FILE_BYTES).map_err(|fault| fault.in_file(&self.ours))?;
        let paths = [&self.base, &self.ours, &self.theirs].map(PathBuf::as_path);
        let [base, ours, theirs] = match paths.map(Version::open) {
            [Ok(base), Ok(ours), Ok(theirs)] => [base, ours, theirs],
            [_, _, Err(cause)] | [_, Err(cause), _] | [Err(cause), _, _] => {
                return self.leave_as_text(&before, cause, merge_as_text(paths));
            }
        };
        let merged = if [&base, &ours, &theirs].iter().any(|side| side.variant.is_some()) {
            Self::merge_variants([base, ours, theirs])
        } else {
            self.merge_trees(base.tree, ours, theirs)
        };
        let readable = merged.and_then(|(merged, text)| {
            Content::ensure_readable(&FileId::tree(""), &self.ours, &text).map(|()| (merged, text))
        });
        let (merged, text) = match readable {
            Ok(result) => result,
            Err(cause) => return self.leave_as_text(&before, cause, None),
        };
        self.replace_ours(&before, &text)?;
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
            _ => Err(CliError::Errors(
                "both sides are kept in the file; open the tree in the editor to choose".to_owned(),
            )),
        }
    }

    fn replace_ours(&self, before: &str, text: &str) -> Result<(), String> {
        let mut batch = Batch::beside(Path::new("."), &self.ours);
        batch.write(&self.ours, text, Replaces::Texts(&[before]))?;
        batch.commit("the merge")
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
        Ok((merged, text))
    }

    /// For versions of which at least one is a variant. It gives a tree that holds the conflicts, and the merged text.
    fn merge_variants(sides: [Version; 3]) -> Result<(Tree, Arc<str>), String> {
        let merged = match sides.each_ref().map(Version::as_variant) {
            [Some(base), Some(ours), Some(theirs)] => {
                let merged = supervise(move || merge_variants(&base, &ours, &theirs));
                Version {
                    variant: Some(merged.map_err(|error| error.to_string())??),
                    ..Version::default()
                }
            }
            _ => match sides {
                [base, ours, theirs] if ours == base => theirs,
                [base, ours, theirs] if theirs == base || theirs == ours => ours,
                _ => {
                    return Err(
                        "the file is a variant in some versions and a whole tree in others, \
                                and both sides have changed it"
                            .to_owned(),
                    );
                }
            },
        };
        let text = merged.variant.as_ref().map_or_else(|| merged.tree.write(), Variant::write);
        let conflicts =
            merged.variant.map_or(merged.tree.conflicts.clone(), |variant| variant.conflicts);
        Ok((Tree { conflicts, ..merged.tree }, text.into()))
    }

    /// Git takes whatever our file holds for the result, so a merge that fails must show there.
    /// The file gets `by_lines`, or else both sides whole between git's markers.
    fn leave_as_text(
        &self,
        ours: &str,
        cause: String,
        by_lines: Option<String>,
    ) -> Result<(), CliError> {
        let is_tree = ours.trim().is_empty() || ours.contains(Tree::FORMAT.name);
        if !is_tree || !self.base.is_file() || !self.theirs.is_file() {
            return Err(CliError::Errors(cause));
        }
        let text = by_lines.unwrap_or_else(|| {
            let theirs = read_text(&self.theirs, limits::FILE_BYTES)
                .unwrap_or_else(|fault| format!("Their side is not shown: {}", fault.message));
            let [ours, theirs] = [ours, &theirs].map(str::trim_end);
            format!("<<<<<<< ours\n{ours}\n=======\n{theirs}\n>>>>>>> theirs\n")
        });
        self.replace_ours(ours, &text)?;
        if Version::read(&text).is_ok() {
            warn(format_args!("warning: {cause}; the file was merged as text"));
            return Ok(());
        }
        Err(CliError::Errors(format!(
            "{cause}\nBoth sides are kept in the file, as text; mend it in a text editor"
        )))
    }
}
