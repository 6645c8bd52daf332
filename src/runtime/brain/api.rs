//! What a game calls on a brain.

use std::sync::Arc;

use mlua::{IntoLua, Table};

use super::instance::Instance;
use super::spawn::Ticket;
use super::{follow, snapshot};
use crate::runtime::load::NONE;
use crate::runtime::report::{Error, NodeInfo, Status};
use crate::runtime::save::Save;

/// One agent's run of one tree. Call [`stop`](Self::stop) before dropping it if its running nodes
/// are to get their `exit`.
pub struct Brain {
    pub(crate) instance: Instance,
}

impl Brain {
    /// Delivers the waiting events, then updates what is running. Returns [`Status::Running`],
    /// or how the root last ended.
    #[inline]
    pub fn tick(&mut self, dt: f64) -> Result<Status, Error> {
        if !(0.0..f64::INFINITY).contains(&dt) {
            return Err(Error::BadTimeStep);
        }
        self.instance.core.ensure_idle()?;
        if self.instance.state.attention != self.instance.core.attention.get() {
            return follow::tick(&mut self.instance, dt);
        }
        self.instance.advance(dt)
    }

    /// Queues an event for every action that is running when the next tick delivers it.
    pub fn send(&mut self, event: &str, data: impl IntoLua) -> Result<(), Error> {
        self.instance.queue(event, data, None)
    }

    /// Queues an event for one run of one node. It is dropped if that run has ended.
    pub fn send_to(
        &mut self,
        ticket: Ticket,
        event: &str,
        data: impl IntoLua,
    ) -> Result<(), Error> {
        if self.holds(ticket) { self.instance.queue(event, data, Some(ticket.0)) } else { Ok(()) }
    }

    /// Whether the run that `ticket` names is one of this brain's, and has not ended.
    pub fn holds(&self, ticket: Ticket) -> bool {
        self.instance
            .state
            .cold
            .frames
            .iter()
            .any(|frame| frame.node != NONE && frame.run == ticket.0)
    }

    /// Its running nodes, counters, waiting events and random stream, and the plain data of its
    /// blackboard. The game saves [`Library::shared`](crate::Library::shared) itself.
    pub fn save(&self) -> Result<Save, Error> {
        self.instance.core.ensure_idle()?;
        let saved = snapshot::save(
            &self.instance.core,
            &self.instance.tree,
            &self.instance.state,
            &self.bb(),
        );
        self.instance.core.sandbox.surroundings.pass_panic_on();
        Ok(saved?)
    }

    /// Aborts whatever runs, for good.
    pub fn stop(&mut self) -> Result<(), Error> {
        self.instance.core.ensure_idle()?;
        self.instance.abort();
        follow::tell_gone(&mut self.instance);
        self.instance.core.sandbox.surroundings.pass_panic_on();
        Ok(())
    }

    /// The name of the tree that it runs.
    pub fn tree(&self) -> &str {
        &self.instance.tree.name
    }

    /// What the last tick returned.
    pub fn status(&self) -> Status {
        self.instance.state.status
    }

    /// The agent's blackboard.
    pub fn bb(&self) -> Table {
        self.instance.bb()
    }

    /// The nodes that are running, parents first.
    pub fn running(&self) -> impl Iterator<Item = &Arc<NodeInfo>> {
        self.instance.running_nodes().map(|node| &node.info)
    }
}

impl Drop for Brain {
    fn drop(&mut self) {
        follow::tell_gone(&mut self.instance);
    }
}
