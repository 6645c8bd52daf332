//! The things of a scene: items that lie about, and things to use, each with so many places and a queue.

use std::collections::{HashSet, VecDeque};
use std::sync::Arc;

use serde_json::json;

use crate::nav::{BodyId, Cell, Grid, Owner, Point, cell_of};
use crate::scene::{PropSpec, Purpose};
use crate::sim::WorldState;

/// Cells within which an agent can pick an item up, or interact.
pub const REACH: f64 = 1.6;
/// Whoever has come this near to their spot in a queue has joined it.
const JOINED: f64 = 2.0;
const WAYS: [Cell; 4] = [Cell::Y, Cell::X, Cell::NEG_X, Cell::NEG_Y];

/// What is drawn of a thing as it is now.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct PropLook {
    /// An item has been picked up, and has not grown back.
    pub is_gone: bool,
    pub users: u32,
    pub queue: u32,
}

pub struct Claim {
    pub agent: BodyId,
    owner: Option<Owner>,
    /// Its place in the queue, from 1; 0 once it has one of the thing's places.
    pub turn: u32,
    seat: Option<usize>,
    /// Its owner has been told of this turn.
    is_told: bool,
    has_joined: bool,
}

#[derive(Default)]
pub struct Prop {
    /// The tick from which an item is there.
    back_in: u64,
    /// Those who have a place come first, then the queue in its order.
    pub claims: Vec<Claim>,
    /// Where users stand, and where the queue does. They are worked out as they are needed.
    seats: Vec<Point>,
    line: Vec<Point>,
}

impl Prop {
    fn seat_of(&self, agent: BodyId) -> Option<Point> {
        let mut users = self.claims.iter().take_while(|claim| claim.has_a_place());
        Some(self.seats[users.find(|claim| claim.agent == agent)?.seat?])
    }
}

impl Claim {
    pub fn has_a_place(&self) -> bool {
        self.seat.is_some()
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
        self.props.iter().map(|prop| {
            let users = prop.claims.iter().filter(|claim| claim.has_a_place()).count();
            PropLook {
                is_gone: prop.back_in > self.nav.clock.tick,
                users: users as u32,
                queue: (prop.claims.len() - users) as u32,
            }
        })
    }

    pub fn is_there(&self, prop: usize) -> bool {
        self.props[prop].back_in <= self.nav.clock.tick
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
            self.props[prop].back_in = regrow
                .map_or(u64::MAX, |seconds| clock.tick.saturating_add(clock.ticks_in(seconds)));
            self.add_items(id, &spec.kind, count.into());
            self.raise(
                id,
                "PickedUp",
                json!({ "item": spec.kind, "count": count, "thing": spec.name }),
                None,
            );
        }
        can
    }

    /// Claims a place at a thing of this name or kind: the nearest with one free, or else the one with the
    /// shortest queue. `turn` is the one that the claim had before a save. False if there is no such thing.
    pub fn claim(
        &mut self,
        agent: BodyId,
        owner: Option<Owner>,
        word: &str,
        turn: Option<u32>,
    ) -> bool {
        self.release(agent, owner);
        let rank = |prop: usize| match &self.prop_specs[prop] {
            PropSpec { purpose: Purpose::Use { places, .. }, at, .. } => {
                let ahead = (self.props[prop].claims.len() + 1).saturating_sub(*places as usize);
                Some(((ahead, at.distance(self[agent].at).to_bits()), prop))
            }
            _ => None,
        };
        let Some((_, prop)) = self.props_called(word).iter().copied().filter_map(rank).min() else {
            return false;
        };
        let claim = Claim {
            agent,
            owner,
            turn: turn.unwrap_or(u32::MAX),
            seat: None,
            is_told: false,
            has_joined: false,
        };
        self.props[prop].claims.push(claim);
        self.agents[agent.index()].claims.push(prop);
        self.claimed.insert(prop);
        true
    }

    /// Lets go of what `owner` has claimed for the agent.
    pub fn release(&mut self, agent: BodyId, owner: Option<Owner>) {
        self.release_where(agent, |claim| claim.owner == owner);
    }

    pub(super) fn release_where(&mut self, agent: BodyId, is_meant: impl Fn(&Claim) -> bool) {
        self.agents[agent.index()].claims.retain(|prop| {
            let claims = &mut self.props[*prop].claims;
            claims.retain(|claim| claim.agent != agent || !is_meant(claim));
            claims.iter().any(|claim| claim.agent == agent)
        });
        if let Some(body) = self.nav.get_mut(agent) {
            body.at_thing &= !self.agents[agent.index()].claims.is_empty();
        }
    }

    /// Gives free places away, and tells everyone whose turn has changed.
    pub(super) fn step_props(&mut self) {
        for prop in std::mem::take(&mut self.claimed) {
            let mut state = std::mem::take(&mut self.props[prop]);
            self.move_queue_up(&self.prop_specs.clone()[prop], &mut state);
            self.claimed.extend((!state.claims.is_empty()).then_some(prop));
            self.props[prop] = state;
        }
        for claim in self.claimed.iter().flat_map(|prop| &self.props[*prop].claims) {
            let Some(body) = self.nav.get_mut(claim.agent) else { continue };
            let props = self.agents[claim.agent.index()].claims.iter();
            body.at_thing = props
                .filter_map(|prop| self.props[*prop].seat_of(claim.agent))
                .any(|seat| seat.distance(body.post()) <= REACH);
        }
    }

    fn move_queue_up(&mut self, spec: &PropSpec, prop: &mut Prop) {
        let (Purpose::Use { places, on }, grid) = (spec.purpose, self.nav.grid.clone()) else {
            return;
        };
        let places = places as usize;
        if prop.seats.is_empty() {
            prop.seats = seats(&grid, spec.at, queue_way(&grid, spec.at), places, on);
        }
        if prop.line.len() + places < prop.claims.len() {
            prop.line = line(&grid, spec.at, &prop.seats, 2 * prop.claims.len());
        }
        // Whoever stands in the queue goes before those who are still on their way to it.
        for claim in prop.claims.iter_mut().filter(|claim| !claim.has_joined) {
            let spot = prop.line.get((claim.turn as usize).wrapping_sub(1)).unwrap_or(&spec.at);
            claim.has_joined =
                self[claim.agent].at.distance(spec.at) <= spot.distance(spec.at) + JOINED;
        }
        prop.claims.sort_by_key(|claim| {
            (
                claim.turn > 0,
                claim.is_told && !claim.has_joined || claim.turn == u32::MAX,
                claim.turn,
            )
        });
        for index in 0..prop.claims.len() {
            let agent = prop.claims[index].agent;
            let turn = (index + 1).saturating_sub(places) as u32;
            if prop.claims[index].is_told && prop.claims[index].turn == turn {
                continue;
            }
            let is_free = |seat: &usize| prop.claims.iter().all(|claim| claim.seat != Some(*seat));
            let distance = |seat: &usize| prop.seats[*seat].distance(self[agent].at).to_bits();
            let seat = (0..places).take_while(|_| turn == 0).filter(is_free).min_by_key(distance);
            let spot = seat.map_or_else(|| prop.line[turn as usize - 1], |seat| prop.seats[seat]);
            let claim = &mut prop.claims[index];
            claim.turn = turn;
            claim.seat = seat;
            claim.is_told = true;
            let data = json!({ "thing": spec.name, "turn": turn, "x": spot.x, "y": spot.y });
            self.raise(agent, if turn == 0 { "Claimed" } else { "Queued" }, data, claim.owner);
        }
    }
}
