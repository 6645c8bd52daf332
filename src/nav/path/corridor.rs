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

/// Where each of [`STEPS`] leads, counted from the cell above and to the left of its start.
#[inline]
fn places(width: usize) -> [usize; 8] {
    let [middle, below] = [width + 1, 2 * width + 1];
    [middle + 1, below, middle - 1, 1, below + 1, below - 1, 0, 2]
}

/// Fills in the exits of a run of cells. `costs` begins above and to the left of the first.
fn find_exits(costs: &[u8], width: usize, exits: &mut [u8]) {
    let beside = places(width).map(|place| &costs[place..][..exits.len()]);
    for (index, exits) in exits.iter_mut().enumerate() {
        let open = |way: usize| u8::from(beside[way][index] != 0);
        let straight = open(0) | open(1) << 1 | open(2) << 2 | open(3) << 3;
        let diagonal = open(4) | open(5) << 1 | open(6) << 2 | open(7) << 3;
        // A diagonal step passes the straight one of its number, and the next.
        *exits = straight | (diagonal & straight & (straight >> 1 | straight << 3)) << 4;
    }
}

pub struct Corridor {
    /// The grid's, with a wall all round. The other lists by cell are laid out like it.
    costs: Vec<u8>,
    /// A bit for each of [`STEPS`] that no wall bars.
    exits: Vec<u8>,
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
        let mut exits = vec![0; count];
        find_exits(&costs, width, &mut exits[width + 1..count - width - 1]);
        Self {
            costs,
            exits,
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
        let low = (door - 1).max(Cell::ZERO);
        let high = (door + 1).min(grid.size() - 1);
        for y in low.y..=high.y {
            let [first, last] = [low.x, high.x].map(|x| self.index(Cell::new(x, y)));
            find_exits(
                &self.costs[first - self.width - 1..],
                self.width,
                &mut self.exits[first..=last],
            );
        }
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
        let index = self.index(cell);
        let corner = index - width - 1;
        let costs = &self.costs[corner..][..2 * width + 3];
        let leads = &mut self.leads[corner..][..2 * width + 3];
        let places = places(width);
        let own = leads[width + 1];

        // The processor cannot predict which neighbours gain, so all are tested without a branch, and then visited.
        let mut offers = [0; 8];
        let mut gains = 0u32;
        for way in (0..8).rev() {
            offers[way] = own - LENGTHS[way] * u64::from(costs[places[way]]);
            gains = 2 * gains + u32::from(offers[way] > leads[places[way]]);
        }
        gains &= u32::from(self.exits[index]);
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
        let places = places(self.width);
        let mut done = 0;
        while let Some(&cell) = self.inside.get(done).filter(|_| is_reached) {
            done += 1;
            let index = self.index(cell);
            let corner = index - self.width - 1;
            let own = self.leads[index];
            let cost = u64::from(self.costs[index]);
            let mut ways = 0u32;
            for way in (0..8).rev() {
                let before = corner + places[way];
                let is_new =
                    (self.leads[before] == own + LENGTHS[way] * cost) & !self.is_inside[before];
                ways = 2 * ways + u32::from(is_new);
            }
            ways &= u32::from(self.exits[index]);
            while ways != 0 {
                let step = STEPS[ways.trailing_zeros() as usize % 8];
                ways &= ways - 1;
                if !grid.fences().bar(cell, step) {
                    self.take_in(cell + step);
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
