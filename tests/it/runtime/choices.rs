//! Every draw passes one `choose`, where a tool can answer it.

use std::collections::BTreeSet;

use pleach::chance::answering;
use pleach::explore::Playthrough;

use super::*;
use crate::support::Folder;

#[test]
fn with_every_draw_answered_the_seed_decides_nothing() {
    let leaf = |id, fields| with(action(id, "roll", json!({})), fields);
    let root = parent(
        "selector",
        [leaf("a", json!({ "weight": 1 })), leaf("b", json!({ "weight": 3, "chance": 0.9 }))],
    );
    let folder = Folder::with_root(with(root, json!({ "mode": "weighted" })));
    folder.script(
        "roll",
        "function enter()
           print(math.random(), math.random(6), agent:aim({ 9, 9 }).x)
           agent:talk_to(agent, {}, { 'yes', 'no', 'maybe' })
           if math.random(2) == 2 and agent.name == 'a#1' then agent:wander() else agent:stumble_to({ 2.5, 0.5 }) end
         end
         function trigger() end",
    );
    folder.scene(json!({
        "map": { "rows": [".#...", ".#...", "....."] },
        "answers": "random",
        "agents": [{ "name": "a", "count": 2, "trees": ["t"], "at": [0.5, 0.5], "aim_error": 20 }],
        "events": [{ "event": "Rain", "between": ["08:00", "08:10"], "chance": 0.7 }],
    }));
    let play = |seed| {
        let mut play = Playthrough::new(&folder.project(), "s", seed).unwrap();
        (0..60).for_each(|_| play.step().unwrap());
        play.simulation.record_finals();
        play.take_records()
    };
    let asked = Rc::<RefCell<BTreeSet<String>>>::default();
    let [first, second] = [1, 2].map(|seed| {
        let asked = asked.clone();
        let answer = move |choice: pleach::chance::Choice, _| {
            asked.borrow_mut().insert(format!("{choice:?}"));
            0.6
        };
        answering(answer, || play(seed))
    });
    assert_eq!(first, second);
    assert_ne!(play(1), play(2));
    for choice in [
        "Weighted([1.0, 3.0])",
        "Chance(0.9)",
        "Chance(0.7)",
        "OneOf(6.0)",
        r#"Answer { options: ["yes", "no", "maybe"], between: [0, 0] }"#,
        "Fraction",
    ] {
        assert!(asked.borrow().contains(choice), "{choice} is not in {asked:?}");
    }
}
