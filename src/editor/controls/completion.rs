//! Completion and hover help.

use eframe::egui::text_edit::TextEditOutput;
use eframe::egui::{self, Id, Key, Modifiers, RichText, Ui};
use egui_phosphor::regular as icon;

use crate::editor::theme::colors;
use crate::editor::widgets::{byte_of, cursor_of, list_row};

const ROWS: usize = 8;

#[derive(Clone, Debug, PartialEq)]
pub struct Word {
    /// What picking it types.
    pub name: String,
    /// As the list shows it.
    pub usage: String,
    pub help: String,
}

/// Every word that could stand at a place in a text.
pub struct Candidates {
    /// The part of the word that is there already.
    pub typed: String,
    pub words: Vec<Word>,
    /// The list opens without being asked for.
    pub is_eager: bool,
    pub minds_case: bool,
}

impl Candidates {
    fn folded(&self, word: &str) -> String {
        if self.minds_case { word.to_owned() } else { word.to_lowercase() }
    }

    fn whole_word(&self) -> Option<&Word> {
        let typed = self.folded(&self.typed);
        self.words.iter().find(|word| self.folded(&word.name) == typed)
    }

    fn into_offer(mut self, cursor: usize, asked: bool) -> Option<Offer> {
        if !asked && (!self.is_eager || self.whole_word().is_some()) {
            return None;
        }
        let typed = self.folded(&self.typed);
        let mut words = std::mem::take(&mut self.words);
        words.retain(|word| self.folded(&word.name).starts_with(&typed));
        Some(Offer { cursor, typed: self.typed, words, row: 0, clicked: false })
    }
}

pub fn backspace() -> egui::Event {
    let modifiers = Modifiers::NONE;
    egui::Event::Key {
        key: Key::Backspace,
        physical_key: None,
        pressed: true,
        repeat: false,
        modifiers,
    }
}

/// The list that is open under the cursor.
#[derive(Clone, Default)]
struct Offer {
    /// The cursor that it was made for, and the part of the word that stands before that.
    cursor: usize,
    typed: String,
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
            let name = &offer.words[offer.row].name;
            // What was typed in another letter case is typed anew.
            let (erased, rest) = match name.strip_prefix(&offer.typed) {
                Some(rest) => (0, rest),
                None => (offer.typed.chars().count(), name.as_str()),
            };
            let mut events = vec![backspace(); erased];
            events.push(egui::Event::Paste(rest.to_owned()));
            ui.memory_mut(|memory| {
                memory.move_focus(egui::FocusDirection::None);
                memory.request_focus(id);
            });
            ui.input_mut(|input| drop(input.events.splice(0..0, events)));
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
    text: &str,
    output: &TextEditOutput,
    asked: bool,
    candidates_after: impl FnOnce(&str) -> Option<Candidates>,
) {
    let id = output.response.id;
    let Some(cursor) = cursor_of(ui.ctx(), id).map(|range| range.end) else { return };
    let was_open = ui.data_mut(|data| data.remove_temp::<Offer>(id));
    let has_typed =
        ui.input(|input| input.events.iter().any(|event| matches!(event, egui::Event::Text(_))));
    let offer = if asked || (output.response.changed() && (has_typed || was_open.is_some())) {
        candidates_after(&text[..byte_of(text, cursor)])
            .and_then(|found| found.into_offer(cursor, asked))
    } else {
        was_open.filter(|offer| offer.cursor == cursor)
    };
    let Some(mut offer) = offer.filter(|offer| !offer.words.is_empty()) else { return };

    let line = output
        .galley
        .pos_from_cursor(egui::text::CCursor::new(cursor - offer.typed.chars().count()))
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

pub fn hover(
    ui: &Ui,
    text: &str,
    output: &TextEditOutput,
    candidates_after: impl FnOnce(&str) -> Option<Candidates>,
) {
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
    let is_letter = |letter: char| letter.is_alphanumeric() || letter == '_';
    let rest = text[byte_of(text, cursor.index.into())..].trim_start_matches(is_letter);
    let found = candidates_after(&text[..text.len() - rest.len()]);
    if let Some(word) = found.as_ref().and_then(Candidates::whole_word) {
        output.response.response.clone().on_hover_ui_at_pointer(|ui| {
            ui.set_max_width(360.0);
            ui.label(RichText::new(&word.usage).monospace().color(colors(ui).action));
            ui.label(&word.help);
        });
    }
}
