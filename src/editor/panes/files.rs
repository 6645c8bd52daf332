//! The list of the project's files.

use std::collections::{BTreeMap, BTreeSet, HashMap};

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
    let colors = colors(ui);
    egui::ScrollArea::vertical().auto_shrink(false).show(ui, |ui| {
        ui.spacing_mut().item_spacing.y = 0.0;
        let kinds = [
            (FileKind::Scene, Command::NewScene),
            (FileKind::Tree, Command::NewTree),
            (FileKind::Dialogue, Command::NewDialogue),
            (FileKind::Script, Command::NewScript),
            (FileKind::Playtest, Command::NewPlaytest),
            (FileKind::Start, Command::KeepStart),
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
            let own =
                Vec::from_iter(files.iter().filter(|file| file.kind == kind && state.is_open()));
            let glyph = |file: &FileId| {
                let is_variant =
                    kind == FileKind::Tree && studio.workspace.variant(&file.name).is_some();
                let new = if is_variant { Command::NewVariant } else { new };
                worst
                    .get(file)
                    .map(|severity| colors.of_severity(*severity))
                    .unwrap_or((colors.faint, new.icon()))
            };
            ui.push_id(kind, |ui| folder(ui, studio, &own, 0, &glyph));
            ui.add_space(6.0);
        }
    });
}

type Glyph = (egui::Color32, &'static str);

/// The files whose names all start with the same `depth` bytes: first their folders, then the rest.
fn folder(
    ui: &mut Ui,
    studio: &Studio,
    files: &[&FileId],
    depth: usize,
    glyph: &dyn Fn(&FileId) -> Glyph,
) {
    let mut folders = BTreeMap::<_, Vec<_>>::new();
    for file in files {
        folders
            .entry(file.name[depth..].split_once('/').map(|(folder, _)| folder))
            .or_default()
            .push(*file);
    }
    let own = folders.remove(&None).unwrap_or_default();
    for (name, within) in folders.into_iter().filter_map(|(name, within)| Some((name?, within))) {
        // A folder opens when one of its files comes into view, and takes the colour of a problem in it.
        let id = ui.id().with(name);
        let in_view =
            within.iter().find(|file| studio.is_in_view(file)).map(|file| file.name.clone());
        let was_in_view = ui.data_mut(|data| {
            std::mem::replace(data.get_temp_mut_or_default::<Option<String>>(id), in_view.clone())
        });
        let color = within
            .iter()
            .map(|file| glyph(file).0)
            .find(|color| *color != colors(ui).faint)
            .unwrap_or(colors(ui).text);
        let header = egui::CollapsingHeader::new(
            RichText::new(format!("{} {name}", icon::FOLDER_SIMPLE)).color(color),
        )
        .id_salt(name);
        let shown = header
            .open((in_view.is_some() && in_view != was_in_view).then_some(true))
            .show(ui, |ui| folder(ui, studio, &within, depth + name.len() + 1, glyph));
        labelled(shown.header_response, &format!("Folder {name}"));
    }
    for file in own {
        row(ui, studio, file, depth, glyph(file));
    }
}

fn row(ui: &mut Ui, studio: &Studio, file: &FileId, depth: usize, glyph: Glyph) {
    let title = controls::file_title(studio, file);
    let row = labelled(list_row(ui, studio.is_in_view(file), glyph, &title[depth..]), &title);
    let row = row.on_hover_ui(|ui| drop(ui.label(studio.workspace.saved.shown_path(file))));
    if row.clicked() {
        studio.request(Request::Open(file.clone()));
    }
    row.context_menu(|ui| {
        let of_trees = (file.kind == FileKind::Tree).then_some(FileAction::NewVariant);
        let of_all =
            [FileAction::Rename, FileAction::FindUses, FileAction::OpenOutside, FileAction::Delete];
        for action in of_trees.into_iter().chain(of_all) {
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
