//! What one search can settle of a rule, and which units that takes.

use std::collections::BTreeSet;

use super::site::{Part, SiteMaker};
use super::units::{Resource, Unit, Units, includes};
use crate::scene::{Count, Demand, Purpose, Rule};

#[derive(Clone, Debug, PartialEq)]
pub enum Aim {
    /// The judge never finds the rule broken.
    Holds,
    /// The rule can always still come true.
    CanBeMet,
    /// The rule comes true by its deadline.
    IsMetInTime,
    Quest {
        agent: String,
        quest: String,
        is_optional: bool,
    },
    NoFarming {
        agent: String,
        count: Count,
    },
    /// The player can always get out of a dialogue. Then a tree that only talks to him can be left out of other searches.
    CanLeaveTalk,
    /// Only script errors are looked for.
    NoError,
    /// Each line of a conversation in Yarn is heard. Its units are those that tell lines apart.
    HearsLines,
}

#[derive(Clone)]
pub struct Goal {
    /// Its index among the proof's rules.
    pub rule: Option<usize>,
    pub aim: Aim,
    /// What it looks at itself.
    pub reads: Vec<Resource>,
    pub test: Option<Unit>,
    /// All that can matter to it.
    pub units: BTreeSet<usize>,
}

impl Goal {
    fn new(
        units: &Units,
        rule: Option<usize>,
        aim: Aim,
        seeds: Vec<usize>,
        reads: Vec<Resource>,
    ) -> Self {
        Self { rule, aim, units: units.closure(seeds, reads.clone()), reads, test: None }
    }

    /// Whether it asks that something can still be done.
    pub fn needs_a_way(&self) -> bool {
        matches!(self.aim, Aim::CanBeMet | Aim::Quest { .. })
    }
}

/// One or more for each rule, in their order, and then those that belong to no rule.
pub fn goals_of(units: &Units, maker: &SiteMaker, rules: &[Rule]) -> Vec<Goal> {
    let mut goals = Vec::new();
    for (index, rule) in rules.iter().enumerate() {
        goals.extend(goals_of_rule(units, maker, index, rule));
    }
    let alone = |aim: Aim| move |unit| Goal::new(units, None, aim.clone(), vec![unit], Vec::new());
    if let Some(player) = units.player.filter(|_| goals.iter().any(Goal::needs_a_way)) {
        let talks = units_where(units, |unit| unit.uses("talk") && includes(&unit.known, player));
        goals.extend(talks.into_iter().map(alone(Aim::CanLeaveTalk)));
    }
    if rules.is_empty() {
        goals.extend((0..units.all.len()).map(alone(Aim::NoError)));
    }
    goals
}

/// One for each conversation in Yarn.
pub fn goals_of_lines(units: &Units) -> Vec<Goal> {
    let conversations = units_where(units, |unit| unit.beginning.is_some()).into_iter();
    conversations
        .map(|unit| Goal::new(units, None, Aim::HearsLines, vec![unit], Vec::new()))
        .collect()
}

fn units_where(units: &Units, is_meant: impl Fn(&Unit) -> bool) -> Vec<usize> {
    (0..units.all.len()).filter(|unit| is_meant(&units.all[*unit])).collect()
}

fn goals_of_rule(units: &Units, maker: &SiteMaker, index: usize, rule: &Rule) -> Vec<Goal> {
    let entries = units.entries_called(&rule.agent);
    let goal = |aim, seeds, mut reads: Vec<Resource>| {
        reads.extend(entries.is_some().then(|| Resource::whole(Part::Life, entries.clone())));
        Goal::new(units, Some(index), aim, seeds, reads)
    };
    let has_player = units.player.is_some() || units.has_stand_ins;
    let in_time = if has_player { Aim::CanBeMet } else { Aim::IsMetInTime };
    let bodies = match units.entry_of(&rule.agent).map(|entry| units.agent(entry)) {
        Some(agent) if agent.name == rule.agent => agent.names(),
        _ => vec![rule.agent.clone()],
    };
    match rule.demand() {
        None => Vec::new(),
        Some(Demand::Always(lua) | Demand::Eventually(lua)) => {
            let test = units.unit_of_rule(maker, &rule.agent, lua);
            let aim = if rule.has_deadline() { in_time } else { Aim::Holds };
            vec![Goal { test: Some(test.clone()), ..goal(aim, Vec::new(), test.reads) }]
        }
        Some(Demand::Succeeds(tree)) => {
            let runs_it = |unit: &Unit| {
                unit.trees.contains(tree)
                    && unit.entry.is_some_and(|entry| includes(&entries, entry))
            };
            vec![goal(in_time, units_where(units, runs_it), Vec::new())]
        }
        Some(Demand::Notifies(message, _)) => {
            vec![goal(
                Aim::Holds,
                Vec::new(),
                vec![Resource::named(Part::Message, entries.clone(), message)],
            )]
        }
        Some(Demand::Quest(quest)) => {
            let aim =
                |agent| Aim::Quest { agent, quest: quest.to_owned(), is_optional: rule.optional };
            let reads = vec![Resource::named(Part::Quest, entries.clone(), quest)];
            bodies.into_iter().map(|agent| goal(aim(agent), Vec::new(), reads.clone())).collect()
        }
        // A round that gains with all givers together gains with one of them, so each is searched alone.
        Some(Demand::NoFarming(count)) => {
            let part = if matches!(count, Count::Item(_)) { Part::Item } else { Part::Key };
            let farmed = Resource::named(part, entries.clone(), count.name());
            let givers = units_where(units, |unit| unit.may_write(&farmed));
            let mut seeds = Vec::from_iter(givers.into_iter().map(|giver| vec![giver]));
            let grows_back = units.stage.props.iter().any(|prop| {
                prop.kind == count.name()
                    && matches!(prop.purpose, Purpose::Item { regrow: Some(_), .. })
            });
            seeds.extend((seeds.is_empty() || grows_back).then(Vec::new));
            let aims =
                bodies.into_iter().map(|agent| Aim::NoFarming { agent, count: count.clone() });
            aims.flat_map(|aim| {
                Vec::from_iter(
                    seeds.iter().map(|seeds| goal(aim.clone(), seeds.clone(), Vec::new())),
                )
            })
            .collect()
        }
    }
}
