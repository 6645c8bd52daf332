//! Finds the row of a sheet that translates a text.

use std::collections::{HashMap, HashSet};

use super::{Text, TranslationRow, TranslationSheet};

pub struct Dictionary<'a> {
    rows: &'a [TranslationRow],
    by_id: HashMap<&'a str, &'a TranslationRow>,
    /// The translated rows whose texts are gone, by their source.
    orphans: HashMap<&'a str, Vec<&'a TranslationRow>>,
}

/// The node's id and the part, which stay when a node moves to another tree.
fn tail_of(id: &str) -> &str {
    id.split_once(':').map_or(id, |(_, tail)| tail)
}

impl<'a> Dictionary<'a> {
    pub fn new(sheet: &'a TranslationSheet, is_used: impl Fn(&str) -> bool) -> Self {
        let mut orphans = HashMap::<_, Vec<_>>::new();
        for row in sheet.rows.iter().filter(|row| row.is_translated()) {
            if !row.is_name() && !is_used(&row.id) {
                orphans.entry(row.source.as_str()).or_default().push(row);
            }
        }
        let by_id = sheet.rows.iter().map(|row| (row.id.as_str(), row)).collect();
        Self { rows: &sheet.rows, by_id, orphans }
    }

    /// `texts` are all that the project has.
    pub fn of(sheet: &'a TranslationSheet, texts: &[Text]) -> Self {
        let ids = HashSet::<&str>::from_iter(texts.iter().map(|text| text.id.as_str()));
        Self::new(sheet, |id| ids.contains(id))
    }

    /// A text with no row has been moved if a row with its words has lost its text.
    /// It never takes the row of another text, whose speaker may need other words.
    pub fn row(&self, text: &Text) -> Option<&'a TranslationRow> {
        self.by_id.get(text.id.as_str()).copied().or_else(|| {
            let orphans = self.orphans.get(text.source.as_str())?;
            let moved = orphans.iter().filter(|row| tail_of(&row.id) == tail_of(&text.id));
            let moved = Vec::from_iter(moved.copied());
            let (first, others) = if moved.is_empty() { orphans } else { &moved }.split_first()?;
            others.iter().all(|other| other.translation == first.translation).then_some(*first)
        })
    }

    pub fn words(&self, text: &Text) -> Option<&'a str> {
        self.row(text).filter(|row| row.is_translated()).map(|row| row.translation.as_str())
    }

    /// Each translated name with its id, whether or not the project has it: a game may have agents and items of its own.
    pub fn names(&self) -> impl Iterator<Item = (String, String)> {
        let rows = self.rows.iter().filter(|row| row.is_name() && row.is_translated());
        rows.map(|row| (row.id.to_ascii_lowercase(), row.translation.clone()))
    }
}
