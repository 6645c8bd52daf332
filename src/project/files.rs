//! Reading one text file, and finding where a path leads.

use std::path::{Component, Path, PathBuf};

use super::language::sheet_text;
use crate::tree::json::Fault;

/// The file's text, without a byte-order mark and with plain line ends. That of a spreadsheet holds its cells.
pub fn read_text(path: &Path, most_bytes: usize) -> Result<String, Fault> {
    let bytes = read_bytes(path, most_bytes)?;
    let is_sheet = has_ending(path, "csv") || has_ending(path, "xlsx");
    if is_sheet { sheet_text(&bytes) } else { utf8_text(&bytes) }
}

pub(super) fn read_bytes(path: &Path, most_bytes: usize) -> Result<Vec<u8>, Fault> {
    let unreadable = |error: std::io::Error| Fault::new(format!("cannot be read: {error}"));
    if path.metadata().map_err(unreadable)?.len() > most_bytes as u64 {
        return Err(Fault::new(format!(
            "the file is larger than the limit of {} MB",
            most_bytes >> 20
        )));
    }
    std::fs::read(path).map_err(unreadable)
}

pub(super) fn utf8_text(bytes: &[u8]) -> Result<String, Fault> {
    let text = str::from_utf8(bytes).map_err(|error| {
        let before = &bytes[..error.valid_up_to()];
        let mut fault = Fault::new("the file is not UTF-8 text; save it with the encoding UTF-8");
        fault.line = Some(1 + before.iter().filter(|byte| **byte == b'\n').count() as u32);
        fault
    })?;
    Ok(normalised(text))
}

pub(super) fn has_ending(path: &Path, ending: &str) -> bool {
    path.extension().is_some_and(|own| own.eq_ignore_ascii_case(ending))
}

pub(super) fn normalised(text: &str) -> String {
    text.trim_start_matches('\u{feff}').replace("\r\n", "\n")
}

/// Where a path leads once links are followed, whether or not a file is there yet.
pub fn real_path(path: &Path) -> PathBuf {
    const MOST_LINKS: usize = 40;
    let mut real = PathBuf::new();
    let mut links = 0;
    for part in std::path::absolute(path).as_deref().unwrap_or(path).components() {
        match part {
            Component::ParentDir => _ = real.pop(),
            _ => real.push(part),
        }
        // Alone, `C:` means the current folder of that drive, which a link may put on another.
        if matches!(part, Component::Prefix(_)) {
            continue;
        }
        // The system does not resolve a link to a file that is yet to be made.
        while let Ok(target) = real.read_link()
            && links < MOST_LINKS
        {
            real.pop();
            real.push(target);
            links += 1;
        }
        real = real.canonicalize().unwrap_or(real);
    }
    real
}

/// Refuses a text that [`read_text`] would refuse with this limit.
pub fn ensure_within(path: &Path, text: &str, most_bytes: usize) -> Result<(), String> {
    if text.len() <= most_bytes {
        return Ok(());
    }
    Err(format!(
        "{}: was not written, since it would be larger than the limit of {} MB",
        path.display(),
        most_bytes >> 20
    ))
}
