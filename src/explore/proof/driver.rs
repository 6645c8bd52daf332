//! Plays moves in a real game of the scene: in one that runs only a slice's trees, or in the whole.

use std::cell::RefCell;
use std::collections::{BTreeSet, HashMap};
use std::hash::{Hash, Hasher};
use std::rc::Rc;
use std::sync::Arc;

use rustc_hash::FxHasher;

use super::draws::Draws;
use super::inquiry::Inquiry;
use super::moves::{Act, Move};
use super::notes::{Fault, Notes};
use super::situation::{View, Viewer};
use crate::Error;
use crate::explore::sweep::place_of;
use crate::explore::{Cue, Input, Playthrough, PreparedScene, Run};
use crate::nav::{BodyId, Point};
use crate::sim::{Happening, Record, WorldState};

/// Ticks after which nothing more can come of a game in which nobody moves and no time runs.
const QUIET_TICKS: u64 = 3;
/// Seconds after which the player gives up on getting somewhere.
const LONGEST_WALK: f64 = 300.0;
/// Seconds without news after which a lull begins. A line of dialogue has been read by then.
const LULL: f64 = 1.55;
/// The most ticks between two looks at a game in which nothing is recorded.
const LONGEST_GAP: u64 = 256;

pub struct Driver<'a> {
    inquiry: &'a Inquiry,
    prepared: Arc<PreparedScene>,
    is_whole_scene: bool,
    pub keeps_deadlines: bool,
    viewer: Viewer<'a>,
    /// None before [`Act::Begin`].
    pub play: Option<Playthrough>,
    pub draws: Rc<RefCell<Draws>>,
    pub notes: Rc<Notes>,
    /// As of the last look.
    pub view: View,
    /// The surprises that come only once, and have.
    pub sprung: BTreeSet<usize>,
    /// Where the player has last gone, if that can be sensed.
    whereabouts: Option<String>,
    /// The tick up to which the last [`Act::Wait`] was going to last.
    pub waits_until: u64,
    /// The run has been ended, or has reached the proof's last tick.
    pub is_over: bool,
    /// Something has happened in the last move before the player had arrived.
    pub is_disturbed: bool,
    /// As in [`Move::lull`], of the last move.
    lull: [u32; 2],
    /// Stands for what was recorded in the last tick.
    last_steps: u64,
    /// How often each answer has been given in dialogues that are no part of the slice.
    asides: HashMap<String, u32>,
    /// What has happened, in words, if a story is being told.
    pub beats: Option<Vec<String>>,
}

impl<'a> Driver<'a> {
    pub fn new(inquiry: &'a Inquiry, is_whole_scene: bool) -> Self {
        let repertoire = &inquiry.repertoire;
        Self {
            inquiry,
            prepared: if is_whole_scene { &inquiry.plan.whole } else { &inquiry.prepared }.clone(),
            is_whole_scene,
            keeps_deadlines: false,
            viewer: Viewer::new(&inquiry.slice, repertoire),
            play: None,
            draws: Rc::new(RefCell::new(Draws::new(&inquiry.slice))),
            notes: Rc::default(),
            view: View::default(),
            sprung: BTreeSet::new(),
            whereabouts: None,
            waits_until: 0,
            is_over: false,
            is_disturbed: false,
            lull: [0; 2],
            last_steps: 0,
            asides: HashMap::new(),
            beats: None,
        }
    }

    /// Back to before [`Act::Begin`].
    pub fn reset(&mut self) {
        self.play = None;
        self.view = View::default();
        self.sprung.clear();
        self.whereabouts = None;
        self.is_over = false;
        self.asides.clear();
        self.draws.borrow_mut().decisions.clear();
    }

    /// While it is blind, it plays moves that have been played before, and notes nothing of them.
    pub fn set_blind(&mut self, is_blind: bool) {
        self.notes.is_blind.set(is_blind);
        self.draws.borrow_mut().is_blind = is_blind;
        if let Some(play) = &mut self.play {
            play.judge.remit.is_repeating = is_blind;
        }
    }

    pub fn now(&self) -> u64 {
        self.play.as_ref().map_or(0, |play| play.clock().tick)
    }

    /// What would replay the game up to now.
    pub fn run_so_far(&self) -> Run {
        let run = self.play.as_ref().map(Playthrough::run_so_far).unwrap_or_default();
        Run { decisions: self.draws.borrow().decisions.clone().into(), ..run }
    }

    pub fn player(&self) -> Option<BodyId> {
        let world = self.play.as_ref()?.world();
        world.find(self.inquiry.plan.player_name.as_ref()?).filter(|id| world[*id].is_alive())
    }

    /// Whether the dialogue that this agent is in belongs to the slice.
    fn is_own_dialogue(&self, id: BodyId) -> bool {
        let is_ours = |play: &Playthrough| {
            let (owner, brain) = play.simulation.dialogue_owner(id)?;
            let entry = self.inquiry.slice.units.entry_of(&play.world()[owner].name)?;
            Some(
                self.inquiry.slice.agents[entry]
                    .trees
                    .contains(play.simulation.brains(owner)[brain].tree()),
            )
        };
        !self.is_whole_scene || self.play.as_ref().and_then(is_ours).unwrap_or(false)
    }

    fn world_says(&self, test: impl FnOnce(&WorldState, BodyId) -> bool) -> bool {
        self.play
            .as_ref()
            .zip(self.player())
            .is_some_and(|(play, player)| test(&play.world(), player))
    }

    /// Whether the player is in one of the slice's dialogues.
    pub fn is_held(&self) -> bool {
        self.world_says(|world, player| world[player].held)
            && self.player().is_some_and(|player| self.is_own_dialogue(player))
    }

    /// Who is asked in the player's dialogue, and the answers on offer.
    pub fn question(&self) -> Option<(String, Vec<String>)> {
        let player = self.player().filter(|_| self.is_held())?;
        let world = self.play.as_ref()?.world();
        let dialogue = world
            .dialogues
            .iter()
            .find(|dialogue| dialogue.is_asking() && dialogue.talkers.contains(&player))?;
        Some((world[dialogue.agent].name.to_string(), dialogue.choices.clone()))
    }

    /// Returns the move with all that it has come to.
    pub fn play(&mut self, next: &Move) -> Move {
        self.draws.borrow_mut().begin_move(&next.picks);
        self.is_disturbed = false;
        self.lull = next.lull;
        let began = self.now();
        if let Err(fatal) = self.act(next) {
            let words = format!("the run was ended: {fatal}");
            self.notes.add_fault(Fault {
                place: "the run".to_owned(),
                words,
                agent: None,
                node: None,
            });
            self.is_over = true;
        }
        let ticks = (self.now() - began).try_into().unwrap_or(u32::MAX);
        Move { act: next.act.clone(), picks: self.draws.borrow().picks(), ticks, lull: self.lull }
    }

    pub fn look(&mut self) -> Result<(), Error> {
        let Some(play) = &self.play else { return Ok(()) };
        let talkers = Vec::from_iter(play.world().dialogues.iter().map(|dialogue| dialogue.agent));
        let own = Vec::from_iter(talkers.into_iter().filter(|agent| self.is_own_dialogue(*agent)));
        let mut view = self.viewer.look(play, &own)?;
        view.add((&self.sprung, &self.whereabouts));
        for (_, _, deadline) in play.judge.unmet().filter(|_| self.keeps_deadlines) {
            view.add_due(deadline);
        }
        self.view = view;
        Ok(())
    }

    fn act(&mut self, next: &Move) -> Result<(), Error> {
        let inquiry = self.inquiry;
        match &next.act {
            Act::Begin => self.begin()?,
            Act::Wait | Act::WaitOn => {
                let last_due = self.view.due.map_or(0, |[_, last]| last + QUIET_TICKS);
                self.waits_until =
                    if next.act == Act::Wait { last_due } else { last_due.min(self.waits_until) };
                if next.ticks == 0 {
                    return self.wait_for_a_change();
                }
                let began = self.now();
                let [before, lull] = next.lull.map(u64::from);
                self.run_until(began + before)?;
                self.pass(lull);
                self.run_until(began + u64::from(next.ticks))?;
            }
            Act::Interact(name) => self.interact(name, false)?,
            Act::InteractTwice(name) => self.interact(name, true)?,
            Act::Walk(index) => {
                let spot = &inquiry.repertoire.spots[*index];
                self.finish_asides()?;
                self.tell_of_player(|| spot.words.clone());
                self.give(Input::GoTo(spot.at));
                self.walk(&spot.words, |world, player| {
                    world[player].motion.is_some() && world[player].mover.is_none()
                })?;
            }
            Act::Press(key) => {
                self.tell_of_player(|| format!("presses {key}"));
                self.give(Input::Key(key.to_string()));
                self.tick()?;
            }
            Act::Answer(choice, _) => self.answer(*choice)?,
            Act::Surprise(index) => {
                let surprise = &inquiry.plan.surprises[*index];
                self.tell(|| surprise.words());
                // A save that has changed nothing may as well still be to come.
                let before = (surprise.save && !surprise.again)
                    .then(|| self.look().map(|()| self.view.key()))
                    .transpose()?;
                self.give(Input::Surprise(surprise.clone()));
                self.tick()?;
                if before.is_some() {
                    self.look()?;
                }
                if !surprise.again && before != Some(self.view.key()) {
                    self.sprung.insert(*index);
                }
            }
            Act::Event(event) => {
                let clock = self.play.as_ref().map(|play| play.clock().at(self.now() + 1));
                let title = inquiry.slice.scene().events[*event].title();
                self.tell(|| format!("{title} comes at {}", clock.unwrap_or_default()));
                self.give(Input::Reschedule { event: *event, tick: self.now() + 1 });
                self.tick()?;
            }
        }
        if self.notes.is_blind.get() { Ok(()) } else { self.look() }
    }

    fn begin(&mut self) -> Result<(), Error> {
        let inquiry = self.inquiry;
        let mut cues = vec![Cue { tick: 0, input: Input::AskDesigner(true) }];
        cues.extend(
            inquiry
                .slice
                .units
                .has_stand_ins
                .then_some(Cue { tick: 0, input: Input::StandIn(true) }),
        );
        let run =
            Run { cues: cues.into(), ..inquiry.plan.run.afresh(self.prepared.project.clone()) };
        let draws = self.draws.clone();
        if self.is_whole_scene {
            let bodies = inquiry.slice.scene().agents.iter().flat_map(|agent| agent.names());
            draws.borrow_mut().counted =
                Some(bodies.map(|name| self.counted_brains(&name)).collect());
        }
        let mut play = Playthrough::start(
            &self.prepared,
            run,
            Some(Rc::new(move |drawn| draws.borrow_mut().decide(drawn))),
        )?;
        let is_ours = |rule: &usize| inquiry.goals.iter().any(|goal| goal.rule == Some(*rule));
        play.judge.remit.ignored =
            (0..inquiry.plan.rules.len()).filter(|rule| !is_ours(rule)).collect();
        play.judge.remit.waives_deadlines = !self.keeps_deadlines;
        play.judge.remit.is_repeating = self.notes.is_blind.get();
        self.notes.attach(&play.simulation);
        self.play = Some(play);
        self.tick().map(drop)
    }

    /// For each brain of a body in the whole scene, whether it belongs to the slice.
    fn counted_brains(&self, body: &str) -> Vec<bool> {
        let slice = &self.inquiry.slice;
        let Some(entry) = slice.units.entry_of(body) else { return Vec::new() };
        slice
            .units
            .agent(entry)
            .trees
            .iter()
            .map(|tree| slice.agents[entry].trees.contains(tree))
            .collect()
    }

    /// It takes effect in the next tick, just as it does when the run is replayed.
    fn give(&mut self, input: Input) {
        if let Some(play) = &mut self.play {
            let tick = play.clock().tick;
            Arc::make_mut(&mut play.run.cues).push(Cue { tick, input });
        }
    }

    fn tell(&mut self, words: impl FnOnce() -> String) {
        if let Some(beats) = &mut self.beats {
            beats.push(words());
        }
    }

    fn tell_of_player(&mut self, words: impl FnOnce() -> String) {
        let inquiry = self.inquiry;
        self.tell(|| {
            format!("{} {}", inquiry.plan.player_name.as_deref().unwrap_or_default(), words())
        });
    }

    fn sleep(&mut self, limit: u64) {
        let inquiry = self.inquiry;
        if let Some(play) = self.play.as_mut().filter(|_| inquiry.may_sleep) {
            play.simulation.sleep(limit.min(inquiry.plan.last_tick));
        }
    }

    fn run_until(&mut self, end: u64) -> Result<(), Error> {
        while self.now() < end && !self.is_over {
            self.sleep(end);
            self.tick()?;
        }
        Ok(())
    }

    fn pass(&mut self, ticks: u64) {
        if let Some(play) = &mut self.play {
            play.simulation.pass(ticks);
        }
    }

    /// Nothing has happened for a while, so nothing will until the next time is due, though some test is still being
    /// asked. A story is played out in full, since it must replay.
    fn pass_lull(&mut self, began: u64, end: u64) {
        let first_due = self.view.due.map_or(u64::MAX, |[first, _]| first);
        let ticks = first_due
            .min(end)
            .min(self.inquiry.plan.last_tick)
            .saturating_sub(self.now() + QUIET_TICKS);
        let is_sure = self.inquiry.may_pass_lulls
            && !self.is_whole_scene
            && !self.view.is_busy
            && !self.draws.borrow().has_any();
        if is_sure
            && ticks > 0
            && let (Ok(before), Ok(length)) = ((self.now() - began).try_into(), ticks.try_into())
        {
            self.lull = [before, length];
            self.pass(ticks);
        }
    }

    fn wait_for_a_change(&mut self) -> Result<(), Error> {
        let key = self.view.key();
        let began = self.now();
        let clock = self.inquiry.slice.units.stage.clock;
        let end = |driver: &Self| {
            let patience =
                if driver.view.is_busy { clock.ticks_in(clock.day_seconds) } else { QUIET_TICKS };
            driver.waits_until.max(began + patience)
        };
        let mut gap = 1;
        let mut next_look = began + 1;
        let mut put_off = 0;
        let mut last_news = began;
        while !self.is_over {
            let has_news = self.tick()?;
            let now = self.now();
            if has_news {
                last_news = now;
            }
            // The end of a walk or a dialogue is heard in the next tick, and only that is worth a look.
            if self.is_an_end_on_its_way() && put_off < QUIET_TICKS && !self.notes.has_fault() {
                put_off += 1;
                next_look = now;
                continue;
            }
            if has_news || now >= next_look || now >= end(self) {
                self.look()?;
                if self.view.key() != key || self.notes.has_fault() || now >= end(self) {
                    break;
                }
                put_off = 0;
                gap = if has_news { 1 } else { LONGEST_GAP.min(gap * 2) };
                next_look = self.view.due.map_or(u64::MAX, |[first, _]| first).min(now + gap);
                if now >= last_news + clock.ticks_in(LULL) {
                    self.pass_lull(began, end(self));
                }
            }
            self.sleep(self.view.due.map_or(u64::MAX, |[first, _]| first).min(end(self)));
        }
        Ok(())
    }

    /// Whether one of the slice's nodes is about to hear how what it began has ended.
    fn is_an_end_on_its_way(&self) -> bool {
        let Some(play) = &self.play else { return false };
        let outbox = play.simulation.state.env.outbox.borrow();
        let is_ours = |to, ticket| self.inquiry.slice.holds(&play.simulation, to, ticket);
        outbox
            .iter()
            .any(|pending| pending.ticket.is_some_and(|ticket| is_ours(pending.to, ticket)))
    }

    /// Sees the player through any dialogue that is no part of the slice.
    fn finish_asides(&mut self) -> Result<(), Error> {
        let end = self.now() + self.inquiry.slice.units.stage.clock.ticks_in(LONGEST_WALK);
        while self.world_says(|world, player| world[player].held)
            && !self.is_held()
            && self.now() < end
            && !self.is_over
        {
            self.tick()?;
        }
        Ok(())
    }

    /// Runs until the player has arrived, has given up or is drawn into a dialogue, and one tick more in which that is heard.
    fn walk(
        &mut self,
        goal: &str,
        is_on_his_way: impl Fn(&WorldState, BodyId) -> bool,
    ) -> Result<(), Error> {
        self.walk_up(goal, is_on_his_way)?;
        self.tick().map(drop)
    }

    fn walk_up(
        &mut self,
        goal: &str,
        is_on_his_way: impl Fn(&WorldState, BodyId) -> bool,
    ) -> Result<(), Error> {
        let end = self.now() + self.inquiry.slice.units.stage.clock.ticks_in(LONGEST_WALK);
        let is_timed = self.view.due.is_some() || self.view.is_busy;
        self.tick()?;
        while self.world_says(&is_on_his_way) && !self.is_over {
            if self.is_held() || self.now() >= end {
                self.give(Input::Steer(Point::ZERO));
                break;
            }
            self.is_disturbed |= self.tick()? && is_timed;
        }
        self.is_disturbed |= self.view.due.is_some_and(|[first, _]| first <= self.now());
        if !self.inquiry.slice.ranges.is_empty() {
            self.whereabouts = Some(goal.to_owned());
        }
        Ok(())
    }

    fn interact(&mut self, word: &str, is_twice: bool) -> Result<(), Error> {
        self.finish_asides()?;
        let Some(play) = &self.play else { return Ok(()) };
        let world = play.world();
        let of_that_kind = world
            .nav
            .bodies()
            .filter(|body| body.is_alive() && body.kind() == word)
            .min_by_key(|body| body.id);
        let name = of_that_kind.map_or(word, |body| &body.name).to_owned();
        let is_item = world.prop_named(&name).is_some_and(|prop| {
            matches!(world.prop_specs[prop].purpose, crate::scene::Purpose::Item { .. })
        });
        let is_gone = is_item && world.prop_named(&name).is_some_and(|prop| !world.is_there(prop));
        drop(world);
        if is_gone {
            return self.tick().map(drop);
        }
        let again = if is_twice { ", and at once again" } else { "" };
        self.tell_of_player(|| {
            format!("{} {name}{again}", if is_item { "picks up" } else { "goes to" })
        });
        self.give(Input::Interact(name.clone()));
        self.walk_up(word, |world, player| world.is_on_errand(player))?;
        if is_twice {
            self.give(Input::Interact(name));
            self.walk_up(word, |world, player| world.is_on_errand(player))?;
        }
        self.tick().map(drop)
    }

    fn answer(&mut self, choice: usize) -> Result<(), Error> {
        if let Some((agent, choices)) =
            self.question().filter(|(_, choices)| choice < choices.len())
        {
            self.tell_of_player(|| format!("answers “{}”", choices[choice]));
            self.give(Input::Answer { agent, choice });
        }
        let is_answered = |world: &WorldState, player| {
            world
                .dialogues
                .iter()
                .any(|dialogue| dialogue.answer.is_some() && dialogue.talkers.contains(&player))
        };
        self.tick()?;
        while self.world_says(is_answered) && !self.is_over {
            self.is_disturbed |= self.tick()? && self.view.due.is_some();
        }
        self.tick().map(drop)
    }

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
            let choice = match is_own {
                true if is_players => continue,
                true => self.draws.borrow_mut().answer(choices.len()),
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
    fn tick(&mut self) -> Result<bool, Error> {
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
            self.note_faults(&records);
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

    fn note_faults(&mut self, records: &[Record]) {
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
