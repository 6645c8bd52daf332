//! Line numbers, breakpoints, the words of each line's problem, and a tint on such a line and on one that runs.

use eframe::egui::text_edit::TextEditOutput;
use eframe::egui::{self, Align2, Rect, Ui, WidgetInfo, WidgetType};

use super::{GUTTER, Language};
use crate::editor::request::Request;
use crate::editor::studio::Studio;
use crate::editor::theme::colors;
use crate::editor::widgets::{announce, one_line};
use crate::tree::Problem;

pub fn show(
    ui: &Ui,
    studio: &Studio,
    language: &impl Language,
    output: &TextEditOutput,
    own: &[Problem],
) {
    let colors = colors(ui);
    let left = ui.clip_rect().left();
    let right = ui.clip_rect().right().min(output.response.rect.right());
    // The numbers stay where they are, and the text scrolls under them.
    ui.painter().rect_filled(ui.clip_rect().with_max_x(left + GUTTER), 0, colors.field);
    let running = language.running_lines();
    for (rows, line) in output.galley.rows.split_inclusive(|row| row.ends_with_newline).zip(1..) {
        let [first, last] = [&rows[0], &rows[rows.len() - 1]]
            .map(|row| row.rect().translate(output.galley_pos.to_vec2()));
        let rect = Rect::from_x_y_ranges(left..=right, first.top()..=last.bottom());
        if !rect.intersects(ui.clip_rect()) {
            continue;
        }
        let problem = own.iter().find(|problem| problem.line == Some(line));
        let fault = problem.map(|problem| colors.of_severity(problem.severity).0);
        let tint = running.contains(&line).then_some(colors.running).or(fault);
        if let Some(color) = tint {
            ui.painter().rect_filled(rect, 0, color.gamma_multiply(0.16));
        }
        if let Some(problem) = problem {
            mark(ui, rect.with_min_x(left + GUTTER).with_min_y(last.top()), last, line, problem);
        }
        if running.contains(&line) {
            let edge = rect.with_min_x(left + GUTTER).with_max_x(left + GUTTER + 3.0);
            ui.painter().rect_filled(edge, 0, colors.running);
            announce(ui, edge, ("running", line), || format!("Running line {line}"));
        }
        let at = egui::pos2(left + GUTTER - 4.0, first.center().y);
        ui.painter().text(
            at,
            Align2::RIGHT_CENTER,
            line,
            egui::FontId::monospace(11.0),
            tint.unwrap_or(colors.wire),
        );
        let Some(trigger) = language.breakpoint(line) else { continue };
        let number = ui.interact(
            Rect::from_x_y_ranges(left..=left + GUTTER, rect.y_range()),
            ui.id().with(line),
            egui::Sense::CLICK,
        );
        number.widget_info(|| {
            WidgetInfo::labeled(WidgetType::Button, true, format!("Pause at line {line}"))
        });
        let point = studio.player.breakpoints.list.iter().find(|point| point.trigger == trigger);
        if point.is_some() || number.hovered() {
            let strength = if point.is_some_and(|point| point.enabled) { 1.0 } else { 0.35 };
            ui.painter().circle_filled(
                egui::pos2(left + 7.0, at.y),
                4.5,
                colors.failure.gamma_multiply(strength),
            );
        }
        if number.on_hover_cursor(egui::CursorIcon::PointingHand).clicked() {
            studio.request(Request::ToggleBreakpoint(trigger));
        }
    }
}

/// Underlines a line's `text`, and puts the problem's words after it. They are its tooltip too, since they may not fit.
fn mark(ui: &Ui, row: Rect, text: Rect, line: u32, problem: &Problem) {
    let (color, glyph) = colors(ui).of_severity(problem.severity);
    let painter = ui.painter_at(row);
    painter.hline(text.x_range(), text.bottom() - 1.0, (1.0, color));
    let left = text.right() + 16.0;
    let words = format!("{glyph} {}", problem.message);
    let words = one_line(&painter, &words, 12.0, color, (row.right() - left - 4.0).max(20.0));
    painter.galley(egui::pos2(left, row.center().y - words.size().y / 2.0), words, color);
    let after = Rect::from_x_y_ranges(left.min(row.right() - 24.0)..=row.right(), row.y_range());
    let response = ui.interact(after, ui.id().with(("problem", line)), egui::Sense::hover());
    let name = format!("On line {line}: {}", problem.message);
    response.widget_info(|| WidgetInfo::labeled(WidgetType::Other, true, &name));
    response.on_hover_text(&problem.message);
}
