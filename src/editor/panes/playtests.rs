//! Runs the playtests, on the files as they are being edited, and shows how each went.

use std::collections::{BTreeMap, VecDeque};

use eframe::egui::{self, RichText, Ui};
use egui_phosphor::regular as icon;

use crate::Status;
use crate::editor::command::Command;
use crate::editor::controls;
use crate::editor::job::Job;
use crate::editor::pane::Pane;
use crate::editor::request::Request;
use crate::editor::studio::Studio;
use crate::editor::theme::colors;
use crate::editor::widgets::link;
use crate::editor::widgets::{hint, icon_button, list_row};
use crate::explore::playtest::{self, Failure, Outcome};
use crate::tree::{FileId, FileKind};

#[derive(Default)]
pub struct Playtests {
    /// The first is being run.
    waiting: VecDeque<String>,
    job: Job<Outcome>,
    outcomes: BTreeMap<String, Outcome>,
    /// Of the workspace, when they were started.
    revision: u64,
}

impl Playtests {
    pub fn is_settled(&self) -> bool {
        self.waiting.is_empty()
    }

    /// With no name, it runs all of them.
    pub fn run(&mut self, studio: &Studio, only: Option<&str>) {
        let saved = &studio.workspace.saved;
        let revision = studio.workspace.revision;
        let names =
            saved.names(FileKind::Playtest).filter(|name| only.is_none_or(|only| only == *name));
        let mut outcomes = std::mem::take(&mut self.outcomes);
        outcomes
            .retain(|name, _| only.is_some_and(|only| only != name) && self.revision == revision);
        *self = Self {
            waiting: names.map(str::to_owned).collect(),
            job: Job::default(),
            outcomes,
            revision,
        };
        studio.request(Request::BringToFront(Pane::Playtests));
    }

    pub fn catch_up(&mut self, studio: &Studio) {
        if let Some(outcome) = self.job.take() {
            self.waiting.pop_front();
            self.outcomes.insert(outcome.name.clone(), outcome);
        }
        if let Some(name) = self.waiting.front().filter(|_| !self.job.is_running()).cloned() {
            let project = studio.workspace.edited();
            self.job = Job::start(&studio.ctx, move || playtest::run(&project, &name));
        }
    }
}

pub fn show(ui: &mut Ui, studio: &Studio, playtests: &mut Playtests) {
    let mut names: Vec<String> =
        studio.workspace.saved.names(FileKind::Playtest).map(str::to_owned).collect();
    let has_failed = |name: &String| {
        playtests.outcomes.get(name).is_some_and(|outcome| outcome.failure.is_some())
    };
    names.sort_by_key(|name| !has_failed(name));
    let failed = names.iter().filter(|name| has_failed(name)).count();
    ui.horizontal(|ui| {
        if playtests.is_settled() {
            controls::button(
                ui,
                studio,
                Command::RunPlaytests,
                egui::Button::new((icon::PLAY, "Run all")),
            );
        } else if ui.button((icon::STOP, "Stop")).clicked() {
            (playtests.waiting, playtests.job) = Default::default();
        }
        controls::button(ui, studio, Command::NewPlaytest, egui::Button::new((icon::PLUS, "New")));
        let Playtests { outcomes, revision, .. } = &*playtests;
        if !outcomes.is_empty() {
            let stale =
                if *revision == studio.workspace.revision { "" } else { ", before the last edit" };
            ui.label(format!("{} passed, {failed} failed{stale}", outcomes.len() - failed));
        }
    });
    if names.is_empty() {
        return hint(
            ui,
            "A playtest is a few lines of Lua that play a scene and expect things of it.",
        );
    }
    egui::ScrollArea::vertical().auto_shrink(false).show(ui, |ui| {
        ui.spacing_mut().item_spacing.y = 1.0;
        for name in names {
            let failure = playtests.outcomes.get(&name).map(|outcome| &outcome.failure);
            let glyph = match failure {
                Some(failure) => colors(ui).of_status(if failure.is_some() {
                    Status::Failure
                } else {
                    Status::Success
                }),
                None if playtests.waiting.contains(&name) => (colors(ui).running, icon::HOURGLASS),
                None => (colors(ui).faint, icon::CIRCLE_DASHED),
            };
            ui.horizontal(|ui| {
                if icon_button(ui, icon::PLAY, &format!("Run {name}")).clicked() {
                    studio.request(Request::RunPlaytest(name.clone()));
                }
                if list_row(ui, false, glyph, &name).clicked() {
                    studio.request(Request::Open(FileId::playtest(&name)));
                }
            });
            if let Some(outcome) = playtests.outcomes.get(&name) {
                ui.indent(&name, |ui| {
                    if let Some(failure) = &outcome.failure {
                        explain(ui, studio, &name, failure);
                    }
                    for line in &outcome.printed {
                        ui.weak(format!("printed: {line}"));
                    }
                    for line in &outcome.losses {
                        ui.weak(line);
                    }
                });
            }
        }
    });
}

fn explain(ui: &mut Ui, studio: &Studio, name: &str, failure: &Failure) {
    let line = failure.line.map(|line| format!("Line {line}: ")).unwrap_or_default();
    if link(ui, RichText::new(format!("{line}{}", failure.words)).color(colors(ui).failure))
        .clicked()
    {
        studio.request(Request::reveal(&FileId::playtest(name), failure.line, None));
    }
    if let Some(run) = failure
        .run
        .as_ref()
        .filter(|run| ui.button(format!("Open this run at tick {}", run.ticks)).clicked())
    {
        studio.request(Request::ShowRun(run.clone(), failure.agent.clone()));
    }
    for line in &failure.circumstances {
        ui.add(egui::Label::new(RichText::new(line).weak()).wrap());
    }
}
