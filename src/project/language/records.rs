//! The rows of a sheet as cells: from a file's bytes, and to and from CSV as spreadsheets write it.

use serde::{Deserialize, Serialize};

use super::workbook::Workbook;
use crate::project::files::utf8_text;
use crate::project::spreadsheet::{BYTE_ORDER_MARK, is_taken_for_a_formula, is_taken_for_a_value};
use crate::tree::json::Fault;

pub const MOST_COLUMNS: usize = 256;
/// A title and notes may stand in so many rows above the headings.
const ROWS_ABOVE: usize = 20;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Record {
    /// Its line in a CSV file, or its row in a workbook.
    pub line: u32,
    pub cells: Vec<String>,
    /// The cells that follow a comma and a space with no quotation marks, as the rest of a sentence would.
    #[serde(skip)]
    pub run_on: Vec<usize>,
}

impl Record {
    pub fn too_wide(line: u32) -> Fault {
        Fault::new(format!("this row is past the limit of {MOST_COLUMNS} columns")).on_line(line)
    }

    pub fn column(&self, heading: &str) -> Option<usize> {
        self.cells.iter().position(|cell| cell.trim().eq_ignore_ascii_case(heading))
    }

    fn has_headings(&self) -> bool {
        self.column("id").is_some() && self.column("translation").is_some()
    }
}

/// A sheet's file as text: a workbook's cells, or CSV in UTF-8 or in the encoding that its byte-order mark names.
pub fn sheet_text(bytes: &[u8]) -> Result<String, Fault> {
    if bytes.starts_with(b"PK\x03\x04") {
        return Ok(Workbook::read(bytes)?.to_text());
    } else if bytes.starts_with(b"\xD0\xCF\x11\xE0") {
        let words = "this is an .xls workbook, or one with a password; save it as .xlsx with none";
        return Err(Fault::new(words));
    }
    match encoding_rs::UTF_8.decode(bytes) {
        (text, _, false) => utf8_text(text.as_bytes()),
        _ => utf8_text(bytes),
    }
}

/// The row of headings, and those below it.
pub struct Records {
    pub headings: Record,
    pub rows: Vec<Record>,
    pub is_csv: bool,
}

impl Records {
    /// A file that was typed with a space after each comma has none at the start of its cells.
    fn without_padding(mut self) -> Self {
        if self.headings.cells.iter().skip(1).all(|heading| heading.starts_with(' ')) {
            for row in &mut self.rows {
                row.run_on.clear();
                for cell in row.cells.iter_mut().filter(|cell| cell.starts_with(' ')) {
                    cell.remove(0);
                }
            }
        }
        self
    }

    /// `text` is what [`sheet_text`] gives.
    pub fn read(text: &str) -> Result<Self, Fault> {
        let from_headings = |mut rows: Vec<Record>, is_csv| {
            let place = rows.iter().take(ROWS_ABOVE).position(Record::has_headings)?;
            let below = rows.split_off(place + 1);
            Some(Self { headings: rows.pop()?, rows: below, is_csv })
        };
        let found = if let Some(book) = Workbook::from_text(text) {
            let mut sheets =
                book.worksheets.into_iter().filter_map(|rows| from_headings(rows, false));
            let first = sheets.next();
            if sheets.next().is_some() {
                let words =
                    "several of its worksheets have translations; leave one in each workbook";
                return Err(Fault::new(words));
            }
            first
        } else {
            // Where numbers are written with a comma, spreadsheets put semicolons between cells.
            let fits = |delimiter: &u8| {
                let mut top = csv_rows(text, *delimiter).take(ROWS_ABOVE);
                top.any(|row| row.is_ok_and(|row| row.has_headings()))
            };
            match [b',', b';', b'\t', b'|'].into_iter().find(fits) {
                Some(delimiter) => {
                    let rows = csv_rows(text, delimiter).collect::<Result<_, _>>()?;
                    from_headings(rows, true).map(Self::without_padding)
                }
                None => None,
            }
        };
        let lead = if text.trim().is_empty() { "the file is empty, but " } else { "" };
        let words = "its first row must have the headings \"id\" and \"translation\"";
        found.ok_or_else(|| Fault::new(format!("{lead}{words}")).on_line(1))
    }
}

fn csv_rows(text: &str, delimiter: u8) -> impl Iterator<Item = Result<Record, Fault>> {
    let mut builder = csv::ReaderBuilder::new();
    builder.delimiter(delimiter).has_headers(false).flexible(true);
    let mut reader = builder.from_reader(text.as_bytes());
    let mut record = csv::StringRecord::new();
    std::iter::from_fn(move || {
        let start = reader.position().clone();
        match reader.read_record(&mut record) {
            Ok(false) => None,
            Ok(true) => {
                let span = start.byte() as usize..reader.position().byte() as usize;
                let written = text.get(span).unwrap_or_default();
                let empty_lines = written.bytes().take_while(|byte| *byte == b'\n').count();
                Some(record_of(
                    &record,
                    written,
                    start.line() as u32 + empty_lines as u32,
                    delimiter,
                ))
            }
            Err(error) => Some(Err(Fault::new(error.to_string()))),
        }
    })
}

fn record_of(
    record: &csv::StringRecord,
    written: &str,
    line: u32,
    delimiter: u8,
) -> Result<Record, Fault> {
    let refuse = |words: &str| Err(Fault::new(words).on_line(line));
    if written.trim_start().starts_with("<<<<<<<") {
        return refuse("the file holds a merge conflict");
    } else if written.matches('"').count() % 2 == 1 && record.iter().any(|cell| cell.contains('\n'))
    {
        return refuse("a quotation mark that opens a cell in this row is never closed");
    } else if record.iter().skip(MOST_COLUMNS).any(|cell| !cell.is_empty()) {
        return Err(Record::too_wide(line));
    }
    let cells = record.iter().take(MOST_COLUMNS);
    let runs_on = |cell: &str| {
        let is_words = cell.starts_with(' ') && !cell.trim().is_empty();
        is_words && written.contains(&format!("{}{cell}", delimiter as char))
    };
    let run_on =
        cells.clone().enumerate().filter(|(_, cell)| runs_on(cell)).map(|(place, _)| place);
    Ok(Record { line, run_on: run_on.collect(), cells: cells.map(str::to_owned).collect() })
}

/// Whether an apostrophe before these words would be a part of them, as in `'s Avonds`, `'90s` or `'5 gold'`.
fn takes_own_apostrophe(text: &str) -> bool {
    let word = text.split([' ', '-']).next().unwrap_or_default();
    let is_letter = word.len() == 1 && word.starts_with(|letter: char| letter.is_ascii_lowercase());
    let is_decade = word.len() == 3 && word.ends_with("0s");
    let is_shortened = ["tis", "twas", "til", "em", "cause", "bout"]
        .iter()
        .any(|short| word.eq_ignore_ascii_case(short));
    is_letter || is_decade || is_shortened || text.ends_with('\'')
}

/// Which cells of a CSV file get an apostrophe before them, so that a spreadsheet keeps them as text.
#[derive(Clone, Copy)]
pub enum Guard {
    /// Those that it would take for a formula, a number, a date or a truth value.
    Words,
    /// People's own columns may well hold numbers and dates.
    Formulas,
}

impl Guard {
    /// A cell that only looks as if it had been given one needs one too.
    fn covers(self, text: &str) -> bool {
        let text = text.trim_start_matches('\'');
        let is_digit = |letter: char| letter.is_ascii_digit();
        // An id such as `line:a1` must stay as it is for those who name voice files by it.
        let is_id = text.split_once(':').is_some_and(|(lead, _)| !lead.contains(is_digit));
        let may_be_date =
            (text.starts_with(is_digit) || text.ends_with(is_digit)) && text.len() < 20 && !is_id;
        match self {
            Self::Words => is_taken_for_a_value(text) || may_be_date && !takes_own_apostrophe(text),
            Self::Formulas => is_taken_for_a_formula(text) && text.parse::<f64>().is_err(),
        }
    }

    pub fn taken_off(self, cell: &str) -> &str {
        cell.strip_prefix('\'').filter(|rest| self.covers(rest)).unwrap_or(cell)
    }
}

/// `guards` has one for each column.
pub fn write_csv(rows: &[Vec<&str>], guards: &[Guard]) -> String {
    let mut writer =
        csv::WriterBuilder::new().quote_style(csv::QuoteStyle::Always).from_writer(Vec::new());
    for row in rows {
        let cells = row
            .iter()
            .zip(guards)
            .map(|(text, guard)| format!("{}{text}", if guard.covers(text) { "'" } else { "" }));
        writer.write_record(cells).expect("writing to memory cannot fail");
    }
    let bytes = writer.into_inner().unwrap_or_default();
    format!("{BYTE_ORDER_MARK}{}", String::from_utf8_lossy(&bytes))
}
