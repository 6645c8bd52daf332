//! Agents, what they say, and the overlays of their moves.

use eframe::egui::{self, Color32, Painter, Pos2, Rect, Stroke, Ui, Vec2, vec2};

use super::labels::{Labels, Side};
use super::pos;
use crate::debug::{Figure, Snapshot};
use crate::editor::theme::{AGENTS, BLOOD, INK, LAMP, PAPER, colors};
use crate::editor::widgets::{Camera, announce, rounded};
use crate::nav::motion::OverlayShape;
use crate::nav::{BodyId, Point};
use crate::sim::Blow;

/// With more agents in view, only the selected one is named.
const MOST_NAMED: usize = 16;
const MOST_BUBBLES: usize = 12;
const MOST_SHAPES: usize = 4000;
/// In a larger crowd, labels do not keep off the rest.
const MOST_KEPT_CLEAR: usize = 500;
/// How long a blow is shown.
const BLOW_SECONDS: f64 = 0.7;

pub fn paint_shapes(painter: &Painter, camera: Camera, snapshot: &Snapshot) {
    let stroke = Stroke::new(1.5, PAPER.gamma_multiply(0.8));
    let at = |point| camera.to_screen(pos(point));
    for (_, shape) in snapshot.shapes.iter().take(MOST_SHAPES) {
        match shape {
            OverlayShape::Trail(points) => {
                let points: Vec<Pos2> = points.iter().map(|point| at(*point)).collect();
                let length: f32 = points.windows(2).map(|leg| leg[0].distance(leg[1])).sum();
                if length < 4000.0 {
                    painter.extend(egui::Shape::dashed_line(
                        &points.into_iter().rev().collect::<Vec<_>>(),
                        stroke,
                        5.0,
                        4.0,
                    ))
                } else {
                    _ = painter.line(points, stroke)
                }
            }
            OverlayShape::Mark(point) => _ = painter.circle(at(*point), 3.0, LAMP, (1.0, INK)),
            OverlayShape::Label { .. } | OverlayShape::Meter { .. } => {}
            OverlayShape::Ring { at: centre, radius } => {
                _ = painter.circle_stroke(
                    at(*centre),
                    *radius as f32 * camera.zoom,
                    (1.0, PAPER.gamma_multiply(0.45)),
                )
            }
            OverlayShape::Fan { at: centre, edge } => {
                let mut mesh = egui::Mesh::default();
                for point in [centre].into_iter().chain(edge) {
                    mesh.colored_vertex(at(*point), LAMP.gamma_multiply(0.2));
                }
                for index in 1..edge.len() as u32 {
                    mesh.add_triangle(0, index, index + 1);
                }
                painter.add(mesh);
            }
        }
    }
}

/// The agents of one moment, on the screen.
#[derive(Clone, Copy)]
pub struct View<'a> {
    pub camera: Camera,
    pub snapshot: &'a Snapshot,
    pub watched: Option<BodyId>,
    /// How far each has come from where it was a tick ago.
    pub between_ticks: f64,
}

impl<'a> View<'a> {
    fn body(self, figure: &Figure) -> Rect {
        let centre = self.camera.to_screen(pos(figure.was.lerp(figure.at, self.between_ticks)));
        let radius = (figure.radius as f32 * self.camera.zoom * 1.15).max(2.5);
        Rect::from_center_size(centre, Vec2::splat(2.0 * radius))
    }

    /// With its health bar, and the ring that marks the selected one.
    fn room(self, figure: &Figure) -> Rect {
        self.body(figure).expand(if Some(figure.id) == self.watched { 6.5 } else { 4.5 })
    }

    fn figures(self) -> Vec<&'a Figure> {
        let pane = self.camera.pane.expand(20.0);
        self.snapshot
            .figures
            .iter()
            .filter(|figure| pane.contains(self.body(figure).center()))
            .collect()
    }

    /// The selected one comes first.
    fn named(self, in_view: &[&'a Figure]) -> Vec<&'a Figure> {
        let is_watched = |figure: &&Figure| Some(figure.id) == self.watched;
        let others = in_view
            .iter()
            .copied()
            .filter(|figure| in_view.len() <= MOST_NAMED && !is_watched(figure));
        in_view.iter().copied().filter(is_watched).chain(others).collect()
    }
}

pub fn paint(ui: &Ui, labels: &mut Labels, view: View) {
    let View { snapshot, watched, .. } = view;
    let painter = labels.painter;
    let in_view = view.figures();
    for figure in &in_view {
        let centre = view.body(figure).center();
        let radius = view.body(figure).width() / 2.0;
        // Copies of one agent share a colour.
        let usual = AGENTS[figure.family as usize % AGENTS.len()];
        let color = figure.color.map_or(usual, |[r, g, b]| Color32::from_rgb(r, g, b));
        if Some(figure.id) == watched {
            painter.circle_stroke(centre, radius + 4.0, (2.0, PAPER));
            painter.circle_stroke(centre, radius + 5.5, (1.5, colors(ui).selection));
        }
        if radius <= 2.51 {
            painter.rect_filled(Rect::from_center_size(centre, Vec2::splat(3.5)), 0, color);
            continue;
        }
        let ahead = Vec2::angled(figure.heading as f32);
        painter.circle_filled(centre + vec2(0.0, radius * 0.3), radius, INK.gamma_multiply(0.3));
        let nose =
            [ahead * 1.6, ahead * 0.5 + ahead.rot90() * 0.75, ahead * 0.5 - ahead.rot90() * 0.75];
        painter.add(egui::Shape::convex_polygon(
            nose.map(|corner| centre + corner * radius).into(),
            PAPER,
            (1.0, INK),
        ));
        painter.circle(centre, radius, color, (1.0, INK));
        if figure.health.0 < figure.health.1 {
            let bar =
                Rect::from_center_size(centre - vec2(0.0, radius + 3.0), vec2(2.4 * radius, 3.0));
            painter.rect_filled(bar, 1, INK);
            painter.rect_filled(
                bar.split_left_right_at_fraction((figure.health.0 / figure.health.1) as f32).0,
                1,
                colors(ui).failure,
            );
        }
    }
    for figure in &in_view {
        paint_blow(ui, painter, snapshot, figure, &|figure| view.body(figure));
    }
    for figure in in_view.iter().take(MOST_KEPT_CLEAR) {
        labels.keep_clear(view.room(figure));
    }
    for figure in view.named(&in_view) {
        announce(ui, view.body(figure), figure.id, || format!("Agent {}", figure.name));
    }
}

/// How far the blow has faded, from 0 to 1. None once it is gone.
fn age_of(blow: &Blow, snapshot: &Snapshot) -> Option<f32> {
    let seconds = snapshot.clock.seconds_in(snapshot.clock.tick.checked_sub(blow.tick)?);
    Some((seconds / BLOW_SECONDS) as f32).filter(|age| *age < 1.0)
}

/// A red ring round whoever has just been hurt, and an arrow from whoever did it.
fn paint_blow(
    ui: &Ui,
    painter: &Painter,
    snapshot: &Snapshot,
    victim: &Figure,
    body: &dyn Fn(&Figure) -> Rect,
) {
    let Some((blow, age)) = victim.blow.and_then(|blow| Some((blow, age_of(&blow, snapshot)?)))
    else {
        return;
    };
    let stroke = Stroke::new(2.5, BLOOD.gamma_multiply(1.0 - 0.7 * age));
    let own = body(victim);
    painter.circle_stroke(own.center(), own.width() / 2.0 + 1.0 + 3.0 * age, stroke);
    let Some(culprit) = snapshot.figures.iter().find(|figure| Some(figure.id) == blow.by) else {
        return;
    };
    let from = body(culprit).center();
    let way = (own.center() - from).normalized();
    let tip = own.center() - way * own.width() * 0.2;
    painter.line_segment([from, tip - way * 6.0], stroke);
    let head = vec![tip, tip - way * 9.0 + way.rot90() * 5.0, tip - way * 9.0 - way.rot90() * 5.0];
    painter.add(egui::Shape::convex_polygon(
        head,
        stroke.color,
        (1.0, PAPER.gamma_multiply(1.0 - age)),
    ));
    announce(ui, Rect::from_two_pos(from, tip), ("blow", victim.id), || {
        format!("{} hits {}", culprit.name, victim.name)
    });
}

/// Meters, damage, speech and names, in the order in which they get their room.
pub fn paint_words(labels: &mut Labels, view: View) {
    let View { camera, snapshot, .. } = view;
    let in_view = view.figures();
    let spot_of = |at: Point| {
        Rect::from_center_size(camera.to_screen(pos(at)), Vec2::splat(0.7 * camera.zoom + 12.0))
    };
    for (_, shape) in snapshot.shapes.iter().take(MOST_SHAPES) {
        match shape {
            OverlayShape::Label { at, words } => {
                labels.tag(spot_of(*at), words, Side::Above, 2, [INK, LAMP])
            }
            OverlayShape::Meter { at, share } => {
                if let Some(room) = labels.find_room(spot_of(*at), vec2(28.0, 7.0), Side::Above, 2)
                {
                    labels.painter.rect_filled(room, 1, INK);
                    let bar = room.shrink(1.0).split_left_right_at_fraction(*share as f32).0;
                    labels.painter.rect_filled(bar, 1, LAMP);
                }
            }
            _ => {}
        }
    }
    for figure in &in_view {
        if let Some(blow) = figure.blow.filter(|blow| age_of(blow, snapshot).is_some()) {
            let words = format!("−{}", rounded(blow.amount));
            labels.tag(view.room(figure), &words, Side::Above, 3, [PAPER, BLOOD]);
        }
    }
    let in_box = snapshot.talk.in_box.as_ref().map_or(&[][..], |dialogue| &dialogue.talkers);
    let speakers = in_view.iter().filter(|figure| !in_box.contains(&figure.id));
    for (figure, words) in
        speakers.filter_map(|figure| Some((figure, figure.bubble.as_ref()?))).take(MOST_BUBBLES)
    {
        labels.bubble(view.room(figure), words);
    }
    for figure in view.named(&in_view) {
        let words = match &figure.animation {
            Some(animation) => format!("{} · {animation}", figure.name),
            None => figure.name.to_string(),
        };
        labels.tag(view.room(figure), &words, Side::Below, 4, [PAPER, INK.gamma_multiply(0.65)]);
    }
}
