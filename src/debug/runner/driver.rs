//! The runner's thread.

use std::collections::{BTreeSet, VecDeque};
use std::rc::Rc;
use std::sync::Arc;
use std::sync::mpsc::{Receiver, RecvTimeoutError};
use std::time::{Duration, Instant};

use super::{BATCH, Order, Shared, lock};
use crate::debug::breakpoints::Debugger;
use crate::debug::lines::LineStepper;
use crate::debug::profile::Profiler;
use crate::debug::{
    Breakpoint, Breakpoints, Hit, Log, RECORDING_LIMIT, Recorder, Recording, Snapshot, StepMode,
    Trigger, Viewer,
};
use crate::explore::{Playthrough, Run};
use crate::nav::BodyId;
use crate::nav::motion::Overlay;
use crate::runtime::watchdog::is_abandoned;
use crate::sim::{Happening, Record};
use crate::trace::Level;

/// A run, and what watches it.
struct Live {
    play: Playthrough,
    viewer: Rc<Viewer>,
    recorder: Rc<Recorder>,
    debugger: Rc<Debugger>,
    stepper: Option<Rc<LineStepper>>,
}

pub struct Driver {
    run: Run,
    /// None if the scene could not start, or has ended in an error.
    live: Option<Live>,
    replaying_to: Option<u64>,
    /// Shared with a script that waits at a line.
    playing: Rc<std::cell::Cell<bool>>,
    speed: f64,
    next_tick: Instant,
    watched: Option<BodyId>,
    overlays: BTreeSet<Overlay>,
    breakpoints: Breakpoints,
    profiling: bool,
    profiler: Rc<Profiler>,
    step_modes: Rc<Receiver<(StepMode, Breakpoints)>>,
    shared: Arc<Shared>,
}

fn watch(viewer: &Viewer, agent: Option<BodyId>, shared: &Shared) {
    viewer.watch(agent, || {
        let recording = lock(&shared.recording);
        recording
            .snapshot(recording.last_tick(), agent)
            .watched
            .map(|watched| watched.results)
            .unwrap_or_default()
    });
}

impl Driver {
    pub fn new(
        run: Run,
        shared: Arc<Shared>,
        step_modes: Receiver<(StepMode, Breakpoints)>,
    ) -> Self {
        let mut driver = Self {
            replaying_to: (run.ticks > 0).then_some(run.ticks),
            run,
            live: None,
            playing: Rc::default(),
            speed: 1.0,
            next_tick: Instant::now(),
            watched: None,
            overlays: BTreeSet::new(),
            breakpoints: Breakpoints::default(),
            profiling: false,
            profiler: Rc::default(),
            step_modes: step_modes.into(),
            shared,
        };
        driver.set_up();
        driver
    }

    fn set_up(&mut self) {
        match Playthrough::replay(&self.run) {
            Ok(play) => self.take_up(play),
            Err(error) => {
                let still = self
                    .run
                    .project
                    .stage(&self.run.scene)
                    .map(|stage| Snapshot::of_stage(&self.run.project, &stage));
                let mut shown = lock(&self.shared.shown);
                shown.log = Log::default();
                shown.stopped = Some(error.to_string());
                shown.snapshot = Some(Arc::new(still.unwrap_or_default()));
                self.replaying_to = None;
            }
        }
    }

    /// The simulation has not run a tick yet.
    fn take_up(&mut self, play: Playthrough) {
        let mut recording = lock(&self.shared.recording);
        if !recording.digests.is_empty() || recording.run != self.run {
            *recording = Recording::new(play.run_so_far(), Vec::new(), RECORDING_LIMIT);
        }
        let recorder = Recorder::start(&play, &mut recording);
        drop(recording);
        let viewer = Viewer::attach(&play);
        let debugger = Debugger::attach(&play.simulation);
        let profiler = self.profiler.clone();
        play.simulation.library.on_event(move |event| profiler.note(event));
        self.live = Some(Live { play, viewer, recorder, debugger, stepper: None });
        self.arm();
        let mut shown = lock(&self.shared.shown);
        shown.log = Log::default();
        shown.stopped = None;
    }

    /// A replay passes every breakpoint.
    fn arm(&mut self) {
        let Some(Live { play, debugger, stepper, .. }) = &mut self.live else { return };
        let breakpoints =
            if self.replaying_to.is_some() { &Breakpoints::default() } else { &self.breakpoints };
        let shared = self.shared.clone();
        let step_modes = self.step_modes.clone();
        let playing = self.playing.clone();
        let profiler = self.profiler.clone();
        let wait = move |hit: Hit| {
            playing.set(false);
            profiler.discount_call();
            let mut shown = lock(&shared.shown);
            shown.hit = Some(hit);
            shown.is_waiting = true;
            drop(shown);
            (shared.wake)();
            step_modes.recv().unwrap_or((StepMode::Continue, Breakpoints::default()))
        };
        *stepper = LineStepper::new(play.simulation.state.env.clone(), breakpoints, Box::new(wait))
            .map(Rc::new);
        play.simulation
            .state
            .env
            .tooling
            .set_line_tracer(stepper.clone().map(|stepper| stepper as _));
        debugger.arm(breakpoints);
        let is_on_step = |point: &Breakpoint| matches!(point.trigger, Trigger::Reached(..));
        play.simulation.explain_conversations(breakpoints.list.iter().any(is_on_step));
        play.simulation.library.trace(if self.profiling { Level::Calls } else { Level::Params });
    }

    pub fn run(mut self, inbox: &Receiver<Order>) {
        let mut obeyed = 1;
        let mut waiting = VecDeque::new();
        while !is_abandoned() {
            self.publish(obeyed);
            (self.shared.wake)();
            let patience = match self.playing.get() && self.live.is_some() {
                _ if self.replaying_to.is_some() || !waiting.is_empty() => Duration::ZERO,
                true => self.next_tick.saturating_duration_since(Instant::now()).max(BATCH / 3),
                false => Duration::MAX,
            };
            let order = inbox.recv_timeout(patience);
            if matches!(order, Err(RecvTimeoutError::Disconnected)) {
                return;
            }
            for order in
                std::mem::take(&mut waiting).into_iter().chain(order).chain(inbox.try_iter())
            {
                // These are meant for the tick that the replay is to reach.
                if self.replaying_to.is_some()
                    && matches!(order, Order::Step | Order::Reload(_) | Order::Input(_))
                {
                    waiting.push_back(order);
                } else {
                    self.obey(order);
                    obeyed += 1;
                }
            }
            if self.replaying_to.is_some() { self.hurry() } else { self.catch_up() }
        }
    }

    fn obey(&mut self, order: Order) {
        match order {
            Order::Play(playing) => {
                self.playing.set(playing);
                self.next_tick = Instant::now();
            }
            Order::Step => {
                self.playing.set(false);
                self.step();
            }
            Order::StopReplaying => self.replaying_to = self.replaying_to.map(|_| 0),
            Order::Speed(speed) => {
                self.speed = speed;
                self.next_tick = Instant::now();
            }
            Order::Patch { .. } => {}
            Order::Watch(agent) => self.watched = agent,
            Order::Overlays(overlays) => self.overlays = overlays,
            Order::Breakpoints(breakpoints) => {
                self.breakpoints = breakpoints;
                self.arm();
            }
            Order::Profile(profiling) => {
                self.profiling = profiling;
                if profiling {
                    self.profiler.clear();
                }
                self.arm();
            }
            Order::Input(input) => drop(self.with_run(|play| play.input(input))),
            Order::Reload(project) if self.live.is_none() => {
                self.run = self.run.afresh(project);
                self.set_up();
            }
            Order::Reload(project) => {
                if self.with_run(|play| play.reload(&project)) == Some(true)
                    && let Some(fresh) = self.live.take()
                {
                    self.take_up(fresh.play);
                }
            }
        }
    }

    fn with_run<T>(
        &mut self,
        work: impl FnOnce(&mut Playthrough) -> Result<T, crate::Error>,
    ) -> Option<T> {
        let Live { play, viewer, .. } = self.live.as_mut()?;
        watch(viewer, self.watched, &self.shared);
        let done = work(play);
        if let Err(fatal) = &done {
            self.hand_over_records();
            self.live = None;
            self.replaying_to = None;
            lock(&self.shared.shown).stopped = Some(format!("The run was ended: {fatal}"));
        }
        done.ok()
    }

    fn step(&mut self) {
        self.with_run(Playthrough::step);
        let records = self.hand_over_records();
        let Some(Live { play, recorder, debugger, stepper, .. }) = &self.live else { return };
        recorder.end_tick(play, &mut lock(&self.shared.recording));
        if let Some(stepper) = stepper {
            stepper.end_tick();
        }
        let hit = debugger.end_tick(&records);
        let broken = records.iter().filter(|_| self.replaying_to.is_none()).find_map(|record| {
            let Happening::Broken { words, .. } = &record.what else { return None };
            let agent = record.agent.as_ref().and_then(|name| play.world().find(name));
            Some(Hit { agent, words: words.clone(), ..Hit::default() })
        });
        let hit = broken.or(hit);
        let mut shown = lock(&self.shared.shown);
        shown.ticked = Some(Instant::now());
        if hit.is_some() {
            self.playing.set(false);
            shown.hit = hit;
        }
    }

    fn tick(&self) -> Option<u64> {
        self.live.as_ref().map(|live| live.play.clock().tick)
    }

    fn hurry(&mut self) {
        let began = Instant::now();
        while self.tick() < self.replaying_to {
            self.step();
            if began.elapsed() > BATCH {
                return;
            }
        }
        self.replaying_to = None;
        self.next_tick = Instant::now();
        self.arm();
    }

    /// Runs the ticks that are due. A scene too heavy for its speed falls behind for good.
    fn catch_up(&mut self) {
        let began = Instant::now();
        while let Some(live) =
            self.live.as_ref().filter(|_| self.playing.get() && self.next_tick <= began)
        {
            self.next_tick += Duration::from_secs_f64(live.play.clock().pace() / self.speed);
            self.step();
            if began.elapsed() > BATCH {
                self.next_tick = self.next_tick.max(began);
                break;
            }
        }
    }

    fn hand_over_records(&mut self) -> Vec<Record> {
        let Some(Live { play, recorder, .. }) = &mut self.live else { return Vec::new() };
        let records = play.take_records();
        recorder.hear(play, &records, &mut lock(&self.shared.recording));
        for some in records.chunks(200) {
            let mut shown = lock(&self.shared.shown);
            for record in some {
                shown.log.add(record);
            }
        }
        records
    }

    fn publish(&mut self, obeyed: u64) {
        self.hand_over_records();
        let snapshot = self.live.as_ref().map(|Live { play, viewer, .. }| {
            watch(viewer, self.watched, &self.shared);
            Arc::new(viewer.snapshot(play, &self.overlays))
        });
        let profile = self.profiling.then(|| Arc::new(self.profiler.profile()));
        let mut shown = lock(&self.shared.shown);
        shown.obeyed = shown.obeyed.max(obeyed);
        shown.replaying_to = self.replaying_to;
        shown.snapshot = snapshot.or(shown.snapshot.take());
        shown.profile = profile.unwrap_or_else(|| shown.profile.clone());
    }
}
