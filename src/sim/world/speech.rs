//! Speech bubbles and animations, and the answers of those whom no person plays.

use std::sync::Arc;

use crate::chance::{Choice, decide, fraction_of};
use crate::nav::{BodyId, Owner};
use crate::scene::Answers;
use crate::sim::WorldState;

impl WorldState {
    pub fn say(&mut self, id: BodyId, text: Arc<str>, seconds: f64) {
        let until = self.nav.clock.tick.saturating_add(self.nav.clock.ticks_in(seconds));
        self.agents[id.index()].bubble = Some((text, until));
        self.speech_due = self.speech_due.min(until);
    }

    /// Its end is heard `seconds` from now. One owner plays one animation at a time.
    pub fn play(&mut self, id: BodyId, owner: Option<Owner>, name: Arc<str>, seconds: f64) {
        let last = self.nav.clock.tick.saturating_add(self.nav.clock.ticks_in(seconds).max(1) - 1);
        self.agents[id.index()].animations.retain(|(_, _, other)| *other != owner);
        self.agents[id.index()].animations.push((name, last, owner));
        self.speech_due = self.speech_due.min(last);
    }

    /// Ends the animation that `owner` began, and raises no event.
    pub fn cancel_animation(&mut self, id: BodyId, owner: Option<Owner>) {
        self.agents[id.index()].animations.retain(|(_, _, other)| *other != owner);
    }

    pub fn end_bubbles_and_animations(&mut self) {
        let now = self.nav.clock.tick;
        if now < self.speech_due {
            return;
        }
        self.speech_due = u64::MAX;
        let mut ended = Vec::new();
        for id in self.nav.bodies().map(|body| body.id) {
            let agent = &mut self.agents[id.index()];
            agent.bubble.take_if(|(_, until)| *until <= now);
            ended.extend(
                agent
                    .animations
                    .extract_if(.., |(_, last, _)| *last <= now)
                    .map(|animation| (id, animation)),
            );
            let ends = agent.animations.iter().map(|(_, last, _)| *last);
            self.speech_due = ends
                .chain(agent.bubble.as_ref().map(|(_, until)| *until))
                .fold(self.speech_due, u64::min);
        }
        for (id, (name, _, owner)) in ended {
            self.raise(id, "AnimationFinish", serde_json::json!({ "name": name }), owner);
        }
    }

    /// None while a stand-in plays him.
    pub fn present_reader(&self) -> Option<BodyId> {
        self.reader.filter(|id| !self.stand_ins.contains_key(id))
    }

    /// The number of an option of the agent's dialogue, counted from 1; none if the designer is to pick.
    /// A stand-in takes the answer that he has given least, and so tries them all in time.
    pub fn pick_answer(&mut self, agent: BodyId) -> Option<usize> {
        let dialogue = self.dialogues.iter().find(|dialogue| dialogue.agent == agent)?;
        let options = &dialogue.choices[..];
        let choice = Choice::Answer { options, between: [dialogue.agent.0, dialogue.npc.0] };
        let given = dialogue.talkers.iter().find(|id| self.stand_ins.contains_key(id));
        let mut given = given.and_then(|id| self.stand_ins.get_mut(id));
        let fraction = match self.answers {
            Answers::Designer => return None,
            Answers::Random => self.random.choose(choice),
            Answers::First => {
                let times =
                    |index: &usize| given.as_ref().and_then(|given| given.get(&options[*index]));
                decide(choice, fraction_of((0..options.len()).min_by_key(times)?, options.len()))
            }
        };
        let index = (fraction * options.len() as f64) as usize;
        if let Some(given) = &mut given {
            *given.entry(options.get(index)?.clone()).or_default() += 1;
        }
        dialogue.option_number(index)
    }
}
