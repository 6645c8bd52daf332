//! A game that names nothing of mlua.

use std::cell::RefCell;
use std::rc::Rc;

use pleach::host::{BrainId, Data, Host, Member, ObjectId, Runtime};
use pleach::{Error, Message, Save, Spawn, Status, Ticket};
use serde_json::json;

use super::{action, bundle, tree_file};

const WORLD: ObjectId = ObjectId(0);
const SMITH: ObjectId = ObjectId(7);
const WOLF: ObjectId = ObjectId(9);

/// It notes each call, and the number of its ticket.
#[derive(Default)]
struct Game(RefCell<Vec<(String, Vec<Data>, u64)>>);

impl Host for Game {
    fn get(&self, object: ObjectId, name: &str) -> Result<Member, String> {
        Ok(match name {
            "number" => Member::Field(Data::Integer(object.0 as i64)),
            "foe" => Member::Field(Data::Object(WOLF)),
            _ => Member::Method,
        })
    }

    fn set(&self, _: ObjectId, name: &str, _: Data) -> Result<(), String> {
        Err(format!("{name} cannot be set"))
    }

    fn call(
        &self,
        _: ObjectId,
        method: &str,
        args: Vec<Data>,
        ticket: Option<Ticket>,
    ) -> Result<Data, String> {
        self.0.borrow_mut().push((method.to_owned(), args.clone(), ticket.map_or(0, Ticket::id)));
        Ok(Data::List(args))
    }

    fn exists(&self, _: ObjectId) -> bool {
        true
    }
}

fn start(script: &str) -> (Rc<Game>, Runtime, BrainId) {
    let (game, trees) =
        (Rc::<Game>::default(), json!({ "t": tree_file(action("a", "s", json!({}))) }));
    let mut runtime = Runtime::load(&bundle(trees, json!({ "s": script })), game.clone()).unwrap();
    let brain = runtime.spawn("t", [SMITH, WORLD], None, Spawn::new()).unwrap();
    (game, runtime, brain)
}

fn tick(runtime: &mut Runtime, brain: BrainId) -> Status {
    runtime.brain(brain).unwrap().tick(1.0).unwrap()
}

#[test]
fn data_objects_and_tickets_cross_by_number() {
    let (game, mut runtime, brain) = start(
        "function enter() bb.foe = agent:chase(agent.foe, { near = 1.5 }, { agent.number })[1] end
         function trigger(event, data) bb.same = data == bb.foe return true end",
    );
    assert_eq!(tick(&mut runtime, brain), Status::Running);
    let (method, args, ticket) = game.0.take().remove(0);
    let options = Data::Table(vec![(Data::Text("near".into()), Data::Number(1.5))]);
    assert_eq!(
        (&*method, args),
        ("chase", vec![Data::Object(WOLF), options, Data::List(vec![Data::Integer(7)])])
    );

    let saved = Save::from_json(&runtime.brain(brain).unwrap().save().unwrap().to_json()).unwrap();
    let restored = runtime.spawn("t", [SMITH, WORLD], None, Spawn::new().restore(saved)).unwrap();
    assert_eq!(runtime.get(Some(restored), "foe"), Ok(Data::Object(WOLF)));

    for (ticket, status) in [(ticket + 1, Status::Running), (ticket, Status::Success)] {
        runtime.send(brain, "Caught", &Data::Object(WOLF), Some(Ticket::from_id(ticket))).unwrap();
        assert_eq!(tick(&mut runtime, brain), status);
    }
    assert_eq!(runtime.get(Some(brain), "same"), Ok(Data::Boolean(true)));
}

#[test]
fn a_removed_brain_exits_and_its_id_is_never_given_again() {
    let (game, mut runtime, brain) =
        start("function update() end function exit(status) agent:note(status, shared.day) end");
    runtime.set(None, "day", &Data::Integer(2)).unwrap();
    tick(&mut runtime, brain);
    runtime.remove(brain).unwrap();
    assert_eq!(game.0.take()[0].1, [Data::Text("aborted".into()), Data::Integer(2)]);
    assert_ne!(runtime.spawn("t", [SMITH, WORLD], None, Spawn::new()).unwrap(), brain);
    assert_eq!(runtime.remove(brain), Err(Error::UnknownBrain(brain.0)));
}

#[test]
fn what_cannot_cross_fails_its_node_with_the_cause() {
    for (lua, cause) in [
        ("agent.number = 1", "number cannot be set"),
        ("agent.go()", "with a colon"),
        ("agent:go(print)", "a function cannot be handed to the game"),
        ("local ring = {} ring[1] = ring agent:go(ring)", "past the limit"),
    ] {
        let (_, mut runtime, brain) = start(&format!("function enter() {lua} end"));
        let told = Rc::<RefCell<String>>::default();
        let own = told.clone();
        runtime.library().on_message(move |message| {
            if let Message::Error(error) = message {
                own.replace(error.to_string());
            }
        });
        assert_eq!(tick(&mut runtime, brain), Status::Failure);
        assert!(told.borrow().contains(cause), "{told:?}");
    }
}
