use pleach::Save;

use super::*;

const TELL: &str = "
    function enter() print('+' .. params.tag) if params.fails == 'enter' then error('slip') end return false end
    function update(dt) print(params.tag .. dt) bb.seen = true if params.fails == 'update' then error('slip') end return true end
    function trigger(event) print(params.tag .. event) self:succeed() end
    function exit(status) print('-' .. params.tag .. ':' .. status) end";

fn service(tag: &str, fields: Value) -> Value {
    with(json!({ "script": "tell", "params": { "tag": tag } }), fields)
}

fn rig(root: Value, loops: bool) -> Rig {
    let tree = with(tree_file(root), json!({ "loop": loops }));
    Rig::load(&bundle(json!({ "t": tree }), json!({ "tell": TELL })))
}

fn served(services: Value, child: Value) -> Value {
    marked("sequence", json!({ "services": services }), [child])
}

#[test]
fn they_start_between_their_node_and_its_children_and_cannot_end_it() {
    let services = json!([service("s", json!({})), service("t", json!({}))]);
    let mut rig = rig(served(services, job("a", 2, true)), false);
    assert_eq!(rig.tick(), "+P +s +t +a");
    assert_eq!(rig.send("E").tick(), "sE tE s1.0 t1.0");
    assert_eq!(Vec::from_iter(rig.brain.running().map(|node| node.label.clone())), ["P", "a"]);
    assert_eq!(rig.tick(), "s1.0 t1.0 -a:success -t:success -s:success -P:success");
}

#[test]
fn an_action_that_ends_as_it_is_entered_starts_none() {
    let services = json!({ "services": [service("s", json!({}))] });
    assert_eq!(rig(with(ok("a"), services.clone()), false).tick(), "+a -a:success");
    assert_eq!(
        rig(with(job("a", 1, true), services), false).ticks(2),
        "+a +s|s1.0 -s:success -a:success"
    );
}

#[test]
fn their_update_comes_before_the_recheck() {
    let root = served(json!([service("s", json!({}))]), busy("a"));
    let mut rig = rig(with(root, json!({ "recheck": true, "when": "not bb.seen" })), false);
    assert_eq!(rig.ticks(2), "+P +s +a|s1.0 -a:aborted -s:aborted -P:aborted");
}

#[test]
fn the_count_is_kept_between_runs_and_in_a_save() {
    let root = served(json!([service("s", json!({ "every": 2.5 }))]), job("a", 2, true));
    let updates =
        |rig: &mut Rig, ticks| Vec::from_iter((0..ticks).map(|_| rig.tick().contains("s3.0")));
    let mut rig = rig(root, true);
    assert_eq!(updates(&mut rig, 6), [false, false, false, true, false, false]);
    let save = Save::from_json(&rig.brain.save().unwrap().to_json()).unwrap();
    rig.brain = rig.library.spawn("t", Spawn::new().restore(save)).unwrap();
    assert_eq!(updates(&mut rig, 2), [true, false]);
}

#[test]
fn an_error_fails_the_node() {
    for (hook, expected) in [
        ("enter", "+P +s -s:failure -P:failure|"),
        ("update", "+P +s +t +a|s1.0 -a:aborted -t:failure -s:failure -P:failure"),
    ] {
        let broken = service("s", json!({ "params": { "tag": "s", "fails": hook } }));
        let mut rig = rig(served(json!([broken, service("t", json!({}))]), busy("a")), false);
        assert_eq!(rig.ticks(2), expected);
        assert_one(&rig.errors(), &["slip"]);
    }
}

#[test]
fn a_run_leaves_them_out_of_its_trace_unless_asked() {
    let services = json!({ "services": [{ "id": "watch", "script": "idle" }] });
    let folder = crate::support::Folder::with_root(with(action("n", "idle", json!({})), services));
    folder.script("idle", "function update() end");
    for (flag, is_told) in [(None, false), (Some("--services"), true)] {
        let trace = folder.path(&format!("{is_told}.jsonl"));
        let words = ["run", "s", "--ticks", "2", "--trace", trace.to_str().unwrap()];
        folder.pleach(&Vec::from_iter(words.into_iter().chain(flag)));
        assert_eq!(std::fs::read_to_string(trace).unwrap().contains("watch"), is_told);
    }
}
