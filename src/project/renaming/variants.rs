//! Renames in what a variant's own file holds.

use super::{Renamer, RenamingPlan, Sort};
use crate::project::search::SearchHit;
use crate::tree::{FileId, Variant};

impl Renamer<'_> {
    pub(super) fn variant(
        &self,
        file: &FileId,
        before: &Variant,
        plan: &mut RenamingPlan,
    ) -> Variant {
        let resolved = self.project.tree(&file.name).map(AsRef::as_ref);
        let mut variant = before.clone();
        for (name, declared) in &mut variant.args {
            if let Some(default) = declared.get_mut("default") {
                self.data(file, name, self.types.of_argument(&file.name, name), default);
            }
        }
        for (name, declared) in &mut variant.blackboard {
            let of = resolved.and_then(|tree| tree.blackboard.get(name)).map(|whole| &whole.of);
            if let Some(default) = declared.get_mut("default") {
                self.data(file, name, of, default);
            }
        }
        for (declarations, is_meant) in [
            (&mut variant.blackboard, self.sort == Sort::Key),
            (&mut variant.args, self.scope.contains(file)),
        ] {
            if is_meant && let Some(declared) = declarations.shift_remove(self.old) {
                declarations.insert(self.new.to_owned(), declared);
                declarations.sort_keys();
            }
        }
        plan.changes.extend((variant != *before).then(|| SearchHit::new(file, "its declaration")));
        variant.with_parts(self.tree(file, &before.parts(resolved), plan))
    }
}
