//! A scene's rules and surprises, and the ones that Pleach suggests.

use eframe::egui::{self, Response, Ui};
use egui_phosphor::regular as icon;

use crate::editor::controls::{rows, values};
use crate::editor::form;
use crate::editor::studio::Studio;
use crate::editor::widgets::{focus_next, icon_button, labelled, section, take_focus};
use crate::nav::Clock;
use crate::scene::{Count, Rule, Scene, Surprise};
use crate::tree::{FileKind, Param, Type};

const MOST_SUGGESTED: usize = 30;

/// Shows each of `all` under its words, and then a menu of `kinds` to add, with the `suggested` ones first.
/// `fields` returns the field that a new one must have filled in, which gets the keyboard.
fn list<T: Clone>(
    ui: &mut Ui,
    noun: &str,
    all: &mut Vec<T>,
    words: fn(&T) -> String,
    (suggested, kinds): (impl FnOnce() -> Vec<T>, &[(&str, T)]),
    mut fields: impl FnMut(&mut Ui, &mut T) -> Option<Response>,
) {
    let opened = ui.id().with((noun, "opened"));
    let mut number = 0;
    let newest = ui.data_mut(|data| data.remove_temp::<usize>(opened));
    all.retain_mut(|one| {
        number += 1;
        let title = egui::WidgetText::from(words(one)).into_galley(
            ui,
            Some(egui::TextWrapMode::Wrap),
            ui.available_width() - 30.0,
            egui::TextStyle::Button,
        );
        let header = egui::CollapsingHeader::new(title)
            .id_salt((noun, number))
            .open((newest == Some(number)).then_some(true));
        let body = |ui: &mut Ui| {
            if let Some(field) = fields(ui, one) {
                take_focus(&field, (noun, number));
            }
            !icon_button(ui, icon::TRASH, &format!("Remove {noun} {number}")).clicked()
        };
        header.show(ui, body).body_returned.unwrap_or(true)
    });
    let name = format!("Add a {noun}");
    let menu = ui.menu_button((icon::PLUS, name.as_str()), |ui| {
        ui.set_max_width(320.0);
        let suggested = suggested();
        if !suggested.is_empty() {
            section(ui, "Suggested");
        }
        let wrapped = |ui: &mut Ui, words: &str| ui.add(egui::Button::new(words).wrap()).clicked();
        all.extend(
            suggested.iter().take(MOST_SUGGESTED).filter(|one| wrapped(ui, &words(one))).cloned(),
        );
        if suggested.len() > 1 && ui.button("All of these").clicked() {
            all.extend(suggested.into_iter().take(MOST_SUGGESTED));
        }
        section(ui, "Your own");
        if let Some((_, blank)) = kinds.iter().filter(|(words, _)| wrapped(ui, words)).last() {
            all.push(blank.clone());
            focus_next(ui.ctx(), (noun, all.len()));
            ui.data_mut(|data| data.insert_temp(opened, all.len()));
        }
    });
    labelled(menu.response, &name);
}

pub fn show(ui: &mut Ui, studio: &Studio, scene: &mut Scene) {
    let before = scene.clone();
    let suggestions = || studio.workspace.edited().suggestions(&studio.workspace.checked, &before);
    let agents = || Vec::from_iter(before.all_agents().map(|agent| agent.name.clone()));
    let hero = before.agents.iter().max_by_key(|agent| (agent.player, !agent.trees.is_empty()));
    let agent = hero.map(|hero| hero.name.clone()).unwrap_or_default();
    let blank = || Some(String::new());

    section(ui, "Rules");
    let rule = Rule { agent: agent.clone(), ..Rule::default() };
    let farming = |count| Rule { no_farming: Some(count), ..rule.clone() };
    let kinds = [
        ("A quest can always be finished", Rule { quest: blank(), ..rule.clone() }),
        ("An item cannot be farmed", farming(Count::Item(String::new()))),
        ("A number cannot be farmed", farming(Count::Key(String::new()))),
        ("Something is always true", Rule { always: blank(), ..rule.clone() }),
        ("Something comes true in time", Rule { eventually: blank(), ..rule.clone() }),
        (
            "A tree succeeds in time",
            Rule {
                succeeds: Some(
                    hero.and_then(|hero| hero.trees.first().cloned()).unwrap_or_default(),
                ),
                ..rule.clone()
            },
        ),
        ("The server is told something only so often", Rule { notifies: blank(), ..rule }),
    ];
    let day = before.clock.day_seconds.unwrap_or(Clock::default().day_seconds);
    list(
        ui,
        "rule",
        &mut scene.rules,
        Rule::words,
        (|| suggestions().rules, &kinds),
        |ui, rule| {
            form::name(ui, "Agent", "Whom the rule is about", "the scene", &mut rule.agent, agents);
            rule_fields(ui, studio, rule, day)
        },
    );

    section(ui, "Surprises, for proofs");
    let surprise = Surprise { to: agent, ..Surprise::default() };
    let kinds = [
        ("An event comes", Surprise { event: blank(), ..surprise.clone() }),
        ("A key changes", Surprise { set: Some(Default::default()), ..surprise }),
        ("An agent is gone", Surprise { remove: blank(), ..Surprise::default() }),
    ];
    list(
        ui,
        "surprise",
        &mut scene.surprises,
        Surprise::words,
        (|| suggestions().surprises, &kinds),
        |ui, surprise| {
            form::flag(ui, &mut surprise.again, "Again", "It may come any number of times");
            if let Some(event) = &mut surprise.event {
                let name = form::name(ui, "Event", "What trees hear", "its name", event, || {
                    studio.names(&Type::Event)
                });
                form::name(ui, "To", "Who hears it", "everyone", &mut surprise.to, agents);
                form::row(ui, "Data", "What comes with it", |ui| {
                    values::plain(ui, studio, &Param::default(), &mut surprise.data)
                });
                values::parts(ui, studio, "Data", &Type::Table, &mut surprise.data);
                Some(name)
            } else if let Some(set) = &mut surprise.set {
                form::name(
                    ui,
                    "Whose",
                    "Whose blackboard changes",
                    "the shared one",
                    &mut surprise.to,
                    agents,
                );
                values::named(ui, studio, &[], set, Some("key"));
                None
            } else {
                let agent = surprise.remove.as_mut()?;
                Some(form::name(
                    ui,
                    "Agent",
                    "Who is taken out of the scene",
                    "its name",
                    agent,
                    agents,
                ))
            }
        },
    );
}

fn rule_fields(ui: &mut Ui, studio: &Studio, rule: &mut Rule, day: f64) -> Option<Response> {
    for (label, lua) in [("Always", &mut rule.always), ("In time", &mut rule.eventually)] {
        let purpose = rows::TestField {
            label,
            help: "It is tested after each tick",
            unset: "what must be true",
            scope: rows::Scope::Rule,
        };
        if let Some(lua) = lua {
            rows::test(ui, studio, purpose, lua);
        }
    }
    if let Some(tree) = &mut rule.succeeds {
        let trees = || studio.workspace.saved.names(FileKind::Tree).map(str::to_owned).collect();
        form::name(ui, "Tree", "Its root must succeed", "its name", tree, trees);
    }
    if rule.has_deadline() {
        form::number(ui, "Within", "Seconds from the start", day, &mut rule.within);
    }
    let message = rule.notifies.as_mut().map(|message| {
        let messages = || {
            let trees = studio
                .workspace
                .saved
                .names(FileKind::Tree)
                .filter_map(|name| studio.workspace.tree(name));
            let sent = trees
                .flat_map(|tree| tree.nodes_and_services())
                .filter_map(|node| node.params.get("message")?.as_plain()?.as_str());
            std::collections::BTreeSet::from_iter(sent).into_iter().map(str::to_owned).collect()
        };
        let name =
            form::name(ui, "Message", "What the server is told", "its name", message, messages);
        form::whole(ui, "At most", "So many times", "1", &mut rule.at_most);
        name
    });
    let quest = rule.quest.as_mut().map(|quest| {
        let quests = || studio.names(&Type::Quest);
        let name = form::name(ui, "Quest", "Only a proof judges this", "its name", quest, quests);
        form::flag(
            ui,
            &mut rule.optional,
            "Optional",
            "The player may turn it down or fail it for good",
        );
        name
    });
    let count = rule.no_farming.as_mut().map(|count| {
        let (label, of, name) = match count {
            Count::Item(item) => ("Item", Type::Item, item),
            Count::Key(key) => ("Key", Type::Key, key),
        };
        form::name(ui, label, "Only a proof judges this", "its name", name, || studio.names(&of))
    });
    form::row(ui, "Call it", "What reports call the rule", |ui| {
        form::text(ui, &mut rule.name, "what it asks for")
    });
    message.or(quest).or(count)
}
