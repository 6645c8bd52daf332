//! Where the run is to pause, and why it has.

use eframe::egui::{self, RichText, Ui};
use egui_phosphor::regular as icon;

use crate::debug::{Breakpoint, Hit, Trigger};
use crate::editor::command::Command;
use crate::editor::request::Request;
use crate::editor::studio::Studio;
use crate::editor::theme::colors;
use crate::editor::widgets::{banner, icon_button, link, list_row, section};
use crate::editor::{controls, form};
use crate::tree::{FileId, Type};
use crate::words::shown;

pub fn show(ui: &mut Ui, studio: &Studio) {
    egui::ScrollArea::vertical().auto_shrink(false).show(ui, |ui| {
        if let Some(hit) = studio.player.hit.clone() {
            paused(ui, studio, &hit);
        }
        let mut breakpoints = studio.player.breakpoints.clone();
        list(ui, studio, &mut breakpoints.list);
        section(ui, "Pause at");
        ui.add(
            egui::Label::new(
                RichText::new("A node: select it and press F9. A line: click its number.").weak(),
            )
            .wrap(),
        );

        let new = [
            form::adder_from(ui, "event", || studio.names(&Type::Event)).map(Trigger::Event),
            form::adder_from(ui, "key", || studio.names(&Type::Key)).map(Trigger::Change),
            ui.button("Any script error").clicked().then_some(Trigger::Error),
        ];
        for trigger in new.into_iter().flatten() {
            if breakpoints.list.iter().all(|point| point.trigger != trigger) {
                breakpoints.list.push(trigger.into());
            }
        }
        let mut only = breakpoints.only.is_some();
        ui.checkbox(&mut only, "Only for the selected agent");
        breakpoints.only = studio.player.watched.filter(|_| only);
        if breakpoints != studio.player.breakpoints {
            studio.request(Request::SetBreakpoints(breakpoints));
        }
    });
}

fn paused(ui: &mut Ui, studio: &Studio, hit: &Hit) {
    banner(ui, colors(ui).running, |ui| {
        if !hit.stack.is_empty() {
            for command in [Command::StepOver, Command::StepInto, Command::StepOut] {
                controls::icon_button(ui, studio, command);
            }
        }
        ui.label(format!("Paused: {}.", hit.words));
    });
    ui.scope(|ui| {
        ui.spacing_mut().item_spacing.y = 0.0;
        for (index, frame) in hit.stack.iter().enumerate() {
            let words = format!("{}:{} {}", frame.script, frame.line, frame.function);
            if list_row(
                ui,
                index == studio.stack_frame,
                (colors(ui).running, icon::STACK),
                words.trim_end(),
            )
            .clicked()
            {
                studio.request(Request::ShowStackFrame(index));
                studio.request(Request::reveal(
                    &FileId::script(&frame.script),
                    Some(frame.line),
                    None,
                ));
            }
        }
    });
    for (name, value) in hit.stack.get(studio.stack_frame).iter().flat_map(|frame| &frame.variables)
    {
        ui.add(
            egui::Label::new(RichText::new(format!("{name} = {}", shown(value))).monospace())
                .wrap(),
        );
    }
}

fn words_of(studio: &Studio, trigger: &Trigger) -> String {
    let named = |(tree, id): &(String, String)| {
        let node = studio.workspace.tree(tree).and_then(|tree| tree.node(id));
        node.map_or("a node that is gone".to_owned(), |node| format!("“{}”", studio.title_of(node)))
    };
    match trigger {
        Trigger::Enter(key) => format!("Entry of {}", named(key)),
        Trigger::Exit(key) => format!("End of {}", named(key)),
        Trigger::Event(event) => format!("Event {event}"),
        Trigger::Change(key) => format!("Change of {key}"),
        Trigger::Error => "Script error".to_owned(),
        Trigger::Line(script, line) => format!("Line {line} of {script}"),
        Trigger::Said(id) => studio
            .line_with_id(id)
            .map_or("A line that is gone".to_owned(), |(_, line)| format!("“{}”", line.text)),
        Trigger::Reached(file, line) => format!("Line {line} of {file}.yarn"),
    }
}

fn list(ui: &mut Ui, studio: &Studio, points: &mut Vec<Breakpoint>) {
    points.retain_mut(|point| {
        let words = words_of(studio, &point.trigger);
        let row = |ui: &mut Ui| {
            let is_kept = !icon_button(ui, icon::X, &format!("Remove: {words}")).clicked();
            ui.checkbox(&mut point.enabled, "").on_hover_text("On or off");
            match (link(ui, &words).clicked(), &point.trigger) {
                (true, Trigger::Enter((tree, id)) | Trigger::Exit((tree, id))) => {
                    studio.request(Request::reveal_node(tree, id))
                }
                (true, Trigger::Line(script, line)) => {
                    studio.request(Request::reveal(&FileId::script(script), Some(*line), None))
                }
                (true, Trigger::Said(id)) => {
                    if let Some((file, line)) = studio.line_with_id(id) {
                        studio.request(Request::reveal(file, Some(line.number), None))
                    }
                }
                (true, Trigger::Reached(file, line)) => {
                    studio.request(Request::reveal(&FileId::dialogue(file), Some(*line), None))
                }
                _ => {}
            }
            is_kept
        };
        let is_kept = ui.horizontal(row).inner;
        if !matches!(point.trigger, Trigger::Line(..)) {
            ui.push_id(format!("{:?}", point.trigger), |ui| {
                let help =
                    "“The value” is the status, the event's data, the new value, the error or the line's words";
                controls::rows::test(
                    ui,
                    studio,
                    controls::rows::TestField {
                        label: "Only if",
                        help,
                        unset: "always",
                        scope: controls::rows::Scope::Breakpoint,
                    },
                    &mut point.condition,
                );
            });
        }
        is_kept
    });
}
