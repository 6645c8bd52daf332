//! Saves several of a project's files in one step.

use std::path::Path;
use std::sync::Arc;

use super::files::normalised;
use super::language::sheet_text;
use super::spreadsheet::BYTE_ORDER_MARK;
use super::{Batch, Content, Project, Replaces};
use crate::tree::FileId;

/// The text with the byte-order mark and the line ends that the file has now, since it may be shared with other tools.
fn in_the_form_of(path: &Path, text: &str) -> Vec<u8> {
    let old = std::fs::read_to_string(path).unwrap_or_default();
    let mark = if old.starts_with(BYTE_ORDER_MARK) { BYTE_ORDER_MARK } else { "" };
    let line_end = if old.contains("\r\n") { "\r\n" } else { "\n" };
    format!("{mark}{}", normalised(text).replace('\n', line_end)).into_bytes()
}

pub struct Saving<'a> {
    project: &'a Project,
    pub(super) batch: Batch<'static>,
    /// Each file with its text as a reading would give it. A pasted script may have other line ends.
    files: Vec<(FileId, Content, Arc<str>)>,
}

impl<'a> Saving<'a> {
    pub(super) fn new(project: &'a Project) -> Self {
        Self { project, batch: Batch::new(&project.root), files: Vec::new() }
    }

    /// Refuses a file that could not be read back, or that has changed on disk since it was read.
    pub fn add(&mut self, file: &FileId, content: Content) -> Result<(), String> {
        let path = self.project.disk_path(file);
        let (bytes, text) = match &content {
            Content::Language(sheet) => {
                sheet.ensure_rewritable(&path)?;
                let bytes = sheet.bytes_for(&path)?;
                let text = sheet_text(&bytes).map_err(|fault| fault.in_file(&path))?;
                (bytes, Arc::from(text))
            }
            Content::Dialogue(own) => (in_the_form_of(&path, &own.source), own.source.clone()),
            _ => {
                let text = content.to_text();
                (text.clone().into_bytes(), Arc::from(text))
            }
        };
        Content::ensure_readable(file, &path, &text)?;
        let new = normalised(&text);
        let known = self.project.files.get(file).filter(|known| known.path.is_some());
        let old = known.map_or(new.as_str(), |known| &known.text);
        self.batch.write(&path, bytes, Replaces::Texts(&[old, &new]))?;
        self.files.push((file.clone(), content, new.into()));
        Ok(())
    }

    /// Writes all the files or none, and gives the project as it then is.
    pub fn commit(self, title: &str) -> Result<Project, String> {
        self.batch.commit(title)?;
        let mut project = self.project.clone();
        project
            .set_all(self.files.iter().map(|(file, content, _)| (file.clone(), content.clone())));
        for (file, _, text) in self.files {
            let modified = project.disk_path(&file).metadata().and_then(|data| data.modified());
            if let Some(saved) = project.files.get_mut(&file) {
                saved.text = text;
                saved.modified = modified.ok();
            }
        }
        Ok(project)
    }
}
