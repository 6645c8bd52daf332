//! The budgets of one call, and the memory that all scripts hold. Everything is counted, not timed.

use std::cell::{Cell, RefCell};
use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use super::watchdog::Pulse;

/// What a call into Rust costs of the work budget.
pub const CALL_STEPS: i64 = 50;
/// Lua instructions in one call.
pub const WORK: i64 = 5_000_000;
/// Bytes that one call may allocate, whether or not it keeps them.
pub const ALLOCATION: usize = 64 << 20;
/// Bytes that all scripts together may hold, unless the game says otherwise.
const HELD: usize = 1 << 30;
/// One block is sampled for every this many bytes while a leak is being traced.
const SAMPLE_EVERY: usize = 64 << 10;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Budget {
    Work,
    Allocation,
    Depth,
}

impl Budget {
    pub fn explanation(self) -> String {
        match self {
            Self::Work => {
                format!("ran past its work budget of {WORK} steps in one call (an endless loop?)")
            }
            Self::Allocation => {
                format!("ran past its memory budget of {} MB in one call", ALLOCATION >> 20)
            }
            Self::Depth => "stack overflow: calls nest too deep (endless recursion?)".to_owned(),
        }
    }
}

pub struct Meter {
    /// The script or expression being called, or 0 between calls.
    source: Cell<u32>,
    calls: Cell<u32>,
    fuel: Cell<i64>,
    allocated: Cell<usize>,
    spent: Cell<Option<Budget>>,
    held: Cell<usize>,
    limit: Cell<usize>,
    /// A quarter more, which leaves room for garbage.
    swollen_limit: Cell<usize>,
    /// Blocks that are still alive, by address: who made each, and the bytes that it stands for.
    samples: RefCell<HashMap<usize, (u32, usize)>>,
    /// The state of the generator that picks samples, once sampling has begun. It decides nothing in a run.
    dice: Cell<Option<u64>>,
    pub pulse: Arc<Pulse>,
}

impl Meter {
    pub fn new() -> Self {
        Self {
            source: Cell::new(0),
            calls: Cell::new(0),
            fuel: Cell::new(0),
            allocated: Cell::new(0),
            spent: Cell::new(None),
            held: Cell::new(0),
            limit: Cell::new(HELD),
            swollen_limit: Cell::new(HELD + HELD / 4),
            samples: RefCell::default(),
            dice: Cell::new(None),
            pulse: Pulse::of_this_thread(),
        }
    }

    /// Counts work that Rust did for a script, and fails once the call's budget is spent.
    pub fn bill(&self, steps: i64) -> mlua::Result<()> {
        if self.charge(steps.saturating_add(CALL_STEPS)) {
            Err(mlua::Error::runtime("budget spent"))
        } else {
            Ok(())
        }
    }

    #[inline]
    pub fn begin(&self, source: u32) {
        let call = self.calls.get().wrapping_add(1);
        self.calls.set(call);
        self.source.set(source);
        self.fuel.set(WORK);
        self.allocated.set(0);
        self.pulse.mark(call, source);
    }

    /// Ends the call. False if it spent a budget.
    #[inline]
    pub fn end(&self) -> bool {
        self.source.set(0);
        self.pulse.mark(0, 0);
        self.spent.get().is_none()
    }

    pub fn take_spent(&self) -> Option<Budget> {
        self.spent.take()
    }

    #[inline]
    pub fn in_call(&self) -> bool {
        self.source.get() != 0
    }

    pub fn call_number(&self) -> u32 {
        self.calls.get()
    }

    /// The steps that the present call may still take.
    pub fn fuel(&self) -> i64 {
        if self.in_call() { self.fuel.get().max(0) } else { WORK }
    }

    /// Counts work. True once any budget of the call is spent.
    pub fn charge(&self, steps: i64) -> bool {
        if !self.in_call() {
            return false;
        }
        self.fuel.set(self.fuel.get().saturating_sub(steps));
        if self.fuel.get() < 0 || self.pulse.is_abandoned() {
            self.spend(Budget::Work);
        }
        self.spent.get().is_some()
    }

    /// Counts `bytes` that Lua asks for. True if they take the call past its budget.
    #[inline]
    pub fn request(&self, bytes: usize) -> bool {
        if !self.in_call() {
            return false;
        }
        self.allocated.set(self.allocated.get().saturating_add(bytes));
        let over = self.allocated.get() > ALLOCATION;
        if over {
            self.spend(Budget::Allocation);
        }
        over
    }

    fn spend(&self, budget: Budget) {
        self.spent.set(self.spent.get().or(Some(budget)));
    }

    /// Runs `work` on the runtime's own account, even in the middle of a call.
    pub fn exempt<T>(&self, work: impl FnOnce() -> T) -> T {
        let source = self.source.replace(0);
        let result = work();
        self.source.set(source);
        result
    }

    /// As [`exempt`](Self::exempt), for work that may take any time: the watchdog looks away.
    pub fn suspend<T>(&self, work: impl FnOnce() -> T) -> T {
        self.pulse.look_away(|| self.exempt(work))
    }

    /// Gives the present call fresh budgets.
    pub fn renew(&self) {
        self.begin(self.source.get());
    }

    /// Notes that the block `old` became `new`; each is an address and a size, or zeros.
    #[inline]
    pub fn moved(&self, old: (usize, usize), new: (usize, usize)) {
        self.held.set(self.held.get() + new.1 - old.1);
        if self.dice.get().is_some() || self.held.get() > self.limit.get() / 2 {
            self.sample(old, new);
        }
    }

    /// Once half the limit is in use, remembers who made some of the blocks. Garbage drops out
    /// again as it is freed, so what remains points at a leak and not merely at a busy script.
    #[cold]
    fn sample(&self, old: (usize, usize), new: (usize, usize)) {
        let dice =
            self.dice.get().unwrap_or(0).wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        let grown = new.1.saturating_sub(old.1);
        // By chance and not by turns, which could fall into step with the scripts' own rhythm.
        let picked =
            if (dice >> 40) as usize % SAMPLE_EVERY < grown { grown.max(SAMPLE_EVERY) } else { 0 };
        self.dice.set(Some(dice));
        let mut samples = self.samples.borrow_mut();
        let bytes = picked + samples.remove(&old.0).map_or(0, |(_, bytes)| bytes);
        if new.1 > 0 && bytes > 0 {
            samples.insert(new.0, (self.source.get(), bytes));
        }
    }

    pub fn set_limit(&self, bytes: usize) {
        self.limit.set(bytes);
        self.swollen_limit.set(bytes.saturating_add(bytes / 4));
    }

    /// Whether so much is in use, garbage included, that it is time to collect and look.
    #[inline]
    pub fn is_swollen(&self) -> bool {
        self.held.get() > self.swollen_limit.get()
    }

    /// After a full collection: the limit, if it is passed, and who took most of what is held.
    pub fn leak(&self) -> Option<(String, usize)> {
        if self.held.get() <= self.limit.get() {
            return None;
        }
        let mut totals = BTreeMap::<u32, usize>::new();
        for (source, bytes) in self.samples.borrow().values() {
            *totals.entry(*source).or_default() += bytes;
        }
        let most =
            totals.into_iter().max_by_key(|(_, bytes)| *bytes).map_or(0, |(source, _)| source);
        Some((self.pulse.name(most), self.limit.get()))
    }
}
