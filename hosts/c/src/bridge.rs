//! The game's objects and callbacks as scripts see them, and values on their way between the two.

use std::cell::RefCell;
use std::collections::HashMap;
use std::ffi::{CString, c_char, c_void};
use std::mem::ManuallyDrop;
use std::rc::Rc;

use crate::Outcome;
use crate::game::call_back;
use crate::method::{self, Results};
use crate::value::*;
use crate::world::{PLEACH_WORLD, agent_of, object_of};
use pleach::mlua::{
    self, AnyUserData, Function, LuaString, MetaMethod, MultiValue, Table, UserDataFields,
    UserDataMethods, Value,
};
use pleach::{AgentId, Library, Lookup, Message, ObjectIds, Ticket, World, quick_index};

const MOST_VALUES: usize = 1_000_000;
const MOST_LEVELS: usize = 64;
const MOST_NAMES: usize = 10_000;

/// A script has printed this.
pub const PLEACH_PRINT: u32 = 0;
pub const PLEACH_WARNING: u32 = 1;
/// A script has failed. The text names it and its line.
pub const PLEACH_ERROR: u32 = 2;
/// A line of the recording, without a line break.
pub const PLEACH_RECORDING: u32 = 3;
/// A line that pleach_write_recent gives.
pub const PLEACH_RECENT: u32 = 4;

/// The game's side. Any callback may be null. An object is any number but 0 that the game chooses, and saves keep it.
/// A name has the same address in every call, for as long as its library lives.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct PleachHost {
    /// Each callback gets it first.
    pub user: *mut c_void,
    /// Returns true if the name is a method, which is then not asked of that object again.
    /// For a field it calls pleach_answer, or else the field is nil.
    pub get:
        Option<unsafe extern "C" fn(user: *mut c_void, object: u64, name: *const c_char) -> bool>,
    pub set: Option<
        unsafe extern "C" fn(
            user: *mut c_void,
            object: u64,
            name: *const c_char,
            value: *const PleachValue,
        ),
    >,
    /// `ticket` names the run of the node that calls, for the event that ends what it begins.
    pub call: Option<
        unsafe extern "C" fn(
            user: *mut c_void,
            object: u64,
            name: *const c_char,
            args: *const PleachValue,
            count: usize,
            ticket: u64,
        ),
    >,
    /// Whether an object that a save names is still there. Without it, all are.
    pub exists: Option<unsafe extern "C" fn(user: *mut c_void, object: u64) -> bool>,
    /// `topic` is one of PLEACH_PRINT to PLEACH_RECENT. Without it, messages go to standard error.
    pub tell: Option<unsafe extern "C" fn(user: *mut c_void, topic: u32, text: *const c_char)>,
}

impl PleachHost {
    pub(crate) fn writer(self, topic: u32) -> impl Fn(&str) {
        move |text| match self.tell {
            // SAFETY: The game has given this function for this, and the text outlives the call.
            Some(tell) => call_back(|| unsafe { tell(self.user, topic, words(text).as_ptr()) }),
            None => eprintln!("{text}"),
        }
    }

    pub(crate) fn listener(self) -> impl Fn(Message) {
        move |message| match message {
            Message::Print(text) => self.writer(PLEACH_PRINT)(text),
            Message::Warning(text) => self.writer(PLEACH_WARNING)(text),
            Message::Error(error) => self.writer(PLEACH_ERROR)(&error.to_string()),
            _ => {}
        }
    }
}

/// What the callback that is running has answered so far.
struct Reply {
    bridge: Rc<Bridge>,
    values: Result<Results, String>,
}

thread_local! {
    /// It has no destructor, so that a game's own exit handlers can still stop brains.
    static REPLY: ManuallyDrop<RefCell<Option<Reply>>> = const { ManuallyDrop::new(RefCell::new(None)) };
}

/// Adds a value to the running callback's answer, or with an error fails it.
pub fn reply(make: impl FnOnce(&Bridge) -> Outcome<Value>) -> Outcome<Outcome> {
    REPLY.with(|reply| {
        let mut reply = reply.borrow_mut();
        let Reply { bridge, values } =
            reply.as_mut().ok_or("no get, set or call is running that could be answered")?;
        Ok(match make(bridge) {
            Ok(value) => {
                if let Ok(values) = values {
                    values.push(value);
                }
                Ok(())
            }
            Err(error) => {
                *values = Err(error.to_string());
                Err(error)
            }
        })
    })
}

/// One of the game's objects as scripts hold it. Its id is none once the game has had it forgotten.
struct Object(Option<u64>);

const FORGOTTEN: &str = "the object has been removed from the game";

struct Name {
    text: CString,
    /// Made when it is first known to be a method.
    method: std::cell::OnceCell<Function>,
}

type FieldLister = Box<dyn Fn(&Table) -> mlua::Result<Vec<(Value, Value)>>>;
type WorldObjects = Box<dyn Fn(Option<AgentId>) -> Value>;

pub struct Bridge {
    pub host: PleachHost,
    lua: mlua::WeakLua,
    /// The one userdata of each object, for as long as any script holds it.
    objects: Table,
    /// The id of each userdata on which a method has been called.
    ids: Table,
    /// With a world, its objects are the only ones.
    of_world: Option<WorldObjects>,
    fields: FieldLister,
    names: RefCell<HashMap<Box<[u8]>, Rc<Name>>>,
}

fn for_script(error: Box<dyn std::error::Error>) -> mlua::Error {
    mlua::Error::runtime(error)
}

impl Bridge {
    pub fn new(library: &Library, host: PleachHost, world: Option<&World>) -> Outcome<Rc<Self>> {
        let lua = library.lua();
        let objects = lua.create_table()?;
        let fields = Box::new(library.field_lister());
        objects.set_metatable(Some(lua.create_table_from([("__mode", "v")])?))?;
        let ids = lua.create_table()?;
        ids.set_metatable(Some(lua.create_table_from([("__mode", "k")])?))?;
        let of_world = world.map(|world| Box::new(world.objects()) as WorldObjects);
        let bridge = Rc::new(Self {
            host,
            lua: lua.weak(),
            objects,
            ids,
            of_world,
            fields,
            names: RefCell::default(),
        });
        let getter = bridge.clone();
        let setter = bridge.clone();
        let ask = lua.create_function(move |_, (object, name): (AnyUserData, Value)| {
            let id = object.borrow::<Object>()?.0;
            match id {
                Some(id) => getter.get(&object, id, name).map_err(for_script),
                None if name.as_string().is_some_and(|name| *name == "alive") => {
                    Ok(Value::Boolean(false))
                }
                None => Err(mlua::Error::runtime(FORGOTTEN)),
            }
        })?;
        let index = quick_index(lua, |_, _| Lookup::OwnOrAsk, &lua.create_table()?, ask)?;
        lua.register_userdata_type::<Object>(|class| {
            class.add_meta_field(MetaMethod::Index, index);
            class.add_meta_method(MetaMethod::NewIndex, move |_, object, (name, value)| {
                let id = object.0.ok_or_else(|| mlua::Error::runtime(FORGOTTEN))?;
                setter.set(id, name, value).map_err(for_script)
            });
            class.add_meta_method(MetaMethod::ToString, |_, object, ()| {
                Ok(object.0.map_or("a removed object".to_owned(), |id| format!("object {id}")))
            });
        })?;
        if world.is_none() {
            library.set_object_ids(Ids(bridge.clone()));
        }
        Ok(bridge)
    }

    fn name(&self, name: &[u8]) -> Outcome<Rc<Name>> {
        let mut names = self.names.borrow_mut();
        if let Some(known) = names.get(name) {
            return Ok(known.clone());
        } else if names.len() >= MOST_NAMES || name.len() > 1000 {
            return Err(format!(
                "the game's objects are past the limit of {MOST_NAMES} names, of 1000 bytes each"
            )
            .into());
        }
        let text = CString::new(std::str::from_utf8(name)?)?;
        Ok(names
            .entry(name.into())
            .or_insert(Rc::new(Name { text, method: Default::default() }))
            .clone())
    }

    /// Runs one of the game's callbacks, and returns what it has answered.
    fn ask<T>(self: &Rc<Self>, callback: impl FnOnce() -> T) -> Outcome<(T, Results)> {
        let empty = Reply { bridge: self.clone(), values: Ok(Results::default()) };
        REPLY.with(|reply| {
            // A callback may call the kit, which may ask the game in its turn.
            let outer = reply.replace(Some(empty));
            let result = call_back(callback);
            let own =
                reply.replace(outer).expect("each callback puts back the reply that it found");
            Ok((result, own.values?))
        })
    }

    /// A method is kept in the object's user value, so that the game is asked for it only once.
    fn get(self: &Rc<Self>, holder: &AnyUserData, object: u64, key: Value) -> Outcome<Value> {
        let Some((get, key)) = self.host.get.zip(key.as_string()) else { return Ok(Value::Nil) };
        let name = self.name(&key.as_bytes())?;
        // SAFETY: The game has given this function for this, and the name outlives the call.
        match self.ask(|| unsafe { get(self.host.user, object, name.text.as_ptr()) })? {
            (true, _) => {
                let method = self.method_of(&name)?;
                let known: Option<Table> = holder.user_value()?;
                let known = known.map_or_else(|| self.lua.upgrade().create_table(), Ok)?;
                known.raw_set(key, &method)?;
                holder.set_user_value(known)?;
                Ok(Value::Function(method))
            }
            (false, values) => Ok(values.first.unwrap_or_default()),
        }
    }

    fn set(self: &Rc<Self>, object: u64, key: LuaString, value: Value) -> Outcome {
        let name = self.name(&key.as_bytes())?;
        let mut arena = Arena::default();
        let set = self.host.set.ok_or("the game's fields are for reading only")?;
        let value = self.to_c(&value, &mut arena)?;
        // SAFETY: As in `get`; the arena holds what the value points to.
        self.ask(|| unsafe { set(self.host.user, object, name.text.as_ptr(), &value) }).map(drop)
    }

    /// A function that calls the game's method of this name.
    pub fn method(self: &Rc<Self>, name: &str) -> Outcome<Function> {
        self.method_of(&self.name(name.as_bytes())?)
    }

    fn method_of(self: &Rc<Self>, name: &Rc<Name>) -> Outcome<Function> {
        if let Some(made) = name.method.get() {
            return Ok(made.clone());
        }
        let (bridge, own) = (self.clone(), name.clone());
        let convert =
            move |this, args, arena: &mut Arena| bridge.arguments(&own, this, args, arena);
        let (bridge, own) = (self.clone(), name.clone());
        let call = move |object, args: &[PleachValue]| bridge.call(&own, object, args);
        let method = method::function(&self.lua.upgrade(), &self.ids, convert, call)?;
        Ok(name.method.get_or_init(|| method).clone())
    }

    /// The id of the object on which a method is called, and the arguments as C sees them.
    fn arguments(
        &self,
        name: &Name,
        this: Value,
        args: MultiValue,
        arena: &mut Arena,
    ) -> Outcome<(u64, Vec<PleachValue>)> {
        let object = self.id_of(&this).ok_or_else(|| {
            format!("write object:{}(...), with a colon", name.text.to_string_lossy())
        })?;
        self.ids.raw_set(this, object as i64)?;
        let mut room = MOST_VALUES;
        let args = args.iter().map(|arg| self.to_c_within(arg, arena, MOST_LEVELS, &mut room));
        Ok((object, args.collect::<Outcome<_>>()?))
    }

    fn call(self: &Rc<Self>, name: &Name, object: u64, args: &[PleachValue]) -> Outcome<Results> {
        let call = self.host.call.ok_or("the game has given no `call`")?;
        let ticket = Ticket::current(&self.lua.upgrade()).map_or(0, Ticket::id);
        // SAFETY: As in `get`; the caller holds what the arguments point to.
        let call = || unsafe {
            call(self.host.user, object, name.text.as_ptr(), args.as_ptr(), args.len(), ticket)
        };
        Ok(self.ask(call)?.1)
    }

    fn id_of(&self, value: &Value) -> Option<u64> {
        match &self.of_world {
            Some(objects) => World::agent_of(value)
                .map(object_of)
                .or_else(|| (*value == objects(None)).then_some(PLEACH_WORLD)),
            None => value.as_userdata()?.borrow::<Object>().ok()?.0,
        }
    }

    pub fn object(&self, id: u64) -> Outcome<Value> {
        if let Some(objects) = self.of_world.as_ref().filter(|_| id != 0) {
            let found = Some(objects(agent_of(id)?)).filter(|object| !object.is_nil());
            return Ok(found.ok_or_else(|| format!("there is no object {id}"))?);
        } else if id == 0 {
            return Ok(Value::Nil);
        }
        let known: Option<AnyUserData> = self.objects.raw_get(id as i64)?;
        let object =
            known.map_or_else(|| self.lua.upgrade().create_any_userdata(Object(Some(id))), Ok)?;
        self.objects.raw_set(id as i64, &object)?;
        Ok(Value::UserData(object))
    }

    /// Parts the id from what scripts hold, so that it can be given to another object.
    pub fn forget(&self, id: u64) -> Outcome {
        if let Some(object) = self.objects.raw_get::<Option<AnyUserData>>(id as i64)? {
            object.borrow_mut::<Object>()?.0 = None;
            object.set_user_value(Value::Nil)?;
            self.ids.raw_set(&object, Value::Nil)?;
            self.objects.raw_set(id as i64, Value::Nil)?;
        }
        Ok(())
    }

    /// Null is nil.
    pub unsafe fn to_lua(&self, value: Option<&PleachValue>) -> Outcome<Value> {
        // SAFETY: The caller's promise is the same.
        value.map_or(Ok(Value::Nil), |value| unsafe {
            self.to_lua_within(value, MOST_LEVELS, &mut { MOST_VALUES })
        })
    }

    unsafe fn to_lua_within(
        &self,
        value: &PleachValue,
        levels: usize,
        room: &mut usize,
    ) -> Outcome<Value> {
        let levels = spend(levels, room)?;
        Ok(match value.kind {
            PLEACH_NIL => Value::Nil,
            PLEACH_BOOLEAN => Value::Boolean(value.integer != 0),
            PLEACH_INTEGER => Value::Integer(value.integer),
            PLEACH_NUMBER => Value::Number(value.number),
            // SAFETY: The header says what a value of this kind points to.
            PLEACH_TEXT => Value::String(
                self.lua.upgrade().create_string(unsafe { text(value.text, "a value's text") }?)?,
            ),
            PLEACH_OBJECT => self.object(value.integer as u64)?,
            PLEACH_TABLE if !value.count.is_multiple_of(2) => {
                return Err("a table's last key has no value".into());
            }
            PLEACH_LIST | PLEACH_TABLE => {
                // SAFETY: As for a text.
                let items: Outcome<Vec<Value>> = unsafe {
                    let items = slice(value.items, value.count as usize, "a value's items")?;
                    items.iter().map(|item| self.to_lua_within(item, levels, room)).collect()
                };
                Value::Table(match value.kind {
                    PLEACH_LIST => self.lua.upgrade().create_sequence_from(items?)?,
                    _ => self
                        .lua
                        .upgrade()
                        .create_table_from(items?.chunks(2).map(|field| (&field[0], &field[1])))?,
                })
            }
            other => return Err(format!("there is no kind of value {other}").into()),
        })
    }

    /// A value that came from C, as JSON.
    pub fn to_data(&self, value: &Value) -> Outcome<serde_json::Value> {
        const REFUSAL: &str = "a save takes only finite numbers, texts, booleans, lists, and tables whose keys are texts";
        Ok(match value {
            Value::Nil => serde_json::Value::Null,
            Value::Boolean(flag) => (*flag).into(),
            Value::Integer(whole) => (*whole).into(),
            Value::Number(number) if number.is_finite() => (*number).into(),
            Value::String(text) => (*text.to_str()?).into(),
            Value::Table(table) => {
                let fields = (self.fields)(table)?;
                if fields.iter().zip(1..).all(|((key, _), index)| *key == Value::Integer(index)) {
                    return fields.iter().map(|(_, item)| self.to_data(item)).collect();
                }
                let mut named = serde_json::Map::new();
                for (key, item) in &fields {
                    named.insert(
                        key.as_string().ok_or(REFUSAL)?.to_str()?.to_owned(),
                        self.to_data(item)?,
                    );
                }
                named.into()
            }
            _ => return Err(REFUSAL.into()),
        })
    }

    pub fn to_c(&self, value: &Value, arena: &mut Arena) -> Outcome<PleachValue> {
        self.to_c_within(value, arena, MOST_LEVELS, &mut { MOST_VALUES })
    }

    fn to_c_within(
        &self,
        value: &Value,
        arena: &mut Arena,
        levels: usize,
        room: &mut usize,
    ) -> Outcome<PleachValue> {
        let levels = spend(levels, room)?;
        let nil = PleachValue::default();
        Ok(match *value {
            Value::Nil => nil,
            Value::Boolean(flag) => PleachValue::boolean(flag),
            Value::Integer(whole) => PleachValue::integer(whole),
            Value::Number(number) => PleachValue::number(number),
            Value::String(ref text) => {
                // A long text counts as many values, so that one text in many places cannot fill the memory.
                *room = room.saturating_sub(text.as_bytes().len() / 64);
                PleachValue { kind: PLEACH_TEXT, text: arena.text(&text.to_str()?)?, ..nil }
            }
            Value::Table(ref table) => {
                let fields = (self.fields)(table)?;
                let is_list =
                    fields.iter().zip(1..).all(|((key, _), index)| *key == Value::Integer(index));
                let items = fields
                    .iter()
                    .flat_map(|(key, item)| [key, item].into_iter().skip(is_list.into()));
                let items = items
                    .map(|item| self.to_c_within(item, arena, levels, room))
                    .collect::<Outcome<_>>()?;
                arena.list(if is_list { PLEACH_LIST } else { PLEACH_TABLE }, items)
            }
            Value::UserData(ref object)
                if object.borrow::<Object>().is_ok_and(|object| object.0.is_none()) =>
            {
                nil
            }
            _ => {
                let id = self.id_of(value).ok_or_else(|| {
                    format!("a {} cannot be handed to the game", value.type_name())
                })?;
                PleachValue { kind: PLEACH_OBJECT, integer: id as i64, ..nil }
            }
        })
    }
}

/// Counts one value, and returns the levels that are left below it. A table that holds itself ends here too.
fn spend(levels: usize, room: &mut usize) -> Outcome<usize> {
    *room = room
        .checked_sub(1)
        .ok_or_else(|| format!("data is past the limit of {MOST_VALUES} values"))?;
    Ok(levels
        .checked_sub(1)
        .ok_or_else(|| format!("data is past the limit of {MOST_LEVELS} levels"))?)
}

struct Ids(Rc<Bridge>);

impl ObjectIds for Ids {
    fn id_of(&self, object: &Value) -> Option<String> {
        self.0.id_of(object).map(|id| id.to_string())
    }

    fn object_of(&self, id: &str) -> Option<Value> {
        let PleachHost { exists, user, .. } = self.0.host;
        let id = id.parse().ok()?;
        // SAFETY: The game has given this function for this.
        let is_there = exists.is_none_or(|exists| call_back(|| unsafe { exists(user, id) }));
        if is_there { self.0.object(id).ok() } else { None }
    }
}
