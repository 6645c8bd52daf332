//! Questions to the graph of situations that a search has left.

use petgraph::Direction::Incoming;
use petgraph::algo::{astar, find_negative_cycle, kosaraju_scc};
use petgraph::graph::{DiGraph, EdgeIndex, NodeIndex};
use petgraph::visit::{EdgeFiltered, EdgeRef};
use rustc_hash::FxHashMap;

use super::search::{Edge, Graph, Model, root};

/// For each situation, whether moves that `is_usable` lead from it to one of `goals`.
pub fn leading_to<M: Model>(
    graph: &Graph<M>,
    goals: impl IntoIterator<Item = NodeIndex>,
    is_usable: impl Fn(&Edge<M>) -> bool,
) -> Vec<bool> {
    let mut leads = vec![false; graph.node_count()];
    let mut waiting = Vec::from_iter(goals);
    while let Some(at) = waiting.pop() {
        if !std::mem::replace(&mut leads[at.index()], true) {
            let ways_in =
                graph.edges_directed(at, Incoming).filter(|edge| is_usable(edge.weight()));
            waiting.extend(ways_in.map(|edge| edge.source()));
        }
    }
    leads
}

/// The nearest situation that `is_goal`, and the moves of the shortest story that leads there from the root.
pub fn shortest_story<M: Model>(
    graph: &Graph<M>,
    is_goal: impl FnMut(NodeIndex) -> bool,
) -> Option<(NodeIndex, Vec<M::Move>)> {
    let cost = |edge: &Edge<M>| u64::from(M::cost(&edge.played));
    let (_, path) = astar(graph, root(), is_goal, |edge| cost(edge.weight()), |_| 0)?;
    let cheapest = |pair: &[NodeIndex]| {
        let edges = graph.edges_connecting(pair[0], pair[1]).map(|edge| edge.weight());
        Some(edges.min_by_key(|edge| cost(edge))?.played.clone())
    };
    Some((*path.last()?, path.windows(2).map(cheapest).collect::<Option<_>>()?))
}

/// The groups of situations that all lead to each other by moves that `is_usable`. A group comes after those that it leads to.
fn rings<M: Model>(graph: &Graph<M>, is_usable: impl Fn(EdgeIndex) -> bool) -> Vec<Vec<NodeIndex>> {
    kosaraju_scc(&EdgeFiltered::from_fn(graph, |edge| is_usable(edge.id())))
}

/// Rounds of moves that each end where they began, and gain more than they give back: one for each group of situations
/// that has any. `gain` is none for a move that may not be part of one.
pub fn gaining_rounds<'a, M: Model>(
    graph: &'a Graph<M>,
    gain: impl Fn(&Edge<M>) -> Option<f64> + 'a,
) -> impl Iterator<Item = (NodeIndex, Vec<M::Move>)> + 'a {
    let all = rings(graph, |edge| gain(&graph[edge]).is_some());
    all.into_iter().rev().filter_map(move |ring| {
        let mut losses = DiGraph::<NodeIndex, f64>::new();
        let places = FxHashMap::from_iter(ring.iter().map(|at| (*at, losses.add_node(*at))));
        let mut played = Vec::new();
        for edge in ring.iter().flat_map(|at| graph.edges(*at)) {
            if let Some((to, gain)) = places.get(&edge.target()).zip(gain(edge.weight())) {
                if edge.source() == edge.target() && gain > 0.0 {
                    return Some((edge.source(), vec![edge.weight().played.clone()]));
                }
                // Rounding must not make a gain of a round that comes out even.
                losses.add_edge(places[&edge.source()], *to, 1e-9 - gain);
                played.push(&edge.weight().played);
            }
        }
        losses.edge_weights().find(|loss| **loss < 0.0)?;
        let mut round = find_negative_cycle(&losses, NodeIndex::new(0))?;
        let first = (0..round.len()).min_by_key(|place| losses[round[*place]])?;
        round.rotate_left(first);
        round.push(round[0]);
        let best = |pair: &[NodeIndex]| {
            let edges = losses.edges_connecting(pair[0], pair[1]);
            Some(
                played[edges.min_by(|a, b| a.weight().total_cmp(b.weight()))?.id().index()].clone(),
            )
        };
        Some((losses[round[0]], round.windows(2).map(best).collect::<Option<_>>()?))
    })
}

/// How to stay for as long as possible among some situations.
pub struct Stalling {
    /// By a situation's key, the move that stalls best there.
    pub moves: FxHashMap<u64, EdgeIndex>,
    /// One situation of each group in which moves go round, and so may stall for ever.
    pub rounds: Vec<NodeIndex>,
}

/// `ticks` is how long a move takes, or none if it does not lead to one of those situations.
pub fn stalling<M: Model>(graph: &Graph<M>, ticks: impl Fn(EdgeIndex) -> Option<u64>) -> Stalling {
    let mut longest = vec![0; graph.node_count()];
    let mut stalling = Stalling { moves: FxHashMap::default(), rounds: Vec::new() };
    for ring in rings(graph, |edge| ticks(edge).is_some()) {
        let usable =
            |at: NodeIndex| graph.edges(at).filter_map(|edge| Some((edge, ticks(edge.id())?)));
        let goes_round =
            ring.len() > 1 || usable(ring[0]).any(|(edge, _)| edge.target() == ring[0]);
        if goes_round {
            stalling.rounds.extend(ring.iter().min());
            for at in &ring {
                longest[at.index()] = u64::MAX;
            }
        }
        let members = rustc_hash::FxHashSet::from_iter(ring.iter().copied());
        for at in ring {
            let worth = |(edge, ticks): (petgraph::graph::EdgeReference<Edge<M>>, u64)| {
                let length = ticks.saturating_add(longest[edge.target().index()]);
                (members.contains(&edge.target()), length, ticks, edge.id())
            };
            if let Some((_, length, _, edge)) = usable(at).map(worth).max() {
                longest[at.index()] = length.max(longest[at.index()]);
                stalling.moves.insert(graph[at].key, edge);
            }
        }
    }
    stalling.rounds.sort();
    stalling
}
