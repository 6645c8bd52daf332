//! The rows for hours and transitions.

use eframe::egui::{self, Ui};
use egui_phosphor::regular as icon;

use crate::editor::controls::rows;
use crate::editor::form;
use crate::editor::studio::Studio;
use crate::editor::widgets::{icon_button, labelled, section};
use crate::tree::{DAY_MINUTES, Hour, Node, On, Outcome, TimeOfDay, Transition, WEEKDAYS};

pub fn hours(ui: &mut Ui, hours: &mut Option<[Hour; 2]>) {
    let before =
        [0, 1].map(|end| hours.as_ref().map(|hours| TimeOfDay { minutes: hours[end].minute() }));
    let mut typed = before;
    form::time_or(ui, "From", "The first minute of its hours", "00:00", &mut typed[0]);
    form::time_or(
        ui,
        "Until",
        "It may be before the first, to go past midnight",
        "24:00",
        &mut typed[1],
    );
    if typed != before {
        let minutes = [
            typed[0].map_or(0, |time| time.minutes),
            typed[1].map_or(DAY_MINUTES, |time| time.minutes),
        ];
        *hours = (minutes != [0, DAY_MINUTES]).then(|| minutes.map(Hour::at_minute));
    }
}

pub fn days(ui: &mut Ui, days: &mut Option<Vec<u8>>) {
    ui.horizontal_wrapped(|ui| {
        ui.spacing_mut().item_spacing.x = 1.0;
        ui.spacing_mut().button_padding.x = 3.0;
        for (name, day) in WEEKDAYS.into_iter().zip(1..) {
            let is_on = |day: &u8| days.as_ref().is_none_or(|days| days.contains(day));
            if ui
                .selectable_label(is_on(&day), name)
                .on_hover_text("A run starts on a Monday")
                .clicked()
            {
                *days =
                    Some(Vec::from_iter((1..=7).filter(|other| is_on(other) != (*other == day))))
                        .filter(|days| days.len() < 7);
            }
        }
    });
}

/// Most states take over from none, and show nothing here.
pub fn former_states(ui: &mut Ui, ids: &mut Vec<String>) {
    if !ids.is_empty() {
        section(ui, "Takes over saved games from");
        ids.retain(|id| form::kept(ui, &format!("the state that had the id {id}")));
    }
}

/// `has_endings` is true for a state's own transitions.
pub fn transitions(
    ui: &mut Ui,
    studio: &Studio,
    machine: &Node,
    ways: &mut Vec<Transition>,
    has_endings: bool,
) {
    let heading = if has_endings { "Leads to" } else { "From any state" };
    section(ui, heading);
    let titles = Vec::from_iter(machine.children.iter().map(|state| studio.title_of(state)));
    let states = machine
        .children
        .iter()
        .zip(&titles)
        .map(|(state, title)| ((state.id.clone(), None), title.as_str()));
    let ends = [(Outcome::Success, "the end, well"), (Outcome::Failure, "the end, badly")];
    let targets =
        Vec::from_iter(states.chain(ends.map(|(end, words)| ((String::new(), Some(end)), words))));
    let mut index = 0;
    let mut raised = None;
    ways.retain_mut(|way| {
        index += 1;
        let mut kept = true;
        let mut target = (way.to.clone(), way.end);
        ui.push_id((heading, index), |ui| {
            form::row(ui, "Go to", "The first transition that fits is taken", |ui| {
                kept = !icon_button(ui, icon::X, &format!("Remove transition {index}")).clicked();
                if index > 1
                    && icon_button(ui, icon::ARROW_UP, &format!("Move transition {index} earlier"))
                        .clicked()
                {
                    raised = Some(index - 1);
                }
                form::choice(ui, &mut target, &targets)
            });
            if has_endings || way.on.is_some() {
                let moments = [
                    (None, "at any time"),
                    (Some(On::Success), "once it succeeds"),
                    (Some(On::Failure), "once it fails"),
                    (Some(On::End), "once it ends"),
                ];
                form::row(ui, "Taken", "", |ui| form::choice(ui, &mut way.on, &moments));
            }
            let unset = if way.on.is_some() { "always" } else { "what must be true" };
            rows::test(
                ui,
                studio,
                rows::TestField {
                    label: "If",
                    help: "What must be true for it to be taken",
                    unset,
                    scope: rows::Scope::Node,
                },
                &mut way.when,
            );
            ui.add(egui::Separator::default().spacing(2.0));
        });
        (way.to, way.end) = target;
        kept
    });
    if let Some(index) = raised {
        ways.swap(index - 1, index);
    }
    if labelled(
        ui.small_button(format!("{} transition", icon::PLUS)),
        &format!("Add a transition: {heading}"),
    )
    .clicked()
    {
        let ((to, end), _) = targets[0].clone();
        ways.push(Transition {
            to,
            end,
            on: has_endings.then_some(On::Success),
            ..Transition::default()
        });
    }
}
