//! Gives an [`Explainer`] the steps of a run that is played again.

use std::cell::RefCell;
use std::rc::Rc;
use std::sync::Arc;

use super::explainer::{Explainer, writer_words};
use super::insight::Insight;
use super::rows::Probes;
use super::talk;
use super::waiting::Deliveries;
use super::wording::is_test;
use crate::explore::node_path::path;
use crate::explore::{Captioner, Input, Playthrough};
use crate::nav::BodyId;
use crate::project::Content;
use crate::runtime::data::to_json;
use crate::runtime::tooling::BlackboardWatch;
use crate::sim::{Environment, Happening, Record, Watcher};
use crate::trace::{Called, Event, Level, What};
use crate::tree::{FileId, FileKind, Json, Kind, Node};
use crate::{Change, Error, NodeInfo};

const HOST: &str = "the host script";

pub struct ReplayListener {
    env: Rc<Environment>,
    captioner: Option<Rc<Captioner>>,
    agent: BodyId,
    board: RefCell<BlackboardWatch>,
    explainer: RefCell<Explainer>,
    /// The agent who holds the conversation that is being explained, while it lasts.
    holder: RefCell<Option<String>>,
    /// The steps that it has taken in this tick.
    talk_steps: RefCell<Vec<Change>>,
    probes: RefCell<Probes>,
    deliveries: RefCell<Deliveries>,
}

impl ReplayListener {
    /// Any brain may write to the agent's blackboard, so the calls of all are followed.
    pub fn attach(play: &mut Playthrough, agent: BodyId) -> Rc<Self> {
        let listener = Rc::new(Self {
            env: play.simulation.state.env.clone(),
            captioner: play.captioner.clone(),
            agent,
            board: RefCell::default(),
            explainer: RefCell::default(),
            holder: RefCell::default(),
            talk_steps: RefCell::default(),
            probes: RefCell::default(),
            deliveries: RefCell::default(),
        });
        play.simulation.add_watcher(listener.clone());
        let own = listener.clone();
        play.simulation.library.on_event(move |event| own.note(event));
        play.simulation.library.trace(Level::Calls);
        play.simulation.followed = Some(agent);
        listener.note_writes(None, || "its starting value".to_owned());
        listener
    }

    /// The event with each node labelled as its card is.
    fn worded(&self, event: &Event) -> Event {
        let mut event = event.clone();
        let Some(captioner) = &self.captioner else { return event };
        let mut nodes = vec![&mut event.node];
        match &mut event.what {
            What::Draw { weights: list } | What::Scores { scores: list } => {
                nodes.extend(list.iter_mut().map(|(node, _)| node))
            }
            What::Transition { to, .. } => nodes.extend(to),
            _ => {}
        }
        for node in nodes {
            Arc::make_mut(node).label = captioner.card(node);
        }
        event
    }

    fn note(&self, event: &Event) {
        let current = self.env.current.get();
        let is_own = current == Some(self.agent);
        let event = if is_own { &self.worded(event) } else { event };
        match &event.what {
            What::Call { .. } => self.note_writes(None, || HOST.to_owned()),
            What::Return { called, .. } => self.note_writes(Some(&event.node), || {
                let hook = if let Called::Hook { hook, .. } = called { Some(*hook) } else { None };
                let words = writer_words(&event.node, hook);
                match current.filter(|_| !is_own) {
                    Some(other) => format!("{}'s {words}", self.env.world.borrow()[other].name),
                    None => words,
                }
            }),
            _ => {}
        }
        if is_own {
            let rows = self.rows_of(&event.what);
            let mut explainer = self.explainer.borrow_mut();
            explainer.notes.rows = rows;
            explainer.note_step(event);
        }
    }

    fn rows_of(&self, what: &What) -> Option<String> {
        let What::Return { called: Called::Expression { field, text }, answer: Some(answer) } =
            what
        else {
            return None;
        };
        if answer.raised || !is_test(field) {
            return None;
        }
        self.probes.borrow_mut().explain(&self.env.tooling, text)
    }

    /// Whatever has changed on the blackboard since the last look was changed by `writer`.
    fn note_writes(&self, node: Option<&Arc<NodeInfo>>, writer: impl Fn() -> String) {
        let actors = self.env.actors.borrow();
        let Some(actor) = actors.get(self.agent.index()) else { return };
        for change in self.env.tooling.changes(&mut self.board.borrow_mut(), &actor.held_bb) {
            self.explainer.borrow_mut().note_write(&change.key, &change.new, writer(), node);
        }
    }

    /// Runs one tick on the way to `last_tick`.
    pub fn step(&self, play: &mut Playthrough, last_tick: u64) -> Result<(), Error> {
        let played = play.cues_played;
        play.play_cues()?;
        let has_had_input = play.cues_played > played;
        if has_had_input {
            let is_reload = matches!(play.run.cues[played].input, Input::Reload(_));
            self.note_writes(None, || if is_reload { "a reload" } else { "you" }.to_owned());
        }
        let records = play.take_records();
        let is_restored = |record: &Record| {
            let is_own = |name: &str| play.world().find(name) == Some(self.agent);
            record.what == Happening::Restored && record.agent.as_deref().is_none_or(is_own)
        };
        let mut explainer = self.explainer.borrow_mut();
        explainer.beats_in = Some(last_tick);
        let insight = &mut explainer.notes.insight;
        if records.iter().any(is_restored) {
            insight.running.clear();
        }
        if insight.trees.is_empty() || has_had_input {
            play.simulation.explain_conversations(true);
            let own = play
                .simulation
                .state
                .agents
                .get(self.agent.index())
                .map(|agent| agent.trees.clone());
            let used = play.project().uses(own.unwrap_or_default().iter().map(FileId::tree)).0;
            insight.trees = used
                .into_iter()
                .filter(|file| file.kind == FileKind::Tree)
                .map(|file| file.name)
                .collect();
        }
        insight.beats.clear();
        insight.tick = play.clock().tick + 1;
        drop(explainer);
        let stepped = play.step();
        self.note_writes(None, || HOST.to_owned());
        self.note_talk_steps(play);
        stepped
    }

    fn note_talk_steps(&self, play: &Playthrough) {
        let insight = &mut self.explainer.borrow_mut().notes.insight;
        for step in self.talk_steps.take() {
            if let Change::Step { file, .. } = &step
                && let Some(Content::Dialogue(own)) =
                    play.project().content(&FileId::dialogue(file))
            {
                talk::note(&mut insight.omissions, own, &step, insight.tick);
            }
        }
    }

    pub fn insight(&self, play: &Playthrough) -> Insight {
        let mut insight = self.explainer.borrow().notes.insight.clone();
        for info in &insight.running {
            let node = play.project().tree(&info.tree).and_then(|tree| tree.node(&info.id));
            let entered = insight.stories.get(&path(info)).and_then(|story| story.tried.as_ref());
            let is_leaf = |node: &&Node| node.kind.spec().acts || node.kind == Kind::Await;
            if let Some((node, entered)) = node.filter(is_leaf).zip(entered) {
                let grounds = self.deliveries.borrow().grounds(play, node, entered.tick);
                insight.lacks.insert(path(info), grounds);
            }
        }
        insight
    }
}

impl Watcher for ReplayListener {
    fn on_delivery(&self, agent: BodyId, event: &str, data: &mlua::Value) {
        let tick = self.env.world.borrow().nav.clock.tick;
        let is_own = agent == self.agent;
        let data = if is_own { to_json(data) } else { Json::Null };
        self.deliveries.borrow_mut().note(event, is_own, (agent, tick), data);
    }

    fn on_change(&self, change: &Change) {
        let world = self.env.world.borrow();
        let is_followed = |name: &String| world.ever_named(name) == Some(self.agent);
        let is_player = |name: &String| {
            world.ever_named(name).is_some_and(|id| world.agents[id.index()].player)
        };
        let mut holder = self.holder.borrow_mut();
        match change {
            Change::TalkBegin { agent, talkers, .. }
                if holder.as_ref() != Some(agent)
                    && talkers.iter().any(|name| is_followed(name) || is_player(name)) =>
            {
                *holder = Some(agent.clone());
                self.explainer.borrow_mut().notes.insight.omissions.clear();
            }
            Change::TalkEnd { agent, .. } if holder.as_ref() == Some(agent) => *holder = None,
            // The followed agent's own steps may be those of a bark.
            Change::Step { agent, .. } if holder.as_ref() == Some(agent) || is_followed(agent) => {
                self.talk_steps.borrow_mut().push(change.clone());
            }
            _ => {}
        }
    }
}
