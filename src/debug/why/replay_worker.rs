//! Works out an [`Insight`] by replaying the run, on a thread of its own.

use std::rc::Rc;
use std::sync::mpsc::{self, Receiver, Sender};

use super::replay::ReplayListener;
use crate::Error;
use crate::debug::Insight;
use crate::explore::Playthrough;
use crate::explore::Run;
use crate::nav::BodyId;
use crate::project::supervise;

/// About an agent at the end of a run.
#[derive(Clone, Debug, PartialEq)]
pub struct Inquiry {
    pub run: Run,
    pub agent: BodyId,
}

/// A replay under way. It is kept, since the next inquiry is often about a later tick.
struct Replay {
    play: Playthrough,
    listener: Rc<ReplayListener>,
    agent: BodyId,
}

impl Replay {
    fn leads_to(&self, Inquiry { run, agent }: &Inquiry) -> bool {
        let own = &self.play.run;
        let tick = self.play.clock().tick;
        let due = run.cues.iter().take_while(|cue| cue.tick < tick);
        self.agent == *agent
            && tick < run.ticks
            && due.eq(&own.cues[..self.play.cues_played])
            && (&own.scene, own.seed, &own.project) == (&run.scene, run.seed, &run.project)
    }
}

impl Inquiry {
    #[cfg(feature = "internals")]
    pub fn answer(&self) -> Result<Insight, Error> {
        self.pursue(&mut None, || false).map(Option::unwrap_or_default)
    }

    /// None if it gave up.
    fn pursue(
        &self,
        kept: &mut Option<Replay>,
        mut gives_up: impl FnMut() -> bool,
    ) -> Result<Option<Insight>, Error> {
        let mut replay = match kept.take().filter(|replay| replay.leads_to(self)) {
            Some(replay) => replay,
            None => {
                let mut play = Playthrough::replay(&self.run)?;
                Replay {
                    listener: ReplayListener::attach(&mut play, self.agent),
                    play,
                    agent: self.agent,
                }
            }
        };
        replay.play.run.cues = self.run.cues.clone();
        while replay.play.clock().tick < self.run.ticks && !gives_up() {
            replay.listener.step(&mut replay.play, self.run.ticks)?;
        }
        let insight = (replay.play.clock().tick == self.run.ticks)
            .then(|| replay.listener.insight(&replay.play));
        *kept = Some(replay);
        Ok(insight)
    }
}

type Finding = (u64, Result<Insight, String>);

/// Dropping it ends the thread.
pub struct ReplayWorker {
    inquiries: Sender<(u64, Inquiry)>,
    findings: Receiver<Finding>,
    asked: u64,
    answered: u64,
}

impl ReplayWorker {
    pub fn start(wake: impl Fn() + Clone + Send + 'static) -> Self {
        let (inquiries, inbox) = mpsc::channel();
        let (outbox, findings) = mpsc::channel();
        std::thread::spawn(move || {
            let tell = move |finding| {
                drop(outbox.send(finding));
                wake();
            };
            let own = tell.clone();
            if let Err(lost) = supervise(move || serve(&inbox, own)) {
                tell((u64::MAX, Err(lost.to_string())));
            }
        });
        Self { inquiries, findings, asked: 0, answered: 0 }
    }

    /// Any earlier inquiry is given up.
    pub fn ask(&mut self, inquiry: Inquiry) {
        self.asked += 1;
        drop(self.inquiries.send((self.asked, inquiry)));
    }

    /// The answer to the latest inquiry, once.
    pub fn take(&mut self) -> Option<Result<Insight, String>> {
        let (number, finding) = self.findings.try_iter().last()?;
        self.answered = number;
        self.is_settled().then_some(finding)
    }

    pub fn is_settled(&self) -> bool {
        self.answered >= self.asked
    }
}

fn serve(inbox: &Receiver<(u64, Inquiry)>, tell: impl Fn(Finding)) {
    let mut kept = None;
    let mut next = None;
    while let Some(first) = next.take().or_else(|| inbox.recv().ok()) {
        let (number, inquiry) = inbox.try_iter().last().unwrap_or(first);
        let is_outdated = || match inbox.try_recv() {
            Ok(newer) => next.replace(newer).is_none(),
            Err(error) => error == mpsc::TryRecvError::Disconnected,
        };
        if let Some(finding) = inquiry.pursue(&mut kept, is_outdated).transpose() {
            tell((number, finding.map_err(|error| error.to_string())));
        }
    }
}
