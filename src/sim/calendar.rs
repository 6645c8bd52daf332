//! When a scene's events fall.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use crate::chance::{Choice, Random, derive_seed};
use crate::nav::Clock;
use crate::scene::{Event, Repeat};

/// The next turn of an event that falls at some moment between two times.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct EventWindow {
    /// Its index among the scene's events.
    pub event: usize,
    /// The first tick in which it could fall, the one that was drawn, and the last.
    pub first: u64,
    pub drawn: u64,
    pub last: u64,
}

pub struct Calendar {
    /// One for each event that is waiting to fall in a window.
    pub windows: Vec<EventWindow>,
    events: Vec<(Event, Random)>,
    /// The tick at which an event is next due, its index, and how often it has been due before.
    due: BinaryHeap<Reverse<(u64, usize, u32)>>,
    clock: Clock,
}

impl Calendar {
    pub fn new(events: &[Event], clock: Clock, seed: u64) -> Self {
        let stream = |index| Random::new(derive_seed(seed, &format!("event {index}")));
        let events = events
            .iter()
            .enumerate()
            .map(|(index, event)| (event.clone(), stream(index)))
            .collect();
        let mut calendar = Self { windows: Vec::new(), events, due: BinaryHeap::new(), clock };
        for index in 0..calendar.events.len() {
            calendar.plan(index, 0, 0);
        }
        calendar
    }

    /// Plans an event's next turn, which comes after the tick `now`.
    fn plan(&mut self, index: usize, turns: u32, now: u64) {
        let clock = self.clock;
        let (event, random) = &mut self.events[index];
        let period = match event.repeat {
            Some(Repeat::Seconds(seconds)) => seconds,
            Some(Repeat::Daily(true)) => clock.day_seconds,
            _ if turns > 0 => return,
            _ => 0.0,
        };
        let first = match (event.time, event.between) {
            (Some(time), _) => {
                clock.tick_of_hours(clock.start + (time.hours() - clock.start).rem_euclid(24.0))
            }
            (_, Some([from, to])) => {
                let length = Some((to.hours() - from.hours()).rem_euclid(24.0))
                    .filter(|hours| *hours > 0.0)
                    .unwrap_or(24.0);
                // The first window is the first that has not closed when the scene starts.
                let end = clock.start + 24.0 - (clock.start - to.hours()).rem_euclid(24.0);
                let start = if turns == 0 { (end - length).max(clock.start) } else { end - length };
                let later = f64::from(turns) * period * 24.0 / clock.day_seconds;
                let tick_at = |share: f64| {
                    clock.tick_of_hours(start + share * (end - start) + later).max(now + 1)
                };
                let [first, drawn, last] = [0.0, random.choose(Choice::Noise), 1.0].map(tick_at);
                self.windows.push(EventWindow { event: index, first, drawn, last });
                return self.due.push(Reverse((drawn, index, turns)));
            }
            _ => event.tick.unwrap_or(1),
        };
        let tick = first.saturating_add(clock.ticks_in(f64::from(turns) * period));
        self.due.push(Reverse((tick.max(now + 1), index, turns)));
    }

    /// Makes an event's next turn fall in another tick.
    pub fn reschedule(&mut self, event: usize, tick: u64) {
        let moved = |Reverse((due, index, turns))| {
            Reverse((if index == event { tick } else { due }, index, turns))
        };
        self.due = self.due.drain().map(moved).collect();
    }

    /// The events of this tick, in the scene's order.
    pub fn take(&mut self, tick: u64) -> Vec<Event> {
        let mut found = Vec::new();
        while let Some(&Reverse((due, index, turns))) = self.due.peek()
            && due <= tick
        {
            self.due.pop();
            self.windows.retain(|window| window.event != index);
            let (event, random) = &mut self.events[index];
            if event.chance.is_none_or(|chance| random.choose(Choice::Chance(chance)) < chance) {
                found.push(event.clone());
            }
            self.plan(index, turns.saturating_add(1), tick);
        }
        found
    }

    /// The tick of the next event.
    pub fn next_due(&self) -> u64 {
        self.due.peek().map_or(u64::MAX, |Reverse((due, ..))| *due)
    }
}
