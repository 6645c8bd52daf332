//! Why the selected node ran or did not, the tick step by step, and who wrote each key.

use std::sync::Arc;

use eframe::egui::{self, RichText, Ui};
use egui_phosphor::regular as icon;

use crate::debug::{DECIDED, Inquiry, Insight, Reason, ReplayWorker, explain};
use crate::editor::command::Command;
use crate::editor::controls;
use crate::editor::job::Job;
use crate::editor::player::Playback;
use crate::editor::request::Request;
use crate::editor::studio::Studio;
use crate::editor::theme::colors;
use crate::editor::widgets::{described, hint, icon_button, link, list_row, section};
use crate::nav::BodyId;
use crate::tree::{FileId, FileKind};
use crate::words::data_words;

const MOST_KEYS: usize = 200;

/// The player's generation, a tick and an agent.
type Moment = (u64, u64, BodyId);

#[derive(Default)]
pub struct Why {
    worker: Option<ReplayWorker>,
    /// A game's recording is read, and not replayed.
    reading: Job<(Moment, Result<Insight, String>)>,
    asked: Option<Moment>,
    insight: Option<Result<Arc<Insight>, String>>,
    /// The step in view.
    beat: Option<usize>,
}

fn moment_of(player: &Playback) -> Option<Moment> {
    let is_still = player.past.is_some() || (!player.playing && player.replaying_to.is_none());
    Some((player.generation, player.tick(), player.watched?))
        .filter(|_| is_still && player.tick() > 0)
}

impl Why {
    #[cfg(feature = "internals")]
    pub fn is_settled(&self) -> bool {
        self.worker.as_ref().is_none_or(ReplayWorker::is_settled) && !self.reading.is_running()
    }

    /// The reasons in view, as text.
    pub fn words(&self, studio: &Studio) -> Option<String> {
        let (heading, reasons) = reasons_of(studio, self.insight.as_ref()?.as_ref().ok()?)?;
        let lines = reasons.into_iter().flat_map(|Reason { tick, words, grounds }| {
            let when = studio.player.latest.clock_at(tick);
            [format!("{when}  {words}")]
                .into_iter()
                .chain(grounds.into_iter().map(|ground| format!("• {ground}")))
        });
        Some(Vec::from_iter([heading].into_iter().chain(lines)).join("\n"))
    }

    /// Only one reading is under way at a time, since none can be called off.
    fn ask(&mut self, studio: &Studio, moment @ (_, tick, agent): Moment) {
        let ctx = studio.ctx.clone();
        let player = &studio.player;
        if self.reading.is_running() || self.asked.replace(moment) == Some(moment) {
            return;
        }
        if let Some(run) = player.run() {
            let worker = self
                .worker
                .get_or_insert_with(|| ReplayWorker::start(move || ctx.request_repaint()));
            worker.ask(Inquiry { run, agent });
        } else if let Some((passage, agent)) = player
            .runner
            .as_ref()
            .and_then(|runner| runner.recording().game.as_ref()?.passage_to_explain(tick, agent))
        {
            self.reading = Job::start(&ctx, move || (moment, explain(&passage, agent)));
        }
        self.insight = None;
        if self.beat.take().is_some() {
            studio.request(Request::ShowBeat(None));
        }
    }

    pub fn catch_up(&mut self, studio: &Studio) {
        let player = &studio.player;
        if let Some(finding) = self.worker.as_mut().and_then(ReplayWorker::take) {
            // After an error the worker's thread may be stuck, so the next question gets a new worker.
            self.worker.take_if(|_| finding.is_err());
            self.insight = Some(finding.map(Arc::new));
        }
        if let Some((_, finding)) =
            self.reading.take().filter(|(moment, _)| Some(*moment) == self.asked)
        {
            self.insight = Some(finding.map(Arc::new));
        }
        if self.asked != moment_of(player) {
            (self.asked, self.insight) = Default::default();
            if self.beat.take().is_some() {
                studio.request(Request::ShowBeat(None));
            }
            self.worker.take_if(|worker| player.playing && !worker.is_settled());
        }
    }
}

pub fn show(ui: &mut Ui, studio: &Studio, why: &mut Why) {
    if studio.player.is_halted() {
        return hint(
            ui,
            "A script is waiting in the middle of a tick. The tree and the preview show the tick before.",
        );
    }
    let Some(moment) = moment_of(&studio.player) else {
        return hint(
            ui,
            "Play, then pause or drag the timeline. Pick a node to read why it ran, or did not.",
        );
    };
    why.ask(studio, moment);
    let insight = match why.insight.clone() {
        Some(Ok(insight)) => insight,
        Some(Err(cause)) => {
            return hint(ui, &format!("The run cannot be replayed to here: {cause}"));
        }
        None if studio.player.game.is_some() => return hint(ui, "Reading the recording…"),
        None => return hint(ui, "Replaying the run to find out…"),
    };
    egui::ScrollArea::vertical().auto_shrink(false).show(ui, |ui| {
        let is_talking = studio.player.snapshot.talk.in_box.is_some();
        let is_about_talk = is_talking || studio.active == FileKind::Dialogue;
        if is_about_talk {
            omissions(ui, studio, &insight);
        }
        reasons(ui, studio, &insight);
        if !is_about_talk && !insight.omissions.is_empty() {
            omissions(ui, studio, &insight);
        }
        beats(ui, studio, &insight, &mut why.beat);
        writers(ui, studio, &insight);
    });
}

/// Unless it is the tick in view, a button that goes to it.
fn when(ui: &mut Ui, studio: &Studio, tick: u64) {
    if tick != studio.player.tick() {
        let words =
            RichText::new(studio.player.latest.clock_at(tick).to_string().replace(' ', "\u{a0}"))
                .small();
        if ui.link(words).on_hover_text(format!("Go to tick {tick}")).clicked() {
            studio.request(Request::LookAt(tick));
        }
    }
}

/// The selected node and the agent, and why.
fn reasons_of(studio: &Studio, insight: &Insight) -> Option<(String, Vec<Reason>)> {
    let name = studio.trees.current.as_ref()?;
    let tree = studio.tree()?;
    let node = studio.node()?;
    let agent = studio.watched_figure().map_or("", |figure| &figure.name);
    let heading = format!("{} · {agent}", studio.title_of(node));
    Some((heading, insight.why(&studio.use_in_view(name), tree, &node.id)))
}

fn reasons(ui: &mut Ui, studio: &Studio, insight: &Insight) {
    let Some((heading, reasons)) = reasons_of(studio, insight) else {
        return drop(ui.weak("Pick a node to read why it ran, or did not."));
    };
    ui.horizontal(|ui| {
        controls::icon_button(ui, studio, Command::CopyWhy);
        ui.add(egui::Label::new(RichText::new(heading).strong()).truncate());
    });
    for Reason { tick, words, grounds } in reasons {
        ui.horizontal_wrapped(|ui| {
            ui.label(words);
            when(ui, studio, tick);
        });
        list_grounds(ui, &grounds);
    }
}

fn list_grounds(ui: &mut Ui, grounds: &[String]) {
    for ground in grounds {
        let mut lines = ground.lines();
        let first = lines.next().unwrap_or_default();
        ui.add(egui::Label::new(RichText::new(format!("• {first}")).weak()).wrap());
        for row in lines {
            let (glyph, words, color) = match row.strip_prefix(DECIDED) {
                Some(words) => (icon::ARROW_RIGHT, words, colors(ui).condition),
                None => ("", row, colors(ui).faint),
            };
            ui.horizontal_top(|ui| {
                let mark =
                    ui.add_sized([18.0, 14.0], egui::Label::new(RichText::new(glyph).color(color)));
                if !glyph.is_empty() {
                    described(mark, &format!("Decided by {words}"));
                }
                ui.add(egui::Label::new(RichText::new(words).color(color)).wrap());
            });
        }
    }
}

fn omissions(ui: &mut Ui, studio: &Studio, insight: &Insight) {
    section(ui, "In the latest conversation");
    if insight.omissions.is_empty() {
        ui.weak("No test in Yarn has kept a line or an option back.");
    }
    for omission in &insight.omissions {
        ui.horizontal_wrapped(|ui| {
            let words = egui::Label::new(&omission.reason.words).sense(egui::Sense::CLICK);
            let words = ui.add(words).on_hover_cursor(egui::CursorIcon::PointingHand);
            if words.on_hover_text("Go to its test").clicked() {
                let file = FileId::dialogue(&omission.file);
                studio.request(Request::reveal(&file, Some(omission.line), None));
            }
            when(ui, studio, omission.reason.tick);
        });
        list_grounds(ui, &omission.reason.grounds);
    }
}

fn beats(ui: &mut Ui, studio: &Studio, insight: &Insight, beat: &mut Option<usize>) {
    let now = *beat;
    let count = insight.beats.len();
    let mut next = now;
    ui.horizontal(|ui| {
        section(ui, "This tick, step by step");
        if count > 0 && icon_button(ui, icon::CARET_UP, "The step before").clicked() {
            next = Some(now.unwrap_or(count).saturating_sub(1));
        }
        if count > 0 && icon_button(ui, icon::CARET_DOWN, "The next step").clicked() {
            next = Some(now.map_or(0, |now| now + 1)).filter(|next| *next < count);
        }
    });
    if count == 0 {
        ui.weak("None of its scripts was called.");
    }
    ui.scope(|ui| {
        ui.spacing_mut().item_spacing.y = 0.0;
        for (index, beat) in insight.beats.iter().enumerate() {
            let times = if beat.count > 1 { format!("{}× ", beat.count) } else { String::new() };
            let first_line = beat.words.lines().next().unwrap_or_default();
            let words = format!("{times}{}: {first_line}", beat.node.label);
            if list_row(
                ui,
                now == Some(index),
                (colors(ui).faint, &(index + 1).to_string()),
                &words,
            )
            .on_hover_text(&words)
            .clicked()
            {
                next = Some(index).filter(|_| now != Some(index));
            }
        }
    });
    if next != now {
        let at_end = studio.player.snapshot.watched.clone();
        let watched = next.zip(at_end).map(|(index, at_end)| insight.watched_at(index, at_end));
        *beat = next.filter(|_| watched.is_some());
        studio.request(Request::ShowBeat(watched));
        if let Some(index) = next {
            studio.request(Request::RevealUse(insight.beats[index].node.clone()));
            studio.request(Request::Activate(studio.active));
        }
    }
}

fn writers(ui: &mut Ui, studio: &Studio, insight: &Insight) {
    let bb = studio.watched().map(|watched| watched.bb.clone()).unwrap_or_default();
    if !insight.writers.is_empty() {
        section(ui, "Who last wrote each key");
    }
    for (key, (reason, node)) in insight.writers.iter().take(MOST_KEYS) {
        ui.horizontal_wrapped(|ui| {
            controls::plot_button(ui, studio, key, bb[key].is_number());
            ui.label(format!("{key} is {}", data_words(&bb[key])));
            if link(ui, RichText::new(&reason.words).weak()).clicked()
                && let Some(node) = node
            {
                studio.request(Request::RevealUse(node.clone()));
            }
            when(ui, studio, reason.tick);
        });
    }
}
