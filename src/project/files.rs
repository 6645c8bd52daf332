//! Reading one text file, and finding where a path leads.

use std::path::{Component, Path, PathBuf};

use crate::tree::json::Fault;

/// The file's text, without a byte-order mark and with plain line ends.
pub fn read_text(path: &Path, most_bytes: usize) -> Result<String, Fault> {
    let unreadable = |error: std::io::Error| Fault::new(format!("cannot be read: {error}"));
    if path.metadata().map_err(unreadable)?.len() > most_bytes as u64 {
        return Err(Fault::new(format!(
            "the file is larger than the limit of {} MB",
            most_bytes >> 20
        )));
    }
    let text = String::from_utf8(std::fs::read(path).map_err(unreadable)?).map_err(|error| {
        let before = &error.as_bytes()[..error.utf8_error().valid_up_to()];
        let mut fault = Fault::new("the file is not UTF-8 text; save it with the encoding UTF-8");
        fault.line = Some(1 + before.iter().filter(|byte| **byte == b'\n').count() as u32);
        fault
    })?;
    Ok(normalised(&text))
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
