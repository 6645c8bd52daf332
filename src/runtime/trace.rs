//! What brains did, as one stream of typed events. The Lua runtime emits the same events, as tables
//! in the shape of their JSON. They hold values and no wording: words are made where they are shown.

use std::collections::BTreeMap;
use std::sync::Arc;

use mlua::Table;
use serde::{Deserialize, Serialize};

use super::compile::CompiledNode;
use super::definition::Params;
use super::sandbox::{Arg, Context, Reply, Slot};
pub use super::script::Hook;
use super::script::{Code, Expression};
use super::walk::Walk;
use super::{Brain, Library, NodeInfo, Status, Step};
use crate::tree::Json;
use crate::tree::json::is_default;

/// A brain's place in its library's spawn order, from 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct BrainId(pub u64);

/// How much a brain tells. Each level includes those before it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Level {
    #[default]
    Off,
    /// `Enter`, `Exit` and `Pass`.
    Steps,
    /// `Params`.
    Params,
    /// `Call`, and `Return` with no answer.
    Calls,
    /// Every event, with the answers of calls.
    Reasons,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Event {
    pub brain: BrainId,
    pub node: Arc<NodeInfo>,
    #[serde(flatten)]
    pub what: What,
}

/// `N` is how it names other nodes.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "what", rename_all = "snake_case")]
pub enum What<N = Arc<NodeInfo>> {
    /// What the node's expressions gave to its parameters. It is about to be entered.
    Params {
        params: BTreeMap<String, Json>,
    },
    Enter,
    Exit {
        status: Status,
    },
    /// The node was tried and not entered: it is a condition, or its guard was closed or raised an error.
    Pass {
        status: Status,
    },
    Call {
        called: Called,
    },
    Return {
        called: Called,
        answer: Option<Answer>,
    },
    /// The node's own rule kept it from being entered, for so many more seconds if that is known.
    Closed {
        seconds: Option<f64>,
    },
    Chance {
        chance: f64,
        drawn: f64,
    },
    /// The node has won a draw among these siblings, each with its weight.
    Draw {
        weights: Vec<(N, f64)>,
    },
    /// An interrupting selector has looked at this child, which is not running.
    Gate {
        open: bool,
        was_open: bool,
        interrupts: bool,
    },
    Recheck {
        holds: bool,
    },
    TimedOut,
    /// A utility selector has worked out its children's scores.
    Scores {
        #[serde(default = "Vec::new")]
        scores: Vec<(N, f64)>,
    },
    /// This child of a utility selector beats the running one, which is about to be aborted.
    Outscores,
    /// A schedule has looked at this entry, which is not running.
    Entry {
        standing: Standing,
    },
    /// The hours of this running entry are over, so it is about to be aborted.
    HoursOver,
    /// The transition with this number, from 1, leads away from this state: to another, or with none, out of the machine.
    Transition {
        from_any: bool,
        number: u32,
        to: Option<N>,
    },
    /// This state has ended, and stays the current one while its transitions are tested.
    Rests,
    /// This state was already tried in this pass, and waits for the next tick.
    Waits,
    /// This answer is among a choice's options, or is not.
    Offered {
        open: bool,
    },
    /// This answer was picked.
    Picked,
    /// The node is about to abort its children and exit.
    Ending {
        status: Status,
    },
    /// This and the rest are found only in a game's recording.
    Heard {
        event: String,
        #[serde(default)]
        data: Json,
    },
    Print {
        text: String,
    },
    Error {
        message: String,
        script: Option<String>,
        line: Option<u32>,
    },
    /// A key of the blackboard has changed, in that hook of the node's script or else between ticks.
    Wrote {
        key: String,
        #[serde(default)]
        value: Json,
        hook: Option<Hook>,
    },
}

impl<N> What<N> {
    /// For an entry, an exit or a pass: how the number of the node's runs changes, and its result.
    pub(crate) fn standing(&self) -> Option<(i32, Option<Status>)> {
        match *self {
            Self::Enter => Some((1, None)),
            Self::Exit { status } => Some((-1, Some(status))),
            Self::Pass { status } => Some((0, Some(status))),
            _ => None,
        }
    }

    /// The same with nodes named in another way, and with only such numbers as JSON can hold.
    pub(crate) fn renamed<M, E>(
        self,
        mut name: impl FnMut(N) -> Result<M, E>,
    ) -> Result<What<M>, E> {
        let finite = |number: f64| number.clamp(-1e308, 1e308);
        let mut list = |list: Vec<(N, f64)>| -> Result<Vec<_>, E> {
            list.into_iter().map(|(node, number)| Ok((name(node)?, finite(number)))).collect()
        };
        Ok(match self {
            Self::Draw { weights } => What::Draw { weights: list(weights)? },
            Self::Scores { scores } => What::Scores { scores: list(scores)? },
            Self::Transition { from_any, number, to } => {
                What::Transition { from_any, number, to: to.map(name).transpose()? }
            }
            Self::Closed { seconds } => What::Closed { seconds: seconds.map(finite) },
            Self::Chance { chance, drawn } => What::Chance { chance: finite(chance), drawn },
            Self::Params { params } => What::Params { params },
            Self::Enter => What::Enter,
            Self::Exit { status } => What::Exit { status },
            Self::Pass { status } => What::Pass { status },
            Self::Call { called } => What::Call { called },
            Self::Return { called, answer } => What::Return { called, answer },
            Self::Gate { open, was_open, interrupts } => What::Gate { open, was_open, interrupts },
            Self::Recheck { holds } => What::Recheck { holds },
            Self::TimedOut => What::TimedOut,
            Self::Outscores => What::Outscores,
            Self::Entry { standing } => What::Entry { standing },
            Self::HoursOver => What::HoursOver,
            Self::Rests => What::Rests,
            Self::Waits => What::Waits,
            Self::Offered { open } => What::Offered { open },
            Self::Picked => What::Picked,
            Self::Ending { status } => What::Ending { status },
            Self::Heard { event, data } => What::Heard { event, data },
            Self::Print { text } => What::Print { text },
            Self::Error { message, script, line } => What::Error { message, script, line },
            Self::Wrote { key, value, hook } => What::Wrote { key, value, hook },
        })
    }
}

/// What a schedule found when it looked at an entry.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Standing {
    OutOfHours,
    /// It has failed or was skipped, and is not yet to be tried again.
    Spent,
    /// It has `once`, and has been done in this stretch.
    Done,
    Closed,
    Open,
}

/// Which of a node's pieces of Lua is called.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "part", rename_all = "snake_case")]
pub enum Called {
    /// A script whose top level only defines things may have been run for another brain instead.
    TopLevel {
        script: String,
    },
    Hook {
        script: String,
        hook: Hook,
    },
    Expression {
        field: String,
        text: String,
    },
}

/// What a call came to.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Answer {
    #[serde(skip_serializing_if = "is_default")]
    pub raised: bool,
    #[serde(skip_serializing_if = "is_default")]
    pub value: Json,
    /// The event's name for `trigger`, and the status for `exit`.
    #[serde(skip_serializing_if = "is_default")]
    pub argument: Json,
    /// What a `detect` or an expression read, such as `bb.gold`, in order.
    #[serde(skip_serializing_if = "is_default")]
    pub reads: Vec<Read>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Read {
    pub name: String,
    #[serde(default)]
    pub value: Json,
}

impl Event {
    /// The same, as [`Library::on_step`] gives it.
    pub fn step(&self) -> Option<Step<'_>> {
        match self.what {
            What::Enter => Some(Step::Enter(&self.node)),
            What::Exit { status } => Some(Step::Exit(&self.node, status)),
            What::Pass { status } => Some(Step::Pass(&self.node, status)),
            _ => None,
        }
    }
}

#[doc(hidden)]
impl Library {
    /// Adds a listener to the events of every brain that has a [`Level`].
    pub fn on_event(&self, listener: impl FnMut(&Event) + 'static) {
        self.core.listeners.borrow_mut().push(Box::new(listener));
    }

    /// Every brain tells at least this much.
    pub fn trace(&self, level: Level) {
        let has_on_step = self.core.on_step.borrow().is_some();
        self.core.level.set(level.max(if has_on_step { Level::Steps } else { Level::Off }));
    }
}

#[doc(hidden)]
impl Brain {
    pub fn id(&self) -> BrainId {
        self.state.cold.id
    }

    /// This brain tells at least this much.
    pub fn trace(&mut self, level: Level) {
        self.state.level = level;
    }
}

/// A [`Called`] that borrows its text, so that it costs nothing while no one listens.
#[derive(Clone, Copy)]
pub(super) enum Part<'a> {
    TopLevel,
    Hook(Hook),
    Expression(&'a Expression),
}

impl Walk<'_> {
    #[inline]
    pub(super) fn note_step(&self, node: &CompiledNode, what: impl FnOnce() -> What) {
        if self.level >= Level::Steps {
            self.emit(node, what());
        }
    }

    #[inline]
    pub(super) fn note_entry(&self, node: &CompiledNode) {
        if self.level >= Level::Steps {
            self.emit_entry(node);
        }
    }

    #[inline(never)]
    fn emit_entry(&self, node: &CompiledNode) {
        if let (true, Params::PerRun(inputs)) =
            (self.level >= Level::Params, &node.definition.params)
        {
            let fields = self.computed_params(node);
            let computed = inputs.iter().filter(|input| input.expression.is_some());
            let values = computed.filter_map(|input| {
                Some((
                    input.name.clone(),
                    self.core.sandbox.describe(&fields.as_ref()?.raw_get(&*input.name).ok()?),
                ))
            });
            let params = BTreeMap::from_iter(values.filter(|(_, value)| !value.is_null()));
            if !params.is_empty() {
                self.emit(node, What::Params { params });
            }
        }
        self.emit(node, What::Enter);
    }

    #[inline]
    pub(super) fn explain(&self, node: &CompiledNode, what: impl FnOnce() -> What) {
        if self.level >= Level::Reasons {
            self.emit(node, what());
        }
    }

    #[inline(never)]
    fn emit(&self, node: &CompiledNode, what: What) {
        let event = Event { brain: self.state.cold.id, node: node.info.clone(), what };
        let surroundings = &self.core.sandbox.surroundings;
        self.last_read.set(None);
        if let Some((listener, step)) = self.core.on_step.borrow_mut().as_mut().zip(event.step()) {
            surroundings.shielded(|| listener(step));
        }
        for listener in &mut *self.core.listeners.borrow_mut() {
            surroundings.shielded(|| listener(&event));
        }
        self.record(event);
    }

    #[cold]
    pub(super) fn traced_call(
        &self,
        node: &CompiledNode,
        part: Part,
        (code, function): (&Code, Slot),
        args: &[Arg],
        keep: bool,
    ) -> Option<Reply> {
        let sandbox = &self.core.sandbox;
        let explains = self.level >= Level::Reasons;
        let script = || {
            node.definition.script.as_ref().map(|script| script.name.clone()).unwrap_or_default()
        };
        let called = match part {
            Part::TopLevel => Called::TopLevel { script: script() },
            Part::Hook(hook) => Called::Hook { script: script(), hook },
            Part::Expression(Expression { field, text, .. }) => {
                Called::Expression { field: field.clone(), text: text.clone() }
            }
        };
        self.emit(node, What::Call { called: called.clone() });
        let is_test = matches!(part, Part::Hook(Hook::Detect) | Part::Expression(_));
        let reads = (explains && is_test).then(|| self.tap_blackboards().ok()).flatten();
        let reply = sandbox.vm.call(code.source, function, args, keep || explains);
        if reads.is_some() {
            sandbox.vm.bind(Context::Blackboard, self.state.context.plus(2));
            sandbox.vm.bind(Context::Shared, sandbox.store.hold(&self.core.shared).slot);
        }

        let json = |slot| sandbox.describe(&sandbox.store.get(slot).unwrap_or_default());
        let read = |read: Table| Read {
            name: read.raw_get(1).unwrap_or_default(),
            value: sandbox.describe(&read.raw_get(2).unwrap_or_default()),
        };
        let answer = explains.then(|| Answer {
            raised: reply.is_none(),
            value: if reply.is_none() || matches!(part, Part::TopLevel) {
                Json::Null
            } else {
                json(Slot::RESULT)
            },
            argument: match (part, args.first()) {
                (Part::Hook(_), Some(Arg::Slot(slot))) => json(*slot),
                _ => Json::Null,
            },
            reads: reads.iter().flat_map(Table::sequence_values).flatten().map(read).collect(),
        });
        self.emit(node, What::Return { called, answer });
        reply
    }

    /// Puts proxies in place of `bb` and `shared`. Returns the list in which they note what is read.
    fn tap_blackboards(&self) -> mlua::Result<Table> {
        let sandbox = &self.core.sandbox;
        let (reads, bb): (_, Table) =
            (sandbox.lua.create_table()?, sandbox.store.get(self.state.context.plus(2))?);
        for (context, name, table) in
            [(Context::Blackboard, "bb", &bb), (Context::Shared, "shared", &self.core.shared)]
        {
            sandbox.vm.bind(context, sandbox.store.hold(sandbox.tap(name, table, &reads)?).slot);
        }
        Ok(reads)
    }
}
