//! What is known of one agent at one tick, and the answer to "why?" for each of its nodes.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use super::talk::Omission;
use crate::debug::Watched;
use crate::explore::node_path::path;
use crate::explore::{NodePath, TreeUse};
use crate::tree::{Json, Kind, Mode, Node, Tree};
use crate::{NodeInfo, Status};

/// Something that was decided, and what it rested on.
#[derive(Clone, Debug, PartialEq)]
pub struct Reason {
    pub tick: u64,
    pub words: String,
    pub grounds: Vec<String>,
}

/// One step within a tick, and how things stood after it.
#[derive(Clone, Debug, PartialEq)]
pub struct Beat {
    pub node: Arc<NodeInfo>,
    pub words: String,
    /// How often this step was taken in the tick. The rest tells of the first time.
    pub count: u32,
    /// If the node ended in it.
    pub result: Option<Status>,
    pub running: Vec<Arc<NodeInfo>>,
    pub bb: Json,
}

/// The latest decisions about one node.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Story {
    pub node: Arc<NodeInfo>,
    pub tried: Option<Reason>,
    pub ended: Option<(Status, Reason)>,
    /// By a parent that watches its children, or for its `recheck` or its test.
    pub looked_at: Option<Reason>,
    /// The latest answers of its transitions.
    pub watches: Option<Reason>,
    /// Places in the order of all decisions: of its last try, and of its last entry.
    pub tried_as: u64,
    pub entered_as: u64,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Insight {
    /// The agent's steps in this tick.
    pub beats: Vec<Beat>,
    /// For each blackboard key: when it last changed, who changed it, and that node if it was one.
    pub writers: BTreeMap<String, (Reason, Option<Arc<NodeInfo>>)>,
    /// Those of the latest conversation that the agent or a player has been in.
    pub omissions: Vec<Omission>,
    pub(super) tick: u64,
    /// The trees that the agent runs, with their subtrees.
    pub(super) trees: std::collections::HashSet<String>,
    pub(super) running: Vec<Arc<NodeInfo>>,
    pub(super) stories: HashMap<NodePath, Story>,
    /// What each running leaf waits for.
    pub(super) lacks: HashMap<NodePath, Vec<String>>,
}

impl Insight {
    /// The agent after one of the beats, given how it stands at the end of the tick.
    pub fn watched_at(&self, beat: usize, mut at_end: Watched) -> Watched {
        let so_far = &self.beats[..=beat];
        let beat = &self.beats[beat];
        at_end.results.retain(|_, (_, tick)| *tick < self.tick);
        at_end.results.extend(
            so_far.iter().filter_map(|beat| Some((path(&beat.node), (beat.result?, self.tick)))),
        );
        Watched {
            running: beat.running.iter().map(|node| path(node)).collect(),
            doing: beat
                .running
                .iter()
                .filter(|node| node.is_activity)
                .map(|node| node.label.clone())
                .collect(),
            bb: beat.bb.clone(),
            ..at_end
        }
    }

    /// Why the node is running or is not, most telling first. `tree` is the document of `used`.
    pub fn why(&self, used: &TreeUse, tree: &Tree, id: &str) -> Vec<Reason> {
        let asker = Asker { insight: self, used, tree };
        let Some(node) = tree.node(id) else { return Vec::new() };
        let root = tree.root.as_deref().filter(|_| !self.trees.contains(&used.tree));
        let mut reasons = Vec::from_iter(asker.held_back(root.unwrap_or(node)));
        if let Some(story) = asker.story(node) {
            let ended =
                story.ended.as_ref().filter(|_| !asker.is_running(node)).map(|(_, reason)| reason);
            // What a parent with named parts has seen of a child is news even in the tick that tried it.
            let is_part =
                tree.parent(id).is_some_and(Node::has_named_parts) || node.kind == Kind::Await;
            let is_news = |look: &&Reason| {
                story.tried.as_ref().is_none_or(|tried| look.tick + u64::from(is_part) > tried.tick)
            };
            let looked_at = story.looked_at.as_ref().filter(is_news);
            let watches = story.watches.as_ref().filter(is_news);
            reasons.extend(
                [looked_at, watches, ended, story.tried.as_ref()].into_iter().flatten().cloned(),
            );
        }
        reasons
    }
}

struct Asker<'a> {
    insight: &'a Insight,
    used: &'a TreeUse,
    tree: &'a Tree,
}

impl Asker<'_> {
    fn story(&self, node: &Node) -> Option<&Story> {
        self.insight.stories.get(&self.used.node(&node.id))
    }

    fn is_running(&self, node: &Node) -> bool {
        self.insight.running.iter().any(|running| path(running) == self.used.node(&node.id))
    }

    fn label(&self, node: &Node) -> String {
        self.story(node).map_or_else(
            || format!("“{}”", crate::project::words::title(node, None)),
            |story| format!("“{}”", story.node.label),
        )
    }

    fn now(&self, words: impl Into<String>) -> Option<Reason> {
        Some(Reason { tick: self.insight.tick, words: words.into(), grounds: Vec::new() })
    }

    /// What keeps the node from being tried, if anything does.
    fn held_back(&self, node: &Node) -> Option<Reason> {
        if self.is_running(node) {
            let lack = self.insight.lacks.get(&self.used.node(&node.id));
            let grounds = lack.cloned().unwrap_or_default();
            return Some(Reason { grounds, ..self.now("It is running.")? });
        } else if node.disabled {
            return self.now("It is disabled.");
        }
        let Some(parent) = self.tree.parent(&node.id) else {
            return match self.story(node) {
                _ if self.tree.root.as_ref().is_none_or(|root| root.id != node.id) => {
                    self.now("It is not connected to the root.")
                }
                None if !self.insight.trees.contains(&self.used.tree) => {
                    self.now("This agent does not run this tree.")
                }
                None => self.now("This agent has not come to this tree yet."),
                Some(_) => None,
            };
        };
        let tried_as = self.story(node).map_or(0, |story| story.tried_as);
        let above = self.story(parent);
        if above.is_none_or(|above| above.entered_as == 0 || above.tried_as > above.entered_as) {
            let story = above.and_then(|above| {
                above.looked_at.iter().chain(&above.tried).max_by_key(|reason| reason.tick)
            });
            let cause = self.held_back(parent).into_iter().chain(story.cloned());
            let grounds =
                cause.flat_map(|cause| [cause.words].into_iter().chain(cause.grounds)).collect();
            return Some(Reason {
                grounds,
                ..self.now(format!("Its parent, {}, was not entered.", self.label(parent)))?
            });
        }
        let place = |node: &Node| parent.children.iter().position(|child| child.id == node.id);
        let busy = parent.children.iter().find(|child| self.is_running(child));
        let was_reached = above.is_some_and(|above| tried_as > above.entered_as);
        let is_priority = parent.kind == Kind::Selector && parent.mode == Some(Mode::Priority);
        let title = self.label(parent);
        let states = parent
            .children
            .iter()
            .filter(|_| parent.kind == Kind::States && self.is_running(parent));
        if let Some(current) =
            states.max_by_key(|state| self.story(state).map_or(0, |story| story.tried_as))
        {
            let ways = parent.machine_transitions().filter(|(_, way)| way.to == node.id);
            let from = |(state, _): (Option<&Node>, _)| {
                state.map_or("any state".to_owned(), |state| self.label(state))
            };
            let grounds = ways
                .map(from)
                .map(|state| format!("a transition leads here from {state}"))
                .collect();
            let reason = self.now(format!("{title} is in the state {}.", self.label(current)))?;
            return Some(Reason { grounds, ..reason }).filter(|_| current.id != node.id);
        }
        match busy.map(|busy| (self.label(busy), place(busy) < place(node))) {
            Some((busy, true)) if parent.kind == Kind::Schedule => {
                self.now(format!("{busy} is listed above it in {title}, and is running."))
            }
            Some((busy, _)) if parent.kind == Kind::Choice => {
                self.now(format!("The answer that was picked is {busy}."))
            }
            Some((busy, _)) if parent.mode == Some(Mode::Utility) => {
                self.now(match parent.interrupt {
                    true => format!("{busy} is running, and it would have to outscore that."),
                    false => format!(
                        "{busy} is running, and {title} does not have “interrupt” switched on."
                    ),
                })
            }
            None if parent.kind == Kind::Choice && self.is_running(parent) => {
                self.now(format!("{title} is waiting for an answer."))
            }
            _ if parent.kind == Kind::Schedule && self.is_running(parent) => None,
            Some((busy, false)) if is_priority && !parent.interrupt => self.now(format!(
                "It cannot break in on {busy}: {title} does not have “interrupt” switched on."
            )),
            _ if was_reached => None,
            Some((busy, true)) if is_priority => {
                self.now(format!("{busy} comes before it in {title}, and is running."))
            }
            Some((busy, true)) => {
                self.now(format!("Its turn has not come: {title} is still at {busy}."))
            }
            Some((_, false)) => self.now(format!("{title} resumed beyond it.")),
            None => {
                let (status, ended) = above?.ended.as_ref()?;
                let words = format!("{title} ended before coming to it: {status}.");
                Some(Reason {
                    tick: ended.tick,
                    words,
                    grounds: [ended.words.clone()]
                        .into_iter()
                        .chain(ended.grounds.clone())
                        .collect(),
                })
            }
        }
    }
}
