//! Items and things to use, and the rain that falls on them.

use std::collections::HashSet;

use eframe::egui::{Align2, FontId, Painter, Pos2, Rect, Stroke, StrokeKind, Ui, Vec2, vec2};

use super::labels::{Labels, Side};
use super::pos;
use crate::chance::derive_seed;
use crate::debug::Snapshot;
use crate::editor::prop_icons::icon_of_prop;
use crate::editor::theme::{INK, LAMP, NIGHT, PAPER, colors};
use crate::editor::widgets::{Camera, announce};
use crate::scene::{PropSpec, Purpose};
use crate::sim::PropLook;
use crate::tree::Json;

/// Of kinds.
const MOST_NAMED: usize = 24;

fn rect_of(camera: Camera, spec: &PropSpec) -> Rect {
    Rect::from_center_size(
        camera.to_screen(pos(spec.at)),
        Vec2::splat((camera.zoom * 0.86).max(4.0)),
    )
}

/// The thing at this point of the screen.
pub fn at(camera: Camera, snapshot: &Snapshot, point: Pos2) -> Option<&PropSpec> {
    let mut props = snapshot.props.iter().zip(&snapshot.prop_looks);
    props
        .find(|(spec, look)| !look.is_gone && rect_of(camera, spec).expand(2.0).contains(point))
        .map(|(spec, _)| spec)
}

fn words(spec: &PropSpec, look: &PropLook) -> String {
    match spec.purpose {
        Purpose::Item { .. } if look.is_gone => format!("{}, picked", spec.name),
        Purpose::Use { .. } if look.queue > 0 => format!("{}, {} waiting", spec.name, look.queue),
        _ => spec.name.clone(),
    }
}

fn in_view(camera: Camera, snapshot: &Snapshot) -> impl Iterator<Item = (&PropSpec, &PropLook)> {
    let props = snapshot.props.iter().zip(&snapshot.prop_looks);
    props.filter(move |(spec, _)| camera.pane.intersects(rect_of(camera, spec)))
}

pub fn paint(ui: &Ui, labels: &mut Labels, camera: Camera, snapshot: &Snapshot) {
    let painter = labels.painter;
    for (spec, look) in in_view(camera, snapshot) {
        let rect = rect_of(camera, spec);
        let strength = if look.is_gone { 0.18 } else { 1.0 };
        let edge = Stroke::new(1.0, INK.gamma_multiply(0.7 * strength));
        let ink = match spec.purpose {
            Purpose::Item { .. } => {
                painter.circle(
                    rect.center(),
                    rect.width() * 0.45,
                    LAMP.gamma_multiply(strength),
                    edge,
                );
                INK.gamma_multiply(strength)
            }
            Purpose::Use { .. } => {
                painter.rect(rect, rect.width() * 0.2, colors(ui).rough, edge, StrokeKind::Inside);
                PAPER
            }
        };
        if rect.width() >= 7.0 {
            let font = FontId::proportional((rect.width() * 0.75).round());
            painter.text(
                rect.center(),
                Align2::CENTER_CENTER,
                icon_of_prop(&spec.icon, &spec.kind),
                font,
                ink,
            );
            labels.keep_clear(rect.shrink(rect.width() * 0.15));
            announce(ui, rect, &spec.name, || format!("Thing {}", words(spec, look)));
        }
    }
}

/// Of several of one kind, only the first is named. That under the pointer always is.
pub fn paint_names(ui: &Ui, labels: &mut Labels, camera: Camera, snapshot: &Snapshot) {
    let pointer = ui.ctx().pointer_hover_pos();
    let mut named = HashSet::new();
    let is_close = camera.zoom >= 12.0;
    for (spec, look) in in_view(camera, snapshot) {
        let rect = rect_of(camera, spec);
        let words = if look.queue > 0 || pointer.is_some_and(|at| rect.contains(at)) {
            words(spec, look)
        } else if is_close && !look.is_gone && named.len() < MOST_NAMED && named.insert(&spec.kind)
        {
            spec.kind.clone()
        } else {
            continue;
        };
        labels.tag(rect, &words, Side::Above, 1, [INK, PAPER.gamma_multiply(0.75)]);
    }
}

/// It rains while the shared value `rain` is true or above 0, or `weather` is `"rain"`. The drops fall with the scene's clock.
pub fn paint_rain(ui: &Ui, painter: &Painter, area: Rect, snapshot: &Snapshot) {
    let is_on = |value: &Json| *value == true || value.as_f64().is_some_and(|amount| amount > 0.0);
    if !(["rain", "raining"].iter().any(|key| is_on(&snapshot.shared[key]))
        || snapshot.shared["weather"] == "rain")
    {
        return;
    }
    let painter = painter.with_clip_rect(area);
    painter.rect_filled(area, 0, NIGHT.gamma_multiply(0.22));
    for drop in 0..(area.area() / 900.0) as u64 {
        let [across, down] =
            ["across", "down"].map(|way| (derive_seed(drop, way) % 1000) as f64 / 1000.0);
        let top = area
            .lerp_inside(vec2(across as f32, (down + snapshot.clock.time() * 1.3).fract() as f32));
        painter.line_segment([top, top + vec2(-3.0, 10.0)], (1.0, PAPER.gamma_multiply(0.45)));
    }
    announce(ui, Rect::from_min_size(area.min, Vec2::splat(1.0)), "rain", || {
        "It is raining".to_owned()
    });
}
