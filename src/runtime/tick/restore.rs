//! Enters the nodes of a save again, in the first tick after it was loaded.

use std::collections::HashMap;

use mlua::Value;

use super::walk::{Failed, Walk};
use super::{calls, faults, inputs, lifecycle, locals};
use crate::runtime::load::{CompiledNode, Index, ROOT};
use crate::runtime::report::{Message, Status};
use crate::runtime::sandbox::QueuedEvent;
use crate::runtime::save::{Matches, Save, SavedNode, SavedRoot, SavedValue};
use crate::runtime::state::Root;
use crate::tree::{Json, Kind};

/// Enters every node that was running, parents first. The tick that follows treats them as having run all along.
pub fn enter_saved_nodes(walk: &mut Walk) {
    walk.changed = true;
    let Some(Save(file)) = walk.state.cold.restoring.take() else { return };
    walk.core.settle_late_fields();
    let tree = walk.tree;
    let mut matches = Matches::new(tree, &file);
    for node in &tree.nodes {
        if let Some(saved) = matches.saved(node) {
            tree.behaviour(node).restore_lasting(walk, node, saved);
        }
    }
    walk.state.cold.root = match file.root {
        SavedRoot::Ended => Root::Ended,
        SavedRoot::Stopped => Root::Stopped,
        SavedRoot::Due => Root::Due(0),
        SavedRoot::Running => {
            let args = values(walk, tree.node(ROOT), &file.args);
            inputs::make_root_args(walk, &args.unwrap_or_default());
            if resume(walk, ROOT, &mut matches) { Root::Running } else { Root::Due(0) }
        }
    };
    for (saved, run) in file.nodes.iter().zip(&matches.runs) {
        if saved.run != 0 && *run == 0 {
            walk.core.tell_kit("drop_run", saved.run);
        }
    }
    requeue(walk, &matches);
    warn_of_differences(walk, &matches);
}

fn warn_of_differences(walk: &Walk, matches: &Matches) {
    let file = matches.file;
    let tree = walk.tree;
    let tell = |words: String| walk.core.sandbox.surroundings.tell(Message::Warning(&words));
    if file.tree != tree.name {
        tell(format!("a save of tree \"{}\" is restored on tree \"{}\"", file.tree, tree.name));
    }
    // The nodes below a state follow it in the save.
    let mut is_in_gone_state = false;
    for (saved, run) in file.nodes.iter().zip(&matches.runs).filter(|(saved, _)| saved.running) {
        is_in_gone_state =
            *run == 0 && (is_in_gone_state || matches.gone_states.contains(&saved.id));
        if *run == 0 && !is_in_gone_state {
            tell(format!(
                "the saved node \"{}\" has no match in tree \"{}\", so that part starts again",
                saved.id, tree.name
            ));
        }
    }
}

/// The saved events go before any that were sent since. One for a run that was not restored is dropped.
fn requeue(walk: &mut Walk, matches: &Matches) {
    let mut events = Vec::new();
    for saved in &matches.file.events {
        let run = saved
            .to
            .map(|to| matches.runs.get((to as usize).wrapping_sub(1)).copied().unwrap_or(0));
        if let Ok(data) = value(walk, walk.tree.node(ROOT), &saved.data)
            && run != Some(0)
        {
            events.push(QueuedEvent::new(&walk.core.sandbox.store, &saved.event, data, run));
        }
    }
    walk.state.cold.events.splice(0..0, events);
    walk.state.has_events = true;
}

/// Enters a saved node. False if it is not to be entered, or cannot be. A node that was not running
/// is entered too if one below it was: it has been put round that one since.
pub fn resume(walk: &mut Walk, index: Index, matches: &mut Matches) -> bool {
    let node = walk.tree.node(index);
    if !matches.wanted[index as usize] || node.disabled || node.kind == Kind::Condition {
        return false;
    }
    let saved = matches.saved(node).filter(|saved| saved.running);
    if prepare(walk, node, saved).is_err() {
        locals::end_self(walk, node);
        return false;
    }
    let run = lifecycle::open_frame(walk, node);
    if let (Some(_), Some(found)) = (saved, matches.found[index as usize]) {
        matches.runs[found] = run;
    }
    let blank = SavedNode::default();
    let saved = saved.unwrap_or(&blank);
    if saved.run != 0 {
        walk.core.tell_kit("resume_run", (saved.run, run));
    }
    let frame = walk.frame(node);
    frame.succeeded = saved.succeeded;
    frame.failed = saved.failed;
    frame.acted = saved.acted;

    let mut status = lifecycle::call_enter_with_duties(walk, node, run, Some(saved));
    if !node.services.clone().all(|service| resume_service(walk, service, matches)) {
        status = Some(Status::Failure);
    }
    let status =
        status.unwrap_or_else(|| walk.tree.behaviour(node).resume(walk, node, saved, matches));
    walk.frame(node).settled = (status != Status::Running).then_some(status);
    true
}

/// One that was not running is entered anew. False if it has failed.
fn resume_service(walk: &mut Walk, index: Index, matches: &mut Matches) -> bool {
    if resume(walk, index, matches) {
        walk.frame(walk.tree.node(index)).settled.is_none()
    } else {
        lifecycle::enter_service(walk, index).is_ok()
    }
}

/// Enters the one child that was running. False if there is none.
pub fn resume_child(walk: &mut Walk, node: &CompiledNode, matches: &mut Matches) -> bool {
    let Some(child) = node.children.clone().find(|child| resume(walk, *child, matches)) else {
        return false;
    };
    walk.frame(node).child = child;
    true
}

/// Sets up the node's parameters, state and script as its guard would, but tests nothing.
fn prepare(walk: &mut Walk, node: &CompiledNode, kept: Option<&SavedNode>) -> Result<(), Failed> {
    let blank = SavedNode::default();
    let saved = kept.unwrap_or(&blank);
    inputs::fill_params(walk, node, &values(walk, node, &saved.params)?)?;
    walk.tree.behaviour(node).restore(walk, node, kept)?;
    let memory = value(walk, node, &saved.memory)?;
    locals::resume_self(walk, node, kept.map(|kept| (kept.elapsed, memory)))?;
    calls::copy_script(walk, node).map(drop)
}

/// Unpacks saved parameters or arguments.
pub fn values<'e>(
    walk: &Walk,
    node: &CompiledNode,
    entries: &'e [SavedValue],
) -> Result<Vec<(&'e str, Value)>, Failed> {
    faults::or_report(walk, node, walk.core.unpacker().unpack_entries(entries))
}

pub fn value(walk: &Walk, node: &CompiledNode, data: &Json) -> Result<Value, Failed> {
    faults::or_report(walk, node, walk.core.unpacker().unpack(data))
}

/// Gives each child its saved number, or 0. They start at `first` among the node's numbers.
pub fn marks(walk: &mut Walk, node: &CompiledNode, first: usize, saved: &[SavedValue]) {
    let saved: HashMap<_, _> =
        saved.iter().filter_map(|mark| Some((&mark.name, mark.value.as_f64()?))).collect();
    for (child, mark) in node.children.clone().zip(&mut walk.state.numbers_mut(node)[first..]) {
        *mark = walk.tree.known_ids(child).find_map(|id| saved.get(id)).copied().unwrap_or(0.0);
    }
}
