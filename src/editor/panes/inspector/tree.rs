//! The fields of a tree itself: whether it loops, what it declares, and its comments.

use eframe::egui::{self, RichText, Ui};
use egui_phosphor::regular as icon;

use super::overrides::{self, Marks};
use crate::editor::controls::values;
use crate::editor::form;
use crate::editor::request::Request;
use crate::editor::studio::Studio;
use crate::editor::widgets::{focus, icon_button, section};
use crate::project::renaming::{Renaming, Sort};
use crate::tree::{Declaration, Declarations, Edit, Layout, Param, Tree, Type};

pub fn show(ui: &mut Ui, studio: &Studio, tree: &Tree) {
    let Tree { mut note, mut loops, mut blackboard, mut args, .. } = tree.clone();
    ui.add(
        egui::Label::new(
            RichText::new(studio.trees.current.as_deref().unwrap_or_default()).heading(),
        )
        .truncate(),
    );
    ui.label(RichText::new("Click a node to edit it.").weak());
    form::note(ui, &mut note);
    let marks = Marks { studio, node: None };
    let help = "Start again when the root ends. Switch it off for a quest that is done once.";
    marks.around(ui, &["loop"], |ui| form::flag(ui, &mut loops, "Loop", help));
    section(ui, "Blackboard");
    ui.push_id("blackboard", |ui| declarations(ui, marks, Sort::Key, &mut blackboard));
    section(ui, "Arguments");
    ui.push_id("args", |ui| declarations(ui, marks, Sort::Argument, &mut args));
    overrides::variants(ui, studio, studio.trees.current.as_deref().unwrap_or_default());
    if (&note, loops, &blackboard, &args) != (&tree.note, tree.loops, &tree.blackboard, &tree.args)
    {
        studio.request(Request::EditTree(
            vec![Edit::SetHeader { note, loops, blackboard, args }],
            studio.gesture(),
        ));
    }
}

fn declarations(ui: &mut Ui, marks: Marks, sort: Sort, declared: &mut Declarations) {
    let studio = marks.studio;
    let field = if sort == Sort::Key { "blackboard" } else { "args" };
    let types: Vec<_> = Type::KNOWN.iter().map(|of| (of.clone(), of.word())).collect();

    declared.retain(|name, Declaration { of, default, help, choices, .. }| {
        let mut kept = true;
        let title = if default.is_null() { name.clone() } else { format!("{name} = {default}") };
        let header =
            egui::CollapsingHeader::new(title.chars().take(32).collect::<String>()).id_salt(name);
        let header = header.default_open(default.is_null() && help.is_empty());
        let rows = |ui: &mut Ui| {
            if let Some(new) = form::committed(ui, "Name", "Whatever uses it follows", name) {
                studio.request(Request::Rename(
                    Renaming { sort, old: name.clone(), new, tree: studio.trees.current.clone() },
                    None,
                ));
            }
            form::row(ui, "Type", "", |ui| {
                kept = !icon_button(ui, icon::TRASH, &format!("Remove {name}")).clicked();
                form::choice(ui, of, &types)
            });
            values::choices(ui, of, choices);
            let param = Param {
                name: name.clone(),
                of: of.clone(),
                choices: choices.clone(),
                ..Param::default()
            };
            let field =
                form::row(ui, "Default", "", |ui| values::plain(ui, studio, &param, default));
            crate::editor::widgets::take_focus(&field, name.as_str());
            values::parts(ui, studio, "Default", of, default);
            form::row(ui, "Help", "", |ui| form::text(ui, help, "what it means"));
        };
        marks.around(ui, &[field, name], |ui| header.show(ui, rows));
        kept
    });
    if let Some(resolved) = studio.variant() {
        let own =
            if sort == Sort::Key { &resolved.variant.blackboard } else { &resolved.variant.args };
        for (name, _) in own.iter().filter(|(_, declared)| declared.is_null()) {
            marks.around(ui, &[field, name], |ui| ui.weak(format!("{name} is removed")));
        }
    }
    let known = || if sort == Sort::Key { studio.names(&Type::Key) } else { Vec::new() };
    if let Some(name) = form::adder_from(ui, sort.word(), known) {
        declared.entry(name).or_default();
    }
}

pub fn comment(ui: &mut Ui, studio: &Studio, tree: &Tree, id: &str, renames: bool) {
    let mut layout = Layout::clone(&tree.layout);
    let Some(comment) = layout.comments.get_mut(id) else { return };
    let heading = ui.heading("Comment");
    let field = ui
        .add(egui::TextEdit::multiline(&mut comment.text).desired_width(f32::INFINITY))
        .labelled_by(heading.id);
    if renames {
        focus(ui.ctx(), field.id, 0..comment.text.chars().count());
    }
    ui.weak("It changes nothing in how the tree runs. Delete removes it, and leaves its nodes.");
    if field.changed() {
        studio.request(Request::EditTree(vec![Edit::SetLayout(layout)], studio.gesture()));
    }
}
