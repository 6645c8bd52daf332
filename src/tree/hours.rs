//! Times of day, and the hours of a schedule's entries.

use serde::{Deserialize, Serialize};

use super::{Json, Node};

/// Written `"08:30"`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "tools", derive(schemars::JsonSchema))]
#[serde(try_from = "String", into = "String")]
pub struct TimeOfDay {
    pub minutes: u32,
}

impl TimeOfDay {
    pub fn hours(self) -> f64 {
        f64::from(self.minutes) / 60.0
    }
}

impl TryFrom<String> for TimeOfDay {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        let parts = text
            .trim()
            .split_once(':')
            .and_then(|(h, m)| Some((h.parse::<u8>().ok()?, m.parse::<u8>().ok()?)));
        match parts {
            Some((hours @ 0..24, minutes @ 0..60) | (hours @ 24, minutes @ 0)) => {
                Ok(Self { minutes: u32::from(hours) * 60 + u32::from(minutes) })
            }
            _ => Err(format!("\"{text}\" is not a time of day such as \"08:30\"")),
        }
    }
}

impl From<TimeOfDay> for String {
    fn from(time: TimeOfDay) -> Self {
        format!("{:02}:{:02}", time.minutes / 60, time.minutes % 60)
    }
}

/// A time of day in either of its forms, `"08:30"` or `8.5`. A save keeps the form that was written.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "Json", into = "Json")]
pub enum Hour {
    Clock(TimeOfDay),
    Number(serde_json::Number),
}

impl Hour {
    /// Whether the hour is in a span that includes its start, and may cross midnight.
    pub(crate) fn is_between(hour: f64, from: f64, to: f64) -> bool {
        if from <= to { from <= hour && hour < to } else { hour >= from || hour < to }
    }

    pub fn at_minute(minutes: u32) -> Self {
        Self::Clock(TimeOfDay { minutes })
    }

    /// From 0 to 24. A clock time is rounded down to nine places, so that any clock has reached it
    /// at that very minute, however that clock rounds.
    pub fn value(&self) -> f64 {
        match self {
            Self::Clock(time) => (f64::from(time.minutes) * 1e9 / 60.0).floor() / 1e9,
            Self::Number(number) => number.as_f64().unwrap_or(0.0),
        }
    }

    pub fn minute(&self) -> u32 {
        (self.value() * 60.0).round() as u32
    }
}

impl TryFrom<Json> for Hour {
    type Error = String;

    fn try_from(data: Json) -> Result<Self, String> {
        match data {
            Json::String(text) => text.try_into().map(Self::Clock),
            Json::Number(number)
                if number.as_f64().is_some_and(|hour| (0.0..=24.0).contains(&hour)) =>
            {
                Ok(Self::Number(number))
            }
            other => Err(format!(
                "{other} is not a time of day such as \"08:30\", or a number from 0 to 24"
            )),
        }
    }
}

impl From<Hour> for Json {
    fn from(hour: Hour) -> Self {
        match hour {
            Hour::Clock(time) => String::from(time).into(),
            Hour::Number(number) => number.into(),
        }
    }
}

impl std::fmt::Display for Hour {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&String::from(TimeOfDay { minutes: self.minute() }))
    }
}

pub const DAY_MINUTES: u32 = 24 * 60;
pub const WEEKDAYS: [&str; 7] = ["Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun"];

impl Node {
    /// As an entry of a schedule: the minute of the day at which it begins, and how many it lasts.
    pub fn span(&self) -> (u32, u32) {
        let [from, to] = self
            .hours
            .as_ref()
            .map_or([0, DAY_MINUTES], |hours| hours.each_ref().map(Hour::minute));
        (from, if from <= to { to - from } else { DAY_MINUTES - from + to })
    }

    /// Whether the entry has a stretch that begins on this weekday, from 1 to 7.
    pub fn begins_on(&self, weekday: u8) -> bool {
        self.days.as_ref().is_none_or(|days| days.contains(&weekday))
    }

    /// The minutes of the week that the entry's stretches hold.
    pub fn week_minutes(&self) -> impl Iterator<Item = usize> {
        let (from, length) = self.span();
        let starts = (1..=7)
            .filter(|day| self.begins_on(*day))
            .map(move |day| u32::from(day - 1) * DAY_MINUTES + from);
        starts.flat_map(move |start| {
            (start..start + length).map(|minute| (minute % (7 * DAY_MINUTES)) as usize)
        })
    }

    /// `12:00–13:00`, with its days and `once` where it has them.
    pub fn hours_words(&self) -> String {
        let hours =
            self.hours.as_ref().map_or("all day".to_owned(), |[from, to]| format!("{from}–{to}"));
        let names = WEEKDAYS.into_iter().zip(1..).filter(|(_, day)| self.begins_on(*day));
        let days =
            self.days.as_ref().map(|_| Vec::from_iter(names.map(|(name, _)| name)).join(" "));
        Vec::from_iter([hours].into_iter().chain(days).chain(self.once.then(|| "once".to_owned())))
            .join(", ")
    }
}
