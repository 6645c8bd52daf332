//! What can happen next, and which of the player's moves can matter to a slice.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use super::Reductions;
use super::goal::{Aim, Goal};
use super::site::Part;
use super::slice::Slice;
use crate::nav::path::Regions;
use crate::nav::{Cell, Point, Zone, cell_of, centre};
use crate::scene::{Count, Purpose, Stage};
use crate::sim::WorldState;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Act {
    /// The scene is set up, and its first tick is run.
    Begin,
    /// Until the situation changes, or nothing more can come of waiting.
    Wait,
    /// The same, for as long as the last `Wait` was going to last.
    WaitOn,
    /// The player does nothing until only so many ticks are left before the next time is due.
    Dawdle(u32),
    /// With an agent, a thing or an item of this name, or the first agent of this kind.
    Interact(Arc<str>),
    /// The same, and in the next tick once more.
    InteractTwice(Arc<str>),
    /// To the spot with this index.
    Walk(usize),
    Press(Arc<str>),
    /// Counted from 0, with what tells it from the other choices.
    Answer(usize, Arc<str>),
    /// That of this index among the proof's.
    Surprise(usize),
    /// The scene's event with this index comes now.
    Event(usize),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Move {
    pub act: Act,
    /// What its first draws come to.
    pub picks: Box<[f64]>,
    /// How long it took, once it has been played. A wait that is played again takes just as long.
    pub ticks: u32,
    /// Of a wait: after how many of those its last stretch began that needed no ticks, and how long that was.
    pub lull: [u32; 2],
    /// Of a move of the player's that has set something going: the ticks from its beginning until the next time was due, or 0 if none was.
    pub slack: u32,
}

impl From<Act> for Move {
    fn from(act: Act) -> Self {
        Self { act, picks: Box::default(), ticks: 0, lull: [0; 2], slack: 0 }
    }
}

impl Move {
    /// The same, for as long as it takes from wherever it is played.
    pub fn afresh(&self) -> Self {
        let act = if self.act == Act::WaitOn { Act::Wait } else { self.act.clone() };
        Self { picks: self.picks.clone(), ..act.into() }
    }

    pub fn is_wait(&self) -> bool {
        matches!(self.act, Act::Wait | Act::WaitOn | Act::Dawdle(_))
    }
}

pub struct Spot {
    pub at: Point,
    /// Such as "walks into bog".
    pub words: String,
    /// He goes there only from inside this zone, or with false only from outside it.
    pub zone: Option<(String, bool)>,
}

/// The player's moves that can matter.
#[derive(Default)]
pub struct Repertoire {
    /// The entries of the agents, and the indexes of the things and items, that he interacts with.
    pub agents: BTreeSet<usize>,
    pub props: BTreeSet<usize>,
    /// Items that he picks up only just before something looks at their count. It could not have mattered earlier.
    pub put_off: BTreeSet<usize>,
    /// For an item that differs from others only in where it lies: the first of them.
    alike: BTreeMap<usize, usize>,
    pub spots: Vec<Spot>,
    pub keys: BTreeSet<String>,
}

impl Repertoire {
    pub fn of(slice: &Slice, goals: &[Goal], reductions: Reductions) -> Self {
        let mut repertoire = Self::default();
        if let Some(player) = slice.units.player {
            repertoire.add_named(slice, |_| !reductions.leaves_trees_out);
            repertoire.add_subjects(slice, player);
            repertoire.add_spots(slice);
            repertoire.add_items(slice, player, goals, reductions);
            repertoire.agents.remove(&player);
        }
        repertoire
    }

    pub fn first_alike(&self, prop: usize) -> usize {
        self.alike.get(&prop).copied().unwrap_or(prop)
    }

    /// Of these things and items, those that are there, and of items that are alike only the first.
    pub fn at_hand(&self, props: impl Iterator<Item = usize>, world: &WorldState) -> Vec<Act> {
        let mut seen = BTreeSet::new();
        let there =
            props.filter(|prop| world.is_there(*prop) && seen.insert(self.first_alike(*prop)));
        there.map(|prop| Act::Interact(world.prop_specs[prop].name.as_str().into())).collect()
    }

    fn add_named(&mut self, slice: &Slice, is_named: impl Fn(&str) -> bool) {
        let units = &slice.units;
        let is_agent = |entry: &usize| {
            let agent = units.agent(*entry);
            agent.names().iter().chain([&agent.name]).any(|name| is_named(name))
        };
        self.agents.extend((0..units.entry_count()).filter(is_agent));
        let props = units.stage.props.iter().enumerate();
        self.props.extend(
            props
                .filter(|(_, prop)| is_named(&prop.name) || is_named(&prop.kind))
                .map(|(index, _)| index),
        );
    }

    fn add_subjects(&mut self, slice: &Slice, player: usize) {
        for unit in &slice.members {
            let is_his = unit.entry.is_none_or(|entry| entry == player);
            for site in unit.sites.iter() {
                let is_host = unit.entry.is_none() && !site.script.is_empty();
                if site.hears.contains("Interact") || is_host {
                    let named = slice.units.subjects_named_by(site);
                    self.agents.extend(unit.entry);
                    self.add_named(slice, |name| {
                        is_his && (named.is_empty() || named.iter().any(|word| *word == name))
                    });
                }
                if is_his && site.hears.contains("PickedUp") {
                    let items = || {
                        slice
                            .units
                            .stage
                            .props
                            .iter()
                            .enumerate()
                            .filter(|(_, prop)| matches!(prop.purpose, Purpose::Item { .. }))
                    };
                    let is_named = |prop: &crate::scene::PropSpec| {
                        site.words.contains(&prop.kind) || site.words.contains(&prop.name)
                    };
                    let is_choosy = !site.is_custom && items().any(|(_, prop)| is_named(prop));
                    self.props.extend(
                        items()
                            .filter(|(_, prop)| !is_choosy || is_named(prop))
                            .map(|(index, _)| index),
                    );
                }
                if is_his
                    && (site.hears.named.contains("Key") || (is_host && site.words.contains("Key")))
                {
                    let names = site.words.iter().filter(|word| word.len() <= 12 && *word != "Key");
                    self.keys.extend(names.cloned().chain(["Space".to_owned()]));
                }
            }
        }
    }

    fn add_spots(&mut self, slice: &Slice) {
        let stage = &slice.units.stage;
        for name in &slice.zones {
            let zone = &stage.landmarks.zones[name];
            for (is_inside, way) in [(true, "into"), (false, "out of")] {
                let spot = |at| Spot {
                    at,
                    words: format!("walks {way} {name}"),
                    zone: Some((name.clone(), !is_inside)),
                };
                self.spots.extend(spots_at(stage, zone, is_inside).into_iter().map(spot));
            }
        }
        for (name, door) in stage.landmarks.doors.iter().filter(|_| slice.units.rooms_change) {
            for (step, side) in [
                (Cell::X, "east"),
                (Cell::NEG_X, "west"),
                (Cell::Y, "south"),
                (Cell::NEG_Y, "north"),
            ] {
                let at = centre(*door + step);
                let spot = Spot { at, words: format!("walks to the {side} of {name}"), zone: None };
                self.spots.extend(stage.grid.is_open(*door + step).then_some(spot));
            }
        }
        let sensing = Vec::from_iter(slice.sensing());
        let Some(player) = slice.units.player.filter(|_| !sensing.is_empty()) else { return };
        let searches = sensing.iter().any(|unit| unit.known.is_none());
        let is_named =
            |name: &str| searches || sensing.iter().any(|unit| unit.summary.texts.may_hold(name));
        self.add_named(slice, is_named);
        self.agents.extend(sensing.iter().filter_map(|unit| unit.entry));
        for (name, at) in stage.landmarks.places.iter().filter(|(name, _)| is_named(name)) {
            self.spots.push(Spot { at: *at, words: format!("walks to {name}"), zone: None });
        }
        self.spots.push(Spot {
            at: stage.cast[player].at,
            words: "walks back to where he began".to_owned(),
            zone: None,
        });
    }

    fn add_items(&mut self, slice: &Slice, player: usize, goals: &[Goal], reductions: Reductions) {
        let tested = &slice.agents[player].items;
        let shared = if slice.uses("ground") {
            slice.names_read(Part::Ground, None)
        } else {
            Default::default()
        };
        // A walk may lead through a zone, be sensed or be cut off, and then it matters when it is made.
        let is_only_a_walk = !slice.units.rooms_change && self.spots.is_empty();
        let stage = &slice.units.stage;
        let mut rooms = (!stage.grid.is_endless() && !stage.scene.items.is_empty())
            .then(|| Regions::new(&stage.grid));
        let mut firsts = BTreeMap::new();
        for (index, prop) in stage.props.iter().enumerate() {
            let Purpose::Item { count, regrow } = prop.purpose else { continue };
            let is_farmed = |goal: &Goal| matches!(&goal.aim, Aim::NoFarming { count: Count::Item(item), .. } if *item == prop.kind);
            let is_named = self.props.contains(&index);
            let is_only_counted = is_only_a_walk && !is_named && !shared.contains(&prop.kind);
            if reductions.puts_pickups_off
                && is_only_counted
                && regrow.is_none()
                && tested.contains(&prop.kind)
            {
                self.put_off.insert(index);
            } else if tested.contains(&prop.kind)
                || shared.contains(&prop.kind)
                || (regrow.is_some() && goals.iter().any(is_farmed))
            {
                self.props.insert(index);
            }
            if reductions.merges_like_items && is_only_counted {
                let room = rooms.as_mut().map(|rooms| rooms.of(&stage.grid, cell_of(prop.at)));
                let first = firsts
                    .entry((&prop.kind, count, regrow.map(f64::to_bits), room))
                    .or_insert(index);
                self.alike.insert(index, *first);
            }
        }
    }
}

/// The open spot inside a zone that is nearest to its middle, or the nearest on each side outside it.
fn spots_at(stage: &Stage, zone: &Zone, is_inside: bool) -> Vec<Point> {
    /// Cells from the middle, beyond which no spot is looked for.
    const FARTHEST: i32 = 300;
    let middle = zone.middle();
    let fits = |at: &Point| {
        let around = [Point::ZERO, Point::X, Point::NEG_X, Point::Y, Point::NEG_Y];
        stage.grid.is_open(cell_of(*at))
            && around.iter().all(|way| zone.contains(*at + *way * 0.3) == is_inside)
    };
    if !is_inside {
        let first_towards =
            |way: Cell| (1..FARTHEST).map(|cells| centre(cell_of(middle) + way * cells)).find(fits);
        let spots = Vec::from_iter(
            [Cell::X, Cell::NEG_X, Cell::Y, Cell::NEG_Y].into_iter().filter_map(first_towards),
        );
        if !spots.is_empty() {
            return spots;
        }
    } else if zone.contains(middle) && stage.grid.is_open(cell_of(middle)) {
        return vec![middle];
    }
    let ring = |cells: i32| {
        let edge = (-cells..=cells).flat_map(move |along| {
            [[along, cells], [along, -cells], [cells, along], [-cells, along]]
        });
        edge.map(move |step| centre(cell_of(middle) + Cell::from(step)))
    };
    (0..FARTHEST).flat_map(ring).find(fits).into_iter().collect()
}
