//! Workload W2: the tutorial's guard, against a small host of plain tables, in a shuffled order.
//! Its baseline is `bonsai-bt`, which calls the same `std/` scripts through mlua.

use std::collections::HashMap;
use std::path::Path;

use bonsai_bt::{Action, BT, Behavior, Event, Invert, Select, Sequence, Status, UpdateArgs, While};
use pleach::mlua::{Function, Lua, Table, Value};
use pleach::{Brain, Brains, Bundle, Library, Link, Lost, Spawn, Transport};
use serde_json::json;

use crate::{Crowd, DT, TICKS};

/// The game's side. It counts what is asked of it, so that both runtimes can be held to the same work.
const HOST: &str = "
    local Agent, world = {}, { tick = 0 }
    Agent.__index = Agent
    function Agent:can_see(name) return self.seen == name end
    function Agent:move_to(target) self.moving, self.goal, self.walks = true, target, self.walks + 1 end
    function Agent:follow_route(route) self.moving, self.goal, self.rounds = true, route, self.rounds + 1 end
    function Agent:stop() self.moving = false end
    function Agent:say() self.calls = self.calls + 1 end
    return world, function()
      return setmetatable({ seen = false, moving = false, goal = false, walks = 0, rounds = 0, calls = 0 }, Agent)
    end";
const SEES: &str = "agent:can_see('thief')";
const HEARS: &str = "heard('Alarm')";
const SCRIPTS: [&str; 6] =
    ["std/move_to", "std/wait", "std/say", "std/follow_route", "std/lib/move", "std/lib/text"];

fn source(script: &str) -> String {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("assets/{script}.lua"));
    std::fs::read_to_string(path).unwrap()
}

/// The chase's two actions, the investigation's three, and the round.
fn actions() -> [(&'static str, serde_json::Value); 6] {
    [
        ("std/move_to", json!({ "target": "thief", "near": 1 })),
        ("std/wait", json!({ "seconds": 1 })),
        ("std/move_to", json!({ "target": "gate" })),
        ("std/say", json!({ "text": "Who goes there?" })),
        ("std/wait", json!({ "seconds": 3 })),
        ("std/follow_route", json!({ "route": "round", "mode": "loop", "resume": true })),
    ]
}

enum Cue {
    Event(&'static str),
    Thief(bool),
}

/// Each guard hears an alarm, reaches the gate, later sees the thief, reaches him and loses him.
fn cue(agent: usize, tick: usize) -> Option<Cue> {
    match tick.checked_sub(1 + agent % 40)? {
        0 => Some(Cue::Event("Alarm")),
        20 | 130 => Some(Cue::Event("MoveFinish")),
        110 => Some(Cue::Thief(true)),
        145 => Some(Cue::Thief(false)),
        _ => None,
    }
}

trait Guard {
    fn send(&mut self, event: &'static str);
    fn tick(&mut self);
}

type EachFrame<G> = Box<dyn FnMut(&mut [(G, Table)])>;

struct Yard<G> {
    guards: Vec<(G, Table)>,
    order: Vec<usize>,
    each_frame: EachFrame<G>,
    _lua: Lua,
}

fn yard<G: Guard + 'static>(
    lua: &Lua,
    agents: usize,
    each_frame: EachFrame<G>,
    mut make: impl FnMut(&Table, &Table) -> G,
) -> Box<dyn Crowd> {
    let (world, new_agent): (Table, Function) = lua.load(HOST).eval().unwrap();
    let agents = (0..agents).map(|_| new_agent.call::<Table>(()).unwrap());
    let guards = Vec::from_iter(agents.map(|agent| (make(&agent, &world), agent)));
    let mut order = Vec::from_iter(0..guards.len());
    fastrand::Rng::with_seed(1).shuffle(&mut order);
    let mut yard = Yard { guards, order, each_frame, _lua: lua.clone() };
    // A first round is not timed: Pleach copies a script at its first use, and the baseline has all its copies by now.
    for tick in 0..TICKS {
        yard.tick(tick);
    }
    Box::new(yard)
}

impl<G: Guard> Crowd for Yard<G> {
    fn tick(&mut self, tick: usize) {
        (self.each_frame)(&mut self.guards);
        for &index in &self.order {
            let (guard, agent) = &mut self.guards[index];
            match cue(index, tick) {
                Some(Cue::Event(event)) => guard.send(event),
                Some(Cue::Thief(seen)) => agent.raw_set("seen", seen.then_some("thief")).unwrap(),
                None => {}
            }
            guard.tick();
        }
    }

    fn verify(&mut self) {
        const { assert!(TICKS > 40 + 145) };
        for (_, agent) in &self.guards {
            let counts = ["walks", "calls", "rounds"].map(|key| agent.get::<i64>(key).unwrap());
            assert_eq!((counts, agent.get("moving").ok()), ([4, 2, 5], Some(true)));
        }
    }
}

impl Guard for Brain {
    fn send(&mut self, event: &'static str) {
        Brain::send(self, event, Value::Nil).unwrap();
    }

    fn tick(&mut self) {
        Brain::tick(self, DT).unwrap();
    }
}

/// Who looks on.
#[derive(Clone, Copy, PartialEq)]
pub enum Onlooker {
    Nobody,
    /// An attached editor, which watches one guard.
    Editor,
    /// A recording of all, whose lines are dropped.
    Recording,
}

/// Gives its orders, last first, and then only pings. It counts the ticks that it is sent.
struct Editor {
    orders: Vec<&'static str>,
    is_due: bool,
    ticks: usize,
}

impl Transport for Editor {
    fn send(&mut self, line: &str) {
        self.ticks += usize::from(line.starts_with("{\"tick"));
    }

    fn receive(&mut self) -> Result<Option<String>, Lost> {
        self.is_due = !self.is_due;
        Ok(self.orders.pop().or(self.is_due.then_some(r#"{"ping":true}"#)).map(Into::into))
    }

    fn close(&mut self) {
        assert!((10..=2 * TICKS).contains(&self.ticks), "the editor saw {} ticks", self.ticks);
    }
}

pub fn bundle() -> serde_json::Value {
    let [close_in, linger, walk, call, listen, round] = actions()
        .map(|(script, params)| json!({ "kind": "action", "script": script, "params": params }));
    let root = json!({ "kind": "selector", "mode": "priority", "interrupt": true, "children": [
        { "kind": "sequence", "when": SEES, "recheck": true, "children": [close_in, linger] },
        { "kind": "sequence", "when": HEARS, "children": [walk, call, listen] },
        round,
    ] });
    json!({
        "format": "pleach-bundle", "version": 3,
        // An export finds that these scripts use none of the kit's methods.
        "kit": {},
        "trees": { "guard": { "format": "pleach-tree", "version": 1, "root": root } },
        "scripts": HashMap::from(SCRIPTS.map(|script| (script, source(script)))),
    })
}

pub fn pleach(agents: usize, onlooker: Onlooker) -> Box<dyn Crowd> {
    let library = Library::load(&Bundle::from_json(&bundle().to_string()).unwrap()).unwrap();
    library.on_message(|message| panic!("{message:?}"));
    if onlooker == Onlooker::Recording {
        library.record(Brains::all(), |line| _ = std::hint::black_box(line));
    }
    let orders = vec![r#"{"watch":{"agents":[1]}}"#, r#"{"welcome":""}"#, r#"{"hello":1}"#];
    let mut link = (onlooker == Onlooker::Editor)
        .then(|| Link::new(&library, Editor { orders, is_due: false, ticks: 0 }, None));
    let update = move |guards: &mut [(Brain, Table)]| {
        if let Some(link) = &mut link {
            link.update(DT, guards.iter_mut().map(|(brain, _)| brain)).unwrap();
        }
    };
    yard(library.lua(), agents, Box::new(update), |agent, world| {
        let spawn =
            Spawn::new().agent(Value::Table(agent.clone())).world(Value::Table(world.clone()));
        library.spawn("guard", spawn).unwrap()
    })
}

/// Gives a guard its own copies of the scripts, with plain tables for `self` and `params`.
const COPIES: &str = "
    local sources, actions, sees, hears = ...
    local chunks, library = {}, { __index = _G }
    for name, source in pairs(sources) do chunks[name] = load('local _ENV = ... ' .. source) end
    local tests = load(('local _ENV = ... return function() return %s end, function() return %s end'):format(sees, hears))
    local Node = { __index = { skip_updates = function() end } }
    SUCCESS, FAILURE = true, false
    function look_up_text(text, value_of) return (text:gsub('{(.-)}', value_of)) end
    return function(agent, world)
      local names, nodes = setmetatable({ agent = agent, world = world, bb = {} }, library), {}
      local own = { __index = names }
      function names.require(name) return chunks[name](names) end
      function names.heard(event) return names.event == event end
      for index, action in ipairs(actions) do
        nodes[index] = setmetatable({ self = setmetatable({ memory = {} }, Node), params = action[2] }, own)
        chunks[action[1]](nodes[index])
      end
      return names, nodes, tests(names)
    end";

#[derive(Clone, Copy)]
enum Leaf {
    Sees,
    Hears,
    Act(usize),
    /// Runs for as long as its test holds, which is how `While` rechecks.
    WhileSeeing,
    /// Runs until a higher branch could.
    UntilSeeing,
    UntilDisturbed,
}

/// `self`, and the hooks `enter`, `update`, `trigger` and `exit`.
type Script = (Table, [Option<Function>; 4]);

struct Scripts {
    names: Table,
    tests: [Function; 2],
    actions: Vec<Script>,
    event: Option<&'static str>,
    /// The action that is running, and for how many ticks it has been.
    running: Option<(usize, u32)>,
}

impl Scripts {
    fn test(&self, test: usize) -> bool {
        self.tests[test].call(()).unwrap()
    }

    fn leave(&mut self) {
        if let Some(exit) =
            self.running.take().and_then(|(action, _)| self.actions[action].1[3].as_ref())
        {
            exit.call::<()>(()).unwrap();
        }
    }

    fn act(&mut self, action: usize) -> Status {
        let age =
            self.running.filter(|(running, _)| *running == action).map_or(0, |(_, age)| age + 1);
        if age == 0 {
            self.leave();
        }
        self.running = Some((action, age));
        let (me, [enter, update, trigger, _]) = &self.actions[action];
        me.raw_set("elapsed", f64::from(age) * DT).unwrap();
        let call = |hook: &Option<Function>, event: Option<&str>| match (hook.as_ref()?, event) {
            (hook, Some(event)) => hook.call::<Option<bool>>(event).unwrap(),
            (hook, None) => hook.call(DT).unwrap(),
        };
        let result = match (age, self.event) {
            (0, _) => call(enter, None).or(update.is_none().then_some(true)),
            (_, None) => call(update, None),
            (_, event) => call(trigger, event).or_else(|| call(update, None)),
        };
        result.map_or(Status::Running, |is_well| {
            self.leave();
            if is_well { Status::Success } else { Status::Failure }
        })
    }

    fn run(&mut self, leaf: Leaf) -> Status {
        let either = |holds, yes| if holds { yes } else { Status::Failure };
        match leaf {
            Leaf::Sees => either(self.test(0), Status::Success),
            Leaf::Hears => either(self.test(1), Status::Success),
            Leaf::Act(action) => self.act(action),
            Leaf::WhileSeeing => either(self.test(0), Status::Running),
            Leaf::UntilSeeing => either(!self.test(0), Status::Running),
            Leaf::UntilDisturbed => either(!self.test(0) && !self.test(1), Status::Running),
        }
    }
}

impl Guard for BT<Leaf, Scripts> {
    fn send(&mut self, event: &'static str) {
        let scripts = self.blackboard_mut();
        scripts.names.raw_set("event", event).unwrap();
        scripts.event = Some(event);
    }

    fn tick(&mut self) {
        let event: Event = UpdateArgs { dt: DT }.into();
        while !matches!(
            BT::tick(self, &event, &mut |args, scripts| (scripts.run(*args.action), DT)),
            Some((Status::Running, _))
        ) {
            self.reset_bt();
        }
        let scripts = self.blackboard_mut();
        if scripts.event.take().is_some() {
            scripts.names.raw_set("event", false).unwrap();
        }
    }
}

/// `While` would start its body again, so each body ends by failing, and with it the whole tree.
fn behaviour() -> Behavior<Leaf> {
    let branch = |watch, actions: std::ops::Range<usize>| {
        let steps = Sequence(actions.map(|action| Action(Leaf::Act(action))).collect());
        Invert(Box::new(While(Box::new(Action(watch)), vec![Invert(Box::new(steps))])))
    };
    Select(vec![
        Sequence(vec![Action(Leaf::Sees), branch(Leaf::WhileSeeing, 0..2)]),
        Sequence(vec![Action(Leaf::Hears), branch(Leaf::UntilSeeing, 2..5)]),
        branch(Leaf::UntilDisturbed, 5..6),
    ])
}

pub fn baseline(agents: usize) -> Box<dyn Crowd> {
    let lua = Lua::new();
    let plain = |value: &serde_json::Value| lua.load(value.to_string()).eval::<Value>().unwrap();
    let actions = actions().map(|(script, params)| {
        let fields = params.as_object().unwrap().iter().map(|(key, value)| (&**key, plain(value)));
        [plain(&script.into()), Value::Table(lua.create_table_from(fields).unwrap())]
    });
    let sources = HashMap::from(SCRIPTS.map(|script| (script, source(script))));
    let copy: Function = lua.load(COPIES).call((sources, actions, SEES, HEARS)).unwrap();
    yard(&lua, agents, Box::new(|_| {}), |agent, world| {
        let (names, nodes, sees, hears): (_, Vec<Table>, _, _) = copy.call((agent, world)).unwrap();
        let script = |node: &Table| {
            let hooks =
                ["enter", "update", "trigger", "exit"].map(|hook| node.raw_get(hook).unwrap());
            (node.raw_get("self").unwrap(), hooks)
        };
        let actions = nodes.iter().map(script).collect();
        BT::new(
            behaviour(),
            Scripts { names, tests: [sees, hears], actions, event: None, running: None },
        )
    })
}
