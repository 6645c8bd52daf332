//! What scripts find on `agent`, on `world`, and on any other object of Godot's.

use std::collections::HashMap;
use std::rc::Rc;

use godot::classes::object::ConnectFlags;
use godot::global::str_to_var;
use godot::prelude::*;
use pleach::mlua::{
    Error, Function, IntoLua, Lua, LuaString, MetaMethod, MultiValue, Result, UserData,
    UserDataMethods, Value,
};

use super::Game;
use super::agent::Agent;
use super::api::{self, ending_of};

/// The parameters of each method of a script.
pub type Signatures = HashMap<String, Rc<[Parameter]>>;

pub struct Parameter {
    pub name: String,
    of: VariantType,
    /// For a typed array or dictionary, an empty one of that type.
    like: Variant,
}

/// Those in a description of a method or a signal.
pub fn parameters_of(description: &VarDictionary) -> Vec<Parameter> {
    let parameters: Array<VarDictionary> =
        description.at("args").try_to_relaxed().unwrap_or_default();
    let read = |one: VarDictionary| {
        let of = VariantType::from_ord(one.at("type").to());
        let entries = one.at("hint_string").to_string().replace(';', ", ");
        let like = match of {
            _ if entries.is_empty() => Variant::nil(),
            VariantType::ARRAY => str_to_var(&format!("Array[{entries}]([])")),
            VariantType::DICTIONARY => str_to_var(&format!("Dictionary[{entries}]({{}})")),
            _ => Variant::nil(),
        };
        Parameter { name: one.at("name").to_string(), of, like }
    };
    parameters.iter_shared().map(read).collect()
}

/// A typed array or dictionary takes only one of its own type.
fn typed_like(like: &Variant, value: Variant) -> Variant {
    if !matches!(like.get_type(), VariantType::ARRAY | VariantType::DICTIONARY)
        || value.get_type() != like.get_type()
    {
        return value;
    }
    let typed = like.call("duplicate", &[]);
    typed.call("assign", &[value]);
    typed
}

pub struct AgentRef(pub Rc<Agent>);

pub struct WorldRef;

/// Any other object. A freed one reads as gone.
pub struct ObjectRef {
    pub id: InstanceId,
    signatures: Rc<Signatures>,
    /// Keeps an object alive that counts its references, such as a resource.
    _counted: Option<Gd<RefCounted>>,
}

/// A value that Lua has no form for, such as a colour or a signal. Scripts can hand it back, and call its methods.
pub struct Opaque(pub Variant);

impl ObjectRef {
    pub fn object(&self) -> Option<Gd<Object>> {
        Gd::try_from_instance_id(self.id).ok()
    }
}

impl Game {
    pub fn signatures_of(&self, object: &Gd<Object>) -> Rc<Signatures> {
        let Some(script) = object.get_script() else { return Rc::default() };
        let read = || {
            let mut signatures = Signatures::new();
            // A script's own methods come before those that it inherits.
            for method in script.get_script_method_list().iter_shared() {
                let name = method.at("name").to_string();
                signatures.entry(name).or_insert_with(|| parameters_of(&method).into());
            }
            Rc::new(signatures)
        };
        self.signatures.borrow_mut().entry(script.instance_id()).or_insert_with(read).clone()
    }

    /// One object is always one value, so that it can be compared, and be a table's key.
    pub fn object_value(&self, object: &Gd<Object>) -> Result<Value> {
        let id = object.instance_id();
        if let Some(agent) = self.roster.with_body(id) {
            return Ok(agent.object());
        }
        if let known @ Value::UserData(_) = self.objects.raw_get(id.to_i64())? {
            return Ok(known);
        }
        let new = ObjectRef {
            id,
            signatures: self.signatures_of(object),
            _counted: object.clone().try_cast().ok(),
        };
        let new = Value::UserData(self.lua().create_userdata(new)?);
        self.objects.raw_set(id.to_i64(), &new)?;
        Ok(new)
    }

    /// A method of the object that it is called on. On a freed one it does nothing.
    fn method(&self, name: &str, parameters: Option<Rc<[Parameter]>>) -> Result<Function> {
        let name = name.to_owned();
        let method = StringName::from(&name);
        self.lua().create_function(move |lua, (receiver, arguments): (Value, MultiValue)| {
            let game = Game::of(lua)?;
            let Some(mut object) = game.receiver(&receiver, &name)? else { return Ok(Value::Nil) };
            // As in Lua, arguments that it has no parameters for are left out.
            let given = arguments
                .iter()
                .rposition(|argument| !argument.is_nil())
                .map_or(0, |last| last + 1);
            let count = parameters.as_ref().map_or(given, |all| given.min(all.len()));
            let convert =
                |(place, argument): (usize, _)| match parameters.as_ref().map(|all| &all[place]) {
                    Some(Parameter { of, like, .. }) => {
                        Ok(typed_like(like, game.to_godot(argument, *of)?))
                    }
                    None => game.to_godot(argument, VariantType::NIL),
                };
            let arguments = arguments
                .iter()
                .take(count)
                .enumerate()
                .map(convert)
                .collect::<Result<Vec<_>>>()?;
            let result = object.try_call(&method, &arguments).map_err(|error| {
                Error::runtime(format!(
                    "{name}: {}",
                    error.message(true).lines().last().unwrap_or_default().trim()
                ))
            })?;
            game.await_result(&name, parameters.is_some(), &result)
        })
    }

    fn receiver(&self, value: &Value, method: &str) -> Result<Option<Gd<Object>>> {
        let colon = || Error::runtime(format!("write :{method}(...), with a colon"));
        let object = value.as_userdata().ok_or_else(colon)?;
        if let Ok(agent) = object.borrow::<AgentRef>() {
            return Ok(agent.0.body().map(Gd::upcast));
        }
        if object.is::<WorldRef>() {
            return Ok(self.node().map(Gd::upcast));
        }
        Ok(object.borrow::<ObjectRef>().map_err(|_| colon())?.object())
    }

    /// The node that has called a method is told when that is over. For one that takes the place of a move or of `play`
    /// that is always so; for any other, only if it has awaited something or has returned a signal.
    fn await_result(
        self: &Rc<Self>,
        method: &str,
        is_scripted: bool,
        result: &Variant,
    ) -> Result<Value> {
        let paused = result
            .try_to::<Gd<Object>>()
            .ok()
            .filter(|state| state.is_class("GDScriptFunctionState"));
        let signal = paused
            .map(|state| Signal::from_object_signal(&state, "completed"))
            .or_else(|| result.try_to().ok());
        let ending = ending_of(method).filter(|_| is_scripted);
        let caller = self
            .thinker
            .borrow()
            .as_ref()
            .map(Rc::downgrade)
            .filter(|_| signal.is_some() || ending.is_some());
        let Some(caller) = caller else { return self.to_lua(result) };
        let ticket = self.library.ticket();
        let method = method.to_owned();
        let finish = move |game: &Rc<Self>, results: &[&Variant]| {
            let result = results.first().map_or(Ok(Value::Nil), |result| game.to_lua(result))?;
            let data = game.lua().create_table_from([("method", method.as_str())])?;
            let event = match ending {
                Some("MoveFinish") if result == Value::Boolean(false) => {
                    data.raw_set("reason", "no path")?;
                    "MoveFail"
                }
                ending => ending.unwrap_or("Returned"),
            };
            data.raw_set("result", result)?;
            if let Some(caller) = caller.upgrade() {
                game.post(&caller, event, Value::Table(data), ticket);
            }
            Ok(Variant::nil())
        };
        match signal {
            Some(signal) => {
                _ = signal.connect_flags(
                    &self.listener("the end of a call", finish),
                    ConnectFlags::ONE_SHOT,
                )
            }
            None => _ = finish(self, &[result])?,
        }
        Ok(Value::Nil)
    }

    /// A property, a signal or a method of the engine's.
    fn engine_member(self: &Rc<Self>, object: Option<Gd<Object>>, key: &str) -> Result<Value> {
        match object {
            Some(object) if object.has_method(key) => self.method(key, None).map(Value::Function),
            Some(object) => self.to_lua(&object.get(key)),
            None => Ok(Value::Nil),
        }
    }

    fn set_property(
        self: &Rc<Self>,
        object: Option<Gd<Object>>,
        key: &str,
        value: &Value,
    ) -> Result<()> {
        let Some(mut object) = object else { return Ok(()) };
        let old = object.get(key);
        let is_named = |property: VarDictionary| property.at("name").to_string() == key;
        if old.is_nil() && !object.get_property_list().iter_shared().any(is_named) {
            return Err(Error::runtime(format!(
                "{} has no property \"{key}\"",
                object.get_class()
            )));
        }
        object.set(key, &typed_like(&old, self.to_godot(value, old.get_type())?));
        Ok(())
    }

    fn agent_member(self: &Rc<Self>, agent: &Agent, key: &LuaString) -> Result<Value> {
        let methods = agent.mind.borrow().as_ref().map(|mind| mind.methods.clone());
        if let Some(known @ Value::Function(_)) =
            methods.as_ref().map(|methods| methods.raw_get(key)).transpose()?
        {
            return Ok(known);
        }
        let name = key.to_str()?;
        if let Some(field) = api::agent_field(self, agent, &name)? {
            return Ok(field);
        }
        let own = agent.signatures.borrow().get(&*name).cloned();
        let method = match own {
            Some(parameters) => Some(self.method(&name, Some(parameters))?),
            None => self.api.agent.raw_get(key)?,
        };
        let Some(method) = method else {
            return self.engine_member(agent.body().map(Gd::upcast), &name);
        };
        if let Some(methods) = methods {
            methods.raw_set(key, &method)?;
        }
        Ok(Value::Function(method))
    }

    fn world_member(self: &Rc<Self>, key: &str) -> Result<Value> {
        if let Some(field) = api::world_field(self, key)? {
            return Ok(field);
        }
        let node = self.node().map(Gd::upcast::<Object>);
        if let Some(parameters) =
            node.as_ref().and_then(|node| self.signatures_of(node).get(key).cloned())
        {
            return self.method(key, Some(parameters)).map(Value::Function);
        }
        match self.api.world.raw_get(key)? {
            Value::Nil => self.engine_member(node, key),
            method => Ok(method),
        }
    }

    fn object_member(self: &Rc<Self>, object: &ObjectRef, key: &str) -> Result<Value> {
        let spot = || self.space.position_of(&object.object()?.try_cast().ok()?);
        match (key, object.signatures.get(key)) {
            (_, Some(parameters)) => {
                self.method(key, Some(parameters.clone())).map(Value::Function)
            }
            ("alive", _) if object.object().is_none_or(|object| object.get(key).is_nil()) => {
                Ok(Value::Boolean(object.object().is_some()))
            }
            ("x", _) if spot().is_some() => spot().map(|spot| spot.at.x).into_lua(self.lua()),
            ("y", _) if spot().is_some() => spot().map(|spot| spot.at.y).into_lua(self.lua()),
            _ => self.engine_member(object.object(), key),
        }
    }
}

impl UserData for AgentRef {
    fn add_methods<M: UserDataMethods<Self>>(methods: &mut M) {
        methods.add_meta_method(MetaMethod::Index, |lua, agent, key: Value| match &key {
            Value::String(key) => Game::of(lua)?.agent_member(&agent.0, key),
            _ => Ok(Value::Nil),
        });
        methods.add_meta_method(
            MetaMethod::NewIndex,
            |lua, agent, (key, value): (String, Value)| {
                Game::of(lua)?.set_property(agent.0.body().map(Gd::upcast), &key, &value)
            },
        );
        methods.add_meta_method(MetaMethod::ToString, |_, agent, ()| Ok(agent.0.name.clone()));
    }
}

impl UserData for WorldRef {
    fn add_methods<M: UserDataMethods<Self>>(methods: &mut M) {
        methods.add_meta_method(MetaMethod::Index, |lua, _, key: LuaString| {
            Game::of(lua)?.world_member(&key.to_str()?)
        });
        methods.add_meta_method(MetaMethod::NewIndex, |lua, _, (key, value): (String, Value)| {
            let game = Game::of(lua)?;
            game.set_property(game.node().map(Gd::upcast), &key, &value)
        });
        methods.add_meta_method(MetaMethod::ToString, |_, _, ()| Ok("world"));
    }
}

impl UserData for ObjectRef {
    fn add_methods<M: UserDataMethods<Self>>(methods: &mut M) {
        methods.add_meta_method(MetaMethod::Index, |lua, object, key: LuaString| {
            Game::of(lua)?.object_member(object, &key.to_str()?)
        });
        methods.add_meta_method(
            MetaMethod::NewIndex,
            |lua, object, (key, value): (String, Value)| {
                Game::of(lua)?.set_property(object.object(), &key, &value)
            },
        );
        methods.add_meta_method(MetaMethod::ToString, |_, object, ()| {
            Ok(object.object().map_or("(freed)".to_owned(), |object| object.to_string()))
        });
    }
}

impl UserData for Opaque {
    fn add_methods<M: UserDataMethods<Self>>(methods: &mut M) {
        methods.add_meta_method(MetaMethod::Index, |lua: &Lua, opaque, key: String| {
            let method = Callable::from_variant_method(&opaque.0, &key);
            let call = move |lua: &Lua, (_, arguments): (Value, MultiValue)| {
                let game = Game::of(lua)?;
                let arguments =
                    arguments.iter().map(|argument| game.to_godot(argument, VariantType::NIL));
                let arguments: VarArray = arguments.collect::<Result<_>>()?;
                game.to_lua(&method.callv(&arguments))
            };
            Callable::from_variant_method(&opaque.0, &key)
                .is_valid()
                .then(|| lua.create_function(call))
                .transpose()
        });
        methods.add_meta_method(MetaMethod::ToString, |_, opaque, ()| Ok(opaque.0.to_string()));
    }
}
