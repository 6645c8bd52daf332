//! The ground: which cells are walls, and what the others cost to cross.

use std::sync::Arc;

use super::maths::gap_to_segment;
use super::{Fence, Fences, Point};

pub type Cell = glam::IVec2;

/// `f64::floor` is a call into a library on most processors, and this is on every hot path.
#[inline]
fn floor(x: f64) -> i32 {
    (x as i32).saturating_sub((x < f64::from(x as i32)).into())
}

#[inline]
pub fn cell_of(point: Point) -> Cell {
    Cell::new(floor(point.x), floor(point.y))
}

pub fn centre(cell: Cell) -> Point {
    cell.as_dvec2() + 0.5
}

/// The default has no cells: it is open ground without end.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Grid {
    size: Cell,
    /// 0 is a wall; plain ground is 1. Copies of a grid share every row in which no door has changed.
    rows: Vec<Arc<[u8]>>,
    fences: Fences,
    /// How many cells cost more than plain ground.
    rough: usize,
    /// Changes whenever a door does.
    version: u32,
    /// Each door, with the version of its last change, oldest first.
    doors: Vec<(Cell, u32)>,
}

impl Grid {
    /// Cells on a side.
    pub const LONGEST_SIDE: usize = 4096;
    /// No point may be farther than this from the origin, on either axis.
    pub const FARTHEST: f64 = 1e6;

    /// `costs` holds whole rows of `width` cells.
    pub fn new(width: usize, costs: Vec<u8>) -> Self {
        let size = Cell::new(width as i32, costs.len().checked_div(width).unwrap_or(0) as i32);
        let rows = costs.chunks_exact(width.max(1)).map(Arc::from).collect();
        Self {
            size,
            rows,
            rough: costs.iter().filter(|cost| **cost > 1).count(),
            ..Self::default()
        }
    }

    /// `#` is a wall, a letter costs what `terrain` says, a digit its own value, and anything else
    /// is plain ground. Rows are equally long.
    pub fn from_rows<S: AsRef<str>>(rows: &[S], terrain: &[(char, u8)]) -> Self {
        let cost = |letter: char| match terrain.iter().find(|(known, _)| *known == letter) {
            Some((_, cost)) => *cost,
            None if letter == '#' => 0,
            None => letter.to_digit(10).unwrap_or(1).max(1) as u8,
        };
        let costs = rows.iter().flat_map(|row| row.as_ref().chars().map(cost)).collect();
        Self::new(rows.first().map_or(0, |row| row.as_ref().chars().count()), costs)
    }

    /// `sides` is as [`Fences::new`] takes it.
    pub fn with_fences(self, sides: Vec<u8>) -> Self {
        Self { fences: Fences::new(self.size.x as usize, sides), ..self }
    }

    pub fn fences(&self) -> &Fences {
        &self.fences
    }

    pub fn size(&self) -> Cell {
        self.size
    }

    pub fn is_endless(&self) -> bool {
        self.rows.is_empty()
    }

    pub fn is_even(&self) -> bool {
        self.rough == 0
    }

    /// Of the cells of a map.
    pub fn rough_share(&self) -> f64 {
        self.rough as f64 / f64::from(self.size.element_product())
    }

    pub fn version(&self) -> u32 {
        self.version
    }

    #[inline]
    pub fn index(&self, cell: Cell) -> Option<usize> {
        let inside = (cell.x as u32) < self.size.x as u32 && (cell.y as u32) < self.size.y as u32;
        inside.then(|| (cell.y * self.size.x + cell.x) as usize)
    }

    /// The costs of a row, or none beyond the edge of the map.
    #[inline]
    pub fn row(&self, y: i32) -> &[u8] {
        self.rows.get(y as usize).map_or(&[], |row| row)
    }

    /// 0 for a wall, and beyond the edge of a map.
    #[inline]
    pub fn cost(&self, cell: Cell) -> u8 {
        let cost = self.row(cell.y).get(cell.x as usize);
        cost.map_or(self.is_endless().into(), |cost| *cost)
    }

    #[inline]
    pub fn is_open(&self, cell: Cell) -> bool {
        self.cost(cell) != 0
    }

    /// Makes the cell a door, if it is none yet, and gives it this cost.
    pub fn set_door(&mut self, cell: Cell, cost: u8) {
        if self.index(cell).is_some() {
            let own = &mut Arc::make_mut(&mut self.rows[cell.y as usize])[cell.x as usize];
            self.rough = self.rough + usize::from(cost > 1) - usize::from(*own > 1);
            *own = cost;
            self.version += 1;
            self.doors.retain(|(door, _)| *door != cell);
            self.doors.push((cell, self.version));
        }
    }

    /// The doors that have changed since this version. Since version 0, that is all of them.
    pub fn doors_since(&self, version: u32) -> impl Iterator<Item = Cell> {
        self.doors.iter().rev().take_while(move |(_, last)| *last > version).map(|(door, _)| *door)
    }

    /// Whether one step in one of the eight directions is possible without cutting a corner.
    #[inline]
    pub fn can_step(&self, from: Cell, step: Cell) -> bool {
        let beside = || {
            self.is_open(from + Cell::new(step.x, 0)) && self.is_open(from + Cell::new(0, step.y))
        };
        self.is_open(from + step)
            && (step.x == 0 || step.y == 0 || beside())
            && !self.fences.bar(from, step)
    }

    /// Whether no wall or fence is within so many cells of this one, on either axis.
    pub fn is_open_around(&self, cell: Cell, cells: i32) -> bool {
        let is_open = |y| {
            let row = self.row(y).get((cell.x - cells) as usize..=(cell.x + cells) as usize);
            row.is_some_and(|row| row.iter().fold(true, |open, cost| open & (*cost != 0)))
        };
        let has_fence = |y| (-cells..=cells).any(|x| self.fences.touch(Cell::new(cell.x + x, y)));
        let rows = || cell.y - cells..=cell.y + cells;
        self.is_endless()
            || rows().all(is_open) && (self.fences.is_empty() || !rows().any(has_fence))
    }

    /// Whether a disc of `radius` can go straight from `from` to `to`.
    pub fn is_clear(&self, from: Point, to: Point, radius: f64) -> bool {
        let is_unfenced = |cell| !self.fences.of(cell).any(|fence| fence.touches(from, to, radius));
        self.is_endless()
            || self.sweep(from, to, radius, |cost| cost != 0)
                && (self.fences.is_empty() || all_along(from, to, radius + 1e-6, is_unfenced))
    }

    /// Whether `fits` holds for the cost of every cell that such a disc touches.
    pub fn sweep(&self, from: Point, to: Point, radius: f64, fits: impl Fn(u8) -> bool) -> bool {
        all_along(from, to, radius, |cell| {
            fits(self.cost(cell)) || !touches(from, to, cell, radius)
        })
    }

    /// How far a ray goes, up to `most`, before it meets a wall. `way` has length 1.
    pub fn reach(&self, from: Point, way: Point, most: f64) -> f64 {
        let mut cell = cell_of(from);
        let sign = way.signum();
        let mut next = ((centre(cell) + sign / 2.0 - from) / way)
            .map(|distance| if distance.is_nan() { f64::INFINITY } else { distance.abs() });
        loop {
            let axis = next.min_position();
            if next[axis] >= most || self.is_endless() {
                return most;
            }
            let step = Cell::AXES[axis] * sign[axis] as i32;
            if !self.can_step(cell, step) {
                return next[axis];
            }
            cell += step;
            next[axis] += 1.0 / way[axis].abs();
        }
    }

    /// The nearest point to `at` where a disc of `radius`, at most half a cell, touches no wall.
    /// `at` is in an open cell.
    pub fn keep_clear(&self, mut at: Point, radius: f64) -> Point {
        if self.is_endless() {
            return at;
        }
        let cell = cell_of(at);
        let side = Cell::new(
            if at.x < centre(cell).x { -1 } else { 1 },
            if at.y < centre(cell).y { -1 } else { 1 },
        );
        let across = side.with_y(0);
        let down = side.with_x(0);
        let keep_off = |at: Point, nearest: Point, step: Cell| match at - nearest {
            away if away.length_squared() < radius * radius => {
                nearest + away.try_normalize().unwrap_or(-step.as_dvec2().normalize()) * radius
            }
            _ => at,
        };
        for step in [across, down, side] {
            // The cell's own sides come before its corner, so that a disc slides straight along them.
            let fences: &[Fence] = match step {
                _ if self.fences.is_empty() => &[],
                _ if step != side => &[Fence::across(cell, step)],
                _ => &[Fence::across(cell + down, across), Fence::across(cell + across, down)],
            };
            if !self.is_open(cell + step) {
                at = keep_off(at, nearest_in(cell + step, at), step);
            }
            for fence in fences.iter().filter(|fence| self.fences.has(**fence)) {
                at = keep_off(at, fence.nearest_to(at), step);
            }
        }
        at
    }

    /// Where a disc ends up when it is moved by `shift` and slides along the walls in its way.
    pub fn slide(&self, mut at: Point, shift: Point, radius: f64) -> Point {
        if self.is_endless() {
            return (at + shift).clamp(Point::splat(-Self::FARTHEST), Point::splat(Self::FARTHEST));
        }
        // Steps shorter than the radius cannot carry the centre into a wall.
        let steps = (shift.length() / (0.9 * radius)).ceil().max(1.0);
        for _ in 0..steps as u32 {
            let next = self.keep_clear(at + shift / steps, radius);
            if next == at || !self.is_open(cell_of(next)) {
                break;
            }
            at = next;
        }
        at
    }
}

/// Whether `fits` holds for every cell that a disc may touch as it goes from `from` to `to`.
#[inline]
fn all_along(from: Point, to: Point, radius: f64, fits: impl Fn(Cell) -> bool) -> bool {
    let low = from.min(to);
    let high = from.max(to);
    let along = to - from;
    let span = |low: f64, high: f64| floor(low - radius)..=floor(high + radius);
    span(low.y, high.y).all(|y| {
        let x_at = |y: f64| from.x + along.x * ((y - from.y) / along.y).clamp(0.0, 1.0);
        let (a, b) = if along.y.abs() < 1e-12 {
            (low.x, high.x)
        } else {
            (x_at(f64::from(y) - radius), x_at(f64::from(y + 1) + radius))
        };
        span(a.min(b), a.max(b)).all(|x| fits(Cell::new(x, y)))
    })
}

fn nearest_in(cell: Cell, point: Point) -> Point {
    point.clamp(cell.as_dvec2(), cell.as_dvec2() + 1.0)
}

/// Whether the segment crosses the cell, or passes closer to it than `radius`.
pub fn touches(from: Point, to: Point, cell: Cell, radius: f64) -> bool {
    let along = to - from;
    let low = cell.as_dvec2();
    let corners = [low, low + Point::X, low + Point::Y, low + 1.0];
    let sides = corners.map(|corner| along.perp_dot(corner - from));
    let boxes_meet = from.min(to).cmple(low + 1.0).all() && from.max(to).cmpge(low).all();
    if boxes_meet && sides.iter().any(|side| *side <= 0.0) && sides.iter().any(|side| *side >= 0.0)
    {
        return true;
    }
    let near = |a: Point, b: Point| a.distance(b) < radius - 1e-9;
    [from, to].iter().any(|end| near(*end, nearest_in(cell, *end)))
        || corners.iter().any(|corner| gap_to_segment(*corner, from, to) < radius - 1e-9)
}
