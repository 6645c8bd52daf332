//! Right of way. A walker that is held up claims the cells ahead of it, and those of lower rank
//! leave them for the nearest free cell off its path, backing out of a corridor if need be. One who
//! is ahead in the same queue, or has nowhere to go, is ranked before the walker instead. This is
//! priority inheritance (Okumura and others, 2019) with the push of Luna and Bekris (2011).

use std::cmp::Reverse;
use std::collections::VecDeque;

use rustc_hash::{FxHashMap, FxHashSet};

use super::motion::cells_of;
use super::path::STEPS;
use super::{Body, BodyId, Cell, Navigation, Point, Target, cell_of, centre, direction};

/// Cells' worth of walking in vain after which a walker asks for way from those who are against
/// it, and after which it asks everybody.
pub const HELD_UP: f64 = 0.7;
const STUCK: f64 = 3.0;
/// The same, after which all in the jam shuffle about, and after which it lets the others try.
const WEDGED: f64 = 7.0;
const BEATEN: f64 = 9.0;
/// Cells of open ground that a walker claims. Those of a corridor do not count.
const CLAIMED: usize = 3;
/// Cells of a path that are looked at, and cells that are searched for a place to stand.
const FARTHEST: usize = 256;
const MOST_SEARCHED: usize = 4096;

/// The greater has the right of way: one who follows a path, and then one who set out earlier.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct RightOfWay {
    pub has_way: bool,
    began: Reverse<(u64, BodyId)>,
    /// Places ahead of the one who began then.
    ahead: u32,
}

impl RightOfWay {
    pub const IDLE: Self = Self::new(u64::MAX, BodyId(0));

    pub const fn new(tick: u64, id: BodyId) -> Self {
        Self { has_way: false, began: Reverse((tick, id)), ahead: 0 }
    }
}

/// Where a body is to go so as to let another pass.
#[derive(Clone, Copy, Debug)]
pub struct Aside {
    pub to: Point,
    /// The other's rank, and how many places down the line from it this body is.
    pub rank: RightOfWay,
    pub depth: u32,
}

#[derive(Clone, Copy, Debug)]
pub struct Traffic {
    pub rank: RightOfWay,
    pub aside: Option<Aside>,
    /// Others are making way for it, and must go on doing so until it is past.
    is_let_through: bool,
    /// How much of its walking in vain was spent behind others, and so says nothing of a jam.
    excused: f64,
}

impl Default for Traffic {
    fn default() -> Self {
        Self { rank: RightOfWay::IDLE, aside: None, is_let_through: false, excused: 0.0 }
    }
}

impl Body {
    fn way(&self) -> &[Point] {
        self.motion.as_ref().filter(|_| !self.held).map_or(&[], |motion| motion.way())
    }

    pub(super) fn precedence(&self) -> (RightOfWay, Reverse<BodyId>) {
        (if self.held { RightOfWay::IDLE } else { self.traffic.rank }, Reverse(self.id))
    }

    pub(super) fn course(&self) -> Point {
        let next = self.way().iter().rev().find(|next| **next != self.at);
        (*next.unwrap_or(&self.at) - self.at).normalize_or_zero()
    }
}

/// The cells that walkers of higher rank need, each with the headway of the one who needs it.
type Claims = FxHashMap<Cell, u64>;

impl Navigation {
    /// Decides who makes way for whom in the next step or turn.
    pub(super) fn settle_right_of_way(&mut self) {
        let mut asking = Vec::new();
        for (slot, body) in self.bodies.iter_mut().enumerate() {
            if body.traffic.aside.take().is_some_and(|aside| aside.depth > 0)
                || body.progress.in_vain < body.traffic.excused
            {
                body.traffic.excused = body.progress.in_vain;
            }
            if (std::mem::take(&mut body.traffic.is_let_through) || body.progress.in_vain > HELD_UP)
                && body.spec.solid
                && body.spec.speed > 0.0
                && !body.way().is_empty()
            {
                asking.push((Reverse(body.precedence()), slot));
            }
        }
        asking.sort_unstable();
        let mut claims = Claims::default();
        for (_, slot) in asking {
            if self.bodies[slot].traffic.aside.is_none() {
                self.clear_lane(slot, &mut claims);
            }
        }
    }

    /// The slots of the solid bodies whose middles are in the cell.
    pub(super) fn bodies_in(&self, cell: Cell) -> Vec<usize> {
        let mut slots = Vec::new();
        self.neighbours.near(centre(cell), 0.71, |near| {
            slots.extend(
                (near.radius > 0.0 && cell_of(near.at) == cell).then_some(near.slot as usize),
            );
            true
        });
        slots
    }

    /// The cells that a body will pass through, beginning with its own.
    fn lane(&self, body: &Body) -> impl Iterator<Item = Cell> {
        cells_of(body.at, body.way(), self.clock.turn_based).take(FARTHEST)
    }

    /// The part of its lane that a walker claims: through any corridor, and a little way beyond.
    fn claim(&self, body: &Body, claims: &Claims) -> Vec<Cell> {
        let is_open = |cell: Cell| {
            STEPS[4..].iter().filter(|step| self.grid.can_step(cell, **step)).count() > 0
        };
        let mut open = 0;
        let wanted = |(index, cell): &(usize, Cell)| {
            open += usize::from(is_open(*cell));
            *index == 0 || open <= CLAIMED && !claims.contains_key(cell)
        };
        self.lane(body).enumerate().take_while(wanted).map(|(_, cell)| cell).collect()
    }

    /// Whether a body in a lane, or beside it, means to go down it the wrong way.
    fn is_against(&self, body: &Body, lane: &[Cell], course: Point) -> bool {
        let places: Vec<usize> = self
            .lane(body)
            .take(4)
            .filter_map(|cell| lane.iter().position(|own| *own == cell))
            .collect();
        let onward = match places.first() {
            Some(&place) if place > 0 => (lane[place] - lane[place - 1]).as_dvec2().normalize(),
            _ => course,
        };
        !places.is_sorted() || body.course().dot(onward) < -0.5
    }

    fn clear_lane(&mut self, slot: usize, claims: &mut Claims) {
        let me = &self.bodies[slot];
        let mut lane = self.claim(me, claims);
        let course = me.course();
        let mut headway = me.progress.headway;
        let mut is_alone = true;
        self.neighbours.near(me.at, 1.5, |near| {
            headway = headway.max(self.bodies[near.slot as usize].progress.headway);
            is_alone &= near.id == me.id;
            true
        });
        if let Some(theirs) = self.lane(me).nth(lane.len()).and_then(|cell| claims.get(&cell)) {
            headway = headway.max(*theirs);
        }
        let (goal, quarry) =
            me.motion.as_ref().map_or((None, None), |motion| (motion.goal(), motion.target()));
        let mut against = Vec::new();
        let mut along = Vec::new();
        let mut is_queueing = false;
        for (index, cell) in lane.iter().enumerate() {
            let found =
                if index == 0 { self.touching_ahead(me, course) } else { self.bodies_in(*cell) };
            for other in found.into_iter().filter(|other| *other != slot) {
                let body = &self.bodies[other];
                if body.traffic.aside.is_some() || body.precedence() > me.precedence() {
                    headway = headway.max(body.progress.headway);
                    is_queueing = true;
                } else if quarry == Some(Target::Body(body.id))
                    || !me.progress.is_shut_out
                        && goal.is_some_and(|goal| body.is_gathered_at(goal))
                    || !self.makes_way(body, me)
                {
                    continue;
                } else if body.way().is_empty() || self.is_against(body, &lane, course) {
                    against.push(other);
                } else {
                    along.push(other);
                }
            }
            if is_queueing {
                lane.truncate(index.max(1));
                break;
            }
        }
        let in_vain = me.progress.in_vain;
        let at = me.at;
        let is_excused = is_queueing || is_alone;
        let tried = if is_excused { 0.0 } else { in_vain - me.traffic.excused };
        let is_stuck = tried > STUCK;
        if is_stuck {
            against.append(&mut along);
        }
        // Of two who are abreast, neither is ahead.
        along.retain(|other| (at - self.bodies[*other].at).dot(self.bodies[*other].course()) < 0.0);
        self.bodies[slot].progress.headway = headway;

        if (WEDGED..=BEATEN).contains(&tried) {
            return self.shuffle(slot);
        }

        let mut needed = lane.clone();
        if !against.is_empty() {
            let path: FxHashSet<Cell> = self.lane(&self.bodies[slot]).collect();
            for other in against {
                if self.bodies[other].traffic.aside.is_some() {
                    continue;
                }
                let is_off_path = |cell| !path.contains(&cell);
                let is_idle = self.bodies[other].way().is_empty();
                let find = |fits: &dyn Fn(Cell) -> bool| {
                    self.refuge(slot, other, claims, &needed[lane.len()..], fits)
                };
                match find(&is_off_path).or_else(|| {
                    is_idle.then(|| find(&|cell| cell != cell_of(self.bodies[other].at)))?
                }) {
                    Some(route) => {
                        self.send_along(slot, other, &route);
                        needed.extend(route);
                    }
                    None if !is_idle => along.push(other),
                    // It is the last of those who fill a dead end in which the walker's goal lies.
                    None if self
                        .lane(&self.bodies[slot])
                        .skip(2)
                        .all(|cell| !self.bodies_in(cell).is_empty()) =>
                    {
                        let body = &mut self.bodies[other];
                        body.settled_for = goal;
                        body.rest = body.at;
                    }
                    None => {}
                }
            }
        }
        if is_stuck || self.bodies[slot].traffic.is_let_through || !is_queueing {
            self.keep_out(slot, &lane, &needed, is_stuck);
        }
        claims.extend(needed.into_iter().map(|cell| (cell, headway)));
        let Body { id, traffic, .. } = &mut self.bodies[slot];
        let rank = traffic.rank;
        if tried > BEATEN {
            traffic.rank = RightOfWay { has_way: true, ..RightOfWay::new(self.clock.tick, *id) };
        }
        if is_excused || tried > BEATEN {
            traffic.excused = in_vain;
        }
        for other in along {
            self.bodies[other].traffic.rank =
                RightOfWay { ahead: rank.ahead.saturating_add(1), ..rank };
        }
    }

    /// The walker and those round it each edge some way, which is another in each attempt.
    fn shuffle(&mut self, slot: usize) {
        let me = &self.bodies[slot];
        let mut jammed = Vec::new();
        let rank = me.traffic.rank;
        let attempt = me.traffic.excused;
        self.neighbours.near(me.at, 1.8, |near| {
            let body = &self.bodies[near.slot as usize];
            jammed.extend(
                (near.radius > 0.0 && self.makes_way(body, me)).then_some(near.slot as usize),
            );
            true
        });
        let middle = me.at + me.course() / 2.0;
        for one in jammed {
            let body = &mut self.bodies[one];
            let whim = direction(attempt * f64::from(body.id.0 + 1));
            let to = body.at + whim + (body.at - middle).normalize_or_zero();
            body.traffic.aside.get_or_insert(Aside { to, rank, depth: u32::from(one != slot) });
        }
    }

    /// One who uses a thing leaves it only for a walker who has no way round, and one who talks never moves.
    fn makes_way(&self, body: &Body, walker: &Body) -> bool {
        !body.stands_ground(&self.clock)
            && (!body.is_planted() || !body.held && walker.progress.is_hemmed_in)
            && body.motion.as_ref().is_none_or(|motion| motion.sidesteps())
    }

    fn touching_ahead(&self, me: &Body, course: Point) -> Vec<usize> {
        let mut slots = Vec::new();
        self.neighbours.near(me.at, me.spec.radius + 0.55, |near| {
            let offset = near.at - me.at;
            let touching = 1.1 * (me.spec.radius + near.radius);
            let is_ahead = offset.dot(course) > 0.2 * offset.length();
            if near.radius > 0.0 && is_ahead && offset.length() < touching && !self.clock.turn_based
            {
                slots.push(near.slot as usize);
            }
            true
        });
        slots
    }

    /// The cells that lead from where `other` stands to the nearest empty one that `fits`, past
    /// nobody who need not make way for the walker in `slot`.
    fn refuge(
        &self,
        slot: usize,
        other: usize,
        claims: &Claims,
        taken: &[Cell],
        fits: &dyn Fn(Cell) -> bool,
    ) -> Option<Vec<Cell>> {
        let me = &self.bodies[slot];
        let at = self.bodies[other].at;
        let from = cell_of(at);
        let mut steps = [STEPS[0], STEPS[1], STEPS[2], STEPS[3]];
        let lean = |step: &Cell| (centre(from) - at).dot(step.as_dvec2());
        steps.sort_by(|a, b| lean(a).total_cmp(&lean(b)));
        let mut parents = FxHashMap::default();
        let mut waiting = VecDeque::from([from]);
        parents.insert(from, from);
        // Nobody is sent out of the doorway by which the walker is to come in.
        let doorway = self.grid.doorway_on(self.lane(me).take_while(|_| me.progress.is_shut_out));
        while let Some(cell) = waiting.pop_front().filter(|_| parents.len() < MOST_SEARCHED) {
            let mut there = self.bodies_in(cell);
            there.retain(|one| *one != other);
            if there.is_empty() && fits(cell) && !taken.contains(&cell) {
                let back = |cell: &Cell| Some(parents[cell]).filter(|parent| parent != cell);
                let mut route: Vec<Cell> = std::iter::successors(Some(cell), back).collect();
                route.reverse();
                return Some(route);
            }
            let yields = |one: &usize| {
                let body = &self.bodies[*one];
                body.precedence() < me.precedence() && self.makes_way(body, me)
            };
            if cell != from && !there.iter().all(yields) {
                continue;
            }
            for next in steps.map(|step| cell + step) {
                // From a cell that the two share, the way out is not the one behind the walker.
                let is_behind =
                    cell == cell_of(me.at) && (centre(next) - me.at).dot(at - me.at) < 0.0;
                if self.grid.can_step(cell, next - cell)
                    && !is_behind
                    && !doorway.is_some_and(|(outside, step)| {
                        cell - next == step && next.dot(step) == outside.dot(step)
                    })
                    && !claims.contains_key(&next)
                    && !parents.contains_key(&next)
                {
                    parents.insert(next, cell);
                    waiting.push_back(next);
                }
            }
        }
        None
    }

    /// `other` and everybody else on a route move one cell along it.
    fn send_along(&mut self, slot: usize, other: usize, route: &[Cell]) {
        for (index, cell) in route.iter().enumerate() {
            let to = centre(*route.get(index + 1).unwrap_or(cell));
            for one in if index == 0 { vec![other] } else { self.bodies_in(*cell) } {
                self.send(slot, one, to, index as u32 + 1);
            }
        }
    }

    /// Those who are about to step into the walker's way wait where they are.
    fn keep_out(&mut self, slot: usize, lane: &[Cell], needed: &[Cell], is_stuck: bool) {
        let me = &self.bodies[slot];
        let mut waiting = Vec::new();
        for (index, cell) in needed.iter().enumerate() {
            self.neighbours.near(centre(*cell), 1.6, |near| {
                let body = &self.bodies[near.slot as usize];
                let enters = || match body.motion {
                    None => body.rest != body.at && me.settled_for != body.settled_for,
                    Some(_) => {
                        self.lane(body).nth(1) == Some(*cell)
                            && (index >= lane.len()
                                || is_stuck && index > 0
                                || self.is_against(body, lane, me.course()))
                    }
                };
                if near.radius > 0.0
                    && body.traffic.aside.is_none()
                    && body.precedence() < me.precedence()
                    && self.makes_way(body, me)
                    && enters()
                    && !needed.contains(&cell_of(body.at))
                {
                    waiting.push(near.slot as usize);
                }
                true
            });
        }
        for one in waiting {
            self.send(slot, one, centre(cell_of(self.bodies[one].at)), FARTHEST as u32);
        }
    }

    fn send(&mut self, slot: usize, other: usize, to: Point, depth: u32) {
        let me = &mut self.bodies[slot];
        me.traffic.is_let_through = true;
        let rank = me.traffic.rank;
        let headway = me.progress.headway;
        let goal =
            me.motion.as_ref().filter(|_| me.progress.is_shut_out).and_then(|own| own.goal());
        let body = &mut self.bodies[other];
        body.traffic.aside.get_or_insert(Aside { to, rank, depth });
        // A crowd that moves up to let one more in does not drift back.
        if !body.at_thing && goal.is_some_and(|goal| body.is_gathered_at(goal)) {
            body.rest = body.at;
        }
        body.progress.headway = body.progress.headway.max(headway);
    }
}
