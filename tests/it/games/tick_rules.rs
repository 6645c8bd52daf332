//! The finer rules of a tick, each with its right result, in the Rust runtime and in every Lua.

use pleach::analysis::write::literal;
use pleach::{Library, Life, Message, Spawn};

use super::*;
use crate::runtime::{JOB, bad, busy, condition, job, ok, priority, when};

/// Does what a step says, and ticks. A step is words: `a=true` sets a key, `@9` the hour, `die` tells the brain of
/// its agent's death, `patch` restores it from a save on the tree `patched`, and any other word is an event.
const DRIVER: &str = "local steps = ...
    local printed, world, agent, brain = {}, { hour = 8, day = 1 }, {}, nil
    local function note(text) printed[#printed + 1] = not text:find('is restored on tree') and text or nil end
    local library = require('pleach').load(require('bundle'), { on_print = note, on_warning = note, on_error = error })
    function agent.remove() brain:leave() end
    brain = library:spawn('t', { world = world, agent = agent })
    local ticks = {}
    for index, step in ipairs(steps) do
      for word in step:gmatch('%S+') do
        local key, value = word:match('(%w+)=(%w+)')
        if key then brain.bb[key] = value == 'true'
        elseif word:sub(1, 1) == '@' then world.hour = tonumber(word:sub(2))
        elseif word == 'die' then brain:die()
        elseif word == 'patch' then brain = library:spawn('patched', { world = world, restore = brain:save() })
        else brain:send(word) end
      end
      brain:tick(1)
      ticks[index], printed = table.concat(printed, ' '), {}
    end
    return table.concat(ticks, '|')";

fn in_rust(bundle: &Bundle, steps: &[&str]) -> String {
    let library = Library::load(bundle).unwrap();
    let printed = Rc::<RefCell<Vec<String>>>::default();
    let lines = printed.clone();
    library.on_message(move |message| match message {
        Message::Warning(text) if text.contains("is restored on tree") => {}
        Message::Print(text) | Message::Warning(text) => lines.borrow_mut().push(text.to_owned()),
        other => panic!("{other:?}"),
    });
    let lua = library.lua();
    let life = Life::new();
    let own = life.clone();
    let remove = lua.create_function(move |_, ()| {
        own.leave();
        Ok(())
    });
    let agent = lua.create_table_from([("remove", remove.unwrap())]).unwrap();
    let world = lua.create_table_from([("hour", 8.0), ("day", 1.0)]).unwrap();
    let spawn =
        Spawn::new().agent(mlua::Value::Table(agent)).world(mlua::Value::Table(world.clone()));
    let mut brain = library.spawn("t", spawn.clone().life(life.clone())).unwrap();
    let mut ticks = Vec::new();
    for step in steps {
        for word in step.split_whitespace() {
            match (word, word.split_once(['=', '@'])) {
                (_, Some(("", hour))) => world.set("hour", hour.parse::<f64>().unwrap()).unwrap(),
                (_, Some((key, value))) => brain.bb().set(key, value == "true").unwrap(),
                ("die", _) => life.die(),
                ("patch", _) => {
                    brain = library
                        .spawn("patched", spawn.clone().restore(brain.save().unwrap()))
                        .unwrap()
                }
                (event, _) => brain.send(event, mlua::Nil).unwrap(),
            }
        }
        brain.tick(1.0).unwrap();
        ticks.push(printed.take().join(" "));
    }
    ticks.join("|")
}

/// Plays trees whose actions have their names as their ids. `expected` is what each step prints.
#[track_caller]
fn assert_patched(root: Value, patched: Value, loops: bool, steps: &[&str], expected: &str) {
    let folder = Folder::new();
    let header = json!({ "version": 2, "loop": loops });
    folder.json("trees/t.json", &with(tree_file(root), header.clone()));
    folder.json("trees/patched.json", &with(tree_file(patched), header));
    folder.script("job", JOB).script("leave", "function enter() print('leave') agent:remove() end");
    folder.script(
        "hears",
        "function detect() return heard('Hit') end function enter() print('ouch') end",
    );
    assert_eq!(in_rust(&export(&folder, &[]), steps), expected, "in Rust");
    let program = format!("return (function(...) {DRIVER} end)({})", literal(&json!(steps)));
    assert_in_every_lua(&folder, &program, expected);
}

#[track_caller]
fn assert_plays(root: Value, steps: &[&str], expected: &str) {
    assert_patched(root.clone(), root, false, steps, expected);
}

#[track_caller]
fn assert_loops(root: Value, steps: &[&str], expected: &str) {
    assert_patched(root.clone(), root, true, steps, expected);
}

fn of(kind: &str, fields: Value, children: impl IntoIterator<Item = Value>) -> Value {
    with(parent(kind, children), fields)
}

fn walk_then_hit() -> Value {
    parent("sequence", [busy("walk"), ok("hit")])
}

fn interrupting(children: impl IntoIterator<Item = Value>) -> Value {
    with(priority(children), json!({ "interrupt": true }))
}

fn leads(state: Value, next: Value) -> Value {
    with(state, json!({ "next": next }))
}

#[test]
fn nothing_starts_below_a_node_that_should_stop_it() {
    let rechecked = with(walk_then_hit(), json!({ "when": "not bb.stop", "recheck": true }));
    assert_plays(rechecked, &["", "stop=true walk"], "+walk|-walk:success");
    let timed = of("timeout", json!({ "seconds": 1 }), [walk_then_hit()]);
    assert_plays(timed, &["", "walk"], "+walk|-walk:success");
    let flee = || when(busy("flee"), "bb.stop");
    assert_plays(
        interrupting([flee(), walk_then_hit()]),
        &["", "stop=true walk"],
        "+walk|-walk:success +flee",
    );
    let scored =
        [with(busy("flee"), json!({ "score": { "expr": "bb.stop and 2 or 0" } })), walk_then_hit()];
    let utility = of("selector", json!({ "mode": "utility", "interrupt": true }), scored);
    assert_plays(utility, &["", "stop=true walk"], "+walk|-walk:success +flee");
    let day = || parent("schedule", [flee(), with(walk_then_hit(), json!({ "hours": [8, 9] }))]);
    assert_plays(day(), &["", "@9 walk"], "+walk|-walk:success");
    assert_plays(day(), &["", "stop=true walk"], "+walk|-walk:success +flee");
}

#[test]
fn nodes_still_end_below_a_node_that_should_stop_them() {
    let fight = with(busy("fight"), json!({ "when": "not bb.dead", "recheck": true }));
    let quest = parent("sequence", [fight, ok("pay")]);
    assert_plays(quest, &["", "dead=true fight"], "+fight|-fight:success +pay -pay:success");
}

#[test]
fn a_branch_is_stopped_though_the_reason_has_passed_and_resumes_at_the_node_that_was_due() {
    let calm = json!({ "kind": "sequence", "children": [busy("calm"), action("set", "std/set", json!({ "key": "stop", "value": false }))] });
    let errand = with(walk_then_hit(), json!({ "resume": true }));
    let root = parent("parallel", [interrupting([when(busy("flee"), "bb.stop"), errand]), calm]);
    let expected = "+walk +calm|-walk:success -calm:success +hit -hit:success";
    assert_plays(root, &["", "stop=true walk calm"], expected);
    let rechecked = with(walk_then_hit(), json!({ "when": "not bb.stop", "recheck": true }));
    let calm = parent(
        "sequence",
        [busy("calm"), action("set", "std/set", json!({ "key": "stop", "value": false }))],
    );
    let root = parent("parallel", [priority([rechecked, busy("rest")]), calm]);
    assert_plays(
        root,
        &["", "stop=true walk calm"],
        "+walk +calm|-walk:success -calm:success +rest",
    );
}

#[test]
fn an_event_opens_a_guard_as_often_as_it_came() {
    let by_when = when(ok("ouch"), "heard('Hit')");
    let by_condition = parent("sequence", [condition("heard('Hit')"), ok("ouch")]);
    for branch in [by_when, by_condition] {
        let root = interrupting([branch, busy("idle")]);
        assert_loops(root, &["", "Hit"], "+idle|-idle:aborted +ouch -ouch:success +idle");
    }
    let root = || interrupting([action("ouch", "hears", json!({})), busy("idle")]);
    assert_loops(root(), &["", "Hit"], "+idle|-idle:aborted ouch +idle");
    assert_loops(root(), &["", "Hit Hit", ""], "+idle|-idle:aborted ouch ouch|+idle");
}

#[test]
fn any_state_goes_before_an_ending_but_not_twice_in_a_pass() {
    let hurt = action("hurt", "std/set", json!({ "key": "dead", "value": true }));
    let charge = with(parent("sequence", [job("run", 1, true), hurt]), json!({ "id": "charge" }));
    let states =
        [leads(charge, json!([{ "to": "strike", "on": "success" }])), busy("strike"), busy("dead")];
    let ogre = of("states", json!({ "from_any": [{ "to": "dead", "when": "bb.dead" }] }), states);
    assert_plays(ogre, &["", ""], "+run|-run:success +dead");
    let states = [busy("offer"), leads(ok("abandon"), json!([{ "to": "offer", "on": "end" }]))];
    let quest =
        of("states", json!({ "from_any": [{ "to": "abandon", "when": "heard('Quit')" }] }), states);
    assert_plays(quest, &["", "Quit"], "+offer|-offer:aborted +abandon -abandon:success +offer");
}

#[test]
fn a_state_rests_until_one_of_its_endings_is_true_also_across_a_save() {
    let ways = json!([
        { "to": "wrong", "on": "failure" },
        { "to": "deliver", "on": "success", "when": "bb.open" },
        { "to": "wrong", "when": "bb.open" },
    ]);
    let quest = of(
        "states",
        json!({ "id": "m" }),
        [leads(ok("gather"), ways), busy("deliver"), busy("wrong")],
    );
    assert_plays(quest, &["", "", "patch", "open=true"], "+gather -gather:success|||+deliver");
}

#[test]
fn an_entry_that_fails_is_tried_again_half_an_hour_later() {
    let tried = "+work -work:failure";
    let alone = of("schedule", json!({ "id": "day" }), [bad("work")]);
    assert_plays(
        alone.clone(),
        &["", "@8.2", "patch @8.4", "@8.5", "@8.9"],
        &format!("{tried}|||{tried}|"),
    );
    assert_plays(alone, &["@23.75", "@0", "@0.25", "@0.5"], &format!("{tried}||{tried}|"));
    let day = parent("schedule", [bad("work"), busy("stroll")]);
    let expected = format!("{tried} +stroll||-stroll:aborted {tried} +stroll");
    assert_plays(day, &["", "@8.4", "@8.6"], &expected);
}

#[test]
fn an_agent_who_has_removed_himself_starts_nothing_more() {
    let leave = || action("leave", "leave", json!({}));
    assert_loops(
        parent("sequence", [job("wait", 1, true), leave()]),
        &["", "", ""],
        "+wait|-wait:success leave|",
    );
    assert_plays(parent("sequence", [leave(), ok("more")]), &["", ""], "leave|");
    assert_plays(parent("parallel", [leave(), ok("more")]), &["", ""], "leave|");
}

#[test]
fn the_dead_start_only_what_their_death_sets_off() {
    let fails_on = |name: &str| job(name, -1, false);
    let loot = || when(ok("loot"), "heard('Died')");
    assert_loops(
        priority([fails_on("walk"), ok("gloat")]),
        &["", "die Died walk"],
        "+walk|-walk:failure",
    );
    assert_loops(
        parent("sequence", [job("wait", 1, true), ok("gloat")]),
        &["", "die", "Died"],
        "+wait|-wait:success|",
    );
    let flee = when(busy("flee"), "bb.hurt");
    assert_loops(
        interrupting([flee, busy("walk")]),
        &["", "hurt=true die Died"],
        "+walk|-walk:aborted",
    );
    let looted = "+loot -loot:success";
    assert_loops(
        interrupting([loot(), busy("walk")]),
        &["", "die Died", ""],
        &format!("+walk|-walk:aborted {looted}|"),
    );
    assert_loops(
        priority([loot(), fails_on("walk")]),
        &["", "die Died walk"],
        &format!("+walk|-walk:failure {looted}"),
    );
    let day = parent("schedule", [loot(), busy("work")]);
    assert_plays(day, &["", "die Died"], &format!("+work|-work:aborted {looted}"));
    let dying = parent("sequence", [busy("Died"), job("fall", 1, true), ok("loot")]);
    let expected = format!("+Died +walk|-Died:success +fall -walk:success|-fall:success {looted}");
    assert_plays(
        parent("parallel", [dying, walk_then_hit()]),
        &["", "die Died walk", ""],
        &expected,
    );
}

#[test]
fn a_save_in_a_state_that_is_gone_goes_on_at_its_heir_or_fails_and_never_starts_over() {
    let quest = |last: Value| {
        let pay = leads(ok("pay"), json!([{ "to": last["id"], "on": "success" }]));
        of("states", json!({ "id": "m" }), [pay, last])
    };
    let farewell = with(parent("sequence", [busy("wave")]), json!({ "id": "farewell" }));
    let paid = "+pay -pay:success +wave";
    let heir = with(busy("feast"), json!({ "was": ["other", "farewell"] }));
    assert_patched(
        quest(farewell.clone()),
        quest(heir),
        false,
        &["", "patch"],
        &format!("{paid}|+feast"),
    );
    let warning = "the save stands in state \"farewell\", which tree \"patched\" no longer has, so node \"m\" fails; \
                   list that id in the \"was\" of the state that takes over";
    let expected = format!("{paid}|{warning}|");
    assert_patched(quest(farewell), quest(busy("feast")), false, &["", "patch", ""], &expected);

    let waits = json!([{ "end": "success", "when": "bb.done" }]);
    let wrapped = json!({ "id": "round", "kind": "force", "result": "success", "children": [ok("tip")], "next": waits });
    let expected = "+pay -pay:success +tip -tip:success|".to_string();
    assert_patched(
        quest(leads(ok("tip"), waits)),
        quest(wrapped),
        false,
        &["", "patch"],
        &expected,
    );
}

#[test]
fn what_died_does_not_open_neither_starts_nor_stands_in_the_way() {
    let loot = || when(ok("loot"), "heard('Died')");
    let interrupting = |children: Vec<Value>| {
        of("selector", json!({ "mode": "priority", "interrupt": true }), children)
    };
    let plays = |root: Value, steps: &[&str], expected: &str| {
        assert_patched(root.clone(), root, true, steps, expected)
    };
    let looted = "+walk|-walk:aborted +loot -loot:success|";
    let steps = ["", "hurt=true die Died", ""];

    let flee = || when(ok("flee"), "bb.hurt");
    plays(interrupting(vec![flee(), loot(), busy("walk")]), &steps, looted);
    let no_loot = when(ok("loot"), "heard('Died') and bb.rich");
    plays(interrupting(vec![no_loot, flee(), busy("walk")]), &steps, "+walk|-walk:aborted|");
    let ritual = parent("sequence", [interrupting(vec![loot(), busy("walk")]), ok("ritual")]);
    plays(ritual, &steps, looted);
    let while_alive = with(when(busy("walk"), "not heard('Died')"), json!({ "recheck": true }));
    plays(priority([while_alive, ok("gloat")]), &steps, "+walk|-walk:aborted|");

    let phases = json!({ "from_any": [{ "to": "flee", "when": "bb.hurt" }, { "to": "loot", "when": "heard('Died')" }] });
    let boss = of("states", phases, [busy("walk"), busy("flee"), busy("loot")]);
    plays(boss, &steps, "+walk|-walk:aborted +loot|");

    let fails_on = |name: &str| job(name, -1, false);
    let walks = parent("sequence", [interrupting(vec![loot(), fails_on("walk")])]);
    plays(walks, &["", "die Died walk"], "+walk|-walk:failure +loot -loot:success");
}

#[test]
fn the_dead_stay_dead_across_a_save() {
    let root = parent("sequence", [busy("walk"), ok("hit")]);
    assert_plays(root, &["", "die", "patch walk"], "+walk||+walk -walk:success");
}

#[test]
fn a_save_pays_nothing_twice_after_a_finished_node_is_wrapped() {
    let both = |pay: Value| of("parallel", json!({ "id": "both" }), [pay, busy("walk")]);
    let wrapped = of("force", json!({ "id": "new", "result": "success" }), [ok("pay")]);
    assert_patched(
        both(ok("pay")),
        both(wrapped),
        false,
        &["", "patch"],
        "+pay -pay:success +walk|+walk",
    );
}
