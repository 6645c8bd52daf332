//! A game in small: it plays the smithy's quest, and saves and loads in the middle of it. Items, the journal and
//! conversations are the kit's, so there is no code for them here.
//!
//!     cargo run -- export --out export
//!     cargo run --example embed --no-default-features -- export/bundle.json

use pleach::mlua::{Table, Value};
use pleach::{Brain, Bundle, Change, GameSave, Library, Spawn, Status};

type Outcome<T> = Result<T, Box<dyn std::error::Error>>;

const STEP: f64 = 0.05;

/// Scripts see this as an agent. `pleach export` lists the methods that they call.
fn person(library: &Library, name: &str) -> Outcome<Value> {
    let lua = library.lua();
    let person = lua.create_table_from([("name", name)])?;
    let say = |_: &_, (person, text): (Table, String)| {
        println!("{}: {text}", person.get::<String>("name")?);
        Ok(())
    };
    person.set("say", lua.create_function(say)?)?;
    let notify = |_: &_, (_, message): (Table, String)| {
        println!("the server hears {message}");
        Ok(())
    };
    person.set("notify_server", lua.create_function(notify)?)?;
    let person = Value::Table(person);
    library.add(&person, name)?;
    Ok(person)
}

/// Sets a new game up. Returns the hero's brain too.
fn start(bundle: &Bundle) -> Outcome<(Library, Brain)> {
    let library = Library::load(bundle)?;
    let kit = library.kit();
    library.on_change(move |change| match change {
        Change::Line { saying, .. } => {
            println!("{}: {}", saying.name.as_deref().unwrap_or_default(), saying.text)
        }
        Change::Quest { title, status, .. } => println!("[{title} is {}]", status.word()),
        Change::Objective { text, have, need, .. } => println!("[{text}: {have} of {need}]"),
        // The player always takes the first answer.
        Change::Options { agent, .. } => _ = kit.answer(agent, 1),
        _ => {}
    });
    let lua = library.lua();
    let smith = person(&library, "smith")?;
    let find =
        move |_: &_, (_, name): (Table, String)| Ok((name == "smith").then(|| smith.clone()));
    let world = lua.create_table_from([("find", lua.create_function(find)?)])?;
    let spawn = Spawn::new().agent(person(&library, "hero")?).world(Value::Table(world)).seed(7);
    let brain = library.spawn("smithy/herbs", spawn)?;
    Ok((library, brain))
}

fn main() -> Outcome<()> {
    let path = std::env::args().nth(1).ok_or("give the path of a bundle.json")?;
    let bundle = Bundle::from_json(&std::fs::read_to_string(path)?)?;
    let (mut library, mut brain) = start(&bundle)?;
    for frame in 1..1000 {
        if brain.tick(STEP)? == Status::Success {
            println!("the hero carries {:?}", library.kit().items("hero")?);
            return Ok(());
        }
        library.update(STEP)?;
        match frame {
            5 | 200 => {
                brain.send("Interact", library.lua().create_table_from([("with", "smith")])?)?
            }
            120 | 140 | 160 => library.kit().add_item("hero", "herb", 1)?,
            // The player saves, quits and comes back: in the middle of the talk, and with two herbs.
            50 | 150 => {
                let file = library.save()?.to_json();
                (library, brain) = start(&bundle)?;
                library.restore(&GameSave::from_json(&file)?)?;
            }
            _ => {}
        }
    }
    Err("the quest did not end".into())
}
