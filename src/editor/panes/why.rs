//! Why the selected node ran or did not, the tick step by step, and who wrote each key.

use std::sync::Arc;

use eframe::egui::{self, RichText, Ui};
use egui_phosphor::regular as icon;

use crate::editor::controls;
use crate::editor::player::Player;
use crate::editor::request::Request;
use crate::editor::studio::Studio;
use crate::editor::theme::colors;
use crate::editor::widgets::link;
use crate::editor::widgets::{hint, icon_button, list_row, section};
use crate::nav::BodyId;
use crate::preview::debug::{Inquiry, Insight, Reason, ReplayWorker};
use crate::project::words::data_words;

const MOST_KEYS: usize = 200;

/// The player's generation, a tick and an agent.
type Moment = (u64, u64, BodyId);

#[derive(Default)]
pub struct Why {
    worker: Option<ReplayWorker>,
    asked: Option<Moment>,
    insight: Option<Result<Arc<Insight>, String>>,
    /// The step in view.
    beat: Option<usize>,
}

fn moment_of(player: &Player) -> Option<Moment> {
    let is_still = player.past.is_some() || (!player.playing && player.replaying_to.is_none());
    Some((player.generation, player.tick(), player.watched?))
        .filter(|_| is_still && player.tick() > 0)
}

impl Why {
    pub fn is_settled(&self) -> bool {
        self.worker.as_ref().is_none_or(ReplayWorker::is_settled)
    }

    pub fn catch_up(&mut self, studio: &Studio) {
        let player = &studio.player;
        if let Some(finding) = self.worker.as_mut().and_then(ReplayWorker::take) {
            // After an error the worker's thread may be stuck, so the next question gets a new worker.
            self.worker.take_if(|_| finding.is_err());
            self.insight = Some(finding.map(Arc::new));
        }
        if self.asked != moment_of(player) {
            (self.asked, self.insight) = Default::default();
            self.beat.take().inspect(|_| studio.request(Request::ShowBeat(None)));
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
    let Some(moment @ (_, _, agent)) = moment_of(&studio.player) else {
        return hint(
            ui,
            "Play, then pause or drag the timeline. Pick a node to read why it ran, or did not.",
        );
    };
    if why.asked.replace(moment) != Some(moment)
        && let Some(run) = studio.player.run()
    {
        let ctx = ui.ctx().clone();
        why.worker
            .get_or_insert_with(|| ReplayWorker::start(move || ctx.request_repaint()))
            .ask(Inquiry { run, agent });
        why.insight = None;
        why.beat.take().inspect(|_| studio.request(Request::ShowBeat(None)));
    }
    let insight = match why.insight.clone() {
        Some(Ok(insight)) => insight,
        Some(Err(cause)) => {
            return hint(ui, &format!("The run cannot be replayed to here: {cause}"));
        }
        None => return hint(ui, "Replaying the run to find out…"),
    };
    egui::ScrollArea::vertical().auto_shrink(false).show(ui, |ui| {
        reasons(ui, studio, &insight);
        beats(ui, studio, &insight, &mut why.beat);
        writers(ui, studio, &insight);
    });
}

/// Unless it is the tick in view, a button that goes to it.
fn when(ui: &mut Ui, studio: &Studio, tick: u64) {
    if tick != studio.player.tick() {
        let words =
            RichText::new(studio.player.latest.clock.at(tick).to_string().replace(' ', "\u{a0}"))
                .small();
        if ui.link(words).on_hover_text(format!("Go to tick {tick}")).clicked() {
            studio.request(Request::LookAt(tick));
        }
    }
}

fn reasons(ui: &mut Ui, studio: &Studio, insight: &Insight) {
    let (Some(name), Some(tree), Some(node)) =
        (&studio.trees.current, studio.tree(), studio.node())
    else {
        return drop(ui.weak("Pick a node to read why it ran, or did not."));
    };
    let agent = studio.watched_figure().map_or("", |figure| &figure.name);
    let label = studio.title_of(node);
    ui.add(egui::Label::new(RichText::new(format!("{label} · {agent}")).strong()).truncate());
    for Reason { tick, words, grounds } in insight.why(&studio.use_in_view(name), tree, &node.id) {
        ui.horizontal_wrapped(|ui| {
            ui.label(words);
            when(ui, studio, tick);
        });
        for ground in grounds {
            ui.add(egui::Label::new(RichText::new(format!("• {ground}")).weak()).wrap());
        }
    }
}

fn beats(ui: &mut Ui, studio: &Studio, insight: &Insight, beat: &mut Option<usize>) {
    let (now, count) = (*beat, insight.beats.len());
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
            let words = format!("{}: {}", beat.node.label, beat.words);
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
            if let (true, Some(node)) =
                (link(ui, RichText::new(&reason.words).weak()).clicked(), node)
            {
                studio.request(Request::RevealUse(node.clone()));
            }
            when(ui, studio, reason.tick);
        });
    }
}
