//! Opening, closing and saving files.

use eframe::egui;

use super::Studio;
use crate::editor::command::Tool;
use crate::editor::pane::Pane;
use crate::editor::request::{AfterSaving, DialogRequest, KeptVersion, Request};
use crate::editor::tabs::Tabs;
use crate::editor::theme::forget_hues;
use crate::editor::workspace::Document;
use crate::project::{Contents, create};
use crate::tree::{FileId, FileKind};

impl Studio {
    /// The tabs of the pane that shows texts of this kind.
    pub fn text_tabs(&self, kind: FileKind) -> &Tabs<FileId> {
        if kind == FileKind::Dialogue { &self.dialogues } else { &self.scripts }
    }

    fn text_tabs_mut(&mut self, kind: FileKind) -> &mut Tabs<FileId> {
        if kind == FileKind::Dialogue { &mut self.dialogues } else { &mut self.scripts }
    }

    /// The text that Find looks in.
    pub fn searched_text(&self) -> Option<&FileId> {
        self.text_tabs(self.active).current.as_ref()
    }

    pub fn open(&mut self, file: &FileId) {
        match file.kind {
            FileKind::Tree => self.trees.open(&file.name),
            FileKind::Script | FileKind::Playtest | FileKind::Dialogue => {
                self.text_tabs_mut(file.kind).open(file)
            }
            FileKind::Scene => {
                if self.player.scene.as_ref() != Some(&file.name) {
                    self.plotted.clear();
                    forget_hues(&self.ctx);
                }
                self.player.load(&self.workspace.saved, Some(file.name.clone()));
                self.request(Request::FitStage);
                let scene = self.workspace.saved.scene(&file.name);
                if let Some(tree) = scene
                    .and_then(|scene| scene.agents.iter().flat_map(|agent| &agent.trees).next())
                {
                    self.trees.open(tree);
                }
            }
            FileKind::Map => return,
            FileKind::Start => return self.begin_from(Some(file.name.clone())),
            FileKind::Language => {
                return self.open_outside(file).unwrap_or_else(|cause| self.tell(Err(cause)));
            }
        }
        self.active = file.kind;
        self.request(Request::BringToFront(Pane::showing(file.kind)));
    }

    /// Puts a sample's files into the project, and opens its scene.
    pub fn add_template(&mut self, name: &'static str) {
        let added = self.workspace.on_disk(|project| {
            create(&project.root, Contents::Template(name))?;
            project.reread().map(|found| *project = found)
        });
        if added.is_ok() || self.workspace.scene(name).is_some() {
            self.open(&FileId::scene(name));
            self.request(Request::BeginPlaying);
        } else {
            self.tell(added.map(|()| String::new()));
        }
    }

    /// Opens a file at a line, or with a node selected and in view.
    pub fn reveal(&mut self, file: &FileId, line: Option<u32>, node: Option<&str>) {
        if file.kind != FileKind::Scene || self.player.scene.as_ref() != Some(&file.name) {
            self.open(file);
        }
        if file.kind == FileKind::Scene {
            self.take_tool(Tool::Select);
        }
        self.request(Request::GoToLine(file.kind, line.filter(|_| file.kind.is_text())));
        if let Some(id) = node {
            // A service is shown on its node's card.
            let tree = self.workspace.tree(&file.name).filter(|_| file.kind == FileKind::Tree);
            let owner = tree.and_then(|tree| tree.place_of_service(id));
            self.workspace.select(file, vec![owner.map_or(id, |(node, _)| &node.id).to_owned()]);
            self.request(Request::FollowSelection(file.name.clone()));
        }
    }

    pub fn active_file(&self) -> Option<FileId> {
        let name = match self.active {
            kind if kind.is_text() => return self.text_tabs(kind).current.clone(),
            FileKind::Scene => &self.player.scene,
            _ => &self.trees.current,
        };
        Some(FileId::new(self.active, name.as_ref()?))
    }

    pub fn is_in_view(&self, file: &FileId) -> bool {
        match file.kind {
            FileKind::Scene => self.player.scene.as_ref() == Some(&file.name),
            FileKind::Tree => self.trees.current.as_ref() == Some(&file.name),
            FileKind::Start => self.player.start.as_ref() == Some(&file.name),
            kind => self.text_tabs(kind).current.as_ref() == Some(file),
        }
    }

    pub fn is_on_disk(&self, file: &FileId) -> bool {
        self.workspace.saved.files.get(file).is_some_and(|file| file.path.is_some())
    }

    pub fn close(&mut self, file: &FileId) {
        if file.kind == FileKind::Tree {
            self.trees.close(&file.name)
        } else {
            self.text_tabs_mut(file.kind).close(file)
        }
    }

    /// Shows the next tab of the active pane, or closes the present one.
    pub fn leave_tab(&mut self, closes: bool) {
        if self.active.is_text() {
            self.text_tabs_mut(self.active).leave_current(closes)
        } else {
            self.trees.leave_current(closes)
        }
    }

    pub fn keep(&mut self, version: KeptVersion, file: &FileId) {
        // It may be the notice of the save that this file has held up.
        self.notice = None;
        match version {
            KeptVersion::Mine => self.workspace.change(file, Document::keep_mine),
            KeptVersion::Theirs => self.workspace.change(file, Document::revert),
            KeptVersion::Both => match self.workspace.save_as_copy(file) {
                Ok(copy) if copy.kind == FileKind::Language => {
                    self.tell(Ok(format!("Saved {}.", copy.usual_path())))
                }
                Ok(copy) => self.open(&copy),
                Err(cause) => self.tell(Err(cause)),
            },
        }
    }

    /// The file now has another name, or with none is gone.
    pub fn follow_rename(&mut self, file: &FileId, name: Option<&str>) {
        match file.kind {
            FileKind::Tree => {
                self.trees.rename(&file.name, name.map(str::to_owned));
                self.trail.clear();
                self.request(Request::TreeRenamed(file.name.clone(), name.map(str::to_owned)));
                if self.player.trial.take_if(|(_, tree)| *tree == file.name).is_some() {
                    self.player.restart(&self.workspace.saved);
                }
            }
            FileKind::Scene if self.player.scene.as_ref() == Some(&file.name) => {
                let next = name.or(self.workspace.saved.names(FileKind::Scene).next());
                self.player.load(&self.workspace.saved, next.map(str::to_owned));
            }
            FileKind::Start if self.is_in_view(file) => self.player.start = name.map(str::to_owned),
            FileKind::Scene | FileKind::Map | FileKind::Language | FileKind::Start => {}
            kind => {
                self.text_tabs_mut(kind).rename(file, name.map(|name| FileId::new(file.kind, name)))
            }
        }
    }

    /// True if every file was saved.
    pub fn save_all(&mut self) -> bool {
        let unsaved: Vec<FileId> = self.workspace.unsaved().cloned().collect();
        let saved = self.save(&unsaved);
        if let Err(causes) = &saved {
            self.tell(Err(format!("Not saved; your edits are kept.\n{causes}")));
        }
        saved.is_ok()
    }

    /// A file that was changed elsewhere too, and is not in view to ask which version to keep, asks in a dialog.
    fn save(&mut self, files: &[FileId]) -> Result<(), String> {
        let saved = self.workspace.save(files);
        let is_hidden_conflict =
            |file: &FileId| self.workspace.conflicts(file) && !self.is_in_view(file);
        if files.iter().any(is_hidden_conflict) {
            self.ask(DialogRequest::WhichVersion);
        }
        saved
    }

    pub fn after_saving(&mut self, next: AfterSaving) {
        if self.workspace.unsaved().next().is_some() {
            self.ask(DialogRequest::Unsaved(next));
        } else {
            self.go_on(next);
        }
    }

    pub fn go_on(&mut self, next: AfterSaving) {
        match next {
            AfterSaving::Quit => {
                self.workspace.discard_edits();
                self.ctx.send_viewport_cmd(egui::ViewportCommand::Close);
            }
            AfterSaving::Open(folder) => {
                self.open_project(&folder).unwrap_or_else(|error| self.tell(Err(error)))
            }
            AfterSaving::Export => self.ask(DialogRequest::Export),
        }
    }

    /// The other editor sees what is on disk, so the file is saved first.
    pub fn open_outside(&mut self, file: &FileId) -> Result<(), String> {
        if self.workspace.is_unsaved(file) && self.workspace.saved.content(file).is_some() {
            self.save(std::slice::from_ref(file))?;
        }
        let path = self.workspace.saved.disk_path(file);
        let opened = match self.settings.text_editor.as_str() {
            // A sheet belongs in a spreadsheet.
            program if program.is_empty() || file.kind == FileKind::Language => {
                open::that_detached(&path)
            }
            // On Windows the library hands the path over as a whole command line, which a space would split.
            program if cfg!(windows) => {
                open::with_detached(format!("\"{}\"", path.display()), program)
            }
            program => open::with_detached(&path, program),
        };
        opened.map_err(|error| {
            format!(
                "{} could not be opened: {error}\nFile > Choose my editor names the program.",
                path.display()
            )
        })
    }

    pub fn undo_or_redo(&mut self, undo: bool) {
        if let Some(file) = self.active_file() {
            self.workspace.undo_or_redo(&file, undo).unwrap_or_else(|cause| self.tell(Ok(cause)));
            let is_gone = |name: &&String| self.workspace.content(&FileId::tree(*name)).is_none();
            let is_unlisted = |name: &&String| !self.is_on_disk(&FileId::tree(*name));
            let gone = self.trees.open.iter().filter(is_gone).filter(is_unlisted);
            for name in Vec::from_iter(gone.cloned()) {
                self.trees.close(&name);
            }
            // A field that is being typed in would go on showing its own text.
            if let Some(field) =
                self.ctx.memory(|memory| memory.focused()).filter(|_| !file.kind.is_text())
            {
                self.ctx.memory_mut(|memory| memory.surrender_focus(field));
            }
        }
    }
}
