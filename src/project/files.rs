//! Reading and writing one text file.

use std::io::Write;
use std::path::{Component, Path, PathBuf};

use tempfile::TempPath;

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
    let (mut real, mut links) = (PathBuf::new(), 0);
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

/// Replaces the file in one step, making its folder if need be. A link is followed, and stays.
/// An error names the file.
pub fn write_text(path: &Path, text: &str) -> Result<(), String> {
    write_together(&[(path, text)])
}

/// As [`write_text`]. No file is replaced until all are ready to be.
pub fn write_together(files: &[(impl AsRef<Path>, impl AsRef<[u8]>)]) -> Result<(), String> {
    let failed = |path: &Path, error| format!("{}: cannot be written: {error}", path.display());
    let mut ready = Vec::new();
    for (path, bytes) in files {
        let (path, real) = (path.as_ref(), real_path(path.as_ref()));
        let draft = prepare(&real, bytes.as_ref()).map_err(|error| failed(path, error))?;
        ready.push((path, real, draft));
    }
    ready.into_iter().try_for_each(|(path, real, draft)| {
        draft.persist(real).map_err(|refusal| failed(path, refusal.error))
    })
}

/// Writes a hidden file beside `path`, and closes it.
fn prepare(path: &Path, bytes: &[u8]) -> std::io::Result<TempPath> {
    let (folder, old) = (path.parent().unwrap_or(path), path.metadata().ok());
    match &old {
        Some(old) if old.is_dir() => return Err(std::io::Error::other("it is a folder")),
        Some(old) if !old.is_file() => return Err(std::io::Error::other("it is not a plain file")),
        Some(old) if old.permissions().readonly() => {
            return Err(std::io::Error::other("the file is read-only"));
        }
        _ => std::fs::create_dir_all(folder)?,
    }
    let mut draft =
        tempfile::Builder::new().make_in(folder, |path| std::fs::File::create_new(path))?;
    draft.write_all(bytes)?;
    if let Some(old) = old {
        draft.as_file().set_permissions(old.permissions())?;
    }
    draft.as_file().sync_all()?;
    Ok(draft.into_temp_path())
}
