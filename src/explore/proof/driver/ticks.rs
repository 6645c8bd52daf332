//! One tick of a proof's game, and what is noted and told of it.

use std::hash::{Hash, Hasher};

use rustc_hash::FxHasher;

use super::Driver;
use crate::Error;
use crate::explore::Input;
use crate::explore::proof::notes::Fault;
use crate::explore::sweep::place_of;
use crate::sim::{Happening, Record};

impl Driver<'_> {
    /// Gives the answers that are not the player's to give, and puts each event off to the end of its window. Bringing
    /// it forward from there is a move.
    fn tend(&mut self) {
        let Some(play) = &self.play else { return };
        let clock = play.clock();
        let windows = play.simulation.state.calendar.windows.iter();
        let early = windows.filter(|window| {
            window.drawn != window.last && self.inquiry.slice.events.contains(&window.event)
        });
        let mut inputs = Vec::from_iter(early.map(|window| Input::Reschedule {
            event: window.event,
            tick: window.last - clock.skipped,
        }));
        let asking = Vec::from_iter(
            play.world().dialogues.iter().filter(|dialogue| dialogue.is_asking()).cloned(),
        );
        let names = Vec::from_iter(
            asking.iter().map(|dialogue| play.world()[dialogue.agent].name.to_string()),
        );
        for (dialogue, agent) in asking.into_iter().zip(names) {
            let is_players = self.player().is_some_and(|player| dialogue.talkers.contains(&player));
            let is_own = self.is_own_dialogue(dialogue.agent);
            let choices = &dialogue.choices;
            let slice = &self.inquiry.slice;
            let choice = match is_own {
                true if !slice.is_real_question(&dialogue) => 0,
                true if is_players => continue,
                true => {
                    let tried = slice.choices_to_try(&dialogue, false);
                    tried[self.draws.borrow_mut().answer(tried.len())]
                }
                false => (0..choices.len())
                    .rev()
                    .min_by_key(|choice| self.asides.get(&choices[*choice]))
                    .unwrap_or(0),
            };
            if !is_own {
                *self.asides.entry(choices[choice].clone()).or_default() += 1;
            }
            if is_own || is_players {
                self.tell(|| format!("{agent} answers “{}”", choices[choice]));
            }
            inputs.push(Input::Answer { agent, choice });
        }
        for input in inputs {
            self.give(input);
        }
    }

    /// True if something was recorded, and not just what was in the tick before.
    pub(super) fn tick(&mut self) -> Result<bool, Error> {
        self.is_over |= self.now() >= self.inquiry.plan.last_tick;
        if self.is_over {
            return Ok(false);
        }
        self.tend();
        let Some(play) = &mut self.play else { return Ok(false) };
        play.step()?;
        let records = play.take_records();
        let steps = steps_in(&records);
        let has_news =
            std::mem::replace(&mut self.last_steps, steps) != steps && !records.is_empty();
        self.draws.borrow_mut().end_tick(steps);
        if self.is_whole_scene {
            self.count_newcomers();
        }
        if !self.notes.is_blind.get() {
            self.note_faults_and_deaths(&records);
            self.tell_twists(&records);
        }
        Ok(has_news)
    }

    fn count_newcomers(&mut self) {
        let Some(play) = &self.play else { return };
        let mut draws = self.draws.borrow_mut();
        let Some(counted) = &mut draws.counted else { return };
        let newcomers = Vec::from_iter(
            play.world().bodies().skip(counted.len()).map(|body| self.counted_brains(&body.name)),
        );
        counted.extend(newcomers);
    }

    fn note_faults_and_deaths(&mut self, records: &[Record]) {
        for Record { agent, what, .. } in records {
            let agent = agent.as_deref().map(str::to_owned);
            match what {
                Happening::Error(error) => self.notes.add_fault(Fault {
                    place: place_of(error),
                    words: error.to_string(),
                    agent,
                    node: error.node.as_ref().map(|node| (node.tree.clone(), node.id.clone())),
                }),
                Happening::Broken { rule, words } => self.notes.add_fault(Fault {
                    place: Fault::place_of_rule(*rule),
                    words: words.clone(),
                    agent,
                    node: None,
                }),
                Happening::Event { name, .. } if name == "Died" => {
                    self.tell(|| format!("{} dies", agent.unwrap_or_default()))
                }
                _ => {}
            }
        }
    }

    fn tell_twists(&mut self, records: &[Record]) {
        let twists = std::mem::take(&mut self.draws.borrow_mut().twists);
        let Some((play, beats)) = self.play.as_ref().zip(self.beats.as_mut()) else { return };
        for twist in twists {
            let Some(agent) = twist.agent.map(|id| play.world()[id].name.clone()) else {
                beats.push(twist.words);
                continue;
            };
            let entered = records
                .iter()
                .rev()
                .filter(|record| record.agent.as_ref() == Some(&agent))
                .find_map(|record| match &record.what {
                    Happening::Enter(node) => Some(format!(
                        ", and leads to “{}”",
                        self.inquiry.plan.card(&node.tree, &node.id)
                    )),
                    _ => None,
                });
            beats.push(format!("for {agent}, {}{}", twist.words, entered.unwrap_or_default()));
        }
    }
}

/// Stands for the nodes that have begun or ended, and the events that have come.
fn steps_in(records: &[Record]) -> u64 {
    let mut hasher = FxHasher::default();
    for record in records {
        match &record.what {
            Happening::Enter(node) | Happening::Exit(node, _) => {
                (&record.agent, &node.id).hash(&mut hasher)
            }
            Happening::Event { name, .. } => (&record.agent, name).hash(&mut hasher),
            other => std::mem::discriminant(other).hash(&mut hasher),
        }
    }
    hasher.finish()
}
