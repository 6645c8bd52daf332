//! What the editor has asked of a game, for as long as it is attached.

use mlua::Value;

use super::orders::{On, Pace, Point, Points, Watch};
use super::wire::MOST_UNSENT;
use crate::runtime::compile::Compiled;
use crate::runtime::recording::format::{Hit, Line, Step};
use crate::runtime::sandbox::{Held, LuaFault, Sandbox};
use crate::runtime::trace::What;
use crate::runtime::{Brain, Status, data};
use crate::tree::{FileId, Json};

/// A breakpoint, with its condition compiled.
type Armed = (Point, Option<Result<Held, LuaFault>>);

#[derive(Default)]
pub struct Session {
    pub(super) watch: Watch,
    pace: Pace,
    /// How many steps have been ordered.
    steps: u64,
    armed: std::rc::Rc<[Armed]>,
    only: Option<u64>,
    /// Lines wait here for the next update.
    outbox: Vec<String>,
    unsent: usize,
}

impl Session {
    pub fn post(&mut self, line: String) {
        self.unsent += line.len();
        if self.unsent <= MOST_UNSENT {
            self.outbox.push(line);
        }
    }

    /// None if some had to be left out.
    pub(super) fn take_lines(&mut self) -> Option<Vec<String>> {
        (std::mem::take(&mut self.unsent) <= MOST_UNSENT).then(|| std::mem::take(&mut self.outbox))
    }

    pub fn watches(&self, agent: u64) -> bool {
        self.watch.all || self.watch.agents.contains(&agent)
    }

    pub(super) fn set_pace(&mut self, pace: Pace) {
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

    pub(super) fn arm(&mut self, sandbox: &Sandbox, points: Points) {
        let arm = |point: Point| {
            let text = Some(point.condition.trim()).filter(|text| !text.is_empty());
            let condition = text.map(|text| sandbox.condition(text));
            (point, condition)
        };
        self.armed = points.list.into_iter().map(arm).collect();
        self.only = points.agent;
    }

    pub fn is_armed(&self) -> bool {
        !self.armed.is_empty()
    }

    pub(in crate::runtime) fn may_hit(&self, agent: u64, tree: &Compiled) -> bool {
        let is_in_reach = |(point, _): &Armed| {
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

impl Brain {
    /// Tests the breakpoints against the tick that has just ended. At a hit the game pauses, and the
    /// agent is watched from then on.
    pub(in crate::runtime) fn hit_in(&mut self, steps: &[Step]) -> Option<Line> {
        let agent = self.agent_number();
        let core = self.core.clone();
        let recorder = &core.recorder;
        let sandbox = &core.sandbox;
        let armed = recorder
            .borrow()
            .session
            .as_ref()
            .filter(|link| link.only.is_none_or(|only| only == agent))?
            .armed
            .clone();
        let test = |step: &Step, (point, condition): &Armed| {
            let value = value_of(point, step)?;
            let verdict = condition.as_ref().map(|condition| {
                let context = [0, 1, 2].map(|offset| {
                    sandbox.store.get(self.state.context.plus(offset)).unwrap_or_default()
                });
                let condition = condition.as_ref().map_err(Clone::clone)?;
                let value = data::to_lua(&sandbox.lua, &value)?;
                sandbox.evaluate("a breakpoint's condition", condition, context, value)
            });
            let trouble = match verdict {
                Some(Ok(Value::Nil | Value::Boolean(false))) => return None,
                verdict => verdict.and_then(Result::err).map(|fault| fault.message),
            };
            Some(Hit { brain: self.id().0, step: step.clone().by_path(), trouble })
        };
        let hit = steps.iter().find_map(|step| armed.iter().find_map(|armed| test(step, armed)))?;
        let mut recorder = recorder.borrow_mut();
        let session = recorder.session.as_mut()?;
        session.set_pace(Pace::Pause);
        session.watch.agents.insert(agent);
        core.call_attention();
        Some(Line::Hit(hit))
    }
}
