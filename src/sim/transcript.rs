//! Records what is said and done in conversations.

use super::{Environment, Happening};
use crate::tree::Json;
use crate::{Change, Saying};

impl Environment {
    fn record_talk(&self, agent: &str, words: String) {
        let id = self.world.borrow().ever_named(agent);
        self.record(id, Happening::Talk(words));
    }

    /// A line that no agent speaks is read by the one who holds the conversation.
    fn record_line(&self, agent: &str, line: &Saying) {
        let is_agent = |name: &&str| self.world.borrow().ever_named(name).is_some();
        match line.speaker.as_deref().filter(is_agent) {
            Some(speaker) => self.record_talk(speaker, format!("says “{}”", line.text)),
            None => {
                let lead = line.name.as_ref().map(|name| format!("{name}: ")).unwrap_or_default();
                self.record_talk(agent, format!("reads “{lead}{}”", line.text));
            }
        }
    }

    pub(super) fn transcribe(&self, change: &Change) {
        match change {
            Change::Line { agent, saying } | Change::Bark { agent, saying, .. } => {
                self.record_line(agent, saying)
            }
            Change::Answer { agent, saying, .. } if saying.file.is_some() => {
                let is_agent = |name: &&str| self.world.borrow().ever_named(name).is_some();
                let speaker = saying.speaker.as_deref().filter(is_agent).unwrap_or(agent);
                self.record_talk(speaker, format!("answers “{}”", saying.text));
            }
            // A drawn dialogue ends with an event that has the answer as it was written.
            Change::Answer { agent, saying, .. } if saying.text != saying.source => {
                self.record_talk(agent, format!("says “{}”", saying.text));
            }
            Change::Command { agent, text, .. } => {
                self.record_talk(agent, format!("tells the game <<{text}>>"));
            }
            _ => {}
        }
    }

    /// `data` is that of the conversation's `DialogFinish`.
    pub(super) fn transcribe_end(&self, agent: &str, data: &Json) {
        if data["broken_off"] == true {
            let cause = data["cause"].as_str().unwrap_or("one of the talkers is gone");
            self.record_talk(agent, format!("has a conversation broken off: {cause}"));
        }
    }
}
