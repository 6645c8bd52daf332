use super::*;

fn state(node: Value, next: Value) -> Value {
    with(node, json!({ "next": next }))
}

fn machine(from_any: Value, states: impl IntoIterator<Item = Value>) -> Rig {
    Rig::new(marked("states", json!({ "from_any": from_any }), states))
}

#[test]
fn an_ending_leads_on_at_once_and_with_none_the_machine_ends_as_its_state_did() {
    let first = state(ok("a"), json!([{ "to": "b", "on": "failure" }, { "to": "c", "on": "end" }]));
    assert_eq!(
        machine(json!([]), [first, ok("b"), bad("c")]).tick(),
        "+P +a -a:success +c -c:failure -P:failure"
    );
    assert_eq!(machine(json!([]), []).tick(), "+P -P:skipped");
}

#[test]
fn a_watch_aborts_its_state_and_one_from_any_state_goes_first() {
    let watches = || {
        [
            state(busy("a"), json!([{ "to": "b", "when": "bb.go" }])),
            busy("b"),
            state(busy("c"), json!([{ "end": "failure", "when": "bb.stop" }])),
        ]
    };
    let mut rig = machine(json!([{ "to": "c", "when": "bb.hurt" }]), watches());
    assert_eq!(rig.tick(), "+P +a");
    assert_eq!(rig.set("go", true).set("hurt", true).ticks(2), "-a:aborted +c|");
    assert_eq!(rig.set("stop", true).tick(), "-c:aborted -P:failure");
}

#[test]
fn a_state_with_watches_rests_when_it_has_ended() {
    let mut rig = machine(
        json!([]),
        [state(ok("a"), json!([{ "to": "b", "when": "heard('Bell')" }])), ok("b")],
    );
    assert_eq!(rig.ticks(2), "+P +a -a:success|");
    assert_eq!(rig.send("Bell").tick(), "+b -b:success -P:success");
}

#[test]
fn a_state_is_tried_once_in_a_pass_so_a_ring_cannot_hang() {
    let to = |name, next| state(ok(name), json!([{ "to": next, "on": "end" }]));
    assert_eq!(
        machine(json!([]), [to("a", "b"), to("b", "a")]).ticks(2),
        "+P +a -a:success +b -b:success|+a -a:success +b -b:success"
    );
}

#[test]
fn a_state_is_never_skipped() {
    assert_eq!(machine(json!([]), [closed("a")]).tick(), "+P -P:failure");
    assert_eq!(machine(json!([]), [parent("sequence", [])]).tick(), "+P -P:success");
}
