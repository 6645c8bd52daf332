//! Entering and leaving zones, and opening and shutting doors.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::{BodyId, Cell, Landmarks, MoveEvent, Navigation, Notice, Point, Zone, cell_of, centre};

/// Finds the zones at a point without looking at all of them. Each is listed in the squares that it
/// touches, on the finest of several grids whose squares are as wide as it is.
#[derive(Default)]
pub struct ZoneIndex {
    /// In the order of their names.
    zones: Vec<(String, Zone)>,
    /// For each grid in use, its squares' side as a power of two.
    scales: Vec<u32>,
    squares: FxHashMap<(u32, Cell), Vec<usize>>,
}

impl ZoneIndex {
    pub fn new(landmarks: &Landmarks) -> Self {
        let mut index = Self { zones: Vec::from_iter(landmarks.zones.clone()), ..Self::default() };
        for (number, (_, zone)) in index.zones.iter().enumerate() {
            let [low, high] = zone.bounds().map(cell_of);
            let scale =
                ((high.as_i64vec2() - low.as_i64vec2()).max_element().max(2).ilog2() + 1).min(31);
            let (low, high) = (low >> scale, high >> scale);
            for square in
                (low.y..=high.y).flat_map(|y| (low.x..=high.x).map(move |x| Cell::new(x, y)))
            {
                index.squares.entry((scale, square)).or_default().push(number);
            }
            index.scales.push(scale);
        }
        index.scales.sort_unstable();
        index.scales.dedup();
        index
    }

    /// The zones that hold the point, in order.
    fn at(&self, point: Point) -> Vec<usize> {
        let listed = self
            .scales
            .iter()
            .filter_map(|scale| self.squares.get(&(*scale, cell_of(point) >> *scale)));
        let mut found: Vec<usize> =
            listed.flatten().copied().filter(|zone| self.zones[*zone].1.contains(point)).collect();
        found.sort_unstable();
        found
    }
}

impl Navigation {
    /// A body that starts in a zone enters it in the first tick.
    pub(super) fn step_zones(&mut self) {
        if self.zones.zones.is_empty() {
            return;
        }
        for body in self.bodies.iter_mut().filter(|body| body.zoned_at != Some(body.at)) {
            body.zoned_at = Some(body.at);
            let before = std::mem::replace(&mut body.zones, self.zones.at(body.at));
            let left = MoveEvent::ZoneExit as fn(_) -> _;
            let entered = MoveEvent::ZoneEnter as fn(_) -> _;
            for (these, not, event) in
                [(&before, &body.zones, left), (&body.zones, &before, entered)]
            {
                for zone in these.iter().filter(|zone| not.binary_search(zone).is_err()) {
                    let event = event(self.zones.zones[*zone].0.clone());
                    self.notices.push(Notice { body: body.id, event, owner: None });
                }
            }
        }
    }

    /// Puts a body back where a save has it, in an open cell. It hears nothing of the zones that it is in there.
    pub fn put_back(&mut self, id: BodyId, at: Point) {
        self.place(id, at);
        let zones = self.zones.at(at);
        if let Some(body) = self.get_mut(id) {
            body.zones = zones;
            body.zoned_at = Some(at);
        }
    }

    pub(super) fn are_zones_known(&self) -> bool {
        self.zones.zones.is_empty() || self.bodies.iter().all(|body| body.zoned_at == Some(body.at))
    }

    /// False if the door cannot shut, because somebody stands in it.
    pub fn set_door(&mut self, cell: Cell, open: bool) -> bool {
        if open == self.grid.is_open(cell) {
            return true;
        }
        let mut is_empty = true;
        self.neighbours.near(centre(cell), 1.0, |near| {
            is_empty = cell_of(near.at) != cell;
            is_empty
        });
        if is_empty {
            Arc::make_mut(&mut self.grid).set_door(cell, open.into());
        }
        is_empty
    }
}
