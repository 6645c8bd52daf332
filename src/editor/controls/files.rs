//! The tabs and the warnings above an open file.

use eframe::egui::{self, Ui};
use egui_phosphor::regular as icon;

use crate::editor::command::FileAction;
use crate::editor::request::{KeptVersion, Request};
use crate::editor::studio::Studio;
use crate::editor::theme::colors;
use crate::editor::widgets::{banner, described, shortened};
use crate::tree::{FileId, FileKind};

pub fn file_title(studio: &Studio, file: &FileId) -> String {
    format!("{}{}", file.name, if studio.workspace.is_unsaved(file) { " •" } else { "" })
}

/// The open files of this kind. Closing a tab keeps its unsaved edits.
pub fn file_tabs(ui: &mut Ui, studio: &Studio, kind: FileKind) {
    let files = if kind == FileKind::Tree {
        studio.trees.open.iter().map(FileId::tree).collect()
    } else {
        studio.text_tabs(kind).open.clone()
    };
    let strip = egui::ScrollArea::horizontal()
        .id_salt("tabs")
        .scroll_bar_visibility(egui::scroll_area::ScrollBarVisibility::AlwaysHidden);
    strip.show(ui, |ui| {
        ui.horizontal(|ui| {
            ui.spacing_mut().item_spacing.x = 1.0;
            for file in files {
                let name = file.name.clone();
                let is_current = studio.is_in_view(&file);
                let tab = ui.selectable_label(is_current, shortened(&file_title(studio, &file)));
                tab.widget_info(|| {
                    egui::WidgetInfo::labeled(egui::WidgetType::Button, true, format!("{name} tab"))
                });
                if is_current
                    && ui.data_mut(|data| data.get_temp::<String>(ui.id()).as_ref() != Some(&name))
                {
                    ui.data_mut(|data| data.insert_temp(ui.id(), name.clone()));
                    ui.scroll_to_rect(tab.rect.expand2([26.0, 0.0].into()), None);
                }
                if tab.clicked() {
                    studio.request(Request::Open(file.clone()));
                }
                // Every tab has its button, so that none moves when another is picked.
                let cross = egui::RichText::new(icon::X).small().color(if is_current {
                    colors(ui).text
                } else {
                    colors(ui).wire
                });
                let close = described(
                    ui.add(egui::Button::new(cross).frame_when_inactive(false)),
                    &format!("Close {name}"),
                );
                if tab.middle_clicked() || close.clicked() {
                    studio.request(Request::Close(file));
                }
            }
        });
    });
}

/// Says so if the file cannot be read, or was changed elsewhere while it had edits.
pub fn file_warnings(ui: &mut Ui, studio: &Studio, file: &FileId) {
    let colors = colors(ui);
    let workspace = &studio.workspace;
    if workspace.is_foreign(file) {
        let is_own = workspace.saved.files.contains_key(file);
        return banner(ui, colors.selection, |ui| {
            ui.label(if is_own {
                "This is the game's version. The project's differs."
            } else {
                "This is the game's. The project has no such file."
            });
            if is_own
                && ui
                    .button("Show mine")
                    .on_hover_text("An attached game gets it with the next save.")
                    .clicked()
            {
                studio.request(Request::Reclaim(vec![file.clone()], false));
            }
        });
    }
    let unreadable = workspace.saved.files.get(file).and_then(|file| file.content.clone().err());
    if let Some(document) = workspace.document(file).filter(|document| document.conflicts()) {
        banner(ui, colors.running, |ui| {
            let path = workspace.saved.shown_path(file);
            ui.label(format!("{path} was changed elsewhere while you edited it."));
            for (is_offered, words, version) in [
                (unreadable.is_none(), "Keep mine", KeptVersion::Mine),
                (document.can_revert(), "Take theirs", KeptVersion::Theirs),
                (true, "Save mine as a copy", KeptVersion::Both),
            ] {
                if is_offered && ui.button(words).clicked() {
                    studio.request(Request::Keep(version, file.clone()));
                }
            }
        });
    }
    if let Some(problem) = unreadable {
        banner(ui, colors.failure, |ui| {
            ui.label(format!("{problem}\nPleach leaves it as it is."));
            if ui.button("Mend it in my editor").clicked() {
                studio.request(Request::ActOnFile(FileAction::OpenOutside, file.clone()));
            }
        });
    } else if workspace.content(file).is_none() {
        banner(ui, colors.failure, |ui| {
            drop(ui.label(format!("There is no {} “{}”.", file.kind.word(), file.name)))
        });
    }
}
