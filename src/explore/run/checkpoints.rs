//! A run file replays by simulating, and a later Pleach or a changed map may simulate otherwise. So it
//! holds a fingerprint of every tick, which must come out the same on every system and in every release.

use std::cell::RefCell;
use std::fmt;

use crate::nav::{BodyId, Clock};
use crate::sim::{Happening, Record, Watcher, WorldState};

/// After so many ticks only some have a checkpoint, which keeps the file within its limit.
const DENSE_TICKS: u64 = 1_000_000;
const SPARSE_STEP: u64 = 1000;

/// How many checkpoints a run of so many ticks has.
pub fn checkpoint_count(ticks: u64) -> usize {
    (ticks.min(DENSE_TICKS) + ticks.saturating_sub(DENSE_TICKS) / SPARSE_STEP) as usize
}

/// The checkpoint, with nothing known of what agents do.
pub fn movement_only(checkpoint: u32) -> u32 {
    checkpoint & 0xffff
}

/// The first tick in which a replay was not as recorded.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Departure {
    pub when: Clock,
    in_movement: bool,
}

impl fmt::Display for Departure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let what = if self.in_movement { "where agents stand" } else { "what agents do" };
        let Self { when, .. } = self;
        write!(
            f,
            "the replay departs from the recorded run at tick {} ({when}), in {what}; ",
            when.tick
        )?;
        write!(f, "the map or Pleach has changed since")
    }
}

/// FNV-1a, with a word at a time.
fn mix(hash: u64, word: u64) -> u64 {
    (hash ^ word).wrapping_mul(0x100_0000_01b3).rotate_left(23)
}

/// As `round`, which on older processors is a call into the C library.
fn rounded(number: f64) -> i64 {
    (number + 0.5_f64.next_down().copysign(number)) as i64
}

#[derive(Default)]
pub struct Checkpoints {
    /// Hashes of everything so far, so that a difference which one checkpoint misses shows in the next.
    deeds: u64,
    movement: u64,
    /// In each checkpoint, the upper 16 bits come from `deeds` and the lower from `movement`.
    pub all: Vec<u32>,
    pub departure: Option<Departure>,
}

impl Checkpoints {
    /// Nodes that are no actions are left out, as are Pleach's own wording and the data of the world's events, which may grow.
    fn note(&mut self, Record { agent, what, .. }: &Record) {
        let (first, second) = match what {
            Happening::Enter(node) if node.is_action => (node.id.as_str(), "enter"),
            Happening::Exit(node, status) if node.is_action => (node.id.as_str(), status.as_str()),
            Happening::Event { name, .. } => (name.as_str(), "event"),
            Happening::Print(text) => (text.as_str(), "print"),
            Happening::Notify { message, data } => (message.as_str(), &*data.to_string()),
            Happening::Error(_) => ("", "error"),
            _ => return,
        };
        let bytes =
            [agent.as_deref().unwrap_or_default(), first, second].into_iter().flat_map(str::bytes);
        self.deeds = bytes.map(u64::from).fold(self.deeds, mix);
    }

    pub fn end_tick(&mut self, world: &WorldState, recorded: &[u32]) {
        let places = world.nav.bodies().flat_map(|body| body.at.to_array());
        self.movement = places.map(|cells| rounded(cells * 1000.0) as u64).fold(self.movement, mix);
        if checkpoint_count(world.nav.clock.tick) == self.all.len() {
            return;
        }
        let [deeds, movement] =
            [self.deeds, self.movement].map(|hash| (mix(hash, hash >> 32) >> 32) as u32 & 0xffff);
        let difference = match recorded.get(self.all.len()) {
            Some(old) if *old == movement_only(*old) => old ^ movement,
            Some(old) => old ^ (deeds << 16 | movement),
            None => 0,
        };
        self.all.push(deeds << 16 | movement);
        if difference != 0 {
            self.departure.get_or_insert(Departure {
                when: world.nav.clock,
                in_movement: difference & 0xffff != 0,
            });
        }
    }
}

impl Watcher for RefCell<Checkpoints> {
    fn on_record(&self, _: Option<BodyId>, record: &mut Record) {
        self.borrow_mut().note(record);
    }
}
