//! What keeps a variant from being laid over its base, and the problems that it only shares with its base.

use std::collections::HashMap;

use crate::project::Project;
use crate::tree::json::line_of;
use crate::tree::{FileId, FileKind, Problem, ResolvedVariant, limits};

/// Each takes a reading of the file, so only so many of a variant's problems get a line.
const MOST_LINES: usize = 20;

pub fn check(project: &Project, problems: &mut Vec<Problem>) {
    for (name, resolved) in project.variants.iter() {
        let file = FileId::tree(name);
        let text = project.files.get(&file).map_or("", |file| &file.text);
        let line = |keys: &[&str]| {
            let path = Vec::from_iter(keys.iter().map(|key| (*key).into()));
            line_of(Some(text).filter(|text| !text.is_empty())?, &path)
        };
        match resolved {
            Ok(resolved) => {
                for (index, (id, message)) in faults(resolved).enumerate() {
                    let line = (index < MOST_LINES).then(|| line(&["overrides", id])).flatten();
                    problems.push(Problem::error(&file, message).at_line(line));
                }
            }
            Err(cause) => problems.push(Problem::error(&file, cause).at_line(line(&["extends"]))),
        }
    }
}

/// Each with the id that it is about.
fn faults(resolved: &ResolvedVariant) -> impl Iterator<Item = (&String, String)> {
    let orphans = resolved
        .orphan_words()
        .map(|(id, words)| (id, format!("{words}; remove it, or bring that node back")));
    let clashes = resolved.clashes.iter();
    orphans.chain(
        clashes.map(|id| (id, format!("two nodes have the id \"{id}\"; change or remove one"))),
    )
}

/// Takes out each problem of a variant that its base has too, and returns those, each with the place of the base's.
pub fn take_inherited(project: &Project, problems: &mut Vec<Problem>) -> Vec<Problem> {
    let key = |tree: &str, problem: &Problem| {
        let id = problem.node.as_ref().map(|(id, _)| id.clone());
        (tree.to_owned(), id, problem.message.clone())
    };
    let of_trees = problems.iter().filter(|problem| problem.file.kind == FileKind::Tree);
    let known: HashMap<_, _> =
        of_trees.map(|problem| (key(&problem.file.name, problem), problem.clone())).collect();
    let mut inherited = Vec::new();
    problems.retain(|problem| {
        let file = &problem.file;
        let bases = bases(project, &file.name).take_while(|_| file.kind == FileKind::Tree);
        let source = bases.map_while(|base| known.get(&key(base, problem))).last();
        inherited.extend(source.map(|source| Problem { file: file.clone(), ..source.clone() }));
        source.is_none()
    });
    for (name, _) in project.variants.iter() {
        inherited.extend(unfinished_base(project, name));
    }
    inherited
}

/// The names of the trees above a variant, nearest first, up to any cycle's return to it.
fn bases<'a>(project: &'a Project, name: &'a str) -> impl Iterator<Item = &'a str> {
    let base_of = |name: &&str| Some(project.variant(name)?.extends.as_str());
    std::iter::successors(base_of(&name), base_of)
        .take_while(move |base| *base != name)
        .take(limits::VARIANT_DEPTH)
}

/// A base's conflicts and orphans do not show in the variant's tree, though that is not what its designer meant.
fn unfinished_base(project: &Project, name: &str) -> Option<Problem> {
    bases(project, name).find_map(|base| {
        let fault = project.variants.get(base).and_then(|resolved| faults(resolved).next());
        let has_conflicts = !project.tree(base)?.conflicts.is_empty();
        let conflict = || has_conflicts.then(|| "a merge conflict is yet to be settled".to_owned());
        let message = fault.map(|(_, message)| message).or_else(conflict)?;
        let path = project.shown_path(&FileId::tree(base));
        Some(Problem { path, ..Problem::error(&FileId::tree(name), message) })
    })
}
