//! Where one file names another, the name is read with its accents composed, as a `FileId` has it.
//! So a game's runtime, which compares bytes, finds the file too. Where a scene names one of its own
//! agents or waypoints, the name is read as that one spells it. Other text stays as it was typed.

use std::collections::HashMap;
use std::sync::Arc;

use crate::analysis::{Context, LuaText};
use crate::scene::Scene;
use crate::tree::{Tree, composed};

fn compose(name: &mut String) {
    if !name.is_ascii() {
        *name = composed(name);
    }
}

fn compose_requires(lua: LuaText) -> Option<String> {
    let source = lua.as_str();
    if unicode_normalization::is_nfc(source) {
        return None;
    }
    let mut text = source.to_owned();
    for name in lua.occurrences().into_iter().rev().filter(|name| name.context == Context::Module) {
        text.replace_range(name.span.clone(), &composed(&source[name.span]));
    }
    Some(text)
}

pub fn in_script(source: &Arc<str>) -> Arc<str> {
    compose_requires(LuaText::Script(source)).map_or_else(|| source.clone(), Arc::from)
}

pub fn in_tree(mut tree: Tree) -> Tree {
    for top in tree.root.iter_mut().chain(&mut tree.drafts) {
        Arc::make_mut(top).for_each_mut(&mut |node| {
            compose(&mut node.script);
            compose(&mut node.tree);
            for expression in node.expressions_mut() {
                if let Some(text) = compose_requires(LuaText::Expression(expression)) {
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
    let agents = spellings(scene.agents.iter().chain(&scene.templates).map(|agent| &agent.name));
    for name in scene.agent_references_mut() {
        respell(name, &agents);
    }
    let waypoints = spellings(scene.waypoints.keys());
    for link in scene.waypoints.values_mut().flat_map(|waypoint| &mut waypoint.links) {
        respell(link, &waypoints);
    }
    scene
}

/// The names that have accents, by their composed forms.
fn spellings<'a>(names: impl Iterator<Item = &'a String>) -> HashMap<String, Vec<String>> {
    let mut spellings = HashMap::<_, Vec<_>>::new();
    for name in names.filter(|name| !name.is_ascii()) {
        spellings.entry(composed(name)).or_default().push(name.clone());
    }
    spellings
}

/// The name may end in a number, as `wolf#2` does. It stays as it is if it could mean two.
fn respell(name: &mut String, spellings: &HashMap<String, Vec<String>>) {
    let (stem, number) = name.split_at(name.rfind('#').unwrap_or(name.len()));
    if let Some([spelling]) = spellings.get(&composed(stem)).map(Vec::as_slice) {
        *name = format!("{spelling}{number}");
    }
}
