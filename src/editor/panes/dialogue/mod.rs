//! The Dialogue pane: a file of Yarn, the graph of its nodes, and a box to read them in.

mod debugging;
mod graph;
mod highlight;
mod ids;
mod reader;
mod words;

use std::sync::Arc;

use eframe::egui::text::LayoutJob;
use eframe::egui::{self, Ui};
use egui_phosphor::regular as icon;

use crate::debug::Trigger;
use crate::editor::command::Command;
use crate::editor::controls;
use crate::editor::controls::completion::Candidates;
use crate::editor::controls::graph::Graph;
use crate::editor::controls::text::{self, Language, TextEditor, indent_of};
use crate::editor::request::{DialogRequest, Request};
use crate::editor::studio::Studio;
use crate::editor::theme::Colors;
use crate::editor::widgets::{Camera, byte_of, cursor_of, described, hint, icon_button, select};
use crate::project::Content;
use crate::project::renaming::{Renaming, Sort};
use crate::tree::FileId;
use crate::yarn::{File, Program};
use debugging::running_lines;
use graph::graph_of;
use ids::{LooseIds, ShownFile};

#[derive(Default)]
pub struct DialoguePane {
    pub editor: TextEditor,
    pub reader: reader::Reader,
    shown: Option<(FileId, ShownFile)>,
    loose_ids: LooseIds,
    shows_ids: bool,
    hides_side: bool,
    /// With what it was made from.
    graph: Option<(Arc<File>, Arc<Program>, Graph)>,
    camera: Camera,
    /// The running line that was last brought into view.
    followed: Option<u32>,
    /// The name of the file that the conversation in the dialogue box was last in.
    followed_file: Option<String>,
}

struct Yarn<'a> {
    studio: &'a Studio,
    file: &'a FileId,
    shown: &'a mut ShownFile,
    loose_ids: &'a mut LooseIds,
    has_pasted: bool,
}

impl Language for Yarn<'_> {
    const NAME: &'static str = "Yarn";
    const INDENT: &'static str = "    ";
    const WRAPS: bool = true;

    fn indent_after(line: &str) -> String {
        indent_of(line).to_owned()
    }

    /// The end of a node is never indented.
    fn shift_of_last_line(typed: &str) -> isize {
        let line = typed.rsplit('\n').next().unwrap_or_default();
        if line.trim_start_matches(' ') == "===" { 3 - line.len() as isize } else { 0 }
    }

    fn colored(&mut self, text: &str, colors: &Colors) -> LayoutJob {
        self.shown.edit(text, self.loose_ids);
        highlight::colored(self.shown, colors)
    }

    fn candidates(&self, before: &str) -> Option<Candidates> {
        words::candidates(self.studio, before)
    }

    fn content(&mut self, text: &str) -> Content {
        self.shown.edit(text, self.loose_ids);
        let workspace = &self.studio.workspace;
        let own = match workspace.content(self.file) {
            Some(Content::Dialogue(earlier)) if self.has_pasted => {
                workspace.without_repeated_ids(self.file, &self.shown.file, Some(earlier))
            }
            _ => None,
        };
        Content::Dialogue(own.map_or(self.shown.file.clone(), Arc::new))
    }

    fn breakpoint(&self, line: u32) -> Option<Trigger> {
        debugging::breakpoint(self.file, &self.shown.file, line)
    }

    fn running_lines(&self) -> Vec<u32> {
        running_lines(self.studio, self.file, &self.shown.file)
    }
}

/// The cursor's line, counted from 0, and the letters before it in that line.
fn cursor_place(ui: &Ui, file: &FileId, text: &str) -> Option<(usize, usize)> {
    let before = &text[..byte_of(text, cursor_of(ui.ctx(), TextEditor::id_of(file))?.start)];
    Some((before.matches('\n').count(), before.rsplit('\n').next()?.chars().count()))
}

/// The title of the node that holds this line, or else of the next.
fn title_at(file: &File, line: u32) -> &str {
    let node = file.nodes.iter().find(|node| line < node.rows.end).or(file.nodes.last());
    node.map_or("", |node| &node.title)
}

fn title_at_cursor<'a>(ui: &Ui, file: &FileId, shown: &'a ShownFile) -> &'a str {
    let line = cursor_place(ui, file, &shown.text).map_or(0, |(line, _)| line as u32 + 1);
    title_at(&shown.file, line)
}

impl DialoguePane {
    /// Takes up a change that was not typed here. The cursor keeps its line and its column.
    fn follow(&mut self, ui: &Ui, file: &FileId, own: &Arc<File>, has_toggled: bool) -> ShownFile {
        let old = self.shown.take().filter(|(shown, _)| shown == file).map(|(_, old)| old);
        let Some(old) = old else {
            self.camera = Camera::default();
            return ShownFile::new(own.clone(), !self.shows_ids);
        };
        if !has_toggled && (Arc::ptr_eq(&old.file, own) || old.file == *own) {
            return old;
        }
        let new = ShownFile::new(own.clone(), !self.shows_ids);
        if let Some((line, column)) =
            cursor_place(ui, file, &old.text).filter(|_| new.text != old.text)
        {
            let mut lengths = new.text.split('\n').map(|line| line.chars().count());
            let start: usize = lengths.by_ref().take(line).map(|length| length + 1).sum();
            let cursor = start + column.min(lengths.next().unwrap_or(0));
            select(ui.ctx(), TextEditor::id_of(file), cursor..cursor);
        }
        new
    }

    /// Opens each file that the conversation in the dialogue box comes to, unless the designer is typing.
    fn follow_conversation(&mut self, ui: &Ui, studio: &Studio) {
        let talk = &studio.player.snapshot.talk;
        let name =
            talk.in_box.as_ref().and(talk.running.first()).and_then(|said| said.file.clone());
        let is_typing = ui.memory(|memory| memory.focused().is_some());
        if std::mem::replace(&mut self.followed_file, name.clone()) != name
            && let Some(file) = name.filter(|_| !is_typing).map(FileId::dialogue)
            && studio.is_on_disk(&file)
        {
            studio.request(Request::Open(file));
            studio.request(Request::Activate(studio.active));
        }
    }

    fn side(&mut self, ui: &mut Ui, studio: &Studio, file: &FileId, shown: &ShownFile) {
        let own = &shown.file;
        let title = title_at_cursor(ui, file, shown);
        let height = ui.available_height();
        let frame = egui::Frame::NONE.inner_margin(egui::Margin { top: 4, ..egui::Margin::ZERO });
        let panel = egui::Panel::bottom(ui.id().with("reader")).frame(frame).resizable(true);
        panel
            .default_size(height * 0.58)
            .size_range(height * 0.2..=height * 0.85)
            .show(ui, |ui| self.reader.show(ui, studio, own, title));

        let program = &studio.workspace.checked.dialogue;
        self.graph.take_if(|(file, checked, _)| {
            !Arc::ptr_eq(file, own) || !Arc::ptr_eq(checked, program)
        });
        let (_, _, graph) = self
            .graph
            .get_or_insert_with(|| (own.clone(), program.clone(), graph_of(own, program)));
        let running = Vec::from_iter(
            running_lines(studio, file, own).into_iter().map(|line| title_at(own, line)),
        );
        let line_of =
            |title| own.nodes.iter().find(|node| node.title == title).map(|node| node.title_line);
        match graph.show(ui, &mut self.camera, title, &running).map(|title| (title, line_of(title)))
        {
            Some((_, line @ Some(_))) => self.editor.go_to_line(line),
            Some((title, None)) => studio.request(Request::OpenConversation {
                title: title.to_owned(),
                speaker: String::new(),
            }),
            None => {}
        }
    }
}

pub fn show(ui: &mut Ui, studio: &Studio, pane: &mut DialoguePane) {
    pane.follow_conversation(ui, studio);
    let Some(file) = &studio.dialogues.current else {
        hint(
            ui,
            "Conversations are written here, in Yarn. Open one in the Files pane, or begin one.",
        );
        let new = egui::Button::new((icon::PLUS, Command::NewDialogue.words()));
        ui.vertical_centered(|ui| controls::button(ui, studio, Command::NewDialogue, new));
        return;
    };
    let mut has_toggled = false;
    let mut wants_renaming = false;
    text::header(ui, studio, file, |ui| {
        let side = ui.selectable_label(!pane.hides_side, icon::SIDEBAR_SIMPLE);
        pane.hides_side ^= described(side, "Show the graph and the reading box").clicked();
        has_toggled =
            described(ui.toggle_value(&mut pane.shows_ids, icon::HASH), "Show the lines' ids")
                .changed();
        wants_renaming =
            icon_button(ui, icon::TEXT_AA, "Rename the node at the cursor, in every file")
                .clicked();
    });
    let Some(Content::Dialogue(own)) = studio.workspace.content(file) else { return };
    let mut shown = pane.follow(ui, file, own, has_toggled);
    if wants_renaming {
        let title = title_at_cursor(ui, file, &shown).to_owned();
        let renaming = Renaming { sort: Sort::Title, old: title.clone(), new: title, tree: None };
        studio.ask(DialogRequest::Rename(renaming, None));
    }
    if !pane.hides_side {
        let width = ui.available_width();
        let frame = egui::Frame::NONE.inner_margin(egui::Margin { left: 5, ..egui::Margin::ZERO });
        let panel = egui::Panel::right(ui.id().with("side")).frame(frame).resizable(true);
        let panel = panel.default_size(width * 0.38).size_range(width * 0.3..=width * 0.7);
        panel.show_separator_line(false).show(ui, |ui| pane.side(ui, studio, file, &shown));
    }
    let running = running_lines(studio, file, &shown.file).first().copied();
    let is_typed_in = ui.memory(|memory| memory.has_focus(TextEditor::id_of(file)));
    if std::mem::replace(&mut pane.followed, running) != running
        && let Some(line) = running.filter(|_| !is_typed_in)
    {
        pane.editor.scroll_to_line(line);
    }
    let has_pasted =
        ui.input(|input| input.events.iter().any(|event| matches!(event, egui::Event::Paste(_))));
    let text = shown.text.clone();
    let mut yarn =
        Yarn { studio, file, shown: &mut shown, loose_ids: &mut pane.loose_ids, has_pasted };
    pane.editor.show(ui, studio, file, &text, &mut yarn);
    pane.shown = Some((file.clone(), shown));
}
