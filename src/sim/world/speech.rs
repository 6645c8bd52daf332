//! Speech bubbles, dialogues and animations: things that take time and move nobody.

use std::sync::Arc;

use crate::chance::{Choice, decide, fraction_of};
use crate::nav::{BodyId, Owner, angle_of};
use crate::scene::Answers;
use crate::sim::WorldState;
use crate::tree::Json;

/// Seconds for which a dialogue's line shows.
const LINE_SECONDS: f64 = 1.5;

#[derive(Clone, Debug, PartialEq)]
pub struct Line {
    pub speaker: BodyId,
    pub text: Arc<str>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Dialogue {
    pub agent: BodyId,
    pub npc: BodyId,
    pub lines: Vec<Line>,
    pub choices: Vec<String>,
    owner: Option<Owner>,
    /// It waits until none of those who talk in it is in another.
    has_begun: bool,
    shown: usize,
    /// The tick at which the present line has been read.
    until: u64,
    answer: Option<usize>,
}

impl Dialogue {
    /// Whether every line has been shown, and a choice is open.
    pub fn is_asking(&self) -> bool {
        self.has_begun
            && self.shown == self.lines.len()
            && !self.choices.is_empty()
            && self.answer.is_none()
    }

    /// Everyone who is held while it lasts.
    pub fn talkers(&self) -> impl Iterator<Item = BodyId> {
        [self.agent, self.npc].into_iter().chain(self.lines.iter().map(|line| line.speaker))
    }
}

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

    /// One owner holds one dialogue at a time.
    pub fn talk(
        &mut self,
        agent: BodyId,
        owner: Option<Owner>,
        npc: BodyId,
        lines: Vec<Line>,
        choices: Vec<String>,
    ) {
        self.end_dialogues(|other| (other.agent, other.owner) == (agent, owner));
        self.dialogues.push(Dialogue {
            agent,
            npc,
            lines,
            choices,
            owner,
            has_begun: false,
            shown: 0,
            until: 0,
            answer: None,
        });
    }

    /// Ends the animation and the dialogue that `owner` began, and raises no event.
    pub fn cancel(&mut self, id: BodyId, owner: Option<Owner>) {
        self.agents[id.index()].animations.retain(|(_, _, other)| *other != owner);
        self.end_dialogues(|other| (other.agent, other.owner) == (id, owner));
    }

    /// Those who talked in them are free again. Nobody is told.
    pub(super) fn end_dialogues(&mut self, is_meant: impl Fn(&Dialogue) -> bool) {
        for ended in Vec::from_iter(self.dialogues.extract_if(.., |dialogue| is_meant(dialogue))) {
            self.hold(&ended, false);
        }
    }

    fn hold(&mut self, dialogue: &Dialogue, held: bool) {
        for id in dialogue.talkers().filter(|_| dialogue.has_begun) {
            self[id].held = held;
        }
    }

    /// Picks a choice, counted from 0, in the agent's open dialogue.
    pub fn answer(&mut self, agent: BodyId, choice: usize) {
        let open = self
            .dialogues
            .iter_mut()
            .find(|dialogue| dialogue.agent == agent && dialogue.is_asking());
        if let Some(dialogue) = open.filter(|dialogue| choice < dialogue.choices.len()) {
            dialogue.answer = Some(choice);
        }
    }

    fn end_bubbles_and_animations(&mut self, now: u64) {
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

    pub(super) fn step_speech(&mut self) {
        let now = self.nav.clock.tick;
        if now >= self.speech_due {
            self.end_bubbles_and_animations(now);
        }
        let mut dialogues = std::mem::take(&mut self.dialogues);
        dialogues.retain_mut(|dialogue| {
            let goes_on = self.go_on_with(dialogue, now);
            self.hold(dialogue, goes_on);
            goes_on
        });
        self.dialogues = dialogues;
    }

    /// None if the designer is to pick. A stand-in takes the answer that he has given least, and so tries them all in time.
    fn pick_answer(&mut self, dialogue: &Dialogue) -> Option<usize> {
        let options = &dialogue.choices[..];
        let choice = Choice::Answer { options, between: [dialogue.agent.0, dialogue.npc.0] };
        let given = dialogue.talkers().find(|id| self.stand_ins.contains_key(id));
        let mut given = given.and_then(|id| self.stand_ins.get_mut(&id));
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
            *given.entry(options[index].clone()).or_default() += 1;
        }
        Some(index)
    }

    /// False once the dialogue has finished.
    fn go_on_with(&mut self, dialogue: &mut Dialogue, now: u64) -> bool {
        if dialogue.talkers().any(|id| !self[id].is_alive()) {
            let data = serde_json::json!({ "npc": self[dialogue.npc].name, "broken_off": true });
            self.raise(dialogue.agent, "DialogFinish", data, dialogue.owner);
            return false;
        } else if now < dialogue.until
            || (!dialogue.has_begun && dialogue.talkers().any(|id| self[id].held))
        {
            return true;
        }
        if !std::mem::replace(&mut dialogue.has_begun, true) && dialogue.agent != dialogue.npc {
            let between = self[dialogue.npc].at - self[dialogue.agent].at;
            self[dialogue.agent].heading = angle_of(between);
            self[dialogue.npc].heading = angle_of(-between);
        }
        if let Some(line) = dialogue.lines.get(dialogue.shown) {
            self.say(line.speaker, line.text.clone(), LINE_SECONDS);
            dialogue.shown += 1;
            dialogue.until = self.nav.clock.tick + self.nav.clock.ticks_in(LINE_SECONDS);
            return true;
        }
        let mut data = serde_json::json!({ "npc": self[dialogue.npc].name });
        if !dialogue.choices.is_empty() {
            let Some(index) = dialogue.answer.or_else(|| self.pick_answer(dialogue)) else {
                return true;
            };
            data["choice"] = Json::from(dialogue.choices[index].as_str());
            data["index"] = Json::from(index + 1);
            self.say(dialogue.agent, dialogue.choices[index].as_str().into(), LINE_SECONDS);
        }
        self.raise(dialogue.agent, "DialogFinish", data, dialogue.owner);
        false
    }
}
