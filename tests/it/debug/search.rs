//! The search alone, on random graphs, against plain enumeration.

use std::collections::BTreeSet;

use pleach::explore::proof::graph::{gaining_rounds, leading_to, shortest_story};
use pleach::explore::proof::search::{Description, Limits, Model, Outcome, Search};

/// For each state, where each of its moves leads and what that gains.
struct Maze {
    ways: Vec<Vec<(usize, i32)>>,
    here: usize,
}

impl Model for Maze {
    type Move = usize;
    type Mark = usize;
    type Effect = i32;

    fn replay(&mut self, moves: &[usize]) -> u64 {
        self.here = moves.iter().fold(0, |here, way| self.ways[here][*way].0);
        self.here as u64
    }

    fn play(&mut self, next: &usize) -> Outcome<usize, i32> {
        let effect;
        (self.here, effect) = self.ways[self.here][*next];
        Outcome {
            key: Some(self.here as u64),
            played: *next,
            effect,
            variants: vec![],
            retimings: vec![],
            wanted: vec![],
            sequel: None,
            is_disturbed: false,
        }
    }

    fn describe(&mut self) -> Description<usize, usize> {
        let moves = (0..self.ways[self.here].len()).collect();
        Description {
            moves,
            facts: vec![self.here as u64 % 7],
            mark: self.here,
            is_free: true,
            is_restful: self.here.is_multiple_of(2),
        }
    }

    fn afresh(played: &usize) -> usize {
        *played
    }

    fn cost(_: &usize) -> u32 {
        1
    }
}

impl Maze {
    fn random(seed: u64) -> Self {
        let mut random = fastrand::Rng::with_seed(seed);
        let size = random.usize(1..30);
        let mut ways_on =
            |_| (0..random.usize(..4)).map(|_| (random.usize(..size), random.i32(-4..2))).collect();
        Self { ways: (0..size).map(&mut ways_on).collect(), here: 0 }
    }

    fn reached_from(&self, start: usize) -> BTreeSet<usize> {
        let mut reached = BTreeSet::from([start]);
        for _ in &self.ways {
            reached.extend(Vec::from_iter(
                reached.iter().flat_map(|at| &self.ways[*at]).map(|(to, _)| *to),
            ));
        }
        reached
    }

    /// Whether some walk of as many moves as there are states, or fewer, leads back here with a gain.
    fn gains_from(&self, start: usize) -> bool {
        let mut best = vec![None; self.ways.len()];
        best[start] = Some(0);
        for _ in &self.ways {
            for (at, ways) in self.ways.iter().enumerate() {
                for (to, gain) in ways {
                    best[*to] = best[*to].max(best[at].map(|so_far| so_far + gain));
                }
            }
        }
        best[start] > Some(0)
    }
}

#[test]
fn the_search_finds_just_what_plain_enumeration_does() {
    let mut gaining = 0;
    for seed in 0..500 {
        let mut maze = Maze::random(seed);
        let mut search =
            Search::new(&mut maze, Vec::new(), Limits { situations: 100, bytes: usize::MAX });
        search.run(&mut maze, |_, _| true);
        let graph = &search.graph;
        let reached = maze.reached_from(0);
        assert!(search.is_whole() && graph.node_count() == reached.len(), "seed {seed}");

        let goal = *reached.last().unwrap();
        let alive =
            leading_to(graph, graph.node_indices().filter(|at| graph[*at].mark == goal), |_| true);
        for at in graph.node_indices() {
            assert_eq!(
                alive[at.index()],
                maze.reached_from(graph[at].mark).contains(&goal),
                "seed {seed}"
            );
        }
        let (_, story) = shortest_story(graph, |at| graph[at].mark == goal).unwrap();
        assert_eq!(maze.replay(&story), goal as u64);

        let round = gaining_rounds(graph, |edge| Some(edge.effect.into())).next();
        assert_eq!(round.is_some(), reached.iter().any(|at| maze.gains_from(*at)), "seed {seed}");
        if let Some((start, moves)) = round {
            maze.here = graph[start].mark;
            let gain: i32 = moves.iter().map(|way| maze.play(way).effect).sum();
            assert!(gain > 0 && maze.here == graph[start].mark, "seed {seed}");
            gaining += 1;
        }

        let mut cut =
            Search::new(&mut maze, Vec::new(), Limits { situations: 3, bytes: usize::MAX });
        cut.run(&mut maze, |_, _| true);
        assert_eq!(cut.is_whole(), reached.len() <= 3, "seed {seed}");
    }
    assert!(gaining > 20);
}
