//! Where one file names another, the name is read with its accents composed, as a `FileId` has it.
//! So a game's runtime, which compares bytes, finds the file too. Where a scene names one of its own
//! agents or waypoints, the name is read as that one spells it, and so is a whole text of a bundle that
//! is a name from a scene. Other text stays as it was typed.

use std::collections::HashMap;
use std::sync::Arc;

use crate::Bundle;
use crate::analysis::{Context, LuaText};
use crate::scene::{Scene, kind_in};
use crate::tree::{Json, Tree, Value, Variant, composed};

/// Names that have accents, by their composed forms.
type Spellings = HashMap<String, Vec<String>>;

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

pub fn in_variant(variant: &Variant) -> Variant {
    let mut variant = variant.with_parts(in_tree(variant.parts(None)));
    compose(&mut variant.extends);
    variant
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

/// Scripts compare names byte by byte, so each text that is one of the scenes' names gets their spelling.
pub fn in_bundle<'a>(bundle: &mut Bundle, scenes: impl Iterator<Item = &'a Scene>) {
    let mut defined = Vec::new();
    for name in scenes.flat_map(Scene::defined_names).filter(|name| !name.is_ascii()) {
        defined.extend([name.clone(), kind_in(name, "").to_owned()]);
    }
    let names = spellings(defined.iter());
    if names.is_empty() {
        return;
    }
    for source in bundle.scripts.values_mut() {
        if let Some(text) = respell_lua(LuaText::Script(source), &names) {
            *source = text.into();
        }
    }
    respell_data(Arc::make_mut(&mut bundle.dialogue), &names);
    for tree in bundle.trees.values_mut() {
        let tree = Arc::make_mut(tree);
        for declared in tree.args.values_mut().chain(tree.blackboard.values_mut()) {
            respell_data(&mut declared.default, &names);
        }
        let Some(root) = &mut tree.root else { continue };
        Arc::make_mut(root).for_each_mut(&mut |node| {
            for value in node.params.values_mut().chain(node.args.values_mut()) {
                if let Value::Plain(data) = value {
                    respell_data(data, &names);
                }
            }
            for expression in node.expressions_mut() {
                if let Some(text) = respell_lua(LuaText::Expression(expression), &names) {
                    *expression = text;
                }
            }
        });
    }
}

fn respell_data(data: &mut Json, names: &Spellings) {
    match data {
        Json::String(text) => respell(text, names),
        Json::Array(items) => {
            for item in items {
                respell_data(item, names);
            }
        }
        Json::Object(fields) => {
            for item in fields.values_mut() {
                respell_data(item, names);
            }
        }
        _ => {}
    }
}

/// None if nothing is to change.
fn respell_lua(lua: LuaText, names: &Spellings) -> Option<String> {
    let source = lua.as_str();
    if source.is_ascii() {
        return None;
    }
    let mut text = source.to_owned();
    for literal in lua.occurrences().into_iter().rev() {
        if literal.context != Context::Module {
            let mut name = literal.text.clone();
            respell(&mut name, names);
            let respelt = source[literal.span.clone()].replace(&literal.text, &name);
            text.replace_range(literal.span, &respelt);
        }
    }
    (text != source).then_some(text)
}

fn spellings<'a>(names: impl Iterator<Item = &'a String>) -> Spellings {
    let mut spellings = Spellings::new();
    for name in names.filter(|name| !name.is_ascii()) {
        let known = spellings.entry(composed(name)).or_default();
        if !known.contains(name) {
            known.push(name.clone());
        }
    }
    spellings
}

/// The name may end in a number, as `wolf#2` does. It stays as it is if it could mean two.
fn respell(name: &mut String, spellings: &Spellings) {
    let (stem, number) = name.split_at(name.rfind('#').unwrap_or(name.len()));
    if let Some([spelling]) = spellings.get(&composed(stem)).map(Vec::as_slice) {
        *name = format!("{spelling}{number}");
    }
}
