//! What each command does.

use eframe::egui::{self, Theme, Vec2, ViewportCommand};

use super::{DockChange, EditorWindow};
use crate::debug::StepMode;
use crate::editor::command::{Command, FileAction, Tool};
use crate::editor::dialogs::{
    ChooseEditor, Commands, GoToFile, GoToNode, ImportFile, KeepStart, OpenProject, RenameAnything,
    RunFileDialog, SavePicture, Translations,
};
use crate::editor::gestures::{self, TreeChange};
use crate::editor::pane::{Arrangement, Pane};
use crate::editor::panes::picture_of;
use crate::editor::request::{AfterSaving, DialogRequest, NewFilePurpose, Placement, Request};
use crate::explore::TreeUse;
use crate::project::Contents;
use crate::scene::SceneEdit;
use crate::tree::{FileId, FileKind, Kind, Spot};

impl EditorWindow {
    /// It returns none, and does nothing, if the command has nothing to act on.
    pub(super) fn run(&mut self, command: Command) -> Option<()> {
        let tree = self.studio.tree().cloned();
        let selection = self.studio.selection().to_vec();
        let tree = tree.as_deref();
        let ctx = self.studio.ctx.clone();
        let node = tree.zip(selection.last()).and_then(|(tree, id)| tree.node(id));
        let (free, focus) = self
            .canvas()
            .map(|canvas| (canvas.free_place(), canvas.focus(&ctx, selection.last())))
            .unwrap_or_default();
        let new_file = |kind| DialogRequest::NewFile(kind, String::new(), NewFilePurpose::Alone);
        let studio = &mut self.studio;
        match command {
            Command::NewTree => studio.ask(new_file(FileKind::Tree)),
            Command::NewVariant => {
                let base = FileId::tree(studio.trees.current.as_ref()?);
                self.act_on(FileAction::NewVariant, base)
            }
            Command::NewScript => studio.ask(new_file(FileKind::Script)),
            Command::NewDialogue => studio.ask(new_file(FileKind::Dialogue)),
            Command::NewScene => studio.ask(new_file(FileKind::Scene)),
            Command::NewPlaytest => studio.ask(new_file(FileKind::Playtest)),
            Command::OpenProject => self.open(OpenProject::new(&self.studio)),
            Command::Save => _ = studio.save_all(),
            Command::RenameFile => self.act_on(FileAction::Rename, self.studio.active_file()?),
            Command::DeleteFile => self.act_on(FileAction::Delete, self.studio.active_file()?),
            Command::OpenOutside => {
                self.act_on(FileAction::OpenOutside, self.studio.active_file()?)
            }
            Command::FindUses => self.act_on(FileAction::FindUses, self.studio.active_file()?),
            Command::BringBack => match studio.workspace.bring_back() {
                Ok(file) => studio.open(&file?),
                Err(cause) => studio.tell(Err(cause)),
            },
            Command::ChooseEditor => {
                self.open(ChooseEditor(self.studio.settings.text_editor.clone()))
            }
            Command::Import => self.open(ImportFile::new()),
            Command::Translate => self.open(Translations::new(&self.studio)),
            Command::Export => studio.after_saving(AfterSaving::Export),
            Command::Quit => studio.after_saving(AfterSaving::Quit),

            Command::Undo => studio.undo_or_redo(true),
            Command::Redo => studio.undo_or_redo(false),
            Command::Find => {
                let is_typing = studio.active.is_text() && studio.was_typing;
                let over_tree = self.pointed == Pane::Tree && self.is_still_pointed && !is_typing;
                match studio.searched_text().filter(|_| studio.active.is_text() && !over_tree) {
                    Some(file) => {
                        let file = file.clone();
                        self.act_on(FileAction::Find, file)
                    }
                    None => self.open(GoToNode::default()),
                }
            }
            Command::SearchProject => {
                self.panes.search.focus();
                self.bring_to_front(Pane::Search);
            }
            Command::Search => self.open(Commands::default()),

            Command::AddNode => studio.ask(DialogRequest::PickNode(
                Placement::At(gestures::spot_beside(tree?, node, free)),
                focus,
            )),
            Command::AddAfter => {
                let spot = gestures::spot_after(tree?, &node?.id).unwrap_or(Spot::Draft(free));
                studio.ask(DialogRequest::PickNode(Placement::At(spot), focus));
            }
            Command::Wrap => {
                studio.ask(DialogRequest::PickNode(Placement::Round(node?.id.clone()), focus))
            }
            Command::Unwrap => studio.apply_or_tell(gestures::unwrap(tree?, node?)),
            Command::Inline => studio.inline_subtree(tree?, &node?.id),
            Command::Indent => studio.apply(gestures::indent(tree?, node?)?),
            Command::Outdent => studio.apply(gestures::outdent(tree?, node?)?),
            Command::Outline => {
                studio.settings.shows_outline ^= true;
                self.canvas()?.follow_selection();
            }
            Command::Follow => {
                let follow = &mut self.canvas()?.follow;
                follow.switch(!follow.is_on);
            }
            Command::ChangeKind => {
                studio.ask(DialogRequest::PickNode(Placement::Instead(node?.id.clone()), focus))
            }
            Command::Replace => {
                studio.ask(DialogRequest::PickNode(Placement::Replacing(node?.id.clone()), focus))
            }
            Command::AddService => {
                studio.ask(DialogRequest::PickNode(Placement::ServiceOf(node?.id.clone()), focus))
            }
            Command::Revert => studio.revert(&studio.overrides_of(node?)),
            Command::Extract => {
                let suggested = node?.name.to_lowercase().replace(' ', "_");
                studio.ask(DialogRequest::NewFile(
                    FileKind::Tree,
                    suggested,
                    NewFilePurpose::Extract(node?.id.clone()),
                ));
            }
            Command::Comment => {
                let at = self.canvas()?.to_plane(focus);
                self.studio.apply(gestures::comment(tree?, &selection, at));
                self.start_renaming();
            }
            Command::OpenNode => studio.step_into(),
            Command::Back => studio.step_back(),
            Command::Rename => self.start_renaming(),
            Command::Cut => {
                ctx.copy_text(gestures::to_text(tree?, &selection));
                studio.apply(gestures::delete(tree?, &selection));
            }
            Command::Copy => ctx.copy_text(gestures::to_text(tree?, &selection)),
            Command::Paste | Command::PasteThing => {
                ctx.send_viewport_cmd(ViewportCommand::RequestPaste)
            }
            Command::Duplicate => studio.apply(gestures::duplicate(tree?, &selection, free)?),
            Command::Delete => studio.delete_selection(tree?),
            Command::MoveEarlier => studio.apply(gestures::shift(tree?, node?, false)?),
            Command::MoveLater => studio.apply(gestures::shift(tree?, node?, true)?),
            Command::Disconnect => studio.apply(TreeChange::moving(&node?.id, Spot::Draft(free))),
            Command::MakeRoot => studio.apply(gestures::make_root(tree?, node?, free)?),
            Command::Disable => studio.apply(gestures::toggle_disabled(&selection, node?)),
            Command::Fold if node?.kind == Kind::Subtree => {
                let path = TreeUse::root(studio.trees.current.as_ref()?).node(&node?.id);
                self.canvas()?.toggle_subtree(path);
            }
            Command::Fold => studio.apply(gestures::toggle_fold(tree?, node?)),

            Command::GoToFile => self.open(GoToFile::default()),
            Command::GoToNode => self.open(GoToNode::default()),
            Command::SelectAll => {
                studio.select(tree?.nodes().map(|node| node.id.clone()).collect())
            }
            Command::SelectLeft => self.select_towards(Vec2::LEFT)?,
            Command::SelectRight => self.select_towards(Vec2::RIGHT)?,
            Command::SelectAbove => self.select_towards(Vec2::UP)?,
            Command::SelectBelow => self.select_towards(Vec2::DOWN)?,

            Command::EditScene if studio.edits_scene => studio.edits_scene = false,
            Command::EditScene => studio.start_editing_scene(Pane::Preview),
            Command::SelectTool => studio.take_tool(Tool::Select),
            Command::WallTool => studio.take_tool(Tool::Wall),
            Command::GroundTool => studio.take_tool(Tool::Ground),
            Command::TerrainTool => studio.take_tool(Tool::Terrain),
            Command::AgentTool => studio.take_tool(Tool::Agent),
            Command::PlaceTool => studio.take_tool(Tool::Place),
            Command::RouteTool => studio.take_tool(Tool::Route),
            Command::WaypointTool => studio.take_tool(Tool::Waypoint),
            Command::ZoneTool => studio.take_tool(Tool::Zone),
            Command::DoorTool => studio.take_tool(Tool::Door),

            Command::ItemTool => studio.take_tool(Tool::Item),
            Command::UsableTool => studio.take_tool(Tool::Usable),
            Command::CopyThing => ctx.copy_text(studio.scene_excerpt()?.write()),
            Command::DuplicateThing => studio.paste_into_scene(studio.scene_excerpt()?),
            Command::RemoveThing => {
                studio.start_editing_scene(Pane::Preview);
                studio.edit_scene(SceneEdit::Remove(studio.thing()?), None);
            }
            Command::SceneSettings => {
                studio.start_editing_scene(Pane::Inspector);
                studio.select_thing(None);
            }

            Command::DrawWorkspace => {
                self.panes.tree.stop_following();
                self.dock_changes.push(DockChange::Arrange(Arrangement::Draw))
            }
            Command::PlayWorkspace => {
                self.dock_changes.push(DockChange::Arrange(Arrangement::Play))
            }
            Command::TestWorkspace => {
                self.dock_changes.push(DockChange::Arrange(Arrangement::Test))
            }
            Command::AllWorkspace => self.dock_changes.push(DockChange::Arrange(Arrangement::All)),
            Command::Enlarge => self.dock_changes.push(DockChange::Enlarge(self.pointed)),
            Command::StartPage => {
                studio.trees.current = None;
                self.bring_to_front(Pane::Tree);
            }
            Command::AddSamples => studio.request(Request::CreateProject(Contents::Samples)),
            Command::Tutorial => self.panes.manual.open("tutorial"),
            Command::Manual => self.panes.manual.open("editor"),
            Command::Glossary => self.panes.manual.open("glossary"),
            Command::RenameAnything => self.open(RenameAnything::default()),
            Command::SavePicture => {
                let name = studio.trees.current.as_ref()?;
                let picture = picture_of(studio, name, studio.tree()?);
                self.open(SavePicture::new(&self.studio, picture));
            }
            Command::Fit => {
                self.panes.stage.fit();
                self.canvas()?.follow.switch(false);
                self.canvas()?.fit();
            }
            Command::Tidy | Command::Turn => {
                studio.apply(gestures::tidy(tree?, command == Command::Turn));
                self.canvas()?.fit();
            }
            Command::Minimap => studio.settings.hides_minimap ^= true,
            Command::NextTab => studio.leave_tab(false),
            Command::CloseTab => studio.leave_tab(true),
            Command::Compare => self.panes.tree.toggle_comparison(),
            Command::ShowDetail => self.bring_to_front(Pane::Detail),
            Command::ShowDays => self.bring_to_front(Pane::Days),
            Command::ShowOverview => self.bring_to_front(Pane::Overview),
            Command::Reference => self.bring_to_front(Pane::Reference),
            Command::Theme => {
                ctx.set_theme(if ctx.theme() == Theme::Dark { Theme::Light } else { Theme::Dark })
            }
            Command::ResetPanes => self.dock_changes.push(DockChange::Reset),

            Command::Play => studio.play_or_pause(),
            Command::Step => {
                if studio.finish_editing_scene() {
                    studio.player.step();
                }
            }
            Command::Restart => studio.player.restart(&studio.workspace.saved),
            Command::CarryOn => studio.toggle_carrying_on(),
            Command::Slower => studio.player.shift_speed(-1),
            Command::Faster => studio.player.shift_speed(1),

            Command::StepBack => studio.player.look_at(studio.player.tick().saturating_sub(1)),
            Command::ToNow => studio.player.look_at(u64::MAX),
            Command::GoOnFromHere => {
                if studio.save_edits_for_replay() {
                    studio.player.go_on_from_here();
                }
            }
            Command::SaveRun => self.open(RunFileDialog::new(&self.studio, true)),
            Command::OpenRun => self.open(RunFileDialog::new(&self.studio, false)),
            Command::Listen if studio.player.is_live() => studio.leave_game(),
            Command::Listen => studio.listen(None),
            Command::AcceptGame => studio.accept_game(),
            Command::ShowWhy => self.bring_to_front(Pane::Why),
            Command::CopyWhy => {
                self.bring_to_front(Pane::Why);
                ctx.copy_text(self.panes.why.words(&self.studio)?)
            }
            Command::BreakOnEntry => studio.toggle_breakpoint_on_node(true),
            Command::BreakOnExit => studio.toggle_breakpoint_on_node(false),
            Command::StepOver => studio.player.step_script(StepMode::Over),
            Command::StepInto => studio.player.step_script(StepMode::Into),
            Command::StepOut => studio.player.step_script(StepMode::Out),
            Command::RunPlaytests => self.panes.playtests.run(studio, None),
            Command::OpenProof => self.bring_to_front(Pane::Proof),
            Command::JumpHere => studio.jump_to_state(),
            Command::KeepStart => self.open(KeepStart::new(&ctx, &self.studio)?),
            Command::KeepRun => {
                studio.keep_run_as_playtest().unwrap_or_else(|cause| studio.tell(Err(cause)))
            }
            Command::OpenSweep => self.bring_to_front(Pane::Sweep),
        }
        Some(())
    }

    fn start_renaming(&mut self) {
        self.studio.active = FileKind::Tree;
        self.panes.inspector.start_renaming();
        self.bring_to_front(Pane::Inspector);
    }

    fn select_towards(&mut self, way: Vec2) -> Option<()> {
        self.studio.ctx.memory_mut(|memory| memory.move_focus(egui::FocusDirection::None));
        let tree = self.studio.trees.current.clone()?;
        let from = self.studio.node().map(|node| node.id.clone());
        let next = self.canvas()?.neighbour(from.as_deref(), way)?;
        self.studio.reveal(&FileId::tree(tree), None, Some(&next));
        Some(())
    }
}
