//! The tick of a brain that is recorded, watched or paused. Other brains never come here.

use std::cell::RefCell;
use std::rc::Rc;

use mlua::{ObjectLike, Value};

use super::board::Board;
use super::format::{Line, Set, State, Step, Tick, Who, path_of};
use super::{Audience, Recorder};
use crate::runtime::link::Session;
use crate::runtime::sandbox::Slot;
use crate::runtime::trace::{Called, Event, Hook, Level, What};
use crate::runtime::walk::Walk;
use crate::runtime::{Brain, Error, Status};

/// The brains that have one name and one blackboard.
pub(super) struct Agent {
    number: u64,
    board: RefCell<Board>,
}

/// What the recorder remembers of one brain.
pub struct Follower {
    agent: Rc<Agent>,
    /// The last frame in which it was followed, and its own count then.
    frame: u64,
    ticks: u64,
    /// The last keyframe after which it gave its state.
    keyframe: u64,
    /// Its last line, if nothing happened in that.
    quiet: Option<Tick>,
    /// The last of the editor's steps that it has taken.
    stepped: u64,
}

impl Walk<'_> {
    pub(in crate::runtime) fn record(&self, Event { node, what, .. }: Event) {
        let sandbox = &self.core.sandbox;
        let Some(follower) = &self.state.cold.follower else { return };
        sandbox.surroundings.record(|| {
            let hook = match &what {
                What::Call { .. } => return Vec::new(),
                What::Return { called: Called::Hook { hook, .. }, .. } => Some(*hook),
                What::Return { called: Called::TopLevel { .. }, .. } => None,
                _ => Some(Hook::Detect),
            };
            let mut changes = Vec::new();
            if hook != Some(Hook::Detect) {
                changes =
                    follower.agent.board.borrow_mut().changes(sandbox, self.state.context.plus(2));
            }
            // Brains may share the run of a script's top level, so that is no step of theirs.
            let own = hook.map(|_| what);
            let writes = changes.into_iter().map(|(key, value)| What::Wrote { key, value, hook });
            own.into_iter()
                .chain(writes)
                .map(|what| Step { node: Some(node.clone()), what })
                .collect()
        });
    }

    /// `values` holds the event's name, and then its data.
    #[cold]
    pub(in crate::runtime) fn record_event(&self, values: Slot) {
        let sandbox = &self.core.sandbox;
        sandbox.surroundings.record(|| {
            let event = sandbox.store.get(values).unwrap_or_default();
            let data = sandbox.describe(&sandbox.store.get(values.plus(1)).unwrap_or_default());
            [Step { node: None, what: What::Heard { event, data } }]
        });
    }
}

impl Brain {
    fn follower(&mut self) -> &mut Follower {
        let cold = &mut *self.state.cold;
        let bb = self.state.identities[2];
        cold.follower.get_or_insert_with(|| {
            let agents = &mut self.core.recorder.borrow_mut().agents;
            let known = agents.entry((bb, cold.name.clone())).or_default();
            let first = || Rc::new(Agent { number: cold.id.0, board: RefCell::default() });
            let agent = known.upgrade().unwrap_or_else(first);
            *known = Rc::downgrade(&agent);
            Follower { agent, frame: 0, ticks: u64::MAX, keyframe: 0, quiet: None, stepped: 0 }
                .into()
        })
    }

    pub(in crate::runtime) fn agent_number(&mut self) -> u64 {
        self.follower().agent.number
    }

    pub(in crate::runtime) fn who(&mut self) -> Who {
        let agent = self.agent_number();
        let name = self.state.cold.name.as_deref().map(Into::into);
        Who { agent, brain: self.id().0, name, tree: self.tree.name.clone() }
    }

    fn audience(&mut self) -> Audience {
        let is_linked = self.core.recorder.borrow().session.is_some();
        let agent = is_linked.then(|| self.agent_number());
        let recorder = self.core.recorder.borrow();
        let name = self.state.cold.name.as_deref();
        Audience {
            file: recorder.file.as_ref().is_some_and(|(brains, _)| brains.include(name)),
            ring: recorder.ring.as_ref().is_some_and(|ring| ring.limits.brains.include(name)),
            link: recorder
                .session
                .as_ref()
                .zip(agent)
                .is_some_and(|(link, agent)| link.watches(agent)),
        }
    }

    /// The `x` and `y` of its `agent`.
    fn position(&self) -> Option<[f64; 2]> {
        let agent: Value = self.core.sandbox.store.get(self.state.context).ok()?;
        let field = |name: &str| {
            let found = match &agent {
                Value::Table(agent) => agent.get::<f64>(name),
                Value::UserData(agent) => agent.get(name),
                _ => return None,
            };
            found.ok().filter(|number| number.is_finite())
        };
        Some([field("x")?, field("y")?])
    }

    /// Whatever has been written to its blackboard outside its own hooks.
    fn outside_writes(&mut self) -> Vec<Step> {
        let agent = self.follower().agent.clone();
        let changes =
            agent.board.borrow_mut().changes(&self.core.sandbox, self.state.context.plus(2));
        let step = |(key, value)| Step { node: None, what: What::Wrote { key, value, hook: None } };
        changes.into_iter().map(step).collect()
    }

    fn state_line(&mut self) -> Line {
        let bb = self.follower().agent.board.borrow().values();
        let running = self.running().map(|node| path_of(node)).collect();
        Line::State(State {
            who: self.who(),
            status: self.status(),
            at: self.position(),
            running,
            bb,
        })
    }

    /// Tells the editor how it stands, if it is watched. A paused game would otherwise show nothing of it.
    pub(in crate::runtime) fn tell_state(&mut self) {
        let audience = self.audience();
        if audience.link {
            self.outside_writes();
            let line = self.state_line();
            self.core.with_recorder(|recorder| recorder.write(audience, &line));
        }
    }

    /// The editor has changed its blackboard.
    pub(in crate::runtime) fn tell_set(&mut self, set: Set) {
        let audience = self.audience();
        self.outside_writes();
        self.core.with_recorder(|recorder| recorder.write(audience, &Line::Set(set)));
    }

    /// It has been stopped or dropped.
    pub(in crate::runtime) fn take_leave(&mut self) {
        let Some(follower) = self.state.cold.follower.take() else { return };
        let key = (self.state.identities[2], self.state.cold.name.clone());
        self.core.with_recorder(|recorder| {
            if Rc::strong_count(&follower.agent) == 1 {
                recorder.agents.remove(&key);
            }
            recorder.write(Audience::ALL, &Line::Gone(self.id().0));
        });
    }

    #[cold]
    pub(in crate::runtime) fn attended_tick(&mut self, dt: f64) -> Result<Status, Error> {
        let core = self.core.clone();
        if self.is_stopped() {
            return self.advance(dt);
        }
        let is_paused = core.recorder.borrow().is_paused();
        if is_paused {
            let stepped = &mut self.follower().stepped;
            if !core.recorder.borrow().session.as_ref().is_some_and(|link| link.lets_step(stepped))
            {
                return Ok(self.status());
            }
        }
        let audience = self.audience();
        let may_hit = |recorder: &Recorder, brain: &Self| {
            let agent = brain.state.cold.follower.as_ref().map(|follower| follower.agent.number);
            recorder
                .session
                .as_ref()
                .zip(agent)
                .is_some_and(|(link, agent)| link.may_hit(agent, &brain.tree))
        };
        if audience == Audience::default() && !may_hit(&core.recorder.borrow(), self) {
            if !is_paused {
                self.state.attention = core.attention.get();
            }
            return self.advance(dt);
        }
        let ticked = self.followed_tick(audience, dt);
        core.sandbox.surroundings.pass_panic_on();
        ticked
    }

    fn followed_tick(&mut self, mut audience: Audience, dt: f64) -> Result<Status, Error> {
        let core = self.core.clone();
        let ticks = self.state.ticks + 1;
        let follower = self.follower();
        let (frame, keyframe) = core.with_recorder(|recorder| {
            if !recorder.is_frame_open || follower.frame == recorder.frame {
                recorder.begin_frame(&core, ticks, dt);
            }
            (recorder.frame, recorder.keyframes)
        });
        let was_followed = follower.ticks == ticks - 1;
        let needs_state = follower.keyframe != keyframe;
        // A brain that only a breakpoint follows may have to give its state after any tick.
        let is_armed = core.recorder.borrow().session.as_ref().is_some_and(Session::is_armed);
        follower.frame = frame;
        follower.ticks = ticks;
        follower.keyframe = keyframe;
        let writes = Some(self.outside_writes()).filter(|_| was_followed).unwrap_or_default();
        let state = (needs_state || (is_armed && !audience.link)).then(|| self.state_line());

        let level = self.state.level;
        let steps = &core.sandbox.surroundings.steps;
        self.state.level = Level::Reasons;
        steps.replace(Some(writes));
        let ticked = core.sandbox.surroundings.shielded(|| self.advance(dt));
        self.state.level = level;
        let mut steps = steps.take().unwrap_or_default();
        steps.extend(self.outside_writes());

        let hit = self.hit_in(&steps);
        let state = state.filter(|_| needs_state || hit.is_some());
        audience.link |= hit.is_some();
        let brain = self.id().0;
        let status = self.status();
        let at = self.position();
        let follower = self.follower();
        let is_quiet = !steps.iter().any(Step::is_news);
        let steps = steps.into_iter().map(Step::by_path).collect();
        let tick = Tick { agent: follower.agent.number, brain, tick: ticks, status, at, steps };
        let is_alike = |last: &Tick| {
            (last.status, last.at, last.steps.len()) == (status, at, tick.steps.len())
                && last.steps.iter().zip(&tick.steps).all(|(old, new)| old.is_like(new))
        };
        if audience != Audience::default()
            && (needs_state || hit.is_some() || !follower.quiet.as_ref().is_some_and(is_alike))
        {
            follower.quiet = is_quiet.then(|| tick.clone());
            core.with_recorder(|recorder| {
                for line in state.iter().chain([&Line::Tick(tick)]) {
                    recorder.write(audience, line);
                }
                hit.inspect(|hit| recorder.write(Audience::LINK, hit));
            });
        }
        ticked.unwrap_or(Ok(status))
    }
}
