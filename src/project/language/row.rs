//! One text's row in a sheet.

use crate::chance::derive_seed;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct TranslationRow {
    pub id: String,
    /// Where the text stands, for the translator.
    pub place: String,
    pub speaker: String,
    pub source: String,
    pub translation: String,
    /// What the source said when it was translated, if it has been reworded since.
    pub source_was: String,
    /// The translation that a returned sheet has replaced.
    pub translation_was: String,
    /// `LANGUAGE:HASH`, of the translation as Pleach wrote the row. It tells whether somebody has changed that since.
    pub stamp: String,
    /// Its cells in the columns that people have added. Empty ones at the end may be left out.
    pub added: Vec<String>,
    /// In the file that it was read from.
    pub line: u32,
}

fn hash_of(translation: &str) -> String {
    format!("{:08x}", derive_seed(0, translation) as u32)
}

/// Whether it is one of a spreadsheet's errors in any language, such as `#NAME?`, `#NOM?`, `#N/A` or `Err:509`.
fn is_formula_error(text: &str) -> bool {
    let is_code = |code: &str| {
        code.contains(char::is_alphabetic)
            && !code.contains(|letter: char| letter.is_lowercase() || letter.is_whitespace())
            && (code.ends_with(['?', '!']) || code.contains('/') || code == "NV")
    };
    text.strip_prefix('#').is_some_and(is_code)
        || text.strip_prefix("Err:").is_some_and(|code| code.parse::<u16>().is_ok())
}

fn is_date(text: &str) -> bool {
    let shape = text.replace(|letter: char| letter.is_ascii_digit(), "0");
    ["0000-00-00", "0000-00-00 00:00"].contains(&shape.as_str())
}

impl TranslationRow {
    /// Whether it has a translation that players may be shown.
    pub fn is_translated(&self) -> bool {
        !self.translation.trim().is_empty() && self.damage().is_none()
    }

    /// Whether anybody has typed into it.
    pub fn holds_work(&self) -> bool {
        [&self.translation].into_iter().chain(&self.added).any(|cell| !cell.trim().is_empty())
    }

    /// Whether it holds the name of an agent, a speaker or an item.
    pub fn is_name(&self) -> bool {
        self.id.strip_prefix("name:").is_some_and(|name| !name.contains(':'))
    }

    /// What a spreadsheet has done to the translation, if it is no longer what was typed.
    pub fn damage(&self) -> Option<&'static str> {
        let text = self.translation.trim();
        if text == self.source.trim() {
            None
        } else if is_formula_error(text) {
            Some("a spreadsheet has taken the words for a formula")
        } else if text == "TRUE" || text == "FALSE" {
            Some("a spreadsheet has taken the words for a truth value")
        } else if is_date(text) && !self.source.contains(&text[..4]) {
            Some("a spreadsheet has taken the words for a date")
        } else if text.contains("???")
            && !text.contains(char::is_alphabetic)
            && self.source.contains(char::is_alphabetic)
        {
            Some("its letters were lost when the sheet was saved in another encoding than UTF-8")
        } else {
            None
        }
    }

    pub fn restamp(&mut self, language: &str) {
        self.stamp = format!("{language}:{}", hash_of(&self.translation));
    }

    pub fn stamped_language(&self) -> Option<&str> {
        Some(self.stamp.trim().rsplit_once(':')?.0)
    }

    /// Whether Pleach wrote the row with this translation. None if it has no stamp.
    pub fn was_written_with(&self, translation: &str) -> Option<bool> {
        Some(self.stamp.trim().rsplit_once(':')?.1 == hash_of(translation))
    }

    /// The words that its translation was made from. Empty if the sheet does not say.
    pub fn translated_from(&self) -> &str {
        let has_changed = self.was_written_with(&self.translation) == Some(false);
        if has_changed || self.source_was.is_empty() { &self.source } else { &self.source_was }
    }

    /// What the source said when this row was translated, if it now says something else.
    pub fn reworded_from(&self, now: &str) -> Option<&str> {
        let is_other =
            |old: &&str| !old.is_empty() && !old.split_whitespace().eq(now.split_whitespace());
        Some(self.translated_from()).filter(is_other).filter(|_| self.is_translated())
    }

    /// Makes the same change to all its words, which does not count as a translator's.
    pub fn change_words(&mut self, change: impl Fn(&mut String)) {
        let is_untouched = self.was_written_with(&self.translation) == Some(true);
        let Self { source, translation, source_was, translation_was, .. } = self;
        for words in [source, translation, source_was, translation_was] {
            change(words);
        }
        if let Some(language) = self.stamped_language().filter(|_| is_untouched).map(str::to_owned)
        {
            self.restamp(&language);
        }
    }
}
