//! Where one file names another, the name is read with its accents composed, as a `FileId` has it.
//! So a game's runtime, which compares bytes, finds the file too. Other text stays as it was typed.

use std::sync::Arc;

use super::requires;
use super::scene::Scene;
use crate::tree::{Tree, composed};

fn compose(name: &mut String) {
    if !name.is_ascii() {
        *name = composed(name);
    }
}

fn compose_requires(source: &str) -> Option<String> {
    if unicode_normalization::is_nfc(source) {
        return None;
    }
    let mut text = source.to_owned();
    for token in requires::name_tokens(source).into_iter().rev() {
        text.replace_range(token.range, &composed(token.text));
    }
    Some(text)
}

pub fn in_script(source: &Arc<str>) -> Arc<str> {
    compose_requires(source).map_or_else(|| source.clone(), Arc::from)
}

pub fn in_tree(mut tree: Tree) -> Tree {
    for top in tree.root.iter_mut().chain(&mut tree.drafts) {
        Arc::make_mut(top).for_each_mut(&mut |node| {
            compose(&mut node.script);
            compose(&mut node.tree);
            for expression in node.expressions_mut() {
                if let Some(text) = compose_requires(expression) {
                    *expression = text;
                }
            }
        });
    }
    tree
}

pub fn in_scene(mut scene: Scene) -> Scene {
    let mut names = vec![&mut scene.host, &mut scene.map.file];
    for agent in scene.agents.iter_mut().chain(&mut scene.templates) {
        names.extend(&mut agent.trees);
        names.push(&mut agent.stand_in);
    }
    names.extend(scene.rules.iter_mut().filter_map(|rule| rule.succeeds.as_mut()));
    for name in names {
        compose(name);
    }
    scene
}
