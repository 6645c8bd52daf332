//! Typing Lua, with completion and help.

mod words;

use eframe::egui::{self, Response, TextEdit, Ui};

pub use words::candidates;

use super::completion;
use crate::editor::form;
use crate::editor::studio::Studio;
use crate::editor::theme::colors;
use crate::tree::FileId;

/// A field for an expression of the tree in view, with whatever is wrong with it below.
pub fn expression(ui: &mut Ui, studio: &Studio, name: &str, lua: &mut String) -> Response {
    let id = ui.id().with((name, "lua"));
    let tree = FileId::tree(studio.trees.current.clone().unwrap_or_default());
    let asked = completion::read_keys(ui, id);
    let field = TextEdit::multiline(lua)
        .id(id)
        .font(egui::FontId::monospace(12.0))
        .text_color(colors(ui).decorator)
        .return_key(None);
    let output =
        field.hint_text("Lua").desired_rows(1).desired_width(ui.available_width()).show(ui);
    ui.ctx().accesskit_node_builder(id, |node| node.set_label(format!("{name} in Lua")));
    completion::complete(ui, lua, &output, asked, |before| {
        candidates(&studio.workspace, &tree, before)
    });
    if output.response.has_focus() && ui.input(|input| input.key_pressed(egui::Key::Enter)) {
        output.response.surrender_focus();
    }
    if !lua.trim().is_empty() {
        form::complain_of_lua(ui, lua);
    }
    output.response.response
}
