//! A day: in each update pass, the first entry that fits the hour runs. After its named state it keeps each
//! entry's [`Spent`] mark, then the stretch in which each was last done, and then the hour at which each failed.

use super::prelude::*;
use super::spent::Spent;
use crate::runtime::load::{ChildRole, EntryHours, KindCode};
use crate::runtime::report::Level;
use crate::runtime::report::trace::Standing;
use crate::runtime::tick::calls;

named_state! {
    /// The stretch in which the running entry was tried.
    tried_in,
}

/// Hours after which an entry that has failed is tried again.
const RETRY_AFTER: f64 = 0.5;

pub struct Schedule;

fn spent(node: &CompiledNode) -> Spent<'_> {
    Spent { node, first: STATE_SIZE as usize }
}

fn first_done(node: &CompiledNode) -> usize {
    STATE_SIZE as usize + node.children.len()
}

fn done_in<'s>(brain: &'s mut BrainState, node: &CompiledNode, entry: Index) -> &'s mut f64 {
    &mut brain.numbers_mut(node)[first_done(node) + (entry - node.children.start) as usize]
}

fn first_failure(node: &CompiledNode) -> usize {
    first_done(node) + node.children.len()
}

/// The hour at which a spent entry failed, with midnight as 24. It is 0 for any other entry.
fn failed_at<'s>(brain: &'s mut BrainState, node: &CompiledNode, entry: Index) -> &'s mut f64 {
    &mut brain.numbers_mut(node)[first_failure(node) + (entry - node.children.start) as usize]
}

fn free_all(brain: &mut BrainState, node: &CompiledNode) {
    spent(node).clear(brain);
    brain.numbers_mut(node)[first_failure(node)..][..node.children.len()].fill(0.0);
}

/// A schedule for the length of one pass. It reads the world's hour and day at most once, and only if it needs them.
struct SchedulePass<'w, 'a> {
    walk: &'w mut Walk<'a>,
    node: &'w CompiledNode,
    /// The hour and the day, once they have been read.
    clock: [Option<f64>; 2],
}

const HOUR: usize = 0;
const DAY: usize = 1;

impl<'w, 'a> SchedulePass<'w, 'a> {
    /// A clock that cannot be read fails the schedule.
    fn run(
        walk: &'w mut Walk<'a>,
        node: &'w CompiledNode,
        work: impl FnOnce(&mut Self) -> Result<(), Failed>,
    ) -> Status {
        work(&mut Self { walk, node, clock: [None; 2] })
            .map_or(Status::Failure, |()| Status::Running)
    }

    #[inline]
    fn read(&mut self, field: usize) -> Result<f64, Failed> {
        if let Some(known) = self.clock[field] {
            return Ok(known);
        }
        let ask = if field == HOUR { sleep::hour } else { sleep::day };
        let is_traced = self.walk.level >= Level::Calls;
        let number = match ask(self.walk.core, self.walk.state).filter(|_| !is_traced) {
            Some(number) => number,
            None => {
                let KindCode::Clock(fields) = &self.node.definition.own else { return Err(Failed) };
                self.walk.unsettle();
                calls::read_number(self.walk, self.node, &fields[field])?
            }
        };
        if field == DAY {
            sleep::note_day(self.walk, number);
        }
        self.clock[field] = Some(number);
        Ok(number)
    }

    fn hours(&self, entry: Index) -> &'w EntryHours {
        match &self.walk.tree.node(entry).definition.role {
            ChildRole::Entry(hours) => hours,
            _ => unreachable!("every child of a schedule is an entry"),
        }
    }

    /// The stretch that the entry is in, if any. A stretch is known by the noon of the day on which it
    /// begins, which is never 0. Where the day cannot matter, every stretch is known as 0.
    #[inline(always)]
    fn stretch(&mut self, entry: Index) -> Result<Option<f64>, Failed> {
        let &EntryHours { from, to, days, once } = self.hours(entry);
        let hour = self.read(HOUR)?;
        sleep::note_hour(self.walk, hour, from);
        sleep::note_hour(self.walk, hour, to);
        let began_yesterday = from > to && hour < to;
        if !(began_yesterday || (from <= hour && (hour < to || from > to))) {
            return Ok(None);
        }
        if days.is_none() && !once {
            return Ok(Some(0.0));
        }
        let day = self.read(DAY)?.floor() - f64::from(began_yesterday);
        let weekday = (day - 1.0).rem_euclid(7.0) as u8;
        let is_its_day = days.is_none_or(|days| (days >> weekday) & 1 == 1);
        Ok(is_its_day.then_some(day + 0.5))
    }

    fn gate(&mut self, entry: Index) -> Result<bool, Failed> {
        Ok(self.stretch(entry)?.is_some() && guard::gate(self.walk, entry))
    }

    #[inline]
    fn is_done(&mut self, entry: Index, stretch: f64) -> bool {
        self.hours(entry).once && *done_in(self.walk.state, self.node, entry) == stretch
    }

    /// Whether the entry has failed, and that is long enough ago.
    fn is_retried(&mut self, entry: Index) -> Result<bool, Failed> {
        let then = *failed_at(self.walk.state, self.node, entry);
        Ok(then != 0.0 && (self.read(HOUR)? - then).rem_euclid(24.0) + SLACK >= RETRY_AFTER)
    }

    /// The running entry if its hours are over, or else the first before it that could take over.
    fn would_stop(&mut self, running: Index) -> Result<Option<Index>, Failed> {
        if self.stretch(running)?.is_none() {
            return Ok(Some(running));
        }
        for entry in self.node.children.start..running {
            if let Some(stretch) = self.stretch(entry)?
                && !self.is_done(entry, stretch)
                && (spent(self.node).could_be_freed(self.walk.state, entry)
                    || self.is_retried(entry)?)
                && guard::gate(self.walk, entry)
            {
                return Ok(Some(entry));
            }
        }
        Ok(None)
    }

    #[inline]
    fn standing(&mut self, entry: Index) -> Result<Standing, Failed> {
        Ok(match self.stretch(entry)? {
            None => Standing::OutOfHours,
            Some(_) if spent(self.node).holds(self.walk.state, entry) => Standing::Spent,
            Some(stretch) if self.is_done(entry, stretch) => Standing::Done,
            Some(_) if guard::gate(self.walk, entry) => Standing::Open,
            Some(_) => Standing::Closed,
        })
    }

    /// Notes how the entry that was tried or visited stands now.
    fn note(&mut self, entry: Index, status: Status) -> Result<(), Failed> {
        if status == Status::Running {
            return Ok(());
        }
        self.walk.frame(self.node).child = NONE;
        if self.hours(entry).once && status != Status::Failure {
            *done_in(self.walk.state, self.node, entry) =
                state(self.walk.state, self.node).tried_in;
        }
        if status == Status::Success {
            free_all(self.walk.state, self.node);
            return Ok(());
        }
        let is_open = self.gate(entry)?;
        spent(self.node).add(self.walk.state, entry, is_open);
        if status == Status::Failure {
            let hour = self.read(HOUR)?;
            *failed_at(self.walk.state, self.node, entry) = if hour == 0.0 { 24.0 } else { hour };
        }
        Ok(())
    }

    fn abort_running(&mut self) {
        let running = std::mem::replace(&mut self.walk.frame(self.node).child, NONE);
        if running != NONE {
            lifecycle::abort(self.walk, running);
        }
    }

    /// Ends an entry whose hours are over, and starts the first one that may run, if that is before the running one.
    fn look(&mut self) -> Result<(), Failed> {
        let node = self.node;
        let running = self.walk.frame(self.node).child;
        if running != NONE && self.stretch(running)?.is_none() {
            emit::reason(self.walk, self.walk.tree.node(running), || What::HoursOver);
            self.abort_running();
        }
        for entry in node.children.clone() {
            if spent(node).holds(self.walk.state, entry) {
                // It is freed by the hour, or once nothing runs.
                self.walk.unsettle();
                let is_open = self.gate(entry)?;
                spent(node).note(self.walk.state, entry, is_open);
                if !spent(node).holds(self.walk.state, entry) || self.is_retried(entry)? {
                    spent(node).free(self.walk.state, entry);
                    *failed_at(self.walk.state, node, entry) = 0.0;
                }
            }
        }
        let must_stop = std::mem::replace(&mut self.walk.frame(node).stopped_by, NONE) != NONE;
        for entry in node.children.clone() {
            if entry == self.walk.frame(node).child {
                if !must_stop {
                    return Ok(());
                }
                self.abort_running();
            }
            let standing = self.standing(entry)?;
            emit::reason(self.walk, self.walk.tree.node(entry), || What::Entry { standing });
            if standing == Standing::Open {
                self.abort_running();
                *state_mut(self.walk.state, node).tried_in = self.stretch(entry)?.unwrap_or(0.0);
                match lifecycle::try_child(self.walk, node, entry) {
                    Status::Running => return Ok(()),
                    status => self.note(entry, status)?,
                }
            }
        }
        // Nothing runs, so those that were skipped get another chance in the next tick.
        for entry in node.children.clone() {
            if *failed_at(self.walk.state, node, entry) == 0.0 {
                spent(node).free(self.walk.state, entry);
            }
        }
        Ok(())
    }

    fn visit(&mut self, pass: Pass) -> Result<(), Failed> {
        let running = self.walk.frame(self.node).child;
        let status = if running == NONE {
            Status::Running
        } else {
            lifecycle::visit(self.walk, running, pass)
        };
        self.note(running, status)
    }
}

impl Behaviour for Schedule {
    fn gate(&self, walk: &mut Walk, node: &CompiledNode) -> bool {
        guard::is_open(walk, node)
    }

    fn start(&self, walk: &mut Walk, node: &CompiledNode) -> Status {
        free_all(walk.state, node);
        SchedulePass::run(walk, node, SchedulePass::look)
    }

    fn advance(&self, walk: &mut Walk, node: &CompiledNode, pass: Pass) -> Status {
        SchedulePass::run(walk, node, |schedule| {
            if let Pass::Update { .. } = pass {
                schedule.look()?;
            }
            schedule.visit(pass)
        })
    }

    fn advance_undisturbed(&self, walk: &mut Walk, node: &CompiledNode, pass: Pass) -> Status {
        SchedulePass::run(walk, node, |schedule| schedule.visit(pass))
    }

    fn act(&self, walk: &mut Walk, node: &CompiledNode, claim: Claim, _: Pass) -> Status {
        walk.frame(node).stopped_by = claim.child;
        SchedulePass::run(walk, node, SchedulePass::look)
    }

    fn plan(&self, walk: &Walk, node: &CompiledNode, plan: Plan) -> Plan {
        match walk.state.frame(node).child {
            _ if !walk.is_quiet.get() => Plan::Walk,
            NONE => plan,
            _ => plan::of_child(walk, node, plan),
        }
    }

    fn resume(
        &self,
        walk: &mut Walk,
        node: &CompiledNode,
        _: &SavedNode,
        matches: &mut Matches,
    ) -> Status {
        restore::resume_child(walk, node, matches);
        Status::Running
    }

    fn would_stop(&self, walk: &mut Walk, node: &CompiledNode) -> Option<Index> {
        let running = Some(walk.frame(node).child).filter(|child| *child != NONE)?;
        // A clock that cannot be read fails the schedule.
        SchedulePass { walk, node, clock: [None; 2] }.would_stop(running).unwrap_or(Some(running))
    }
}

impl NodeState for Schedule {
    fn state_size(&self, children: u32) -> u32 {
        STATE_SIZE + 3 * children
    }

    fn save(&self, writer: &mut SaveWriter, node: &CompiledNode, saved: &mut SavedNode) {
        spent(node).save(writer, saved);
        saved.stretches = writer.marks(node, &writer.state.numbers(node)[first_done(node)..]);
        if saved.running {
            saved[Quantity::Stretch] = state(writer.state, node).tried_in;
            saved.failures = writer.marks(node, &writer.state.numbers(node)[first_failure(node)..]);
        }
    }

    fn restore(
        &self,
        walk: &mut Walk,
        node: &CompiledNode,
        saved: Option<&SavedNode>,
    ) -> Result<(), Failed> {
        spent(node).restore(walk, saved);
        restore::marks(walk, node, first_failure(node), saved.map_or(&[], |saved| &saved.failures));
        *state_mut(walk.state, node).tried_in = saved.map_or(0.0, |saved| saved[Quantity::Stretch]);
        Ok(())
    }

    fn keep_on_reload(&self, saved: &SavedNode, _: f64, kept: &mut SavedNode) {
        kept.stretches.clone_from(&saved.stretches);
    }

    fn restore_lasting(&self, walk: &mut Walk, node: &CompiledNode, saved: &SavedNode) {
        restore::marks(walk, node, first_done(node), &saved.stretches);
    }
}
