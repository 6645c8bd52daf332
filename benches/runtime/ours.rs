//! The workloads on Pleach, as a game would run them.

use pleach::mlua::{LuaString, Table};
use pleach::{Brain, Bundle, Library, Spawn, Status};
use serde_json::{Value, json};

use crate::{Crowd, DT, TICKS, need, totals};

pub const MARK: &str = "function enter() bb.marks = bb.marks + params.amount return SUCCESS end";
pub const COUNT: &str = "
    local updates
    function enter() updates = 0 bb.count = bb.count + 1 end
    function update()
      updates = updates + 1
      if updates == 10 then return SUCCESS end
      bb.count = bb.count + 1
    end";
const LISTEN: &str = "function trigger(event) if event == 'Go' then return SUCCESS end end";
const BUSY: &str = "function update() bb.count = bb.count + 1 end";

struct Brains {
    brains: Vec<Brain>,
    boards: Vec<Table>,
    /// Set only if the workload reads it.
    need: Option<LuaString>,
    expected: (i64, i64),
    library: Library,
    /// They are ticked with one call.
    together: bool,
}

pub fn tree(root: Value) -> Value {
    let zero = json!({ "type": "number", "default": 0 });
    json!({
        "format": "pleach-tree", "version": 1, "root": root,
        "blackboard": { "need": zero, "marks": zero, "count": zero },
    })
}

fn crowd(agents: usize, root: Value, reads_need: bool, expected: (i64, i64)) -> Box<Brains> {
    let bundle = json!({
        "format": "pleach-bundle", "version": 1,
        "trees": { "tree": tree(root) },
        "scripts": { "mark": MARK, "count": COUNT, "listen": LISTEN, "busy": BUSY },
    });
    let library = Library::load(&Bundle::from_json(&bundle.to_string()).unwrap()).unwrap();
    library.on_message(|message| panic!("{message:?}"));
    let world = library.lua().create_table_from([("hour", 12.5), ("day", 1.0)]).unwrap();
    let brains: Vec<Brain> = (0..agents)
        .map(|agent| {
            library
                .spawn(
                    "tree",
                    Spawn::new()
                        .world(pleach::mlua::Value::Table(world.clone()))
                        .seed(agent as u64),
                )
                .unwrap()
        })
        .collect();
    let need = reads_need.then(|| library.lua().create_string("need").unwrap());
    Box::new(Brains {
        boards: brains.iter().map(Brain::bb).collect(),
        brains,
        need,
        expected,
        library,
        together: false,
    })
}

impl Crowd for Brains {
    fn tick(&mut self, tick: usize) {
        for (agent, brain) in self.brains.iter_mut().enumerate() {
            if let (Some(key), (need, true)) = (&self.need, need(agent, tick)) {
                self.boards[agent].raw_set(key, need).unwrap();
            }
            if !self.together {
                brain.tick(DT).unwrap();
            }
        }
        if self.together {
            self.library.tick_all(&mut self.brains, DT).unwrap();
        }
    }

    fn verify(&mut self) {
        let sum = |key: &str| self.boards.iter().map(|bb| bb.get::<i64>(key).unwrap()).sum::<i64>();
        assert_eq!((sum("count"), sum("marks")), self.expected);
        assert!(
            self.brains
                .iter()
                .all(|brain| brain.status() == Status::Running && brain.running().count() == 3)
        );
    }
}

fn action(script: &str) -> Value {
    json!({ "kind": "action", "script": script })
}

fn branch(k: usize, last: &str) -> Value {
    json!({ "kind": "sequence", "children": [
        { "kind": "condition", "when": format!("bb.need == {k}") },
        { "kind": "action", "script": "mark", "params": { "amount": k + 1 } },
        action(last),
    ] })
}

fn selector(children: Vec<Value>, interrupt: bool) -> Value {
    json!({ "kind": "selector", "mode": "priority", "interrupt": interrupt, "children": children })
}

pub fn w1_root(interrupt: bool) -> Value {
    selector((0..4).map(|k| branch(k, "count")).collect(), interrupt)
}

pub fn w1(agents: usize, interrupt: bool, together: bool) -> Box<dyn Crowd> {
    let crowd = crowd(agents, w1_root(interrupt), true, totals(agents, interrupt));
    Box::new(Brains { together, ..*crowd })
}

/// W1's tree, with a last action that only waits for an event.
pub fn waiting(agents: usize) -> Box<dyn Crowd> {
    crowd(
        agents,
        selector((0..4).map(|k| branch(k, "listen")).collect(), false),
        false,
        (0, agents as i64),
    )
}

/// Branches of W1's shape, three nodes deep, of which the first runs for ever.
pub fn one_running(agents: usize, nodes: usize) -> Box<dyn Crowd> {
    let mut children: Vec<Value> = (0..(nodes - 1) / 4).map(|k| branch(k, "busy")).collect();
    children.extend((0..(nodes - 1) % 4).map(|_| action("busy")));
    crowd(agents, selector(children, false), false, ((agents * (TICKS - 1)) as i64, agents as i64))
}

/// A parent of this kind over eight branches. One waits for an event, and in each tick the parent asks whether
/// any of the other seven should take over.
pub fn watching(agents: usize, kind: &str) -> Box<dyn Crowd> {
    let test = |k| format!("bb.need == {k}");
    let mut children: Vec<Value> = (0..8).map(|k| json!({ "id": format!("c{k}"), "kind": "sequence", "children": [action("listen")] })).collect();
    let mut root = json!({ "kind": kind });
    match kind {
        "schedule" => (0..7).for_each(|k| children[k]["hours"] = json!([k, k + 1])),
        "states" => {
            children[0]["next"] =
                (1..8).map(|k| json!({ "to": format!("c{k}"), "when": test(k) })).collect()
        }
        _ => {
            (0..7).for_each(|k| children[k]["when"] = test(k + 1).into());
            root = selector(Vec::new(), true);
        }
    }
    root["children"] = children.into();
    crowd(agents, root, false, (0, 0))
}
