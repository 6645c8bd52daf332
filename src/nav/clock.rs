//! Ticks, seconds and the time of day.

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Clock {
    /// Ticks begun so far; the first is 1.
    pub tick: u64,
    /// Ticks of the game that this run has not played: those before the save that it began from, and those that were skipped.
    pub skipped: u64,
    /// Ticks of this run in which the clock stood still, before any stop that still lasts.
    pub stood: u64,
    /// The last tick that the game has counted, while the clock stands still.
    pub stopped_at: Option<u64>,
    /// Seconds in a tick.
    pub step: f64,
    /// The hour before the first tick.
    pub start: f64,
    /// Seconds in a day.
    pub day_seconds: f64,
    /// A tick is a turn.
    pub turn_based: bool,
    /// People are shown seconds, and not the time of day.
    pub in_seconds: bool,
    /// The ticks are a game's, of whose hours nothing is known.
    pub is_foreign: bool,
}

impl Default for Clock {
    fn default() -> Self {
        Self {
            tick: 0,
            skipped: 0,
            stood: 0,
            stopped_at: None,
            step: 0.05,
            start: 8.0,
            day_seconds: 240.0,
            turn_based: false,
            in_seconds: false,
            is_foreign: false,
        }
    }
}

/// Drops the rounding error of a few operations, so that 18:00 is 18 and not 17.999….
fn tidy(value: f64) -> f64 {
    (value * 1e9).round() / 1e9
}

impl Clock {
    pub fn foreign() -> Self {
        Self { turn_based: true, is_foreign: true, ..Self::default() }
    }

    pub fn at(self, tick: u64) -> Self {
        Self { tick, ..self }
    }

    /// Whether people are shown the time of day, rather than seconds, turns or ticks.
    pub fn shows_hours(&self) -> bool {
        !self.turn_based && !self.in_seconds
    }

    /// Seconds of the wall clock that a tick takes in the preview.
    pub fn pace(&self) -> f64 {
        if self.turn_based { 0.25 } else { self.step }
    }

    /// The tick as the game counts it, from its very beginning.
    pub fn game_tick(&self) -> u64 {
        let counted = self.tick.min(self.stopped_at.unwrap_or(u64::MAX));
        counted.saturating_sub(self.stood).saturating_add(self.skipped)
    }

    /// The tick of this run in which the game's count reaches this, if the clock runs from now on.
    pub fn tick_of_game_tick(&self, game_tick: u64) -> u64 {
        game_tick.saturating_sub(self.skipped).saturating_add(self.restarted().stood)
    }

    /// The same clock, which counts no further tick.
    pub fn stopped(self) -> Self {
        Self { stopped_at: self.stopped_at.or(Some(self.tick)), ..self }
    }

    /// The same clock, which counts again from the next tick on.
    pub fn restarted(self) -> Self {
        let stood = self.tick.saturating_sub(self.stopped_at.unwrap_or(self.tick));
        Self { stood: self.stood + stood, stopped_at: None, ..self }
    }

    /// Seconds since the game's very beginning.
    pub fn time(&self) -> f64 {
        self.seconds_in(self.game_tick())
    }

    pub fn seconds_in(&self, ticks: u64) -> f64 {
        tidy(ticks as f64 * self.step)
    }

    /// The same clock, before the first tick of a run that begins so many seconds and [`hours`](Self::hours) into a game.
    pub fn resumed(self, seconds: f64, hours: f64) -> Self {
        let skipped = (seconds / self.step).round() as u64;
        let clock = Self { tick: 0, skipped, stood: 0, stopped_at: None, ..self };
        // The two differ if the scene's clock has been changed since.
        let drift = hours - clock.hours();
        if drift.abs() < 1e-6 { clock } else { Self { start: self.start + drift, ..clock } }
    }

    /// Hours since the midnight before the first tick.
    pub fn hours(&self) -> f64 {
        tidy(self.start + self.game_tick() as f64 * self.step * 24.0 / self.day_seconds)
    }

    pub fn hour(&self) -> f64 {
        tidy(self.hours() % 24.0)
    }

    /// Counts from 1.
    pub fn day(&self) -> u64 {
        ((self.hours() / 24.0) as u64).saturating_add(1)
    }

    /// The fewest ticks that take at least `seconds`.
    pub fn ticks_in(&self, seconds: f64) -> u64 {
        tidy(seconds / self.step).ceil() as u64
    }

    /// The first game tick at or after so many hours from the midnight before the first tick.
    pub fn tick_of_hours(&self, hours: f64) -> u64 {
        self.ticks_in((hours - self.start) * self.day_seconds / 24.0).max(1)
    }
}

/// `Day 1 08:30`, `12.35 s`, `Turn 12` or `Tick 12`.
impl std::fmt::Display for Clock {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        if self.turn_based {
            return write!(
                f,
                "{} {:>4}",
                if self.is_foreign { "Tick" } else { "Turn" },
                self.game_tick()
            );
        }
        if self.in_seconds {
            let decimals = if self.step < 0.01 { 4 } else { 2 };
            return write!(f, "{:.decimals$} s", self.time());
        }
        let minutes = (self.hour() * 60.0 + 1e-6) as u32;
        write!(f, "Day {} {:02}:{:02}", self.day(), minutes / 60, minutes % 60)
    }
}
