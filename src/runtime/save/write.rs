//! Saves a brain, between ticks.

use mlua::{Table, Value};

use super::plain::Packer;
use super::{Entry, File, Kept, Save, Stand, Waiting, Word};
use crate::runtime::compile::{Compiled, Flat, Index, ROOT, Rule};
use crate::runtime::data::{self, unveil};
use crate::runtime::definition::Params;
use crate::runtime::library::Core;
use crate::runtime::sandbox::Sandbox;
use crate::runtime::state::{Root, State};

/// JSON has no infinity, and this is as good as one.
const ENDLESS: f64 = 1e300;

struct Writer<'a> {
    sandbox: &'a Sandbox,
    tree: &'a Compiled,
    state: &'a State,
    packer: Packer<'a>,
    blanks: Vec<Kept>,
    nodes: Vec<Kept>,
    /// The run of each of `nodes`, or 0.
    runs: Vec<u64>,
}

pub fn save(core: &Core, tree: &Compiled, state: &State, bb: &Table) -> mlua::Result<Save> {
    let (sandbox, deep, packer) = (&core.sandbox, &*state.deep, Packer::new(core));
    let mut writer = Writer {
        sandbox,
        tree,
        state,
        packer,
        blanks: Kept::blanks(tree),
        nodes: Vec::new(),
        runs: Vec::new(),
    };
    let bb = writer.packer.pack_table(bb, "bb");
    let mut file = match &deep.restoring {
        // Nothing has happened to its nodes since it was restored.
        Some(Save(file)) => File { bb, ..File::clone(file) },
        None => {
            writer.branch(ROOT)?;
            let given = sandbox.lua.create_table()?;
            for (name, value) in &deep.root_args {
                given.raw_set(name.as_str(), data::to_lua(&sandbox.lua, value)?)?;
            }
            File {
                tree: tree.name.clone(),
                clock: state.clock,
                random: state.random.state(),
                root: match deep.root {
                    Root::Due(_) => Stand::Due,
                    Root::Running => Stand::Running,
                    Root::Ended => Stand::Ended,
                    Root::Stopped => Stand::Stopped,
                },
                status: Word::of(state.status),
                bb,
                args: if deep.root == Root::Running {
                    writer.args(0, tree.root_args.iter().map(|(name, _)| name), "args")?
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
    for waiting in &deep.events {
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
    fn is_running(&self, index: Index) -> bool {
        self.state.deep.frames[self.tree.node(index).frame as usize].node == index
    }

    fn number(&self, node: &Flat, which: u32) -> f64 {
        self.state.deep.numbers[(node.numbers + which) as usize].clamp(-ENDLESS, ENDLESS)
    }

    fn id(&self, index: Index) -> String {
        self.tree.node(index).definition.info.id.clone()
    }

    fn branch(&mut self, index: Index) -> mlua::Result<()> {
        let (node, running) = (self.tree.node(index), self.is_running(index));
        let mut kept = std::mem::take(&mut self.blanks[index as usize]);
        match node.rule {
            Rule::Cooldown | Rule::Limit => kept.spent = self.number(node, 1),
            Rule::Repeat { .. } if running => kept.spent = self.number(node, 1),
            Rule::Sequence { resume: true, .. } => {
                kept.resume = Some(self.number(node, 0) as Index)
                    .filter(|child| node.children.contains(child))
                    .map(|child| self.id(child));
            }
            _ => {}
        }
        if running {
            self.run(node, &mut kept)?;
        }
        if running || kept.spent != 0.0 || kept.resume.is_some() {
            self.nodes.push(kept);
            self.runs.push(if running {
                self.state.deep.frames[node.frame as usize].run
            } else {
                0
            });
        }
        node.children.clone().try_for_each(|child| self.branch(child))
    }

    fn run(&mut self, node: &Flat, kept: &mut Kept) -> mlua::Result<()> {
        let (deep, store, children) =
            (&self.state.deep, &self.sandbox.store, node.children.clone());
        let (frame, extra) =
            (deep.frames[node.frame as usize], deep.extras.get(node.extra as usize));
        (kept.running, kept.succeeded, kept.failed, kept.acted) =
            (true, frame.succeeded, frame.failed, frame.acted);
        kept.child = children
            .clone()
            .find(|child| *child == frame.child && self.is_running(*child))
            .map(|child| self.id(child));
        match node.rule {
            Rule::Cooldown | Rule::Limit | Rule::Timeout | Rule::Repeat { .. } => {
                kept.amount = self.number(node, 0)
            }
            Rule::Sequence { .. } => {
                kept.done = (children.start..frame.child).map(|child| self.id(child)).collect()
            }
            Rule::Parallel(_) => {
                kept.done = children
                    .filter(|child| !self.is_running(*child))
                    .map(|child| self.id(child))
                    .collect()
            }
            Rule::Weighted | Rule::Priority { interrupt: true } => {
                let marks = children
                    .zip(0..)
                    .map(|(child, place)| (child, self.number(node, place)))
                    .filter(|(_, mark)| *mark != 0.0);
                kept.marks = marks
                    .map(|(child, mark)| Entry { name: self.id(child), value: mark.into() })
                    .collect();
            }
            Rule::Subtree => {
                let (scope, names) = (
                    self.tree.node(children.start).scope,
                    node.definition.args.iter().map(|arg| &arg.name),
                );
                kept.args = self.args(scope, names, &format!("node {}: args", kept.id))?;
            }
            _ => {}
        }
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
        if let Some((me, handle)) = extra.and_then(|extra| extra.me.as_ref()) {
            (kept.elapsed, kept.verdict) = (me.elapsed(), me.verdict().map(Word::of));
            if let Value::Table(memory) = me.memory(&store.get(handle.slot)?)? {
                kept.memory = self.packer.pack_table(&memory, &format!("node {}: memory", kept.id));
            }
        }
        Ok(())
    }

    fn args<'n>(
        &mut self,
        scope: u32,
        names: impl Iterator<Item = &'n String>,
        path: &str,
    ) -> mlua::Result<Vec<Entry>> {
        let Some(Some(held)) = self.state.deep.scopes.get(scope as usize) else {
            return Ok(Vec::new());
        };
        Ok(self.packer.pack_entries(&self.sandbox.store.get(held.slot)?, names, path))
    }
}
