//! What each command does, and when it can.

use eframe::egui::{Theme, ViewportCommand};

use super::command::{Command, Menu};
use super::dialogs::{
    AfterSaving, ChooseEditor, Commands, DeleteFile, ImportFile, NewFile, NewFilePurpose,
    OpenProject, RenameFile,
};
use super::dock::Pane;
use super::studio::Studio;
use super::workspace::Document;
use crate::tree::{FileId, FileKind};

impl Studio {
    pub fn can(&self, command: Command) -> bool {
        let document = || self.workspace.document(&self.active_file()?);
        match command {
            Command::Undo => document().is_some_and(Document::can_undo),
            Command::Redo => document().is_some_and(Document::can_redo),
            Command::Play | Command::Step => self.player.can_run() || self.workshop.is_open,
            Command::Restart => self.player.runner.is_some(),
            Command::RenameFile | Command::DeleteFile | Command::OpenOutside => {
                self.active_file().is_some_and(|file| self.is_on_disk(&file))
            }
            Command::FindUses => self.active_file().is_some(),
            Command::BringBack => !self.workspace.deleted.is_empty(),
            Command::Find => self.scripts.current.is_some(),
            Command::Back => self.came_from().is_some(),
            Command::Delete | Command::Rename => !self.selection().is_empty(),
            Command::AddNode
            | Command::Paste
            | Command::Comment
            | Command::Compare
            | Command::Tidy
            | Command::Turn => self.tree().is_some(),
            Command::RemoveThing => self.thing().is_some(),
            _ => match command.menu() {
                Menu::Node => self.node().is_some(),
                Menu::Walk => self.tree().is_some(),
                Menu::Scene => self.scene().is_some(),
                Menu::Debug => self.can_debug(command),
                _ => true,
            },
        }
    }

    pub fn is_on_disk(&self, file: &FileId) -> bool {
        self.workspace.saved.files.get(file).is_some_and(|file| file.path.is_some())
    }

    pub fn run(&mut self, command: Command) {
        let new_file = |kind| NewFile::new(kind, "", NewFilePurpose::Alone);
        match command {
            Command::NewTree => self.ask(new_file(FileKind::Tree)),
            Command::NewScript => self.ask(new_file(FileKind::Script)),
            Command::NewPlaytest => self.ask(new_file(FileKind::Playtest)),
            Command::NewScene => self.ask(new_file(FileKind::Scene)),
            Command::OpenProject => self.ask(OpenProject::new(self)),
            Command::Import => self.ask(ImportFile::new()),
            Command::Compare => self.comparison = self.comparison.is_none().then(Default::default),
            Command::Export => self.after_saving(AfterSaving::Export),
            Command::Save => _ = self.save_all(),
            Command::RenameFile
            | Command::DeleteFile
            | Command::OpenOutside
            | Command::FindUses => {
                self.active_file().into_iter().for_each(|file| self.run_on_file(command, file));
            }
            Command::BringBack => match self.workspace.bring_back() {
                Ok(file) => file.iter().for_each(|file| self.open(file)),
                Err(cause) => self.tell(Err(cause)),
            },
            Command::ChooseEditor => self.ask(ChooseEditor(self.settings.text_editor.clone())),
            Command::Quit => self.after_saving(AfterSaving::Quit),
            Command::Undo | Command::Redo => self.undo_or_redo(command == Command::Undo),
            Command::Find => (self.finder.opening, self.reveal_pane) = (true, Some(Pane::Script)),
            Command::SearchProject => {
                (self.search.opening, self.reveal_pane) = (true, Some(Pane::Search))
            }
            Command::Search => self.ask(Commands::default()),
            Command::Reference => self.reveal_pane = Some(Pane::Reference),
            Command::Minimap => self.settings.hides_minimap ^= true,
            Command::NextTab | Command::CloseTab if self.active.is_lua() => {
                self.scripts.leave_current(command == Command::CloseTab)
            }
            Command::NextTab | Command::CloseTab => {
                self.trees.leave_current(command == Command::CloseTab)
            }
            Command::Theme => self.ctx.set_theme(if self.ctx.theme() == Theme::Dark {
                Theme::Light
            } else {
                Theme::Dark
            }),
            Command::ResetPanes => self.resets_panes = true,
            Command::Play | Command::Step if self.workshop.is_open => {
                if self.leave_workshop() {
                    self.run(command);
                }
            }
            Command::Play => {
                if self.take_up_edits() {
                    self.sweeps.hide_heat();
                    self.player.set_playing(!self.player.playing);
                }
            }
            Command::Step => self.player.step(),
            Command::Restart => self.player.restart(&self.workspace.saved),
            Command::CarryOn => {
                let carries_on = !self.player.carries_on;
                (self.settings.carries_on, self.player.carries_on) = (carries_on, carries_on);
                self.player.input(crate::preview::Input::CarryOn(carries_on));
                let words = if carries_on {
                    "running nodes now carry on"
                } else {
                    "changed trees now start again"
                };
                self.tell(Ok(format!("After a save, {words}.")));
            }
            Command::Slower => self.player.shift_speed(-1),
            Command::Faster => self.player.shift_speed(1),
            Command::Paste => self.ctx.send_viewport_cmd(ViewportCommand::RequestPaste),
            Command::Fit => {
                self.stage_camera.fitting = true;
                self.run_on_tree(command);
            }
            _ if command.menu() == Menu::Debug => self.run_debug(command),
            _ if command.menu() == Menu::Scene => self.run_on_scene(command),
            _ => _ = self.run_on_tree(command),
        }
    }

    pub fn run_on_file(&mut self, command: Command, file: FileId) {
        match command {
            Command::RenameFile => self.ask(RenameFile::new(file)),
            Command::DeleteFile => self.ask(DeleteFile::new(self, file)),
            Command::FindUses => {
                self.search.find_uses(file);
                self.reveal_pane = Some(Pane::Search);
            }
            _ => self.open_outside(&file).unwrap_or_else(|cause| self.tell(Err(cause))),
        }
    }

    /// The other editor sees what is on disk, so the file is saved first.
    fn open_outside(&mut self, file: &FileId) -> Result<(), String> {
        if self.workspace.is_unsaved(file) && self.workspace.saved.content(file).is_some() {
            self.workspace.save(file)?;
        }
        let path = self.workspace.saved.disk_path(file);
        let opened = match self.settings.text_editor.as_str() {
            "" => open::that_detached(&path),
            program => open::with_detached(&path, program),
        };
        opened.map_err(|error| {
            format!(
                "{} could not be opened: {error}\nFile > Choose my editor names the program.",
                path.display()
            )
        })
    }

    fn undo_or_redo(&mut self, undo: bool) {
        if let Some(file) = self.active_file() {
            self.workspace.change(&file, if undo { Document::undo } else { Document::redo });
            // A field that is being typed in would go on showing its own text.
            if let Some(field) =
                self.ctx.memory(|memory| memory.focused()).filter(|_| !file.kind.is_lua())
            {
                self.ctx.memory_mut(|memory| memory.surrender_focus(field));
            }
        }
    }
}
