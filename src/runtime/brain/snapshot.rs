//! Makes a save of a brain, and sets a brain up from one.

use mlua::Table;

use crate::chance::Random;
use crate::runtime::load::{Compiled, Index, ParamSource, ROOT};
use crate::runtime::report::Status;
use crate::runtime::sandbox::data;
use crate::runtime::save::{Fate, Matches, Save, SaveFile, SavedEvent, SavedNode, SavedRoot};
use crate::runtime::state::{BrainState, Core, Life, Plan, Root, SaveWriter};
use crate::runtime::tick::Runnable;
use crate::tree::Json;

/// Saves a brain between ticks, with `bb` as its blackboard.
pub fn save(core: &Core, tree: &Runnable, state: &BrainState, bb: &Table) -> mlua::Result<Save> {
    let sandbox = &core.sandbox;
    let mut writer = SaveWriter { sandbox, tree, state, packer: core.packer() };
    let bb = writer.packer.pack_table(bb, "bb");
    let mut nodes = SavedNodes::default();
    let mut file = match &state.cold.restoring {
        // Nothing has happened to its nodes since it was restored.
        Some(Save(file)) => SaveFile { bb, ..SaveFile::clone(file) },
        None => {
            nodes.add_branch(&mut writer, tree, ROOT)?;
            new_file(&mut writer, bb, nodes.saved)?
        }
    };
    file.fate = state.cold.life.as_ref().map_or(Fate::Alive, Life::fate);
    for waiting in &state.cold.events {
        let to = match waiting.run {
            None => None,
            Some(run) => match nodes.runs.iter().position(|own| *own == run) {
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

/// The nodes that run or have lasting state, parents first.
#[derive(Default)]
struct SavedNodes {
    saved: Vec<SavedNode>,
    /// The run of each, or 0.
    runs: Vec<u64>,
}

impl SavedNodes {
    fn add_branch(
        &mut self,
        writer: &mut SaveWriter,
        tree: &Runnable,
        index: Index,
    ) -> mlua::Result<()> {
        let node = tree.node(index);
        let running = writer.is_running(index);
        let mut saved = SavedNode::blank(node);
        saved.running = running;
        tree.behaviour(node).save(writer, node, &mut saved);
        saved.make_finite();
        if running {
            writer.save_run(node, &mut saved)?;
        }
        if running || saved.has_lasting_state() {
            self.saved.push(saved);
            self.runs.push(if running { writer.state.frame(node).run } else { 0 });
        }
        for child in node.children.clone() {
            self.add_branch(writer, tree, child)?;
        }
        Ok(())
    }
}

fn new_file(writer: &mut SaveWriter, bb: Json, nodes: Vec<SavedNode>) -> mlua::Result<SaveFile> {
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
        bb,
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

/// Restores the parts that run no script; the nodes wait for the first tick. Returns the saved blackboard.
pub fn load(core: &Core, state: &mut BrainState, save: Save) -> mlua::Result<Option<Table>> {
    let file = &save.0;
    state.clock = file.clock;
    state.status = file.status;
    state.random = Random::from_state(file.random).unwrap_or(state.random);
    let given = core
        .unpacker()
        .unpack_entries(&file.given)?
        .into_iter()
        .map(|(name, value)| (name.to_owned(), data::to_json(&value)));
    state.cold.root_args = given.chain(std::mem::take(&mut state.cold.root_args)).collect();
    let bb = core.unpacker().unpack(&file.bb)?.as_table().cloned();
    state.plan = Plan::Restore;
    state.cold.restoring = Some(save);
    Ok(bb)
}
