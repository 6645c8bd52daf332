//! Explores the scene's stories, and shows what was found or what was covered.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use eframe::egui::{self, DragValue, RichText, Ui};
use egui_phosphor::regular as icon;

use crate::editor::command::Command;
use crate::editor::controls;
use crate::editor::job::Job;
use crate::editor::request::Request;
use crate::editor::studio::Studio;
use crate::editor::theme::colors;
use crate::editor::widgets::{described, hint, icon_button, labelled, link, section};
use crate::explore::proof::{Finding, Proof, Report, USUAL_STORIES};
use crate::explore::sweep::Progress;

const MOST_LINES: usize = 100;

pub struct Proofs {
    stories: u64,
    progress: Arc<Progress>,
    job: Job<Result<Report, String>>,
    done: Option<Result<Report, String>>,
    /// Of the workspace, when it was started.
    revision: u64,
}

impl Default for Proofs {
    fn default() -> Self {
        Self {
            stories: USUAL_STORIES,
            progress: Arc::default(),
            job: Job::default(),
            done: None,
            revision: 0,
        }
    }
}

impl Drop for Proofs {
    fn drop(&mut self) {
        self.progress.cancelled.store(true, Relaxed);
    }
}

impl Proofs {
    #[cfg(feature = "internals")]
    pub fn is_settled(&self) -> bool {
        !self.job.is_running()
    }

    pub fn catch_up(&mut self) {
        self.done = self.job.take().or(self.done.take());
    }
}

pub fn show(ui: &mut Ui, studio: &Studio, proofs: &mut Proofs) {
    let Some(scene) = &studio.player.scene else {
        return hint(ui, "Open a scene to prove its rules.");
    };
    ui.horizontal_wrapped(|ui| settings(ui, studio, proofs, scene));
    match &proofs.done {
        None => hint(
            ui,
            "A proof tries every answer, every draw however unlikely, and each surprise at each moment. It tells the shortest story that breaks a rule.",
        ),
        Some(Err(cause)) => drop(ui.colored_label(colors(ui).failure, cause)),
        Some(Ok(report)) => {
            if proofs.revision != studio.workspace.revision {
                ui.weak("This is from before the last edit.");
            }
            egui::ScrollArea::vertical()
                .auto_shrink(false)
                .show(ui, |ui| outcome(ui, studio, report));
        }
    }
}

fn settings(ui: &mut Ui, studio: &Studio, proofs: &mut Proofs, scene: &str) {
    if proofs.job.is_running() {
        if labelled(ui.button((icon::STOP, "Cancel")), "Cancel the proof").clicked() {
            proofs.progress.cancelled.store(true, Relaxed);
        }
        let done = proofs.progress.done.load(Relaxed);
        let most = proofs.stories;
        ui.add(
            egui::ProgressBar::new(done as f32 / most as f32)
                .text(format!("{done} of at most {most} stories")),
        );
        return ui.ctx().request_repaint_after_secs(0.1);
    }
    let starts =
        labelled(ui.button((icon::PLAY, format!("Prove {scene}"))), &format!("Prove {scene}"))
            .clicked();
    described(
        ui.add(
            DragValue::new(&mut proofs.stories).range(1..=100_000_000).speed(50).suffix(" stories"),
        ),
        "The most stories to play",
    );
    controls::button(
        ui,
        studio,
        Command::SceneSettings,
        egui::Button::new((icon::SCALES, "Rules…")),
    );
    if let Some(Ok(report)) = &proofs.done
        && icon_button(ui, icon::COPY, "Copy the proof's report").clicked()
    {
        ui.ctx().copy_text(report.to_string());
    }
    if starts {
        let clock = studio.player.latest.clock;
        let progress = Arc::<Progress>::default();
        let usual = Proof::new(studio.workspace.edited(), scene, clock.ticks_in(clock.day_seconds));
        let proof = Proof {
            start: studio.player.saved_start(),
            stories: proofs.stories,
            seed: studio.player.seed,
            ..usual
        };
        proofs.progress = progress.clone();
        proofs.done = None;
        proofs.revision = studio.workspace.revision;
        proofs.job = Job::start(ui.ctx(), move || proof.run(&progress));
    }
}

fn outcome(ui: &mut Ui, studio: &Studio, report: &Report) {
    let colors = colors(ui);
    let (color, glyph) = match report.findings.is_empty() {
        false => (colors.failure, icon::X_CIRCLE),
        true if report.is_whole && !report.rules.is_empty() => (colors.success, icon::CHECK),
        true => (colors.text, icon::CIRCLE_HALF),
    };
    ui.colored_label(color, format!("{glyph} {}", report.headline()));
    for finding in report.findings.iter().take(MOST_LINES) {
        story(ui, studio, finding);
    }
    section(ui, "What was played");
    for line in report.terms() {
        ui.weak(line);
    }
    for (index, node) in report.outermost_unreached().take(MOST_LINES).enumerate() {
        if index == 0 {
            section(ui, "No story reached");
        }
        if link(ui, format!("“{}” in {}", node.label, node.tree)).clicked() {
            studio.request(Request::reveal_node(&node.tree, &node.id));
        }
    }
}

fn story(ui: &mut Ui, studio: &Studio, finding: &Finding) {
    section(ui, &finding.setting());
    for (beat, number) in finding.story.iter().zip(1..) {
        ui.label(format!("{number}. {beat}"));
    }
    ui.label(RichText::new(&finding.words).color(colors(ui).failure));
    if let Some(run) = finding.run.as_ref().filter(|_| ui.button("Open this story").clicked()) {
        studio.request(Request::ShowRun(run.clone(), finding.agent.clone()));
        if let Some((tree, id)) = &finding.node {
            studio.request(Request::reveal_node(tree, id));
        }
    }
}
