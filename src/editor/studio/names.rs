//! The names that lists offer.

use std::collections::{BTreeMap, BTreeSet};

use super::Studio;
use crate::api;
use crate::nav::kind_of;
use crate::project::renaming::Sort;
use crate::scene::Purpose;
use crate::tree::{Meta, Node, Type, Value};

fn sorted(names: impl Iterator<Item = String>) -> Vec<String> {
    Vec::from_iter(BTreeSet::from_iter(names))
}

impl Studio {
    /// The quest that most nodes of the tree in view name.
    fn quest_in_view(&self) -> Option<String> {
        let mut counts = BTreeMap::<&str, usize>::new();
        for node in self.tree()?.nodes_and_services() {
            for param in self.quest_params(node) {
                if let Some(quest) =
                    node.params.get(param).and_then(|value| value.as_plain()?.as_str())
                {
                    *counts.entry(quest).or_default() += 1;
                }
            }
        }
        counts.into_iter().max_by_key(|(_, count)| *count).map(|(quest, _)| quest.to_owned())
    }

    fn quest_params(&self, node: &Node) -> impl Iterator<Item = &String> + use<'_> {
        let params = self.workspace.checked.meta(&node.script).into_iter().flat_map(Meta::params);
        params.filter(|param| param.of == Type::Quest).map(|param| &param.name)
    }

    /// Gives a node that has yet to name a quest that of the tree in view, so that a quest's name is typed once.
    pub fn fill_in_quest(&self, node: &mut Node) {
        for param in self.quest_params(node) {
            if let Some(quest) = self.quest_in_view().filter(|_| !node.params.contains_key(param)) {
                node.params.insert(param.clone(), Value::plain(quest));
            }
        }
    }

    /// The names that a value of this type may be, in the project and the scene in view.
    pub fn names(&self, of: &Type) -> Vec<String> {
        let snapshot = self.scenery();
        let places = snapshot.landmarks.spots().cloned();
        let agents = snapshot.figures.iter().map(|figure| figure.name.to_string());
        match of {
            Type::Place => places.collect(),
            Type::Agent => agents.collect(),
            Type::Agents => sorted(agents.flat_map(|name| [kind_of(&name).to_owned(), name])),
            Type::Target => places.chain(agents).collect(),
            Type::Route => snapshot.landmarks.routes.keys().cloned().collect(),
            Type::Thing => {
                let things = snapshot
                    .props
                    .iter()
                    .filter(|spec| matches!(spec.purpose, Purpose::Use { .. }));
                sorted(things.flat_map(|spec| [spec.kind.clone(), spec.name.clone()]))
            }
            Type::Item => self.workspace.checked.story.items.clone(),
            Type::Dialogue => self.workspace.checked.dialogue.titles.keys().cloned().collect(),
            Type::Subject => {
                let kinds = snapshot.figures.iter().map(|figure| kind_of(&figure.name).to_owned());
                let props = snapshot.props.iter().map(|spec| spec.kind.clone());
                [sorted(kinds), sorted(props)].concat()
            }
            Type::Quest => {
                let own = self.quest_in_view();
                let others = self.workspace.checked.story.quests.iter();
                let others = others.filter(|quest| own.as_ref() != Some(quest)).cloned();
                own.clone().into_iter().chain(others).collect()
            }
            Type::Key => {
                let own = self.tree().into_iter().flat_map(|tree| tree.blackboard.keys());
                let others = self.workspace.checked.keys.iter().filter(|key| {
                    self.tree().is_none_or(|tree| !tree.blackboard.contains_key(*key))
                });
                own.chain(others).cloned().collect()
            }
            Type::Shared => Sort::SharedKey
                .names(&self.workspace.edited(), &self.workspace.checked)
                .into_iter()
                .collect(),
            Type::Event => {
                let (of_world, own): (Vec<_>, Vec<_>) = self
                    .workspace
                    .checked
                    .events
                    .iter()
                    .cloned()
                    .partition(|event| api::event(event).is_some());
                [own, of_world].concat()
            }
            _ => Vec::new(),
        }
    }
}
