//! Reads and writes the cells of an `.xlsx` file.

use std::io::{Cursor, Read};

use calamine::{Data, Reader, Xlsx};
use rust_xlsxwriter::{Format, FormatAlign, IgnoreError, XlsxError};
use serde::{Deserialize, Serialize};

use super::records::{MOST_COLUMNS, Record};
use crate::tree::json::Fault;
use crate::tree::limits::FILE_BYTES;

/// The limit on the size of a workbook's parts once they are unpacked.
const UNPACKED_BYTES: u64 = 8 * FILE_BYTES as u64;

/// A workbook's cells as text. It has none of its formats, formulas and comments.
#[derive(Serialize, Deserialize)]
pub struct Workbook {
    /// The rows of each worksheet that has any.
    pub worksheets: Vec<Vec<Record>>,
}

fn unreadable(cause: impl std::fmt::Display) -> Fault {
    Fault::new(format!("the file cannot be read as an .xlsx workbook: {cause}"))
}

fn too_large(limit: u64) -> Fault {
    Fault::new(format!("the workbook holds more than the limit of {} MB", limit >> 20))
}

/// The sizes that an archive declares may be false, so its parts are counted as they are unpacked.
fn ensure_small(bytes: &[u8]) -> Result<(), Fault> {
    let mut archive = zip::ZipArchive::new(Cursor::new(bytes)).map_err(unreadable)?;
    let mut left = UNPACKED_BYTES;
    for index in 0..archive.len() {
        let part = archive.by_index(index).map_err(unreadable)?;
        if part.size() > left {
            return Err(too_large(UNPACKED_BYTES));
        }
        let size = std::io::copy(&mut part.take(left + 1), &mut std::io::sink());
        left = left.checked_sub(size.map_err(unreadable)?).ok_or(too_large(UNPACKED_BYTES))?;
    }
    Ok(())
}

fn text_of(cell: Data) -> String {
    match cell {
        Data::String(text) => text.replace("\r\n", "\n"),
        Data::Bool(flag) => flag.to_string().to_uppercase(),
        Data::DateTime(moment) => match moment.to_ymd_hms_milli() {
            (year, month, day, 0, 0, ..) => format!("{year:04}-{month:02}-{day:02}"),
            (year, month, day, hour, minute, ..) => {
                format!("{year:04}-{month:02}-{day:02} {hour:02}:{minute:02}")
            }
        },
        other => other.to_string(),
    }
}

impl Workbook {
    pub fn read(bytes: &[u8]) -> Result<Self, Fault> {
        ensure_small(bytes)?;
        let mut book = Xlsx::new(Cursor::new(bytes)).map_err(unreadable)?;
        let mut worksheets = Vec::new();
        let mut size = 0;
        for name in book.sheet_names() {
            let mut cells = match book.worksheet_cells_reader(&name) {
                Err(calamine::XlsxError::NotAWorksheet(_)) => continue,
                cells => cells.map_err(unreadable)?,
            };
            let mut rows = Vec::<Record>::new();
            while let Some(cell) = cells.next_cell().map_err(unreadable)? {
                let text = text_of(cell.get_value().clone().into());
                let (row, column) = cell.get_position();
                let line = row.saturating_add(1);
                let column = column as usize;
                if text.is_empty() {
                    continue;
                } else if column >= MOST_COLUMNS {
                    return Err(Record::too_wide(line));
                } else if rows.last().is_none_or(|last| last.line != line) {
                    rows.push(Record { line, ..Record::default() });
                }
                let Some(Record { cells, .. }) = rows.last_mut() else { continue };
                size += text.len() + (column + 1).saturating_sub(cells.len());
                if size > FILE_BYTES {
                    return Err(too_large(FILE_BYTES as u64));
                }
                cells.resize(cells.len().max(column + 1), String::new());
                cells[column] = text;
            }
            if !rows.is_empty() {
                worksheets.push(rows);
            }
        }
        Ok(Self { worksheets })
    }

    /// The form in which a project holds the file, and tells whether it has changed.
    pub fn to_text(&self) -> String {
        serde_json::to_string(self).unwrap_or_default()
    }

    pub fn from_text(text: &str) -> Option<Self> {
        serde_json::from_str(text).ok()
    }
}

/// Every cell is typed as text, also the empty ones, so that a spreadsheet leaves what is typed there as it is.
pub fn write(rows: &[Vec<&str>], widths: &[u16]) -> Result<Vec<u8>, XlsxError> {
    let text = Format::new().set_num_format("@").set_text_wrap().set_align(FormatAlign::Top);
    let heading = text.clone().set_bold();
    let mut book = rust_xlsxwriter::Workbook::new();
    let sheet = book.add_worksheet().set_name("Translations")?.set_freeze_panes(1, 0)?;
    for (width, column) in widths.iter().zip(0..) {
        sheet.set_column_width(column, *width)?.set_column_format(column, &text)?;
    }
    for (cells, row) in rows.iter().zip(0..) {
        for (cell, column) in cells.iter().zip(0..) {
            let format = if row == 0 { &heading } else { &text };
            sheet.write_string_with_format(row, column, *cell, format)?;
        }
    }
    let last_row = rows.len().saturating_sub(1) as u32;
    let last_column = widths.len().saturating_sub(1) as u16;
    sheet.autofilter(0, 0, last_row, last_column)?;
    sheet.ignore_error_range(0, 0, last_row, last_column, IgnoreError::NumberStoredAsText)?;
    book.save_to_buffer()
}
