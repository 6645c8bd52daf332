//! Walks the shortest path to a target, and plans again when the target moves or a door touches the path.

use super::crowded::{is_crowded_out, is_packed, stands_round};
use super::{Aim, Intent, Motion, Overlay, Shape, Turn, length_of};
use crate::nav::path::{STEPS, smooth, towards};
use crate::nav::{Body, Cell, Failure, Navigation, Point, Target, cell_of, centre, direction};

/// Extra room that a leg keeps from walls, for rounding corners at speed.
const MARGIN: f64 = 0.12;
/// Cells by which it may swing wide while it turns, and be carried off a leg before it looks again.
const SWING: f64 = 0.2;
const DRIFT: f64 = 1.5;
/// Cells' worth of walking in vain, at the edge of a crowd round the goal, after which a walker stays there.
const JOSTLING: f64 = 2.0;
/// Cells that a walker in turns looks through for a place in such a crowd, and for a way round one who stands.
const GATHERING: usize = 400;
const SKIRTING: usize = 100_000;

pub struct MoveTo {
    aim: Aim,
    /// If the target cannot be reached, it goes as close as it can, however far off that is.
    closest: bool,
    /// The points still to pass, last first. In turns they are the middles of every cell.
    legs: Vec<Point>,
    plan: Option<Plan>,
    /// Where the leg that it is on began.
    anchor: Point,
    /// In turns, the legs end at a free cell in the crowd round the goal.
    has_seat: bool,
}

#[derive(Clone, Copy)]
struct Plan {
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
        }
    }

    pub fn or_closest(self, closest: bool) -> Self {
        Self { closest, ..self }
    }

    fn legs_to(turn: &Turn, goal: Point) -> Option<Vec<Point>> {
        let (nav, me) = (turn.nav, turn.me);
        let in_turns = nav.clock.turn_based;
        if !in_turns && nav.grid.is_even() && nav.grid.is_clear(me.at, goal, me.spec.radius) {
            return Some(vec![goal]);
        }
        let cells = nav.finder.borrow_mut().find(&nav.grid, cell_of(me.at), cell_of(goal))?.cells;
        let mut legs = match in_turns {
            true => cells[1..].iter().copied().map(centre).collect(),
            false => smooth(&nav.grid, &cells, me.at, goal, (me.spec.radius + MARGIN).min(0.499)),
        };
        legs.reverse();
        Some(legs)
    }

    /// Where the body can stand closest to a spot that it cannot reach, if that is close enough.
    fn short_of(&self, turn: &Turn, spot: Point) -> Option<Point> {
        let (nav, me) = (turn.nav, turn.me);
        let near = if self.closest { f64::INFINITY } else { self.aim.near? };
        let cell = nav.finder.borrow_mut().closest(&nav.grid, cell_of(me.at), spot, near + 1.0)?;
        if nav.clock.turn_based {
            let cells = (cell - cell_of(spot)).abs().max_element();
            return (f64::from(cells) <= near).then_some(centre(cell));
        }
        let inside = spot.clamp(centre(cell) - 0.499, centre(cell) + 0.499);
        Some(nav.grid.keep_clear(inside, me.spec.radius)).filter(|at| at.distance(spot) <= near)
    }

    fn plan(&mut self, turn: &mut Turn, spot: Point, goal: Point) -> Option<Plan> {
        let mut plan = Plan { spot, short: None, goal, version: turn.nav.grid.version() };
        self.legs = match Self::legs_to(turn, goal) {
            Some(legs) => legs,
            None => {
                plan.goal = self.short_of(turn, spot)?;
                plan.short = Some(plan.goal);
                Self::legs_to(turn, plan.goal)?
            }
        };
        (self.anchor, self.has_seat) = (turn.me.at, false);
        if self.plan.is_none_or(|old| old.spot != spot || old.version != plan.version) {
            turn.progress.aim_anew();
        }
        Some(plan)
    }

    fn is_stale(&self, turn: &Turn, plan: Plan, spot: Point) -> bool {
        let (grid, me) = (&turn.nav.grid, turn.me);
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
    fn pass_corners(&mut self, turn: &Turn) {
        let (grid, me) = (&turn.nav.grid, turn.me);
        while let [.., after, next] = self.legs[..] {
            let distance = me.at.distance(next);
            // A crowd may have carried it past the corner.
            let is_close =
                distance < 1.0 || (next - me.at).dot(after - next) < 0.0 && distance < 4.0;
            let glimpse = || next + (after - next).clamp_length_max(2.0);
            if !(is_close && grid.is_clear(me.at, glimpse(), me.spec.radius) || distance < 1e-3) {
                break;
            }
            self.legs.pop();
            self.anchor = me.at;
        }
    }

    fn stride_on(&mut self, turn: &mut Turn, goal: Point, reach: f64) -> Result<Intent, Intent> {
        let (grid, me, dt) = (&turn.nav.grid, turn.me, turn.dt);
        if is_crowded_out(turn, goal) && (turn.progress.in_vain > JOSTLING || is_packed(turn, goal))
        {
            return Ok(Intent::Done);
        }
        self.pass_corners(turn);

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
        let pace = match pace > tightest {
            true => pace.min(tightest / (1.0 - direction(me.heading).dot(way)).clamp(1e-9, 1.0)),
            false => pace,
        };
        let speed = turn
            .braking_speed((left - 0.8 * reach.min(left)).min(distance + 0.5))
            .min(pace)
            .min(distance * (me.spec.turn_rate / (2.0 * askew)).min(1.0 / dt));
        Ok(Intent::Go(way * speed))
    }

    /// In turns: one cell along the path, round others where it can.
    fn step_on(&mut self, turn: &mut Turn, goal: Point) -> Result<Intent, Intent> {
        let (nav, me, from) = (turn.nav, turn.me, cell_of(turn.me.at));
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
        if is_gathered || other.stands_ground(&nav.clock) && turn.progress.in_vain % 8.0 < 2.0 {
            let is_free = |cell| {
                holder(cell).is_none_or(|other| {
                    !stands_round(other, goal, me) && !other.stands_ground(&nav.clock)
                })
            };
            let most = if is_gathered { GATHERING } else { SKIRTING };
            let cells = towards(&nav.grid, from, cell_of(goal), most, is_free);
            let end = cells.last().copied().unwrap_or(from);
            if is_gathered && end == from {
                return Ok(Intent::Done);
            } else if is_gathered || end != from && (end - cell_of(goal)).abs().max_element() <= 1 {
                self.legs = cells[1..].iter().rev().copied().map(centre).collect();
                self.has_seat = is_gathered || end != cell_of(goal);
                return Ok(Intent::Go((cells[1] - from).as_dvec2()));
            }
        }
        Ok(Intent::Go(Point::ZERO))
    }
}

impl Motion for MoveTo {
    fn steer(&mut self, turn: &mut Turn) -> Result<Intent, Intent> {
        let (nav, me, Aim { target, near }) = (turn.nav, turn.me, self.aim);
        let spot = nav.locate(target).ok_or(Intent::Fail(Failure::Gone))?;
        let (kept, reach) = (self.plan.filter(|plan| plan.spot == spot), turn.reach(target, near));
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
            Some(plan) => Plan { version: nav.grid.version(), ..plan },
            None => self.plan(turn, spot, goal).ok_or(Intent::Fail(Failure::NoPath))?,
        };
        self.plan = Some(plan);
        match plan.short {
            _ if nav.clock.turn_based => self.step_on(turn, plan.short.unwrap_or(goal)),
            None => self.stride_on(turn, goal, reach),
            // No clear line leads to what is in a wall or a pen, so the distance alone counts.
            Some(_) if self.legs.len() == 1 && me.at.distance(spot) <= reach => Ok(Intent::Done),
            Some(short) => self.stride_on(turn, short, 0.0),
        }
    }

    fn sketch(&self, _: &Navigation, me: &Body) -> (Overlay, Vec<Shape>) {
        let trail = [me.at].into_iter().chain(self.legs.iter().rev().copied()).collect();
        (
            Overlay::Paths,
            [Shape::Trail(trail)].into_iter().chain(self.goal().map(Shape::Mark)).collect(),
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
