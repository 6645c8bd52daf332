//! The names that players read, and who speaks each text.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use super::{Speaker, Text};
use crate::project::{Infos, Project};
use crate::scene::kind_in;
use crate::tree::{FileId, FileKind, Type};

/// A row names so many of those who may speak it.
const MOST_SPEAKERS: usize = 6;

/// The id under which sheets hold the name of an agent, a speaker or an item, whatever its letter case.
pub fn name_id(name: &str) -> String {
    format!("name:{}", name.to_ascii_lowercase())
}

impl Project {
    /// Every item, and the agents of each scene that has a player to read their names.
    pub(super) fn name_texts(&self, infos: &Infos) -> Vec<Text> {
        let mut agents = BTreeMap::new();
        let mut items = BTreeMap::new();
        for (name, scene) in self.scenes() {
            let has_player = scene.all_agents().any(|agent| agent.player);
            for agent in scene.all_agents() {
                agents.extend(has_player.then(|| (agent.name.as_str(), FileId::scene(name))));
                items.extend(agent.items.keys().map(|item| (item.as_str(), FileId::scene(name))));
            }
            let kinds = scene.items.iter().map(|(name, item)| kind_in(name, &item.kind));
            items.extend(kinds.map(|kind| (kind, FileId::scene(name))));
        }
        for (name, tree) in self.trees() {
            for node in tree.live_nodes() {
                let params =
                    infos.get(&node.script).into_iter().flat_map(|info| info.meta.params());
                let named = params
                    .filter(|param| param.of == Type::Item)
                    .filter_map(|param| node.params.get(&param.name)?.as_plain()?.as_str());
                items.extend(named.map(|item| (item, FileId::tree(name))));
            }
        }
        let agents =
            agents.into_iter().map(|(name, file)| Text::name(name, file, "An agent's name"));
        let items = items.into_iter().map(|(name, file)| Text::name(name, file, "An item's name"));
        agents.chain(items).filter(|text| !text.source.trim().is_empty()).collect()
    }

    /// The agents of any scene who run each tree, also as a subtree.
    fn runners(&self) -> HashMap<FileId, BTreeSet<&str>> {
        let mut by_own_tree = HashMap::<_, BTreeSet<_>>::new();
        for agent in self.scenes().flat_map(|(_, scene)| scene.all_agents()) {
            for tree in &agent.trees {
                by_own_tree.entry(tree).or_default().insert(agent.name.as_str());
            }
        }
        let mut runners = HashMap::<_, BTreeSet<_>>::new();
        for (tree, agents) in by_own_tree {
            let used = self.uses([FileId::tree(tree)]).0.into_iter();
            for file in used.filter(|file| file.kind == FileKind::Tree) {
                runners.entry(file).or_default().extend(&agents);
            }
        }
        runners
    }

    /// By id: those who speak the text, in any of the trees that have it.
    pub(super) fn speakers(&self, texts: &[Text]) -> HashMap<String, String> {
        let runners = self.runners();
        let mut names = HashMap::<_, BTreeSet<&str>>::new();
        for text in texts {
            let known = names.entry(&text.id).or_default();
            match &text.speaker {
                Speaker::Nobody => {}
                Speaker::Runner => known.extend(runners.get(&text.file).into_iter().flatten()),
                Speaker::Named(name) => _ = known.insert(name),
            }
        }
        let words = |text: &Text| {
            let names = &names[&text.id];
            let listed = Vec::from_iter(names.iter().copied().take(MOST_SPEAKERS)).join(", ");
            match names.len() {
                0 if text.speaker == Speaker::Runner => format!("whoever runs {}", text.file.name),
                ..=MOST_SPEAKERS => listed,
                count => format!("{listed} and {} more", count - MOST_SPEAKERS),
            }
        };
        texts.iter().rev().map(|text| (text.id.clone(), words(text))).collect()
    }
}
