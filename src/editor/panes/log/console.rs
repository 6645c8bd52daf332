//! A line in which to run Lua as the selected agent. The answer goes to the log.

use eframe::egui::{self, Key, Ui};

use crate::editor::request::Request;
use crate::editor::studio::Studio;
use crate::explore::Input;

#[derive(Default)]
pub struct LuaConsole {
    line: String,
    history: Vec<String>,
    /// How many lines back the Up key has gone.
    back: usize,
}

pub fn show(ui: &mut Ui, studio: &Studio, console: &mut LuaConsole) {
    let Some(agent) = studio
        .watched_figure()
        .filter(|_| studio.player.game.is_none())
        .map(|figure| figure.name.to_string())
    else {
        return;
    };
    let can_run = studio.player.can_run() && !studio.player.is_halted();
    let line = egui::TextEdit::singleline(&mut console.line)
        .id_salt("console")
        .font(egui::TextStyle::Monospace);
    let field = ui.add_enabled(
        can_run,
        line.hint_text(format!("Lua as {agent}")).desired_width(f32::INFINITY),
    );
    ui.ctx().accesskit_node_builder(field.id, |node| node.set_label("Console"));
    let pressed = |key| ui.input(|input| input.key_pressed(key));
    if field.lost_focus() && pressed(Key::Enter) && !console.line.trim().is_empty() {
        let lua = std::mem::take(&mut console.line);
        console.history.push(lua.clone());
        console.back = 0;
        studio.request(Request::Input(Input::Console { agent, lua }));
        field.request_focus();
    } else if field.has_focus() && (pressed(Key::ArrowUp) || pressed(Key::ArrowDown)) {
        console.back = console
            .back
            .saturating_add_signed(if pressed(Key::ArrowUp) { 1 } else { -1 })
            .min(console.history.len());
        console.line =
            console.history.get(console.history.len() - console.back).cloned().unwrap_or_default();
    }
}
