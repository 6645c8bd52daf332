//! The questions that the editor asks, one at a time. No pane can be used while one is open, so a
//! dialog changes the studio itself, and can show at once why that failed.

mod edits;
mod export;
mod files;
mod folder;
mod heirs;
mod import;
mod pickers;
mod picture;
mod renaming;
mod runs;
mod starts;
mod translations;

use eframe::egui::{self, Key, Ui};

pub use files::{ChooseEditor, DeleteFile, RenameFile};
pub use folder::OpenProject;
pub use import::ImportFile;
pub use pickers::{Commands, GoToFile, GoToNode};
pub use picture::SavePicture;
pub use renaming::RenameAnything;
pub use runs::RunFileDialog;
pub use starts::KeepStart;
pub use translations::Translations;

use super::request::DialogRequest;
use super::studio::Studio;
use super::theme::colors;

pub trait Dialog {
    /// True once it is done.
    fn show(&mut self, ui: &mut Ui, studio: &mut Studio) -> bool;

    /// Where it pops up, if not in the middle of the window.
    fn place(&self) -> Option<egui::Pos2> {
        None
    }

    /// False while it waits for work on another thread.
    #[cfg(feature = "internals")]
    fn is_settled(&self) -> bool {
        true
    }

    fn name(&self) -> &'static str {
        std::any::type_name::<Self>()
    }
}

/// The dialog that asks a question.
pub fn of(question: DialogRequest, studio: &Studio) -> Box<dyn Dialog> {
    match question {
        DialogRequest::NewFile(kind, name, purpose) => {
            Box::new(files::NewFile::new(kind, name, purpose))
        }
        DialogRequest::PickNode(placement, place) => {
            Box::new(pickers::NodePicker::new(placement, place))
        }
        DialogRequest::Rename(renaming, in_scene) => {
            Box::new(RenameAnything::of(renaming, in_scene))
        }
        DialogRequest::Unsaved(next) => Box::new(edits::UnsavedDialog(next)),
        DialogRequest::WhichVersion => Box::new(edits::WhichVersion),
        DialogRequest::Heirs(orphans) => Box::new(heirs::ChooseHeirs(orphans)),
        DialogRequest::Export => Box::new(export::ExportTo::new(studio)),
        DialogRequest::RecoverElsewhere(root) => Box::new(edits::RecoverElsewhere(root)),
        DialogRequest::Recover(leftover) => Box::new(edits::Recover(Some(leftover))),
    }
}

pub fn show(ctx: &egui::Context, studio: &mut Studio, open: &mut Option<Box<dyn Dialog>>) {
    let Some(mut dialog) = open.take() else { return };
    let id = egui::Id::new(dialog.name());
    let modal = match dialog.place() {
        Some(place) => {
            let area = egui::Area::new(id)
                .kind(egui::UiKind::Modal)
                .order(egui::Order::Foreground)
                .sense(egui::Sense::hover());
            egui::Modal::new(id)
                .area(area.fixed_pos(place))
                .backdrop_color(egui::Color32::TRANSPARENT)
        }
        None => {
            egui::Modal::new(id).frame(egui::Frame::popup(&ctx.global_style()).inner_margin(14))
        }
    };
    let response = modal.show(ctx, |ui| {
        ui.set_width(if dialog.place().is_some() { 320.0 } else { 440.0 });
        dialog.show(ui, studio)
    });
    if response.inner || response.should_close() {
        ctx.memory_mut(|memory| memory.stop_text_input());
        ctx.request_repaint();
    } else {
        *open = Some(dialog);
    }
}

/// A field that takes the keyboard, with its text selected. True when Enter is pressed in it.
fn main_field(ui: &mut Ui, label: &str, text: &mut String) -> bool {
    let label = ui.label(label);
    let mut output = egui::TextEdit::singleline(text).desired_width(f32::INFINITY).show(ui);
    let field = output.response.response.clone().labelled_by(label.id);
    let entered = field.lost_focus() && ui.input(|input| input.key_pressed(Key::Enter));
    if !entered
        && ui.memory(|memory| memory.focused().is_none())
        && !ui.input(|input| input.pointer.any_down())
    {
        field.request_focus();
        output
            .state
            .cursor
            .set_char_range(Some(egui::text::CCursorRange::select_all(&output.galley)));
        output.state.store(ui.ctx(), field.id);
    }
    entered
}

/// Shows the error and the buttons, and returns the one that was pressed.
fn buttons<'a>(ui: &mut Ui, error: &str, titles: &[&'a str]) -> Option<&'a str> {
    if !error.is_empty() {
        egui::ScrollArea::vertical()
            .max_height(220.0)
            .show(ui, |ui| ui.colored_label(colors(ui).failure, error));
    }
    ui.add_space(8.0);
    ui.horizontal(|ui| titles.iter().copied().filter(|title| ui.button(*title).clicked()).last())
        .inner
}

/// Text to read, and to pass on. True once it is closed.
fn report(ui: &mut Ui, words: &str) -> bool {
    egui::ScrollArea::vertical()
        .id_salt("report")
        .max_height(360.0)
        .min_scrolled_height(360.0)
        .show(ui, |ui| {
            ui.add(
                egui::Label::new(egui::RichText::new(words).monospace()).wrap().selectable(true),
            );
        });
    let pressed = buttons(ui, "", &["Close", "Copy this"]);
    if pressed == Some("Copy this") {
        ui.ctx().copy_text(words.to_owned());
    }
    pressed == Some("Close") || ui.input(|input| input.key_pressed(Key::Enter))
}
