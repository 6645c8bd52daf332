//! The tick of a brain that is recorded, watched or paused. Other brains never come here.

use std::cell::RefCell;
use std::rc::Rc;

use mlua::{ObjectLike, Value};

use super::instance::Instance;
use crate::runtime::protocol::format::{self, Hit, Line, Set, Step, Tick, Who, path_of};
use crate::runtime::protocol::orders::Pace;
use crate::runtime::recording::{Audience, FollowedAgent, FollowedBrain, LinkSession};
use crate::runtime::report::{Error, Level, Status, What};
use crate::runtime::sandbox::Plain;
use crate::runtime::sandbox::data::Name;

/// Ticks a brain that may be paused, recorded or stopped by a breakpoint.
#[cold]
pub fn tick(brain: &mut Instance, dt: f64) -> Result<Status, Error> {
    let core = brain.core.clone();
    if brain.is_stopped() {
        return brain.advance(dt);
    }
    let is_paused = core.recorder.borrow().is_paused();
    if is_paused {
        let stepped = &mut follower_of(brain).stepped;
        if !core.recorder.borrow().session.as_ref().is_some_and(|link| link.lets_step(stepped)) {
            return Ok(brain.state.status);
        }
    }
    let audience = audience(brain);
    if audience == Audience::default() && !may_hit(brain) {
        if !is_paused {
            brain.state.attention = core.attention.get();
        }
        return brain.advance(dt);
    }
    let ticked = followed_tick(brain, audience, dt);
    core.sandbox.surroundings.pass_panic_on();
    ticked
}

/// Whether a breakpoint could stop this brain.
fn may_hit(brain: &Instance) -> bool {
    match (&brain.core.recorder.borrow().session, &brain.state.cold.follower) {
        (Some(session), Some(follower)) => session.may_hit(follower.agent.number, &brain.tree),
        _ => false,
    }
}

/// Ticks with every step noted, and writes the tick's lines.
fn followed_tick(brain: &mut Instance, mut audience: Audience, dt: f64) -> Result<Status, Error> {
    let core = brain.core.clone();
    let ticks = brain.state.ticks + 1;
    let follower = follower_of(brain);
    let (frame, keyframe) = core.with_recorder(|recorder| {
        if !recorder.is_frame_open || follower.frame == recorder.frame {
            recorder.note_shared(&core.sandbox, &core.shared);
            recorder.begin_frame(ticks, dt);
        }
        (recorder.frame, recorder.keyframes)
    });
    let was_followed = follower.ticks == ticks - 1;
    let needs_state = follower.keyframe != keyframe;
    // A brain that only a breakpoint follows may have to give its state after any tick.
    let is_armed = core.recorder.borrow().session.as_ref().is_some_and(LinkSession::is_armed);
    follower.frame = frame;
    follower.ticks = ticks;
    follower.keyframe = keyframe;
    let writes = outside_writes(brain);
    let mut first_steps = std::mem::take(&mut core.recorder.borrow_mut().spare_steps);
    if was_followed {
        first_steps.extend(writes);
    }
    let state = (needs_state || (is_armed && !audience.link)).then(|| state_line(brain));

    let level = brain.state.level;
    let steps = &core.sandbox.surroundings.steps;
    brain.state.set_level(Level::Reasons);
    steps.replace(Some(first_steps));
    let ticked = core.sandbox.surroundings.shielded(|| brain.advance(dt));
    brain.state.level = level;
    let mut steps = steps.take().unwrap_or_default();
    steps.extend(outside_writes(brain));

    let hit = hit_in(brain, &steps);
    let state = state.filter(|_| needs_state || hit.is_some());
    audience.link |= hit.is_some();
    let status = brain.state.status;
    let id = brain.state.cold.id.0;
    let at = position(brain);
    let follower = follower_of(brain);
    let is_quiet = !steps.iter().any(Step::is_news);
    let mut tick = Tick { agent: follower.agent.number, brain: id, tick: ticks, status, at, steps };
    let is_alike = |last: &Tick<_>| {
        (last.status, last.at, last.steps.len()) == (status, at, tick.steps.len())
            && last.steps.iter().zip(&tick.steps).all(|(old, new)| old.is_like(new))
    };
    if audience != Audience::default()
        && (needs_state || hit.is_some() || !follower.quiet.as_ref().is_some_and(is_alike))
    {
        follower.quiet = is_quiet.then(|| tick.clone());
        core.with_recorder(|recorder| {
            for line in state.iter().chain([&Line::Tick(tick.by_path())]) {
                recorder.write(audience, line);
            }
            if let Some(hit) = &hit {
                recorder.write(Audience::LINK, hit);
            }
        });
    }
    tick.steps.clear();
    core.recorder.borrow_mut().spare_steps = tick.steps;
    ticked.unwrap_or(Ok(status))
}

fn follower_of(brain: &mut Instance) -> &mut FollowedBrain {
    let cold = &mut *brain.state.cold;
    let bb = brain.state.identities[2];
    cold.follower.get_or_insert_with(|| {
        let agents = &mut brain.core.recorder.borrow_mut().agents;
        let known = agents.entry((bb, cold.name.clone())).or_default();
        let first = || Rc::new(FollowedAgent { number: cold.id.0, board: RefCell::default() });
        let agent = known.upgrade().unwrap_or_else(first);
        *known = Rc::downgrade(&agent);
        FollowedBrain { agent, frame: 0, ticks: u64::MAX, keyframe: 0, quiet: None, stepped: 0 }
            .into()
    })
}

pub fn agent_number(brain: &mut Instance) -> u64 {
    follower_of(brain).agent.number
}

pub fn who(brain: &mut Instance) -> Who {
    let agent = agent_number(brain);
    let name = brain.state.cold.name.as_deref().map(Into::into);
    Who { agent, brain: brain.state.cold.id.0, name, tree: brain.tree.name.clone() }
}

fn audience(brain: &mut Instance) -> Audience {
    let is_linked = brain.core.recorder.borrow().session.is_some();
    let agent = is_linked.then(|| agent_number(brain));
    let recorder = brain.core.recorder.borrow();
    let name = brain.state.cold.name.as_deref();
    Audience {
        file: recorder.file.as_ref().is_some_and(|(brains, _)| brains.include(name)),
        ring: recorder.ring.as_ref().is_some_and(|ring| ring.limits.brains.include(name)),
        link: recorder.session.as_ref().zip(agent).is_some_and(|(link, agent)| link.watches(agent)),
    }
}

/// The `x` and `y` of its `agent`.
fn position(brain: &Instance) -> Option<[f64; 2]> {
    let sandbox = &brain.core.sandbox;
    let agent = brain.state.context;
    let ask = |name: &str| match sandbox.store.get(agent).ok()? {
        Value::Table(agent) => agent.get(Name(name)).ok()?,
        Value::UserData(agent) => agent.get(Name(name)).ok()?,
        _ => None,
    };
    let [x, y, index] = brain.core.position_keys;
    let field = |name, key| {
        let found = match sandbox.vm.inherited_field(agent, key, index) {
            None | Some(Plain::Object(_)) => ask(name),
            Some(plain) => plain.as_number(),
        };
        found.filter(|number| number.is_finite())
    };
    Some([field("x", x)?, field("y", y)?])
}

/// Whatever has been written to its blackboard outside its own hooks.
fn outside_writes(brain: &mut Instance) -> Vec<Step> {
    let agent = follower_of(brain).agent.clone();
    let changes = agent.changes(&brain.core.sandbox, brain.state.bb_slot());
    let step = |(key, value)| Step { node: None, what: What::Wrote { key, value, hook: None } };
    changes.into_iter().map(step).collect()
}

fn state_line(brain: &mut Instance) -> Line {
    let bb = follower_of(brain).agent.board.borrow().values();
    let running = brain.running_nodes().map(|node| path_of(&node.info)).collect();
    Line::State(format::State {
        who: who(brain),
        status: brain.state.status,
        at: position(brain),
        running,
        bb,
    })
}

/// Tells the editor how a watched brain stands. A paused game would otherwise show nothing of it.
pub fn tell_state(brain: &mut Instance) {
    let audience = audience(brain);
    if audience.link {
        outside_writes(brain);
        let line = state_line(brain);
        brain.core.with_recorder(|recorder| recorder.write(audience, &line));
    }
}

/// Records that the editor has changed the brain's blackboard.
pub fn tell_set(brain: &mut Instance, set: Set) {
    let audience = audience(brain);
    outside_writes(brain);
    brain.core.with_recorder(|recorder| recorder.write(audience, &Line::Set(set)));
}

/// Records that the brain has been stopped or dropped.
pub fn tell_gone(brain: &mut Instance) {
    let Some(follower) = brain.state.cold.follower.take() else { return };
    let key = (brain.state.identities[2], brain.state.cold.name.clone());
    brain.core.with_recorder(|recorder| {
        if Rc::strong_count(&follower.agent) == 1 {
            recorder.agents.remove(&key);
        }
        recorder.write(Audience::ALL, &Line::Gone(brain.state.cold.id.0));
    });
}

/// Tests the breakpoints against the tick that has just ended. At a hit the game pauses, and the
/// agent is watched from then on.
fn hit_in(brain: &mut Instance, steps: &[Step]) -> Option<Line> {
    let agent = agent_number(brain);
    let core = &brain.core;
    let breakpoints = core.recorder.borrow().session.as_ref()?.breakpoints_of(agent)?;
    let (step, result) = steps.iter().find_map(|step| {
        let result = breakpoints
            .iter()
            .find_map(|point| point.test(&core.sandbox, brain.state.context, step));
        Some((step, result?))
    })?;
    let mut recorder = core.recorder.borrow_mut();
    let session = recorder.session.as_mut()?;
    session.set_pace(Pace::Pause);
    session.watch.agents.insert(agent);
    core.call_attention();
    let trouble = result.err().map(|fault| fault.message);
    Some(Line::Hit(Hit { brain: brain.state.cold.id.0, step: step.clone().by_path(), trouble }))
}
