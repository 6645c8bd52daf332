//! Replays a story that has a fault, and tells it in a designer's words.

use std::collections::BTreeSet;

use super::Finding;
use super::cast::Role;
use super::play::{Fault, Player};
use super::story::Story;
use crate::explore::Playthrough;
use crate::explore::Run;
use crate::sim::{Happening, Record};

/// Of the beats that are no departures, only so many from the start and from the end are told.
const FIRST_AND_LAST: [usize; 2] = [4, 12];

/// More visits in a row than this are told as one beat.
const MOST_VISITS: usize = 3;

#[derive(Clone)]
struct Beat {
    words: String,
    times: u32,
    is_twist: bool,
}

impl Beat {
    /// Who went to what, if that is all that happened.
    fn visit(&self) -> Option<(&str, &str)> {
        self.words.split_once(" goes to ").filter(|_| !self.is_twist)
    }
}

/// A stand-in who has nothing to do goes round and round, which would crowd out the story.
fn without_rounds(beats: &[Beat]) -> Vec<Beat> {
    let rows = beats.chunk_by(|one, next| one.visit().is_some() && next.visit().is_some());
    let told = rows.map(|row| match row[0].visit().filter(|_| row.len() > MOST_VISITS) {
        Some((who, _)) => {
            let places = BTreeSet::from_iter(row.iter().filter_map(|beat| Some(beat.visit()?.1)));
            let words = format!("{who} goes round: {}", Vec::from_iter(places).join(", "));
            vec![Beat { words, times: 1, is_twist: false }]
        }
        None => row.to_vec(),
    });
    told.flatten().collect()
}

/// What a player would have noticed.
fn words_of(record: &Record) -> Option<String> {
    let who = record.agent.as_deref().unwrap_or_default();
    let deed = match &record.what {
        Happening::Event { name, data, .. } if name == "Interact" => (data["by"] == who
            && !data["with"].is_null())
        .then(|| format!("goes to {}", data["kind"].as_str().unwrap_or_default()))?,
        Happening::Event { dropped: true, .. } => return None,
        Happening::Event { .. } | Happening::Notify { .. } => record.words()?,
        Happening::Note(words) if record.agent.is_some() => {
            return Some(format!("{who}'s {words}"));
        }
        Happening::Note(words) => return Some(words.clone()),
        _ => return None,
    };
    Some(format!("{who} {deed}"))
}

pub fn tell(player: &Player, fault: Fault, story: &Story) -> Result<Finding, String> {
    let run = Run { ticks: fault.tick, ..story.run(&player.own, &player.setup.stage.scene) };
    let mut play = Playthrough::replay(&run).map_err(|error| error.to_string())?;
    let mut beats = Vec::<Beat>::new();
    let mut words = fault.words;
    while play.clock().tick < run.ticks && play.step().is_ok() {
        let records = play.take_records();
        for (index, record) in records.iter().enumerate() {
            let is_lead =
                record.agent.as_ref().is_none_or(|agent| player.cast.role_of(agent) == Role::Lead);
            let (told, is_twist) = match (&record.what, &record.agent) {
                (Happening::Twist(twist), Some(agent)) => {
                    let entered = records[index..]
                        .iter()
                        .filter(|later| later.agent == record.agent)
                        .find_map(|later| match &later.what {
                            Happening::Enter(node) => {
                                Some(format!(", and leads to “{}”", play.card(node)))
                            }
                            _ => None,
                        });
                    (Some(format!("for {agent}, {twist}{}", entered.unwrap_or_default())), true)
                }
                (Happening::Twist(twist), None) => (Some(twist.clone()), true),
                // This run has the words of the cards, which the one that found the fault had not.
                (Happening::Broken { rule, words: own, .. }, agent)
                    if fault.place == format!("rule {}", rule + 1) && *agent == fault.agent =>
                {
                    words.clone_from(own);
                    continue;
                }
                (Happening::Error(error), Some(agent)) if error.to_string() == words => {
                    if let Some(node) = &error.node {
                        let cause = crate::ScriptError { node: None, ..(**error).clone() };
                        words = format!("{agent}'s “{}” has an error: {cause}", play.card(node));
                    }
                    continue;
                }
                _ => (words_of(record).filter(|_| is_lead), false),
            };
            let Some(told) = told else { continue };
            // Picking an item up says that he went to it.
            beats.pop_if(|last| {
                matches!(&record.what, Happening::Event { name, .. } if name == "PickedUp")
                    && last.visit().is_some()
            });
            match beats.last_mut().filter(|last| last.words == told) {
                Some(last) => last.times += u32::from(!last.is_twist),
                None => beats.push(Beat { words: told, times: 1, is_twist }),
            }
        }
    }
    let beats = without_rounds(&beats);
    let [first, last] = FIRST_AND_LAST;
    let count = beats.len();
    let shown = beats.into_iter().enumerate().map(|(index, beat)| match beat.times {
        _ if !beat.is_twist && index >= first && index + last < count => "…".to_owned(),
        1 => beat.words,
        times => format!("{} ({times} times)", beat.words),
    });
    let mut told = Vec::from_iter(shown);
    told.dedup();
    Ok(Finding {
        place: fault.place,
        words,
        story: told,
        departures: story.departures(),
        tick: fault.tick,
        when: play.clock().to_string(),
        agent: fault.agent.map(|agent| agent.to_string()),
        node: fault.node,
        run: Some(play.run_so_far()),
    })
}
