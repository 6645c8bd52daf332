//! One agent's part of a recording.

use std::collections::HashMap;
use std::ops::RangeInclusive;
use std::sync::Arc;

use super::Pen;
use super::board::BoardHistory;
use super::track::{Track, Weighed};
use crate::debug::game::{Cause, Turn};
use crate::debug::{Figure, Topic, Watched};
use crate::explore::node_path::path;
use crate::nav::{Body, Grid, Point};
use crate::scene::DIALOGUE_TREE;
use crate::sim::Agent;
use crate::sim::{Belongings, Blow, Caption, Happening, Record};
use crate::{Brain, NodeInfo, Status};

/// Actions that run side by side beyond so many get no bars.
const MOST_LANES: usize = 6;
const LONGEST_MARK: usize = 200;

/// Where it stands and faces.
type Pose = [f32; 3];

#[derive(PartialEq)]
struct Look {
    present: bool,
    health: f64,
    blow: Option<Blow>,
    bubble: Option<Arc<str>>,
    animation: Option<Arc<str>>,
}

#[derive(Clone, Copy, Default, PartialEq)]
struct Standing {
    /// Two brains of one agent may run the same tree at once.
    runs: u32,
    /// With its tick. A node that is passed over again and again keeps the first.
    result: Option<(Status, u64)>,
}

enum Edge {
    Begin(Arc<NodeInfo>, Arc<Caption>),
    End(Status),
}

/// Something that the agent heard, said or got wrong.
#[derive(Clone, Debug, PartialEq)]
pub struct Mark {
    pub topic: Topic,
    pub text: String,
}

impl Mark {
    pub(super) fn of(record: &Record) -> Option<Self> {
        let topic = match record.what {
            _ if record.is_workings_of_talk() => return None,
            Happening::Talk(_) => Topic::Talk,
            Happening::Event { .. } | Happening::Notify { .. } | Happening::Twist(_) => {
                Topic::Event
            }
            Happening::Print(_) => Topic::Print,
            Happening::Error(_) | Happening::Broken { .. } => Topic::Error,
            _ => return None,
        };
        let words = record.words()?;
        Some(Self { topic, text: words[..words.floor_char_boundary(LONGEST_MARK)].to_owned() })
    }
}

/// One run of one action, or of one named part.
#[derive(Clone, Debug, PartialEq)]
pub struct Bar {
    pub lane: usize,
    pub node: Arc<NodeInfo>,
    pub caption: Arc<Caption>,
    pub from: u64,
    /// The tick in which it ended, and its status.
    pub end: Option<(u64, Status)>,
}

impl Weighed for Pose {}
impl Weighed for Standing {}
impl Weighed for Status {}
impl Weighed for Edge {
    fn heap(&self) -> usize {
        match self {
            Self::Begin(_, caption) => caption.title.len() + caption.line.len(),
            Self::End(_) => 0,
        }
    }
}

impl Weighed for Vec<Arc<NodeInfo>> {}

impl Weighed for Arc<Belongings> {
    fn heap(&self) -> usize {
        let quests =
            self.journal.iter().map(|entry| 200 + entry.stage.len() + 100 * entry.objectives.len());
        64 * (1 + self.items.len()) + quests.sum::<usize>()
    }
}

impl Weighed for Look {
    fn heap(&self) -> usize {
        self.bubble.iter().chain(&self.animation).map(|text| text.len()).sum()
    }
}

impl Weighed for Mark {
    fn heap(&self) -> usize {
        self.text.capacity()
    }
}

pub struct Life {
    /// The agent as it first appeared.
    pub figure: Figure,
    /// A game has stopped its last brain.
    pub has_left: bool,
    pub(super) board: BoardHistory,
    poses: Track<Pose>,
    looks: Track<Look>,
    belongings: Track<Arc<Belongings>>,
    resting: Track<Vec<Arc<NodeInfo>>>,
    brains: Vec<Track<Status>>,
    nodes: HashMap<Arc<NodeInfo>, Track<Standing>>,
    /// The lanes of the outermost parts, and those of all that stands within one.
    lanes: [Vec<Track<Edge>>; 2],
    pub(super) marks: Track<Mark>,
}

impl Life {
    pub(super) fn new(figure: Figure) -> Self {
        let brains = figure.trees.iter().map(|_| Track::default()).collect();
        let (board, poses, looks, belongings, resting, nodes, lanes, marks) = Default::default();
        Self {
            figure,
            has_left: false,
            board,
            poses,
            looks,
            belongings,
            resting,
            brains,
            nodes,
            lanes,
            marks,
        }
    }

    pub(super) fn note_body(
        &mut self,
        body: &Body,
        agent: &Agent,
        brains: &[Brain],
        pen: &mut Pen,
    ) {
        let pose = [body.at.x, body.at.y, body.heading].map(|number| number as f32);
        if self.poses.set(pen.tick, pose, &mut pen.detail) {
            pen.digest(pose.map(f32::to_bits));
        }
        let bubble = agent.bubble.as_ref().map(|(text, _)| text);
        let animation = agent.animations.last().map(|(name, ..)| name);
        let now = (body.present, agent.health, bubble, animation);
        if self.looks.last().is_none_or(|look| {
            (look.present, look.health, look.bubble.as_ref(), look.animation.as_ref()) != now
                || look.blow != agent.last_blow
        }) {
            pen.digest((body.present, agent.health.to_bits(), bubble, animation));
            let look = Look {
                present: body.present,
                health: agent.health,
                blow: agent.last_blow,
                bubble: bubble.cloned(),
                animation: animation.cloned(),
            };
            self.looks.push(pen.tick, look, &mut pen.detail);
        }
        if self.belongings.last() != Some(&agent.belongings) {
            pen.digest(&agent.belongings);
            self.belongings.push(pen.tick, agent.belongings.clone(), &mut pen.detail);
        }
        self.resting.set(
            pen.tick,
            brains.iter().flat_map(Brain::resting).collect(),
            &mut pen.detail,
        );
        for (track, brain) in self.brains.iter_mut().zip(brains) {
            track.set(pen.tick, brain.status(), &mut pen.detail);
        }
    }

    /// As [`note_body`](Self::note_body), for a brain of a game's.
    pub(super) fn note_turn(&mut self, turn: &Turn, pen: &mut Pen) {
        if self.figure.trees.get(turn.slot).is_none_or(|tree| **tree != *turn.tree) {
            let mut trees = self.figure.trees.to_vec();
            trees.resize(trees.len().max(turn.slot + 1), String::new());
            trees[turn.slot] = turn.tree.to_string();
            self.brains.resize_with(trees.len(), Track::default);
            self.figure.trees = trees.into();
        }
        self.has_left = !turn.is_present;
        if !self.is_recorded() && !matches!(turn.cause, Cause::State(_) | Cause::Tick(_)) {
            return;
        }
        let [x, y, heading] = self.poses.last().copied().unwrap_or([
            self.figure.at.x as f32,
            self.figure.at.y as f32,
            0.0,
        ]);
        let [to_x, to_y] = turn.at.map_or([x, y], |at| {
            at.map(|number| number.clamp(-Grid::FARTHEST, Grid::FARTHEST) as f32)
        });
        let heading = if [x, y] == [to_x, to_y] { heading } else { (to_y - y).atan2(to_x - x) };
        self.poses.set(pen.tick, [to_x, to_y, heading], &mut pen.detail);
        let look = Look {
            present: turn.is_present,
            health: self.figure.health.0,
            blow: None,
            bubble: None,
            animation: None,
        };
        self.looks.set(pen.tick, look, &mut pen.detail);
        self.belongings.set(pen.tick, self.figure.belongings.clone(), &mut pen.detail);
        self.resting.set(pen.tick, turn.resting.clone(), &mut pen.detail);
        self.brains[turn.slot].set(pen.tick, turn.status, &mut pen.detail);
    }

    /// False for an agent that a game has only listed.
    pub fn is_recorded(&self) -> bool {
        self.looks.last().is_some()
    }

    /// `runs` is 1 for an entry, -1 for an exit, and 0 for a node that was only tried.
    pub(super) fn note_step(
        &mut self,
        node: Arc<NodeInfo>,
        runs: i32,
        result: Option<Status>,
        caption: Option<Arc<Caption>>,
        pen: &mut Pen,
    ) {
        let track = self.nodes.entry(node.clone()).or_default();
        let before = track.last().copied().unwrap_or_default();
        let is_news = |status: &Status| {
            *status != Status::Running
                && (runs != 0 || before.result.is_none_or(|(last, _)| last != *status))
        };
        let standing = Standing {
            runs: before.runs.saturating_add_signed(runs),
            result: result.filter(is_news).map(|status| (status, pen.tick)).or(before.result),
        };
        track.set(pen.tick, standing, &mut pen.detail);
        if runs == 0 {
            return;
        }
        if node.is_action {
            pen.digest((&node.tree, &node.id, result));
        }
        let Some(caption) = caption.filter(|_| node.tree != DIALOGUE_TREE) else { return };
        let lanes = &mut self.lanes[usize::from(!caption.within.is_empty())];
        let holds = |lane: &Track<Edge>| match lane.last() {
            Some(Edge::Begin(running, _)) => result.is_some() && *running == node,
            _ => result.is_none(),
        };
        if result.is_none() && lanes.len() < MOST_LANES && !lanes.iter().any(holds) {
            lanes.push(Track::default());
        }
        if let Some(lane) = lanes.iter_mut().find(|lane| holds(lane)) {
            lane.push(
                pen.tick,
                result.map_or(Edge::Begin(node, caption), Edge::End),
                &mut pen.outline,
            );
        }
    }

    /// Its brains were replaced, with no exits.
    pub(super) fn break_off(&mut self, pen: &mut Pen) {
        for track in self.nodes.values_mut() {
            track.set(
                pen.tick,
                Standing { runs: 0, ..track.last().copied().unwrap_or_default() },
                &mut pen.detail,
            );
        }
        for lane in self
            .lanes
            .iter_mut()
            .flatten()
            .filter(|lane| matches!(lane.last(), Some(Edge::Begin(..))))
        {
            lane.push(pen.tick, Edge::End(Status::Running), &mut pen.outline);
        }
    }

    pub(super) fn forget_detail(&mut self, tick: u64, bytes: &mut usize) {
        self.board.forget_before(tick, bytes);
        self.poses.forget_before(tick, bytes);
        self.looks.forget_before(tick, bytes);
        self.belongings.forget_before(tick, bytes);
        self.resting.forget_before(tick, bytes);
        for track in &mut self.brains {
            track.forget_before(tick, bytes);
        }
        for track in self.nodes.values_mut() {
            track.forget_before(tick, bytes);
        }
    }

    pub(super) fn forget_outline(&mut self, tick: u64, bytes: &mut usize) {
        self.marks.forget_before(tick, bytes);
        for track in self.lanes.iter_mut().flatten() {
            track.forget_before(tick, bytes);
        }
    }

    pub(super) fn figure_at(&self, tick: u64) -> Option<Figure> {
        let look = self.looks.value_at(tick).filter(|look| look.present)?;
        let [x, y, heading] = self.poses.value_at(tick)?.map(f64::from);
        Some(Figure {
            at: Point::new(x, y),
            was: Point::new(x, y),
            heading,
            bubble: look.bubble.clone(),
            animation: look.animation.clone(),
            health: (look.health, self.figure.health.1),
            blow: look.blow,
            belongings: self.belongings.value_at(tick)?.clone(),
            ..self.figure.clone()
        })
    }

    pub(super) fn inside_at(&self, tick: u64) -> Watched {
        let mut nodes: Vec<_> =
            self.nodes.iter().filter_map(|(node, track)| Some((node, *track.at(tick)?))).collect();
        nodes.sort_by_key(|(node, (since, _))| (*since, &node.id));
        let running =
            || nodes.iter().filter(|(_, (_, standing))| standing.runs > 0).map(|(node, _)| node);
        let is_present = self.looks.value_at(tick).is_none_or(|look| look.present);
        let statuses = self
            .brains
            .iter()
            .map(|track| track.value_at(tick).copied().unwrap_or(Status::Running));
        Watched {
            id: self.figure.id,
            trees: self.figure.trees.iter().cloned().zip(statuses).filter(|_| is_present).collect(),
            running: running().filter(|node| !node.is_service).map(|node| path(node)).collect(),
            doing: self
                .bars(tick..=tick, 0)
                .into_iter()
                .filter(|bar| bar.end.is_none_or(|(end, _)| end > tick))
                .map(|bar| bar.caption.line.clone())
                .filter(|line| !line.is_empty())
                .collect(),
            results: nodes
                .iter()
                .filter_map(|(node, (_, standing))| Some((path(node), standing.result?)))
                .collect(),
            counters: HashMap::new(),
            scores: HashMap::new(),
            resting: self
                .resting
                .value_at(tick)
                .into_iter()
                .flatten()
                .map(|node| path(node))
                .collect(),
            bb: self.board.at(tick),
        }
    }

    /// How many lanes its outermost parts take, and how many all that stands within them.
    pub fn lanes(&self) -> [usize; 2] {
        self.lanes.each_ref().map(Vec::len)
    }

    /// Of the bars that begin and end within one `grain` of ticks, only the first is given.
    pub fn bars(&self, ticks: RangeInclusive<u64>, grain: u64) -> Vec<Bar> {
        let mut bars = Vec::new();
        for (lane, track) in self.lanes.iter().flatten().enumerate() {
            let mut index = track.count_to(ticks.start().saturating_sub(1)).saturating_sub(1);
            while let Some((from, edge)) = track.get(index).filter(|(from, _)| from <= ticks.end())
            {
                index += 1;
                let Edge::Begin(node, caption) = edge else { continue };
                let end = match track.get(index) {
                    Some((to, Edge::End(status))) => Some((*to, *status)),
                    _ => None,
                };
                bars.push(Bar {
                    lane,
                    node: node.clone(),
                    caption: caption.clone(),
                    from: *from,
                    end,
                });
                index =
                    index.max(track.count_to((from + grain).saturating_sub(1)).saturating_sub(1));
            }
        }
        bars
    }

    /// Only the first of each `grain` of ticks, or with a grain of 0, all.
    pub fn marks(
        &self,
        ticks: RangeInclusive<u64>,
        grain: u64,
    ) -> impl Iterator<Item = &(u64, Mark)> {
        let first = ticks.start().checked_sub(1).map_or(0, |before| self.marks.count_to(before));
        let next = move |index: &usize| {
            let last_skipped = (self.marks.get(*index)?.0 + grain).saturating_sub(1);
            Some(self.marks.count_to(last_skipped).max(index + 1))
        };
        std::iter::successors(Some(first), next)
            .map_while(|index| self.marks.get(index))
            .take_while(move |(tick, _)| tick <= ticks.end())
    }

    pub fn number_at(&self, key: &str, tick: u64) -> Option<f64> {
        self.board.number_at(key, tick)
    }
}
