//! The link to a running game, or a game's recording, and the game's agents.

use eframe::egui::{self, RichText, Ui};
use egui_phosphor::regular as icon;

use crate::Link;
use crate::editor::command::Command;
use crate::editor::controls;
use crate::editor::player::Game;
use crate::editor::request::Request;
use crate::editor::studio::Studio;
use crate::editor::theme::colors;
use crate::editor::widgets::{banner, icon_button, link, list_row, query_field, section};
use crate::words::counted;

const MOST_NAMED_FILES: usize = 5;

#[derive(Default)]
pub struct GamePane {
    query: String,
}

pub fn show(ui: &mut Ui, studio: &Studio, pane: &mut GamePane) {
    let Some(game) = &studio.player.game else { return offer(ui, studio) };
    standing(ui, studio, game);
    acceptance(ui, studio, game);
    differences(ui, studio, game);
    agents(ui, studio, &mut pane.query);
}

fn offer(ui: &mut Ui, studio: &Studio) {
    ui.weak("Watch the brains of a running game, and change their trees while it runs.");
    controls::button(
        ui,
        studio,
        Command::Listen,
        egui::Button::new((Command::Listen.icon(), "Listen for a game")),
    );
    controls::button(
        ui,
        studio,
        Command::OpenRun,
        egui::Button::new((Command::OpenRun.icon(), "Open a recording…")),
    );
    section(ui, "Listen at");
    let mut address = studio.settings.link_address.clone();
    if query_field(ui, &mut address, &Link::USUAL_ADDRESS.to_string(), f32::INFINITY).changed() {
        studio.request(Request::SetLinkAddress(address));
    }
    ui.weak("For a game on another device, type 0.0.0.0. The game then needs a token.");
}

fn standing(ui: &mut Ui, studio: &Studio, game: &Game) {
    let colors = colors(ui);
    let (color, words) = match (game.address, game.status.peer) {
        (None, _) => (colors.text, format!("The recording {}", game.title)),
        (Some(address), None) => {
            (colors.running, format!("Listening at {address}. No game is attached."))
        }
        (_, Some(_)) if game.status.is_silent => {
            (colors.failure, "The game is not answering.".to_owned())
        }
        (_, Some(peer)) => (colors.success, format!("Attached to the game at {}.", peer.ip())),
    };
    ui.label(RichText::new(words).color(color));
    if game.address.is_some_and(|address| !address.ip().is_loopback()) {
        ui.horizontal_wrapped(|ui| {
            if icon_button(ui, icon::COPY, "Copy the token").clicked() {
                ui.ctx().copy_text(studio.settings.link_token.clone());
            }
            ui.label(
                RichText::new(format!("Token {}", studio.settings.link_token)).small().monospace(),
            );
        });
    }
    if ui.button(if game.is_file() { "Close it" } else { "Stop listening" }).clicked() {
        studio.request(Request::LeaveGame);
    }
}

fn acceptance(ui: &mut Ui, studio: &Studio, game: &Game) {
    if !game.awaits_acceptance() {
        return;
    }
    banner(ui, colors(ui).running, |ui| {
        ui.label("Is this your game? It gets the trees and scripts that you save only once you accept it.");
        if ui.button("Accept this game").clicked() {
            studio.request(Request::Run(Command::AcceptGame));
        }
    });
}

fn differences(ui: &mut Ui, studio: &Studio, game: &Game) {
    let files =
        || game.foreign.iter().filter(|file| studio.workspace.saved.files.contains_key(file));
    let count = files().count() as u64;
    if count == 0 {
        return;
    }
    banner(ui, colors(ui).selection, |ui| {
        let differ = counted(count, "file differs", "files differ");
        ui.label(format!("{differ} from the project, and the game's is shown:"));
        for file in files().take(MOST_NAMED_FILES) {
            if link(ui, &file.name).clicked() {
                studio.request(Request::Open(file.clone()));
            }
        }
        let can_send = game.is_accepted && game.status.peer.is_some();
        if can_send && ui.button("Send mine to the game").clicked() {
            studio.request(Request::Reclaim(files().cloned().collect(), true));
        }
    });
}

fn agents(ui: &mut Ui, studio: &Studio, query: &mut String) {
    let Some(recording) = studio.player.runner.as_ref().map(|runner| runner.recording()) else {
        return;
    };
    if recording.lives.is_empty() {
        return;
    }
    query_field(ui, query, "Find an agent or a tree", f32::INFINITY);
    let wanted = query.trim().to_lowercase();
    let fits = |name: &str| wanted.is_empty() || name.to_lowercase().contains(&wanted);
    let lives = recording.lives.iter().filter(|life| {
        (!life.has_left || life.is_recorded())
            && (fits(&life.figure.name) || life.figure.trees.iter().any(|tree| fits(tree)))
    });
    let lives = Vec::from_iter(lives);
    let height = ui.spacing().interact_size.y;
    egui::ScrollArea::vertical().auto_shrink(false).show_rows(
        ui,
        height,
        lives.len(),
        |ui, rows| {
            for life in &lives[rows] {
                let figure = &life.figure;
                let colors = colors(ui);
                let glyph =
                    (if life.has_left { colors.faint } else { colors.running }, icon::PERSON);
                let words = format!("{}: {}", figure.name, figure.trees.join(", "));
                if list_row(ui, studio.player.watched == Some(figure.id), glyph, &words).clicked() {
                    studio.request(Request::Watch(figure.clone()));
                }
            }
        },
    );
}
