//! A library for a host that has no mlua, such as one in another language. Brains, tickets and the
//! host's objects go by number, and everything else crosses as plain [`Data`].

use std::collections::BTreeMap;
use std::rc::Rc;

use mlua::{AnyUserData, Lua, MetaMethod, MultiValue, Table, UserDataMethods, Value};

pub use super::trace::BrainId;
use super::{Brain, Bundle, Error, Library, ObjectIds, Reloading, Spawn, Ticket, data};
use crate::tree::limits;

/// The most values that may cross in one conversion.
const MOST_VALUES: usize = 1_000_000;

/// The host's own number for one of its agents or other objects. Saves keep it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ObjectId(pub u64);

#[derive(Clone, Debug, Default, PartialEq)]
pub enum Data {
    #[default]
    Nil,
    Boolean(bool),
    Integer(i64),
    Number(f64),
    Text(String),
    /// A table with the keys 1 to n, or with none.
    List(Vec<Data>),
    /// Any other table, in the order of `pairs`.
    Table(Vec<(Data, Data)>),
    Object(ObjectId),
}

/// What a script finds under a name of an object.
pub enum Member {
    Field(Data),
    Method,
}

/// The game's side of its objects. An error fails the node whose script asked.
pub trait Host {
    fn get(&self, object: ObjectId, name: &str) -> Result<Member, String>;

    fn set(&self, object: ObjectId, name: &str, value: Data) -> Result<(), String>;

    /// `ticket` names the run of the node that calls.
    fn call(
        &self,
        object: ObjectId,
        method: &str,
        args: Vec<Data>,
        ticket: Option<Ticket>,
    ) -> Result<Data, String>;

    /// Whether an object that a save names is still there.
    fn exists(&self, object: ObjectId) -> bool;
}

/// Converts between [`Data`] and Lua.
#[derive(Clone)]
struct Bridge {
    host: Rc<dyn Host>,
    lua: mlua::WeakLua,
    /// The one userdata of each object, for as long as any script holds it.
    objects: Table,
    /// The sandbox's `pairs` order, as a function from a table to its keys.
    keys: mlua::Function,
}

fn object_id(value: &Value) -> Option<ObjectId> {
    value.as_userdata()?.borrow::<ObjectId>().ok().map(|id| *id)
}

impl Bridge {
    fn to_lua(&self, data: &Data) -> mlua::Result<Value> {
        self.to_lua_within(&self.lua.upgrade(), data, limits::DATA_DEPTH)
    }

    fn to_lua_within(&self, lua: &Lua, data: &Data, depth: usize) -> mlua::Result<Value> {
        let inner = |item| self.to_lua_within(lua, item, deeper(depth)?);
        Ok(match data {
            Data::Nil => Value::Nil,
            Data::Boolean(flag) => Value::Boolean(*flag),
            Data::Integer(whole) => Value::Integer(*whole),
            Data::Number(number) => Value::Number(*number),
            Data::Text(text) => Value::String(lua.create_string(text)?),
            Data::List(items) => {
                let table = lua.create_table_with_capacity(items.len(), 0)?;
                items
                    .iter()
                    .zip(1..)
                    .try_for_each(|(item, index)| table.raw_set(index, inner(item)?))?;
                Value::Table(table)
            }
            Data::Table(fields) => {
                let table = lua.create_table_with_capacity(0, fields.len())?;
                fields
                    .iter()
                    .try_for_each(|(key, item)| table.raw_set(inner(key)?, inner(item)?))?;
                Value::Table(table)
            }
            Data::Object(id) => {
                let known: Option<AnyUserData> = self.objects.raw_get(id.0 as i64)?;
                let object = known.map_or_else(|| lua.create_any_userdata(*id), Ok)?;
                self.objects.raw_set(id.0 as i64, &object)?;
                Value::UserData(object)
            }
        })
    }

    fn to_data(&self, value: &Value) -> mlua::Result<Data> {
        self.to_data_within(value, limits::DATA_DEPTH, &mut { MOST_VALUES })
    }

    fn to_data_within(&self, value: &Value, depth: usize, room: &mut usize) -> mlua::Result<Data> {
        let too_many = || {
            mlua::Error::runtime(format!(
                "data for the game is past the limit of {MOST_VALUES} values"
            ))
        };
        *room = room.checked_sub(1).ok_or_else(too_many)?;
        Ok(match value {
            Value::Nil => Data::Nil,
            Value::Boolean(flag) => Data::Boolean(*flag),
            Value::Integer(whole) => Data::Integer(*whole),
            Value::Number(number) => Data::Number(*number),
            Value::String(text) => Data::Text(text.to_str()?.to_owned()),
            Value::Table(table) => {
                let (table, depth, mut fields) = (data::unveil(table), deeper(depth)?, Vec::new());
                for key in self.keys.call::<Table>(&table)?.sequence_values::<Value>() {
                    let key = key?;
                    let item = self.to_data_within(&table.raw_get(&key)?, depth, room)?;
                    fields.push((self.to_data_within(&key, depth, room)?, item));
                }
                match fields.iter().zip(1..).all(|((key, _), index)| *key == Data::Integer(index)) {
                    true => Data::List(fields.into_iter().map(|(_, item)| item).collect()),
                    false => Data::Table(fields),
                }
            }
            other => Data::Object(object_id(other).ok_or_else(|| {
                mlua::Error::runtime(format!(
                    "a {} cannot be handed to the game",
                    other.type_name()
                ))
            })?),
        })
    }

    fn method(&self, lua: &Lua, name: String) -> mlua::Result<Value> {
        let bridge = self.clone();
        let call = move |lua: &Lua, (this, args): (Value, MultiValue)| {
            let colon = || mlua::Error::runtime(format!("write object:{name}(...), with a colon"));
            let object = object_id(&this).ok_or_else(colon)?;
            let args = args.iter().map(|arg| bridge.to_data(arg)).collect::<mlua::Result<_>>()?;
            let result = bridge.host.call(object, &name, args, Ticket::current(lua));
            bridge.to_lua(&result.map_err(mlua::Error::runtime)?)
        };
        lua.create_function(call).map(Value::Function)
    }
}

/// A table that holds itself ends here too.
fn deeper(depth: usize) -> mlua::Result<usize> {
    let words = || format!("data is past the limit of {} levels", limits::DATA_DEPTH);
    depth.checked_sub(1).ok_or_else(|| mlua::Error::runtime(words()))
}

impl ObjectIds for Bridge {
    fn id_of(&self, object: &Value) -> Option<String> {
        object_id(object).map(|id| id.0.to_string())
    }

    fn object_of(&self, id: &str) -> Option<Value> {
        let id = id.parse().map(ObjectId).ok().filter(|id| self.host.exists(*id))?;
        self.to_lua(&Data::Object(id)).ok()
    }
}

/// A library and its brains.
pub struct Runtime {
    brains: BTreeMap<u64, Brain>,
    bridge: Bridge,
    library: Library,
}

impl Runtime {
    pub fn load(bundle: &Bundle, host: Rc<dyn Host>) -> Result<Self, Error> {
        let library = Library::load(bundle)?;
        let lua = library.lua();
        let objects = lua.create_table()?;
        objects.set_metatable(Some(lua.create_table_from([("__mode", "v")])?))?;
        let bridge =
            Bridge { host, lua: lua.weak(), objects, keys: library.core.sandbox.keys_function()? };
        let (getter, setter) = (bridge.clone(), bridge.clone());
        lua.register_userdata_type::<ObjectId>(|class| {
            class.add_meta_method(MetaMethod::Index, move |lua, object, name: String| match getter
                .host
                .get(*object, &name)
                .map_err(mlua::Error::runtime)?
            {
                Member::Field(data) => getter.to_lua(&data),
                Member::Method => getter.method(lua, name),
            });
            class.add_meta_method(
                MetaMethod::NewIndex,
                move |_, object, (name, value): (String, Value)| {
                    setter
                        .host
                        .set(*object, &name, setter.to_data(&value)?)
                        .map_err(mlua::Error::runtime)
                },
            );
            class.add_meta_method(MetaMethod::ToString, |_, object, ()| {
                Ok(format!("object {}", object.0))
            });
        })?;
        library.set_object_ids(bridge.clone());
        Ok(Self { brains: BTreeMap::new(), bridge, library })
    }

    /// The library underneath, on which a host sets its listeners and limits.
    pub fn library(&self) -> &Library {
        &self.library
    }

    /// With a `sibling`, the new brain shares that one's blackboard.
    pub fn spawn(
        &mut self,
        tree: &str,
        [agent, world]: [ObjectId; 2],
        sibling: Option<BrainId>,
        spawn: Spawn,
    ) -> Result<BrainId, Error> {
        let [agent, world] = [agent, world].map(|id| self.bridge.to_lua(&Data::Object(id)));
        let mut spawn = spawn.agent(agent?).world(world?);
        if let Some(sibling) = sibling {
            spawn = spawn.bb(self.brain(sibling)?.bb());
        }
        let brain = self.library.spawn(tree, spawn)?;
        Ok(self.brains.entry(brain.id().0).or_insert(brain).id())
    }

    /// For ticking, saving and looking inside.
    pub fn brain(&mut self, id: BrainId) -> Result<&mut Brain, Error> {
        self.brains.get_mut(&id.0).ok_or(Error::UnknownBrain(id.0))
    }

    /// Stops a brain and frees it. Its id is never given again.
    pub fn remove(&mut self, id: BrainId) -> Result<(), Error> {
        self.brain(id)?.stop()?;
        self.brains.remove(&id.0);
        Ok(())
    }

    /// With a ticket, the event goes to that run alone.
    pub fn send(
        &mut self,
        id: BrainId,
        event: &str,
        data: &Data,
        ticket: Option<Ticket>,
    ) -> Result<(), Error> {
        let data = self.bridge.to_lua(data)?;
        match ticket {
            Some(ticket) => self.brain(id)?.send_to(ticket, event, data),
            None => self.brain(id)?.send(event, data),
        }
    }

    /// A key of a brain's blackboard, or with none, of the shared one.
    pub fn get(&mut self, id: Option<BrainId>, key: &str) -> Result<Data, Error> {
        let value = self.blackboard(id)?.raw_get(key)?;
        Ok(self.bridge.to_data(&value)?)
    }

    pub fn set(&mut self, id: Option<BrainId>, key: &str, value: &Data) -> Result<(), Error> {
        Ok(self.blackboard(id)?.raw_set(key, self.bridge.to_lua(value)?)?)
    }

    fn blackboard(&mut self, id: Option<BrainId>) -> Result<Table, Error> {
        match id {
            Some(id) => Ok(self.brain(id)?.bb()),
            None => Ok(self.library.shared().clone()),
        }
    }

    pub fn reload(&mut self, bundle: &Bundle, how: Reloading) -> Result<(), Error> {
        self.library.reload_with(bundle, self.brains.values_mut(), how)
    }
}
