//! A dialogue as a script: who says what, the answers below, and under each answer what follows it.

use eframe::egui::{self, Key, KeyboardShortcut, Modifiers, RichText, TextEdit, Ui};
use egui_phosphor::regular as icon;

use super::DetailSubject;
use crate::editor::gestures::{has_room, last_under, random_id};
use crate::editor::request::Request;
use crate::editor::studio::Studio;
use crate::editor::theme::{colors, hue_of, icon_of};
use crate::editor::widgets::{focus_next, icon_button, labelled, link, take_focus};
use crate::project::words::{test_words, value_words};
use crate::tree::{FileKind, Json, Kind, Line, Node, Type, Value};

/// Levels of answers and branches that are shown at once.
const DEEPEST: usize = 12;

/// The name of the parameter that holds what the node says.
pub fn lines_param<'a>(studio: &'a Studio, node: &Node) -> Option<&'a String> {
    let params = studio.workspace.checked.meta(&node.script)?.params();
    params.iter().find(|param| param.of == Type::Lines).map(|param| &param.name)
}

pub(super) fn show(ui: &mut Ui, subject: &DetailSubject) {
    egui::ScrollArea::vertical().auto_shrink(false).show(ui, |ui| {
        part(ui, subject, subject.node, 0);
        ui.weak("Enter starts a new line. {gold} shows the blackboard's gold.");
    });
}

fn part(ui: &mut Ui, subject: &DetailSubject, node: &Node, depth: usize) {
    let studio = subject.studio;
    ui.push_id(&node.id, |ui| {
        let param = lines_param(studio, node).filter(|_| depth < DEEPEST);
        if let Some(guard) = node.guard().filter(|_| node.kind != Kind::Condition && depth > 0) {
            ui.colored_label(colors(ui).condition, format!("only if {}", test_words(guard)));
        }
        match param {
            Some(param) => lines(ui, subject, node, param),
            None if node.kind == Kind::Sequence && depth < DEEPEST => {
                for child in &node.children {
                    part(ui, subject, child, depth);
                }
                return;
            }
            None => {
                // What is done and not said reads as a stage direction.
                if link(
                    ui,
                    RichText::new(format!("{} {}", icon_of(node), studio.title_of(node)))
                        .italics()
                        .weak(),
                )
                .clicked()
                {
                    subject.select(node);
                }
            }
        }
        if node.kind != Kind::Choice && !node.children.is_empty() && depth < DEEPEST {
            ui.indent("below", |ui| {
                for child in &node.children {
                    part(ui, subject, child, depth + 1);
                }
            });
        }
        if node.kind == Kind::Choice && depth < DEEPEST {
            for (index, child) in node.children.iter().enumerate() {
                ui.push_id(&child.id, |ui| answer(ui, subject, node, index, depth));
            }
            if labelled(
                ui.small_button(format!("{} answer", icon::PLUS)),
                &format!("Add an answer to {}", studio.title_of(node)),
            )
            .clicked()
            {
                focus_next(ui.ctx(), (&node.id, node.children.len()));
                subject.add(
                    node,
                    "",
                    Node {
                        option: Some(Value::plain(format!("Answer {}", node.children.len() + 1))),
                        ..Node::default()
                    },
                );
            }
        }
    });
}

/// A text of several rows in which Enter is free for the next line, and Shift+Enter breaks this one.
fn words_field(
    ui: &mut Ui,
    subject: &DetailSubject,
    id: egui::Id,
    words: &mut String,
    name: &str,
) -> egui::Response {
    let field = TextEdit::multiline(words)
        .id(id)
        .return_key(KeyboardShortcut::new(Modifiers::SHIFT, Key::Enter));
    let response = ui.add(
        field.desired_rows(1).desired_width(ui.available_width() - 30.0).hint_text("What is said"),
    );
    ui.ctx().accesskit_node_builder(response.id, |node| node.set_label(name));
    if response.has_focus() {
        subject.studio.ask_to_activate(FileKind::Tree);
    }
    response
}

fn is_entered(field: &egui::Response) -> bool {
    field.has_focus()
        && field.ctx.input(|input| input.key_pressed(Key::Enter) && !input.modifiers.shift)
}

/// An empty line, which will have the keyboard.
fn new_line(ui: &Ui, who: String) -> Line {
    let id = format!("l{}", random_id());
    focus_next(ui.ctx(), &id);
    Line { id, who, ..Line::default() }
}

fn lines(ui: &mut Ui, subject: &DetailSubject, node: &Node, param: &str) {
    let before = match node.params.get(param) {
        Some(Value::Expr(lua) | Value::Live(lua)) => {
            return drop(ui.weak(format!("Its lines are worked out: {lua}")));
        }
        given => Line::all_in(given.and_then(Value::as_plain).unwrap_or(&Json::Null)),
    };
    let npc = node.params.get("npc").map_or("the other".to_owned(), value_words);
    let mut lines = before.clone();
    let mut added = None;
    let mut removed = None;
    let base = ui.id();
    for (index, line) in lines.iter_mut().enumerate() {
        ui.horizontal_top(|ui| {
            let speaker = if line.who.is_empty() { npc.clone() } else { line.who.clone() };
            let name = RichText::new(&speaker)
                .color(hue_of(ui.ctx(), &speaker).lerp_to_gamma(colors(ui).text, 0.35))
                .strong();
            let combo = egui::ComboBox::from_id_salt(("who", index))
                .width(76.0)
                .truncate()
                .selected_text(name);
            let combo = ui.allocate_ui(egui::vec2(84.0, 20.0), |ui| {
                combo.show_ui(ui, |ui| {
                    let agents = subject
                        .studio
                        .scenery()
                        .figures
                        .iter()
                        .take(200)
                        .map(|figure| (&*figure.name, &*figure.name));
                    for (who, words) in [("", npc.as_str()), ("me", "me")]
                        .into_iter()
                        .chain(agents.filter(|(name, _)| *name != npc))
                    {
                        ui.selectable_value(&mut line.who, who.to_owned(), words);
                    }
                })
            });
            labelled(combo.inner.response, &format!("Speaker of line {}", index + 1));
            let field = words_field(
                ui,
                subject,
                base.with(index),
                &mut line.text,
                &format!("Line {}", index + 1),
            );
            take_focus(&field, &line.id);
            if is_entered(&field) {
                added = Some(index + 1);
            }
            if icon_button(ui, icon::X, &format!("Remove line {}", index + 1)).clicked() {
                removed = Some(index);
            }
        });
    }
    if lines.is_empty()
        && labelled(ui.small_button(format!("{} line", icon::PLUS)), "Add a line").clicked()
    {
        added = Some(0);
    }
    if let Some(index) = removed {
        lines.remove(index);
    }
    if let Some(index) = added {
        let who = index.checked_sub(1).map(|above| lines[above].who.clone()).unwrap_or_default();
        lines.insert(index, new_line(ui, who));
    }
    if lines != before {
        let mut changed = node.clone();
        changed.params.insert(param.to_owned(), Value::Plain(Line::list(lines)));
        subject.studio.ask_to_set(changed);
    }
}

fn answer(ui: &mut Ui, subject: &DetailSubject, choice: &Node, index: usize, depth: usize) {
    let before: &Node = &choice.children[index];
    let mut answer = before.clone();
    ui.horizontal_top(|ui| {
        let color =
            if subject.is_current(before) { colors(ui).running } else { colors(ui).composite };
        let arrow = ui.add(egui::Button::selectable(
            subject.is_selected(before),
            RichText::new(icon::ARROW_ELBOW_DOWN_RIGHT).color(color),
        ));
        if crate::editor::widgets::described(arrow, "Select this answer, to give it a guard")
            .clicked()
        {
            subject.select(before);
        }
        if let Some(Value::Expr(lua)) = &mut answer.option {
            return drop(crate::editor::controls::expression(ui, subject.studio, "Answer", lua));
        }
        let mut words = before
            .option
            .as_ref()
            .and_then(|option| option.as_plain()?.as_str())
            .unwrap_or_default()
            .to_owned();
        let name = format!("Answer {words}");
        let field = words_field(ui, subject, ui.id().with("words"), &mut words, &name);
        take_focus(&field, (&choice.id, index));
        if is_entered(&field) {
            field.surrender_focus();
        }
        if field.changed() {
            answer.option = Some(Value::plain(words));
        }
    });
    if answer != *before {
        subject.studio.ask_to_set(answer);
    }
    ui.indent("follows", |ui| {
        part(ui, subject, before, depth + 1);
        if before.kind == Kind::Sequence
            && has_room(before)
            && (before.children.is_empty() || subject.is_selected(before))
        {
            ui.horizontal(|ui| {
                for (words, kind, script) in
                    [("reply", Kind::Action, "std/talk_to"), ("question", Kind::Choice, "std/ask")]
                {
                    if labelled(
                        ui.small_button(format!("{} {words}", icon::PLUS)),
                        &format!("Add a {words} to {}", subject.studio.title_of(before)),
                    )
                    .clicked()
                    {
                        let line = Value::Plain(Line::list([new_line(ui, String::new())]));
                        let npc =
                            choice.params.get("npc").map(|npc| ("npc".to_owned(), npc.clone()));
                        let params = npc.into_iter().chain([("lines".to_owned(), line)]).collect();
                        let node =
                            Node { kind, script: script.to_owned(), params, ..Node::default() };
                        subject
                            .studio
                            .request(Request::AddNodes(vec![node], Some(last_under(before))));
                    }
                }
            });
        }
    });
}
