//! Map files: Tiled's, and those of the Moving AI benchmarks.

mod moving_ai;
mod other_tools;
mod tiled;

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::hash::BuildHasher;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

pub use moving_ai::read as read_moving_ai;
pub use other_tools::tool_of;
#[cfg(feature = "editor")]
pub use tiled::art::Art;

use super::{Project, read_text};
use crate::nav::{Cell, Grid, Landmarks};
use crate::scene;
use crate::tree::json::Fault;
use crate::tree::{FileId, Problem, in_either_form, limits};

const FORMATS: &str = "a map is a Tiled .tmx or .tmj file, or a Moving AI .map file";

/// What the window needs in order to read a map's art for itself.
#[derive(Debug, PartialEq)]
pub struct ArtSource {
    path: PathBuf,
    origin: Cell,
    sources: Sources,
}

#[derive(Clone, Default)]
pub struct MapContents {
    pub grid: Arc<Grid>,
    pub landmarks: Landmarks,
    pub art: Option<Arc<ArtSource>>,
    pub warnings: Vec<String>,
}

/// The files that a map was made from. None may lie outside the project.
#[derive(Clone, Debug, Default, PartialEq)]
struct Sources {
    root: PathBuf,
    /// A hash of each text or of each picture's date; none for a file that could not be read.
    texts: BTreeMap<PathBuf, Option<u64>>,
    pictures: BTreeMap<PathBuf, Option<u64>>,
    /// For a Tiled map, the files of classes that were found for it.
    classes: BTreeMap<PathBuf, Vec<PathBuf>>,
}

fn hash(value: impl std::hash::Hash) -> u64 {
    rustc_hash::FxBuildHasher.hash_one(value)
}

impl Sources {
    fn new(root: &Path) -> Self {
        Self { root: super::real_path(root), ..Self::default() }
    }

    fn inside(&self, path: &Path) -> Result<PathBuf, Fault> {
        let existing = |name: &str| Some(PathBuf::from(name)).filter(|path| path.exists());
        let spelled = path.to_str().and_then(|name| in_either_form(name, existing));
        match super::real_path(spelled.as_deref().unwrap_or(path)) {
            real if !real.starts_with(&self.root) => Err(Fault::new("it is outside the project")),
            real if !real.is_file() => Err(Fault::new("there is no such file")),
            real => Ok(real),
        }
    }

    fn text(&mut self, path: &Path) -> Result<String, Fault> {
        let text = self.inside(path).and_then(|real| read_text(&real, limits::FILE_BYTES));
        self.texts.insert(path.to_owned(), text.as_ref().ok().map(hash));
        text
    }

    /// Its real path. The picture itself is not read.
    fn picture(&mut self, path: &Path) -> Result<PathBuf, Fault> {
        const ENDINGS: [&str; 7] = ["png", "jpg", "jpeg", "gif", "bmp", "tga", "webp"];
        let real = self.inside(path);
        let date = real.as_ref().ok().and_then(|real| real.metadata().ok()?.modified().ok());
        self.pictures.insert(path.to_owned(), date.map(hash));
        match ENDINGS.contains(&ending(path).as_str()) {
            true => real,
            false => real.and(Err(Fault::new(format!("only {} are drawn", ENDINGS.join(", "))))),
        }
    }

    /// Those in the map's folder and in each above it within the project, the nearest first.
    fn class_files(&mut self, map: &Path) -> Vec<PathBuf> {
        let real = super::real_path(map);
        let mut found = Vec::new();
        for folder in real.ancestors().skip(1).take_while(|folder| folder.starts_with(&self.root)) {
            let paths = folder.read_dir().into_iter().flatten().flatten().map(|entry| entry.path());
            found.extend(BTreeSet::from_iter(paths.filter(|path| tiled::defines_classes(path))));
        }
        self.classes.insert(map.to_owned(), found.clone());
        found
    }

    fn are_unchanged(&self) -> bool {
        let mut now = Self::new(&self.root);
        for path in self.texts.keys() {
            _ = now.text(path);
        }
        for path in self.pictures.keys() {
            _ = now.picture(path);
        }
        for map in self.classes.keys() {
            now.class_files(map);
        }
        now == *self
    }
}

fn ending(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_lowercase()
}

fn too_large(width: usize, height: usize) -> Result<(), Fault> {
    match width.max(height) {
        side if side > Grid::LONGEST_SIDE => Err(Fault::new(format!(
            "the map is past the limit of {} cells a side",
            Grid::LONGEST_SIDE
        ))),
        _ if width.min(height) == 0 => Err(Fault::new("the map has no cells")),
        _ => Ok(()),
    }
}

/// The file is among the project's.
pub fn read(
    project: &Project,
    file: &FileId,
    settings: &scene::Map,
) -> Result<MapContents, Problem> {
    // Each scene, each seed of a sweep and each edit in the window asks for its map again.
    type Reading = (scene::Map, Sources, Result<MapContents, Fault>);
    static RECENT: Mutex<VecDeque<Arc<Reading>>> = Mutex::new(VecDeque::new());
    const MOST_KEPT: usize = 4;
    let recent = || RECENT.lock().unwrap_or_else(PoisonError::into_inner);

    project.files[file].content.clone()?;
    let path = project.disk_path(file);
    let mut sources = Sources::new(&project.root);
    let known =
        recent().iter().find(|kept| kept.0 == *settings && kept.1.root == sources.root).cloned();
    let reading = known.filter(|kept| kept.1.texts.contains_key(&path) && kept.1.are_unchanged());
    let reading = reading.unwrap_or_else(|| {
        let ground = match ending(&path).as_str() {
            "tmx" | "tmj" | "json" | "xml" => tiled::read(&mut sources, &path, settings),
            "map" => (sources.text(&path).and_then(|text| read_moving_ai(&text)))
                .map(|grid| MapContents { grid: grid.into(), ..MapContents::default() }),
            _ => Err(Fault::new(FORMATS)),
        };
        let ground = ground.map_err(|fault| match tool_of(&path) {
            Some(tool) => {
                Fault::new(format!("this is a file of {tool}, which Pleach cannot read; {FORMATS}"))
            }
            None => fault,
        });
        let reading = Arc::new((settings.clone(), sources, ground));
        let mut recent = recent();
        recent.push_front(reading.clone());
        recent.truncate(MOST_KEPT);
        reading
    });
    reading.2.clone().map_err(|fault| fault.into_problem(file))
}
