//! What a game calls on a brain.

use std::cell::RefCell;
use std::rc::Rc;
use std::sync::Arc;

use mlua::{IntoLua, Table};

use super::follow;
use super::instance::Instance;
use super::spawn::Ticket;
use crate::runtime::report::{Error, NodeInfo, Status};
use crate::runtime::save::Save;
use crate::runtime::tick::Runnable;

/// One agent's run of one tree. Call [`stop`](Self::stop) before dropping it if its running nodes
/// are to get their `exit`.
pub struct Brain {
    /// The library can reach it too, to save and restore a whole game and to bring it the kit's events.
    pub(crate) instance: Rc<RefCell<Instance>>,
    /// A tree with the same nodes as the instance's, whose names can be lent out.
    pub(crate) tree: Rc<Runnable>,
    /// Its scripts may need the kit, even if the game has dropped the library.
    pub(crate) _library: Box<dyn std::any::Any>,
}

impl Brain {
    /// Delivers the waiting events, then updates what is running. Returns [`Status::Running`],
    /// or how the root last ended.
    #[inline]
    pub fn tick(&mut self, dt: f64) -> Result<Status, Error> {
        if !(0.0..f64::INFINITY).contains(&dt) {
            return Err(Error::BadTimeStep);
        }
        let instance = &mut *self.instance.try_borrow_mut().map_err(|_| Error::Busy)?;
        instance.core.ensure_idle()?;
        if instance.state.attention != instance.core.attention.get() {
            return follow::tick(instance, dt);
        }
        instance.advance(dt)
    }

    /// Queues an event for every action that is running when the next tick delivers it.
    pub fn send(&mut self, event: &str, data: impl IntoLua) -> Result<(), Error> {
        self.instance.borrow_mut().queue(event, data, None)
    }

    /// Queues an event for one run of one node. It is dropped if that run has ended.
    pub fn send_to(
        &mut self,
        ticket: Ticket,
        event: &str,
        data: impl IntoLua,
    ) -> Result<(), Error> {
        let mut instance = self.instance.borrow_mut();
        if instance.holds(ticket.0) { instance.queue(event, data, Some(ticket.0)) } else { Ok(()) }
    }

    /// Whether the run that `ticket` names is one of this brain's, and has not ended.
    pub fn holds(&self, ticket: Ticket) -> bool {
        self.instance.borrow().holds(ticket.0)
    }

    /// Its running nodes, counters, waiting events and random stream, and the plain data of its
    /// blackboard. [`Library::save`](crate::Library::save) saves a whole game.
    pub fn save(&self) -> Result<Save, Error> {
        let instance = self.instance.borrow();
        instance.core.ensure_idle()?;
        let saved = instance.save();
        instance.core.sandbox.surroundings.pass_panic_on();
        let mut saved = saved?;
        saved.forget_runs();
        Ok(saved)
    }

    /// Aborts whatever runs, for good.
    pub fn stop(&mut self) -> Result<(), Error> {
        let instance = &mut *self.instance.borrow_mut();
        instance.core.ensure_idle()?;
        instance.abort();
        follow::tell_gone(instance);
        instance.core.sandbox.surroundings.pass_panic_on();
        Ok(())
    }

    /// The name of the tree that it runs.
    pub fn tree(&self) -> &str {
        &self.tree.name
    }

    /// What the last tick returned.
    pub fn status(&self) -> Status {
        self.instance.borrow().state.status
    }

    /// The agent's blackboard.
    pub fn bb(&self) -> Table {
        self.instance.borrow().bb()
    }

    /// The nodes that are running, parents first.
    pub fn running(&self) -> impl Iterator<Item = &Arc<NodeInfo>> {
        let indexes = Vec::from_iter(self.instance.borrow().running_nodes().map(|node| node.index));
        indexes.into_iter().filter_map(|index| Some(&self.tree.nodes.get(index as usize)?.info))
    }
}

impl Drop for Brain {
    fn drop(&mut self) {
        if let Ok(mut instance) = self.instance.try_borrow_mut() {
            follow::tell_gone(&mut instance);
            instance.drop_runs();
        }
    }
}
