//! What a running game lacks of the project.

use std::collections::BTreeSet;

use super::add_digest;
use crate::Bundle;
use crate::project::{Checked, Content, Project, outline_name, title_of_outline};
use crate::scene::DIALOGUE_TREE;
use crate::tree::{FileId, FileKind, Json, Problem};

/// The game's trees, and the scripts whose source it has.
pub fn files_of(game: &Bundle) -> impl Iterator<Item = (FileId, Content)> {
    let trees =
        game.trees.iter().map(|(name, tree)| (FileId::tree(name), Content::Tree(tree.clone())));
    let scripts = game
        .scripts
        .iter()
        .map(|(name, source)| (FileId::script(name), Content::Script(source.clone())));
    trees.chain(scripts)
}

/// Lua tells neither 1 from 1.0, nor an empty list from an empty table, nor null from nothing.
fn is_alike(a: &Json, b: &Json) -> bool {
    let items = |data: &Json| data.as_array().map_or(0, Vec::len);
    let keys = || [a, b].into_iter().filter_map(Json::as_object).flat_map(|fields| fields.keys());
    match (a, b) {
        (Json::Number(a), Json::Number(b)) => a.as_f64() == b.as_f64(),
        (Json::Array(_) | Json::Object(_), Json::Array(_) | Json::Object(_)) => {
            (0..items(a).max(items(b))).all(|index| is_alike(&a[index], &b[index]))
                && keys().all(|key| is_alike(&a[key], &b[key]))
        }
        _ => a == b,
    }
}

/// Whether the game would run this file otherwise than the project has it, or only one of them has it.
pub fn differs(project: &Project, game: &Bundle, file: &FileId) -> bool {
    // It is made from the Yarn, and `patch` compares it.
    if *file == FileId::tree(DIALOGUE_TREE) {
        return false;
    }
    if file.kind != FileKind::Tree {
        return project.script(&file.name) != game.scripts.get(&file.name);
    }
    let own = project.tree(&file.name).map(|tree| tree.stripped());
    own.zip(game.trees.get(&file.name))
        .is_none_or(|(own, theirs)| own != **theirs && !is_alike(&own.to_json(), &theirs.to_json()))
}

/// The files that the game's trees use and that it has otherwise, apart from those that it is to keep.
/// None if there are none. If any has errors, the first is given.
pub fn patch(
    project: &Project,
    checked: impl FnOnce() -> Checked,
    game: &Bundle,
    kept: &BTreeSet<FileId>,
) -> Result<Option<Bundle>, Problem> {
    let titles = game.dialogue["titles"].as_object().into_iter().flatten();
    let outlines = titles.map(|(title, _)| outline_name(title));
    let mut used = project.uses(
        files_of(game).map(|(file, _)| file).chain(outlines).filter(|file| !kept.contains(file)),
    );
    used.0.retain(|file| {
        (project.files.contains_key(file) || project.tree_in(file).is_some())
            && !kept.contains(file)
    });
    let is_code =
        |file: &&FileId| file.kind != FileKind::Dialogue && title_of_outline(file).is_none();
    let mut sent = BTreeSet::from_iter(
        used.0.iter().filter(is_code).filter(|file| differs(project, game, file)).cloned(),
    );
    let mut bundle = project.bundle(&used);
    let player_tree =
        |bundle: &Bundle| bundle.trees.get(DIALOGUE_TREE).map_or(Json::Null, |tree| tree.to_json());
    let has_same_talk = is_alike(&bundle.dialogue, &game.dialogue)
        && is_alike(&player_tree(&bundle), &player_tree(game));
    if !bundle.dialogue.is_null() && !has_same_talk {
        sent.extend(used.0.iter().filter(|file| title_of_outline(file).is_some()).cloned());
        sent.insert(FileId::tree(DIALOGUE_TREE));
    } else {
        bundle.dialogue = Json::Null.into();
    }
    if sent.is_empty() {
        return Ok(None);
    }
    let checked = checked();
    if let Some(problem) = checked.errors_in(&project.uses(sent.iter().cloned())).next() {
        return Err(problem.clone());
    }
    add_digest(&mut bundle, &checked);
    bundle.digest.defaults.retain(|name, _| !kept.contains(&FileId::script(name)));
    bundle.trees.retain(|name, _| sent.contains(&FileId::tree(name)));
    bundle.scripts.retain(|name, _| sent.contains(&FileId::script(name)));
    Ok(Some(bundle))
}
