//! A schedule as a strip of 24 hours, whose entries are dragged and stretched.

use eframe::egui::{self, CursorIcon, Rect, Sense, StrokeKind, Ui, vec2};
use egui_phosphor::regular as icon;

use super::DetailSubject;
use crate::editor::hour_strip::{HourStrip, paint_bar, paint_name};
use crate::editor::theme::{colors, hue_of};
use crate::editor::widgets::labelled;
use crate::project::words::test_words;
use crate::tree::{DAY_MINUTES, Hour, Node};

const ROW: f32 = 24.0;
/// Minutes to which a drag keeps; with Alt it keeps to single ones.
const SNAP: f32 = 15.0;
/// Points from an end of a bar within which a drag stretches it.
const GRIP: f32 = 7.0;

#[derive(Clone, Copy)]
enum Grip {
    Start,
    Whole,
    End,
}

#[derive(Default)]
pub struct ScheduleView {
    /// The entry's id, where it is held, and its span when the drag began.
    drag: Option<(String, Grip, (u32, u32))>,
}

/// The hours of a span that has been dragged by so many minutes. None stands for the whole day.
fn dragged((from, length): (u32, u32), grip: Grip, by: f32, step: f32) -> Option<[Hour; 2]> {
    let day = DAY_MINUTES as i32;
    let least = step as i32;
    let moved = |minute: u32| ((minute as f32 + by) / step).round() as i32 * least;
    let start = from as i32;
    let end = (from + length) as i32;
    let (start, end) = match grip {
        Grip::Start => (moved(from).clamp(end - day, end - least), end),
        Grip::Whole => (moved(from), moved(from) + length as i32),
        Grip::End => (start, moved(from + length).clamp(start + least, start + day)),
    };
    (end - start < day).then(|| {
        [start.rem_euclid(day), (end - 1).rem_euclid(day) + 1]
            .map(|minute| Hour::at_minute(minute as u32))
    })
}

impl ScheduleView {
    pub(super) fn show(&mut self, ui: &mut Ui, subject: &DetailSubject) {
        let strip = HourStrip::after(ui, 110.0);
        strip.scale(ui);
        egui::ScrollArea::vertical().auto_shrink(false).show(ui, |ui| {
            ui.spacing_mut().item_spacing.y = 0.0;
            for entry in &subject.node.children {
                self.row(ui, subject, strip, entry);
            }
            ui.add_space(4.0);
            ui.horizontal(|ui| {
                if labelled(ui.button((icon::PLUS, "Add an entry")), "Add an entry").clicked() {
                    let last = subject
                        .node
                        .children
                        .iter()
                        .rfind(|entry| entry.hours.is_some())
                        .map(|entry| entry.span());
                    let from = last.map_or(8 * 60, |(from, length)| (from + length) % DAY_MINUTES);
                    subject.add(
                        subject.node,
                        "Entry",
                        Node {
                            hours: dragged((from, 120), Grip::Whole, 0.0, 1.0),
                            ..Node::default()
                        },
                    );
                }
                ui.add(
                    egui::Label::new(
                        egui::RichText::new(
                            "Drag a bar, or its ends. Where two overlap, the higher one wins.",
                        )
                        .weak(),
                    )
                    .truncate(),
                );
            });
        });
    }

    fn row(&mut self, ui: &mut Ui, subject: &DetailSubject, strip: HourStrip, entry: &Node) {
        let (row, _) = ui.allocate_exact_size(vec2(ui.available_width(), ROW), Sense::hover());
        if !ui.is_rect_visible(row) {
            return;
        }
        let response = ui.interact(row, ui.id().with(&entry.id), Sense::CLICK | Sense::DRAG);
        let painter = ui.painter();
        let colors = colors(ui);
        let title = subject.studio.title_of(entry);
        strip.paint_ground(painter, colors, row.y_range());
        if subject.is_selected(entry) {
            painter.rect_filled(row, 0, colors.selection.gamma_multiply(0.15));
        }
        paint_name(
            painter,
            row,
            strip,
            &title,
            if entry.disabled { colors.faint } else { colors.text },
        );
        let parts = Vec::from_iter(
            strip.parts(entry.span(), row.y_range().shrink(3.0)).into_iter().flatten(),
        );
        let guard =
            entry.guard().map(|guard| format!(", if {}", test_words(guard))).unwrap_or_default();
        let words = format!("{}{guard}", entry.hours_words());
        let strength = if entry.disabled {
            0.12
        } else if guard.is_empty() {
            0.55
        } else {
            0.28
        };
        for (index, part) in parts.iter().enumerate() {
            let is_widest = parts.iter().all(|other| other.width() <= part.width());
            let fits = part.width() > 6.2 * words.chars().count() as f32
                || part.width() > strip.across.span() / 2.0;
            paint_bar(
                painter,
                colors,
                *part,
                colors.canvas.lerp_to_gamma(hue_of(ui.ctx(), &title), strength),
                if is_widest && fits { &words } else { "" },
            );
            if is_widest && !fits {
                paint_beside(ui, strip, *part, &words);
            }
            if subject.is_current(entry) {
                painter.rect_stroke(*part, 3, (2.0, colors.running), StrokeKind::Inside);
            }
            crate::editor::widgets::announce(ui, *part, (&entry.id, index), || {
                format!("Entry {title} {words}")
            });
        }
        strip.paint_now(painter, colors, row.y_range(), subject.studio.player.snapshot.clock);
        let grip_at = |x: f32| match (parts.first()?, parts.last()?) {
            (first, _)
                if (x - first.left()).abs() < GRIP && x < first.left() + first.width() / 3.0 =>
            {
                Some(Grip::Start)
            }
            (_, last)
                if (x - last.right()).abs() < GRIP && x > last.right() - last.width() / 3.0 =>
            {
                Some(Grip::End)
            }
            _ => parts.iter().any(|part| part.x_range().contains(x)).then_some(Grip::Whole),
        };
        if let Some(grip) = response.hover_pos().and_then(|at| grip_at(at.x)) {
            ui.ctx().set_cursor_icon(if matches!(grip, Grip::Whole) {
                CursorIcon::Grab
            } else {
                CursorIcon::ResizeHorizontal
            });
        }
        let origin = ui.input(|input| input.pointer.press_origin());
        if response.drag_started() {
            self.drag = origin
                .and_then(|at| grip_at(at.x))
                .map(|grip| (entry.id.clone(), grip, entry.span()));
        }
        if response.clicked() || response.drag_started() {
            subject.select(entry);
        }
        if let Some((id, grip, span)) = &self.drag
            && let Some(from) = origin
            && let Some(to) = response.interact_pointer_pos()
            && *id == entry.id
            && response.dragged()
        {
            let step = if ui.input(|input| input.modifiers.alt) { 1.0 } else { SNAP };
            let moved = Node {
                hours: dragged(*span, *grip, strip.minutes_in(to.x - from.x), step),
                ..entry.clone()
            };
            if moved.span() != entry.span() {
                subject.studio.ask_to_set(moved);
            }
        }
    }
}

/// The words of a bar that is too short for them go on whichever side has more room.
fn paint_beside(ui: &Ui, strip: HourStrip, bar: Rect, words: &str) {
    let left = bar.left() - strip.across.min;
    let right = strip.across.max - bar.right();
    let galley = crate::editor::widgets::one_line(
        ui.painter(),
        words,
        11.5,
        colors(ui).faint,
        left.max(right) - 8.0,
    );
    let x = if right >= left.min(galley.size().x + 8.0) {
        bar.right() + 5.0
    } else {
        bar.left() - 5.0 - galley.size().x
    };
    ui.painter().galley(
        egui::pos2(x, bar.center().y - galley.size().y / 2.0),
        galley,
        colors(ui).faint,
    );
}
