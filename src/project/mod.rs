//! A project folder: its files and their names, and the checks.

mod accents;
mod arguments;
mod briefing;
mod check;
mod dialogue;
mod disk;
pub mod extraction;
mod files;
pub mod inlining;
pub mod language;
pub mod map;
mod measures;
pub mod mentions;
mod moves;
mod names;
mod references;
pub mod renaming;
mod saving;
mod scan;
mod scene_words;
mod schema;
pub mod search;
pub mod spreadsheet;
mod staging;
mod starter;
mod starts;
pub mod suggestions;
mod summaries;
mod uses;
mod variants;
pub mod words;
pub(crate) mod xml;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

#[cfg(feature = "internals")]
pub use check::Review;
pub use check::{Checked, Stuck, check};
pub use dialogue::{
    ANY_TITLE, DialogueCache, FUNCTIONS_SCRIPT, id_in_outline, outline_name, place_in_yarn,
    title_of_outline,
};
pub use disk::{Batch, Output, OutputFile, Replaces, finish_interrupted};
pub use files::{ensure_within, read_text, real_path};
pub use moves::{BIN, Binned};
pub use names::validate_name;
pub use saving::Saving;
pub use schema::schemas;
pub use starter::{Contents, built_in_scripts, create, import_script, runtime_modules};
pub use starts::open_saved_game;
pub use uses::Uses;
pub use variants::Variants;

use crate::GameSave;
pub use crate::runtime::probe::Infos;
pub use crate::runtime::watchdog::{LostJob, supervise};
use crate::scene::Scene;
use crate::tree::json::{self, Fault};
use crate::tree::{FileId, FileKind, Problem, Tree, Variant};
use crate::yarn;

#[derive(Clone, Debug)]
pub enum Content {
    Tree(Arc<Tree>),
    /// A tree file that extends another.
    Variant(Arc<Variant>),
    /// A playtest too.
    Script(Arc<str>),
    Scene(Arc<Scene>),
    Language(Arc<language::TranslationSheet>),
    Start(Arc<GameSave>),
    /// It holds its own errors, since its sound nodes still run.
    Dialogue(Arc<yarn::File>),
    /// Read when a scene uses it.
    Map,
}

/// Versions of a project share nearly all their files, so those are told alike by their addresses.
fn same<T: PartialEq + ?Sized>(one: &Arc<T>, two: &Arc<T>) -> bool {
    Arc::ptr_eq(one, two) || one == two
}

impl PartialEq for Content {
    fn eq(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Tree(one), Self::Tree(two)) => same(one, two),
            (Self::Variant(one), Self::Variant(two)) => same(one, two),
            (Self::Script(one), Self::Script(two)) => same(one, two),
            (Self::Scene(one), Self::Scene(two)) => same(one, two),
            (Self::Language(one), Self::Language(two)) => same(one, two),
            (Self::Start(one), Self::Start(two)) => same(one, two),
            (Self::Dialogue(one), Self::Dialogue(two)) => same(one, two),
            (Self::Map, Self::Map) => true,
            _ => false,
        }
    }
}

impl Content {
    pub fn parse(file: &FileId, text: &Arc<str>) -> Result<Self, Problem> {
        let parsed = match file.kind {
            FileKind::Tree => Self::parse_tree(text).map_err(|fault| fault.located_in(text)),
            FileKind::Scene => {
                Scene::read(text).map(|scene| Self::Scene(accents::in_scene(scene).into()))
            }
            FileKind::Script | FileKind::Playtest => Ok(Self::Script(accents::in_script(text))),
            FileKind::Map => Ok(Self::Map),
            FileKind::Dialogue => Ok(Self::Dialogue(yarn::File::parse(text.clone()).into())),
            FileKind::Start => GameSave::read(text).map(|save| Self::Start(save.into())),
            FileKind::Language => {
                language::TranslationSheet::read(text).map(|sheet| Self::Language(sheet.into()))
            }
        };
        parsed.map_err(|fault| fault.into_problem(file))
    }

    fn parse_tree(text: &str) -> Result<Self, Fault> {
        let data = json::parse(text)?;
        Ok(if Variant::is_in(&data) {
            Self::Variant(accents::in_variant(&Variant::from_json(data)?).into())
        } else {
            Self::Tree(accents::in_tree(Tree::from_json(data)?).into())
        })
    }

    /// What a save writes.
    pub fn to_text(&self) -> String {
        match self {
            Self::Tree(tree) => tree.write(),
            Self::Variant(variant) => variant.write(),
            Self::Scene(scene) => scene.write(),
            Self::Script(source) => source.to_string(),
            Self::Language(sheet) => sheet.write(),
            Self::Start(save) => save.write(),
            Self::Dialogue(file) => file.source.to_string(),
            Self::Map => String::new(),
        }
    }

    /// Refuses a text that could not be read back from `path`.
    pub fn ensure_readable(file: &FileId, path: &Path, text: &Arc<str>) -> Result<(), String> {
        ensure_within(path, text, file.kind.most_bytes())?;
        Self::parse(file, text).map(drop).map_err(|problem| {
            let path = path.display();
            format!("{path}: was not written, since it could not be read back: {}", problem.message)
        })
    }
}

#[derive(Clone, Debug)]
pub struct File {
    /// From the project's root, with `/` on every system. None for a script built into the program.
    pub path: Option<String>,
    /// As it was read; empty for a map, and for edits that are not saved.
    pub text: Arc<str>,
    pub content: Result<Content, Problem>,
    /// When it was last written, which is how a change to a map is noticed.
    pub modified: Option<std::time::SystemTime>,
}

impl PartialEq for File {
    fn eq(&self, other: &Self) -> bool {
        let Self { path, text, content, modified } = self;
        (path, content, modified) == (&other.path, &other.content, &other.modified)
            && same(text, &other.text)
    }
}

/// A project's files at one moment. A copy is cheap, and may go to another thread.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Project {
    pub root: PathBuf,
    pub files: BTreeMap<FileId, File>,
    /// A warning for each linked folder that was not followed.
    pub unfollowed: Vec<Problem>,
    /// What the variants among `files` come to.
    pub variants: Variants,
    /// What the files of Yarn come to. Call its `outdate` after a change to `files` that is not made by `set`.
    pub dialogue: DialogueCache,
}

impl Project {
    /// Reads the folder. A file that cannot be read is listed, with its problem as its content.
    pub fn open(root: &Path) -> Result<Self, String> {
        Self { root: root.to_owned(), ..Self::default() }.reread()
    }

    /// The folder as it is now. Files that have not changed are not parsed again.
    pub fn reread(&self) -> Result<Self, String> {
        scan::scan(self)
    }

    /// Whether the folder holds any file of a project.
    pub fn is_empty(&self) -> bool {
        self.files.values().all(|file| file.path.is_none())
    }

    pub fn names(&self, kind: FileKind) -> impl Iterator<Item = &str> {
        let later = self.files.range(FileId::new(kind, "")..).map(|(file, _)| file);
        later.take_while(move |file| file.kind == kind).map(|file| file.name.as_str())
    }

    pub fn content(&self, file: &FileId) -> Option<&Content> {
        self.files.get(file)?.content.as_ref().ok()
    }

    /// A variant is given as the tree that it comes to. The trees that are made from Yarn are found too.
    pub fn tree(&self, name: &str) -> Option<&Arc<Tree>> {
        let Some(content) = self.content(&FileId::tree(name)) else {
            return self.tree_from_yarn(name);
        };
        match content {
            Content::Tree(tree) => Some(tree),
            Content::Variant(_) => Some(&self.variants.get(name)?.tree),
            _ => None,
        }
    }

    pub fn script(&self, name: &str) -> Option<&Arc<str>> {
        match self.content(&FileId::script(name))? {
            Content::Script(source) => Some(source),
            _ => None,
        }
    }

    pub fn scene(&self, name: &str) -> Option<&Arc<Scene>> {
        match self.content(&FileId::scene(name))? {
            Content::Scene(scene) => Some(scene),
            _ => None,
        }
    }

    /// The file as messages show it.
    pub fn shown_path(&self, file: &FileId) -> String {
        match self.files.get(file) {
            Some(File { path: Some(path), .. }) => path.clone(),
            Some(_) => format!("{} (built in)", file.name),
            None => file.usual_path(),
        }
    }

    /// Where the file is, or would be, on disk.
    pub fn disk_path(&self, file: &FileId) -> PathBuf {
        let path = self
            .files
            .get(file)
            .and_then(|file| file.path.clone())
            .unwrap_or_else(|| file.usual_path());
        path.split('/').fold(self.root.clone(), |path, part| path.join(part))
    }

    /// Lays `content` over the file in this copy of the project. The disk is not touched.
    pub fn set(&mut self, file: &FileId, content: Content) {
        self.set_all([(file.clone(), content)]);
    }

    /// As [`set`](Self::set), for several files at once.
    pub fn set_all(&mut self, files: impl IntoIterator<Item = (FileId, Content)>) {
        let mut has_trees = false;
        for (file, content) in files {
            has_trees |= file.kind == FileKind::Tree;
            let path = self.files.get(&file).and_then(|file| file.path.clone());
            let path = path.or(Some(file.usual_path()));
            self.files
                .insert(file, File { path, text: "".into(), content: Ok(content), modified: None });
        }
        self.dialogue.outdate();
        if has_trees {
            self.variants = self.variants.updated(&self.tree_files());
        }
    }

    /// Whether the disk holds a text for this file other than the one that was read.
    pub fn has_changed_on_disk(&self, file: &FileId) -> bool {
        let known = self.files.get(file).filter(|known| known.path.is_some());
        let path = self.disk_path(file);
        let is_as_read = |known: &File| {
            read_text(&path, file.kind.most_bytes()).is_ok_and(|found| *found == *known.text)
        };
        path.exists() && !known.is_some_and(is_as_read)
    }

    /// Writes the file, whole or not at all. It refuses to replace changes that it has not read.
    pub fn save(&mut self, file: &FileId, content: Content) -> Result<(), String> {
        let mut saving = self.saving();
        saving.add(file, content)?;
        *self = saving.commit("a save")?;
        Ok(())
    }

    pub fn saving(&self) -> Saving<'_> {
        Saving::new(self)
    }
}
