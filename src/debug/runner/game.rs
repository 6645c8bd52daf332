//! The runner's thread, while it follows a game in place of a simulation.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::mpsc::{Receiver, RecvTimeoutError};
use std::time::{Duration, Instant};

use super::attachment::Attachment;
use super::{BATCH, Order, Shared, lock};
use crate::debug::game::{Cast, Lines, Listener, News, Source};
use crate::debug::{Breakpoints, Hit, Log, Recording};
use crate::nav::BodyId;
use crate::runtime::recording::format::Line;

pub enum Feed {
    File(PathBuf),
    Link(Listener),
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct GameStatus {
    /// How many recordings there have been. Each game that attaches begins one.
    pub count: u64,
    /// What the last began with.
    pub first_bundle: Arc<crate::Bundle>,
    /// Bytes of the last that have been taken in.
    pub length: u64,
    /// The share of a file that has been read, until that is done.
    pub progress: Option<f32>,
    /// Where the attached game is.
    pub peer: Option<std::net::SocketAddr>,
    /// The attached game has said nothing for a while.
    pub is_silent: bool,
    /// Something to tell the designer once. The window takes this.
    pub notice: Option<Result<String, String>>,
}

/// Feeds one game's lines into the recording and the log.
pub(super) struct Follower {
    pub cast: Cast,
    /// Which of the recordings that [`GameStatus::count`] counts this is.
    pub count: u64,
    shared: Arc<Shared>,
}

impl Follower {
    pub fn begin(shared: &Arc<Shared>, source: Source) -> Self {
        let cast = Cast::new(source.bundle_at(0).clone(), 0);
        let first_bundle = source.bundle_at(0).clone();
        *lock(&shared.recording) = Recording::of_game(Some(source));
        let mut shown = lock(&shared.shown);
        shown.game.first_bundle = first_bundle;
        shown.log = Log::default();
        shown.stopped = None;
        shown.hit = None;
        shown.snapshot = None;
        shown.game.count += 1;
        Self { cast, count: shown.game.count, shared: shared.clone() }
    }

    /// The line ends at `end` in the source's file.
    pub fn take(&mut self, line: Line, end: u64) -> Result<Option<News>, String> {
        let Some(news) = self.cast.take(line)? else { return Ok(None) };
        let mut recording = lock(&self.shared.recording);
        if let Some(source) = &mut recording.game {
            source.note(&news, &self.cast, end);
        }
        let records = recording.take_news(&news, &self.cast);
        drop(recording);
        if !records.is_empty() {
            let log = &mut lock(&self.shared.shown).log;
            for record in &records {
                log.add(record);
            }
        }
        Ok(Some(news))
    }
}

/// What the window has asked for, whichever game is there.
#[derive(Default)]
pub(super) struct Wishes {
    pub watched: Option<BodyId>,
    pub breakpoints: Breakpoints,
}

struct Desk {
    shared: Arc<Shared>,
    wishes: Wishes,
    obeyed: u64,
    game: Option<Attachment>,
}

impl Desk {
    /// Waits so long for orders, and obeys them. None once the window has let go, and else whether there were any.
    fn take_orders(&mut self, inbox: &Receiver<Order>, patience: Duration) -> Option<bool> {
        let first = inbox.recv_timeout(patience);
        let before = self.obeyed;
        if matches!(first, Err(RecvTimeoutError::Disconnected)) {
            return None;
        }
        for order in first.into_iter().chain(inbox.try_iter()) {
            match &order {
                Order::Watch(agent) => self.wishes.watched = *agent,
                Order::Breakpoints(points) => self.wishes.breakpoints = points.clone(),
                _ => {}
            }
            if let Some(game) = &mut self.game {
                game.obey(order.clone());
            }
            self.obeyed += 1;
        }
        Some(self.obeyed > before)
    }

    fn publish(&self, progress: Option<f32>, hit: Option<Hit>) {
        let recording = lock(&self.shared.recording);
        let snapshot = recording.snapshot(recording.last_tick(), self.wishes.watched);
        let length = recording.game.as_ref().map_or(0, |source| source.length);
        drop(recording);
        let mut shown = lock(&self.shared.shown);
        shown.snapshot = Some(snapshot.into());
        shown.hit = hit.or(shown.hit.take());
        shown.obeyed = if progress.is_some() { 0 } else { self.obeyed };
        shown.game.length = length;
        shown.game.progress = progress;
        shown.game.peer = self.game.as_ref().map(|game| game.address);
        shown.game.is_silent = self.game.as_ref().is_some_and(Attachment::is_silent);
        drop(shown);
        (self.shared.wake)();
    }

    fn tell(&self, notice: Result<String, String>) {
        lock(&self.shared.shown).game.notice = Some(notice);
    }

    fn read(&mut self, path: &Path, inbox: &Receiver<Order>) -> Result<(), String> {
        let (mut lines, bundle) = Lines::open(path)?;
        let mut follower = Follower::begin(
            &self.shared,
            Source::new(path.to_owned(), None, lines.offset, bundle.into()),
        );
        let size = path.metadata().map_or(1, |data| data.len());
        let mut shown_at = Instant::now();
        while let Some(line) = lines.next(None)? {
            follower.take(line, lines.offset).map_err(|cause| lines.blame(&cause))?;
            if shown_at.elapsed() > 10 * BATCH {
                if self.take_orders(inbox, Duration::ZERO).is_none() {
                    return Ok(());
                }
                self.publish(Some(lines.offset as f32 / size as f32), None);
                shown_at = Instant::now();
            }
        }
        if lines.was_cut {
            self.tell(Ok(
                "The last line is cut short, as after a crash. All before it is shown.".to_owned()
            ));
        }
        Ok(())
    }

    /// A game that still answers is not put out by another.
    fn answer_door(&mut self, listener: &mut Listener) -> bool {
        match listener.next_caller() {
            Some(Ok(caller)) if self.game.as_ref().is_none_or(Attachment::is_silent) => {
                self.wishes.watched = None;
                self.wishes.breakpoints.only = None;
                self.game = Some(Attachment::new(caller, listener, &self.shared, &self.wishes));
            }
            Some(Err(cause)) => self.tell(Err(cause)),
            _ => return false,
        }
        true
    }

    fn listen(&mut self, mut listener: Listener, inbox: &Receiver<Order>) {
        let mut is_due = true;
        let mut was_silent = false;
        let mut shown_at = Instant::now();
        loop {
            let patience = match &self.game {
                Some(game) if game.is_behind => Duration::ZERO,
                Some(_) => BATCH / 3,
                None => 3 * BATCH,
            };
            let Some(has_obeyed) = self.take_orders(inbox, patience) else { return };
            is_due |= has_obeyed | self.answer_door(&mut listener);
            let mut hit = None;
            if let Some(game) = &mut self.game {
                let heard = game.exchange(&self.wishes);
                is_due |= heard != Ok(false)
                    || std::mem::replace(&mut was_silent, game.is_silent()) != was_silent;
                hit = game.hit.take();
                if let Some(notice) = heard.clone().err().or(game.notice.take()) {
                    self.tell(notice);
                }
                self.game.take_if(|_| heard.is_err());
            }
            if hit.is_some() || (is_due && shown_at.elapsed() > BATCH) {
                self.publish(None, hit);
                is_due = false;
                shown_at = Instant::now();
            }
        }
    }
}

pub(super) fn follow(feed: Feed, shared: Arc<Shared>, inbox: &Receiver<Order>) {
    let mut desk = Desk { shared, wishes: Wishes::default(), obeyed: 1, game: None };
    match feed {
        Feed::Link(listener) => desk.listen(listener, inbox),
        Feed::File(path) => {
            let damage = desk.read(&path, inbox).err();
            lock(&desk.shared.shown).stopped = damage;
            desk.publish(None, None);
            while desk.take_orders(inbox, Duration::MAX).is_some() {
                desk.publish(None, None);
            }
        }
    }
}
