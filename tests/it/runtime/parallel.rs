use super::*;

fn run(until: &str, children: impl IntoIterator<Item = Value>, ticks: usize) -> String {
    Rig::new(marked("parallel", json!({ "until": until }), children)).ticks(ticks)
}

#[test]
fn all_runs_side_by_side_and_fails_at_the_first_failure() {
    assert_eq!(
        run("all", [job("a", 2, true), closed("x"), job("b", 1, true)], 3),
        "+P +a +b|-b:success|-a:success -P:success"
    );
    assert_eq!(
        run("all", [busy("a"), job("b", 1, false), busy("c")], 2),
        "+P +a +b +c|-b:failure -a:aborted -c:aborted -P:failure"
    );
}

#[test]
fn any_succeeds_at_the_first_success_and_fails_when_all_have_ended() {
    assert_eq!(
        run("any", [bad("a"), busy("b"), job("c", 1, true)], 2),
        "+P +a -a:failure +b +c|-c:success -b:aborted -P:success"
    );
    assert_eq!(
        run("any", [bad("a"), job("b", 1, false)], 2),
        "+P +a -a:failure +b|-b:failure -P:failure"
    );
}

#[test]
fn first_ends_as_its_first_child_to_end_and_never_tries_the_rest() {
    assert_eq!(
        run("first", [closed("x"), busy("a"), bad("b"), ok("c")], 1),
        "+P +a +b -b:failure -a:aborted -P:failure"
    );
}

#[test]
fn with_every_child_skipped_so_is_it() {
    for until in ["all", "any", "first"] {
        assert_eq!(run(until, [closed("a"), closed("b")], 1), "+P -P:skipped");
    }
}

#[test]
fn some_is_decided_as_soon_as_enough_have_succeeded_or_too_few_are_left() {
    let two_of = |children: [Value; 3]| {
        Rig::new(marked("parallel", json!({ "until": "some", "need": 2 }), children)).ticks(2)
    };
    assert_eq!(
        two_of([ok("a"), busy("b"), job("c", 1, true)]),
        "+P +a -a:success +b +c|-c:success -b:aborted -P:success"
    );
    assert_eq!(two_of([bad("a"), closed("b"), ok("c")]), "+P +a -a:failure -P:failure|");
    assert_eq!(two_of([closed("a"), closed("b"), closed("c")]), "+P -P:failure|");
}
