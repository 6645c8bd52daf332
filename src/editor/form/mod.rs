//! Labelled rows and fields.

mod dragging;
mod names;

use std::str::FromStr;

use eframe::egui::{self, Id, Response, RichText, TextEdit, Ui};
use egui_phosphor::regular as icon;

pub use names::{listed, pick, suggest};

use crate::editor::theme::colors;
use crate::editor::widgets::{focus, focus_next, icon_button, take_focus};
use crate::runtime::tooling::syntax_fault;
use crate::scene::TimeOfDay;

/// A label with its help as a tooltip, then `field`, laid out from the right so that small buttons
/// come first and the main widget takes what is left.
pub fn row(
    ui: &mut Ui,
    label: &str,
    help: &str,
    field: impl FnOnce(&mut Ui) -> Response,
) -> Response {
    let builder = egui::UiBuilder::new()
        .id_salt(label)
        .layout(egui::Layout::left_to_right(egui::Align::Center));
    let name = label;
    let size = egui::vec2(ui.available_width(), 20.0);
    ui.allocate_ui(size, |ui| {
        ui.scope_builder(builder, |ui| {
            let font = egui::TextStyle::Body.resolve(ui.style());
            let words = ui
                .painter()
                .layout_no_wrap(label.to_owned(), font, colors(ui).faint)
                .size()
                .x
                .ceil();
            let width = (size.x * 0.3).clamp(60.0, 110.0).max(words.min(size.x * 0.45));
            let label = ui.allocate_ui(egui::vec2(width, size.y), |ui| {
                ui.set_min_width(width);
                ui.add(egui::Label::new(label).truncate())
            });
            let label = if help.is_empty() { label.inner } else { label.inner.on_hover_text(help) };
            ui.spacing_mut().item_spacing.x = 2.0;
            ui.spacing_mut().button_padding.x = 3.0;
            let had_keyboard = ui.memory(|memory| memory.focused());
            let field =
                ui.with_layout(egui::Layout::right_to_left(egui::Align::Center), field).inner;
            // Tab goes from field to field. Shift+Tab reaches the buttons, which are made before theirs.
            let is_tab =
                ui.input(|input| input.key_pressed(egui::Key::Tab) && !input.modifiers.shift);
            let has_arrived =
                had_keyboard.is_none() && ui.memory(|memory| memory.focused().is_some());
            if is_tab && has_arrived && field.sense.is_focusable() {
                focus(ui.ctx(), field.id, 0..usize::MAX);
            }
            if field.gained_focus() {
                field.scroll_to_me(None);
            }
            take_focus(&field, name);
            field.labelled_by(label.id)
        })
    })
    .inner
    .inner
}

/// The main widget keeps its id whichever buttons stand beside it.
fn rest_of_row(ui: &mut Ui, widget: impl FnOnce(&mut Ui) -> Response) -> Response {
    let builder = egui::UiBuilder::new()
        .id(ui.id().with("main"))
        .layout(egui::Layout::left_to_right(egui::Align::Center));
    ui.scope_builder(builder, widget).inner
}

pub fn text(ui: &mut Ui, text: &mut String, hint: &str) -> Response {
    ui.add(
        TextEdit::singleline(text)
            .id(ui.id().with("text"))
            .hint_text(hint.to_owned())
            .desired_width(ui.available_width()),
    )
}

pub fn note(ui: &mut Ui, note: &mut String) {
    ui.add(
        TextEdit::multiline(note)
            .id_salt("note")
            .hint_text("A note for people")
            .desired_rows(2)
            .desired_width(f32::INFINITY),
    );
}

pub fn flag(ui: &mut Ui, flag: &mut bool, label: &str, help: &str) {
    ui.checkbox(flag, label).on_hover_text(help);
}

pub fn choice<T: PartialEq + Clone>(ui: &mut Ui, value: &mut T, options: &[(T, &str)]) -> Response {
    let shown =
        options.iter().find(|(option, _)| option == value).map_or("Choose…", |(_, words)| words);
    rest_of_row(ui, |ui| {
        let combo = egui::ComboBox::from_id_salt("choice")
            .width(ui.available_width())
            .height(400.0)
            .truncate()
            .selected_text(shown);
        combo
            .show_ui(ui, |ui| {
                for (option, words) in options {
                    ui.selectable_value(value, option.clone(), *words);
                }
            })
            .response
    })
}

/// Text that stands for a value. While it is being typed it is kept as typed, and `parse` gets each version. What
/// that refuses changes nothing, and stays there in red until it is mended, or given up with Escape.
pub fn typed<T>(
    ui: &mut Ui,
    shown: String,
    hint: &str,
    parse: impl Fn(&str) -> Option<T>,
) -> (Response, Option<T>) {
    let id = ui.id().with("typed");
    // The raw input still has an Escape that a command has taken.
    let is_escape = |event: &egui::Event| {
        matches!(event, egui::Event::Key { key: egui::Key::Escape, pressed: true, .. })
    };
    let is_given_up = ui.input(|input| input.raw.events.iter().any(is_escape));
    let is_kept = |(text, over): &(String, String)| {
        ui.memory(|memory| memory.has_focus(id))
            || (*over == shown && !is_given_up && parse(text).is_none())
    };
    let mut text =
        ui.data(|data| data.get_temp(id)).filter(is_kept).map_or(shown.clone(), |(text, _)| text);
    let color = (text != shown && parse(&text).is_none()).then_some(colors(ui).failure);
    let field =
        TextEdit::singleline(&mut text).id(id).hint_text(hint.to_owned()).text_color_opt(color);
    let mut response = ui.add(field.desired_width(ui.available_width()));
    if color.is_some() {
        ui.painter().rect_stroke(
            response.rect,
            4,
            (1.0, colors(ui).failure),
            egui::StrokeKind::Inside,
        );
        let standing = if shown.is_empty() {
            "it is not set".to_owned()
        } else {
            format!("it is still {shown}")
        };
        response = response.on_hover_text(format!("This is not understood, so {standing}."));
    }
    let number = if text.is_empty() { hint } else { &text };
    let dragged = (!response.has_focus()).then(|| dragging::drag_number(ui, &response, number));
    if let Some(dragged) = dragged.flatten().filter(|dragged| parse(dragged).is_some()) {
        text = dragged;
        response.mark_changed();
    }
    let parsed = response.changed().then(|| parse(&text)).flatten();
    ui.data_mut(|data| data.insert_temp(id, (text, shown)));
    (response, parsed)
}

/// What is wrong with the field above.
pub fn complain(ui: &mut Ui, fault: Option<String>) {
    if let Some(words) = fault {
        ui.add(egui::Label::new(RichText::new(words).small().color(colors(ui).failure)).wrap());
    }
}

pub fn complain_of_lua(ui: &mut Ui, expression: &str) {
    complain(ui, syntax_fault(expression).map(|fault| format!("Not Lua yet: {fault}")));
}

/// A row for a number that may be left out; `usual` then shows as a hint.
pub fn number(ui: &mut Ui, label: &str, help: &str, usual: f64, value: &mut Option<f64>) {
    optional(ui, label, help, &usual.to_string(), value, f64::to_string, |text| {
        text.replace(',', ".").parse().ok().filter(|number: &f64| number.is_finite())
    });
}

/// As [`number`], for one that a file holds, and that is 0 when it is left out.
pub fn exact_number(ui: &mut Ui, label: &str, help: &str, value: &mut Option<serde_json::Number>) {
    let before = value.as_ref().and_then(serde_json::Number::as_f64);
    let mut typed = before;
    number(ui, label, help, 0.0, &mut typed);
    if typed != before {
        *value = typed.and_then(|typed| crate::tree::json::number(typed).as_number().cloned());
    }
}

pub fn whole<T: FromStr + ToString>(
    ui: &mut Ui,
    label: &str,
    help: &str,
    usual: &str,
    value: &mut Option<T>,
) {
    optional(ui, label, help, usual, value, T::to_string, |text| text.parse().ok());
}

pub fn time(ui: &mut Ui, label: &str, help: &str, value: &mut Option<TimeOfDay>) {
    time_or(ui, label, help, "08:00", value);
}

pub fn time_or(ui: &mut Ui, label: &str, help: &str, usual: &str, value: &mut Option<TimeOfDay>) {
    optional(
        ui,
        label,
        help,
        usual,
        value,
        |time| (*time).into(),
        |text| {
            let minutes = if text.contains(':') { "" } else { ":00" };
            format!("{text}{minutes}").try_into().ok()
        },
    );
}

fn optional<T>(
    ui: &mut Ui,
    label: &str,
    help: &str,
    hint: &str,
    value: &mut Option<T>,
    show: impl Fn(&T) -> String,
    read: impl Fn(&str) -> Option<T>,
) {
    row(ui, label, help, |ui| {
        let read = |text: &str| {
            if text.trim().is_empty() { Some(None) } else { read(text.trim()).map(Some) }
        };
        let (response, parsed) =
            typed(ui, value.as_ref().map(show).unwrap_or_default(), hint, read);
        *value = parsed.unwrap_or_else(|| value.take());
        response
    });
}

/// A field whose text counts only once it is left, or Enter is pressed. Returns that if it is new.
pub fn committed(ui: &mut Ui, label: &str, help: &str, shown: &str) -> Option<String> {
    committed_as(ui, label, help, shown, |text| Some(text.to_owned()))
}

/// As [`committed`], for a text that `parse` may refuse.
pub fn committed_as<T>(
    ui: &mut Ui,
    label: &str,
    help: &str,
    shown: &str,
    parse: impl Fn(&str) -> Option<T>,
) -> Option<T> {
    let mut new = None;
    row(ui, label, help, |ui| {
        let id = ui.id().with("committed");
        let (response, parsed) = typed(ui, shown.to_owned(), "", |text| {
            parse(text.trim()).map(|_| text.trim().to_owned())
        });
        if response.changed() {
            ui.data_mut(|data| data.insert_temp(id, parsed));
        }
        if !response.has_focus() && ui.ctx().dragged_id().is_none() {
            let text = ui.data_mut(|data| data.remove_temp::<Option<String>>(id)).flatten();
            new = text
                .filter(|text| {
                    text != shown && !ui.input(|input| input.key_pressed(egui::Key::Escape))
                })
                .and_then(|text| parse(&text));
        }
        response
    });
    new
}

/// A row for a name that is typed, or picked from `names`.
pub fn name(
    ui: &mut Ui,
    label: &str,
    help: &str,
    hint: &str,
    name: &mut String,
    names: impl Fn() -> Vec<String>,
) -> Response {
    row(ui, label, help, |ui| listed(ui, label, name, hint, names))
}

/// Words with a button that removes what they name. False if that was pressed.
pub fn kept(ui: &mut Ui, words: &str) -> bool {
    let remove = |ui: &mut Ui| icon_button(ui, icon::X, &format!("Remove {words}")).clicked();
    !ui.horizontal(|ui| (remove(ui), ui.add(egui::Label::new(words).truncate())).0).inner
}

/// A field in which to type the name of something new. Returns it on Enter or the button, and
/// gives the keyboard to the row of that name.
pub fn adder(ui: &mut Ui, what: &str) -> Option<String> {
    adder_from(ui, what, Vec::new)
}

/// As [`adder`], for a name that may be one of these.
pub fn adder_from(ui: &mut Ui, what: &str, names: impl FnOnce() -> Vec<String>) -> Option<String> {
    let id = Id::new((ui.id(), what));
    let mut name = ui.data(|data| data.get_temp::<String>(id)).unwrap_or_default();
    let mut added = false;
    row(ui, &format!("New {what}"), "", |ui| {
        added = icon_button(ui, icon::PLUS, &format!("Add the {what}")).clicked();
        let response = text(ui, &mut name, "name");
        if let Some(picked) = suggest(ui, &response, &name, names) {
            name = picked;
            added = true;
        }
        added |= response.lost_focus() && ui.input(|input| input.key_pressed(egui::Key::Enter));
        response
    });
    let new =
        (added && !name.trim().is_empty()).then(|| std::mem::take(&mut name).trim().to_owned());
    ui.data_mut(|data| data.insert_temp(id, name));
    if let Some(name) = &new {
        focus_next(ui.ctx(), name.as_str());
    }
    new
}
