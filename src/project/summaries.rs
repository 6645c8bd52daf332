//! Hands all that an agent or a script may run to the analysis.

use std::collections::HashMap;

use super::Project;
use crate::analysis::Summary;
use crate::scene::{Agent, Scene};
use crate::tree::{FileId, FileKind, Json, Node};

impl Project {
    /// What the agent's trees and scripts may do, with the values that its scene gives it.
    pub fn summary_of(&self, agent: &Agent) -> Summary {
        let mut summary = self.summary_of_files(agent.all_trees().map(FileId::tree));
        for data in agent.args.values().chain(agent.bb.values()) {
            summary.add_data(data);
        }
        summary
    }

    /// What these trees and scripts, and all that they use, may do.
    pub fn summary_of_files(&self, roots: impl IntoIterator<Item = FileId>) -> Summary {
        let files = self.uses(roots).0;
        let names = |kind| {
            files.iter().filter(move |file| file.kind == kind).map(|file| file.name.as_str())
        };
        let mut summary = Summary::default();
        let mut users = HashMap::<&str, Vec<&Node>>::new();
        for tree in names(FileKind::Tree).filter_map(|name| self.tree(name)) {
            for declared in tree.args.values().chain(tree.blackboard.values()) {
                summary.add_data(&declared.default);
            }
            for node in tree.live_nodes() {
                summary.add_node(node);
                users.entry(&node.script).or_default().push(node);
            }
        }
        for name in names(FileKind::Script) {
            if let Some(source) = self.script(name) {
                summary.add_script(source, users.get(name).map_or(&[], Vec::as_slice));
            }
        }
        summary
    }
}

impl Scene {
    /// Each key of the shared blackboard with a value that the scene gives it: at the start, by an event or by a surprise.
    pub fn shared_values(&self) -> impl Iterator<Item = (&String, &Json)> {
        let changes = self.events.iter().map(|event| &event.set);
        let surprises = self.surprises.iter().flat_map(|surprise| &surprise.set);
        [&self.shared].into_iter().chain(changes).chain(surprises).flatten()
    }
}
