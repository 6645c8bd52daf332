//! Runs the scene over many seeds and values, and shows the report and its heat map.

mod chart;
mod presets;
mod results;
mod setup;
mod table;
mod values;

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use eframe::egui::{self, DragValue, RichText, Ui};
use egui_phosphor::regular as icon;

use crate::editor::job::Job;
use crate::editor::request::Request;
use crate::editor::studio::Studio;
use crate::editor::theme::colors;
use crate::editor::widgets::{described, hint, labelled, section, shortened};
use crate::explore::sweep::{
    MOST_SEEDS, Progress, Quantity, Report, Subject, Sweep, Tuning, Varied,
};
use crate::scene::Scene;
use table::SortedTable;

/// The most findings that one heading shows.
const MOST_FINDINGS: usize = 100;

pub struct Sweeps {
    /// The scene that the settings and the results belong to.
    scene: String,
    seeds: [u64; 2],
    /// With none, a run lasts a day.
    seconds: Option<f64>,
    /// What is varied, each with its values as they are typed.
    varied: Vec<(String, String)>,
    view: results::View,
    progress: Arc<Progress>,
    /// How many runs the sweep under way has.
    runs: u64,
    job: Job<Result<Finished, String>>,
    /// Why the latest sweep could not be made.
    error: Option<String>,
    latest: Option<Finished>,
    previous: Option<Finished>,
}

/// A sweep with its report, ready to be shown.
struct Finished {
    sweep: Sweep,
    report: Arc<Report>,
    quantities: Vec<Quantity>,
    results: Option<SortedTable>,
    /// The runs of the combination that was clicked.
    listed: Option<SortedTable>,
    tables: Vec<SortedTable>,
}

impl Finished {
    fn of(sweep: Sweep, progress: &Arc<Progress>) -> Result<Self, String> {
        let report = Arc::new(sweep.clone().run(progress)?);
        let quantities = report.quantities();
        Ok(Self {
            results: report.results(&quantities).map(SortedTable::new),
            listed: None,
            tables: report.tables().into_iter().map(SortedTable::new).collect(),
            sweep,
            report,
            quantities,
        })
    }

    /// Does what a click on a row or a point asks for.
    fn open(&mut self, studio: &Studio, subject: Subject) {
        match subject {
            Subject::Node((tree, id)) => studio.request(Request::reveal_node(&tree, &id)),
            Subject::Combination(combination) => {
                let runs = self.report.runs_table(&self.quantities, combination);
                self.listed = Some(SortedTable::new(runs));
            }
            Subject::Run(index) => {
                let outcome = &self.report.outcomes[index];
                let run = self.sweep.replay(outcome.combination, outcome.seed, outcome.ticks);
                studio.request(Request::ShowRun(run, None));
            }
        }
    }
}

impl Default for Sweeps {
    fn default() -> Self {
        Self {
            scene: String::new(),
            seeds: [1, 200],
            seconds: None,
            varied: Vec::new(),
            view: results::View::default(),
            progress: Arc::default(),
            runs: 0,
            job: Job::default(),
            error: None,
            latest: None,
            previous: None,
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
        match self.job.take() {
            Some(Ok(finished)) => {
                // The heat map would hide the statuses of the runs that a tuning is there to open.
                let is_plain = finished.report.tuning.is_none();
                studio.request(Request::ShowHeat(is_plain.then(|| finished.report.clone())));
                let is_comparable = |old: &Finished| old.sweep.scene == finished.sweep.scene;
                self.previous = self.latest.take().filter(is_comparable);
                self.latest = Some(finished);
            }
            Some(Err(cause)) => self.error = Some(cause),
            None => {}
        }
    }

    fn start(&mut self, ui: &Ui, studio: &Studio, scene: &Scene) {
        let clock = studio.scenery().clock;
        let varied = self.varied.iter().map(|(what, values)| Varied::new(what, values));
        let tuning = Tuning::of(scene, varied.collect());
        let sweep = Sweep {
            project: studio.workspace.edited(),
            scene: self.scene.clone(),
            start: studio.player.saved_start(),
            seeds: self.seeds[0]..=self.seeds[1],
            ticks: clock.ticks_in(self.seconds.unwrap_or(clock.day_seconds)),
            tuning: (!tuning.is_empty()).then_some(tuning),
            threads: None,
        };
        let progress = Arc::<Progress>::default();
        self.progress = progress.clone();
        self.runs = sweep.runs();
        self.error = None;
        self.job = Job::start(ui.ctx(), move || Finished::of(sweep, &progress));
    }
}

pub fn show(ui: &mut Ui, studio: &Studio, sweeps: &mut Sweeps) {
    let Some((name, scene)) = studio.player.scene.as_ref().zip(studio.scene()) else {
        return hint(ui, "Open a scene to run it over many seeds.");
    };
    if sweeps.scene != *name {
        sweeps.scene.clone_from(name);
        sweeps.varied.clear();
        sweeps.seconds = None;
    }
    let mut starts = ui.horizontal_wrapped(|ui| header(ui, studio, sweeps, scene)).inner;
    egui::ScrollArea::vertical().auto_shrink(false).show(ui, |ui| {
        setup::show(ui, studio, scene, &mut sweeps.varied, &mut sweeps.view.charted);
        if let Some(cause) = &sweeps.error {
            ui.colored_label(colors(ui).failure, format!("{} {cause}", icon::WARNING));
        }
        let Some(latest) = &mut sweeps.latest else {
            return hint(
                ui,
                "A sweep finds stuck agents, script errors, real odds, and nodes that never run. \
                 To tune a fight, pick a number to vary and what to measure.",
            );
        };
        ui.separator();
        headline(ui, &latest.report);
        findings(ui, studio, latest);
        let next = results::show(ui, studio, &mut sweeps.view, latest, sweeps.previous.as_mut());
        if let Some(varied) = next.filter(|_| !sweeps.job.is_running()) {
            sweeps.varied = vec![varied];
            starts = true;
        }
        // Under a chart they start folded.
        let is_open = latest.results.is_none();
        let clicked = latest.tables.iter_mut().filter_map(|table| table.folding(ui, is_open));
        if let Some(subject) = clicked.last() {
            latest.open(studio, subject);
        }
    });
    if starts {
        sweeps.start(ui, studio, scene);
    }
}

/// True if a sweep is to start.
fn header(ui: &mut Ui, studio: &Studio, sweeps: &mut Sweeps, scene: &Scene) -> bool {
    if sweeps.job.is_running() {
        if ui.button((icon::STOP, "Cancel")).clicked() {
            sweeps.progress.cancelled.store(true, Relaxed);
        }
        let done = sweeps.progress.done.load(Relaxed);
        let bar = egui::ProgressBar::new(done as f32 / sweeps.runs as f32);
        let width = ui.available_size_before_wrap().x;
        ui.add(bar.desired_width(width).text(format!("{done} of {} runs", sweeps.runs)));
        ui.ctx().request_repaint_after_secs(0.1);
        return false;
    }
    let words = format!("Sweep {}", sweeps.scene);
    let starts = labelled(ui.button((icon::PLAY, shortened(&words))), &words).clicked();
    let [first, last] = &mut sweeps.seeds;
    described(ui.add(DragValue::new(first).range(0..=u32::MAX).prefix("seeds ")), "The first seed");
    described(
        ui.add(DragValue::new(last).range(*first..=*first + MOST_SEEDS - 1).prefix("to ")),
        "The last seed",
    );
    length(ui, studio, scene, &mut sweeps.seconds);
    if let Some(Finished { report, .. }) = &sweeps.latest {
        let mut shows_heat = studio.heat.is_some();
        if ui.checkbox(&mut shows_heat, "Heat map").changed() {
            studio.request(Request::ShowHeat(shows_heat.then(|| report.clone())));
        }
        let menu = ui.menu_button(icon::COPY, |ui| {
            if ui.button("Copy the report").clicked() {
                ui.ctx().copy_text(report.to_string());
            }
            if report.tuning.is_some() && ui.button("Copy the runs as CSV").clicked() {
                ui.ctx().copy_text(report.to_csv().unwrap_or_default());
            }
        });
        described(menu.response, "Copy");
    }
    starts
}

fn length(ui: &mut Ui, studio: &Studio, scene: &Scene, seconds: &mut Option<f64>) {
    let day = studio.scenery().clock.day_seconds;
    let (prefix, unit) = if scene.clock.in_seconds { ("seconds ", 1.0) } else { ("days ", day) };
    let mut amount = seconds.unwrap_or(day) / unit;
    let field = DragValue::new(&mut amount).range(0.01..=1000.0 * day / unit).prefix(prefix);
    if described(ui.add(field.speed(0.01 * day / unit)), "How long each run may be").changed() {
        *seconds = Some(amount * unit);
    }
}

fn headline(ui: &mut Ui, report: &Report) {
    ui.weak(report.title());
    match report.headline() {
        Some(words) => ui.colored_label(colors(ui).failure, words),
        None if report.runs() == 0 => ui.weak("No seed was played to its end."),
        None => ui.colored_label(
            colors(ui).success,
            format!("{} Nobody got stuck, no rule broke, and no script had an error.", icon::CHECK),
        ),
    };
}

fn findings(ui: &mut Ui, studio: &Studio, Finished { sweep, report, .. }: &Finished) {
    for (heading, findings) in report.findings() {
        if !findings.is_empty() {
            section(ui, heading);
        }
        for finding in findings.iter().take(MOST_FINDINGS) {
            ui.horizontal_top(|ui| {
                if ui.button(format!("Open seed {}", finding.seed)).clicked() {
                    let ticks = if heading == "Stuck" { sweep.ticks } else { finding.tick };
                    studio.request(Request::ShowRun(
                        sweep.replay(finding.combination, finding.seed, ticks),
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
}
