//! Keeps a text indented as it is typed.

use std::ops::Range;

use eframe::egui::{self, Event, Key, Ui};

use super::Language;
use crate::editor::controls::completion::backspace;
use crate::editor::widgets::{byte_of, cursor_of, select};

/// The spaces and tabs that a line begins with.
pub fn indent_of(line: &str) -> &str {
    &line[..line.len() - line.trim_start().len()]
}

/// Makes Enter start the new line as deep as the language wants it, and Tab go one level in.
/// Backspace goes one level out, in a line's indent.
pub fn keep_indent<L: Language>(ui: &Ui, id: egui::Id, text: &str) {
    let has_focus = ui.memory(|memory| memory.has_focus(id));
    let Some(cursor) = cursor_of(ui.ctx(), id).filter(|_| has_focus) else { return };
    let before = &text[..byte_of(text, cursor.start)];
    let mut line = before.rsplit('\n').next().unwrap_or_default().to_owned();
    let mut is_plain = cursor.is_empty();
    ui.input_mut(|input| {
        for mut event in std::mem::take(&mut input.events) {
            match &event {
                Event::Key { key, pressed: true, modifiers, .. } if modifiers.is_none() => {
                    match key {
                        Key::Enter => {
                            line = L::indent_after(&line);
                            event = Event::Paste(format!("\n{line}"));
                        }
                        Key::Tab => {
                            line.push_str(L::INDENT);
                            event = Event::Paste(L::INDENT.to_owned());
                        }
                        Key::Backspace => {
                            let is_indent = is_plain && line.bytes().all(|byte| byte == b' ');
                            line.pop();
                            while is_indent && !line.len().is_multiple_of(L::INDENT.len()) {
                                line.pop();
                                input.events.push(backspace());
                            }
                        }
                        Key::ArrowUp
                        | Key::ArrowDown
                        | Key::ArrowLeft
                        | Key::ArrowRight
                        | Key::Home
                        | Key::End => is_plain = false,
                        _ => {}
                    }
                }
                Event::Text(typed) => line.push_str(typed),
                _ => {}
            }
            input.events.push(event);
        }
    });
}

/// Moves the cursor's line in or out, if what has just been typed asks for that.
pub fn shift_line<L: Language>(ui: &Ui, id: egui::Id, text: &mut String) {
    let Some(cursor) = cursor_of(ui.ctx(), id).filter(Range::is_empty) else { return };
    let typed = &text[..byte_of(text, cursor.end)];
    let shift = L::shift_of_last_line(typed);
    let start = typed.rfind('\n').map_or(0, |end| end + 1);
    if shift < 0 {
        text.replace_range(start..start + shift.unsigned_abs(), "");
    } else {
        text.insert_str(start, &" ".repeat(shift.unsigned_abs()));
    }
    if shift != 0 {
        let cursor = cursor.end.saturating_add_signed(shift);
        select(ui.ctx(), id, cursor..cursor);
    }
}
