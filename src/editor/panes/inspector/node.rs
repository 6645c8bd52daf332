//! One node's fields.

use eframe::egui::{RichText, TextWrapMode, Ui};
use egui_phosphor::regular as icon;

use super::overrides::{self, Marks};
use super::{inputs, role, services};
use crate::analysis::curve::Curve;
use crate::editor::command::Command;
use crate::editor::controls::rows;
use crate::editor::controls::values;
use crate::editor::form;
use crate::editor::gestures;
use crate::editor::request::Request;
use crate::editor::request::{DialogRequest, NewFilePurpose};
use crate::editor::studio::Studio;
use crate::editor::theme::{colors, icon_of};
use crate::editor::widgets::{banner, focus, icon_button, section};

use crate::tree::{
    Arity, Field, FileId, FileKind, Kind, Mode, Node, Outcome, Param, Preset, Tree, Type, Until,
};

pub fn show(ui: &mut Ui, studio: &Studio, tree: &Tree, before: &Node, renames: bool) {
    let mut node = before.clone();
    let checked = studio.workspace.checked.clone();
    let preset = Preset::of(before);
    let meta = checked.meta(&before.script);
    let count = studio.selection().len();
    if count > 1 {
        banner(ui, colors(ui).selection, |ui| {
            ui.label(format!(
                "{count} nodes are selected. An edit changes each that has the field."
            ));
        });
    }
    ui.horizontal(|ui| {
        ui.style_mut().wrap_mode = Some(TextWrapMode::Truncate);
        ui.label(RichText::new(icon_of(before)).size(18.0).color(colors(ui).of_kind(before.kind)));
        ui.heading(
            meta.map(|meta| meta.title.as_str())
                .filter(|title| !title.is_empty() && before.kind.spec().acts)
                .unwrap_or(preset.title),
        );
    });
    let own_help = meta
        .map(|meta| meta.help.as_str())
        .filter(|help| !help.is_empty() && before.kind.arity() == Arity::None);
    ui.label(RichText::new(own_help.unwrap_or(preset.help)).weak());
    overrides::origin(ui, studio, before);
    let marks = Marks { studio, node: Some(&before.id) };

    let unnamed = studio.title_of(&Node { name: String::new(), ..before.clone() });
    let name = marks.around(ui, &["name"], |ui| {
        form::row(ui, "Name", "What its card says", |ui| form::text(ui, &mut node.name, &unnamed))
    });
    if renames {
        focus(ui.ctx(), name.id, 0..node.name.chars().count());
    }
    inputs::params(ui, marks, &mut node);
    for field in before
        .kind
        .spec()
        .fields
        .iter()
        .filter(|field| before.reads(**field) || before.has(**field))
    {
        match field {
            Field::Args => inputs::args(ui, marks, &mut node),
            _ => marks
                .around(ui, &[field.word()], |ui| field_row(ui, studio, &mut node, before, *field)),
        }
    }
    // A role that has no effect is shown too, so that it can be cleared.
    let parent = tree.parent(&node.id);
    for field in Field::ROLE
        .into_iter()
        .filter(|field| before.has(*field) || parent.is_some_and(|parent| parent.reads(*field)))
    {
        let reader = parent.unwrap_or(before);
        marks.around(ui, &[field.word()], |ui| field_row(ui, studio, &mut node, reader, field));
    }

    section(ui, "When it runs");
    let help = "If this is false, the node is skipped, and a condition fails";
    let when = rows::TestField { label: "When", help, unset: "always", scope: rows::Scope::Node };
    marks.around(ui, &["when"], |ui| rows::test(ui, studio, when, &mut node.when));
    let chance = Param {
        name: "Chance".to_owned(),
        default: 1.into(),
        min: Some(0.0),
        max: Some(1.0),
        ..number("The odds that it runs when it is tried: 0.25 is one time in four")
    };
    marks.around(ui, &["chance"], |ui| {
        values::value(ui, studio, "Chance", &chance, &mut node.chance)
    });
    marks.around_each(ui, &["recheck", "uninterruptible", "required", "disabled"], |ui| {
        ui.horizontal_wrapped(|ui| flags(ui, &mut node));
    });
    if node.kind != Kind::Condition || !node.services.is_empty() {
        marks.around(ui, &["services"], |ui| services::show(ui, studio, &mut node.services));
    }
    section(ui, "What it is");
    kind(ui, &mut node);
    let script = node.script.clone();
    marks.around(ui, &["script"], |ui| {
        reference(ui, studio, FileKind::Script, &before.id, &mut node.script)
    });
    if node.script != script && checked.meta(&node.script).is_some_and(|meta| meta.params.is_some())
    {
        node.params.retain(|name, _| {
            checked.meta(&node.script).and_then(|meta| meta.param(name)).is_some()
        });
        studio.fill_in_quest(&mut node);
    }
    if node.kind.spec().acts
        && node.script.is_empty()
        && ui.button("Write a new script for it…").clicked()
    {
        studio.ask(DialogRequest::NewFile(
            FileKind::Script,
            String::new(),
            NewFilePurpose::For(node.id.clone()),
        ));
    }
    section(ui, "Note");
    marks.around(ui, &["note"], |ui| form::note(ui, &mut node.note));

    if node != *before {
        studio.ask_to_set_selection(before, node);
    }
}

fn flags(ui: &mut Ui, node: &mut Node) {
    if node.kind != Kind::Condition {
        let help = "Keep testing its guard while it runs, and break it off once that is false";
        form::flag(ui, &mut node.recheck, "Recheck", help);
        let help = "While it runs, nothing above it breaks it off but a timeout, a parallel's end or death";
        form::flag(ui, &mut node.uninterruptible, "Uninterruptible", help);
        form::flag(ui, &mut node.required, "Required", "Fail where it would be skipped");
    }
    form::flag(ui, &mut node.disabled, "Disabled", "Always skip it");
}

/// A repeat that is given a list counts its rounds by that, and needs a key for the items.
fn each(ui: &mut Ui, studio: &Studio, node: &mut Node) {
    let had_list = node.each.is_some();
    let list = Param {
        of: Type::Table,
        help: "A list; it runs once for each item".to_owned(),
        ..Param::default()
    };
    values::value(ui, studio, "For each", &list, &mut node.each);
    match (had_list, node.each.is_some()) {
        (false, true) => {
            node.times = None;
            node.item_key = "item".to_owned();
        }
        (true, false) => node.item_key.clear(),
        _ => {}
    }
}

fn number(help: &str) -> Param {
    Param { of: Type::Number, help: help.to_owned(), ..Param::default() }
}

/// Offers the kinds that can hold the node's children. What all kinds have is kept.
fn kind(ui: &mut Ui, node: &mut Node) {
    let old = Preset::of(node);
    let mut new = old;
    let options: Vec<_> = Preset::all()
        .filter(|preset| *preset == old || gestures::can_become(node, preset.kind))
        .map(|preset| (preset, preset.title))
        .collect();
    form::row(ui, "Kind", "", |ui| form::choice(ui, &mut new, &options));
    if new != old {
        *node = gestures::recast(std::mem::take(node), new.node());
    }
}

/// `reader` is the node whose kind reads the field: this one, or for its role its parent.
fn field_row(ui: &mut Ui, studio: &Studio, node: &mut Node, reader: &Node, field: Field) {
    match field {
        Field::Test => {
            let help = "The node succeeds as soon as this is true";
            rows::test(
                ui,
                studio,
                rows::TestField {
                    label: "Test",
                    help,
                    unset: "what it waits for",
                    scope: rows::Scope::Node,
                },
                &mut node.test,
            )
        }
        Field::Margin => form::exact_number(
            ui,
            "Margin",
            "By how much a child must beat the running one to interrupt it",
            &mut node.margin,
        ),
        Field::Need => form::whole(
            ui,
            "Need",
            "How many of its children must succeed",
            "how many",
            &mut node.need,
        ),
        Field::FromAny => role::transitions(ui, studio, reader, &mut node.from_any, false),
        Field::Next => role::transitions(ui, studio, reader, &mut node.next, true),
        Field::Was => role::former_states(ui, &mut node.was),
        Field::Weight => values::value(
            ui,
            studio,
            "Weight",
            &Param { default: 1.into(), ..number("Its share of the selector's draws") },
            &mut node.weight,
        ),
        Field::Score
            if node
                .score
                .as_ref()
                .is_some_and(|score| score.as_expr().and_then(Curve::from_lua).is_some()) =>
        {
            form::row(ui, "Score", "The child with the highest runs", |ui| {
                node.score.take_if(|_| icon_button(ui, icon::X, "Remove the curve").clicked());
                let button = ui.button((icon::CHART_LINE, "A curve"));
                if button.clicked() {
                    studio.request(Request::Run(Command::ShowDetail));
                }
                button
            });
        }
        Field::Score => values::value(
            ui,
            studio,
            "Score",
            &Param {
                default: 1.into(),
                ..number("The child with the highest runs; at 0 it never does")
            },
            &mut node.score,
        ),
        Field::Hours => role::hours(ui, &mut node.hours),
        Field::Days => role::days(ui, &mut node.days),
        Field::Once => form::flag(
            ui,
            &mut node.once,
            "Once",
            "Once it has succeeded, it is done until its hours next begin",
        ),
        Field::Option => {
            let words = Param {
                of: Type::Text,
                help: "The words of this answer".to_owned(),
                ..Param::default()
            };
            values::value(ui, studio, "Answer", &words, &mut node.option);
        }
        Field::Negate => {
            form::flag(ui, &mut node.negate, "Negate", "Succeed when the test is false")
        }
        Field::Shuffle => form::flag(
            ui,
            &mut node.shuffle,
            "Shuffle",
            "Do its children in a random order, after the conditions that it starts with",
        ),
        Field::Each => each(ui, studio, node),
        Field::As => {
            let help = "The blackboard's key that gets each item";
            form::name(ui, "As", help, "a key", &mut node.item_key, || studio.names(&Type::Key));
        }
        Field::Times if node.each.is_some() && node.times.is_none() => {}
        Field::Resume => form::flag(
            ui,
            &mut node.resume,
            "Resume",
            "After being broken off, go on at the child that was running",
        ),
        Field::Interrupt if node.mode == Some(Mode::Weighted) && !node.interrupt => {}
        Field::Interrupt => form::flag(
            ui,
            &mut node.interrupt,
            "Interrupt",
            if reader.reads(Field::Score) {
                "A child with a higher score takes over at once"
            } else {
                "An earlier child takes over as soon as it can run"
            },
        ),
        Field::Mode if node.mode.is_some() => {}
        Field::Mode => {
            let modes = [
                (Some(Mode::Priority), "priority"),
                (Some(Mode::Weighted), "weighted"),
                (Some(Mode::Utility), "utility"),
            ];
            form::row(ui, "Mode", "", |ui| form::choice(ui, &mut node.mode, &modes));
        }
        Field::Until => {
            let mut options = node.kind.spec().untils.to_vec();
            // The first is what a node does with no `until`, so picking it writes none.
            options[0].0.take_if(|usual| node.until != Some(*usual));
            form::row(ui, "Until", "When it ends", |ui| {
                form::choice(ui, &mut node.until, &options)
            });
            if node.until != reader.until {
                node.need = (node.until == Some(Until::Some)).then_some(1);
            }
        }
        Field::Result => {
            let results =
                [(Some(Outcome::Success), "success"), (Some(Outcome::Failure), "failure")];
            form::row(ui, "Result", "", |ui| form::choice(ui, &mut node.result, &results));
        }
        Field::Times => values::value(
            ui,
            studio,
            "Times",
            &number("How many runs. A repeat with none goes on for ever."),
            &mut node.times,
        ),
        Field::Seconds => {
            values::value(ui, studio, "Seconds", &number("How long"), &mut node.seconds)
        }
        Field::Tree => reference(ui, studio, FileKind::Tree, &node.id, &mut node.tree),
        // Each argument has a row and a mark of its own.
        Field::Args => {}
    }
}

/// The name of a script or a tree: typed, picked, or made new.
fn reference(ui: &mut Ui, studio: &Studio, kind: FileKind, node: &str, name: &mut String) {
    let word = kind.word();
    let file = FileId::new(kind, &*name);
    form::row(ui, &format!("{kind:?}"), "", |ui| {
        if studio.workspace.saved.files.contains_key(&file) {
            if icon_button(ui, icon::ARROW_SQUARE_IN, &format!("Open this {word}")).clicked() {
                studio.request(Request::Open(file.clone()));
            }
        } else if icon_button(ui, icon::FILE_PLUS, &format!("Make a new {word} for this node"))
            .clicked()
        {
            studio.ask(DialogRequest::NewFile(
                kind,
                name.clone(),
                NewFilePurpose::For(node.to_owned()),
            ));
        }
        let names = || studio.workspace.saved.names(kind).map(str::to_owned).collect();
        form::listed(ui, &format!("a {word}"), name, "none", names)
    });
}
