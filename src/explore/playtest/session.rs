//! The scene that a playtest is playing, and all that has happened in it.

use std::collections::HashMap;
use std::sync::Arc;

use super::Failure;
use super::sign::{Place, Sign, is_called};
use crate::NodeInfo;
use crate::Saying;
use crate::explore::Playthrough;
use crate::explore::run::{Cue, is_state};
use crate::explore::{Decision, Input, Run};
use crate::nav::BodyId;
use crate::project::Project;
use crate::runtime::tooling::LuaFault;
use crate::sim::{Happening, Record, seed_of};
use crate::tree::{Json, Kind, did_you_mean};
use crate::words::shown;

/// In one playtest. Setting a scene up counts as [`LOAD_TICKS`].
const MOST_TICKS: u64 = 1_000_000;
const LOAD_TICKS: u64 = 500;
/// Different signs whose counts are kept up.
const MOST_COUNTED: usize = 1000;
/// Bytes of one scene's history.
const MOST_HISTORY: usize = 256 << 20;
const LAST_LINES: usize = 5;

type Verdict<T = ()> = Result<T, String>;

#[derive(Default)]
pub struct Session {
    project: Project,
    /// It takes the place of any that the playtest gives.
    seed: Option<u64>,
    play: Option<Playthrough>,
    nodes: Vec<Arc<NodeInfo>>,
    /// The same nodes, with the words on their cards as their labels.
    cards: Vec<Arc<NodeInfo>>,
    history: Vec<Record>,
    history_bytes: usize,
    /// For each sign that has been counted, how many records it has been looked for in, and how many showed it.
    counts: HashMap<String, (usize, usize)>,
    /// Where in the history the next wait starts to look.
    cursor: usize,
    /// The agent that was last named.
    subject: Option<String>,
    loads: u64,
    pub ticks: u64,
    pub printed: Vec<String>,
    /// What saves did not keep, each told once.
    pub losses: std::collections::BTreeSet<String>,
}

impl Session {
    pub fn new(project: Project, seed: Option<u64>) -> Self {
        Self { project, seed, ..Self::default() }
    }

    pub fn play(&self) -> Verdict<&Playthrough> {
        self.play
            .as_ref()
            .ok_or_else(|| "a playtest must begin with load_scene(\"name\")".to_owned())
    }

    /// Goes up with each scene that is loaded and each tick that is run.
    pub fn progress(&self) -> u64 {
        self.ticks + self.loads * LOAD_TICKS
    }

    pub fn history_len(&self) -> usize {
        self.history.len()
    }

    pub fn load(&mut self, scene: &str, seed: Option<u64>, start: Option<&str>) -> Verdict {
        (self.play, self.subject, self.history, self.history_bytes, self.cursor) =
            Default::default();
        self.counts.clear();
        self.loads += 1;
        self.ensure_time()?;
        let start = start.map(|name| self.project.start(name)).transpose()?;
        let seed = self.seed.or(seed).or_else(|| seed_of(start.as_ref()?)).unwrap_or(1);
        let run = Run { start, ..Run::new(self.project.clone(), scene, seed) };
        let play = Playthrough::replay(&run).map_err(|error| error.to_string())?;
        self.cards = play.cards().map_err(|error| error.to_string())?;
        self.nodes = play.nodes().map_err(|error| error.to_string())?;
        self.play = Some(play);
        self.work(|_| Ok(()))
    }

    /// What has happened so far stays in the history, and the designer's settings hold in the new game too.
    pub fn save_and_load(&mut self) -> Verdict {
        let before = self.play()?.run_so_far();
        let save = self.play()?.save_game().map_err(|error| error.to_string())?;
        self.losses.extend(save.left_out().map(|key| format!("{key} is left out of a save")));
        self.loads += 1;
        self.ensure_time()?;
        let is_setting = |cue: &&Cue| {
            matches!(cue.input, Input::AskDesigner(_) | Input::StandIn(_) | Input::Language(_))
        };
        let settings = before.cues.iter().filter(is_setting);
        let run = Run {
            start: Some(save.into()),
            cues: Arc::new(settings.map(|cue| Cue { tick: 0, input: cue.input.clone() }).collect()),
            ..Run::new(self.project.clone(), &before.scene, before.seed)
        };
        self.play = Some(Playthrough::replay(&run).map_err(|error| error.to_string())?);
        // An input that came before the next tick would drop the cues that had not been played.
        self.work(Playthrough::play_cues)
    }

    fn ensure_time(&self) -> Verdict {
        match self.progress() > MOST_TICKS {
            true => Err(format!(
                "the playtest is past the limit of {MOST_TICKS} ticks (an endless loop?)"
            )),
            false => Ok(()),
        }
    }

    /// A broken rule fails the playtest, and so does any error in the scene's own scripts.
    fn work(&mut self, work: impl FnOnce(&mut Playthrough) -> Result<(), crate::Error>) -> Verdict {
        self.play()?;
        let Some(play) = &mut self.play else { return Ok(()) };
        let mut verdict = work(play).map_err(|fatal| format!("the run was ended: {fatal}"));
        for record in play.take_records() {
            if let (Happening::Error(error), Ok(())) = (&record.what, &verdict) {
                verdict = Err(format!("a script had an error: {error}"));
                self.subject = error.agent.clone();
            }
            if let (Happening::Broken { words, .. }, Ok(())) = (&record.what, &verdict) {
                verdict = Err(words.clone());
                self.subject = record.agent.as_deref().map(str::to_owned);
            }
            if let (Happening::LeftOut(words), Some(agent)) = (&record.what, &record.agent) {
                self.losses.insert(format!("{}: {words}", crate::nav::kind_of(agent)));
            }
            self.history_bytes += record.what.chatter().unwrap_or(size_of::<Record>());
            self.history.push(record);
        }
        if self.history_bytes > MOST_HISTORY {
            return Err(format!(
                "what has happened in the scene is past the limit of {} MB",
                MOST_HISTORY >> 20
            ));
        }
        verdict
    }

    fn step(&mut self) -> Verdict {
        self.ticks += 1;
        self.ensure_time()?;
        self.work(Playthrough::step)
    }

    pub fn run(&mut self, ticks: u64) -> Verdict {
        for _ in 0..ticks {
            self.step()?;
        }
        self.cursor = self.history.len();
        Ok(())
    }

    pub fn within(&self, ticks: u64) -> Verdict<String> {
        let clock = self.play()?.clock();
        Ok(format!(
            "within {} {}",
            clock.seconds_in(ticks),
            if clock.turn_based { "turns" } else { "s" }
        ))
    }

    pub fn run_until(&mut self, sign: &Sign, ticks: u64) -> Verdict {
        self.check_names(sign)?;
        for left in (0..=ticks).rev() {
            if let Some(index) =
                self.history[self.cursor..].iter().position(|record| sign.shows_in(record))
            {
                self.cursor += index + 1;
                return Ok(());
            } else if sign.is_state() && sign.count_now(&self.play()?.simulation) > 0 {
                return Ok(());
            } else if left > 0 {
                self.cursor = self.history.len();
                self.step()?;
            }
        }
        Err(format!("expected {} {}, but it did not happen", sign.words("to"), self.within(ticks)?))
    }

    pub fn give(&mut self, input: Input) -> Verdict {
        match &input {
            Input::Send { agent, .. }
            | Input::SetKey { agent, .. }
            | Input::Console { agent, .. }
            | Input::SetItem { agent, .. }
            | Input::SetQuest { agent, .. } => drop(self.agent(agent)?),
            Input::Language(Some(language)) => drop(self.project.sheet(language)?),
            Input::Jump { agent, tree, state } => {
                let id = self.agent(agent)?;
                let brains = self.play()?.simulation.brains(id);
                if brains
                    .iter()
                    .all(|brain| brain.find_state(|node| is_state(node, tree, state)).is_none())
                {
                    let hint = did_you_mean(state, self.nodes.iter().map(|node| &node.label));
                    return Err(format!("{agent} has no state \"{state}\"{hint}"));
                }
            }
            _ => {}
        }
        self.work(|play| play.input(input))
    }

    pub fn decide(&mut self, draw: u32, fraction: f64) -> Verdict {
        if !(0.0..1.0).contains(&fraction) {
            return Err("a fraction must be from 0 up to, but not including, 1".to_owned());
        }
        self.work(|play| {
            let tick = play.clock().tick + 1;
            Arc::make_mut(&mut play.run.decisions).push(Decision { tick, draw, fraction });
            Ok(())
        })
    }

    fn player(&self) -> Verdict<(BodyId, Arc<str>)> {
        let world = self.play()?.world();
        let player = world.nav.bodies().find(|body| world.agents[body.id.index()].player);
        player
            .map(|body| (body.id, body.name.clone()))
            .ok_or_else(|| "this needs an agent that you play, and the scene has none".to_owned())
    }

    /// Runs until the player's agent has walked to a place, or to a point.
    pub fn walk_to(&mut self, place: &Place, ticks: u64) -> Verdict {
        let (id, player) = self.player()?;
        let goal = place.point(&self.play()?.world())?;
        self.subject = Some(player.to_string());
        let mut is_sent = false;
        for _ in 0..ticks {
            if !is_sent && !self.play()?.world()[id].held {
                self.cursor = self.history.len();
                is_sent = true;
                self.give(Input::GoTo(goal))?;
            }
            self.step()?;
            let body = &self.play()?.world()[id];
            match body.at.distance(goal) {
                _ if !is_sent || body.motion.is_some() => {}
                ..=1.0 => return Ok(()),
                far => {
                    return Err(format!(
                        "expected {player} to walk to {place}, but the walk ended {far:.1} cells short of it"
                    ));
                }
            }
        }
        Err(format!(
            "expected {player} to walk to {place} {}, but it did not happen",
            self.within(ticks)?
        ))
    }

    /// Runs until the player's agent has walked up to `name`, and has interacted with it.
    pub fn interact(&mut self, name: &str, ticks: u64) -> Verdict {
        let (id, player) = self.player()?;
        let world = self.play()?.world();
        if !name.is_empty() && world.find(name).is_none() && world.props_called(name).is_empty() {
            let things = world.prop_specs.iter().flat_map(|spec| [&*spec.kind, &*spec.name]);
            return Err(format!(
                "this scene has no agent or thing \"{name}\"{}",
                did_you_mean(name, things.chain(world.bodies().map(|body| &*body.name)))
            ));
        }
        drop(world);
        self.subject = Some(player.to_string());
        let is_done = |record: &Record| matches!(&record.what, Happening::Event { name, data, .. } if name == "Interact" && data["by"] == *player);
        let mut from = self.history.len();
        let mut is_sent = false;
        for _ in 0..ticks {
            // A player in a dialogue can do nothing else until it is over.
            if !is_sent && !self.play()?.world()[id].held {
                self.cursor = self.history.len();
                is_sent = true;
                self.give(Input::Interact(name.to_owned()))?;
            }
            self.step()?;
            if self.history[std::mem::replace(&mut from, self.history.len())..].iter().any(is_done)
            {
                return Ok(());
            }
        }
        Err(format!(
            "expected {player} to interact with {} {}, but it did not happen",
            if name.is_empty() { "something" } else { name },
            self.within(ticks)?
        ))
    }

    /// `choice` is its words, or its number from 1.
    pub fn answer(&mut self, agent: &str, choice: &Json, ticks: u64) -> Verdict {
        let id = self.agent(agent)?;
        let mut asks = false;
        for _ in 0..=ticks {
            let world = self.play()?.world();
            let open = world.dialogues.iter().find(|dialogue| dialogue.asks(id)).cloned();
            // A dialogue with no lines would be answered in the tick that begins it.
            let is_free = !world.dialogues.iter().any(|dialogue| dialogue.is_asking());
            drop(world);
            if std::mem::replace(&mut asks, is_free) != is_free {
                self.give(Input::AskDesigner(is_free))?;
            }
            if let Some(dialogue) = open {
                let is_it = |option: &Saying| {
                    *choice == option.text
                        || *choice == option.source
                        || option.id.as_ref().is_some_and(|id| choice == id)
                };
                let fits =
                    |(index, option): (usize, &Saying)| is_it(option) || *choice == index + 1;
                let Some(choice) = dialogue.available().enumerate().position(fits) else {
                    let cause = match dialogue.options.iter().any(is_it) {
                        true => "that is greyed out".to_owned(),
                        false => format!(
                            "the choices are {}",
                            Json::from_iter(dialogue.available().map(|option| &*option.text))
                        ),
                    };
                    return Err(format!(
                        "expected {agent} to be offered {}, but {cause}",
                        shown(choice)
                    ));
                };
                return self.give(Input::Answer { agent: agent.to_owned(), choice });
            }
            self.step()?;
        }
        Err(format!("expected {agent} to be asked {}, but it did not happen", self.within(ticks)?))
    }

    /// One agent that is in the scene.
    pub fn agent(&mut self, name: &str) -> Verdict<BodyId> {
        self.note_subject(name)?;
        self.play()?.world().find(name).ok_or_else(|| format!("there is no one agent \"{name}\" in the scene now; copies are called \"{name}#1\" and so on"))
    }

    fn note_subject(&mut self, name: &str) -> Verdict {
        let play = self.play()?;
        let world = play.world();
        let scene = &play.simulation.stage.scene;
        let names = || {
            scene
                .all_agents()
                .map(|agent| agent.name.as_str())
                .chain(world.bodies().map(|body| &*body.name))
        };
        let may_come = scene.templates.iter().any(|template| is_called(name, &template.name));
        if !may_come && !names().any(|known| known == name) {
            return Err(format!(
                "this scene has no agent \"{name}\"{}",
                did_you_mean(name, names())
            ));
        }
        drop(world);
        self.subject = Some(name.to_owned());
        Ok(())
    }

    fn check_names(&mut self, sign: &Sign) -> Verdict {
        if !sign.is_about_the_world() {
            self.note_subject(&sign.agent)?;
        }
        let is_condition = |info: &NodeInfo| {
            self.project
                .tree(&info.tree)
                .and_then(|tree| tree.node(&info.id))
                .is_some_and(|node| node.kind == Kind::Condition)
        };
        sign.check_names(&self.play()?.world(), &self.nodes, is_condition)
    }

    /// The label of the node whose card has these words, which differ where it has an expression.
    pub fn label_of(&self, words: String) -> String {
        let is_known = self.nodes.iter().any(|node| node.id == words || node.label == words);
        let found =
            self.cards.iter().zip(&self.nodes).find(|(card, _)| !is_known && card.label == words);
        found.map_or(words, |(_, node)| node.label.clone())
    }

    pub fn count(&mut self, sign: &Sign) -> Verdict<usize> {
        self.check_names(sign)?;
        if sign.is_state() {
            return Ok(sign.count_now(&self.play()?.simulation));
        }
        if self.counts.len() == MOST_COUNTED {
            self.counts.clear();
        }
        let (read, count) = self.counts.entry(format!("{sign:?}")).or_default();
        *count += self.history[*read..].iter().filter(|record| sign.shows_in(record)).count();
        *read = self.history.len();
        Ok(*count)
    }

    pub fn expect(&mut self, sign: &Sign, wanted: bool) -> Verdict {
        let first =
            self.history.iter().find(|record| sign.shows_in(record)).map(|record| record.tick);
        Err(match (self.count(sign)? > 0, first) {
            (shows, _) if shows == wanted => return Ok(()),
            (false, _) if sign.is_state() => format!("expected {}", sign.words("to")),
            (false, _) => format!("expected {}, but it has not happened", sign.words("to")),
            (true, None) => format!("expected {}", sign.words("not to")),
            (true, Some(tick)) => {
                format!("expected {}, but it happened in tick {tick}", sign.words("never to"))
            }
        })
    }

    pub fn expect_order(&mut self, signs: &[Sign]) -> Verdict {
        let mut from = 0;
        let mut before = String::new();
        for sign in signs {
            if sign.is_state() {
                return Err(
                    "signs such as running, at and has are about now, so they have no order; use run_until"
                        .to_owned(),
                );
            }
            let earlier = if self.count(sign)? > 0 {
                "it happened only before that"
            } else {
                "it has not happened"
            };
            let index = self.history[from..].iter().position(|record| sign.shows_in(record));
            from += 1 + index
                .ok_or_else(|| format!("expected {}{before}, but {earlier}", sign.words("to")))?;
            before =
                format!(" after {} (tick {})", sign.words("came to"), self.history[from - 1].tick);
        }
        Ok(())
    }

    pub fn failure(&self, fault: LuaFault) -> Failure {
        let mut failure = Failure { line: fault.line, words: fault.message, ..Failure::default() };
        let Some(play) = &self.play else { return failure };
        let run = play.run_so_far();
        let world = play.world();
        failure.circumstances.push(format!(
            "in scene {}, seed {}, tick {} ({})",
            run.scene, run.seed, run.ticks, world.nav.clock
        ));
        let mut bodies = world.bodies().map(|body| (body, play.simulation.brains(body.id)));
        let subject = bodies.find(|(body, brains)| {
            self.subject.as_ref().map_or(!brains.is_empty(), |name| is_called(&body.name, name))
        });
        if let Some((body, brains)) = subject {
            let actions =
                brains.iter().flat_map(|brain| brain.running()).filter(|node| node.is_activity);
            let doing: Vec<_> =
                actions.map(|node| format!("“{}” in {}", node.label, node.tree)).collect();
            let doing = if doing.is_empty() { "nothing".to_owned() } else { doing.join(" and ") };
            let name = &body.name;
            let at = body.at;
            failure.circumstances.push(format!(
                "{name} was at ({:.1}, {:.1}), doing {doing}, with {}",
                at.x,
                at.y,
                shown(&play.simulation.blackboard(body.id))
            ));
            let own =
                self.history.iter().rev().filter(|record| record.agent.as_ref() == Some(name));
            let lines = own
                .filter_map(|record| Some(format!("  tick {}: {}", record.tick, record.words()?)));
            failure.circumstances.extend(Vec::from_iter(lines.take(LAST_LINES)).into_iter().rev());
            failure.agent = Some(name.to_string());
        }
        Failure { run: Some(run), ..failure }
    }
}
