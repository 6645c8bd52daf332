//! Makes sense of a recording's lines: who is who, which nodes are meant, and what is running.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::sync::Arc;

use super::WaitingLeaf;
use super::waits::{alternative_to, awaited_events};
use crate::explore::Captions;
use crate::nav::BodyId;
use crate::runtime::recording::format::{Line, Path, State, Step, Tick, Who};
use crate::runtime::verify::subtree_of;
use crate::sim::{Caption, Happening, Record};
use crate::trace::What;
use crate::tree::{FileId, Json, Kind, Node, limits};
use crate::{Bundle, NodeInfo, Status};

const MOST_BRAINS: usize = 100_000;
/// Every whole number up to this is exact in a timeline's sums.
const LAST_FRAME: u64 = 1 << 50;

pub enum News {
    Frame,
    Keyframe,
    /// These files have changed.
    Reloaded(Vec<FileId>),
    Shared(Json),
    Turn(Turn),
}

/// Why there is a [`Turn`]. The steps of any but a tick are made up, to say what has changed.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Cause {
    Listed,
    /// It has given its state; true if for the first time.
    State(bool),
    /// With the brain's own count.
    Tick(u64),
    Set,
    Gone,
}

/// Something that one brain did.
#[derive(Clone)]
pub struct Turn {
    pub cause: Cause,
    pub body: BodyId,
    pub agent: u64,
    /// No other agent has it.
    pub name: Arc<str>,
    /// The brain's place among the agent's.
    pub slot: usize,
    pub tree: Arc<str>,
    pub status: Status,
    pub at: Option<[f64; 2]>,
    /// The agent has a brain left.
    pub is_present: bool,
    /// Each with the caption of a node that is entered or exits.
    pub steps: Vec<(Step, Option<Arc<Caption>>)>,
    /// The states that are current but not running.
    pub resting: Vec<Arc<NodeInfo>>,
}

struct Running {
    path: Path,
    node: Arc<NodeInfo>,
    caption: Option<Arc<Caption>>,
    /// The frame and the brain's own tick in which it was entered, if that was recorded.
    since: Option<(u64, u64)>,
}

struct Member {
    body: BodyId,
    slot: usize,
    tree: Arc<str>,
    status: Status,
    running: Vec<Running>,
    resting: Vec<Arc<NodeInfo>>,
    /// The last frame in which each event came.
    heard: HashMap<String, u64>,
}

struct Agent {
    number: u64,
    given_name: Option<String>,
    name: Arc<str>,
    brains: Vec<Option<u64>>,
    bb: Option<serde_json::Map<String, Json>>,
}

pub struct Cast {
    pub bundle: Arc<Bundle>,
    pub frame: u64,
    captions: Captions,
    nodes: HashMap<Arc<str>, HashMap<Path, Arc<NodeInfo>>>,
    members: BTreeMap<u64, Member>,
    /// By body id.
    agents: Vec<Agent>,
    bodies: HashMap<u64, BodyId>,
    names: HashSet<Arc<str>>,
}

impl Cast {
    pub fn new(bundle: Arc<Bundle>, frame: u64) -> Self {
        let (nodes, members, agents, bodies, names) = Default::default();
        Self {
            captions: Captions::of_game(&bundle),
            bundle,
            frame,
            nodes,
            members,
            agents,
            bodies,
            names,
        }
    }

    /// The names that brains were spawned with.
    pub fn given_names(&self) -> impl Iterator<Item = &str> {
        self.agents.iter().filter_map(|agent| agent.given_name.as_deref())
    }

    /// Whether the agent goes by this name, in the game or here.
    pub fn is_called(&self, body: BodyId, name: &str) -> bool {
        let agent = &self.agents[body.index()];
        *agent.name == *name || agent.given_name.as_deref() == Some(name)
    }

    /// The game's number for the first agent that `is_meant`.
    pub fn number_of(&self, is_meant: impl Fn(BodyId, &str) -> bool) -> Option<u64> {
        let mut agents = self.agents.iter().zip(0..);
        agents.find(|(agent, id)| is_meant(BodyId(*id), &agent.name)).map(|(agent, _)| agent.number)
    }

    /// How many brains there are now.
    pub fn count(&self) -> usize {
        self.members.len()
    }

    /// The tree, and every subtree below it.
    pub fn trees_of(&self, tree: &str) -> HashSet<String> {
        let mut found = HashSet::new();
        let mut waiting = vec![tree];
        while let Some(name) = waiting.pop() {
            let tree = self.bundle.trees.get(name).filter(|_| found.insert(name.to_owned()));
            waiting.extend(tree.iter().flat_map(|tree| tree.live_nodes()).filter_map(subtree_of));
        }
        found
    }

    fn node(&mut self, tree: &Arc<str>, path: &[String]) -> Result<Arc<NodeInfo>, String> {
        if let Some(known) = self.nodes.get(tree).and_then(|nodes| nodes.get(path)) {
            return Ok(known.clone());
        }
        let split = path.split_last().filter(|_| path.len() <= limits::EXPANDED_DEPTH);
        let (id, above) = split.ok_or("a node's path is empty, or too long")?;
        let caller = (!above.is_empty()).then(|| self.node(tree, above)).transpose()?;
        let inner = caller.as_ref().and_then(|caller| self.captions.node(&caller.tree, &caller.id));
        let own = inner.map_or(&**tree, |(caller, _)| &caller.tree);
        let found = self.captions.node(own, id);
        let (node, parent) =
            found.ok_or_else(|| format!("the bundle has no node \"{id}\" in tree \"{own}\""))?;
        let is_service =
            parent.is_some_and(|parent| parent.services.iter().any(|own| own.id == *id));
        let mut info = NodeInfo {
            tree: own.to_owned(),
            id: id.clone(),
            label: String::new(),
            is_action: node.kind == Kind::Action && !is_service,
            is_activity: node.is_activity(parent) && !is_service,
            is_service,
            caller,
        };
        info.label = self.captions.card(&info);
        let info = Arc::new(info);
        let known = self.nodes.entry(tree.clone()).or_default();
        if known.len() >= limits::EXPANDED_NODES {
            return Err(format!("tree \"{tree}\" has more than {} nodes", limits::EXPANDED_NODES));
        }
        known.insert(path.to_vec(), info.clone());
        Ok(info)
    }

    fn member(&mut self, brain: u64) -> Result<&mut Member, String> {
        self.members
            .get_mut(&brain)
            .ok_or_else(|| format!("no state has been given for brain {brain}"))
    }

    fn admit(
        &mut self,
        Who { agent: number, brain, name: given_name, tree }: Who,
    ) -> Result<(), String> {
        if self.members.contains_key(&brain) {
            return Ok(());
        } else if self.members.len().max(self.agents.len()) >= MOST_BRAINS {
            return Err(format!("there are more brains or agents than the limit of {MOST_BRAINS}"));
        }
        let body = *self.bodies.entry(number).or_insert(BodyId(self.agents.len() as u32));
        if body.index() == self.agents.len() {
            let wanted = given_name.as_deref().filter(|name| !name.is_empty());
            let free = wanted.filter(|name| !self.names.contains(*name));
            let name: Arc<str> = free.map_or_else(
                || format!("{} #{number}", wanted.unwrap_or("brain")).into(),
                Arc::from,
            );
            self.names.insert(name.clone());
            self.agents.push(Agent { number, given_name, name, brains: Vec::new(), bb: None });
        }
        let brains = &mut self.agents[body.index()].brains;
        let slot = brains.iter().position(Option::is_none).unwrap_or(brains.len());
        brains.resize(brains.len().max(slot + 1), None);
        brains[slot] = Some(brain);
        let (running, resting, heard) = Default::default();
        let member = Member {
            body,
            slot,
            tree: tree.into(),
            status: Status::Running,
            running,
            resting,
            heard,
        };
        self.members.insert(brain, member);
        Ok(())
    }

    /// The step with its nodes looked up.
    pub fn step(&mut self, brain: u64, step: Step<Path>) -> Result<(BodyId, Step), String> {
        let (body, tree) = self.member(brain).map(|member| (member.body, member.tree.clone()))?;
        Ok((body, step.renamed(|path| self.node(&tree, &path))?))
    }

    pub fn name(&self, body: BodyId) -> &Arc<str> {
        &self.agents[body.index()].name
    }

    /// Follows the steps, and makes the turn.
    fn turn(
        &mut self,
        brain: u64,
        cause: Cause,
        at: Option<[f64; 2]>,
        steps: Vec<Step<Path>>,
    ) -> Result<Turn, String> {
        let mut told = Vec::new();
        let mut params = BTreeMap::new();
        let frame = self.frame;
        for step in steps {
            let path =
                step.node.clone().filter(|_| matches!(step.what, What::Enter | What::Exit { .. }));
            if let (Some(path), What::Exit { status }) = (&path, &step.what) {
                // A reload may have taken the node away since.
                let running = &mut self.member(brain)?.running;
                let ended = running
                    .iter()
                    .rposition(|running| running.path == *path)
                    .map(|place| running.remove(place));
                let Some(Running { node, caption, .. }) = ended else { continue };
                let captions = &self.captions;
                let is_below = |state: &NodeInfo| {
                    let parent =
                        captions.node(&state.tree, &state.id).and_then(|(_, parent)| parent);
                    parent.is_none_or(|parent| parent.id == node.id)
                };
                self.members
                    .entry(brain)
                    .and_modify(|member| member.resting.retain(|state| !is_below(state)));
                told.push((
                    Step { node: Some(node), what: What::Exit { status: *status } },
                    caption,
                ));
                continue;
            }
            let (body, step) = self.step(brain, step)?;
            let member = self.members.get_mut(&brain).ok_or("the brain is gone")?;
            let mut caption = None;
            match (&step.what, &step.node, path) {
                (What::Params { params: given }, ..) => params = given.clone(),
                (What::Enter, Some(node), Some(path)) => {
                    if member.running.iter().any(|running| running.path == path) {
                        continue;
                    }
                    self.captions.begin(body, node, &std::mem::take(&mut params));
                    caption = self.captions.of(body, node);
                    let since =
                        if let Cause::Tick(tick) = cause { Some((frame, tick)) } else { None };
                    member.running.push(Running {
                        path,
                        node: node.clone(),
                        caption: caption.clone(),
                        since,
                    });
                    member.resting.retain(|state| state != node);
                }
                (What::Rests | What::Waits, Some(node), _) if !member.resting.contains(node) => {
                    member.resting.push(node.clone())
                }
                (What::Transition { .. }, Some(node), _) => {
                    member.resting.retain(|state| state != node)
                }
                (What::Heard { event, .. }, ..) => drop(member.heard.insert(event.clone(), frame)),
                (What::Wrote { key, value, .. }, ..) => {
                    let bb = self.agents[body.index()].bb.get_or_insert_default();
                    if value.is_null() {
                        bb.remove(key)
                    } else {
                        bb.insert(key.clone(), value.clone())
                    };
                }
                _ => {}
            }
            told.push((step, caption));
        }
        let Member { body, slot, ref tree, status, .. } = *self.member(brain)?;
        let tree = tree.clone();
        let agent = &mut self.agents[body.index()];
        if cause == Cause::Gone {
            self.members.remove(&brain);
            agent.brains[slot] = None;
        }
        let members = agent.brains.iter().flatten().filter_map(|brain| self.members.get(brain));
        let resting = members.flat_map(|member| member.resting.iter().cloned()).collect();
        let name = agent.name.clone();
        let is_present = agent.brains.iter().any(Option::is_some);
        Ok(Turn {
            cause,
            body,
            agent: agent.number,
            name,
            slot,
            tree,
            status,
            at,
            is_present,
            steps: told,
            resting,
        })
    }

    /// Exits for the running nodes that are not among `kept`, innermost first.
    fn exits(
        &mut self,
        brain: u64,
        kept: &[Path],
        status: Status,
    ) -> Result<Vec<Step<Path>>, String> {
        let gone = self
            .member(brain)?
            .running
            .iter()
            .rev()
            .filter(|running| !kept.contains(&running.path));
        Ok(gone
            .map(|running| Step { node: Some(running.path.clone()), what: What::Exit { status } })
            .collect())
    }

    fn take_state(
        &mut self,
        State { who, status, at, running, bb }: State,
    ) -> Result<Turn, String> {
        let brain = who.brain;
        self.admit(who)?;
        let member = self.member(brain)?;
        member.status = status;
        let body = member.body;
        let mut steps = self.exits(brain, &running, Status::Running)?;
        steps.extend(running.into_iter().map(|path| Step { node: Some(path), what: What::Enter }));
        let known = &mut self.agents[body.index()].bb;
        let is_first = known.is_none();
        let changed = changed_fields(Some(known.get_or_insert_default()), Some(&bb));
        steps.extend(changed.map(|(key, value)| write_of(key.clone(), value.clone())));
        self.turn(brain, Cause::State(is_first), at, steps)
    }

    /// None for a line that says nothing about the brains.
    pub fn take(&mut self, line: Line) -> Result<Option<News>, String> {
        let turn = match line {
            Line::Frame(frame) if frame <= self.frame || frame > LAST_FRAME => {
                return Err(format!("frame {frame} cannot follow frame {}", self.frame));
            }
            Line::Frame(frame) => {
                self.frame = frame;
                return Ok(Some(News::Frame));
            }
            Line::Keyframe(_) => return Ok(Some(News::Keyframe)),
            Line::Shared(shared) => return Ok(Some(News::Shared(shared))),
            Line::Bundle(text) => {
                let bundle = Bundle::from_json(text.get()).map_err(|error| error.to_string())?;
                let changed = self.bundle.differences(&bundle);
                // The versions that are kept share the files that have not changed.
                let bundle = bundle.sharing(&self.bundle);
                self.captions = Captions::of_game(&bundle);
                self.bundle = bundle.into();
                self.nodes.clear();
                return Ok(Some(News::Reloaded(changed)));
            }
            Line::Listed(who) => {
                let brain = who.brain;
                self.admit(who)?;
                self.turn(brain, Cause::Listed, None, Vec::new())
            }
            Line::State(state) => self.take_state(state),
            // Reading may have begun between a brain's state and its tick.
            Line::Tick(Tick { brain, .. }) | Line::Gone(brain)
                if !self.members.contains_key(&brain) =>
            {
                return Ok(None);
            }
            Line::Tick(Tick { brain, tick, status, at, steps, .. }) => {
                self.member(brain)?.status = status;
                self.turn(brain, Cause::Tick(tick), at, steps)
            }
            Line::Set(set) => {
                let agent = self.bodies.get(&set.agent).map(|body| &self.agents[body.index()]);
                let Some(brain) =
                    agent.and_then(|agent| agent.brains.iter().find_map(|brain| *brain))
                else {
                    return Ok(None);
                };
                self.turn(brain, Cause::Set, None, vec![write_of(set.key, set.value)])
            }
            Line::Gone(brain) => {
                let status = &mut self.member(brain)?.status;
                if *status == Status::Running {
                    *status = Status::Aborted;
                }
                let exits = self.exits(brain, &[], Status::Aborted)?;
                self.turn(brain, Cause::Gone, None, exits)
            }
            Line::Hello(_) | Line::Hit(_) | Line::Refused(_) | Line::Ping(_) => return Ok(None),
        };
        Ok(Some(News::Turn(turn?)))
    }

    /// The running leaves, each with the events that it listens for and has not had.
    pub fn waits(&self) -> Vec<WaitingLeaf> {
        let mut waits = Vec::new();
        let mut known = HashMap::new();
        for member in self.members.values() {
            for Running { node, caption, since, .. } in &member.running {
                let is_leaf = |(node, _): &(&Node, _)| node.is_activity(None);
                let Some((own, _)) = self.captions.node(&node.tree, &node.id).filter(is_leaf)
                else {
                    continue;
                };
                let events = known.entry((&node.tree, &node.id)).or_insert_with(|| {
                    awaited_events(&|name| self.bundle.scripts.get(name).map(|own| &**own), own)
                });
                let has_come = |event: &str| {
                    let last = member.heard.get(event);
                    last.is_some_and(|frame| since.is_none_or(|(entered, _)| *frame > entered))
                };
                let is_owed = |event: &&String| {
                    !has_come(event) && !alternative_to(event).is_some_and(has_come)
                };
                waits.push(WaitingLeaf {
                    body: member.body,
                    node: node.clone(),
                    title: caption.as_ref().map_or(&node.label, |caption| &caption.title).clone(),
                    since: since.map(|(_, tick)| tick),
                    events: events.iter().filter(is_owed).cloned().collect(),
                });
            }
        }
        waits
    }
}

type Fields = serde_json::Map<String, Json>;

/// The keys in which two of a game's blackboards differ, each with its new value; null for one that is gone.
pub fn changed_fields<'a>(
    old: Option<&'a Fields>,
    new: Option<&'a Fields>,
) -> impl Iterator<Item = (&'a String, &'a Json)> {
    let value = |fields: Option<&'a Fields>, key: &str| fields?.get(key);
    let gone = old.into_iter().flat_map(Fields::keys).filter(move |key| value(new, key).is_none());
    let changed = new.into_iter().flatten().filter(move |(key, now)| value(old, key) != Some(now));
    gone.map(|key| (key, &Json::Null)).chain(changed)
}

fn write_of(key: String, value: Json) -> Step<Path> {
    Step { node: None, what: What::Wrote { key, value, hook: None } }
}

impl Turn {
    /// What the log may say of one of its steps, as of `tick`.
    pub fn record(
        &self,
        tick: u64,
        (step, caption): &(Step, Option<Arc<Caption>>),
    ) -> Option<Record> {
        let what = Happening::of_step(&step.what, step.node.as_ref(), Some(&self.name))?;
        Some(Record { tick, agent: Some(self.name.clone()), what, caption: caption.clone() })
    }
}
