//! Something wrong in a file, and how it is put to the designer.

use std::fmt;

use super::{Node, composed, limits};

/// The kinds of file that a project holds.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, serde::Serialize, serde::Deserialize,
)]
pub enum FileKind {
    Tree,
    Script,
    Scene,
    Map,
    Playtest,
    Language,
    /// A whole game's save, from which a run can begin.
    Start,
    /// Conversations in Yarn.
    Dialogue,
}

impl FileKind {
    pub const ALL: [Self; 8] = [
        Self::Tree,
        Self::Script,
        Self::Scene,
        Self::Map,
        Self::Playtest,
        Self::Language,
        Self::Start,
        Self::Dialogue,
    ];

    pub fn word(self) -> &'static str {
        match self {
            Self::Tree => "tree",
            Self::Script => "script",
            Self::Scene => "scene",
            Self::Map => "map",
            Self::Playtest => "playtest",
            Self::Language => "language",
            Self::Start => "start",
            Self::Dialogue => "dialogue",
        }
    }

    pub fn folder(self) -> &'static str {
        match self {
            Self::Tree => "trees",
            Self::Script => "lua",
            Self::Scene => "assets/scenes",
            Self::Map => "assets/maps",
            Self::Playtest => "assets/playtests",
            Self::Language => "assets/languages",
            Self::Start => "assets/starts",
            Self::Dialogue => "assets/dialogue",
        }
    }

    /// Endings that a file's name leaves out. New files get the first.
    pub fn endings(self) -> &'static [&'static str] {
        match self {
            Self::Tree | Self::Scene | Self::Start => &[".json"],
            Self::Script => &[".lua", ".lua.txt", ".txt"],
            Self::Map => &[""],
            Self::Dialogue => &[".yarn"],
            Self::Playtest => &[".lua"],
            Self::Language => &[".csv", ".xlsx"],
        }
    }

    /// The limit on a file's size.
    pub fn most_bytes(self) -> usize {
        match self {
            Self::Script | Self::Playtest => limits::SCRIPT_BYTES,
            Self::Dialogue => limits::DIALOGUE_BYTES,
            _ => limits::FILE_BYTES,
        }
    }

    pub fn is_lua(self) -> bool {
        matches!(self, Self::Script | Self::Playtest)
    }

    /// Whether it is written and edited as lines of text.
    pub fn is_text(self) -> bool {
        self.is_lua() || self == Self::Dialogue
    }
}

/// A file as trees and scenes refer to it: `quests/find`, not `trees/quests/find.json`.
#[derive(
    Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, serde::Serialize, serde::Deserialize,
)]
pub struct FileId {
    pub kind: FileKind,
    pub name: String,
}

impl FileId {
    pub fn new(kind: FileKind, name: impl Into<String>) -> Self {
        let name = name.into();
        Self { kind, name: if name.is_ascii() { name } else { composed(&name) } }
    }

    pub fn tree(name: impl Into<String>) -> Self {
        Self::new(FileKind::Tree, name)
    }

    pub fn script(name: impl Into<String>) -> Self {
        Self::new(FileKind::Script, name)
    }

    pub fn scene(name: impl Into<String>) -> Self {
        Self::new(FileKind::Scene, name)
    }

    pub fn language(name: impl Into<String>) -> Self {
        Self::new(FileKind::Language, name)
    }

    pub fn start(name: impl Into<String>) -> Self {
        Self::new(FileKind::Start, name)
    }

    pub fn dialogue(name: impl Into<String>) -> Self {
        Self::new(FileKind::Dialogue, name)
    }

    pub fn playtest(name: impl Into<String>) -> Self {
        Self::new(FileKind::Playtest, name)
    }

    /// Where a new file of this name goes, from the project's root.
    pub fn usual_path(&self) -> String {
        let folder = self.kind.folder();
        let ending = self.kind.endings()[0];
        format!("{folder}/{}{ending}", self.name)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Severity {
    Error,
    Warning,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Problem {
    pub severity: Severity,
    pub file: FileId,
    /// The file as messages show it.
    pub path: String,
    pub line: Option<u32>,
    /// The id of the node at fault, and how messages name it.
    pub node: Option<(String, String)>,
    pub message: String,
}

impl Problem {
    pub fn error(file: &FileId, message: impl Into<String>) -> Self {
        Self {
            severity: Severity::Error,
            file: file.clone(),
            path: file.usual_path(),
            line: None,
            node: None,
            message: message.into(),
        }
    }

    pub fn warning(file: &FileId, message: impl Into<String>) -> Self {
        Self::error(file, message).into_warning()
    }

    pub fn into_warning(mut self) -> Self {
        self.severity = Severity::Warning;
        self
    }

    pub fn at_line(mut self, line: impl Into<Option<u32>>) -> Self {
        self.line = line.into();
        self
    }

    pub fn at_node(mut self, node: &Node) -> Self {
        self.node = Some((node.id.clone(), node.mention()));
        self
    }

    pub fn is_error(&self) -> bool {
        self.severity == Severity::Error
    }
}

impl fmt::Display for Problem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.path)?;
        if let Some(line) = self.line {
            write!(f, ":{line}")?;
        }
        if let Some((_, mention)) = &self.node {
            write!(f, ", {mention}")?;
        }
        write!(f, ": {}", self.message)
    }
}
