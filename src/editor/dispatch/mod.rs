//! Serves the queue of requests. It is the one place that knows the studio, the panes and the dialogs.

mod commands;

use super::command::FileAction;
use super::dialogs::{self, DeleteFile, Dialog, RenameFile};
use super::gestures::{self, TreeChange};
use super::pane::{Arrangement, Pane};
use super::panes::{Canvas, Panes};
use super::request::{DialogRequest, NewFilePurpose, Request};
use super::studio::Studio;
use crate::debug::Order;
use crate::project::{Contents, create};
use crate::scene::Scene;
use crate::tree::{FileId, Node, Spot};

/// All that is in the window, apart from the dock that arranges it.
pub struct EditorWindow {
    pub studio: Studio,
    pub panes: Panes,
    pub dialog: Option<Box<dyn Dialog>>,
    /// These wait until the dock is next drawn, since it is busy while any pane is.
    pub dock_changes: Vec<DockChange>,
    /// The pane that the pointer was last over.
    pub pointed: Pane,
    /// The pointer was on that pane in the last frame.
    pub is_still_pointed: bool,
}

pub enum DockChange {
    /// It changes to an arrangement that has the pane, if need be.
    BringToFront(Pane),
    /// It comes to the front only if the arrangement in view has it.
    Offer(Pane),
    Arrange(Arrangement),
    /// As `Arrange`, but only from those that do not suit what the designer has begun.
    Leave {
        from: &'static [Arrangement],
        to: Arrangement,
    },
    /// Gives the pane the whole window, or puts back the one that has it.
    Enlarge(Pane),
    Reset,
}

impl EditorWindow {
    pub fn new(studio: Studio) -> Self {
        Self {
            studio,
            panes: Panes::default(),
            dialog: None,
            dock_changes: Vec::new(),
            pointed: Pane::Tree,
            is_still_pointed: false,
        }
    }

    /// Serves every request, and any that serving them makes.
    pub fn serve(&mut self) {
        while let Some(request) = self.studio.next_request() {
            self.serve_one(request);
            // Panes that have been drawn already must show the change too.
            self.studio.ctx.request_repaint();
        }
        self.studio.is_asking = self.dialog.is_some();
    }

    fn serve_one(&mut self, request: Request) {
        let studio = &mut self.studio;
        match request {
            Request::Run(command) => _ = self.run(command),
            Request::Ask(question) => self.dialog = Some(dialogs::of(question, studio)),
            Request::AfterSaving(next) => studio.after_saving(next),
            Request::CreateProject(Contents::Template(name)) => studio.add_template(name),
            Request::CreateProject(contents) => {
                let root = studio.workspace.saved.root.clone();
                let opened = create(&root, contents).and_then(|()| studio.open_project(&root));
                opened.unwrap_or_else(|cause| studio.tell(Err(cause)));
            }

            Request::Open(file) => studio.open(&file),
            Request::Reveal { file, line, node } => studio.reveal(&file, line, node.as_deref()),
            Request::RevealUse(node) => studio.reveal_use(&node),
            Request::OpenConversation { title, speaker } => studio
                .open_conversation(&title, &speaker)
                .unwrap_or_else(|cause| studio.tell(Err(cause))),
            Request::StepInto(path) => studio.step_into_path(path),
            Request::ToggleSubtree(path) => {
                if let Some(canvas) = self.canvas() {
                    canvas.toggle_subtree(path);
                }
            }
            Request::Close(file) => studio.close(&file),
            Request::Activate(kind) => studio.active = kind,
            Request::ActOnFile(action, file) => self.act_on(action, file),
            Request::Keep(version, file) => studio.keep(version, &file),
            Request::CopyIntoProject(file) => {
                let content = studio.workspace.content(&file).cloned();
                let written =
                    content.map_or(Ok(()), |content| studio.workspace.write(&file, content));
                written.unwrap_or_else(|cause| studio.tell(Err(cause)));
            }

            Request::Select(selection) => studio.select(selection),
            Request::EditTree(edits, gesture) => studio.edit_tree(edits, None, gesture),
            Request::Change(change) => studio.apply(change),
            Request::AddNodes(mut nodes, spot) => {
                for node in &mut nodes {
                    studio.fill_in_quest(node);
                }
                match self.attachment(&nodes, spot.as_ref()) {
                    Some(change) => self.studio.apply(change),
                    None => self.add_nodes(nodes, spot),
                }
            }
            Request::Revert(paths) => studio.revert(&paths),
            Request::Paste(text) => match gestures::from_text(&text) {
                Ok(nodes) => self.add_nodes(nodes, None),
                Err(fault) => {
                    studio.tell(Ok(format!("The clipboard holds no nodes: {}.", fault.message)))
                }
            },
            Request::PasteThing(text) => match Scene::read(&text) {
                Ok(part) => studio.paste_into_scene(part),
                Err(_) => studio.tell(Ok("The clipboard holds nothing of a scene.".to_owned())),
            },
            Request::EditText { file, content, gesture, after_pause } => {
                studio.workspace.change(&file, |document| {
                    if after_pause {
                        document.end_gesture();
                    }
                    document.edit(content, None, gesture);
                })
            }
            Request::EditScene(edit, gesture) => studio.edit_scene(edit, gesture),
            Request::SelectThing(thing) => studio.select_thing(thing),

            Request::Input(input) => studio.player.input(input),
            Request::LookAt(tick) => studio.player.look_at(tick),
            Request::Watch(figure) => studio.watch(&figure),
            Request::SetSpeed(speed) => {
                studio.player.speed = speed;
                studio.player.send_settings();
            }
            Request::BeginFrom(start) => studio.begin_from(start),
            Request::SetSeed(seed) => {
                studio.player.seed = seed;
                studio.player.restart(&studio.workspace.saved);
            }
            Request::SetLanguage(language) => {
                let checked = studio.workspace.checked.clone();
                studio.player.set_language(&studio.workspace.saved, language, checked);
            }
            Request::SetOverlays(overlays) => {
                studio.player.overlays = overlays;
                studio.player.send_settings();
            }
            Request::AskDesigner(asks) => {
                studio.player.asks = asks;
                studio.player.send_asks();
            }
            Request::Try(tree) => studio.try_tree(tree),
            Request::SetBreakpoints(breakpoints) => {
                studio.player.breakpoints = breakpoints;
                studio.player.send_breakpoints();
            }
            Request::ToggleBreakpoint(trigger) => studio.toggle_breakpoint(trigger),
            Request::SetProfiling(profiling) => {
                studio.player.profiling = profiling;
                studio.player.send(Order::Profile(profiling));
            }
            Request::StopReplaying => _ = studio.player.send(Order::StopReplaying),
            Request::ReplayWithOwnFiles => studio.player.replay_with_own_files(),
            Request::KeepAsPlaytest(run, story) => {
                if studio.save_all() {
                    studio
                        .keep_as_playtest(&run, &story)
                        .unwrap_or_else(|cause| studio.tell(Err(cause)))
                }
            }
            Request::ShowRun(run, agent) => studio.show_run(run, agent),
            Request::Reclaim(files, sends) => {
                studio.player.reclaim(&files);
                if sends {
                    studio.player.send_files();
                }
            }
            Request::LeaveGame => studio.leave_game(),
            Request::SetLinkAddress(address) => studio.settings.link_address = address,
            Request::ShowBeat(watched) => studio.beat = watched,
            Request::ShowStackFrame(index) => studio.stack_frame = index,
            Request::ShowHeat(report) => studio.heat = report,
            Request::TogglePlot(key) => {
                if !studio.plotted.remove(&key) {
                    studio.plotted.insert(key);
                    self.bring_to_front(Pane::Timeline);
                }
            }

            Request::BringToFront(pane) => self.bring_to_front(pane),
            Request::Offer(pane) => self.dock_changes.push(DockChange::Offer(pane)),
            Request::BeginDrawing => self.dock_changes.push(DockChange::Leave {
                from: &[Arrangement::Play, Arrangement::Test],
                to: Arrangement::Draw,
            }),
            Request::BeginPlaying => self
                .dock_changes
                .push(DockChange::Leave { from: &[Arrangement::Draw], to: Arrangement::Play }),

            Request::Rename(renaming, edit) => studio.rename_or_ask(renaming, edit),
            Request::RunPlaytest(name) => self.panes.playtests.run(studio, Some(&name)),
            Request::FollowSelection(tree) => self.panes.tree.canvas(&tree).follow_selection(),
            Request::GoToLine(kind, line) => self.panes.text_editor(kind).go_to_line(line),
            Request::PickTool(tool) => self.panes.stage.pick_tool(tool),
            Request::FitStage => self.panes.stage.fit(),
            Request::TreeRenamed(old, new) => self.panes.tree.follow_rename(&old, new),
            Request::ProjectOpened => self.panes = Panes::default(),
        }
    }

    fn open(&mut self, dialog: impl Dialog + 'static) {
        self.dialog = Some(Box::new(dialog));
    }

    fn bring_to_front(&mut self, pane: Pane) {
        self.dock_changes.push(DockChange::BringToFront(pane));
    }

    /// The canvas of the tree in view.
    fn canvas(&mut self) -> Option<&mut Canvas> {
        Some(self.panes.tree.canvas(self.studio.trees.current.as_ref()?))
    }

    fn act_on(&mut self, action: FileAction, file: FileId) {
        match action {
            FileAction::NewVariant => {
                let folder = file.name.rfind('/').map_or("", |end| &file.name[..=end]).to_owned();
                let purpose = NewFilePurpose::VariantOf(file.name);
                self.studio.ask(DialogRequest::NewFile(file.kind, folder, purpose));
            }
            FileAction::Rename => self.open(RenameFile::new(file)),
            FileAction::Delete => self.open(DeleteFile::new(&self.studio, file)),
            FileAction::Find => {
                self.panes.text_editor(file.kind).open_finder();
                self.bring_to_front(Pane::showing(file.kind));
            }
            FileAction::FindUses => {
                self.panes.search.find_uses(file);
                self.bring_to_front(Pane::Search);
            }
            FileAction::OpenOutside => {
                self.studio.open_outside(&file).unwrap_or_else(|cause| self.studio.tell(Err(cause)))
            }
        }
    }

    /// A script that goes on a node goes on the selected one, unless another spot was asked for.
    fn attachment(&self, nodes: &[Node], spot: Option<&Spot>) -> Option<TreeChange> {
        let [new] = nodes else { return None };
        let tree = self.studio.tree()?;
        let selected = self.studio.node();
        let is_service = self.studio.workspace.checked.meta(&new.script)?.service;
        let target = match spot {
            Some(spot @ Spot::Child { parent, .. })
                if *spot != gestures::spot_beside(tree, selected, [0, 0]) =>
            {
                tree.node(parent).filter(|_| is_service)
            }
            _ => selected,
        };
        self.studio.attachment(new, target)
    }

    fn add_nodes(&mut self, nodes: Vec<Node>, spot: Option<Spot>) {
        let free = self.canvas().map(|canvas| canvas.free_place()).unwrap_or_default();
        let Some(tree) = self.studio.tree() else { return };
        let spot = spot.unwrap_or_else(|| gestures::spot_beside(tree, self.studio.node(), free));
        self.studio.apply(gestures::add(tree, nodes, spot, free));
    }
}
