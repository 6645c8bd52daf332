//! Keeps bodies from overlapping. They step aside early; if they still meet, the one with the
//! right of way pushes the other back, which is what clears a doorway.

use std::cmp::Reverse;

use super::motion::Motion;
use super::{Body, BodyId, Grid, Navigation, Neighbours, Point, Target, cell_of, direction};

/// Others that one body heeds at a time, which bounds the cost of a heap of bodies.
const MOST_HEEDED: usize = 16;
/// The largest radius that a body may have.
const WIDEST: f64 = 0.5;
/// Pushes aim for this gap, so that what remains after a few rounds is still no overlap.
const GAP: f64 = 0.02;
const ROUNDS: usize = 12;

/// `wanted`, bent so as to pass whoever is in the way.
pub fn sidestep(nav: &Navigation, me: &Body, wanted: Point, motion: &dyn Motion) -> Point {
    let speed = wanted.length().min(me.spec.speed);
    if !me.spec.solid || speed < 1e-6 || !motion.sidesteps() {
        return wanted;
    }
    let ahead = wanted.normalize();
    let to_goal = motion.goal().map_or(f64::INFINITY, |goal| goal.distance(me.at));
    let range = (1.0 + speed * 0.3).min(3.0).min(to_goal);
    let (mut swerve, mut heeded) = (0.0, 0);
    nav.neighbours.near(me.at, range, |near| {
        let offset = near.at - me.at;
        let (forward, aside) = (offset.dot(ahead), ahead.perp_dot(offset));
        let room = me.spec.radius + near.radius + 0.15;
        let closing = speed - near.velocity.dot(ahead) > 0.1 * speed;
        let is_quarry = motion.target() == Some(Target::Body(near.id));
        if forward > 0.0 && aside.abs() < room && closing && near.radius > 0.0 && !is_quarry {
            // Head on, both keep right.
            let side = if aside > 0.05 { -1.0 } else { 1.0 };
            let open = nav.grid.is_open(cell_of(near.at + ahead.perp() * side * room));
            swerve +=
                if open { side } else { -side } * (room - aside.abs()) / forward.max(0.4) * 1.5;
            heeded += 1;
        }
        heeded < MOST_HEEDED
    });
    let bent = (ahead + ahead.perp() * f64::clamp(swerve, -1.5, 1.5)).normalize();
    if swerve == 0.0 || !nav.grid.is_open(cell_of(me.at + bent * (me.spec.radius + 0.3))) {
        wanted
    } else {
        bent * speed
    }
}

/// A body as pushing sees it. Bodies themselves are too large to be gone through again and again.
pub struct Disc {
    id: BodyId,
    at: Point,
    radius: f64,
    rank: Rank,
    before: Point,
    /// Where it would be if nobody were in its way, and the shift that it tried.
    free: Point,
    shift: Option<Point>,
    /// It is on the move, and nobody has held it up of late.
    is_carefree: bool,
}

impl Disc {
    /// Moves the body by its shift, if it has one, as far as walls let it.
    pub fn after(body: &mut Body, shift: Option<Point>, grid: &Grid, dt: f64) -> Self {
        let (before, rank, is_moving) = (body.at, Rank::of(body), body.motion.is_some());
        if let Some(shift) = shift {
            let landing = !is_moving && body.rest - body.at == shift;
            let to = grid.slide(body.at, shift, body.spec.radius);
            body.at = if landing && to.distance(body.rest) < 1e-9 { body.rest } else { to };
            body.velocity = if is_moving { (body.at - before) / dt } else { Point::ZERO };
            body.seniority = body.seniority.saturating_add(is_moving.into());
        }
        let is_carefree = is_moving && body.hindered == 0.0;
        let (at, radius) = (body.at, body.spec.radius);
        Self { id: body.id, at, radius, rank, before, free: at, shift, is_carefree }
    }

    /// Tells the body what the pushing has done to it.
    fn settle(&self, body: &mut Body, dt: f64) {
        body.at = self.at;
        let Some(shift) = self.shift else { return };
        let held_up = (self.free - self.at).dot(shift) > 0.5 * shift.length_squared();
        body.hindered =
            if held_up { body.hindered + dt } else { (body.hindered - dt / 4.0).max(0.0) };
        // One that cannot get back to where it stood stays where it is.
        if body.motion.is_none() && (body.hindered > 1.5 || self.free == self.before) {
            (body.rest, body.hindered) = (body.at, 0.0);
        }
    }
}

/// Pushes apart the bodies that their moves have left overlapping, and keeps `neighbours` true.
pub fn make_room(
    bodies: &mut [Body],
    discs: &mut [Disc],
    grid: &Grid,
    neighbours: &mut Neighbours,
    dt: f64,
) {
    let pairs = close_pairs(neighbours);
    for round in 0..ROUNDS {
        let mut calm = true;
        for &pair in &pairs {
            calm &= !push_apart(discs, grid, pair, round >= ROUNDS / 2);
        }
        if calm {
            break;
        }
    }
    take_back_overlaps(discs, &pairs);
    for (body, disc) in bodies.iter_mut().zip(&*discs) {
        if disc.at != disc.free || (disc.shift.is_some() && !disc.is_carefree) {
            disc.settle(body, dt);
        }
    }
    if discs.iter().any(|disc| disc.at != disc.free) {
        neighbours.relocate(|slot| discs[slot].at);
    }
}

/// The pairs of solid bodies that may come to touch in this tick.
fn close_pairs(neighbours: &Neighbours) -> Vec<(usize, usize)> {
    /// More than pushes move two bodies towards each other in a tick.
    const PUSHED: f64 = 0.4;
    let mut pairs = Vec::new();
    for me in neighbours.all().iter().filter(|me| me.radius > 0.0) {
        let most = pairs.len() + MOST_HEEDED;
        neighbours.near(me.at, me.radius + WIDEST + PUSHED, |other| {
            if other.id > me.id
                && other.radius > 0.0
                && other.at.distance(me.at) < me.radius + other.radius + PUSHED
            {
                pairs.push((me.slot as usize, other.slot as usize));
            }
            pairs.len() < most
        });
    }
    pairs
}

/// Who has the right of way. The order does not change while two struggle, so one of them wins.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
struct Rank {
    seniority: u32,
    spawned: Reverse<BodyId>,
    /// A body that is pushed takes on the pusher's rank, a step down, to clear its own way back.
    steps_down: Reverse<u32>,
}

impl Rank {
    fn of(body: &Body) -> Self {
        Self { seniority: body.seniority, spawned: Reverse(body.id), steps_down: Reverse(0) }
    }
}

/// True if they overlapped.
fn push_apart(discs: &mut [Disc], grid: &Grid, (a, b): (usize, usize), evenly: bool) -> bool {
    let offset = discs[b].at - discs[a].at;
    let touching = discs[a].radius + discs[b].radius;
    if offset.length_squared() >= touching * touching {
        return false;
    }
    let apart = offset
        .try_normalize()
        .unwrap_or_else(|| direction((discs[a].id.index() + 7 * discs[b].id.index()) as f64));
    let needed = touching + GAP - offset.length();
    let (strong, weak, apart) =
        if discs[a].rank >= discs[b].rank { (a, b, apart) } else { (b, a, -apart) };
    let rank = discs[strong].rank;
    discs[weak].rank = Rank { steps_down: Reverse(rank.steps_down.0 + 1), ..rank };
    let mut push = |index: usize, shift: Point| {
        let disc = &mut discs[index];
        let from = disc.at;
        disc.at = grid.slide(from, shift, disc.radius);
        (disc.at - from).dot(shift.normalize_or_zero())
    };
    // The weaker slides along a wall. What it still cannot give, the stronger must.
    let (share, mut given) = (needed * if evenly { 0.5 } else { 0.9 }, 0.0);
    for _ in 0..4 {
        if given < 0.99 * share {
            given += push(weak, apart * (share - given));
        }
    }
    push(strong, -apart * (needed - given));
    true
}

/// Puts bodies back where they stood until no two overlap more than they did before.
fn take_back_overlaps(discs: &mut [Disc], pairs: &[(usize, usize)]) {
    loop {
        let mut calm = true;
        for &(a, b) in pairs {
            let touching = discs[a].radius + discs[b].radius;
            let now = discs[a].at.distance_squared(discs[b].at);
            if now < touching * touching && now < discs[a].before.distance_squared(discs[b].before)
            {
                (discs[a].at, discs[b].at, calm) = (discs[a].before, discs[b].before, false);
            }
        }
        if calm {
            return;
        }
    }
}
