//! How soon Yarn is compiled, and what a conversation costs while it waits for its reader.

use std::time::Instant;

use pleach::project::{Content, Project, check, outline_name};
use pleach::tree::FileId;
use pleach::{Library, Spawn, mlua, yarn};

use super::median;

/// Twenty lines, with a test, options, commands and a jump. Each hundredth node leads back to the first of its hundred.
fn node(number: usize) -> String {
    let next = if number % 100 == 99 { number - 99 } else { number + 1 };
    format!(
        "title: N{number}\n---\nMiller: The wheel has turned {{$turns{number}}} times, [b]friend[/b].\n\
         Hero: That is line {number}, and it is a long one. #dry\n<<if carries(\"herb\") > 2 and not $asked{number}>>\n\
         \x20   Miller: You have herbs.\n<<else>>\n    Miller: You have none.\n<<endif>>\n\
         -> Take them. <<if carries(\"herb\") > 0>>\n    <<give herb 1>>\n    <<set $asked{number} = true>>\n\
         -> Tell me more. <<once>>\n    => Miller: No.\n    => Miller: Never.\n-> Farewell.\n    <<stop>>\n\
         <<set $turns{number} += 1>>\n<<jump N{next}>>\n===\n"
    )
}

/// A file for each hundred nodes.
fn texts(lines: usize) -> Vec<String> {
    let file = |first: usize| (first..first + 100).map(node).collect();
    (0..lines / 20).step_by(100).map(file).collect()
}

fn with_yarn(samples: &Project, texts: &[String]) -> Project {
    let mut project = samples.clone();
    project.set_all(texts.iter().zip(0..).map(|(text, number)| {
        let file = yarn::File::parse(text.as_str().into());
        (FileId::dialogue(format!("bench/{number}")), Content::Dialogue(file.into()))
    }));
    project
}

fn seconds(work: impl FnOnce()) -> f64 {
    let began = Instant::now();
    work();
    began.elapsed().as_secs_f64()
}

/// Seconds for a frame of the player's brain and the kit, before or in a conversation.
fn time_frames(project: &Project, talks: bool) -> f64 {
    const FRAMES: u32 = 200_000;
    let library = Library::load(&project.bundle(&project.uses([outline_name("N0")]))).unwrap();
    library.on_message(|message| panic!("{message:?}"));
    let hero = mlua::Value::Table(library.lua().create_table().unwrap());
    let mut brain = library.spawn("std/dialogue", Spawn::new().agent(hero).name("hero")).unwrap();
    library.kit().wait_for_reader(Some("hero")).unwrap();
    brain.tick(0.05).unwrap();
    if talks {
        let data = library.lua().create_table_from([("with", "mill"), ("dialogue", "N0")]).unwrap();
        brain.send("Interact", data).unwrap();
    }
    let time = seconds(|| {
        for _ in 0..FRAMES {
            brain.tick(0.05).unwrap();
            library.update(0.05).unwrap();
        }
    });
    assert_eq!(library.kit().is_talking("hero").unwrap(), talks);
    time / f64::from(FRAMES)
}

pub fn run(samples: &Project) {
    println!();
    for lines in [10_000, 50_000, 200_000] {
        let texts = texts(lines);
        let compile =
            |_| seconds(|| assert_eq!(with_yarn(samples, &texts).dialogue().problems, []));
        let compiled = median((0..5).map(compile).collect());
        let checked =
            median((0..3).map(|_| seconds(|| drop(check(&with_yarn(samples, &texts))))).collect());
        println!(
            "{lines} lines of Yarn: parsed and compiled in {compiled:.3} s, and with every check in {checked:.2} s"
        );
    }
    let project = with_yarn(samples, &texts(2000));
    let rounds =
        Vec::from_iter((0..11).map(|_| [true, false].map(|talks| time_frames(&project, talks))));
    println!(
        "a frame in a conversation that waits: {:.0} ns, {:.2} times one with no conversation",
        median(rounds.iter().map(|[waiting, _]| waiting * 1e9).collect()),
        median(rounds.iter().map(|[waiting, idle]| waiting / idle).collect())
    );
}
