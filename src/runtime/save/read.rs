//! Restores a brain. Nodes are matched by id, so the tree may have changed since the save.

use std::collections::HashMap;

use mlua::{Table, Value};

use super::plain::{Packer, Unpacker};
use super::{Entry, File, Save, SavedNode, Stand};
use crate::chance::Random;
use crate::runtime::compile::{Compiled, CompiledNode, Index, ROOT};
use crate::runtime::data::{self, unveil};
use crate::runtime::definition::Params;
use crate::runtime::hooks::Failed;
use crate::runtime::kinds::{Rule, dispatch};
use crate::runtime::library::Core;
use crate::runtime::sandbox::Event;
use crate::runtime::state::{Root, State};
use crate::runtime::walk::Walk;
use crate::runtime::{Message, Status};
use crate::tree::Json;

/// For each of the tree's nodes, the index of the one among `saved` with the same id, kind and script.
/// A count of runs outlasts a change of script.
fn match_among(tree: &Compiled, saved: &[SavedNode]) -> Vec<Option<usize>> {
    let places: HashMap<_, _> =
        saved.iter().map(|kept| (&kept.within, &kept.id, &kept.kind)).zip(0..).collect();
    let find = |node: &CompiledNode| {
        let SavedNode { within, id, kind, script, .. } = SavedNode::blank(node);
        let index: usize = *places.get(&(&within, &id, &kind))?;
        (saved[index].script == script || node.rule.counts_runs()).then_some(index)
    };
    tree.nodes.iter().map(find).collect()
}

pub(super) fn match_nodes(tree: &Compiled, file: &File) -> Vec<Option<usize>> {
    match_among(tree, &file.nodes)
}

/// For each node of `old`, whether `new` lacks the same node.
pub fn lacks_match(old: &Compiled, new: &Compiled) -> Vec<bool> {
    let known = Vec::from_iter(new.nodes.iter().map(SavedNode::blank));
    match_among(old, &known).iter().map(Option::is_none).collect()
}

/// Whether each running node's parameters are still the constants that all brains share.
pub fn keeps_params(core: &Core, tree: &Compiled, Save(file): &Save) -> bool {
    tree.nodes.iter().zip(match_nodes(tree, file)).all(|(node, found)| {
        match (&node.definition.params, found) {
            (Params::Fixed(view), Some(index)) if file.nodes[index].running => {
                let fields = core.sandbox.store.get::<Table>(view.slot).map(|view| unveil(&view));
                let now = fields
                    .map(|fields| Packer::new(core).pack_entries(&fields, [].into_iter(), ""))
                    .unwrap_or_default();
                let value_now = |name: &String| {
                    now.iter().find(|entry| entry.name == *name).map(|entry| &entry.value)
                };
                file.nodes[index].params.iter().all(|entry| {
                    value_now(&entry.name) == Some(&entry.value).filter(|value| !value.is_null())
                })
            }
            _ => true,
        }
    })
}

/// Restores the parts that run no script; the nodes wait for the first tick. Returns the saved blackboard.
pub fn start(core: &Core, state: &mut State, save: Save) -> mlua::Result<Option<Table>> {
    let file = &save.0;
    state.clock = file.clock;
    state.status = file.status;
    state.random = Random::from_state(file.random).unwrap_or(state.random);
    let given = values(core, &file.given)?
        .into_iter()
        .map(|(name, value)| (name.to_owned(), data::to_json(&value)));
    state.cold.root_args = given.chain(std::mem::take(&mut state.cold.root_args)).collect();
    let bb = Unpacker::new(core).unpack(&file.bb)?.as_table().cloned();
    state.cold.restoring = Some(save);
    Ok(bb)
}

/// Unpacks saved parameters or arguments. One whose object is gone is left out, so that it is evaluated again.
fn values<'a>(core: &Core, entries: &'a [Entry]) -> mlua::Result<Vec<(&'a str, Value)>> {
    let mut found = Vec::new();
    for entry in entries {
        let mut unpacker = Unpacker::new(core);
        let value = unpacker.unpack(&entry.value)?;
        found.extend((unpacker.losses == 0).then_some((entry.name.as_str(), value)));
    }
    Ok(found)
}

pub struct Matches<'f> {
    file: &'f File,
    /// By the tree's nodes: which saved one it is, and whether it or one below it was running.
    found: Vec<Option<usize>>,
    wanted: Vec<bool>,
    /// By the saved nodes: the run that it has become, or 0.
    runs: Vec<u64>,
    /// The ids of saved states that are gone. Their machines have said what became of them.
    pub(in crate::runtime) gone_states: Vec<String>,
}

impl<'a> Walk<'a> {
    /// Enters every node that was running, parents first.
    pub(in crate::runtime) fn restore(&mut self, Save(file): &Save) {
        let tree = self.tree;
        let found = match_nodes(self.tree, file);
        let mut wanted = vec![false; tree.nodes.len()];
        for (index, node) in tree.nodes.iter().enumerate().rev() {
            let kept = found[index].map(|found| &file.nodes[found]);
            wanted[index] = kept.is_some_and(|kept| kept.running)
                || node.children.clone().any(|child| wanted[child as usize]);
            if let Some(kept) = kept {
                dispatch!(node.rule, restore_lasting(self, node, kept));
            }
        }
        let mut matches = Matches {
            file,
            found,
            wanted,
            runs: vec![0; file.nodes.len()],
            gone_states: Vec::new(),
        };
        self.state.cold.root = match file.root {
            Stand::Ended => Root::Ended,
            Stand::Stopped => Root::Stopped,
            Stand::Due => Root::Due(0),
            Stand::Running => {
                let args = self.or_report(tree.node(ROOT), values(self.core, &file.args));
                self.make_root_args(&args.unwrap_or_default());
                if self.resume(ROOT, &mut matches) { Root::Running } else { Root::Due(0) }
            }
        };
        self.requeue(&matches);

        let tell = |words: String| self.core.sandbox.surroundings.tell(Message::Warning(&words));
        if file.tree != tree.name {
            tell(format!("a save of tree \"{}\" is restored on tree \"{}\"", file.tree, tree.name));
        }
        // The nodes below a state follow it in the save.
        let mut is_in_gone_state = false;
        for (kept, run) in file.nodes.iter().zip(&matches.runs).filter(|(kept, _)| kept.running) {
            is_in_gone_state =
                *run == 0 && (is_in_gone_state || matches.gone_states.contains(&kept.id));
            if *run == 0 && !is_in_gone_state {
                tell(format!(
                    "the saved node \"{}\" has no match in tree \"{}\", so that part starts again",
                    kept.id, tree.name
                ));
            }
        }
    }

    /// The saved events go before any that were sent since.
    fn requeue(&mut self, Matches { file, runs, .. }: &Matches) {
        let sandbox = &self.core.sandbox;
        let events = file.events.iter().filter_map(|waiting| {
            let run =
                waiting.to.map(|to| runs.get((to as usize).wrapping_sub(1)).copied().unwrap_or(0));
            let data = self
                .or_report(self.tree.node(ROOT), Unpacker::new(self.core).unpack(&waiting.data))
                .ok()?;
            (run != Some(0)).then(|| Event::new(&sandbox.store, &waiting.event, data, run))
        });
        let events: Vec<Event> = events.collect();
        self.state.cold.events.splice(0..0, events);
        self.state.has_events = true;
    }

    pub(in crate::runtime) fn saved_values<'e>(
        &self,
        node: &CompiledNode,
        entries: &'e [Entry],
    ) -> Result<Vec<(&'e str, Value)>, Failed> {
        self.or_report(node, values(self.core, entries))
    }

    pub(in crate::runtime) fn saved_value(
        &self,
        node: &CompiledNode,
        data: &Json,
    ) -> Result<Value, Failed> {
        self.or_report(node, Unpacker::new(self.core).unpack(data))
    }

    /// Gives each child its saved number, or 0. They start at `first` among the node's numbers.
    pub(in crate::runtime) fn restore_marks(
        &mut self,
        node: &CompiledNode,
        first: usize,
        saved: &[Entry],
    ) {
        let saved: HashMap<_, _> =
            saved.iter().filter_map(|mark| Some((&mark.name, mark.value.as_f64()?))).collect();
        for (child, mark) in node.children.clone().zip(&mut self.state.numbers_mut(node)[first..]) {
            *mark = saved.get(&self.tree.node(child).info.id).copied().unwrap_or(0.0);
        }
    }

    /// Enters the one child that was running. False if there is none.
    pub(in crate::runtime) fn resume_child(
        &mut self,
        node: &CompiledNode,
        matches: &mut Matches,
    ) -> bool {
        let child = node.children.clone().find(|child| self.resume(*child, matches));
        child.inspect(|child| self.frame(node).child = *child).is_some()
    }

    /// False if the node is not to be entered, or cannot be. A node that was not running is
    /// entered too if one below it was: it has been put round that one since.
    pub(in crate::runtime) fn resume(&mut self, index: Index, matches: &mut Matches) -> bool {
        let node = self.tree.node(index);
        let file = matches.file;
        let found = matches.found[index as usize].filter(|found| file.nodes[*found].running);
        let kept = found.map(|found| &file.nodes[found]);
        if !matches.wanted[index as usize]
            || matches!(node.rule, Rule::Disabled(_) | Rule::Condition(_))
        {
            return false;
        }
        if self.prepare(node, kept).is_err() {
            self.end_self(node);
            return false;
        }
        let blank = SavedNode::default();
        let kept = kept.unwrap_or(&blank);
        let run = self.open_frame(index, node);
        found.inspect(|found| matches.runs[*found] = run);
        let frame = self.frame(node);
        frame.succeeded = kept.succeeded;
        frame.failed = kept.failed;
        frame.acted = kept.acted;

        let status = self
            .call_enter(node, run, Some(kept))
            .unwrap_or_else(|| dispatch!(node.rule, resume(self, node, kept, matches)));
        self.frame(node).settled = Some(status).filter(|status| *status != Status::Running);
        true
    }

    /// Sets up the node's parameters, state and script as its guard would, but tests nothing.
    fn prepare(&mut self, node: &'a CompiledNode, kept: Option<&SavedNode>) -> Result<(), Failed> {
        let blank = SavedNode::default();
        let saved = kept.unwrap_or(&blank);
        self.fill_params(node, &self.saved_values(node, &saved.params)?)?;
        dispatch!(node.rule, restore(self, node, kept))?;
        let memory = self.saved_value(node, &saved.memory)?;
        self.resume_self(node, kept.map(|kept| (kept.elapsed, memory)))?;
        self.copy_script(node).map(drop)
    }
}
