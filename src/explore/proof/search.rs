//! Visits each situation of a model once. It knows nothing of quests, scenes or Lua.
//!
//! Every move is really played, and two states count as one situation when their keys are equal (Păsăreanu, Pelánek and
//! Visser, "Concrete Model Checking with Abstract Matching and Refinement", 2005). A state cannot be copied, so the search
//! goes on from wherever a move has landed, and gets back to a situation by playing the moves that led there.

use std::collections::VecDeque;

use petgraph::Direction::Incoming;
use petgraph::graph::{DiGraph, EdgeIndex, NodeIndex};
use petgraph::visit::EdgeRef;
use rustc_hash::{FxHashMap, FxHashSet};

/// After so many moves the search starts over, so that no one line of play can keep it from the others.
const LONGEST_WALK: u32 = 300;
/// Known moves that are played in a row in order to reach an untried one without starting over.
const LONGEST_DETOUR: u32 = 8;
/// Up to so many situations, the order in which they are visited plays no part.
const SMALL: usize = 1000;

pub trait Model {
    type Move: Clone + PartialEq;
    /// What the caller wants to know of a situation, and of a move.
    type Mark;
    type Effect: PartialEq;

    /// Starts over and plays these moves. Returns the key of the state that they lead to.
    fn replay(&mut self, moves: &[Self::Move]) -> u64;
    fn play(&mut self, next: &Self::Move) -> Outcome<Self::Move, Self::Effect>;
    /// Of the present state.
    fn describe(&mut self) -> Description<Self::Move, Self::Mark>;
    /// The move, for playing from another state than the one that it was played from.
    fn afresh(played: &Self::Move) -> Self::Move;
    /// How much the move adds to a story.
    fn cost(played: &Self::Move) -> u32;
}

pub struct Description<Move, Mark> {
    pub moves: Vec<Move>,
    /// The parts of its key. A situation with a fact that no other had is visited early (Lipovetzky and Geffner, 2012).
    pub facts: Vec<u64>,
    pub mark: Mark,
    /// A [wanted](Outcome::wanted) move can be made here.
    pub is_free: bool,
    /// It is free, and no time runs out. So any state with its key is as good as any other.
    pub is_restful: bool,
}

pub struct Outcome<Move, Effect> {
    /// None if the move has run into a bound.
    pub key: Option<u64>,
    /// The move with all that it has come to, so that it can be played again.
    pub played: Move,
    pub effect: Effect,
    /// Other ways in which it could have gone.
    pub variants: Vec<Move>,
    pub retimings: Vec<Retiming<Move>>,
    /// Moves that were held back, and that would have made a difference to this one.
    pub wanted: Vec<Move>,
    /// A move that is to follow at once, even from a situation that is known.
    pub sequel: Option<Move>,
    /// Time may have run out on the way, so another state with the same key might have fared better.
    pub is_disturbed: bool,
}

/// The last moves are to be played once more, after a pause.
pub struct Retiming<Move> {
    pub pause: Move,
    pub moves_back: usize,
}

pub struct Situation<M: Model> {
    pub key: u64,
    pub mark: M::Mark,
    /// Each with whether it must be played from the state that the shortest way leads to.
    untried: Vec<(M::Move, bool)>,
    wanted: Vec<M::Move>,
    /// The last move of the shortest way that is known, unless that has proved to lead elsewhere.
    parent: Option<EdgeIndex>,
    depth: u32,
    /// Moves that have really led here, and whether they are those of the shortest way.
    trail: Trail,
    is_trail_shortest: bool,
    is_free: bool,
    is_restful: bool,
    is_novel: bool,
    is_cut: bool,
}

impl<M: Model> Situation<M> {
    /// Whether some move from it has not been followed to its end.
    pub fn is_open(&self) -> bool {
        self.is_cut || !self.untried.is_empty()
    }
}

pub struct Edge<M: Model> {
    pub played: M::Move,
    pub effect: M::Effect,
}

pub type Graph<M> = DiGraph<Situation<M>, Edge<M>>;

/// The place of a last move in [`Search::steps`].
type Trail = Option<u32>;

#[derive(Clone, Copy)]
pub struct Limits {
    pub situations: usize,
    pub bytes: usize,
}

pub struct Search<M: Model> {
    /// Its first node is the root.
    pub graph: Graph<M>,
    pub limits: Limits,
    /// Every move is played from the state that the shortest way leads to.
    pub is_strict: bool,
    /// The moves that lead to the root.
    prefix: Vec<M::Move>,
    by_key: FxHashMap<u64, NodeIndex>,
    facts: FxHashSet<u64>,
    /// Each move that has been played, with the one before it.
    steps: Vec<(M::Move, Trail)>,
    /// Situations that may have untried moves: the novel ones, and the others.
    queues: [VecDeque<NodeIndex>; 2],
    untried_count: usize,
    /// Each line of play that a retiming has asked for: where it begins, and its moves from the last to the first.
    scripts: VecDeque<(Trail, Vec<M::Move>)>,
    walk: Walk<M::Move>,
}

/// The state that the model is in.
struct Walk<Move> {
    /// None if it is of no more use.
    here: Option<NodeIndex>,
    trail: Trail,
    /// No time has been lost on the way.
    is_direct: bool,
    length: u32,
    detour: u32,
    sequel: Option<Move>,
    /// What is left of a script.
    script: Vec<Move>,
}

impl<Move> Walk<Move> {
    fn new(here: Option<NodeIndex>, trail: Trail) -> Self {
        Self {
            here,
            trail,
            is_direct: true,
            length: 0,
            detour: 0,
            sequel: None,
            script: Vec::new(),
        }
    }
}

pub fn root() -> NodeIndex {
    NodeIndex::new(0)
}

impl<M: Model> Search<M> {
    pub fn new(model: &mut M, prefix: Vec<M::Move>, limits: Limits) -> Self {
        let key = model.replay(&prefix);
        let mut search = Self {
            graph: Graph::default(),
            limits,
            is_strict: false,
            prefix,
            by_key: FxHashMap::default(),
            facts: FxHashSet::default(),
            steps: Vec::new(),
            queues: Default::default(),
            untried_count: 0,
            scripts: VecDeque::new(),
            walk: Walk::new(None, None),
        };
        search.add_situation(model, key);
        search
    }

    /// Whether every move from every situation has been followed to its end.
    pub fn is_whole(&self) -> bool {
        self.scripts.is_empty() && !self.graph.node_weights().any(Situation::is_open)
    }

    /// Roughly what it holds.
    pub fn bytes(&self) -> usize {
        self.graph.node_count() * (size_of::<Situation<M>>() + 64)
            + self.graph.edge_count() * (size_of::<Edge<M>>() + 16)
            + (self.steps.len() + self.untried_count) * size_of::<(M::Move, Trail)>()
            + self.facts.len() * 16
    }

    pub fn is_full(&self) -> bool {
        self.graph.node_count() >= self.limits.situations || self.bytes() >= self.limits.bytes
    }

    /// Plays until no move is left, a limit is reached, or `goes_on` says no. That is shown each move as it is played.
    pub fn run(&mut self, model: &mut M, mut goes_on: impl FnMut(&mut Self, EdgeIndex) -> bool) {
        self.walk.here = None;
        while self.bytes() < self.limits.bytes
            && let Some((from, next)) = self.next_move(model)
        {
            match self.play(model, from, next) {
                Ok(Some(edge)) if !goes_on(self, edge) => return,
                Ok(_) => {}
                Err(Full) => return,
            }
        }
    }

    /// Takes in a line of play from the root that was found in another way.
    pub fn follow(&mut self, model: &mut M, moves: &[M::Move]) {
        model.replay(&self.prefix);
        self.walk = Walk::new(Some(root()), None);
        for next in moves {
            let Some(from) = self.walk.here else { return };
            if self.play(model, from, next.clone()).is_err() {
                return;
            }
        }
    }

    /// All the moves that have led to the model's present state.
    pub fn moves_so_far(&self) -> Vec<M::Move> {
        self.moves_of(self.walk.trail)
    }

    /// All the moves of a play that has led to the situation.
    pub fn played_way_to(&self, situation: NodeIndex) -> Vec<M::Move> {
        self.moves_of(self.graph[situation].trail)
    }

    fn moves_of(&self, mut trail: Trail) -> Vec<M::Move> {
        let mut moves = Vec::new();
        while let Some(place) = trail {
            let (played, before) = &self.steps[place as usize];
            moves.push(played.clone());
            trail = *before;
        }
        moves.extend(self.prefix.iter().rev().cloned());
        moves.reverse();
        moves
    }

    fn add_step(&mut self, played: M::Move, before: Trail) -> Trail {
        self.steps.push((played, before));
        Some(self.steps.len() as u32 - 1)
    }

    fn add_situation(&mut self, model: &mut M, key: u64) -> NodeIndex {
        let Description { moves, facts, mark, is_free, is_restful } = model.describe();
        let known_facts = self.facts.len();
        self.facts.extend(facts);
        let situation = self.graph.add_node(Situation {
            key,
            mark,
            untried: Vec::new(),
            wanted: Vec::new(),
            parent: None,
            depth: 0,
            trail: self.walk.trail,
            is_trail_shortest: self.graph.node_count() == 0,
            is_free,
            is_restful,
            is_novel: self.facts.len() > known_facts,
            is_cut: false,
        });
        self.by_key.insert(key, situation);
        for next in moves.into_iter().rev() {
            self.add_move(situation, next, false);
        }
        situation
    }

    fn add_move(&mut self, to: NodeIndex, next: M::Move, must_be_direct: bool) {
        let situation = &mut self.graph[to];
        if situation.untried.is_empty() {
            self.queues[usize::from(!situation.is_novel)].push_back(to);
        }
        situation.untried.push((next, must_be_direct));
        self.untried_count += 1;
    }

    /// A wanted move is tried here, and back along every way to here as far as a restful situation.
    fn want(&mut self, at: NodeIndex, wanted: &M::Move) {
        let mut waiting = vec![at];
        while let Some(at) = waiting.pop() {
            let situation = &mut self.graph[at];
            if situation.wanted.contains(wanted) {
                continue;
            }
            situation.wanted.push(wanted.clone());
            if situation.is_free {
                self.add_move(at, wanted.clone(), false);
            }
            if !self.graph[at].is_restful {
                waiting.extend(self.graph.neighbors_directed(at, Incoming));
            }
        }
    }

    fn next_move(&mut self, model: &mut M) -> Option<(NodeIndex, M::Move)> {
        loop {
            if let Some((here, next)) = self.walk.here.zip(self.walk.script.pop()) {
                // The pause has changed when the last move ends, so it counts as a new move, and gets its sequel.
                self.walk.detour = u32::from(!self.walk.script.is_empty());
                return Some((here, next));
            }
            if let Some((here, sequel)) = self.walk.here.zip(self.walk.sequel.take()) {
                return Some((here, sequel));
            }
            let Some(first) = self.first_in_line() else {
                let (trail, script) = self.scripts.pop_front()?;
                let here = self.by_key.get(&model.replay(&self.moves_of(trail))).copied();
                self.walk = Walk { script, is_direct: false, ..Walk::new(here, trail) };
                continue;
            };
            if let Some(here) = self.walk.here.filter(|_| self.walk.length < LONGEST_WALK) {
                let is_due_elsewhere = self.graph.node_count() > SMALL
                    && self.graph[first].is_novel
                    && !self.graph[here].is_novel;
                let next = if is_due_elsewhere {
                    None
                } else {
                    self.take_untried(here).or_else(|| self.step_towards_untried(here))
                };
                if let Some(next) = next {
                    return Some((here, next));
                }
            }
            self.start_over_at(model, first);
        }
    }

    /// It is dropped if it reaches back beyond the root.
    fn add_script(&mut self, Retiming { pause, moves_back }: Retiming<M::Move>) {
        let mut trail = self.walk.trail;
        let mut script = Vec::new();
        for _ in 0..moves_back {
            let Some(place) = trail else { return };
            let (played, before) = &self.steps[place as usize];
            script.push(M::afresh(played));
            trail = *before;
        }
        script.push(pause);
        self.scripts.push_back((trail, script));
    }

    fn first_in_line(&mut self) -> Option<NodeIndex> {
        for queue in &mut self.queues {
            while queue.pop_front_if(|front| self.graph[*front].untried.is_empty()).is_some() {}
            if let Some(first) = queue.front() {
                return Some(*first);
            }
        }
        None
    }

    fn take_untried(&mut self, here: NodeIndex) -> Option<M::Move> {
        let fits = |(_, must_be_direct): &(_, bool)| {
            self.walk.is_direct || !(*must_be_direct || self.is_strict)
        };
        let place = self.graph[here].untried.iter().rposition(fits)?;
        self.walk.detour = 0;
        self.untried_count -= 1;
        Some(self.graph[here].untried.remove(place).0)
    }

    /// The first move of a short known way to a situation that has an untried move.
    fn step_towards_untried(&mut self, here: NodeIndex) -> Option<M::Move> {
        let room = LONGEST_DETOUR.checked_sub(self.walk.detour).filter(|_| !self.is_strict)?;
        let mut seen = FxHashSet::from_iter([here]);
        let mut waiting = VecDeque::from([(here, None, 0)]);
        while let Some((at, first, length)) = waiting.pop_front() {
            let situation = &self.graph[at];
            let is_untried =
                |(_, must_be_direct): &(_, bool)| situation.is_restful || !must_be_direct;
            if let Some(first) = first.filter(|_| situation.untried.iter().any(is_untried)) {
                let edge: &Edge<M> = &self.graph[first];
                self.walk.detour += 1;
                return Some(M::afresh(&edge.played));
            }
            for edge in self.graph.edges(at).filter(|_| length < room) {
                if seen.len() < 200 && seen.insert(edge.target()) {
                    waiting.push_back((edge.target(), first.or(Some(edge.id())), length + 1));
                }
            }
        }
        None
    }

    /// Plays the shortest way that is known. Its moves were each played from some state with the right key, so together
    /// they may lead elsewhere.
    fn retrace(&mut self, model: &mut M, target: NodeIndex) -> Option<()> {
        let mut edges = Vec::new();
        let mut start = target;
        while !self.graph[start].is_trail_shortest {
            let edge = self.graph[start].parent?;
            edges.push(edge);
            start = self.graph.edge_endpoints(edge)?.0;
        }
        if model.replay(&self.played_way_to(start)) != self.graph[start].key {
            return None;
        }
        let mut trail = self.graph[start].trail;
        for edge in edges.into_iter().rev() {
            let outcome = model.play(&M::afresh(&self.graph[edge].played));
            let (_, to) = self.graph.edge_endpoints(edge)?;
            trail = self.add_step(outcome.played, trail);
            self.walk.trail = trail;
            for retiming in outcome.retimings {
                self.add_script(retiming);
            }
            if outcome.key != Some(self.graph[to].key) {
                self.graph[to].parent = None;
                return None;
            }
            self.graph[to].trail = trail;
            self.graph[to].is_trail_shortest = true;
        }
        Some(())
    }

    fn start_over_at(&mut self, model: &mut M, target: NodeIndex) {
        let is_there = self.retrace(model, target).is_some()
            || model.replay(&self.played_way_to(target)) == self.graph[target].key;
        let situation = &mut self.graph[target];
        self.walk = Walk::new(is_there.then_some(target), situation.trail);
        if !is_there {
            situation.is_cut = true;
            self.untried_count -= std::mem::take(&mut situation.untried).len();
        }
    }

    fn play(
        &mut self,
        model: &mut M,
        from: NodeIndex,
        next: M::Move,
    ) -> Result<Option<EdgeIndex>, Full> {
        let outcome = model.play(&next);
        let was_direct = self.walk.is_direct;
        let is_known_move = self.walk.detour > 0;
        let is_on_shortest_way =
            self.graph[from].is_trail_shortest && self.graph[from].trail == self.walk.trail;
        self.walk.here = None;
        self.walk.length += 1;
        self.walk.trail = self.add_step(outcome.played.clone(), self.walk.trail);
        let is_tried_again =
            !was_direct && !is_known_move && (outcome.is_disturbed || outcome.key.is_none());
        let known = outcome.key.and_then(|key| self.by_key.get(&key).copied());
        let went_as_before =
            is_known_move && known.is_some_and(|to| self.graph.contains_edge(from, to));
        if is_tried_again {
            self.add_move(from, next.clone(), true);
        } else if !went_as_before {
            for variant in outcome.variants {
                self.add_move(from, variant, false);
            }
        }
        for retiming in outcome.retimings {
            self.add_script(retiming);
        }
        for wanted in &outcome.wanted {
            self.want(from, wanted);
        }
        let Some(key) = outcome.key else {
            self.graph[from].is_cut |= was_direct;
            return Ok(None);
        };
        if known.is_none() && self.is_full() {
            self.add_move(from, next, false);
            return Err(Full);
        }
        let to = known.unwrap_or_else(|| self.add_situation(model, key));
        let edge = self.add_edge(from, to, Edge { played: outcome.played, effect: outcome.effect });
        let depth = self.graph[from].depth + 1;
        let situation = &mut self.graph[to];
        if known.is_none() || depth < situation.depth {
            situation.parent = Some(edge);
            situation.depth = depth;
            situation.is_trail_shortest = is_on_shortest_way;
            if is_on_shortest_way {
                situation.trail = self.walk.trail;
            }
        }
        self.walk.here = Some(to);
        self.walk.is_direct =
            situation.is_restful || (was_direct && situation.parent == Some(edge));
        self.walk.sequel = outcome.sequel.filter(|_| known.is_some() && !is_known_move);
        if !situation.is_restful {
            for wanted in situation.wanted.clone() {
                self.want(from, &wanted);
            }
        }
        Ok(Some(edge))
    }

    /// Of the moves that join two situations with the same effect, one of each cost is kept.
    fn add_edge(&mut self, from: NodeIndex, to: NodeIndex, edge: Edge<M>) -> EdgeIndex {
        let is_alike = |known: &Edge<M>| {
            known.effect == edge.effect && M::cost(&known.played) == M::cost(&edge.played)
        };
        let known = self.graph.edges_connecting(from, to).find(|known| is_alike(known.weight()));
        known.map(|known| known.id()).unwrap_or_else(|| self.graph.add_edge(from, to, edge))
    }
}

/// A limit has been reached.
struct Full;
