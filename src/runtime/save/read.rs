//! Restores a brain. Nodes are matched by id, so the tree may have changed since the save.

use std::collections::{HashMap, HashSet};

use mlua::{Table, Value};

use super::plain::{Packer, Unpacker};
use super::{Entry, File, Kept, Save, Stand};
use crate::runtime::compile::{Compiled, Flat, Index, ROOT, Rule};
use crate::runtime::data::{self, unveil};
use crate::runtime::definition::Params;
use crate::runtime::hooks::Failed;
use crate::runtime::library::Core;
use crate::runtime::random::Random;
use crate::runtime::sandbox::Event;
use crate::runtime::state::{Root, State};
use crate::runtime::walk::Walk;
use crate::runtime::{Message, Status};

/// For each of the tree's nodes, its index among the saved ones.
fn match_nodes(tree: &Compiled, file: &File) -> Vec<Option<usize>> {
    let saved: HashMap<_, _> = file.nodes.iter().map(Kept::identity).zip(0..).collect();
    Kept::blanks(tree).iter().map(|blank| saved.get(&blank.identity()).copied()).collect()
}

/// For each node of `old`, whether `new` lacks the same node.
pub fn lacks_match(old: &Compiled, new: &Compiled) -> Vec<bool> {
    let known = Kept::blanks(new);
    let known: HashSet<_> = known.iter().map(Kept::identity).collect();
    Kept::blanks(old).iter().map(|blank| !known.contains(&blank.identity())).collect()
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

/// What needs no script. The rest waits for the first tick. Returns the saved blackboard.
pub fn start(core: &Core, state: &mut State, save: Save) -> mlua::Result<Option<Table>> {
    let file = &save.0;
    (state.clock, state.status) = (file.clock, file.status.status());
    state.random = Random::from_state(file.random).unwrap_or(state.random);
    let given = values(core, &file.given)?
        .into_iter()
        .map(|(name, value)| (name.to_owned(), data::to_json(&value)));
    state.deep.root_args = given.chain(std::mem::take(&mut state.deep.root_args)).collect();
    let bb = Unpacker::new(core).unpack(&file.bb)?.as_table().cloned();
    state.deep.restoring = Some(save);
    Ok(bb)
}

/// One that held an object which is gone is left out, and so worked out anew.
fn values<'a>(core: &Core, entries: &'a [Entry]) -> mlua::Result<Vec<(&'a str, Value)>> {
    let mut found = Vec::new();
    for entry in entries {
        let mut unpacker = Unpacker::new(core);
        let value = unpacker.unpack(&entry.value)?;
        found.extend((unpacker.losses == 0).then_some((entry.name.as_str(), value)));
    }
    Ok(found)
}

struct Matches<'f> {
    file: &'f File,
    /// By the tree's nodes: which saved one it is, and whether it or one below it was running.
    found: Vec<Option<usize>>,
    wanted: Vec<bool>,
    /// By the saved nodes: the run that it has become, or 0.
    runs: Vec<u64>,
}

impl<'a> Walk<'a> {
    /// Enters every node that was running, parents first.
    pub(in crate::runtime) fn restore(&mut self, Save(file): &Save) {
        let (tree, found) = (self.tree, match_nodes(self.tree, file));
        let mut wanted = vec![false; tree.nodes.len()];
        for (index, node) in tree.nodes.iter().enumerate().rev() {
            let kept = found[index].map(|found| &file.nodes[found]);
            wanted[index] = kept.is_some_and(|kept| kept.running)
                || node.children.clone().any(|child| wanted[child as usize]);
            match (node.rule, kept) {
                (Rule::Cooldown | Rule::Limit, Some(kept)) => *self.number(node, 1) = kept.spent,
                (Rule::Sequence { resume: true, .. }, Some(kept)) => {
                    *self.number(node, 0) =
                        self.child_named(node, kept.resume.as_ref()).unwrap_or(0).into();
                }
                _ => {}
            }
        }
        let mut matches = Matches { file, found, wanted, runs: vec![0; file.nodes.len()] };
        self.state.deep.root = match file.root {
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
        for (kept, _) in
            file.nodes.iter().zip(&matches.runs).filter(|(kept, run)| kept.running && **run == 0)
        {
            tell(format!(
                "the saved node \"{}\" has no match in tree \"{}\", so that part starts again",
                kept.id, tree.name
            ));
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
        self.state.deep.events.splice(0..0, events);
        self.state.has_events = true;
    }

    fn child_named(&self, node: &Flat, id: Option<&String>) -> Option<Index> {
        node.children.clone().find(|child| Some(&self.tree.node(*child).definition.info.id) == id)
    }

    /// False if the node is not to be entered, or cannot be. A node that was not running is
    /// entered too if one below it was: it has been put round that one since.
    fn resume(&mut self, index: Index, matches: &mut Matches) -> bool {
        let (node, file) = (self.tree.node(index), matches.file);
        let found = matches.found[index as usize].filter(|found| file.nodes[*found].running);
        let kept = found.map(|found| &file.nodes[found]);
        if !matches.wanted[index as usize]
            || matches!(node.rule, Rule::Disabled | Rule::Condition { .. })
        {
            return false;
        }
        if self.prepare(node, kept).is_err() {
            self.end_me(node);
            return false;
        }
        let blank = Kept::default();
        let kept = kept.unwrap_or(&blank);
        let run = self.open_frame(index, node);
        found.inspect(|found| matches.runs[*found] = run);
        let frame = self.frame(node);
        (frame.succeeded, frame.failed, frame.acted) = (kept.succeeded, kept.failed, kept.acted);

        let status = match self.call_enter(node, run) {
            Some(status) => kept.verdict.map_or(status, |verdict| verdict.status()),
            None => self.resume_children(node, kept, matches),
        };
        self.frame(node).settled = Some(status).filter(|status| *status != Status::Running);
        true
    }

    /// What a guard would have set up, without its tests.
    fn prepare(&mut self, node: &'a Flat, kept: Option<&Kept>) -> Result<(), Failed> {
        let (core, blank) = (self.core, Kept::default());
        let saved = kept.unwrap_or(&blank);
        self.fill_params(node, &self.or_report(node, values(core, &saved.params))?)?;
        if node.rule == Rule::Subtree {
            self.make_args(node, &self.or_report(node, values(core, &saved.args))?)?;
        }
        match (node.rule, &node.definition.amount) {
            (Rule::Cooldown | Rule::Limit | Rule::Timeout | Rule::Repeat { .. }, amount) => {
                let start = if node.rule == Rule::Timeout { self.state.clock } else { 0.0 };
                *self.number(node, 0) = match (kept, amount) {
                    (Some(kept), _) => kept.amount,
                    (None, Some(amount)) => start + self.read_number(node, amount)?,
                    (None, None) => f64::INFINITY,
                };
                if let Rule::Repeat { .. } = node.rule {
                    (*self.number(node, 1), *self.number(node, 2)) = (saved.spent, 0.0);
                }
            }
            (Rule::Weighted | Rule::Priority { interrupt: true }, _) => {
                let marks: HashMap<_, _> =
                    saved.marks.iter().map(|mark| (&mark.name, mark.value.as_f64())).collect();
                for (child, place) in node.children.clone().zip(0..) {
                    let mark =
                        marks.get(&self.tree.node(child).definition.info.id).copied().flatten();
                    *self.number(node, place) = mark.unwrap_or(0.0).clamp(0.0, 1e300);
                }
            }
            _ => {}
        }
        let memory = self.or_report(node, Unpacker::new(core).unpack(&saved.memory))?;
        self.resume_me(node, kept.map(|kept| (kept.elapsed, memory)))?;
        self.copy_script(node).map(drop)
    }

    /// Where the running child is gone, the node goes on with what it has not done.
    fn resume_children(&mut self, node: &'a Flat, kept: &Kept, matches: &mut Matches) -> Status {
        let done: HashSet<&String> = kept.done.iter().collect();
        let tree = self.tree;
        let is_done = |child: &Index| done.contains(&tree.node(*child).definition.info.id);
        if let Rule::Parallel(until) = node.rule {
            return self.side_by_side(node, until, |walk, child| {
                match walk.resume(child, matches) {
                    true => Some(Status::Running),
                    false => (!is_done(&child)).then(|| walk.try_node(child)),
                }
            });
        }
        if let Some(child) = node.children.clone().find(|child| self.resume(*child, matches)) {
            self.frame(node).child = child;
            return Status::Running;
        }
        if matches!(node.rule, Rule::Repeat { .. }) && kept.running && kept.child.is_none() {
            self.frame(node).child = node.children.start;
            return Status::Running;
        }
        let after_done =
            node.children.clone().rfind(is_done).map_or(node.children.start, |child| child + 1);
        self.go_on(node, self.child_named(node, kept.child.as_ref()).unwrap_or(after_done))
    }
}
