use super::*;

const TELL: &str = "
    meta = { params = { { name = 'a', default = 0 }, { name = 'b' } } }
    function trigger(event, data) print(event .. ':' .. data.name, params.a, type(params.b)) return bb.ends end
    function update() print('update') end";

fn rig(a: &str, b: &str) -> Rig {
    let params = json!({ "a": { "expr": a, "live": true }, "b": { "expr": b, "live": true } });
    let mut rig = Rig::scripted(action("n", "tell", params), json!({ "tell": TELL }));
    rig.tick();
    rig
}

#[test]
fn each_change_is_told_once_all_are_new_and_before_the_update() {
    let mut rig = rig("bb.a", "bb.b");
    assert_eq!(rig.tick(), "update");
    assert_eq!(
        rig.set("b", "x").set("a", 2).tick(),
        "ParamChanged:a\t2\tstring ParamChanged:b\t2\tstring update"
    );
    assert_eq!(rig.set("a", mlua::Nil).set("ends", true).tick(), "ParamChanged:a\t0\tstring");
    assert_eq!(rig.status(), Status::Success);
}

#[test]
fn tables_are_compared_by_their_contents() {
    let mut rig = rig("0 / 0", "bb.spot or { x = 1, path = { 2 } }");
    assert_eq!(rig.tick(), "update", "a new table with the same contents is no change");
    let looped = "local spot = { path = {} } spot.path[1] = spot return spot";
    let spot: mlua::Table = rig.library.lua().load(looped).eval().unwrap();
    assert!(rig.set("spot", &spot).tick().starts_with("ParamChanged:b"));
    assert_eq!(rig.tick(), "update");
    spot.set("x", 5).unwrap();
    assert!(rig.tick().starts_with("ParamChanged:b"), "the same table has changed");
}

#[test]
fn an_error_fails_the_node() {
    let mut rig = rig("bb.broken and bb.no.x", "1");
    assert_eq!(rig.set("broken", true).tick(), "");
    assert_eq!(rig.status(), Status::Failure);
    assert_one(&rig.errors(), &["parameter \"a\""]);
}
