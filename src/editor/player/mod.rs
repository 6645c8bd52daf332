//! The window's side of the preview: which scene runs, how fast, and whom it watches.

mod game;
mod past;

use std::collections::BTreeSet;
use std::sync::Arc;

use eframe::egui;

use crate::GameSave;
use crate::debug::{Breakpoints, Entry, Hit, Order, Runner, Snapshot, StepMode};
use crate::explore::{Input, Run};
use crate::nav::BodyId;
use crate::nav::motion::Overlay;
use crate::project::language::Replacing;
use crate::project::{Checked, Content, Project};
use crate::scene::{Agent, Scene};
use crate::sim::WAIT_FOR_READER;
use crate::tree::FileId;
pub use game::Game;

pub const SPEEDS: [f64; 8] = [0.25, 0.5, 1.0, 2.0, 4.0, 8.0, 16.0, 64.0];
/// The scene in which a tree is tried when the project has none.
const BARE_SCENE: &str = "open ground";

pub struct Playback {
    pub scene: Option<String>,
    /// The name of the start from which each new run begins.
    pub start: Option<String>,
    pub seed: u64,
    pub playing: bool,
    pub speed: f64,
    pub watched: Option<BodyId>,
    pub overlays: BTreeSet<Overlay>,
    /// Dialogues are to wait for the designer to read and answer them in each new run.
    pub asks: bool,
    /// In each new run, running nodes are to carry on when their files are saved.
    pub carries_on: bool,
    /// An agent, and a tree that it runs in place of its own. The scene's file is not changed.
    pub trial: Option<(BodyId, String)>,
    /// The language that is spoken, and the checks that say which parameters are texts.
    pub language: Option<(String, Arc<Checked>)>,
    /// The moment in view.
    pub snapshot: Arc<Snapshot>,
    /// The moment that the run has reached.
    pub latest: Arc<Snapshot>,
    /// The tick in view, if the run is beyond it.
    pub past: Option<u64>,
    /// The saved files have changed while the past was in view.
    pub is_outdated: bool,
    /// The run came from a file, with its own copies of these files, which differ from the project's.
    pub foreign: Vec<FileId>,
    pub replaying_to: Option<u64>,
    pub breakpoints: Breakpoints,
    /// Why the run has paused.
    pub hit: Option<Hit>,
    pub profiling: bool,
    /// Goes up whenever a tick's number may have come to mean something else.
    pub generation: u64,
    /// The saved files, with any trial.
    files: Project,
    /// Why the scene is not running.
    pub stopped: Option<String>,
    /// How far the wall clock is from the snapshot's tick to the next, from 0 to 1.
    pub between_ticks: f64,
    /// The first of the run's script errors.
    pub errors: Vec<Entry>,
    pub runner: Option<Runner>,
    /// A game is shown in place of the scene.
    pub game: Option<Game>,
    ctx: egui::Context,
}

impl Playback {
    pub fn new(ctx: &egui::Context) -> Self {
        Self {
            scene: None,
            start: None,
            seed: 1,
            playing: false,
            speed: 1.0,
            watched: None,
            overlays: Overlay::USUAL.into(),
            asks: false,
            carries_on: true,
            trial: None,
            language: None,
            snapshot: Arc::default(),
            latest: Arc::default(),
            past: None,
            is_outdated: false,
            foreign: Vec::new(),
            replaying_to: None,
            breakpoints: Breakpoints::default(),
            hit: None,
            profiling: false,
            generation: 0,
            files: Project::default(),
            stopped: None,
            between_ticks: 1.0,
            errors: Vec::new(),
            runner: None,
            game: None,
            ctx: ctx.clone(),
        }
    }

    /// Shows a scene at its start, paused, watching its first agent that has a tree.
    pub fn load(&mut self, project: &Project, scene: Option<String>) {
        let first_with_a_tree = |scene: &Arc<Scene>| {
            scene.first_body(
                scene.agents.iter().position(|agent| !agent.trees.is_empty()).unwrap_or(0),
            )
        };
        self.watched = scene.as_ref().and_then(|name| project.scene(name)).map(first_with_a_tree);
        self.start.take_if(|_| self.scene != scene);
        self.scene = scene;
        self.trial = None;
        self.playing = false;
        self.game = None;
        self.restart(project);
    }

    /// Gives `tree` to the watched agent, or to the first, and plays.
    pub fn try_tree(&mut self, project: &Project, tree: &str) {
        let agent = self.snapshot.watched.as_ref().map_or(BodyId(0), |watched| watched.id);
        self.trial = Some((agent, tree.to_owned()));
        self.watched = Some(agent);
        self.playing = true;
        self.game = None;
        self.restart(project);
    }

    pub fn saved_start(&self) -> Option<Arc<GameSave>> {
        self.files.start(self.start.as_ref()?).ok()
    }

    fn scene_name(&self) -> Option<&str> {
        self.scene.as_deref().or(self.trial.as_ref().map(|_| BARE_SCENE))
    }

    /// The files as they are to run: in the chosen language, and with any trial.
    fn as_run(&self, project: &Project) -> Project {
        let translated = self.language.as_ref().and_then(|(name, checked)| {
            project.in_language(&checked.scripts, name, Replacing::WhereNeeded).ok()
        });
        let mut project = translated.unwrap_or_else(|| project.clone());
        if let (Some((body, tree)), Some(name)) = (&self.trial, self.scene_name()) {
            let mut scene =
                project.scene(name).map_or_else(Scene::default, |scene| Scene::clone(scene));
            match scene.entry_of(*body) {
                Some(index) => scene.agents[index].trees = vec![tree.clone()],
                None => scene.agents.push(Agent {
                    name: "agent".to_owned(),
                    trees: vec![tree.clone()],
                    ..Agent::default()
                }),
            }
            project.set(&FileId::scene(name), Content::Scene(scene.into()));
        }
        project
    }

    /// The scene goes on. Only brains with a script that does not look its texts up are reloaded.
    pub fn set_language(
        &mut self,
        project: &Project,
        language: Option<String>,
        checked: Arc<Checked>,
    ) {
        self.language = language.clone().map(|name| (name, checked));
        self.go_on_from_here();
        self.reload(project);
        self.input(Input::Language(language));
    }

    pub fn restart(&mut self, project: &Project) {
        if self.game.is_some() {
            return self.reload(project);
        }
        self.files = self.as_run(project);
        self.foreign = Vec::new();
        self.start.take_if(|name| project.start(name).is_err());
        let start = self.saved_start();
        let run = self
            .scene_name()
            .map(|scene| Run { start, ..Run::new(self.files.clone(), scene, self.seed) });
        self.start(run, Vec::new());
        if self.asks {
            self.send_asks();
        }
        if self.carries_on {
            self.input(Input::CarryOn(true));
        }
        if let Some((name, _)) = &self.language {
            self.input(Input::Language(Some(name.clone())));
        }
    }

    /// Call it after changing `asks`. The designer reads as the scene's first player.
    pub fn send_asks(&mut self) {
        self.input(Input::AskDesigner(self.asks));
        let scene = self.scene_name().and_then(|name| self.files.scene(name));
        let player = scene.and_then(|scene| scene.agents.iter().find(|agent| agent.player));
        if let Some(agent) = player.and_then(|player| player.names().into_iter().next()) {
            let event = WAIT_FOR_READER.to_owned();
            self.input(Input::Send { agent, event, data: self.asks.into() });
        }
    }

    fn start(&mut self, run: Option<Run>, earlier: Vec<u32>) {
        let ctx = self.ctx.clone();
        self.game = None;
        self.take_runner(run.map(|run| Runner::start(run, earlier, move || ctx.request_repaint())));
    }

    fn take_runner(&mut self, runner: Option<Runner>) {
        self.runner = runner;
        self.stopped = None;
        self.past = None;
        self.hit = None;
        self.is_outdated = false;
        self.generation += 1;
        if self.runner.is_none() {
            (self.snapshot, self.latest, self.errors) = Default::default();
        }
        self.send_settings();
        self.send_breakpoints();
        self.send(Order::Profile(self.profiling));
        self.send(Order::Play(self.playing));
    }

    /// The saved files have changed.
    pub fn reload(&mut self, project: &Project) {
        let before = std::mem::take(&mut self.files);
        self.files = self.as_run(project);
        if self.game.is_some() {
            self.follow_save(&before);
        } else if self.past.is_some() {
            self.is_outdated = true;
        } else if self.send(Order::Reload(self.files.clone())) {
            self.generation += 1;
            self.foreign.clear();
        } else {
            self.restart(project);
        }
    }

    /// In the past, the run goes on from there.
    pub fn input(&mut self, input: Input) {
        self.go_on_from_here();
        self.send(Order::Input(input));
    }

    /// False if there is no thread to take it.
    pub fn send(&self, order: Order) -> bool {
        self.runner.as_ref().is_some_and(|runner| runner.send(order))
    }

    /// Call it after changing the speed, the watched agent or the overlays.
    pub fn send_settings(&self) {
        self.send(Order::Speed(self.speed));
        self.send(Order::Watch(self.watched));
        self.send(Order::Overlays(self.overlays.clone()));
    }

    pub fn send_breakpoints(&self) {
        self.send(Order::Breakpoints(self.breakpoints.clone()));
    }

    /// Whether a script is waiting at one of its lines.
    pub fn is_halted(&self) -> bool {
        self.hit.as_ref().is_some_and(|hit| !hit.stack.is_empty())
    }

    pub fn step_script(&mut self, mode: StepMode) {
        if self.hit.take().is_some()
            && let Some(runner) = &self.runner
        {
            runner.resume(mode, self.breakpoints.clone());
        }
    }

    pub fn set_playing(&mut self, playing: bool) {
        self.playing = playing;
        if playing && self.is_recording() {
            self.past =
                self.past.or(self.runner.as_ref().map(|runner| runner.recording().first_tick));
        } else if playing {
            self.go_on_from_here();
            self.step_script(StepMode::Continue);
        }
        self.send(Order::Play(playing));
    }

    pub fn step(&mut self) {
        self.playing = false;
        match self.past {
            Some(tick) if !self.is_outdated => self.look_at(tick + 1),
            None if self.is_halted() => self.step_script(StepMode::Continue),
            _ => {
                self.go_on_from_here();
                self.hit = None;
                self.send(Order::Step);
            }
        }
    }

    pub fn shift_speed(&mut self, notches: isize) {
        let now = SPEEDS.iter().position(|speed| *speed == self.speed).unwrap_or(0);
        self.speed = SPEEDS[now.saturating_add_signed(notches).min(SPEEDS.len() - 1)];
        self.send_settings();
    }

    pub fn can_run(&self) -> bool {
        if let Some(game) = &self.game {
            return game.is_file() || game.status.peer.is_some();
        }
        self.runner.is_some() && (self.stopped.is_none() || self.past.is_some())
    }

    pub fn is_settled(&self) -> bool {
        self.runner.as_ref().is_none_or(Runner::is_settled)
            && self.game.as_ref().is_none_or(Game::is_settled)
    }

    /// True if a breakpoint has just been hit.
    pub fn catch_up(&mut self) -> bool {
        let Some(runner) = &self.runner else { return false };
        let mut shown = runner.shown();
        if let Some(snapshot) = &shown.snapshot {
            self.latest = snapshot.clone();
        }
        self.replaying_to = shown.replaying_to;
        let is_hit = shown.hit.is_some();
        if is_hit {
            self.hit = shown.hit.take();
            self.playing = false;
        }
        self.stopped.clone_from(&shown.stopped);
        self.errors = shown.log.errors().iter().take(100).cloned().collect();
        let since = shown
            .ticked
            .filter(|_| self.playing && self.stopped.is_none() && self.game.is_none())
            .map(|ticked| ticked.elapsed().as_secs_f64());
        self.between_ticks = since
            .map_or(1.0, |seconds| (seconds * self.speed / self.snapshot.clock.pace()).min(1.0));
        if self.between_ticks < 1.0 {
            self.ctx.request_repaint();
        }
        drop(shown);
        self.keep_moment_in_view();
        is_hit
    }
}
