//! What the running scene has printed, heard and got wrong.

mod console;

use eframe::egui::{self, RichText, Ui};
use egui_phosphor::regular as icon;

use crate::ScriptError;
use crate::debug::{Entry, Topic, place_of_error};
use crate::editor::request::Request;
use crate::editor::studio::Studio;
use crate::editor::theme::colors;
use crate::editor::widgets::{hint, shortened};
use crate::scene::DIALOGUE_TREE;
use crate::tree::FileId;

#[derive(Default)]
pub struct LogPane {
    filter: Filter,
    console: console::LuaConsole,
}

/// What is left out. Errors never are.
struct Filter {
    topics: [(Topic, &'static str, bool); 5],
    only_watched: bool,
}

impl Default for Filter {
    fn default() -> Self {
        let topics = [
            (Topic::Action, "Actions", true),
            (Topic::Event, "Events", true),
            (Topic::Talk, "Talk", true),
            (Topic::Print, "Prints", true),
            (Topic::Service, "Services", false),
        ];
        Self { topics, only_watched: false }
    }
}

/// An error, with its node as the card names it.
fn words_of(entry: &Entry) -> String {
    let Some(error) = &entry.error else { return entry.text.clone() };
    let bare = ScriptError { node: None, ..(**error).clone() };
    let nodes = error.node.iter().filter(|node| node.tree != DIALOGUE_TREE);
    let places = nodes.map(|node| &node.label).chain(&error.agent);
    let words = if place_of_error(error).is_some() { bare.message } else { bare.to_string() };
    places.fold(words, |words, place| format!("{words} · {place}"))
}

pub fn show(ui: &mut Ui, studio: &Studio, log: &mut LogPane) {
    let panel = egui::Panel::bottom("console")
        .frame(egui::Frame::NONE)
        .show_separator_line(false)
        .min_size(0.0);
    panel.show(ui, |ui| console::show(ui, studio, &mut log.console));
    let filter = &mut log.filter;
    ui.horizontal_wrapped(|ui| {
        for (_, words, shown) in &mut filter.topics {
            ui.toggle_value(shown, *words);
        }
        ui.checkbox(&mut filter.only_watched, "Selected agent only");
    });
    let player = &studio.player;
    let Some(runner) = &player.runner else {
        return hint(ui, "Open a scene to see what happens in it.");
    };
    let errors = &player.errors;
    let mut clicked = None;
    if !errors.is_empty() {
        egui::ScrollArea::vertical()
            .id_salt("errors")
            .max_height(ui.available_height() * 0.5)
            .stick_to_bottom(true)
            .show(ui, |ui| {
                for entry in errors {
                    let count =
                        if entry.count > 1 { format!(" ×{}", entry.count) } else { String::new() };
                    let words = RichText::new(format!(
                        "{} {}{count}",
                        icon::WARNING_OCTAGON,
                        words_of(entry)
                    ))
                    .color(colors(ui).failure);
                    let response =
                        ui.add(egui::Label::new(words).wrap().sense(egui::Sense::click()));
                    if response
                        .on_hover_cursor(egui::CursorIcon::PointingHand)
                        .on_hover_text("Go to where it happened")
                        .clicked()
                    {
                        clicked = entry.error.clone();
                    }
                }
            });
        ui.separator();
    }

    let watched = player
        .snapshot
        .figures
        .iter()
        .find(|figure| Some(figure.id) == player.watched)
        .map(|figure| &figure.name);
    let wanted = |entry: &&Entry| {
        let hidden = filter.topics.iter().any(|(topic, _, shown)| *topic == entry.topic && !shown);
        !hidden
            && player.past.is_none_or(|tick| entry.tick <= tick)
            && (!filter.only_watched || entry.agent.is_none() || entry.agent.as_ref() == watched)
    };
    let count = runner.shown().log.lines().filter(wanted).count();
    if count == 0 && player.can_run() {
        hint(ui, "Press Play. Actions, events and whatever scripts print show here.");
    }
    ui.spacing_mut().item_spacing.y = 0.0;
    let height = ui.spacing().interact_size.y;
    egui::ScrollArea::vertical().auto_shrink(false).stick_to_bottom(true).show_rows(
        ui,
        height,
        count,
        |ui, rows| {
            let visible: Vec<Entry> = runner
                .shown()
                .log
                .lines()
                .filter(wanted)
                .skip(rows.start)
                .take(rows.len())
                .cloned()
                .collect();
            for entry in visible {
                let colors = colors(ui);
                let (color, glyph) = match entry.topic {
                    Topic::Action | Topic::Service => (colors.action, icon::LIGHTNING),
                    Topic::Event => (colors.decorator, icon::BELL_SIMPLE),
                    Topic::Talk => (colors.running, icon::CHATS),
                    Topic::Print => (colors.text, icon::CHAT_TEXT),
                    Topic::Note | Topic::Error => (colors.selection, icon::INFO),
                };
                ui.horizontal(|ui| {
                    ui.label(
                        RichText::new(player.latest.clock_at(entry.tick).to_string())
                            .small()
                            .weak(),
                    );
                    ui.label(RichText::new(glyph).color(color));
                    if let Some(agent) = &entry.agent {
                        ui.label(RichText::new(shortened(agent)).weak());
                    }
                    if entry.count > 1 {
                        ui.label(RichText::new(format!("{} times:", entry.count)).weak());
                    }
                    ui.add(egui::Label::new(entry.text.replace(['\n', '\t'], "  ")).truncate());
                });
            }
        },
    );

    if let Some((file, line)) = clicked.as_deref().and_then(place_of_error) {
        studio.request(Request::reveal(&file, Some(line), None));
    } else if let Some(error) = clicked {
        if let Some(node) = error.node.as_ref().filter(|node| node.tree != DIALOGUE_TREE) {
            studio.request(Request::reveal(&FileId::tree(&node.tree), None, Some(&node.id)));
        }
        if let Some(script) = &error.script {
            studio.request(Request::reveal(&FileId::script(script), error.line, None));
        }
    }
}
