//! The list of the project's files.

use std::collections::{BTreeSet, HashMap};

use eframe::egui::collapsing_header::CollapsingState;
use eframe::egui::{self, RichText, Ui};
use egui_phosphor::regular as icon;

use crate::editor::command::{Command, FileAction};
use crate::editor::controls;
use crate::editor::request::Request;
use crate::editor::studio::Studio;
use crate::editor::theme::colors;
use crate::editor::widgets::{labelled, list_row};
use crate::tree::{FileId, FileKind, Severity};

pub fn show(ui: &mut Ui, studio: &Studio) {
    let mut worst = HashMap::<FileId, Severity>::new();
    for problem in &studio.workspace.checked.problems {
        if worst.get(&problem.file).is_none_or(|known| problem.severity < *known) {
            worst.insert(problem.file.clone(), problem.severity);
        }
    }
    // A file that was deleted elsewhere is listed for as long as it has unsaved edits.
    let own = studio.workspace.saved.files.iter().filter(|(_, file)| file.path.is_some());
    let files: BTreeSet<FileId> =
        own.map(|(id, _)| id).chain(studio.workspace.unsaved()).cloned().collect();
    egui::ScrollArea::vertical().auto_shrink(false).show(ui, |ui| {
        ui.spacing_mut().item_spacing.y = 0.0;
        let kinds = [
            (FileKind::Scene, Command::NewScene),
            (FileKind::Tree, Command::NewTree),
            (FileKind::Script, Command::NewScript),
            (FileKind::Playtest, Command::NewPlaytest),
            (FileKind::Language, Command::Translate),
        ];
        for (kind, new) in kinds {
            let mut state =
                CollapsingState::load_with_default_open(ui.ctx(), ui.id().with(kind), true);
            ui.horizontal(|ui| {
                let caret = if state.is_open() { icon::CARET_DOWN } else { icon::CARET_RIGHT };
                let words = RichText::new(format!("{caret} {}S", kind.word().to_uppercase()))
                    .small()
                    .weak();
                if ui.add(egui::Label::new(words).sense(egui::Sense::click())).clicked() {
                    state.toggle(ui);
                }
                ui.with_layout(egui::Layout::right_to_left(egui::Align::Center), |ui| {
                    controls::button(
                        ui,
                        studio,
                        new,
                        egui::Button::new(icon::PLUS).frame_when_inactive(false),
                    );
                });
            });
            state.store(ui.ctx());
            for file in files.iter().filter(|file| file.kind == kind && state.is_open()) {
                let glyph = worst.get(file).map_or((colors(ui).faint, new.icon()), |severity| {
                    colors(ui).of_severity(*severity)
                });
                row(ui, studio, file, glyph);
            }
            ui.add_space(6.0);
        }
    });
}

fn row(ui: &mut Ui, studio: &Studio, file: &FileId, glyph: (egui::Color32, &str)) {
    let row = list_row(ui, studio.is_in_view(file), glyph, &controls::file_title(studio, file));
    let row = row.on_hover_ui(|ui| drop(ui.label(studio.workspace.saved.shown_path(file))));
    if row.clicked() {
        studio.request(Request::Open(file.clone()));
    }
    row.context_menu(|ui| {
        for action in
            [FileAction::Rename, FileAction::FindUses, FileAction::OpenOutside, FileAction::Delete]
        {
            let command = action.command();
            if labelled(
                ui.add_enabled(
                    studio.is_on_disk(file),
                    egui::Button::new((command.icon(), command.words())),
                ),
                command.words(),
            )
            .clicked()
            {
                studio.request(Request::ActOnFile(action, file.clone()));
            }
        }
    });
}
