use pleach::Save;

use super::*;

const ASK: &str = "
function enter()
  for _, option in ipairs(self.options or {}) do print(option.id .. '=' .. option.value) end
end
function trigger(event) self:choose(tonumber(event)) end
function exit(status) print('-ask:' .. status) end";

fn question() -> Rig {
    let answers = [
        (closed("a"), json!("A")),
        (busy("b"), json!("B")),
        (bad("c"), json!({ "expr": "1 + 1" })),
    ];
    let answers = answers.map(|(node, option)| with(node, json!({ "option": option })));
    Rig::scripted(
        with(parent("choice", answers), json!({ "script": "ask" })),
        json!({ "ask": ASK }),
    )
}

#[test]
fn it_offers_the_children_that_can_run_and_ends_as_the_one_that_is_picked() {
    let mut rig = question();
    assert_eq!(rig.tick(), "b=B c=2");
    assert_eq!(rig.send("2").tick(), "+c -c:failure -ask:failure");
}

#[test]
fn picking_what_was_not_offered_is_an_error() {
    let mut rig = question();
    rig.tick();
    assert_eq!(rig.send("3").tick(), "-ask:failure");
    assert_one(&rig.errors(), &["choose"]);
}

#[test]
fn a_restored_choice_that_had_chosen_does_not_ask_again() {
    let mut rig = question();
    rig.tick();
    assert_eq!(rig.send("1").tick(), "+b");
    let saved = Save::from_json(&rig.brain.save().unwrap().to_json()).unwrap();
    let mut rig = question();
    rig.brain = rig.library.spawn("t", Spawn::new().restore(saved)).unwrap();
    assert_eq!(rig.send("2").tick(), "+b");
    assert_eq!(rig.send("b").tick(), "-b:success -ask:success");
}
