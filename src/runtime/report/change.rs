//! What the kit keeps of an agent, and what it tells a game when that changes.

use serde::{Deserialize, Serialize};

/// How a quest stands in an agent's journal.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum QuestStatus {
    /// It has not been offered, or not accepted.
    #[default]
    Waiting,
    /// It has begun.
    Active,
    /// It has ended well.
    Done,
    /// It has ended badly.
    Failed,
    /// The agent has given it up.
    Abandoned,
}

impl QuestStatus {
    /// Every status.
    pub const ALL: [Self; 5] =
        [Self::Waiting, Self::Active, Self::Done, Self::Failed, Self::Abandoned];

    /// The word by which scripts know it.
    pub fn word(self) -> &'static str {
        ["waiting", "active", "done", "failed", "abandoned"][self as usize]
    }

    /// The status that scripts know by this word.
    pub fn from_word(word: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|status| status.word() == word)
    }
}

/// One quest of an agent's journal.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct JournalEntry {
    /// The name by which trees know it.
    pub quest: String,
    /// Empty until a stage gives one.
    pub title: String,
    /// How it stands.
    pub status: QuestStatus,
    /// What the journal says of it now.
    pub stage: String,
    /// In the order in which they were added.
    pub objectives: Vec<Objective>,
}

/// Something to be counted in a quest's present stage.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Objective {
    /// What the journal says.
    pub text: String,
    /// The count so far.
    pub have: u64,
    /// The count at which it is reached.
    pub need: u64,
}

/// Something that has changed in the kit. Agents and things go by their names.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
#[non_exhaustive]
pub enum Change {
    /// The agent now carries `count` of the item, which is `change` more than before.
    Item { agent: String, item: String, count: u64, change: i64 },
    /// A quest has entered the journal, or has a new status, title or stage. A new status or stage clears its objectives.
    Quest { agent: String, quest: String, status: QuestStatus, title: String, stage: String },
    /// An objective has been added, or has a new count.
    Objective { agent: String, quest: String, text: String, have: u64, need: u64 },
    /// The claim with this number has a place at the thing if `turn` is 0, and otherwise that turn in its queue.
    /// The agent is to stand at `x` and `y`.
    Claim { agent: String, claim: u64, thing: String, turn: u32, x: f64, y: f64 },
    /// That claim has let go of the thing.
    Release { agent: String, claim: u64, thing: String },
    /// A conversation of the agent's has begun. The `talkers` should stand still until it ends.
    TalkBegin { agent: String, npc: String, talkers: Vec<String> },
    /// A line of the agent's conversation is to be shown.
    Line { agent: String, speaker: String, text: String },
    /// The agent's conversation waits for one of these answers.
    Options { agent: String, options: Vec<String> },
    /// The option at `index`, counted from 1, has been given as the answer.
    Answer { agent: String, index: usize, text: String },
    /// The agent's conversation has ended, or been broken off.
    TalkEnd { agent: String, npc: String, talkers: Vec<String> },
    /// A saved game has been loaded, so list items and journals anew. Each claim and conversation that it holds is told next.
    Restored,
    /// Words are now shown in this language, or with none as they were written. List journals and names anew.
    Language { language: Option<String> },
}
