//! The selected agent: what it is doing and knows now.

use eframe::egui::{RichText, Ui};
use egui_phosphor::regular as icon;

use crate::QuestStatus;
use crate::debug::{Figure, Watched};
use crate::editor::command::Command;
use crate::editor::controls::{plot_button, values};
use crate::editor::form;
use crate::editor::request::Request;
use crate::editor::studio::Studio;
use crate::editor::theme::colors;
use crate::editor::widgets::{hint, icon_button, list_row, rounded, section, shortened};
use crate::explore::Input;
use crate::scene::{DIALOGUE_TREE, Thing};
use crate::tree::{FileId, FileKind, Hour, Json, Param, Type};

pub fn show(ui: &mut Ui, studio: &Studio) {
    eframe::egui::ScrollArea::vertical().auto_shrink(false).show(ui, |ui| inside(ui, studio));
}

fn inside(ui: &mut Ui, studio: &Studio) {
    let snapshot = studio.player.snapshot.clone();
    let Some(figure) =
        snapshot.figures.iter().find(|figure| Some(figure.id) == studio.player.watched)
    else {
        return hint(ui, "Click an agent in the preview to look inside.");
    };
    ui.horizontal_wrapped(|ui| {
        ui.strong(shortened(&figure.name));
        if studio.player.game.is_none() {
            let health = rounded(figure.health.0);
            ui.weak(format!("at {:.1}, {:.1} · health {health}", figure.at.x, figure.at.y));
        }
    });
    if let Some(watched) = studio.watched().filter(|watched| watched.id == figure.id).cloned() {
        live(ui, studio, &figure.name, &watched);
    }
    if studio.player.game.is_none() {
        items(ui, studio, figure);
        journal(ui, studio, figure);
        hour(ui, studio);
    }
    if let Some(shared) = snapshot.shared.as_object().filter(|shared| !shared.is_empty()) {
        section(ui, "Shared");
        for (key, value) in shared.iter().take(MOST_KEYS) {
            ui.add(
                eframe::egui::Label::new(format!("{key} is {}", crate::words::data_words(value)))
                    .truncate(),
            );
        }
    }
    ui.add_space(8.0);
    if let Some(index) = studio.scene().and_then(|scene| scene.entry_of(figure.id))
        && studio.player.game.is_none()
        && ui.button("Change it in the scene").clicked()
    {
        studio.request(Request::Run(Command::EditScene));
        studio.request(Request::SelectThing(Some(Thing::Agent(index))));
    }
}

const MOST_KEYS: usize = 200;

fn items(ui: &mut Ui, studio: &Studio, figure: &Figure) {
    section(ui, "Carries");
    let set = |item: &str, count| {
        let agent = figure.name.to_string();
        studio.request(Request::Input(Input::SetItem { agent, item: item.to_owned(), count }));
    };
    for (item, count) in figure.belongings.items.iter().take(MOST_KEYS) {
        let parse = |text: &str| text.parse().ok().filter(|count| *count <= 1_000_000_000);
        let help = "Type a count to try it in this run";
        if let Some(count) = form::committed_as(ui, item, help, &count.to_string(), parse) {
            set(item, count);
        }
    }
    form::row(ui, "Give an item", "It gets one, in this run", |ui| {
        let names = || {
            let mut names = studio.names(&Type::Item);
            names.retain(|item| !figure.belongings.items.contains_key(item));
            names
        };
        if let Some(item) = form::pick(ui, "an item to give", names) {
            set(&item, 1);
        }
        ui.response()
    });
}

fn journal(ui: &mut Ui, studio: &Studio, figure: &Figure) {
    let journal = &figure.belongings.journal;
    let quests = &studio.workspace.checked.story.quests;
    if journal.is_empty() && quests.is_empty() {
        return;
    }
    section(ui, "Journal");
    let set = |quest: &str, status| {
        let agent = figure.name.to_string();
        let input =
            Input::SetQuest { agent, quest: quest.to_owned(), status, stage: String::new() };
        studio.request(Request::Input(input));
    };
    let statuses = QuestStatus::ALL.map(|status| (status, status.word()));
    for entry in journal.iter().take(MOST_KEYS) {
        let mut status = entry.status;
        form::row(ui, &entry.quest, "Pick a status to try it in this run", |ui| {
            form::choice(ui, &mut status, &statuses)
        });
        if status != entry.status {
            set(&entry.quest, status);
        }
    }
    let others = Vec::from_iter(
        quests.iter().filter(|quest| figure.belongings.entry(quest).is_none()).cloned(),
    );
    if !others.is_empty() {
        form::row(ui, "Add a quest", "It becomes active, in this run", |ui| {
            if let Some(quest) = form::pick(ui, "a quest to add", || others) {
                set(&quest, QuestStatus::Active);
            }
            ui.response()
        });
    }
}

fn hour(ui: &mut Ui, studio: &Studio) {
    if studio.player.latest.clock.in_seconds {
        return;
    }
    section(ui, "Clock");
    let parse = |text: &str| {
        let data =
            text.replace(',', ".").parse().map_or_else(|_| text.into(), crate::tree::json::number);
        Hour::try_from(data).ok()
    };
    let help = "Type an hour, such as 18:30. Time passes at once until it comes, and nobody moves meanwhile";
    if let Some(hour) = form::committed_as(ui, "Skip to the hour", help, "", parse) {
        studio.request(Request::Input(Input::SetHour(hour)));
    }
}

fn live(ui: &mut Ui, studio: &Studio, name: &str, watched: &Watched) {
    section(ui, "Blackboard");
    for (key, value) in watched.bb.as_object().into_iter().flatten().take(MOST_KEYS) {
        let value = &value
            .as_f64()
            .and_then(|number| crate::tree::json::parse(&rounded(number)).ok())
            .unwrap_or(value.clone());
        let mut edited = value.clone();
        let row = form::row(ui, key, "Type a value to try it in this run", |ui| {
            plot_button(ui, studio, key, value.is_number());
            values::plain(ui, studio, &Param::default(), &mut edited)
        });
        if row.changed() && edited != *value && !edited.is_null() {
            studio.request(Request::Input(Input::SetKey {
                agent: name.to_owned(),
                key: key.clone(),
                value: edited,
            }));
        }
    }
    if watched.bb.as_object().is_some_and(|keys| keys.is_empty()) {
        ui.weak("Nothing on it yet.");
    }

    section(ui, "Brains");
    let trees = Vec::from_iter(watched.trees.iter().filter(|(tree, _)| tree != DIALOGUE_TREE));
    if trees.is_empty() {
        ui.weak("It runs no tree. Click another agent to light its path.");
    }
    for (tree, status) in trees {
        let is_waiting =
            studio.workspace.tree(tree).is_some_and(|document| watched.is_waiting(tree, document));
        let (glyph, words) = if is_waiting {
            ((colors(ui).faint, icon::HOURGLASS_MEDIUM), "waiting")
        } else {
            (colors(ui).of_status(*status), status.as_str())
        };
        if list_row(ui, false, glyph, &format!("{tree}: {words}")).clicked() {
            studio.request(Request::Open(FileId::tree(tree)));
            studio.request(Request::Activate(FileKind::Scene));
        }
    }
    ui.add(
        eframe::egui::Label::new(RichText::new(watched.doing.join(", ")).color(colors(ui).running))
            .wrap(),
    );

    if studio.player.is_recording() {
        return;
    }
    section(ui, "Try an event");
    let id = ui.id().with("event");
    let mut event = ui.data(|data| data.get_temp::<Json>(id)).unwrap_or_default();
    form::row(ui, "Event", "The agent hears it in the next tick", |ui| {
        if icon_button(ui, icon::PAPER_PLANE_RIGHT, "Send the event").clicked()
            && let Some(event) = event.as_str()
        {
            studio.request(Request::Input(Input::Send {
                agent: name.to_owned(),
                event: event.to_owned(),
                data: Json::Null,
            }));
        }
        values::plain(
            ui,
            studio,
            &Param { name: "an event".to_owned(), of: Type::Event, ..Param::default() },
            &mut event,
        )
    });
    ui.data_mut(|data| data.insert_temp(id, event));
}
