//! What a running leaf waits for, and the events that came near to ending it.

use std::collections::BTreeMap;

use crate::api;
use crate::debug::game::awaited_events;
use crate::explore::Playthrough;
use crate::nav::BodyId;
use crate::tree::{Json, Meta, Node, Type, Value, did_you_mean};
use crate::words::{data_words, rounded};

/// Of different events, for the followed agent and for all the others.
const MOST_KEPT: usize = 500;

struct Delivery {
    to: BodyId,
    tick: u64,
    data: Json,
}

/// The latest of each event, by its name and by whether it went to the followed agent.
#[derive(Default)]
pub struct Deliveries(BTreeMap<(String, bool), Delivery>);

/// The events that the designer has named, in parameters and in a test. The others are the script's own affair.
fn named_events(node: &Node, meta: &Meta) -> Vec<String> {
    let events = meta.params().iter().filter(|param| param.of == Type::Event);
    let names = events.filter_map(|param| {
        node.params.get(&param.name).map_or(Some(&param.default), Value::as_plain)?.as_str()
    });
    Vec::from_iter(names.map(str::to_owned))
}

impl Deliveries {
    pub fn note(&mut self, event: &str, is_own: bool, (to, tick): (BodyId, u64), data: Json) {
        let key = (event.to_owned(), is_own);
        if self.0.len() < MOST_KEPT || self.0.contains_key(&key) {
            self.0.insert(key, Delivery { to, tick, data });
        }
    }

    /// `since` is the tick in which the node was entered.
    pub fn grounds(&self, play: &Playthrough, node: &Node, since: u64) -> Vec<String> {
        let meta = play.simulation.library.meta(&node.script).unwrap_or_default();
        let mut events = named_events(node, &meta);
        let project = play.project();
        for event in awaited_events(&|name| project.script(name).map(|source| &**source), node) {
            events.extend((!events.contains(&event)).then_some(event));
        }
        let mut grounds = Vec::new();
        if let Some(seconds) = node.params.get("seconds").and_then(Value::as_number) {
            let passed = play.clock().seconds_in(play.clock().tick.saturating_sub(since));
            grounds.push(format!(
                "it waits for {} s, of which {} have passed",
                rounded(seconds),
                rounded(passed)
            ));
        }
        if !events.is_empty() {
            let wanted = node.params.get("match").and_then(Value::as_plain);
            let wanted =
                wanted.map(|data| format!(" with {}", data_words(data))).unwrap_or_default();
            grounds.push(format!("it waits for {}{wanted}", events.join(" or ")));
        }
        grounds.extend(self.near_miss(play, &events, since));
        grounds
    }

    /// The latest.
    fn near_miss(&self, play: &Playthrough, awaited: &[String], since: u64) -> Option<String> {
        let misses = self.0.iter().filter_map(|((event, is_own), delivery)| {
            let is_awaited = awaited.contains(event);
            // The world's own events come all the time, to everyone.
            let is_the_worlds = api::event(event).is_some();
            let is_for_a_run = api::event(event).is_some_and(|event| event.has_ticket);
            let is_since = delivery.tick > since;
            let data = Some(&delivery.data).filter(|data| !data.is_null());
            let data = data.map(|data| format!(" ({})", data_words(data))).unwrap_or_default();
            let when = play.clock().at(delivery.tick);
            let words = match (is_own, is_awaited) {
                _ if is_for_a_run => return None,
                (true, true) if is_since => {
                    format!("{event}{data} came at {when}, and did not end it")
                }
                _ if is_the_worlds => return None,
                (true, true) => format!("{event} came at {when}, before it had begun to wait"),
                (false, true) if is_since => {
                    format!(
                        "{event} went to {} at {when}, and not to this agent",
                        play.world()[delivery.to].name
                    )
                }
                (true, false) if is_since && !did_you_mean(event, awaited).is_empty() => {
                    format!("{event} came at {when}, which is spelt otherwise")
                }
                _ => return None,
            };
            Some(((delivery.tick, *is_own), words))
        });
        misses.max().map(|(_, words)| format!("a near miss: {words}"))
    }
}
