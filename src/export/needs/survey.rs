//! Puts together what a bundle needs, with what the project's scenes show of it.

use std::collections::BTreeSet;

use super::members::{Owners, members};
use super::names::{HEARD, SENT, names};
use super::{NAME_KINDS, Needs};
use crate::Bundle;
use crate::analysis::syntax::{Expr, Syntax};
use crate::api;
use crate::export::sources::{Given, Slot, Sources, scenes_of};
use crate::project::{Checked, Project};
use crate::scene::Scene;
use crate::tree::{Json, Type};

impl Needs {
    pub fn of(project: &Project, checked: &Checked, bundle: &Bundle) -> Self {
        let scenes = scenes_of(project);
        let sources = Sources::new(project, checked, bundle);
        let owners = Owners::new(&sources);
        let mut found = names(&sources, &owners);

        let sent = found.remove(SENT).unwrap_or_default();
        let from_outside = events_from_outside(project, &scenes);
        let mut events = found.remove(HEARD).unwrap_or_default();
        events.retain(|event, _| !sent.contains_key(event) || from_outside.contains(event));

        let listed = found.into_iter().filter(|(kind, _)| NAME_KINDS.contains(kind));
        let mut needs = Self {
            members: members(&sources, &owners),
            events,
            names: listed.map(|(kind, names)| (kind, names.into_keys().collect())).collect(),
            values: values_to_give(&sources),
        };
        needs.sort_targets(&scenes);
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
        let Some(host) = project.script(&scene.host).map(|text| Syntax::of(text)) else { continue };
        for node in &host.nodes {
            if let Expr::Method { name, arguments, .. } = &node.expr
                && name == "send"
            {
                let origins = arguments.iter().take(1).flat_map(|event| host.origins(*event));
                events.extend(origins.filter_map(|origin| host.text(origin)).map(str::to_owned));
            }
        }
    }
    events
}

/// What the bundle reads and, in the preview, gets from a scene; and the shared keys that nothing in it writes.
fn values_to_give(sources: &Sources) -> BTreeSet<(&'static str, String)> {
    let mut read = BTreeSet::new();
    for code in sources.codes().filter(|code| !sources.syntax(*code).nodes[code.id].is_target) {
        read.extend(sources.slots(code));
    }
    for (slot, of) in &sources.types {
        let (Slot::Param(user, _), Type::Text | Type::Lines) = (slot, of) else { continue };
        for given in sources.values.get(slot).into_iter().flatten() {
            if let Given::Data(data, _) = given {
                note_braces(data, sources.nodes[*user].0, &mut read);
            }
        }
    }
    let mut values = BTreeSet::new();
    for slot in read {
        let is_from_scene = sources.filled_by_scenes.contains(&slot);
        match slot {
            Slot::Shared(ref key) if is_from_scene || !sources.values.contains_key(&slot) => {
                values.insert(("shared", key.clone()))
            }
            Slot::Key(key) if is_from_scene => values.insert(("bb", key)),
            Slot::Arg(tree, arg) if is_from_scene => {
                values.insert(("args", format!("{arg} of {tree}")))
            }
            _ => false,
        };
    }
    values
}

/// Notes the keys that stand as `{gold}` or `{shared.weather}` in a text or a dialogue of this tree.
fn note_braces(data: &Json, tree: &str, read: &mut BTreeSet<Slot>) {
    match data {
        Json::String(text) => {
            for (path, _) in text.split('{').skip(1).filter_map(|rest| rest.split_once('}')) {
                read.insert(match path.split_once('.') {
                    Some(("shared", key)) => Slot::Shared(key.to_owned()),
                    Some(("args", arg)) => Slot::Arg(tree.to_owned(), arg.to_owned()),
                    Some(("bb", key)) => Slot::Key(key.to_owned()),
                    _ => Slot::Key(path.to_owned()),
                });
            }
        }
        Json::Array(lines) => {
            for line in lines {
                note_braces(line, tree, read);
            }
        }
        Json::Object(line) => {
            for part in line.values() {
                note_braces(part, tree, read);
            }
        }
        _ => {}
    }
}
