//! `self`, `params` and `args`: the values that belong to one node or to one use of a tree.

use std::rc::Rc;

use mlua::{Table, Value};

use super::compile::{CompiledNode, NONE};
use super::definition::{Input, Params};
use super::hooks::Failed;
use super::kinds::Rule;
use super::sandbox::{Reply, Slot};
use super::self_object::SelfObject;
use super::walk::Walk;
use super::{Status, data};

/// Values from a save, which stand in place of what the tree would give.
type Saved<'s> = &'s [(&'s str, Value)];

impl<'a> Walk<'a> {
    #[inline]
    pub(super) fn self_object(&self, node: &CompiledNode) -> Option<&SelfObject> {
        if node.extra == NONE {
            return None;
        }
        self.state.cold.extras[node.extra as usize].me.as_ref().map(|(me, _)| me.as_ref())
    }

    pub(super) fn self_slot(&mut self, node: &CompiledNode) -> Result<Slot, Failed> {
        if !node.definition.needs.self_object {
            return Ok(Slot::NIL);
        }
        if let Some((_, held)) = &self.state.cold.extras[node.extra as usize].me {
            return Ok(held.slot);
        }
        let sandbox = &self.core.sandbox;
        let link = Rc::clone(self.state.link.get_or_insert_default());
        link.clock.set(self.state.clock);
        link.hour_seconds.set(self.core.hour_seconds.get());
        let agent = sandbox.store.get(self.state.context).unwrap_or_default();
        let ids = node.children.clone().map(|child| self.tree.node(child).info.clone());
        let answers = matches!(node.rule, Rule::Choice(_)).then(|| ids.collect());
        let (me, handle) = self.or_report(
            node,
            SelfObject::create(&sandbox.lua, node.info.clone(), answers, link, agent),
        )?;
        let held = sandbox.store.hold(handle);
        Ok(self.state.cold.extras[node.extra as usize].me.insert((me, held)).1.slot)
    }

    #[inline]
    pub(super) fn start_self(&mut self, node: &CompiledNode) {
        if node.extra != NONE && self.self_slot(node).is_ok() {
            self.self_object(node).inspect(|me| me.enter(self.state.clock));
        }
    }

    /// As [`start_self`](Self::start_self), before the script is copied. A save gives `elapsed` and `memory`.
    pub(super) fn resume_self(
        &mut self,
        node: &CompiledNode,
        saved: Option<(f64, Value)>,
    ) -> Result<(), Failed> {
        let handle = self.self_slot(node)?;
        let Some(me) = self.self_object(node) else { return Ok(()) };
        me.enter(self.state.clock - saved.as_ref().map_or(0.0, |(elapsed, _)| *elapsed));
        let restore = |(_, memory)| me.restore(&self.core.sandbox.store.get(handle)?, memory);
        self.or_report(node, saved.map_or(Ok(()), restore))
    }

    #[inline]
    pub(super) fn end_self(&self, node: &CompiledNode) {
        self.self_object(node).inspect(|me| me.leave());
    }

    #[inline]
    pub(super) fn verdict(&self, node: &CompiledNode) -> Option<Status> {
        self.self_object(node)?.verdict()
    }

    pub(super) fn params_slot(&self, node: &CompiledNode) -> Slot {
        match &node.definition.params {
            Params::Unseen => Slot::NIL,
            Params::Fixed(view) => view.slot,
            Params::PerRun(_) => self.state.cold.extras[node.extra as usize]
                .params
                .as_ref()
                .map_or(Slot::NIL, |(view, _)| view.slot),
        }
    }

    /// The table behind the node's `params`, if each run has its own.
    pub(super) fn computed_params(&self, node: &CompiledNode) -> Option<mlua::Table> {
        let (_, fields) = self.state.cold.extras.get(node.extra as usize)?.params.as_ref()?;
        self.core.sandbox.store.get(fields.slot).ok()
    }

    #[inline]
    pub(super) fn evaluate_params(&mut self, node: &'a CompiledNode) -> Result<(), Failed> {
        self.fill_params(node, &[])
    }

    #[inline]
    pub(super) fn fill_params(
        &mut self,
        node: &'a CompiledNode,
        saved: Saved,
    ) -> Result<(), Failed> {
        let Params::PerRun(inputs) = &node.definition.params else { return Ok(()) };
        let sandbox = &self.core.sandbox;
        let fields = match &self.state.cold.extras[node.extra as usize].params {
            Some((_, fields)) => self.or_report(node, sandbox.store.get(fields.slot))?,
            None => {
                let fields = self.or_report(node, sandbox.lua.create_table())?;
                let view = self.or_report(node, sandbox.view(&fields))?;
                let held = (sandbox.store.hold(view), sandbox.store.hold(&fields));
                self.state.cold.extras[node.extra as usize].params = Some(held);
                fields
            }
        };
        self.fill(node, &fields, inputs, saved)
    }

    /// Sets every plain value first, so that the expressions can see them.
    fn fill(
        &mut self,
        node: &CompiledNode,
        table: &Table,
        inputs: &[Input],
        saved: Saved,
    ) -> Result<(), Failed> {
        let sandbox = &self.core.sandbox;
        for input in inputs {
            let copy = data::to_lua(&sandbox.lua, &input.plain);
            self.or_report(node, copy.and_then(|copy| table.raw_set(input.name.as_str(), copy)))?;
        }
        for (name, value) in saved {
            self.or_report(node, table.raw_set(*name, value))?;
        }
        for input in inputs.iter().filter(|input| saved.iter().all(|(name, _)| *name != input.name))
        {
            if let Some(expression) = &input.expression
                && self.evaluate(node, expression, self.params_slot(node), true)? != Reply::Nil
            {
                self.or_report(node, table.raw_set(input.name.as_str(), sandbox.take_result()))?;
            }
        }
        Ok(())
    }

    /// Makes the `args` of the tree below this subtree node.
    pub(super) fn make_args(&mut self, node: &'a CompiledNode, saved: Saved) -> Result<(), Failed> {
        let table = self.or_report(node, self.core.sandbox.lua.create_table())?;
        self.fill(node, &table, &node.definition.args, saved)?;
        self.set_scope(self.tree.node(node.children.start).scope, table);
        Ok(())
    }

    #[inline]
    pub(super) fn make_root_args(&mut self, saved: Saved) {
        if self.tree.uses_args {
            let lua = &self.core.sandbox.lua;
            let values = self.tree.root_args.iter().chain(&self.state.cold.root_args);
            let copies = values
                .map(|(name, value)| (name.as_str(), data::to_lua(lua, value).unwrap_or_default()));
            if let Ok(table) = lua.create_table_from(copies.chain(saved.iter().cloned())) {
                self.set_scope(0, table);
            }
        }
    }

    fn set_scope(&mut self, scope: u32, table: Table) {
        if let Some(held) = self.state.cold.scopes.get_mut(scope as usize) {
            *held = Some(self.core.sandbox.store.hold(table));
            self.bound_scope = NONE;
        }
    }
}
