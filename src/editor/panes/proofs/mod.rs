//! Proves the scene's rules, and shows each verdict as it comes.

mod stages;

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
use crate::editor::widgets::{described, hint, icon_button, labelled, link, section, shortened};
use crate::explore::proof::{Finding, Outcome, Proof, Report, RulesSoFar, USUAL_SITUATIONS};
use crate::explore::sweep::Progress;
use crate::words::counted;

const MOST_LINES: usize = 100;

pub struct Proofs {
    situations: u64,
    adds_suggested: bool,
    rules: Arc<RulesSoFar>,
    progress: Arc<Progress>,
    job: Job<Result<Report, String>>,
    done: Option<Result<Report, String>>,
    /// Of the workspace, when it was started.
    revision: u64,
}

impl Default for Proofs {
    fn default() -> Self {
        Self {
            situations: USUAL_SITUATIONS,
            adds_suggested: true,
            rules: Arc::default(),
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
        None if proofs.job.is_running() => {
            egui::ScrollArea::vertical()
                .auto_shrink(false)
                .show(ui, |ui| rules_so_far(ui, &proofs.rules));
        }
        None => hint(
            ui,
            "A proof tries all that the player can do, every draw however unlikely, and a save at any moment. It asks of each quest whether it can always still be finished, and of each reward whether it can be farmed.",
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
        ui.label(counted(proofs.progress.done.load(Relaxed), "situation", "situations"));
        // A spinner would have the window drawn without pause, at the cost of the search.
        return ui.ctx().request_repaint_after_secs(0.5);
    }
    let starts = labelled(
        ui.button((icon::PLAY, format!("Prove {}", shortened(scene)))),
        &format!("Prove {scene}"),
    )
    .clicked();
    let help = "Also ask of each quest whether it can be finished, and of each reward whether it can be farmed";
    ui.checkbox(&mut proofs.adds_suggested, "Suggested rules").on_hover_text(help);
    let limit = DragValue::new(&mut proofs.situations)
        .range(1..=100_000_000)
        .speed(5000)
        .suffix(" situations");
    described(ui.add(limit), "The most situations to visit");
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
        start(ui, studio, proofs, scene);
    }
}

fn start(ui: &Ui, studio: &Studio, proofs: &mut Proofs, scene: &str) {
    let progress = Arc::<Progress>::default();
    let mut proof = Proof {
        start: studio.player.saved_start(),
        situations: proofs.situations,
        seed: studio.player.seed,
        ..Proof::new(studio.workspace.edited(), scene)
    };
    proofs.rules = proof.rules.clone();
    proofs.progress = progress.clone();
    proofs.done = None;
    proofs.revision = studio.workspace.revision;
    let checked = proofs.adds_suggested.then(|| studio.workspace.checked.clone());
    proofs.job = Job::start(ui.ctx(), move || {
        if let Some((checked, scene)) = checked.zip(proof.project.scene(&proof.scene)) {
            proof.suggested = proof.project.suggestions(&checked, scene);
        }
        proof.run(&progress)
    });
}

fn verdict_text(ui: &Ui, outcome: Outcome, words: &str) -> RichText {
    let colors = colors(ui);
    let (color, glyph) = match outcome {
        Outcome::Proved => (colors.success, icon::CHECK),
        Outcome::NotProved => (colors.text, icon::CIRCLE_HALF),
        Outcome::Fault => (colors.failure, icon::X_CIRCLE),
    };
    RichText::new(format!("{glyph} {words}")).color(color)
}

fn rules_so_far(ui: &mut Ui, rules: &RulesSoFar) {
    let rules = rules.lock().clone();
    for rule in &rules {
        match rule.outcome() {
            Some(outcome) => {
                ui.label(verdict_text(ui, outcome, &format!("{}: {}", outcome.words(), rule.words)))
            }
            None if rule.situations == 0 => ui.weak(format!("{} {}", icon::HOURGLASS, rule.words)),
            None => ui.label(format!(
                "{} {}: {} so far",
                icon::HOURGLASS_MEDIUM,
                rule.words,
                counted(rule.situations, "situation", "situations")
            )),
        };
    }
}

fn outcome(ui: &mut Ui, studio: &Studio, report: &Report) {
    ui.label(verdict_text(ui, report.outcome(), &report.headline()));
    for finding in report.findings.iter().take(MOST_LINES) {
        story(ui, studio, finding);
    }
    section(ui, "Rules");
    let quests = report.verdicts.iter().filter(|verdict| !verdict.stages.is_empty()).count();
    for verdict in &report.verdicts {
        let words = format!("{}: {}", verdict.outcome.words(), report.rules[verdict.rule]);
        let text = verdict_text(ui, verdict.outcome, &words);
        if verdict.stages.is_empty() {
            ui.label(text);
        } else {
            let header = egui::CollapsingHeader::new(text)
                .default_open(verdict.outcome == Outcome::Fault || quests == 1);
            header.show(ui, |ui| stages::show(ui, &verdict.stages));
        }
    }
    for line in report.terms() {
        ui.weak(line);
    }
    let nodes = report.outermost_unreached().map(|node| (node, format!("“{}”", node.label)));
    let lines = report.unreached_lines().map(|(node, line)| (node, format!("The line “{line}”")));
    for (index, (node, words)) in nodes.chain(lines).take(MOST_LINES).enumerate() {
        if index == 0 {
            section(ui, "No play reaches");
        }
        if link(ui, format!("{words} in {}", node.whereabouts())).clicked() {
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
    let Some(run) = &finding.run else { return };
    ui.horizontal(|ui| {
        if ui.button("Open this story").clicked() {
            studio.request(Request::ShowRun(run.clone(), finding.agent.clone()));
            if let Some((tree, id)) = &finding.node {
                studio.request(Request::reveal_node(tree, id));
            }
        }
        if ui.button("Keep it as a playtest").clicked() {
            studio.request(Request::KeepAsPlaytest(run.clone(), finding.to_string()));
        }
    });
}
