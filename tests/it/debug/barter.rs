//! Small worlds of trade, keys and doors. Their true verdicts are worked out by plain enumeration, outside the simulation.

use std::collections::{BTreeMap, BTreeSet};

use fastrand::Rng;
use pleach::explore::proof::{Outcome, Proof};
use serde_json::{Value, json};

use crate::support::*;

const GOODS: [&str; 3] = ["wool", "salt", "key"];
const KEY: usize = 2;

/// Either side of the door. The hero begins in room 0.
type Room = usize;

/// He takes one of a good and gives one of another, as often as he is asked or only once.
struct Trader {
    room: Room,
    wants: usize,
    gives: usize,
    is_once: bool,
}

struct Market {
    carried: [u8; 3],
    ground: Vec<(usize, Room)>,
    traders: Vec<Trader>,
    /// The lock takes a key and opens the door. With no door, the two rooms are one.
    has_door: bool,
    /// Whoever ends the quest stands in this room, and wants two of this good.
    patron: (Room, usize),
    /// He opens only at this hour, which may always be waited for.
    opens: Option<u32>,
    /// He deals only once the first trader has.
    comes_second: bool,
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
struct State {
    carried: [u8; 3],
    taken: BTreeSet<usize>,
    traded: BTreeSet<usize>,
    is_open: bool,
    is_done: bool,
    has_first_dealt: bool,
}

impl Market {
    fn random(seed: u64) -> Self {
        let mut random = Rng::with_seed(seed);
        let trader = |random: &mut Rng| {
            let wants = random.usize(..3);
            Trader {
                room: random.usize(..2),
                wants,
                gives: (wants + random.usize(1..3)) % 3,
                is_once: random.u8(..3) == 0,
            }
        };
        Self {
            carried: [0; 3].map(|_| random.u8(..2)),
            ground: (0..random.usize(1..4))
                .map(|_| (random.usize(..3), random.usize(..2)))
                .collect(),
            traders: (0..random.usize(1..3)).map(|_| trader(&mut random)).collect(),
            has_door: random.u8(..3) == 0,
            opens: (random.u8(..4) == 0).then_some(9),
            comes_second: random.bool(),
            patron: (random.usize(..2), random.usize(..2)),
        }
    }

    fn next_states(&self, state: &State) -> Vec<State> {
        let mut all = Vec::new();
        let mut add = |room: Room, cost: Option<(usize, u8)>, change: &dyn Fn(&mut State)| {
            if (room == 0 || state.is_open)
                && cost.is_none_or(|(good, count)| state.carried[good] >= count)
            {
                let mut next = state.clone();
                if let Some((good, count)) = cost {
                    next.carried[good] -= count;
                }
                change(&mut next);
                all.push(next);
            }
        };
        for (index, (good, room)) in
            self.ground.iter().enumerate().filter(|(index, _)| !state.taken.contains(index))
        {
            add(*room, None, &|next| {
                next.carried[*good] += 1;
                next.taken.insert(index);
            });
        }
        for (index, trader) in
            self.traders.iter().enumerate().filter(|(index, _)| !state.traded.contains(index))
        {
            add(trader.room, Some((trader.wants, 1)), &|next| {
                next.carried[trader.gives] += 1;
                next.has_first_dealt |= index == 0;
                next.traded.extend(trader.is_once.then_some(index));
            });
        }
        if !state.is_open {
            add(0, Some((KEY, 1)), &|next| next.is_open = true);
        }
        if !state.is_done && (state.has_first_dealt || !self.comes_second) {
            add(self.patron.0, Some((self.patron.1, 2)), &|next| next.is_done = true);
        }
        all
    }

    /// Whether the quest can always still be done, and whether it can be done at all.
    fn truth(&self) -> [bool; 2] {
        let start = State {
            carried: self.carried,
            taken: [].into(),
            traded: [].into(),
            is_open: !self.has_door,
            is_done: false,
            has_first_dealt: false,
        };
        let mut graph = BTreeMap::new();
        let mut waiting = vec![start.clone()];
        while let Some(state) = waiting.pop() {
            if let std::collections::btree_map::Entry::Vacant(entry) = graph.entry(state) {
                let next = self.next_states(entry.key());
                waiting.extend(entry.insert(next).iter().cloned());
            }
        }
        let mut alive = BTreeSet::from_iter(graph.keys().filter(|state| state.is_done));
        while let Some((state, _)) = graph.iter().find(|(state, next)| {
            !alive.contains(state) && next.iter().any(|next| alive.contains(next))
        }) {
            alive.insert(state);
        }
        [alive.len() == graph.len(), alive.contains(&start)]
    }

    fn folder(&self) -> Folder {
        let leaf = |script: &str, params| json!({ "kind": "action", "script": format!("std/{script}"), "params": params });
        let deal = |with_whom: &str, good: usize, count: u8, then: Value, is_once: bool| {
            let steps = [
                leaf("wait_interact", json!({ "with": with_whom })),
                leaf("give", json!({ "item": GOODS[good], "count": count })),
                then,
            ];
            with(
                parent("repeat", [parent("sequence", steps)]),
                if is_once { json!({ "until": "success" }) } else { json!({}) },
            )
        };
        let spot = |room: Room, place: usize| {
            json!([
                room as f64 * 6.0 + 0.5 + (place / 3) as f64 * 2.0,
                (place % 3) as f64 * 2.0 + 0.5
            ])
        };
        let mut trees = vec![(
            "quest".to_owned(),
            deal("patron", self.patron.1, 2, leaf("quest_end", json!({ "quest": "q" })), true),
        )];
        let mut first = Vec::from_iter(
            self.comes_second.then(|| json!({ "kind": "await", "test": "bb.dealt0" })),
        );
        first.extend(
            self.opens.map(
                |hour| json!({ "kind": "await", "test": format!("world:between({hour}, 12)") }),
            ),
        );
        trees[0].1 = parent("sequence", first.into_iter().chain([trees[0].1.clone()]));
        let mut agents =
            vec![json!({ "name": "patron", "at": spot(self.patron.0, 3), "solid": false })];
        for (index, trader) in self.traders.iter().enumerate() {
            let name = format!("trader {index}");
            trees.push((
                name.clone(),
                deal(
                    &name,
                    trader.wants,
                    1,
                    parent(
                        "sequence",
                        [
                            leaf("take", json!({ "item": GOODS[trader.gives] })),
                            leaf("set", json!({ "key": format!("dealt{index}"), "value": true })),
                        ],
                    ),
                    trader.is_once,
                ),
            ));
            agents.push(json!({ "name": name, "at": spot(trader.room, index), "solid": false }));
        }
        if self.has_door {
            trees.push((
                "lock".to_owned(),
                deal("lock", KEY, 1, leaf("set_door", json!({ "door": "door" })), true),
            ));
        }
        let folder = Folder::new();
        for (name, root) in &trees {
            folder.tree(name, root.clone());
        }
        let carried =
            Value::from_iter(GOODS.into_iter().zip(self.carried).filter(|(_, count)| *count > 0));
        let names = Vec::from_iter(trees.iter().map(|(name, _)| name));
        agents.push(json!({ "name": "hero", "player": true, "trees": names, "at": [3.5, 2.5], "speed": 10, "items": carried }));
        let ground = self.ground.iter().enumerate();
        folder.scene(json!({
            "version": 2,
            "map": { "rows": [".....#.....", ".....#.....", "...........", ".....#.....", ".....#....."] },
            "doors": { "door": { "at": [5.5, 2.5], "shut": self.has_door } },
            "things": { "lock": { "at": [4.5, 0.5] } },
            "items": Value::from_iter(ground.map(|(index, (good, room))| (format!("{} {index}", GOODS[*good]), json!({ "at": spot(*room, 4 + index) })))),
            "agents": agents,
            "rules": [{ "agent": "hero", "quest": "q" }, { "agent": "hero", "quest": "q", "optional": true }],
        }));
        folder
    }
}

fn seeds() -> std::ops::Range<u64> {
    0..std::env::var("PLEACH_MARKETS").map_or(24, |count| count.parse().unwrap())
}

fn outcomes(proof: Proof) -> (Vec<Outcome>, u64) {
    let report = proof.run(&Default::default()).unwrap();
    (report.verdicts.iter().map(|verdict| verdict.outcome).collect(), report.situations)
}

#[test]
fn verdicts_on_random_markets_are_those_of_plain_enumeration() {
    let mut seen = BTreeSet::new();
    for seed in seeds() {
        let market = Market::random(seed);
        let truth = market.truth();
        let wanted = truth.map(|holds| if holds { Outcome::Proved } else { Outcome::Fault });
        assert_eq!(outcomes(Proof::new(market.folder().project(), "s")).0, wanted, "seed {seed}");
        seen.insert(truth);
    }
    assert_eq!(seen.len(), 3, "some are sound, some can be lost, and some cannot be done");
}

#[test]
fn no_reduction_changes_a_verdict() {
    let mut has_helped = [false; 4];
    // Here the wool on the ground matters only once the trader has dealt.
    let late_wool = Market {
        carried: [0, 1, 0],
        ground: vec![(0, 0), (0, 1)],
        traders: vec![Trader { room: 0, wants: 1, gives: KEY, is_once: true }],
        has_door: false,
        patron: (1, 0),
        opens: None,
        comes_second: true,
    };
    for (seed, market) in seeds().map(Market::random).chain([late_wool]).enumerate() {
        let usual = Proof::new(market.folder().project(), "s");
        let (wanted, fewest) = outcomes(usual.clone());
        for (place, has_helped) in has_helped.iter_mut().enumerate() {
            let mut proof = usual.clone();
            let reductions = &mut proof.reductions;
            *[
                &mut reductions.leaves_trees_out,
                &mut reductions.puts_pickups_off,
                &mut reductions.merges_like_items,
                &mut reductions.passes_lulls,
            ][place] = false;
            let (got, situations) = outcomes(proof);
            assert_eq!(got, wanted, "seed {seed}, reduction {place}");
            *has_helped |= situations > fewest;
        }
    }
    assert_eq!(has_helped[..3], [true; 3], "passing a lull saves ticks, and no situations");
}
