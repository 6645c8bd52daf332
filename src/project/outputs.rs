//! Keeps what commands write, such as traces and reports, off the project's own files.

use std::io::Read;
use std::path::Path;

use super::files::real_path;
use super::{Project, scan};
use crate::tree::FileKind;

/// A kind of file that is written where the user says.
#[derive(Clone, Copy, PartialEq)]
pub enum Output {
    Trace,
    Run,
    Recording,
    Junit,
    Sweep,
    Proof,
    Schema,
    Export,
}

impl Output {
    /// Its name in a message, and what the start of every such file holds.
    fn traits(self) -> (&'static str, &'static str) {
        match self {
            Self::Trace => ("a trace", "{\"tick\":"),
            Self::Run => ("a run", "\"pleach-run\""),
            Self::Recording => ("a recording", "\"pleach-recording\""),
            Self::Junit => ("a JUnit report", "<testsuite"),
            Self::Sweep => ("a sweep's report", "\"pleach-sweep\""),
            Self::Proof => ("a proof's report", "\"pleach-proof\""),
            Self::Schema => ("a schema", "json-schema.org"),
            Self::Export => ("an export", "an export overwrites it"),
        }
    }
}

/// The first bytes of a plain file; nothing if there is none.
pub fn head(path: &Path) -> String {
    let mut bytes = Vec::new();
    if let Some(Ok(file)) = path.is_file().then(|| std::fs::File::open(path)) {
        drop(file.take(1024).read_to_end(&mut bytes));
    }
    String::from_utf8_lossy(&bytes).into_owned()
}

impl Project {
    /// The kind of file that the project would take this one for, by any of its names.
    fn kind_at(&self, real: &Path) -> Option<FileKind> {
        let by_place = FileKind::ALL.into_iter().find(|kind| {
            let inner = real.strip_prefix(real_path(&self.root.join(kind.folder())));
            inner.is_ok_and(|inner| scan::name_of(*kind, &inner.to_string_lossy()).is_some())
        });
        let by_link = || {
            let mut own = self.files.iter().filter(|(_, file)| file.path.is_some());
            own.find(|(id, _)| self.disk_path(id).canonicalize().is_ok_and(|path| path == real))
        };
        by_place.or_else(|| by_link().map(|(id, _)| id.kind))
    }

    /// Refuses a path at which `output` would replace the user's work, or be taken for it.
    pub fn ensure_room_for(&self, output: Output, path: &Path) -> Result<(), String> {
        let (real, (name, mark)) = (real_path(path), output.traits());
        let head = head(&real);
        let is_other = !head.trim().is_empty() && !head.contains(mark);
        let refuse = |why| Err(format!("{} {why}; choose another path", path.display()));
        match self.kind_at(&real) {
            // A game may keep the exported runtime among its other Lua.
            Some(FileKind::Script) if output == Output::Export && !is_other => Ok(()),
            Some(kind) if real.exists() => refuse(format!("is a {} of the project", kind.word())),
            Some(kind) => refuse(format!("would be taken for a {} of the project", kind.word())),
            // Its names are fixed, and a game's build may have reworked the files.
            None if output == Output::Export || !is_other => Ok(()),
            None if matches!(output, Output::Run | Output::Recording)
                || real.starts_with(real_path(&self.root))
                || head.contains("\"pleach-") =>
            {
                refuse(format!("is there already, and is not {name}"))
            }
            None => Ok(()),
        }
    }
}
