use super::*;

fn awaits(test: &str) -> Value {
    json!({ "kind": "await", "test": test })
}

#[test]
fn it_succeeds_at_once_or_in_the_first_pass_in_which_its_test_holds() {
    assert_eq!(once(awaits("true")).1, Status::Success);
    let mut rig = Rig::new(parent("sequence", [awaits("bb.go"), ok("a")]));
    assert_eq!(rig.ticks(2), "|");
    assert_eq!(rig.set("go", true).tick(), "+a -a:success");
}

#[test]
fn each_event_is_heard_by_one_await_and_none_is_lost() {
    let bell = || awaits("heard('Bell')");
    let mut rig = Rig::new(parent("sequence", [bell(), ok("a"), bell(), ok("b"), bell(), ok("c")]));
    rig.tick();
    assert_eq!(rig.send("Bell").send("Bell").ticks(2), "+a -a:success +b -b:success|");
    assert_eq!(rig.send("Bell").tick(), "+c -c:success");
}

#[test]
fn an_error_in_its_test_fails_it() {
    let mut rig = Rig::new(awaits("bb.gold > 1"));
    rig.tick();
    assert_eq!(rig.status(), Status::Failure);
    assert_one(&rig.errors(), &["compare"]);
}
