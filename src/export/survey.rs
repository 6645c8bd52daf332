//! Puts together what a bundle needs, with what the project's scenes show of it.

use std::collections::BTreeSet;

use super::needs::{HostNeeds, NAME_KINDS};
use crate::Bundle;
use crate::analysis::LuaText;
use crate::analysis::program::{Program, ValueSlot};
use crate::api::{self, HEARD, SENT};
use crate::project::{Checked, Project};
use crate::scene::Scene;
use crate::tree::FileKind;

/// Each with its name.
fn scenes_of(project: &Project) -> Vec<(&str, &Scene)> {
    let names = project.names(FileKind::Scene);
    names.filter_map(|name| Some((name, &**project.scene(name)?))).collect()
}

/// The bundle, with the values that the project's scenes give to it.
pub fn program<'a>(project: &'a Project, checked: &'a Checked, bundle: &'a Bundle) -> Program<'a> {
    let mut values = Vec::new();
    for (name, scene) in scenes_of(project) {
        for (key, data) in scene.shared_values() {
            values.push((ValueSlot::Shared(key.clone()), data, name));
        }
        for agent in scene.all_agents() {
            for tree in agent.trees.iter().filter(|tree| bundle.trees.contains_key(*tree)) {
                for (arg, data) in &agent.args {
                    values.push((ValueSlot::Arg(tree.clone(), arg.clone()), data, name));
                }
                for (key, data) in &agent.bb {
                    values.push((ValueSlot::Key(key.clone()), data, name));
                }
            }
        }
    }
    Program::new(bundle, |script| checked.meta(script), values)
}

impl HostNeeds {
    pub fn of(project: &Project, program: &Program) -> Self {
        let scenes = scenes_of(project);
        let (members, mut found) = program.members_and_names();

        let sent = found.remove(SENT).unwrap_or_default();
        let from_outside = events_from_outside(project, &scenes);
        let mut events = found.remove(HEARD).unwrap_or_default();
        events.retain(|event, _| !sent.contains_key(event) || from_outside.contains(event));
        events.retain(|event, _| !api::event(event).is_some_and(|event| event.is_from_runtime));

        let listed = found.into_iter().filter(|(kind, _)| NAME_KINDS.contains(kind));
        let mut needs = Self {
            members,
            kit_members: Default::default(),
            events,
            names: listed.map(|(kind, names)| (kind, names.into_keys().collect())).collect(),
            values: program.values_to_give(),
        };
        // The kit gives each variable that Yarn declares its first value.
        let variables = &project.dialogue().variables;
        let is_declared =
            |key: &String| variables.get(key).is_some_and(|one| one.default.is_some());
        needs.values.retain(|(board, key)| *board != "shared" || !is_declared(key));
        needs.sort_targets(&scenes);
        needs.set_kit_apart();
        needs
    }

    /// A target may be anything that has a name, and the scenes know what.
    fn sort_targets(&mut self, scenes: &[(&str, &Scene)]) {
        let places = BTreeSet::from_iter(scenes.iter().flat_map(|(_, scene)| scene.places.keys()));
        let things = BTreeSet::from_iter(scenes.iter().flat_map(|(_, scene)| scene.things.keys()));
        let agents = scenes.iter().flat_map(|(_, scene)| scene.all_agents());
        let agents = BTreeSet::from_iter(agents.map(|agent| agent.name.as_str()));
        // A script may ask `world:find` for a name that turns out to be a place's or a thing's.
        let is_agent = |name: &String| agents.contains(crate::nav::kind_of(name));
        let is_other =
            |name: &String| !is_agent(name) && (places.contains(name) || things.contains(name));
        let found = self.names.remove("agents").unwrap_or_default();
        let (others, found): (BTreeSet<_>, BTreeSet<_>) = found.into_iter().partition(is_other);
        if !found.is_empty() {
            self.names.insert("agents", found);
        }
        for name in self.names.remove("places").into_iter().flatten().chain(others) {
            let is_listed = |kind| self.names.get(kind).is_some_and(|names| names.contains(&name));
            let kind = if places.contains(&name) {
                "places"
            } else if is_agent(&name) || is_listed("agents") {
                "agents"
            } else if things.contains(&name) || is_listed("things") {
                "things"
            } else if is_listed("items") {
                "items"
            } else {
                "places"
            };
            self.names.entry(kind).or_default().insert(name);
        }
    }
}

/// The events that, in the preview, come from the world, a scene or a scene's host script.
fn events_from_outside(project: &Project, scenes: &[(&str, &Scene)]) -> BTreeSet<String> {
    let mut events = BTreeSet::from_iter(api::events().iter().map(|event| event.name.to_owned()));
    for (_, scene) in scenes {
        events.extend(scene.events.iter().map(|event| event.event.clone()));
        events.extend(scene.surprises.iter().filter_map(|surprise| surprise.event.clone()));
        if let Some(host) = project.script(&scene.host) {
            events.extend(LuaText::Script(host).facts().named(SENT).map(str::to_owned));
        }
    }
    events
}
