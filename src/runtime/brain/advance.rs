//! Moves a brain on by one tick. Most ticks do nothing, or call one `update`, and so begin no walk.

use std::cell::RefMut;

use super::api::Brain;
use super::follow;
use super::instance::Instance;
use crate::runtime::load::NONE;
use crate::runtime::report::{Error, Level, Status};
use crate::runtime::sandbox::{Arg, Binding, Call, Reply};
use crate::runtime::state::{Core, Plan, Shortcut, Sleep};
use crate::runtime::tick::{Walk, leave_stage, passes, restore, sleep, take_stage};

/// What is left of a tick that has begun.
enum Remainder {
    Nothing,
    /// The brain is on the stage. This is to be called, and then [`Instance::end_tick`].
    Update(Call),
}

impl Instance {
    #[inline(always)]
    pub fn advance(&mut self, dt: f64) -> Result<Status, Error> {
        if let Remainder::Update(call) = self.begin_tick(dt)? {
            let vm = &self.core.sandbox.vm;
            let reply = vm.call(call.source, call.function, &[Arg::Number(call.number)], false);
            self.end_tick(reply, dt)?;
        }
        Ok(self.state.status)
    }

    /// Moves the clock on, and does what the plan says unless something has made it out of date.
    #[inline(always)]
    fn begin_tick(&mut self, dt: f64) -> Result<Remainder, Error> {
        if self.state.plan == Plan::Restore {
            self.restore();
        }
        let state = &mut self.state;
        let core = &*self.core;
        state.ticks += 1;
        state.clock += dt;
        let mut is_stale = state.clock >= state.wake;
        if let Some(signals) = &state.signals {
            signals.clock.set(state.clock);
            is_stale |= signals.woken.take() | signals.replans.take();
        }
        if is_stale || state.has_events || state.epoch != core.epoch.get() {
            return self.walk(|walk| {
                walk.changed = is_stale || walk.state.sleep == Sleep::Asleep;
                passes::tick(walk, dt);
            });
        }
        let quiet_plan = match state.sleep {
            Sleep::Asleep => sleep::undisturbed_plan(core, state),
            _ => None,
        };
        match quiet_plan.unwrap_or(&state.plan) {
            Plan::Nothing => Ok(Remainder::Nothing),
            Plan::Update(update @ Shortcut { watcher: NONE, .. })
                if state.level.max(core.level.get()) < Level::Calls && core.has_memory() =>
            {
                take_stage(core, &self.tree, state);
                if self.tree.uses_args {
                    core.sandbox.vm.bind(Binding::Args, update.args);
                }
                core.sandbox.surroundings.run.set(update.run);
                Ok(Remainder::Update(Call {
                    source: update.source,
                    function: update.hook,
                    number: dt,
                }))
            }
            _ => {
                let quiet_plan = quiet_plan.copied();
                self.walk(|walk| passes::follow_plan(walk, quiet_plan, dt))
            }
        }
    }

    #[inline(always)]
    fn end_tick(&mut self, reply: Option<Reply>, dt: f64) -> Result<(), Error> {
        leave_stage(&self.core, &mut self.state);
        if matches!(reply, Some(Reply::Nil | Reply::Running)) && !self.state.is_woken() {
            self.core.sandbox.surroundings.pass_panic_on();
            return self.core.ensure_alive();
        }
        let epoch = self.state.epoch;
        let walked = self.walk(|walk| {
            let watch = walk.state.watch.as_ref().filter(|_| walk.state.sleep == Sleep::Asleep);
            walk.is_undisturbed = watch.is_some();
            if let Plan::Update(update) = watch.map_or(walk.state.plan, |watch| watch.plan) {
                passes::take_up_update(walk, update, reply, dt);
            }
        });
        self.state.epoch = epoch;
        walked.map(drop)
    }

    #[cold]
    fn restore(&mut self) {
        let mut walk = Walk::begin(&self.core, &self.tree, &mut self.state);
        restore::enter_saved_nodes(&mut walk);
        passes::end(&mut walk);
    }

    #[inline(never)]
    fn walk(&mut self, work: impl FnOnce(&mut Walk)) -> Result<Remainder, Error> {
        let core = &*self.core;
        let epoch = core.epoch.get();
        let mut walk = Walk::begin(core, &self.tree, &mut self.state);
        work(&mut walk);
        passes::end(&mut walk);
        core.sandbox.surroundings.pass_panic_on();
        core.ensure_alive()?;
        self.state.epoch = epoch;
        Ok(Remainder::Nothing)
    }
}

/// Ticks the brains in turn, with one entry into Lua for all their updates. It stops at the first error.
pub fn tick_all<'b>(
    core: &Core,
    brains: impl IntoIterator<Item = &'b mut Brain>,
    dt: f64,
) -> Result<(), Error> {
    let mut brains = brains.into_iter();
    let mut called: Option<RefMut<'b, Instance>> = None;
    let mut next_call = |reply| {
        if let Some(mut instance) = called.take() {
            instance.end_tick(reply, dt)?;
        }
        for brain in &mut brains {
            let mut instance = brain.instance.try_borrow_mut().map_err(|_| Error::Busy)?;
            if !std::ptr::eq(&*instance.core, core) {
                return Err(Error::Lua("the brain belongs to another library".to_owned()));
            } else if instance.state.attention != core.attention.get() {
                follow::tick(&mut instance, dt)?;
            } else if let Remainder::Update(call) = instance.begin_tick(dt)? {
                called = Some(instance);
                return Ok(Some(call));
            }
        }
        Ok(None)
    };
    let mut result = Ok(());
    core.sandbox.vm.call_each(|reply| {
        next_call(reply).unwrap_or_else(|error| {
            result = Err(error);
            None
        })
    });
    result
}
