//! Runs a simulation on a thread of its own, in step with the wall clock, or follows a game there.
//! The window sends it orders and draws its snapshots, and never waits for it.

mod attachment;
mod driver;
mod game;

use std::collections::BTreeSet;
use std::sync::mpsc::{self, Receiver, Sender};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use super::{Breakpoints, Hit, Log, Profile, RECORDING_LIMIT, Recording, Snapshot, StepMode};
use crate::explore::{Input, Run};
use crate::nav::BodyId;
use crate::nav::motion::Overlay;
use crate::project::{Project, supervise};
use driver::Driver;
pub use game::{Feed, GameStatus};

#[derive(Clone, Debug)]
pub enum Order {
    Play(bool),
    /// Pauses, and runs one tick.
    Step,
    /// Ends a replay where it has got to.
    StopReplaying,
    /// Seconds of the scene for each second of the wall clock.
    Speed(f64),
    Watch(Option<BodyId>),
    Overlays(BTreeSet<Overlay>),
    Breakpoints(Breakpoints),
    /// Starts a new profile, or stops adding to it.
    Profile(bool),
    /// The saved files have changed.
    Reload(Project),
    Input(Input),
    /// Files that a game is to lay over its own. No game gets them but the one with this [`GameStatus::count`].
    Patch {
        game: u64,
        files: crate::Bundle,
    },
}

/// The longest that the thread works before it shows what it has, and looks for orders.
const BATCH: Duration = Duration::from_millis(15);

/// What the thread has to show.
#[derive(Default)]
pub struct Shown {
    /// None until the scene is set up.
    pub snapshot: Option<Arc<Snapshot>>,
    /// When the snapshot's tick was run.
    pub ticked: Option<Instant>,
    pub log: Log,
    /// Why the scene is not running.
    pub stopped: Option<String>,
    /// The tick that a replay is hurrying towards.
    pub replaying_to: Option<u64>,
    /// A breakpoint has paused the run. The window takes this.
    pub hit: Option<Hit>,
    pub profile: Arc<Profile>,
    pub game: GameStatus,
    /// A script waits at a line for [`Runner::resume`].
    is_waiting: bool,
    /// Orders that have been carried out. Setting the scene up counts as the first.
    obeyed: u64,
}

/// What the window and the thread both hold.
struct Shared {
    shown: Mutex<Shown>,
    recording: Mutex<Recording>,
    wake: Box<dyn Fn() + Send + Sync>,
}

/// Dropping it ends the thread.
pub struct Runner {
    orders: Sender<Order>,
    step_modes: Sender<(StepMode, Breakpoints)>,
    sent: std::cell::Cell<u64>,
    shared: Arc<Shared>,
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Runner {
    /// Sets the scene up, replays the run's ticks, and pauses. `earlier` are the digests of a run to
    /// compare it with. `wake` is called whenever there is something new to show.
    pub fn start(run: Run, earlier: Vec<u32>, wake: impl Fn() + Send + Sync + 'static) -> Self {
        let shown =
            Shown { replaying_to: (run.ticks > 0).then_some(run.ticks), ..Shown::default() };
        let recording = Recording::new(run.clone(), earlier, RECORDING_LIMIT);
        Self::spawn(shown, recording, wake, |shared, inbox, awaited| {
            Driver::new(run, shared, awaited).run(&inbox)
        })
    }

    /// Reads a game's recording, or waits for a game and follows it.
    pub fn follow(feed: Feed, wake: impl Fn() + Send + Sync + 'static) -> Self {
        let recording = Recording::of_game(None);
        Self::spawn(Shown::default(), recording, wake, |shared, inbox, _| {
            game::follow(feed, shared, &inbox)
        })
    }

    fn spawn(
        shown: Shown,
        recording: Recording,
        wake: impl Fn() + Send + Sync + 'static,
        work: impl FnOnce(Arc<Shared>, Receiver<Order>, Receiver<(StepMode, Breakpoints)>)
        + Send
        + 'static,
    ) -> Self {
        let (orders, inbox) = mpsc::channel();
        let (step_modes, awaited) = mpsc::channel();
        let shared = Arc::new(Shared {
            shown: shown.into(),
            recording: recording.into(),
            wake: Box::new(wake),
        });
        let for_driver = shared.clone();
        let for_watchdog = shared.clone();
        std::thread::spawn(move || {
            if let Err(lost) = supervise(move || work(for_driver, inbox, awaited)) {
                let mut shown = lock(&for_watchdog.shown);
                shown.stopped = Some(lost.to_string());
                shown.obeyed = u64::MAX;
                shown.replaying_to = None;
                drop(shown);
                (for_watchdog.wake)();
            }
        });
        Self { orders, step_modes, sent: 1.into(), shared }
    }

    /// False if the thread is lost; then a new runner is needed.
    pub fn send(&self, order: Order) -> bool {
        self.sent.set(self.sent.get() + 1);
        self.orders.send(order).is_ok() && self.shown().obeyed != u64::MAX
    }

    /// Lets a script that waits at a line go on.
    pub fn resume(&self, mode: StepMode, breakpoints: Breakpoints) {
        if std::mem::take(&mut self.shown().is_waiting) {
            drop(self.step_modes.send((mode, breakpoints.clone())));
            self.send(Order::Breakpoints(breakpoints));
        }
    }

    /// Whether every order has been carried out that can be.
    pub fn is_settled(&self) -> bool {
        let shown = self.shown();
        shown.is_waiting || (shown.obeyed >= self.sent.get() && shown.replaying_to.is_none())
    }

    /// The thread holds this lock only while it hands over what it has made.
    pub fn shown(&self) -> MutexGuard<'_, Shown> {
        lock(&self.shared.shown)
    }

    /// The thread holds this lock only while it adds a tick. It outlasts a run that was ended.
    pub fn recording(&self) -> MutexGuard<'_, Recording> {
        lock(&self.shared.recording)
    }
}
