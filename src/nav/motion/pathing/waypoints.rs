//! Goes by the scene's waypoint graph: to the nearest waypoint in sight, along the shortest chain of
//! links, and from the waypoint nearest the goal to the goal.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use crate::nav::MoveFailure;
use crate::nav::motion::{Aim, Intent, Motion, MotionContext, Overlay, OverlayShape};
use crate::nav::{Body, Navigation, Point, Target};

pub struct Navigate {
    aim: Aim,
    /// The waypoints still to pass, last first.
    chain: Vec<Point>,
    /// The waypoint at which it leaves the graph, and the grid's version when it last looked.
    planned: Option<(usize, u32)>,
}

fn nearest_in_sight(nav: &Navigation, point: Point) -> Option<usize> {
    let mut waypoints: Vec<_> =
        nav.landmarks.waypoints.iter().map(|waypoint| waypoint.at).enumerate().collect();
    waypoints.sort_by(|a, b| a.1.distance_squared(point).total_cmp(&b.1.distance_squared(point)));
    waypoints
        .into_iter()
        .find(|(_, at)| nav.grid.is_clear(point, *at, 0.05))
        .map(|(index, _)| index)
}

/// Dijkstra's search. A link that a shut door cuts is not used.
fn shortest_chain(nav: &Navigation, from: usize, to: usize) -> Option<Vec<Point>> {
    let graph = &nav.landmarks.waypoints;
    let mut parents = vec![None; graph.len()];
    // The bits of distances, which are never negative, sort as the distances do.
    let mut open = BinaryHeap::from([Reverse((0u64, from, from))]);
    while parents[to].is_none() {
        let Reverse((distance, index, parent)) = open.pop()?;
        if parents[index].is_none() {
            parents[index] = Some(parent);
            let at = graph[index].at;
            let so_far = f64::from_bits(distance);
            let links = graph[index]
                .links
                .iter()
                .filter(|link| nav.grid.is_clear(at, graph[**link].at, 0.0));
            open.extend(links.map(|link| {
                Reverse(((so_far + at.distance(graph[*link].at)).to_bits(), *link, index))
            }));
        }
    }
    Some(
        std::iter::successors(Some(to), |index| parents[*index].filter(|parent| parent != index))
            .map(|index| graph[index].at)
            .collect(),
    )
}

impl Navigate {
    pub fn new(aim: Aim) -> Self {
        Self { aim, chain: Vec::new(), planned: None }
    }
}

impl Motion for Navigate {
    fn steer(&mut self, turn: &mut MotionContext) -> Result<Intent, Intent> {
        let nav = turn.nav;
        let goal = turn.pursue(self.aim)?.at;
        let no_path = Intent::Fail(MoveFailure::NoPath);
        let exit = nearest_in_sight(nav, goal).ok_or(no_path)?;
        let is_astray =
            !nav.grid.is_clear(turn.me.at, self.chain.last().copied().unwrap_or(goal), 0.0);
        let is_stale =
            self.planned.replace((exit, nav.grid.version())).is_none_or(|(old, version)| {
                old != exit || turn.is_touched_by_door(version, &self.chain)
            });
        if is_stale || is_astray {
            let entry = nearest_in_sight(nav, turn.me.at).ok_or(no_path)?;
            self.chain = shortest_chain(nav, entry, exit).ok_or(no_path)?;
        }
        while let Some(next) = self.chain.last() {
            match turn.pass(*next) {
                Some(intent) => return Ok(intent),
                None => self.chain.pop(),
            };
        }
        Ok(Intent::Go(turn.seek(goal)))
    }

    fn sketch(&self, nav: &Navigation, me: &Body) -> (Overlay, Vec<OverlayShape>) {
        let way = [me.at]
            .into_iter()
            .chain(self.chain.iter().rev().copied())
            .chain([nav.locate(self.aim.target).unwrap_or(me.at)]);
        (
            Overlay::Pathing,
            [OverlayShape::Trail(way.collect())]
                .into_iter()
                .chain(self.chain.iter().copied().map(OverlayShape::Mark))
                .collect(),
        )
    }

    fn way(&self) -> &[Point] {
        &self.chain
    }

    fn target(&self) -> Option<Target> {
        Some(self.aim.target)
    }
}
