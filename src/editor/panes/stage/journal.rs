//! An agent's quests and what it carries, shown over the preview.

use eframe::egui::text::LayoutJob;
use eframe::egui::{Color32, FontId, Rect, TextFormat, Ui, vec2};
use egui_phosphor::regular as icon;

use super::labels::Labels;
use crate::editor::prop_icons::icon_of_prop;
use crate::editor::theme::{INK, LAMP, PAPER};
use crate::editor::widgets::announce;
use crate::sim::Belongings;
use crate::{Objective, QuestStatus};

const MOST_LINES: usize = 16;

pub fn paint(ui: &Ui, labels: &mut Labels, pane: Rect, belongings: &Belongings) {
    let painter = labels.painter;
    let faint = PAPER.gamma_multiply(0.65);
    let mut lines: Vec<(Color32, String)> = Vec::new();
    for entry in &belongings.journal {
        let title = if entry.title.is_empty() { &entry.quest } else { &entry.title };
        lines.push(match entry.status {
            QuestStatus::Waiting => (faint, format!("{} {title}: waiting", icon::HOURGLASS_MEDIUM)),
            QuestStatus::Active => (LAMP, format!("{} {title}", icon::SCROLL)),
            QuestStatus::Done => (PAPER, format!("{} {title}: done", icon::CHECK_CIRCLE)),
            other => (faint, format!("{} {title}: {}", icon::X_CIRCLE, other.word())),
        });
        if !entry.stage.is_empty() {
            lines.push((PAPER, entry.stage.clone()));
        }
        lines.extend(entry.objectives.iter().map(|Objective { text, have, need }| {
            (
                PAPER,
                format!(
                    "{} {text} {have}/{need}",
                    if have >= need { icon::CHECK_SQUARE } else { icon::SQUARE }
                ),
            )
        }));
    }
    let carried = belongings
        .items
        .iter()
        .map(|(item, count)| format!("{}\u{a0}{count}\u{a0}{item}", icon_of_prop("", item)));
    lines.extend(
        carried
            .take(MOST_LINES)
            .reduce(|all, item| format!("{all}  {item}"))
            .map(|all| (PAPER, all)),
    );
    if lines.is_empty() {
        return;
    }
    let mut job = LayoutJob::default();
    job.wrap.max_width = (pane.width() * 0.6).min(240.0);
    job.wrap.max_rows = MOST_LINES;
    for (index, (color, words)) in lines.iter().enumerate().take(MOST_LINES) {
        job.append(
            &format!("{}{words}", if index > 0 { "\n" } else { "" }),
            0.0,
            TextFormat::simple(FontId::proportional(12.0), *color),
        );
    }
    let galley = painter.layout_job(job);
    let plate = Rect::from_min_size(pane.min + vec2(6.0, 6.0), galley.size() + vec2(14.0, 10.0));
    labels.keep_clear(plate);
    painter.rect_filled(plate, 5, INK.gamma_multiply(0.82));
    announce(ui, plate, "journal", || format!("Journal {}", galley.text()));
    painter.galley(plate.min + vec2(7.0, 5.0), galley, PAPER);
}
