//! What the kit keeps of an agent, and what it tells a game when that changes.

use std::collections::BTreeMap;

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

/// A line or an option of a conversation, in the language that the game has set.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Saying {
    /// Its id in the sheets for translators, by which a game finds its voice file.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub id: Option<String>,
    /// The agent who speaks, or else the name that the line gives.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub speaker: Option<String>,
    /// The speaker's name as a player reads it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub name: Option<String>,
    /// The words, without their markup.
    pub text: String,
    /// The words in the language that they were written in.
    pub source: String,
    /// In the order in which they begin.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub markup: Vec<Span>,
    /// Without their `#`.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub tags: Vec<String>,
    /// False for an option that is shown and cannot be picked.
    pub available: bool,
    /// The name of the Yarn file in which it stands.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub file: Option<String>,
    /// Its line in that file.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub line: Option<u32>,
}

/// A stretch of a line that has markup, such as `[wave size=2]…[/wave]`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Span {
    /// The tag's name.
    pub name: String,
    /// The Unicode characters before it.
    pub position: usize,
    /// The characters in it.
    pub length: usize,
    /// Each is a text, a number, true or false.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub properties: BTreeMap<String, serde_json::Value>,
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
    /// It is told again when somebody joins.
    TalkBegin { agent: String, npc: String, talkers: Vec<String> },
    /// A line of the agent's conversation is to be shown.
    Line {
        agent: String,
        #[serde(flatten)]
        saying: Saying,
    },
    /// The agent's conversation waits for one of these answers. If none is available, it goes on as after a line.
    Options { agent: String, options: Vec<Saying> },
    /// The option at `index`, counted from 1, has been given as the answer.
    Answer {
        agent: String,
        index: usize,
        #[serde(flatten)]
        saying: Saying,
    },
    /// A line of the agent's bark has begun, and lasts so many seconds. Its speaker is asked to `say` it too.
    Bark {
        agent: String,
        seconds: f64,
        #[serde(flatten)]
        saying: Saying,
    },
    /// A command of the agent's conversation that no script and no tree runs. The conversation does not wait for it.
    Command { agent: String, text: String, file: String, line: u32 },
    /// For the debugger, which asks for it: the agent's conversation has come to this line, or has made a test there.
    #[doc(hidden)]
    Step {
        agent: String,
        file: String,
        line: u32,
        /// As it is written.
        test: Option<String>,
        #[serde(default)]
        holds: bool,
        /// It has failed since it is `once`, and has been passed before.
        #[serde(default)]
        is_spent: bool,
        /// Each variable or call that it has read, with its value.
        #[serde(default)]
        reads: Vec<(String, String)>,
    },
    /// The agent's conversation has ended, or been broken off.
    TalkEnd { agent: String, npc: String, talkers: Vec<String> },
    /// A saved game has been loaded, so list items and journals anew. Each claim and conversation that it holds is told next.
    Restored,
    /// Words are now shown in this language, or with none as they were written. List journals and names anew.
    Language { language: Option<String> },
}
