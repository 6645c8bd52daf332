//! Walks the shortest path to a target, and plans again when the target moves or a door touches the path.

use super::crowded::{is_crowded_out, is_packed, is_shut_out, stands_round, way_to_seat};
use super::skirting::{is_barred, is_barred_ahead, steps_round, way_round};
use super::{Aim, Intent, Motion, MotionContext, Overlay, OverlayShape, length_of};
use crate::nav::path::{STEPS, smooth};
use crate::nav::traffic::HELD_UP;
use crate::nav::{Body, Cell, MoveFailure, Navigation, Point, Target, cell_of, centre, direction};

/// Extra room that a leg keeps from walls, for rounding corners at speed.
const MARGIN: f64 = 0.12;
/// Cells by which it may swing wide while it turns, and be carried off a leg before it looks again.
const SWING: f64 = 0.2;
const DRIFT: f64 = 1.5;
/// Cells' worth of walking in vain, at the edge of a crowd round the goal, after which a walker stays there.
const JOSTLING: f64 = 2.0;
/// Cells by which a place elsewhere in such a crowd must be nearer, for a walker to go there. Each try adds one.
const WORTH_GOING: f64 = 2.0;
/// Cells that a walker goes on for, past those who have had to leave a thing for it.
const LET_BY: f64 = 3.0;

pub struct MoveTo {
    aim: Aim,
    /// If the target cannot be reached, it goes as close as it can, however far off that is.
    closest: bool,
    /// The points still to pass, last first. In turns they are the middles of every cell.
    legs: Vec<Point>,
    plan: Option<PathPlan>,
    /// Where the leg that it is on began.
    anchor: Point,
    /// The legs end at a free cell in the crowd round the goal; and how many such it has made for.
    has_seat: bool,
    seats_tried: u32,
    /// The legs lead round those who talk or use a thing.
    is_skirting: bool,
    /// The walking in vain at which it last looked for such a way.
    looked_at: f64,
    /// Where it stood when it found none.
    hemmed_in_at: Option<Point>,
}

#[derive(Clone, Copy)]
struct PathPlan {
    /// Where the target stood.
    spot: Point,
    /// Where the legs end, if that is short of a target in a wall or a pen.
    short: Option<Point>,
    /// Where the body is to stand.
    goal: Point,
    /// The grid's version when the legs were last held against it.
    version: u32,
}

impl MoveTo {
    pub fn new(aim: Aim) -> Self {
        Self {
            aim,
            closest: false,
            legs: Vec::new(),
            plan: None,
            anchor: Point::ZERO,
            has_seat: false,
            seats_tried: 0,
            is_skirting: false,
            looked_at: 0.0,
            hemmed_in_at: None,
        }
    }

    pub fn or_closest(self, closest: bool) -> Self {
        Self { closest, ..self }
    }

    fn legs_to(turn: &MotionContext, goal: Point) -> Option<Vec<Point>> {
        let nav = turn.nav;
        let me = turn.me;
        let in_turns = nav.clock.turn_based;
        if !in_turns && nav.grid.is_even() && nav.grid.is_clear(me.at, goal, me.spec.radius) {
            return Some(vec![goal]);
        }
        let cells = nav.finder.borrow_mut().find(&nav.grid, cell_of(me.at), cell_of(goal))?.cells;
        let mut legs = if in_turns {
            cells[1..].iter().copied().map(centre).collect()
        } else {
            smooth(&nav.grid, &cells, me.at, goal, (me.spec.radius + MARGIN).min(0.499))
        };
        legs.reverse();
        Some(legs)
    }

    /// Where the body can stand closest to a spot that it cannot reach, if that is close enough.
    fn short_of(&self, turn: &MotionContext, spot: Point) -> Option<Point> {
        let nav = turn.nav;
        let me = turn.me;
        let near = if self.closest { f64::INFINITY } else { self.aim.near? };
        let cell = nav.finder.borrow_mut().closest(&nav.grid, cell_of(me.at), spot, near + 1.0)?;
        if nav.clock.turn_based {
            let cells = (cell - cell_of(spot)).abs().max_element();
            return (f64::from(cells) <= near).then_some(centre(cell));
        }
        let inside = spot.clamp(centre(cell) - 0.499, centre(cell) + 0.499);
        Some(nav.grid.keep_clear(inside, me.spec.radius)).filter(|at| at.distance(spot) <= near)
    }

    fn plan(&mut self, turn: &mut MotionContext, spot: Point, goal: Point) -> Option<PathPlan> {
        let mut plan = PathPlan { spot, short: None, goal, version: turn.nav.grid.version() };
        self.legs = match Self::legs_to(turn, goal) {
            Some(legs) => legs,
            None => {
                plan.goal = self.short_of(turn, spot)?;
                plan.short = Some(plan.goal);
                Self::legs_to(turn, plan.goal)?
            }
        };
        if self.is_skirting {
            let way = way_round(turn, plan.goal, turn.reach(self.aim.target, self.aim.near));
            self.is_skirting = way.map(|legs| self.legs = legs).is_some();
        }
        self.anchor = turn.me.at;
        self.has_seat = false;
        if self.plan.is_none_or(|old| old.spot != spot || old.version != plan.version) {
            turn.progress.aim_anew();
        }
        Some(plan)
    }

    fn is_stale(&self, turn: &MotionContext, plan: PathPlan, spot: Point) -> bool {
        let grid = &turn.nav.grid;
        let me = turn.me;
        let Some(next) = self.legs.last() else { return true };
        let is_astray = if turn.nav.clock.turn_based {
            (*next - me.at).abs().max_element() > 1.0
                || !grid.can_step(cell_of(me.at), cell_of(*next) - cell_of(me.at))
        } else {
            let glimpse = me.at + (*next - me.at).clamp_length_max(2.0);
            let leg = *next - self.anchor;
            leg.perp_dot(me.at - self.anchor).powi(2) > DRIFT * DRIFT * leg.length_squared()
                || !grid.is_clear(me.at, glimpse, 0.5 * me.spec.radius)
        };
        // The farther off a target is, the farther it may stray before that matters.
        is_astray
            || plan.spot.distance(spot) > 0.2 * me.at.distance(spot)
            || plan.version != grid.version()
                && (plan.short.is_some() || turn.is_touched_by_door(plan.version, &self.legs))
    }

    /// Passes the corners that have been reached, or that need not be.
    fn pass_corners(&mut self, turn: &MotionContext, goal: Point) {
        let grid = &turn.nav.grid;
        let me = turn.me;
        while let [.., after, next] = self.legs[..] {
            let distance = me.at.distance(next);
            // A crowd may have carried it past the corner.
            let is_close =
                distance < 1.0 || (next - me.at).dot(after - next) < 0.0 && distance < 4.0;
            let glimpse = || next + (after - next).clamp_length_max(2.0);
            let is_clear = || {
                grid.is_clear(me.at, glimpse(), me.spec.radius)
                    && !(self.is_skirting && is_barred(turn, me.at, glimpse(), goal))
            };
            if !(is_close && is_clear() || distance < 1e-3) {
                break;
            }
            self.legs.pop();
            self.anchor = me.at;
        }
    }

    /// Takes another way, on which earlier distances say nothing.
    fn divert(&mut self, turn: &mut MotionContext, legs: Vec<Point>) {
        self.legs = legs;
        self.anchor = turn.me.at;
        turn.progress.aim_anew();
        turn.progress.in_vain = 0.0;
    }

    /// At the edge of the crowd round the goal it stays, goes round to a nearer place, or presses on
    /// until no wall parts it from the goal. The error is that it stays.
    fn join_crowd(&mut self, turn: &mut MotionContext, goal: Point) -> Result<(), Intent> {
        let nav = turn.nav;
        let is_jostled = turn.progress.in_vain > JOSTLING;
        if self.has_seat {
            if is_jostled || self.legs[0].distance(turn.me.at) < 0.5 {
                self.has_seat = false;
                let legs = Self::legs_to(turn, goal).ok_or(Intent::Fail(MoveFailure::NoPath))?;
                self.divert(turn, legs);
            }
            return Ok(());
        }
        let is_at_edge = is_crowded_out(turn, goal);
        if is_at_edge || turn.progress.is_shut_out {
            turn.progress.is_shut_out = is_shut_out(turn, &self.legs, goal);
        }
        if !is_at_edge || turn.progress.is_shut_out {
            return Ok(());
        } else if is_packed(turn, goal) {
            return Err(Intent::Done);
        } else if is_jostled {
            let is_free =
                |cell| nav.bodies_in(cell).into_iter().all(|slot| nav.bodies[slot].is_travelling());
            let gain = WORTH_GOING + f64::from(self.seats_tried);
            let legs = way_to_seat(turn, goal, gain, is_free).ok_or(Intent::Done)?;
            self.divert(turn, legs);
            self.has_seat = true;
            self.seats_tried += 1;
        }
        Ok(())
    }

    /// Held up by one who talks or uses a thing, it looks for a way round, ever more seldom.
    fn skirt(&mut self, turn: &mut MotionContext, goal: Point, reach: f64) {
        let at = turn.me.at;
        let in_vain = turn.progress.in_vain;
        if in_vain < self.looked_at {
            self.looked_at = 0.0;
        }
        if in_vain > HELD_UP + 2.0 * self.looked_at && !self.has_seat {
            self.looked_at = in_vain;
            if is_barred_ahead(turn, &self.legs, goal) {
                match way_round(turn, goal, reach) {
                    Some(legs) if self.is_skirting => (self.legs, self.anchor) = (legs, at),
                    Some(legs) => {
                        self.divert(turn, legs);
                        self.is_skirting = true;
                    }
                    None if in_vain > JOSTLING => self.hemmed_in_at = Some(at),
                    None => {}
                }
            }
        }
        self.hemmed_in_at.take_if(|spot| spot.distance(at) > LET_BY);
        turn.progress.is_hemmed_in = self.hemmed_in_at.is_some();
    }

    fn stride_on(
        &mut self,
        turn: &mut MotionContext,
        goal: Point,
        reach: f64,
    ) -> Result<Intent, Intent> {
        let grid = &turn.nav.grid;
        let me = turn.me;
        let dt = turn.dt;
        self.join_crowd(turn, goal)?;
        self.skirt(turn, goal, reach);
        self.pass_corners(turn, goal);

        let left = length_of(me.at, &self.legs);
        let pace = me.spec.speed / f64::from(grid.cost(cell_of(me.at)).max(1));
        turn.progress.note(left, pace, dt, me, &turn.nav.clock)?;
        let next = self.legs.last().copied().unwrap_or(goal);
        let last_stride =
            (me.velocity.length() + me.spec.force() * dt).max(0.05 / dt).min(pace) * dt;
        if self.legs.len() == 1 && reach == 0.0 && me.at.distance(goal) <= last_stride {
            return Ok(Intent::Land(goal - me.at));
        }
        // It slows so as not to fly past a corner or swing wide, and so that the point is not inside its turning circle.
        let (way, distance) = (next - me.at).normalize_and_length();
        let askew = way.perp_dot(me.velocity.normalize_or_zero()).abs().max(1e-9);
        let tightest = SWING * me.spec.turn_rate;
        let pace = if pace > tightest {
            pace.min(tightest / (1.0 - direction(me.heading).dot(way)).clamp(1e-9, 1.0))
        } else {
            pace
        };
        let speed = turn
            .braking_speed((left - 0.8 * reach.min(left)).min(distance + 0.5))
            .min(pace)
            .min(distance * (me.spec.turn_rate / (2.0 * askew)).min(1.0 / dt));
        Ok(Intent::Go(way * speed))
    }

    /// In turns: one cell along the path, round others where it can.
    fn step_on(&mut self, turn: &mut MotionContext, goal: Point) -> Result<Intent, Intent> {
        let nav = turn.nav;
        let me = turn.me;
        let from = cell_of(turn.me.at);
        let holder = |cell: Cell| nav.occupant(cell).filter(|_| me.spec.solid);
        let next = cell_of(*self.legs.last().ok_or(Intent::Done)?);
        turn.progress.note(self.legs.len() as f64, 1.0 / turn.dt, turn.dt, me, &nav.clock)?;
        let Some(other) = holder(next) else { return Ok(Intent::Go((next - from).as_dvec2())) };
        let is_gathered = stands_round(other, goal, me);
        if next == cell_of(goal) && (is_gathered || turn.progress.in_vain > 4.0 * JOSTLING) {
            return Ok(Intent::Done);
        }
        if let [.., after, beside] = &mut self.legs[..] {
            let leads_on = |cell: &Cell| {
                let onward = cell_of(*after) - *cell;
                onward.abs().max_element() == 1
                    && nav.grid.can_step(from, *cell - from)
                    && nav.grid.can_step(*cell, onward)
                    && holder(*cell).is_none()
            };
            if let Some(cell) = STEPS.into_iter().map(|step| from + step).find(leads_on) {
                *beside = centre(cell);
                return Ok(Intent::Go((cell - from).as_dvec2()));
            }
        }
        turn.progress.is_shut_out =
            (is_gathered || turn.progress.is_shut_out) && is_shut_out(turn, &self.legs, goal);
        let joins_crowd = is_gathered && !turn.progress.is_shut_out;
        if joins_crowd || other.stands_ground(&nav.clock) && turn.progress.in_vain % 8.0 < 2.0 {
            let is_free = |cell| {
                holder(cell).is_none_or(|other| {
                    !(other.stands_ground(&nav.clock)
                        || joins_crowd && stands_round(other, goal, me))
                })
            };
            let legs = if joins_crowd {
                Some(way_to_seat(turn, goal, 0.0, is_free).ok_or(Intent::Done)?)
            } else {
                steps_round(turn, cell_of(goal), is_free)
            };
            if let Some(legs) = legs
                && let Some(&next) = legs.last()
            {
                self.has_seat = joins_crowd || cell_of(legs[0]) != cell_of(goal);
                self.legs = legs;
                return Ok(Intent::Go(next - me.at));
            }
        }
        Ok(Intent::Go(Point::ZERO))
    }
}

impl Motion for MoveTo {
    fn steer(&mut self, turn: &mut MotionContext) -> Result<Intent, Intent> {
        let nav = turn.nav;
        let me = turn.me;
        let Aim { target, near } = self.aim;
        let spot = nav.locate(target).ok_or(Intent::Fail(MoveFailure::Gone))?;
        let kept = self.plan.filter(|plan| plan.spot == spot);
        let reach = turn.reach(target, near);
        let goal = match kept {
            _ if nav.clock.turn_based => centre(cell_of(spot)),
            Some(plan) if plan.short.is_none() && plan.version == nav.grid.version() => plan.goal,
            _ if nav.grid.is_open(cell_of(spot)) => nav.grid.keep_clear(spot, me.spec.radius),
            _ => spot,
        };
        if turn.has_reached(target, goal, near, reach) {
            return Ok(Intent::Done);
        }
        if nav.clock.turn_based
            && self.legs.pop_if(|next| *next == me.at).is_some()
            && self.legs.is_empty()
            && self.has_seat
        {
            return Ok(Intent::Done);
        }
        let plan = match self.plan.filter(|plan| !self.is_stale(turn, *plan, spot)) {
            Some(plan) => PathPlan { version: nav.grid.version(), ..plan },
            None => self.plan(turn, spot, goal).ok_or(Intent::Fail(MoveFailure::NoPath))?,
        };
        self.plan = Some(plan);
        // No clear line leads to what is in a wall or a pen, so the distance counts, on the last stretch.
        let is_near = |short: Point| {
            if nav.clock.turn_based {
                near.is_some_and(|near| (goal - me.at).abs().max_element() <= near)
                    && nav.grid.is_clear(me.at, short, 0.0)
            } else {
                self.legs.len() == 1 && me.at.distance(spot) <= reach
            }
        };
        match plan.short {
            Some(short) if is_near(short) => Ok(Intent::Done),
            _ if nav.clock.turn_based => self.step_on(turn, plan.short.unwrap_or(goal)),
            None => self.stride_on(turn, goal, reach),
            Some(short) => self.stride_on(turn, short, 0.0),
        }
    }

    fn sketch(&self, _: &Navigation, me: &Body) -> (Overlay, Vec<OverlayShape>) {
        let trail = [me.at].into_iter().chain(self.legs.iter().rev().copied()).collect();
        (
            Overlay::Paths,
            [OverlayShape::Trail(trail)]
                .into_iter()
                .chain(self.goal().map(OverlayShape::Mark))
                .collect(),
        )
    }

    fn way(&self) -> &[Point] {
        &self.legs
    }

    fn goal(&self) -> Option<Point> {
        self.plan.map(|plan| plan.goal)
    }

    fn target(&self) -> Option<Target> {
        Some(self.aim.target)
    }
}
