//! The lists from which names are picked, with the pointer or from the keyboard.

use eframe::egui::{self, Key, Response, TextEdit, Ui};
use egui_phosphor::regular as icon;

use super::text;
use crate::editor::widgets::{described, list_row};

const MOST_OFFERED: usize = 500;
const ROWS: usize = 8;

fn holding(mut names: Vec<String>, typed: &str) -> Vec<String> {
    let typed = typed.trim().to_lowercase();
    names.retain(|name| name.to_lowercase().contains(&typed));
    names.sort_by_key(|name| !name.to_lowercase().starts_with(&typed));
    names.truncate(MOST_OFFERED);
    names
}

/// A button with a menu of names, which typing narrows. Returns the one that was picked.
pub fn pick(ui: &mut Ui, what: &str, names: impl FnOnce() -> Vec<String>) -> Option<String> {
    let id = ui.id().with(("query", what));
    let menu = ui.menu_button(icon::CARET_DOWN, |ui| {
        let mut query = ui.data(|data| data.get_temp::<String>(id)).unwrap_or_default();
        let field = ui.add(TextEdit::singleline(&mut query).hint_text("Find").desired_width(160.0));
        let is_entered = field.lost_focus() && ui.input(|input| input.key_pressed(Key::Enter));
        if ui.data(|data| data.get_temp::<String>(id)).is_none() && !ui.is_sizing_pass() {
            field.request_focus();
        }
        let names = holding(names(), &query);
        if field.has_focus() || !query.is_empty() {
            ui.data_mut(|data| data.insert_temp(id, query));
        }
        if names.is_empty() {
            ui.weak("There are none yet.");
        }
        let list = egui::ScrollArea::vertical().max_height(320.0);
        let clicked =
            list.show(ui, |ui| names.iter().filter(|name| ui.button(*name).clicked()).last());
        let picked = clicked.inner.or(names.first().filter(|_| is_entered)).cloned();
        if picked.is_some() {
            ui.close();
        }
        picked
    });
    if menu.inner.is_none() {
        ui.data_mut(|data| data.remove::<String>(id));
    }
    described(menu.response, &format!("Pick {what}"));
    menu.inner.flatten()
}

/// The list that is open under a field.
#[derive(Clone)]
struct Suggestions {
    names: Vec<String>,
    /// With none, Enter keeps what was typed.
    row: Option<usize>,
}

/// Offers the names that hold what is being typed in the field. Down opens the whole list and goes through it, and
/// Enter or Tab picks. Returns the one that was picked.
pub fn suggest(
    ui: &Ui,
    field: &Response,
    typed: &str,
    names: impl FnOnce() -> Vec<String>,
) -> Option<String> {
    let id = field.id.with("suggestions");
    let pressed = |key| field.has_focus() && ui.input(|input| input.key_pressed(key));
    let mut open = match ui.data(|data| data.get_temp::<Suggestions>(id)) {
        _ if field.changed() => {
            let names = Some(holding(names(), typed)).filter(|names| *names != [typed]);
            Suggestions { names: names.unwrap_or_default(), row: None }
        }
        None if pressed(Key::ArrowDown) => Suggestions { names: holding(names(), ""), row: None },
        open => open?,
    };
    ui.data_mut(|data| data.remove::<Suggestions>(id));
    let last = open.names.len().checked_sub(1)?;
    if pressed(Key::ArrowDown) {
        open.row = Some(open.row.map_or(0, |row| last.min(row + 1)));
    } else if pressed(Key::ArrowUp) {
        open.row = open.row.and_then(|row| row.checked_sub(1));
    }
    if ui.input(|input| input.key_pressed(Key::Enter) || input.key_pressed(Key::Tab)) {
        return Some(open.names.swap_remove(open.row?));
    }
    let area =
        egui::Area::new(id).order(egui::Order::Foreground).fixed_pos(field.rect.left_bottom());
    let shown = area.fade_in(false).show(ui.ctx(), |ui| {
        egui::Frame::popup(ui.style()).show(ui, |ui| {
            ui.set_width(field.rect.width().max(140.0));
            ui.spacing_mut().item_spacing.y = 0.0;
            let first = open.row.map_or(0, |row| (row + 1).saturating_sub(ROWS));
            let rows = open.names.iter().enumerate().skip(first).take(ROWS);
            let ink = (ui.visuals().weak_text_color(), "");
            let clicked = rows
                .filter(|(row, name)| list_row(ui, open.row == Some(*row), ink, name).clicked());
            clicked.last().map(|(_, name)| name.clone())
        })
    });
    let picked = shown.inner.inner;
    if picked.is_none() && (field.has_focus() || shown.response.contains_pointer()) {
        ui.data_mut(|data| data.insert_temp(id, open));
    }
    picked
}

/// A field for a name, with its button and its suggestions.
pub fn listed(
    ui: &mut Ui,
    what: &str,
    name: &mut String,
    hint: &str,
    names: impl Fn() -> Vec<String>,
) -> Response {
    let picked = pick(ui, what, &names);
    let field = text(ui, name, hint);
    if let Some(picked) = picked.or_else(|| suggest(ui, &field, name, &names)) {
        *name = picked;
    }
    field
}
