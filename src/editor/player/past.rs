//! Looking back at a run, and going on from there.

use super::Playback;
use crate::debug::Order;
use crate::explore::{Input, Run};
use crate::project::Project;
use crate::tree::{FileId, FileKind};

impl Playback {
    pub fn tick(&self) -> u64 {
        self.past.unwrap_or(self.latest.clock.tick)
    }

    /// Pauses, and shows the end of that tick.
    pub fn look_at(&mut self, tick: u64) {
        let Some(recording) = self.runner.as_ref().map(|runner| runner.recording()) else { return };
        let tick = tick.max(recording.first_tick);
        let last = recording.last_tick();
        drop(recording);
        self.set_playing(false);
        self.past = (tick < last).then_some(tick);
        if self.past.is_none() && std::mem::take(&mut self.is_outdated) {
            self.send(Order::Reload(self.files.clone()));
        }
        self.keep_moment_in_view();
        self.ctx.request_repaint();
    }

    pub(super) fn keep_moment_in_view(&mut self) {
        // A script that waits at a line holds up the run's thread, which then cannot tell of another agent.
        let halted_at = self
            .runner
            .as_ref()
            .filter(|_| self.is_halted())
            .map(|runner| runner.recording().last_tick());
        let (Some(tick), Some(runner)) = (self.past.or(halted_at), &self.runner) else {
            // A replay's ticks would flicker by.
            if self.replaying_to.is_none() || self.snapshot.figures.is_empty() {
                self.snapshot = self.latest.clone();
            }
            return;
        };
        if (self.snapshot.clock.tick, self.snapshot.watched.as_ref().map(|watched| watched.id))
            != (tick, self.watched)
        {
            self.snapshot = runner.recording().snapshot(tick, self.watched).into();
        }
    }

    /// What would replay the run up to the tick in view. A game cannot be replayed.
    pub fn run(&self) -> Option<Run> {
        let runner = self.runner.as_ref().filter(|_| self.game.is_none())?;
        Some(Run { ticks: self.tick(), ..runner.recording().run.clone() })
    }

    /// In the past, replays the run up to the tick in view, with the files as they are saved now.
    pub fn go_on_from_here(&mut self) {
        if self.is_live() {
            self.past = None;
        }
        let (Some(tick), Some(run), Some(runner)) = (self.past, self.run(), &self.runner) else {
            return;
        };
        let digests = runner.recording().digests.clone();
        let reloads_later =
            run.cues.iter().any(|cue| cue.tick >= tick && matches!(cue.input, Input::Reload(_)));
        let run = if self.is_outdated || (reloads_later && self.foreign.is_empty()) {
            self.foreign.clear();
            run.with_files(self.files.clone())
        } else {
            run
        };
        self.start(Some(run), digests);
    }

    pub fn replay_with_own_files(&mut self) {
        self.past = Some(self.tick());
        self.is_outdated = true;
        self.go_on_from_here();
    }

    /// Replays a run that was made elsewhere, and pauses at its end.
    pub fn open_run(&mut self, project: &Project, run: Run) {
        self.scene = Some(run.scene.clone());
        let is_its_start = |name: &&str| project.start(name).ok() == run.start;
        self.start = project
            .names(FileKind::Start)
            .filter(|_| run.start.is_some())
            .find(is_its_start)
            .map(str::to_owned);
        self.seed = run.seed;
        self.trial = None;
        self.playing = false;
        let differs = |file: &FileId| match (run.project.tree(&file.name), project.tree(&file.name))
        {
            (Some(theirs), Some(ours)) if file.kind == FileKind::Tree => {
                theirs.stripped() != ours.stripped()
            }
            _ => run.project.content(file) != project.content(file),
        };
        self.foreign =
            run.project.uses([FileId::scene(&run.scene)]).0.into_iter().filter(differs).collect();
        self.files = project.clone();
        self.snapshot = Default::default();
        self.latest = Default::default();
        self.start(Some(run), Vec::new());
    }
}
