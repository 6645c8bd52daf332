//! Turns key presses into commands.

use eframe::egui::{self, Key, KeyboardShortcut};

use super::command::{ALIASES, Command, Menu};
use super::request::Request;
use super::studio::Studio;
use crate::tree::FileKind;

/// Takes away the key presses that would do what nobody on this system expects.
fn drop_foreign_keys(ctx: &egui::Context) {
    let is_foreign = |event: &egui::Event| {
        let egui::Event::Key { key, modifiers, .. } = event else { return false };
        // Windows tells of AltGr as Ctrl and Alt. The letter that it types comes as text.
        let is_alt_gr = modifiers.ctrl && modifiers.alt;
        // In a text field, egui deletes with these as macOS does. Only there is Ctrl not the key of commands.
        let deletes =
            matches!(key, Key::H | Key::K | Key::U) && modifiers.ctrl && modifiers.command;
        is_alt_gr || (deletes && !modifiers.shift)
    };
    ctx.input_mut(|input| input.events.retain(|event| !is_foreign(event)));
}

pub fn read(ctx: &egui::Context, studio: &Studio) {
    drop_foreign_keys(ctx);
    if studio.is_asking || egui::Popup::is_any_open(ctx) {
        return;
    }
    // The Escape that takes the keyboard from a field does nothing else.
    let is_typing = ctx.memory(|memory| memory.focused().is_some())
        || (studio.was_typing && ctx.input(|input| input.key_pressed(Key::Escape)));
    let is_free = !is_typing && ctx.input(|input| !input.pointer.any_down());
    let on_canvas = is_free && studio.active == FileKind::Tree;
    let on_stage = is_free && studio.active == FileKind::Scene && studio.edits_scene;
    let own = Command::ALL.iter().filter_map(|command| Some((*command, command.shortcut()?)));
    let mut keys: Vec<_> = own
        .chain(
            ALIASES
                .map(|(command, modifiers, key)| (command, KeyboardShortcut::new(modifiers, key))),
        )
        .collect();
    // Ctrl+Z also matches Ctrl+Shift+Z, so the longer must be taken first.
    keys.sort_by_key(|(_, shortcut)| !(shortcut.modifiers.shift || shortcut.modifiers.alt));
    for (command, shortcut) in keys {
        let in_scope = match command.menu() {
            Menu::Node | Menu::Selection => on_canvas,
            Menu::Scene => on_stage || command == Command::EditScene,
            _ => true,
        };
        if in_scope
            && ctx.input_mut(|input| input.consume_shortcut(&shortcut))
            && studio.can(command)
        {
            // The key's letter must not land in a field that the command opens.
            ctx.input_mut(|input| {
                input.events.retain(|event| !matches!(event, egui::Event::Text(_)))
            });
            studio.request(Request::Run(command));
        }
    }
    if !on_canvas && !on_stage {
        return;
    }
    // The system's clipboard keys arrive as events of their own.
    for event in ctx.input(|input| input.events.clone()) {
        match event {
            egui::Event::Copy | egui::Event::Cut if on_stage && studio.can(Command::CopyThing) => {
                studio.request(Request::Run(Command::CopyThing));
                if event == egui::Event::Cut {
                    studio.request(Request::Run(Command::RemoveThing));
                }
            }
            egui::Event::Paste(text) if on_stage => studio.request(Request::PasteThing(text)),
            _ if on_stage => {}
            egui::Event::Copy if studio.can(Command::Copy) => {
                studio.request(Request::Run(Command::Copy))
            }
            egui::Event::Cut if studio.can(Command::Cut) => {
                studio.request(Request::Run(Command::Cut))
            }
            egui::Event::Paste(text) => studio.request(Request::Paste(text)),
            _ => {}
        }
    }
}
