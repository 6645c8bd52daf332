//! A run as it is played: a simulation that is given the run's inputs and draws, and is judged by the scene's rules.

use std::cell::{Ref, RefCell};
use std::collections::{BTreeSet, HashSet};
use std::rc::Rc;
use std::sync::Arc;

use super::captions::Captioner;
use super::checkpoints::Checkpoints;
use super::{Captions, Decider, Departure, PreparedScene, Run};
use crate::explore::node_path::key;
use crate::explore::rules::Judge;
use crate::nav::{BodyId, Clock};
use crate::project::Project;
use crate::sim::{Caption, Record, Simulation, WorldState};
use crate::{Error, GameSave, NodeInfo, Reloading};

pub struct Playthrough {
    /// How it began and what was done to it, with any cues that are still to come.
    pub run: Run,
    pub cues_played: usize,
    /// Its files are those that are running: each as it last was without errors.
    pub(super) prepared: Arc<PreparedScene>,
    pub(super) reloading: Reloading,
    pub(super) decider: Option<Decider>,
    pub judge: Judge,
    /// Both are kept only for a run that people read.
    pub captioner: Option<Rc<Captioner>>,
    checkpoints: Option<Rc<RefCell<Checkpoints>>>,
    pub simulation: Simulation,
}

impl Playthrough {
    /// Sets the scene up, before its first tick.
    #[cfg(feature = "internals")]
    pub fn new(project: &Project, scene: &str, seed: u64) -> Result<Self, Error> {
        Self::start(
            &PreparedScene::new(project, scene)?,
            Run::new(project.clone(), scene, seed),
            None,
        )
    }

    /// Sets up a run of the prepared scene. Its cues are played as their ticks come.
    pub fn start(
        prepared: &Arc<PreparedScene>,
        run: Run,
        decider: Option<Decider>,
    ) -> Result<Self, Error> {
        let simulation = Simulation::new(&prepared.setup, run.seed)?;
        let mut play = Self {
            run,
            cues_played: 0,
            prepared: prepared.clone(),
            reloading: Reloading::StartAgain,
            decider,
            judge: Judge::attach(&simulation, &prepared.project),
            captioner: None,
            checkpoints: None,
            simulation,
        };
        play.with_decisions(0, |play| match &play.run.start {
            Some(save) => play.simulation.begin_from(save),
            None => play.simulation.begin(),
        })?;
        play.judge.admit_newcomers(&play.simulation);
        Ok(play)
    }

    /// As [`start`](Self::start), for a run that people read: it keeps checkpoints and captions.
    pub fn replay(run: &Run) -> Result<Self, Error> {
        let mut play =
            Self::start(&PreparedScene::new(&run.project, &run.scene)?, run.clone(), None)?;
        let checkpoints = Rc::<RefCell<Checkpoints>>::default();
        play.simulation.add_watcher(checkpoints.clone());
        play.checkpoints = Some(checkpoints);
        play.captioner = Some(Captioner::attach(&play.simulation, &run.project));
        Ok(play)
    }

    /// Runs one tick. An error means that the run cannot go on.
    pub fn step(&mut self) -> Result<(), Error> {
        self.with_decisions(self.clock().tick + 1, |play| {
            play.play_cues()?;
            play.simulation.step()?;
            if play.judge.has_rules() {
                play.judge.end_tick(&play.simulation, play.captioner.as_deref());
                play.simulation.library.ensure_alive()?;
            }
            if let Some(checkpoints) = &play.checkpoints {
                checkpoints.borrow_mut().end_tick(&play.world(), &play.run.checkpoints);
            }
            Ok(())
        })
    }

    /// As [`Simulation::sleep`], unless every tick is to be judged or noted.
    pub fn sleep(&mut self, limit: u64) {
        if !self.judge.has_rules() && self.checkpoints.is_none() {
            let next_cue = self.run.cues.get(self.cues_played).map_or(u64::MAX, |cue| cue.tick);
            self.simulation.sleep(limit.min(next_cue));
        }
    }

    pub fn clock(&self) -> Clock {
        self.simulation.clock()
    }

    pub fn world(&self) -> Ref<'_, WorldState> {
        self.simulation.world()
    }

    /// What has happened since this was last asked.
    pub fn take_records(&mut self) -> Vec<Record> {
        self.simulation.take_records()
    }

    /// The files that are running.
    pub fn project(&self) -> &Project {
        &self.prepared.project
    }

    /// The whole game as it stands.
    pub fn save_game(&self) -> Result<GameSave, Error> {
        let scene = &self.simulation.stage.scene;
        self.simulation.save(&self.project().summary_of_files(scene.files()).writes())
    }

    /// What would replay it up to now.
    pub fn run_so_far(&self) -> Run {
        Run {
            ticks: self.clock().tick,
            checkpoints: self.checkpoints_from(0).into(),
            ..self.run.clone()
        }
    }

    /// Its checkpoints, but for the first so many.
    pub fn checkpoints_from(&self, first: usize) -> Vec<u32> {
        let Some(checkpoints) = &self.checkpoints else { return Vec::new() };
        checkpoints.borrow().all.get(first..).unwrap_or_default().to_vec()
    }

    pub fn departure(&self) -> Option<Departure> {
        self.checkpoints.as_ref()?.borrow().departure
    }

    /// Every node that an agent of the scene could run, once.
    pub fn nodes(&self) -> Result<Vec<Arc<NodeInfo>>, Error> {
        let trees = BTreeSet::from_iter(
            self.prepared.stage.scene.all_agents().flat_map(|agent| &agent.trees),
        );
        let mut nodes = Vec::new();
        let mut seen = HashSet::new();
        for tree in trees {
            let own = self.simulation.library.nodes(tree)?;
            nodes.extend(own.into_iter().filter(|node| seen.insert(key(node))));
        }
        Ok(nodes)
    }

    /// As [`nodes`](Self::nodes), with the words on their cards as their labels.
    pub fn cards(&self) -> Result<Vec<Arc<NodeInfo>>, Error> {
        let mut captions = Captions::default();
        captions.read(self.project(), &self.simulation.library);
        let mut nodes = self.nodes()?;
        for node in &mut nodes {
            Arc::make_mut(node).label = captions.card(node);
        }
        Ok(nodes)
    }

    /// The words on a node's card, or in a run that keeps no captions its label.
    pub fn card(&self, node: &NodeInfo) -> String {
        self.captioner.as_ref().map_or_else(|| node.label.clone(), |captioner| captioner.card(node))
    }

    /// What the agent's latest run of the node is called, in a run that keeps captions.
    pub fn caption(&self, agent: BodyId, node: &Arc<NodeInfo>) -> Option<Arc<Caption>> {
        self.captioner.as_ref()?.caption(agent, node)
    }
}

impl Run {
    /// The whole game as it stands at the run's end, with whatever has been done to it since its last tick.
    pub fn save_game(&self) -> Result<GameSave, Error> {
        let mut play = Playthrough::start(
            &PreparedScene::new(&self.project, &self.scene)?,
            self.clone(),
            None,
        )?;
        while play.clock().tick < self.ticks {
            play.step()?;
            play.take_records();
        }
        play.play_cues()?;
        play.save_game()
    }
}
