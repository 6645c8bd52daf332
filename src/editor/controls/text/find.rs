//! Find and replace in one text.

use std::ops::Range;

use eframe::egui::{self, Id, Key, Ui};
use egui_phosphor::regular as icon;

use crate::editor::widgets::{byte_of, cursor_of, described, focus, icon_button, query_field};

#[derive(Default)]
pub struct FindBar {
    /// Its field is to get the keyboard.
    pub opening: bool,
    is_open: bool,
    wanted: String,
    replacement: String,
    minds_case: bool,
    /// The match that was last moved to.
    current: Range<usize>,
}

/// Ranges count letters, as the text field does.
#[derive(Default)]
pub struct FindResult {
    pub matches: Vec<Range<usize>>,
    pub current: Range<usize>,
    /// The current match, if it has just been moved to.
    pub shown: Option<Range<usize>>,
    pub replaced: Option<String>,
}

impl FindBar {
    fn matches(&self, text: &str) -> Vec<Range<usize>> {
        let fold = |text: &str| -> String {
            text.chars()
                .map(|letter| {
                    letter.to_lowercase().next().filter(|_| !self.minds_case).unwrap_or(letter)
                })
                .collect()
        };
        let text = fold(text);
        let wanted = fold(&self.wanted);
        let mut byte = 0;
        let mut letter = 0;
        let length = wanted.chars().count();
        let found = text.match_indices(&wanted).take_while(|_| length > 0).map(|(at, _)| {
            letter += text[std::mem::replace(&mut byte, at)..at].chars().count();
            letter..letter + length
        });
        found.collect()
    }

    fn replace(&self, text: &str, matches: &[Range<usize>]) -> String {
        let mut new = String::new();
        let mut rest = text;
        let mut done = 0;
        for range in matches {
            new += &rest[..byte_of(rest, range.start - done)];
            new += &self.replacement;
            rest = &rest[byte_of(rest, range.end - done)..];
            done = range.end;
        }
        new + rest
    }

    /// The bar above the text field `id`.
    pub fn show(&mut self, ui: &mut Ui, id: Id, text: &str, can_change: bool) -> FindResult {
        let opening = std::mem::take(&mut self.opening);
        if opening || ui.memory(|memory| memory.has_focus(id)) {
            self.current = cursor_of(ui.ctx(), id).unwrap_or(0..0);
        }
        let selected = self.current.clone();
        if opening && (1..100).contains(&selected.len()) {
            self.wanted = text.chars().skip(selected.start).take(selected.len()).collect();
        }
        self.is_open |= opening;
        let mut found = FindResult::default();
        if !self.is_open {
            return found;
        }
        ui.horizontal_wrapped(|ui| {
            let field = query_field(ui, &mut self.wanted, "Find", 110.0);
            let (enter, escape, back) = ui.input(|input| {
                (
                    input.key_pressed(Key::Enter),
                    input.key_pressed(Key::Escape),
                    input.modifiers.shift,
                )
            });
            let entered = field.lost_focus() && enter;
            if opening || entered {
                focus(ui.ctx(), field.id, 0..self.wanted.chars().count());
            }
            described(ui.toggle_value(&mut self.minds_case, "Aa"), "Mind the letter case");
            let matches = self.matches(text);
            let first_from = |matches: &[Range<usize>], start| {
                matches.iter().find(|range| range.start >= start).or(matches.first()).cloned()
            };
            if icon_button(ui, icon::CARET_UP, "Previous match (Shift+Enter)").clicked()
                || (entered && back)
            {
                found.shown = matches
                    .iter()
                    .rfind(|range| range.start < selected.start)
                    .or(matches.last())
                    .cloned();
            }
            if icon_button(ui, icon::CARET_DOWN, "Next match (Enter)").clicked()
                || (entered && !back)
            {
                found.shown = first_from(&matches, selected.end);
            } else if field.changed() {
                found.shown = first_from(&matches, selected.start);
            }
            let current =
                matches.iter().position(|range| range == found.shown.as_ref().unwrap_or(&selected));
            ui.weak(format!("{} of {}", current.map_or(0, |index| index + 1), matches.len()));

            query_field(ui, &mut self.replacement, "Replace with", 110.0);
            let mut button = |words| {
                ui.add_enabled(can_change && !matches.is_empty(), egui::Button::new(words))
                    .clicked()
            };
            if button("Replace") {
                found.replaced = current.map(|index| self.replace(text, &matches[index..=index]));
                let after =
                    selected.start + current.map_or(0, |_| self.replacement.chars().count());
                found.shown =
                    first_from(&self.matches(found.replaced.as_deref().unwrap_or(text)), after);
            }
            if button("All") {
                found.replaced = Some(self.replace(text, &matches));
            }
            if icon_button(ui, icon::X, "Close the search (Escape)").clicked()
                || (escape && field.lost_focus())
            {
                self.is_open = false;
                focus(ui.ctx(), id, selected.clone());
            }
            found.matches = matches;
        });
        self.current = found.shown.clone().unwrap_or(selected);
        found.current = self.current.clone();
        found
    }
}
