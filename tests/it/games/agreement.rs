//! The Rust and the Lua runtime give the same trace and the same events, and take each other's saves.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;
use std::rc::Rc;
use std::sync::LazyLock;

use fastrand::Rng;
use pleach::analysis::write::literal;
use pleach::trace::{BrainId, Called, Event, Level, What};
use pleach::{Brains, Library, Life, Message, Recent, Save, Spawn, Step, Ticket};
use proptest::strategy::{Strategy, ValueTree};
use serde_json::{Value, json};

use super::*;
use crate::runtime::invariants::{branch, cast};

const CASES: usize = 300;

/// Scripts are made of these. Each keeps its state only where a save holds it.
const DEEDS: [&str; 17] = [
    "if math.random(12) == 1 then error('slip') end",
    "if math.random() < 0.3 then return math.random(3) > 1 end",
    "if math.random(-3, 3) == 0 then return SUCCESS elseif math.random(9) == 1 then return FAILURE end",
    "if math.random(8) == 1 then self:fail() self:succeed() return true end",
    "if math.random(3) == 1 then bb.flag = not bb.flag end",
    "self.memory.n = (self.memory.n or 0) + 1 print(self.memory.n, ('%.2f'):format(self.elapsed))",
    "if self.elapsed >= 1 then self:Break() end",
    "args.n = (args.n + params.k) % 7 print(self.name, args.n)",
    "params.list[#params.list + 1] = bb.count print(#params.list, params.list[1])",
    "bb.count = (bb.count + 1) % 5 bb.bag['k' .. bb.count], bb.bag[bb.count * 2] = bb.count, false",
    "local keys = {} for key in pairs(bb.bag) do keys[#keys + 1] = key end print(table.concat(keys, ','), (next(bb.bag)))",
    "local t = { 'bb', 'a', 'cc', 'd' } table.sort(t, function(x, y) return #x < #y end) print(table.concat(t), require('aid').roll())",
    "if math.random(3) == 1 then agent:later() end if heard('Done') then return true end",
    "if math.random(9) == 1 then agent:keep(function() self:succeed() end) end",
    "local event = heard('E') print(event and event.count)",
    "if math.random(15) == 1 then return 7 end print(type(bb.item))",
    "if world.fate then agent:meet(world.fate) end",
];
const SCRIPTS: usize = 24;

/// The script of a choice. It picks in any hook or from a callback, and now and then wrongly.
const PICK: &str = "
meta = { params = { { name = 'k', default = 3 } } }
local function pick()
  local draw, count = math.random(12), #self.options
  if draw == 1 then self:choose(count + 1) elseif draw == 2 then return false elseif count == 0 then return true end
  local number = math.random(count)
  if draw > 8 then self:choose(number) elseif draw > 6 then agent:keep(function() self:choose(number) end) end
end
function enter()
  if self.restored then return end
  for _, option in ipairs(self.options) do print(option.id, type(option.value)) end
  return pick()
end
if params.k ~= 1 then update = pick end
trigger = pick
function exit(status) print('picked', status) end";

/// Every third script makes do without `self`, `args` and `params`, and so needs less of a runtime.
fn script(number: usize, random: &mut Rng) -> String {
    let is_plain = number.is_multiple_of(3);
    let needy =
        |deed: &&str| ["self", "args", "params", "require"].iter().any(|word| deed.contains(word));
    let deeds: Vec<_> = DEEDS.into_iter().filter(|deed| !(is_plain && needy(deed))).collect();
    if is_plain {
        let [exit, update, trigger] = [0; 3].map(|_| deeds[random.usize(..deeds.len())]);
        return format!(
            "function update() print('update') {update} {} end\nfunction trigger(event) print(event) {trigger} end\n{}",
            DEEDS[2],
            if random.bool() {
                format!("function exit(status) print(status) {exit} end")
            } else {
                String::new()
            }
        );
    }
    let mut source = "meta = { label = 'Do {k}', params = { { name = 'k', default = 3 }, { name = 'list', default = { 9 } }, { name = 'spot' } } }\n".to_owned();
    if random.u8(..4) == 0 {
        source += "function detect() return bb.count ~= params.k end\n";
    }
    for hook in ["enter", "update", "trigger", "exit"]
        .into_iter()
        .filter(|_| random.u8(..4) > 0)
        .collect::<Vec<_>>()
    {
        let deeds: Vec<_> = (0..3).map(|_| deeds[random.usize(..deeds.len())]).collect();
        let first = if hook == "enter" { "if self.restored then return end" } else { "" };
        source += &format!(
            "function {hook}(what) {first} print('{hook}', type(what) == 'string' and what)\n{}\nend\n",
            deeds.join("\n")
        );
    }
    source
}

/// Gives each node its path as its id, a script, and now and then an expression for a value.
fn dress(node: &mut Value, id: String, inner: &str, random: &mut Rng) {
    let mut expression = |texts: &[&str]| {
        (random.u8(..4) == 0).then(|| json!({ "expr": texts[random.usize(..texts.len())] }))
    };
    for field in ["weight", "times", "seconds"] {
        if let Some(value) = expression(&["bb.count", "bb.count / 2", "args.n - 1", "bb.flag or 2"])
            .filter(|_| !node[field].is_null())
        {
            node[field] = value;
        }
    }
    let (k, n) = (
        expression(&["bb.count", "bb.flag and 1 or nil"]),
        expression(&["args.n + 1", "math.random(4)"]),
    );
    if node["kind"] == "subtree" {
        (node["tree"], node["args"]) = (json!(inner), json!({ "n": n }));
    }
    if node["script"].is_string() || (node["kind"] != "condition" && random.bool()) {
        node["script"] = json!(format!("s{}", random.usize(..SCRIPTS)));
        node["params"] = json!({ "k": k.unwrap_or(json!(random.u8(..3))) });
    }
    let live = |random: &mut Rng| {
        let texts = ["bb.count", "bb.bag", "bb.flag and { 1 } or nil", "bb.count < 4 or bb.no.x"];
        (random.u8(..4) == 0).then(|| json!({ "expr": texts[random.usize(..4)], "live": true }))
    };
    if node["script"].is_string() {
        node["params"]["spot"] = live(random).into();
    }
    if node["kind"] != "condition" && random.u8(..6) == 0 {
        let service = |number| {
            let script = format!("s{}", random.usize(..SCRIPTS));
            let params = json!({ "k": 1, "spot": live(random) });
            json!({ "id": format!("{id}/{number}"), "script": script, "params": params, "every": f64::from(random.u8(..3)) * 0.5 })
        };
        node["services"] = (0..=id.len() % 2).map(service).collect();
    }
    if node["kind"] == "choice" {
        (node["script"], node["params"]) = (json!("pick"), json!({ "k": random.u8(..3) }));
    }
    for (index, child) in
        node.get_mut("children").and_then(Value::as_array_mut).into_iter().flatten().enumerate()
    {
        dress(child, format!("{id}.{index}"), inner, random);
    }
    node["id"] = json!(id);
    cast(node, random);
}

/// How much is likely to happen in a branch. An action counts 8, and each guard above it halves that.
fn liveliness(node: &Value) -> usize {
    let below = node["children"].as_array().into_iter().flatten().map(liveliness).sum::<usize>();
    let whole = below + if node["kind"] == "action" { 8 } else { 0 };
    if node["disabled"] == true { 0 } else { whole / if node["when"] == "" { 1 } else { 2 } }
}

/// As a designer might, between a save and its restore.
fn change(node: &mut Value, random: &mut Rng) {
    let may_lose_one = node["until"] != "some";
    let is_machine = node["kind"] == "states";
    if let Some(children) = node.get_mut("children").and_then(Value::as_array_mut) {
        children.iter_mut().for_each(|child| change(child, random));
        match random.u8(..6) {
            0 if children.len() > 1 && may_lose_one => {
                let gone = children.remove(random.usize(..children.len()));
                if is_machine && random.bool() {
                    children[0]["was"] = json!([gone["id"]]);
                }
            }
            1 => children.reverse(),
            _ => {}
        }
    }
    let id = format!("{}+", node["id"].as_str().unwrap());
    match random.u8(..14) {
        0 => *node = json!({ "id": id, "kind": "timeout", "seconds": 4, "children": [node] }),
        1 => {
            *node = json!({ "id": id, "kind": "parallel", "children": [node, action(&format!("{id}+"), "s0", json!({}))] })
        }
        2 => node["id"] = json!(id),
        3 if node["script"].is_string() => node["params"]["k"] = json!(4),
        4 => node["script"] = json!("s1"),
        5 if node["kind"] != "condition" => {
            node["services"] = json!([{ "id": format!("{id}/"), "script": "s2" }])
        }
        _ => {}
    }
    mend(node);
    if let Some(first) = node.pointer_mut("/children/0") {
        mend(first);
    }
}

/// Removes the transitions to states that are gone.
fn mend(node: &mut Value) {
    let ids = Vec::from_iter(
        node["children"].as_array().into_iter().flatten().map(|child| child["id"].clone()),
    );
    let keep_sound = |ways: Option<&mut Value>| {
        ways.and_then(Value::as_array_mut)
            .map(|ways| ways.retain(|way| way["to"].is_null() || ids.contains(&way["to"])))
    };
    keep_sound(node.get_mut("from_any"));
    node.get_mut("children")
        .and_then(Value::as_array_mut)
        .into_iter()
        .flatten()
        .for_each(|child| _ = keep_sound(child.get_mut("next")));
}

struct Game {
    library: Library,
    trace: Rc<RefCell<Vec<String>>>,
    /// The ticks that are recorded, counted from 0, and where their lines go.
    recorded: Option<(Range<usize>, Lines)>,
}

impl Game {
    fn new(bundle: &pleach::Bundle) -> Self {
        let (library, trace) =
            (Library::load(bundle).unwrap(), Rc::<RefCell<Vec<String>>>::default());
        let (messages, steps) = (trace.clone(), trace.clone());
        library.on_message(move |message| {
            messages.borrow_mut().push(match message {
                Message::Print(text) | Message::Warning(text) => text.to_owned(),
                Message::Error(error) => {
                    // Only this runtime knows the line of a hook that returned nonsense.
                    let line =
                        error.line.filter(|_| !error.message.contains("returned")).unwrap_or(0);
                    format!(
                        "error {} {} {line}",
                        error.node.as_ref().unwrap().id,
                        error.script.as_deref().unwrap_or("-")
                    )
                }
                _ => unreachable!(),
            });
        });
        library.on_step(move |step| {
            steps.borrow_mut().push(match step {
                Step::Enter(node) => format!("step enter {} -", node.id),
                Step::Exit(node, status) => format!("step exit {} {status}", node.id),
                Step::Pass(node, status) => format!("step pass {} {status}", node.id),
                _ => unreachable!(),
            });
        });
        Self { library, trace, recorded: None }
    }

    fn play(&self, tree: &Value, steps: &[Value], spawn: Spawn) -> (String, Save) {
        self.play_at(Level::Off, tree, steps, spawn)
    }

    fn play_at(&self, level: Level, tree: &Value, steps: &[Value], spawn: Spawn) -> (String, Save) {
        let (lua, tickets) = (self.library.lua(), Rc::<RefCell<Vec<Ticket>>>::default());
        let agent: mlua::Table = lua
            .load("{ keep = function(self, callback) self[#self + 1] = callback end }")
            .eval()
            .unwrap();
        let taken = tickets.clone();
        let later = lua.create_function(move |lua, ()| {
            taken.borrow_mut().extend(Ticket::current(lua));
            Ok(())
        });
        agent.set("later", later.unwrap()).unwrap();
        let life = Life::new();
        let own = life.clone();
        let meet = lua.create_function(move |_, (_, fate): (mlua::Value, String)| {
            if fate == "die" {
                own.die()
            } else {
                own.leave()
            }
            Ok(())
        });
        agent.set("meet", meet.unwrap()).unwrap();
        let world = lua.create_table().unwrap();
        let spawn = spawn
            .life(life.clone())
            .world(mlua::Value::Table(world.clone()))
            .agent(mlua::Value::Table(agent.clone()))
            .arg("n", json!(2));
        let mut brain = self.library.spawn(tree.as_str().unwrap(), spawn).unwrap();
        brain.trace(level);
        for (index, step) in steps.iter().enumerate() {
            match &self.recorded {
                Some((ticks, lines)) if index == ticks.start => {
                    self.library.record(Brains::all(), lines.writer())
                }
                Some((ticks, _)) if index == ticks.end => self.library.stop_recording(),
                _ => {}
            }
            ["hour", "day"].iter().for_each(|hand| world.set(*hand, step[hand].as_f64()).unwrap());
            world.set("fate", step["fate"].as_str()).unwrap();
            if step["dies"] == true {
                life.die();
                brain.send("Died", mlua::Nil).unwrap();
            }
            let status = brain.tick(step["dt"].as_f64().unwrap()).unwrap();
            let mut running: Vec<_> = brain.running().map(|node| node.id.clone()).collect();
            running.sort();
            self.trace.borrow_mut().push(format!("tick {status} {}", running.join(",")));
            tickets
                .take()
                .into_iter()
                .for_each(|ticket| brain.send_to(ticket, "Done", mlua::Nil).unwrap());
            while let Some(callback) = agent.pop::<Option<mlua::Function>>().unwrap() {
                self.library.call(&callback, ()).unwrap();
            }
            for count in 1..=step["events"].as_i64().unwrap() {
                brain.send("E", lua.create_table_from([("count", count)]).unwrap()).unwrap();
            }
        }
        let saved = brain.save().unwrap();
        brain.stop().unwrap();
        (self.trace.take().join("|"), saved)
    }
}

#[track_caller]
fn assert_same(found: &str, expected: &str, about: &str) {
    let [found, expected] = [found, expected].map(|trace| trace.split('|').collect::<Vec<_>>());
    let at = found.iter().zip(&expected).take_while(|(a, b)| a == b).count();
    let near = |trace: &[&str]| trace[at.saturating_sub(8)..trace.len().min(at + 3)].join(" | ");
    assert!(
        found == expected,
        "{about}, at step {at}:\n   found {}\nexpected {}",
        near(&found),
        near(&expected)
    );
}

/// Random trees, which are exported once for all the tests.
struct Exported {
    /// The text of each file of the export, and of each case's tree, by its path.
    files: BTreeMap<String, String>,
    cases: Vec<Value>,
}

static EXPORTED: LazyLock<Exported> = LazyLock::new(export_random_trees);
const EXPORT_FILES: [&str; 3] = ["out/bundle.json", "out/bundle.lua", "out/pleach.lua"];

/// A folder with the export, a game that has loaded it, and a case for each tree.
fn random_cases() -> (Folder, Game, Vec<Value>) {
    let folder = Folder::new();
    for path in EXPORT_FILES {
        folder.write(path, &EXPORTED.files[path]);
    }
    let bundle = Bundle::from_json(&EXPORTED.files["out/bundle.json"]).unwrap();
    (folder, Game::new(&bundle), EXPORTED.cases.clone())
}

fn export_random_trees() -> Exported {
    let (folder, mut random, mut runner) = (Folder::new(), Rng::with_seed(6), seeded(1));
    folder
        .script("pick", PICK)
        .script("aid", "return { roll = function() return math.random(100) + bb.count end }");
    (0..SCRIPTS)
        .for_each(|number| _ = folder.script(&format!("s{number}"), &script(number, &mut random)));
    let mut cases = Vec::new();
    for number in 0..CASES {
        let [tree, inner, changed] = ["t", "i", "c"].map(|lead| format!("{lead}{number}"));
        let header = json!({ "loop": number % 4 > 0, "args": { "n": { "default": 1 } }, "blackboard": { "count": { "default": 0 }, "bag": { "default": { "k9": 9 } } } });
        for (name, subtrees) in [(&inner, false), (&tree, true)] {
            // A runtime takes short cuts in a tree that has no arguments.
            let is_bare = subtrees && number % 7 == 0;
            let header =
                with(header.clone(), if is_bare { json!({ "args": {} }) } else { json!({}) });
            let root = std::iter::repeat_with(|| {
                branch(subtrees).new_tree(&mut runner).unwrap().current()
            });
            let mut root = root.take(8).max_by_key(liveliness).unwrap();
            dress(&mut root, name[..1].to_owned(), &inner, &mut random);
            folder.json(
                &format!("trees/{name}.json"),
                &with(tree_file(root.clone()), header.clone()),
            );
            change(&mut root, &mut random);
            folder.json(&format!("trees/{changed}.json"), &with(tree_file(root), header.clone()));
        }
        let steps: Vec<_> = (0..30).map(|step| {
   // Now and then the game's clock has no day.
   let (hours, has_day) = (f64::from(step / 3) * 7.5 + f64::from(step % 3) * 0.3, random.u8(..40) > 0);
   json!({
                "dt": f64::from(random.u8(..4)) * 0.25, "events": random.u8(..6).saturating_sub(3),
                "dies": step == 25 && number % 2 == 0,
                "fate": (step == 24 && number % 3 == 0).then_some(if number % 2 == 0 { "die" } else { "leave" }),
                "hour": hours % 24.0, "day": has_day.then_some(hours as u32 / 24 + 1),
            })
 }).collect();
        cases.push(json!({ "tree": tree, "changed": changed, "seed": random.u64(..1 << 53), "steps": steps, "pause": random.usize(..20) }));
    }
    let game = Game::new(&export(&folder, &[]));
    for case in &mut cases {
        let (before, _, spawn) = halves(case);
        case["saved"] =
            serde_json::from_str(&game.play(&case["tree"], &before, spawn).1.to_json()).unwrap();
    }
    let trees = (0..CASES).map(|number| format!("trees/t{number}.json"));
    let paths = trees.chain(EXPORT_FILES.map(str::to_owned));
    Exported { files: paths.map(|path| (path.clone(), folder.read(&path))).collect(), cases }
}

/// A case's steps before its save and after it, and how its brain starts.
fn halves(case: &Value) -> (Vec<Value>, Vec<Value>, Spawn) {
    let (before, after) =
        case["steps"].as_array().unwrap().split_at(case["pause"].as_u64().unwrap() as usize);
    (before.to_vec(), after.to_vec(), Spawn::new().seed(case["seed"].as_u64().unwrap()))
}

/// What `driver.lua` gives for this job on each version of Lua.
fn drive(folder: &Folder, cases: &[Value], job: &str) -> Vec<(String, String)> {
    let listed: String = cases
        .iter()
        .map(|case| format!("(function() return {} end)(),\n", literal(case)))
        .collect();
    in_every_lua(
        folder,
        &format!(
            "return (function(...)\n{}\nend)({{ {listed} }}, '{job}')",
            include_str!("driver.lua")
        ),
    )
}

#[test]
fn both_runtimes_tell_the_same_events_with_the_same_reasons() {
    let (folder, game, cases) = random_cases();
    let events = Rc::<RefCell<Vec<Event>>>::default();
    let heard = events.clone();
    game.library.on_event(move |event| heard.borrow_mut().push(event.clone()));
    // Rust runs a top level that only defines things once for all brains, so only one that fails is compared.
    let is_compared = |event: &Event| match &event.what {
        What::Call { called: Called::TopLevel { .. } } => false,
        What::Return { called: Called::TopLevel { .. }, answer } => {
            answer.as_ref().is_some_and(|answer| answer.raised)
        }
        _ => true,
    };
    let first_brain = game.library.spawn("t0", Spawn::new()).unwrap().id().0 + 1;
    for case in &cases {
        let (before, after, spawn) = halves(case);
        let saved = Save::from_json(&case["saved"].to_string()).unwrap();
        game.play_at(
            Level::Reasons,
            &case["tree"],
            &[before, after.clone()].concat(),
            spawn.clone(),
        );
        game.play_at(Level::Reasons, &case["changed"], &after, Spawn::new().restore(saved));
        game.play_at(Level::Off, &case["tree"], &after[..1], spawn.clone());
        game.play_at(Level::Calls, &case["tree"], &after[..2], spawn);
    }
    // A library with an `on_step` tells the steps of all its brains.
    let is_off = |event: &Event| (event.brain.0 - first_brain) % 4 == 2;
    let expected = Vec::from_iter(
        events.take().into_iter().filter(|event| is_compared(event) && !is_off(event)),
    );
    for (lua, result) in drive(&folder, &cases, "events") {
        let mut found = result
            .lines()
            .map(|line| serde_json::from_str::<Event>(line).unwrap())
            .filter(is_compared);
        for (index, event) in expected.iter().enumerate() {
            let own = found
                .next()
                .map(|own| Event { brain: BrainId(own.brain.0 - 1 + first_brain), ..own });
            assert_eq!(
                own.as_ref(),
                Some(event),
                "{lua}, after {:#?}",
                &expected[index.saturating_sub(2)..index]
            );
        }
        assert_eq!(found.next(), None);
    }
    let words: BTreeSet<_> =
        expected.iter().map(|event| json!(event)["what"].to_string()).collect();
    assert_eq!(words.len(), 23, "the cases were too dull: {words:?}");
    assert!(expected.iter().any(|event| event.node.caller.is_some()));
}

#[test]
fn random_trees_run_and_restore_alike_in_both_runtimes() {
    let (folder, game, cases) = random_cases();
    let results = drive(&folder, &cases, "traces");
    for (lua, result) in results {
        let (mut steps, mut restored, mut warned) = (0, 0, 0);
        let lines: Vec<&str> = result.split('\n').collect();
        assert_eq!(lines.len(), 12 * CASES);
        let (lines, unwatched) = lines.split_at(6 * CASES);
        for (index, (watched, unwatched)) in lines.iter().zip(unwatched).enumerate() {
            let about = format!("{lua} on {}, with no on_step", cases[index / 6]["tree"]);
            if index % 6 == 1 {
                let [watched, unwatched] =
                    [watched, unwatched].map(|save| serde_json::from_str::<Value>(save).unwrap());
                assert_eq!(unwatched, watched, "{about}");
            } else {
                let rest: Vec<_> =
                    watched.split('|').filter(|line| !line.starts_with("step ")).collect();
                assert_same(unwatched, &rest.join("|"), &about);
            }
        }
        for (case, lines) in cases.iter().zip(lines.chunks(6)) {
            let (before, after, spawn) = halves(case);
            let whole = game.play(&case["tree"], &[&before[..], &after].concat(), spawn).0;
            assert_same(lines[0], &whole, &format!("{lua} on {}", case["tree"]));
            let [own, theirs] =
                [&case["saved"].to_string(), lines[1]].map(|text| Save::from_json(text).unwrap());
            for (tree, lines) in
                [&case["tree"], &case["changed"]].into_iter().zip(lines[2..].chunks(2))
            {
                let [expected, crossed] = [&own, &theirs]
                    .map(|saved| game.play(tree, &after, Spawn::new().restore(saved.clone())).0);
                assert_same(
                    &crossed,
                    &expected,
                    &format!("Rust on {tree}, from the save of {lua}"),
                );
                assert_same(lines[0], &expected, &format!("{lua} on {tree}, from its own save"));
                assert_same(lines[1], &expected, &format!("{lua} on {tree}, from Rust's save"));
                warned += usize::from(expected.contains("has no match"));
            }

            // But for entering its running nodes again, a restored brain goes on as if nothing had happened.
            let running = case["saved"]["nodes"]
                .as_array()
                .into_iter()
                .flatten()
                .filter(|node| node["running"] == true && node["kind"] != "service")
                .count();
            let rest: Vec<&str> = lines[2].split('|').skip(running).collect();
            let mut ticks = 0;
            let tail = whole.split('|').skip_while(|line| {
                let is_before = ticks < before.len();
                ticks += usize::from(line.starts_with("tick "));
                is_before
            });
            assert_same(
                &rest.join("|"),
                &tail.collect::<Vec<_>>().join("|"),
                &format!("{} after a restore", case["tree"]),
            );
            (steps, restored) = (steps + whole.matches("enter ").count(), restored + running);
        }
        assert!(
            steps > 4000 && restored > 100 && warned > 5,
            "the cases were too dull: {steps}, {restored}, {warned}"
        );
    }
}

#[test]
fn both_runtimes_record_the_same_lines_from_any_moment_and_play_on_unchanged() {
    let (folder, plain, cases) = random_cases();
    let mut game = Game::new(&Bundle::from_json(&folder.read("out/bundle.json")).unwrap());
    game.library.keep_recent(Some(Recent::of(Brains::named([""; 0]))));
    let (lines, mut expected) = (Lines::default(), Vec::new());
    for case in &cases {
        let (before, after, spawn) = halves(case);
        game.recorded = Some((before.len()..before.len() + 6, lines.clone()));
        let steps = [before, after].concat();
        let [played, unrecorded] =
            [&game, &plain].map(|game| game.play(&case["tree"], &steps, spawn.clone()).0);
        assert_same(&played, &unrecorded, &format!("{} while it is recorded", case["tree"]));
        expected.extend(lines.0.take().iter().skip(1).map(|line| comparable(line)));
        expected.push(json!(
            Vec::from_iter(played.split('|').filter(|line| !line.starts_with("step "))).join("|")
        ));
    }
    assert!(expected.iter().filter(|line| line["tick"]["steps"].is_array()).count() > 1000);
    for (lua, result) in drive(&folder, &cases, "recording") {
        let found = Vec::from_iter(result.lines().map(comparable));
        for (index, (found, expected_line)) in found.iter().zip(&expected).enumerate() {
            let tree = || {
                let case = expected[..index].iter().filter(|line| line.is_string()).count();
                &EXPORTED.files[&format!("trees/t{case}.json")]
            };
            assert!(found == expected_line, "{lua}:\n{found}\n{expected_line}\n{}", tree());
        }
        assert_eq!(found.len(), expected.len());
    }
}
