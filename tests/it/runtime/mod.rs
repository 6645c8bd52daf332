//! The runtime, through the API that a game uses.

mod action;
mod await_kind;
mod checkpoints;
mod choice;
mod choices;
mod decorators;
mod each;
mod guards;
mod interrupt;
pub mod invariants;
mod live;
mod parallel;
mod reload;
mod repeat;
mod sandbox;
mod schedule;
mod scripts;
mod selector;
mod sequence;
mod services;
mod short_cuts;
mod shuffle;
mod states;
mod subtree;
mod uninterruptible;
mod utility;

use std::cell::RefCell;
use std::rc::Rc;

use pleach::{Brain, Bundle, Library, Message, ScriptError, Spawn, Status, mlua};
use serde_json::{Value, json};

pub use crate::support::{action, assert_one, parent, tree_file, with};

/// Prints `+name` and `-name:status`. It ends as `ends` after `ticks` updates, or on the event `on`.
pub const JOB: &str = "
    local left
    function enter()
      print('+' .. self.name)
      left = params.ticks
      if left == 0 then return params.ends end
    end
    function update()
      left = left - 1
      if left == 0 then return params.ends end
    end
    function trigger(event) if event == params.on then return params.ends end end
    function exit(status) print('-' .. self.name .. ':' .. status) end";
const MARK: &str = "function enter() print('+' .. self.name) end function exit(status) print('-' .. self.name .. ':' .. status) end";

/// An action that ends after so many updates; 0 means at once, and -1 never. The event of its own
/// name ends it too.
pub fn job(name: &str, ticks: i32, succeeds: bool) -> Value {
    with(
        action(name, "job", json!({ "ticks": ticks, "ends": succeeds, "on": name })),
        json!({ "name": name }),
    )
}

pub fn ok(name: &str) -> Value {
    job(name, 0, true)
}

pub fn bad(name: &str) -> Value {
    job(name, 0, false)
}

pub fn busy(name: &str) -> Value {
    job(name, -1, true)
}

pub fn closed(name: &str) -> Value {
    when(ok(name), "false")
}

pub fn when(node: Value, test: &str) -> Value {
    with(node, json!({ "when": test }))
}

pub fn condition(test: &str) -> Value {
    json!({ "kind": "condition", "when": test })
}

/// A parent with fields of its own, that prints its entry and exit as `P`.
pub fn marked(kind: &str, fields: Value, children: impl IntoIterator<Item = Value>) -> Value {
    with(with(parent(kind, children), json!({ "name": "P", "script": "mark" })), fields)
}

pub fn priority(children: impl IntoIterator<Item = Value>) -> Value {
    with(parent("selector", children), json!({ "mode": "priority" }))
}

pub fn bundle(trees: Value, scripts: Value) -> Bundle {
    let scripts = with(json!({ "job": JOB, "mark": MARK }), scripts);
    Bundle::from_json(
        &json!({ "format": "pleach-bundle", "version": 1, "trees": trees, "scripts": scripts })
            .to_string(),
    )
    .unwrap()
}

/// One brain on tree `t`. A tick is one second.
pub struct Rig {
    pub brain: Brain,
    pub library: Library,
    printed: Rc<RefCell<Vec<String>>>,
    raised: Rc<RefCell<Vec<ScriptError>>>,
}

impl Rig {
    pub fn new(root: Value) -> Self {
        Self::scripted(root, json!({}))
    }

    pub fn looping(root: Value) -> Self {
        Self::load(&bundle(
            json!({ "t": with(tree_file(root), json!({ "loop": true })) }),
            json!({}),
        ))
    }

    pub fn scripted(root: Value, scripts: Value) -> Self {
        Self::load(&bundle(json!({ "t": tree_file(root) }), scripts))
    }

    /// One action, `n`, that runs this source as script `s`.
    pub fn of_script(source: &str) -> Self {
        Self::scripted(action("n", "s", json!({})), json!({ "s": source }))
    }

    pub fn load(bundle: &Bundle) -> Self {
        let library = Library::load(bundle).unwrap();
        let (printed, raised) =
            (Rc::<RefCell<Vec<_>>>::default(), Rc::<RefCell<Vec<_>>>::default());
        let (prints, errors) = (printed.clone(), raised.clone());
        library.on_message(move |message| match message {
            Message::Print(text) | Message::Warning(text) => {
                prints.borrow_mut().push(text.to_owned())
            }
            Message::Error(error) => errors.borrow_mut().push(error.clone()),
            _ => {}
        });
        Self {
            brain: library.spawn("t", Spawn::new().name("tom")).unwrap(),
            library,
            printed,
            raised,
        }
    }

    pub fn another(&self, seed: u64) -> Brain {
        self.library.spawn("t", Spawn::new().seed(seed)).unwrap()
    }

    /// What one tick prints.
    pub fn tick(&mut self) -> String {
        self.brain.tick(1.0).unwrap();
        self.printed()
    }

    /// What each of so many ticks prints, with `|` between.
    pub fn ticks(&mut self, count: usize) -> String {
        (0..count).map(|_| self.tick()).collect::<Vec<_>>().join("|")
    }

    pub fn printed(&self) -> String {
        self.printed.take().join(" ")
    }

    pub fn errors(&self) -> Vec<String> {
        self.raised.take().iter().map(ToString::to_string).collect()
    }

    pub fn status(&self) -> Status {
        self.brain.status()
    }

    pub fn set(&mut self, key: &str, value: impl mlua::IntoLua) -> &mut Self {
        self.brain.bb().set(key, value).unwrap();
        self
    }

    pub fn send(&mut self, event: &str) -> &mut Self {
        self.brain.send(event, mlua::Nil).unwrap();
        self
    }
}

impl Drop for Rig {
    fn drop(&mut self) {
        if !std::thread::panicking() {
            assert_eq!(self.errors(), [""; 0], "errors that the test did not look at");
        }
    }
}

/// What the first tick prints, and how the root then stands.
pub fn once(root: Value) -> (String, Status) {
    let mut rig = Rig::new(root);
    (rig.tick(), rig.status())
}
