//! What the panes share: the project, the run, and what is open and selected. A pane only reads it.
//! Its methods that change anything are called by `dispatch` and by dialogs.

mod dialogue;
mod files;
mod game;
mod names;
mod renaming;
mod run;
mod scene;
mod tree;
mod variants;

use std::cell::RefCell;
use std::collections::{BTreeSet, VecDeque};
use std::path::Path;
use std::sync::Arc;

use eframe::egui;

pub use dialogue::title_for;

use super::command::{Command, Requirement};
use super::player::Playback;
use super::request::{DialogRequest, Gesture, Request};
use super::settings::{RecentProject, Settings};
use super::tabs::Tabs;
use super::workspace::{Document, Leftover, Workspace};
use crate::debug::Watched;
use crate::explore::NodeKey;
use crate::explore::sweep::Report;
use crate::project::Project;
use crate::tree::{FileId, FileKind};

pub struct Studio {
    pub ctx: egui::Context,
    pub workspace: Workspace,
    pub player: Playback,
    pub settings: Settings,
    pub trees: Tabs<String>,
    /// Playtests too.
    pub scripts: Tabs<FileId>,
    pub dialogues: Tabs<FileId>,
    /// The kind of document that Undo acts on. The inspector shows the agent while it is a scene.
    pub active: FileKind,
    /// The preview shows the scene as it is being edited, and not a run.
    pub edits_scene: bool,
    /// The sweep whose heat map is laid over the tree.
    pub heat: Option<Arc<Report>>,
    /// The selected agent's blackboard keys that the timeline plots.
    pub plotted: BTreeSet<String>,
    /// Which of a waiting script's calls is in view.
    pub stack_frame: usize,
    /// The selected agent after one step of a tick, while that step is in view.
    pub beat: Option<Watched>,
    /// A dialog is open.
    pub is_asking: bool,
    /// Some field, menu or dialog had the keyboard when the last frame ended.
    pub was_typing: bool,
    /// The message in the corner of the window, and the time at which it appeared.
    pub notice: Option<(Result<String, String>, f64)>,
    requests: RefCell<VecDeque<Request>>,
    /// The subtree nodes that the designer has stepped through, oldest first.
    trail: Vec<NodeKey>,
    edited_scenery: Option<scene::Scenery>,
    /// The name of whom to select once a replay has ended.
    awaited_agent: Option<Option<String>>,
    played_revision: u64,
}

impl Studio {
    pub fn new(ctx: &egui::Context, folder: &Path, settings: Settings) -> Self {
        let opened = Workspace::open(ctx, folder);
        let error = opened.as_ref().err().cloned();
        let empty =
            |_| Workspace::of(ctx, Project { root: folder.to_owned(), ..Project::default() });
        let mut studio = Self::of(ctx, opened.unwrap_or_else(empty), settings);
        if let Some(error) = error {
            studio.tell(Err(error));
        }
        // A double-click opens an empty project, and not the one whose edits were cut short.
        let recovery = studio.settings.recovery_folder.as_ref();
        let recovery = recovery.filter(|_| studio.workspace.saved.is_empty());
        if let Some(root) = recovery.and_then(|recovery| Leftover::elsewhere(recovery, folder)) {
            studio.ask(DialogRequest::RecoverElsewhere(root));
        }
        studio
    }

    fn of(ctx: &egui::Context, mut workspace: Workspace, mut settings: Settings) -> Self {
        let place = settings.visit(workspace.saved.root.clone());
        let leftover =
            settings.recovery_folder.as_ref().and_then(|folder| workspace.keep_edits_in(folder));
        let mut studio = Self {
            ctx: ctx.clone(),
            workspace,
            player: Playback::new(ctx),
            trees: Tabs::default(),
            scripts: Tabs::default(),
            dialogues: Tabs::default(),
            active: FileKind::Tree,
            edits_scene: false,
            heat: None,
            plotted: BTreeSet::new(),
            stack_frame: 0,
            beat: None,
            is_asking: false,
            was_typing: false,
            requests: VecDeque::from([Request::ProjectOpened]).into(),
            trail: Vec::new(),
            edited_scenery: None,
            awaited_agent: None,
            settings,
            notice: None,
            played_revision: 0,
        };
        studio.player.carries_on = !studio.settings.starts_again;
        studio.return_to(place);
        // It is shown as bad news, which stays until it has been read.
        let interrupted = std::mem::take(&mut studio.workspace.interrupted);
        let news = Vec::from_iter(interrupted.into_iter().map(|(Ok(words) | Err(words))| words));
        if !news.is_empty() {
            studio.tell(Err(news.join("\n")));
        }
        if let Some(leftover) = leftover {
            studio.ask(DialogRequest::Recover(leftover));
        }
        studio
    }

    fn return_to(&mut self, place: RecentProject) {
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
        if let Some(first) = self.workspace.saved.names(FileKind::Dialogue).next() {
            self.dialogues.open(&FileId::dialogue(first));
        }
        self.request(Request::Offer(super::pane::Pane::Tree));
        if self.workspace.saved.is_empty() {
            self.request(Request::BeginDrawing);
        }
        self.active = FileKind::Tree;
    }

    pub fn remember_place(&mut self) -> &Settings {
        let place = &mut self.settings.places[0];
        place.scene = self.player.scene.clone();
        place.tree = self.trees.current.clone();
        &self.settings
    }

    /// Unsaved edits are dropped: ask first.
    pub fn open_project(&mut self, folder: &Path) -> Result<(), String> {
        let workspace = Workspace::open(&self.ctx, folder)?;
        self.workspace.discard_edits();
        *self = Self::of(&self.ctx.clone(), workspace, self.remember_place().clone());
        Ok(())
    }

    pub fn catch_up(&mut self) {
        if let Err(error) = self.workspace.catch_up() {
            self.tell(Err(error));
        }
        self.follow_game();
        let is_hit = self.player.catch_up();
        self.follow_run(is_hit);
        self.refresh_scenery();
    }

    /// Has the checks, the preview and an attached game take up whatever has changed.
    pub fn pass_changes_on(&mut self) {
        self.workspace.end_frame();
        self.reload_player();
    }

    pub fn end_frame(&mut self) {
        self.pass_changes_on();
        self.was_typing = self.ctx.memory(|memory| memory.focused().is_some())
            || self.is_asking
            || egui::Popup::is_any_open(&self.ctx);
        if self.gesture().is_none() {
            self.workspace.end_gestures();
        }
    }

    pub fn reload_player(&mut self) {
        if std::mem::replace(&mut self.played_revision, self.workspace.saved_revision)
            != self.workspace.saved_revision
        {
            if let Some((_, checked)) = &mut self.player.language {
                checked.clone_from(&self.workspace.checked);
            }
            self.player.reload(&self.workspace.saved);
        }
    }

    pub fn request(&self, request: Request) {
        self.requests.borrow_mut().push_back(request);
    }

    pub fn next_request(&mut self) -> Option<Request> {
        self.requests.get_mut().pop_front()
    }

    pub fn ask(&self, question: DialogRequest) {
        self.request(Request::Ask(question));
    }

    /// A pane may call this in every frame, since it makes a request only for a change.
    pub fn ask_to_activate(&self, kind: FileKind) {
        if self.active != kind {
            self.request(Request::Activate(kind));
        }
    }

    pub fn tell(&mut self, news: Result<String, String>) {
        self.notice = Some((news, self.ctx.input(|input| input.time)));
    }

    pub fn gesture(&self) -> Gesture {
        self.ctx.dragged_id().or(self.ctx.memory(|memory| memory.focused())).map(|id| id.value())
    }

    pub fn can(&self, command: Command) -> bool {
        let document = || self.workspace.document(&self.active_file()?);
        let player = &self.player;
        match command.needs() {
            Requirement::Nothing => true,
            Requirement::UndoStep => document().is_some_and(Document::can_undo),
            Requirement::RedoStep => document().is_some_and(Document::can_redo),
            Requirement::File => self.active_file().is_some(),
            Requirement::FileOnDisk => {
                self.active_file().is_some_and(|file| self.is_on_disk(&file))
            }
            Requirement::DeletedFile => !self.workspace.deleted.is_empty(),
            Requirement::EmptyProject => self.workspace.saved.is_empty(),
            Requirement::NewGame => {
                self.player.game.as_ref().is_some_and(|game| game.awaits_acceptance())
            }
            Requirement::Tree => self.tree().is_some(),
            Requirement::Selection => !self.selection().is_empty(),
            Requirement::Node => self.node().is_some(),
            Requirement::Override => {
                self.node().is_some_and(|node| !self.overrides_of(node).is_empty())
            }
            Requirement::Trail => self.came_from().is_some(),
            Requirement::Scene => self.scene().is_some() && player.game.is_none(),
            Requirement::Thing => self.thing().is_some(),
            Requirement::Run => player.runner.is_some(),
            Requirement::OwnRun => player.runner.is_some() && player.game.is_none(),
            Requirement::StateInRun => {
                player.runner.is_some()
                    && player.game.is_none()
                    && self.state_to_jump_to().is_some()
            }
            Requirement::OwnPast => player.past.is_some() && player.game.is_none(),
            Requirement::Playable if player.game.is_some() => player.can_run(),
            Requirement::Playable => {
                player.can_run()
                    || self.edits_scene
                    || (player.scene.is_some() && self.workspace.unsaved().next().is_some())
            }
            Requirement::EarlierTick => player.runner.is_some() && player.tick() > 0,
            Requirement::Past => player.past.is_some(),
            Requirement::Halt => player.is_halted(),
        }
    }
}
