//! A blackboard's history, key by key.

use std::collections::BTreeMap;

use super::Pen;
use super::track::{Track, Weighed};
use crate::runtime::tooling::{BlackboardWatch, Handle, Tooling};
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

/// Roughly the bytes that a key takes before it has any value.
fn weight(name: &str) -> usize {
    400 + name.len()
}

#[derive(Default)]
pub struct BoardHistory {
    keys: BTreeMap<String, Track<Stored>>,
    /// The blackboard of a run as it is now. That of a game is not at hand.
    present: BlackboardWatch,
}

impl BoardHistory {
    /// Notes what has changed on the blackboard.
    pub fn note(&mut self, tooling: &Tooling, blackboard: &Handle, pen: &mut Pen) {
        for change in tooling.changes(&mut self.present, blackboard) {
            self.set(&change.key, &change.new, pen);
        }
    }

    /// Notes a key's value; null for none.
    pub fn set(&mut self, name: &str, value: &Json, pen: &mut Pen) {
        let stored = match (value, value.as_i64(), value.as_f64()) {
            (Json::Null, ..) => Stored::Gone,
            (_, Some(whole), _) => Stored::Integer(whole),
            (.., Some(float)) => Stored::Float(float),
            (data, ..) => Stored::Data(data.clone().into()),
        };
        let values = self.keys.entry(name.to_owned()).or_insert_with(|| {
            pen.detail += weight(name);
            Track::default()
        });
        if values.last() != Some(&stored) {
            pen.digest((name, value));
            values.push(pen.tick, stored, &mut pen.detail);
        }
    }

    pub fn forget_before(&mut self, tick: u64, bytes: &mut usize) {
        self.keys.retain(|name, values| {
            values.forget_before(tick, bytes);
            let is_gone = values.len() == 1 && values.last() == Some(&Stored::Gone);
            if is_gone {
                *bytes -= weight(name);
            }
            !is_gone
        });
    }

    pub fn at(&self, tick: u64) -> Json {
        let field = |(name, values): (&String, &Track<Stored>)| {
            let value = match values.value_at(tick)? {
                Stored::Integer(whole) => Json::from(*whole),
                Stored::Float(float) => number(*float),
                Stored::Data(data) => Json::clone(data),
                Stored::Gone => return None,
            };
            Some((name.clone(), value))
        };
        Json::Object(self.keys.iter().filter_map(field).collect())
    }

    pub fn number_at(&self, key: &str, tick: u64) -> Option<f64> {
        match self.keys.get(key)?.value_at(tick)? {
            Stored::Integer(whole) => Some(*whole as f64),
            Stored::Float(float) => Some(*float),
            _ => None,
        }
    }
}
