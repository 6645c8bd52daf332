//! Agents, what they say, and the overlays of their moves.

use std::collections::HashMap;

use eframe::egui::{self, Align2, Color32, FontId, Painter, Pos2, Rect, Stroke, Ui, Vec2, vec2};

use super::ground::{tag, tag_size};
use super::pos;
use crate::debug::{Figure, Snapshot};
use crate::editor::theme::{AGENTS, INK, LAMP, PAPER, colors};
use crate::editor::widgets::{Camera, announce};
use crate::nav::motion::OverlayShape;
use crate::nav::{BodyId, Point};

/// With more agents in view, only the selected one is named.
const MOST_NAMED: usize = 16;
const MOST_BUBBLES: usize = 12;

pub fn paint_shapes(painter: &Painter, camera: Camera, snapshot: &Snapshot) {
    let stroke = Stroke::new(1.5, PAPER.gamma_multiply(0.8));
    let at = |point| camera.to_screen(pos(point));
    // Labels and meters at one point stand one above the other, clear of an agent's body and his health.
    let mut stacks = HashMap::new();
    let mut stack = |point: Point, height: f32| {
        let used =
            stacks.entry(point.to_array().map(f64::to_bits)).or_insert(0.35 * camera.zoom + 7.0);
        let foot = at(point) - vec2(0.0, *used);
        *used += height + 2.0;
        foot
    };
    for (_, shape) in snapshot.shapes.iter().take(4000) {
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
            OverlayShape::Label { at, words } => {
                let foot = stack(*at, tag_size(painter, words).y);
                tag(painter, foot, Align2::CENTER_BOTTOM, words, INK, LAMP);
            }
            OverlayShape::Meter { at, share } => {
                let size = vec2(26.0, 5.0);
                let bar = Align2::CENTER_BOTTOM.anchor_size(stack(*at, size.y), size);
                painter.rect_filled(bar.expand(1.0), 1, INK);
                painter.rect_filled(bar.split_left_right_at_fraction(*share as f32).0, 1, LAMP);
            }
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

/// `between_ticks` is how far each has come from where it was a tick ago.
pub fn paint(
    ui: &Ui,
    painter: &Painter,
    camera: Camera,
    snapshot: &Snapshot,
    watched: Option<BodyId>,
    between_ticks: f64,
) {
    let place = |figure: &Figure| camera.to_screen(pos(figure.was.lerp(figure.at, between_ticks)));
    let size = |figure: &Figure| (figure.radius as f32 * camera.zoom * 1.15).max(2.5);
    let in_view: Vec<&Figure> = snapshot
        .figures
        .iter()
        .filter(|figure| camera.pane.expand(20.0).contains(place(figure)))
        .collect();
    for figure in &in_view {
        let centre = place(figure);
        let radius = size(figure);
        // Copies of one agent share a colour.
        let usual = AGENTS[figure.family as usize % AGENTS.len()];
        let color = figure.color.map_or(usual, |[r, g, b]| Color32::from_rgb(r, g, b));
        if Some(figure.id) == watched {
            painter.circle_stroke(centre, radius + 4.0, (2.0, PAPER));
            painter.circle_stroke(centre, radius + 5.5, (1.5, colors(ui).selection));
        }
        if radius <= 2.5 {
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
    // A name goes below its agent, or else wherever it covers no agent and no other name.
    let body =
        |figure: &&Figure| Rect::from_center_size(place(figure), Vec2::splat(2.0 * size(figure)));
    let named =
        in_view.iter().filter(|figure| in_view.len() <= MOST_NAMED || Some(figure.id) == watched);
    let mut taken: Vec<Rect> = named.clone().map(body).collect();
    for figure in named {
        let words = figure
            .animation
            .as_ref()
            .map_or(figure.name.to_string(), |animation| format!("{} · {animation}", figure.name));
        let around = body(figure).expand(if Some(figure.id) == watched { 7.0 } else { 2.0 });
        let plate = tag_size(painter, &words);
        let spots = [
            Align2::CENTER_TOP.anchor_size(around.center_bottom(), plate),
            Align2::LEFT_CENTER.anchor_size(around.right_center(), plate),
            Align2::RIGHT_CENTER.anchor_size(around.left_center(), plate),
        ];
        let is_free = |spot: &Rect| {
            camera.pane.contains_rect(*spot) && !taken.iter().any(|other| other.intersects(*spot))
        };
        let spot = spots.into_iter().find(is_free).unwrap_or(spots[0]);
        taken.push(tag(
            painter,
            spot.center(),
            Align2::CENTER_CENTER,
            &words,
            PAPER,
            INK.gamma_multiply(0.65),
        ));
        announce(ui, body(figure), figure.id, || format!("Agent {}", figure.name));
    }
    let in_box = snapshot.talk.in_box.as_ref().map_or(&[][..], |dialogue| &dialogue.talkers);
    for (figure, words) in in_view
        .iter()
        .filter(|figure| !in_box.contains(&figure.id))
        .filter_map(|figure| Some((figure, figure.bubble.as_ref()?)))
        .take(MOST_BUBBLES)
    {
        bubble(painter, camera.pane, place(figure) - vec2(0.0, size(figure) + 2.0), words);
    }
}

fn bubble(painter: &Painter, pane: Rect, tip: Pos2, words: &str) {
    let galley =
        painter.layout(words.chars().take(200).collect(), FontId::proportional(12.0), INK, 150.0);
    let rect =
        Align2::CENTER_BOTTOM.anchor_size(tip - vec2(0.0, 6.0), galley.size() + vec2(12.0, 6.0));
    let rect = rect
        .translate((pane.min - rect.min).max(Vec2::ZERO) + (pane.max - rect.max).min(Vec2::ZERO));
    painter.rect(rect, 6, PAPER, (1.0, INK.gamma_multiply(0.5)), egui::StrokeKind::Outside);
    painter.add(egui::Shape::convex_polygon(
        vec![tip, tip + vec2(-5.0, -7.0), tip + vec2(5.0, -7.0)],
        PAPER,
        Stroke::NONE,
    ));
    painter.galley(rect.center() - galley.size() / 2.0, galley, INK);
}
