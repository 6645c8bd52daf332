//! The editor of a file that is lines of text, in Lua or in Yarn.

mod find;
mod gutter;
mod indent;

use std::ops::Range;
use std::sync::Arc;

use eframe::egui::text::{CCursor, LayoutJob, TextFormat};
use eframe::egui::text_edit::TextEditOutput;
use eframe::egui::{self, Color32, FontId, Galley, Rect, TextEdit, Ui};

pub use indent::indent_of;

use super::completion::{self, Candidates};
use crate::debug::{Trigger, place_of_error};
use crate::editor::command::FileAction;
use crate::editor::request::Request;
use crate::editor::studio::Studio;
use crate::editor::theme::{Colors, colors};
use crate::editor::widgets::{focus, problem_line};
use crate::project::Content;
use crate::tree::{FileId, Problem};

const GUTTER: f32 = 40.0;
/// A pause in typing of this many seconds starts a new undo step.
const PAUSE: f64 = 0.8;

/// What the editor needs to know of one file's language.
pub trait Language {
    const NAME: &'static str;
    /// One level.
    const INDENT: &'static str;
    /// Long lines go on in the next row.
    const WRAPS: bool;

    /// The indent of the line that follows this one.
    fn indent_after(line: &str) -> String;
    /// By how many spaces the last line of `typed` is to move in.
    fn shift_of_last_line(typed: &str) -> isize;
    fn colored(&mut self, text: &str, colors: &Colors) -> LayoutJob;
    /// The words that could stand at the end of `before`.
    fn candidates(&self, before: &str) -> Option<Candidates>;
    /// The file as it is once the editor shows this text.
    fn content(&mut self, text: &str) -> Content;
    /// None if the line can have none.
    fn breakpoint(&self, line: u32) -> Option<Trigger>;
    fn running_lines(&self) -> Vec<u32>;
}

pub fn format(color: Color32) -> TextFormat {
    TextFormat::simple(FontId::monospace(12.5), color)
}

#[derive(Default)]
pub struct TextEditor {
    finder: find::FindBar,
    /// The line that is to come into view, and whether the cursor is to go there.
    wanted_line: Option<(u32, bool)>,
    /// When the text was last changed.
    typed_at: f64,
    /// The text as it was last coloured, for this file and for a dark theme or a light one.
    colored: Option<(FileId, bool, LayoutJob)>,
}

impl TextEditor {
    pub fn id_of(file: &FileId) -> egui::Id {
        egui::Id::new(file)
    }

    pub fn open_finder(&mut self) {
        self.finder.opening = true;
    }

    pub fn go_to_line(&mut self, line: Option<u32>) {
        self.wanted_line = line.map(|line| (line, true));
    }

    /// The cursor and the keyboard stay where they are.
    pub fn scroll_to_line(&mut self, line: u32) {
        self.wanted_line.get_or_insert((line, false));
    }

    fn layout<L: Language>(
        &mut self,
        ui: &Ui,
        file: &FileId,
        language: &mut L,
        text: &str,
        width: f32,
    ) -> Arc<Galley> {
        let dark = ui.visuals().dark_mode;
        self.colored
            .take_if(|(own, was_dark, job)| own != file || *was_dark != dark || job.text != text);
        let (_, _, job) = self
            .colored
            .get_or_insert_with(|| (file.clone(), dark, language.colored(text, colors(ui))));
        let mut job = job.clone();
        if L::WRAPS {
            job.wrap.max_width = width;
            job.keep_trailing_whitespace = true;
        }
        ui.painter().layout_job(job)
    }

    pub fn show<L: Language>(
        &mut self,
        ui: &mut Ui,
        studio: &Studio,
        file: &FileId,
        source: &str,
        language: &mut L,
    ) {
        let can_change = studio.is_on_disk(file) || studio.workspace.is_unsaved(file);
        let id = Self::id_of(file);
        let own = problems_of(studio, file);
        first_problem(ui, studio, file, &own);

        let found = self.finder.show(ui, id, source, can_change);
        let mut text = found.replaced.clone().unwrap_or_else(|| source.to_string());
        let wanted_line = self.wanted_line.take().map(|(line, takes_cursor)| {
            let letters = letters_of_line(&text, line);
            if takes_cursor {
                focus(ui.ctx(), id, letters.clone());
            }
            letters
        });
        let asked = can_change && completion::read_keys(ui, id);
        indent::keep_indent::<L>(ui, id, &text);

        ui.painter().rect_filled(ui.available_rect_before_wrap(), 4, colors(ui).field);
        let area = egui::ScrollArea::new([!L::WRAPS, true]).id_salt(file).auto_shrink(false);
        let output = area.show(ui, |ui| {
            let mut layouter = |ui: &Ui, text: &dyn egui::TextBuffer, width: f32| {
                self.layout(ui, file, language, text.as_str(), width)
            };
            let mut read_only = source;
            let buffer: &mut dyn egui::TextBuffer =
                if can_change { &mut text } else { &mut read_only };
            let frame = egui::Frame::NONE
                .inner_margin(egui::Margin { left: GUTTER as i8 + 6, ..egui::Margin::same(4) });
            let editor = TextEdit::multiline(buffer)
                .id(id)
                .code_editor()
                .frame(frame)
                .layouter(&mut layouter);
            let output = editor.desired_width(f32::INFINITY).min_size(ui.available_size()).show(ui);
            if let Some(letters) = wanted_line.or(found.shown.clone()) {
                ui.scroll_to_rect(
                    rect_of(&output, &(letters.start..letters.start))
                        .expand2([GUTTER + 10.0, 0.0].into()),
                    Some(egui::Align::Center),
                );
            }
            gutter::show(ui, studio, language, &output, &own);
            mark_matches(ui, &output, &found);
            output
        });
        let output = output.inner;
        ui.ctx().accesskit_node_builder(id, |node| node.set_label(format!("{} source", L::NAME)));
        if output.response.has_focus() || found.replaced.is_some() {
            studio.ask_to_activate(file.kind);
        }
        completion::hover(ui, &text, &output, |before| language.candidates(before));
        if can_change {
            completion::complete(ui, &text, &output, asked, |before| language.candidates(before));
        }
        if output.response.changed() && text.len() > source.len() {
            indent::shift_line::<L>(ui, id, &mut text);
        }
        if text != source {
            let now = ui.input(|input| input.time);
            let after_pause = now - std::mem::replace(&mut self.typed_at, now) > PAUSE;
            let content = language.content(&text.replace("\r\n", "\n"));
            let gesture = found.replaced.is_none().then_some(id.value());
            studio.request(Request::EditText { file: file.clone(), content, gesture, after_pause });
        }
    }
}

fn letters_of_line(text: &str, line: u32) -> Range<usize> {
    let mut lines = text.split('\n').map(|line| line.chars().count());
    let start = lines.by_ref().take(line.saturating_sub(1) as usize).map(|length| length + 1).sum();
    start..start + lines.next().unwrap_or(0)
}

/// The run's errors in the file and then the check's problems, with all errors first.
fn problems_of(studio: &Studio, file: &FileId) -> Vec<Problem> {
    // After an edit, the lines are no longer those that ran.
    let has_run = !studio.workspace.is_unsaved(file) && !studio.player.foreign.contains(file);
    let errors = studio.player.errors.iter().filter_map(|entry| entry.error.as_deref());
    let mut all = Vec::from_iter(errors.filter(|_| has_run).filter_map(|error| {
        let (own, line) = match place_of_error(error) {
            Some((own, line)) => (own, Some(line)),
            None => (FileId::script(error.script.as_ref()?), error.line),
        };
        (own == *file).then(|| Problem::error(file, &error.message).at_line(line))
    }));
    let checked = &studio.workspace.checked;
    all.extend(checked.problems.iter().filter(|problem| problem.file == *file).cloned());
    all.sort_by_key(|problem| problem.severity);
    all
}

/// The tabs, the buttons with the pane's `own` among them, and the warnings.
pub fn header(ui: &mut Ui, studio: &Studio, file: &FileId, own: impl FnOnce(&mut Ui)) {
    ui.horizontal(|ui| {
        ui.with_layout(egui::Layout::right_to_left(egui::Align::Center), |ui| {
            for action in [FileAction::OpenOutside, FileAction::FindUses, FileAction::Find] {
                super::file_button(ui, studio, action, file);
            }
            own(ui);
            ui.with_layout(egui::Layout::left_to_right(egui::Align::Center), |ui| {
                super::file_tabs(ui, studio, file.kind)
            });
        });
    });
    super::file_warnings(ui, studio, file);
}

fn first_problem(ui: &mut Ui, studio: &Studio, file: &FileId, own: &[Problem]) {
    egui::Panel::bottom(ui.id().with("first problem"))
        .frame(egui::Frame::NONE)
        .show_separator_line(false)
        .min_size(0.0)
        .show(ui, |ui| {
            if let Some(first) = own.first() {
                let words = first.line.map_or(first.message.clone(), |line| {
                    format!("Line {line}: {}", first.message)
                });
                if problem_line(ui, first.severity, &words).clicked() {
                    studio.request(Request::GoToLine(file.kind, first.line));
                }
            }
        });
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
