//! A blackboard's history, key by key.

use std::collections::HashMap;
use std::sync::Arc;

use mlua::Table;

use super::Pen;
use super::track::{Track, Weighed};
use crate::runtime::data;
use crate::runtime::tooling::{Handle, Seen, Tooling};
use crate::sim::bulk;
use crate::tree::Json;
use crate::tree::json::number;

/// Numbers change most often, and take the least room.
#[derive(PartialEq)]
enum Stored {
    Integer(i64),
    Float(f64),
    Data(Box<Json>),
    Gone,
}

impl Weighed for Stored {
    fn heap(&self) -> usize {
        if let Self::Data(data) = self { 2 * bulk(data) } else { 0 }
    }
}

struct Key {
    name: Arc<str>,
    seen: Option<Seen>,
    seen_in: u64,
    values: Track<Stored>,
}

impl Key {
    fn weight(&self) -> usize {
        4 * size_of::<Self>() + self.name.len()
    }

    fn keep(&mut self, value: Stored, pen: &mut Pen) {
        let words = match &value {
            Stored::Integer(whole) => (*whole as u64, None),
            Stored::Float(float) => (float.to_bits(), None),
            Stored::Data(data) => (0, Some(&**data)),
            Stored::Gone => (1, Some(&Json::Null)),
        };
        if self.values.last() != Some(&value) {
            pen.digest((&self.name, words));
            self.values.push(pen.tick, value, &mut pen.detail);
        }
    }
}

#[derive(Default)]
pub struct Board {
    keys: Vec<Key>,
    index: HashMap<Arc<str>, usize>,
    /// The keys that it has now, in the order in which Lua last gave them.
    order: Vec<usize>,
}

impl Board {
    /// `handle` holds `table`.
    pub fn note(&mut self, tooling: &Tooling, handle: &Handle, table: &Table, pen: &mut Pen) {
        let mut place = 0;
        let mut displaced = Vec::new();
        let mut to_read = Vec::new();
        tooling.scan(handle, |name, seen| {
            if self.order.get(place).is_none_or(|index| self.keys[*index].name.as_bytes() != name) {
                displaced.extend(self.order.drain(place..));
                let index = self.index_of(&String::from_utf8_lossy(name), &mut pen.detail);
                self.order.push(index);
            }
            let key = &mut self.keys[self.order[place]];
            key.seen_in = pen.tick;
            match seen {
                _ if key.seen.replace(seen) == Some(seen) => {}
                Seen::Integer(whole) => key.keep(Stored::Integer(whole), pen),
                Seen::Float(bits) if f64::from_bits(bits).is_finite() => {
                    key.keep(Stored::Float(f64::from_bits(bits)), pen)
                }
                _ => to_read.push(self.order[place]),
            }
            place += 1;
        });
        for index in to_read {
            let key = &mut self.keys[index];
            key.keep(
                Stored::Data(data::to_json(&table.raw_get(&*key.name).unwrap_or_default()).into()),
                pen,
            );
        }
        for index in displaced.into_iter().chain(self.order.drain(place..)) {
            let key = &mut self.keys[index];
            if key.seen_in != pen.tick {
                key.seen = None;
                key.keep(Stored::Gone, pen);
            }
        }
    }

    /// Notes a value that a game has given; null for none.
    pub fn set(&mut self, name: &str, value: &Json, pen: &mut Pen) {
        let index = self.index_of(name, &mut pen.detail);
        let stored = match (value, value.as_i64(), value.as_f64()) {
            (Json::Null, ..) => Stored::Gone,
            (_, Some(whole), _) => Stored::Integer(whole),
            (.., Some(float)) => Stored::Float(float),
            (data, ..) => Stored::Data(data.clone().into()),
        };
        self.keys[index].seen = (!value.is_null()).then_some(Seen::Other(0));
        self.keys[index].keep(stored, pen);
    }

    fn index_of(&mut self, name: &str, bytes: &mut usize) -> usize {
        self.index.get(name).copied().unwrap_or_else(|| {
            let key = Key { name: name.into(), seen: None, seen_in: 0, values: Track::default() };
            *bytes += key.weight();
            self.index.insert(key.name.clone(), self.keys.len());
            self.keys.push(key);
            self.keys.len() - 1
        })
    }

    pub fn forget_before(&mut self, tick: u64, bytes: &mut usize) {
        self.keys.retain_mut(|key| {
            key.values.forget_before(tick, bytes);
            let is_gone = key.seen.is_none() && key.values.len() == 1;
            *bytes -= if is_gone { key.weight() } else { 0 };
            !is_gone
        });
        self.index =
            self.keys.iter().zip(0..).map(|(key, index)| (key.name.clone(), index)).collect();
        self.order =
            (0..self.keys.len()).filter(|index| self.keys[*index].seen.is_some()).collect();
    }

    pub fn at(&self, tick: u64) -> Json {
        let value = |key: &Key| match key.values.value_at(tick)? {
            Stored::Integer(whole) => Some((*whole).into()),
            Stored::Float(float) => Some(number(*float)),
            Stored::Data(data) => Some(Json::clone(data)),
            Stored::Gone => None,
        };
        let mut fields: Vec<_> =
            self.keys.iter().filter_map(|key| Some((key.name.to_string(), value(key)?))).collect();
        fields.sort_by(|a, b| a.0.cmp(&b.0));
        Json::Object(fields.into_iter().collect())
    }

    pub fn number_at(&self, key: &str, tick: u64) -> Option<f64> {
        match self.keys[*self.index.get(key)?].values.value_at(tick)? {
            Stored::Integer(whole) => Some(*whole as f64),
            Stored::Float(float) => Some(*float),
            _ => None,
        }
    }
}
