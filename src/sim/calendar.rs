//! When a scene's events fall. Its ticks are the game's, which count on across a save.

use std::cmp::Reverse;
use std::collections::{BinaryHeap, HashMap, VecDeque};

use serde::{Deserialize, Serialize};

use crate::chance::{Choice, Random, derive_seed};
use crate::nav::Clock;
use crate::scene::{Event, Repeat};
use crate::tree::json::is_default;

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

/// What a save holds of an event.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SavedTurn {
    /// What it is and when it comes, by which it is known again after a patch.
    event: String,
    /// Seconds until it is next due. With none, it never is.
    #[serde(default, skip_serializing_if = "is_default")]
    due_in: Option<f64>,
    random: [f64; 2],
}

fn has_window(event: &Event) -> bool {
    event.time.is_none() && event.between.is_some()
}

fn identity(event: &Event) -> String {
    let Event { tick, time, between, repeat, to, .. } = event;
    serde_json::json!([event.title(), to, tick, time, between, repeat]).to_string()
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
        Self::resumed(events, clock, seed, &[], true)
    }

    /// Goes on from the clock's tick. An event that is not among the saved ones has missed the turns before that.
    /// Unless `keeps_draws`, the seed decides anew what is still to come.
    pub fn resumed(
        events: &[Event],
        clock: Clock,
        seed: u64,
        saved: &[SavedTurn],
        keeps_draws: bool,
    ) -> Self {
        let stream = |index| Random::new(derive_seed(seed, &format!("event {index}")));
        let streams =
            events.iter().enumerate().map(|(index, event)| (event.clone(), stream(index)));
        let mut calendar =
            Self { windows: Vec::new(), events: streams.collect(), due: BinaryHeap::new(), clock };
        let mut known = HashMap::<&str, VecDeque<&SavedTurn>>::new();
        for turn in saved {
            known.entry(&turn.event).or_default().push_back(turn);
        }
        let now = clock.game_tick();
        for (index, event) in events.iter().enumerate() {
            let turn = if saved.is_empty() { None } else { known.get_mut(&*identity(event)) };
            let Some(turn) = turn.and_then(VecDeque::pop_front) else {
                calendar.plan(index, calendar.first_turn_after(event, now), now);
                continue;
            };
            let Some(due_in) = turn.due_in else { continue };
            let due = now.saturating_add(clock.ticks_in(due_in).max(1));
            let turns = calendar.first_turn_after(event, due - 1);
            match Random::from_state(turn.random).filter(|_| keeps_draws) {
                None if calendar.tick_of(event, turns, 1.0).is_some() => {
                    calendar.plan(index, turns, now)
                }
                random => {
                    calendar.events[index].1 = random.unwrap_or(stream(index));
                    calendar.set_due(index, turns, due, now);
                }
            }
        }
        calendar
    }

    pub fn save(&self, now: u64) -> Vec<SavedTurn> {
        let due: HashMap<_, _> =
            self.due.iter().map(|Reverse((tick, index, _))| (*index, *tick)).collect();
        let save = |(index, (event, random)): (usize, &(Event, Random))| SavedTurn {
            event: identity(event),
            due_in: due.get(&index).map(|tick| self.clock.seconds_in(tick.saturating_sub(now))),
            random: random.state(),
        };
        self.events.iter().enumerate().map(save).collect()
    }

    /// The tick of the turn that follows so many others, if there is one. `share` picks a moment of a window, from 0 to 1.
    fn tick_of(&self, event: &Event, turns: u32, share: f64) -> Option<u64> {
        let clock = self.clock;
        let period = match event.repeat {
            Some(Repeat::Seconds(seconds)) => seconds,
            Some(Repeat::Daily(true)) => clock.day_seconds,
            _ if turns > 0 => return None,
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
                return Some(clock.tick_of_hours(start + share * (end - start) + later));
            }
            _ => event.tick.unwrap_or(1).max(1),
        };
        Some(first.saturating_add(clock.ticks_in(f64::from(turns) * period)))
    }

    /// How many of the event's turns cannot fall after this tick.
    fn first_turn_after(&self, event: &Event, tick: u64) -> u32 {
        let is_past = |turns| self.tick_of(event, turns, 1.0).is_some_and(|last| last <= tick);
        let mut low = 0;
        let mut high = if is_past(0) { u32::MAX } else { 0 };
        while low < high {
            let middle = low + (high - low) / 2;
            if is_past(middle) { low = middle + 1 } else { high = middle }
        }
        low
    }

    /// Plans an event's next turn, which comes after the tick `now`.
    fn plan(&mut self, index: usize, turns: u32, now: u64) {
        let (event, random) = &mut self.events[index];
        let has_turn = turns == 0 || !matches!(event.repeat, None | Some(Repeat::Daily(false)));
        let share = if has_turn && has_window(event) { random.choose(Choice::Noise) } else { 0.0 };
        if let Some(tick) = self.tick_of(&self.events[index].0, turns, share) {
            self.set_due(index, turns, tick.max(now + 1), now);
        }
    }

    fn set_due(&mut self, index: usize, turns: u32, due: u64, now: u64) {
        let event = &self.events[index].0;
        if has_window(event) {
            let [first, last] = [0.0, 1.0]
                .map(|share| self.tick_of(event, turns, share).unwrap_or(due).max(now + 1));
            self.windows.push(EventWindow { event: index, first, drawn: due, last });
        }
        self.due.push(Reverse((due, index, turns)));
    }

    /// Makes an event's next turn fall in another tick.
    pub fn reschedule(&mut self, event: usize, tick: u64) {
        let moved = |Reverse((due, index, turns))| {
            Reverse((if index == event { tick } else { due }, index, turns))
        };
        self.due = self.due.drain().map(moved).collect();
        for window in self.windows.iter_mut().filter(|window| window.event == event) {
            window.drawn = tick;
        }
    }

    /// The tick of this event's next turn, if it has one.
    pub fn due_of(&self, event: usize) -> Option<u64> {
        self.due
            .iter()
            .find(|Reverse((_, index, _))| *index == event)
            .map(|Reverse((due, ..))| *due)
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
            // Time may have been skipped, and several turns with it.
            let missed =
                if due < tick { self.first_turn_after(&self.events[index].0, tick) } else { 0 };
            self.plan(index, turns.saturating_add(1).max(missed), tick);
        }
        found
    }

    /// The tick of the next event.
    pub fn next_due(&self) -> u64 {
        self.due.peek().map_or(u64::MAX, |Reverse((due, ..))| *due)
    }
}
