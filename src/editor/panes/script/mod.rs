//! The Lua pane.

mod find;
mod gutter;
mod highlight;
mod indent;

use std::ops::Range;

use eframe::egui::text::CCursor;
use eframe::egui::text_edit::TextEditOutput;
use eframe::egui::{self, Rect, TextEdit, Ui};

use crate::editor::command::{Command, FileAction};
use crate::editor::controls::{self, completion};
use crate::editor::request::Request;
use crate::editor::studio::Studio;
use crate::editor::theme::colors;
use crate::editor::widgets::{banner, byte_of, cursor_of, focus, hint, problem_line, select};
use crate::project::Content;
use crate::tree::{FileId, FileKind, Problem};

const GUTTER: f32 = 40.0;
/// A pause in typing of this many seconds starts a new undo step.
const PAUSE: f64 = 0.8;

#[derive(Default)]
pub struct ScriptPane {
    finder: find::FindBar,
    /// The line that the cursor is to go to.
    wanted_line: Option<u32>,
    /// When the script was last changed.
    typed_at: f64,
}

impl ScriptPane {
    pub fn open_finder(&mut self) {
        self.finder.opening = true;
    }

    pub fn go_to_line(&mut self, line: Option<u32>) {
        self.wanted_line = line;
    }
}

fn letters_of_line(text: &str, line: u32) -> Range<usize> {
    let mut lines = text.split('\n').map(|line| line.chars().count());
    let start = lines.by_ref().take(line.saturating_sub(1) as usize).map(|length| length + 1).sum();
    start..start + lines.next().unwrap_or(0)
}

pub fn show(ui: &mut Ui, studio: &Studio, pane: &mut ScriptPane) {
    let Some(file) = studio.scripts.current.clone() else {
        return hint(ui, "Double-click an action to read or change its Lua here.");
    };
    let Some(Content::Script(source)) = header(ui, studio, &file) else { return };
    let can_change = studio.is_on_disk(&file) || studio.workspace.is_unsaved(&file);
    let id = egui::Id::new(&file);
    let own = problems_of(studio, &file);
    first_problem(ui, studio, &own);

    let found = pane.finder.show(ui, id, &source, can_change);
    let mut text = found.replaced.clone().unwrap_or_else(|| source.to_string());
    let wanted_line = pane.wanted_line.take().map(|line| letters_of_line(&text, line));
    if let Some(letters) = wanted_line.clone() {
        focus(ui.ctx(), id, letters);
    }
    let asked = can_change && completion::read_keys(ui, id);
    indent::keep_indent(ui, id, &text);

    ui.painter().rect_filled(ui.available_rect_before_wrap(), 4, colors(ui).field);
    let output = egui::ScrollArea::both().id_salt(&file).auto_shrink(false).show(ui, |ui| {
        let mut layouter =
            |ui: &Ui, text: &dyn egui::TextBuffer, _: f32| highlight::layout(ui, text.as_str());
        let mut read_only = &*source;
        let buffer: &mut dyn egui::TextBuffer = if can_change { &mut text } else { &mut read_only };
        let frame = egui::Frame::NONE
            .inner_margin(egui::Margin { left: GUTTER as i8 + 6, ..egui::Margin::same(4) });
        let editor =
            TextEdit::multiline(buffer).id(id).code_editor().frame(frame).layouter(&mut layouter);
        let output = editor.desired_width(f32::INFINITY).min_size(ui.available_size()).show(ui);
        if let Some(letters) = wanted_line.or(found.shown.clone()) {
            ui.scroll_to_rect(
                rect_of(&output, &(letters.start..letters.start))
                    .expand2([GUTTER + 10.0, 0.0].into()),
                Some(egui::Align::Center),
            );
        }
        gutter::show(ui, studio, &file, &output, &own);
        mark_matches(ui, &output, &found);
        output
    });
    let output = output.inner;
    ui.ctx().accesskit_node_builder(id, |node| node.set_label("Lua source"));
    if output.response.has_focus() || found.replaced.is_some() {
        studio.ask_to_activate(FileKind::Script);
    }
    completion::hover(ui, &studio.workspace, &file, &text, &output);
    if can_change {
        completion::complete(ui, &studio.workspace, &file, &text, &output, asked);
    }
    if output.response.changed() && text.len() > source.len() {
        shift_line(ui, id, &mut text);
    }
    if *text != *source {
        let now = ui.input(|input| input.time);
        let after_pause = now - std::mem::replace(&mut pane.typed_at, now) > PAUSE;
        let text = text.replace("\r\n", "\n");
        let gesture = found.replaced.is_none().then_some(id.value());
        studio.request(Request::EditScript { file, text, gesture, after_pause });
    }
}

/// The run's errors in the file and then the check's problems, with all errors first.
fn problems_of(studio: &Studio, file: &FileId) -> Vec<Problem> {
    // After an edit, the lines are no longer those that ran.
    let has_run = !studio.workspace.is_unsaved(file) && !studio.player.foreign.contains(file);
    let errors = studio.player.errors.iter().filter_map(|entry| entry.error.as_deref());
    let errors = errors.filter(|error| {
        has_run && error.script.as_ref().map(FileId::script).as_ref() == Some(file)
    });
    let mut all = Vec::from_iter(
        errors.map(|error| Problem::error(file, &error.message).at_line(error.line)),
    );
    let checked = &studio.workspace.checked;
    all.extend(checked.problems.iter().filter(|problem| problem.file == *file).cloned());
    all.sort_by_key(|problem| problem.severity);
    all
}

/// Tabs and warnings. Returns the file's content.
fn header(ui: &mut Ui, studio: &Studio, file: &FileId) -> Option<Content> {
    ui.horizontal(|ui| {
        ui.with_layout(egui::Layout::right_to_left(egui::Align::Center), |ui| {
            for action in [FileAction::OpenOutside, FileAction::FindUses] {
                controls::file_button(ui, studio, action, file);
            }
            controls::icon_button(ui, studio, Command::Find);
            if file.kind == FileKind::Playtest
                && ui.button((egui_phosphor::regular::PLAY, "Run")).clicked()
            {
                studio.request(Request::RunPlaytest(file.name.clone()));
            }
            ui.with_layout(egui::Layout::left_to_right(egui::Align::Center), |ui| {
                controls::file_tabs(ui, studio, FileKind::Script)
            });
        });
    });
    controls::file_warnings(ui, studio, file);
    let content = studio.workspace.content(file).cloned()?;
    if studio.workspace.saved.files.get(file).is_some_and(|file| file.path.is_none())
        && !studio.workspace.is_foreign(file)
    {
        banner(ui, colors(ui).selection, |ui| {
            ui.label("This script is built in.");
            if ui.button("Copy it into the project to change it").clicked() {
                studio.request(Request::CopyIntoProject(file.clone()));
            }
        });
    }
    Some(content)
}

fn first_problem(ui: &mut Ui, studio: &Studio, own: &[Problem]) {
    egui::Panel::bottom("script problem")
        .frame(egui::Frame::NONE)
        .show_separator_line(false)
        .min_size(0.0)
        .show(ui, |ui| {
            if let Some(first) = own.first() {
                let words = first.line.map_or(first.message.clone(), |line| {
                    format!("Line {line}: {}", first.message)
                });
                if problem_line(ui, first.severity, &words).clicked() {
                    studio.request(Request::GoToLine(first.line));
                }
            }
        });
}

fn shift_line(ui: &Ui, id: egui::Id, text: &mut String) {
    let Some(cursor) = cursor_of(ui.ctx(), id).filter(Range::is_empty) else { return };
    let typed = &text[..byte_of(text, cursor.end)];
    let shift = indent::shift_of_last_line(typed);
    let start = typed.rfind('\n').map_or(0, |end| end + 1);
    if shift != 0 {
        text.replace_range(
            start..start + if shift < 0 { 2 } else { 0 },
            if shift < 0 { "" } else { "  " },
        );
        let cursor = cursor.end.saturating_add_signed(shift);
        select(ui.ctx(), id, cursor..cursor);
    }
}

fn rect_of(output: &TextEditOutput, letters: &Range<usize>) -> Rect {
    let [start, end] = [letters.start, letters.end]
        .map(|letter| output.galley.pos_from_cursor(CCursor::new(letter)));
    start.union(end).translate(output.galley_pos.to_vec2())
}

fn mark_matches(ui: &Ui, output: &TextEditOutput, found: &find::FindResult) {
    let [first, last]: [usize; 2] = [ui.clip_rect().min, ui.clip_rect().max]
        .map(|corner| output.galley.cursor_from_pos(corner - output.galley_pos).index.into());
    for letters in found.matches.iter().filter(|letters| (first..=last).contains(&letters.start)) {
        let strength = if found.current == *letters { 0.45 } else { 0.18 };
        ui.painter().rect_filled(
            rect_of(output, letters),
            2,
            colors(ui).condition.gamma_multiply(strength),
        );
    }
}
