//! The run in view: whom it watches, where it pauses, and going on from its past.

use std::collections::HashSet;

use super::Studio;
use crate::debug::{Figure, Trigger, Watched};
use crate::editor::pane::Pane;
use crate::editor::request::Request;
use crate::explore::{Input, Run};
use crate::sim::seed_of;
use crate::tree::{FileId, FileKind, Kind};

impl Studio {
    pub fn watched_figure(&self) -> Option<&Figure> {
        self.player.snapshot.figures.iter().find(|figure| Some(figure.id) == self.player.watched)
    }

    /// The selected agent's nodes and blackboard, at the tick or the step in view.
    pub fn watched(&self) -> Option<&Watched> {
        self.beat.as_ref().or(self.player.snapshot.watched.as_ref())
    }

    /// Selects an agent, and shows one of its trees unless one is in view.
    pub fn watch(&mut self, figure: &Figure) {
        self.awaited_agent = None;
        self.player.watched = Some(figure.id);
        self.player.send_settings();
        let uses = self.workspace.as_shown().uses(figure.trees.iter().map(FileId::tree));
        let in_view =
            self.trees.current.as_ref().is_some_and(|name| uses.0.contains(&FileId::tree(name)));
        if let Some(tree) = figure.drawn_trees().next().filter(|_| !in_view) {
            self.open(&FileId::tree(tree));
        }
        self.active = FileKind::Scene;
        self.request(Request::Offer(Pane::Agent));
    }

    /// Replays a run up to its end, and then selects that agent, or else the first that has a tree.
    pub fn show_run(&mut self, run: Run, agent: Option<String>) {
        self.player.open_run(&self.workspace.saved, run);
        self.edits_scene = false;
        self.heat = None;
        self.awaited_agent = Some(agent);
        self.request(Request::FitStage);
        self.request(Request::BringToFront(Pane::Timeline));
    }

    pub(super) fn follow_run(&mut self, is_hit: bool) {
        let snapshot = self.player.latest.clone();
        if let Some(name) = self.awaited_agent.take_if(|_| {
            self.player.is_settled()
                && !snapshot.figures.is_empty()
                && self.player.replaying_to.is_none()
        }) {
            let is_wanted = |figure: &&Figure| {
                name.as_ref()
                    .map_or(figure.drawn_trees().next().is_some(), |name| **name == *figure.name)
            };
            let active = self.active;
            if let Some(figure) = snapshot.figures.iter().find(is_wanted) {
                self.watch(figure);
            }
            self.active = active;
        }
        if let Some(hit) = self.player.hit.clone().filter(|_| is_hit) {
            self.request(Request::BringToFront(Pane::Breakpoints));
            if let Some(figure) =
                snapshot.figures.iter().find(|figure| Some(figure.id) == hit.agent)
            {
                self.watch(figure);
            }
            if let Some(node) = &hit.node {
                self.reveal_use(node);
            }
            if let Some(frame) = hit.stack.first() {
                self.reveal(&FileId::script(&frame.script), Some(frame.line), None);
            }
            if let Some((file, line)) = &hit.yarn_line {
                self.reveal(&FileId::dialogue(file), Some(*line), None);
                // The keyboard is still the player's.
                self.request(Request::GoToLine(FileKind::Dialogue, None));
            }
            self.stack_frame = 0;
        }
    }

    /// Playing saves first, so that what runs is what is in view.
    pub fn play_or_pause(&mut self) {
        let was_playing = self.player.playing && self.player.can_run();
        if self.finish_editing_scene()
            && (was_playing || self.save_all())
            && self.save_edits_for_replay()
        {
            self.request(Request::BeginPlaying);
            self.heat = None;
            self.player.set_playing(!was_playing);
        }
    }

    /// Writes a playtest of the run up to the tick in view, under the first free name, and opens it.
    pub fn keep_run_as_playtest(&mut self) -> Result<(), String> {
        self.player.run().map_or(Ok(()), |run| self.keep_as_playtest(&run, ""))
    }

    /// `story` heads it as a comment.
    pub fn keep_as_playtest(&mut self, run: &Run, story: &str) -> Result<(), String> {
        let comment = String::from_iter(
            story
                .split(['\n', '\r'])
                .filter(|line| !line.is_empty())
                .map(|line| format!("-- {line}\n")),
        );
        let source = comment + &crate::explore::playtest::from_run(run, &self.workspace.saved)?;
        let mut files =
            (1..=1000).map(|number| FileId::playtest(format!("{} played {number}", run.scene)));
        let file = files
            .find(|file| self.workspace.saved.ensure_free(file, None).is_ok())
            .ok_or("There is no free name for the playtest.")?;
        self.workspace.write(&file, crate::project::Content::Script(source.into()))?;
        self.open(&file);
        Ok(())
    }

    /// Starts again from the start of this name, in its scene and with its seed, or with none from the beginning.
    pub fn begin_from(&mut self, start: Option<String>) {
        let project = self.workspace.saved.clone();
        if let Some(name) = &start {
            let save = match project.start(name) {
                Ok(save) => save,
                Err(cause) => return self.tell(Err(cause)),
            };
            let scene = project.scene_of_start(name);
            if let Some(scene) = scene.filter(|scene| self.player.scene.as_ref() != Some(scene)) {
                self.open(&FileId::scene(scene));
            }
            self.player.seed = seed_of(&save).unwrap_or(self.player.seed);
        }
        self.player.start = start;
        self.player.restart(&project);
    }

    /// The selected state's id, and an agent who runs its tree: the watched one if he does.
    pub fn state_to_jump_to(&self) -> Option<Input> {
        let tree = self.trees.current.clone()?;
        let state = self.node()?.id.clone();
        self.tree()?.parent(&state).filter(|parent| parent.kind == Kind::States)?;
        let project = self.workspace.as_shown();
        let mut tried = HashSet::new();
        let runs_it = |figure: &&Figure| {
            tried.insert(figure.trees.clone())
                && project
                    .uses(figure.trees.iter().map(FileId::tree))
                    .0
                    .contains(&FileId::tree(&tree))
        };
        let figure =
            self.watched_figure().into_iter().chain(&self.player.snapshot.figures).find(runs_it)?;
        Some(Input::Jump { agent: figure.name.to_string(), tree, state })
    }

    /// Saves first, so that the state in view is one that runs. One tick is run, in which the state starts.
    pub fn jump_to_state(&mut self) {
        let Some(jump) = self.state_to_jump_to().filter(|_| self.save_all()) else { return };
        self.reload_player();
        if let Input::Jump { agent, .. } = &jump {
            let figures = self.player.snapshot.clone();
            if let Some(figure) = figures.figures.iter().find(|figure| *figure.name == **agent) {
                self.player.watched = Some(figure.id);
                self.player.send_settings();
            }
        }
        self.request(Request::BeginPlaying);
        self.request(Request::Offer(Pane::Agent));
        self.player.input(jump);
        if !self.player.playing {
            self.player.step();
        }
    }

    pub fn toggle_carrying_on(&mut self) {
        let carries_on = !self.player.carries_on;
        self.player.carries_on = carries_on;
        self.settings.starts_again = !carries_on;
        self.player.input(Input::CarryOn(carries_on));
        let words =
            if carries_on { "running nodes now carry on" } else { "changed trees now start again" };
        self.tell(Ok(format!("After a save, {words}.")));
    }

    /// Lends a tree to the watched agent, or with none, ends that.
    pub fn try_tree(&mut self, tree: Option<String>) {
        match tree {
            Some(tree) if self.save_all() => {
                self.request(Request::BeginPlaying);
                self.edits_scene = false;
                self.player.try_tree(&self.workspace.saved, &tree);
            }
            Some(_) => {}
            None => self.player.load(&self.workspace.saved, self.player.scene.clone()),
        }
    }

    /// A condition is never entered, so its breakpoint is always on its end.
    pub fn toggle_breakpoint_on_node(&mut self, on_entry: bool) {
        let Some((tree, node)) = self.trees.current.clone().zip(self.node()) else { return };
        let trigger =
            if on_entry && node.kind != Kind::Condition { Trigger::Enter } else { Trigger::Exit };
        self.toggle_breakpoint(trigger((tree, node.id.clone())));
        self.request(Request::Offer(Pane::Breakpoints));
    }

    /// In the past, saves what has been edited, so that going on uses it. False if that failed.
    pub fn save_edits_for_replay(&mut self) -> bool {
        let is_saved = self.player.past.is_none() || self.save_all();
        self.reload_player();
        is_saved
    }

    pub fn toggle_breakpoint(&mut self, trigger: Trigger) {
        let list = &mut self.player.breakpoints.list;
        match list.iter().position(|point| point.trigger == trigger) {
            Some(index) => drop(list.remove(index)),
            None => list.push(trigger.into()),
        }
        self.player.send_breakpoints();
    }
}
