use super::*;

/// Each child scores the blackboard key of its own name.
fn utility(fields: Value, children: impl IntoIterator<Item = Value>) -> Rig {
    let scored = |child: Value| {
        let score = format!("bb.{} or 0", child["name"].as_str().unwrap());
        with(child, json!({ "score": { "expr": score } }))
    };
    Rig::new(marked(
        "selector",
        with(json!({ "mode": "utility" }), fields),
        children.into_iter().map(scored),
    ))
}

#[test]
fn it_tries_the_highest_score_first_the_leftmost_of_equals_and_never_zero() {
    let mut rig = utility(json!({}), [ok("a"), bad("b"), bad("c"), bad("d")]);
    rig.set("b", 1).set("c", 1).set("d", 2);
    assert_eq!(rig.tick(), "+P +d -d:failure +b -b:failure +c -c:failure -P:failure");
    assert_eq!(utility(json!({}), [ok("a")]).tick(), "+P -P:skipped");
}

#[test]
fn a_child_interrupts_only_when_it_wins_by_more_than_the_margin() {
    let mut rig = utility(json!({ "interrupt": true, "margin": 2 }), [busy("a"), busy("b")]);
    assert_eq!(rig.set("a", 1).tick(), "+P +a");
    assert_eq!(rig.set("b", 3).tick(), "");
    assert_eq!(rig.set("b", 3.5).tick(), "-a:aborted +b");
}

#[test]
fn a_child_that_failed_is_passed_over_until_its_gate_has_closed_and_opened() {
    let mut rig = utility(json!({ "interrupt": true }), [when(bad("a"), "not bb.shut"), busy("b")]);
    assert_eq!(rig.set("a", 9).set("b", 1).ticks(2), "+P +a -a:failure +b|");
    assert_eq!(rig.set("shut", true).tick(), "");
    assert_eq!(rig.set("shut", false).tick(), "-b:aborted +a -a:failure +b");
}

#[test]
fn a_score_that_is_no_number_fails_the_selector() {
    let mut rig = utility(json!({}), [ok("a")]);
    assert_eq!(rig.set("a", "high").tick(), "+P -P:failure");
    assert_one(&rig.errors(), &["score", "number"]);
}
