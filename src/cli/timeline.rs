//! A timeline as `run` and `show` print it.

use std::fmt::Display;
use std::io::Write;

use super::warn;
use crate::nav::Clock;
use crate::preview::{Log, Record, Topic};

pub struct Timeline<W> {
    log: Log,
    clock: Clock,
    out: W,
}

impl<W: Write> Timeline<W> {
    pub fn new(clock: Clock, out: W) -> Self {
        Self { log: Log::default(), clock, out }
    }

    pub fn line(&mut self, when: impl Display, who: &str, words: &str) {
        // Nobody may be reading, as after `| head`; a trace and the exit code still count.
        let _ = writeln!(self.out, "{}", printable(&format!("{when}  {who:<10}  {words}")));
    }

    pub fn add(&mut self, record: &Record) {
        if let Some(entry) =
            self.log.add(record).filter(|entry| entry.topic != Topic::Error).cloned()
        {
            let lead = if entry.topic == Topic::Print { "prints: " } else { "" };
            let (when, who) = (self.clock.at(entry.tick), entry.agent.as_deref().unwrap_or(""));
            self.line(when, who, &format!("{lead}{}", entry.text));
        }
    }

    /// Lists each error once, with its count. True if there were none.
    pub fn finish(&mut self) -> bool {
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
fn printable(text: &str) -> String {
    text.replace(|letter: char| letter.is_control() && !matches!(letter, '\n' | '\t'), "\u{fffd}")
}
