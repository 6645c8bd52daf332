//! Puts one agent's events into words, and keeps the latest reasons for each of its nodes.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use super::insight::{Insight, Reason, Story};
use super::rows::DECIDED;
use crate::explore::NodePath;
use crate::explore::node_path::path;
use crate::project::words::test_words;
use crate::trace::{Answer, Called, Event, Hook, Standing, What};
use crate::tree::Json;
use crate::words::{data_words, percent, rounded};
use crate::{NodeInfo, Status, Step};

const MOST_GROUNDS: usize = 30;

type Node = Arc<NodeInfo>;

#[derive(Default)]
pub struct Notes {
    pub insight: Insight,
    decisions: u64,
    /// What guards and draws have said since the last decision.
    grounds: Vec<(Node, String)>,
    /// The last thing to have happened that could end a node: a hook's return, or a child's end.
    cause: Option<(Node, String)>,
    /// The nodes that are ending, outermost first, and why.
    ending: Vec<(Node, String)>,
    /// Why the next node to end is cut short.
    cut: Option<String>,
    /// The last scores of a utility selector's children, in words.
    scores: String,
    /// The field and the test of the transition that has just been found true.
    true_test: Option<(String, String)>,
    /// The rows of the test that is about to be noted, if they have been worked out.
    pub rows: Option<String>,
    /// The latest answer of each transition, by its node and its field.
    answers: HashMap<NodePath, BTreeMap<String, String>>,
}

/// `“gold is above 5” was false: gold was 3`
fn words_of(called: &Called, answer: &Answer, rows: Option<String>) -> String {
    let is_true = !matches!(answer.value, Json::Null | Json::Bool(false));
    let (subject, outcome) = match called {
        Called::TopLevel { .. } => ("the script's top level".to_owned(), "ran".to_owned()),
        Called::Hook { hook: Hook::Detect, script } => {
            (format!("the test of {script}"), format!("was {is_true}"))
        }
        Called::Hook { hook, .. } => {
            let argument = if answer.argument.is_null() {
                String::new()
            } else {
                format!(" ({})", data_words(&answer.argument))
            };
            let outcome = if answer.value.is_null() {
                "ran".to_owned()
            } else {
                format!("gave {}", data_words(&answer.value))
            };
            (format!("its script's {}{argument}", hook.word()), outcome)
        }
        Called::Expression { field, text } if is_test(field) => {
            (format!("“{}”", test_words(text)), format!("was {is_true}"))
        }
        Called::Expression { field, text } => (
            format!("its {field}, “{}”,", test_words(text)),
            format!("came to {}", data_words(&answer.value)),
        ),
    };
    let reads = answer
        .reads
        .iter()
        .map(|read| format!("{} was {}", test_words(&read.name), data_words(&read.value)));
    let is_detect = matches!(called, Called::Hook { hook: Hook::Detect, .. });
    let reads = rows.unwrap_or_else(|| match &Vec::from_iter(reads)[..] {
        [] => String::new(),
        // A script goes on reading until it knows its answer.
        [first @ .., last] if is_detect && !first.is_empty() => {
            format!("\n{}\n{DECIDED}{last}", first.join("\n"))
        }
        all => format!(": {}", all.join(", ")),
    });
    format!("{subject} {}{reads}", if answer.raised { "raised an error" } else { &outcome })
}

fn is_transition(field: &str) -> bool {
    field.starts_with("next ") || field.starts_with("from_any ")
}

pub fn is_test(field: &str) -> bool {
    field == "when" || field == "test" || is_transition(field)
}

impl Notes {
    fn story(&mut self, node: &Node) -> &mut Story {
        let fresh = || Story {
            node: node.clone(),
            tried: None,
            ended: None,
            looked_at: None,
            watches: None,
            tried_as: 0,
            entered_as: 0,
        };
        self.insight.stories.entry(path(node)).or_insert_with(fresh)
    }

    /// Makes a reason that rests on the grounds gathered so far, and clears them.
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
        story.tried = Some(reason);
        story.tried_as = place;
        if entered {
            story.entered_as = place;
        } else {
            story.ended = None;
        }
    }

    /// The node is found to be running, or no longer to be, where a game's recording begins or takes up again.
    pub fn find_running(&mut self, node: &Node, is_running: bool) {
        self.insight.running.retain(|running| running != node);
        if is_running {
            let reason = self.reason(node, "It was entered earlier, and was found running.");
            self.tried(node, reason, true);
            self.insight.running.push(node.clone());
        }
    }

    fn ground(&mut self, node: &Node, words: String) -> String {
        self.grounds.push((node.clone(), words.clone()));
        words
    }

    fn step(&mut self, step: Step<'_>) -> String {
        match step {
            Step::Enter(node) => {
                // An entry that takes over from nothing cuts nothing short.
                self.cut = None;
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
                    "It was broken off.".to_owned()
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
                if status == Status::Aborted {
                    "was broken off".to_owned()
                } else {
                    format!("ended: {status}")
                }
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

    fn draw(&mut self, weights: &[(Node, f64)], picked: &Node) -> String {
        let total: f64 = weights.iter().map(|(_, weight)| weight).sum();
        let odds: Vec<_> = weights
            .iter()
            .map(|(node, weight)| format!("“{}” {}", node.label, percent(weight / total)))
            .collect();
        let odds = format!("the odds were {}", odds.join(", "));
        let grounds = self.grounds.clone();
        for (node, _) in weights.iter().filter(|(node, _)| node != picked) {
            self.grounds = grounds
                .iter()
                .filter(|(about, _)| about == node)
                .cloned()
                .chain([(node.clone(), odds.clone())])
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

    /// Each child is told its own score, and how the others stood.
    fn scores(&mut self, scores: &[(Node, f64)]) -> String {
        let all = scores
            .iter()
            .take(MOST_GROUNDS)
            .map(|(node, score)| format!("“{}” {}", node.label, rounded(*score)));
        self.scores = format!("the scores were {}", Vec::from_iter(all).join(", "));
        let grounds = std::mem::take(&mut self.grounds);
        for (node, score) in scores {
            self.grounds = grounds.iter().filter(|(about, _)| about == node).cloned().collect();
            self.ground(node, self.scores.clone());
            self.look(node, &format!("It scored {}.", rounded(*score)), None);
        }
        self.scores.clone()
    }

    /// Keeps the latest answer of each of the node's transitions.
    fn watched(&mut self, node: &Node, field: &str, words: &str, answer: &Answer) {
        self.true_test = (!answer.raised
            && !matches!(answer.value, Json::Null | Json::Bool(false)))
        .then(|| (field.to_owned(), words.to_owned()));
        let answers = self.answers.entry(path(node)).or_default();
        answers.insert(field.to_owned(), words.to_owned());
        let grounds = answers.values().cloned().collect();
        let tick = self.insight.tick;
        let story = self.story(node);
        story.watches =
            Some(Reason { tick, words: "Its transitions were tested.".to_owned(), grounds });
    }

    fn transition(
        &mut self,
        from: &Node,
        from_any: bool,
        number: u32,
        to: Option<&Node>,
    ) -> String {
        let field = format!("{} {number}", if from_any { "from_any" } else { "next" });
        let test = self.true_test.take().filter(|(own, _)| *own == field).map(|(_, test)| test);
        let cause = test.unwrap_or_else(|| format!("“{}” had ended", from.label));
        let goal = to.map_or("out of the machine".to_owned(), |to| format!("to “{}”", to.label));
        let words = format!("a transition led from “{}” {goal}: {cause}", from.label);
        self.cause = Some((from.clone(), words.clone()));
        self.cut = self.insight.running.contains(from).then(|| words.clone());
        self.story(from).looked_at = None;
        to.inspect(|to| drop(self.ground(to, words.clone())));
        words
    }

    /// Notes an event of the agent's. Returns the words of its beat, if it makes one.
    pub fn note(&mut self, event: &Event) -> Option<String> {
        let node = &event.node;
        Some(match &event.what {
            What::Enter | What::Exit { .. } | What::Pass { .. } => self.step(event.step()?),
            What::Return { called, answer: Some(answer) } => {
                let words = words_of(called, answer, self.rows.take());
                match called {
                    Called::TopLevel { .. } if !answer.raised => return None,
                    Called::Expression { field, .. }
                        if &**field == "the clock" && !answer.raised =>
                    {
                        return None;
                    }
                    Called::Expression { field, .. } if &**field == "test" => {
                        self.cause = Some((node.clone(), words.clone()));
                        self.grounds = vec![(node.clone(), words.clone())];
                        self.look(node, "Its test was looked at.", None);
                    }
                    Called::Expression { field, .. } if is_transition(field) => {
                        self.watched(node, field, &words, answer);
                    }
                    Called::Hook { hook: Hook::Exit, .. } => {}
                    Called::Hook { hook: Hook::Enter | Hook::Update | Hook::Trigger, .. } => {
                        self.cause = Some((node.clone(), words.clone()))
                    }
                    _ => self.grounds.push((node.clone(), words.clone())),
                }
                words
            }
            What::Closed { seconds: Some(seconds) } => {
                self.ground(node, format!("its cooldown had {seconds:.1} s to go"))
            }
            What::Closed { seconds: None } => self.ground(node, "its limit was used up".to_owned()),
            &What::Chance { chance, drawn } => {
                let luck = if chance > drawn { "won" } else { "lost" };
                let chance = percent(chance);
                let drawn = percent(drawn);
                self.ground(node, format!("{luck} its chance of {chance}, with a draw of {drawn}"))
            }
            What::Draw { weights } => self.draw(weights, node),
            &What::Gate { open, was_open, interrupts } => {
                let words = match (open, was_open) {
                    _ if interrupts => "It could run again, so it interrupted.",
                    (false, _) => "It did not interrupt: it could not run.",
                    (true, true) => {
                        "It did not interrupt: it has had its turn, and waits until it could not run and then can again."
                    }
                    (true, false) => {
                        "It has had its turn. It interrupts only after it could not run, and then can again."
                    }
                };
                self.look(node, words, interrupts.then(|| format!("“{}” interrupted", node.label)))
            }
            What::Recheck { holds: true } => self.look(node, "Its recheck held.", None),
            What::Recheck { holds: false } => {
                let cut = format!("the recheck of “{}” failed", node.label);
                self.look(node, "Its recheck failed.", Some(cut))
            }
            What::TimedOut => {
                self.cut = Some("its time ran out".to_owned());
                "ran out of time".to_owned()
            }
            What::HeldOff { by } => {
                let is_running = self.insight.running.contains(node);
                let due = if is_running { "been broken off" } else { "taken over" };
                let words = format!("It would have {due}, but “{}” is uninterruptible.", by.label);
                self.look(node, &words, None)
            }
            What::Scores { scores } => self.scores(scores),
            What::Outscores => {
                let cut = format!("“{}” outscored it", node.label);
                let scores = self.scores.clone();
                self.ground(node, scores);
                self.look(node, "It outscored the running child, so it interrupted.", Some(cut))
            }
            What::Entry { standing } => {
                let words = match standing {
                    Standing::OutOfHours => "It is outside its hours.",
                    Standing::Spent => {
                        "It failed or was skipped, and is not yet tried again. After a failure, that takes half an hour at most."
                    }
                    Standing::Done => "It runs once, and has been done for today.",
                    Standing::Closed => "It is within its hours, but cannot run.",
                    Standing::Open => "It is within its hours, and can run.",
                };
                self.look(
                    node,
                    words,
                    (*standing == Standing::Open).then(|| format!("“{}” took over", node.label)),
                )
            }
            What::HoursOver => {
                self.cut = Some("its hours were over".to_owned());
                "its hours were over".to_owned()
            }
            What::Transition { from_any, number, to } => {
                self.transition(node, *from_any, *number, to.as_ref())
            }
            What::Rests => self.look(
                node,
                "It has ended, and rests until one of its transitions is taken.",
                None,
            ),
            What::Waits => {
                self.look(node, "It has just had a turn, so it waits for the next tick.", None)
            }
            What::Offered { open: true } => self.look(node, "It was offered as an answer.", None),
            What::Offered { open: false } => {
                self.look(node, "It was not offered as an answer.", None)
            }
            What::Picked => self.ground(node, "it was the answer that was picked".to_owned()),
            What::Ending { status } => {
                self.ending(node, *status);
                return None;
            }
            What::Params { .. }
            | What::Call { .. }
            | What::Return { answer: None, .. }
            | What::Heard { .. }
            | What::Print { .. }
            | What::Error { .. }
            | What::Wrote { .. } => {
                return None;
            }
        })
    }
}
