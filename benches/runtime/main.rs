//! Workloads W1 and W2 and their variants, through the public API, against `bonsai-bt`.
//! `docs/performance.md` describes the method. Give a number of agents to run only that size, and
//! a workload's name to run only one round of that, as for a profiler.

mod bonsai;
mod csharp;
mod guard;
mod heap;
mod ours;
mod plain_lua;

use std::time::Instant;

use guard::Onlooker;

const TICKS: usize = 200;
const DT: f64 = 0.05;

/// What agent `agent` needs before tick `tick`, and whether that has just changed.
fn need(agent: usize, tick: usize) -> (i64, bool) {
    (((agent + tick) / 50 % 4) as i64, tick == 0 || (agent + tick).is_multiple_of(50))
}

/// A crowd of agents that is ready to tick.
trait Crowd {
    fn tick(&mut self, tick: usize);
    /// Checks that the work was really done.
    fn verify(&mut self);
}

/// W1's totals for so many agents: `count`, and `marks`.
fn totals(agents: usize, interrupt: bool) -> (i64, i64) {
    let mut marks = 0;
    for agent in 0..agents {
        let mut branch = 0;
        let mut age = 10;
        for tick in 0..TICKS {
            let wanted = need(agent, tick).0;
            if age == 10 || (interrupt && wanted < branch) {
                branch = wanted;
                age = 0;
                marks += wanted + 1;
            }
            age += 1;
        }
    }
    ((agents * TICKS) as i64, marks)
}

struct Sample {
    nanos: f64,
    bytes: f64,
}

/// It is a function of its own, so that a profiler can leave the setting up out.
#[inline(never)]
fn play(crowd: &mut dyn Crowd) {
    for tick in 0..TICKS {
        crowd.tick(tick);
    }
}

fn measure(agents: usize, make: Maker) -> Sample {
    let before = heap::start_peak();
    let mut crowd = make(agents);
    let began = Instant::now();
    play(&mut *crowd);
    let nanos = began.elapsed().as_nanos() as f64 / (agents * TICKS) as f64;
    let bytes = (heap::peak() - before) as f64 / agents as f64;
    crowd.verify();
    Sample { nanos, bytes }
}

fn median(mut values: Vec<f64>) -> f64 {
    values.sort_by(f64::total_cmp);
    values[values.len() / 2]
}

type Maker = fn(usize) -> Box<dyn Crowd>;

/// Each workload, and the one that it is compared with.
const WORKLOADS: [(&str, usize, Maker); 20] = [
    ("bonsai-bt, Rust leaves", 0, bonsai::rust_leaves),
    ("bonsai-bt, Lua leaves through mlua", 0, bonsai::lua_leaves),
    ("Pleach W1", 0, |agents| ours::w1(agents, false, false)),
    ("Pleach W1 by tick_all", 0, |agents| ours::w1(agents, false, true)),
    ("Pleach W1 with interrupt", 0, |agents| ours::w1(agents, true, false)),
    ("Pleach W1 with interrupt, by tick_all", 0, |agents| ours::w1(agents, true, true)),
    ("Pleach, waiting for events", 0, ours::waiting),
    ("Pleach, 17 nodes, one running", 7, |agents| ours::one_running(agents, 17)),
    ("Pleach, 1,000 nodes, one running", 7, |agents| ours::one_running(agents, 1000)),
    ("pleach.lua W1, Lua 5.4", 0, |agents| plain_lua::w1(agents, true, false)),
    ("pleach.lua W1 by tick_all", 0, |agents| plain_lua::w1(agents, true, true)),
    ("pleach.lua W1, no debug library", 0, |agents| plain_lua::w1(agents, false, false)),
    ("Pleach, a waiting priority selector", 12, |agents| ours::watching(agents, "selector")),
    ("Pleach, a waiting schedule", 12, |agents| ours::watching(agents, "schedule")),
    ("Pleach, waiting states", 12, |agents| ours::watching(agents, "states")),
    ("bonsai-bt, W2 through mlua", 15, guard::baseline),
    ("Pleach W2", 15, |agents| guard::pleach(agents, Onlooker::Nobody)),
    ("Pleach W2, one watched over the link", 16, |agents| guard::pleach(agents, Onlooker::Editor)),
    ("Pleach W2, all recorded", 16, |agents| guard::pleach(agents, Onlooker::Recording)),
    ("Pleach W2 from C#, on Mono", 16, csharp::guards),
];

fn main() {
    assert_eq!(totals(10_000, false), (2_000_000, 500_000));
    assert_eq!(totals(10_000, true), (2_000_000, 522_500));
    let only = std::env::args().find_map(|arg| arg.parse::<usize>().ok());
    let is_named = |name: &str| std::env::args().any(|arg| arg == name);
    if let Some((name, _, make)) = WORKLOADS.iter().find(|(name, ..)| is_named(name)) {
        let nanos = measure(only.unwrap_or(100), *make).nanos;
        println!("{name}: {nanos:.0} ns an agent's tick");
        return;
    }
    for (agents, rounds) in [(100, 41), (10_000, 7)] {
        if only.is_some_and(|only| only != agents) {
            continue;
        }
        let most = WORKLOADS.len() - usize::from(std::env::var_os(csharp::PROGRAM).is_none());
        let workloads = &WORKLOADS[..most];
        // The workloads take turns, so that drift touches all alike.
        let round = |number: usize| {
            // C# starts a process, so only every seventh round has it.
            let own =
                workloads.iter().take(WORKLOADS.len() - usize::from(!number.is_multiple_of(7)));
            Vec::from_iter(own.map(|(_, _, make)| measure(agents, *make)))
        };
        let rounds: Vec<_> = (0..rounds).map(round).collect();
        println!("\n{agents} agents, {TICKS} ticks, median of {} rounds", rounds.len());
        println!(
            "{:<38} {:>13} {:>7} {:>12}  ratio to",
            "", "ns/agent-tick", "ratio", "bytes/agent"
        );
        for (index, &(name, base, _)) in workloads.iter().enumerate() {
            let rounds = Vec::from_iter(rounds.iter().filter(|round| index < round.len()));
            let nanos = median(rounds.iter().map(|round| round[index].nanos).collect());
            let ratio =
                median(rounds.iter().map(|round| round[index].nanos / round[base].nanos).collect());
            let bytes = median(rounds.iter().map(|round| round[index].bytes).collect());
            println!("{name:<38} {nanos:>13.0} {ratio:>7.2} {bytes:>12.0}  {}", WORKLOADS[base].0);
        }
    }
}
