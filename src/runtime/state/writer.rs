//! Reads a brain's state into the nodes of a save.

use mlua::{AnyUserData, Table, Value};

use super::brain::BrainState;
use super::self_class::own_fields;
use super::self_object::SelfObject;
use crate::runtime::load::{Compiled, CompiledNode, Index, ParamSource};
use crate::runtime::sandbox::{Sandbox, data};
use crate::runtime::save::{Packer, SavedNode, SavedValue};
use crate::tree::Json;

pub struct SaveWriter<'a> {
    pub sandbox: &'a Sandbox,
    pub tree: &'a Compiled,
    pub state: &'a BrainState,
    pub packer: Packer<'a>,
}

impl SaveWriter<'_> {
    pub fn is_running(&self, index: Index) -> bool {
        self.state.is_running(self.tree.node(index))
    }

    pub fn id(&self, index: Index) -> String {
        self.tree.node(index).info.id.clone()
    }

    /// Saves what a running node of any kind holds.
    pub fn save_run(&mut self, node: &CompiledNode, saved: &mut SavedNode) -> mlua::Result<()> {
        let frame = self.state.frame(node);
        saved.succeeded = frame.succeeded;
        saved.failed = frame.failed;
        saved.acted = frame.acted;
        if node.children.contains(&frame.child) && self.is_running(frame.child) {
            saved.child = Some(self.id(frame.child));
        }
        let store = &self.sandbox.store;
        let extra = self.state.extra(node);
        let path = format!("node {}: params", saved.id);
        match (&node.definition.params, extra.and_then(|extra| extra.params.as_ref())) {
            (ParamSource::Fixed(view), _) => {
                let table = data::unveil(&store.get(view.slot)?);
                saved.params = self.packer.pack_entries(&table, [].into_iter(), &path);
            }
            (ParamSource::PerRun(inputs), Some(params)) => {
                let names = inputs.iter().map(|input| &input.name);
                let mut table: Table = store.get(params.table.slot)?;
                // A live one is saved as its script last heard of it, though its table may have changed since.
                if let Some(copies) = extra.and_then(|extra| extra.copies.as_ref()?.params.as_ref())
                {
                    let copies: Table = store.get(copies.slot)?;
                    let fields = table.pairs::<Value, Value>().chain(copies.pairs());
                    table = self.sandbox.lua.create_table_from(fields.flatten())?;
                }
                saved.params = self.packer.pack_entries(&table, names, &path);
            }
            _ => {}
        }
        if let Some((me, _)) = extra.and_then(|extra| extra.me.as_ref()) {
            saved.elapsed = me.elapsed();
            saved.verdict = me.verdict();
            saved.memory = self.memory(node);
        }
        Ok(())
    }

    pub fn memory(&mut self, node: &CompiledNode) -> Json {
        self.of_self(node, "memory", |me, handle| me.memory(handle))
    }

    pub fn options(&mut self, node: &CompiledNode) -> Json {
        self.of_self(node, "options", |_, handle| own_fields(handle)?.raw_get("options"))
    }

    /// The list that a repeat goes through.
    pub fn list(&mut self, node: &CompiledNode) -> Json {
        let held = self.state.extra(node).and_then(|extra| extra.copies.as_ref()?.list.as_ref());
        match held.map(|held| self.sandbox.store.get(held.slot)) {
            Some(Ok(list)) => {
                self.packer.pack_table(&list, &format!("node {}: each", node.info.id))
            }
            _ => Json::Null,
        }
    }

    /// Packs a table that the node's `self` holds. Null if it holds none.
    fn of_self(
        &mut self,
        node: &CompiledNode,
        name: &str,
        read: impl Fn(&SelfObject, &AnyUserData) -> mlua::Result<Value>,
    ) -> Json {
        let me = self.state.extra(node).and_then(|extra| extra.me.as_ref());
        match me.map(|(me, handle)| read(me, &self.sandbox.store.get(handle.slot)?)) {
            Some(Ok(Value::Table(table))) => {
                self.packer.pack_table(&table, &format!("node {}: {name}", node.info.id))
            }
            _ => Json::Null,
        }
    }

    /// An entry for each child whose number is not 0.
    pub fn marks(&self, node: &CompiledNode, numbers: &[f64]) -> Vec<SavedValue> {
        let marks = node.children.clone().zip(numbers).filter(|(_, mark)| **mark != 0.0);
        marks
            .map(|(child, mark)| SavedValue { name: self.id(child), value: (*mark).into() })
            .collect()
    }

    pub fn args<'n>(
        &mut self,
        scope: u32,
        names: impl Iterator<Item = &'n String>,
        path: &str,
    ) -> Vec<SavedValue> {
        let held = self.state.cold.scopes.get(scope as usize).and_then(Option::as_ref);
        let table = held.and_then(|held| self.sandbox.store.get(held.slot).ok());
        table.map(|table| self.packer.pack_entries(&table, names, path)).unwrap_or_default()
    }
}
