//! A slice of a scene as a model for the search.

use std::cell::Cell;
use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::rc::Rc;

use super::driver::Driver;
use super::goal::Aim;
use super::inquiry::Inquiry;
use super::moves::{Act, Move};
use super::notes::{Fault, MoveNotes};
use super::search::{Description, Model, Outcome, Retiming};
use super::site::Part;
use super::talk::{Hearing, labels_of};
use crate::scene::{Count, Purpose};
use crate::{JournalEntry, QuestStatus};

/// The ways in which one move may go, with all its draws, before no more are tried.
const MOST_VARIANTS: usize = 20_000;

/// The values that are followed of one thing that nothing keeps within bounds.
const MOST_VALUES: usize = 200;

/// A stage's words may hold a count, so there may be no end to them.
const MOST_STAGES: usize = 1000;

/// How things stand with one goal in a situation.
#[derive(Clone, Copy, Default)]
pub struct Standing {
    pub is_met: bool,
    pub status: QuestStatus,
    /// Of a quest: the place of its stage in [`Game::stages`].
    pub stage: u32,
}

/// What a move has done for the goals.
#[derive(Clone, Default, PartialEq)]
pub struct Effect {
    /// It is a surprise that was only suggested, and so no way to finish anything.
    pub is_suggested: bool,
    /// The places of the faults that have shown.
    pub faults: Box<[String]>,
    /// The goals whose quests have been done or have ended in it, however they stand afterwards.
    pub done: Box<[usize]>,
    pub ended: Box<[usize]>,
    /// For a goal about farming, what it has gained, unless that is 0. None if it has cost something that the key does not show.
    pub gains: Box<[(usize, Option<f64>)]>,
}

impl Effect {
    pub fn gain(&self, goal: usize) -> Option<f64> {
        self.gains.iter().find(|(own, _)| *own == goal).map_or(Some(0.0), |(_, gain)| *gain)
    }
}

pub struct Game<'a> {
    inquiry: &'a Inquiry,
    pub driver: Driver<'a>,
    pub has_suggested_surprises: bool,
    /// Each status and stage that some quest has been seen in.
    pub stages: Vec<(QuestStatus, String)>,
    /// Each goal whose quest has gone from one of these to another, with the places of the two.
    pub steps: BTreeSet<(usize, u32, u32)>,
    /// Those of the last move.
    pub faults: Vec<Fault>,
    /// By the key of a situation, how many variants its moves have had.
    variants: HashMap<u64, usize>,
    /// The retimings that have been handed out: by the key before the wait, the move that is put off, and their numbers.
    retimed: HashSet<(u64, Act, usize)>,
    /// The values that each unbounded thing has had.
    values: HashMap<String, HashSet<u64>>,
    /// Why the search may miss something. The flag can be read while the search has the game.
    pub doubts: Vec<String>,
    pub has_doubt: Rc<Cell<bool>>,
}

impl<'a> Game<'a> {
    pub fn new(inquiry: &'a Inquiry, is_whole_scene: bool) -> Self {
        Self {
            inquiry,
            driver: Driver::new(inquiry, is_whole_scene),
            has_suggested_surprises: true,
            stages: Vec::new(),
            steps: BTreeSet::new(),
            faults: Vec::new(),
            variants: HashMap::new(),
            retimed: HashSet::new(),
            values: HashMap::new(),
            doubts: Vec::new(),
            has_doubt: Rc::default(),
        }
    }

    /// From now on, notes what is said in the slice's conversations.
    pub fn listen(&self) {
        let Inquiry { plan, slice, .. } = self.inquiry;
        if !slice.talk.titles.is_empty() {
            let hearing = Hearing::new(plan.whole.project.dialogue(), &slice.talk);
            self.driver.notes.hearing.replace(Some(hearing));
        }
    }

    pub fn entry(&self, agent: &str, quest: &str) -> Option<JournalEntry> {
        let world = self.driver.play.as_ref()?.world();
        world.agents[world.ever_named(agent)?.index()].belongings.entry(quest).cloned()
    }

    /// The agent's items, and the numbers on his blackboard.
    pub fn counts(&self, agent: &str) -> BTreeMap<Count, f64> {
        let Some(play) = &self.driver.play else { return BTreeMap::new() };
        let world = play.world();
        let Some(id) = world.ever_named(agent) else { return BTreeMap::new() };
        let items = world.agents[id.index()].belongings.items.iter();
        let mut counts = BTreeMap::from_iter(
            items.map(|(item, count)| (Count::Item(item.clone()), *count as f64)),
        );
        for (key, value) in
            play.simulation.state.env.blackboard(id).pairs::<mlua::Value, mlua::Value>().flatten()
        {
            if let Some((key, number)) =
                key.as_string().zip(value.as_f64().or(value.as_i64().map(|whole| whole as f64)))
            {
                counts.insert(Count::Key(key.to_string_lossy()), number);
            }
        }
        counts
    }

    fn place_of_stage(&mut self, status: QuestStatus, words: &str) -> u32 {
        let stage =
            (status, if status == QuestStatus::Waiting { String::new() } else { words.to_owned() });
        let known = self.stages.iter().position(|known| *known == stage);
        if known.is_none() && self.stages.len() < MOST_STAGES {
            self.stages.push(stage);
        }
        known.unwrap_or(self.stages.len() - 1) as u32
    }

    fn standing(&mut self, goal: usize) -> Standing {
        let goal = &self.inquiry.goals[goal];
        let Some(play) = &self.driver.play else { return Standing::default() };
        let is_met = match &goal.aim {
            Aim::Quest { agent, quest, .. } => {
                let entry = self.entry(agent, quest).unwrap_or_default();
                let stage = self.place_of_stage(entry.status, &entry.stage);
                return Standing {
                    is_met: entry.status == QuestStatus::Done,
                    status: entry.status,
                    stage,
                };
            }
            Aim::CanLeaveTalk => !self.driver.is_held(),
            _ => !play.judge.unmet().any(|(rule, ..)| Some(rule) == goal.rule),
        };
        Standing { is_met, ..Standing::default() }
    }

    fn player_moves(&self) -> Vec<Act> {
        let Some((play, player)) = self.driver.play.as_ref().zip(self.driver.player()) else {
            return Vec::new();
        };
        let Inquiry { repertoire, slice, .. } = self.inquiry;
        let mut acts =
            Vec::from_iter(repertoire.keys.iter().map(|key| Act::Press(key.as_str().into())));
        if self.driver.is_held() {
            if let Some((_, dialogue)) = self.driver.question() {
                let labels = labels_of(&dialogue);
                let time_runs = self.driver.view.is_busy || !self.driver.view.dues.is_empty();
                let choices = slice.choices_to_try(&dialogue, time_runs).into_iter();
                acts.extend(
                    choices.map(|choice| Act::Answer(choice, labels[choice].as_str().into())),
                );
            }
            return acts;
        }
        let world = play.world();
        for body in world.bodies().filter(|body| body.is_alive()) {
            if let Some(entry) =
                slice.units.entry_of(&body.name).filter(|entry| repertoire.agents.contains(entry))
            {
                let act = Act::Interact(if slice.units.is_template(entry) {
                    body.kind().into()
                } else {
                    body.name.clone()
                });
                if !acts.contains(&act) {
                    acts.push(act);
                }
            }
        }
        acts.extend(repertoire.at_hand(repertoire.props.iter().copied(), &world));
        for (index, spot) in repertoire.spots.iter().enumerate() {
            let is_in = |zone: &String| world.nav.landmarks.zones[zone].contains(world[player].at);
            if spot.zone.as_ref().is_none_or(|(zone, from_inside)| is_in(zone) == *from_inside) {
                acts.push(Act::Walk(index));
            }
        }
        acts
    }

    fn world_moves(&self) -> Vec<Act> {
        let Inquiry { plan, slice, surprises, .. } = self.inquiry;
        let can_come = |index: &&usize| {
            !self.driver.sprung.contains(index)
                && (self.has_suggested_surprises || !plan.is_suggested(**index))
        };
        let events = slice.events.iter().filter(|event| self.can_bring_forward(**event));
        surprises
            .iter()
            .filter(can_come)
            .map(|index| Act::Surprise(*index))
            .chain(events.map(|event| Act::Event(*event)))
            .collect()
    }

    /// Whether the next tick lies in the window of the scene's event with this index.
    pub fn can_bring_forward(&self, event: usize) -> bool {
        self.driver.play.as_ref().is_some_and(|play| {
            let next_tick = play.clock().game_tick() + 1;
            let mut windows = play.simulation.state.calendar.windows.iter();
            windows.any(|window| window.event == event && window.first <= next_tick)
        })
    }

    /// What the goals look at in a move's beginning: each one's quest, and its agent's counts.
    fn before(&self) -> Vec<(JournalEntry, BTreeMap<Count, f64>)> {
        let of = |aim: &Aim| match aim {
            Aim::Quest { agent, quest, .. } => {
                (self.entry(agent, quest).unwrap_or_default(), BTreeMap::new())
            }
            Aim::NoFarming { agent, .. } => (JournalEntry::default(), self.counts(agent)),
            _ => Default::default(),
        };
        self.inquiry.goals.iter().map(|goal| of(&goal.aim)).collect()
    }

    fn effect_of(
        &mut self,
        act: &Act,
        before: Vec<(JournalEntry, BTreeMap<Count, f64>)>,
        notes: MoveNotes,
    ) -> Effect {
        self.faults = notes.faults;
        let mut done = Vec::new();
        let mut ended = Vec::new();
        let mut gains = Vec::new();
        for (index, (goal, (entry, counts))) in self.inquiry.goals.iter().zip(before).enumerate() {
            match &goal.aim {
                Aim::Quest { agent, quest, is_optional } => {
                    let mut status = entry.status;
                    let mut stage = self.place_of_stage(status, &entry.stage);
                    for (_, _, next, words) in notes
                        .stages
                        .iter()
                        .filter(|(whose, which, ..)| whose == agent && which == quest)
                    {
                        let next_stage = self.place_of_stage(*next, words);
                        self.steps.insert((
                            index,
                            std::mem::replace(&mut stage, next_stage),
                            next_stage,
                        ));
                        done.extend((*next == QuestStatus::Done).then_some(index));
                        ended.extend((*next != QuestStatus::Active).then_some(index));
                        let is_undone = status == QuestStatus::Done
                            && matches!(next, QuestStatus::Failed | QuestStatus::Abandoned);
                        if is_undone && !is_optional {
                            self.faults.push(Fault {
                                place: goal.rule.map(Fault::place_of_rule).unwrap_or_default(),
                                words: format!(
                                    "{} was done, and is now {}",
                                    self.title(agent, quest),
                                    next.word()
                                ),
                                agent: Some(agent.clone()),
                                node: None,
                            });
                        }
                        status = *next;
                    }
                }
                Aim::NoFarming { agent, count } => {
                    gains.extend(
                        Some((index, self.gain(agent, count, &counts)))
                            .filter(|(_, gain)| *gain != Some(0.0)),
                    );
                }
                _ => {}
            }
        }
        Effect {
            is_suggested: matches!(act, Act::Surprise(index) if self.inquiry.plan.is_suggested(*index)),
            faults: self.faults.iter().map(|fault| fault.place.clone()).collect(),
            done: done.into(),
            ended: ended.into(),
            gains: gains.into(),
        }
    }

    /// What the journal calls the quest.
    pub fn title(&self, agent: &str, quest: &str) -> String {
        self.entry(agent, quest)
            .map(|entry| entry.title)
            .filter(|title| !title.is_empty())
            .unwrap_or_else(|| quest.to_owned())
    }

    /// A loss that the key shows needs no looking at: no round of moves gets back to the same key without making it good.
    fn gain(&self, agent: &str, farmed: &Count, before: &BTreeMap<Count, f64>) -> Option<f64> {
        let slice = &self.inquiry.slice;
        let scope = &slice.agents[slice.units.entry_of(agent)?];
        let after = self.counts(agent);
        let of = |counts: &BTreeMap<Count, f64>, count| counts.get(count).copied().unwrap_or(0.0);
        let is_shown = |count: &Count, amount: f64| match count {
            Count::Item(item) => {
                scope.items.contains(item) && amount <= slice.ceiling(Part::Item, item)
            }
            Count::Key(key) => {
                scope.keys.contains(key) && amount.abs() <= slice.ceiling(Part::Key, key)
            }
        };
        let is_lost = |count| {
            count != farmed
                && of(&after, count) < of(before, count)
                && !is_shown(count, of(before, count))
        };
        (!before.keys().chain(after.keys()).any(is_lost))
            .then(|| of(&after, farmed) - of(before, farmed))
    }

    fn variants_of(&mut self, from: u64, next: &Move) -> Vec<Move> {
        if matches!(next.act, Act::Dawdle(_)) {
            return Vec::new();
        }
        let mut picks = self.driver.draws.borrow().variants();
        if !picks.is_empty() {
            let count = self.variants.entry(from).or_default();
            *count += picks.len();
            if *count > MOST_VARIANTS {
                picks.clear();
                self.doubt(format!(
                    "only {MOST_VARIANTS} ways of the draws in one move were tried"
                ));
            }
        }
        let act = if next.is_wait() { Act::Wait } else { next.act.clone() };
        let mut variants =
            Vec::from_iter(picks.into_iter().map(|picks| Move { picks, ..act.clone().into() }));
        if let Act::Interact(name) = &next.act
            && next.picks.is_empty()
            && next.ticks == 0
            && !self
                .inquiry
                .slice
                .units
                .stage
                .props
                .iter()
                .any(|prop| *prop.name == **name && matches!(prop.purpose, Purpose::Item { .. }))
        {
            variants.push(Act::InteractTwice(name.clone()).into());
        }
        variants
    }

    /// Of the move that has just been played from this situation, in which `dues` were pending.
    fn retimings(&mut self, from: u64, played: &Move, dues: &BTreeSet<u64>) -> Vec<Retiming<Move>> {
        let has_led_on =
            matches!(played.act, Act::Wait | Act::WaitOn) && self.driver.view.key() != from;
        let Some(chain) = self.driver.chain.clone().filter(|_| has_led_on) else {
            return Vec::new();
        };
        let now = self.driver.now();
        let all = chain.retimings([now - u64::from(played.ticks), now], dues).into_iter();
        all.filter(|(number, _)| self.retimed.insert((from, chain.act.clone(), *number)))
            .map(|(_, own)| own)
            .collect()
    }

    /// Notes the present values of what has no bounds. False if one is a value too many.
    fn admits_values(&mut self) -> bool {
        let mut endless = None;
        for (what, value) in std::mem::take(&mut self.driver.view.unbounded) {
            let seen = self.values.entry(what.clone()).or_default();
            if seen.len() < MOST_VALUES {
                seen.insert(value);
            } else if !seen.contains(&value) {
                endless = Some(what);
            }
        }
        let Some(what) = endless else { return true };
        self.doubt(format!("{what} has more than the {MOST_VALUES} values that were followed"));
        false
    }

    fn doubt(&mut self, words: String) {
        self.has_doubt.set(true);
        if !self.doubts.contains(&words) {
            self.doubts.push(words);
        }
    }
}

impl Model for Game<'_> {
    type Move = Move;
    type Mark = Box<[Standing]>;
    type Effect = Effect;

    fn replay(&mut self, moves: &[Move]) -> u64 {
        self.driver.reset();
        self.driver.set_blind(true);
        for next in moves {
            self.driver.play(next);
        }
        self.driver.set_blind(false);
        self.driver.is_over |= self.driver.look().is_err();
        self.driver.notes.take_move();
        self.driver.view.key()
    }

    fn play(&mut self, next: &Move) -> Outcome<Move, Effect> {
        let from = self.driver.view.key();
        let before = self.before();
        let dues = self.driver.view.dues.clone();
        // A count that has only just reached its ceiling may fall below it, where a larger one would not.
        let is_saturated = self.driver.view.excess > 1.0;
        let played = self.driver.play(next);
        let mut notes = self.driver.notes.take_move();
        let Inquiry { repertoire, slice, .. } = self.inquiry;
        let tested = std::mem::take(&mut notes.items_tested);
        let put_off = repertoire
            .put_off
            .iter()
            .copied()
            .filter(|prop| tested.contains(&slice.units.stage.props[*prop].kind));
        let wanted = self
            .driver
            .play
            .as_ref()
            .map(|play| repertoire.at_hand(put_off, &play.world()))
            .unwrap_or_default();
        let effect = self.effect_of(&next.act, before, notes);
        let doubt = self.driver.draws.borrow_mut().doubt.take();
        let hidden =
            self.driver.view.has_hidden_state.then(|| {
                "a script keeps a coroutine, or more than can be looked through".to_owned()
            });
        for words in doubt.into_iter().chain(hidden) {
            self.doubt(words);
        }
        // What follows a move may depend on when that was made, and so is waited for after each move that leads here.
        let is_fresh_wait = matches!(next.act, Act::Wait | Act::WaitOn) && next.ticks == 0;
        let waits_on =
            (is_fresh_wait || played.slack > 0) && self.driver.now() < self.driver.waits_until;
        // A run that has ended by itself is a situation of its own, from which nothing leads on.
        let is_cut = (self.driver.is_over || !self.admits_values()) && effect.faults.is_empty();
        Outcome {
            key: (!is_cut).then(|| if self.driver.is_over { 1 } else { self.driver.view.key() }),
            variants: self.variants_of(from, next),
            retimings: self.retimings(from, &played, &dues),
            wanted: wanted.into_iter().map(Move::from).collect(),
            sequel: (waits_on && !self.driver.is_over).then(|| Act::WaitOn.into()),
            is_disturbed: self.driver.is_disturbed || is_saturated,
            played,
            effect,
        }
    }

    fn describe(&mut self) -> Description<Move, Self::Mark> {
        let mark = (0..self.inquiry.goals.len()).map(|goal| self.standing(goal)).collect();
        let driver = &self.driver;
        let is_free = driver.player().is_some() && !driver.is_held();
        let acts = match &driver.play {
            _ if driver.is_over => Vec::new(),
            None => vec![Act::Begin],
            // Waiting uses time up, and so comes last.
            Some(_) => [self.world_moves(), self.player_moves(), vec![Act::Wait]].concat(),
        };
        let is_timeless = driver.view.dues.is_empty()
            && !driver.view.is_busy
            && self.inquiry.plan.last_tick == u64::MAX;
        Description {
            moves: acts.into_iter().map(Move::from).collect(),
            facts: driver.view.facts.clone(),
            mark,
            is_free,
            is_restful: is_free && is_timeless && driver.view.excess <= 0.0,
        }
    }

    fn afresh(played: &Move) -> Move {
        played.afresh()
    }

    fn cost(played: &Move) -> u32 {
        match played.act {
            Act::Begin | Act::Wait | Act::WaitOn | Act::Dawdle(_) => 1,
            Act::InteractTwice(_) => 150,
            Act::Surprise(_) => 120,
            _ => 100,
        }
    }
}
