//! Keeps solid bodies apart, by position-based dynamics (Müller and others, 2007; for crowds,
//! Weiss and others, 2017). Each moves as it wants to; those who then overlap are pushed apart,
//! the one without the right of way by most; and a move that is still not sound is taken back.
//! Nobody pushes one who talks or uses a thing.

use std::cmp::Reverse;

use super::traffic::RightOfWay;
use super::{Body, Grid, Neighbours, Point, direction};

/// In one step, as shares of its radius: how far a body in company may move, and be pushed.
pub const STRIDE: f64 = 0.8;
const SHOVE: f64 = 0.8;
/// As a share of two radii: how far apart two may be that come to touch in a step.
const REACH: f64 = 1.0 + STRIDE.max(SHOVE);
/// The largest radius that a body may have.
pub const WIDEST: f64 = 0.5;
/// As shares of two radii: the gap that a push aims for, and the overlap that is let stand.
const GAP: f64 = 0.02;
const SLACK: f64 = 0.045;
const ROUNDS: usize = 8;
/// Pairs for each body. Only a heap, spawned where there is no room, has more.
const MOST_PAIRS: usize = 64;
/// Others that each is checked against over a whole tick, on top of the checks of every step.
const MOST_IN_REACH: usize = 512;

/// A body as pushing sees it. Bodies themselves are too large to be gone through again and again.
struct Disc {
    at: Point,
    radius: f64,
    is_planted: bool,
    /// One that is pushed takes on the pusher's rank, a step down, to clear its own way back.
    rank: (RightOfWay, Reverse<u32>),
    /// Where it stood when the step began, and where it would be if nobody were in its way.
    before: Point,
    free: Point,
}

/// Working memory. Bodies are known by their slots.
#[derive(Default)]
pub struct Crowd {
    discs: Vec<Disc>,
    pairs: Vec<(usize, usize)>,
    /// In a tick of several steps, the pairs that could change sides in it, and their offsets when it began.
    in_reach: Vec<(usize, usize, Point)>,
    /// Each body's place and radius after the last step in which no two touched.
    apart: Vec<(Point, f64)>,
}

impl Crowd {
    pub fn begin_tick(
        &mut self,
        bodies: &[Body],
        neighbours: &Neighbours,
        seconds: f64,
        steps: u32,
    ) {
        self.in_reach.clear();
        // One who stands may yet be nudged, or step aside.
        let stride = |body: &Body| {
            (body.spec.speed * seconds).min(if body.is_in_motion() { f64::MAX } else { 2.0 })
        };
        for (slot, me) in
            bodies.iter().enumerate().take_while(|_| steps > 1).filter(|(_, me)| me.spec.solid)
        {
            let most = self.in_reach.len() + MOST_IN_REACH;
            // The faster of the two looks for the other.
            neighbours.near(me.at, 2.0 * (stride(me) + WIDEST), |other| {
                let own = other.slot as usize;
                if other.radius > 0.0 && (stride(&bodies[own]), slot) < (stride(me), own) {
                    self.in_reach.push((slot, own, other.at - me.at));
                }
                self.in_reach.len() < most
            });
        }
    }

    /// `neighbours` holds the bodies where their moves have left them, and `before` says where they
    /// came from. True if any is now somewhere else.
    pub fn make_room(
        &mut self,
        bodies: &mut [Body],
        before: impl Fn(usize) -> Point,
        grid: &Grid,
        neighbours: &Neighbours,
    ) -> bool {
        if self.in_reach.is_empty() && !self.have_any_met(&before, neighbours) {
            return false;
        }
        self.find_pairs(neighbours);
        self.discs.clear();
        self.discs.extend(bodies.iter().enumerate().map(|(slot, body)| Disc {
            at: body.at,
            radius: body.spec.radius,
            is_planted: body.is_planted(),
            rank: body.traffic.aside.map_or((body.traffic.rank, Reverse(0)), |aside| {
                (aside.rank, Reverse(aside.depth))
            }),

            before: before(slot),
            free: body.at,
        }));
        let discs = &mut self.discs;
        let pairs = &self.pairs;
        for round in 0..ROUNDS {
            let evenly = round >= ROUNDS / 2;
            if pairs.iter().fold(true, |calm, pair| calm & !push_apart(discs, grid, *pair, evenly))
            {
                break;
            }
        }
        self.take_back();
        let mut is_changed = false;
        for (body, disc) in
            bodies.iter_mut().zip(&self.discs).filter(|(_, disc)| disc.at != disc.free)
        {
            let wanted = disc.free - disc.before;
            let made = disc.at - disc.before;
            if wanted != Point::ZERO {
                body.velocity *= (made.dot(wanted) / wanted.length_squared()).clamp(0.0, 1.0);
            }
            body.at = disc.at;
            is_changed = true;
        }
        is_changed
    }

    /// Whether two solid bodies overlap, or have gone through each other. It looks only round those who have moved.
    fn have_any_met(&mut self, before: impl Fn(usize) -> Point, neighbours: &Neighbours) -> bool {
        let all = neighbours.all();
        self.apart.resize(all.len(), (Point::NAN, 0.0));
        for me in all.iter().filter(|me| me.radius > 0.0) {
            let from = before(me.slot as usize);
            if from == me.at && self.apart[me.slot as usize] == (me.at, me.radius) {
                continue;
            }
            let mut has_met = false;
            neighbours.near(me.at, REACH * (me.radius + WIDEST), |other| {
                let now = other.at - me.at;
                let touching = me.radius + other.radius;
                has_met = other.radius > 0.0
                    && other.id != me.id
                    && (now.length_squared() < touching * touching
                        || passes_through(before(other.slot as usize) - from, now, touching));
                !has_met
            });
            if has_met {
                return true;
            }
        }
        for me in all {
            self.apart[me.slot as usize] = (me.at, me.radius);
        }
        false
    }

    /// The pairs of solid bodies that may come to touch in this step.
    fn find_pairs(&mut self, neighbours: &Neighbours) {
        let pairs = &mut self.pairs;
        pairs.clear();
        for me in neighbours.all().iter().filter(|me| me.radius > 0.0) {
            let most = pairs.len() + MOST_PAIRS;
            // The wider of the two looks for the other.
            neighbours.near(me.at, 2.0 * REACH * me.radius, |other| {
                if other.radius > 0.0
                    && (other.radius, me.id) < (me.radius, other.id)
                    && other.at.distance_squared(me.at)
                        < (REACH * (me.radius + other.radius)).powi(2)
                {
                    pairs.push((me.slot as usize, other.slot as usize));
                }
                pairs.len() < most
            });
        }
    }

    /// Puts bodies back where they stood until no two have gone into or through each other. Ticks are
    /// all that scripts and the window see, so the straight line over a whole tick is held to that too.
    fn take_back(&mut self) {
        let discs = &mut self.discs;
        let mut is_sound = false;
        let offset = |discs: &[Disc], a: usize, b: usize| {
            (discs[b].at - discs[a].at, discs[a].radius + discs[b].radius)
        };
        while !std::mem::replace(&mut is_sound, true) {
            for &(a, b) in &self.pairs {
                let (now, touching) = offset(discs, a, b);
                let before = discs[b].before - discs[a].before;
                let least = (touching * (1.0 - SLACK)).powi(2).min(before.length_squared());
                if now.length_squared() < least || passes_through(before, now, touching) {
                    is_sound &= !put_back(discs, a, b);
                }
            }
            for &(a, b, before) in if is_sound { &self.in_reach[..] } else { &[] } {
                let (now, touching) = offset(discs, a, b);
                if passes_through(before, now, touching) {
                    is_sound &= !put_back(discs, a, b);
                }
            }
        }
    }
}

/// Puts one of two back, and if it can the one without the right of way. False if neither has moved.
fn put_back(discs: &mut [Disc], a: usize, b: usize) -> bool {
    let two = if discs[a].rank < discs[b].rank { [a, b] } else { [b, a] };
    let moved = two.into_iter().find(|slot| discs[*slot].at != discs[*slot].before);
    moved.map(|slot| discs[slot].at = discs[slot].before).is_some()
}

/// Whether two whose offset goes straight from `from` to `to` change sides with their middles in each other.
fn passes_through(from: Point, to: Point, touching: f64) -> bool {
    from.dot(to) < 0.0 && from.perp_dot(to).abs() < 0.4 * touching * from.distance(to)
}

/// True if they overlapped.
fn push_apart(discs: &mut [Disc], grid: &Grid, (a, b): (usize, usize), evenly: bool) -> bool {
    let offset = discs[b].at - discs[a].at;
    let touching = discs[a].radius + discs[b].radius;
    if offset.length_squared() >= touching * touching || discs[a].is_planted && discs[b].is_planted
    {
        return false;
    }
    let apart = offset.try_normalize().unwrap_or_else(|| direction((a + 7 * b) as f64));
    let needed = touching * (1.0 + GAP) - offset.length();
    let strength = |slot: usize| (discs[slot].is_planted, discs[slot].rank);
    let (strong, weak, apart) =
        if strength(a) >= strength(b) { (a, b, apart) } else { (b, a, -apart) };
    let Disc { is_planted, rank: (rank, Reverse(steps_down)), .. } = discs[strong];
    if !is_planted {
        discs[weak].rank = (rank, Reverse(steps_down + 1));
    }

    let mut push = |index: usize, shift: Point| {
        let disc = &mut discs[index];
        let from = disc.at;
        let most = SHOVE * disc.radius;
        let to = disc.free + (from + shift - disc.free).clamp_length_max(0.9 * most);
        let to = grid.slide(from, to - from, disc.radius);
        if to.distance_squared(disc.free) <= most * most {
            disc.at = to;
        }
        (disc.at - from).dot(apart)
    };
    // The weaker slides along a wall. What it still cannot give, the stronger must.
    let share = match (is_planted, evenly) {
        (true, _) => needed,
        (false, true) => 0.5 * needed,
        (false, false) => 0.9 * needed,
    };
    let mut given = 0.0;
    for _ in 0..3 {
        if given < 0.99 * share {
            given += push(weak, apart * (share - given));
        }
    }
    if !is_planted {
        push(strong, -apart * (needed - given));
    }
    true
}
