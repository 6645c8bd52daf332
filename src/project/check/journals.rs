//! Each agent has a journal of his own, so one who is not the player cannot test the player's quest as his own.

use std::collections::BTreeSet;

use super::CheckSubject;
use super::index::Usage;
use crate::analysis::LuaText;
use crate::project::mentions::writes_journal;
use crate::runtime::verify::reachable;
use crate::tree::{FileId, FileKind, Node, Problem};

pub fn check(subject: &CheckSubject, problems: &mut Vec<Problem>) {
    if !subject.index.has(Usage::TestsOwnQuest, "") {
        return;
    }
    let project = subject.project;
    // A script of the project's own may write anybody's journal.
    let is_own = |script: &str| project.files[&FileId::script(script)].path.is_some();
    if subject.facts.iter().any(|(script, facts)| writes_journal(facts) && is_own(script)) {
        return;
    }
    let scenes = project.names(FileKind::Scene).filter_map(|name| project.scene(name));
    let scenes = Vec::from_iter(scenes);
    let Some(player) = scenes.iter().flat_map(|scene| &scene.agents).find(|agent| agent.player)
    else {
        return;
    };
    let mut roles = BTreeSet::new();
    for scene in &scenes {
        // In a scene with no player, a conversation's commands run for whoever holds it.
        let has_player = scene.agents.iter().any(|agent| agent.player);
        for agent in scene.all_agents() {
            let roots = Vec::from_iter(agent.all_trees().map(String::as_str));
            roles.insert((agent.player || !has_player, roots));
        }
    }
    let writes =
        |node: &Node| subject.facts.get(&node.script).is_some_and(|facts| writes_journal(facts));
    let mut with_journal = BTreeSet::new();
    let mut without = BTreeSet::new();
    for (may_play, roots) in roles {
        let trees = reachable(subject.bundle, roots);
        if may_play || trees.values().any(|tree| tree.live_nodes().any(writes)) {
            with_journal.extend(trees.into_keys());
        } else {
            without.extend(trees.into_keys());
        }
    }
    for tree in without.difference(&with_journal) {
        for node in subject.bundle.trees[*tree].live_nodes() {
            let Some(quest) = own_quest_tested(node) else { continue };
            let message = format!(
                "this tests the quest \"{quest}\" in the journal of whoever runs the tree, which is empty; \
                 for the player's, write world:find(\"{}\"):quest_status(\"{quest}\"), or quest(\"{quest}\") in Yarn",
                player.name
            );
            problems.push(Problem::warning(&FileId::tree(*tree), message).at_node(node));
        }
    }
}

pub fn own_quest_tested(node: &Node) -> Option<String> {
    let (_, text) =
        node.expressions().into_iter().find(|(_, text)| text.contains("agent:quest_status"))?;
    LuaText::Expression(text).facts().named("quests").next().map(str::to_owned)
}
