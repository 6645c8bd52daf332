//! Shortest eight-way paths between cells. No path cuts a wall's corner.

mod astar;
mod bits;
mod corridor;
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
use corridor::Corridor;
pub use regions::Regions;
use search::{Bounds, PathSearch};

/// With more than this share of a map's cells on a border between two costs, A* beats jumping.
const PATCHY: f64 = 0.08;
/// With more than these shares of borders and of rough ground, a long search by jumps is slower than finding its corridor.
const VARIED: [f64; 2] = [0.01, 0.1];
/// Cells that a search by jumps takes there before its corridor is found.
const JUMPS_PATIENCE: u64 = 32;
/// The same for A*, which has two more for each step of the straight way.
const PATIENCE: u64 = 256;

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
    /// These three are made when first needed, and are kept up with the grid's doors.
    bits: Option<bits::Bits>,
    corridor: Option<Corridor>,
    regions: Option<Regions>,
    version: u32,
    patience: Option<u64>,
}

impl Pathfinder {
    /// One that finds a search's corridor once it has taken so many cells, whatever the ground. Its paths are the same.
    #[cfg(feature = "internals")]
    pub fn with_patience(cells: u64) -> Self {
        Self { patience: Some(cells), ..Self::default() }
    }

    fn catch_up(&mut self, grid: &Grid) {
        if self.version != grid.version() {
            for door in grid.doors_since(std::mem::replace(&mut self.version, grid.version())) {
                if let Some(bits) = &mut self.bits {
                    bits.update(grid, door);
                }
                if let Some(corridor) = &mut self.corridor {
                    corridor.update(grid, door);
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
        let corners =
            if grid.is_endless() { Some(vec![from, to]) } else { self.corners(grid, from, to) };
        if corners.is_none() {
            self.regions = Some(Regions::new(grid));
        }
        let path = Path::through(grid, &corners?);
        self.search.effort += path.cells.len() as u64;
        Some(path)
    }

    fn corners(&mut self, grid: &Grid, from: Cell, to: Cell) -> Option<Vec<Cell>> {
        let bits = self.bits.get_or_insert_with(|| bits::Bits::new(grid));
        let is_patchy = bits.patchiness >= PATCHY;
        let patience = match self.patience {
            Some(given) => given,
            None if is_patchy => PATIENCE + 2 * (to - from).abs().max_element() as u64,
            None if bits.patchiness > VARIED[0] && grid.rough_share() > VARIED[1] => JUMPS_PATIENCE,
            None => u64::MAX,
        };
        let mut search = |search: &mut PathSearch, bounds: &mut Bounds| match is_patchy {
            true => astar::find(search, grid, [from, to], bounds),
            false => self.jumps.find(search, grid, bits, [from, to], bounds),
        };
        let mut bounds = Bounds::Cells(patience);
        let found = search(&mut self.search, &mut bounds);
        if found.is_some() || !matches!(bounds, Bounds::Cells(0)) {
            return found;
        }
        let corridor = self.corridor.get_or_insert_with(|| Corridor::new(grid));
        self.search.effort += corridor.find(grid, from, to);
        search(&mut self.search, &mut Bounds::Corridor(corridor))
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
