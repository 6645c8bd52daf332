//! The things of a scene: items that lie about, and where the users of a thing and its queue stand.

use std::collections::{HashSet, VecDeque};
use std::sync::Arc;

use serde_json::json;

use crate::nav::{BodyId, Cell, Grid, Point, cell_of};
use crate::scene::{PropSpec, Purpose};
use crate::sim::WorldState;

/// Cells within which an agent can pick an item up, or interact.
pub const REACH: f64 = 1.6;
const WAYS: [Cell; 4] = [Cell::Y, Cell::X, Cell::NEG_X, Cell::NEG_Y];

/// What is drawn of a thing as it is now.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct PropLook {
    /// An item has been picked up, and has not grown back.
    pub is_gone: bool,
    pub users: u32,
    pub queue: u32,
}

#[derive(Default)]
pub struct Prop {
    /// The tick from which an item is there.
    pub back_in: u64,
    users: u32,
    queue: u32,
    /// Where users stand, and where the queue does. They are worked out as they are needed.
    seats: Vec<Point>,
    line: Vec<Point>,
}

impl Prop {
    /// The count that a claim with this seat, or with none, is part of.
    pub(super) fn count_of(&mut self, seat: Option<Point>) -> &mut u32 {
        if seat.is_some() { &mut self.users } else { &mut self.queue }
    }
}

/// The open cells nearest to a thing, as steps from it. Those on the queue's side come last, to leave its way free.
fn seats(grid: &Grid, at: Point, way: Cell, places: usize, on: bool) -> Vec<Point> {
    let ways = [way.perp(), -way.perp(), -way, way];
    let mut waiting = VecDeque::from([Cell::ZERO]);
    let mut seen = HashSet::from([Cell::ZERO]);
    let mut found = Vec::new();
    while let Some(step) = waiting.pop_front().filter(|_| found.len() < places) {
        found.extend((on || step != Cell::ZERO).then(|| at + step.as_dvec2()));
        let open = ways.into_iter().filter(|next| grid.can_step(cell_of(at) + step, *next));
        waiting.extend(open.map(|next| step + next).filter(|next| seen.insert(*next)));
    }
    found.resize(places, at);
    found
}

/// The way in which there is the most room for a queue.
fn queue_way(grid: &Grid, at: Point) -> Cell {
    let room = |way: &Cell| {
        (0..8).take_while(|cells| grid.can_step(cell_of(at) + *way * *cells, *way)).count()
    };
    WAYS.into_iter().rev().max_by_key(room).unwrap_or(Cell::Y)
}

/// So many spots of a queue, which starts two cells from the thing, and turns where it meets a wall.
fn line(grid: &Grid, at: Point, seats: &[Point], length: usize) -> Vec<Point> {
    let mut way = queue_way(grid, at);
    let mut cell = cell_of(at);
    let mut spots = Vec::new();
    let seats = HashSet::<Cell>::from_iter(seats.iter().copied().map(cell_of));
    let mut passed = HashSet::from([cell]);
    while spots.len() < length {
        let is_free = |way: &Cell| grid.can_step(cell, *way) && !passed.contains(&(cell + *way));
        let Some(next) = [way, way.perp(), -way.perp()].into_iter().find(is_free) else { break };
        way = next;
        cell += next;
        passed.insert(cell);
        spots.extend(
            (passed.len() > 2 && !seats.contains(&cell))
                .then(|| at + (cell - cell_of(at)).as_dvec2()),
        );
    }
    spots.resize(length, spots.last().copied().unwrap_or(at));
    spots
}

impl WorldState {
    pub fn set_props(&mut self, specs: Arc<[PropSpec]>) {
        self.props = specs.iter().map(|_| Prop::default()).collect();
        for (index, spec) in specs.iter().enumerate() {
            self.props_by_name.insert(spec.name.clone(), index);
            let words = HashSet::from([&spec.name, &spec.kind]);
            for word in words {
                self.props_by_word.entry(word.clone()).or_default().push(index);
            }
        }
        self.prop_specs = specs;
    }

    /// The things that have this name or this kind.
    pub fn props_called(&self, word: &str) -> &[usize] {
        self.props_by_word.get(word).map_or(&[], Vec::as_slice)
    }

    pub fn prop_looks(&self) -> impl Iterator<Item = PropLook> {
        self.props.iter().map(|prop| PropLook {
            is_gone: prop.back_in > self.nav.clock.game_tick(),
            users: prop.users,
            queue: prop.queue,
        })
    }

    pub fn prop_named(&self, name: &str) -> Option<usize> {
        self.props_by_name.get(name).copied()
    }

    pub fn is_there(&self, prop: usize) -> bool {
        self.props[prop].back_in <= self.nav.clock.game_tick()
    }

    pub fn can_reach(&self, id: BodyId, at: Point) -> bool {
        self[id].is_alive()
            && self[id].at.distance(at) <= REACH
            && self.nav.grid.is_clear(self[id].at, at, 0.0)
    }

    /// The nearest item of this name or kind that is there now.
    pub fn nearest_item(&self, id: BodyId, word: &str) -> Option<usize> {
        let is_item = |prop: &usize| {
            matches!(self.prop_specs[*prop].purpose, Purpose::Item { .. }) && self.is_there(*prop)
        };
        let distance = |prop: &usize| self.prop_specs[*prop].at.distance(self[id].at);
        self.props_called(word)
            .iter()
            .copied()
            .filter(is_item)
            .min_by(|a, b| distance(a).total_cmp(&distance(b)))
    }

    /// False if it is no item, is not there, or is out of reach. The agent hears `PickedUp`.
    pub fn pick_up(&mut self, id: BodyId, prop: usize) -> bool {
        let spec = &self.prop_specs.clone()[prop];
        let clock = self.nav.clock;
        let Purpose::Item { count, regrow } = spec.purpose else { return false };
        let can = self.is_there(prop) && self.can_reach(id, spec.at);
        if can {
            self.props[prop].back_in = regrow.map_or(u64::MAX, |seconds| {
                clock.game_tick().saturating_add(clock.ticks_in(seconds))
            });
            self.picked_up.push((id, prop, count));
            self.raise(
                id,
                "PickedUp",
                json!({ "item": spec.kind, "count": count, "thing": spec.name }),
                None,
            );
        }
        can
    }

    /// Where the users of a thing stand.
    pub fn seats(&mut self, prop: usize) -> &[Point] {
        let PropSpec { at, purpose, .. } = self.prop_specs[prop];
        let grid = &self.nav.grid;
        if let Purpose::Use { places, on } = purpose
            && self.props[prop].seats.is_empty()
        {
            self.props[prop].seats = seats(grid, at, queue_way(grid, at), places as usize, on);
        }
        &self.props[prop].seats
    }

    /// Where the one with this turn in a thing's queue stands. The first turn is 1.
    pub fn spot_in_queue(&mut self, prop: usize, turn: usize) -> Point {
        let turn = turn.max(1);
        if self.props[prop].line.len() < turn {
            let seats = self.seats(prop).to_vec();
            self.props[prop].line =
                line(&self.nav.grid, self.prop_specs[prop].at, &seats, 2 * turn);
        }
        self.props[prop].line[turn - 1]
    }

    /// Notes who is within reach of his place at a thing.
    pub fn find_users(&mut self) {
        for id in &self.claimants {
            let Some(body) = self.nav.get_mut(*id) else { continue };
            let mut seats = self.agents[id.index()].claims.iter().filter_map(|claim| claim.seat);
            body.at_thing = seats.any(|seat| seat.distance(body.post()) <= REACH);
        }
    }
}
