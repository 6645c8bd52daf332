//! What a node keeps for its `self`.

use std::cell::Cell;
use std::rc::Rc;
use std::sync::Arc;

use mlua::{AnyUserData, Table, Value};

use crate::runtime::report::{NodeInfo, Status};

/// What a brain shares with the `self` of each of its nodes, which may outlive it.
#[derive(Default)]
pub struct BrainSignals {
    pub clock: Cell<f64>,
    /// One of its actions was told to finish.
    pub woken: Cell<bool>,
    /// One of its actions was told to skip updates, so its plan is out of date.
    pub replans: Cell<bool>,
    /// Seconds in an hour of the world's clock, or 0 if that is not known.
    pub hour_seconds: Cell<f64>,
}

pub struct SelfObject {
    pub(super) info: Arc<NodeInfo>,
    /// For a choice, its children.
    pub(super) answers: Option<Box<[Arc<NodeInfo>]>>,
    /// The place among them of the one that was picked. It counts only while `verdict` is a success.
    picked: Cell<Option<u32>>,
    signals: Rc<BrainSignals>,
    /// The clock when the node was entered, until it has exited.
    since: Cell<Option<f64>>,
    /// `Running` while it is an action that may be told to finish, then what it was told.
    verdict: Cell<Option<Status>>,
    /// `memory` belongs to an earlier run.
    pub(super) stale: Cell<bool>,
    restored: Cell<bool>,
    /// The address of a function that need not be called as `update` until so many seconds have elapsed.
    skipped: Cell<Option<(usize, f64)>>,
}

impl SelfObject {
    pub fn new(
        info: Arc<NodeInfo>,
        answers: Option<Box<[Arc<NodeInfo>]>>,
        signals: Rc<BrainSignals>,
    ) -> Self {
        Self {
            info,
            answers,
            picked: Cell::new(None),
            signals,
            since: Cell::new(None),
            verdict: Cell::new(None),
            stale: Cell::new(true),
            restored: Cell::new(false),
            skipped: Cell::new(None),
        }
    }

    pub fn enter(&self, since: f64) {
        self.since.set(Some(since));
        self.verdict
            .set((self.info.is_action || self.answers.is_some()).then_some(Status::Running));
        self.picked.set(None);
        self.stale.set(true);
        self.restored.set(false);
        self.skipped.set(None);
    }

    /// This run, just entered, goes on from a save.
    pub fn restore(&self, handle: &AnyUserData, memory: Value) -> mlua::Result<()> {
        self.restored.set(true);
        self.stale.set(!memory.is_table());
        handle.user_value::<Table>()?.raw_set("memory", memory)
    }

    /// This run's, or nil if its script has not asked for it.
    pub fn memory(&self, handle: &AnyUserData) -> mlua::Result<Value> {
        if self.stale.get() {
            Ok(Value::Nil)
        } else {
            handle.user_value::<Table>()?.raw_get("memory")
        }
    }

    pub fn is_restored(&self) -> bool {
        self.restored.get()
    }

    /// How the script asked to finish, if it has.
    pub fn verdict(&self) -> Option<Status> {
        self.verdict.get().filter(|status| *status != Status::Running)
    }

    pub fn leave(&self) {
        self.since.set(None);
        self.verdict.set(None);
    }

    /// Makes `elapsed` count from `since`, or with none be 0, in a state that is current but not running.
    pub fn count_from(&self, since: Option<f64>) {
        self.since.set(since);
    }

    pub fn picked(&self) -> Option<u32> {
        self.picked.get().filter(|_| self.verdict.get() == Some(Status::Success))
    }

    /// A choice that has gone on to its answer can neither choose nor finish.
    pub fn close(&self) {
        self.verdict.set(None);
    }

    /// The first call in a run wins.
    pub fn finish(&self, status: Status, picked: Option<u32>) {
        if self.is_undecided() {
            self.verdict.set(Some(status));
            self.picked.set(picked);
            self.signals.woken.set(true);
        }
    }

    /// The function that is being skipped, and the time on the brain's clock at which that ends.
    #[inline]
    pub fn skipped(&self) -> Option<(usize, f64)> {
        let (function, seconds) =
            self.skipped.get().filter(|(_, seconds)| self.elapsed() < *seconds)?;
        Some((function, self.since.get()? + seconds))
    }

    /// `amount` is the `elapsed` up to which the function at this address is left out, or so many hours from now.
    pub(super) fn skip(&self, function: usize, amount: f64, is_in_hours: bool) {
        // A little less than the hours, since the two clocks are rounded each in its own way.
        let hours = || self.elapsed() + (amount - 1e-3) * self.signals.hour_seconds.get();
        let skipped = Some((function, if is_in_hours { hours() } else { amount }));
        if self.skipped.replace(skipped) != skipped {
            self.signals.replans.set(true);
        }
    }

    /// Whether it is a running action or choice that has not been told how to end.
    pub(super) fn is_undecided(&self) -> bool {
        self.verdict.get() == Some(Status::Running)
    }

    pub fn stop_skipping(&self) {
        self.skipped.set(None);
    }

    /// Rounded to a nanosecond, so that twenty ticks of 0.05 make exactly 1.
    pub fn elapsed(&self) -> f64 {
        self.since
            .get()
            .map_or(0.0, |since| ((self.signals.clock.get() - since) * 1e9 + 0.5).floor() / 1e9)
    }
}
