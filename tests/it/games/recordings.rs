//! What a game records, and what `pleach show` makes of it.

use pleach::{Brains, Library, Recent};

use super::*;

/// Ann and Robert tick 40 times, from the first in view of the recording. In the tenth Ann is given gold.
fn recordings(folder: &Folder, only: Option<&str>) -> Vec<(String, String)> {
    let (library, lines) = (Library::load(&export(folder, &[])).unwrap(), Lines::default());
    let mut brains = spawn_guards(&library, ["ann", "robert"]);
    library.record(only.map_or(Brains::all(), |name| Brains::named([name])), lines.writer());
    for tick in 1..=40 {
        if tick == 10 {
            brains[0].bb().set("gold", 7).unwrap();
        }
        brains.iter_mut().for_each(|brain| _ = brain.tick(0.5).unwrap());
    }
    let options = only.map_or("nil".to_owned(), |name| format!("{{ only = {{ '{name}' }} }}"));
    let game = format!(
        "{GUARD_HOST} local library, lines = require('pleach').load(require('bundle')), {{}}
        local ann, robert = library:spawn('t', {{ agent = person(3), name = 'ann' }}), library:spawn('t', {{ agent = person(6), name = 'robert' }})
        library:record(function(line) lines[#lines + 1] = line .. '\\n' end, {options})
        for tick = 1, 40 do
          if tick == 10 then ann.bb.gold = 7 end
          ann:tick(0.5) robert:tick(0.5)
        end
        return table.concat(lines)"
    );
    [vec![("Rust".to_owned(), lines.text())], in_every_lua(folder, &game)].concat()
}

/// In a folder that holds no project.
fn show(text: impl AsRef<[u8]>, flags: &[&str]) -> Output {
    Folder::new().write("r.jsonl", text).pleach(&[&["show", "r.jsonl"], flags].concat())
}

fn lines_of(output: &Output) -> Vec<&str> {
    assert_eq!((output.code, &*output.err), (0, ""));
    output.out.lines().collect()
}

#[test]
fn a_recording_names_the_event_that_the_host_never_sent() {
    for (_, text) in recordings(&guard(), None) {
        let shown = show(text, &[]);
        let fault = [
            "robert",
            "still at “Walk”, since tick 1",
            "MoveFinish",
            "which the game has not sent",
        ];
        assert_one(&lines_of(&shown), &fault);
        assert_one(&lines_of(&shown), &["MoveFinish"]);
    }
}

#[test]
fn why_gives_the_values_that_a_guard_read_and_who_wrote_them() {
    let shown = Vec::from_iter(
        recordings(&guard(), None).iter().map(|(_, text)| show(text, &["--agent", "ann", "--why"])),
    );
    let lines = lines_of(&shown[0]);
    assert_one(&lines, &["2  ann", "Drink", "was false: gold was 3"]);
    assert_one(&lines, &["gold is 3 (", "Pay"]);
    assert_one(&lines, &["10", "gold is 7 (", "game"]);
    assert!(!shown[0].out.contains("robert"));
    shown.iter().for_each(|other| assert_eq!(other.out, shown[0].out));
}

#[test]
fn only_the_chosen_brains_are_recorded() {
    for (_, text) in recordings(&guard(), Some("robert")) {
        assert!(!text.contains("\"ann\"") && show(&text, &[]).out.contains("robert"));
        assert_one(
            &[show(&text, &["--agent", "robrt"]).err],
            &["no brain named \"robrt\"", "robert"],
        );
    }
}

#[test]
fn a_recording_opens_up_to_its_last_whole_line_and_damage_is_named() {
    let text = recordings(&guard(), None).remove(0).1;
    let cut = show(&text[..text.rfind("{\"tick").unwrap() + 9], &[]);
    assert!(cut.code == 0 && cut.out.contains("Drink") && cut.err.contains("cut short"));
    let saved_on_windows = format!("\u{feff}{}", text.replace('\n', "\r\n"));
    assert_eq!(show(saved_on_windows, &[]).out, show(&text, &[]).out);
    for (damaged, words) in [
        (text.replacen("{\"frame\":2}", "{\"frame\":", 1), "EOF"),
        (text.replacen("{\"frame\":3}", "{\"frame\":1}", 1), "frame 1 cannot follow frame 2"),
        (text.replace("[\"walk\"]", "[\"run\"]"), "no node \"run\""),
        (text.replacen("\"version\":1", "\"version\":9", 1), "version 9"),
        (text.repeat(2), "another recording begins here"),
        (String::new(), "empty"),
    ] {
        let shown = show(damaged, &[]);
        assert_ne!(shown.code, 0);
        assert_one(&[shown.err], &["r.jsonl:", words]);
    }
}

#[test]
fn the_recent_past_is_kept_within_its_seconds_and_its_bytes() {
    let folder = Folder::with_root(action("n", "count", json!({})));
    let bundle =
        export(folder.script("count", "function update() bb.n = (bb.n or 0) + 1 end"), &[]);
    for (bytes, ticks) in [(1 << 20, 600..=702), (20_000, 30..=120)] {
        let (library, lines) = (Library::load(&bundle).unwrap(), Lines::default());
        library.keep_recent(Some(Recent::of(Brains::all()).bytes(bytes)));
        let mut brain = library.spawn("t", pleach::Spawn::new()).unwrap();
        (0..3000).for_each(|_| _ = brain.tick(0.1).unwrap());
        library.write_recent(lines.writer());
        let game = format!(
            "local library, lines = require('pleach').load(require('bundle')), {{}}
            library:keep_recent({{ bytes = {bytes} }})
            local brain = library:spawn('t')
            for _ = 1, 3000 do brain:tick(0.1) end
            library:write_recent(function(line) lines[#lines + 1] = line .. '\\n' end)
            return table.concat(lines)"
        );
        for (_, text) in
            in_every_lua(&folder, &game).into_iter().chain([(String::new(), lines.text())])
        {
            let kept = text.matches("{\"tick\":").count();
            assert!(
                ticks.contains(&kept) && text.split_once('\n').unwrap().1.len() <= bytes,
                "{kept}"
            );
            assert_one(&lines_of(&show(text, &["--why"])), &["3000", "n is 2999"]);
        }
    }
}

#[test]
fn a_recording_of_version_1_opens() {
    let shown = pleach_in(repository(), &["show", "tests/fixtures/v1/recording.jsonl", "--why"]);
    assert_one(&lines_of(&shown), &["ann", "Walk (broken off)"]);
}

/// Ann's recording in each runtime. The clock runs, and her walk ends in the second tick.
fn night_of(root: Value) -> Vec<(String, String)> {
    let folder = Folder::with_root(root);
    folder.script("rest", "function enter() agent:move_to('bed') end function trigger(event) if event == 'MoveFail' then return false end bb.is_there = event == 'MoveFinish' end");
    let library = Library::load(&export(&folder, &[])).unwrap();
    let lines = Lines::default();
    let objects = format!("{GUARD_HOST} return person(1), {{ hour = 22, day = 1 }}");
    let (agent, world): (mlua::Value, mlua::Table) = library.lua().load(&objects).eval().unwrap();
    let spawn = pleach::Spawn::new().agent(agent).world(mlua::Value::Table(world.clone()));
    let mut ann = library.spawn("t", spawn.name("ann")).unwrap();
    library.record(Brains::all(), lines.writer());
    for tick in 1..=100 {
        world.set("hour", 22.0 + f64::from(tick) / 100.0).unwrap();
        ann.tick(0.05).unwrap();
        if tick == 1 {
            ann.send("MoveFinish", mlua::Nil).unwrap();
        }
    }
    let game = format!(
        "local agent, world = (function() {objects} end)()
        local library, lines = require('pleach').load(require('bundle')), {{}}
        local ann = library:spawn('t', {{ agent = agent, world = world, name = 'ann' }})
        library:record(function(line) lines[#lines + 1] = line .. '\\n' end)
        for tick = 1, 100 do
          world.hour = 22 + tick / 100
          ann:tick(0.05)
          if tick == 1 then ann:send('MoveFinish') end
        end
        return table.concat(lines)"
    );
    [vec![("Rust".to_owned(), lines.text())], in_every_lua(&folder, &game)].concat()
}

#[test]
fn a_sleeper_under_a_schedule_fills_no_recording_and_is_owed_no_event() {
    let sleep = with(action("sleep", "rest", json!({})), json!({ "hours": [21, 6] }));
    for (runtime, text) in night_of(parent("schedule", [sleep])) {
        let ticks = text.lines().filter(|line| line.starts_with("{\"tick\""));
        assert_eq!(ticks.count(), 3, "{runtime}");
        let shown = show(text, &[]);
        assert_one(&lines_of(&shown), &["ann", "still at"]);
        assert!(!shown.out.contains("has not sent"), "{runtime}: {}", shown.out);
    }
}
