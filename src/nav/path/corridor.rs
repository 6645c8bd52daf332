//! Finds all the cells that lie on any shortest path, so that a search need look at no others.
//!
//! A search takes cells in one exact order, which decides between equal paths, and keeping that order is most of its
//! work. This takes them in a rough order from buckets (Dial, 1969), and corrects a distance that it has taken too soon.
//! A search that is then kept to the corridor takes its cells in the same order as before, and so finds the same path.

use super::STEPS;
use super::search::{BEYOND, DIAGONAL, PackedCell, STRAIGHT, octile};
use crate::nav::{Cell, Grid};

/// Low bits of an estimate that do not decide its bucket.
const FINE: u32 = 17;
/// They are used in a ring, which spans more than one step can add to an estimate.
const BUCKETS: usize = 256;

/// The length of each of [`STEPS`] on plain ground.
const LENGTHS: [u64; 8] =
    [STRAIGHT, STRAIGHT, STRAIGHT, STRAIGHT, DIAGONAL, DIAGONAL, DIAGONAL, DIAGONAL];

pub struct Corridor {
    /// The grid's, with a wall all round. The other lists by cell are laid out like it.
    costs: Vec<u8>,
    width: usize,
    /// As in [`PathSearch`](super::search::PathSearch).
    leads: Vec<u64>,
    ceiling: u64,
    /// Each cell has the low half of the lead that it had then, which tells an entry that is out of date.
    buckets: Box<[Vec<(PackedCell, u32)>; BUCKETS]>,
    is_inside: Vec<bool>,
    inside: Vec<Cell>,
}

impl Corridor {
    pub fn new(grid: &Grid) -> Self {
        let width = grid.size().x as usize + 2;
        let count = width * (grid.size().y as usize + 2);
        let mut costs = vec![0; count];
        for (y, row) in (0..grid.size().y).zip(costs.chunks_mut(width).skip(1)) {
            row[1..width - 1].copy_from_slice(grid.row(y));
        }
        Self {
            costs,
            width,
            leads: vec![0; count],
            ceiling: 0,
            buckets: Box::new(std::array::from_fn(|_| Vec::new())),
            is_inside: vec![false; count],
            inside: Vec::new(),
        }
    }

    #[inline]
    fn index(&self, cell: Cell) -> usize {
        (cell.y + 1) as usize * self.width + (cell.x + 1) as usize
    }

    pub fn update(&mut self, grid: &Grid, door: Cell) {
        let index = self.index(door);
        self.costs[index] = grid.cost(door);
    }

    #[inline]
    pub fn contains(&self, cell: Cell) -> bool {
        self.is_inside[self.index(cell)]
    }

    /// Both cells are open cells of the map. With no path between them, the corridor holds only the goal.
    /// Returns how many cells it has looked at.
    pub fn find(&mut self, grid: &Grid, from: Cell, to: Cell) -> u64 {
        if self.ceiling.checked_add(BEYOND).is_none() {
            *self = Self::new(grid);
        }
        self.ceiling += BEYOND;
        let effort = self.spread(grid, from, to);
        self.trace_back(grid, to);
        effort
    }

    /// Gives each cell whose estimate is at most the goal's distance its true distance.
    fn spread(&mut self, grid: &Grid, from: Cell, to: Cell) -> u64 {
        let [start, goal] = [from, to].map(|cell| self.index(cell));
        for bucket in self.buckets.iter_mut() {
            bucket.clear();
        }
        let first = octile(from, to) >> FINE;
        self.leads[start] = self.ceiling;
        self.buckets[first as usize % BUCKETS].push((from.into(), self.ceiling as u32));
        let mut effort = 0;
        let mut last_filled = first;
        let mut batch = Vec::new();
        for number in first.. {
            let is_past_goal = number << FINE > self.ceiling - self.leads[goal];
            if is_past_goal || number > last_filled + BUCKETS as u64 {
                break;
            }
            let place = number as usize % BUCKETS;
            while !self.buckets[place].is_empty() {
                last_filled = number;
                std::mem::swap(&mut batch, &mut self.buckets[place]);
                effort += batch.len() as u64;
                self.drop_outdated(&mut batch);
                for (cell, _) in batch.drain(..) {
                    self.offer_neighbours(grid, cell.into(), to);
                }
            }
        }
        effort
    }

    /// As `retain`, but with no branch for the processor to mispredict, so it fetches many cells at once.
    fn drop_outdated(&self, entries: &mut Vec<(PackedCell, u32)>) {
        let mut kept = 0;
        for index in 0..entries.len() {
            let (cell, lead) = entries[index];
            entries[kept] = (cell, lead);
            kept += usize::from(self.leads[self.index(cell.into())] as u32 == lead);
        }
        entries.truncate(kept);
    }

    #[inline]
    fn offer_neighbours(&mut self, grid: &Grid, cell: Cell, goal: Cell) {
        let width = self.width;
        let corner = self.index(cell) - width - 1;
        let costs = &self.costs[corner..][..2 * width + 3];
        let leads = &mut self.leads[corner..][..2 * width + 3];
        let [middle, below] = [width + 1, 2 * width + 1];
        let places = [middle + 1, below, middle - 1, 1, below + 1, below - 1, 0, 2];
        let own = leads[middle];

        // The processor cannot predict which neighbours gain, so all are tested without a branch, and then visited.
        let mut offers = [0; 8];
        let mut gains = 0u32;
        let mut test = |way: usize, is_clear: bool| {
            let cost = costs[places[way]];
            let is_open = is_clear & (cost != 0);
            offers[way] = own - LENGTHS[way] * u64::from(cost);
            gains |= u32::from(is_open & (offers[way] > leads[places[way]])) << way;
            is_open
        };
        let [right, down, left, up] = [test(0, true), test(1, true), test(2, true), test(3, true)];
        test(4, down & right);
        test(5, down & left);
        test(6, up & left);
        test(7, up & right);
        while gains != 0 {
            let way = gains.trailing_zeros() as usize % 8;
            gains &= gains - 1;
            if !grid.fences().bar(cell, STEPS[way]) {
                let next = cell + STEPS[way];
                let estimate = self.ceiling - offers[way] + octile(next, goal);
                leads[places[way]] = offers[way];
                self.buckets[(estimate >> FINE) as usize % BUCKETS]
                    .push((next.into(), offers[way] as u32));
            }
        }
    }

    /// Goes back from the goal by every step that makes up the whole difference of two distances.
    fn trace_back(&mut self, grid: &Grid, goal: Cell) {
        while let Some(cell) = self.inside.pop() {
            let index = self.index(cell);
            self.is_inside[index] = false;
        }
        self.take_in(goal);
        let is_reached = self.leads[self.index(goal)] > self.ceiling - BEYOND;
        let mut done = 0;
        while let Some(&cell) = self.inside.get(done).filter(|_| is_reached) {
            done += 1;
            let index = self.index(cell);
            for (step, length) in STEPS.into_iter().zip(LENGTHS) {
                let before = cell - step;
                let lead = self.leads[index] + length * u64::from(self.costs[index]);
                if self.leads[self.index(before)] == lead
                    && !self.contains(before)
                    && grid.can_step(before, step)
                {
                    self.take_in(before);
                }
            }
        }
    }

    fn take_in(&mut self, cell: Cell) {
        let index = self.index(cell);
        self.is_inside[index] = true;
        self.inside.push(cell);
    }
}
