//! What is wrong with translations.

use std::collections::{BTreeSet, HashSet};

use super::dictionary::Dictionary;
use super::markup::{MarkupCheck, without_escaped};
use super::{Text, TranslationRow, name_id};
use crate::Bundle;
use crate::project::{Infos, Project};
use crate::tree::{FileId, FileKind, Problem, placeholders};

fn fault_of(
    text: &Text,
    row: &TranslationRow,
    language: &str,
    markup: &MarkupCheck,
) -> Option<String> {
    let source = &text.source;
    if let Some(cause) = row.damage() {
        return Some(format!("“{}” is not used for “{source}”, since {cause}", row.translation));
    } else if !row.is_translated() {
        return None;
    } else if let Some(old) = row.reworded_from(source) {
        return Some(format!("“{old}” has been reworded to “{source}” since it was translated"));
    }
    let [plain_source, plain_translation] = [source, &row.translation]
        .map(|words| if text.is_yarn_line() { without_escaped(words) } else { words.clone() });
    let wanted = BTreeSet::from_iter(placeholders(&plain_source));
    let given = BTreeSet::from_iter(placeholders(&plain_translation));
    if let Some(key) = wanted.symmetric_difference(&given).next() {
        return Some(format!("only one of “{source}” and its translation has {{{key}}}"));
    } else if !text.is_yarn_line() {
        return None;
    }
    let fault = markup.fault(&plain_source, &plain_translation, language)?;
    Some(format!("the translation of “{source}” needs mending: {fault}"))
}

impl Project {
    /// Translations that are damaged or out of date, or that show other values than their source does.
    pub(crate) fn language_problems(&self, infos: &Infos) -> Vec<Problem> {
        self.problems_of_texts(infos, |_| true)
    }

    fn problems_of_texts(&self, infos: &Infos, is_wanted: impl Fn(&Text) -> bool) -> Vec<Problem> {
        let mut found = Vec::new();
        let mut texts = None;
        let markup = MarkupCheck::default();
        for language in self.names(FileKind::Language) {
            let Ok(sheet) = self.sheet(language) else { continue };
            let texts = texts.get_or_insert_with(|| self.texts(infos));
            let dictionary = Dictionary::of(sheet, texts);
            for text in texts.iter().filter(|text| is_wanted(text)) {
                let Some(row) = dictionary.row(text) else { continue };
                found.extend(fault_of(text, row, language, &markup).map(|message| {
                    Problem::warning(&FileId::language(language), message)
                        .at_line(Some(row.line).filter(|line| *line > 0))
                }));
            }
        }
        found
    }

    /// What an export says of the translations that it ships, and of those that `language` lacks.
    pub fn language_warnings(
        &self,
        infos: &Infos,
        bundle: &Bundle,
        language: Option<&str>,
    ) -> Vec<String> {
        let lines = HashSet::<_>::from_iter(self.lines_in(bundle).into_iter().map(|text| text.id));
        let is_shipped = |text: &Text| {
            let id = &text.id;
            bundle.texts.sources.contains_key(id)
                || lines.contains(id)
                || *id == name_id(&text.source)
        };
        let mut warnings = Vec::new();
        for name in self.names(FileKind::Language) {
            let unreadable = self.sheet(name).err();
            warnings.extend(unreadable.map(|cause| format!("{name} is left out: {cause}")));
        }
        for problem in self.problems_of_texts(infos, is_shipped) {
            warnings.push(Problem { path: self.shown_path(&problem.file), ..problem }.to_string());
        }
        let missing = language.and_then(|name| self.untranslated(infos, name).ok());
        let missing = Vec::from_iter(missing.into_iter().flatten().filter(is_shipped));
        if let Some(first) = missing.first() {
            warnings.push(format!(
                "{} of the texts are not translated, and stay as they are; the first is {}",
                missing.len(),
                first.id
            ));
        }
        warnings
    }
}
