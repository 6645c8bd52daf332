//! The panes. Each owns its state, reads the [`Studio`], and asks for any change through its queue.
//! No pane imports another.

mod agent;
mod breakpoints;
mod canvas;
mod days;
mod detail;
mod dialogue;
mod files;
mod game;
mod inspector;
mod log;
mod manual;
mod overview;
mod palette;
mod playtests;
mod problems;
mod profile;
mod proofs;
mod reference;
mod script;
mod search;
mod stage;
mod sweeps;
mod timeline;
mod why;

pub use canvas::{Canvas, picture_of};
use eframe::egui::Ui;

use super::controls::text::TextEditor;
use super::pane::Pane;
use super::studio::Studio;
use crate::tree::FileKind;

/// The state of each pane that has any.
#[derive(Default)]
pub struct Panes {
    pub tree: canvas::TreePane,
    pub stage: stage::StagePane,
    pub inspector: inspector::Inspector,
    pub search: search::SearchPane,
    pub playtests: playtests::Playtests,
    /// It has a window of its own, so that it can be read beside any pane.
    pub manual: manual::Manual,
    pub why: why::Why,
    script: TextEditor,
    dialogue: dialogue::DialoguePane,
    game: game::GamePane,
    palette: palette::Palette,
    log: log::LogPane,
    reference: reference::Reference,
    timeline: timeline::TimelinePane,
    detail: detail::Detail,
    days: days::Days,
    overview: overview::Overview,
    sweeps: sweeps::Sweeps,
    proofs: proofs::Proofs,
}

impl Panes {
    pub fn show(&mut self, ui: &mut Ui, studio: &Studio, pane: Pane) {
        match pane {
            Pane::Agent => agent::show(ui, studio),
            Pane::Game => game::show(ui, studio, &mut self.game),
            Pane::Files => files::show(ui, studio),
            Pane::Palette => palette::show(ui, studio, &mut self.palette),
            Pane::Tree => canvas::show(ui, studio, &mut self.tree),
            Pane::Preview => stage::show(ui, studio, &mut self.stage),
            Pane::Inspector => inspector::show(ui, studio, &mut self.inspector),
            Pane::Script => script::show(ui, studio, &mut self.script),
            Pane::Dialogue => dialogue::show(ui, studio, &mut self.dialogue),
            Pane::Log => log::show(ui, studio, &mut self.log),
            Pane::Problems => problems::show(ui, studio),
            Pane::Search => search::show(ui, studio, &mut self.search),
            Pane::Reference => reference::show(ui, studio, &mut self.reference),
            Pane::Timeline => timeline::show(ui, studio, &mut self.timeline),
            Pane::Why => why::show(ui, studio, &mut self.why),
            Pane::Breakpoints => breakpoints::show(ui, studio),
            Pane::Detail => detail::show(ui, studio, &mut self.detail),
            Pane::Days => days::show(ui, studio, &mut self.days),
            Pane::Overview => overview::show(ui, studio, &mut self.overview),
            Pane::Profile => profile::show(ui, studio),
            Pane::Playtests => playtests::show(ui, studio, &mut self.playtests),
            Pane::Proof => proofs::show(ui, studio, &mut self.proofs),
            Pane::Sweep => sweeps::show(ui, studio, &mut self.sweeps),
        }
    }

    /// The editor that shows texts of this kind.
    pub fn text_editor(&mut self, kind: FileKind) -> &mut TextEditor {
        if kind == FileKind::Dialogue { &mut self.dialogue.editor } else { &mut self.script }
    }

    /// Takes in what the panes' own threads have found, whether or not those panes are in view.
    pub fn catch_up(&mut self, studio: &Studio) {
        self.tree.catch_up();
        self.search.catch_up();
        self.playtests.catch_up(studio);
        self.why.catch_up(studio);
        self.detail.catch_up(studio);
        self.sweeps.catch_up(studio);
        self.proofs.catch_up();
        self.overview.catch_up();
        self.dialogue.reader.catch_up();
    }

    #[cfg(feature = "internals")]
    pub fn is_settled(&self) -> bool {
        self.tree.is_settled()
            && self.search.is_settled()
            && self.playtests.is_settled()
            && self.why.is_settled()
            && self.sweeps.is_settled()
            && self.proofs.is_settled()
            && self.overview.is_settled()
            && self.dialogue.reader.is_settled()
    }
}
