//! What a brain remembers. It is kept small: with thousands of agents, bytes decide speed.

use std::collections::BTreeSet;
use std::rc::Rc;

use super::life::Life;
use super::memo::Memo;
use super::plan::Plan;
use super::self_object::{BrainSignals, SelfObject};
use super::watch::Watch;
use crate::chance::Random;
use crate::runtime::load::{Compiled, CompiledNode, Hooks, HooksOwner, Index, NONE};
use crate::runtime::recording::FollowedBrain;
use crate::runtime::report::{BrainId, Level, Status};
use crate::runtime::sandbox::{Held, QueuedEvent, Slot, Store};
use crate::runtime::save::Fate;
use crate::runtime::save::Save;
use crate::tree::Json;

/// The state of one running node.
#[derive(Clone, Copy)]
pub struct Frame {
    /// [`NONE`] while the frame is free.
    pub node: Index,
    /// The child that is running, for kinds that run one at a time.
    pub child: Index,
    /// Counts entries across the library, so it names this run of this node, and says how new it is.
    pub run: u64,
    /// Why this tick's update pass is to stop its branch, if an event pass has found a reason: the node itself for
    /// its recheck, or else the child that its kind has named. Otherwise [`NONE`].
    pub stopped_by: Index,
    pub succeeded: bool,
    pub failed: bool,
    /// An action below it was entered.
    pub acted: bool,
    /// How it ended while it was being restored. The next pass takes that up.
    pub settled: Option<Status>,
}

impl Frame {
    pub const FREE: Self = Self {
        node: NONE,
        child: NONE,
        run: 0,
        stopped_by: NONE,
        succeeded: false,
        failed: false,
        acted: false,
        settled: None,
    };
}

/// What only some nodes need, made at first use.
#[derive(Default)]
pub struct Extra {
    /// The node's `self`, and the userdata by which its script knows that.
    pub me: Option<(Rc<SelfObject>, Held)>,
    pub params: Option<RunParams>,
    pub copies: Option<Box<Copies>>,
}

/// What a run has copied.
#[derive(Default)]
pub struct Copies {
    /// Its live parameters by name, as they were last worked out.
    pub params: Option<Held>,
    /// The list that a repeat goes through.
    pub list: Option<Held>,
}

/// The parameters of one run of a node.
pub struct RunParams {
    /// What scripts see, and cannot write to.
    pub view: Held,
    pub table: Held,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Root {
    /// To be tried in the first update pass after the clock has ticked this often.
    Due(u64),
    Running,
    Ended,
    Stopped,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Sleep {
    Awake,
    /// It follows its watch's plan, for as long as nothing that it watches changes.
    Asleep,
    /// What runs now needs a walk in every tick, whatever its tests read.
    Sleepless,
}

/// What every tick reads.
pub struct BrainState {
    /// The seconds that its ticks add up to.
    pub clock: f64,
    pub ticks: u64,
    /// The library's [`attention`](super::core::Core::attention) when nobody was found to follow this brain.
    pub attention: u32,
    pub plan: Plan,
    pub sleep: Sleep,
    pub watch: Option<Box<Watch>>,
    pub life: Option<Life>,
    /// The time on the clock at which the plan has to be made anew.
    pub wake: f64,
    /// The first of three slots, which hold `agent`, `world` and `bb`.
    pub context: Slot,
    /// The addresses of `agent`, `world` and `bb`. Binding is skipped when the previous brain had the same ones.
    pub identities: [usize; 3],
    pub level: Level,
    /// The library's epoch when this brain last walked.
    pub epoch: u32,
    pub random: Random,
    /// Made with the first `self` of any of its nodes.
    pub signals: Option<Rc<BrainSignals>>,
    pub status: Status,
    pub has_events: bool,
    pub cold: Box<ColdState>,
}

impl BrainState {
    pub fn new(context: Slot, random: Random, cold: ColdState) -> Self {
        Self {
            clock: 0.0,
            ticks: 0,
            attention: 0,
            plan: Plan::Walk,
            sleep: Sleep::Awake,
            watch: None,
            life: None,
            wake: f64::INFINITY,
            context,
            identities: [0; 3],
            level: Level::Off,
            epoch: 0,
            random,
            signals: None,
            status: Status::Running,
            has_events: false,
            cold: Box::new(cold),
        }
    }

    /// A brain that is to tell of its tests has to run them.
    pub fn set_level(&mut self, level: Level) {
        if std::mem::replace(&mut self.level, level) < level {
            self.sleep = Sleep::Awake;
        }
    }

    #[inline]
    pub fn fate(&self) -> Fate {
        self.life.as_ref().map_or(Fate::Alive, Life::fate)
    }

    #[inline]
    pub fn is_alive(&self) -> bool {
        self.fate() == Fate::Alive
    }

    /// The slot that holds its `world`.
    pub fn world_slot(&self) -> Slot {
        self.context.plus(1)
    }

    /// The slot that holds its blackboard.
    pub fn bb_slot(&self) -> Slot {
        self.context.plus(2)
    }

    /// Whether a script has finished its node, or asked to skip updates, since the last tick began.
    #[inline]
    pub fn is_woken(&self) -> bool {
        self.signals.as_ref().is_some_and(|signals| signals.woken.get() || signals.replans.get())
    }

    #[inline]
    pub fn is_running(&self, node: &CompiledNode) -> bool {
        self.frame(node).node == node.index
    }

    #[inline]
    pub fn extra(&self, node: &CompiledNode) -> Option<&Extra> {
        self.cold.extras.get(node.extra as usize)
    }

    pub fn copies_of(&mut self, node: &CompiledNode) -> &mut Copies {
        self.cold.extras[node.extra as usize].copies.get_or_insert_default()
    }

    #[inline]
    pub fn frame(&self, node: &CompiledNode) -> &Frame {
        &self.cold.frames[node.frame as usize]
    }

    /// The brain's numbers, from the first that it keeps for this node.
    #[inline]
    pub fn numbers(&self, node: &CompiledNode) -> &[f64] {
        &self.cold.numbers[node.numbers as usize..]
    }

    #[inline]
    pub fn numbers_mut(&mut self, node: &CompiledNode) -> &mut [f64] {
        &mut self.cold.numbers[node.numbers as usize..]
    }
}

/// What only a walk reads.
pub struct ColdState {
    pub id: BrainId,
    pub root: Root,
    /// Ticks in which the tree was walked. A waiting round makes every tick one of those.
    pub walks: u64,
    pub frames: Box<[Frame]>,
    /// Its own copies of its nodes' scripts.
    pub copies: Box<[Hooks]>,
    /// What the kinds keep for their nodes.
    pub numbers: Box<[f64]>,
    pub extras: Box<[Extra]>,
    /// The `args` of each use of a tree.
    pub scopes: Box<[Option<Held>]>,
    pub events: Vec<QueuedEvent>,
    pub name: Option<Box<str>>,
    /// The arguments that the game gave the root tree.
    pub root_args: Box<[(String, Json)]>,
    /// The save whose nodes the next tick enters.
    pub restoring: Option<Save>,
    pub follower: Option<Box<FollowedBrain>>,
    /// Sorted by the slots that hold their expressions.
    pub memos: Vec<(Slot, Memo)>,
    /// The nodes whose children may start although the agent is dead.
    pub set_off: BTreeSet<Index>,
}

impl ColdState {
    pub fn new(id: BrainId, tree: &Compiled) -> Self {
        let counts = tree.counts;
        Self {
            id,
            root: Root::Due(0),
            walks: 0,
            frames: vec![Frame::FREE; counts.frames as usize].into(),
            copies: vec![Hooks::default(); counts.copies as usize].into(),
            numbers: vec![0.0; counts.numbers as usize].into(),
            extras: (0..counts.extras).map(|_| Extra::default()).collect(),
            scopes: (0..counts.scopes * u32::from(tree.uses_args)).map(|_| None).collect(),
            events: Vec::new(),
            name: None,
            root_args: Box::default(),
            restoring: None,
            follower: None,
            memos: Vec::new(),
            set_off: BTreeSet::new(),
        }
    }

    pub fn release_copies(&mut self, store: &Store) {
        for hooks in
            std::mem::take(&mut self.copies).iter().filter(|hooks| hooks.owner == HooksOwner::Brain)
        {
            store.release(hooks.first, hooks.count());
        }
    }
}
