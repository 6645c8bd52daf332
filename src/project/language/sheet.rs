//! One language's translations, as a table that goes through spreadsheets.

use std::collections::{HashMap, HashSet};
use std::path::Path;

use super::TranslationRow;
use super::records::{Guard, Record, Records, write_csv};
use super::workbook::{self, Workbook};
use crate::project::files::has_ending;
use crate::tree::json::Fault;
use crate::tree::{FileId, FileKind, Line};

/// The headings of Pleach's own columns, with their widths in a workbook.
const COLUMNS: [(&str, u16); 8] = [
    ("id", 24),
    ("where", 30),
    ("speaker", 14),
    ("source", 60),
    ("translation", 60),
    ("source was", 30),
    ("translation was", 30),
    ("pleach stamp", 14),
];
const TRANSLATION: usize = 4;

/// A place in [`COLUMNS`], or among the added ones.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Column {
    Own(usize),
    Added(usize),
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct TranslationSheet {
    pub rows: Vec<TranslationRow>,
    /// The headings of the columns that people have added.
    pub added: Vec<String>,
    /// As the file has them. Any others are written after these.
    order: Vec<Column>,
    /// Its file is a workbook with more worksheets, which writing it would lose.
    has_other_worksheets: bool,
}

impl TranslationSheet {
    /// Columns go by their headings, so they may be moved, and others added.
    pub fn read(text: &str) -> Result<Self, Fault> {
        let Records { headings, rows, is_csv } = Records::read(text)?;
        let places = COLUMNS.map(|(heading, _)| headings.column(heading));
        let mut sheet = Self::default();
        let mut added_places = Vec::new();
        let width = rows.iter().map(|row| row.cells.len()).fold(headings.cells.len(), usize::max);
        for place in 0..width {
            let heading = headings.cells.get(place).map_or("", |heading| heading.trim());
            let has_cell = |row: &Record| row.cells.get(place).is_some_and(|cell| !cell.is_empty());
            if let Some(own) = places.iter().position(|own| *own == Some(place)) {
                sheet.order.push(Column::Own(own));
            } else if ["id", "translation"].iter().any(|own| heading.eq_ignore_ascii_case(own)) {
                let words = format!("two columns have the heading \"{heading}\"; rename one");
                return Err(Fault::new(words).on_line(headings.line));
            } else if !heading.is_empty() || rows.iter().any(has_cell) {
                sheet.order.push(Column::Added(sheet.added.len()));
                sheet.added.push(heading.to_owned());
                added_places.push(place);
            }
        }
        let mut seen = HashMap::new();
        for record in rows {
            let refuse = |words: &str| Err(Fault::new(words).on_line(record.line));
            if is_csv && is_cut_at_a_comma(&record, &headings, &places) {
                return refuse(
                    "this row has more cells than there are headings for; put a text with a comma in quotation marks",
                );
            }
            let row = row_of(&record, &places, &added_places, is_csv);
            match seen.get(&row.id).map(|earlier: &usize| &sheet.rows[*earlier]) {
                _ if row.id.is_empty() && row.translation.trim().is_empty() => {}
                _ if row.id.is_empty() => return refuse("this row has a translation, but no id"),
                _ if record.cells == headings.cells => {}
                Some(earlier) if earlier.translation == row.translation => {}
                Some(earlier) => {
                    let TranslationRow { line, id, .. } = earlier;
                    return refuse(&format!("line {line} has another translation of \"{id}\""));
                }
                None => {
                    seen.insert(row.id.clone(), sheet.rows.len());
                    sheet.rows.push(row);
                }
            }
        }
        sheet.has_other_worksheets =
            Workbook::from_text(text).is_some_and(|book| book.worksheets.len() > 1);
        Ok(sheet)
    }

    fn columns(&self) -> Vec<Column> {
        let own = (0..COLUMNS.len()).map(Column::Own);
        let all = own.chain((0..self.added.len()).map(Column::Added));
        self.order
            .iter()
            .copied()
            .chain(all.filter(|column| !self.order.contains(column)))
            .collect()
    }

    /// The headings, and then each row.
    fn cells(&self) -> Vec<Vec<&str>> {
        let columns = self.columns();
        let heading = |column: &Column| match *column {
            Column::Own(place) => COLUMNS[place].0,
            Column::Added(place) => self.added[place].as_str(),
        };
        let mut table = vec![columns.iter().map(heading).collect()];
        for row in &self.rows {
            let own = [
                &row.id,
                &row.place,
                &row.speaker,
                &row.source,
                &row.translation,
                &row.source_was,
                &row.translation_was,
                &row.stamp,
            ];
            let cell = |column: &Column| match *column {
                Column::Own(place) => own[place].as_str(),
                Column::Added(place) => row.added.get(place).map_or("", String::as_str),
            };
            table.push(columns.iter().map(cell).collect());
        }
        table
    }

    /// As CSV.
    pub fn write(&self) -> String {
        let guard =
            |column| if let Column::Own(_) = column { Guard::Words } else { Guard::Formulas };
        write_csv(&self.cells(), &Vec::from_iter(self.columns().into_iter().map(guard)))
    }

    /// A workbook if the path ends in `.xlsx`, and otherwise CSV.
    pub fn bytes_for(&self, path: &Path) -> Result<Vec<u8>, String> {
        if !has_ending(path, "xlsx") {
            return Ok(self.write().into_bytes());
        }
        let width = |column| if let Column::Own(place) = column { COLUMNS[place].1 } else { 30 };
        workbook::write(&self.cells(), &Vec::from_iter(self.columns().into_iter().map(width)))
            .map_err(|error| format!("{}: cannot be written: {error}", path.display()))
    }

    /// Refuses a sheet whose own file would lose something by being written.
    pub fn ensure_rewritable(&self, path: &Path) -> Result<(), String> {
        if !self.has_other_worksheets {
            return Ok(());
        }
        Err(format!(
            "{}: was not written, since it would lose its other worksheets; move them to a workbook of their own",
            path.display()
        ))
    }

    /// The same with the ids of a file's texts following it to its new name.
    pub fn with_file_renamed(&self, from: &FileId, to: &str) -> Self {
        let lead = match from.kind {
            FileKind::Tree => "",
            FileKind::Scene => "scene:",
            FileKind::Script => "script:",
            _ => return self.clone(),
        };
        let old = format!("{lead}{}:", from.name);
        self.with_ids_changed(|row| {
            let rest = row.id.strip_prefix(&old).filter(|rest| rest.contains(':'))?;
            Some(format!("{lead}{to}:{rest}"))
        })
    }

    /// A row that had one of the new ids keeps its work under another.
    pub fn with_ids_changed(&self, new_id: impl Fn(&TranslationRow) -> Option<String>) -> Self {
        let new_ids = Vec::from_iter(self.rows.iter().map(new_id));
        let mut taken = HashSet::from_iter(new_ids.iter().flatten().cloned());
        let mut sheet = self.clone();
        for (row, id) in sheet.rows.iter_mut().zip(new_ids) {
            row.id = id.unwrap_or_else(|| Line::unique_id(row.id.clone(), &mut taken));
        }
        sheet
    }
}

/// Whether a text with no quotation marks has spilled into the cells after its own.
fn is_cut_at_a_comma(record: &Record, headings: &Record, places: &[Option<usize>]) -> bool {
    let width = headings.cells.len();
    let next = places[TRANSLATION].map_or(width, |place| place + 1);
    let has_more = record.cells.iter().skip(next).any(|cell| !cell.is_empty());
    let runs_on = record.run_on.contains(&next) && places.contains(&Some(next));
    record.cells.len() > width && has_more || runs_on
}

fn row_of(
    record: &Record,
    places: &[Option<usize>; 8],
    added: &[usize],
    is_csv: bool,
) -> TranslationRow {
    let cell = |place: usize, guard: Guard| {
        let cell = record.cells.get(place)?;
        Some(if is_csv { guard.taken_off(cell) } else { cell }.to_owned())
    };
    let [id, place, speaker, source, translation, source_was, translation_was, stamp] =
        places.map(|place| place.and_then(|place| cell(place, Guard::Words)).unwrap_or_default());
    TranslationRow {
        id: id.trim().to_owned(),
        place,
        speaker,
        source,
        translation,
        source_was,
        translation_was,
        stamp,
        added: added.iter().map_while(|place| cell(*place, Guard::Formulas)).collect(),
        line: record.line,
    }
}
