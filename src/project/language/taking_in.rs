//! Merges a sheet that has come back into the project's own, and tells of whatever that replaces or passes over.

use std::collections::{HashMap, HashSet};

use super::dictionary::Dictionary;
use super::{Text, TranslationRow, TranslationSheet};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct TakenIn {
    /// How many texts have got their first translation.
    pub filled: usize,
    /// A sentence for each cell that was replaced or passed over.
    pub notes: Vec<String>,
}

struct Merge<'a> {
    returned: &'a TranslationSheet,
    /// For each added column of the returned sheet, its place among the project's.
    columns: Vec<usize>,
    overwrites: bool,
    taken: TakenIn,
}

impl TranslationSheet {
    /// The language for which it was written, if that is known and is another.
    pub(super) fn other_language(&self, own: &str) -> Option<&str> {
        let mut languages = self.rows.iter().filter_map(TranslationRow::stamped_language);
        languages.next().filter(|language| *language != own)
    }

    /// Whether it has each translation and each added cell that the other has.
    pub(super) fn has_work_of(&self, other: &Self) -> bool {
        let own = HashMap::<_, _>::from_iter(self.rows.iter().map(|row| (&row.id, row)));
        other.rows.iter().filter(|row| row.holds_work()).all(|theirs| {
            own.get(&theirs.id).is_some_and(|own| {
                let is_known = |cell: &String| cell.is_empty() || own.added.contains(cell);
                let known = ["", &own.translation, &own.translation_was];
                known.contains(&theirs.translation.as_str()) && theirs.added.iter().all(is_known)
            })
        })
    }

    /// The first rows of `self` are those of `texts`, and are up to date with them.
    pub(super) fn take_in(&mut self, returned: &Self, texts: &[Text], overwrites: bool) -> TakenIn {
        let columns = self.add_columns(&returned.added);
        let mut merge = Merge { returned, columns, overwrites, taken: TakenIn::default() };
        let dictionary = Dictionary::of(returned, texts);
        let mut used = HashSet::new();
        for (text, own) in texts.iter().zip(&mut self.rows) {
            if let Some(theirs) = dictionary.row(text) {
                used.insert(&theirs.id);
                merge.row(own, theirs);
            }
        }
        let filled = merge.taken.filled;
        let places =
            HashMap::<_, _>::from_iter(self.rows.iter().map(|row| row.id.clone()).zip(0..));
        for theirs in returned.rows.iter().filter(|row| row.holds_work() && !used.contains(&row.id))
        {
            let place = places.get(&theirs.id).copied().unwrap_or_else(|| {
                if !theirs.is_name() {
                    merge.note(
                        theirs,
                        "no text has this id, so the row is kept at the end".to_owned(),
                    );
                }
                let TranslationRow { id, speaker, source, .. } = theirs.clone();
                self.rows.push(TranslationRow { id, speaker, source, ..Default::default() });
                self.rows.len() - 1
            });
            merge.row(&mut self.rows[place], theirs);
        }
        TakenIn { filled, ..merge.taken }
    }

    /// Gives the place of each among its own added columns. Several with one heading go by their order.
    fn add_columns(&mut self, headings: &[String]) -> Vec<usize> {
        let mut places = Vec::new();
        for heading in headings {
            let is_it = |place: &usize| {
                self.added[*place].to_lowercase() == heading.to_lowercase()
                    && !places.contains(place)
            };
            let place = (0..self.added.len()).find(is_it).unwrap_or(self.added.len());
            if place == self.added.len() {
                self.added.push(heading.clone());
            }
            places.push(place);
        }
        places
    }
}

impl Merge<'_> {
    fn note(&mut self, theirs: &TranslationRow, words: String) {
        self.taken.notes.push(format!("row {}, {}: {words}", theirs.line, theirs.id));
    }

    fn row(&mut self, own: &mut TranslationRow, theirs: &TranslationRow) {
        self.translation(own, theirs);
        for (index, cell) in theirs.added.iter().enumerate().filter(|(_, cell)| !cell.is_empty()) {
            let place = self.columns[index];
            own.added.resize(own.added.len().max(place + 1), String::new());
            let old = std::mem::replace(&mut own.added[place], cell.clone());
            if !old.is_empty() && old != *cell {
                let heading = &self.returned.added[index];
                self.note(theirs, format!("“{cell}” has replaced “{old}” under \"{heading}\""));
            }
        }
    }

    fn translation(&mut self, own: &mut TranslationRow, theirs: &TranslationRow) {
        let new = &theirs.translation;
        let source_was = theirs.reworded_from(&own.source).unwrap_or_default().to_owned();
        // A sheet need not have the column "source".
        let judged = TranslationRow { source: own.source.clone(), ..theirs.clone() };
        if let Some(cause) = judged.damage().filter(|_| *new != own.translation) {
            return self.note(theirs, format!("“{new}” was left out, since {cause}"));
        } else if new.trim().is_empty() {
            return;
        } else if *new == own.translation {
            // Clearing "source was" says that the translation still holds.
            if source_was.is_empty() && !theirs.source.is_empty() {
                own.source_was.clear();
            }
            return;
        }
        let old = own.translation.clone();
        if !own.is_translated() {
            self.taken.filled += 1;
        } else if is_outdated(own, theirs) && !self.overwrites {
            return self.note(theirs, format!("“{old}” was kept, since it is newer than “{new}”"));
        } else {
            self.note(theirs, format!("“{new}” has replaced “{old}”"));
            own.translation_was = old;
        }
        own.translation.clone_from(new);
        own.source_was = source_was;
    }
}

/// Whether the returned translation is one that the project has moved on from since the sheet was sent out.
fn is_outdated(own: &TranslationRow, theirs: &TranslationRow) -> bool {
    let has_seen_own = theirs.was_written_with(&own.translation) == Some(true)
        || theirs.translation_was == own.translation && own.translation_was != theirs.translation;
    let is_as_sent = theirs.was_written_with(&theirs.translation) == Some(true);
    !has_seen_own && (is_as_sent || theirs.translation == own.translation_was)
}
