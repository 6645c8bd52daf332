//! Everything that changes as a game runs.

use std::collections::{BTreeSet, HashMap};
use std::rc::Rc;
use std::sync::Arc;

use super::Environment;
use super::calendar::Calendar;
use super::stand_in::StandIns;
use crate::Brain;
use crate::nav::BodyId;

pub struct State {
    /// Every random stream is derived from it.
    pub seed: u64,
    /// The part that scripts reach while a brain ticks: the world, the blackboards and the events on their way.
    pub env: Rc<Environment>,
    /// Everyone who has been given brains, by body id.
    pub agents: Vec<AgentState>,
    /// Those of them who have not left, in spawn order.
    pub present: Vec<BodyId>,
    /// The scene's events that are still to come.
    pub calendar: Calendar,
    pub(super) stand_ins: StandIns,
    /// By the name of an entry of the scene's agents or templates: the bodies made from it that are still there.
    pub(super) copies: HashMap<String, BTreeSet<BodyId>>,
    /// The nodes of all brains together.
    pub(super) node_count: usize,
}

pub struct AgentState {
    /// Empty once the agent has left.
    pub brains: Vec<Brain>,
    /// The names of the trees that it runs or ran.
    pub trees: Arc<[String]>,
}
