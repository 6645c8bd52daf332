//! Where the scripts' time goes.

use eframe::egui::{self, RichText, Ui};

use crate::debug::Cost;
use crate::editor::request::Request;
use crate::editor::studio::Studio;
use crate::editor::widgets::{hint, link};
use crate::tree::FileId;

const MOST_ROWS: usize = 100;

pub fn show(ui: &mut Ui, studio: &Studio) {
    let player = &studio.player;
    let mut profiling = studio.player.profiling;
    if ui.checkbox(&mut profiling, "Measure while the scene plays").changed() {
        studio.request(Request::SetProfiling(profiling));
    }
    let profile =
        player.runner.as_ref().map(|runner| runner.shown().profile.clone()).unwrap_or_default();
    if profile.nodes.is_empty() {
        return hint(
            ui,
            "The time and the calls of each node and script show here, over all agents.",
        );
    }
    egui::ScrollArea::both().auto_shrink(false).show(ui, |ui| {
        ui.style_mut().wrap_mode = Some(egui::TextWrapMode::Extend);
        egui::Grid::new("profile").striped(true).num_columns(4).show(ui, |ui| {
            heading(ui, "Node");
            for (node, cost) in profile.nodes.iter().take(MOST_ROWS) {
                if row(ui, &format!("{} · {}", node.label, node.tree), *cost) {
                    studio.request(Request::reveal_node(&node.tree, &node.id));
                }
            }
            heading(ui, "Script");
            for (script, cost) in profile.scripts.iter().take(MOST_ROWS) {
                if row(ui, script, *cost) && studio.workspace.saved.script(script).is_some() {
                    studio.request(Request::Open(FileId::script(script)));
                }
            }
        });
    });
}

fn heading(ui: &mut Ui, what: &str) {
    for title in ["Time", "Calls", "Each", what] {
        ui.label(RichText::new(title.to_uppercase()).small().weak());
    }
    ui.end_row();
}

/// True if it was clicked.
fn row(ui: &mut Ui, name: &str, Cost { calls, time }: Cost) -> bool {
    let seconds = time.as_secs_f64();
    ui.monospace(format!("{:>8.2} ms", seconds * 1e3));
    ui.monospace(format!("{calls:>8}"));
    ui.monospace(format!("{:>6.1} µs", seconds * 1e6 / calls.max(1) as f64));
    let clicked = link(ui, name).clicked();
    ui.end_row();
    clicked
}
