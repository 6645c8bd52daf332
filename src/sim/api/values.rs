//! Reads what a script passes to the preview. A bad value gets a message that names it.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;

use mlua::{Table, Value};

use super::{Call, objects};
use crate::nav::{BodyId, Grid, Point, Target};
use crate::runtime::data::{self, Name};
use crate::tree::{Hour, Json, did_you_mean, in_either_form};

/// Letters kept of a name or a line of speech.
const LONGEST_TEXT: usize = 2000;
pub const ANY_SIZE: RangeInclusive<f64> = 0.0..=1e9;

fn shown(value: &Value) -> String {
    match value {
        Value::Nil => "nil".to_owned(),
        Value::Number(number) => number.to_string(),
        other => data::to_json(other).to_string().chars().take(60).collect(),
    }
}

fn as_number(value: &Value) -> Option<f64> {
    value.as_number().or(value.as_integer().map(|whole| whole as f64))
}

impl Call<'_> {
    pub fn number(
        &self,
        what: &str,
        value: &Value,
        range: RangeInclusive<f64>,
    ) -> mlua::Result<f64> {
        match as_number(value) {
            Some(number) if range.contains(&number) => Ok(number),
            Some(number) if number.is_finite() => self.fail(format_args!(
                "{what} must be from {} to {}, not {number}",
                range.start(),
                range.end()
            )),
            _ => self.fail(format_args!("{what} must be a number, not {}", shown(value))),
        }
    }

    /// A time of day, as `8.5` or as `"08:30"`.
    pub fn hour(&self, what: &str, value: &Value) -> mlua::Result<f64> {
        match value.as_string().map(|text| Hour::try_from(Json::from(text.to_string_lossy()))) {
            Some(hour) => hour.map_or_else(|fault| self.fail(fault), |hour| Ok(hour.value())),
            None => self.number(what, value, 0.0..=24.0),
        }
    }

    pub fn maybe_number(
        &self,
        what: &str,
        value: &Value,
        range: RangeInclusive<f64>,
    ) -> mlua::Result<Option<f64>> {
        (!value.is_nil()).then(|| self.number(what, value, range)).transpose()
    }

    pub fn text(&self, what: &str, value: &Value) -> mlua::Result<String> {
        match value {
            Value::String(text) => {
                let bytes = text.as_bytes();
                Ok(String::from_utf8_lossy(&bytes[..bytes.len().min(4 * LONGEST_TEXT)])
                    .chars()
                    .take(LONGEST_TEXT)
                    .collect())
            }
            Value::Integer(_) | Value::Number(_) => Ok(shown(value)),
            _ => self.fail(format_args!("{what} must be text, not {}", shown(value))),
        }
    }

    /// A list's items. Anything else counts as a list of one, and nil as an empty one.
    pub fn list(&self, value: &Value) -> mlua::Result<Vec<Value>> {
        const LONGEST: usize = 10_000;
        let items: Vec<Value> = match value {
            Value::Nil => Vec::new(),
            Value::Table(table) => {
                table.sequence_values().take(LONGEST + 1).collect::<mlua::Result<_>>()?
            }
            other => vec![other.clone()],
        };
        self.env.bill(10 * items.len())?;
        if items.len() > LONGEST {
            self.fail(format_args!("a list is past the limit of {LONGEST} items"))
        } else {
            Ok(items)
        }
    }

    /// A field of an optional table of options.
    pub fn option(&self, options: &Value, key: &str) -> mlua::Result<Value> {
        match options {
            Value::Nil => Ok(Value::Nil),
            Value::Table(options) => data::unveil(options).raw_get(Name(key)),
            other => self.fail(format_args!(
                "options go in a table, such as {{ {key} = ... }}, not {}",
                shown(other)
            )),
        }
    }

    pub fn number_option(
        &self,
        options: &Value,
        key: &str,
        range: RangeInclusive<f64>,
    ) -> mlua::Result<Option<f64>> {
        self.maybe_number(key, &self.option(options, key)?, range)
    }

    pub fn text_option(&self, options: &Value, key: &str) -> mlua::Result<Option<String>> {
        Some(self.option(options, key)?)
            .filter(|value| !value.is_nil())
            .map(|value| self.text(key, &value))
            .transpose()
    }

    pub fn flag(&self, options: &Value, key: &str) -> mlua::Result<bool> {
        Ok(!matches!(self.option(options, key)?, Value::Nil | Value::Boolean(false)))
    }

    /// One of the scene's routes, zones or doors.
    pub fn named<'a, T>(
        &self,
        what: &str,
        things: &'a BTreeMap<String, T>,
        name: &Value,
    ) -> mlua::Result<&'a T> {
        let name = self.text(&format!("the {what}"), name)?;
        in_either_form(&name, |name| things.get(name)).map_or_else(
            || {
                self.fail(format_args!(
                    "there is no {what} \"{name}\"{}",
                    did_you_mean(&name, things.keys())
                ))
            },
            Ok,
        )
    }

    /// A copy of a script's data, for the record.
    pub fn json(&self, value: &Value) -> mlua::Result<Json> {
        let (copy, size) = data::measured(value);
        self.env.bill(10 * size).map(|()| copy)
    }

    /// A place's name, an agent, an agent's name, `{x=, y=}` or `{x, y}`.
    pub fn target(&self, value: &Value) -> mlua::Result<Target> {
        if let Some(id) = objects::agent_id(value) {
            return Ok(Target::Body(id));
        }
        match value {
            Value::String(_) => {
                let name = self.text("a target", value)?;
                let world = self.world();
                world.target_named(&name).map_or_else(
                    || {
                        let agents = world.bodies().take(1000).map(|body| &*body.name);
                        let hint = did_you_mean(
                            &name,
                            world.nav.landmarks.spots().map(String::as_str).chain(agents),
                        );
                        self.fail(format_args!("there is no place or agent \"{name}\"{hint}"))
                    },
                    Ok,
                )
            }
            Value::Table(table) => {
                let table = data::unveil(table);
                let axis = |name: &str, index: i32| {
                    let given =
                        Some(table.raw_get::<Value>(Name(name))?).filter(|given| !given.is_nil());
                    self.number(
                        name,
                        &given.map_or_else(|| table.raw_get(index), Ok)?,
                        -Grid::FARTHEST..=Grid::FARTHEST,
                    )
                };
                Ok(Target::Point(Point::new(axis("x", 1)?, axis("y", 2)?)))
            }
            other => self.fail(format_args!(
                "a target is a place, an agent or {{x=, y=}}, not {}",
                shown(other)
            )),
        }
    }

    pub fn point(&self, value: &Value) -> mlua::Result<Point> {
        let target = self.target(value)?;
        Ok(self.world().locate(target))
    }

    /// Where an agent and a target are, unless either has died or left.
    pub fn points_of(&self, id: BodyId, target: &Value) -> mlua::Result<Option<[Point; 2]>> {
        let target = self.target(target)?;
        let world = self.world();
        let are_there = world[id].is_alive() && !world.is_gone(target);
        Ok(are_there.then(|| [world[id].at, world.locate(target)]))
    }

    /// An agent, or an agent's name.
    pub fn body(&self, value: &Value) -> mlua::Result<BodyId> {
        let named =
            value.as_string().and_then(|name| self.world().ever_named(&name.to_str().ok()?));
        match named.map_or_else(|| self.target(value), |id| Ok(Target::Body(id)))? {
            Target::Body(id) => Ok(id),
            Target::Point(_) => self.fail(format_args!("{} is not an agent", shown(value))),
        }
    }

    pub fn point_table(&self, point: Point) -> mlua::Result<Table> {
        self.lua.create_table_from([(Name("x"), point.x), (Name("y"), point.y)])
    }
}
