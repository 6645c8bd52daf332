//! An action whose script may pick one of its children, and which then ends as that child does.
//! Its frame has no child until then.

use mlua::Value;

use super::action::Action;
use super::prelude::*;
use crate::runtime::load::ChildRole;
use crate::runtime::sandbox::{Slot, data};
use crate::runtime::state::own_fields;
use crate::runtime::tick::{calls, faults, locals};

pub struct Choice;

fn option_of(walk: &mut Walk, answer: &CompiledNode) -> Result<Value, Failed> {
    let sandbox = &walk.core.sandbox;
    let ChildRole::Answer(option) = &answer.definition.role else { return Err(Failed) };
    let Some(expression) = &option.expression else {
        return faults::or_report(walk, answer, data::to_lua(&sandbox.lua, &option.plain));
    };
    guard::evaluate_params_for(walk, answer, expression)?;
    calls::evaluate(walk, answer, walk.guard_run(answer), expression).map(|_| sandbox.take_result())
}

/// The list for `self.options`. Of a saved list, only the answers that are still there are kept.
fn options(walk: &mut Walk, node: &CompiledNode, saved: Value) -> mlua::Result<Value> {
    let lua = &walk.core.sandbox.lua;
    let list = lua.create_table()?;
    if let Value::Table(saved) = saved {
        for option in saved.sequence_values::<mlua::Table>().flatten() {
            if walk.tree.child_named(node, option.raw_get::<String>("id").ok().as_ref()).is_some() {
                list.raw_push(option)?;
            }
        }
        return Ok(Value::Table(list));
    }
    for child in node.children.clone() {
        let answer = walk.tree.node(child);
        let value = if guard::gate(walk, child) { option_of(walk, answer).ok() } else { None };
        emit::reason(walk, answer, || What::Offered { open: value.is_some() });
        if let Some(value) = value {
            let id = Value::String(lua.create_string(&answer.info.id)?);
            list.raw_push(lua.create_table_from([("id", id), ("value", value)])?)?;
        }
    }
    Ok(Value::Table(list))
}

/// Puts the list in `self.options`.
fn set_options(walk: &Walk, me: Slot, list: Value) -> mlua::Result<()> {
    let sandbox = &walk.core.sandbox;
    own_fields(&sandbox.store.get(me)?)?.raw_set("options", list)
}

/// Works the answers out anew if the event says that they are about to be shown.
fn renew_options(walk: &mut Walk, node: &CompiledNode, event: Slot) {
    let name = walk.core.sandbox.store.get::<mlua::LuaString>(event);
    if name.is_ok_and(|name| name == "DialogTurn")
        && walk.verdict(node).is_none()
        && let Ok(slot) = locals::self_slot(walk, node)
    {
        let renewed =
            options(walk, node, Value::Nil).and_then(|list| set_options(walk, slot, list));
        let _ = faults::or_report(walk, node, renewed);
    }
}

impl Behaviour for Choice {
    fn offer(&self, walk: &mut Walk, node: &CompiledNode, saved: Option<&SavedNode>) -> bool {
        // A restored choice that was not running has been put round a running node since.
        let has_chosen = saved.is_some_and(|saved| saved.child.is_some() || !saved.running);
        let held = saved.and_then(|saved| restore::value(walk, node, &saved.held).ok());
        let list =
            if has_chosen { Ok(Value::Nil) } else { options(walk, node, held.unwrap_or_default()) };
        let Ok(slot) = locals::self_slot(walk, node) else { return !has_chosen };
        // An error here has been reported, and the script finds no options.
        let _ = faults::or_report(walk, node, list.and_then(|list| set_options(walk, slot, list)));
        if let (Some(me), Some(saved)) = (walk.self_object(node), saved) {
            if has_chosen {
                me.close();
            } else if let Some(verdict) = saved.verdict {
                let pick = walk.tree.child_named(node, saved.resume.as_ref());
                me.finish(verdict, pick.map(|child| child - node.children.start));
            }
        }
        !has_chosen
    }

    fn gate(&self, walk: &mut Walk, node: &CompiledNode) -> bool {
        guard::is_open(walk, node)
    }

    /// Tries the answer that was picked.
    fn start(&self, walk: &mut Walk, node: &CompiledNode) -> Status {
        let Some(me) = walk.self_object(node) else { return Status::Failure };
        let Some(place) = me.picked() else { return Status::Failure };
        me.close();
        emit::reason(walk, walk.tree.node(node.children.start + place), || What::Picked);
        lifecycle::try_child(walk, node, node.children.start + place)
    }

    fn advance(&self, walk: &mut Walk, node: &CompiledNode, pass: Pass) -> Status {
        if walk.frame(node).child != NONE {
            return lifecycle::visit_child(walk, node, pass);
        }
        if let Pass::Event { values, run: Some(_), .. } = pass {
            renew_options(walk, node, values);
        }
        let status = Action.advance(walk, node, pass);
        if status == Status::Success && walk.has_picked(node) {
            self.start(walk, node)
        } else {
            status
        }
    }

    fn plan(&self, walk: &Walk, node: &CompiledNode, plan: Plan) -> Plan {
        if walk.state.frame(node).child == NONE {
            Action.plan(walk, node, plan)
        } else {
            plan::of_child(walk, node, plan)
        }
    }

    fn resume(
        &self,
        walk: &mut Walk,
        node: &CompiledNode,
        saved: &SavedNode,
        matches: &mut Matches,
    ) -> Status {
        // A pick that has yet to take effect waits for the next pass.
        if walk.has_picked(node) || restore::resume_child(walk, node, matches) {
            return Status::Running;
        }
        walk.tree
            .child_named(node, saved.child.as_ref())
            .map_or(Status::Failure, |answer| lifecycle::try_child(walk, node, answer))
    }
}

impl NodeState for Choice {
    fn save(&self, writer: &mut SaveWriter, node: &CompiledNode, saved: &mut SavedNode) {
        if saved.running && writer.state.frame(node).child == NONE {
            let me = writer.state.extra(node).and_then(|extra| extra.me.as_ref());
            saved.resume = me
                .and_then(|(me, _)| me.picked())
                .map(|place| writer.id(node.children.start + place));
            saved.held = writer.options(node);
        }
    }
}
