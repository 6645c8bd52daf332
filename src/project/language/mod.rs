//! The words that players read: gathered for translators, and put back in another language.

mod dictionary;
mod plurals;
mod sheet;
mod tables;
mod texts;

use std::collections::{BTreeSet, HashMap, HashSet};
use std::path::Path;
use std::sync::Arc;

use dictionary::Dictionary;
pub use plurals::plural_rules;
pub use sheet::{TranslationRow, TranslationSheet};
pub use tables::Replacing;
pub use texts::{Speaker, Text};

use super::{Content, Infos, Project, read_text, validate_name};
use crate::tree::{FileId, FileKind, Problem, did_you_mean, limits, placeholders};

/// What the source said when this row was translated, if it now says something else.
fn reworded_from<'a>(row: &'a TranslationRow, now: &str) -> Option<&'a String> {
    [&row.source_was, &row.source].into_iter().find(|old| !old.is_empty()).filter(|old| *old != now)
}

/// How far a language has come.
#[derive(Clone, Debug, PartialEq)]
pub struct TranslationProgress {
    pub path: String,
    pub texts: usize,
    pub translated: usize,
    pub reworded: usize,
}

impl std::fmt::Display for TranslationProgress {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let Self { path, texts, translated, reworded } = self;
        write!(f, "{path}: {translated} of {texts} texts are translated")?;
        if *reworded > 0 {
            write!(f, "; the source of {reworded} has been reworded since")
        } else {
            Ok(())
        }
    }
}

impl Project {
    /// Every text that can be shown, in the order in which the trees are read.
    fn texts(&self, infos: &Infos) -> Vec<Text> {
        let mut texts = self.drawn_texts(infos, self.trees());
        let mut seen = HashSet::new();
        texts.retain(|text| seen.insert(text.id.clone()));
        texts
    }

    /// The ids of the texts that the language does not translate.
    pub fn untranslated(&self, infos: &Infos, language: &str) -> Result<Vec<String>, String> {
        let texts = self.texts(infos);
        let dictionary = Dictionary::of(self.sheet(language)?, &texts);
        let missing = texts.into_iter().filter(|text| dictionary.words(text).is_none());
        Ok(missing.map(|text| text.id).collect())
    }

    fn sheet(&self, language: &str) -> Result<&Arc<TranslationSheet>, String> {
        match self.files.get(&FileId::language(language)).map(|file| &file.content) {
            Some(Ok(Content::Language(sheet))) => Ok(sheet),
            Some(Err(problem)) => Err(problem.to_string()),
            _ => Err(format!(
                "there is no language \"{language}\"{}",
                did_you_mean(language, self.names(FileKind::Language))
            )),
        }
    }

    /// Writes the language's sheet anew with every text, and with the translations of a sheet that has come back.
    /// A translation whose text is gone stays at the end.
    pub fn update_language(
        &mut self,
        infos: &Infos,
        language: &str,
        returned: Option<&Path>,
    ) -> Result<TranslationProgress, String> {
        let file = FileId::language(language);
        validate_name(language)?;
        let mut known = match self.files.contains_key(&file) {
            true => TranslationSheet::clone(self.sheet(language)?),
            false => self.ensure_free(&file, None).map(|()| TranslationSheet::default())?,
        };
        if let Some(path) = returned {
            let sheet =
                read_text(path, limits::FILE_BYTES).and_then(|text| TranslationSheet::read(&text));
            known.take_in(sheet.map_err(|fault| fault.in_file(path))?);
        }
        let texts = self.texts(infos);
        let dictionary = Dictionary::of(&known, &texts);
        let mut rows = Vec::new();
        let mut used = HashSet::new();
        for text in &texts {
            let Text { id, source, place, .. } = text.clone();
            let speaker = match &text.speaker {
                Speaker::Nobody => "",
                Speaker::Runner => "me",
                Speaker::Named(name) => name,
            };
            let speaker = speaker.to_owned();
            let mut row = TranslationRow { id, source, place, speaker, ..Default::default() };
            if let Some(old) = dictionary.row(text).filter(|old| old.is_translated()) {
                row.source_was = reworded_from(old, &row.source).cloned().unwrap_or_default();
                row.translation.clone_from(&old.translation);
                used.insert(&old.id);
            }
            rows.push(row);
        }
        let count = |field: fn(&TranslationRow) -> &String| {
            rows.iter().filter(|row| !field(row).is_empty()).count()
        };
        let texts = rows.len();
        let translated = count(|row| &row.translation);
        let reworded = count(|row| &row.source_was);
        let left = known
            .rows
            .iter()
            .filter(|row| !row.translation.trim().is_empty() && !used.contains(&row.id));
        rows.extend(
            left.map(|row| TranslationRow { place: "no longer used".to_owned(), ..row.clone() }),
        );
        self.save(&file, Content::Language(TranslationSheet { rows }.into()))?;
        Ok(TranslationProgress { path: self.shown_path(&file), texts, translated, reworded })
    }

    /// Translations that are out of date, or that show other values than their source does.
    pub(super) fn language_problems(&self, infos: &Infos) -> Vec<Problem> {
        let mut found = Vec::new();
        let mut texts = None;
        for (name, sheet) in
            self.names(FileKind::Language).filter_map(|name| Some((name, self.sheet(name).ok()?)))
        {
            let texts = texts.get_or_insert_with(|| self.texts(infos));
            let dictionary = Dictionary::of(sheet, texts);
            let rows = texts.iter().filter_map(|text| Some((text, dictionary.row(text)?)));
            for (text, row) in rows.filter(|(_, row)| row.is_translated()) {
                let [wanted, given] = [&text.source, &row.translation]
                    .map(|words| BTreeSet::from_iter(placeholders(words)));
                let message = match (
                    reworded_from(row, &text.source),
                    wanted.symmetric_difference(&given).next(),
                ) {
                    (Some(old), _) => format!(
                        "“{old}” has been reworded to “{}” since it was translated",
                        text.source
                    ),
                    (_, Some(key)) => {
                        format!("only one of “{}” and its translation has {{{key}}}", text.source)
                    }
                    _ => continue,
                };
                found.push(
                    Problem::warning(&FileId::language(name), message)
                        .at_line(Some(row.line).filter(|line| *line > 0)),
                );
            }
        }
        found
    }
}

impl TranslationSheet {
    /// Its translations win over those here. One that has been changed counts as up to date with its row's source.
    fn take_in(&mut self, returned: Self) {
        let places: HashMap<String, usize> =
            self.rows.iter().map(|row| row.id.clone()).zip(0..).collect();
        for row in returned.rows.into_iter().filter(|row| !row.translation.trim().is_empty()) {
            match places.get(&row.id).map(|place| &mut self.rows[*place]) {
                Some(known) => {
                    let source_was = if known.translation == row.translation {
                        row.source_was.clone()
                    } else {
                        String::new()
                    };
                    let source = if row.source.is_empty() {
                        known.source.clone()
                    } else {
                        row.source.clone()
                    };
                    *known = TranslationRow { source, source_was, ..row };
                }
                None => self.rows.push(row),
            }
        }
    }
}
