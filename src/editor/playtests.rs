//! Runs the playtests, on the files as they are being edited, and shows how each went.

use std::collections::{BTreeMap, VecDeque};

use eframe::egui::{self, RichText, Ui};
use egui_phosphor::regular as icon;

use super::command::Command;
use super::debug::link;
use super::dock::Pane;
use super::job::Job;
use super::studio::Studio;
use super::theme::colors;
use super::widgets::{hint, icon_button, list_row};
use crate::Status;
use crate::playtest::{self, Failure, Outcome};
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
}

impl Studio {
    /// With no name, all of them.
    pub fn run_playtests(&mut self, only: Option<&str>) {
        let names = self
            .workspace
            .saved
            .names(FileKind::Playtest)
            .filter(|name| only.is_none_or(|only| only == *name));
        let mut outcomes = std::mem::take(&mut self.playtests.outcomes);
        outcomes.retain(|name, _| {
            only.is_some_and(|only| only != name)
                && self.playtests.revision == self.workspace.revision
        });
        self.playtests = Playtests {
            waiting: names.map(str::to_owned).collect(),
            job: Job::default(),
            outcomes,
            revision: self.workspace.revision,
        };
        self.reveal_pane = Some(Pane::Playtests);
        self.ctx.request_repaint();
    }

    pub fn follow_playtests(&mut self) {
        let tests = &mut self.playtests;
        if let Some(outcome) = tests.job.take() {
            tests.waiting.pop_front();
            tests.outcomes.insert(outcome.name.clone(), outcome);
        }
        if let Some(name) = tests.waiting.front().filter(|_| !tests.job.is_running()).cloned() {
            let project = self.workspace.edited();
            tests.job = Job::start(&self.ctx, move || playtest::run(&project, &name));
        }
    }
}

pub fn show(ui: &mut Ui, studio: &mut Studio) {
    let mut names: Vec<String> =
        studio.workspace.saved.names(FileKind::Playtest).map(str::to_owned).collect();
    let has_failed = |name: &String| {
        studio.playtests.outcomes.get(name).is_some_and(|outcome| outcome.failure.is_some())
    };
    names.sort_by_key(|name| !has_failed(name));
    let failed = names.iter().filter(|name| has_failed(name)).count();
    ui.horizontal(|ui| {
        if studio.playtests.is_settled() {
            Command::RunPlaytests.button(ui, studio, egui::Button::new((icon::PLAY, "Run all")));
        } else if ui.button((icon::STOP, "Stop")).clicked() {
            (studio.playtests.waiting, studio.playtests.job) = Default::default();
        }
        Command::NewPlaytest.button(ui, studio, egui::Button::new((icon::PLUS, "New")));
        let Playtests { outcomes, revision, .. } = &studio.playtests;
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
            let failure = studio.playtests.outcomes.get(&name).map(|outcome| &outcome.failure);
            let glyph = match failure {
                Some(failure) => colors(ui).of_status(if failure.is_some() {
                    Status::Failure
                } else {
                    Status::Success
                }),
                None if studio.playtests.waiting.contains(&name) => {
                    (colors(ui).running, icon::HOURGLASS)
                }
                None => (colors(ui).faint, icon::CIRCLE_DASHED),
            };
            ui.horizontal(|ui| {
                if icon_button(ui, icon::PLAY, &format!("Run {name}")).clicked() {
                    studio.run_playtests(Some(&name));
                }
                if list_row(ui, false, glyph, &name).clicked() {
                    studio.open(&FileId::playtest(&name));
                }
            });
            // Taken out while it is shown, since a copy would be one of a whole project.
            if let Some(outcome) = studio.playtests.outcomes.remove(&name) {
                ui.indent(&name, |ui| {
                    outcome.failure.iter().for_each(|failure| explain(ui, studio, &name, failure));
                    outcome.printed.iter().for_each(|line| drop(ui.weak(format!("printed: {line}"))));
outcome.losses.iter().for_each(|line| drop(ui.weak(line)));
                });
                studio.playtests.outcomes.insert(name, outcome);
            }
        }
    });
}

fn explain(ui: &mut Ui, studio: &mut Studio, name: &str, failure: &Failure) {
    let line = failure.line.map(|line| format!("Line {line}: ")).unwrap_or_default();
    if link(ui, RichText::new(format!("{line}{}", failure.words)).color(colors(ui).failure))
        .clicked()
    {
        studio.reveal(&FileId::playtest(name), failure.line, None);
    }
    if let Some(run) = failure
        .run
        .as_ref()
        .filter(|run| ui.button(format!("Open this run at tick {}", run.ticks)).clicked())
    {
        studio.show_run(run.clone(), failure.agent.clone());
    }
    failure
        .circumstances
        .iter()
        .for_each(|line| drop(ui.add(egui::Label::new(RichText::new(line).weak()).wrap())));
}
