//! Completion and hover help.

use eframe::egui::text_edit::TextEditOutput;
use eframe::egui::{self, Id, Key, Modifiers, RichText, Ui};
use egui_phosphor::regular as icon;

use super::words::{self, Word, is_letter};
use crate::editor::theme::colors;
use crate::editor::widgets::{byte_of, cursor_of, list_row};
use crate::editor::workspace::Workspace;
use crate::tree::FileId;

const ROWS: usize = 8;

/// The list that is open under the cursor.
#[derive(Clone, Default)]
struct Offer {
    /// The cursor that it was made for, and how many letters of the word stand before that.
    cursor: usize,
    typed: usize,
    words: Vec<Word>,
    row: usize,
    clicked: bool,
}

/// Takes the list's keys before the text field sees them. True if Ctrl+Space asks for a list.
pub fn read_keys(ui: &Ui, id: Id) -> bool {
    let pressed = |modifiers, key| ui.input_mut(|input| input.consume_key(modifiers, key));
    if let Some(mut offer) = ui.data_mut(|data| data.remove_temp::<Offer>(id)) {
        let count = offer.words.len();
        // Keys that come with more typing are meant for the text.
        let is_current = ui
            .input(|input| !input.events.iter().any(|event| matches!(event, egui::Event::Text(_))));
        let pressed = |key| is_current && pressed(Modifiers::NONE, key);
        offer.row = (offer.row + count + usize::from(pressed(Key::ArrowDown))
            - usize::from(pressed(Key::ArrowUp)))
            % count;
        if offer.clicked || pressed(Key::Enter) || pressed(Key::Tab) {
            let rest = offer.words[offer.row].name[offer.typed..].to_owned();
            ui.memory_mut(|memory| {
                memory.move_focus(egui::FocusDirection::None);
                memory.request_focus(id);
            });
            ui.input_mut(|input| input.events.insert(0, egui::Event::Paste(rest)));
        } else if pressed(Key::Escape) {
            ui.memory_mut(|memory| memory.request_focus(id));
        } else {
            ui.data_mut(|data| data.insert_temp(id, offer));
        }
    }
    ui.memory(|memory| memory.has_focus(id)) && pressed(Modifiers::CTRL, Key::Space)
}

pub fn complete(
    ui: &Ui,
    workspace: &Workspace,
    script: &FileId,
    text: &str,
    output: &TextEditOutput,
    asked: bool,
) {
    let id = output.response.id;
    let Some(cursor) = cursor_of(ui.ctx(), id).map(|range| range.end) else { return };
    let was_open = ui.data_mut(|data| data.remove_temp::<Offer>(id));
    let has_typed =
        ui.input(|input| input.events.iter().any(|event| matches!(event, egui::Event::Text(_))));
    let offer = if asked || (output.response.changed() && (has_typed || was_open.is_some())) {
        let before = &text[..byte_of(text, cursor)];
        words::at_end_of(workspace, script, before).and_then(|(typed, mut words)| {
            let is_member = before[..before.len() - typed.len()].ends_with(['.', ':']);
            let is_whole = words.iter().any(|word| word.name == typed);
            words.retain(|word| word.name.starts_with(typed));
            let is_wanted = asked || ((is_member || typed.len() >= 3) && !is_whole);
            is_wanted.then_some(Offer { cursor, typed: typed.len(), words, row: 0, clicked: false })
        })
    } else {
        was_open.filter(|offer| offer.cursor == cursor)
    };
    let Some(mut offer) = offer.filter(|offer| !offer.words.is_empty()) else { return };

    let line = output
        .galley
        .pos_from_cursor(egui::text::CCursor::new(cursor - offer.typed))
        .translate(output.galley_pos.to_vec2());
    let has_room = line.bottom() + 240.0 < ui.ctx().content_rect().bottom();
    let (pivot, at) = if has_room {
        (egui::Align2::LEFT_TOP, line.left_bottom())
    } else {
        (egui::Align2::LEFT_BOTTOM, line.left_top())
    };
    let area =
        egui::Area::new(id.with("offer")).order(egui::Order::Foreground).pivot(pivot).fixed_pos(at);
    let shown = area.show(ui.ctx(), |ui| {
        egui::Frame::popup(ui.style()).show(ui, |ui| {
            ui.set_width(300.0);
            ui.spacing_mut().item_spacing.y = 0.0;
            let first = (offer.row + 1).saturating_sub(ROWS);
            for (index, word) in offer.words.iter().enumerate().skip(first).take(ROWS) {
                if list_row(ui, index == offer.row, (colors(ui).action, icon::CODE), &word.usage)
                    .clicked()
                {
                    offer.row = index;
                    offer.clicked = true;
                }
            }
            ui.add_space(4.0);
            ui.add(egui::Label::new(RichText::new(&offer.words[offer.row].help).weak()).wrap());
        });
    });
    if output.response.has_focus() || shown.response.contains_pointer() {
        ui.data_mut(|data| data.insert_temp(id, offer));
    }
}

pub fn hover(ui: &Ui, workspace: &Workspace, script: &FileId, text: &str, output: &TextEditOutput) {
    let is_still = ui.input(|input| input.pointer.is_still());
    let Some(pointer) = output.response.hover_pos().filter(|_| is_still) else { return };
    let cursor = output.galley.cursor_from_pos(pointer - output.galley_pos);
    if output
        .galley
        .pos_from_cursor(cursor)
        .distance_to_pos((pointer - output.galley_pos).to_pos2())
        > 8.0
    {
        return;
    }
    let rest = text[byte_of(text, cursor.index.into())..].trim_start_matches(is_letter);
    let found = words::at_end_of(workspace, script, &text[..text.len() - rest.len()]);
    if let Some(word) =
        found.and_then(|(name, words)| words.into_iter().find(|word| word.name == name))
    {
        output.response.response.clone().on_hover_ui_at_pointer(|ui| {
            ui.set_max_width(360.0);
            ui.label(RichText::new(word.usage).monospace().color(colors(ui).action));
            ui.label(word.help);
        });
    }
}
