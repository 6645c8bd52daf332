//! Which file uses which, in both directions.

use std::collections::{BTreeMap, BTreeSet};

use crate::project::Project;
use crate::tree::FileId;

type Edges = BTreeMap<FileId, BTreeSet<FileId>>;

#[derive(Default)]
pub struct Graph {
    uses: Edges,
    users: Edges,
}

/// These files, and all that the edges lead to from them.
fn closure<'a>(
    edges: &'a Edges,
    from: impl IntoIterator<Item = &'a FileId>,
) -> impl Iterator<Item = &'a FileId> {
    let mut seen = BTreeSet::new();
    let mut waiting = Vec::from_iter(from);
    let mut last = None;
    std::iter::from_fn(move || {
        waiting.extend(last.and_then(|file| edges.get(file)).into_iter().flatten());
        last = std::iter::from_fn(|| waiting.pop()).find(|file| seen.insert(*file));
        last
    })
}

impl Graph {
    /// Looks anew at what these files use, and at each built-in script that is used for the first time. Returns the
    /// files that have gained or lost a user.
    pub fn update(
        &mut self,
        project: &Project,
        changed: impl IntoIterator<Item = FileId>,
    ) -> BTreeSet<FileId> {
        let mut touched = BTreeSet::new();
        let mut waiting = Vec::from_iter(changed);
        let is_built_in =
            |file: &FileId| project.files.get(file).is_some_and(|file| file.path.is_none());
        while let Some(file) = waiting.pop() {
            let new = BTreeSet::from_iter(project.direct_uses(&file));
            let old = self.uses.remove(&file).unwrap_or_default();
            for used in old.symmetric_difference(&new) {
                if !self.users.contains_key(used) && is_built_in(used) {
                    waiting.push(used.clone());
                }
                let users = self.users.entry(used.clone()).or_default();
                if !users.remove(&file) {
                    users.insert(file.clone());
                }
                touched.insert(used.clone());
            }
            self.uses.insert(file, new);
        }
        touched
    }

    /// These files, and all that use one of them, however indirectly.
    pub fn with_users<'a>(
        &'a self,
        files: impl IntoIterator<Item = &'a FileId>,
    ) -> impl Iterator<Item = &'a FileId> {
        closure(&self.users, files)
    }

    /// These files, and all that they use, however indirectly.
    pub fn with_uses<'a>(
        &'a self,
        files: impl IntoIterator<Item = &'a FileId>,
    ) -> impl Iterator<Item = &'a FileId> {
        closure(&self.uses, files)
    }
}
