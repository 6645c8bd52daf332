//! One language's translations, as a CSV file that goes through spreadsheets.

use std::collections::HashMap;

use crate::project::spreadsheet::{BYTE_ORDER_MARK, is_taken_for_a_value};
use crate::tree::json::Fault;

const COLUMNS: [&str; 6] = ["id", "where", "speaker", "source", "translation", "source was"];

#[derive(Clone, Debug, Default, PartialEq)]
pub struct TranslationRow {
    pub id: String,
    /// The words on the node's card, for the translator.
    pub place: String,
    pub speaker: String,
    pub source: String,
    pub translation: String,
    /// What the source said when it was translated, if it has been reworded since.
    pub source_was: String,
    /// In the file that it was read from.
    pub line: u32,
}

impl TranslationRow {
    pub fn is_translated(&self) -> bool {
        !self.translation.trim().is_empty()
    }

    /// Whether it holds the name of an agent, a speaker or an item.
    pub fn is_name(&self) -> bool {
        self.id.starts_with("name:")
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct TranslationSheet {
    pub rows: Vec<TranslationRow>,
}

/// Whether a spreadsheet would take this for a formula, a number, a date or a truth value. Such a
/// cell is written with an apostrophe before it, and so is one that only looks as if it had been.
fn needs_apostrophe(text: &str) -> bool {
    let text = text.trim_start_matches('\'');
    is_taken_for_a_value(text)
        || (text.starts_with(|letter: char| letter.is_ascii_digit())
            || text.ends_with(|letter: char| letter.is_ascii_digit()))
            && text.len() < 20
}

impl TranslationSheet {
    /// Columns go by their headings, so they may be moved, and others added.
    pub fn read(text: &str) -> Result<Self, Fault> {
        let open = |delimiter| {
            let mut reader = csv::ReaderBuilder::new()
                .delimiter(delimiter)
                .flexible(true)
                .from_reader(text.as_bytes());
            let headings = Vec::from_iter(
                reader.headers().ok()?.iter().map(|heading| heading.trim().to_lowercase()),
            );
            let places =
                COLUMNS.map(|column| headings.iter().position(|heading| heading == column));
            (places[0].is_some() && places[4].is_some()).then_some((reader, places, headings.len()))
        };
        // Where numbers are written with a comma, spreadsheets put semicolons between cells.
        let opened = [b',', b';', b'\t'].into_iter().find_map(open);
        let (mut reader, places, width) = opened.ok_or_else(|| {
            Fault::new("its first row must have the headings \"id\" and \"translation\"").on_line(1)
        })?;
        let mut rows = Vec::<TranslationRow>::new();
        let mut seen = HashMap::new();
        let mut start = reader.position().byte() as usize;
        let mut record = csv::StringRecord::new();
        while reader.read_record(&mut record).map_err(|error| Fault::new(error.to_string()))? {
            let line = record.position().map_or(1, |position| position.line() as u32);
            let end = reader.position().byte() as usize;
            let refuse = |words: &str| Err(Fault::new(words).on_line(line));
            let written = &text[std::mem::replace(&mut start, end)..end];
            if written.matches('"').count() % 2 == 1
                && record.iter().any(|cell| cell.contains('\n'))
            {
                return refuse("a quotation mark that opens a cell in this row is never closed");
            } else if record.iter().skip(width).any(|cell| !cell.is_empty()) {
                return refuse(
                    "this row has more cells than there are headings; put a text with a comma in quotation marks",
                );
            }
            let [id, place, speaker, source, translation, source_was] = places.map(|place| {
                let cell = place.and_then(|place| record.get(place)).unwrap_or_default();
                cell.strip_prefix('\'')
                    .filter(|rest| needs_apostrophe(rest))
                    .unwrap_or(cell)
                    .to_owned()
            });
            let id = id.trim().to_owned();
            match seen.get(&id).map(|earlier: &usize| &rows[*earlier]) {
                _ if id.is_empty() && translation.trim().is_empty() => {}
                _ if id.is_empty() => return refuse("this row has a translation, but no id"),
                Some(earlier) if earlier.translation == translation => {}
                Some(earlier) => {
                    return refuse(&format!(
                        "line {} has another translation of \"{id}\"",
                        earlier.line
                    ));
                }
                None => {
                    seen.insert(id.clone(), rows.len());
                    rows.push(TranslationRow {
                        id,
                        place,
                        speaker,
                        source,
                        translation,
                        source_was,
                        line,
                    });
                }
            }
        }
        Ok(Self { rows })
    }

    pub fn write(&self) -> String {
        let mut writer =
            csv::WriterBuilder::new().quote_style(csv::QuoteStyle::Always).from_writer(Vec::new());
        let rows = self.rows.iter().map(|row| {
            [&row.id, &row.place, &row.speaker, &row.source, &row.translation, &row.source_was]
                .map(String::as_str)
        });
        for row in [COLUMNS].into_iter().chain(rows) {
            let cells =
                row.map(|text| format!("{}{text}", if needs_apostrophe(text) { "'" } else { "" }));
            writer.write_record(cells).expect("writing to memory cannot fail");
        }
        format!(
            "{BYTE_ORDER_MARK}{}",
            String::from_utf8_lossy(&writer.into_inner().unwrap_or_default())
        )
    }
}
