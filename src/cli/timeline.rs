//! A timeline as `run` and `show` print it.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::fmt::Display;
use std::io::Write;

use super::warn;
use crate::debug::{Added, AgentLine, Log, Topic};
use crate::nav::Clock;
use crate::sim::{Happening, Record};

pub struct TextTimeline<W> {
    log: Log,
    pub clock: Clock,
    out: W,
    /// The tick of the last record.
    tick: u64,
    /// For each agent and line that still comes round in every tick: the last of those, and how often it was left out.
    repeats: BTreeMap<AgentLine, (u64, u64)>,
}

impl<W: Write> TextTimeline<W> {
    pub fn new(clock: Clock, out: W) -> Self {
        Self { log: Log::default(), clock, out, tick: 0, repeats: BTreeMap::new() }
    }

    pub fn line(&mut self, when: impl Display, who: &str, words: &str) {
        let when = when.to_string();
        // The console keeps its failures for the exit code.
        let _ = writeln!(self.out, "{when:>9}  {:<10}  {}", printable(who), printable(words));
    }

    pub fn add(&mut self, record: &Record) {
        if matches!(record.what, Happening::Final { .. }) {
            self.count_repeats(u64::MAX);
        } else if std::mem::replace(&mut self.tick, record.tick) != record.tick {
            self.count_repeats(record.tick.saturating_sub(1));
        }
        match self.log.add(record) {
            Added::Line(entry) if entry.topic != Topic::Error => {
                let lead = if entry.topic == Topic::Print { "prints: " } else { "" };
                let words = format!("{lead}{}", entry.text);
                self.line(
                    self.clock.at(record.tick),
                    record.agent.as_deref().unwrap_or(""),
                    &words,
                );
            }
            Added::Repeat(words) => {
                let (last, count) = self.repeats.entry((record.agent.clone(), words)).or_default();
                *last = record.tick;
                *count += 1;
            }
            Added::Line(_) | Added::Nothing => {}
        }
    }

    /// Says how often each line was left out that last came before this tick.
    pub fn count_repeats(&mut self, tick: u64) {
        let ended = Vec::from_iter(self.repeats.extract_if(.., |_, (last, _)| *last < tick));
        for ((agent, words), (last, count)) in ended {
            let times =
                if count == 1 { "once more".to_owned() } else { format!("{count} more times") };
            let words = format!("{words} ({times}, once in each tick up to this one)");
            self.line(self.clock.at(last), agent.as_deref().unwrap_or(""), &words);
        }
    }

    /// Lists each error once, with its count. True if there were none.
    pub fn finish(&mut self) -> bool {
        self.count_repeats(u64::MAX);
        let _ = self.out.flush();
        for entry in self.log.errors() {
            let times = if entry.count > 1 {
                format!("{} times, from ", entry.count)
            } else {
                String::new()
            };
            warn(format_args!(
                "error: {} [{times}{}]",
                printable(&entry.text),
                self.clock.at(entry.tick)
            ));
        }
        self.log.errors().is_empty()
    }
}

/// Without the codes that would give a terminal orders.
fn printable(text: &str) -> Cow<'_, str> {
    let is_order = |letter: char| letter.is_control() && !matches!(letter, '\n' | '\t');
    if text.contains(is_order) { text.replace(is_order, "\u{fffd}").into() } else { text.into() }
}
