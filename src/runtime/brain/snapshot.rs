//! Makes a save of a brain, and sets a brain up from one.

use std::collections::HashSet;

use mlua::{Table, Value};

use crate::chance::Random;
use crate::runtime::load::{Compiled, Index, ParamSource, ROOT, Writes};
use crate::runtime::report::Status;
use crate::runtime::sandbox::data;
use crate::runtime::save::{
    Fate, Matches, Packer, Save, SaveFile, SavedEvent, SavedNode, SavedRoot,
};
use crate::runtime::state::{BrainState, Core, Plan, Root, SaveWriter};
use crate::runtime::tick::Runnable;
use crate::tree::Json;

/// Saves a brain between ticks, but for the values of its blackboard.
pub fn save(
    tree: &Runnable,
    state: &BrainState,
    core: &Core,
    packer: Packer,
) -> mlua::Result<Save> {
    let sandbox = &core.sandbox;
    let mut writer = SaveWriter { sandbox, tree, state, packer };
    let mut file = match &state.cold.restoring {
        // Nothing has happened to its nodes since it was restored.
        Some(Save(file)) => SaveFile { bb: Json::Null, ..SaveFile::clone(file) },
        None => {
            let mut nodes = Vec::new();
            add_branch(&mut writer, tree, ROOT, &mut nodes)?;
            new_file(&mut writer, nodes)?
        }
    };
    let bb: Table = sandbox.store.get(state.bb_slot())?;
    file.unset.clear();
    for (key, _) in tree.blackboard.iter().filter(|(_, default)| !default.is_null()) {
        if bb.get::<Value>(key.as_str())?.is_nil() {
            file.unset.push(key.clone());
        }
    }
    file.fate = state.fate();
    for waiting in &state.cold.events {
        let to = match waiting.run {
            None => None,
            Some(run) => match file.nodes.iter().position(|node| node.run == run) {
                Some(index) => Some(index as f64 + 1.0),
                None => continue,
            },
        };
        let event: String = sandbox.store.get(waiting.values.slot)?;
        let data = sandbox.store.get(waiting.values.slot.plus(1))?;
        let data = writer.packer.pack(&data, &format!("event {event}"));
        file.events.push(SavedEvent { event, data, to });
    }
    file.left_out.append(&mut writer.packer.left_out);
    file.left_out.sort();
    file.left_out.dedup();
    Ok(Save(file.into()))
}

/// Packs a blackboard. A key that no script writes is left out while it has its default, so that a patch can retune it.
/// Of these trees, the first that has a default for a key has given it.
pub fn pack_blackboard<'t>(
    packer: &mut Packer,
    core: &Core,
    bb: &Table,
    trees: impl IntoIterator<Item = &'t Runnable>,
    writes: &Writes,
) -> mlua::Result<Json> {
    let mut packed = packer.pack_table(bb, "bb");
    let Json::Object(values) = &mut packed else { return Ok(packed) };
    let mut seen = HashSet::new();
    for (key, default) in trees.into_iter().flat_map(|tree| tree.blackboard.iter()) {
        if !default.is_null() && seen.insert(key) && writes.spares_bb(key) {
            let default = packer.pack(&data::to_lua(&core.sandbox.lua, default)?, "");
            if values.get(key) == Some(&default) {
                values.shift_remove(key);
            }
        }
    }
    Ok(packed)
}

/// Adds the nodes that run or have lasting state, parents first.
fn add_branch(
    writer: &mut SaveWriter,
    tree: &Runnable,
    index: Index,
    nodes: &mut Vec<SavedNode>,
) -> mlua::Result<()> {
    let node = tree.node(index);
    let mut saved = SavedNode::blank(node);
    saved.running = writer.is_running(index);
    tree.behaviour(node).save(writer, node, &mut saved);
    saved.make_finite();
    if saved.running {
        saved.run = writer.state.frame(node).run;
        writer.save_run(node, &mut saved)?;
    }
    if saved.running || saved.has_lasting_state() {
        nodes.push(saved);
    }
    for child in node.services.clone().chain(node.children.clone()) {
        add_branch(writer, tree, child, nodes)?;
    }
    Ok(())
}

fn new_file(writer: &mut SaveWriter, nodes: Vec<SavedNode>) -> mlua::Result<SaveFile> {
    let SaveWriter { sandbox, tree, state, .. } = *writer;
    let given = sandbox.lua.create_table()?;
    for (name, value) in &state.cold.root_args {
        given.raw_set(name.as_str(), data::to_lua(&sandbox.lua, value)?)?;
    }
    let root = match state.cold.root {
        Root::Due(_) => SavedRoot::Due,
        Root::Running => SavedRoot::Running,
        Root::Ended => SavedRoot::Ended,
        Root::Stopped => SavedRoot::Stopped,
    };
    let names = tree.root_args.iter().map(|(name, _)| name);
    Ok(SaveFile {
        tree: tree.name.clone(),
        clock: state.clock,
        random: state.random.state(),
        root,
        status: state.status,
        fate: Fate::Alive,
        bb: Json::Null,
        unset: Vec::new(),
        args: if root == SavedRoot::Running { writer.args(0, names, "args") } else { Vec::new() },
        given: writer.packer.pack_entries(&given, [].into_iter(), "args"),
        nodes,
        events: Vec::new(),
        left_out: Vec::new(),
    })
}

/// The same save once everything that runs in `tree` has been aborted, and its root is to be tried again.
pub fn started_again(Save(mut file): Save, tree: &Runnable) -> Save {
    let matches = Matches::new(tree, &file);
    let mut nodes = Vec::new();
    for node in &tree.nodes {
        let Some(saved) = matches.saved(node) else { continue };
        let mut kept = SavedNode::blank(node);
        tree.behaviour(node).keep_on_reload(saved, file.clock, &mut kept);
        if node.counts_runs || kept.has_lasting_state() {
            nodes.push(kept);
        }
    }
    file.nodes = nodes;
    file.events.retain(|waiting| waiting.to.is_none());
    if matches!(file.root, SavedRoot::Running | SavedRoot::Due) {
        file.root = SavedRoot::Due;
        file.status = Status::Running;
    }
    Save(file)
}

/// Whether each running node's parameters are still the constants that all brains share.
pub fn keeps_params(core: &Core, tree: &Compiled, Save(file): &Save) -> bool {
    let matches = Matches::new(tree, file);
    tree.nodes.iter().all(|node| {
        let saved = matches.saved(node).filter(|saved| saved.running);
        let (ParamSource::Fixed(view), Some(saved)) = (&node.definition.params, saved) else {
            return true;
        };
        let now = match core.sandbox.store.get::<Table>(view.slot) {
            Ok(view) => core.packer().pack_entries(&data::unveil(&view), [].into_iter(), ""),
            Err(_) => Vec::new(),
        };
        saved.params.iter().all(|old| {
            let new = now.iter().find(|new| new.name == old.name);
            new.map_or(old.value.is_null(), |new| new.value == old.value && !old.value.is_null())
        })
    })
}

/// Restores the parts that run no script; the nodes wait for the first tick. The arguments that the brain has been
/// given win over the saved ones.
pub fn load(core: &Core, state: &mut BrainState, save: Save) -> mlua::Result<()> {
    let file = &save.0;
    state.clock = file.clock;
    state.random = Random::from_state(file.random).unwrap_or(state.random);
    let own = std::mem::take(&mut state.cold.root_args);
    let mut given = file.given.clone();
    given.retain(|saved| own.iter().all(|(name, _)| *name != saved.name));
    let given = core.unpacker().unpack_entries(&given)?;
    let given = given.into_iter().map(|(name, value)| (name.to_owned(), data::to_json(&value)));
    state.cold.root_args = given.chain(own).collect();
    if file.fate != Fate::Alive || state.life.is_some() {
        state.life.get_or_insert_default().meet(file.fate);
    }
    await_restore(core, state, save);
    Ok(())
}

/// The next tick enters the save's nodes. Until then the kit holds what they have begun.
pub fn await_restore(core: &Core, state: &mut BrainState, save: Save) {
    for run in save.runs() {
        core.tell_kit("suspend_run", run);
    }
    state.status = save.0.status;
    state.plan = Plan::Restore;
    state.cold.restoring = Some(save);
}
