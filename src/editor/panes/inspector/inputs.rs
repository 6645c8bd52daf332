//! The rows of a script's parameters, and of a subtree's arguments.

use std::collections::BTreeMap;

use eframe::egui::Ui;

use super::overrides::Marks;
use crate::editor::controls::values;
use crate::editor::form;
use crate::tree::{Json, Kind, Node, Param, Value};

/// For a node or a service.
pub fn params(ui: &mut Ui, marks: Marks, node: &mut Node) {
    let meta = marks.studio.workspace.checked.meta(&node.script);
    let declared = meta.map_or(&[][..], |meta| meta.params());
    let can_be_live = node.kind != Kind::Condition;
    ui.push_id("params", |ui| {
        rows(ui, marks, "params", declared, &mut node.params, can_be_live);
        if meta.is_some_and(|meta| meta.params.is_none())
            && let Some(name) = form::adder(ui, "param")
        {
            node.params.entry(name).or_insert(Value::plain(0));
        }
    });
}

pub fn args(ui: &mut Ui, marks: Marks, node: &mut Node) {
    let declared =
        marks.studio.workspace.tree(&node.tree).map(|inner| inner.params()).unwrap_or_default();
    ui.push_id("args", |ui| rows(ui, marks, "args", &declared, &mut node.args, false));
}

/// A row for each declared parameter, then for any other that has a value.
fn rows(
    ui: &mut Ui,
    marks: Marks,
    field: &str,
    declared: &[Param],
    given: &mut BTreeMap<String, Value>,
    can_be_live: bool,
) {
    let undeclared = given.keys().filter(|name| declared.iter().all(|param| param.name != **name));
    let others: Vec<Param> = undeclared
        .map(|name| Param {
            name: name.clone(),
            help: "Empty it to remove it.".to_owned(),
            ..Param::default()
        })
        .collect();
    for param in declared.iter().chain(&others) {
        let before =
            given.get(&param.name).cloned().filter(|value| *value != Value::Plain(Json::Null));
        let value = marks.around(ui, &[field, &param.name], |ui| {
            row(ui, marks, param, before.clone(), can_be_live)
        });
        match value {
            _ if value == before => {}
            Some(value) => drop(given.insert(param.name.clone(), value)),
            None => drop(given.remove(&param.name)),
        }
    }
}

/// Returns the value as it is afterwards.
fn row(
    ui: &mut Ui,
    marks: Marks,
    param: &Param,
    before: Option<Value>,
    can_be_live: bool,
) -> Option<Value> {
    let (mut value, mut is_live) = match before {
        Some(Value::Live(lua)) => (Some(Value::Expr(lua)), true),
        Some(Value::Expr(_)) => (before, false),
        // A parameter that its script goes on reading is live as soon as it is worked out.
        _ => (before, can_be_live && param.live),
    };
    values::value(ui, marks.studio, &param.name, param, &mut value);
    let Some(Value::Expr(lua)) = value else { return value };
    if can_be_live || is_live {
        let help = "Work it out again for as long as the node runs, and not only as it starts";
        form::flag(ui, &mut is_live, &format!("Keep {} live", param.name), help);
    }
    Some(if is_live { Value::Live(lua) } else { Value::Expr(lua) })
}
