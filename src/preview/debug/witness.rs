//! Follows one agent through a replay, and puts each decision of its brains into words.

use std::cell::RefCell;
use std::collections::HashMap;
use std::rc::Rc;
use std::sync::Arc;

use super::insight::{Beat, Insight, Reason, Story};
use crate::preview::api::Backstage;
use crate::preview::record::shown;
use crate::preview::snapshot::key;
use crate::preview::{Happening, Input, Simulation};
use crate::runtime::sandbox::{Sandbox, Seen};
use crate::runtime::spy::{Answer, Called, Detail, Spy};
use crate::runtime::{Hook, data};
use crate::tree::Json;
use crate::world::BodyId;
use crate::{Error, NodeInfo, Status, Step};

const MOST_BEATS: usize = 1000;
const MOST_GROUNDS: usize = 30;

type Node = Arc<NodeInfo>;

pub struct Witness {
    backstage: Rc<Backstage>,
    agent: BodyId,
    notes: RefCell<Notes>,
}

#[derive(Default)]
struct Notes {
    insight: Insight,
    /// Beats are kept only for this tick.
    last_tick: u64,
    decisions: u64,
    /// What guards and draws have said since the last decision.
    grounds: Vec<(Node, String)>,
    /// The last thing to have happened that could end a node: a hook's return, or a child's end.
    cause: Option<(Node, String)>,
    /// The nodes that are ending, outermost first, and why.
    ending: Vec<(Node, String)>,
    /// Why the next node to end is cut short.
    cut: Option<String>,
    seen: HashMap<Vec<u8>, Seen>,
}

fn percent(share: f64) -> String {
    format!("{}%", (share * 1000.0).round() / 10.0)
}

/// `when “bb.gold > 5” gave false, with bb.gold = 3`
fn words_of(called: Called, answer: &Answer) -> String {
    let subject = match called {
        Called::TopLevel => "the script's top level".to_owned(),
        Called::Hook(hook) => {
            format!("{}({})", hook.word(), answer.argument.as_ref().map(shown).unwrap_or_default())
        }
        Called::Expression { field, text } => format!("{field} “{text}”"),
    };
    let outcome = match (&answer.value, called) {
        (None, _) => "raised an error".to_owned(),
        (Some(value), Called::Hook(Hook::Detect) | Called::Expression { .. }) => {
            format!("gave {}", shown(value))
        }
        (Some(Json::Null), _) | (_, Called::TopLevel) => "ran".to_owned(),
        (Some(value), _) => format!("returned {}", shown(value)),
    };
    let reads: Vec<_> =
        answer.reads.iter().map(|(name, value)| format!("{name} = {}", shown(value))).collect();
    format!(
        "{subject} {outcome}{}{}",
        if reads.is_empty() { "" } else { ", with " },
        reads.join(", ")
    )
}

impl Notes {
    fn story(&mut self, node: &Node) -> &mut Story {
        let fresh = || Story {
            node: node.clone(),
            tried: None,
            ended: None,
            looked_at: None,
            tried_as: 0,
            entered_as: 0,
        };
        self.insight.stories.entry(key(node)).or_insert_with(fresh)
    }

    /// Uses up the grounds.
    fn reason(&mut self, about: &Node, words: impl Into<String>) -> Reason {
        let name = |(node, words): (Node, String)| {
            if node == *about { words } else { format!("“{}”: {words}", node.label) }
        };
        let first = self.grounds.len().saturating_sub(MOST_GROUNDS);
        Reason {
            tick: self.insight.tick,
            words: words.into(),
            grounds: self.grounds.drain(..).skip(first).map(name).collect(),
        }
    }

    fn tried(&mut self, node: &Node, reason: Reason, entered: bool) {
        self.decisions += 1;
        let place = self.decisions;
        let story = self.story(node);
        (story.tried, story.tried_as) = (Some(reason), place);
        if entered {
            story.entered_as = place;
        } else {
            story.ended = None;
        }
    }

    fn ground(&mut self, node: &Node, words: String) -> String {
        self.grounds.push((node.clone(), words.clone()));
        words
    }

    fn step(&mut self, step: Step) -> String {
        match step {
            Step::Enter(node) => {
                let reason = self.reason(
                    node,
                    if self.grounds.is_empty() {
                        "It was entered: its turn came."
                    } else {
                        "It was entered."
                    },
                );
                self.tried(node, reason, true);
                self.insight.running.push(node.clone());
                self.cause = None;
                "entered".to_owned()
            }
            Step::Pass(node, status) => {
                let (words, brief) = match status {
                    Status::Skipped => ("It was skipped.", "was skipped"),
                    Status::Success => ("It was tested, and held.", "held"),
                    _ => ("It was tested, and failed.", "failed"),
                };
                let reason = self.reason(node, words);
                let grounds =
                    reason.grounds.last().map(|last| format!(": {last}")).unwrap_or_default();
                self.tried(node, reason, false);
                self.cause = Some((node.clone(), format!("“{}” {brief}{grounds}", node.label)));
                brief.to_owned()
            }
            Step::Exit(node, status) => {
                let (_, cause) = self.ending.pop().unwrap_or((node.clone(), String::new()));
                let words = if status == Status::Aborted {
                    "It was aborted.".to_owned()
                } else {
                    format!("It ended: {status}.")
                };
                let reason = Reason { tick: self.insight.tick, words, grounds: vec![cause] };
                self.story(node).ended = Some((status, reason));
                if let Some(index) =
                    self.insight.running.iter().rposition(|running| running == node)
                {
                    self.insight.running.remove(index);
                }
                self.cause = Some((node.clone(), format!("“{}” ended: {status}", node.label)));
                format!("exited: {status}")
            }
        }
    }

    fn ending(&mut self, node: &Node, status: Status) {
        let cause = self
            .cause
            .take()
            .filter(|(by, _)| by == node || !node.is_action)
            .map(|(_, words)| words);
        let cause = match (self.cut.take(), self.ending.first()) {
            (Some(cut), _) => cut,
            (None, Some((above, cause))) => {
                format!("“{}” was ending, because {cause}", above.label)
            }
            (None, None) if status == Status::Aborted => {
                "its brain was stopped, by a reload or because the agent left".to_owned()
            }
            (None, None) => cause.unwrap_or_else(|| {
                if node.is_action { "its script finished it" } else { "it had nothing more to do" }
                    .to_owned()
            }),
        };
        self.ending.push((node.clone(), cause));
    }

    fn draw(&mut self, weights: &[(&Node, f64)], picked: &Node) -> String {
        let total: f64 = weights.iter().map(|(_, weight)| weight).sum();
        let odds: Vec<_> = weights
            .iter()
            .map(|(node, weight)| format!("“{}” {}", node.label, percent(weight / total)))
            .collect();
        let (odds, grounds) = (format!("the odds were {}", odds.join(", ")), self.grounds.clone());
        for (node, _) in weights.iter().filter(|(node, _)| *node != picked) {
            self.grounds = grounds
                .iter()
                .filter(|(about, _)| about == *node)
                .cloned()
                .chain([((*node).clone(), odds.clone())])
                .collect();
            let reason = self.reason(node, format!("The draw went to “{}”.", picked.label));
            self.tried(node, reason, false);
        }
        self.grounds = grounds.into_iter().filter(|(about, _)| about == picked).collect();
        self.ground(picked, format!("won the draw; {odds}"))
    }

    fn look(&mut self, node: &Node, words: &str, cuts: Option<String>) -> String {
        let reason = self.reason(node, words);
        self.cut = cuts
            .map(|cut| reason.grounds.iter().fold(cut, |cut, ground| format!("{cut}; {ground}")));
        self.story(node).looked_at = Some(reason);
        words.to_owned()
    }

    /// The node, and the words of its beat.
    fn detail<'a>(&mut self, detail: Detail<'a>) -> Option<(&'a Node, String)> {
        Some(match detail {
            Detail::Return { node, called, answer: Some(answer), .. } => {
                let words = words_of(called, answer);
                match called {
                    Called::TopLevel if answer.value.is_some() => return None,
                    Called::Hook(Hook::Exit) => {}
                    Called::Hook(Hook::Enter | Hook::Update | Hook::Trigger) => {
                        self.cause = Some((node.clone(), words.clone()))
                    }
                    _ => self.grounds.push((node.clone(), words.clone())),
                }
                (node, words)
            }
            Detail::Closed { node, seconds: Some(seconds) } => {
                (node, self.ground(node, format!("its cooldown had {seconds:.1} s to go")))
            }
            Detail::Closed { node, .. } => {
                (node, self.ground(node, "its limit was used up".to_owned()))
            }
            Detail::Chance { node, chance, drawn } => {
                let luck = if chance > drawn { "won" } else { "lost" };
                (
                    node,
                    self.ground(
                        node,
                        format!(
                            "{luck} its chance of {}, with a draw of {}",
                            percent(chance),
                            percent(drawn)
                        ),
                    ),
                )
            }
            Detail::Draw { weights, picked } => (picked, self.draw(weights, picked)),
            Detail::Gate { child, open, was_open, interrupts } => {
                let words = match (open, was_open) {
                    _ if interrupts => "Its gate opened, so it interrupted.",
                    (false, _) => "It did not interrupt: its gate was closed.",
                    (true, true) => {
                        "It did not interrupt: its gate has been open since it last had its turn, and must close and open again."
                    }
                    (true, false) => {
                        "It had its turn with its gate open, so that must close and open again for it to interrupt."
                    }
                };
                (
                    child,
                    self.look(
                        child,
                        words,
                        interrupts.then(|| format!("“{}” interrupted", child.label)),
                    ),
                )
            }
            Detail::Recheck { node, holds: true } => {
                (node, self.look(node, "Its recheck held.", None))
            }
            Detail::Recheck { node, .. } => (
                node,
                self.look(
                    node,
                    "Its recheck failed.",
                    Some(format!("the recheck of “{}” failed", node.label)),
                ),
            ),
            Detail::TimedOut(node) => {
                self.cut = Some("its time ran out".to_owned());
                (node, "ran out of time".to_owned())
            }
            Detail::Ending(node, status) => {
                self.ending(node, status);
                return None;
            }
            Detail::Call | Detail::Return { .. } => return None,
        })
    }
}

impl Spy for Witness {
    fn step(&self, _: &Sandbox, step: Step<'_>) {
        if self.listens() {
            let (node, result) = match step {
                Step::Enter(node) => (node, None),
                Step::Exit(node, status) | Step::Pass(node, status) => (node, Some(status)),
            };
            let words = self.notes.borrow_mut().step(step);
            self.beat(node, words, result);
        }
    }

    fn detail(&self, sandbox: &Sandbox, detail: Detail<'_>) {
        match detail {
            Detail::Call => self.note_writes(sandbox, None, || "the host script".to_owned()),
            Detail::Return { node, called, .. } => self.note_writes(sandbox, Some(node), || {
                let other = self.backstage.current.get().filter(|id| *id != self.agent);
                let owner = other
                    .map(|id| format!("{}'s ", self.backstage.world.borrow()[id].name))
                    .unwrap_or_default();
                let hook = if let Called::Hook(hook) = called {
                    format!(", in {}", hook.word())
                } else {
                    String::new()
                };
                format!("{owner}“{}”{hook}", node.label)
            }),
            _ => {}
        }
        let told = self.listens().then(|| self.notes.borrow_mut().detail(detail)).flatten();
        told.into_iter().for_each(|(node, words)| self.beat(node, words, None));
    }

    fn listens(&self) -> bool {
        self.backstage.current.get() == Some(self.agent)
    }
}

impl Witness {
    pub fn attach(simulation: &Simulation, agent: BodyId) -> Rc<Self> {
        let witness = Rc::new(Self {
            backstage: simulation.backstage.clone(),
            agent,
            notes: RefCell::default(),
        });
        simulation.library.add_spy(witness.clone());
        simulation.library.reveal_details(true);
        witness.note_writes(simulation.library.sandbox(), None, || "its starting value".to_owned());
        witness
    }

    /// Runs one tick on the way to `last_tick`.
    pub fn step(&self, simulation: &mut Simulation, last_tick: u64) -> Result<(), Error> {
        let played = simulation.cues_played;
        simulation.play_cues()?;
        if simulation.cues_played > played {
            let is_reload = matches!(simulation.run.cues[played].input, Input::Reload(_));
            self.note_writes(simulation.library.sandbox(), None, || {
                if is_reload { "a reload" } else { "you" }.to_owned()
            });
        }
        let (records, mut notes) = (simulation.take_records(), self.notes.borrow_mut());
        let is_mine = |name: &str| simulation.world().find(name) == Some(self.agent);
        if records.iter().any(|record| {
            record.what == Happening::Restored && record.agent.as_deref().is_none_or(is_mine)
        }) {
            notes.insight.running.clear();
        }
        notes.insight.beats.clear();
        (notes.insight.tick, notes.last_tick) = (simulation.clock().tick + 1, last_tick);
        drop(notes);
        let stepped = simulation.step();
        self.note_writes(simulation.library.sandbox(), None, || "the host script".to_owned());
        stepped
    }

    pub fn insight(&self) -> Insight {
        self.notes.borrow().insight.clone()
    }

    fn beat(&self, node: &Node, words: String, result: Option<Status>) {
        let Notes { insight, last_tick, .. } = &mut *self.notes.borrow_mut();
        if insight.tick == *last_tick && insight.beats.len() < MOST_BEATS {
            let [.., bb] = self.backstage.context(self.agent);
            insight.beats.push(Beat {
                node: node.clone(),
                words,
                result,
                running: insight.running.clone(),
                bb: data::to_json(&bb),
            });
        }
    }

    /// Whatever has changed on the blackboard since the last look was changed by `writer`.
    fn note_writes(&self, sandbox: &Sandbox, node: Option<&Node>, writer: impl Fn() -> String) {
        let Some(slot) =
            self.backstage.actors.borrow().get(self.agent.index()).map(|actor| actor.held_bb.slot)
        else {
            return;
        };
        let Notes { insight, seen, .. } = &mut *self.notes.borrow_mut();
        let (mut changed, mut count) = (Vec::new(), 0);
        sandbox.vm.scan(slot, |name, now| {
            count += 1;
            if seen.get(name) != Some(&now) {
                changed.push(name.to_vec());
                seen.insert(name.to_vec(), now);
            }
        });
        if count < seen.len() {
            seen.clear();
            sandbox.vm.scan(slot, |name, now| _ = seen.insert(name.to_vec(), now));
            insight.writers.retain(|name, _| seen.contains_key(name.as_bytes()));
        }
        for name in changed {
            let reason = Reason { tick: insight.tick, words: writer(), grounds: Vec::new() };
            insight
                .writers
                .insert(String::from_utf8_lossy(&name).into_owned(), (reason, node.cloned()));
        }
    }
}
