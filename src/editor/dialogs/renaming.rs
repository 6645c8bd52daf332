//! Renaming a key, a place, an agent, an event or an item, with a list of what will change.

use eframe::egui::{self, RichText, Ui};

use super::{Dialog, buttons, main_field};
use crate::editor::form;
use crate::editor::job::Job;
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
    /// What the last job was asked to plan, at which revision of the project.
    asked: Option<(Renaming, u64)>,
    /// In a large project a plan takes longer than a frame. The one before is shown meanwhile.
    job: Job<Result<RenamingPlan, String>>,
    plan: Result<RenamingPlan, String>,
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
        Self { renaming, in_scene, asked: None, job: Job::default(), plan: Err(String::new()) }
    }

    /// Whether the plan is that of `wanted` for the project as it is. If not, it sees to it that such a plan comes.
    fn catch_up(&mut self, wanted: &Renaming, studio: &Studio) -> bool {
        if let Some(plan) = self.job.take() {
            self.plan = plan;
        }
        let now = Some((wanted.clone(), studio.workspace.revision));
        if !self.job.is_running() && self.asked != now {
            self.asked = now;
            let wanted = wanted.clone();
            let project = studio.workspace.edited();
            let checked = studio.workspace.checked.clone();
            self.job = Job::start(&studio.ctx, move || wanted.plan(&project, &checked));
        }
        !self.job.is_running()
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
        let is_current = self.catch_up(&wanted, studio);
        match &self.plan {
            Ok(plan) => {
                list(ui, studio, "Will change", &plan.changes);
                list(ui, studio, "May mean it too, and will stay as they are", &plan.doubts);
            }
            Err(cause) => drop(ui.label(RichText::new(cause).color(colors(ui).condition))),
        }
        let in_scene = self.in_scene.as_ref().map(|_| "Only in this scene");
        let titles = Vec::from_iter(
            self.plan
                .is_ok()
                .then_some("Rename everywhere")
                .into_iter()
                .chain(in_scene)
                .chain(["Cancel"]),
        );
        match (
            buttons(ui, "", &titles).or(entered.then_some("Rename everywhere")),
            self.in_scene.clone(),
        ) {
            (Some("Rename everywhere"), _) => {
                if !is_current {
                    self.plan = wanted.plan(&studio.workspace.edited(), &studio.workspace.checked);
                }
                let Ok(plan) = &mut self.plan else { return false };
                studio.rename(&wanted, std::mem::take(plan));
            }
            (Some("Only in this scene"), Some(SceneEdit::Rename(thing, _))) => {
                studio.edit_scene(SceneEdit::Rename(thing, wanted.new), None)
            }
            (pressed, _) => return pressed == Some("Cancel"),
        }
        true
    }

    #[cfg(feature = "internals")]
    fn is_settled(&self) -> bool {
        !self.job.is_running()
    }
}
