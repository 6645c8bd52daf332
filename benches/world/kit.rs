//! What the kit costs in a game with agents of its own, and how soon the village is saved.

use std::time::Instant;

use pleach::explore::Playthrough;
use pleach::project::{Content, Project};
use pleach::tree::{FileId, Tree};
use pleach::{Brain, Bundle, Library, Spawn, mlua};
use serde_json::{Value, json};

use super::{median, time_ticks};

const STEP: f64 = 0.05;
const TICKS: u32 = 200;

const REST: &str = "
    function enter() agent:claim('bed') end
    function trigger(event) if event == 'Claimed' then self.memory.since = self.elapsed end end
    function update() if self.memory.since and self.elapsed > self.memory.since + 1 then return true end end
    function exit() agent:release() end";

fn bundle_of(samples: &Project, steps: &[(&str, Value)]) -> Bundle {
    let action = |(script, params): &(&str, Value)| json!({ "kind": "action", "script": script, "params": params });
    let root = json!({ "kind": "sequence", "children": Vec::from_iter(steps.iter().map(action)) });
    let tree = Tree::from_json(json!({ "format": "pleach-tree", "version": 2, "root": root }));
    let mut project = samples.clone();
    project.set(&FileId::tree("life"), Content::Tree(tree.unwrap().into()));
    project.set(&FileId::script("rest"), Content::Script(REST.into()));
    project.bundle(&project.uses([FileId::tree("life")]))
}

/// Agents on a square, with a bed for every second one if `has_beds`.
fn town(bundle: &Bundle, agents: usize, has_beds: bool) -> (Library, Vec<Brain>) {
    let library = Library::load(bundle).unwrap();
    library.on_message(|message| panic!("{message:?}"));
    let side = agents.isqrt();
    let mut brains = Vec::new();
    for index in 0..agents {
        let at = [index % side, index / side].map(|part| part as f64);
        let agent = library.lua().create_table_from([("x", at[0]), ("y", at[1])]).unwrap();
        let spawn = Spawn::new().agent(mlua::Value::Table(agent)).name(format!("a{index}"));
        let brain = library.spawn("life", spawn).unwrap();
        brain.bb().set("friend", format!("a{}", index ^ 1)).unwrap();
        brains.push(brain);
        if has_beds && index % 2 == 0 {
            library.kit().put_thing(&format!("bed {index}"), "bed", at, 1).unwrap();
        }
    }
    (library, brains)
}

/// Seconds for one agent's tick.
fn time_town((library, mut brains): (Library, Vec<Brain>), updates_kit: bool) -> f64 {
    let began = Instant::now();
    for _ in 0..TICKS {
        for brain in &mut brains {
            brain.tick(STEP).unwrap();
        }
        if updates_kit {
            library.update(STEP).unwrap();
        }
    }
    began.elapsed().as_secs_f64() / f64::from(TICKS) / brains.len() as f64
}

pub fn run(samples: &Project) {
    let busy = [
        ("std/take", json!({ "item": "gold" })),
        ("std/quest_stage", json!({ "quest": "day", "stage": "Rest" })),
        ("rest", json!({})),
        ("std/talk_to", json!({ "npc": { "expr": "bb.friend" }, "lines": "Morning." })),
        ("std/quest_end", json!({ "quest": "day" })),
    ];
    let busy = bundle_of(samples, &busy);
    let round = |_| [100, 1000, 10_000].map(|agents| time_town(town(&busy, agents, true), true));
    let rounds = Vec::from_iter((0..3).map(round));
    let cost = |size: usize| median(rounds.iter().map(|round| round[size] / round[0]).collect());
    println!(
        "\nthe kit: {:.0} ns an agent's tick at 100 agents; {:.2} times that at 1,000, and {:.2} at 10,000",
        median(rounds.iter().map(|round| round[0] * 1e9).collect()),
        cost(1),
        cost(2)
    );

    let plain = bundle_of(samples, &[("std/add", json!({ "key": "ticks" }))]);
    let ratio = |_| {
        let [with, without] =
            [true, false].map(|updates| time_town(town(&plain, 100, false), updates));
        with / without
    };
    let ratio = median((0..41).map(ratio).collect());
    println!("a bundle that does not use it: {ratio:.2} times the time with no update");

    let mut village = Playthrough::new(samples, "village", 1).unwrap();
    let save = |_| {
        time_ticks(&mut village, 200);
        let began = Instant::now();
        let bytes = village.save_game().unwrap().to_json().len();
        (began.elapsed().as_secs_f64() * 1e3, bytes as f64 / 1e3)
    };
    let (times, sizes): (Vec<_>, Vec<_>) = (0..21).map(save).unzip();
    let slowest = times.iter().copied().fold(0.0, f64::max);
    println!(
        "the village is saved in {:.1} ms, at most {slowest:.1}, as {:.0} kB",
        median(times),
        median(sizes)
    );
}
