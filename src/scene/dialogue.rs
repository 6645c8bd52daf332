//! Who in a scene has a conversation in Yarn, and who runs the tree that plays them.

use std::collections::{BTreeMap, HashSet};

use super::{Agent, Cast, Files, Scene};
use crate::runtime::verify::subtree_of;
use crate::tree::FileId;

/// The player's tree that begins conversations and runs their commands. It is made from the project's Yarn.
pub const DIALOGUE_TREE: &str = "std/dialogue";
/// The parameter `node` of each names a node of Yarn.
pub const CONVERSING_SCRIPTS: [&str; 2] = ["std/converse", "std/bark"];

impl Scene {
    /// Each agent, item and thing that has a `dialogue`, with that title.
    pub fn conversations(&self) -> BTreeMap<&str, &str> {
        let agents = self.all_agents().map(|agent| (&agent.name, &agent.dialogue));
        let items = self.items.iter().map(|(name, item)| (name, &item.dialogue));
        let things = self.things.iter().map(|(name, thing)| (name, &thing.dialogue));
        let all = agents.chain(items).chain(things).filter(|(_, title)| !title.is_empty());
        all.map(|(name, title)| (name.as_str(), title.as_str())).collect()
    }
}

/// Whether any of these trees, or of their subtrees, holds a conversation in Yarn.
fn converses<'a>(trees: impl Iterator<Item = &'a String>, files: &'a dyn Files) -> bool {
    let mut waiting = Vec::from_iter(trees.map(String::as_str));
    let mut seen = HashSet::new();
    while let Some(name) = waiting.pop() {
        let Some(tree) = files.tree_named(name).filter(|_| seen.insert(name)) else { continue };
        for node in tree.live_nodes() {
            if CONVERSING_SCRIPTS.contains(&node.script.as_str()) {
                return true;
            }
            waiting.extend(subtree_of(node));
        }
    }
    false
}

/// The players get [`DIALOGUE_TREE`] if anyone may converse. In a scene with no player, each who converses does.
pub(super) fn give_tree<'a>(
    scene: &Scene,
    files: &dyn Files,
    cast: impl Iterator<Item = &'a mut Cast>,
) {
    let conversations = scene.conversations();
    if !files.has(&FileId::tree(DIALOGUE_TREE))
        || conversations.is_empty()
            && !converses(scene.all_agents().flat_map(Agent::all_trees), files)
    {
        return;
    }
    let has_player = scene.agents.iter().any(|agent| agent.player);
    for Cast { agent, .. } in cast {
        if agent.player || !has_player && converses(agent.trees.iter(), files) {
            let own =
                if agent.player { serde_json::json!(conversations) } else { serde_json::json!({}) };
            agent.trees.push(DIALOGUE_TREE.to_owned());
            agent.args.insert("dialogue_of".to_owned(), own);
        }
    }
}
