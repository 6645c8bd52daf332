//! The player's conversations: the pace at which he reads them, and the clock that waits for him.

use super::Simulation;
use crate::Error;
use crate::nav::BodyId;

/// No brain hears this event. With `true` as its data, the lines of the agent's conversations wait until he interacts.
pub const WAIT_FOR_READER: &str = "WaitForReader";

impl Simulation {
    /// Lines wait for this agent from now on, except while a stand-in plays him.
    pub(super) fn set_reader(&self, reader: Option<BodyId>) -> Result<(), Error> {
        let before = self.world().present_reader();
        self.state.env.world.borrow_mut().reader = reader;
        self.follow_reader(before)
    }

    /// Tells the kit if the reader is no longer the one that he was `before`.
    pub(super) fn follow_reader(&self, before: Option<BodyId>) -> Result<(), Error> {
        let reader = self.world().present_reader();
        if reader == before {
            return Ok(());
        }
        let name = reader.map(|id| self.world()[id].name.clone());
        self.library.kit().wait_for_reader(name.as_deref())
    }

    /// Whether a line or an answer waits for this agent.
    pub(super) fn is_reading(&self, id: BodyId) -> bool {
        self.world().present_reader() == Some(id) && self.world()[id].held
    }

    fn talking_player(&self) -> Option<BodyId> {
        let world = self.world();
        let talkers = world.dialogues.iter().flat_map(|dialogue| &dialogue.talkers);
        talkers.copied().find(|id| world.agents[id.index()].player)
    }

    /// The clock runs during a command, since that may wait for an hour.
    pub(super) fn stop_clock_for_talk(&self) -> Result<(), Error> {
        let env = &self.state.env;
        let stands = match self.talking_player() {
            Some(player) => !env.call_kit::<bool>("has_command", player, ())?,
            None => false,
        };
        let clock = self.clock();
        if stands != clock.stopped_at.is_some() {
            let mut world = env.world.borrow_mut();
            world.earlier_clocks.push(clock);
            world.nav.clock = if stands { clock.stopped() } else { clock.restarted() };
        }
        Ok(())
    }

    pub(super) fn may_stop_or_start_clock(&self) -> bool {
        self.stage.scene.clock.stops_for_talk
            && (self.clock().stopped_at.is_some() || self.talking_player().is_some())
    }
}
