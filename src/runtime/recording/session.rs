//! What the editor has asked of a game, for as long as it is attached.

use std::rc::Rc;

use mlua::Value;

use crate::runtime::load::Compiled;
use crate::runtime::protocol::format::Step;
use crate::runtime::protocol::orders::{On, Pace, Point, Points, Watch};
use crate::runtime::protocol::wire::MOST_UNSENT;
use crate::runtime::report::{Status, What};
use crate::runtime::sandbox::{Held, LuaFault, Sandbox, Slot, data};
use crate::tree::{FileId, Json};

/// A breakpoint, with its condition compiled.
pub struct ArmedPoint {
    point: Point,
    condition: Option<Result<Held, LuaFault>>,
}

impl ArmedPoint {
    /// None unless the step hits the breakpoint. A condition that raises an error is a hit too.
    /// `context` is the first of the brain's slots for `agent`, `world` and `bb`.
    pub fn test(
        &self,
        sandbox: &Sandbox,
        context: Slot,
        step: &Step,
    ) -> Option<Result<(), LuaFault>> {
        let value = value_of(&self.point, step)?;
        let Some(condition) = &self.condition else { return Some(Ok(())) };
        let evaluate = || {
            let condition = condition.as_ref().map_err(Clone::clone)?;
            let context =
                [0, 1, 2].map(|offset| sandbox.store.get(context.plus(offset)).unwrap_or_default());
            let value = data::to_lua(&sandbox.lua, &value)?;
            sandbox.evaluate("a breakpoint's condition", condition, context, value)
        };
        match evaluate() {
            Ok(Value::Nil | Value::Boolean(false)) => None,
            result => Some(result.map(drop)),
        }
    }
}

#[derive(Default)]
pub struct LinkSession {
    pub watch: Watch,
    pace: Pace,
    /// How many steps have been ordered.
    steps: u64,
    armed: Rc<[ArmedPoint]>,
    /// The one agent that breakpoints are for; none for all.
    only: Option<u64>,
    /// Lines wait here for the next update.
    outbox: Vec<String>,
    unsent: usize,
}

impl LinkSession {
    pub fn post(&mut self, line: String) {
        self.unsent += line.len();
        if self.unsent <= MOST_UNSENT {
            self.outbox.push(line);
        }
    }

    /// None if some had to be left out.
    pub fn take_lines(&mut self) -> Option<Vec<String>> {
        (std::mem::take(&mut self.unsent) <= MOST_UNSENT).then(|| std::mem::take(&mut self.outbox))
    }

    pub fn watches(&self, agent: u64) -> bool {
        self.watch.all || self.watch.agents.contains(&agent)
    }

    pub fn set_pace(&mut self, pace: Pace) {
        self.pace = pace;
        self.steps += 1;
    }

    pub fn is_paused(&self) -> bool {
        self.pace != Pace::Run
    }

    /// In a pause, the number of the step that has been asked for, or 0.
    pub fn pause(&self) -> Option<u64> {
        self.is_paused().then_some(if self.pace == Pace::Step { self.steps } else { 0 })
    }

    /// Whether a brain may tick in a pause. `stepped` is the last step that it has taken.
    pub fn lets_step(&self, stepped: &mut u64) -> bool {
        self.pace == Pace::Step && std::mem::replace(stepped, self.steps) != self.steps
    }

    pub fn arm(&mut self, sandbox: &Sandbox, points: Points) {
        let arm = |point: Point| {
            let text = Some(point.condition.trim()).filter(|text| !text.is_empty());
            let condition = text.map(|text| sandbox.condition(text));
            ArmedPoint { point, condition }
        };
        self.armed = points.list.into_iter().map(arm).collect();
        self.only = points.agent;
    }

    pub fn breakpoints_of(&self, agent: u64) -> Option<Rc<[ArmedPoint]>> {
        self.only.is_none_or(|only| only == agent).then(|| self.armed.clone())
    }

    pub fn is_armed(&self) -> bool {
        !self.armed.is_empty()
    }

    pub fn may_hit(&self, agent: u64, tree: &Compiled) -> bool {
        let is_in_reach = |ArmedPoint { point, .. }: &ArmedPoint| {
            !matches!(point.on, On::Enter | On::Exit)
                || tree.files.contains(&FileId::tree(&point.tree))
        };
        self.only.is_none_or(|only| only == agent) && self.armed.iter().any(is_in_reach)
    }
}

/// What the breakpoint's condition sees as `value`, if the step is one that it is about.
fn value_of(point: &Point, step: &Step) -> Option<Json> {
    let is_at_node =
        step.node.as_ref().is_some_and(|node| node.id == point.name && node.tree == point.tree);
    match (point.on, &step.what) {
        (On::Enter, What::Enter) if is_at_node => Some(Json::Null),
        (_, What::Pass { status: Status::Skipped }) => None,
        (On::Exit, What::Exit { status } | What::Pass { status }) if is_at_node => {
            Some(status.as_str().into())
        }
        (On::Event, What::Heard { event: name, data: value })
        | (On::Change, What::Wrote { key: name, value, .. })
            if *name == point.name =>
        {
            Some(value.clone())
        }
        (On::Error, What::Error { message, .. }) => Some(message.as_str().into()),
        _ => None,
    }
}
