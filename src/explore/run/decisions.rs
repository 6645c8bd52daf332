//! Draws that a run has an answer for, as the stories of a proof have.

use std::rc::Rc;

use serde::{Deserialize, Serialize};

use super::Playthrough;
use crate::chance::{Choice, answering};
use crate::sim::{Environment, Happening};
use crate::words::percent;

/// One draw, and the fraction that it comes to.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Decision {
    /// Setting the scene up is tick 0.
    pub tick: u64,
    /// Its place among that tick's draws, from 1.
    pub draw: u32,
    pub fraction: f64,
}

/// A draw as it is being made.
pub struct Drawn<'a> {
    pub choice: Choice<'a>,
    /// What it comes to if it is left alone.
    pub usual: Decision,
    /// It tells whose brain draws, if it is a brain that does. Its world must not be touched.
    pub env: &'a Environment,
}

/// It is shown every draw of a run, and gives the fraction that the draw comes to.
pub type Decider = Rc<dyn Fn(Drawn) -> f64>;

/// None for an answer or an errand, which the log tells anyway.
pub fn draw_words(choice: Choice, fraction: f64) -> Option<String> {
    Some(match choice {
        Choice::Chance(odds) => format!(
            "a chance of {} {}",
            percent(odds),
            if fraction < odds { "comes up" } else { "does not come up" }
        ),
        Choice::Weighted(_) => "a draw goes another way".to_owned(),
        Choice::OneOf(count) => {
            format!("a roll gives number {} of {count}", (fraction * count).floor() + 1.0)
        }
        Choice::Fraction if fraction == 0.0 => "a random number is at its lowest".to_owned(),
        Choice::Fraction if fraction > 0.999_999 => "a random number is at its highest".to_owned(),
        Choice::Fraction => {
            format!("a random number is {} of the way up its range", percent(fraction))
        }
        Choice::Answer { .. } | Choice::Errand(_) | Choice::Noise => return None,
    })
}

impl Playthrough {
    /// Runs `work`, which is all of that tick, with the run's decisions for it in force.
    pub(super) fn with_decisions<T>(&mut self, tick: u64, work: impl FnOnce(&mut Self) -> T) -> T {
        let is_due = |decision: &&Decision| decision.tick == tick;
        if self.decider.is_none() && !self.run.decisions.iter().any(|decision| is_due(&decision)) {
            return work(self);
        }
        let due = Vec::from_iter(self.run.decisions.iter().filter(is_due).copied());
        let env = self.simulation.state.env.clone();
        let decider = self.decider.clone();
        let mut draw = 0;
        let chooser = move |choice: Choice, fraction: f64| {
            // A draw in a rule's test is no part of the story.
            if choice == Choice::Noise || env.is_read_only.get() {
                return fraction;
            }
            draw += 1;
            let decided = due.iter().find(|decision| decision.draw == draw);
            let agent = env.current.get();
            if let Some(words) = decided.and_then(|decided| draw_words(choice, decided.fraction)) {
                env.record(agent, Happening::Twist(words));
            }
            let usual = decided.copied().unwrap_or(Decision { tick, draw, fraction });
            decider
                .as_ref()
                .map_or(usual.fraction, |decide| decide(Drawn { choice, usual, env: &env }))
        };
        answering(chooser, || work(self))
    }
}
