//! Which cells can reach which, so that a hopeless search is refused without searching.

use super::STEPS;
use crate::nav::{Cell, Grid};

/// Rooms are found once. Each door is a room of its own, and only the joins change with it.
pub struct Regions {
    /// For each cell its room, or 0 for a wall.
    rooms: Vec<u32>,
    /// For each room, one that it is joined to by open doors. Following these leads to one room of each region.
    joined: Vec<u32>,
    doors: usize,
}

/// The four neighbours of a cell, but for those beyond a fence.
fn beside(grid: &Grid, cell: Cell) -> impl Iterator<Item = Cell> {
    let steps = STEPS[..4].iter().filter(move |step| !grid.fences().bar(cell, **step));
    steps.map(move |step| cell + *step)
}

impl Regions {
    pub fn new(grid: &Grid) -> Self {
        let size = grid.size();
        let mut count = 0;
        let mut rooms = vec![0; size.element_product() as usize];
        let mut waiting = Vec::new();
        for index in grid.doors_since(0).filter_map(|door| grid.index(door)) {
            count += 1;
            rooms[index] = count;
        }
        let doors = count as usize;
        for seed in (0..size.y).flat_map(|y| (0..size.x).map(move |x| Cell::new(x, y))) {
            let room = count + 1;
            waiting.push(seed);
            while let Some(cell) = waiting.pop() {
                if let Some(index) =
                    grid.index(cell).filter(|index| rooms[*index] == 0 && grid.is_open(cell))
                {
                    rooms[index] = room;
                    count = room;
                    // With no corner cut, a diagonal step joins nothing that straight ones do not.
                    waiting.extend(beside(grid, cell));
                }
            }
        }
        let mut regions = Self { rooms, joined: (0..=count).collect(), doors };
        regions.join(grid);
        regions
    }

    /// Takes in the doors as they are now. False if the grid has a door that it did not have.
    pub fn join(&mut self, grid: &Grid) -> bool {
        let sides = || {
            grid.doors_since(0).flat_map(|door| beside(grid, door).map(move |next| [door, next]))
        };
        for index in sides().flatten().filter_map(|cell| grid.index(cell)) {
            self.joined[self.rooms[index] as usize] = self.rooms[index];
        }
        for [door, beside] in sides() {
            if let (Some(a), Some(b)) = (self.of(grid, door), self.of(grid, beside)) {
                self.joined[a.max(b) as usize] = a.min(b);
            }
        }
        grid.doors_since(0).count() == self.doors
    }

    /// The same number throughout one connected stretch of open ground.
    pub fn of(&mut self, grid: &Grid, cell: Cell) -> Option<u32> {
        let mut room = self.rooms[grid.index(cell).filter(|_| grid.is_open(cell))?] as usize;
        while self.joined[room] as usize != room {
            self.joined[room] = self.joined[self.joined[room] as usize];
            room = self.joined[room] as usize;
        }
        Some(room as u32)
    }
}
