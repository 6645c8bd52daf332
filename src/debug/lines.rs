//! Breakpoints on lines of Lua, and stepping from them. The script waits in the middle of its tick.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use super::{Breakpoints, Hit, Trigger};
use crate::nav::BodyId;
use crate::runtime::tooling::{Halt, Tracer};
use crate::sim::Environment;

/// How far a waiting script is to go. A step ends with the tick at the latest.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum StepMode {
    Continue,
    Over,
    Into,
    Out,
}

#[derive(Clone, Copy)]
struct Stepping {
    agent: Option<BodyId>,
    call: u32,
    /// In that call, it stops only at this depth or above.
    deepest: usize,
}

/// Shows a hit and waits. It returns the mode, and the breakpoints as they then are.
type Wait = Box<dyn Fn(Hit) -> (StepMode, Breakpoints)>;

pub struct LineStepper {
    env: Rc<Environment>,
    breakpoints: RefCell<Breakpoints>,
    stepping: Cell<Option<Stepping>>,
    wait: Wait,
}

impl LineStepper {
    /// None if no breakpoint is on a line.
    pub fn new(env: Rc<Environment>, breakpoints: &Breakpoints, wait: Wait) -> Option<Self> {
        let wanted = breakpoints
            .list
            .iter()
            .any(|point| point.enabled && matches!(point.trigger, Trigger::Line(..)));
        wanted.then(|| Self {
            env,
            breakpoints: breakpoints.clone().into(),
            stepping: Cell::new(None),
            wait,
        })
    }

    pub fn end_tick(&self) {
        self.stepping.set(None);
    }

    fn stops_at(&self, halt: &Halt, agent: Option<BodyId>) -> bool {
        let Breakpoints { list, only } = &*self.breakpoints.borrow();
        let is_here = |trigger: &Trigger| matches!(trigger, Trigger::Line(script, line) if *line == halt.line && script == halt.script);
        let has_stepped = |step: Stepping| {
            step.agent == agent && (step.call != halt.call || halt.depth() <= step.deepest)
        };
        self.stepping.get().is_some_and(has_stepped)
            || ((only.is_none() || agent.is_none() || agent == *only)
                && list.iter().any(|point| point.enabled && is_here(&point.trigger)))
    }
}

impl Tracer for LineStepper {
    fn line(&self, halt: &Halt) {
        let agent = self.env.current.get();
        if !self.stops_at(halt, agent) {
            return;
        }
        let name = agent.map_or("The host".into(), |id| self.env.world.borrow()[id].name.clone());
        let words = format!("{name} is at line {} of {}", halt.line, halt.script);
        let (mode, breakpoints) =
            (self.wait)(Hit { agent, words, stack: halt.stack(), ..Hit::default() });
        self.breakpoints.replace(breakpoints);
        let deepest = match mode {
            StepMode::Continue => None,
            StepMode::Over => Some(halt.depth()),
            StepMode::Into => Some(usize::MAX),
            StepMode::Out => Some(halt.depth() - 1),
        };
        self.stepping.set(deepest.map(|deepest| Stepping { agent, call: halt.call, deepest }));
    }
}
