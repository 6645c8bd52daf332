//! Waiting until a situation changes, without running the ticks in which nothing can.

use super::Driver;
use crate::Error;
use crate::explore::proof::moves::{Act, Move};

/// Ticks after which nothing more can come of a game in which nobody moves and no time runs.
const QUIET_TICKS: u64 = 3;
/// Seconds without news after which a lull begins. A line of dialogue has been read by then.
const LULL: f64 = 1.55;
/// The most ticks between two looks at a game in which nothing is recorded.
const LONGEST_GAP: u64 = 256;

impl Driver<'_> {
    /// One that has been played before takes just as long as it did.
    pub(super) fn wait(&mut self, next: &Move) -> Result<(), Error> {
        let last_due = self.view.dues.last().map_or(0, |last| last + QUIET_TICKS);
        self.waits_until =
            if next.act == Act::Wait { last_due } else { last_due.min(self.waits_until) };
        if next.ticks == 0 && !self.notes.is_blind.get() {
            return match next.act {
                Act::Dawdle(lead) => self.dawdle(lead.into()),
                _ => self.wait_for_a_change(),
            };
        }
        let began = self.now();
        let [before, lull] = next.lull.map(u64::from);
        self.run_until(began + before)?;
        self.pass(lull);
        self.run_until(began + u64::from(next.ticks))
    }

    fn dawdle(&mut self, lead: u64) -> Result<(), Error> {
        let began = self.now();
        let key = self.view.key();
        let end = self.view.first_due().unwrap_or(0).saturating_sub(lead);
        self.run_until(end.min(began + self.inquiry.slice.units.stage.clock.ticks_in(LULL)))?;
        self.look()?;
        if self.view.key() == key {
            self.pass_lull(began, end);
        }
        self.run_until(end)?;
        self.look()
    }

    fn sleep(&mut self, limit: u64) {
        let inquiry = self.inquiry;
        if let Some(play) = self.play.as_mut().filter(|_| inquiry.may_sleep) {
            play.simulation.sleep(limit.min(inquiry.plan.last_tick));
        }
    }

    fn run_until(&mut self, end: u64) -> Result<(), Error> {
        while self.now() < end && !self.is_over {
            self.sleep(end);
            self.tick()?;
        }
        Ok(())
    }

    fn pass(&mut self, ticks: u64) {
        if let Some(play) = &mut self.play {
            play.simulation.pass(ticks);
        }
    }

    /// Nothing has happened for a while, so nothing will until the next time is due, though some test is still being
    /// asked. A move notes only one lull. A story is played out in full, since it must replay.
    fn pass_lull(&mut self, began: u64, end: u64) {
        let first_due = self.view.first_due().unwrap_or(u64::MAX);
        let ticks = first_due
            .min(end)
            .min(self.inquiry.plan.last_tick)
            .saturating_sub(self.now() + QUIET_TICKS);
        let is_sure = self.inquiry.may_pass_lulls
            && !self.is_whole_scene
            && self.lull == [0; 2]
            && !self.view.is_busy
            && !self.draws.borrow().has_any();
        if is_sure
            && ticks > 0
            && let (Ok(before), Ok(length)) = ((self.now() - began).try_into(), ticks.try_into())
        {
            self.lull = [before, length];
            self.pass(ticks);
        }
    }

    fn wait_for_a_change(&mut self) -> Result<(), Error> {
        let key = self.view.key();
        let began = self.now();
        let clock = self.inquiry.slice.units.stage.clock;
        let end = |driver: &Self| {
            let patience =
                if driver.view.is_busy { clock.ticks_in(clock.day_seconds) } else { QUIET_TICKS };
            driver.waits_until.max(began + patience)
        };
        let mut gap = 1;
        let mut next_look = began + 1;
        let mut put_off = 0;
        let mut last_news = began;
        while !self.is_over {
            let has_news = self.tick()?;
            let now = self.now();
            if has_news {
                last_news = now;
            }
            // The end of a walk or a dialogue is heard in the next tick, and only that is worth a look.
            if self.is_an_end_on_its_way() && put_off < QUIET_TICKS && !self.notes.has_fault() {
                put_off += 1;
                next_look = now;
                continue;
            }
            if has_news || now >= next_look || now >= end(self) {
                self.look()?;
                if self.view.key() != key || self.notes.has_fault() || now >= end(self) {
                    break;
                }
                put_off = 0;
                gap = if has_news { 1 } else { LONGEST_GAP.min(gap * 2) };
                next_look = self.view.first_due().unwrap_or(u64::MAX).min(now + gap);
                if now >= last_news + clock.ticks_in(LULL) {
                    self.pass_lull(began, end(self));
                }
            }
            self.sleep(self.view.first_due().unwrap_or(u64::MAX).min(end(self)));
        }
        Ok(())
    }

    /// Whether one of the slice's nodes is about to hear how what it began has ended.
    fn is_an_end_on_its_way(&self) -> bool {
        let Some(play) = &self.play else { return false };
        let outbox = play.simulation.state.env.outbox.borrow();
        let is_ours = |to, ticket| self.inquiry.slice.holds(&play.simulation, to, ticket);
        outbox
            .iter()
            .any(|pending| pending.ticket.is_some_and(|ticket| is_ours(pending.to, ticket)))
    }
}
