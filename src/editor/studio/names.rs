//! The names that lists offer.

use std::collections::BTreeSet;

use super::Studio;
use crate::api;
use crate::project::renaming::Sort;
use crate::scene::Purpose;
use crate::tree::Type;

impl Studio {
    /// The names that a value of this type may be, in the project and the scene in view.
    pub fn names(&self, of: &Type) -> Vec<String> {
        let snapshot = self.scenery();
        let places = snapshot.landmarks.spots().cloned();
        let agents = snapshot.figures.iter().map(|figure| figure.name.to_string());
        match of {
            Type::Place => places.collect(),
            Type::Agent => agents.collect(),
            Type::Target => places.chain(agents).collect(),
            Type::Route => snapshot.landmarks.routes.keys().cloned().collect(),
            Type::Thing | Type::Item => {
                let props = snapshot.props.iter().filter(|spec| {
                    matches!(spec.purpose, Purpose::Use { .. }) == (*of == Type::Thing)
                });
                let carried = snapshot
                    .figures
                    .iter()
                    .flat_map(|figure| figure.belongings.items.keys())
                    .filter(|_| *of == Type::Item);
                let named = props.clone().map(|spec| &spec.name).filter(|_| *of == Type::Thing);
                BTreeSet::from_iter(props.map(|spec| &spec.kind).chain(carried).chain(named))
                    .into_iter()
                    .cloned()
                    .collect()
            }
            Type::Quest => {
                let given = self
                    .tree()
                    .into_iter()
                    .flat_map(|tree| tree.nodes())
                    .filter_map(|node| node.params.get("quest")?.as_plain()?.as_str());
                let begun = snapshot
                    .figures
                    .iter()
                    .flat_map(|figure| &figure.belongings.journal)
                    .map(|entry| entry.quest.as_str());
                BTreeSet::from_iter(given.chain(begun)).into_iter().map(str::to_owned).collect()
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
