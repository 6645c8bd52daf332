//! Runs the scene over many seeds, and shows the report and its heat map.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use eframe::egui::{self, DragValue, RichText, Ui};
use egui_phosphor::regular as icon;

use crate::editor::job::Job;
use crate::editor::request::Request;
use crate::editor::studio::Studio;
use crate::editor::theme::colors;
use crate::editor::widgets::link;
use crate::editor::widgets::{described, hint, icon_button, section};
use crate::explore::sweep::{MOST_SEEDS, Progress, Report, Sweep};

/// The most lines that one section of a report shows.
const MOST_LINES: usize = 100;

pub struct Sweeps {
    seeds: [u64; 2],
    days: f64,
    progress: Arc<Progress>,
    job: Job<(Sweep, Result<Report, String>)>,
    done: Option<(Sweep, Result<Arc<Report>, String>)>,
}

impl Default for Sweeps {
    fn default() -> Self {
        Self {
            seeds: [1, 200],
            days: 1.0,
            progress: Arc::default(),
            job: Job::default(),
            done: None,
        }
    }
}

impl Drop for Sweeps {
    fn drop(&mut self) {
        self.progress.cancelled.store(true, Relaxed);
    }
}

impl Sweeps {
    #[cfg(feature = "internals")]
    pub fn is_settled(&self) -> bool {
        !self.job.is_running()
    }

    pub fn catch_up(&mut self, studio: &Studio) {
        if let Some((sweep, report)) = self.job.take() {
            let report = report.map(Arc::new);
            studio.request(Request::ShowHeat(report.clone().ok()));
            self.done = Some((sweep, report));
        }
    }
}

pub fn show(ui: &mut Ui, studio: &Studio, sweeps: &mut Sweeps) {
    let Some(scene) = studio.player.scene.clone() else {
        return hint(ui, "Open a scene to run it over many seeds.");
    };
    ui.horizontal(|ui| settings(ui, studio, sweeps, scene));
    match &sweeps.done {
        None => hint(
            ui,
            "A sweep finds stuck agents, script errors, real odds, and nodes that never run.",
        ),
        Some((_, Err(cause))) => drop(ui.colored_label(colors(ui).failure, cause)),
        Some((sweep, Ok(report))) => drop(
            egui::ScrollArea::vertical()
                .auto_shrink(false)
                .show(ui, |ui| findings(ui, studio, sweep, report)),
        ),
    }
}

fn settings(ui: &mut Ui, studio: &Studio, sweeps: &mut Sweeps, scene: String) {
    let [first, last] = &mut sweeps.seeds;
    if sweeps.job.is_running() {
        if ui.button((icon::STOP, "Cancel")).clicked() {
            sweeps.progress.cancelled.store(true, Relaxed);
        }
        let done = sweeps.progress.done.load(Relaxed);
        let all = *last - *first + 1;
        ui.add(
            egui::ProgressBar::new(done as f32 / all as f32).text(format!("{done} of {all} seeds")),
        );
        return ui.ctx().request_repaint_after_secs(0.1);
    }
    let starts = crate::editor::widgets::labelled(
        ui.button((icon::PLAY, format!("Sweep {scene}"))),
        &format!("Sweep {scene}"),
    )
    .clicked();
    described(ui.add(DragValue::new(first).range(0..=u32::MAX).prefix("seeds ")), "The first seed");
    described(
        ui.add(DragValue::new(last).range(*first..=*first + MOST_SEEDS - 1).prefix("to ")),
        "The last seed",
    );
    described(
        ui.add(DragValue::new(&mut sweeps.days).range(0.01..=1000.0).speed(0.05).prefix("days ")),
        "How long each run is",
    );
    if let Some((_, Ok(report))) = &sweeps.done {
        let mut shows_heat = studio.heat.is_some();
        if ui.checkbox(&mut shows_heat, "Heat map").changed() {
            studio.request(Request::ShowHeat(shows_heat.then(|| report.clone())));
        }
        if icon_button(ui, icon::COPY, "Copy the report").clicked() {
            ui.ctx().copy_text(report.to_string());
        }
    }
    if starts {
        let clock = studio.player.latest.clock;
        let progress = Arc::<Progress>::default();
        let ticks = clock.ticks_in(sweeps.days * clock.day_seconds);
        let sweep = Sweep {
            project: studio.workspace.edited(),
            scene,
            start: studio.player.saved_start(),
            seeds: *first..=*last,
            ticks,
            threads: None,
        };
        sweeps.progress = progress.clone();
        sweeps.job = Job::start(ui.ctx(), move || (sweep.clone(), sweep.run(&progress)));
    }
}

fn findings(ui: &mut Ui, studio: &Studio, sweep: &Sweep, report: &Report) {
    ui.weak(report.title());
    match report.headline() {
        Some(words) => ui.colored_label(colors(ui).failure, words),
        None if report.runs() == 0 => ui.weak("No seed was played to its end."),
        None => ui.colored_label(
            colors(ui).success,
            format!("{} Nobody got stuck, no rule broke, and no script had an error.", icon::CHECK),
        ),
    };
    for (heading, findings) in report.findings() {
        if !findings.is_empty() {
            section(ui, heading);
        }
        for finding in findings.iter().take(MOST_LINES) {
            ui.horizontal_top(|ui| {
                if ui.button(format!("Open seed {}", finding.seed)).clicked() {
                    let ticks = if heading == "Stuck" { sweep.ticks } else { finding.tick };
                    studio.request(Request::ShowRun(
                        sweep.replay(finding.seed, ticks),
                        finding.agent.clone(),
                    ));
                    if let Some((tree, id)) = &finding.node {
                        studio.request(Request::reveal_node(tree, id));
                    }
                }
                ui.add(
                    egui::Label::new(
                        RichText::new(report.words_of(finding)).color(colors(ui).failure),
                    )
                    .wrap(),
                );
            });
        }
    }
    for (heading, lines) in report.sections() {
        section(ui, heading);
        for (node, line) in lines.iter().take(MOST_LINES) {
            if link(ui, line).clicked() {
                studio.request(Request::reveal_node(&node.tree, &node.id));
            }
        }
        if lines.len() > MOST_LINES {
            ui.weak(format!("…and {} more, in the copied report.", lines.len() - MOST_LINES));
        }
    }
}
