//! Renaming a key, a place, an agent, an event or an item, with a list of what will change.

use eframe::egui::{self, RichText, Ui};

use super::{Dialog, buttons, main_field};
use crate::editor::form;
use crate::editor::studio::Studio;
use crate::editor::theme::colors;
use crate::editor::widgets::section;
use crate::project::renaming::{Renaming, RenamingPlan, Sort};
use crate::project::search::SearchHit;
use crate::scene::SceneEdit;

pub struct RenameAnything {
    renaming: Renaming,
    /// What would rename it in the scene in view alone.
    in_scene: Option<SceneEdit>,
    /// What was last planned, at which revision of the project.
    planned: Option<(Renaming, u64, Result<RenamingPlan, String>)>,
}

impl Default for RenameAnything {
    fn default() -> Self {
        Self::of(
            Renaming { sort: Sort::Key, old: String::new(), new: String::new(), tree: None },
            None,
        )
    }
}

impl RenameAnything {
    pub fn of(renaming: Renaming, in_scene: Option<SceneEdit>) -> Self {
        Self { renaming, in_scene, planned: None }
    }
}

fn list(ui: &mut Ui, studio: &Studio, heading: &str, hits: &[SearchHit]) {
    if hits.is_empty() {
        return;
    }
    section(ui, &format!("{heading}: {}", hits.len()));
    egui::ScrollArea::vertical()
        .id_salt(heading)
        .max_height(150.0)
        .auto_shrink([false, true])
        .show_rows(ui, 18.0, hits.len(), |ui, rows| {
            for SearchHit { file, line, words, .. } in &hits[rows] {
                let line = line.map(|line| format!(":{line}")).unwrap_or_default();
                ui.add(
                    egui::Label::new(format!(
                        "{}{line} · {words}",
                        studio.workspace.saved.shown_path(file)
                    ))
                    .truncate(),
                );
            }
        });
}

impl Dialog for RenameAnything {
    fn show(&mut self, ui: &mut Ui, studio: &mut Studio) -> bool {
        ui.heading("Rename");
        let Renaming { sort, old, new, .. } = &mut self.renaming;
        let workspace = &studio.workspace;
        form::row(ui, "What", "", |ui| {
            form::choice(ui, sort, &Sort::ALL.map(|sort| (sort, sort.word())))
        });
        let first = form::name(ui, "Its name now", "", "", old, || {
            sort.names(&workspace.edited(), &workspace.checked).into_iter().collect()
        });
        if old.is_empty() && ui.memory(|memory| memory.focused().is_none()) {
            first.request_focus();
        }
        let entered = main_field(ui, "Its new name", new);
        let wanted = Renaming { new: new.trim().to_owned(), ..self.renaming.clone() };
        self.planned.take_if(|(renaming, revision, _)| {
            (&*renaming, *revision) != (&wanted, workspace.revision)
        });
        let (.., plan) = self.planned.get_or_insert_with(|| {
            (
                wanted.clone(),
                workspace.revision,
                wanted.plan(&workspace.edited(), &workspace.checked),
            )
        });
        match plan {
            Ok(plan) => {
                list(ui, studio, "Will change", &plan.changes);
                list(ui, studio, "May mean it too, and will stay as they are", &plan.doubts);
            }
            Err(cause) => drop(ui.label(RichText::new(&*cause).color(colors(ui).condition))),
        }
        let in_scene = self.in_scene.as_ref().map(|_| "Only in this scene");
        let titles = Vec::from_iter(
            plan.is_ok()
                .then_some("Rename everywhere")
                .into_iter()
                .chain(in_scene)
                .chain(["Cancel"]),
        );
        match (
            buttons(ui, "", &titles).or(entered.then_some("Rename everywhere")),
            plan,
            self.in_scene.clone(),
        ) {
            (Some("Rename everywhere"), Ok(plan), _) => {
                studio.rename(&wanted, std::mem::take(plan))
            }
            (Some("Only in this scene"), _, Some(SceneEdit::Rename(thing, _))) => {
                studio.edit_scene(SceneEdit::Rename(thing, wanted.new), None)
            }
            (pressed, ..) => return pressed == Some("Cancel"),
        }
        true
    }
}
