//! Works out what a scene's stand-ins are to know, from what trees, scripts and rules name.

use std::collections::{BTreeSet, HashSet};

use super::Project;
use super::dialogue::{outline_name, title_of_outline};
use crate::analysis::Summary;
use crate::nav::kind_of;
use crate::scene::{Agent, Briefing, Interests, Scene, Stage};
use crate::tree::{FileId, FileKind};

/// The words by which something that a stand-in can go to is known.
fn names_in(stage: &Stage) -> HashSet<&str> {
    let mut names = Vec::new();
    names.extend(stage.landmarks.places.keys().chain(stage.landmarks.zones.keys()));
    for prop in stage.props.iter() {
        names.extend([&prop.name, &prop.kind]);
    }
    for agent in stage.scene.all_agents() {
        names.push(&agent.name);
        names.extend(&agent.tags);
    }
    names.into_iter().flat_map(|name| [name, kind_of(name)]).collect()
}

/// Whether an agent with this summary waits for the player to come.
fn waits_for(summary: &Summary, player: &Agent) -> bool {
    summary.texts.words.contains("Interact")
        || (summary.names(&player.name, &player.tags)
            && summary.calls_any(&["talk_to", "add_item", "carries"]))
}

impl Project {
    /// The player, with the outlines of the scene's conversations among his trees, since their commands are run for him.
    pub(super) fn with_conversations(&self, scene: &Scene, player: &Agent) -> Agent {
        let trees = scene.all_agents().flat_map(|agent| &agent.trees).map(FileId::tree);
        let held = scene.conversations().into_values().map(outline_name);
        let files = self.uses(trees.chain(held)).0.into_iter();
        let mut player = player.clone();
        player
            .trees
            .extend(files.filter(|file| title_of_outline(file).is_some()).map(|file| file.name));
        player
    }

    pub fn briefing(&self, stage: &Stage) -> Briefing {
        let scene = &stage.scene;
        let mut briefing = Briefing::default();
        let players = Vec::from_iter(
            scene.agents.iter().filter(|agent| agent.player && agent.stand_in.is_empty()),
        );
        if players.is_empty() {
            return briefing;
        }
        let names = names_in(stage);
        let keep_names = |mut words: BTreeSet<String>| {
            words.retain(|word| names.contains(word.as_str()) || names.contains(kind_of(word)));
            words
        };
        let everyone =
            Vec::from_iter(scene.all_agents().map(|agent| (agent, self.summary_of(agent))));
        for player in &players {
            let mut own = self.summary_of(&self.with_conversations(scene, player));
            let holders = scene.conversations();
            own.texts.words.extend(holders.keys().map(|name| (*name).to_owned()));
            for lua in scene.rules.iter().filter_map(|rule| rule.lua()) {
                own.add_expression(lua);
            }
            let mut waiting = BTreeSet::new();
            for (agent, summary) in
                everyone.iter().filter(|(_, summary)| waits_for(summary, player))
            {
                own.texts.words.extend(summary.texts.words.iter().cloned());
                waiting.insert(agent.name.clone());
            }
            let interests = Interests {
                zones: own.texts.words.contains("ZoneEnter"),
                items: own.texts.words.contains("PickedUp"),
                explores: !(player.trees.is_empty()
                    && scene.rules.is_empty()
                    && holders.is_empty()),
                words: keep_names(own.texts.words),
                waiting,
            };
            briefing.players.insert(player.name.clone(), interests);
        }
        let trees = players.iter().flat_map(|player| &player.trees).map(FileId::tree);
        for file in self.uses(trees).0.into_iter().filter(|file| file.kind == FileKind::Tree) {
            let Some(tree) = self.tree(&file.name) else { continue };
            for node in tree.live_nodes() {
                let mut summary = Summary::default();
                for (_, lua) in node.expressions() {
                    summary.add_expression(lua);
                }
                let words = keep_names(summary.texts.words);
                if !words.is_empty() {
                    briefing
                        .expressions
                        .entry(file.name.clone())
                        .or_default()
                        .insert(node.id.clone(), words);
                }
            }
        }
        briefing
    }
}
