//! The Lua pane.

mod highlight;
mod indent;

use eframe::egui::Ui;
use eframe::egui::text::LayoutJob;

use crate::debug::Trigger;
use crate::editor::controls::completion::Candidates;
use crate::editor::controls::lua;
use crate::editor::controls::text::{self, Language, TextEditor};
use crate::editor::request::Request;
use crate::editor::studio::Studio;
use crate::editor::theme::{Colors, colors};
use crate::editor::widgets::{banner, hint};
use crate::project::Content;
use crate::tree::{FileId, FileKind};

struct Lua<'a> {
    studio: &'a Studio,
    file: &'a FileId,
}

impl Language for Lua<'_> {
    const NAME: &'static str = "Lua";
    const INDENT: &'static str = "  ";
    const WRAPS: bool = false;

    fn indent_after(line: &str) -> String {
        indent::indent_after(line)
    }

    fn shift_of_last_line(typed: &str) -> isize {
        indent::shift_of_last_line(typed)
    }

    fn colored(&mut self, text: &str, colors: &Colors) -> LayoutJob {
        highlight::colored(text, colors)
    }

    fn candidates(&self, before: &str) -> Option<Candidates> {
        lua::candidates(&self.studio.workspace, self.file, before)
    }

    fn content(&mut self, text: &str) -> Content {
        Content::Script(text.into())
    }

    fn breakpoint(&self, line: u32) -> Option<Trigger> {
        (self.file.kind == FileKind::Script).then(|| Trigger::Line(self.file.name.clone(), line))
    }

    fn running_lines(&self) -> Vec<u32> {
        let Self { studio, file } = self;
        let frame = studio.player.hit.as_ref().and_then(|hit| hit.stack.get(studio.stack_frame));
        let own = frame.filter(|frame| file.kind == FileKind::Script && frame.script == file.name);
        Vec::from_iter(own.map(|frame| frame.line))
    }
}

pub fn show(ui: &mut Ui, studio: &Studio, editor: &mut TextEditor) {
    let Some(file) = &studio.scripts.current else {
        return hint(ui, "Double-click an action to read or change its Lua here.");
    };
    text::header(ui, studio, file, |ui| {
        if file.kind == FileKind::Playtest
            && ui.button((egui_phosphor::regular::PLAY, "Run")).clicked()
        {
            studio.request(Request::RunPlaytest(file.name.clone()));
        }
    });
    let Some(Content::Script(source)) = studio.workspace.content(file) else { return };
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
    editor.show(ui, studio, file, source, &mut Lua { studio, file });
}
