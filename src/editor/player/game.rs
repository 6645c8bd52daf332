//! A game in place of the scene: its recording or its link, and how its files stand to the project's.

use std::collections::BTreeSet;
use std::net::SocketAddr;
use std::path::Path;
use std::sync::Arc;

use super::Playback;
use crate::Bundle;
use crate::debug::game::Listener;
use crate::debug::{Feed, GameStatus, Order, Runner};
use crate::editor::job::Job;
use crate::export::{differs, files_of, patch};
use crate::project::{Content, Project, Stuck};
use crate::tree::{FileId, Problem};

/// A recording is played at so many frames a second.
const PLAYBACK: f64 = 30.0;

#[derive(Default)]
pub struct Game {
    /// Where the editor listens; none for a recording's file.
    pub address: Option<SocketAddr>,
    /// That file's name.
    pub title: String,
    pub status: GameStatus,
    /// The designer has let it have the project's files.
    pub is_accepted: bool,
    /// What it runs at the tick in view.
    pub bundle: Arc<Bundle>,
    /// The files that it has otherwise than the project, and that the designer has not touched since.
    /// They are shown as the game has them, and are not sent.
    pub foreign: BTreeSet<FileId>,
    /// `foreign`, or one of its files, has changed.
    has_other_files: bool,
    patching: Job<Result<Option<Bundle>, Problem>>,
    sent: Bundle,
    /// Frames that playback has yet to move on by.
    owed: f64,
}

/// What the rest of the window has to do about the game.
#[derive(Default)]
pub struct GameNews {
    pub has_begun: bool,
    /// Files were not sent, since the game has not been accepted.
    pub is_refused: bool,
    pub notice: Option<Result<String, String>>,
    /// The files to show in place of the project's from now on.
    pub files: Option<Vec<(FileId, Content)>>,
}

impl Game {
    pub fn awaits_acceptance(&self) -> bool {
        !self.is_accepted && self.status.peer.is_some() && self.status.count > 0
    }

    pub fn is_file(&self) -> bool {
        self.address.is_none()
    }

    pub fn is_settled(&self) -> bool {
        !self.patching.is_running()
    }

    /// A file that the game has changed by itself is foreign, until the project has the same.
    fn take_up(&mut self, bundle: Arc<Bundle>, project: &Project) {
        let changed = self.bundle.differences(&bundle);
        let not_sent = self.sent.differences(&bundle);
        self.foreign.extend(changed.into_iter().filter(|file| not_sent.contains(file)));
        let own = BTreeSet::from_iter(files_of(&bundle).map(|(file, _)| file));
        self.foreign.retain(|file| own.contains(file) && differs(project, &bundle, file));
        self.bundle = bundle;
        self.has_other_files = true;
    }
}

impl Playback {
    pub fn is_live(&self) -> bool {
        self.game.as_ref().is_some_and(|game| !game.is_file())
    }

    pub fn is_recording(&self) -> bool {
        self.game.as_ref().is_some_and(Game::is_file)
    }

    fn follow(&mut self, project: &Project, feed: Feed, game: Game) {
        let ctx = self.ctx.clone();
        self.trial = None;
        self.watched = None;
        self.playing = false;
        self.foreign = Vec::new();
        self.files = self.as_run(project);
        self.snapshot = Arc::default();
        self.latest = Arc::default();
        self.game = Some(game);
        self.take_runner(Some(Runner::follow(feed, move || ctx.request_repaint())));
    }

    pub fn open_recording(&mut self, project: &Project, path: &Path) {
        let title = path.file_name().unwrap_or_default().to_string_lossy().into_owned();
        self.follow(project, Feed::File(path.to_owned()), Game { title, ..Game::default() });
    }

    pub fn listen(&mut self, project: &Project, listener: Listener) {
        let game =
            Game { address: Some(listener.address), title: "Game".to_owned(), ..Game::default() };
        self.follow(project, Feed::Link(listener), game);
    }

    /// A file that has been saved since `before` is the designer's again.
    pub(super) fn follow_save(&mut self, before: &Project) {
        let changed = Vec::from_iter(
            self.game
                .iter()
                .flat_map(|game| &game.foreign)
                .filter(|file| before.content(file) != self.files.content(file))
                .cloned(),
        );
        self.reclaim(&changed);
        self.send_files();
    }

    /// From now on the project's versions of these files are shown, and sent with the next save.
    pub fn reclaim(&mut self, files: &[FileId]) {
        if let Some(game) = self.game.as_mut().filter(|_| !files.is_empty()) {
            game.foreign.retain(|file| !files.contains(file));
            game.has_other_files = true;
        }
    }

    /// What the game runs now. The tick in view may be one from before a reload.
    fn latest_bundle(&self) -> Option<Arc<Bundle>> {
        let recording = self.runner.as_ref()?.recording();
        Some(recording.game.as_ref()?.bundle_at(u64::MAX).clone())
    }

    /// Sends an attached game what it lacks of the saved files, if it has been accepted.
    pub fn send_files(&mut self) {
        let Some(bundle) = self.latest_bundle() else { return };
        let Some(game) = self.game.as_mut().filter(|game| game.status.peer.is_some()) else {
            return;
        };
        let project = self.files.clone();
        let kept = game.foreign.clone();
        game.patching = Job::start(&self.ctx, move || {
            patch(&project, || Stuck::default().check_around(project.clone()), &bundle, &kept)
        });
    }

    /// Call it before [`catch_up`](Self::catch_up).
    pub fn catch_up_with_game(&mut self) -> GameNews {
        let (Some(game), Some(runner)) = (&mut self.game, &self.runner) else {
            return GameNews::default();
        };
        let mut shown = runner.shown();
        let mut notice = shown.game.notice.take();
        let before = std::mem::replace(&mut game.status, shown.game.clone());
        drop(shown);
        let has_begun = before.count != game.status.count;
        if has_begun {
            self.watched = None;
            self.past = None;
            self.hit = None;
            self.playing = !game.is_file();
            (game.bundle, game.sent, game.foreign, self.breakpoints.only) = Default::default();
            game.is_accepted = false;
            game.patching = Job::default();
        }
        self.playing &= game.is_file() || game.status.peer.is_some();
        if has_begun || (self.past.is_none() && before.length != game.status.length) {
            self.generation += 1;
        }
        let recording = runner.recording();
        if let Some(tick) = self.past.filter(|_| self.playing) {
            game.owed += f64::from(self.ctx.input(|input| input.stable_dt)) * PLAYBACK * self.speed;
            self.past = Some(tick + game.owed as u64).filter(|tick| *tick < recording.last_tick());
            game.owed = game.owed.fract();
            self.playing = self.past.is_some();
            self.ctx.request_repaint();
        }
        let bundle = recording
            .game
            .as_ref()
            .map(|source| source.bundle_at(self.past.unwrap_or(u64::MAX)).clone());
        drop(recording);
        if let Some(bundle) = bundle.filter(|bundle| !Arc::ptr_eq(bundle, &game.bundle)) {
            game.take_up(bundle, &self.files);
        }
        let mut is_refused = false;
        match game.patching.take() {
            Some(Ok(Some(files))) if game.is_accepted => {
                game.sent.take_up(files.clone());
                runner.send(Order::Patch { game: game.status.count, files });
            }
            Some(Ok(Some(_))) => {
                let words =
                    "The game gets none of your files until you accept it in the Game pane.";
                notice = Some(Err(words.to_owned()));
                is_refused = true;
            }
            Some(Err(problem)) => {
                notice = Some(Err(format!(
                    "The game goes on as it was, until this is mended:\n{problem}"
                )))
            }
            _ => {}
        }
        let files = std::mem::take(&mut game.has_other_files).then(|| {
            files_of(&game.bundle).filter(|(file, _)| game.foreign.contains(file)).collect()
        });
        GameNews { has_begun, is_refused, notice, files }
    }
}
