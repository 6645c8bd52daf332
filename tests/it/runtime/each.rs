use pleach::Save;

use super::*;

fn each(list: Value, fields: Value, child: Value) -> Value {
    with(with(parent("repeat", [child]), json!({ "each": list, "as": "item" })), fields)
}

/// Prints the item. It is skipped for 0, fails for an odd one, and succeeds for an even one.
fn judge() -> Value {
    when(parent("sequence", [condition("print(bb.item) or bb.item % 2 == 0")]), "bb.item ~= 0")
}

#[test]
fn rounds_follow_at_once_and_it_ends_as_the_last_that_was_not_skipped() {
    for (list, until, printed, status) in [
        (json!([1, 2, 0]), Value::Null, "1 2", Status::Success),
        (json!([2, 0, 3]), Value::Null, "2 3", Status::Failure),
        (json!([0, 0]), Value::Null, "", Status::Skipped),
        (json!([1, 2, 3]), json!("success"), "1 2", Status::Success),
        (json!([2, 3, 4]), json!("failure"), "2 3", Status::Failure),
    ] {
        assert_eq!(once(each(list, json!({ "until": until }), judge())), (printed.into(), status));
    }
}

#[test]
fn nil_and_an_empty_list_close_the_guard_and_anything_else_is_an_error() {
    let marked = json!({ "name": "P", "script": "mark" });
    for list in ["nil", "{}"] {
        let root = each(json!({ "expr": list }), marked.clone(), ok("a"));
        assert_eq!(once(root), (String::new(), Status::Skipped));
    }
    for list in ["3", "'abc'", "false", "{ x = 1 }", "{ 1, nil, 3 }"] {
        let mut rig = Rig::new(each(json!({ "expr": list }), marked.clone(), ok("a")));
        assert_eq!((rig.tick(), rig.status()), (String::new(), Status::Failure));
        assert_one(&rig.errors(), &["each must be a list"]);
    }
}

#[test]
fn it_goes_through_a_copy_and_a_save_keeps_its_place() {
    let step = parent("sequence", [condition("print(bb.item) or true"), job("a", 1, true)]);
    let mut rig = Rig::new(each(json!({ "expr": "bb.list" }), json!({}), step));
    let list = rig.library.lua().create_sequence_from([7, 8, 9]).unwrap();
    assert_eq!(rig.set("list", &list).tick(), "7 +a");
    list.clear().unwrap();
    assert_eq!(rig.tick(), "-a:success 8 +a");
    let save = Save::from_json(&rig.brain.save().unwrap().to_json()).unwrap();
    rig.brain = rig.library.spawn("t", Spawn::new().restore(save)).unwrap();
    assert_eq!(rig.ticks(2), "+a -a:success 9 +a|-a:success");
}

#[test]
fn lists_within_lists_cannot_keep_a_tick_going_for_ever() {
    let list = json!(Vec::from_iter(0..1000));
    let nest = |child| each(list.clone(), json!({ "until": "failure" }), child);
    let mut rig = Rig::new(nest(nest(nest(nest(condition("true"))))));
    rig.tick();
    assert_eq!(rig.status(), Status::Failure);
    assert_one(&rig.errors(), &["more than 100000 rounds"]);
}
