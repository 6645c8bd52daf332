use super::*;

fn versions(source: &str, module: &str) -> Bundle {
    let trees = json!({ "t": with(tree_file(action("n", "s", json!({}))), json!({ "loop": true })), "other": tree_file(busy("other")) });
    bundle(trees, json!({ "s": source, "m": module }))
}

fn script(word: &str) -> String {
    format!(
        "function enter() print('+{word}', bb.kept) end function update() end function exit(s) print('-{word}', s, require('m')) end"
    )
}

#[test]
fn only_brains_that_use_a_changed_file_restart_and_they_exit_under_the_old_code() {
    let mut rig = Rig::load(&versions(&script("old"), "return 1"));
    let mut other = rig.library.spawn("other", Spawn::new()).unwrap();
    other.tick(1.0).unwrap();
    rig.set("kept", 7).tick();
    rig.library
        .reload(&versions(&script("new"), "return 2"), [&mut rig.brain, &mut other])
        .unwrap();
    other.tick(1.0).unwrap();
    assert_eq!(rig.tick(), "-old\taborted\t1 +new\t7");

    rig.library.reload(&versions(&script("new"), "return 2"), [&mut rig.brain]).unwrap();
    assert_eq!(rig.tick(), "");
}

#[test]
fn a_changed_module_restarts_those_who_required_it() {
    let source = "local m = require('m') function enter() print(m) end function update() end";
    let mut rig = Rig::load(&versions(source, "return 1"));
    rig.tick();
    rig.library.reload(&versions(source, "return 2"), [&mut rig.brain]).unwrap();
    assert_eq!(rig.tick(), "2");
}

#[test]
fn a_bundle_with_errors_changes_nothing() {
    let mut rig = Rig::load(&versions(&script("old"), ""));
    rig.tick();
    let refusal = rig.library.reload(&versions("\nfunction (", ""), [&mut rig.brain]).unwrap_err();
    assert!(refusal.to_string().starts_with("lua/s.lua:2:"));
    assert_eq!((rig.tick().as_str(), rig.status()), ("", Status::Running));
}

#[test]
fn reloading_switches_a_spent_script_back_on() {
    let mut rig = Rig::load(&versions("function enter() while true do end end", ""));
    rig.tick();
    assert_eq!(rig.errors().len(), 1);
    rig.library.reload(&versions(&script("new"), ""), [&mut rig.brain]).unwrap();
    assert_eq!(rig.tick(), "+new\tnil");
}
