//! Values between Lua and Godot. A vector is a position or a velocity, so it is scaled to cells and back.

use std::rc::Rc;

use godot::prelude::*;
use pleach::mlua::{Error, Function, MultiValue, Result, Table, Value};
use serde_json::Value as Json;

use super::Game;
use super::members::{AgentRef, ObjectRef, Opaque};

/// Also what ends a table that holds itself.
const DEEPEST: usize = 32;
const MOST_VALUES: usize = 1_000_000;

/// Counts what one conversion has gone through.
#[derive(Default)]
struct Budget {
    depth: usize,
    values: usize,
}

impl Budget {
    fn within<T>(&mut self, convert: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        self.depth += 1;
        self.values += 1;
        if self.depth > DEEPEST || self.values > MOST_VALUES {
            return Err(Error::runtime(
                "a value that holds itself, is nested over 32 deep or has over a million parts cannot pass between Lua and Godot",
            ));
        }
        let converted = convert(self);
        self.depth -= 1;
        converted
    }
}

pub fn variant_of_json(data: &Json) -> Variant {
    match data {
        Json::Null => Variant::nil(),
        Json::Bool(flag) => flag.to_variant(),
        Json::Number(number) => number.as_i64().map_or_else(
            || number.as_f64().unwrap_or_default().to_variant(),
            |whole| whole.to_variant(),
        ),
        Json::String(text) => text.to_variant(),
        Json::Array(items) => VarArray::from_iter(items.iter().map(variant_of_json)).to_variant(),
        Json::Object(fields) => {
            let mut dictionary = VarDictionary::new();
            for (key, value) in fields {
                dictionary.set(&key.to_variant(), &variant_of_json(value));
            }
            dictionary.to_variant()
        }
    }
}

/// The entries of an array of any sort.
fn items_of(array: &Variant) -> Vec<Variant> {
    let count: i64 = array.call("size", &[]).to();
    (0..count).map(|index| array.call("get", &[index.to_variant()])).collect()
}

/// The keys and values of a dictionary of any sort.
fn entries_of(dictionary: &Variant) -> impl Iterator<Item = (Variant, Variant)> {
    items_of(&dictionary.call("keys", &[]))
        .into_iter()
        .zip(items_of(&dictionary.call("values", &[])))
}

fn is_array(of: VariantType) -> bool {
    of.ord() >= VariantType::ARRAY.ord()
}

/// For what the inspector holds. It shows every number as a float, and a whole one is to be an integer in Lua.
pub fn json_of(value: &Variant) -> Json {
    match value.get_type() {
        VariantType::NIL => Json::Null,
        VariantType::BOOL => value.to::<bool>().into(),
        VariantType::INT => value.to::<i64>().into(),
        VariantType::FLOAT => match value.to::<f64>() {
            whole if whole.fract() == 0.0 && whole.abs() < 1e15 => (whole as i64).into(),
            number => number.into(),
        },
        VariantType::DICTIONARY => {
            entries_of(value).map(|(key, value)| (key.to_string(), json_of(&value))).collect()
        }
        of if is_array(of) => items_of(value).iter().map(json_of).collect(),
        _ => value.to_string().into(),
    }
}

/// The table behind a read-only view such as `params`.
fn unveiled(table: &Table) -> Table {
    let behind = table.metatable().and_then(|class| class.raw_get("__view").ok());
    behind.unwrap_or_else(|| table.clone())
}

impl Game {
    pub fn to_lua(self: &Rc<Self>, value: &Variant) -> Result<Value> {
        self.lua_value(value, &mut Budget::default())
    }

    fn lua_value(self: &Rc<Self>, value: &Variant, budget: &mut Budget) -> Result<Value> {
        let lua = self.lua();
        budget.within(|budget| {
            Ok(match value.get_type() {
                VariantType::NIL => Value::Nil,
                VariantType::BOOL => Value::Boolean(value.to()),
                VariantType::INT => Value::Integer(value.to()),
                VariantType::FLOAT => Value::Number(value.to()),
                VariantType::STRING | VariantType::STRING_NAME | VariantType::NODE_PATH => {
                    Value::String(lua.create_string(value.to_string())?)
                }
                VariantType::VECTOR2 | VariantType::VECTOR3 => {
                    Value::Table(self.point_table(self.space.spot_of(value).unwrap_or_default())?)
                }
                VariantType::OBJECT => match value.try_to::<Gd<Object>>() {
                    Ok(object) => self.object_value(&object)?,
                    Err(_) => Value::Nil,
                },
                VariantType::DICTIONARY => {
                    let table = lua.create_table()?;
                    for (key, item) in entries_of(value) {
                        table.raw_set(
                            self.lua_value(&key, budget)?,
                            self.lua_value(&item, budget)?,
                        )?;
                    }
                    Value::Table(table)
                }
                of if is_array(of) => {
                    let table = lua.create_table()?;
                    for (item, place) in items_of(value).iter().zip(1..) {
                        table.raw_set(place, self.lua_value(item, budget)?)?;
                    }
                    Value::Table(table)
                }
                _ => Value::UserData(lua.create_userdata(Opaque(value.clone()))?),
            })
        })
    }

    /// `wanted` is the type that GDScript has declared for it, or else nil.
    pub fn to_godot(self: &Rc<Self>, value: &Value, wanted: VariantType) -> Result<Variant> {
        let located = || self.locate(value)?.ok_or_else(|| Error::runtime("the target is gone"));
        match (wanted, value) {
            (_, Value::Nil) => Ok(Variant::nil()),
            (VariantType::VECTOR2, _) => Ok(self.space.vector2(located()?).to_variant()),
            (VariantType::VECTOR3, _) => Ok(self.space.vector3(located()?).to_variant()),
            (VariantType::OBJECT, Value::String(_)) => {
                Ok(self.target_of(value)?.node().to_variant())
            }
            (VariantType::DICTIONARY, Value::Table(table)) => {
                self.dictionary(&unveiled(table), &mut Budget::default())
            }
            (_, Value::Table(table)) if is_array(wanted) => {
                self.array(&unveiled(table), &mut Budget::default())
            }
            _ => self.variant(value, &mut Budget::default()),
        }
    }

    fn variant(self: &Rc<Self>, value: &Value, budget: &mut Budget) -> Result<Variant> {
        budget.within(|budget| match value {
            Value::Nil => Ok(Variant::nil()),
            Value::Boolean(flag) => Ok(flag.to_variant()),
            Value::Integer(whole) => Ok(whole.to_variant()),
            Value::Number(number) => Ok(number.to_variant()),
            Value::String(text) => Ok(text.to_string_lossy().to_variant()),
            Value::Function(function) => Ok(self.callable(function.clone()).to_variant()),
            Value::Table(table) => self.table_variant(&unveiled(table), budget),
            Value::UserData(object) => {
                let agent = || object.borrow::<AgentRef>().map(|agent| agent.0.body().to_variant());
                let other =
                    |_| object.borrow::<ObjectRef>().map(|other| other.object().to_variant());
                let opaque = |_| object.borrow::<Opaque>().map(|opaque| opaque.0.clone());
                agent()
                    .or_else(other)
                    .or_else(opaque)
                    .map_err(|_| Error::runtime("Godot has no value for this object"))
            }
            other => Err(Error::runtime(format!("Godot has no value for a {}", other.type_name()))),
        })
    }

    /// A table of just `x` and `y` is a vector, and a list is an array.
    fn table_variant(self: &Rc<Self>, table: &Table, budget: &mut Budget) -> Result<Variant> {
        let count = table.pairs::<Value, Value>().count();
        let has = |key: &str| {
            table.raw_get::<Value>(key).is_ok_and(|value| value.is_number() || value.is_integer())
        };
        let is_point = has("x") && has("y") && count == 2 + usize::from(has("height"));
        match self.point_of(table).filter(|_| is_point) {
            Some(spot) => Ok(self.space.vector(spot)),
            None if count > 0 && count == table.raw_len() => self.array(table, budget),
            None => self.dictionary(table, budget),
        }
    }

    fn array(self: &Rc<Self>, table: &Table, budget: &mut Budget) -> Result<Variant> {
        let items = table.sequence_values().map(|item| self.variant(&item?, budget));
        Ok(items.collect::<Result<VarArray>>()?.to_variant())
    }

    fn dictionary(self: &Rc<Self>, table: &Table, budget: &mut Budget) -> Result<Variant> {
        let mut dictionary = VarDictionary::new();
        for entry in table.pairs() {
            let (key, value) = entry?;
            dictionary.set(&self.variant(&key, budget)?, &self.variant(&value, budget)?);
        }
        Ok(dictionary.to_variant())
    }

    fn callable(self: &Rc<Self>, function: Function) -> Callable {
        self.listener("a script's function", move |game, arguments| {
            let arguments = arguments
                .iter()
                .map(|argument| game.to_lua(argument))
                .collect::<Result<MultiValue>>()?;
            let result = match game.is_thinking() {
                true => function.call(arguments),
                // The library reports its error.
                false => Ok(game.library.call(&function, arguments).unwrap_or_default()),
            };
            game.to_godot(&result?, VariantType::NIL)
        })
    }
}
