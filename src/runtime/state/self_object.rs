//! `self`: the node, as its script sees it.

use std::cell::Cell;
use std::rc::Rc;
use std::sync::Arc;

use mlua::{AnyUserData, Lua, MetaMethod, Table, UserData, UserDataFields, UserDataMethods, Value};

use crate::runtime::report::{NodeInfo, Status};

/// What a brain shares with the `self` of each of its nodes, which may outlive it.
#[derive(Default)]
pub struct BrainSignals {
    pub clock: Cell<f64>,
    /// One of its actions was told to finish, or to skip updates.
    pub woken: Cell<bool>,
    /// Seconds in an hour of the world's clock, or 0 if that is not known.
    pub hour_seconds: Cell<f64>,
}

pub struct SelfObject {
    info: Arc<NodeInfo>,
    /// For a choice, its children.
    answers: Option<Box<[Arc<NodeInfo>]>>,
    /// The place among them of the one that was picked. It counts only while `verdict` is a success.
    picked: Cell<Option<u32>>,
    signals: Rc<BrainSignals>,
    /// The clock when the node was entered, until it has exited.
    since: Cell<Option<f64>>,
    /// `Running` while it is an action that may be told to finish, then what it was told.
    verdict: Cell<Option<Status>>,
    /// `memory` belongs to an earlier run.
    stale: Cell<bool>,
    restored: Cell<bool>,
    /// The address of a function that need not be called as `update` until so many seconds have elapsed.
    skipped: Cell<Option<(usize, f64)>>,
}

impl SelfObject {
    /// The node's side of a new `self`, and the script's.
    pub fn create(
        lua: &Lua,
        info: Arc<NodeInfo>,
        answers: Option<Box<[Arc<NodeInfo>]>>,
        signals: Rc<BrainSignals>,
        agent: Value,
    ) -> mlua::Result<(Rc<Self>, AnyUserData)> {
        let me = Rc::new(Self {
            info,
            answers,
            picked: Cell::new(None),
            signals,
            since: Cell::new(None),
            verdict: Cell::new(None),
            stale: Cell::new(true),
            restored: Cell::new(false),
            skipped: Cell::new(None),
        });
        let handle = lua.create_userdata(SelfHandle(me.clone()))?;
        own_fields(lua, &handle)?.raw_set("UserData", agent)?;
        Ok((me, handle))
    }

    pub fn enter(&self, since: f64) {
        self.since.set(Some(since));
        self.verdict
            .set((self.info.is_action || self.answers.is_some()).then_some(Status::Running));
        self.picked.set(None);
        self.stale.set(true);
        self.restored.set(false);
        self.skipped.set(None);
    }

    /// This run, just entered, goes on from a save.
    pub fn restore(&self, handle: &AnyUserData, memory: Value) -> mlua::Result<()> {
        self.restored.set(true);
        self.stale.set(!memory.is_table());
        handle.user_value::<Table>()?.raw_set("memory", memory)
    }

    /// This run's, or nil if its script has not asked for it.
    pub fn memory(&self, handle: &AnyUserData) -> mlua::Result<Value> {
        if self.stale.get() {
            Ok(Value::Nil)
        } else {
            handle.user_value::<Table>()?.raw_get("memory")
        }
    }

    #[cfg(feature = "tools")]
    pub fn is_restored(&self) -> bool {
        self.restored.get()
    }

    /// How the script asked to finish, if it has.
    pub fn verdict(&self) -> Option<Status> {
        self.verdict.get().filter(|status| *status != Status::Running)
    }

    pub fn leave(&self) {
        self.since.set(None);
        self.verdict.set(None);
    }

    /// Makes `elapsed` count from `since`, or with none be 0, in a state that is current but not running.
    pub fn count_from(&self, since: Option<f64>) {
        self.since.set(since);
    }

    pub fn picked(&self) -> Option<u32> {
        self.picked.get().filter(|_| self.verdict.get() == Some(Status::Success))
    }

    /// A choice that has gone on to its answer can neither choose nor finish.
    pub fn close(&self) {
        self.verdict.set(None);
    }

    /// The first call in a run wins.
    pub fn finish(&self, status: Status, picked: Option<u32>) {
        if self.verdict.get() == Some(Status::Running) {
            self.verdict.set(Some(status));
            self.picked.set(picked);
            self.signals.woken.set(true);
        }
    }

    /// The function that is being skipped, and the time on the brain's clock at which that ends.
    #[inline]
    pub fn skipped(&self) -> Option<(usize, f64)> {
        let (function, seconds) =
            self.skipped.get().filter(|(_, seconds)| self.elapsed() < *seconds)?;
        Some((function, self.since.get()? + seconds))
    }

    pub fn stop_skipping(&self) {
        self.skipped.set(None);
    }

    /// Rounded to a nanosecond, so that twenty ticks of 0.05 make exactly 1.
    pub fn elapsed(&self) -> f64 {
        self.since
            .get()
            .map_or(0.0, |since| ((self.signals.clock.get() - since) * 1e9 + 0.5).floor() / 1e9)
    }
}

struct SelfHandle(Rc<SelfObject>);

/// Holds `memory`, `UserData` and whatever fields the script adds.
pub fn own_fields(lua: &Lua, handle: &AnyUserData) -> mlua::Result<Table> {
    if let Some(fields) = handle.user_value()? {
        return Ok(fields);
    }
    let fields = lua.create_table()?;
    handle.set_user_value(&fields)?;
    Ok(fields)
}

impl UserData for SelfHandle {
    fn add_fields<F: UserDataFields<Self>>(fields: &mut F) {
        fields.add_field_method_get("name", |_, this| Ok(this.0.info.label.clone()));
        fields.add_field_method_get("text_scope", |_, this| {
            let nodes = std::iter::successors(Some(&*this.0.info), |node| node.caller.as_deref());
            Ok(Vec::from_iter(nodes.map(|node| format!("{}:{}", node.tree, node.id))).join("\n"))
        });
        fields.add_field_method_get("elapsed", |_, this| Ok(this.0.elapsed()));
        fields.add_field_method_get("restored", |_, this| Ok(this.0.restored.get()));
        fields.add_field_function_get("memory", |lua, handle| {
            let fields = own_fields(lua, &handle)?;
            if handle.borrow::<Self>()?.0.stale.replace(false) {
                fields.raw_set("memory", lua.create_table()?)?;
            }
            fields.raw_get::<Value>("memory")
        });
        fields.add_field_function_set("memory", |lua, handle, memory: Table| {
            handle.borrow::<Self>()?.0.stale.set(false);
            own_fields(lua, &handle)?.raw_set("memory", memory)
        });
    }

    fn add_methods<M: UserDataMethods<Self>>(methods: &mut M) {
        for (name, status) in
            [("succeed", Status::Success), ("Break", Status::Success), ("fail", Status::Failure)]
        {
            methods.add_function(name, move |_, this: Value| {
                let this = this.as_userdata().and_then(|handle| handle.borrow::<Self>().ok());
                let colon = || mlua::Error::runtime(format!("write self:{name}(), with a colon"));
                this.ok_or_else(colon)?.0.finish(status, None);
                Ok(())
            });
        }
        methods.add_function(
            "skip_updates",
            |_, (this, update, amount, unit): (Value, Value, Value, Value)| {
                let this = this.as_userdata().and_then(|handle| handle.borrow::<Self>().ok());
                let amount = match amount {
                    Value::Nil => Some(f64::INFINITY),
                    given => given.as_number().or(given.as_integer().map(|whole| whole as f64)),
                };
                let (Some(this), Value::Function(update), Some(amount)) = (this, update, amount)
                else {
                    return Err(mlua::Error::runtime("write self:skip_updates(update, seconds)"));
                };
                let Self(me) = &*this;
                let seconds = if unit.as_string().is_some_and(|unit| *unit == "hours") {
                    // A little less, since the two clocks are rounded each in its own way.
                    me.elapsed() + (amount - 1e-3) * me.signals.hour_seconds.get()
                } else {
                    amount
                };
                me.skipped.set(Some((update.to_pointer().addr(), seconds)));
                me.signals.woken.set(true);
                Ok(())
            },
        );
        methods.add_function("choose", |lua, (this, number): (Value, Value)| {
            let handle = this.as_userdata().filter(|handle| handle.is::<Self>());
            let handle =
                handle.ok_or_else(|| mlua::Error::runtime("write self:choose(i), with a colon"))?;
            let me = handle.borrow::<Self>()?.0.clone();
            if me.verdict.get() == Some(Status::Running) {
                let field = |table: Value, key: Value| table.as_table()?.raw_get::<Value>(key).ok();
                let option = field(own_fields(lua, handle)?.raw_get("options")?, number);
                let id = option
                    .and_then(|option| option.as_table()?.raw_get::<mlua::LuaString>("id").ok());
                let place = id
                    .and_then(|id| me.answers.as_ref()?.iter().position(|answer| id == answer.id));
                let place = place.ok_or_else(|| {
                    mlua::Error::runtime(
                        "self:choose takes the number of one of a choice's self.options",
                    )
                })?;
                me.finish(Status::Success, Some(place as u32));
            }
            Ok(())
        });
        methods.add_meta_method(MetaMethod::ToString, |_, this, ()| Ok(this.0.info.label.clone()));
        methods.add_meta_function(MetaMethod::Index, |lua, (handle, key): (AnyUserData, Value)| {
            own_fields(lua, &handle)?.raw_get::<Value>(key)
        });
        methods.add_meta_function(
            MetaMethod::NewIndex,
            |lua, (handle, key, value): (AnyUserData, Value, Value)| {
                own_fields(lua, &handle)?.raw_set(key, value)
            },
        );
    }
}
