//! W1 on `bonsai-bt`: with Rust leaves, and with Pleach's Lua leaves called the plain mlua way.

use bonsai_bt::{Action, BT, Behavior, Event, Select, Sequence, Status, UpdateArgs};
use pleach::mlua::{Function, Lua, Table, Value};

use crate::ours::{COUNT, MARK};
use crate::{Crowd, DT, need, totals};

#[derive(Clone, Copy)]
enum Leaf {
    Needs(usize),
    Mark(usize),
    Count(usize),
}

trait Leaves {
    fn set_need(&mut self, need: i64);
    fn run(&mut self, leaf: Leaf) -> Status;
    fn totals(&self) -> (i64, i64);
}

struct Trees<L> {
    trees: Vec<BT<Leaf, L>>,
    _lua: Option<Lua>,
}

fn w1() -> Behavior<Leaf> {
    Select(
        (0..4)
            .map(|k| {
                Sequence(vec![
                    Action(Leaf::Needs(k)),
                    Action(Leaf::Mark(k)),
                    Action(Leaf::Count(k)),
                ])
            })
            .collect(),
    )
}

impl<L: Leaves> Crowd for Trees<L> {
    fn tick(&mut self, tick: usize) {
        let event: Event = UpdateArgs { dt: DT }.into();
        for (agent, tree) in self.trees.iter_mut().enumerate() {
            if let (need, true) = need(agent, tick) {
                tree.blackboard_mut().set_need(need);
            }
            // A tree that ends starts again in the same tick, as Pleach's root does.
            while !matches!(
                tree.tick(&event, &mut |args, leaves| (leaves.run(*args.action), 0.0)),
                Some((Status::Running, _))
            ) {
                tree.reset_bt();
            }
        }
    }

    fn verify(&mut self) {
        let sums = self
            .trees
            .iter()
            .map(|tree| tree.blackboard().totals())
            .fold((0, 0), |a, b| (a.0 + b.0, a.1 + b.1));
        assert_eq!(sums, totals(self.trees.len(), false));
    }
}

#[derive(Default)]
struct RustLeaves {
    need: i64,
    marks: i64,
    count: i64,
    calls: u32,
}

impl Leaves for RustLeaves {
    fn set_need(&mut self, need: i64) {
        self.need = need;
    }

    fn run(&mut self, leaf: Leaf) -> Status {
        match leaf {
            Leaf::Needs(k) if self.need != k as i64 => return Status::Failure,
            Leaf::Needs(_) => {}
            Leaf::Mark(k) => self.marks += k as i64 + 1,
            Leaf::Count(_) if self.calls == 10 => self.calls = 0,
            Leaf::Count(_) => {
                self.calls += 1;
                self.count += 1;
                return Status::Running;
            }
        }
        Status::Success
    }

    fn totals(&self) -> (i64, i64) {
        (self.count, self.marks)
    }
}

pub fn rust_leaves(agents: usize) -> Box<dyn Crowd> {
    Box::new(Trees {
        trees: (0..agents).map(|_| BT::new(w1(), RustLeaves::default())).collect(),
        _lua: None,
    })
}

/// Each agent's leaves are in one table, and are looked up as they are needed: mlua cannot hold
/// handles to all the functions of 100,000 agents.
struct LuaLeaves {
    bb: Table,
    hooks: Table,
    entered: bool,
}

impl Leaves for LuaLeaves {
    fn set_need(&mut self, need: i64) {
        self.bb.raw_set("need", need).unwrap();
    }

    fn run(&mut self, leaf: Leaf) -> Status {
        let index = match leaf {
            Leaf::Needs(k) => 4 * k + 1,
            Leaf::Mark(k) => 4 * k + 2,
            Leaf::Count(k) => 4 * k + 3 + usize::from(self.entered),
        };
        let status = match self.hooks.raw_get::<Function>(index).unwrap().call(DT).unwrap() {
            Value::Nil => Status::Running,
            Value::Boolean(false) => Status::Failure,
            _ => Status::Success,
        };
        self.entered = status == Status::Running;
        status
    }

    fn totals(&self) -> (i64, i64) {
        (self.bb.get("count").unwrap(), self.bb.get("marks").unwrap())
    }
}

pub fn lua_leaves(agents: usize) -> Box<dyn Crowd> {
    let lua = Lua::new();
    let source = format!(
        "local SUCCESS, bb, hooks = true, {{ need = 0, marks = 0, count = 0 }}, {{}}
         for k = 0, 3 do
           local params, enter, update = {{ amount = k + 1 }}
           hooks[4 * k + 1] = function() return bb.need == k end
           {MARK} hooks[4 * k + 2] = enter
           {COUNT} hooks[4 * k + 3], hooks[4 * k + 4] = enter, update
         end
         return bb, hooks"
    );
    let make = lua.load(source).into_function().unwrap();
    let leaves = |_| {
        make.call(())
            .map(|(bb, hooks)| BT::new(w1(), LuaLeaves { bb, hooks, entered: false }))
            .unwrap()
    };
    Box::new(Trees { trees: (0..agents).map(leaves).collect(), _lua: Some(lua) })
}
