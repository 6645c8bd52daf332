//! Copies what changes in a simulation into a recording.

use std::cell::RefCell;
use std::rc::Rc;
use std::sync::Arc;

use super::{Life, Mark, Recording};
use crate::debug::{Figure, Snapshot, Talk, Topic};
use crate::explore::{Captioner, Playthrough, checkpoint_count};
use crate::nav::BodyId;
use crate::runtime::tooling::Handle;
use crate::sim::{Caption, Environment, Happening, Record};
use crate::trace::Event;
use crate::{NodeInfo, Status};

/// An agent, and the arguments of [`Life::note_step`].
type Noted = (BodyId, Arc<NodeInfo>, i32, Option<Status>, Option<Arc<Caption>>);

pub struct Recorder {
    env: Rc<Environment>,
    captioner: Option<Rc<Captioner>>,
    shared: Handle,
    steps: RefCell<Vec<Noted>>,
    /// The agents whose leaving has yet to be recorded.
    present: RefCell<Vec<BodyId>>,
}

impl Recorder {
    fn note(&self, Event { node, what, .. }: &Event) {
        let Some((runs, result)) = what.standing() else { return };
        if let Some(id) = self.env.current.get() {
            let captioner = self.captioner.as_ref().filter(|_| runs != 0);
            let caption = captioner.and_then(|captioner| captioner.caption(id, node));
            self.steps.borrow_mut().push((id, node.clone(), runs, result, caption));
        }
    }

    /// Records the simulation as it stands before its first tick.
    pub fn start(play: &Playthrough, recording: &mut Recording) -> Rc<Self> {
        let library = &play.simulation.library;
        let shared = library.tooling().hold(library.shared());
        let recorder = Rc::new(Self {
            env: play.simulation.state.env.clone(),
            captioner: play.captioner.clone(),
            shared,
            steps: RefCell::default(),
            present: RefCell::default(),
        });
        let listener = recorder.clone();
        library.on_event(move |event| listener.note(event));
        recording.backdrop = Snapshot {
            figures: Vec::new(),
            ..Snapshot::of_stage(play.project(), &play.simulation.stage)
        };
        recorder.end_tick(play, recording);
        recorder
    }

    /// Call it with every record. Those made between ticks count towards the next one.
    pub fn hear(&self, play: &Playthrough, records: &[Record], recording: &mut Recording) {
        let world = play.world();
        let pen = &mut recording.pen;
        if !Arc::ptr_eq(&recording.run.cues, &play.run.cues) {
            recording.run.cues = play.run.cues.clone();
        }
        for record @ Record { tick, agent, what, .. } in records {
            if *what == Happening::Restored {
                let lives = recording.lives.iter_mut().zip(world.bodies());
                let meant =
                    lives.filter(|(_, body)| agent.as_ref().is_none_or(|name| *name == body.name));
                for (life, _) in meant {
                    life.break_off(pen);
                }
            }
            let Some(mark) = Mark::of(record) else { continue };
            let id = agent.as_ref().and_then(|name| world.find(name));
            pen.agent = id.map_or(0, |id| id.0);
            // An error's words change when lines are added above it.
            pen.digest(if mark.topic == Topic::Error { "" } else { &mark.text });
            if let Some(life) = id.and_then(|id| recording.lives.get_mut(id.index())) {
                life.marks.push(*tick, mark, &mut pen.outline);
            }
        }
    }

    /// Call it after each tick, once that tick's records have been heard.
    pub fn end_tick(&self, play: &Playthrough, recording: &mut Recording) {
        let world = play.world();
        let tooling = &self.env.tooling;
        let Recording { lives, pen, .. } = recording;
        pen.tick = world.nav.clock.tick;
        let mut present = self.present.borrow_mut();
        for agent in &play.simulation.state.agents[lives.len()..] {
            let body = &world[BodyId(lives.len() as u32)];
            present.push(body.id);
            lives.push(Life::new(Figure {
                trees: agent.trees.clone(),
                ..Figure::of(&world, body, 0.0)
            }));
        }
        for (id, node, runs, result, caption) in self.steps.borrow_mut().drain(..) {
            pen.agent = id.0;
            if let Some(life) = lives.get_mut(id.index()) {
                life.note_step(node, runs, result, caption, pen);
            }
        }
        let actors = self.env.actors.borrow();
        present.retain(|&id| {
            let life = &mut lives[id.index()];
            let actor = &actors[id.index()];
            pen.agent = id.0;
            life.note_body(&world[id], &world.agents[id.index()], play.simulation.brains(id), pen);
            life.board.note(tooling, &actor.held_bb, pen);
            world[id].present
        });
        pen.agent = u32::MAX;
        recording.backdrop.clock = world.nav.clock.at(0);
        let clocks = &mut recording.backdrop.earlier_clocks;
        clocks.extend(world.earlier_clocks.iter().skip(clocks.len()));
        recording.props.resize_with(world.props.len(), Default::default);
        for (track, look) in recording.props.iter_mut().zip(world.prop_looks()) {
            track.set(pen.tick, look, &mut pen.detail);
        }
        recording.talks.set(pen.tick, Talk::of(&world), &mut pen.detail);
        recording.shared.note(tooling, &self.shared, pen);
        if recording.grids.last().is_none_or(|grid| !Arc::ptr_eq(grid, &world.nav.grid)) {
            recording.grids.push(pen.tick, world.nav.grid.clone(), &mut pen.detail);
        }

        let digest = (std::mem::take(&mut pen.digest) >> 32) as u32;
        if recording.earlier.get(recording.digests.len()).is_some_and(|earlier| *earlier != digest)
        {
            recording.differs_at.get_or_insert(pen.tick);
        }
        recording.digests.push(digest);
        recording.run.ticks = pen.tick;
        let own = Arc::make_mut(&mut recording.run.checkpoints);
        // A replay notes again what the recording began with.
        own.truncate(checkpoint_count(pen.tick).saturating_sub(1));
        own.extend(play.checkpoints_from(own.len()));
        recording.departure = play.departure();
        recording.keep_within_limit();
    }
}
