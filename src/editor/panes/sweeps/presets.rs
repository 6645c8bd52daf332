//! The measures and the endings that are offered for a scene, so that nobody need write their Lua.

use crate::analysis::write::quote;
use crate::explore::sweep::Measure;
use crate::scene::{Agent, Scene};

/// Pairs are made only of the first so many sides.
const MOST_PAIRED: usize = 8;

/// Two sides that have no agent in common.
pub struct Fight {
    /// True if the first has won.
    pub victory: Measure,
    pub ending: Ending,
}

pub struct Ending {
    pub words: String,
    pub lua: String,
}

/// Each tag, and the name of each agent who has none.
fn sides(scene: &Scene) -> Vec<&String> {
    let mut sides = Vec::new();
    for agent in &scene.agents {
        let own = agent.tags.iter().chain(agent.tags.is_empty().then_some(&agent.name));
        sides.extend(own);
    }
    without_repeats(sides)
}

fn without_repeats(mut words: Vec<&String>) -> Vec<&String> {
    let mut seen = std::collections::HashSet::new();
    words.retain(|word| seen.insert(*word));
    words
}

/// The sides, and then every agent and template.
fn groups(scene: &Scene) -> Vec<&String> {
    let words = scene.all_agents().flat_map(|agent| agent.tags.iter().chain([&agent.name]));
    without_repeats(sides(scene).into_iter().chain(words).collect())
}

fn living(side: &str) -> String {
    format!("#world:agents({})", quote(side))
}

pub fn fights(scene: &Scene) -> Vec<Fight> {
    let is_on = |agent: &Agent, side: &String| agent.name == *side || agent.tags.contains(side);
    let mut sides = sides(scene);
    sides.truncate(MOST_PAIRED);
    let mut fights = Vec::new();
    for (index, winner) in sides.iter().enumerate() {
        for (other, loser) in sides.iter().enumerate() {
            if scene.agents.iter().any(|agent| is_on(agent, winner) && is_on(agent, loser)) {
                continue;
            }
            let victory = Measure {
                name: format!("{winner} beats {loser}"),
                lua: format!("{} > 0 and {} == 0", living(winner), living(loser)),
            };
            let [first, second] = [index.min(other), index.max(other)].map(|side| sides[side]);
            let ending = Ending {
                words: format!("{first} or {second} is wiped out"),
                lua: format!("{} == 0 or {} == 0", living(first), living(second)),
            };
            fights.push(Fight { victory, ending });
        }
    }
    fights
}

pub fn endings(scene: &Scene) -> Vec<Ending> {
    let mut endings = Vec::<Ending>::new();
    for Fight { ending, .. } in fights(scene) {
        if endings.iter().all(|known| known.lua != ending.lua) {
            endings.push(ending);
        }
    }
    endings.extend(sides(scene).into_iter().map(|side| Ending {
        words: format!("{side} is wiped out"),
        lua: format!("{} == 0", living(side)),
    }));
    endings
}

/// For each group, a call of a method of the world that takes its tag.
fn totals(scene: &Scene, lead: &str, method: &str) -> Vec<Measure> {
    let measure = |group: &String| Measure {
        name: format!("{lead} {group}"),
        lua: format!("world:{method}({})", quote(group)),
    };
    groups(scene).into_iter().map(measure).collect()
}

pub fn damage(scene: &Scene) -> Vec<Measure> {
    totals(scene, "damage to", "damage_taken")
}

pub fn deaths(scene: &Scene) -> Vec<Measure> {
    totals(scene, "deaths of", "deaths")
}

/// The shared keys that start as a number, or as true or false.
pub fn shared(scene: &Scene) -> Vec<Measure> {
    let keys = scene.shared.iter().filter(|(_, value)| value.is_number() || value.is_boolean());
    let measure = |(key, _): (&String, _)| Measure {
        name: format!("shared {key}"),
        lua: crate::analysis::write::field("shared", key),
    };
    keys.map(measure).collect()
}
