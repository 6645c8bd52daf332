//! Finds the texts that players read in trees, scripts and scenes, and gives each its id.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::sync::Arc;

use super::name_id;
use crate::analysis::LuaText;
use crate::project::{Content, Infos, Project};
use crate::scene::Scene;
use crate::tree::{FileId, FileKind, Json, Line, Node, Tree, Type, Value, label};

#[derive(Clone, Debug, Default, PartialEq)]
pub enum Speaker {
    #[default]
    Nobody,
    /// Whoever runs the text's tree.
    Runner,
    Named(String),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Text {
    /// It stays the same when the text is reworded.
    pub id: String,
    pub source: String,
    pub file: FileId,
    /// Where it stands, in words for the translator.
    pub place: String,
    pub speaker: Speaker,
    /// The scope and the slot under which a bundle lists it, so that the kit can tell it from others with its words.
    pub address: Option<(String, String)>,
}

impl Text {
    pub(super) fn name(name: &str, file: FileId, place: &str) -> Self {
        Self {
            id: name_id(name),
            source: name.to_owned(),
            file,
            place: place.to_owned(),
            speaker: Speaker::Nobody,
            address: None,
        }
    }

    /// Whether its words are a template with Yarn's markup.
    pub(super) fn is_yarn_line(&self) -> bool {
        self.file.kind == FileKind::Dialogue
            && self.address.is_none()
            && self.id != name_id(&self.source)
    }
}

/// A text within the value of a parameter, an argument or a key.
struct Part {
    /// The end of its id.
    name: String,
    slot: String,
    who: String,
    source: String,
}

/// `taken` holds the names of the parts before it, since two lines may have the same id.
fn parts_of(name: &str, of: &Type, data: &Json, taken: &mut HashSet<String>) -> Vec<Part> {
    let lines = match (of, data) {
        (Type::Text, Json::String(text)) => {
            vec![Line { id: name.to_owned(), text: text.clone(), ..Line::default() }]
        }
        (Type::Lines, _) => Line::all_in(data),
        _ => return Vec::new(),
    };
    let mut parts = Vec::new();
    for (line, number) in lines.into_iter().zip(1..) {
        let slot = if *of == Type::Text { name.to_owned() } else { format!("{name}.{number}") };
        let name = Line::unique_id(line.id, taken);
        if !line.text.trim().is_empty() {
            parts.push(Part { name, slot, who: line.who, source: line.text });
        }
    }
    parts
}

impl Project {
    /// The texts of one node. Its `option` is listed under the node itself.
    pub fn texts_of(&self, infos: &Infos, tree: &str, node: &Node) -> Vec<Text> {
        let meta = infos.get(&node.script).map(|info| &info.meta);
        let option = node.option.iter().map(|value| ("option", Some(&Type::Text), value));
        let params = node.params.iter().map(|(name, value)| {
            (name.as_str(), meta.and_then(|meta| meta.param(name)).map(|param| &param.of), value)
        });
        let args = node.args.iter().map(|(name, value)| {
            let declared = self.tree(&node.tree).and_then(|tree| tree.args.get(name));
            (name.as_str(), declared.map(|arg| &arg.of), value)
        });
        let mut texts = Vec::new();
        let mut taken = HashSet::new();
        for (name, of, value) in option.chain(params).chain(args) {
            let (Some(of), Value::Plain(data)) = (of, value) else { continue };
            for part in parts_of(name, of, data, &mut taken) {
                // A text that a variant inherits is translated once, as its base's.
                let author = self.variants.author_of(tree, &node.id);
                texts.push(Text {
                    id: format!("{author}:{}:{}", node.id, part.name),
                    speaker: self.speaker_of(node, name, of, &part.who),
                    source: part.source,
                    file: FileId::tree(tree),
                    place: label(node, meta),
                    address: Some((format!("{tree}:{}", node.id), part.slot)),
                });
            }
        }
        texts
    }

    fn speaker_of(&self, node: &Node, param: &str, of: &Type, who: &str) -> Speaker {
        let npc = node.params.get("npc").and_then(|npc| npc.as_plain()?.as_str());
        let says = |source: &Arc<str>| LuaText::Script(source).facts().calls("say");
        match (who, param, npc) {
            ("me", ..) | ("", "option" | "choices", _) => Speaker::Runner,
            ("", _, Some(npc)) if *of == Type::Lines => Speaker::Named(npc.to_owned()),
            ("", ..) if self.script(&node.script).is_some_and(says) => Speaker::Runner,
            ("", ..) => Speaker::Nobody,
            _ => Speaker::Named(who.to_owned()),
        }
    }

    /// The defaults of the tree's arguments and keys.
    pub(super) fn defaults_of(&self, name: &str, tree: &Tree) -> Vec<Text> {
        let mut texts = Vec::new();
        for (board, declared) in [("args", &tree.args), ("bb", &tree.blackboard)] {
            for (key, declared) in declared {
                for part in parts_of(key, &declared.of, &declared.default, &mut HashSet::new()) {
                    let author = self.author_of_default(name, board, key);
                    texts.push(Text {
                        id: format!("{author}::{board}.{}", part.name),
                        source: part.source,
                        file: FileId::tree(name),
                        place: format!("The default of {key}"),
                        speaker: Speaker::Runner,
                        address: Some((format!("{name}:"), format!("{board}.{}", part.slot))),
                    });
                }
            }
        }
        texts
    }

    pub(crate) fn texts_of_tree(&self, infos: &Infos, name: &str, tree: &Tree) -> Vec<Text> {
        let mut texts = self.defaults_of(name, tree);
        // An option is shown by the script of the choice above it.
        let mut choices = HashMap::new();
        for node in tree.live_nodes() {
            let answers = node.children.iter().filter(|child| child.option.is_some());
            choices.extend(answers.map(|child| (&child.id, &node.id)));
            for mut text in self.texts_of(infos, name, node) {
                if let (Some((scope, slot)), Some(choice)) =
                    (&mut text.address, choices.get(&node.id))
                    && slot == "option"
                {
                    *scope = format!("{name}:{choice}");
                    *slot = format!("option.{}", node.id);
                }
                texts.push(text);
            }
        }
        texts
    }

    /// The farthest base that has the same default.
    fn author_of_default<'a>(&'a self, tree: &'a str, board: &str, key: &str) -> &'a str {
        let default_in = |name: &str| {
            let tree = self.tree(name)?;
            Some(&if board == "args" { &tree.args } else { &tree.blackboard }.get(key)?.default)
        };
        let base_of = |name: &&'a str| match self.content(&FileId::tree(*name))? {
            Content::Variant(variant) => Some(variant.extends.as_str()),
            _ => None,
        };
        // A variant among its own bases comes to no tree, so the search ends.
        let line = std::iter::successors(Some(tree), base_of);
        line.take_while(|name| default_in(name) == default_in(tree)).last().unwrap_or(tree)
    }

    /// What the scene gives its agents for their trees' arguments and keys.
    fn texts_of_scene(&self, name: &str, scene: &Scene) -> Vec<Text> {
        let mut texts = Vec::new();
        for agent in scene.agents.iter().chain(&scene.templates) {
            let trees = || agent.trees.iter().filter_map(|tree| self.tree(tree));
            let args = agent.args.iter().map(|(key, data)| {
                ("args", key, data, trees().find_map(|tree| tree.args.get(key)))
            });
            let keys = agent.bb.iter().map(|(key, data)| {
                ("bb", key, data, trees().find_map(|tree| tree.blackboard.get(key)))
            });
            for (board, key, data, declared) in args.chain(keys) {
                let Some(declared) = declared else { continue };
                for part in parts_of(key, &declared.of, data, &mut HashSet::new()) {
                    let slot = format!("{name}.{board}.{}", part.slot);
                    texts.push(Text {
                        id: format!("scene:{name}:{}:{board}.{}", agent.name, part.name),
                        source: part.source,
                        file: FileId::scene(name),
                        place: format!("{key} of {}", agent.name),
                        speaker: Speaker::Named(agent.name.clone()),
                        address: Some((format!(":{}", agent.name), slot)),
                    });
                }
            }
        }
        texts
    }

    /// The texts of these trees, the defaults of their scripts, and what any scene gives an agent who runs one.
    /// A text that several variants inherit is listed for each.
    pub(super) fn drawn_texts<'a>(
        &self,
        infos: &Infos,
        trees: impl IntoIterator<Item = (&'a str, &'a Tree)>,
    ) -> Vec<Text> {
        let mut texts = Vec::new();
        let mut names = HashSet::new();
        let mut scripts = BTreeSet::new();
        for (name, tree) in trees {
            names.insert(name);
            texts.extend(self.texts_of_tree(infos, name, tree));
            scripts.extend(tree.live_nodes().map(|node| &node.script));
        }
        for (script, info) in scripts.into_iter().filter_map(|name| infos.get_key_value(name)) {
            for param in info.meta.params() {
                for part in parts_of(&param.name, &param.of, &param.default, &mut HashSet::new()) {
                    texts.push(Text {
                        id: format!("script:{script}::{}", part.name),
                        source: part.source,
                        file: FileId::script(script),
                        place: format!("The default of {}", param.name),
                        speaker: Speaker::Nobody,
                        address: None,
                    });
                }
            }
        }
        for (name, scene) in self.scenes() {
            let mut agents = scene.agents.iter().chain(&scene.templates);
            if agents.any(|agent| agent.trees.iter().any(|tree| names.contains(tree.as_str()))) {
                texts.extend(self.texts_of_scene(name, scene));
            }
        }
        texts
    }

    pub(super) fn scenes(&self) -> impl Iterator<Item = (&str, &Scene)> {
        self.names(FileKind::Scene).filter_map(|name| Some((name, &**self.scene(name)?)))
    }

    pub(crate) fn trees(&self) -> impl Iterator<Item = (&str, &Tree)> {
        self.names(FileKind::Tree).filter_map(|name| Some((name, &**self.tree(name)?)))
    }
}
