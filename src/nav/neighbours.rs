//! Finds the bodies near a point without looking at all of them.

use rustc_hash::FxHashMap;

use super::{Body, BodyId, Cell, Point, cell_of};
use crate::prefetch::prefetch;

/// Cells on a side of a bucket.
const BUCKET: f64 = 2.0;
const STRETCH: usize = u32::BITS as usize;
/// So many bodies are quicker to test one by one.
const FEW: usize = 4;

/// What a search tells of a body.
#[derive(Clone, Copy, Debug)]
pub struct Neighbour {
    pub at: Point,
    pub velocity: Point,
    pub id: BodyId,
    /// Its place among the bodies.
    pub slot: u32,
    pub family: u32,
    /// 0 if it is not solid.
    pub radius: f64,
    bucket: Cell,
}

impl Neighbour {
    pub fn of(body: &Body, slot: usize) -> Self {
        Self {
            slot: slot as u32,
            at: body.at,
            velocity: body.velocity,
            id: body.id,
            family: body.family,
            radius: if body.spec.solid { body.spec.radius } else { 0.0 },
            bucket: bucket_of(body.at),
        }
    }
}

/// Buckets wrap round a square table, so that endless ground needs no more room than its bodies,
/// and neighbours in the world stay neighbours in memory.
#[derive(Default)]
pub struct Neighbours {
    /// A power of two.
    side: i32,
    /// Where each bucket's bodies begin in `sorted`.
    starts: Vec<u32>,
    sorted: Vec<Neighbour>,
    unsorted: Vec<Neighbour>,
    /// Those who have been added or moved one by one since the table was built, by bucket.
    strays: FxHashMap<Cell, Vec<Neighbour>>,
}

fn bucket_of(point: Point) -> Cell {
    cell_of(point / BUCKET)
}

impl Neighbours {
    fn slot(&self, bucket: Cell) -> usize {
        ((bucket.y & (self.side - 1)) * self.side + (bucket.x & (self.side - 1))) as usize
    }

    pub fn rebuild(&mut self, bodies: impl Iterator<Item = Neighbour>) {
        self.unsorted.clear();
        self.unsorted.extend(bodies);
        self.strays.clear();
        let unsorted = std::mem::take(&mut self.unsorted);
        self.side = (unsorted.len().isqrt() + 1).next_power_of_two() as i32;
        self.starts.clear();
        self.starts.resize((self.side * self.side) as usize + 1, 0);
        for body in &unsorted {
            let slot = self.slot(body.bucket);
            self.starts[slot] += 1;
        }
        for slot in 1..self.starts.len() {
            self.starts[slot] += self.starts[slot - 1];
        }
        self.sorted.truncate(unsorted.len());
        self.sorted.extend_from_slice(&unsorted[self.sorted.len()..]);
        for body in unsorted.iter().rev() {
            let slot = self.slot(body.bucket);
            self.starts[slot] -= 1;
            self.sorted[self.starts[slot] as usize] = *body;
        }
        self.unsorted = unsorted;
    }

    pub fn insert(&mut self, body: Neighbour) {
        self.strays.entry(body.bucket).or_default().push(body);
    }

    /// Takes out the body that stands at this point.
    pub fn remove(&mut self, id: BodyId, at: Point) {
        let bucket = bucket_of(at);
        self.strays.entry(bucket).or_default().retain(|body| body.id != id);
        if !self.sorted.is_empty() {
            let slot = self.slot(bucket);
            let bodies =
                &mut self.sorted[self.starts[slot] as usize..self.starts[slot + 1] as usize];
            // No distance from this is within any range.
            for body in bodies.iter_mut().filter(|body| body.id == id) {
                body.at = Point::NAN;
            }
        }
    }

    pub fn has_strays(&self) -> bool {
        !self.strays.is_empty()
    }

    /// Asks the processor for the bodies round a point, ahead of a query there.
    pub fn prefetch(&self, at: Point) {
        let corner = bucket_of(at - 1.5 * BUCKET);
        for row in 0..4 {
            let first =
                self.starts.get(self.slot(corner + Cell::new(0, row))).copied().unwrap_or(0);
            let address = self.sorted.as_ptr().wrapping_add(first as usize).addr();
            for line in 0..5 {
                prefetch(address + 64 * line);
            }
        }
    }

    /// Every body of a table that has just been built, with those that stand together side by side.
    pub fn all(&self) -> &[Neighbour] {
        &self.sorted
    }

    /// Calls `visit` for the bodies within `radius` of `at`, until it returns false.
    #[inline]
    pub fn near(&self, at: Point, radius: f64, mut visit: impl FnMut(&Neighbour) -> bool) {
        let mut sift = |bodies: &[Neighbour], low: Cell, high: Cell| {
            let is_near = |other: &Neighbour| {
                let is_here = (other.bucket.cmpge(low) & other.bucket.cmple(high)).all();
                is_here & (other.at.distance_squared(at) <= radius * radius)
            };
            if bodies.len() <= FEW {
                return bodies.iter().all(|other| !is_near(other) || visit(other));
            }
            // The processor cannot predict who is near, so each stretch is tested without a branch, and then visited.
            bodies.chunks(STRETCH).all(|stretch| {
                let bits = stretch.iter().enumerate();
                let mut found = bits
                    .fold(0u32, |found, (index, other)| found | u32::from(is_near(other)) << index);
                while found != 0 && visit(&stretch[found.trailing_zeros() as usize]) {
                    found &= found - 1;
                }
                found == 0
            })
        };
        let across = 2.0 * radius / BUCKET + 1.0;
        let corners = || (bucket_of(at - radius), bucket_of(at + radius));
        let goes_on = if self.strays.is_empty() {
            true
        } else if across * across >= self.strays.len() as f64 {
            self.strays.values().all(|bodies| sift(bodies, Cell::MIN, Cell::MAX))
        } else {
            let (low, high) = corners();
            (low.y..=high.y)
                .flat_map(|y| (low.x..=high.x).map(move |x| Cell::new(x, y)))
                .all(|bucket| self.strays.get(&bucket).is_none_or(|all| sift(all, low, high)))
        };
        if !goes_on {
            return;
        } else if across >= f64::from(self.side) {
            sift(&self.sorted, Cell::MIN, Cell::MAX);
            return;
        }
        let (low, high) = corners();
        for y in low.y..=high.y {
            let mut x = low.x;
            // A row's buckets follow each other in `sorted`, until they wrap round.
            while x <= high.x {
                let first = Cell::new(x, y);
                let last = Cell::new(high.x.min(x | (self.side - 1)), y);
                let [from, to] =
                    [self.slot(first), self.slot(last) + 1].map(|slot| self.starts[slot] as usize);
                if from < to && !sift(&self.sorted[from..to], first, last) {
                    return;
                }
                let Some(next) = last.x.checked_add(1) else { break };
                x = next;
            }
        }
    }
}
