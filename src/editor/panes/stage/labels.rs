//! Finds room for the preview's words, so that none covers another or an agent.

use eframe::egui::{self, Align2, Color32, FontId, Painter, Pos2, Rect, Stroke, Ui, Vec2, vec2};

use crate::editor::theme::{INK, PAPER};
use crate::editor::widgets::{announce, one_line};

/// Points between a thing and its label, nearest first.
const GAPS: [f32; 4] = [1.0, 14.0, 30.0, 52.0];
/// So many labels are tried in one frame. The rest are left out.
const MOST_TRIED: usize = 300;
const LONGEST_SPEECH: usize = 600;

/// Which side of its thing a label tries first.
#[derive(Clone, Copy, PartialEq)]
pub enum Side {
    Above,
    Below,
    /// Right on it, as a zone's name is.
    Upon,
}

/// Those that are placed first get the best spots.
pub struct Labels<'a> {
    ui: &'a Ui,
    pub painter: &'a Painter,
    pane: Rect,
    taken: Vec<Rect>,
    tried: usize,
}

impl<'a> Labels<'a> {
    pub fn new(ui: &'a Ui, painter: &'a Painter, pane: Rect) -> Self {
        Self { ui, painter, pane, taken: Vec::new(), tried: 0 }
    }

    /// Nothing is to cover this.
    pub fn keep_clear(&mut self, rect: Rect) {
        self.taken.push(rect);
    }

    /// None if there is no room within the first `reach` of the [`GAPS`].
    pub fn find_room(&mut self, thing: Rect, size: Vec2, side: Side, reach: usize) -> Option<Rect> {
        self.tried += 1;
        if self.tried > MOST_TRIED || !self.pane.intersects(thing) {
            return None;
        }
        let down = if side == Side::Below { 1.0 } else { -1.0 };
        let ways = [(0.0, down), (0.0, -down), (1.0, 0.0), (-1.0, 0.0)].into_iter().chain([
            (1.0, down),
            (-1.0, down),
            (1.0, -down),
            (-1.0, -down),
        ]);
        let beside = GAPS.into_iter().take(reach).flat_map(|gap| {
            let apart = (thing.size() + size) / 2.0 + Vec2::splat(gap);
            ways.clone().map(move |(x, y)| thing.center() + apart * vec2(x, y))
        });
        let pane = self.pane;
        let within_pane = |middle: Pos2| {
            let spot = Rect::from_center_size(middle, size);
            spot.translate(
                (pane.min - spot.min).max(Vec2::ZERO) + (pane.max - spot.max).min(Vec2::ZERO),
            )
        };
        let mut spots = (side == Side::Upon)
            .then_some(thing.center())
            .into_iter()
            .chain(beside)
            .map(within_pane);
        let spot = spots.find(|spot| !self.taken.iter().any(|other| other.intersects(*spot)))?;
        self.taken.push(spot);
        Some(spot)
    }

    /// A line from a label that stands some way off to its thing.
    fn tether(&self, spot: Rect, thing: Rect, color: Color32) {
        let from = spot.clamp(thing.center());
        let to = thing.clamp(from);
        if from.distance(to) > GAPS[1] / 2.0 {
            self.painter.line_segment([from, to], (1.0, color));
        }
    }

    /// Words on a small plate. `colors` are those of the ink and of the plate.
    pub fn tag(
        &mut self,
        thing: Rect,
        words: &str,
        side: Side,
        reach: usize,
        colors: [Color32; 2],
    ) {
        let [ink, plate] = colors;
        let galley = one_line(self.painter, words, 10.5, ink, 140.0);
        let Some(spot) = self.find_room(thing, galley.size() + vec2(6.0, 1.0), side, reach) else {
            return;
        };
        self.tether(spot, thing, plate);
        self.painter.rect_filled(spot, 3, plate);
        self.painter.galley(spot.center() - galley.size() / 2.0, galley, ink);
        announce(self.ui, spot, ("label", self.tried), || format!("Label {words}"));
    }

    pub fn bubble(&mut self, speaker: Rect, words: &str) {
        let shown = String::from_iter(words.chars().take(LONGEST_SPEECH));
        let width = if shown.len() > 80 { 230.0f32 } else { 150.0 }.min(self.pane.width() - 14.0);
        let galley = self.painter.layout(shown, FontId::proportional(12.0), INK, width);
        let size = galley.size() + vec2(12.0, 6.0);
        let Some(spot) = self.find_room(speaker.expand(5.0), size, Side::Above, GAPS.len()) else {
            return;
        };
        let root = spot.shrink(6.0).clamp(speaker.center());
        let tip = speaker.clamp(root);
        let aside = (tip - root).normalized().rot90() * 5.0;
        self.painter.add(egui::Shape::convex_polygon(
            vec![tip, root + aside, root - aside],
            PAPER,
            Stroke::NONE,
        ));
        self.painter.rect_filled(spot, 6, PAPER);
        self.painter.galley(
            Align2::CENTER_CENTER.anchor_size(spot.center(), galley.size()).min,
            galley,
            INK,
        );
        announce(self.ui, spot, ("label", self.tried), || format!("Label {words}"));
    }
}
