//! The world's picture of the kit, which is kept up from the kit's changes. Bodies, the window and the tools go by it.

use std::collections::BTreeMap;
use std::sync::Arc;

use crate::nav::{BodyId, Point, angle_of};
use crate::sim::WorldState;
use crate::{Change, JournalEntry, Saying};

/// Seconds for which a dialogue's line stands in its bubble.
const LINE_SECONDS: f64 = 1.5;

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Belongings {
    /// How many of each kind; never 0.
    pub items: BTreeMap<String, u64>,
    /// It also lists, as waiting, each quest that the agent's trees name and that has not begun.
    pub journal: Vec<JournalEntry>,
}

impl Belongings {
    pub fn entry(&self, quest: &str) -> Option<&JournalEntry> {
        self.journal.iter().find(|entry| entry.quest == quest)
    }
}

/// A claim that has been given its turn.
pub struct Claim {
    id: u64,
    pub prop: usize,
    /// Where its place at the thing is, unless it still queues.
    pub seat: Option<Point>,
}

/// One that has begun.
#[derive(Clone, Debug, PartialEq)]
pub struct Dialogue {
    pub agent: BodyId,
    pub npc: BodyId,
    pub talkers: Vec<BodyId>,
    /// The latest line. It stays while options follow it.
    pub line: Option<Arc<Saying>>,
    /// There are none until they are offered. Some may not be available.
    pub options: Arc<[Saying]>,
    /// The words of those that are available, as they were written.
    pub choices: Vec<String>,
    /// The choice that has been picked, counted from 0, while its line is still being read.
    pub answer: Option<usize>,
}

impl Dialogue {
    pub fn is_asking(&self) -> bool {
        !self.choices.is_empty() && self.answer.is_none()
    }

    /// Whether it waits for an answer, and this agent is in it. The player answers even if another has begun it.
    pub fn asks(&self, id: BodyId) -> bool {
        self.is_asking() && self.talkers.contains(&id)
    }

    /// The options that can be picked, in the order of `choices`.
    pub fn available(&self) -> impl Iterator<Item = &Saying> {
        self.options.iter().filter(|option| option.available)
    }

    fn set_options(&mut self, options: &[Saying]) {
        let available = options.iter().filter(|option| option.available);
        self.choices = available.map(|option| option.source.clone()).collect();
        self.options = options.into();
        self.answer = None;
    }

    /// The number by which the kit knows a choice: its place among all the options, counted from 1.
    pub fn option_number(&self, choice: usize) -> Option<usize> {
        let available = self.options.iter().zip(1..).filter(|(option, _)| option.available);
        available.map(|(_, number)| number).nth(choice)
    }
}

impl WorldState {
    pub fn carries(&self, id: BodyId, item: &str) -> u64 {
        self.agents[id.index()].belongings.items.get(item).copied().unwrap_or(0)
    }

    pub fn belongings_mut(&mut self, id: BodyId) -> &mut Belongings {
        self.belongings_revision += 1;
        Arc::make_mut(&mut self.agents[id.index()].belongings)
    }

    /// Each takes the place of the entry for its quest.
    pub fn show_quests(&mut self, id: BodyId, entries: Vec<JournalEntry>) {
        let journal = &mut self.belongings_mut(id).journal;
        for entry in entries {
            match journal.iter_mut().find(|known| known.quest == entry.quest) {
                Some(known) => *known = entry,
                None => journal.push(entry),
            }
        }
    }

    /// Follows a change of items, claims or conversations. One of an agent or a thing that the scene lacks is left out.
    pub fn mirror(&mut self, change: &Change) -> Option<()> {
        match change {
            Change::Item { agent, item, count, .. } => {
                let items = &mut self.belongings_mut(self.ever_named(agent)?).items;
                match count {
                    0 => items.remove(item),
                    _ => items.insert(item.clone(), *count),
                };
            }
            Change::Claim { agent, claim, thing, turn, x, y } => {
                let id = self.ever_named(agent)?;
                let seat = (*turn == 0).then(|| Point::new(*x, *y));
                let prop = self.prop_named(thing)?;
                self.forget_claim(id, *claim);
                *self.props[prop].count_of(seat) += 1;
                self.agents[id.index()].claims.push(Claim { id: *claim, prop, seat });
                self.claimants.insert(id);
            }
            Change::Release { agent, claim, .. } => {
                self.forget_claim(self.ever_named(agent)?, *claim)
            }
            Change::TalkBegin { agent, npc, talkers } => {
                let talkers = talkers.iter().filter_map(|name| self.ever_named(name)).collect();
                let agent = self.ever_named(agent)?;
                self.begin_dialogue(agent, self.ever_named(npc).unwrap_or(agent), talkers);
            }
            Change::Line { agent, saying } => {
                self.show_in_bubble(saying);
                let dialogue = self.dialogue_of(agent)?;
                dialogue.line = Some(saying.clone().into());
                dialogue.set_options(&[]);
            }
            Change::Options { agent, options } => self.dialogue_of(agent)?.set_options(options),
            Change::Answer { agent, saying, .. } => {
                self.show_in_bubble(saying);
                self.dialogue_of(agent)?.set_options(&[]);
            }
            Change::Bark { seconds, saying, .. } => {
                let clock = self.nav.clock;
                let until = clock.tick.saturating_add(clock.ticks_in(*seconds));
                self.barks.retain(|(said, until)| *until > clock.tick && said.id != saying.id);
                self.barks.push((saying.clone().into(), until));
            }
            Change::TalkEnd { agent, .. } => {
                let id = self.ever_named(agent)?;
                let place = self.dialogues.iter().position(|dialogue| dialogue.agent == id)?;
                for talker in self.dialogues.remove(place).talkers {
                    self[talker].held = false;
                }
            }
            Change::Restored => self.clear_mirror(),
            _ => {}
        }
        Some(())
    }

    fn show_in_bubble(&mut self, saying: &Saying) {
        if let Some(speaker) = saying.speaker.as_ref().and_then(|name| self.ever_named(name)) {
            self.say(speaker, saying.text.as_str().into(), LINE_SECONDS);
        }
    }

    fn dialogue_of(&mut self, agent: &str) -> Option<&mut Dialogue> {
        let id = self.ever_named(agent)?;
        self.dialogues.iter_mut().find(|dialogue| dialogue.agent == id)
    }

    fn begin_dialogue(&mut self, agent: BodyId, npc: BodyId, talkers: Vec<BodyId>) {
        for talker in &talkers {
            self[*talker].held = true;
        }
        if let Some(known) = self.dialogues.iter_mut().find(|dialogue| dialogue.agent == agent) {
            known.talkers = talkers;
            return;
        }
        if agent != npc {
            let between = self[npc].at - self[agent].at;
            self[agent].heading = angle_of(between);
            self[npc].heading = angle_of(-between);
        }
        self.dialogues.push(Dialogue {
            agent,
            npc,
            talkers,
            line: None,
            options: Arc::default(),
            choices: Vec::new(),
            answer: None,
        });
    }

    fn forget_claim(&mut self, id: BodyId, claim: u64) {
        let claims = &mut self.agents[id.index()].claims;
        let Some(place) = claims.iter().position(|own| own.id == claim) else { return };
        let Claim { prop, seat, .. } = claims.remove(place);
        *self.props[prop].count_of(seat) -= 1;
        if claims.is_empty() {
            self.claimants.remove(&id);
            self[id].at_thing = false;
        }
    }

    fn clear_mirror(&mut self) {
        self.dialogues.clear();
        for id in (0..self.agents.len() as u32).map(BodyId) {
            while let Some(claim) = self.agents[id.index()].claims.last() {
                self.forget_claim(id, claim.id);
            }
            self[id].held = false;
            let belongings = self.belongings_mut(id);
            belongings.items.clear();
            for entry in &mut belongings.journal {
                *entry =
                    JournalEntry { quest: std::mem::take(&mut entry.quest), ..Default::default() };
            }
        }
    }
}
