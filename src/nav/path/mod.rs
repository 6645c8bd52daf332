//! Shortest eight-way paths between cells. No path cuts a wall's corner.

mod astar;
mod bits;
mod detour;
mod jps;
mod line;
mod open;
mod regions;
mod search;
mod smooth;

pub use detour::Reached;
pub use line::line;
pub use smooth::smooth;

use super::{Cell, Grid, Point, cell_of, centre};
pub use regions::Regions;
use search::PathSearch;

/// With more than this share of a map's cells on a border between two costs, A* beats jumping.
const PATCHY: f64 = 0.08;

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
pub struct Pathfinder {
    search: PathSearch,
    jumps: jps::Jumps,
    /// These two are made when first needed, and are kept up with the grid's doors.
    bits: Option<bits::Bits>,
    regions: Option<Regions>,
    version: u32,
}

impl Pathfinder {
    fn catch_up(&mut self, grid: &Grid) {
        if self.version != grid.version() {
            for door in grid.doors_since(std::mem::replace(&mut self.version, grid.version())) {
                if let Some(bits) = &mut self.bits {
                    bits.update(grid, door);
                }
            }
            self.regions.take_if(|regions| !regions.join(grid));
        }
    }

    /// By jump point search, or on very patchy ground by A*.
    pub fn find(&mut self, grid: &Grid, from: Cell, to: Cell) -> Option<Path> {
        self.catch_up(grid);
        let mut region = |cell| self.regions.as_mut()?.of(grid, cell);
        if !grid.is_open(from) || !grid.is_open(to) || region(from) != region(to) {
            return None;
        }
        let corners = if grid.is_endless() {
            Some(vec![from, to])
        } else {
            let bits = self.bits.get_or_insert_with(|| bits::Bits::new(grid));
            if bits.patchiness < PATCHY {
                self.jumps.find(&mut self.search, grid, bits, from, to)
            } else {
                astar::find(&mut self.search, grid, from, to)
            }
        };
        if corners.is_none() {
            self.regions = Some(Regions::new(grid));
        }
        let path = Path::through(grid, &corners?);
        self.search.effort += path.cells.len() as u64;
        Some(path)
    }

    /// Of the map's cells that can be reached from `from`, the one closest to `spot`, looking no
    /// farther than `range` from it. Of two that are as close, it is the one nearer to `from`.
    pub fn closest(&mut self, grid: &Grid, from: Cell, spot: Point, range: f64) -> Option<Cell> {
        self.catch_up(grid);
        let regions = self.regions.get_or_insert_with(|| Regions::new(grid));
        let own = regions.of(grid, from)?;
        let middle = cell_of(spot).clamp(Cell::ZERO, grid.size() - 1);
        let gap = |cell: Cell| spot.distance(spot.clamp(centre(cell) - 0.5, centre(cell) + 0.5));
        let mut best = (gap(from), 0, from);
        for ring in 0..grid.size().max_element() {
            if f64::from(ring - 1) > best.0.min(range) {
                break;
            }
            let sides = (-ring..=ring).flat_map(|along| {
                [(along, -ring), (along, ring), (-ring, along), (ring, along)].map(Cell::from)
            });
            for cell in sides.map(|offset| middle + offset) {
                let own_best = (gap(cell), cell.distance_squared(from));
                if regions.of(grid, cell) == Some(own) && own_best < (best.0, best.1) {
                    best = (own_best.0, own_best.1, cell);
                }
            }
        }
        Some(best.2)
    }

    /// Cells looked at since this was last asked.
    pub fn take_cells_visited(&mut self) -> u64 {
        std::mem::take(&mut self.search.effort)
    }
}
