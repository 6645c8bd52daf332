//! Walks the shortest path to a target, and plans again when the target or the ground changes.

use super::{Aim, Intent, Motion, Overlay, Shape, Turn};
use crate::nav::Failure;
use crate::nav::path::smooth;
use crate::nav::{Body, Cell, Navigation, Point, Target, cell_of, centre};

/// Extra room that a leg keeps from walls, for rounding corners at speed.
const MARGIN: f64 = 0.12;
/// Seconds without getting nearer after which a walk gives up.
const PATIENCE: f64 = 30.0;
/// The same, at the edge of a crowd that stands round the goal.
const JOSTLING: f64 = 1.0;

pub struct MoveTo {
    target: Target,
    near: Option<f64>,
    /// The points still to pass, last first.
    legs: Vec<Point>,
    /// Where the target stood, and the grid's version, when the legs were planned.
    planned: Option<(Point, u32)>,
    /// The least way that has been left to go, and for how many seconds that has stood.
    best: (f64, f64),
}

impl MoveTo {
    pub fn new(Aim { target, near }: Aim) -> Self {
        Self { target, near, legs: Vec::new(), planned: None, best: (f64::INFINITY, 0.0) }
    }

    fn plan(&mut self, turn: &Turn, goal: Point) -> Option<()> {
        let (grid, me) = (&*turn.nav.grid, turn.me);
        let room = (me.spec.radius + MARGIN).min(0.499);
        self.legs = if grid.is_even() && grid.is_clear(me.at, goal, me.spec.radius) {
            vec![goal]
        } else {
            let path = turn.nav.finder.borrow_mut().find(grid, cell_of(me.at), cell_of(goal))?;
            smooth(grid, &path.cells, me.at, goal, room)
        };
        self.legs.reverse();
        if self.planned != Some((goal, grid.version())) {
            self.best = (f64::INFINITY, 0.0);
        }
        self.planned = Some((goal, grid.version()));
        Some(())
    }

    fn is_stale(&self, turn: &Turn, goal: Point) -> bool {
        let (grid, me) = (&turn.nav.grid, turn.me);
        let (Some((old_goal, version)), Some(next)) = (self.planned, self.legs.last()) else {
            return true;
        };
        // The farther off a target is, the farther it may stray before that matters.
        let strayed = old_goal.distance(goal) > 0.2 * me.at.distance(goal);
        let glimpse = me.at + (*next - me.at).clamp_length_max(2.0);
        strayed || version != grid.version() || !grid.is_clear(me.at, glimpse, 0.5 * me.spec.radius)
    }

    /// Passes the corners that have been reached, or that need not be.
    fn pass_corners(&mut self, turn: &Turn) {
        let (grid, me) = (&turn.nav.grid, turn.me);
        while let [.., after, next] = self.legs[..] {
            let distance = me.at.distance(next);
            let glimpse = next + (after - next).clamp_length_max(2.0);
            let rounding = distance < 1.0 && grid.is_clear(me.at, glimpse, me.spec.radius);
            if !(rounding || distance < 1e-3) {
                break;
            }
            self.legs.pop();
        }
    }

    fn way_left(&self, from: Point) -> f64 {
        self.legs
            .iter()
            .rev()
            .fold((from, 0.0), |(at, sum), next| (*next, sum + at.distance(*next)))
            .1
    }

    fn stride_on(&mut self, turn: &Turn, spot: Point) -> Intent {
        let (grid, me, dt) = (&turn.nav.grid, turn.me, turn.nav.clock.step);
        let goal = grid.keep_clear(spot, me.spec.radius);
        let reach = turn.reach(self.target, self.near);
        if turn.has_reached(self.target, goal, self.near, reach) {
            return Intent::Done;
        }
        if self.is_stale(turn, goal) && self.plan(turn, goal).is_none() {
            return Intent::Fail(Failure::NoPath);
        }
        if is_crowded_out(turn, goal) && (self.best.1 > JOSTLING || is_packed(turn, goal)) {
            return Intent::Done;
        }
        self.pass_corners(turn);

        let left = self.way_left(me.at);
        self.best =
            if left < self.best.0 - 1e-6 { (left, 0.0) } else { (self.best.0, self.best.1 + dt) };
        if self.best.1 > PATIENCE {
            return Intent::Fail(Failure::Blocked);
        }
        let next = self.legs.last().copied().unwrap_or(goal);
        let pace = me.spec.speed / f64::from(grid.cost(cell_of(me.at)).max(1));
        let last_stride = (me.velocity.length() + me.spec.force() * dt).min(pace) * dt;
        if self.legs.len() == 1 && reach == 0.0 && me.at.distance(goal) <= last_stride {
            return Intent::Land(goal - me.at);
        }
        let speed = turn
            .braking_speed(left - 0.8 * reach.min(left))
            .min(pace)
            .min(me.at.distance(next) / dt);
        Intent::Go((next - me.at).normalize_or_zero() * speed)
    }

    /// In turns: one cell along the shortest path, round others where it can.
    fn step_on(&mut self, turn: &Turn, spot: Point) -> Option<Intent> {
        let (nav, from, to) = (turn.nav, cell_of(turn.me.at), cell_of(spot));
        let beside_its_holder = (to - from).abs().max_element() == 1 && nav.is_occupied(to);
        if beside_its_holder || turn.has_reached(self.target, spot, self.near, 0.0) {
            return Some(Intent::Done);
        }
        let mut finder = nav.finder.borrow_mut();
        let mut path = finder.find(&nav.grid, from, to)?;
        if nav.is_occupied(path.cells[1]) {
            let near_and_taken = |cell: Cell| {
                cell != to && (cell - from).abs().max_element() <= 3 && nav.is_occupied(cell)
            };
            path = finder
                .find_through(&nav.grid, from, to, |cell| !near_and_taken(cell))
                .unwrap_or(path);
        }
        self.legs = path.cells[1..].iter().rev().copied().map(centre).collect();
        Some(Intent::Go((path.cells[1] - from).as_dvec2()))
    }
}

/// Whether the body touches one that stands on its goal, or that stopped on the way to it.
fn is_crowded_out(turn: &Turn, goal: Point) -> bool {
    let (me, mut crowded) = (turn.me, false);
    turn.nav.neighbours.near(me.at, me.spec.radius + 0.7 + turn.stride().min(1.0), |near| {
        let other = &turn.nav.bodies[near.slot as usize];
        let touching = me.spec.radius + other.spec.radius;
        let in_the_way = other.at.distance(goal) < touching || other.settled_for == Some(goal);
        crowded = near.id != me.id
            && me.spec.solid
            && other.spec.solid
            && other.motion.is_none()
            && in_the_way
            && other.at.distance(me.at) < touching + 0.05 + turn.stride().min(1.0)
            && other.at.distance(goal) <= me.at.distance(goal)
            && turn.nav.grid.is_clear(me.at, other.at, 0.0);
        !crowded
    });
    crowded
}

/// Whether those who stand nearer to the goal leave no room worth pushing on for.
fn is_packed(turn: &Turn, goal: Point) -> bool {
    let (distance, mut covered) = (turn.me.at.distance(goal), 0.0);
    let open = (distance - 2.0 * turn.me.spec.radius - turn.stride().min(1.0)).max(0.0);
    turn.nav.neighbours.near(goal, distance, |near| {
        if turn.nav.bodies[near.slot as usize].motion.is_none() {
            covered += near.radius * near.radius;
        }
        true
    });
    covered >= 0.4 * open * open
}

impl Motion for MoveTo {
    fn steer(&mut self, turn: &mut Turn) -> Result<Intent, Intent> {
        let spot = turn.nav.locate(self.target).ok_or(Intent::Fail(Failure::Gone))?;
        match turn.nav.clock.turn_based {
            _ if !turn.nav.grid.is_open(cell_of(spot)) => Err(Intent::Fail(Failure::NoPath)),
            true => self.step_on(turn, spot).ok_or(Intent::Fail(Failure::NoPath)),
            false => Ok(self.stride_on(turn, spot)),
        }
    }

    fn sketch(&self, _: &Navigation, me: &Body) -> (Overlay, Vec<Shape>) {
        let trail = [me.at].into_iter().chain(self.legs.iter().rev().copied()).collect();
        (
            Overlay::Paths,
            [Shape::Trail(trail)].into_iter().chain(self.goal().map(Shape::Mark)).collect(),
        )
    }

    fn goal(&self) -> Option<Point> {
        self.planned.map(|(goal, _)| goal)
    }

    fn target(&self) -> Option<Target> {
        Some(self.target)
    }
}
