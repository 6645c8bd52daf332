//! A utility selector's scores side by side, and the selected one as a curve over a blackboard key.

use eframe::egui::{self, Align2, FontId, Pos2, Rect, Sense, Ui, pos2, vec2};
use egui_phosphor::regular as icon;

use super::DetailSubject;
use crate::analysis::curve::Curve;
use crate::editor::form;
use crate::editor::hour_strip::paint_bar;
use crate::editor::theme::colors;
use crate::editor::widgets::{announce, labelled, rounded};
use crate::project::words::test_words;
use crate::tree::{Node, Value, brief};

#[derive(Default)]
pub struct ScoresView {
    /// The point of the curve that is being dragged, and the values and scores that the plot showed when that began.
    drag: Option<(usize, Rect)>,
}

fn with_curve(node: &Node, curve: &Curve) -> Node {
    Node { score: Some(Value::Expr(curve.to_lua())), ..node.clone() }
}

impl ScoresView {
    pub(super) fn show(&mut self, ui: &mut Ui, subject: &DetailSubject) {
        let children = &subject.node.children;
        let chosen = children.iter().find(|child| subject.is_selected(child)).or(children.first());
        ui.columns(2, |halves| {
            egui::ScrollArea::vertical()
                .auto_shrink(false)
                .show(&mut halves[0], |ui| bars(ui, subject, chosen.map(AsRef::as_ref)));
            if let Some(child) = chosen {
                self.score(&mut halves[1], subject, child);
            }
        });
    }

    fn score(&mut self, ui: &mut Ui, subject: &DetailSubject, child: &Node) {
        let curve = child.score.as_ref().and_then(|score| Curve::from_lua(score.as_expr()?));
        let picked = ui.horizontal(|ui| {
            let picked = form::pick(ui, "the key of its curve", || {
                subject.studio.workspace.checked.keys.to_vec()
            });
            let words = match (&curve, &child.score) {
                (Some(curve), _) => format!("{} by {}", subject.studio.title_of(child), curve.key),
                _ => "Pick a key to draw its score as a curve.".to_owned(),
            };
            ui.add(egui::Label::new(words).truncate());
            picked
        });
        match (picked.inner, curve) {
            (Some(key), old) => {
                let points = old.map_or(vec![[0.0, 0.0], [100.0, 1.0]], |old| old.points);
                subject.studio.ask_to_set(with_curve(child, &Curve { key, points }));
            }
            (None, Some(curve)) => self.plot(ui, subject, child, curve),
            (None, None) => {
                let words = child.score.as_ref().map_or("1".to_owned(), |score| {
                    score.as_expr().map_or(brief(score), test_words)
                });
                ui.weak(format!("Now it scores {words}."));
            }
        }
    }

    /// A drag moves a point, a click adds one, and a right click removes one. A drag past an edge widens the plot.
    fn plot(&mut self, ui: &mut Ui, subject: &DetailSubject, child: &Node, before: Curve) {
        let mut curve = before.clone();
        let colors = colors(ui);
        let (area, response) = ui.allocate_exact_size(
            ui.available_size().max(vec2(80.0, 60.0)),
            Sense::CLICK | Sense::DRAG,
        );
        let response = response
            .on_hover_text("Drag a point. Click to add one, and right-click to remove one.");
        let plot = Rect::from_min_max(area.min + vec2(30.0, 8.0), area.max - vec2(10.0, 16.0));
        let points = Vec::from_iter(
            curve.points.iter().map(|[value, score]| pos2(*value as f32, *score as f32)),
        );
        let own = Rect::from_points(&points)
            .union(Rect::from_x_y_ranges(points[0].x..=points[0].x, 0.0..=1.0));
        let range = self.drag.filter(|_| response.dragged()).map_or(own, |(_, range)| range);
        let to_screen = egui::emath::RectTransform::from_to(
            range,
            Rect::from_min_max(plot.left_bottom(), plot.right_top()),
        );
        let painter = ui.painter_at(area);
        painter.rect_filled(plot, 2, colors.canvas);
        for (at, anchor, number) in [
            (plot.left_top() - vec2(4.0, 0.0), Align2::RIGHT_CENTER, range.max.y),
            (plot.left_bottom() - vec2(4.0, 0.0), Align2::RIGHT_BOTTOM, range.min.y),
            (plot.left_bottom() + vec2(0.0, 2.0), Align2::LEFT_TOP, range.min.x),
            (plot.right_bottom() + vec2(0.0, 2.0), Align2::RIGHT_TOP, range.max.x),
        ] {
            painter.text(
                at,
                anchor,
                rounded(number.into()),
                FontId::proportional(11.0),
                colors.faint,
            );
        }
        let spots = Vec::from_iter(points.iter().map(|point| to_screen * *point));
        painter.line(spots.clone(), (2.0, colors.composite));
        if let Some(now) =
            subject.studio.watched().and_then(|watched| watched.bb[&curve.key].as_f64())
        {
            let x = plot.x_range().clamp((to_screen * pos2(now as f32, 0.0)).x);
            painter.vline(x, plot.y_range(), (1.5, colors.running));
            painter.text(
                plot.center_bottom() + vec2(0.0, 2.0),
                Align2::CENTER_TOP,
                format!("{} is {}", curve.key, rounded(now)),
                FontId::proportional(11.0),
                colors.running,
            );
        }
        for (index, (spot, [value, score])) in spots.iter().zip(&curve.points).enumerate() {
            painter.circle(*spot, 4.5, colors.composite, (1.0, colors.text));
            announce(ui, Rect::from_center_size(*spot, vec2(9.0, 9.0)), index, || {
                format!("Point {value}, {score}")
            });
        }
        let near = |at: Pos2| spots.iter().position(|spot| spot.distance(at) < 10.0);
        if response.drag_started() {
            self.drag = ui
                .input(|input| input.pointer.press_origin())
                .and_then(near)
                .map(|index| (index, range));
        }
        let Some(at) = response.interact_pointer_pos() else { return };
        let on_plane = to_screen.inverse() * at;
        let point =
            [(on_plane.x, range.width()), (on_plane.y, range.height())].map(|(number, span)| {
                // About a hundred steps fit across the plot.
                let scale = 10f64.powi(2 - f64::from(span).log10().round() as i32);
                (f64::from(number) * scale).round() / scale + 0.0
            });
        match (self.drag.filter(|_| response.dragged()), near(at)) {
            (Some((index, _)), _) if index < curve.points.len() => {
                let was = std::mem::replace(&mut curve.points[index], point);
                if !curve.points.is_sorted_by(|left, right| left[0] < right[0]) {
                    curve.points[index][0] = was[0];
                }
                painter.text(
                    plot.left_top() + vec2(6.0, 4.0),
                    Align2::LEFT_TOP,
                    format!("{} scores {}", curve.points[index][0], point[1]),
                    FontId::proportional(12.0),
                    colors.text,
                );
            }
            (_, Some(index)) if response.secondary_clicked() && curve.points.len() > 2 => {
                _ = curve.points.remove(index)
            }
            (_, None)
                if response.clicked()
                    && plot.contains(at)
                    && curve.points.iter().all(|other| other[0] != point[0]) =>
            {
                curve
                    .points
                    .insert(curve.points.partition_point(|other| other[0] < point[0]), point);
            }
            _ => {}
        }
        if curve != before {
            subject.studio.ask_to_set(with_curve(child, &curve));
        }
    }
}

fn bars(ui: &mut Ui, subject: &DetailSubject, chosen: Option<&Node>) {
    let score = |child: &Node| {
        let live = subject
            .studio
            .watched()
            .and_then(|watched| watched.scores.get(&subject.path(child)).copied());
        live.or(child.score.as_ref().map_or(Some(1.0), Value::as_number))
    };
    let highest = subject.node.enabled_children().filter_map(score).fold(1.0, f64::max);
    for child in &subject.node.children {
        let (row, response) =
            ui.allocate_exact_size(vec2(ui.available_width(), 20.0), Sense::CLICK);
        let painter = ui.painter();
        let colors = colors(ui);
        let title = subject.studio.title_of(child);
        let score = score(child);
        let hue = if subject.is_current(child) { colors.running } else { colors.composite };
        painter.rect_filled(row, 3, colors.canvas);
        let filled = row.with_max_x(
            row.left() + row.width() * (score.unwrap_or(0.0) / highest).clamp(0.0, 1.0) as f32,
        );
        painter.rect_filled(filled, 3, colors.canvas.lerp_to_gamma(hue, 0.45));
        paint_bar(
            painter,
            colors,
            row.with_max_x(row.right() - 36.0),
            egui::Color32::TRANSPARENT,
            &title,
        );
        let number = score.map(rounded).unwrap_or_default();
        painter.text(
            row.right_center() - vec2(5.0, 0.0),
            Align2::RIGHT_CENTER,
            &number,
            FontId::proportional(11.5),
            colors.text,
        );
        if chosen.is_some_and(|chosen| chosen.id == child.id) {
            painter.rect_stroke(row, 3, (1.5, colors.selection), egui::StrokeKind::Inside);
        }
        if labelled(response, format!("Score of {title} {number}").trim_end()).clicked() {
            subject.select(child);
        }
    }
    if labelled(ui.button((icon::PLUS, "Add a need")), "Add a need").clicked() {
        subject.add(subject.node, "Need", Node::default());
    }
}
