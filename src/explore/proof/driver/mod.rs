//! Plays moves in a real game of the scene: in one that runs only a slice's trees, or in the whole.

mod player;
mod ticks;
mod waits;

use std::cell::RefCell;
use std::collections::{BTreeSet, HashMap};
use std::rc::Rc;
use std::sync::Arc;

use super::draws::Draws;
use super::inquiry::Inquiry;
use super::moves::{Act, Move};
use super::notes::{Fault, Notes};
use super::situation::{View, Viewer};
use super::talk::labels_of;
use super::timing::{Chain, set_going};
use crate::Error;
use crate::explore::{Cue, Input, Playthrough, PreparedScene, Run};
use crate::nav::BodyId;
use crate::scene::DIALOGUE_TREE;
use crate::sim::{Dialogue, WorldState};

pub struct Driver<'a> {
    inquiry: &'a Inquiry,
    prepared: Arc<PreparedScene>,
    is_whole_scene: bool,
    pub keeps_deadlines: bool,
    pub viewer: Viewer<'a>,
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
    /// The tick up to which the last [`Act::Wait`] was going to last, or what the last move has set going does.
    pub waits_until: u64,
    /// The run has been ended, or has reached the proof's last tick.
    pub is_over: bool,
    /// Something has happened in the last move before the player had arrived.
    pub is_disturbed: bool,
    pub chain: Option<Chain>,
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
            chain: None,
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
        self.chain = None;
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
            let slice = &self.inquiry.slice;
            let entry = slice.units.entry_of(&play.world()[owner].name)?;
            let tree = play.simulation.brains(owner)[brain].tree();
            if tree != DIALOGUE_TREE {
                return Some(slice.agents[entry].trees.contains(tree));
            }
            let talks = slice.talks(&play.simulation).ok()?;
            Some(
                talks.iter().any(|talk| talk.runs_command || (talk.is_held && talk.agent == owner)),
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

    /// Who is asked in the player's dialogue, if that waits for an answer which can make a difference.
    pub fn question(&self) -> Option<(String, Dialogue)> {
        let player = self.player().filter(|_| self.is_held())?;
        let world = self.play.as_ref()?.world();
        let dialogue = world.dialogues.iter().find(|dialogue| dialogue.asks(player))?;
        let is_real = self.inquiry.slice.is_real_question(dialogue);
        is_real.then(|| (world[dialogue.agent].name.to_string(), dialogue.clone()))
    }

    /// The place among the choices on offer of the one with this label, which had the place `index` when it was listed.
    pub fn place_of_choice(&self, index: usize, label: &str) -> Option<usize> {
        let labels = labels_of(&self.question()?.1);
        let has_stayed = labels.get(index).is_some_and(|own| own == label);
        if has_stayed { Some(index) } else { labels.iter().position(|own| own == label) }
    }

    /// Returns the move with all that it has come to.
    pub fn play(&mut self, next: &Move) -> Move {
        self.draws.borrow_mut().begin_move(&next.picks);
        self.is_disturbed = false;
        self.lull = next.lull;
        let began = self.now();
        let mut slack = match next.act {
            _ if self.notes.is_blind.get() => next.slack,
            Act::Interact(_)
            | Act::InteractTwice(_)
            | Act::Walk(_)
            | Act::Press(_)
            | Act::Answer(..) => {
                let slack = self.view.first_due().map_or(0, |due| due.saturating_sub(began));
                slack.try_into().unwrap_or(0)
            }
            _ => 0,
        };
        let before = (slack > 0 && !self.notes.is_blind.get()).then(|| self.view.clone());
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
        if let Some(before) = before {
            match set_going(&before, &self.view) {
                Some(end) => self.waits_until = end,
                None => slack = 0,
            }
        }
        let picks = self.draws.borrow().picks();
        let played = Move { act: next.act.clone(), picks, ticks, lull: self.lull, slack };
        self.chain = Chain::after(self.chain.take(), &played, began);
        played
    }

    pub fn look(&mut self) -> Result<(), Error> {
        let Some(play) = &self.play else { return Ok(()) };
        let talkers = Vec::from_iter(play.world().dialogues.iter().map(|dialogue| dialogue.agent));
        let own = Vec::from_iter(talkers.into_iter().filter(|agent| self.is_own_dialogue(*agent)));
        let mut view = self.viewer.look(play, &own)?;
        view.add((&self.sprung, &self.whereabouts));
        for (_, _, deadline) in play.judge.unmet().filter(|_| self.keeps_deadlines) {
            view.dues.insert(deadline);
        }
        self.view = view;
        Ok(())
    }

    fn act(&mut self, next: &Move) -> Result<(), Error> {
        let inquiry = self.inquiry;
        match &next.act {
            Act::Begin => self.begin()?,
            Act::Wait | Act::WaitOn | Act::Dawdle(_) if next.ticks == 0 => return self.wait(next),
            Act::Wait | Act::WaitOn | Act::Dawdle(_) => self.wait(next)?,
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
            Act::Answer(index, label) => self.answer(*index, label)?,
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
        self.notes.attach(&play.simulation)?;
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
}
