use super::*;

fn firm(node: Value) -> Value {
    with(node, json!({ "uninterruptible": true }))
}

fn interrupting(children: impl IntoIterator<Item = Value>) -> Value {
    with(priority(children), json!({ "interrupt": true }))
}

/// A wind-up of three updates, and a strike after it.
fn attack() -> Value {
    parent("sequence", [firm(job("windup", 3, true)), busy("strike")])
}

fn rechecked(test: &str, child: Value) -> Value {
    marked("sequence", json!({ "recheck": true, "when": test }), [child])
}

#[test]
fn an_interrupt_waits_for_its_end_and_then_goes_before_what_follows() {
    let mut rig = Rig::new(interrupting([when(busy("flee"), "bb.afraid"), attack()]));
    assert_eq!(rig.tick(), "+windup");
    assert_eq!(rig.set("afraid", true).ticks(3), "||-windup:success +flee");
}

#[test]
fn an_interrupt_acts_even_if_its_selector_would_have_ended() {
    let mut rig =
        Rig::new(interrupting([when(busy("flee"), "bb.afraid"), firm(job("a", 1, true))]));
    rig.tick();
    assert_eq!(rig.set("afraid", true).tick(), "-a:success +flee");
}

#[test]
fn a_reason_that_has_passed_and_an_earlier_event_are_forgotten() {
    let higher = when(busy("flee"), "bb.afraid or heard('Hit')");
    let mut rig = Rig::new(interrupting([higher, attack()]));
    rig.tick();
    rig.set("afraid", true).send("Hit").tick();
    assert_eq!(rig.set("afraid", false).ticks(2), "|-windup:success +strike");
}

#[test]
fn an_end_by_an_event_lets_the_interrupt_act_in_that_tick() {
    let mut rig = Rig::new(interrupting([when(busy("flee"), "heard('Hit')"), attack()]));
    rig.tick();
    assert_eq!(rig.send("windup").send("Hit").tick(), "-windup:success +flee");
}

#[test]
fn the_nodes_inside_it_and_beside_it_go_on_meanwhile() {
    let steps = |a, b| parent("sequence", [job(a, 1, true), job(b, 1, true)]);
    let both = parent("parallel", [steps("x", "y"), firm(steps("a", "b"))]);
    let mut rig = Rig::new(rechecked("not bb.lost", parent("sequence", [both, busy("next")])));
    rig.tick();
    assert_eq!(
        rig.set("lost", true).ticks(2),
        "-x:success +y -a:success +b|-y:success -b:success -P:aborted"
    );
    assert_eq!(rig.status(), Status::Failure);
}

#[test]
fn of_those_that_said_yes_the_highest_acts_once_the_last_has_ended() {
    let both = parent("parallel", [firm(job("a", 1, true)), firm(job("b", 2, true))]);
    let inner = interrupting([when(busy("low"), "bb.go"), parent("sequence", [both, busy("c")])]);
    let mut rig = Rig::new(interrupting([when(busy("high"), "bb.go"), inner]));
    rig.tick();
    assert_eq!(rig.set("go", true).ticks(2), "-a:success|-b:success +high");
}

#[test]
fn a_transition_that_was_held_off_goes_before_the_ending() {
    let next =
        json!({ "next": [{ "on": "success", "to": "rest" }, { "when": "bb.go", "to": "run" }] });
    let states = [with(firm(job("a", 2, true)), next), busy("rest"), busy("run")];
    for (go, expected) in [(true, "|-a:success +run"), (false, "|-a:success +rest")] {
        let mut rig = Rig::new(parent("states", states.clone()));
        rig.tick();
        assert_eq!(rig.set("go", go).ticks(2), expected);
    }
}

#[test]
fn a_schedule_and_a_utility_selector_wait_too() {
    let score = |node, score: &str| with(node, json!({ "score": { "expr": score } }));
    let needs = [score(busy("eat"), "bb.go and 2 or 0"), score(attack(), "1")];
    let mut rig =
        Rig::new(marked("selector", json!({ "mode": "utility", "interrupt": true }), needs));
    rig.tick();
    assert_eq!(rig.set("go", true).ticks(3), "||-windup:success +eat");

    let day = parent("schedule", [with(attack(), json!({ "hours": [8, 9] })), busy("sleep")]);
    let mut rig = Rig::new(day);
    let world = rig.library.lua().create_table_from([("hour", 8)]).unwrap();
    rig.brain =
        rig.library.spawn("t", Spawn::new().world(mlua::Value::Table(world.clone()))).unwrap();
    rig.tick();
    world.set("hour", 10).unwrap();
    assert_eq!(rig.ticks(3), "||-windup:success +sleep");
}

#[test]
fn its_own_recheck_a_timeout_a_parallel_an_error_and_a_stop_abort_it() {
    let own = with(firm(busy("a")), json!({ "recheck": true, "when": "not bb.go" }));
    let timeout = with(parent("timeout", [firm(busy("a"))]), json!({ "seconds": 1 }));
    let race =
        with(parent("parallel", [job("b", 1, true), firm(busy("a"))]), json!({ "until": "first" }));
    let broken = rechecked("not bb.go or bb.no.x", firm(busy("a")));
    for (root, errors) in [(own, false), (timeout, false), (race, false), (broken, true)] {
        let mut rig = Rig::new(root);
        rig.tick();
        assert!(rig.set("go", true).tick().contains("-a:aborted"));
        assert_eq!(!rig.errors().is_empty(), errors);
    }
    let mut rig = Rig::new(attack());
    rig.tick();
    rig.brain.stop().unwrap();
    assert_eq!(rig.printed(), "-windup:aborted");
}

#[test]
fn a_tick_that_brings_death_ignores_it() {
    let mut rig = Rig::new(interrupting([when(busy("fall"), "heard('Died')"), attack()]));
    rig.tick();
    assert_eq!(rig.send("Died").tick(), "-windup:aborted +fall");
}
