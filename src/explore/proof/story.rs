//! Plays a list of moves as a person would, pares it down, and tells it.

use std::collections::BTreeMap;

use super::game::Game;
use super::inquiry::Inquiry;
use super::moves::{Act, Move};
use super::notes::Fault;
use super::report::Finding;
use super::search::Model;
use crate::explore::{Playthrough, Run};
use crate::scene::Count;
use crate::sim::Happening;
use crate::words::rounded;

/// The waits that are added to a story at one place, for lines to go by or for its end to come.
const MOST_WAITS: usize = 2000;
/// The shorter stories that are tried.
const MOST_TRIES: usize = 400;

/// What a story is to show.
pub enum Claim {
    /// The fault at this place shows.
    Fault(String),
    /// The situation with this key is reached.
    Situation(u64),
    /// A situation comes back, in which the agent has more of the count and no less of anything else.
    Gain { agent: String, count: Count },
}

/// A story that has shown its claim.
pub struct Shown {
    /// As they were played, with the waits between them.
    pub moves: Vec<Move>,
    pub fault: Option<Fault>,
    pub gain: f64,
}

/// One playing of a story.
struct Reading<'g, 'a> {
    game: &'g mut Game<'a>,
    claim: &'g Claim,
    shown: Shown,
    has_shown: bool,
    /// Each situation so far, with the counts of the claim's agent there.
    past: Vec<(u64, BTreeMap<Count, f64>)>,
    /// The ticks for which the player has waited of his own accord since anything was told.
    idle: u64,
}

impl Reading<'_, '_> {
    fn play(&mut self, next: &Move) {
        let driver = &self.game.driver;
        let is_idle = next.is_wait() && (!driver.is_held() || driver.question().is_some());
        let told = driver.beats.as_ref().map_or(0, Vec::len);
        let played = self.game.play(&next.afresh()).played;
        if is_idle {
            self.idle += u64::from(played.ticks);
        }
        self.shown.moves.push(played);
        self.look();
        if self.has_shown || self.game.driver.beats.as_ref().is_some_and(|beats| beats.len() > told)
        {
            self.tell_idling(told);
        }
    }

    /// A pause of under a second is not worth a word.
    fn tell_idling(&mut self, place: usize) {
        let driver = &mut self.game.driver;
        let Some((play, beats)) = driver.play.as_ref().zip(driver.beats.as_mut()) else { return };
        let seconds = play.clock().seconds_in(std::mem::take(&mut self.idle));
        let unit = if play.clock().turn_based { "turns" } else { "s" };
        if seconds >= 1.0 {
            beats.insert(place, format!("{} {unit} pass", rounded(seconds.round())));
        }
    }

    fn look(&mut self) {
        let key = self.game.driver.view.key();
        match self.claim {
            Claim::Fault(place) => {
                self.shown.fault =
                    self.game.faults.iter().find(|fault| fault.place == *place).cloned();
                self.has_shown = self.shown.fault.is_some();
            }
            Claim::Situation(wanted) => self.has_shown = key == *wanted,
            Claim::Gain { agent, count } => {
                let now = self.game.counts(agent);
                let of = |counts: &BTreeMap<Count, f64>, count: &Count| {
                    counts.get(count).copied().unwrap_or(0.0)
                };
                let is_gain = |then: &&BTreeMap<Count, f64>| {
                    of(&now, count) > of(then, count)
                        && then
                            .keys()
                            .chain(now.keys())
                            .all(|other| of(&now, other) >= of(then, other))
                };
                let mut earlier = self
                    .past
                    .iter()
                    .rev()
                    .filter(|(then, _)| *then == key)
                    .map(|(_, counts)| counts);
                if let Some(then) = earlier.find(is_gain) {
                    self.shown.gain = of(&now, count) - of(then, count);
                    self.has_shown = true;
                }
                self.past.push((key, now));
            }
        }
    }

    /// Waits until `is_ready`, or until the claim has shown. False if waiting brings neither.
    fn wait_until(&mut self, is_ready: impl Fn(&Game) -> bool) -> bool {
        let mut seen = Vec::new();
        let mut patience = 0;
        while !self.has_shown && !is_ready(self.game) {
            let driver = &self.game.driver;
            let key = driver.view.key();
            if !seen.contains(&key) {
                patience = patience.max(driver.view.dues.last().copied().unwrap_or(0));
            } else if driver.now() > patience {
                return false;
            }
            if driver.is_over || seen.len() == MOST_WAITS {
                return false;
            }
            seen.push(key);
            self.play(&Act::Wait.into());
        }
        true
    }

    /// False if the move cannot be made.
    fn make(&mut self, next: &Move) -> bool {
        let mut next = next.clone();
        let is_possible = match &mut next.act {
            Act::Interact(_) | Act::InteractTwice(_) | Act::Walk(_) => {
                self.wait_until(|game| !game.driver.is_held() || game.driver.question().is_some())
                    && !self.game.driver.is_held()
            }
            Act::Answer(index, label) => {
                self.wait_until(|game| game.driver.question().is_some());
                self.game
                    .driver
                    .place_of_choice(*index, label)
                    .map(|place| *index = place)
                    .is_some()
            }
            Act::Event(event) => self.wait_until(|game| game.can_bring_forward(*event)),
            Act::WaitOn => {
                next.act = Act::Wait;
                true
            }
            Act::Begin | Act::Wait | Act::Dawdle(_) | Act::Press(_) | Act::Surprise(_) => true,
        };
        if is_possible && !self.has_shown {
            self.play(&next);
        }
        is_possible
    }
}

/// Plays the moves up to where the claim shows. Each waits until it can be made, and so does the end.
pub fn read(game: &mut Game, moves: &[Move], claim: &Claim) -> Option<Shown> {
    game.replay(&[]);
    let shown = Shown { moves: Vec::new(), fault: None, gain: 0.0 };
    let mut reading = Reading { game, claim, shown, has_shown: false, past: Vec::new(), idle: 0 };
    for next in moves {
        if reading.has_shown || !reading.make(next) {
            break;
        }
    }
    reading.wait_until(|_| false);
    reading.has_shown.then_some(reading.shown)
}

/// The same claim, shown with no move that the story could do without.
pub fn pared(game: &mut Game, mut shown: Shown, claim: &Claim) -> Shown {
    let is_own = |next: &Move| !next.is_wait() || !next.picks.is_empty();
    let weight = |moves: &[Move]| {
        let own = moves.iter().filter(|next| !next.is_wait()).map(Game::cost).sum::<u32>();
        (
            own,
            moves
                .iter()
                .filter(|next| next.is_wait())
                .map(|next| u64::from(next.ticks))
                .sum::<u64>(),
        )
    };
    let mut tries = 0;
    let mut attempt = |shown: &mut Shown, moves: Vec<Move>| {
        tries += 1;
        let shorter = (tries <= MOST_TRIES).then(|| read(game, &moves, claim)).flatten();
        shorter
            .filter(|shorter| weight(&shorter.moves) < weight(&shown.moves))
            .map(|shorter| *shown = shorter)
            .is_some()
    };
    let without_waits = shown.moves.iter().filter(|next| is_own(next)).cloned().collect();
    attempt(&mut shown, without_waits);
    let mut size = shown.moves.len() / 2;
    while size > 0 {
        let mut first = 1;
        let mut has_shrunk = false;
        while first + size <= shown.moves.len() {
            let left_out = &shown.moves[first..first + size];
            let moves = [&shown.moves[..first], &shown.moves[first + size..]].concat();
            if left_out.iter().any(|next| !next.is_wait() || next.ticks > 100)
                && attempt(&mut shown, moves)
            {
                has_shrunk = true;
            } else {
                first += if size > 4 { size } else { 1 };
            }
        }
        size = match size {
            1 => usize::from(has_shrunk),
            2..=4 => size - 1,
            _ => (size / 2).max(4),
        };
    }
    for place in 0..shown.moves.len() {
        if let Some(Act::InteractTwice(name)) = shown.moves.get(place).map(|next| &next.act) {
            let mut moves = shown.moves.clone();
            moves[place].act = Act::Interact(name.clone());
            if !attempt(&mut shown, moves.clone()) && !moves[place].picks.is_empty() {
                // A draw that came in the second tick of the move now comes in the wait after it.
                let picks = std::mem::take(&mut moves[place].picks);
                moves.insert(place + 1, Move { picks, ..Act::Wait.into() });
                attempt(&mut shown, moves);
            }
        }
    }
    shown
}

/// Plays the story in the whole scene. `ending` says what has come of it, unless a fault does. None if it does not
/// show its claim there.
pub fn tell(
    inquiry: &Inquiry,
    story: &Shown,
    claim: &Claim,
    keeps_deadlines: bool,
    ending: impl FnOnce(&Game, &Shown) -> Fault,
) -> Option<Finding> {
    let mut game = Game::new(inquiry, true);
    game.driver.keeps_deadlines = keeps_deadlines;
    game.driver.beats = Some(Vec::new());
    let shown = read(&mut game, &story.moves, claim)?;
    let fault = shown.fault.clone().unwrap_or_else(|| ending(&game, &shown));
    let story = with_counts(&game.driver.beats.take().unwrap_or_default());
    finding(&game.driver.run_so_far(), fault, story)
}

/// Moves that come more than three times in a row are told once, with their count.
fn with_counts(beats: &[String]) -> Vec<String> {
    const LONGEST_ROUND: usize = 8;
    let mut told = Vec::new();
    let mut rest = beats;
    while let Some(first) = rest.first() {
        let times = |length: usize| {
            rest.chunks(length).take_while(|round| *round == &rest[..length]).count()
        };
        let repeated = (1..=LONGEST_ROUND.min(rest.len())).find(|length| times(*length) > 3);
        let (length, times) = repeated.map_or((1, 1), |length| (length, times(length)));
        match (length, times) {
            (_, 1) => told.push(first.clone()),
            (1, _) => told.push(format!("{first} ({times} times)")),
            _ => {
                told.extend_from_slice(&rest[..length]);
                told.push(format!("the last {length} steps come {} times more", times - 1));
            }
        }
        rest = &rest[length * times..];
    }
    told
}

/// Plays the run once more as people will see it, which gives the fault the words of the cards.
pub fn finding(run: &Run, mut fault: Fault, story: Vec<String>) -> Option<Finding> {
    let mut play = Playthrough::replay(run).ok()?;
    let is_judged = fault.words.starts_with("the rule");
    let mut has_shown = false;
    while !has_shown && play.clock().tick < run.ticks && play.step().is_ok() {
        for record in play.take_records() {
            match (record.what, &record.agent) {
                (Happening::Broken { rule, words }, agent)
                    if fault.place == Fault::place_of_rule(rule)
                        && agent.as_deref() == fault.agent.as_deref()
                        && is_judged =>
                {
                    fault.words = words;
                    has_shown = true;
                }
                (Happening::Error(error), Some(agent)) if error.to_string() == fault.words => {
                    if let Some(node) = &error.node {
                        let cause = crate::ScriptError { node: None, ..(*error).clone() };
                        fault.words =
                            format!("{agent}'s “{}” has an error: {cause}", play.card(node));
                    }
                    has_shown = true;
                }
                _ => {}
            }
        }
    }
    let Fault { place, words, agent, node } = fault;
    let clock = play.clock();
    Some(Finding {
        place,
        words,
        story,
        tick: clock.tick,
        when: clock.to_string(),
        agent,
        node,
        run: Some(play.run_so_far()),
    })
}
