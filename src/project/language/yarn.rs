//! The texts of conversations: lines, options, topics, speakers' names, and the words that commands give to scripts.

use std::collections::HashSet;

use super::{Speaker, Text};
use crate::Bundle;
use crate::chance::derive_seed;
use crate::project::{Infos, Project};
use crate::scene::DIALOGUE_TREE;
use crate::tree::{FileId, FileKind, Type};
use crate::yarn::{Call, Node, Speech, StepKind};

fn text_of(node: &Node, speech: &Speech, what: &str) -> Text {
    let speaker = match speech.speaker.as_str() {
        "" if what.is_empty() => Speaker::Nobody,
        "" => Speaker::Named("the player".to_owned()),
        name => Speaker::Named(name.to_owned()),
    };
    let tags = String::from_iter(speech.tags.iter().map(|tag| format!(" #{tag}")));
    Text {
        id: speech.id.clone(),
        source: speech.text.clone(),
        file: FileId::dialogue(&node.file),
        place: format!("{}.yarn, {}{what}{tags}", node.file, node.title),
        speaker,
        address: None,
    }
}

/// In the order of the file, in which an option stands above its own lines.
/// A shadow line has the words of the line that it shadows.
pub(super) fn lines_of(node: &Node) -> Vec<Text> {
    let mut speeches = Vec::from_iter(node.topic.iter().map(|topic| (topic, ", a topic")));
    for step in &node.steps {
        match &step.kind {
            StepKind::Line { speech } => speeches.push((speech, "")),
            StepKind::Options { options, .. } => {
                speeches.extend(options.iter().map(|option| (&option.speech, ", an option")));
            }
            _ => {}
        }
    }
    speeches.retain(|(speech, _)| speech.shadows.is_none() && !speech.text.trim().is_empty());
    speeches.sort_by_key(|(speech, _)| speech.line);
    speeches.into_iter().map(|(speech, what)| text_of(node, speech, what)).collect()
}

impl Project {
    /// In the order of the files.
    pub(super) fn yarn_nodes(&self) -> Vec<&Node> {
        let mut nodes = Vec::from_iter(self.dialogue().nodes.values());
        nodes.sort_by_key(|node| (&node.file, node.line));
        nodes
    }

    pub(super) fn nodes_in(&self, bundle: &Bundle) -> impl Iterator<Item = &Node> {
        let nodes = self.dialogue().nodes.iter();
        nodes.filter(|(key, _)| bundle.dialogue["nodes"].get(key).is_some()).map(|(_, node)| node)
    }

    /// The lines that a game with this bundle can show. One that it shadows may stand in a node that it lacks.
    pub(super) fn lines_in(&self, bundle: &Bundle) -> Vec<Text> {
        let speeches = self.nodes_in(bundle).flat_map(Node::speeches);
        let ids = speeches.map(|speech| speech.shadows.as_ref().unwrap_or(&speech.id));
        let ids = HashSet::<_>::from_iter(ids);
        let lines = self.dialogue().nodes.values().flat_map(lines_of);
        lines.filter(|text| ids.contains(&text.id)).collect()
    }

    /// The plain words that a command gives to parameters of this type.
    fn given_as<'a>(&self, infos: &Infos, call: &'a Call, of: &Type) -> Vec<&'a str> {
        let name = &call.file.name;
        let type_of = |param: &str| match call.file.kind {
            FileKind::Tree => Some(&self.tree(name)?.args.get(param)?.of),
            _ => Some(&infos.get(name)?.meta.param(param)?.of),
        };
        let values = call.values.iter().filter(|(param, _)| type_of(param) == Some(of));
        values
            .filter_map(|(_, value)| value.as_text())
            .filter(|words| !words.trim().is_empty())
            .collect()
    }

    /// A command has no id, so these go by their words.
    pub(super) fn command_texts(&self, infos: &Infos, node: &Node) -> Vec<Text> {
        let mut texts = Vec::new();
        for call in node.calls() {
            for words in
                [Type::Text, Type::Lines].iter().flat_map(|of| self.given_as(infos, call, of))
            {
                texts.push(Text {
                    id: format!("command:{:012x}", derive_seed(0, words) >> 16),
                    source: words.to_owned(),
                    file: FileId::dialogue(&node.file),
                    place: format!("{}.yarn, {}, <<{}>>", node.file, node.title, call.file.name),
                    speaker: Speaker::Nobody,
                    address: Some((format!("{DIALOGUE_TREE}:{}", call.node), words.to_owned())),
                });
            }
        }
        texts
    }

    /// Those of its speakers, and of the items that its commands name.
    pub(super) fn yarn_names(&self, infos: &Infos) -> Vec<Text> {
        let mut texts = Vec::new();
        let mut seen = HashSet::new();
        for node in self.yarn_nodes() {
            let speakers = node.speeches().into_iter().map(|speech| speech.speaker.as_str());
            let plain =
                speakers.filter(|name| !name.is_empty() && !name.contains(['{', '[', '\\']));
            let items = node.calls().flat_map(|call| self.given_as(infos, call, &Type::Item));
            let names = plain.map(|name| (name, "A speaker's name"));
            for (name, place) in names.chain(items.map(|item| (item, "An item's name"))) {
                if seen.insert(name) {
                    texts.push(Text::name(name, FileId::dialogue(&node.file), place));
                }
            }
        }
        texts
    }
}
