//! The fields of the scene that is being edited, or of the thing that is selected in it.

mod agent;
mod events;
mod props;
mod rules;
mod settings;

use eframe::egui::{self, RichText, Ui};
use egui_phosphor::regular as icon;

use crate::editor::command::Command;
use crate::editor::controls;
use crate::editor::form;
use crate::editor::request::Request;
use crate::editor::studio::Studio;
use crate::editor::widgets::section;
use crate::project::renaming::Renaming;
use crate::scene::{Location, Scene, SceneEdit, Thing};

pub fn show(ui: &mut Ui, studio: &Studio) {
    match (studio.scene(), studio.thing()) {
        (Some(scene), Some(thing)) => fields(ui, studio, scene, thing),
        (Some(scene), None) => settings::show(ui, studio, scene),
        (None, _) => {}
    }
}

fn fields(ui: &mut Ui, studio: &Studio, scene: &Scene, thing: Thing) {
    let edit = |edit| studio.request(Request::EditScene(edit, studio.gesture()));
    let (glyph, title) = match thing {
        Thing::Agent(_) => (icon::PERSON, "Agent"),
        Thing::Template(_) => (icon::PERSON, "Template"),
        Thing::Place(_) => (icon::MAP_PIN, "Place"),
        Thing::Route(_) => (icon::PATH, "Route"),
        Thing::Waypoint(_) => (icon::GRAPH, "Waypoint"),
        Thing::Zone(_) => (icon::SELECTION, "Zone"),
        Thing::Door(_) => (icon::DOOR, "Door"),
        Thing::Item(_) => (icon::PLANT, "Item"),
        Thing::Usable(_) => (icon::BED, "Thing to use"),
    };
    ui.horizontal(|ui| {
        ui.heading(format!("{glyph} {title}"));
        ui.with_layout(egui::Layout::right_to_left(egui::Align::Center), |ui| {
            for command in [Command::SceneSettings, Command::RemoveThing] {
                controls::icon_button(ui, studio, command);
            }
        });
    });
    let name = scene.name_of(&thing).cloned().unwrap_or_default();
    let new_name = form::committed(ui, "Name", "What trees and scripts call it", &name);
    let help = |ui: &mut Ui, words: &str| drop(ui.label(RichText::new(words).weak()));
    match &thing {
        Thing::Agent(_) | Thing::Template(_) => {
            let whom = scene
                .all_agents()
                .flat_map(|agent| agent.tags.iter().chain([&agent.name]))
                .cloned()
                .collect();
            let Some(before) = scene.agent(&thing) else { return };
            let mut agent = before.clone();
            agent::show(ui, studio, &mut agent, &whom);
            if agent != *before {
                edit(SceneEdit::SetAgent(thing.clone(), agent.into()));
            }
        }
        Thing::Place(_) => {
            help(ui, "Pick it as a node's target. What stands on it follows when it is moved.")
        }
        Thing::Zone(_) => help(
            ui,
            "Agents hear ZoneEnter and ZoneExit. Drag its middle to move it, and its corner to size it.",
        ),
        Thing::Door(name) => {
            let was_shut = scene.doors.get(name).is_some_and(|door| door.shut);
            let mut shut = was_shut;
            form::flag(ui, &mut shut, "Shut at the start", "A shut door is a wall");
            if shut != was_shut {
                edit(SceneEdit::SetDoor { name: name.clone(), shut });
            }
        }
        Thing::Item(name) => {
            if let Some(change) = props::item(ui, studio, name, &scene.items) {
                edit(change);
            }
        }
        Thing::Usable(name) => {
            if let Some(change) = props::usable(ui, studio, name, &scene.things) {
                edit(change);
            }
        }
        Thing::Route(name) => {
            help(ui, "With the route tool, each click adds a stop. Escape ends the route.");
            section(ui, "Stops");
            let stops = scene.routes.get(name).map_or(&[][..], Vec::as_slice);
            for (index, stop) in stops.iter().enumerate() {
                let number = index + 1;
                let words = match stop {
                    Location::Place(place) => format!("{number}. {place}"),
                    Location::Point([x, y]) => format!("{number}. {x}, {y}"),
                };
                if !form::kept(ui, &words) && stops.len() > 1 {
                    edit(SceneEdit::RemoveStop { route: name.clone(), index });
                }
            }
        }
        Thing::Waypoint(name) => {
            help(
                ui,
                "With the waypoint tool, click another to link or unlink it, or the ground to add the next.",
            );
            section(ui, "Links");
            for other in scene.waypoints.keys().filter(|other| scene.are_linked(name, other)) {
                if !form::kept(ui, other) {
                    edit(SceneEdit::ToggleLink { from: other.clone(), to: name.clone() });
                }
            }
        }
    }
    if let Some(new) = new_name {
        let in_scene = SceneEdit::Rename(thing.clone(), new.clone());
        match thing.sort() {
            Some(sort) => studio.request(Request::Rename(
                Renaming { sort, old: name, new, tree: None },
                Some(in_scene),
            )),
            None => edit(in_scene),
        }
    }
}
