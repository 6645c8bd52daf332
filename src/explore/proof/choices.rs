//! The draws of one story, what else each could have come to, and whether the player dawdled.

use std::collections::HashMap;

use super::cast::Role;
use super::story::{Departure, Story};
use crate::chance::{Choice, fraction_of};
use crate::explore::{Decision, Drawn};
use crate::nav::BodyId;

/// Every value of a `math.random` range up to this size is tried. Of a larger one, only the ends are.
const SMALL_RANGE: f64 = 32.0;
const HIGHEST: f64 = 1.0 - f64::EPSILON;

/// One fraction for each other way in which the choice could go.
fn other_ways(choice: Choice, fraction: f64) -> Vec<f64> {
    let equal = |count: usize| {
        let others = (0..count).filter(|index| *index != (fraction * count as f64) as usize);
        others.map(|index| fraction_of(index, count)).collect()
    };
    match choice {
        Choice::Chance(odds) if odds > 0.0 && odds < 1.0 => {
            vec![if fraction < odds { HIGHEST } else { 0.0 }]
        }
        Choice::Chance(_) | Choice::Noise => Vec::new(),
        Choice::OneOf(count) if count <= SMALL_RANGE => equal(count as usize),
        Choice::OneOf(count) => [0.0, HIGHEST]
            .into_iter()
            .filter(|end| (end * count).floor() != (fraction * count).floor())
            .collect(),
        Choice::Fraction => vec![0.0, HIGHEST],
        Choice::Answer { options, .. } => equal(options.len()),
        Choice::Errand(count) => equal(count),
        Choice::Weighted(weights) => {
            let total = weights.iter().sum::<f64>();
            let mut start = 0.0;
            let stretches = weights.iter().map(|weight| {
                start += weight / total;
                start - weight / total..start
            });
            stretches
                .zip(weights)
                .filter(|(stretch, weight)| **weight > 0.0 && !stretch.contains(&fraction))
                .map(|(stretch, _)| stretch.start.midpoint(stretch.end).min(HIGHEST))
                .collect()
        }
    }
}

/// How one question has gone.
#[derive(Default)]
struct Question {
    times: u32,
    last_asked: u64,
    given: Vec<bool>,
}

/// A draw of the last tick: whose it is, the other ways, and for an answer its question and which was given.
type Fresh = ([Option<BodyId>; 2], Vec<Departure>, Option<(Vec<String>, usize, u64)>);

pub struct Choices {
    last: Option<Departure>,
    has_detour: bool,
    most: usize,
    fresh: Vec<Fresh>,
    questions: HashMap<(Option<BodyId>, Vec<String>), Question>,
    pub next: Vec<Departure>,
}

impl Choices {
    pub fn new(story: &Story, most: usize) -> Self {
        let has_detour = story
            .0
            .iter()
            .any(|departure| matches!(departure, Departure::Draw { is_detour: true, .. }));
        Self {
            last: story.0.last().copied(),
            has_detour,
            most,
            fresh: Vec::new(),
            questions: HashMap::new(),
            next: Vec::new(),
        }
    }

    pub fn note(&mut self, Drawn { choice, outcome, agent }: Drawn) {
        let departure = |fraction| Departure::Draw {
            decision: Decision { fraction, ..outcome },
            is_detour: matches!(choice, Choice::Errand(_)),
        };
        let is_open = self.last.is_none_or(|last| last.place() < departure(0.0).place())
            && self.next.len() < self.most;
        let ways = if is_open {
            other_ways(choice, outcome.fraction).into_iter().map(departure).collect()
        } else {
            Vec::new()
        };
        match choice {
            Choice::Answer { options, between } => {
                let given = (outcome.fraction * options.len() as f64) as usize;
                self.fresh.push((
                    between.map(|id| Some(BodyId(id))),
                    ways,
                    Some((options.to_vec(), given, outcome.tick)),
                ));
            }
            _ if ways.is_empty() => {}
            _ => self.fresh.push(([agent; 2], ways, None)),
        }
    }

    /// Keeps those of the last tick's draws that can matter. Roles cannot be looked up in the middle of a draw.
    pub fn take_in(&mut self, role_of: impl Fn(BodyId) -> Role, may_depart: bool) {
        for (whose, ways, answer) in self.fresh.drain(..) {
            let has = |role| whose.iter().any(|id| id.is_none_or(|id| role_of(id) >= role));
            if may_depart && has(Role::Support) {
                self.next.extend(ways);
            }
            if let Some((options, given, tick)) = answer.filter(|_| has(Role::Lead)) {
                let count = options.len();
                let question = self.questions.entry((whose[0], options)).or_default();
                question.given.resize(count, false);
                question.times += 1;
                question.last_asked = tick;
                question.given[given] = true;
            }
        }
    }

    /// Whether the player has had any say in how long things took.
    pub fn may_excuse(&self) -> bool {
        self.has_detour || self.questions.values().any(|question| question.given.len() > 1)
    }

    /// A missed deadline is the player's own doing if the rule held in the end, after he had gone a long way round or had to be
    /// asked again. It is also his doing if he is still being asked, and has not tried every answer.
    pub fn excuses(&self, deadline: u64, held_later: bool) -> bool {
        let mut repeated = self
            .questions
            .values()
            .filter(|question| question.times > 1 && question.given.len() > 1);
        match held_later {
            true => self.has_detour || repeated.next().is_some(),
            false => repeated
                .any(|question| question.last_asked > deadline && question.given.contains(&false)),
        }
    }
}
