//! How much of the clock a slice can tell apart.

use super::site::Site;
use super::slice::Slice;
use crate::analysis::NumberUse;
use crate::nav::Clock;
use crate::scene::Repeat;
use crate::tree::{Hour, Incidental, Json};

#[derive(Default)]
pub struct TimeUse {
    /// The hours that are named, in order. Between two of them the hour makes no difference.
    hours: Vec<f64>,
    /// The days up to this one are told apart. It is 0 if none is.
    last_day: u64,
    /// After that, only their place in a cycle of so many counts. It is 0 if that does not.
    cycle: u64,
    /// The ticks since the game began that are named, in order.
    moments: Vec<u64>,
    /// The field of `world` that something reckons with, so that these may not be all that it tells apart.
    pub reckoned: Option<&'static str>,
}

impl TimeUse {
    pub fn of(slice: &Slice) -> Self {
        let clock = slice.units.stage.clock;
        let data = slice.data();
        let mut time = Self::default();
        for site in slice.sites() {
            if site.uses("hour") || site.clock.contains_key("hour") {
                time.add_hours(site);
                if site.is_open {
                    time.add_hours(&data);
                }
            }
            let is_entry = site.uses("hour") && !site.is_custom;
            if site.incidental == Some(Incidental::Time) {
                continue;
            } else if site.clock.contains_key("day") || (is_entry && !site.moduli.is_empty()) {
                time.add_days(site, is_entry);
            }
            for (field, usage) in &site.clock {
                let ticks = |number: &f64| {
                    if *field == "time" { clock.ticks_in(*number) } else { *number as u64 }
                };
                if matches!(*field, "time" | "tick") {
                    time.moments.extend(site.numbers.iter().map(ticks));
                }
                if *usage == NumberUse::Other {
                    time.reckoned = Some(field);
                }
            }
        }
        for event in slice.events.iter().map(|index| &slice.scene().events[*index]) {
            if event.repeat == Some(Repeat::Daily(true)) {
                time.hours.extend(
                    event
                        .time
                        .iter()
                        .chain(event.between.iter().flatten())
                        .map(|time| time.hours()),
                );
            }
        }
        time.hours.sort_by(f64::total_cmp);
        time.hours.dedup();
        time.moments.sort_unstable();
        time
    }

    fn add_hours(&mut self, site: &Site) {
        let written =
            site.words.iter().filter_map(|word| Hour::try_from(Json::from(word.as_str())).ok());
        let hours = site.numbers.iter().copied().chain(written.map(|hour| hour.value()));
        self.hours.extend(hours.filter(|hour| (0.0..=24.0).contains(hour)).map(|hour| hour % 24.0));
        // The hour falls back to 0 at midnight, so one that is compared with a single number changes there too.
        self.hours.extend(site.clock.contains_key("hour").then_some(0.0));
    }

    fn add_days(&mut self, site: &Site, is_entry: bool) {
        self.hours.push(0.0);
        for modulus in site.moduli.iter().map(|modulus| (*modulus as u64).max(1)) {
            let cycle = self.cycle.max(1);
            let multiples = (1..=modulus).map(|times| cycle.saturating_mul(times));
            self.cycle = multiples.take(1000).find(|days| days % modulus == 0).unwrap_or(u64::MAX);
        }
        let named = site.numbers.iter().filter(|number| !is_entry && !site.moduli.contains(number));
        self.last_day = named.fold(self.last_day, |last, number| last.max(*number as u64));
    }

    pub fn is_read(&self) -> bool {
        !self.hours.is_empty() || !self.moments.is_empty()
    }

    /// What can be told of this time.
    pub fn stretch(&self, clock: Clock) -> [u64; 4] {
        let hour = clock.hour();
        let passed = self.hours.partition_point(|named| *named <= hour);
        [
            passed.checked_rem(self.hours.len()).unwrap_or(0) as u64,
            clock.day().min(self.last_day + 1),
            clock.day().checked_rem(self.cycle).unwrap_or(0),
            self.moments.partition_point(|named| *named <= clock.game_tick()) as u64,
        ]
    }

    /// The game's tick at which the next stretch of the day begins, and that of the next moment which is named.
    pub fn next_changes(&self, clock: Clock) -> impl Iterator<Item = u64> {
        let hour = clock.hour();
        let next_hour = self
            .hours
            .iter()
            .copied()
            .find(|named| *named > hour)
            .or(self.hours.first().map(|first| first + 24.0));
        let next_moment = self.moments.iter().copied().find(|named| *named > clock.game_tick());
        next_hour
            .map(|next| clock.tick_of_hours(clock.hours() - hour + next))
            .into_iter()
            .chain(next_moment)
    }
}
