//! What an agent carries, and its journal of quests. A game keeps both itself, so a brain's save has neither.

use std::collections::BTreeMap;
use std::sync::Arc;

use crate::nav::BodyId;
use crate::sim::WorldState;

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Belongings {
    /// How many of each kind; never 0.
    pub items: BTreeMap<String, u64>,
    pub journal: Vec<JournalEntry>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum QuestStatus {
    /// It has not been offered, or not accepted.
    #[default]
    Waiting,
    Active,
    Done,
    Failed,
    Abandoned,
}

impl QuestStatus {
    pub const ALL: [Self; 5] =
        [Self::Waiting, Self::Active, Self::Done, Self::Failed, Self::Abandoned];

    pub fn word(self) -> &'static str {
        ["waiting", "active", "done", "failed", "abandoned"][self as usize]
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct JournalEntry {
    pub quest: String,
    /// Empty until a stage gives one.
    pub title: String,
    pub status: QuestStatus,
    pub stage: String,
    pub objectives: Vec<Objective>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Objective {
    pub text: String,
    pub have: u64,
    pub need: u64,
}

impl WorldState {
    pub fn carries(&self, id: BodyId, item: &str) -> u64 {
        self.agents[id.index()].belongings.items.get(item).copied().unwrap_or(0)
    }

    /// A count below 0 takes items away. False, and nothing changes, if the agent has too few.
    pub fn add_items(&mut self, id: BodyId, item: &str, count: i64) -> bool {
        let Some(total) = self.carries(id, item).checked_add_signed(count) else { return false };
        let items = &mut Arc::make_mut(&mut self.agents[id.index()].belongings).items;
        items.remove(item);
        items.extend((total > 0).then(|| (item.to_owned(), total)));
        true
    }

    /// The agent's entry for the quest, which is added as waiting if there is none.
    pub fn journal_entry(&mut self, id: BodyId, quest: &str) -> &mut JournalEntry {
        let journal = &mut Arc::make_mut(&mut self.agents[id.index()].belongings).journal;
        let place = journal.iter().position(|entry| entry.quest == quest).unwrap_or(journal.len());
        journal.extend(
            (place == journal.len())
                .then(|| JournalEntry { quest: quest.to_owned(), ..JournalEntry::default() }),
        );
        &mut journal[place]
    }
}
