//! Plays one story: finds its faults, and the ways in which another could depart from it.

use std::cell::RefCell;
use std::collections::{BTreeSet, HashSet};
use std::hash::{Hash, Hasher};
use std::rc::Rc;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use rustc_hash::{FxHashMap, FxHasher};

use super::Proof;
use super::cast::{Role, Roles};
use super::choices::Choices;
use super::report::Unreached;
use super::story::{Departure, Story};
use crate::analysis::LuaText;
use crate::explore::Playthrough;
use crate::explore::sweep::{NodeReport, place_of};
use crate::explore::{NodeKey, PreparedScene, Run};
use crate::nav::BodyId;
use crate::sim::{EventWindow, Happening, Record};
use crate::trace::What;
use crate::{Error, Status};

/// Ticks for which a story goes on after the last thing that happened in it, so that events on their way arrive.
const SETTLING: u64 = 2;
/// The least seconds for which a story goes on after a missed deadline, to see whether the player was only slow.
const GRACE: f64 = 60.0;

/// A broken rule, or a script's error.
pub struct Fault {
    /// What makes two faults the same.
    pub place: String,
    pub words: String,
    pub tick: u64,
    pub agent: Option<Arc<str>>,
    pub node: Option<NodeKey>,
}

#[derive(Default)]
pub struct Played {
    pub faults: Vec<Fault>,
    /// It missed a deadline, but only because the player put things off.
    pub is_put_off: bool,
    pub next: Vec<Departure>,
    /// For each of the player's nodes.
    pub reached: Vec<bool>,
}

/// What all stories of one proof have in common.
pub struct Player {
    pub setup: Arc<PreparedScene>,
    pub own: Run,
    pub cast: Arc<Roles>,
    /// Those of the agents that matter, parents first.
    pub nodes: Vec<NodeReport>,
    ticks: u64,
    /// Past so many ways on from one story, the proof's limit is reached anyway.
    most_next: usize,
    /// Once the leads' trees have all ended, nothing is left that could break a rule.
    can_settle: bool,
}

/// The ticks after which something may be made to happen.
#[derive(Default)]
struct Moments {
    all: BTreeSet<u64>,
    /// A digest of what the leads did in the last tick, and the last tick in which they did anything new.
    steps: u64,
    last_news: u64,
}

impl Moments {
    /// Each stretch in which the leads do nothing new has a moment at either end, and one for each hour between.
    fn note(&mut self, tick: u64, hour: u64, records: &[Record], cast: &Roles) {
        let mut digest = FxHasher::default();
        for Record { agent, what, .. } in records.iter().filter(|record| {
            record.agent.as_ref().is_some_and(|agent| cast.role_of(agent) == Role::Lead)
        }) {
            match what {
                Happening::Enter(node) | Happening::Exit(node, _) => {
                    (agent, &node.id).hash(&mut digest)
                }
                Happening::Event { name, .. } => (agent, name).hash(&mut digest),
                _ => {}
            }
        }
        let before = std::mem::replace(&mut self.steps, digest.finish());
        if self.steps != before && self.steps != FxHasher::default().finish() {
            self.all.extend([tick.saturating_sub(1), tick]);
            self.last_news = tick;
        } else if self.all.last().is_none_or(|last| tick >= last + hour) {
            self.all.insert(tick);
        }
    }
}

/// Whether a rule's test may look at more than its agent's blackboard, items and quests.
fn watches_the_world(lua: &str) -> bool {
    let facts = LuaText::Expression(lua).facts();
    let count = |name: &str| facts.names.get(name).copied().unwrap_or(0);
    let is_own = |global: &String| global == "bb" || global == "agent" || global == "math";
    !facts.is_parsed
        || !facts.globals.iter().all(is_own)
        || count("agent") > count("carries") + count("quest_status")
}

impl Player {
    pub fn new(proof: &Proof) -> Result<Self, String> {
        let setup =
            PreparedScene::new(&proof.project, &proof.scene).map_err(|error| error.to_string())?;
        let own = proof.own_story();
        let cast = Arc::new(Roles::of(&setup));
        let scene = setup.stage.scene.clone();
        let cards = Playthrough::start(&setup, own.clone(), None)
            .and_then(|play| play.cards())
            .map_err(|error| error.to_string())?;
        let trees = scene
            .all_agents()
            .filter(|agent| cast.role_of(&agent.name) > Role::Extra)
            .flat_map(|agent| &agent.trees);
        let used = proof.project.uses(trees.map(crate::tree::FileId::tree)).0;
        let mut nodes = NodeReport::of_all(&proof.project, &cards);
        nodes.retain(|node| used.contains(&crate::tree::FileId::tree(&node.tree)));
        let can_settle = !scene.rules.is_empty()
            && scene.host.is_empty()
            && !scene
                .rules
                .iter()
                .filter_map(|rule| rule.always.as_ref())
                .any(|lua| watches_the_world(lua));
        let most_next = proof
            .stories
            .saturating_add(1)
            .saturating_mul(proof.part[1].into())
            .try_into()
            .unwrap_or(usize::MAX);
        Ok(Self { setup, own, cast, nodes, ticks: proof.ticks, most_next, can_settle })
    }

    pub fn unreached(&self, reached: &[bool]) -> Vec<Unreached> {
        let missed = Vec::from_iter(
            self.nodes.iter().zip(reached).filter(|(_, reached)| !**reached).map(|(node, _)| node),
        );
        missed
            .iter()
            .map(|node| Unreached {
                tree: node.tree.clone(),
                id: node.id.clone(),
                label: node.label.clone(),
                parent: node.parent.clone(),
            })
            .collect()
    }

    fn leads_have_ended(&self, play: &Playthrough) -> bool {
        let world = play.world();
        let is_busy =
            |id: &&BodyId| play.simulation.brains(**id).iter().any(|brain| !brain.has_ended());
        play.simulation
            .state
            .present
            .iter()
            .filter(is_busy)
            .all(|id| self.cast.role_of(&world[*id].name) != Role::Lead)
    }

    pub fn play(&self, story: &Story, cancelled: &AtomicBool) -> Result<Played, Error> {
        let choices = Rc::new(RefCell::new(Choices::new(story, self.most_next)));
        let observed = choices.clone();
        let run = story.run(&self.own, &self.setup.stage.scene);
        let mut play = Playthrough::start(
            &self.setup,
            run,
            Some(Rc::new(move |drawn| observed.borrow_mut().note(drawn))),
        )?;
        let seen = Rc::new(RefCell::new(FxHashMap::default()));
        let listener = seen.clone();
        play.simulation.library.on_event(move |event| {
            if matches!(
                event.what,
                What::Enter | What::Pass { status: Status::Success | Status::Failure }
            ) {
                listener
                    .borrow_mut()
                    .entry(Arc::as_ptr(&event.node))
                    .or_insert_with(|| event.node.clone());
            }
        });
        let clock = play.clock();
        let hour = clock.ticks_in(clock.day_seconds / 24.0);
        let grace = clock.ticks_in(GRACE);
        let mut played = Played::default();
        let mut moments = Moments::default();
        let mut windows = Vec::new();
        // The rules that have missed their deadlines, and the tick after which no story departs from this one.
        let mut late = Vec::<(usize, Fault)>::new();
        let mut closed = None;
        while !cancelled.load(Relaxed) {
            let tick = play.clock().tick;
            let records = play.take_records();
            choices
                .borrow_mut()
                .take_in(|id| self.cast.role_of(&play.world()[id].name), closed.is_none());
            if closed.is_none() {
                moments.note(tick, hour, &records, &self.cast);
                let news = Vec::from_iter(
                    play.simulation
                        .state
                        .calendar
                        .windows
                        .iter()
                        .filter(|window| !windows.contains(*window)),
                );
                windows.extend(news);
            }
            for Record { agent, what, .. } in records {
                let fault = |place, words, node| Fault { place, words, tick, agent, node };
                match what {
                    Happening::Error(error) => played.faults.push(fault(
                        place_of(&error),
                        error.to_string(),
                        error.node.as_ref().map(|node| (node.tree.clone(), node.id.clone())),
                    )),
                    Happening::Broken { rule, is_late, words } => {
                        let fault = fault(format!("rule {}", rule + 1), words, None);
                        if is_late { late.push((rule, fault)) } else { played.faults.push(fault) }
                    }
                    _ => {}
                }
            }
            let is_over = !play.judge.has_open_deadline() && tick >= story.last_tick() + SETTLING;
            let is_settled = is_over
                && self.can_settle
                && tick >= moments.last_news + SETTLING
                && self.leads_have_ended(&play);
            closed = closed.or((is_settled || !late.is_empty()).then_some(tick));
            let is_waiting = late.first().is_some_and(|(_, first)| {
                choices.borrow().may_excuse()
                    && tick < first.tick + first.tick.max(grace)
                    && late.iter().any(|(rule, _)| play.judge.is_overdue(*rule))
            });
            let is_lost = !late.is_empty() && !choices.borrow().may_excuse();
            // The seed's own story is always played to its end, as `pleach run` would play it.
            let has_ended = is_over && (tick >= self.ticks || (is_settled && !story.is_own()));
            if !played.faults.is_empty() || is_lost || (has_ended && !is_waiting) {
                break;
            } else if let Err(fatal) = play.step() {
                let words = format!("the run was ended: {fatal}");
                played.faults.push(Fault {
                    place: "the run".to_owned(),
                    words,
                    tick: tick + 1,
                    agent: None,
                    node: None,
                });
                break;
            }
        }
        let mut choices = choices.borrow_mut();
        for (rule, fault) in late {
            if choices.excuses(fault.tick, !play.judge.is_overdue(rule)) {
                played.is_put_off = true
            } else {
                played.faults.push(fault)
            }
        }
        let seen = seen.borrow();
        let seen = HashSet::<_>::from_iter(seen.values().map(|node| (&node.tree, &node.id)));
        played.reached =
            self.nodes.iter().map(|node| seen.contains(&(&node.tree, &node.id))).collect();
        if played.faults.is_empty() {
            let end = closed.unwrap_or(play.clock().tick);
            moments.all.insert(story.last_tick());
            moments.all.retain(|moment| *moment < end);
            played.next = std::mem::take(&mut choices.next);
            played.next.extend(
                self.timings(story, &moments.all, &windows, end)
                    .filter(|next| story.admits(next))
                    .take(self.most_next),
            );
            played.next.sort_by_key(Departure::place);
        }
        Ok(played)
    }

    /// Each surprise at each moment, and each event at each other moment of its window.
    fn timings<'a>(
        &'a self,
        story: &'a Story,
        moments: &'a BTreeSet<u64>,
        windows: &'a [EventWindow],
        end: u64,
    ) -> impl Iterator<Item = Departure> {
        let surprises = 0..self.setup.stage.scene.surprises.len();
        let surprises = moments.iter().flat_map(move |after| {
            surprises.clone().map(|index| Departure::Surprise { after: *after, index })
        });
        let events = windows.iter().filter(move |window| window.first <= end).flat_map(move |&EventWindow { event, first, drawn, last }| {
            let is_own = |departure: &&Departure| matches!(**departure, Departure::Moment { event: moved, to, .. } if moved == event && (first..=last).contains(&to));
            let now = |is_refinement| move |after| Departure::Moment { after, event, to: after + 1, is_refinement };
            let between = |from: u64, to: u64| moments.iter().copied().filter(move |after| (from..to).contains(&(after + 1)));
            match Vec::from_iter(story.0.iter().filter(is_own))[..] {
                [] => {
                    let sooner = (first < drawn).then_some(first - 1).into_iter().chain(between(first + 1, drawn));
                    let put_off = (drawn < last && drawn <= end).then_some(Departure::Moment { after: drawn - 1, event, to: last, is_refinement: false });
                    Vec::from_iter(sooner.map(now(false)).chain(put_off))
                }
                [&Departure::Moment { to, .. }] if to == last => between(drawn + 1, last).map(now(true)).collect(),
                _ => Vec::new(),
            }
        });
        events.chain(surprises)
    }
}
