//! Where a brain stands, apart from its clock and its draws. A proof tells situations apart by this.

use mlua::Value;

use super::api::Brain;
use super::instance::Instance;
use crate::runtime::load::{ChildRole, EntryHours};
use crate::runtime::report::{Error, Status};
use crate::runtime::save::{Quantity, Save, SavedNode, SavedRoot};
use crate::tree::{Json, Kind};

/// A node that runs, or has something that a later run needs.
pub struct NodeStanding {
    pub id: String,
    pub script: String,
    pub is_running: bool,
    /// What its kind keeps, as JSON.
    pub progress: Vec<u8>,
    /// Its parameters and arguments, and any options that it offers.
    pub values: Vec<Json>,
    pub memory: Json,
    pub elapsed: f64,
    /// Seconds until its timeout fails, its cooldown opens, or it is updated as a service.
    pub due_in: Option<f64>,
    /// It is a schedule, of which an entry waits to be tried again.
    pub will_retry: bool,
}

pub struct BrainStanding {
    pub is_running: bool,
    /// How its root has ended, if it will not start again.
    pub ending: Option<Status>,
    pub nodes: Vec<NodeStanding>,
    pub arguments: Vec<Json>,
}

impl Brain {
    /// A schedule knows its stretches by the world's day and hour.
    pub(crate) fn standing(&self, day: f64, hour: f64) -> Result<BrainStanding, Error> {
        let instance = self.instance.borrow();
        let Save(file) = instance.save_nodes(instance.core.game_packer())?;
        let stretch_of = |entry: &str| {
            instance.tree.nodes.iter().find_map(|node| match node.definition.role {
                ChildRole::Entry(EntryHours { from, to, .. }) if node.info.id == entry => {
                    let began_yesterday = from > to && hour < to;
                    let is_in_hours = began_yesterday || (from <= hour && (hour < to || from > to));
                    is_in_hours.then_some(day - f64::from(began_yesterday) + 0.5)
                }
                _ => None,
            })
        };
        let nodes =
            file.nodes.into_iter().filter_map(|node| standing_of(node, file.clock, stretch_of));
        let mut nodes = Vec::from_iter(nodes);
        let Instance { state, tree, .. } = &*instance;
        for service in
            tree.nodes.iter().filter(|node| node.info.is_service && state.is_running(node))
        {
            for own in nodes.iter_mut().filter(|own| own.id == service.info.id && own.is_running) {
                own.due_in = tree.behaviour(service).due_in(state, service);
            }
        }
        Ok(BrainStanding {
            is_running: file.root == SavedRoot::Running,
            ending: (file.root == SavedRoot::Ended).then_some(file.status),
            nodes,
            arguments: file.args.into_iter().map(|argument| argument.value).collect(),
        })
    }

    /// For each node whose script is wanted and has a copy: one of its hooks, and whether it runs as restored.
    pub(crate) fn hooks_of(&self, is_wanted: impl Fn(&str) -> bool) -> Vec<(String, Value, bool)> {
        let Instance { state, tree, core, .. } = &*self.instance.borrow();
        let mut found = Vec::new();
        for node in &tree.nodes[..] {
            if !node.definition.script.as_ref().is_some_and(|script| is_wanted(&script.name)) {
                continue;
            }
            let Some(hooks) = state.cold.copies.get(node.copy as usize) else { continue };
            let me = state.extra(node).and_then(|extra| extra.me.as_ref());
            let is_restored = state.is_running(node) && me.is_some_and(|(me, _)| me.is_restored());
            for place in 0..hooks.count() {
                let hook = core.sandbox.store.get(hooks.first.plus(place)).unwrap_or_default();
                found.push((node.info.id.clone(), hook, is_restored));
            }
        }
        found
    }
}

/// None if the node holds nothing but times that have passed. `stretch_of` gives the stretch that a schedule's entry is in now.
fn standing_of(
    mut saved: SavedNode,
    clock: f64,
    stretch_of: impl Fn(&str) -> Option<f64>,
) -> Option<NodeStanding> {
    let mut due_in = None;
    let mut elapsed = std::mem::take(&mut saved.elapsed);
    let is_kind = |kind: Kind| saved.kind == kind.spec().word;
    if is_kind(Kind::Timeout) {
        due_in = Some(std::mem::take(&mut saved[Quantity::Deadline]) - clock);
    } else if is_kind(Kind::Cooldown) {
        due_in = Some(saved[Quantity::OpensAt] - clock).filter(|seconds| *seconds > 1e-9);
        saved[Quantity::OpensAt] = f64::from(due_in.is_some());
    } else if is_kind(Kind::States) && saved.running {
        elapsed = clock - std::mem::take(&mut saved[Quantity::StateBegan]);
    } else if is_kind(Kind::Repeat) && saved[Quantity::Times] >= 1e300 {
        saved[Quantity::Rounds] = 0.0;
    } else if saved.kind == "service" {
        saved[Quantity::Waited] = 0.0;
    } else if is_kind(Kind::Schedule) {
        saved[Quantity::Stretch] = 0.0;
        saved.stretches.retain_mut(|done| done.value.take().as_f64() == stretch_of(&done.name));
    }
    if !saved.running && !saved.has_lasting_state() {
        return None;
    }
    for failure in &mut saved.failures {
        failure.value = Json::Null;
    }
    saved.run = 0;
    let given =
        std::mem::take(&mut saved.params).into_iter().chain(std::mem::take(&mut saved.args));
    let mut values = Vec::from_iter(given.map(|given| given.value));
    values.push(saved.held.take());
    let memory = saved.memory.take();
    Some(NodeStanding {
        progress: serde_json::to_vec(&saved).unwrap_or_default(),
        will_retry: !saved.failures.is_empty(),
        id: saved.id,
        script: saved.script,
        is_running: saved.running,
        values,
        memory,
        elapsed,
        due_in,
    })
}
