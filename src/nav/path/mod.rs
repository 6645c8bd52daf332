//! Shortest eight-way paths between cells. No path cuts a wall's corner.

mod astar;
mod jps;
mod line;
mod regions;
mod search;
mod smooth;

pub use line::line;
pub use smooth::smooth;

use super::{Cell, Grid};
use search::Search;

/// The four straight steps, then the four diagonal ones.
pub const STEPS: [Cell; 8] = [
    Cell::new(1, 0),
    Cell::new(0, 1),
    Cell::new(-1, 0),
    Cell::new(0, -1),
    Cell::new(1, 1),
    Cell::new(-1, 1),
    Cell::new(-1, -1),
    Cell::new(1, -1),
];

#[derive(Clone, Debug, PartialEq)]
pub struct Path {
    /// Every cell from the start to the goal.
    pub cells: Vec<Cell>,
    /// A diagonal step counts √2. Each step is multiplied by the cost of the cell that it enters.
    pub length: f64,
}

impl Path {
    /// The path that joins `corners`, going diagonally first between each two.
    fn through(grid: &Grid, corners: &[Cell]) -> Self {
        let mut at = corners[0];
        let steps: i32 =
            corners.windows(2).map(|pair| (pair[1] - pair[0]).abs().max_element()).sum();
        let mut cells = Vec::with_capacity(steps as usize + 1);
        cells.push(at);
        let mut totals = [0u64; 2];
        for corner in corners {
            while at != *corner {
                let step = (*corner - at).signum();
                at += step;
                totals[usize::from(step.x != 0 && step.y != 0)] += u64::from(grid.cost(at));
                cells.push(at);
            }
        }
        Self { cells, length: totals[0] as f64 + totals[1] as f64 * std::f64::consts::SQRT_2 }
    }
}

/// Finds paths on one grid, and keeps its working memory between searches.
#[derive(Default)]
pub struct Finder {
    search: Search,
    /// These two are made when first needed, and hold for one version of the grid.
    bits: Option<jps::Bits>,
    regions: Option<Vec<u32>>,
    version: u32,
}

impl Finder {
    /// By jump point search where costs are even, and by A* where they are not.
    pub fn find(&mut self, grid: &Grid, from: Cell, to: Cell) -> Option<Path> {
        if std::mem::replace(&mut self.version, grid.version()) != grid.version() {
            (self.bits, self.regions) = (None, None);
        }
        let region = |cell| Some(self.regions.as_ref()?[grid.index(cell)?]);
        if !grid.is_open(from) || !grid.is_open(to) || region(from) != region(to) {
            return None;
        }
        let corners = match () {
            () if grid.is_endless() => Some(vec![from, to]),
            () if grid.is_even() => jps::find(
                &mut self.search,
                grid,
                self.bits.get_or_insert_with(|| jps::Bits::new(grid)),
                from,
                to,
            ),
            () => astar::find(&mut self.search, grid, from, to, |_| true),
        };
        if corners.is_none() {
            self.regions = Some(regions::label(grid));
        }
        let path = Path::through(grid, &corners?);
        self.search.effort += path.cells.len() as u64;
        Some(path)
    }

    /// By A*, through only those cells of the map that are `allowed`.
    pub fn find_through(
        &mut self,
        grid: &Grid,
        from: Cell,
        to: Cell,
        allowed: impl Fn(Cell) -> bool,
    ) -> Option<Path> {
        let on_map =
            [from, to].iter().all(|cell| grid.index(*cell).is_some() && grid.is_open(*cell));
        Some(Path::through(
            grid,
            &on_map.then(|| astar::find(&mut self.search, grid, from, to, allowed))??,
        ))
    }

    /// Cells looked at since this was last asked.
    pub fn take_effort(&mut self) -> u64 {
        std::mem::take(&mut self.search.effort)
    }
}
