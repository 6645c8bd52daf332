//! An action whose script may pick one of its children, and which then ends as that child does.
//! Its frame has no child until then.

use mlua::Value;

use super::action::Action;
use super::*;
use crate::runtime::data;
use crate::runtime::definition::Role;
use crate::runtime::self_object::own_fields;

#[derive(Clone, Copy)]
pub struct Choice;

fn option_of<'a>(walk: &mut Walk<'a>, answer: &'a CompiledNode) -> Result<Value, Failed> {
    let (sandbox, Role::Answer(option)) = (&walk.core.sandbox, &answer.definition.role) else {
        return Err(Failed);
    };
    let Some(expression) = &option.expression else {
        return walk.or_report(answer, data::to_lua(&sandbox.lua, &option.plain));
    };
    walk.evaluate_params_for(answer, expression)?;
    walk.evaluate(answer, expression, walk.params_slot(answer), true).map(|_| sandbox.take_result())
}

/// The list for `self.options`. Of a saved list, only the answers that are still there are kept.
fn options<'a>(walk: &mut Walk<'a>, node: &'a CompiledNode, saved: Value) -> mlua::Result<Value> {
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
        let value = walk.gate(child).then(|| option_of(walk, answer).ok()).flatten();
        walk.explain(answer, || What::Offered { open: value.is_some() });
        if let Some(value) = value {
            let id = Value::String(lua.create_string(&answer.info.id)?);
            list.raw_push(lua.create_table_from([("id", id), ("value", value)])?)?;
        }
    }
    Ok(Value::Table(list))
}

impl Choice {
    /// Sets `self.options`, just before `enter`. False if the node is being restored after it had chosen.
    pub(in crate::runtime) fn offers<'a>(
        self,
        walk: &mut Walk<'a>,
        node: &'a CompiledNode,
        saved: Option<&SavedNode>,
    ) -> bool {
        // One that was not running has been put round a running node since.
        let has_chosen = saved.is_some_and(|saved| saved.child.is_some() || !saved.running);
        let held = saved.and_then(|saved| walk.saved_value(node, &saved.held).ok());
        let list =
            if has_chosen { Ok(Value::Nil) } else { options(walk, node, held.unwrap_or_default()) };
        let (Ok(handle), sandbox) = (walk.self_slot(node), &walk.core.sandbox) else {
            return !has_chosen;
        };
        let set =
            |list| own_fields(&sandbox.lua, &sandbox.store.get(handle)?)?.raw_set("options", list);
        // An error here has been reported, and the script finds no options.
        let _ = walk.or_report(node, list.and_then(set));
        let pick = saved.and_then(|saved| walk.tree.child_named(node, saved.resume.as_ref()));
        match (walk.self_object(node), saved.and_then(|saved| saved.verdict)) {
            (Some(me), _) if has_chosen => me.close(),
            (Some(me), Some(verdict)) => {
                me.finish(verdict, pick.map(|child| child - node.children.start))
            }
            _ => {}
        }
        !has_chosen
    }

    /// Whether the script, which has left the node standing so, has picked an answer.
    pub(in crate::runtime) fn has_picked(
        self,
        walk: &Walk,
        node: &CompiledNode,
        status: Status,
    ) -> bool {
        status == Status::Success && walk.self_object(node).is_some_and(|me| me.picked().is_some())
    }
}

impl Behaviour for Choice {
    fn new(_: &Node) -> Self {
        Self
    }

    fn state_size(self, _: u32) -> u32 {
        0
    }

    /// Tries the answer that was picked.
    fn start<'a>(self, walk: &mut Walk<'a>, node: &'a CompiledNode) -> Status {
        let Some((me, place)) = walk.self_object(node).and_then(|me| Some((me, me.picked()?)))
        else {
            return Status::Failure;
        };
        me.close();
        walk.explain(walk.tree.node(node.children.start + place), || What::Picked);
        walk.try_child(node, node.children.start + place)
    }

    fn advance<'a>(self, walk: &mut Walk<'a>, node: &'a CompiledNode, pass: Pass) -> Status {
        if walk.frame(node).child != NONE {
            return walk.visit_child(node, pass);
        }
        let status = Action.advance(walk, node, pass);
        if self.has_picked(walk, node, status) { self.start(walk, node) } else { status }
    }

    fn gate<'a>(self, walk: &mut Walk<'a>, node: &'a CompiledNode) -> bool {
        walk.guard(node) == Ok(true)
    }

    fn plan(self, walk: &Walk, node: &CompiledNode, plan: Plan) -> Plan {
        if walk.state.frame(node).child == NONE {
            Action.plan(walk, node, plan)
        } else {
            walk.plan_child(node, plan)
        }
    }

    fn save(self, writer: &mut Writer, node: &CompiledNode, saved: &mut SavedNode) {
        if saved.running && writer.state.frame(node).child == NONE {
            let me = writer.state.cold.extras[node.extra as usize].me.as_ref();
            saved.resume = me
                .and_then(|(me, _)| me.picked())
                .map(|place| writer.id(node.children.start + place));
            saved.held = writer.options(node);
        }
    }

    fn restore<'a>(
        self,
        _: &mut Walk<'a>,
        _: &'a CompiledNode,
        _: Option<&SavedNode>,
    ) -> Result<(), Failed> {
        Ok(())
    }

    fn resume<'a>(
        self,
        walk: &mut Walk<'a>,
        node: &'a CompiledNode,
        saved: &SavedNode,
        matches: &mut Matches,
    ) -> Status {
        // A pick that has yet to take effect waits for the next pass.
        if self.has_picked(walk, node, Status::Success) || walk.resume_child(node, matches) {
            return Status::Running;
        }
        walk.tree
            .child_named(node, saved.child.as_ref())
            .map_or(Status::Failure, |answer| walk.try_child(node, answer))
    }
}
