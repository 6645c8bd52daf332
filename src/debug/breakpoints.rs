//! Breakpoints. A condition is tested at the moment itself; the run pauses when that tick ends.

use std::cell::RefCell;
use std::rc::Rc;
use std::sync::Arc;

use mlua::{IntoLua, Value};

use crate::explore::NodeKey;
use crate::nav::BodyId;
use crate::runtime::tooling::{BlackboardWatch, Handle, KeyChange, LuaFault, StackFrame};
use crate::sim::Watcher;
use crate::sim::{Environment, Happening, Record, Simulation};
use crate::trace::{Event, What};
use crate::words::shown;
use crate::{Change, NodeInfo, Status};

#[derive(Clone, Debug, PartialEq)]
pub enum Trigger {
    Enter(NodeKey),
    /// For a condition: each time that it is tested.
    Exit(NodeKey),
    Event(String),
    /// A blackboard key.
    Change(String),
    Error,
    /// A script's name and a line. It takes no condition.
    Line(String, u32),
    /// The id of a line of Yarn that is said, or of an option that is picked.
    Said(String),
    /// The name of a file of Yarn, and a line at which a conversation takes a step or makes a test.
    Reached(String, u32),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Breakpoint {
    pub trigger: Trigger,
    /// A Lua expression, or nothing. `value` is the status, event data, new value or error message.
    pub condition: String,
    pub enabled: bool,
}

impl From<Trigger> for Breakpoint {
    fn from(trigger: Trigger) -> Self {
        Self { trigger, condition: String::new(), enabled: true }
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Breakpoints {
    pub list: Vec<Breakpoint>,
    /// Other agents pass them.
    pub only: Option<BodyId>,
}

/// Why the run has paused.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Hit {
    pub agent: Option<BodyId>,
    pub words: String,
    pub node: Option<Arc<NodeInfo>>,
    /// Innermost first; empty unless a script is waiting at a line.
    pub stack: Vec<StackFrame>,
    /// The name of a file of Yarn, and a line.
    pub yarn_line: Option<(String, u32)>,
}

struct Armed {
    trigger: Trigger,
    condition: Option<Result<Handle, LuaFault>>,
}

pub struct Debugger {
    env: Rc<Environment>,
    lua: mlua::WeakLua,
    armed: RefCell<(Vec<Armed>, Option<BodyId>)>,
    /// By body id, while a breakpoint is on a key.
    boards: RefCell<Vec<BlackboardWatch>>,
    hit: RefCell<Option<Hit>>,
}

impl Debugger {
    /// It listens to the simulation's brains from now on.
    pub fn attach(simulation: &Simulation) -> Rc<Self> {
        let env = simulation.state.env.clone();
        let lua = simulation.library.lua().weak();
        let debugger = Rc::new(Self {
            env,
            lua,
            armed: RefCell::default(),
            boards: RefCell::default(),
            hit: RefCell::default(),
        });
        simulation.add_watcher(debugger.clone());
        let listener = debugger.clone();
        simulation.library.on_event(move |event| listener.note(event));
        debugger
    }

    fn note(&self, Event { node, what, .. }: &Event) {
        let status = match *what {
            What::Enter => None,
            What::Pass { status: Status::Skipped } => return,
            What::Exit { status } | What::Pass { status } => Some(status),
            _ => return,
        };
        let fits = |trigger: &Trigger| match (trigger, status) {
            (Trigger::Enter((tree, id)), None) | (Trigger::Exit((tree, id)), Some(_)) => {
                *id == node.id && *tree == node.tree
            }
            _ => false,
        };
        let words = || {
            status.map_or_else(
                || format!("entered “{}”", node.label),
                |status| format!("ended “{}”: {status}", node.label),
            )
        };
        self.test(self.env.current.get(), fits, status.map(Status::as_str), Some(node), words);
    }

    pub fn arm(&self, breakpoints: &Breakpoints) {
        let compile = |text| self.env.tooling.condition(text);
        let armed = breakpoints.list.iter().filter(|point| point.enabled).map(|point| Armed {
            trigger: point.trigger.clone(),
            condition: Some(point.condition.trim()).filter(|text| !text.is_empty()).map(compile),
        });
        self.armed.replace((armed.collect(), breakpoints.only));
        self.boards.take();
        self.look_for_changes();
    }

    fn test(
        &self,
        agent: Option<BodyId>,
        fits: impl Fn(&Trigger) -> bool,
        value: impl IntoLua + Copy,
        node: Option<&Arc<NodeInfo>>,
        words: impl Fn() -> String,
    ) {
        let (armed, only) = &*self.armed.borrow();
        if self.hit.borrow().is_some() || (only.is_some() && agent.is_some() && agent != *only) {
            return;
        }
        for point in armed.iter().filter(|point| fits(&point.trigger)) {
            let verdict = point.condition.as_ref().map(|condition| {
                self.env.tooling.evaluate(
                    "a breakpoint's condition",
                    condition.as_ref().map_err(LuaFault::clone)?,
                    self.env.context(agent),
                    value.into_lua(&self.lua.upgrade())?,
                )
            });
            let trouble = match verdict {
                Some(Ok(Value::Nil | Value::Boolean(false))) => continue,
                Some(Err(fault)) => {
                    format!(" (the breakpoint's condition failed: {})", fault.message)
                }
                _ => String::new(),
            };
            let name =
                agent.map_or("The host".into(), |id| self.env.world.borrow()[id].name.clone());
            self.hit.replace(Some(Hit {
                agent,
                words: format!("{name} {}{trouble}", words()),
                node: node.cloned(),
                ..Hit::default()
            }));
            return;
        }
    }

    fn look_for_changes(&self) {
        if !self.armed.borrow().0.iter().any(|point| matches!(point.trigger, Trigger::Change(_))) {
            return;
        }
        let mut boards = self.boards.borrow_mut();
        let known = boards.len();
        boards.resize_with(self.env.actors.borrow().len(), BlackboardWatch::default);
        for (board, id) in boards.iter_mut().zip((0..).map(BodyId)) {
            let changes =
                self.env.tooling.changes(board, &self.env.actors.borrow()[id.index()].held_bb);
            // The first look at an agent only learns what its keys hold.
            for KeyChange { key, old, new } in changes.into_iter().filter(|_| id.index() < known) {
                let fits =
                    |trigger: &Trigger| matches!(trigger, Trigger::Change(name) if *name == key);
                let value: Value =
                    self.env.blackboard(id).raw_get(key.as_str()).unwrap_or_default();
                let words = || format!("has {key} = {}, where it had {}", shown(&new), shown(&old));
                self.test(Some(id), fits, &value, None, words);
            }
        }
    }

    /// A breakpoint for one agent holds in any conversation that he is in.
    fn test_yarn(&self, agent: &str, trigger: Trigger, value: &str, place: (&str, u32)) {
        let world = self.env.world.borrow();
        let holder = world.ever_named(agent);
        let dialogue = world.dialogues.iter().find(|dialogue| Some(dialogue.agent) == holder);
        let is_in_it = |id: &BodyId| dialogue.is_some_and(|dialogue| dialogue.talkers.contains(id));
        let agent = self.armed.borrow().1.filter(is_in_it).or(holder);
        drop(world);
        let (file, line) = place;
        let was_hit = self.hit.borrow().is_some();
        let words = || format!("is at line {line} of {file}.yarn");
        self.test(agent, |armed| *armed == trigger, value, None, words);
        if let Some(hit) = self.hit.borrow_mut().as_mut().filter(|_| !was_hit) {
            hit.yarn_line = Some((file.to_owned(), line));
        }
    }

    /// The first breakpoint that the tick has hit.
    pub fn end_tick(&self, records: &[Record]) -> Option<Hit> {
        for record in records {
            if let Happening::Error(error) = &record.what {
                let agent =
                    record.agent.as_ref().and_then(|name| self.env.world.borrow().find(name));
                let words = || format!("had an error: {error}");
                self.test(
                    agent,
                    |trigger| *trigger == Trigger::Error,
                    error.message.as_str(),
                    error.node.as_ref(),
                    words,
                );
            }
        }
        self.look_for_changes();
        self.hit.take()
    }
}

impl Watcher for Debugger {
    fn on_change(&self, change: &Change) {
        match change {
            Change::Line { agent, saying }
            | Change::Bark { agent, saying, .. }
            | Change::Answer { agent, saying, .. } => {
                if let (Some(id), Some(file), Some(line)) = (&saying.id, &saying.file, saying.line)
                {
                    self.test_yarn(agent, Trigger::Said(id.clone()), &saying.text, (file, line));
                }
            }
            Change::Step { agent, file, line, .. } => {
                self.test_yarn(agent, Trigger::Reached(file.clone(), *line), "", (file, *line));
            }
            _ => {}
        }
    }

    fn on_delivery(&self, agent: BodyId, event: &str, data: &Value) {
        let fits = |trigger: &Trigger| matches!(trigger, Trigger::Event(name) if name == event);
        self.test(Some(agent), fits, data, None, || format!("heard {event}"));
    }
}
