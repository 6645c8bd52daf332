//! What belongs to the whole scene.

use eframe::egui::{self, RichText, Ui};
use egui_phosphor::regular as icon;

use super::{events, rules};
use crate::editor::controls::values;
use crate::editor::form;
use crate::editor::request::Request;
use crate::editor::studio::Studio;
use crate::editor::theme::colors;
use crate::editor::widgets::{icon_button, labelled, list_row, section};
use crate::nav::Clock;
use crate::scene::{Answers, Quest, Scene, SceneEdit, Thing, Turns, USUAL_SIZE};
use crate::tree::FileKind;

pub fn show(ui: &mut Ui, studio: &Studio, before: &Scene) {
    let scene = &mut before.clone();
    ui.add(
        egui::Label::new(
            RichText::new(studio.player.scene.as_deref().unwrap_or_default()).heading(),
        )
        .truncate(),
    );
    form::note(ui, &mut scene.note);
    let files =
        |kind| move || studio.workspace.saved.names(kind).map(str::to_owned).collect::<Vec<_>>();
    section(ui, "Map");
    map(ui, scene, files(FileKind::Map));
    section(ui, "Events");
    ui.push_id("events", |ui| events::show(ui, studio, scene));
    ui.push_id("rules", |ui| rules::show(ui, studio, scene));
    cast(ui, studio, scene);

    egui::CollapsingHeader::new("Time and turns").show(ui, |ui| time(ui, scene));
    egui::CollapsingHeader::new("Shared blackboard")
        .show(ui, |ui| values::named(ui, studio, &[], &mut scene.shared, Some("key")));
    egui::CollapsingHeader::new("Server, dialogues and host").show(ui, |ui| {
        quests(ui, scene);
        let answers = [(Answers::First, "the first choice"), (Answers::Random, "any choice")];
        form::row(ui, "Answers", "What an agent picks in a dialogue", |ui| {
            form::choice(ui, &mut scene.answers, &answers)
        });
        form::name(
            ui,
            "Host",
            "A script of stand-ins for your game's own API",
            "none",
            &mut scene.host,
            files(FileKind::Script),
        );
    });
    if scene != before {
        studio.request(Request::EditScene(
            SceneEdit::SetSettings(scene.clone().into()),
            studio.gesture(),
        ));
    }
}

fn map(ui: &mut Ui, scene: &mut Scene, maps: impl Fn() -> Vec<String>) {
    if !scene.map.rows.is_empty() {
        let mut size = scene.size();
        for (label, side) in ["Width", "Height"].into_iter().zip(&mut size) {
            *side = form::committed_as(ui, label, "Cells", &side.to_string(), |typed| {
                typed.parse().ok()
            })
            .unwrap_or(*side);
        }
        if size != scene.size() {
            scene.resize(size);
        }
    } else if scene.map.file.is_empty() && ui.button("Give this open ground a map").clicked() {
        scene.resize(USUAL_SIZE);
    }
    let before = scene.map.file.clone();
    form::name(
        ui,
        "Map file",
        "A Tiled or Moving AI map in assets/maps",
        "none",
        &mut scene.map.file,
        || {
            maps()
                .into_iter()
                .filter(|name| {
                    [".tmx", ".tmj", ".json", ".map"].iter().any(|end| name.ends_with(end))
                })
                .collect()
        },
    );
    if scene.map.file != before {
        scene.map.rows.clear();
    }
    if !scene.map.file.is_empty() && !scene.map.file.ends_with(".map") {
        form::row(ui, "Wall layer", "The layer whose tiles or objects are walls", |ui| {
            form::text(ui, &mut scene.map.walls, "walls")
        });
        form::row(
            ui,
            "Wall property",
            "The property that makes a tile, object or layer a wall",
            |ui| form::text(ui, &mut scene.map.wall_property, "wall"),
        );
        let mut uses_shapes = scene.map.collision_shapes != Some(false);
        form::flag(
            ui,
            &mut uses_shapes,
            "Collision shapes are walls",
            "Those drawn on tiles in Tiled",
        );
        if uses_shapes == (scene.map.collision_shapes == Some(false)) {
            scene.map.collision_shapes = (!uses_shapes).then_some(false);
        }
    }
}

fn cast(ui: &mut Ui, studio: &Studio, scene: &Scene) {
    let lists = [
        ("Agents", &scene.agents, Thing::Agent as fn(usize) -> Thing),
        ("Templates for spawning", &scene.templates, Thing::Template),
    ];
    for (title, agents, thing) in lists {
        section(ui, title);
        for (index, agent) in agents.iter().enumerate().take(200) {
            if list_row(ui, false, (colors(ui).faint, icon::PERSON), &agent.name).clicked() {
                studio.request(Request::SelectThing(Some(thing(index))));
            }
        }
    }
    if labelled(ui.button((icon::PLUS, "Add a template")), "Add a template").clicked() {
        studio
            .request(Request::EditScene(SceneEdit::AddAgent { at: None, trees: Vec::new() }, None));
        crate::editor::widgets::focus_next(ui.ctx(), "Name");
    }
}

fn time(ui: &mut Ui, scene: &mut Scene) {
    let usual = Clock::default();
    form::time(ui, "Starts at", "The time of day", &mut scene.clock.start);
    form::number(ui, "A day", "Seconds", usual.day_seconds, &mut scene.clock.day_seconds);
    let help = "The time of day and the scene's events wait until the conversation is over";
    form::flag(ui, &mut scene.clock.stops_for_talk, "Stop while the player talks", help);
    let mut in_turns = scene.turns.is_some();
    if ui.checkbox(&mut in_turns, "Turn-based").changed() {
        scene.turns = in_turns.then(Turns::default);
        scene.tick = None;
    }
    match &mut scene.turns {
        Some(turns) => {
            let agents = || scene.agents.iter().map(|agent| agent.name.clone()).collect();
            form::name(
                ui,
                "Hero",
                "The others act only after this agent has",
                "none",
                &mut turns.hero,
                agents,
            );
        }
        None => {
            form::number(ui, "A tick", "Seconds", usual.step, &mut scene.tick);
            let help = "The log, the timeline and sweeps show seconds, and not the time of day";
            form::flag(ui, &mut scene.clock.in_seconds, "Count in seconds", help);
        }
    }
}

fn quests(ui: &mut Ui, scene: &mut Scene) {
    let kinds: Vec<String> = scene.all_agents().map(|agent| agent.name.clone()).collect();
    scene.quests.retain(|name, quest| {
        ui.push_id(name, |ui| {
            let kept = !ui
                .horizontal(|ui| {
                    (ui.label(name), icon_button(ui, icon::X, &format!("Remove {name}")))
                        .1
                        .clicked()
                })
                .inner;
            form::name(ui, "Kill", "A name or a tag", "", &mut quest.kill, || kinds.clone());
            let mut count = Some(quest.count);
            form::whole(ui, "Count", "How many", "1", &mut count);
            quest.count = count.unwrap_or(quest.count);
            kept
        })
        .inner
    });
    if let Some(name) = form::adder(ui, "quest") {
        scene.quests.entry(name).or_insert(Quest { count: 1, ..Quest::default() });
    }
}
