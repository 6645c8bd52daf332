//! A brain that only watches keys sleeps.
//!
//! A tick is *quiet* if no event came, no node started or ended, and all that its tests read is known. The next tick
//! would then do just the same, unless one of those things has changed. So the brain only looks at them, whoever may
//! have written them, and calls at most the one `update`. Whatever makes a tick's outcome hang on anything else must
//! call [`Walk::unsettle`].

use super::plan;
use super::walk::Walk;
use crate::runtime::report::Level;
use crate::runtime::sandbox::{Plain, Slot};
use crate::runtime::state::{BrainState, Core, Plan, Reading, Sleep, Watch};

/// Tests mostly read a key again soon or never, so only so many readings are searched for it.
const LATELY_READ: usize = 8;

/// Starts to note what the tick reads, if the brain could sleep after it.
#[inline]
pub fn begin_noting(walk: &mut Walk) {
    if walk.state.sleep != Sleep::Sleepless {
        walk.state.sleep = Sleep::Awake;
        walk.core.readings.borrow_mut().clear();
        walk.is_quiet.set(walk.level < Level::Calls && walk.state.is_alive());
    }
}

/// A sleeping brain looks before it calls `update`, so a test that comes after that cannot be left out.
#[inline]
fn note(walk: &Walk, add: impl FnOnce(&mut Watch)) {
    if walk.is_quiet.get() {
        walk.is_quiet.set(!walk.has_updated);
        add(&mut walk.core.readings.borrow_mut());
    }
}

#[inline]
pub fn note_field(walk: &Walk, reading: Reading) {
    note(walk, |watch| {
        let mut lately = watch.fields.iter().rev().take(LATELY_READ);
        if !lately.any(|known| (known.table, known.keys) == (reading.table, reading.keys)) {
            watch.fields.push(reading);
        }
    });
}

/// A test has compared the hour with `boundary`.
#[inline]
pub fn note_hour(walk: &Walk, hour: f64, boundary: f64) {
    note(walk, |watch| {
        let [after, before] = watch.hours.get_or_insert([f64::NEG_INFINITY, f64::INFINITY]);
        if boundary <= hour {
            *after = after.max(boundary);
        }
        if boundary >= hour {
            *before = before.min(boundary);
        }
    });
}

pub fn note_day(walk: &Walk, day: f64) {
    note(walk, |watch| watch.day = Some(day));
}

pub fn note_revision(walk: &Walk, revision: u64) {
    note(walk, |watch| watch.revision = Some(revision));
}

/// Ends a quiet tick.
pub fn fall_asleep(walk: &mut Walk) {
    let plan = plan::make(walk);
    if plan == Plan::Walk {
        walk.state.sleep = Sleep::Sleepless;
        return;
    }
    let watch = walk.state.watch.get_or_insert_default();
    let noted = walk.core.readings.borrow();
    let mut fields = std::mem::take(&mut watch.fields);
    fields.clear();
    fields.reserve_exact(noted.fields.len());
    fields.extend(&noted.fields);
    **watch = Watch { fields, plan, ..*noted };
    walk.state.wake = walk.state.wake.min(walk.wake.get());
    walk.state.sleep = Sleep::Asleep;
}

/// The plan of a brain that sleeps, if nothing that it watches has changed.
#[inline]
pub fn undisturbed_plan<'s>(core: &Core, state: &'s BrainState) -> Option<&'s Plan> {
    let watch = state.watch.as_ref().filter(|_| state.sleep == Sleep::Asleep)?;
    let holds = |reading: &Reading| {
        let value = core.field(reading.table, reading.keys);
        value.is_some_and(|value| value.is_same(reading.value))
    };
    let is_within = |[after, before]: [f64; 2]| {
        hour(core, state).is_some_and(|hour| after < hour && hour < before)
    };
    let is_same = state.is_alive()
        && watch.fields.iter().all(holds)
        && watch.hours.is_none_or(is_within)
        && (watch.day.is_none() || watch.day == day(core, state))
        && (watch.revision.is_none()
            || watch.revision == core.known_world.get().map(|world| world.revision()));
    is_same.then_some(&watch.plan)
}

fn number_of_world(core: &Core, state: &BrainState, key: Slot) -> Option<f64> {
    let value = core.sandbox.vm.field(state.world_slot(), [key, Slot::NIL]);
    value.and_then(Plain::as_number).filter(|number| number.is_finite())
}

/// `world.hour`, unless Lua has to be asked for it.
#[inline]
pub fn hour(core: &Core, state: &BrainState) -> Option<f64> {
    match core.known_world.get() {
        Some(world) => Some(world.hour()),
        None => number_of_world(core, state, core.clock_keys[0]),
    }
}

/// `world.day`, unless Lua has to be asked for it.
pub fn day(core: &Core, state: &BrainState) -> Option<f64> {
    match core.known_world.get() {
        Some(world) => Some(world.day()),
        None => number_of_world(core, state, core.clock_keys[1]),
    }
}

/// For how many seconds a brain is sure to have nothing to do, unless it is sent an event or a field is written.
pub fn idle_seconds(core: &Core, state: &BrainState) -> f64 {
    let until_wake = state.wake - state.clock;
    if state.plan == Plan::Nothing {
        return until_wake;
    }
    match (undisturbed_plan(core, state), state.watch.as_deref()) {
        (Some(Plan::Nothing), Some(Watch { hours: None, day: None, .. })) => until_wake,
        (Some(Plan::Nothing), Some(Watch { hours, .. })) => {
            let end = hours.map_or(24.0, |[_, before]| before.min(24.0));
            let hours_left = hour(core, state).map_or(0.0, |hour| end - hour);
            until_wake.min(hours_left * core.hour_seconds.get())
        }
        _ => 0.0,
    }
}
