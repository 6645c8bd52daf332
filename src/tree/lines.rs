//! The lines of a dialogue, as a parameter of the type `lines` holds them.

use std::collections::HashSet;

use serde_json::Map;

use super::Json;
use crate::chance::derive_seed;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Line {
    /// It stays the same when the line is reworded or moved, so that translations follow it.
    pub id: String,
    /// `me`, an agent's name, or empty for whoever is talked to.
    pub who: String,
    pub text: String,
    /// Any other fields.
    pub rest: Map<String, Json>,
}

impl Line {
    /// The lines in a text, in a table or in a list of either. One that was typed with no id gets it from its
    /// words, and keeps that once it is written back.
    pub fn all_in(data: &Json) -> Vec<Self> {
        let items = match data {
            Json::Null => &[][..],
            Json::Array(items) => items,
            one => std::slice::from_ref(one),
        };
        let mut taken = HashSet::new();
        let lines = items.iter().map(Self::read);
        lines.map(|line| Self { id: Self::unique_id(line.id, &mut taken), ..line }).collect()
    }

    /// The id itself if it is not yet `taken`, or else with the count of those that are after it.
    pub fn unique_id(mut id: String, taken: &mut HashSet<String>) -> String {
        while taken.contains(&id) {
            id = format!("{id}~{}", taken.len() + 1);
        }
        taken.insert(id.clone());
        id
    }

    fn read(data: &Json) -> Self {
        let words = |data: &Json| data.as_str().map_or_else(|| data.to_string(), str::to_owned);
        let mut rest = data.as_object().cloned().unwrap_or_default();
        let [id, who, text] =
            ["id", "who", "text"].map(|field| rest.shift_remove(field).as_ref().map(words));
        let text = if data.is_object() { text.unwrap_or_default() } else { words(data) };
        let id = id.unwrap_or_else(|| format!("t{:06x}", derive_seed(0, &text) & 0xff_ffff));
        Self { id, who: who.unwrap_or_default(), text, rest }
    }

    pub fn list(lines: impl IntoIterator<Item = Self>) -> Json {
        let write = |Self { id, who, text, rest }| {
            let who = (!who.is_empty()).then_some(("who", who));
            let own = [("id", id)].into_iter().chain(who).chain([("text", text)]);
            Json::Object(
                own.map(|(field, words)| (field.to_owned(), words.into())).chain(rest).collect(),
            )
        };
        lines.into_iter().map(write).collect()
    }
}

/// The keys that a text shows the values of: `gold` in `You have {gold} coins`.
pub fn placeholders(text: &str) -> impl Iterator<Item = &str> {
    text.split('{')
        .skip(1)
        .filter_map(|rest| Some(rest.split_once('}')?.0))
        .filter(|key| !key.is_empty())
}
