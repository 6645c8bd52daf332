//! Saves a brain, between ticks.

use mlua::{AnyUserData, Table, Value};

use super::plain::Packer;
use super::{Entry, File, Save, SavedNode, Stand, Waiting};
use crate::runtime::compile::{Compiled, CompiledNode, Index, ROOT};
use crate::runtime::data::{self, unveil};
use crate::runtime::definition::Params;
use crate::runtime::kinds::dispatch;
use crate::runtime::library::Core;
use crate::runtime::sandbox::Sandbox;
use crate::runtime::self_object::{SelfObject, own_fields};
use crate::runtime::state::{Root, State};
use crate::tree::Json;

/// JSON has no infinity, and this is as good as one.
const ENDLESS: f64 = 1e300;

pub struct Writer<'a> {
    sandbox: &'a Sandbox,
    pub(in crate::runtime) tree: &'a Compiled,
    pub(in crate::runtime) state: &'a State,
    packer: Packer<'a>,

    nodes: Vec<SavedNode>,
    /// The run of each of `nodes`, or 0.
    runs: Vec<u64>,
}

pub fn save(core: &Core, tree: &Compiled, state: &State, bb: &Table) -> mlua::Result<Save> {
    let sandbox = &core.sandbox;
    let cold = &*state.cold;
    let packer = Packer::new(core);
    let mut writer = Writer { sandbox, tree, state, packer, nodes: Vec::new(), runs: Vec::new() };
    let bb = writer.packer.pack_table(bb, "bb");
    let mut file = match &cold.restoring {
        // Nothing has happened to its nodes since it was restored.
        Some(Save(file)) => File { bb, ..File::clone(file) },
        None => {
            writer.branch(ROOT)?;
            let given = sandbox.lua.create_table()?;
            for (name, value) in &cold.root_args {
                given.raw_set(name.as_str(), data::to_lua(&sandbox.lua, value)?)?;
            }
            File {
                tree: tree.name.clone(),
                clock: state.clock,
                random: state.random.state(),
                root: match cold.root {
                    Root::Due(_) => Stand::Due,
                    Root::Running => Stand::Running,
                    Root::Ended => Stand::Ended,
                    Root::Stopped => Stand::Stopped,
                },
                status: state.status,
                bb,
                args: if cold.root == Root::Running {
                    writer.args(0, tree.root_args.iter().map(|(name, _)| name), "args")
                } else {
                    Vec::new()
                },
                given: writer.packer.pack_entries(&given, [].into_iter(), "args"),
                nodes: std::mem::take(&mut writer.nodes),
                events: Vec::new(),
                left_out: Vec::new(),
            }
        }
    };
    for waiting in &cold.events {
        let to = waiting.run.map(|run| writer.runs.iter().position(|own| *own == run));
        if to != Some(None) {
            let event: String = sandbox.store.get(waiting.values.slot)?;
            let data = writer
                .packer
                .pack(&sandbox.store.get(waiting.values.slot.plus(1))?, &format!("event {event}"));
            file.events.push(Waiting {
                event,
                data,
                to: to.flatten().map(|index| index as f64 + 1.0),
            });
        }
    }
    file.left_out.append(&mut writer.packer.left_out);
    file.left_out.sort();
    file.left_out.dedup();
    Ok(Save(file.into()))
}

impl Writer<'_> {
    pub fn is_running(&self, index: Index) -> bool {
        self.state.frame(self.tree.node(index)).node == index
    }

    pub fn id(&self, index: Index) -> String {
        self.tree.node(index).info.id.clone()
    }

    fn branch(&mut self, index: Index) -> mlua::Result<()> {
        let node = self.tree.node(index);
        let running = self.is_running(index);
        let mut kept = SavedNode { running, ..SavedNode::blank(node) };
        dispatch!(node.rule, save(self, node, &mut kept));
        [kept.spent, kept.amount] =
            [kept.spent, kept.amount].map(|number| number.clamp(-ENDLESS, ENDLESS));
        if running {
            self.run(node, &mut kept)?;
        }
        if running || kept.spent != 0.0 || kept.resume.is_some() || !kept.stretches.is_empty() {
            self.nodes.push(kept);
            self.runs.push(if running { self.state.frame(node).run } else { 0 });
        }
        node.children.clone().try_for_each(|child| self.branch(child))
    }

    /// What a run of any kind holds.
    fn run(&mut self, node: &CompiledNode, kept: &mut SavedNode) -> mlua::Result<()> {
        let frame = self.state.frame(node);
        let store = &self.sandbox.store;
        let extra = self.state.cold.extras.get(node.extra as usize);
        kept.succeeded = frame.succeeded;
        kept.failed = frame.failed;
        kept.acted = frame.acted;
        let is_running = |child: &Index| node.children.contains(child) && self.is_running(*child);
        kept.child = Some(frame.child).filter(is_running).map(|child| self.id(child));
        let path = format!("node {}: params", kept.id);
        match (&node.definition.params, extra.and_then(|extra| extra.params.as_ref())) {
            (Params::Fixed(view), _) => {
                kept.params =
                    self.packer.pack_entries(&unveil(&store.get(view.slot)?), [].into_iter(), &path)
            }
            (Params::PerRun(inputs), Some((_, fields))) => {
                kept.params = self.packer.pack_entries(
                    &store.get(fields.slot)?,
                    inputs.iter().map(|input| &input.name),
                    &path,
                );
            }
            _ => {}
        }
        if let Some((me, _)) = extra.and_then(|extra| extra.me.as_ref()) {
            (kept.elapsed, kept.verdict, kept.memory) =
                (me.elapsed(), me.verdict(), self.memory(node));
        }
        Ok(())
    }

    pub(in crate::runtime) fn memory(&mut self, node: &CompiledNode) -> Json {
        self.of_self(node, "memory", |me, handle| me.memory(handle))
    }

    pub(in crate::runtime) fn options(&mut self, node: &CompiledNode) -> Json {
        let lua = &self.sandbox.lua;
        self.of_self(node, "options", |_, handle| own_fields(lua, handle)?.raw_get("options"))
    }

    /// Packs a table that the node's `self` holds. Null if it holds none.
    fn of_self(
        &mut self,
        node: &CompiledNode,
        name: &str,
        read: impl Fn(&SelfObject, &AnyUserData) -> mlua::Result<Value>,
    ) -> Json {
        let me =
            self.state.cold.extras.get(node.extra as usize).and_then(|extra| extra.me.as_ref());
        match me.map(|(me, handle)| read(me, &self.sandbox.store.get(handle.slot)?)) {
            Some(Ok(Value::Table(table))) => {
                self.packer.pack_table(&table, &format!("node {}: {name}", node.info.id))
            }
            _ => Json::Null,
        }
    }

    /// An entry for each child whose number is not 0.
    pub(in crate::runtime) fn marks(&self, node: &CompiledNode, numbers: &[f64]) -> Vec<Entry> {
        let marks = node.children.clone().zip(numbers).filter(|(_, mark)| **mark != 0.0);
        marks.map(|(child, mark)| Entry { name: self.id(child), value: (*mark).into() }).collect()
    }

    pub(in crate::runtime) fn args<'n>(
        &mut self,
        scope: u32,
        names: impl Iterator<Item = &'n String>,
        path: &str,
    ) -> Vec<Entry> {
        let held = self.state.cold.scopes.get(scope as usize).and_then(Option::as_ref);
        let table = held.and_then(|held| self.sandbox.store.get(held.slot).ok());
        table.map(|table| self.packer.pack_entries(&table, names, path)).unwrap_or_default()
    }
}
