//! What the window offers while no tree is in view.

use eframe::egui::{self, RichText, Ui};
use egui_phosphor::regular as icon;

use crate::editor::command::Command;
use crate::editor::request::Request;
use crate::editor::studio::Studio;
use crate::editor::theme::colors;
use crate::editor::widgets::{labelled, section};
use crate::project::Contents;

/// The sample that each is made of, its icon, its title and what it shows.
const TEMPLATES: [(&str, &str, &str, &str); 5] = [
    ("guard", icon::SHIELD, "A guard", "Walks his round, looks into noises, and chases you."),
    ("shop", icon::STOREFRONT, "A shopkeeper", "Keeps her hours, and sells to those who can pay."),
    ("smithy", icon::SCROLL, "A fetch quest", "Offered, accepted or declined, and paid once."),
    ("hamlet", icon::CHATS, "A hamlet that talks", "Two quests, each with its own topics in Yarn."),
    ("boss", icon::SKULL, "A boss", "Goes through three phases as its health falls."),
];

pub fn start_page(ui: &mut Ui, studio: &Studio) {
    egui::ScrollArea::vertical().auto_shrink(false).show(ui, |ui| {
        egui::Frame::new().inner_margin(16).show(ui, |ui| {
            ui.set_max_width(ui.available_width().min(520.0));
            ui.label(RichText::new("Pleach").size(24.0));
            ui.weak("Draw what someone does, press Play, and ask why.");
            let folder = studio.workspace.saved.root.display();
            ui.add(
                egui::Label::new(RichText::new(format!("Your files go into {folder}")).weak())
                    .truncate(),
            );
            let is_empty = studio.workspace.saved.is_empty();
            if is_empty {
                section(ui, "Look around");
                let help = "Days, quests, chases and a whole village, ready to play.";
                offer(ui, studio, Contents::Samples, [icon::PLAY, "The samples", help]);
            }
            section(ui, "Start from a template");
            for (name, glyph, title, help) in TEMPLATES {
                offer(ui, studio, Contents::Template(name), [glyph, title, help]);
            }
            section(ui, "Or");
            ui.horizontal_wrapped(|ui| {
                for command in
                    [Command::Tutorial, Command::NewTree, Command::NewScene, Command::OpenProject]
                {
                    super::button(
                        ui,
                        studio,
                        command,
                        egui::Button::new((command.icon(), command.words())),
                    );
                }
                let words = "Make a starter project here";
                if is_empty && labelled(ui.button((icon::PLANT, words)), words).clicked() {
                    studio.request(Request::CreateProject(Contents::Starter));
                }
            });
            if studio.settings.places.len() > 1 {
                section(ui, "Recent projects");
                super::commands::recent_projects(ui, studio);
            }
        });
    });
}

fn offer(ui: &mut Ui, studio: &Studio, contents: Contents, [glyph, title, help]: [&str; 3]) {
    let words = (
        RichText::new(glyph).size(22.0).color(colors(ui).composite),
        RichText::new(title).strong(),
        RichText::new(help).weak(),
        egui::Atom::grow(),
    );
    let button = egui::Button::new(words).truncate().min_size([ui.available_width(), 36.0].into());
    if labelled(ui.add(button), title).clicked() {
        studio.request(Request::CreateProject(contents));
    }
}
