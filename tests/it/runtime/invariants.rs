//! What holds for every tree, on random trees and events.

use std::collections::HashMap;

use pleach::tree::{Arity, Field, Mode, Preset};
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;

use super::*;

/// Every hook may do anything. Nodes are told apart by a number that each copy takes.
const WILD: &str = "
    shared.copies = (shared.copies or 0) + 1
    local me = shared.copies .. ' ' .. params.id
    local function act()
      local draw = math.random(20)
      if draw == 1 then error('slip') elseif draw == 2 then self:fail() elseif draw < 5 then bb.flag = not bb.flag end
      if self.options and self.options[1] and draw % 3 == 0 then self:choose(math.random(#self.options)) end
  if draw > 16 then return draw > 17 end
    end
    function enter() print('+ ' .. me) return act() end
    if params.hooks % 2 == 1 then update = act end
    if params.hooks > 1 then trigger = act end
    function exit() print('- ' .. me) act() end";

const TESTS: [&str; 4] = ["bb.flag", "heard('E')", "self.elapsed >= 1", "not bb.flag or bb.no.x"];

/// Gives the children of a node, which have their ids, whatever their parent reads from them.
pub fn cast(node: &mut Value, random: &mut fastrand::Rng) {
    let mut children = node["children"].as_array().cloned().unwrap_or_default();
    let ids = Vec::from_iter(children.iter().map(|child| child["id"].clone()));
    let transitions = |random: &mut fastrand::Rng, endings: &[&str]| -> Value {
        let transition = |random: &mut fastrand::Rng| {
            let target = match random.choice(&ids).filter(|_| random.u8(..6) > 0) {
                Some(id) => json!({ "to": id }),
                None => json!({ "end": if random.bool() { "success" } else { "failure" } }),
            };
            let on = random.choice(endings).filter(|_| random.bool());
            let when =
                if on.is_some() && random.bool() { "" } else { TESTS[random.usize(..TESTS.len())] };
            with(target, json!({ "on": on, "when": when }))
        };
        (0..random.u8(..2 + endings.len() as u8)).map(|_| transition(random)).collect()
    };
    for child in &mut children {
        let pick = |random: &mut fastrand::Rng, values: Value| {
            random.choice(values.as_array().unwrap()).unwrap().clone()
        };
        let role = match node["kind"].as_str().unwrap() {
            "selector" => {
                json!({ "score": pick(random, json!([0, 1, 2, { "expr": "bb.flag and 4 or 0.5" }, { "expr": "bb.count or 1" }])) })
            }
            "schedule" => json!({
                "hours": pick(random, json!([null, [6, 18], ["22:00", "06:20"], [11.5, "14:00"], [0, 12]])),
                "days": pick(random, json!([null, null, [1, 3, 7], [2]])),
                "once": random.u8(..3) == 0,
            }),
            "states" => json!({ "next": transitions(random, &["success", "failure", "end"]) }),
            "choice" => {
                json!({ "option": pick(random, json!([null, "yes", [1], { "expr": "bb.flag or bb.no.x" }])) })
            }
            _ => json!({}),
        };
        *child = with(child.take(), role);
    }
    if node["kind"] == "repeat" && node["times"].is_null() && random.bool() {
        let lists = json!([[1, 2, 3], [], [[0], "b"], { "expr": "bb.flag and { 4, 5 } or nil" }, { "expr": "bb.flag or { 6 }" }]);
        node["each"] = lists[random.usize(..5)].clone();
        node["as"] = json!("item");
    }
    if node["kind"] == "states" {
        node["from_any"] = transitions(random, &[]);
    }
    match children.iter().filter(|child| child["disabled"] != true).count() {
        _ if node["until"] != "some" => {}
        0 => node["until"] = json!("all"),
        enabled => node["need"] = json!(random.usize(1..=enabled)),
    }
    if !children.is_empty() {
        node["children"] = children.into();
    }
}

fn common_fields() -> impl Strategy<Value = Value> {
    let when = select(vec![
        "",
        "",
        "",
        "",
        "",
        "bb.flag",
        "not bb.flag",
        "heard('E')",
        "heard('E') or heard('Died')",
        "bb.flag or bb.no.x",
    ]);
    let rarely = || proptest::bool::weighted(0.12);
    (when, rarely(), rarely(), rarely(), proptest::bool::weighted(0.04), 0..4, proptest::bool::weighted(0.25)).prop_map(|(when, recheck, required, risky, disabled, weight, uninterruptible)| {
        let chance = if risky { json!(0.6) } else { Value::Null };
        json!({ "when": when, "recheck": recheck, "required": required, "chance": chance, "disabled": disabled, "weight": weight, "uninterruptible": uninterruptible })
    })
}

/// Each entry of the palette that takes so many children, in every setting of its own fields.
fn kinds(arity: Arity) -> Vec<Value> {
    let settings = |preset: Preset, field: Field| match field {
        Field::Negate | Field::Resume | Field::Shuffle => vec![json!(false), json!(true)],
        Field::Interrupt => vec![json!(false), json!(preset.mode != Some(Mode::Weighted))],
        Field::Mode => vec![json!(preset.mode)],
        Field::Tree => vec![json!("inner")],
        Field::Args => vec![json!({})],
        Field::Until => preset.kind.spec().untils.iter().map(|(until, _)| json!(until)).collect(),
        Field::Result => vec![json!("success"), json!("failure")],
        Field::Times if !preset.kind.spec().needs.contains(&field) => vec![Value::Null, json!(3)],
        Field::Times | Field::Seconds => vec![json!(2), json!(4)],
        Field::Test => TESTS.map(Value::from).into(),
        Field::Margin if preset.mode == Some(Mode::Utility) => vec![json!(0), json!(1)],
        // These depend on the children, so `cast` sets them.
        Field::Margin | Field::Need | Field::FromAny | Field::Each | Field::As => {
            vec![Value::Null]
        }
        Field::Weight
        | Field::Score
        | Field::Hours
        | Field::Days
        | Field::Once
        | Field::Next
        | Field::Was
        | Field::Option => {
            unreachable!("a role is no kind's own field")
        }
    };
    let variants = |preset: Preset| {
        preset.kind.spec().fields.iter().fold(
            vec![json!({ "kind": preset.kind })],
            |nodes, field| {
                let set = |node: Value| {
                    settings(preset, *field).into_iter().map(move |value| {
                        if value.is_null() {
                            node.clone()
                        } else {
                            with(node.clone(), json!({ field.word(): value }))
                        }
                    })
                };
                nodes.into_iter().flat_map(set).collect()
            },
        )
    };
    // A parent with no settings counts three times, so that it is about as common as the others.
    let weighted = |preset| match variants(preset) {
        nodes if nodes.len() == 1 && arity == Arity::Many => [&nodes[..]; 3].concat(),
        nodes => nodes,
    };
    Preset::all().filter(|preset| preset.kind.arity() == arity).flat_map(weighted).collect()
}

pub fn branch(subtrees: bool) -> impl Strategy<Value = Value> {
    let scripted = |leaf: Value| match leaf["kind"].as_str() {
        Some("action") => Vec::from_iter((0..16).map(|hooks| {
            with(leaf.clone(), json!({ "script": "wild", "params": { "hooks": hooks % 4 } }))
        })),
        Some("condition") => vec![with(leaf.clone(), json!({ "script": "empty" })), leaf],
        Some("subtree") => vec![leaf; 2 * usize::from(subtrees)],
        _ => vec![leaf],
    };
    let leaves = Vec::from_iter(kinds(Arity::None).into_iter().flat_map(scripted));
    let leaf = (select(leaves), common_fields()).prop_map(|(leaf, mut fields)| {
        if leaf["kind"] == "condition" && leaf["script"].is_null() && fields["when"] == "" {
            fields["when"] = json!("bb.flag");
        }
        with(leaf, fields)
    });
    leaf.prop_recursive(5, 40, 4, |child| {
        let (many, one) = (select(kinds(Arity::Many)), select(kinds(Arity::One)));
        let shapes = prop_oneof![2 => (many, vec(child.clone(), 0..5)), 1 => (one, vec(child, 1))];
        (shapes, common_fields()).prop_map(|((kind, children), fields)| {
            with(with(kind, fields), json!({ "children": children }))
        })
    })
}

/// Gives every node that can be entered the wild script, and its path as its id.
pub fn label(node: &mut Value, id: String, kinds: &mut HashMap<String, String>) {
    if node["kind"] != "condition" {
        node["script"] = json!("wild");
        node["params"] =
            json!({ "id": id, "hooks": node["params"]["hooks"].as_u64().unwrap_or(3) });
        if kinds.len() % 7 == 3 {
            let params = json!({ "id": format!("i-service-{id}"), "hooks": 3, "flag": { "expr": "bb.flag", "live": true } });
            node["services"] =
                json!([{ "script": "wild", "params": params, "every": kinds.len() % 3 }]);
        }
    }
    kinds.insert(id.clone(), node["kind"].as_str().unwrap().to_owned());
    for (index, child) in
        node.get_mut("children").and_then(Value::as_array_mut).into_iter().flatten().enumerate()
    {
        label(child, format!("{id}.{index}"), kinds);
    }
    node["id"] = json!(id);
    cast(node, &mut fastrand::Rng::with_seed(kinds.len() as u64));
}

fn play(root: &Value, inner: &Value, events: &[u8], seed: u64) -> Vec<String> {
    let outer = with(tree_file(root.clone()), json!({ "loop": true }));
    play_trees(json!({ "t": outer, "inner": tree_file(inner.clone()) }), events, seed)
}

/// What tree `t` prints in a tick for each of `events`, which gets that many events beyond three.
pub fn play_trees(trees: Value, events: &[u8], seed: u64) -> Vec<String> {
    let mut rig = Rig::load(&bundle(trees, json!({ "wild": WILD, "empty": "" })));
    let world = rig.library.lua().create_table().unwrap();
    rig.brain = rig
        .library
        .spawn("t", Spawn::new().seed(seed).world(mlua::Value::Table(world.clone())))
        .unwrap();
    for (count, hours) in events.iter().zip((0..).step_by(3)) {
        world.set("hour", hours % 24).and(world.set("day", hours / 24 + 1)).unwrap();
        for _ in 3..*count {
            rig.send("E");
        }
        rig.brain.tick(1.0).unwrap();
        rig.printed.borrow_mut().push("tick".to_owned());
    }
    rig.brain.stop().unwrap();
    assert!(
        rig.errors().iter().all(|error| ["slip", "'no'", "must be a list"]
            .iter()
            .any(|words| error.contains(words)))
    );
    rig.printed.take()
}

#[test]
fn random_trees_keep_the_lifecycle() {
    let entered = std::cell::Cell::new(0);
    let cases = (branch(true), branch(false), vec(0u8..6, 40), any::<u64>());
    let outcome = crate::support::seeded(250).run(&cases, |(mut root, mut inner, events, seed)| {
        let mut kinds = HashMap::new();
        label(&mut root, "t".to_owned(), &mut kinds);
        label(&mut inner, "i".to_owned(), &mut kinds);
        let trace = play(&root, &inner, &events, seed);

        let mut running: Vec<(&str, &str)> = Vec::new();
        for line in trace.iter().filter(|line| *line != "tick") {
            let (copy, id) = line[2..].split_once(' ').unwrap();
            let parent_of = |id: &str| id.rsplit_once('.').map(|(parent, _)| parent.to_owned());
            // Ids in the subtree repeat for each use, so only the outer tree's are compared.
            let children_of = |parent: &str| {
                running
                    .iter()
                    .filter(|(_, other)| parent_of(other).as_deref() == Some(parent))
                    .count()
            };
            if line.starts_with('+') {
                prop_assert!(!running.contains(&(copy, id)), "{id} was entered twice");
                if let Some(parent) = parent_of(id).filter(|_| id.starts_with('t')) {
                    prop_assert!(
                        running.iter().any(|(_, other)| *other == parent),
                        "{id} runs without its parent"
                    );
                    prop_assert!(
                        kinds[&parent] == "parallel" || children_of(&parent) == 0,
                        "{id} entered before its sibling exited"
                    );
                }
                running.push((copy, id));
                entered.set(entered.get() + 1);
            } else {
                prop_assert!(running.contains(&(copy, id)), "{id} exited without entering");
                prop_assert!(
                    id.starts_with('i') || children_of(id) == 0,
                    "{id} exited before its children"
                );
                running.retain(|other| *other != (copy, id));
            }
        }
        prop_assert_eq!(running, []);
        prop_assert_eq!(
            &trace,
            &play(&root, &inner, &events, seed),
            "the same seed gave another trace"
        );

        // A recheck that always holds makes every tick walk the tree, with no short cut.
        let walked =
            with(parent("sequence", [root.clone()]), json!({ "recheck": true, "when": "true" }));
        if root["kind"] != "condition" {
            prop_assert_eq!(
                &trace,
                &play(&walked, &inner, &events, seed),
                "a short cut changed the trace"
            );
        }
        Ok(())
    });
    outcome.unwrap();
    assert!(entered.get() > 4000, "the trees were too dull: {} entries", entered.get());
}
