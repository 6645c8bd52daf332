//! A quest's stages and endings as a graph, from top to bottom.

use std::collections::VecDeque;

use eframe::egui::{self, Pos2, Rect, RichText, Sense, Stroke, StrokeKind, Ui, Vec2};
use egui_phosphor::regular as icon;

use crate::QuestStatus;
use crate::editor::theme::colors;
use crate::explore::proof::Stage;

const MOST_STAGES: usize = 200;
const HEIGHT: f32 = 24.0;
const WIDEST: f32 = 260.0;
const GAP: Vec2 = Vec2::new(10.0, 20.0);
/// Room at the right for the arrows that lead back.
const MARGIN: f32 = 30.0;

fn words(stage: &Stage) -> String {
    let words = match stage.status {
        QuestStatus::Waiting => "Not begun".to_owned(),
        QuestStatus::Active if stage.words.is_empty() => "Active".to_owned(),
        QuestStatus::Active => stage.words.clone(),
        ending if stage.words.is_empty() => format!("It is {}", ending.word()),
        ending => format!("It is {}: {}", ending.word(), stage.words),
    };
    if stage.is_dead_end { format!("{} Dead end: {words}", icon::WARNING) } else { words }
}

/// The stages of each row, which lie equally far from the first.
fn rows(stages: &[Stage]) -> Vec<Vec<usize>> {
    let mut rows = Vec::<Vec<usize>>::new();
    let mut is_placed = vec![false; stages.len()];
    let mut waiting = VecDeque::from([(0, 0)]);
    while let Some((place, row)) = waiting.pop_front() {
        if is_placed.get(place) == Some(&false) {
            is_placed[place] = true;
            rows.resize(rows.len().max(row + 1), Vec::new());
            rows[row].push(place);
            waiting.extend(stages[place].next.iter().map(|next| (*next, row + 1)));
        }
    }
    rows
}

fn arrow(ui: &Ui, points: [Pos2; 4], stroke: Stroke) {
    let curve = egui::epaint::CubicBezierShape::from_points_stroke(
        points,
        false,
        egui::Color32::TRANSPARENT,
        stroke,
    );
    ui.painter().add(curve);
    let [_, _, before, tip] = points;
    let back = (before - tip).normalized() * 6.0;
    let head = vec![tip, tip + back + back.rot90() * 0.6, tip + back - back.rot90() * 0.6];
    ui.painter().add(egui::Shape::convex_polygon(head, stroke.color, Stroke::NONE));
}

pub fn show(ui: &mut Ui, stages: &[Stage]) {
    let stages = &stages[..stages.len().min(MOST_STAGES)];
    let rows = rows(stages);
    let colors = colors(ui);
    // An arrow between two stages of the last row passes below it.
    let size = Vec2::new(ui.available_width(), rows.len() as f32 * (HEIGHT + GAP.y));
    let (area, _) = ui.allocate_exact_size(size, Sense::hover());
    let mut boxes = vec![None; stages.len()];
    for (row, places) in rows.iter().enumerate() {
        let width = ((area.width() - MARGIN) / places.len() as f32 - GAP.x).clamp(20.0, WIDEST);
        for (column, place) in places.iter().enumerate() {
            let corner = area.min
                + Vec2::new(column as f32 * (width + GAP.x), row as f32 * (HEIGHT + GAP.y));
            boxes[*place] = Some(Rect::from_min_size(corner, Vec2::new(width, HEIGHT)));
        }
    }
    let placed = || stages.iter().zip(&boxes).filter_map(|(stage, rect)| Some((stage, (*rect)?)));
    for (stage, from) in placed() {
        for to in stage.next.iter().filter_map(|next| *boxes.get(*next)?) {
            let down = Vec2::new(0.0, GAP.y / 2.0);
            let aside = Vec2::new(MARGIN, 0.0);
            let points = match to.top() > from.top() {
                true => [
                    from.center_bottom(),
                    from.center_bottom() + down,
                    to.center_top() - down,
                    to.center_top(),
                ],
                false if to.top() == from.top() => [
                    from.center_bottom(),
                    from.center_bottom() + down * 1.6,
                    to.center_bottom() + down * 1.6,
                    to.center_bottom(),
                ],
                false => [
                    from.right_center(),
                    from.right_center() + aside,
                    to.right_center() + aside,
                    to.right_center(),
                ],
            };
            arrow(ui, points, Stroke::new(1.2, colors.wire));
        }
    }
    for (stage, rect) in placed() {
        let (edge, text) = match stage.status {
            _ if stage.is_dead_end => (colors.failure, colors.failure),
            QuestStatus::Done => (colors.success, colors.success),
            _ => (colors.edge, colors.text),
        };
        ui.painter().rect(rect, 5.0, colors.card, Stroke::new(1.0, edge), StrokeKind::Inside);
        ui.place(
            rect.shrink2(Vec2::new(6.0, 0.0)),
            egui::Label::new(RichText::new(words(stage)).color(text)).truncate(),
        );
    }
}
