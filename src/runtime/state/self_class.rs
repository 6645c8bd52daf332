//! `self`: the node, as its script sees it.

use std::cell::{OnceCell, RefCell};
use std::rc::Rc;

use mlua::{
    AnyUserData, Lua, LuaString, MetaMethod, Table, UserDataFields, UserDataMethods, Value,
};
use rustc_hash::FxHashMap;

use super::self_object::SelfObject;
use crate::runtime::report::Status;
use crate::runtime::sandbox::data::Name;
use crate::runtime::sandbox::{Lookup, Plain, quick_index};

/// By the addresses of their userdata.
type Objects = Rc<RefCell<FxHashMap<usize, Rc<SelfObject>>>>;

/// The userdata, which is among the objects for as long as it lives.
struct SelfHandle {
    address: usize,
    objects: Objects,
}

impl Drop for SelfHandle {
    fn drop(&mut self) {
        self.objects.borrow_mut().remove(&self.address);
    }
}

/// It is registered with Lua when the first `self` is made.
#[derive(Default)]
pub struct SelfClass(OnceCell<Objects>);

impl SelfClass {
    pub fn make(&self, lua: &Lua, me: Rc<SelfObject>, agent: Value) -> mlua::Result<AnyUserData> {
        if self.0.get().is_none() {
            register(lua, self.0.get_or_init(Objects::default))?;
        }
        let objects = self.0.get_or_init(Objects::default);
        let handle =
            lua.create_any_userdata(SelfHandle { address: 0, objects: objects.clone() })?;
        let address = handle.to_pointer().addr();
        handle.borrow_mut::<SelfHandle>()?.address = address;
        objects.borrow_mut().insert(address, me);
        handle.set_user_value(lua.create_table_from([(Name("UserData"), agent)])?)?;
        Ok(handle)
    }
}

/// Holds `memory`, `UserData` and whatever fields the script adds.
pub fn own_fields(handle: &AnyUserData) -> mlua::Result<Table> {
    handle.user_value()
}

/// `usage` says how the method is called, for a script that has left `self` out.
fn object_of(objects: &Objects, this: &Value, usage: &str) -> mlua::Result<Rc<SelfObject>> {
    let found = objects.borrow().get(&this.to_pointer().addr()).cloned();
    found.ok_or_else(|| mlua::Error::runtime(format!("write self:{usage}")))
}

fn register(lua: &Lua, objects: &Objects) -> mlua::Result<()> {
    let known = objects.clone();
    let read = move |address, key: &[u8]| match (known.borrow().get(&address), key) {
        (Some(me), b"elapsed") => Lookup::Value(Plain::Number(me.elapsed())),
        (Some(me), b"restored") => Lookup::Value(Plain::Boolean(me.is_restored())),
        (Some(me), b"memory") if me.stale.get() => Lookup::Ask,
        (_, b"name" | b"text_scope") => Lookup::Ask,
        (_, b"succeed" | b"Break" | b"fail" | b"skip_updates" | b"choose") => Lookup::Method,
        _ => Lookup::Member,
    };
    let known = objects.clone();
    let fallback = lua.create_function(move |lua, (this, key): (Value, Value)| {
        slow_field(lua, &*object_of(&known, &this, "")?, &lua.convert(this)?, key)
    })?;
    let index = quick_index(lua, read, &methods(lua, objects)?, fallback)?;
    lua.register_userdata_type::<SelfHandle>(|class| {
        class.add_meta_field(MetaMethod::Index, index);
        let known = objects.clone();
        class.add_meta_function(MetaMethod::ToString, move |_, this: Value| {
            Ok(object_of(&known, &this, "")?.info.label.clone())
        });
        let known = objects.clone();
        class.add_meta_function(
            MetaMethod::NewIndex,
            move |lua, (this, key, value): (Value, Value, Value)| {
                if key.as_string().is_some_and(|key| *key == "memory") {
                    lua.convert::<Table>(&value)?;
                    object_of(&known, &this, "")?.stale.set(false);
                }
                own_fields(&lua.convert(this)?)?.raw_set(key, value)
            },
        );
    })
}

fn slow_field(lua: &Lua, me: &SelfObject, handle: &AnyUserData, key: Value) -> mlua::Result<Value> {
    match key.as_string().map(LuaString::as_bytes).as_deref() {
        Some(b"name") => lua.pack(me.info.label.as_str()),
        Some(b"text_scope") => {
            let nodes = std::iter::successors(Some(&*me.info), |node| node.caller.as_deref());
            lua.pack(
                Vec::from_iter(nodes.map(|node| format!("{}:{}", node.tree, node.id))).join("\n"),
            )
        }
        Some(b"memory") if me.stale.replace(false) => {
            let memory = lua.create_table()?;
            own_fields(handle)?.raw_set(&key, &memory)?;
            Ok(Value::Table(memory))
        }
        _ => own_fields(handle)?.raw_get(&key),
    }
}

fn methods(lua: &Lua, objects: &Objects) -> mlua::Result<Table> {
    let methods = lua.create_table()?;
    for (name, status) in
        [("succeed", Status::Success), ("Break", Status::Success), ("fail", Status::Failure)]
    {
        let known = objects.clone();
        let usage = format!("{name}(), with a colon");
        let finish = move |_: &Lua, this: Value| {
            object_of(&known, &this, &usage)?.finish(status, None);
            Ok(())
        };
        methods.raw_set(name, lua.create_function(finish)?)?;
    }

    let known = objects.clone();
    let skip = move |_: &Lua, (this, update, amount, unit): (Value, Value, Value, Value)| {
        const USAGE: &str = "skip_updates(update, seconds)";
        let amount = match amount {
            Value::Nil => Some(f64::INFINITY),
            given => given.as_number().or(given.as_integer().map(|whole| whole as f64)),
        };
        let (Value::Function(update), Some(amount)) = (update, amount) else {
            return Err(mlua::Error::runtime(format!("write self:{USAGE}")));
        };
        let is_in_hours = unit.as_string().is_some_and(|unit| *unit == "hours");
        object_of(&known, &this, USAGE)?.skip(update.to_pointer().addr(), amount, is_in_hours);
        Ok(())
    };
    methods.raw_set("skip_updates", lua.create_function(skip)?)?;

    let known = objects.clone();
    let choose = move |lua: &Lua, (this, number): (Value, Value)| {
        let me = object_of(&known, &this, "choose(i), with a colon")?;
        if me.is_undecided() {
            let options = own_fields(&lua.convert(this)?)?.raw_get("options")?;
            let refusal = "self:choose takes the number of one of a choice's self.options";
            let place = place_of_option(&me, options, number);
            me.finish(Status::Success, Some(place.ok_or_else(|| mlua::Error::runtime(refusal))?));
        }
        Ok(())
    };
    methods.raw_set("choose", lua.create_function(choose)?)?;
    Ok(methods)
}

/// The place among a choice's answers of the option with this number.
fn place_of_option(me: &SelfObject, options: Value, number: Value) -> Option<u32> {
    let option: Value = options.as_table()?.raw_get(number).ok()?;
    let id: LuaString = option.as_table()?.raw_get("id").ok()?;
    Some(me.answers.as_ref()?.iter().position(|answer| id == answer.id)? as u32)
}
