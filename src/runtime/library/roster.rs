//! Which brains belong to which agent, by the agents' names.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::rc::{Rc, Weak};

use crate::runtime::brain::Instance;
use crate::runtime::sandbox::Held;
use crate::runtime::save::{Fate, SavedAgent};

pub type SharedInstance = Rc<RefCell<Instance>>;

#[derive(Default)]
pub struct Roster {
    pub members: BTreeMap<String, Member>,
    /// What a restored game holds for brains that have yet to be spawned.
    pub unclaimed: BTreeMap<String, SavedAgent>,
    /// The kit still holds the claims and conversations of those brains.
    pub has_unclaimed_runs: bool,
    /// How many agents have been given a number, for want of a name of their own.
    pub numbered: u64,
    /// How many members there were when those that are gone were last taken out.
    size_when_pruned: usize,
}

#[derive(Default)]
pub struct Member {
    /// In spawn order.
    brains: Vec<Weak<RefCell<Instance>>>,
    /// Its object, and perhaps a blackboard, if the game has added it. It then stays without any brain.
    pub added: Option<(Held, Option<Held>)>,
    /// Why no save can tell it from other agents.
    pub flaw: Option<String>,
}

impl Member {
    /// Those that have not been stopped or dropped. One that is being ticked cannot be looked at, and counts.
    pub fn brains(&self) -> impl Iterator<Item = SharedInstance> {
        let is_stopped =
            |brain: &SharedInstance| brain.try_borrow().is_ok_and(|brain| brain.is_stopped());
        self.brains.iter().filter_map(Weak::upgrade).filter(move |brain| !is_stopped(brain))
    }

    /// Whether its brains have been told that it has died or left.
    pub fn is_gone(&self) -> bool {
        let mut all = self.brains.iter().filter_map(Weak::upgrade);
        all.any(|brain| brain.try_borrow().is_ok_and(|brain| brain.fate() != Fate::Alive))
    }
}

impl Roster {
    /// Whether a living agent with a brain has this name.
    pub fn is_taken(&self, name: &str) -> bool {
        let member = self.members.get(name);
        member.is_some_and(|member| member.brains().next().is_some() && !member.is_gone())
    }

    pub fn add_brain(&mut self, name: &str, brain: &SharedInstance) {
        let member = self.members.entry(name.to_owned()).or_default();
        if member.brains.len() == member.brains.capacity() {
            member.brains.retain(|brain| brain.strong_count() > 0);
            member.brains.reserve_exact(member.brains.len().max(1));
        }
        member.brains.push(Rc::downgrade(brain));
        if self.members.len() > 2 * self.size_when_pruned + 64 {
            self.members.retain(|_, member| {
                member.added.is_some() || member.brains.iter().any(|brain| brain.strong_count() > 0)
            });
            self.size_when_pruned = self.members.len();
        }
    }
}
