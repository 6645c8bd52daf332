//! A scene in which everybody only waits for a time sleeps until then.

use super::Simulation;

/// Ticks that are left out at once, so that whoever runs the scene can still call it off.
const LONGEST_SLEEP: u64 = 10_000;

impl Simulation {
    /// Leaves out the ticks before `limit` in which nothing could happen. The run is the same as if it
    /// had stepped through them.
    pub fn sleep(&mut self, limit: u64) {
        let clock = self.clock();
        let mut ticks = limit.saturating_sub(clock.tick + 1).min(LONGEST_SLEEP);
        for brain in self.present.iter().flat_map(|id| &self.brains[id.index()]) {
            ticks = ticks.min(brain.idle_ticks(clock.step));
            if ticks == 0 {
                return;
            }
        }
        let is_watched = self.host.is_some()
            || !self.stand_ins.is_empty()
            || !self.stage.scene.rules.is_empty()
            || self.state.checkpoints.borrow().is_some();
        if is_watched || clock.turn_based || self.has_news() {
            return;
        }
        let cue = self.run.cues.get(self.cues_played).map_or(u64::MAX, |cue| cue.tick);
        let due = cue.min(self.schedule.next_due()).min(self.world().next_due());
        ticks = ticks.min(due.saturating_sub(clock.tick + 1));
        for id in &self.present {
            for brain in &mut self.brains[id.index()] {
                brain.rest(clock.step, ticks);
            }
        }
        self.state.world.borrow_mut().nav.clock.tick += ticks;
    }
}
