//! Everything that the panes share, and the ways in which they change it.

use std::collections::HashMap;
use std::path::Path;

use eframe::egui;

use super::canvas::{Canvas, Comparison};
use super::command::Command;
use super::debug::console::Console;
use super::debug::timeline::Timeline;
use super::debug::why::Why;
use super::dialogs::{Dialog, Recover};
use super::dock::Pane;
use super::player::Player;
use super::playtests::Playtests;
use super::settings::{Place, Settings};
use super::stage::Workshop;
use super::sweeps::Sweeps;
use super::tabs::Tabs;
use super::widgets::Camera;
use super::workspace::Workspace;
use super::{log, script, search};
use crate::project::{Content, Project};
use crate::tree::{Edit, FileId, FileKind};

pub struct Studio {
    pub ctx: egui::Context,
    pub workspace: Workspace,
    pub player: Player,
    pub trees: Tabs<String>,
    /// Playtests too.
    pub scripts: Tabs<FileId>,
    /// The kind of document that Undo acts on. The inspector shows the agent while it is a scene.
    pub active: FileKind,
    pub canvases: HashMap<String, Canvas>,
    /// While the tree in view is compared with the last commit.
    pub comparison: Option<Comparison>,
    pub stage_camera: Camera,
    pub log_filter: log::Filter,
    pub palette_query: String,
    pub reference_query: String,
    pub search: search::Search,
    pub finder: script::Finder,
    pub workshop: Workshop,
    pub timeline: Timeline,
    pub why: Why,
    pub console: Console,
    pub playtests: Playtests,
    pub sweeps: Sweeps,
    /// The name of whom to select once a replay has ended.
    pub awaited_agent: Option<Option<String>>,
    /// A breakpoint has just been hit, and which of its calls is in view.
    pub shows_hit: bool,
    pub stack_frame: usize,
    /// The tree and the node of each step into a subtree, oldest first.
    pub trail: Vec<(String, String)>,
    pub dialog: Option<Box<dyn Dialog>>,
    /// A pane to bring to the front, a line to put the cursor on, and whether to start renaming.
    pub reveal_pane: Option<Pane>,
    pub reveal_line: Option<u32>,
    pub renaming: bool,
    pub resets_panes: bool,
    /// Some field had the keyboard when the last frame ended.
    pub was_typing: bool,
    pub settings: Settings,
    /// The news, and when it was told.
    pub notice: Option<(Result<String, String>, f64)>,
    played_revision: u64,
}

impl Studio {
    pub fn new(ctx: &egui::Context, folder: &Path, settings: Settings) -> Self {
        let opened = Workspace::open(ctx, folder);
        let error = opened.as_ref().err().cloned();
        let empty =
            |_| Workspace::of(ctx, Project { root: folder.to_owned(), ..Project::default() });
        let mut studio = Self::of(ctx, opened.unwrap_or_else(empty), settings);
        error.into_iter().for_each(|error| studio.tell(Err(error)));
        studio
    }

    fn of(ctx: &egui::Context, mut workspace: Workspace, mut settings: Settings) -> Self {
        let place = settings.visit(workspace.saved.root.clone());
        let leftover =
            settings.recovery_folder.as_ref().and_then(|folder| workspace.keep_edits_in(folder));
        let mut studio = Self {
            ctx: ctx.clone(),
            workspace,
            player: Player::new(ctx),
            trees: Tabs::default(),
            scripts: Tabs::default(),
            active: FileKind::Tree,
            canvases: HashMap::new(),
            comparison: None,
            stage_camera: Camera::default(),
            log_filter: log::Filter::default(),
            palette_query: String::new(),
            reference_query: String::new(),
            search: search::Search::default(),
            finder: script::Finder::default(),
            workshop: Workshop::default(),
            timeline: Timeline::default(),
            why: Why::default(),
            console: Console::default(),
            playtests: Playtests::default(),
            sweeps: Sweeps::default(),
            awaited_agent: None,
            shows_hit: false,
            stack_frame: 0,
            trail: Vec::new(),
            dialog: None,
            reveal_pane: None,
            reveal_line: None,
            renaming: false,
            resets_panes: false,
            was_typing: false,
            settings,
            notice: None,
            played_revision: 0,
        };
        studio.player.carries_on = studio.settings.carries_on;
        studio.return_to(place);
        if leftover.is_some() {
            studio.ask(Recover(leftover));
        }
        studio
    }

    fn return_to(&mut self, place: Place) {
        let project = &self.workspace.saved;
        let scenes = || project.names(FileKind::Scene);
        let scene = (scenes().find(|name| place.scene.as_deref() == Some(name)))
            .or_else(|| {
                scenes().find(|name| project.scene(name).is_some_and(|scene| scene.open_first))
            })
            .or_else(|| scenes().next());
        let tree = place.tree.filter(|name| project.tree(name).is_some());
        let any_tree = project.names(FileKind::Tree).next().map(FileId::tree);
        if let Some(scene) = scene.map(FileId::scene) {
            self.open(&scene);
        }
        if let Some(tree) =
            tree.map(FileId::tree).or(any_tree.filter(|_| self.trees.current.is_none()))
        {
            self.open(&tree);
        }
        self.active = FileKind::Tree;
    }

    pub fn remember_place(&mut self) -> &Settings {
        let place = &mut self.settings.places[0];
        (place.scene, place.tree) = (self.player.scene.clone(), self.trees.current.clone());
        &self.settings
    }

    /// Unsaved edits are dropped: ask first.
    pub fn open_project(&mut self, folder: &Path) -> Result<(), String> {
        let workspace = Workspace::open(&self.ctx, folder)?;
        self.workspace.discard_edits();
        *self = Self::of(&self.ctx.clone(), workspace, self.remember_place().clone());
        Ok(())
    }

    /// The file now has another name, or with none is gone.
    pub fn follow_rename(&mut self, file: &FileId, name: Option<&str>) {
        match file.kind {
            FileKind::Tree => {
                self.trees.rename(&file.name, name.map(str::to_owned));
                self.trail.clear();
                let canvas = self.canvases.remove(&file.name);
                self.canvases.extend(name.map(str::to_owned).zip(canvas));
                if self.player.trial.take_if(|(_, tree)| *tree == file.name).is_some() {
                    self.player.restart(&self.workspace.saved);
                }
            }
            FileKind::Scene if self.player.scene.as_ref() == Some(&file.name) => {
                let next = name.or(self.workspace.saved.names(FileKind::Scene).next());
                self.player.load(&self.workspace.saved, next.map(str::to_owned));
            }
            FileKind::Scene | FileKind::Map => {}
            _ => self.scripts.rename(file, name.map(|name| FileId::new(file.kind, name))),
        }
    }

    pub fn catch_up(&mut self) {
        if let Err(error) = self.workspace.catch_up() {
            self.tell(Err(error));
        }
        let is_hit = self.player.catch_up();
        self.follow_run(is_hit);
        self.follow_playtests();
        self.sweeps.catch_up();
        self.comparison.iter_mut().for_each(Comparison::catch_up);
        self.search.catch_up();
        self.workshop.catch_up(&self.workspace, self.player.scene.as_deref());
    }

    pub fn end_frame(&mut self) {
        self.workspace.end_frame();
        self.was_typing = self.ctx.memory(|memory| memory.focused().is_some());
        self.reload_player();
        if self.gesture().is_none() {
            self.workspace.end_gestures();
        }
    }

    pub fn reload_player(&mut self) {
        if std::mem::replace(&mut self.played_revision, self.workspace.saved_revision)
            != self.workspace.saved_revision
        {
            self.player.reload(&self.workspace.saved);
        }
    }

    /// The widget being typed in or dragged. Its edits make one undo step.
    pub fn gesture(&self) -> Option<u64> {
        self.ctx.dragged_id().or(self.ctx.memory(|memory| memory.focused())).map(|id| id.value())
    }

    pub fn open(&mut self, file: &FileId) {
        match file.kind {
            FileKind::Tree => self.trees.open(&file.name),
            FileKind::Script | FileKind::Playtest => self.scripts.open(file),
            FileKind::Scene => {
                self.player.load(&self.workspace.saved, Some(file.name.clone()));
                self.stage_camera = Camera::default();
                let scene = self.workspace.saved.scene(&file.name);
                if let Some(tree) = scene
                    .and_then(|scene| scene.agents.iter().flat_map(|agent| &agent.trees).next())
                {
                    self.trees.open(tree);
                }
            }
            FileKind::Map => return,
        }
        (self.active, self.reveal_pane) = (file.kind, Some(Pane::showing(file.kind)));
    }

    /// Opens a file at a line, or with a node selected and in view.
    pub fn reveal(&mut self, file: &FileId, line: Option<u32>, node: Option<&str>) {
        if file.kind != FileKind::Scene || self.player.scene.as_ref() != Some(&file.name) {
            self.open(file);
        }
        if file.kind == FileKind::Scene {
            self.run_on_scene(Command::SelectTool);
        }
        self.reveal_line = line.filter(|_| file.kind.is_lua());
        if let Some(id) = node {
            self.workspace.select(file, vec![id.to_owned()]);
            self.canvases.entry(file.name.clone()).or_default().follows_selection = true;
        }
    }

    pub fn active_file(&self) -> Option<FileId> {
        let name = match self.active {
            kind if kind.is_lua() => return self.scripts.current.clone(),
            FileKind::Scene => &self.player.scene,
            _ => &self.trees.current,
        };
        Some(FileId::new(self.active, name.as_ref()?))
    }

    /// The selected nodes of the tree in view.
    pub fn selection(&self) -> &[String] {
        self.trees
            .current
            .as_ref()
            .map_or(&[], |name| self.workspace.selection(&FileId::tree(name)))
    }

    /// Applies edits to the tree in view as one undo step, or says why they cannot be made.
    pub fn edit_tree(
        &mut self,
        edits: Vec<Edit>,
        selection: Option<Vec<String>>,
        gesture: Option<u64>,
    ) {
        let Some(name) = self.trees.current.clone() else { return };
        let Some(tree) = self.workspace.tree(&name) else { return };
        match tree.edited(edits) {
            Ok(tree) => self.workspace.change(&FileId::tree(&name), |document| {
                document.edit(Content::Tree(tree.into()), selection, gesture)
            }),
            Err(refusal) => self.tell(Ok(format!("That cannot be done: {refusal}."))),
        }
        self.active = FileKind::Tree;
    }

    /// True if every file was saved.
    pub fn save_all(&mut self) -> bool {
        let unsaved: Vec<FileId> = self.workspace.unsaved().cloned().collect();
        let failures: Vec<String> =
            unsaved.iter().filter_map(|file| self.workspace.save(file).err()).collect();
        if !failures.is_empty() {
            self.tell(Err(format!("Not saved; your edits are kept.\n{}", failures.join("\n"))));
        }
        failures.is_empty()
    }
}
