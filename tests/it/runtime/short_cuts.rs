//! Tests that are not worked out again, and brains that sleep, change nothing that happens.

use fastrand::Rng;
use pleach::trace::Level;
use pleach::{Life, Step};
use proptest::strategy::{Strategy, ValueTree};

use super::invariants::{branch, cast};
use super::*;
use crate::support::seeded;

/// It mostly goes on, so that there are many quiet ticks. Some copies write the blackboard as they run.
const CALM: &str = "
    local function act()
      local draw = math.random(40)
      if draw == 1 then bb.flag = not bb.flag elseif draw == 2 then rawset(bb, 'count', math.random(0, 3)) end
      if draw == 3 then require('tuning').limit = math.random(3) elseif draw == 4 then args.n = math.random(3) end
      if self.options and self.options[1] and draw < 9 then self:choose(1) end
      if draw < 4 or draw == 40 then return draw ~= 1 end
    end
    function enter() print('+' .. self.name) if params.hooks == 3 then self:skip_updates(act, 2) end end
    if params.hooks % 2 == 1 then update = act end
    trigger = act
    function exit(status) print('-' .. self.name .. status) end";

const MODULES: [(&str, &str); 5] = [
    ("negate", "return function(f) return function() return not f() end end"),
    ("made", "return { is_low = require('negate')(function() return bb.count > 1 end) }"),
    ("double", "return function(n) return math.max(n, 0) * 2 end"),
    ("tuning", "local M = { limit = 2 } function M.over(n) return n > M.limit end return M"),
    ("counter", "local calls = 0 return function() calls = calls + 1 return calls % 7 == 0 end"),
];

const TESTS: [&str; 19] = [
    "require('made').is_low()",
    "bb.flag",
    "not bb.flag",
    "bb.count > 1",
    "bb.count + 1 > 2 or heard('E')",
    "tostring(bb.count) == '1'",
    "bb.word == 'one' .. 'two'",
    "bb.stats.health < 5",
    "bb.list[1] == 1",
    "shared.rain",
    "args.n % 2 == 0",
    "world.hour >= 12",
    "agent.mood == 2 * 1",
    "require('double')(bb.count) > 3",
    "require('tuning').limit > 1",
    "require('tuning').over(bb.count)",
    "require('counter')()",
    "math.random(9) == 1",
    "bb.inherited == (1)",
];

const SCORES: [&str; 3] = ["require('double')(bb.count)", "bb.stats.health / 3", "world.hour / 8"];

/// Puts one of the tests or scores above in place of each that a node has.
fn vary(value: &mut Value, random: &mut Rng) {
    for (field, inner) in value.as_object_mut().into_iter().flatten() {
        match field.as_str() {
            "when" | "test" if *inner != "" => *inner = json!(random.choice(TESTS)),
            "score" if inner.is_object() => *inner = json!({ "expr": random.choice(SCORES) }),
            _ => vary(inner, random),
        }
    }
    for item in value.as_array_mut().into_iter().flatten() {
        vary(item, random);
    }
}

fn dress(node: &mut Value, id: String, random: &mut Rng) {
    let children = node.get_mut("children").and_then(Value::as_array_mut);
    for (index, child) in children.into_iter().flatten().enumerate() {
        dress(child, format!("{id}.{index}"), random);
    }
    if node["kind"] == "choice" {
        node["script"] = json!("wild");
        node["params"] = json!({ "hooks": 1 });
    }
    node["id"] = json!(id);
    node["name"] = json!(id);
    cast(node, random);
}

fn library_of(root: &Value, inner: &Value) -> Library {
    let args = json!({ "args": { "n": { "type": "number", "default": 2 } } });
    let [root, inner] = [root, inner].map(|root| with(tree_file(root.clone()), args.clone()));
    let scripts = MODULES.into_iter().chain([("wild", CALM), ("empty", "")]);
    let bundle = json!({
        "format": "pleach-bundle", "version": 3, "trees": { "t": root, "inner": inner },
        "scripts": Value::from_iter(scripts),
    });
    Library::load(&Bundle::from_json(&bundle.to_string()).unwrap()).unwrap()
}

/// The game's side: it returns `agent`, `world`, `bb`, and a function that changes one thing.
const GAME: &str = "
    local shared = ...
    local agent, world, base = {}, { hour = 5, day = 1 }, {}
    local bb = { count = 0, stats = { health = 9 }, list = {} }
    return agent, world, bb, function(what, n)
      local changes = {
        function() bb.flag = n > 1 end,
        function() bb.count = n end,
        function() bb.count = bb.count + 0.0 end,
        function() bb.word = n > 1 and 'one' .. 'two' or ('long'):rep(20) .. n end,
        function() bb.stats.health = 3 * n end,
        function() bb.stats = { health = 3 * n } end,
        function() bb.list[1] = n end,
        function() shared.rain = n > 1 or nil end,
        function() agent.mood = n end,
        function() world.hour = n * 6 end,
        function() world.day = world.day + 1 end,
        function() base.inherited = n setmetatable(bb, n > 0 and { __index = base } or nil) end,
        collectgarbage,
      }
      world.hour = (world.hour + 0.125) % 24
      if changes[what] then changes[what]() end
    end";

/// All that happens in 150 ticks, and how often Lua was called and the tree was walked.
fn play(
    root: &Value,
    inner: &Value,
    seed: u64,
    level: Level,
    tells_steps: bool,
) -> (Vec<String>, [u64; 2]) {
    let library = library_of(root, inner);
    let trace = Rc::<RefCell<Vec<String>>>::default();
    let messages = trace.clone();
    library.on_message(move |message| messages.borrow_mut().push(format!("{message:?}")));
    if tells_steps {
        let steps = trace.clone();
        library.on_step(move |step| {
            if let Step::Pass(node, status) = step {
                steps.borrow_mut().push(format!("{} {status}", node.id));
            }
        });
    }
    let (agent, world, bb, change): (_, _, _, mlua::Function) =
        library.lua().load(GAME).call(library.shared()).unwrap();
    let life = Life::new();
    let spawn = Spawn::new().agent(agent).world(world).bb(bb).seed(seed).life(life.clone());
    let mut brain = library.spawn("t", spawn).unwrap();
    brain.trace(level);
    let mut random = Rng::with_seed(seed);
    for _ in 0..150 {
        change.call::<()>((random.u8(1..40), random.u8(..4))).unwrap();
        match random.u16(..600) {
            0 => life.die(),
            1..20 => brain.send("E", mlua::Nil).unwrap(),
            _ => {}
        }
        let status = brain.tick(0.25).unwrap();
        let running = Vec::from_iter(brain.running().map(|node| &node.id));
        trace.borrow_mut().push(format!("{status} {running:?}"));
    }
    (trace.take(), brain.work_done())
}

/// A brain that tells of each call takes neither short cut.
#[test]
fn short_cuts_change_no_trace_of_a_random_tree_whoever_writes() {
    let mut runner = seeded(1);
    let mut work = [[0; 2]; 2];
    for seed in 0..400 {
        let random = &mut Rng::with_seed(seed);
        let [root, inner] = [true, false].map(|subtrees| {
            let mut node = branch(subtrees).new_tree(&mut runner).unwrap().current();
            dress(&mut node, format!("{subtrees}"), random);
            vary(&mut node, random);
            node
        });
        let plays =
            [Level::Off, Level::Calls].map(|level| play(&root, &inner, seed, level, seed % 3 == 0));
        let [(short, _), (full, _)] = &plays;
        let at = short.iter().zip(full).take_while(|(one, two)| one == two).count();
        let near = |trace: &[String]| trace[at.saturating_sub(4)..trace.len().min(at + 2)].to_vec();
        assert_eq!(near(short), near(full), "seed {seed}, step {at}: {root}\n{inner}");
        for (total, (_, [calls, walks])) in work.iter_mut().zip(plays) {
            *total = [total[0] + calls, total[1] + walks];
        }
    }
    let [short, full] = work;
    assert!(short[0] < full[0] * 3 / 4 && short[1] < full[1] * 9 / 10, "{short:?} of {full:?}");
}

#[test]
fn a_brain_that_only_watches_keys_neither_walks_nor_calls_lua_until_one_changes() {
    let wait = |id: &str| action(id, "wild", json!({ "hooks": 0 }));
    let test = "require('double')(bb.count) > 3";
    let score = json!({ "score": { "expr": "require('double')(bb.count)" } });
    let watchers = [
        with(wait("a"), json!({ "when": test })),
        json!({ "kind": "await", "test": test }),
        with(wait("a"), json!({ "when": "bb.stats.health > bb.count * 5", "recheck": true })),
        json!({ "kind": "selector", "mode": "priority", "interrupt": true, "children": [
            with(wait("a"), json!({ "when": test })), wait("b"),
        ] }),
        json!({ "kind": "selector", "mode": "utility", "interrupt": true, "children": [
            with(wait("a"), score), with(wait("b"), json!({ "score": 1 })),
        ] }),
        parent("schedule", [with(wait("a"), json!({ "when": test, "hours": [1, 9] })), wait("b")]),
        parent(
            "states",
            [with(wait("b"), json!({ "next": [{ "to": "a", "when": test }] })), wait("a")],
        ),
    ];
    for root in watchers {
        let library = library_of(&with(root.clone(), json!({ "required": false })), &wait("c"));
        library.on_message(|_| {});
        let (agent, world, bb): (_, _, mlua::Table) = library.lua().load(GAME).call(()).unwrap();
        let spawn = Spawn::new().agent(agent).world(world).bb(bb.clone());
        let mut brain = library.spawn("t", spawn).unwrap();
        let mut run = |ticks| {
            let statuses = Vec::from_iter((0..ticks).map(|_| brain.tick(0.1).unwrap()));
            let running = Vec::from_iter(brain.running().map(|node| node.id.clone()));
            (statuses.last().copied(), running, brain.work_done())
        };
        let settled = run(4);
        assert_eq!(run(100), settled, "{root}");
        bb.raw_set("count", 2).unwrap();
        let (status, running, _) = run(1);
        assert_ne!((status, running), (settled.0, settled.1), "{root}");
    }
}

#[test]
fn a_function_that_has_captured_something_that_changes_is_asked_again() {
    let modules = [
        "return require('negate')(function() return not shared.words.w end)",
        "local words = shared.words return require('filler')(words)",
    ];
    for module in modules {
        let scripts = json!({
            "negate": MODULES[0].1, "m": module,
            "filler": "return function(words) return function() return string.gsub('w', 'w', words) == 'hot' end end",
        });
        let root = json!({ "kind": "await", "test": "require('m')()" });
        let mut rig = Rig::scripted(root, scripts);
        let words = rig.library.lua().create_table().unwrap();
        rig.library.shared().set("words", &words).unwrap();
        rig.ticks(5);
        assert_eq!(rig.brain.status(), Status::Running);
        words.set("w", "hot").unwrap();
        assert_eq!(rig.brain.tick(1.0).unwrap(), Status::Success, "{module}");
    }
}

#[test]
fn a_brain_that_outlives_its_library_can_still_look_up_a_text() {
    let script = "function enter() bb.said = look_up_text('Good day', function() end) end";
    let bundle = json!({
        "format": "pleach-bundle", "version": 1, "scripts": { "say": script },
        "trees": { "t": tree_file(action("a", "say", json!({}))) },
    });
    let library = Library::load(&Bundle::from_json(&bundle.to_string()).unwrap()).unwrap();
    let mut brain = library.spawn("t", Spawn::new()).unwrap();
    drop(library);
    assert_eq!(brain.tick(0.1).unwrap(), Status::Success);
    assert_eq!(brain.bb().get::<String>("said").unwrap(), "Good day");
}
