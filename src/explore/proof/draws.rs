//! The draws of one move: what each is made to come to, and what else it could have.

use std::collections::{HashMap, HashSet};
use std::hash::{DefaultHasher, Hash, Hasher};

use super::site::Site;
use super::slice::Slice;
use super::talk::{Place, place_of_draw};
use crate::analysis::NumberUse;
use crate::chance::{Choice, fraction_of};
use crate::explore::run::{Decision, Drawn, draw_words};
use crate::nav::BodyId;
use crate::tree::Incidental;

/// Every value of a range of whole numbers up to this size is tried.
const LARGEST_RANGE: f64 = 1000.0;
/// Into so many steps a range is cut whose values cannot all be tried.
const STEPS: usize = 16;
/// The draws of one tick, beyond which no other way is tried.
const MOST_IN_A_TICK: usize = 16;
/// In so many ticks of one move, draws that look the same are each tried in every way.
const MOST_REPEATS: u32 = 3;
/// It draws for the expressions and groups of Yarn.
const YARN_SCRIPT: &str = "std/lib/conversation";
const HIGHEST: f64 = 1.0 - f64::EPSILON;

/// What a script's random numbers can decide.
#[derive(Clone, Default)]
struct Use {
    incidental: Option<Incidental>,
    /// Its fractions are only compared with these. None if they may be used in any way.
    thresholds: Option<Vec<f64>>,
    numbers: Vec<f64>,
}

impl Use {
    fn of<'a>(sites: impl Iterator<Item = &'a Site>) -> Self {
        let mut all = Self { thresholds: Some(Vec::new()), ..Self::default() };
        for site in sites {
            all.incidental = site.incidental;
            all.numbers.extend(&site.numbers);
            if site.fractions == Some(NumberUse::Other)
                || (site.fractions.is_some() && site.is_open && !site.script.is_empty())
            {
                all.thresholds = None;
            } else if let Some(thresholds) =
                all.thresholds.as_mut().filter(|_| site.fractions.is_some())
            {
                thresholds
                    .extend(site.numbers.iter().filter(|number| (0.0..1.0).contains(*number)));
            }
        }
        all
    }
}

struct Draw {
    fraction: f64,
    others: Vec<f64>,
}

/// A draw that has not gone as the seed has it, in words.
pub struct Twist {
    pub agent: Option<BodyId>,
    pub words: String,
}

#[derive(Default)]
pub struct Draws {
    /// By the name of a script. The empty name stands for all expressions.
    uses: HashMap<String, Use>,
    is_clock_read: bool,
    /// The lines of Yarn whose draws count.
    lines: HashSet<Place>,
    /// By body and brain, whether its draws count. With none, all do.
    pub counted: Option<Vec<Vec<bool>>>,
    /// Nothing is noted but the fractions.
    pub is_blind: bool,
    given: Box<[f64]>,
    made: Vec<Draw>,
    /// How often each tick's draws have come in this move.
    repeats: HashMap<u64, u32>,
    /// The first of this tick's draws, and what they look like.
    tick_start: usize,
    looks: DefaultHasher,
    pub decisions: Vec<Decision>,
    pub twists: Vec<Twist>,
    /// Why some draw has not been tried in every way that might matter.
    pub doubt: Option<String>,
}

impl Draws {
    pub fn new(slice: &Slice) -> Self {
        let mut uses = HashMap::new();
        for site in slice.sites() {
            for script in site.scripts.iter().chain([&site.script]) {
                let runs_it =
                    |other: &&Site| other.script == *script || other.scripts.contains(script);
                uses.entry(script.clone())
                    .or_insert_with(|| Use::of(slice.sites().filter(runs_it)));
            }
        }
        uses.insert(
            String::new(),
            Use { incidental: None, ..Use::of(slice.sites().filter(|site| site.is_custom)) },
        );
        let lines = slice.talk.lines.clone();
        Self { uses, is_clock_read: slice.time.is_read(), lines, ..Self::default() }
    }

    pub fn begin_move(&mut self, picks: &[f64]) {
        self.given = picks.into();
        self.made.clear();
        self.repeats.clear();
        self.tick_start = 0;
    }

    pub fn decide(&mut self, Drawn { choice, usual, env }: Drawn) -> f64 {
        let agent = env.current.get();
        let is_counted = |(counted, id): (&Vec<Vec<bool>>, BodyId)| {
            counted
                .get(id.index())
                .and_then(|brains| brains.get(env.current_brain.get()))
                .is_none_or(|counts| *counts)
        };
        if !self.counted.as_ref().zip(agent).is_none_or(is_counted) {
            return usual.fraction;
        }
        let is_a_scripts = matches!(choice, Choice::Fraction | Choice::OneOf(_));
        let mut script = is_a_scripts.then(|| env.tooling.calling_script().unwrap_or_default());
        if script.as_deref() == Some(YARN_SCRIPT) {
            if !place_of_draw(env).is_some_and(|place| self.lines.contains(&place)) {
                return usual.fraction;
            }
            script = Some(String::new());
        }
        let usage =
            script.as_ref().and_then(|script| self.uses.get(script)).cloned().unwrap_or_default();
        let fraction = match usage.incidental {
            Some(Incidental::Place) => return usual.fraction,
            Some(Incidental::Time) => self.next_pick(0.0),
            None => self.next_pick(usual.fraction),
        };
        let mut others = Vec::new();
        if !self.is_blind && self.made.len() >= self.given.len() {
            let (ways, is_all) = self.other_ways(choice, fraction, &usage);
            if !is_all {
                let script = script
                    .as_deref()
                    .filter(|script| !script.is_empty())
                    .unwrap_or("an expression");
                self.doubt.get_or_insert_with(|| {
                    format!("only some values of a random number in {script} were tried")
                });
            }
            others = ways;
        }
        (agent.map(|id| id.0), script, others.len()).hash(&mut self.looks);
        self.made.push(Draw { fraction, others });
        if fraction != usual.fraction {
            self.decisions.push(Decision { fraction, ..usual });
            self.twists.extend(
                draw_words(choice, fraction)
                    .filter(|_| !self.is_blind)
                    .map(|words| Twist { agent, words }),
            );
        }
        fraction
    }

    /// Which of so many answers is given by somebody whom nobody plays.
    pub fn answer(&mut self, count: usize) -> usize {
        let fraction = self.next_pick(fraction_of(0, count));
        let is_new = self.made.len() >= self.given.len();
        let others = if is_new { others_of(count, fraction) } else { Vec::new() };
        count.hash(&mut self.looks);
        self.made.push(Draw { fraction, others });
        (fraction * count as f64) as usize
    }

    fn next_pick(&self, usual: f64) -> f64 {
        self.given.get(self.made.len()).copied().unwrap_or(usual)
    }

    /// One fraction for each other way in which the choice could go, and whether those are all that can matter.
    fn other_ways(&self, choice: Choice, fraction: f64, usage: &Use) -> (Vec<f64>, bool) {
        let steps = || (0..=STEPS).map(|step| (step as f64 / STEPS as f64).min(HIGHEST));
        let (mut ways, is_all) = match choice {
            Choice::Chance(odds) if odds > 0.0 && odds < 1.0 => {
                (vec![if fraction < odds { HIGHEST } else { 0.0 }], true)
            }
            Choice::OneOf(count) if count <= LARGEST_RANGE => {
                (others_of(count as usize, fraction), true)
            }
            Choice::OneOf(count) => {
                let near = usage
                    .numbers
                    .iter()
                    .flat_map(|number| [-1.5, -0.5, 0.5].map(|shift| (number + shift) / count));
                (steps().chain(near).collect(), false)
            }
            // A longer wait is to every other timer what a shorter one is, or the reverse. The clock's hours come round.
            Choice::Fraction if usage.incidental.is_some() && !self.is_clock_read => {
                (vec![HIGHEST], true)
            }
            Choice::Fraction => match usage
                .thresholds
                .as_ref()
                .filter(|_| usage.incidental.is_none())
            {
                Some(all) => (
                    all.iter().flat_map(|at| [*at, at.next_up()]).chain([0.0, HIGHEST]).collect(),
                    true,
                ),
                None => (steps().collect(), false),
            },
            Choice::Weighted(weights) => (other_stretches(weights, fraction), true),
            _ => (Vec::new(), true),
        };
        ways.retain(|way| *way != fraction && (0.0..1.0).contains(way));
        ways.sort_by(f64::total_cmp);
        ways.dedup();
        (ways, is_all)
    }

    /// `steps` stands for the nodes that have begun or ended in this tick. Draws that come again and again with nothing else
    /// changed would only lead to the same situations.
    pub fn end_tick(&mut self, steps: u64) {
        let first = std::mem::replace(&mut self.tick_start, self.made.len());
        if first == self.made.len() {
            return;
        }
        let looks = std::mem::take(&mut self.looks).finish() ^ steps;
        let repeats = self.repeats.entry(looks).or_default();
        *repeats += 1;
        let most = if self.given.is_empty() { MOST_REPEATS } else { 1 };
        for (place, draw) in self.made[first..].iter_mut().enumerate() {
            if *repeats > most {
                draw.others.clear();
            } else if place >= MOST_IN_A_TICK && !std::mem::take(&mut draw.others).is_empty() {
                self.doubt.get_or_insert_with(|| {
                    format!(
                        "only the first {MOST_IN_A_TICK} draws of a tick were tried in every way"
                    )
                });
            }
        }
    }

    pub fn has_any(&self) -> bool {
        !self.made.is_empty()
    }

    pub fn picks(&self) -> Box<[f64]> {
        self.made.iter().map(|draw| draw.fraction).collect()
    }

    /// The picks of each other way in which this move could have gone.
    pub fn variants(&self) -> Vec<Box<[f64]>> {
        let mut variants = Vec::new();
        for (place, draw) in self.made.iter().enumerate() {
            let before = || self.made[..place].iter().map(|draw| draw.fraction);
            variants.extend(draw.others.iter().map(|other| before().chain([*other]).collect()));
        }
        variants
    }
}

fn others_of(count: usize, fraction: f64) -> Vec<f64> {
    let others = (0..count).filter(|index| *index != (fraction * count as f64) as usize);
    others.map(|index| fraction_of(index, count)).collect()
}

/// The middle of the stretch of each weight, but for the one that `fraction` falls in.
fn other_stretches(weights: &[f64], fraction: f64) -> Vec<f64> {
    let total = weights.iter().sum::<f64>();
    let mut start = 0.0;
    let mut ways = Vec::new();
    for weight in weights.iter().filter(|weight| **weight > 0.0) {
        let end = start + weight / total;
        if !(start..end).contains(&fraction) {
            ways.push(f64::midpoint(start, end).min(HIGHEST));
        }
        start = end;
    }
    ways
}
