mod bodies;
mod conversations;
mod crowds;
mod fences;
mod life;
mod maps;
mod motions;
mod moves;
mod paths;
mod samples;
mod scenes;
mod senses;
mod services;
mod short_cuts;
mod tactics;
mod things;
mod throng;
mod tiled;

use pleach::explore::Playthrough;
use pleach::nav::{Body, BodyId, Point};
use serde_json::{Value, json};

use crate::support::*;

/// A running scene whose agents each have one leaf: `does`, as a `std/` script's name and its
/// parameters, or `lua`, as the source of a script.
pub struct Yard {
    pub play: Playthrough,
    _folder: Folder,
}

impl Yard {
    pub fn new(agents: Value, scene: Value) -> Self {
        let (folder, mut agents) = (Folder::new(), agents);
        for (index, agent) in agents.as_array_mut().unwrap().iter_mut().enumerate() {
            let (name, fields) = (format!("n{index}"), agent.as_object_mut().unwrap());
            if let Some(leaf) = fields.remove("does") {
                folder.tree(
                    &name,
                    action(&name, &format!("std/{}", leaf[0].as_str().unwrap()), leaf[1].clone()),
                );
            } else if let Some(source) = fields.remove("lua") {
                folder
                    .script(&name, source.as_str().unwrap())
                    .tree(&name, action(&name, &name, json!({})));
            } else {
                continue;
            }
            fields.insert("trees".into(), json!([name]));
        }
        folder.scene(with(scene, json!({ "agents": agents })));
        assert!(
            folder.problems().iter().all(|problem| problem.starts_with("Warning")),
            "{:?}",
            folder.problems()
        );
        Self { play: Playthrough::new(&folder.project(), "s", 1).unwrap(), _folder: folder }
    }

    pub fn open(agents: Value) -> Self {
        Self::new(agents, json!({}))
    }

    pub fn walled(rows: &[&str], agents: Value) -> Self {
        Self::new(agents, json!({ "map": { "rows": rows } }))
    }

    pub fn run(&mut self, ticks: u64) -> Trace {
        let trace = Trace::more(&mut self.play, ticks);
        assert_eq!(trace.texts("error", "message"), [""; 0]);
        trace
    }

    /// What `look` sees of the bodies after each of so many ticks.
    pub fn watch<T>(&mut self, ticks: u64, look: impl Fn(&[&Body]) -> T) -> Vec<T> {
        (0..ticks)
            .map(|_| {
                self.play
                    .step()
                    .map(|()| look(&Vec::from_iter(self.play.world().bodies())))
                    .unwrap()
            })
            .collect()
    }

    /// Where the first agent is after each tick.
    pub fn track(&mut self, ticks: u64) -> Vec<Point> {
        self.watch(ticks, |bodies| bodies[0].at)
    }

    /// The tick in which the first agent's leaf ended, and how, if that is within so many more.
    pub fn ending(&mut self, ticks: u64) -> Option<(u64, String)> {
        self.run(ticks).exits("n0").first().map(|(tick, status)| (*tick, (*status).to_owned()))
    }

    #[track_caller]
    pub fn succeeds(&mut self, ticks: u64) -> u64 {
        let ending = self.ending(ticks);
        ending
            .clone()
            .filter(|(_, status)| status == "success")
            .unwrap_or_else(|| panic!("{ending:?} at {}", self.at(0)))
            .0
    }

    pub fn at(&self, index: usize) -> Point {
        self.play.world()[BodyId(index as u32)].at
    }
}

/// An agent that keeps one velocity.
pub fn driving(name: &str, at: [f64; 2], vx: f64, vy: f64) -> Value {
    json!({ "name": name, "at": at, "force": 1e6, "turn_rate": 1e6, "lua": format!("function enter() agent:drive({vx}, {vy}) end function trigger() end") })
}
