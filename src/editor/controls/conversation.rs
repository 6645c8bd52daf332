//! Naming a node of Yarn, and showing its lines and options.

use eframe::egui::text::{LayoutJob, TextFormat};
use eframe::egui::{self, Ui};
use egui_phosphor::regular as icon;

use crate::Saying;
use crate::editor::form;
use crate::editor::request::Request;
use crate::editor::studio::{Studio, title_for};
use crate::editor::theme::colors;
use crate::editor::widgets::{icon_button, labelled};
use crate::tree::{Type, capitalised};

/// Opens the node with this title, or makes it. An empty title becomes one that is made from `name`.
pub fn button(ui: &mut Ui, studio: &Studio, title: &mut String, name: &str, speaker: &str) {
    let wanted = if title.is_empty() { title_for(name) } else { title.clone() };
    let (glyph, words) = match studio.place_of_conversation(&wanted) {
        Some(_) if title.is_empty() => (icon::PLUS, format!("Use the conversation {wanted}")),
        Some(_) => (icon::ARROW_SQUARE_OUT, format!("Open the conversation {wanted}")),
        None => (icon::PLUS, format!("Write the conversation {wanted}")),
    };
    if icon_button(ui, glyph, &words).clicked() {
        title.clone_from(&wanted);
        studio.request(Request::OpenConversation { title: wanted, speaker: speaker.to_owned() });
    }
}

/// The row for the `dialogue` of the agent or the thing of this name.
pub fn row(ui: &mut Ui, studio: &Studio, title: &mut String, name: &str, speaks: bool) {
    let help = "The node of Yarn that begins when the player interacts with it";
    form::row(ui, "Dialogue", help, |ui| {
        let speaker = if speaks { capitalised(name) } else { String::new() };
        button(ui, studio, title, name, &speaker);
        form::listed(ui, "Dialogue", title, "none", || studio.names(&Type::Dialogue))
    });
}

/// A line's words, after its speaker's name.
pub fn line(ui: &Ui, line: &Saying) -> LayoutJob {
    let format = |color| TextFormat::simple(egui::TextStyle::Body.resolve(ui.style()), color);
    let mut job = LayoutJob::default();
    if let Some(name) = &line.name {
        job.append(&format!("{name}: "), 0.0, format(colors(ui).running));
    }
    job.append(&line.text, 0.0, format(colors(ui).text));
    job
}

/// A button for each option, greyed if it is not available. Gives the number of the one that was clicked.
pub fn options(ui: &mut Ui, options: &[Saying], can_answer: bool) -> Option<usize> {
    let mut picked = None;
    for (option, number) in options.iter().zip(1..) {
        let lock = if option.available { String::new() } else { format!(" {}", icon::LOCK_SIMPLE) };
        let words = format!("{number}. {}", option.text);
        let button = egui::Button::new((format!("{words}{lock}"), egui::Atom::grow())).wrap();
        let button = button.min_size(egui::vec2(ui.available_width(), 0.0));
        let button = ui.add_enabled(option.available && can_answer, button);
        let name = if option.available { words } else { format!("{words} (not available)") };
        if labelled(button, &name).clicked() {
            picked = Some(number);
        }
    }
    picked
}
