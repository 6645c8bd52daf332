use super::*;

fn during(node: Value, hours: Value) -> Value {
    with(node, json!({ "hours": hours }))
}

/// What a schedule prints in one tick at each of these days and hours.
fn play(entries: impl IntoIterator<Item = Value>, times: &[(u32, f64)]) -> String {
    let mut rig = Rig::new(parent("schedule", entries));
    let world = rig.library.lua().create_table().unwrap();
    rig.brain =
        rig.library.spawn("t", Spawn::new().world(mlua::Value::Table(world.clone()))).unwrap();
    let tick = |&(day, hour): &(u32, f64)| {
        world.set("day", day).and_then(|()| world.set("hour", hour)).unwrap();
        rig.tick()
    };
    Vec::from_iter(times.iter().map(tick)).join("|")
}

#[test]
fn the_first_entry_that_fits_the_hour_runs_and_its_end_is_not_in_it() {
    let entries =
        [during(busy("lunch"), json!(["12:00", "12:30"])), during(busy("shop"), json!([8, 18]))];
    assert_eq!(
        play(entries, &[(1, 7.9), (1, 8.0), (1, 12.0), (1, 12.5), (1, 18.0)]),
        "|+shop|-shop:aborted +lunch|-lunch:aborted +shop|-shop:aborted"
    );
}

#[test]
fn a_stretch_that_crosses_midnight_belongs_to_the_day_on_which_it_begins() {
    let feast = with(during(busy("feast"), json!([22, 2])), json!({ "days": [7] }));
    assert_eq!(
        play([feast], &[(1, 1.0), (1, 23.0), (7, 1.0), (7, 23.0), (8, 1.9), (8, 2.0)]),
        "+feast|-feast:aborted||+feast||-feast:aborted"
    );
}

#[test]
fn an_entry_with_once_is_done_for_its_stretch() {
    let bell = with(during(ok("bell"), json!([9, 10])), json!({ "once": true }));
    assert_eq!(
        play([bell, busy("idle")], &[(1, 9.0), (1, 9.5), (2, 9.5)]),
        "+bell -bell:success +idle||-idle:aborted +bell -bell:success +idle"
    );
}

#[test]
fn an_entry_that_fails_is_left_alone_for_half_an_hour_and_outside_its_hours() {
    assert_eq!(
        play(
            [during(bad("fish"), json!([9, 10])), busy("idle")],
            &[(1, 9.0), (1, 9.4), (1, 11.0), (2, 9.0)]
        ),
        "+fish -fish:failure +idle|||-idle:aborted +fish -fish:failure +idle"
    );
}

#[test]
fn a_world_with_no_clock_fails_the_schedule_and_says_so() {
    let mut rig = Rig::new(parent("schedule", [busy("a")]));
    assert_eq!((rig.tick().as_str(), rig.status()), ("", Status::Failure));
    assert_one(&rig.errors(), &["clock"]);
}
