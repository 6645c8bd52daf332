//! The words that players read: gathered for translators, and put into bundles in every language.

mod dictionary;
mod markup;
mod names;
mod plurals;
mod problems;
mod records;
mod row;
mod sheet;
mod tables;
mod taking_in;
mod texts;
mod workbook;
mod yarn;

use std::collections::HashSet;
use std::path::Path;
use std::sync::Arc;

use dictionary::Dictionary;
pub use names::name_id;
pub use plurals::plural_rules;
pub use records::sheet_text;
pub use row::TranslationRow;
pub use sheet::TranslationSheet;
pub use tables::Replacing;
pub use taking_in::TakenIn;
pub use texts::{Speaker, Text};

use super::files::{has_ending, read_bytes};
use super::{Batch, Content, Infos, Project, Replaces, read_text, validate_name};
use crate::tree::{FileId, FileKind, did_you_mean, limits};

/// A sheet that has come back.
#[derive(Clone, Copy)]
pub struct Returned<'a> {
    pub path: &'a Path,
    /// Its translations win also where the project's are newer, or it was written for another language.
    pub overwrites: bool,
}

/// How far a language has come.
#[derive(Clone, Debug, PartialEq)]
pub struct TranslationProgress {
    pub path: String,
    pub texts: usize,
    pub translated: usize,
    pub reworded: usize,
    pub taken: Option<TakenIn>,
}

impl std::fmt::Display for TranslationProgress {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let Self { path, texts, translated, reworded, taken } = self;
        write!(f, "{path}: {translated} of {texts} texts are translated")?;
        if let Some(TakenIn { filled, .. }) = taken {
            write!(f, ", {filled} of them newly")?;
        }
        if *reworded > 0 {
            write!(f, "; the source of {reworded} has been reworded since")?;
        }
        Ok(())
    }
}

fn read_sheet(path: &Path) -> Result<TranslationSheet, String> {
    let text = read_bytes(path, limits::FILE_BYTES).and_then(|bytes| sheet_text(&bytes));
    text.and_then(|text| TranslationSheet::read(&text)).map_err(|fault| fault.in_file(path))
}

fn without_repeats(mut texts: Vec<Text>) -> Vec<Text> {
    let mut seen = HashSet::new();
    texts.retain(|text| seen.insert(text.id.clone()));
    texts
}

impl Project {
    /// A text that several variants inherit is listed for each.
    fn texts_with_repeats(&self, infos: &Infos) -> Vec<Text> {
        let mut texts = self.drawn_texts(infos, self.trees());
        for node in self.yarn_nodes() {
            texts.extend(yarn::lines_of(node));
            texts.extend(self.command_texts(infos, node));
        }
        texts.extend(self.yarn_names(infos));
        texts.extend(self.name_texts(infos));
        texts
    }

    /// Every text that a player can read.
    fn texts(&self, infos: &Infos) -> Vec<Text> {
        without_repeats(self.texts_with_repeats(infos))
    }

    pub fn untranslated(&self, infos: &Infos, language: &str) -> Result<Vec<Text>, String> {
        let mut texts = self.texts(infos);
        let dictionary = Dictionary::of(self.sheet(language)?, &texts);
        texts.retain(|text| dictionary.words(text).is_none());
        Ok(texts)
    }

    pub fn sheet(&self, language: &str) -> Result<&Arc<TranslationSheet>, String> {
        match self.files.get(&FileId::language(language)).map(|file| &file.content) {
            Some(Ok(Content::Language(sheet))) => Ok(sheet),
            Some(Err(problem)) => Err(problem.to_string()),
            _ => Err(format!(
                "there is no language \"{language}\"{}",
                did_you_mean(language, self.names(FileKind::Language))
            )),
        }
    }

    /// Refuses a project of which a sheet would lack some texts.
    fn ensure_texts_known(&self, infos: &Infos) -> Result<(), String> {
        let has_texts =
            |kind| matches!(kind, FileKind::Tree | FileKind::Scene | FileKind::Dialogue);
        let files = self.files.iter().filter(|(file, _)| has_texts(file.kind));
        let mut causes =
            files.filter_map(|(_, file)| Some(file.content.as_ref().err()?.to_string()));
        let mut scripts =
            self.trees().flat_map(|(_, tree)| tree.live_nodes()).map(|node| &node.script);
        let broken = || {
            let name =
                scripts.find(|name| infos.get(*name).is_some_and(|info| info.broken.is_some()))?;
            Some(format!("{} has an error", self.shown_path(&FileId::script(name))))
        };
        match causes.next().or_else(broken) {
            Some(cause) => {
                Err(format!("{cause}; its texts would be missing, so nothing was written"))
            }
            None => Ok(()),
        }
    }

    /// Writes the language's sheet anew with every text, and with the translations of a sheet that has come back.
    /// Work on a text that is gone stays at the end.
    pub fn update_language(
        &mut self,
        infos: &Infos,
        language: &str,
        returned: Option<Returned>,
    ) -> Result<TranslationProgress, String> {
        validate_name(language)?;
        self.ensure_texts_known(infos)?;
        let file = FileId::language(language);
        let mut sheet = match self.files.contains_key(&file) {
            true => TranslationSheet::clone(self.sheet(language)?),
            false => self.ensure_free(&file, None).map(|()| TranslationSheet::default())?,
        };
        let repeated = self.texts_with_repeats(infos);
        let mut speakers = self.speakers(&repeated);
        let texts = without_repeats(repeated);
        sheet.rows = rows_for(&sheet, &texts);
        let mut taken = None;
        if let Some(Returned { path, overwrites }) = returned {
            let theirs = read_sheet(path)?;
            let has_work = sheet.rows.iter().any(TranslationRow::is_translated);
            if let Some(other) =
                theirs.other_language(&file.name).filter(|_| has_work && !overwrites)
            {
                return Err(format!(
                    "{}: this sheet was written for \"{other}\", so it was not taken in for \"{language}\"",
                    path.display()
                ));
            }
            taken = Some(sheet.take_in(&theirs, &texts, overwrites));
        }
        for (index, row) in sheet.rows.iter_mut().enumerate() {
            row.restamp(&file.name);
            if let Some(text) = texts.get(index) {
                row.place.clone_from(&text.place);
                row.speaker = speakers.remove(&text.id).unwrap_or_default();
            } else {
                row.place = if row.is_name() { "A name" } else { "no longer used" }.to_owned();
            }
        }
        let used = &sheet.rows[..texts.len()];
        let progress = TranslationProgress {
            path: self.shown_path(&file),
            texts: texts.len(),
            translated: used.iter().filter(|row| row.is_translated()).count(),
            reworded: used.iter().filter(|row| !row.source_was.is_empty()).count(),
            taken,
        };
        let path = self.disk_path(&file);
        sheet.ensure_rewritable(&path)?;
        // Once it has been read back, its rows know their lines.
        let read_back =
            sheet_text(&sheet.bytes_for(&path)?).and_then(|text| TranslationSheet::read(&text));
        let sheet = read_back.map_err(|fault| fault.in_file(&path))?;
        self.save(&file, Content::Language(sheet.into()))?;
        Ok(progress)
    }

    /// Writes a copy of the language's sheet for a translator. It replaces only a sheet with no work that the project lacks.
    pub fn send_language(&self, language: &str, path: &Path) -> Result<(), String> {
        let shown = path.display();
        if !has_ending(path, "xlsx") && !has_ending(path, "csv") {
            return Err(format!("{shown}: a sheet's name ends in .xlsx or .csv"));
        }
        let sheet = self.sheet(language)?;
        if path.is_file() && !read_sheet(path).is_ok_and(|old| sheet.has_work_of(&old)) {
            return Err(format!(
                "{shown} is there already, and holds what the project's sheet lacks; take it in first, or choose another name"
            ));
        }
        let old = read_text(path, limits::FILE_BYTES).unwrap_or_default();
        let mut batch = Batch::beside(&self.root, path);
        batch.write(path, sheet.bytes_for(path)?, Replaces::Texts(&[&old]))?;
        batch.commit(&format!("the writing of {shown}"))
    }
}

/// A row for each text with what the sheet has for it, and then the sheet's other rows that are worth keeping.
fn rows_for(sheet: &TranslationSheet, texts: &[Text]) -> Vec<TranslationRow> {
    let dictionary = Dictionary::of(sheet, texts);
    let mut used = HashSet::new();
    let mut rows = Vec::new();
    for text in texts {
        let old = dictionary.row(text);
        used.extend(old.map(|old| &old.id));
        let old = old.cloned().unwrap_or_default();
        let source_was = old.reworded_from(&text.source).unwrap_or_default().to_owned();
        rows.push(TranslationRow {
            id: text.id.clone(),
            source: text.source.clone(),
            source_was,
            ..old
        });
    }
    for row in sheet.rows.iter().filter(|row| row.holds_work() && !used.contains(&row.id)) {
        let source_was = row.reworded_from(&row.source).unwrap_or_default().to_owned();
        rows.push(TranslationRow { source_was, ..row.clone() });
    }
    rows
}
